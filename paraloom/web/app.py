"""The whole web app: the raters' part, with the owner's pages on top."""

import secrets
import time

from flask import Blueprint, Flask, Response, g, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException, InternalServerError

from paraloom.web import navigation, view_helpers
from paraloom.web.apology import apologise
from paraloom.web.job_process import plain_part
from paraloom.web.pages import (
    collecting,
    curating,
    dashboard,
    pairing,
    project_pages,
    raters,
    results_pages,
    review,
    settings_page,
    study_page,
    welcome,
)
from paraloom.web.shared_runs import shared_status
from paraloom.web.wording import for_pages
from paraloom_annotate.web.campaign import campaign
from paraloom_annotate.web.rater_app import rating_app
from paraloom_core.errors import ParaloomError, StoreError
from paraloom_core.workspace import Workspace

_PAGES = (
    welcome,
    dashboard,
    collecting,
    pairing,
    curating,
    raters,
    study_page,
    review,
    results_pages,
    settings_page,
    project_pages,
)
# In place of the raters' lines with these keys.
_OWNERS_WORDS = {
    "no_link": (
        "These pages need the owner's link. For a new one, start Paraloom again as you did before, even while it runs."
    ),
    "stale_page": "That page is out of date, or belongs to another project, such as the demo. Nothing was changed.",
}


def create_app(workspace: Workspace) -> Flask:
    app = rating_app(workspace, lambda: welcome.page() if welcome.awaits_project() else dashboard.page())
    owner = Blueprint("owner", __name__, url_prefix="/owner", template_folder="templates", static_folder="static")
    for pages in _PAGES:
        owner.register_blueprint(pages.blueprint)
    owner.context_processor(lambda: {"language": campaign().workspace.language})
    owner.register_error_handler(ParaloomError, _refusal)
    owner.register_error_handler(HTTPException, _bad_request)
    app.register_blueprint(owner)
    app.register_error_handler(InternalServerError, apologise)
    app.jinja_env.filters.update(_FILTERS)
    app.jinja_env.globals.update(
        campaign=app.extensions["paraloom"],
        navigation=navigation.NAVIGATION,
        later_pages=navigation.later_pages,
        page_at=navigation.page_at,
        page_name=navigation.page_name,
        next_button=navigation.next_button,
        status_now=shared_status,
        jobs=view_helpers.jobs,
        is_outdated=view_helpers.is_outdated,
        flash_message=view_helpers.flash_message,
        new_key=lambda: secrets.token_hex(8),
    )
    return app


def _refusal(error: ParaloomError) -> Response:
    return _problem(for_pages(error), 503 if isinstance(error, StoreError) else 409)


def _bad_request(error: HTTPException) -> Response:
    key = error.description or ""
    words = campaign().translations["en"].words | _OWNERS_WORDS
    response = _problem(words.get(key, key), error.code or 500)
    response.headers.update([header for header in error.get_headers() if header[0] != "Content-Type"])
    return response


def _problem(message: str, status: int) -> Response:
    """Show a problem in English, with a way back. Whoever is not the owner sees nothing of the project."""
    if "/api/" in request.path:
        return make_response(jsonify(error=message), status)
    template = "owner/problem.html" if "visitor" in g else "owner/outside.html"
    return make_response(render_template(template, message=message), status)


def moment(seconds: float) -> str:
    return time.strftime("%d %b %Y, %H:%M", time.localtime(seconds)).lstrip("0")


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def file_size(size: int) -> str:
    if size >= 1024**3:
        return f"{size / 1024**3:.3g} GB"
    return f"{max(size / 1024, 1):,.0f} kB" if size < 1024**2 else f"{size / 1024**2:,.1f} MB"


_FILTERS = {each.__name__: each for each in (for_pages, plain_part, moment, duration, file_size)}
