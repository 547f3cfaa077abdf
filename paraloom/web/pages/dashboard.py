"""Where the project stands: the owner's first page, and the progress of the rating over time."""

import time
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from paraloom import browsing
from paraloom.actions import pair, rate
from paraloom.web.apology import latest_fault
from paraloom.web.daily_crawl import missed_days
from paraloom.web.pages.results_pages import expected_contents
from paraloom.web.shared_runs import shared, shared_status
from paraloom.web.view_helpers import jobs, project, sought_page, workspace
from paraloom_annotate.web.campaign import campaign, go_to
from paraloom_core.policy import RatingPolicy

blueprint = Blueprint("dashboard", __name__)

_PAIRS_TO_RELEASE_AT_ONCE = 5000  # more would hold up the raters, so they take a job
_OWNER_AS_RATER = "Owner"
_DAY = 86_400
_FORESEEABLE_SECONDS = 2 * 365 * _DAY


@blueprint.get("")
def page() -> str:
    missed = missed_days(jobs()) if campaign().settings.crawl.daily else []
    figures = shared(_figures)
    raters = sought_page(figures["overview"].raters, lambda rater: rater.name)
    if writing := figures["status"].writing:
        names = {rater.name for rater in raters.shown}
        writing = replace(writing, writers={name: tally for name, tally in writing.writers.items() if name in names})
    return render_template(
        "owner/dashboard.html",
        missed_days=missed,
        fault=latest_fault(),
        raters=raters,
        writing=pair.writing_grids(writing),
        **figures,
    )


def _figures() -> dict[str, Any]:
    status, sizes = shared_status(), browsing.expected_release(workspace())
    return {
        "status": status,
        "overview": browsing.overview(workspace()),
        "can_release": sizes["included"] > 0 and sizes.total() <= _PAIRS_TO_RELEASE_AT_ONCE,
        "release_contents": expected_contents(sizes),
    }


@blueprint.post("/rate/myself")
def rate_myself() -> ResponseReturnValue:
    """Open the rating page as a rater who is the same each time."""
    (invitation,) = rate.invite(project(), _OWNER_AS_RATER)
    return go_to(f"r/{invitation.token}")


@blueprint.get("/rate/progress")
def progress() -> str:
    return render_template("rate/progress.html", **shared(_progress))


def _progress() -> dict[str, object]:
    status, now = shared_status(), time.time()
    pace, seconds_a_pair = browsing.pace(workspace(), now, is_finished=not status.ratings_needed)
    left = pace.seconds_for(status.ratings_needed) if pace else None
    return {
        "status": status,
        "pace": pace,
        "finish": None if left is None else _moment_in_words(datetime.fromtimestamp(now), left),
        "seconds_a_pair": seconds_a_pair,
    }


def _moment_in_words(now: datetime, seconds: float) -> str:
    if seconds > _FORESEEABLE_SECONDS:
        return "in more than two years"
    if seconds > _DAY:
        then = now + timedelta(seconds=seconds)
        return f"around {then.day} {then:%B %Y}"
    return "within an hour" if seconds <= 3600 else f"in about {span(seconds)}"


@blueprint.app_template_filter()
def span(seconds: float, longest: str = "day") -> str:
    if longest == "day" and seconds >= 2 * _DAY:
        return f"{seconds / _DAY:,.0f} days"
    name, length = ("hour", 3600) if seconds >= 5400 else ("minute", 60)
    size = max(round(seconds / length), 1)
    return f"{size:,} {name}{'s' if size > 1 else ''}"


@blueprint.app_template_global()
def policy_now() -> RatingPolicy:
    return RatingPolicy.of(campaign().settings)
