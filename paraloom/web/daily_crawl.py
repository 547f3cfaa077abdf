"""When the daily crawl is due, and which days it has missed. Both are read from the records of the crawl's jobs."""

import time
from datetime import date, datetime, timedelta

from paraloom.actions import collect
from paraloom.actions.declaring import OpenProject
from paraloom.job_records import Job, Jobs
from paraloom.web import job_process
from paraloom.web.tasks import crawl
from paraloom_annotate.web.campaign import Campaign

_DAILY = "daily-"  # begins the key of a job that no form has started
_SECONDS_TO_GET_ONLINE = 5 * 60
_SECONDS_AFTER_A_FAILURE = 3600  # longer, as the sites may have been asked already
_DAYS_LOOKED_BACK = 7
_NO_ANSWER = ("no connection", "too slow", "bad certificate")  # the last is what a hotel's log-in page gives


def crawl_if_due(campaign: Campaign) -> None:
    """Start the daily crawl if it is on and due."""
    jobs, now = Jobs(campaign.workspace.folder), time.time()
    is_due = campaign.settings.crawl.daily and next_daily_crawl(jobs) <= now
    if not (is_due and collect.sites(OpenProject(campaign.workspace))):
        return
    # A day with no connection would otherwise push all other crawls out of the list of jobs.
    in_vain = [job for job in _whole_crawls(jobs) if _is_daily(job) and _day_of(job) == date.fromtimestamp(now)]
    job_process.start(jobs, crawl, {}, f"{_DAILY}{now}")
    for job in in_vain:
        if _was_offline(job):
            job.delete()


def next_daily_crawl(jobs: Jobs) -> float:
    """The Unix time from which a crawl is due: the midnight after the last one, or sooner if that was in vain."""
    if not (crawls := _whole_crawls(jobs)):
        return 0
    last = crawls[0]
    if _day_of(last) in _days_crawled(crawls):
        return datetime.combine(_day_of(last) + timedelta(days=1), datetime.min.time()).timestamp()
    ended: float = last.outcome.get("ended", last.order["started"])
    return ended + (_SECONDS_TO_GET_ONLINE if _was_offline(last) else _SECONDS_AFTER_A_FAILURE)


def missed_days(jobs: Jobs) -> list[date]:
    """The days of the last week, since the daily crawl first ran, on which the sites were not crawled."""
    crawls, today = _whole_crawls(jobs), date.fromtimestamp(time.time())
    first = min((_day_of(job) for job in crawls if _is_daily(job)), default=today)
    week = (today - timedelta(days=back) for back in range(_DAYS_LOOKED_BACK, 0, -1))
    crawled = _days_crawled(crawls)
    return [day for day in week if day >= first and day not in crawled]


def _whole_crawls(jobs: Jobs) -> list[Job]:
    """The crawls of all the sites, the newest first."""
    return [job for job in jobs.all(crawl) if not job.order["options"].get("urls")]


def _days_crawled(crawls: list[Job]) -> set[date]:
    """The days that have had their crawl. One that the owner stopped counts, or it would start again at once."""
    return {_day_of(job) for job in crawls if job.state not in ("failed", "interrupted") and not _was_offline(job)}


def _was_offline(job: Job) -> bool:
    """Whether the crawl reached no site. An error page is an answer too, and its site must not be pestered."""
    if job.state != "done":
        return False
    for site in job.result.values():
        only_silence = all(any(sign in reason for sign in _NO_ANSWER) for reason in site["failed"])
        if site["found"] or site["skipped"] or not (site["failed"] and only_silence):
            return False
    return bool(job.result)


def _is_daily(job: Job) -> bool:
    return str(job.order["key"]).startswith(_DAILY)


def _day_of(job: Job) -> date:
    return date.fromtimestamp(job.order["started"])
