"""The study: its sign-up link, the consent records, the table for paying people, and erasing a person."""

import io
import tempfile
from pathlib import Path
from typing import Literal

from flask import Blueprint, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from paraloom import browsing
from paraloom.actions import rate
from paraloom.web.action_forms import sent_options
from paraloom.web.view_helpers import done, project, save_settings, sought_page, workspace
from paraloom_annotate.study.consent import consent_of
from paraloom_annotate.study.payments import Payment
from paraloom_annotate.study.sign_up import sign_up_of
from paraloom_annotate.web.campaign import campaign
from paraloom_annotate.web.forms import WholeNumber, parsed
from paraloom_core.errors import ParaloomError
from paraloom_core.text.normalizing import clean_line

blueprint = Blueprint("study", __name__, url_prefix="/rate/study")

_HERE = "owner/rate/study"


@blueprint.get("")
def page(refusal: ParaloomError | None = None) -> str:
    sign_up = sign_up_of(workspace(), campaign().address)
    everyone = rate.payments(project())
    people = sought_page(sorted(everyone, key=_urgency), lambda each: f"{each.rater} {each.participant_id or ''}")
    return render_template(
        "rate/study.html",
        refusal=refusal,
        study=campaign().settings.study,
        sign_up=sign_up,
        standing=sign_up and rate.sign_up_standing(sign_up),
        consent=consent_of(workspace()),
        has_people=bool(everyone),
        people=people,
        grid=rate.payment_grid(people.shown),
        legend=rate.PAYMENT_LEGEND,
        **browsing.study_facts(workspace(), [each.rater for each in everyone]),
    )


def _urgency(payment: Payment) -> int:
    """Put those who wait for the owner first."""
    waiting = browsing.WAITING_FOR_OWNER
    return waiting.index(payment.status) if payment.status in waiting else len(waiting)


@blueprint.post("/terms")
def set_terms() -> ResponseReturnValue:
    form = request.form
    texts = {f"study.{key}": clean_line(form.get(key, "")) for key in ("completion", "screen_out", "contact")}
    terms = {"cap": 0, **sent_options(rate.sign_up)}
    try:
        save_settings({**texts, "study.ask_for_id": "ask_for_id" in form})
        rate.sign_up(project(), **terms)
    except ParaloomError as error:
        return page(error), 409
    return done(_HERE, "Saved.")


@blueprint.post("/link")
def change_link() -> ResponseReturnValue:
    if (action := request.form.get("action")) == "renew":
        rate.sign_up(project(), new_link=True)
        return done(_HERE, "Here is the new link. The earlier one no longer works.")
    rate.sign_up(project(), is_open=action == "open")
    return done(
        _HERE, "Sign-up is open." if action == "open" else "Sign-up is closed. Those who have joined can go on."
    )


@blueprint.post("/pause")
def pause() -> ResponseReturnValue:
    paused = request.form.get("action") == "pause"
    rate.change_raters(project(), request.form.get("name", ""), paused=paused)
    return done(f"{_HERE}#people", "Paused." if paused else "They can go on, once they reload their page.")


@blueprint.get("/<any(payments, consents):table>.<any(xlsx, csv):kind>")
def download(table: str, kind: str) -> ResponseReturnValue:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"{table}.{kind}")
        (rate.export_payments if table == "payments" else rate.export_consents)(project(), file)
        return send_file(io.BytesIO(file.read_bytes()), as_attachment=True, download_name=file.name)


@blueprint.post("/erasing")
def ask_before_erasing() -> ResponseReturnValue:
    rater = browsing.rater_called(workspace(), request.form.get("name", ""))
    erasure = rate.erase(project(), rater.name, dry_run=True)
    return render_template("rate/erasing.html", number=rater.id, person=erasure.people[0], notes=erasure.notes)


class _Erasing(BaseModel):
    number: WholeNumber | None = None  # it outlives the rater's name, so the form can be sent twice
    ratings: Literal["keep", "erase"] = "keep"


@blueprint.post("/erase")
def erase() -> ResponseReturnValue:
    """Erase one person, or with no number finish an erasure that was cut short."""
    form = parsed(_Erasing, request.form)
    names = [] if form.number is None else [browsing.name_of_rater(workspace(), form.number) or abort(404)]
    blank = request.form.getlist("blank")
    spare = [key for key in request.form.getlist("shown") if key not in blank]
    options = {"names": names, "with_ratings": form.ratings == "erase", "blank": blank, "spare": spare}
    erased = rate.erase.perform(project(), options)
    return render_template("rate/erased.html", summary=erased.summary)
