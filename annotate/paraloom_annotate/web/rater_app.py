"""The raters' app, and what every request and answer passes through."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from flask import Flask, Response, abort, g, jsonify, make_response, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException
from werkzeug.routing import PathConverter

from paraloom_annotate.raters.invitations import delivery_key
from paraloom_annotate.web import api, joining, rater_pages, study_pages, writing_pages
from paraloom_annotate.web.access import Gate, admit, form_token, set_cookie, sign_in
from paraloom_annotate.web.campaign import Campaign, language_cookie, root, translation
from paraloom_annotate.web.forms import SpoolingRequest, allow_upload
from paraloom_core import limits
from paraloom_core.errors import ParaloomError, StoreError
from paraloom_core.workspace import Workspace

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "strict-origin",
    "X-Content-Type-Options": "nosniff",
}
# Python takes these from the Windows registry, where another program may have made .js text/plain.
_MIMETYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}


class _Anything(PathConverter):
    """Matches a pair's id, which is the user's own text, and may even start with a slash."""

    regex = r"[^\x00]+"
    part_isolating = False


class _App(Flask):
    request_class = SpoolingRequest

    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        """No route is async. Flask would inspect each of a request's functions to find that out."""
        return func

    def log_exception(self, exc_info: Any) -> None:
        """Log the route's name. Flask would log the path, which for an invitation holds its token."""
        self.logger.error("Exception in %s", request.endpoint, exc_info=exc_info)


def rating_app(workspace: Workspace, owner_home: Callable[[], str]) -> Flask:
    """Make the raters' app. `owner_home` draws the page that the owner's link opens."""
    app = _App(__name__)
    app.extensions["paraloom.gate"] = gate = Gate()
    app.extensions["paraloom"] = campaign = Campaign(workspace)
    app.config["MAX_CONTENT_LENGTH"] = limits.REQUEST_BYTES
    app.json.ensure_ascii = False  # type: ignore[attr-defined]
    app.url_map.converters["anything"] = _Anything
    app.url_map.merge_slashes = False

    @app.get("/r/<token>")
    def follow_link(token: str) -> ResponseReturnValue:
        """Sign a visitor in. It stores nothing, so a chat app's preview of a link does no harm."""
        if (visitor := gate.visitor_for(token)) is None:
            abort(404, "unknown_link")
        if "ask" in request.args and visitor.identity:  # by a page's address, which may have been passed on
            return render_template("moved.html", name=visitor.name)
        admit(visitor, token)
        response = make_response(owner_home() if visitor.rater is None else rater_pages.home())
        sign_in(response, visitor, token)
        return response

    for routes in (rater_pages, api, writing_pages, study_pages, joining):
        app.register_blueprint(routes.blueprint)
    app.before_request(campaign.follow_settings)
    app.before_request(gate.check_request)
    app.after_request(_finished)
    app.register_error_handler(HTTPException, _refusal)
    app.register_error_handler(ParaloomError, lambda error: _problem(error.message, 409))
    app.register_error_handler(StoreError, lambda error: _unavailable(app, error))
    app.context_processor(
        lambda: {"root": root(), "_": translation(), "form_token": form_token, "cookie": campaign.cookie}
    )
    app.jinja_env.filters["delivery_key"] = delivery_key
    app.jinja_env.filters["count"] = "{:,}".format
    return app


def is_owners_upload(app: Flask, environ: dict[str, Any]) -> bool:
    """Whether a request is the owner's, to a route that takes uploads. It is judged by its headers alone."""
    with app.request_context(environ), suppress(HTTPException, ParaloomError):
        if allow_upload():
            app.extensions["paraloom.gate"].check_link()
            return g.visitor.rater is None
    return False


def _problem(message: str, status: int) -> Response:
    """Answer with an error page, or with JSON under /api/. The message may be the key of a translated line."""
    message = translation().words.get(message, message)
    body = jsonify(error=message) if "/api/" in request.path else render_template("problem.html", message=message)
    return make_response(body, status)


def _refusal(error: HTTPException) -> Response:
    response = _problem(error.description or "", error.code or 500)
    response.headers.update([header for header in error.get_headers() if header[0] != "Content-Type"])
    return response


def _unavailable(app: Flask, error: StoreError) -> Response:
    app.logger.error("%s", error)
    return _problem("unavailable", 503)


def _finished(response: Response) -> Response:
    """Add the headers that every answer has."""
    headers = response.headers
    own = set(headers.keys())  # `setdefault` builds an exception for each missing one
    for name, value in _HEADERS.items():
        if name not in own:
            headers.add(name, value)
    if request.endpoint not in ("static", "pages.warm_up_file"):
        headers["Cache-Control"] = "private, no-cache" if "may_be_stored" in g else "no-store"
    is_file = response.direct_passthrough
    if is_file and (mimetype := _MIMETYPES.get(request.path.rpartition(".")[2])):
        response.mimetype = mimetype
    if "lang" in request.args:
        set_cookie(response, language_cookie(), translation().tag)
    return response
