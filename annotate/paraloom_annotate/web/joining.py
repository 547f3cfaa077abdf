"""The sign-up page. Opening it stores nothing, so a reload or a chat app's preview takes no place.

It leaves a random ticket in the browser, from which the visitor's personal link follows. So a form that is sent
twice, or again after a lost reply, makes one rater. The participant id opens nothing.
"""

import hmac
import time
from dataclasses import dataclass

from flask import Blueprint, abort, current_app, make_response, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel
from werkzeug import Response

from paraloom_annotate.raters.invitations import TOKEN_BYTES, Visitor, holder_of_id, new_token, visitor_with
from paraloom_annotate.study.consent import accept, consent_of
from paraloom_annotate.study.sign_up import Refusal, is_participant_id, join, terms_behind, why_shut
from paraloom_annotate.web.access import set_cookie, sign_in
from paraloom_annotate.web.campaign import campaign, go_to, query_with
from paraloom_annotate.web.forms import parsed
from paraloom_annotate.web.study_pages import study_page
from paraloom_core.text.normalizing import clean_line, name_key

blueprint = Blueprint("joining", __name__)


class _SignUpForm(BaseModel):
    proof: str = ""  # of the ticket
    id: str = ""  # the participant id, if it was typed
    text: str = ""  # the key of the consent text that was shown


@dataclass(frozen=True)
class _Ticket:
    """A browser's secret, from which its form's proof and its invitation are derived."""

    secret: str

    @staticmethod
    def cookie() -> str:
        return f"{campaign().cookie}-ticket"

    @classmethod
    def of_visitor(cls) -> "_Ticket":
        return cls(request.cookies.get(cls.cookie()) or new_token())

    @property
    def proof(self) -> str:
        """A value for the form, which another site thus cannot send in the visitor's name."""
        return self._derive("form")

    def token_for(self, participant_id: str) -> str:
        return self._derive(f"link {name_key(participant_id)}")

    def _derive(self, purpose: str) -> str:
        return hmac.new(self.secret.encode(errors="replace"), purpose.encode(), "sha256").digest()[:TOKEN_BYTES].hex()


@blueprint.get("/join/<token>")
def page(token: str) -> ResponseReturnValue:
    here, ticket, participant_id = campaign(), _Ticket.of_visitor(), _id_in_address()
    with here.store.reading() as connection:
        terms = terms_behind(connection, token)
        refusal = why_shut(connection, terms, here.settings, time.time())
        holder = holder_of_id(connection, participant_id) if participant_id else None
    if signed_in := _signed_in(ticket.token_for(participant_id)):  # the reply to their form was lost
        return signed_in
    user = _user_of_browser()
    if user and user.rater == holder:
        return go_to("")
    if user and not participant_id and "other" not in request.args:
        return study_page("join_known", None, name=user.name, identity=user.identity)
    return _refused(refusal, 200) if refusal else _form(ticket, participant_id)


@blueprint.post("/join/<token>")
def sign_up(token: str) -> ResponseReturnValue:
    current_app.extensions["paraloom.gate"].count_sign_up()
    here, ticket, form = campaign(), _Ticket.of_visitor(), parsed(_SignUpForm, request.form)
    consent, settings = consent_of(here.workspace), here.settings
    participant_id = clean_line(form.id) or _id_in_address()
    if not hmac.compare_digest(form.proof.encode(errors="replace"), ticket.proof.encode()):
        # The ticket is spent if they joined in another tab, or came back to this form.
        return _to_page() if _user_of_browser() else _form(ticket, participant_id, "join_retry")
    if (participant_id or _asks_for_id()) and not is_participant_id(participant_id):
        return _form(ticket, participant_id, "join_bad_id")
    if consent and consent.key != form.text:
        return _form(ticket, participant_id, "consent_changed")

    personal = ticket.token_for(participant_id)
    with here.store.writing() as connection:
        rater = join(connection, terms_behind(connection, token), personal, participant_id, settings, time.time())
        if isinstance(rater, int) and consent:
            accept(connection, rater, consent)
    if isinstance(rater, int):
        return _signed_in(personal) or abort(401, "no_link")
    if rater == "id_taken" and not _id_in_address():  # it may be a typing error
        return _form(ticket, participant_id, "join_id_taken", "join_lost")
    return _refused(rater, 409)


def _given_in_address() -> str:
    wanted = campaign().settings.study.id_parameter.lower()
    return next((clean_line(value) for name, value in request.args.items() if name.lower() == wanted), "")


def _id_in_address() -> str:
    given = _given_in_address()
    return given if is_participant_id(given) else ""


def _asks_for_id() -> bool:
    """Whether the form asks for a participant id. It also does where a platform failed to fill one in."""
    return not _id_in_address() and bool(campaign().settings.study.ask_for_id or _given_in_address())


def _user_of_browser() -> Visitor | None:
    """The rater who is signed in at this browser, if any."""
    token = request.cookies.get(campaign().cookie)
    return visitor_with(campaign().store, token) if token else None


def _to_page() -> ResponseReturnValue:
    return go_to(request.path.lstrip("/") + query_with(other=None))


def _form(ticket: _Ticket, participant_id: str, *problems: str) -> ResponseReturnValue:
    values = {"proof": ticket.proof, "participant_id": participant_id, "asks_for_id": _asks_for_id()}
    page = study_page("join", None, consent=consent_of(campaign().workspace), problems=problems, **values)
    response = make_response(page, 409 if problems else 200)
    set_cookie(response, ticket.cookie(), ticket.secret)
    return response


def _refused(refusal: Refusal, status: int) -> ResponseReturnValue:
    page = study_page("notice", None, title="consent_title", text=f"join_{refusal}")
    return page, 404 if refusal == "unknown" else status


def _signed_in(token: str) -> Response | None:
    """Sign in the holder of this token, if it has one."""
    if not (visitor := visitor_with(campaign().store, token)):
        return None
    response = go_to("")
    sign_in(response, visitor, token)
    set_cookie(response, _Ticket.cookie(), "", seconds=0)  # or the next person at this browser would get the same link
    return response
