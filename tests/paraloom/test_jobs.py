"""Jobs: long work in a process of its own."""

import re
import threading

import psutil
import pytest

from paraloom import ParaloomError
from paraloom.job_records import Jobs
from paraloom.web import tasks
from paraloom.web.daily_crawl import crawl_if_due
from paraloom.web.job_process import start
from support.jobs import finished, until
from support.owning import text_of
from support.projects import configure
from support.raters import owner_of
from support.sites import links


def test_a_real_job_is_started_once_and_can_be_stopped_killed_and_run_again(project, new_site, monkeypatch):
    monkeypatch.setenv(tasks.ALLOW_PRIVATE, "1")
    configure(project, "crawl", delay=0)
    quick, slow, let_through = new_site(), new_site(), threading.Event()
    quick.publish(1)
    home = links(*slow.publish(2))
    slow.routes["/"] = lambda handler: home if let_through.wait(100) else None
    owner, jobs = owner_of(project), Jobs(project.folder)

    taps = [owner.post("/owner/collect/sites", data={"urls": f"{quick.url}\n{slow.url}"}) for _ in range(2)]
    assert taps[0].location == taps[1].location
    response = owner.post("/owner/collect/sites/crawl")
    assert "is running already" in response.text
    until(lambda: "/" in slow.paths and owner.get("/owner/api/jobs/1").json.get("done"))
    assert 'data-job="1"' in owner_of(project).get("/owner").text  # another tab, after a restart of the app
    said = finished(owner, owner.post("/owner/jobs/1/stop"))
    assert "It was stopped" in said
    assert project.status().articles == 1

    owner.post("/owner/jobs/1/again")
    until(lambda: slow.paths.count("/") == 2)
    (process,) = [child for child in psutil.Process().children() if str(jobs.get(2).folder) in child.cmdline()]
    process.kill()
    until(lambda: jobs.get(2).state == "interrupted")
    assert "Run again" in owner.get("/owner/jobs/2").text and project.status().articles == 1

    let_through.set()
    said = finished(owner, owner.post("/owner/jobs/2/again"))
    assert "New articles" in said
    assert project.status().articles == 3
    assert re.findall("Done|Interrupted|Stopped", owner_of(project).get("/owner/jobs").text) == [
        *("Done", "Interrupted", "Stopped")
    ]


def test_a_form_that_is_sent_again_after_its_job_has_ended_starts_no_other(project, jobs_here):
    jobs = Jobs(project.folder)
    started = [start(jobs, tasks.reextract, {}, key) for key in ("a", "a", "b", "", "")]
    assert [job.id for job in started] == [1, 1, 2, 3, 4]


def test_taps_at_the_same_instant_start_one_job(project, no_jobs):
    taps = [threading.Thread(target=start, args=(Jobs(project.folder), tasks.back_up, {}, "key")) for _ in range(8)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, taps))
    assert len(list(Jobs(project.folder).all())) == 1


def test_a_failure_names_the_button_while_the_command_line_keeps_its_message(project, jobs_here):
    owner = owner_of(project)
    page = text_of(finished(owner, owner.post("/owner/collect/sites/crawl")))
    assert "Failed" in page and "paste a site’s address under Sites." in page
    with pytest.raises(ParaloomError, match="run: paraloom crawl"):
        project.crawl()


def test_a_record_that_a_power_cut_left_empty_breaks_no_page(project, jobs_here):
    first, second = (start(Jobs(project.folder), tasks.reextract, {}) for _ in range(2))
    (first.folder / "outcome.json").write_text("")
    (second.folder / "order.json").write_text("")
    assert "Interrupted" in owner_of(project).get("/owner/jobs").text
    third = start(Jobs(project.folder), tasks.reextract, {})
    assert third.id == 3


def test_the_daily_crawl_runs_once_a_day_and_only_when_it_is_on(project, site, jobs_here):
    configure(project, "crawl", delay=0)
    site.publish(1)
    project.crawl(site.url)
    site.publish(2)
    jobs, campaign = Jobs(project.folder), project.app().extensions["paraloom"]
    crawl_if_due(campaign)
    assert not jobs.latest()
    configure(project, "crawl", daily=True)
    campaign.follow_settings()
    for _ in range(2):
        crawl_if_due(campaign)
    assert (jobs.latest().id, project.status().articles) == (1, 2)
    job = jobs.latest()
    job.write("order", **job.order | {"started": job.order["started"] - 24 * 3600})
    crawl_if_due(campaign)
    assert jobs.latest().id == 2
