"""The owner's road, and files that are open elsewhere, under Windows' rules."""

import io
import json
import re
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import requests

from paraloom import Project
from paraloom.demo.sites import stories
from paraloom.job_records import Jobs
from support.commands import run_in, serving
from support.jobs import until
from support.owning import form_on, text_of
from support.projects import add_pairs, add_ratings, numbered_pairs

pytestmark = pytest.mark.windows

TASK = SimpleNamespace(name="pair")


class Visitor(requests.Session):
    """Someone with a link, over HTTP."""

    def __init__(self, link):
        super().__init__()
        self.home, _, token = link.partition("/r/")
        self.headers["Authorization"] = f"Bearer {token}"

    def page(self, path):
        return self.get(f"{self.home}/{path}").text

    def submit(self, path, files=None, **form):
        """Send a form, and give the page that it leads to once any job has ended."""
        response = self.post(f"{self.home}/{path}", data=form, files=files)
        assert response.ok, text_of(response.text)
        return until(lambda: 'data-state="running"' not in (now := self.get(response.url)).text and now, 300)

    def rate(self, score, stop=None):
        """Rate until nothing is left, and count the ratings."""
        given, pair = 0, self.get(f"{self.home}/api/next").json()["pair"]
        while pair and not (stop and stop.is_set()):
            answer = self.put(f"{self.home}/api/ratings/{pair['id']}", json={"score": score(pair)})
            answer.raise_for_status()
            given, pair = given + 1, answer.json()["pair"]
        return given


@contextmanager
def in_threads(work, workers):
    """Keep `work(worker, stop)` going for each worker. Gives a list, which has their results at the end."""
    stop, results = threading.Event(), []
    with ThreadPoolExecutor(len(workers)) as pool:
        running = [pool.submit(work, worker, stop) for worker in workers]
        try:
            yield results
        finally:
            stop.set()
    results += [each.result() for each in running]


def files(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_owners_road_with_each_job_in_a_process_of_its_own(tmp_path, stack):
    folder = tmp_path / "Ayşe'nin derlemi"
    owner = Visitor(stack.enter_context(serving("start", folder, "--no-browser", "--port", 0)))
    owner.submit("owner/welcome", language="English", raters=2)
    articles = [
        {"text": "\n".join(row[side] for row in story["rows"]), "outlet": f"paper {site}", "date": "June 25, 2018"}
        for story in stories()["story"]
        for side, site in enumerate(story["sites"])
    ]
    preview = owner.submit("owner/collect", files={"files": ("günlük haberler.json", json.dumps(articles))})
    owner.submit(preview.url.removeprefix(f"{owner.home}/"), **form_on(preview.text, "#choices", action="import"))
    owner.submit("owner/pair")
    owner.submit("owner/pair/queue", count=40)
    intended = {frozenset(row[:2]): row[2] for story in stories()["story"] for row in story["rows"]}
    with Project(folder) as project:
        invitations = project.invite("Ada", "Bo")
    for invitation in invitations:
        rater = Visitor(f"{owner.home}/r/{invitation.token}")
        rater.rate(lambda pair: intended.get(frozenset((pair["sentence1"], pair["sentence2"])), 1))
    owner.submit("owner/results")
    released = owner.submit("owner/results/release").text
    owner.submit("owner/results/benchmark", systems="lean", folds=2)
    owner.submit("owner/backups")

    outcomes = [job.outcome for job in Jobs(folder).all()]
    assert len(outcomes) >= 8 and all(outcome["state"] == "done" for outcome in outcomes), outcomes
    link = re.search(r"owner/jobs/\d+/files/release.zip", released)[0]
    with zipfile.ZipFile(io.BytesIO(owner.get(f"{owner.home}/{link}").content)) as archive:
        labels = [json.loads(line)["label"] for line in archive.read("corpus.jsonl").splitlines()]
    assert len(labels) == 40 and {0, 1} <= set(labels)


def test_settings_and_texts_are_saved_while_three_people_rate(project, stack):
    add_pairs(project, 5000)
    home = stack.enter_context(serving("-C", project.folder, "serve", "--port", 0)).partition("/r/")[0].rstrip("/")
    owner = Visitor(f"{home}/r/{project.owner_link().token}")
    raters = [Visitor(f"{home}/r/{invitation.token}") for invitation in project.invite("Ada", "Bo", "Cy")]

    def rate(rater, stop):
        return rater.rate(lambda pair: 3, stop)

    with in_threads(rate, raters) as counts:
        for number in range(20):
            form = form_on(owner.page("owner/settings"), "#export form", **{"export.title": f"Title {number}"})
            owner.submit("owner/settings", **form)
            for path in ("owner/rate/guidelines", "owner/rate/guidelines/consent"):
                version = re.search(r'name="version" value="(\w+)"', owner.page(path))[1]
                # An empty consent form asks nobody to stop and agree.
                owner.submit(path, version=version, text="" if "consent" in path else f"Guidelines {number}")
    assert min(counts) > 0 and project.status().ratings == sum(counts)
    assert "Title 19" in (project.folder / "paraloom.toml").read_text("utf-8")
    assert (project.folder / "guidelines.md").read_text("utf-8") == "Guidelines 19\n"


def test_a_jobs_record_is_written_while_pages_read_it(tmp_path):
    job = Jobs(tmp_path).new(TASK)
    job.write("progress", done=0)

    def watch(job, stop):
        seen = []
        while not stop.wait(0.002):
            seen.append(job.progress["done"])
        return seen

    with in_threads(watch, [job] * 3) as watched:
        for done in range(200):
            job.write("progress", done=done)
    assert all(seen and seen == sorted(seen) for seen in watched)


def test_a_job_with_an_open_file_is_still_found_until_it_can_be_deleted(tmp_path, monkeypatch):
    monkeypatch.setattr("paraloom_core.files._PATIENCE_SECONDS", 0)
    job = Jobs(tmp_path).new(TASK)
    job.write("order", title="Pairing")
    with (job.output / "names.csv").open("wb"), pytest.raises(PermissionError):
        job.delete()
    assert list(Jobs(tmp_path).all()) == [job]
    job.delete()
    assert not job.folder.exists()


@pytest.mark.parametrize("name", ["README.md", "ratings.csv", "SHA256SUMS", "tupc/train.txt"])
def test_an_export_names_the_open_file_and_leaves_the_last_release_whole(project, name, monkeypatch):
    """The files are the swap's first, a later one, its last, and one that it deletes."""
    monkeypatch.setattr("paraloom_core.files._PATIENCE_SECONDS", 0.2)
    release, pairs = project.folder / "release", numbered_pairs(12)
    add_ratings(project, [[5] * 4] * 6, pairs[:6])
    project.export_corpus(release, formats=["csv", "tupc"])
    add_ratings(project, [[0] * 4] * 6, pairs[6:])
    before = files(release)
    with (release / name).open("rb"):
        refused = run_in(project, "export", "corpus", release, "--format", "csv", status=1)
    said = "".join(refused.stderr.split())
    assert f"{release / name}:".replace(" ", "") in said and "Closeit" in said
    assert files(release) == before
    project.export_corpus(release, formats=["csv"])
    assert len((release / "corpus.jsonl").read_bytes().splitlines()) == 12
