"""The raters' pages of a study: consent, the questionnaire, their own page, withdrawal and the completion code."""

import time
from typing import Any, Literal
from urllib.parse import parse_qs

import sqlalchemy as sa
from flask import Blueprint, g, make_response, render_template, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from pydantic import BaseModel

from paraloom_annotate.assignment.eligibility import state_of
from paraloom_annotate.raters.invitations import address_of, is_local
from paraloom_annotate.study import leaving
from paraloom_annotate.study.consent import accept, answers_of, consent_of, last_accepted, questions_of, store_answers
from paraloom_annotate.study.sign_up import participant_id_of
from paraloom_annotate.web.access import CONSENT, barrier_of, sign_out
from paraloom_annotate.web.campaign import campaign, go_to, query_with
from paraloom_annotate.web.forms import parsed
from paraloom_core.store.participants import COMPLETED, GONE, PAUSED, TO_ERASE, WITHDRAWN
from paraloom_core.store.queries import Row, count
from paraloom_core.store.schema import ratings

blueprint = Blueprint("study", __name__)

_NOTICES = {
    PAUSED: ("paused", "paused_text"),
    COMPLETED: ("finished", "code_completed"),
    WITHDRAWN: ("withdrawn", "withdrawn_kept"),
    TO_ERASE: ("withdrawn", "withdrawn_removed"),
}


class _Withdrawal(BaseModel):
    work: Literal["keep", "remove"]


def page_due(connection: sa.Connection, rater: Row) -> str | None:
    """The page that a rater sees in place of any work, if there is one."""
    barrier, settings, rules = barrier_of(rater), campaign().settings.study, campaign().settings.rating
    if barrier == CONSENT:
        # Being paid for work that is done must not hang on accepting a new text.
        has_code = settings.completion and leaving.has_earned_completion(connection, rater, rules, time.time())
        return study_page("consent", rater, consent=consent_of(campaign().workspace), has_code=has_code)
    if barrier:
        return _notice(rater, *_NOTICES[barrier], settings.completion if barrier == COMPLETED else "")
    if settings.questionnaire and answers_of(connection, rater.id) is None:
        return study_page("questionnaire", rater, questions=questions_of(settings), answers=None)
    return None


def screen_out_page(rater: Row) -> str | None:
    """The page with the screen-out code, for someone who signed up and has failed the practice."""
    code = campaign().settings.study.screen_out
    return _notice(rater, "code_screened_out", "code_screened_out_text", code) if code and rater.signed_up_at else None


@blueprint.post("/consent")
def agree() -> ResponseReturnValue:
    """Record consent to the text that the form names. If that is no longer the project's, the new one is shown."""
    consent = consent_of(campaign().workspace)
    if consent and consent.key != request.form.get("text"):
        return go_to("?changed")
    if consent:
        with campaign().store.writing() as connection:
            accept(connection, g.visitor.rater, consent)
    return go_to("")


@blueprint.get("/questionnaire")
def questionnaire() -> ResponseReturnValue:
    with campaign().store.reading() as connection:
        rater, answers = state_of(connection, g.visitor.rater), answers_of(connection, g.visitor.rater)
    if not (questions := _questions_for(rater)):
        return go_to("")
    return study_page("questionnaire", rater, questions=questions, answers=answers)


@blueprint.post("/questionnaire")
def answer() -> ResponseReturnValue:
    with campaign().store.writing() as connection:
        if _questions_for(rater := state_of(connection, g.visitor.rater)):
            store_answers(connection, rater.id, request.form, campaign().settings.study)
    return go_to("")


@blueprint.get("/me")
def own_page() -> ResponseReturnValue:
    with campaign().store.reading() as connection:
        rater = state_of(connection, g.visitor.rater)
        facts = {
            "participant_id": participant_id_of(connection, rater.id),
            "rated": count(connection, ratings, ratings.c.rater_id == rater.id),
            "accepted": last_accepted(connection, rater.id),
        }
    return study_page("own", rater, has_questions=bool(_questions_for(rater)), **facts)


@blueprint.get("/withdraw")
def withdrawal() -> ResponseReturnValue:
    with campaign().store.reading() as connection:
        return study_page("withdraw", state_of(connection, g.visitor.rater))


@blueprint.post("/withdraw")
def withdraw() -> ResponseReturnValue:
    work = parsed(_Withdrawal, request.form, "withdraw_question").work
    with campaign().store.writing() as connection:
        rater = state_of(connection, g.visitor.rater)
        leaving.withdraw(connection, rater, work == "remove", campaign().settings.rating)
    return go_to("")


@blueprint.post("/finish")
def finish() -> ResponseReturnValue:
    settings = campaign().settings
    with campaign().store.writing() as connection:
        rater = state_of(connection, g.visitor.rater)
        is_asked = settings.study.completion and not rater.stopped
        if is_asked and not leaving.complete(connection, rater, settings.rating, time.time()):
            return _notice(rater, "code_not_yet", "code_not_yet_text", goes_on=True)
    return go_to("")


@blueprint.post("/sign-out")
def leave_browser() -> ResponseReturnValue:
    """Sign the rater out of this browser. Their link goes on working."""
    g.pop("visitor")
    response = make_response(study_page("signed_out", None))
    sign_out(response)
    return response


@blueprint.app_template_global()
def link_for_a_phone() -> str | None:
    """The visitor's personal link, if it opens on another device."""
    link = address_of(campaign().address, f"r/{g.token}")
    return None if is_local(link) else link


@blueprint.app_template_filter()
def qr_code(url: str) -> Markup:
    """Draw an address as a QR code in SVG."""
    import segno

    return Markup(segno.make_qr(url, error="m").svg_inline(omitsize=True, light="#fff", svgclass=None, lineclass=None))


def _questions_for(rater: Row) -> dict[str, list[str]]:
    lacks_consent = rater.consent is None and consent_of(campaign().workspace)
    return {} if lacks_consent or rater.stopped in GONE else questions_of(campaign().settings.study)


def _notice(rater: Row, title: str, text: str, code_or_address: str = "", goes_on: bool = False) -> str:
    """Draw a notice with any completion code.

    Prolific's address holds the code too, for where the link will not open.
    """
    code, address = code_or_address.strip(), ""
    if code.lower().startswith(("http://", "https://")):
        code, address = parse_qs(code.partition("?")[2]).get("cc", [""])[0], code
    return study_page("notice", rater, title=title, text=text, code=code, address=address, goes_on=goes_on)


def study_page(name: str, rater: Row | None, /, **values: Any) -> str:
    here = campaign()
    shared = {"translations": here.translations.values(), "contact": here.settings.study.contact}
    values |= {"rater": rater, "query_with": query_with}
    return render_template(f"study/{name}.html", **shared, **values)
