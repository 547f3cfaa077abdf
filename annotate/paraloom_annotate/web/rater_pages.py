"""The raters' pages: guidelines, warm-up, practice, and then the rating screen."""

from typing import Annotated, Any

import sqlalchemy as sa
from flask import Blueprint, abort, current_app, g, render_template, request, send_file
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, Field

from paraloom_annotate.assignment.control_items import answer_practice, feedback_on, practice_of
from paraloom_annotate.assignment.eligibility import may_rate, state_of
from paraloom_annotate.rewriting.writing_tasks import takes_part
from paraloom_annotate.web.campaign import campaign, go_to
from paraloom_annotate.web.forms import Comment, parsed
from paraloom_annotate.web.study_pages import page_due, screen_out_page
from paraloom_core import limits
from paraloom_core.store.queries import insert_new
from paraloom_core.store.schema import descriptions, raters
from paraloom_core.text.normalizing import clean_line

blueprint = Blueprint("pages", __name__)

_DESCRIPTIONS_SHOWN = 10
_LINK_HASH_DIGITS = 16  # by which worker.js knows the rater's link offline


class _Description(BaseModel):
    text: Comment = ""


class _PracticeAnswer(BaseModel):
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9-]+$")]  # it goes into an address
    score: int


@blueprint.get("/")
def home() -> str:
    """Show the rater the step that is due."""
    here, settings = campaign(), campaign().settings
    with here.store.reading() as connection:
        rater = state_of(connection, g.visitor.rater)
        if page := page_due(connection, rater):
            return page
        if rater.step == "guidelines":
            return _page("welcome.html", rater=rater, is_study=bool(rater.consent or rater.signed_up_at))
        if rater.step == "warm-up" and here.warm_up:
            return _warm_up(connection, rater.id, here.warm_up[0])
        if feedback := feedback_on(connection, rater.id, clean_line(request.args.get("answered", ""))):
            return _page("feedback.html", answer=feedback, has_passed=rater.admitted)
        is_due = not may_rate(connection, rater)
        if is_due and (practice := practice_of(connection, rater.id, settings)):
            screened_out = None if practice.pair else screen_out_page(rater)
            return screened_out or _page("practice.html", practice=practice)
        has_writing = takes_part(connection, rater.id)
    if is_due:  # the pass mark was lowered to what they had reached
        _change(admitted=True)
    has_code = bool(rater.signed_up_at and settings.study.completion)
    return stored_page("rate.html", offline_hours=limits.OFFLINE_HOURS, has_writing=has_writing, has_code=has_code)


def stored_page(template: str, **values: Any) -> str:
    """Draw a page that holds no pair and no count, so that a browser may reopen it offline."""
    g.may_be_stored = True
    return _page(template, link_hash=g.token_hash[:_LINK_HASH_DIGITS], **values)


@blueprint.get("/worker.js")
def service_worker() -> ResponseReturnValue:
    """Send worker.js from the root, since a worker serves only the folder that it comes from."""
    return current_app.send_static_file("worker.js")


@blueprint.post("/start")
def start() -> ResponseReturnValue:
    _change(step="warm-up" if campaign().warm_up and request.form.get("after") == "guidelines" else "rating")
    return go_to("")


@blueprint.post("/warm-up")
def describe() -> ResponseReturnValue:
    if text := parsed(_Description, request.form).text:
        with campaign().store.writing() as connection:
            insert_new(connection, descriptions, [{"rater_id": g.visitor.rater, "text": text}])
    return go_to("")


@blueprint.get("/warm-up-file")
def warm_up_file() -> ResponseReturnValue:
    if not ((media := campaign().warm_up) and media[1].is_file()):
        abort(404)
    response = send_file(media[1])
    response.cache_control.private = True
    return response


@blueprint.post("/practice")
def practise() -> ResponseReturnValue:
    sent, settings = parsed(_PracticeAnswer, request.form), campaign().settings
    if sent.score not in settings.rating.rating_scale.scores:
        abort(400, f"A score is a whole number from {settings.rating.rating_scale}.")
    with campaign().store.writing() as connection:
        answer_practice(connection, g.visitor.rater, sent.name, sent.score, settings)
    return go_to(f"?answered={sent.name}")


def _warm_up(connection: sa.Connection, rater: int, element: str) -> str:
    """Draw the warm-up. Others' sentences come only after the rater's own, and with no names."""
    own = connection.scalar(sa.select(descriptions.c.text).where(descriptions.c.rater_id == rater))
    others = sa.select(descriptions.c.text).join(raters).where(raters.c.id != rater, ~raters.c.excluded)
    shown = connection.scalars(others.order_by(raters.c.id).limit(_DESCRIPTIONS_SHOWN)).all() if own else []
    return _page("warm_up.html", element=element, own=own, others=shown)


def _change(**values: object) -> None:
    with campaign().store.writing() as connection:
        connection.execute(raters.update().where(raters.c.id == g.visitor.rater).values(values))


def _page(template: str, **values: Any) -> str:
    here = campaign()
    shared = {
        "language": here.workspace.language,
        "translations": here.translations.values(),
        "guidelines": here.guidelines(),
    }
    return render_template(template, **shared, **values)
