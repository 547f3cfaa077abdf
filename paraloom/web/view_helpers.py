"""What every one of the owner's pages builds on: the project, jobs, settings, flash messages and long lists."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar
from urllib.parse import quote, unquote

from flask import after_this_request, request
from pydantic import BaseModel
from werkzeug import Response

from paraloom import browsing
from paraloom.actions.declaring import OpenProject
from paraloom.job_records import Job, Jobs
from paraloom.web import job_process
from paraloom.web.tasks import Task
from paraloom_annotate.web.access import set_cookie
from paraloom_annotate.web.campaign import campaign, go_to
from paraloom_annotate.web.forms import WholeNumber, parsed
from paraloom_core.errors import ParaloomError
from paraloom_core.files import read_text, write_text
from paraloom_core.settings_file import changed_settings
from paraloom_core.text.normalizing import clean_line, name_key
from paraloom_core.workspace import Workspace

T = TypeVar("T")

_FLASH_CHARACTERS = 300
_PAGE_LENGTH = 20


def workspace() -> Workspace:
    return campaign().workspace


def project() -> OpenProject:
    """The app's project, for an action that takes a moment. Longer work is a job."""
    return OpenProject(workspace())


def jobs() -> Jobs:
    return Jobs(workspace().folder)


def start_job(task: Task, /, **options: object) -> Job:
    """Start a job for the form that was sent. The same form, sent again, gives the same job."""
    return job_process.start(jobs(), task, options, request.form.get("once", ""))


def show_job(task: Task, /, **options: object) -> Response:
    """Answer a form by starting a job and showing it."""
    return go_to(f"owner/jobs/{start_job(task, **options).id}")


def last_options(job: Job | None) -> dict[str, object]:
    """The options with which a form was last sent, to fill it in again."""
    return dict(job.order["options"]) if job else {}


def is_outdated(job: Job) -> bool:
    """Whether the ratings, decisions or settings have changed since a result was made."""
    return job.state == "done" and job.result.get("basis") != browsing.results_key(workspace())


def save_settings(changes: Mapping[str, object]) -> None:
    """Change settings, such as {"rating.cap": 5}. They hold at once, or are refused with the file as it was."""
    running = campaign()
    file = running.workspace.settings_file
    with running.workspace.alone("settings", wait=True):
        text, _ = changed_settings(file, changes)
        before = read_text(file)
        write_text(file, text)
        try:
            running.take_up_settings()
        except ParaloomError:
            write_text(file, before)
            running.follow_settings()
            raise


def done(path: str, message: str) -> Response:
    """Answer a form by going to a page, which says once what was done."""
    response = go_to(path)
    set_cookie(response, _flash_cookie(), quote(message[:_FLASH_CHARACTERS]))
    return response


def flash_message() -> str:
    """The message that `done` has left, which shows only once."""
    if message := unquote(request.cookies.get(_flash_cookie(), "")):

        @after_this_request
        def forget(response: Response) -> Response:
            set_cookie(response, _flash_cookie(), "", seconds=0)
            return response

    return message


def _flash_cookie() -> str:
    return f"{campaign().cookie}-flash"


@dataclass(frozen=True)
class Page(Generic[T]):
    """A part of a long list."""

    shown: Sequence[T]
    start: int
    total: int  # in the list, or of those that were found
    sought: str = ""

    @property
    def stop(self) -> int:
        return self.start + len(self.shown)

    @property
    def earlier(self) -> int:
        return max(self.start - _PAGE_LENGTH, 0)


class _Start(BaseModel):
    start: WholeNumber = 0


def asked_page(items: Sequence[T]) -> Page[T]:
    """The part of a list that the address asks for. A list may shrink, so a start beyond its end gives the last."""
    start = parsed(_Start, request.args).start
    if start >= len(items):
        start = max(len(items) - 1, 0) // _PAGE_LENGTH * _PAGE_LENGTH
    return Page(items[start : start + _PAGE_LENGTH], start, len(items))


def sought_page(people: Sequence[T], name_of: Callable[[T], str]) -> Page[T]:
    """The part that the address asks for, of the people whose name has what was typed into the search box."""
    sought = clean_line(request.args.get("q", ""))
    found = [person for person in people if name_key(sought) in name_key(name_of(person))]
    return replace(asked_page(found), sought=sought)


def wants_one_card() -> bool:
    """Whether static/cards.js has sent a card's form, and will redraw only that card."""
    return "X-Card" in request.headers
