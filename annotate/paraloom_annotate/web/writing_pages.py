"""The writers' page and its JSON routes. Each reply has all that the page shows, so any tab can use it."""

import time
from collections.abc import Callable
from typing import Annotated

from flask import Blueprint, g, jsonify, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from paraloom_annotate.assignment.eligibility import may_rate, state_of
from paraloom_annotate.assignment.standing import revision_at
from paraloom_annotate.rewriting.sending import Outcome, WritingSheet, work_of
from paraloom_annotate.rewriting.writing_tasks import has_tasks_for, lease_tasks, rewrites_written
from paraloom_annotate.web.access import barrier_of_browser, checked_barrier
from paraloom_annotate.web.campaign import campaign, go_to, translation
from paraloom_annotate.web.forms import WholeNumber, json_body, line_up_to, parsed, stamp_sent
from paraloom_annotate.web.rater_pages import stored_page
from paraloom_core import limits
from paraloom_core.text.words import Tokenizer

blueprint = Blueprint("writing", __name__)

_EARLIER_SHOWN = 20
_STATUSES = {"stored": 200, "unknown": 404, "empty": 422, "copy": 422, "early": 422}

_Text = Annotated[str, line_up_to(limits.REWRITE_CHARACTERS)]


class _Address(BaseModel):
    task: WholeNumber


class _Rewrite(BaseModel):
    text: _Text


class _Skip(BaseModel):
    text: _Text = ""  # the draft so far


@blueprint.get("/write")
def page() -> ResponseReturnValue:
    """Show the writing page. Guidelines and practice come first, as they do for rating."""
    with campaign().store.reading() as connection:
        rater = state_of(connection, g.visitor.rater)
        if rater.step == "guidelines" or not may_rate(connection, rater):
            return go_to("")
    return stored_page("write.html", longest=limits.REWRITE_CHARACTERS)


@blueprint.get("/api/rewrites")
def tasks() -> ResponseReturnValue:
    return _then_tasks(0, lambda sheet: "stored")


@blueprint.put("/api/rewrites/<task>")
def send(task: str) -> ResponseReturnValue:
    text, stamp = parsed(_Rewrite, json_body()).text, stamp_sent()
    return _then_tasks(_id_of(task), lambda sheet: sheet.send(text, stamp))


@blueprint.delete("/api/rewrites/<task>")
def withdraw(task: str) -> ResponseReturnValue:
    stamp = stamp_sent()
    return _then_tasks(_id_of(task), lambda sheet: sheet.send(None, stamp))


@blueprint.put("/api/rewrite-skips/<task>")
def skip(task: str) -> ResponseReturnValue:
    draft = parsed(_Skip, json_body()).text
    return _then_tasks(_id_of(task), lambda sheet: sheet.skip(draft))


def _id_of(task: str) -> int:
    return parsed(_Address, {"task": task}).task


def _then_tasks(task: int, act: Callable[[WritingSheet], Outcome]) -> ResponseReturnValue:
    """Act on one of the writer's tasks, and lease them more, all in one transaction."""
    here = campaign()
    tokenizer = Tokenizer(here.workspace.language)
    with here.store.writing() as connection:
        rater, now = state_of(connection, g.visitor.rater), time.time()
        barrier = checked_barrier(rater) or barrier_of_browser()
        outcome = act(WritingSheet(connection, tokenizer, rater, task, now))
        held = [] if barrier else lease_tasks(connection, rater, here.settings.rating, now)
        body = {
            "receipt": {"outcome": outcome},
            "time": revision_at(now),
            "guidelines": here.guidelines_key(),
            "tasks": work_of(connection, rater.id, held, None if "all" in request.args else _EARLIER_SHOWN),
            "written": rewrites_written(connection, rater.id),
            "waiting": not held and has_tasks_for(connection, rater),
            "practice": not may_rate(connection, rater),
        }
    if barrier:
        body |= {"stopped": barrier, "tasks": []}
    if outcome != "stored":
        body["error"] = translation()("early_version" if outcome == "early" else f"write_{outcome}")
    return jsonify(body), _STATUSES.get(outcome, 409)
