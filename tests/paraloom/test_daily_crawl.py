"""The daily crawl of a running app, on a laptop that sleeps and wakes with no connection."""

import time
from datetime import datetime

import pytest

from paraloom.job_records import Jobs
from paraloom.web import daily_crawl, serving
from paraloom_core import limits
from support.jobs import until
from support.owning import started, text_of
from support.projects import configure
from support.raters import owner_of
from support.sites import Reply


@pytest.fixture
def sleep_until(monkeypatch):
    """Sets the clock to a day and time in March 2031, from which it runs on."""
    real, ahead = time.time, [0]
    monkeypatch.setattr(time, "time", lambda: real() + ahead[0])

    def wake(*moment):
        ahead[0] = datetime(2031, 3, *moment).timestamp() - real()

    wake(3, 16)
    return wake


@pytest.fixture
def daily(project, site, jobs_here, monkeypatch):
    monkeypatch.setattr(limits, "RETRIES", 0)
    configure(project, "crawl", delay=0, daily=True)
    site.publish(1)
    project.crawl(site.url)
    return project


def test_a_day_is_not_lost_to_waking_offline_and_days_asleep_are_named(daily, site, sleep_until, monkeypatch):
    monkeypatch.setattr(serving, "_TICK_SECONDS", 0.05)
    jobs = Jobs(daily.folder)

    def crawl_ends(number):
        until(lambda: (job := jobs.get(number)) and job.state == "done", seconds=60)
        return daily.status().articles

    with started(daily.folder):
        at_first = crawl_ends(1)
        site.publish(2)
        site.routes["/robots.txt"] = lambda handler: None  # hangs up
        sleep_until(6, 9)
        offline = crawl_ends(2)
        sleep_until(6, 9, 6)
        still_offline = crawl_ends(3)
        del site.routes["/robots.txt"]
        sleep_until(6, 9, 12)
        online = crawl_ends(4)
        next_due = daily_crawl.next_daily_crawl(jobs)
        sleep_until(7, 8)  # less than 24 hours later, as the laptop may be shut again by then
        crawl_ends(5)
    assert (at_first, offline, still_offline, online) == (1, 1, 1, 2)
    assert next_due == datetime(2031, 3, 7).timestamp()
    assert [job.id for job in jobs.all()] == [5, 4, 1]
    assert "missed 2 of the last seven days: 4 Mar, 5 Mar." in text_of(owner_of(daily).get("/owner").text)


@pytest.mark.parametrize(("reply", "crawls"), [(Reply(status=503), 1), (lambda handler: None, 2)])
def test_only_a_site_that_gave_no_answer_is_tried_again_and_not_at_once(daily, site, sleep_until, reply, crawls):
    site.routes["/robots.txt"] = reply
    campaign = daily.app().extensions["paraloom"]
    for minute in (0, 1, 6, 7):
        sleep_until(3, 16, minute)
        daily_crawl.crawl_if_due(campaign)
    assert Jobs(daily.folder).latest().id == crawls
