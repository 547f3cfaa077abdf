"""The same results from this process, from local workers and from a Dask cluster."""

import time

import pytest

from paraloom import ParaloomError, Project
from paraloom_align.search import date_windows
from paraloom_core import limits
from paraloom_core.concurrency import Workers
from paraloom_crawler.ingest import importing
from support.commands import run_in
from support.projects import add_articles, exported
from support.servers import Cluster, free_port
from support.sites import page, story, warc

pytestmark = pytest.mark.slow


def archive(folder):
    """Twelve days of three outlets."""
    for day in range(1, 13):
        dated = f'<meta property="article:published_time" content="2026-03-{day:02}">'
        pages = {
            f"https://outlet{n % 3}.example/news/{day}-{n}": ("200 OK", page(f"Story {day} {n}", head=dated))
            for n in range(9)
        }
        (folder / f"{day:02}.warc.gz").write_bytes(warc(pages))
    return sorted(folder.glob("*.warc.gz"))


def build(folder, files, progress=lambda *_: None, between=lambda: None, **options):
    with Project.init(folder, "en", progress=progress) as project:
        (folder / "stopwords.txt").write_text("the\na\n")
        imported = project.import_articles(*files, **options)
        between()
        return (
            imported,
            project.pair(**options),
            *(exported(project, what) for what in ("articles", "sentences", "candidates")),
        )


def test_results_are_the_same_wherever_the_tasks_run_and_when_a_worker_is_killed(tmp_path, monkeypatch):
    monkeypatch.setattr(date_windows, "WINDOW_SENTENCES", 100)
    monkeypatch.setattr(importing, "_PAGES_A_WRITE", 10)
    monkeypatch.setattr(date_windows, "WINDOWS_FOR_PROCESSES", 2)
    files = archive(tmp_path)
    side_by_side = build(tmp_path / "processes", files)
    assert side_by_side[1].articles == 108 and side_by_side[1].added > 100
    with monkeypatch.context() as patch:
        patch.setattr(date_windows, "WINDOWS_FOR_PROCESSES", 1000)
        assert build(tmp_path / "one-by-one", files) == side_by_side

    with Cluster(tmp_path) as cluster:
        steps = ["Extracting pages", "Pairing articles"]

        def kill_a_worker(step, done, total):
            if step in steps and done:
                steps.remove(step)
                cluster.workers[0].kill()
                cluster.workers[0].wait()

        cluster.fill_to(2)
        options = {"progress": kill_a_worker, "between": lambda: cluster.fill_to(2), "scheduler": cluster.address}
        assert build(tmp_path / "cluster", files, **options) == side_by_side
        assert not steps

        def kill_the_scheduler(step, done, total):
            if step == "Extracting pages":
                cluster.scheduler.kill()

        monkeypatch.setattr(limits, "CLUSTER_WAIT_SECONDS", 2)
        with pytest.raises(ParaloomError, match="scheduler was lost"):
            build(tmp_path / "cut-off", files, kill_the_scheduler, scheduler=cluster.address)


def test_a_scheduler_that_is_lost_between_tasks(tmp_path, monkeypatch):
    with Cluster(tmp_path) as cluster:
        cluster.fill_to(1)
        monkeypatch.setattr(limits, "CLUSTER_WAIT_SECONDS", 2)
        with Workers(cluster.address, lambda *_: None) as workers:
            with pytest.raises(TypeError):
                list(workers.map(abs, ["a task's own error is passed on"], True))
            cluster.scheduler.kill()
            while workers._client.scheduler:
                time.sleep(0.05)
            with pytest.raises(ParaloomError, match="scheduler was lost"):
                list(workers.map(abs, [1], True))


def test_an_address_with_no_scheduler(project, monkeypatch):
    monkeypatch.setattr(limits, "CLUSTER_WAIT_SECONDS", 0.3)
    add_articles(project, story(1)[0])
    for address in (f"tcp://127.0.0.1:{free_port()}", "nonsense://127.0.0.1"):
        done = run_in(project, "pair", "--scheduler", address, status=1)
        assert "No Dask scheduler answers" in done.stderr
