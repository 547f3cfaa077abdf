"""The raters: inviting and changing them, their workbooks, how they reach the app, and what they read first."""

from typing import Any
from urllib.parse import urlencode, urlsplit

from flask import Blueprint, abort, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from paraloom import browsing
from paraloom.actions import rate
from paraloom.web import tasks
from paraloom.web.action_forms import ActionForm, sent_options
from paraloom.web.editing import Edit, TextFile
from paraloom.web.serving import serving
from paraloom.web.shared_runs import shared, shared_status
from paraloom.web.view_helpers import done, project, save_settings, show_job, sought_page, workspace
from paraloom_annotate.raters import local_network
from paraloom_annotate.raters.roster import RaterReport
from paraloom_annotate.raters.wording import markdown_html
from paraloom_annotate.web.campaign import campaign, go_to
from paraloom_annotate.web.forms import takes_upload
from paraloom_core.errors import ParaloomError, quoted

blueprint = Blueprint("raters", __name__)

_REACHING = "owner/rate/reach"
_BUTTONS: dict[str, dict[str, Any]] = {
    "revoke": {"revoke": True},
    "exclude": {"excluded": True},
    "include": {"excluded": False},
    "admit": {"admit": True},
}


@blueprint.get("/rate")
def page() -> str:
    raters = sought_page(shared(_rater_reports), lambda rater: rater.name)
    return render_template(
        "rate/raters.html",
        status=shared_status(),
        raters=raters,
        names=[rater.name for rater in raters.shown if not rater.excluded],
        workbook=ActionForm(rate.export_workbook),
    )


def _rater_reports() -> list[RaterReport]:
    return rate.raters(project())


@blueprint.post("/rate/workbook")
def workbook() -> ResponseReturnValue:
    return show_job(tasks.write_workbook, **sent_options(rate.export_workbook))


@blueprint.post("/invite")
def invite() -> ResponseReturnValue:
    names = [name for name in request.form.get("names", "").splitlines() if name.strip()]
    if not names:
        abort(400, "Write at least one name.")
    made = rate.invite(project(), *names, base_url=campaign().address)
    return render_template("rate/invited.html", invitations=made, here="owner/rate")


@blueprint.post("/rater")
def change() -> ResponseReturnValue:
    """Change one rater. An empty field changes nothing, so a form that has long been open undoes nothing."""
    form = request.form
    names = [form.get("name", "")]
    typed = sent_options(rate.change_raters, names=names)
    button = _BUTTONS.get(form.get("action", ""))
    rate.change_raters.perform(project(), {"names": names, **button} if button else typed)
    path = "owner/rate" if form.get("back") == "rate" else "owner"
    place = urlencode({name: form[name] for name in ("q", "start") if form.get(name)})
    return go_to(f"{path}?{place}#raters" if place else f"{path}#raters")


@blueprint.get("/rate/reach")
def reaching_page(refusal: ParaloomError | None = None) -> str:
    served = serving()
    return render_template(
        "rate/reaching.html",
        served=served,
        settings=campaign().settings.rating,
        addresses=served.follow_network() if served else [],
        has_network=bool(local_network.network_hosts()),
        refusal=refusal,
    )


@blueprint.post("/rate/reach/network")
def switch() -> ResponseReturnValue:
    is_on = request.form.get("open") == "on"
    save_settings({"rating.local_network": is_on})
    return done(
        _REACHING,
        "Links that you make from now on open on this network." if is_on else "The local network is shut out.",
    )


@blueprint.post("/rate/reach/address")
def set_address() -> ResponseReturnValue:
    try:
        address = _public_address(request.form.get("address", "").strip())
        save_settings({"rating.public_url": address})
    except ParaloomError as error:
        return reaching_page(error), 409
    return done(
        _REACHING,
        "Links that you make from now on begin with this address." if address else "There is no public address.",
    )


def _public_address(typed: str) -> str:
    """Check an address. It may be pasted from the address bar, with one of our pages at its end."""
    if not typed:
        return ""
    try:
        parts = urlsplit(typed if "://" in typed else f"https://{typed}")
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username
    except ValueError:
        is_address = False
    if not is_address or len(typed.split()) > 1:
        raise ParaloomError(f"{quoted(typed)} is not a web address. Write it like https://lab.example/rate")
    path = f"{parts.path}/".partition("/owner/")[0].partition("/r/")[0].rstrip("/")
    return f"{parts.scheme}://{parts.netloc}{path}"


@blueprint.route("/rate/guidelines", methods=["GET", "POST"])
@takes_upload
def guidelines() -> ResponseReturnValue:
    return _edit("guidelines", TextFile(workspace().guidelines_file))


@blueprint.route("/rate/guidelines/consent", methods=["GET", "POST"])
@takes_upload
def consent() -> ResponseReturnValue:
    return _edit("consent", TextFile(workspace().consent_file))


@blueprint.post("/api/preview")
@takes_upload
def preview() -> ResponseReturnValue:
    return jsonify(html=markdown_html(request.form.get("text", "")))


def _edit(tab: str, file: TextFile) -> ResponseReturnValue:
    if request.method != "POST":
        return _editor(tab, file.opened())
    if unsaved := file.save(request.form):
        return _editor(tab, unsaved), 409
    return done(request.path[1:], "Saved.")


def _editor(tab: str, edit: Edit) -> str:
    screen = browsing.raters_screen(workspace())
    return render_template(
        "rate/guidelines.html", tab=tab, edit=edit, html=Markup(markdown_html(edit.text)), **vars(screen)
    )
