"""The owner's pages in the order of the work, and the button for the step that comes next."""

from dataclasses import dataclass

from paraloom.browsing import Stage, stage_reached
from paraloom.status import Status, to_enlarge
from paraloom.web import tasks
from paraloom.web.view_helpers import is_outdated, jobs, workspace
from paraloom_core.errors import ParaloomError

NAVIGATION: dict[str, dict[str, str]] = {
    "Collect": {"owner/collect": "Files", "owner/collect/sites": "Sites", "owner/collect/articles": "Articles"},
    "Pair": {
        "owner/pair": "Pairing",
        "owner/pair/rules": "Try the rules",
        "owner/pair/stop-list": "Stop list",
        "owner/pair/queue": "Queue",
        "owner/curate": "Curate",
        "owner/pair/rewrite": "Rewriting",
    },
    "Rate": {
        "owner/rate": "Raters",
        "owner/rate/reach": "Reaching raters",
        "owner/rate/guidelines": "Guidelines",
        "owner/rate/study": "Study",
        "owner/rate/progress": "Progress",
        "owner/rate/pairs": "Rated pairs",
    },
    "Results": {
        "owner/results": "Agreement",
        "owner/adjudicate": "Adjudicate",
        "owner/results/silver": "Silver",
        "owner/results/release": "Release",
        "owner/results/benchmark": "Benchmark",
        "owner/results/tables": "Downloads",
    },
    "Project": {"owner/settings": "Settings", "owner/backups": "Backups", "owner/jobs": "Jobs"},
}
# The pages that join the sidebar at each stage. The others are the road, and are there from the start.
_JOINING = {
    Stage.TEXTS: (
        "owner/collect/articles",
        "owner/pair/rules",
        "owner/pair/stop-list",
        "owner/curate",
        "owner/pair/rewrite",
        "owner/jobs",
    ),
    Stage.QUEUE: ("owner/rate/reach", "owner/rate/guidelines", "owner/rate/study", "owner/rate/progress"),
    Stage.RATINGS: ("owner/rate/pairs", "owner/adjudicate", "owner/results/silver", "owner/results/tables"),
}


def later_pages() -> set[str]:
    """The pages that do not apply yet, which the sidebar shows only on request."""
    try:
        reached = stage_reached(workspace())
    except ParaloomError:  # the page that reports a damaged store has a sidebar too
        return set()
    return {page for stage, pages in _JOINING.items() if stage > reached for page in pages}


def page_at(path: str) -> str | None:
    """The page of the navigation that an address belongs to."""
    above = [page for pages in NAVIGATION.values() for page in pages if f"{path.strip('/')}/".startswith(f"{page}/")]
    return max(above, key=len, default=None)


def page_name(path: str) -> str | None:
    return next((pages[path] for pages in NAVIGATION.values() if path in pages), None)


@dataclass(frozen=True)
class NextButton:
    step: str
    label: str
    path: str
    fields: dict[str, str] | None = None  # if it starts a job at once
    why: str = ""  # in place of the status's own words


def next_button(status: Status) -> NextButton:
    """Choose the button for the step that `status` advises."""
    match status.step.action:
        case "pair":
            return NextButton("Pair", "Find pairs", "owner/pair", {})
        case "select":
            count = str(status.step.options["count"])
            return NextButton("Pair", "Fill the queue", "owner/pair/queue", {"count": count})
        case "invite":
            return NextButton("Rate", "Invite raters", "owner/rate")
        case "serve" if status.ratings_needed or (status.writing and any(status.writing.missing.values())):
            return NextButton("Rate", "See the progress", "owner/rate/progress")
        case "serve":
            return NextButton("Results", "Decide on flagged pairs", "owner/adjudicate")
        case "export corpus":
            why = "The rating is done. Have a look at the raters’ agreement, and then make the release."
            return NextButton("Results", "Go to the release", "owner/results/release", why=why)
        case "benchmark" if _is_benchmarked():
            why = f"The corpus is released, and has its baselines. {to_enlarge(status)}"
            if not status.next_batch:
                return NextButton("Results", "Add texts", "owner/collect", why=why)
            return NextButton("Results", "Add more pairs", "owner/pair/queue", why=why)
        case "benchmark":
            why = "The corpus is released. The benchmark gives its table of baselines."
            return NextButton("Results", "Go to the benchmark", "owner/results/benchmark", why=why)
        case "crawl" if status.sites:
            return NextButton("Collect", "Go to your sites", "owner/collect/sites")
        case "crawl" if not status.articles:
            why = "There are no articles yet. Upload files that you have, or crawl news sites."
            return NextButton("Collect", "Add texts", "owner/collect", why=why)
        case _:
            return NextButton("Collect", "Add texts", "owner/collect")


def _is_benchmarked() -> bool:
    job = jobs().latest_done(tasks.run_benchmark)
    return bool(job and not is_outdated(job))
