"""The rating app. Every address in it is relative, so it also works under a proxy's sub-path."""

import secrets
from typing import Any

from flask import Flask, Response, abort, jsonify, make_response, render_template, request
from flask.typing import ResponseReturnValue
from markdown_it import MarkdownIt
from markupsafe import Markup
from werkzeug.exceptions import HTTPException
from werkzeug.routing import PathConverter

from paraloom_annotate.assignment import Desk, Offer
from paraloom_annotate.links import Rater, rater_with
from paraloom_core import limits
from paraloom_core.files import read_text
from paraloom_core.scale import MEANINGS, SCORES
from paraloom_core.store.database import StoreError
from paraloom_core.store.queries import recall, remember
from paraloom_core.workspace import Workspace

_A_YEAR = 365 * 24 * 3600
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_NO_LINK = "Open the personal link that you were sent. If it does not work, ask the organiser for a new one."


class _Anything(PathConverter):
    """A pair's id is the user's own text, and may even start with a slash."""

    regex = ".+"
    part_isolating = False


def create_app(workspace: Workspace) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = limits.REQUEST_BYTES
    app.url_map.converters["anything"] = _Anything
    app.url_map.merge_slashes = False
    desk, cookie = Desk(workspace.store, workspace.settings.rating), _cookie_name(workspace)

    def signed_in() -> Rater:
        bearer = request.authorization
        rater = rater_with(workspace.store, (bearer and bearer.token) or request.cookies.get(cookie, ""))
        if rater is None:
            abort(401, _NO_LINK)
        # Two people may share a browser. A tab left open by one must not rate as the other.
        if request.headers.get("X-Rater", str(rater.id)) != str(rater.id):
            abort(401, "Someone else has opened their link in this browser. Open your own link again.")
        return rater

    def rating_page(rater: Rater) -> str:
        done, share = desk.progress_of(rater.id)
        return render_template(
            "rate.html",
            rater=rater,
            done=done,
            share=share,
            storage_key=f"{cookie}-{rater.id}",
            language=workspace.language,
            meanings=sorted(MEANINGS.items()),
            guidelines=_guidelines(workspace),
        )

    @app.get("/r/<token>")
    def follow_link(token: str) -> ResponseReturnValue:
        """Opening a link changes nothing, so a chat app's preview of it does no harm."""
        if (rater := rater_with(workspace.store, token)) is None:
            abort(404, "This link is not known here. Check that all of it was copied, or ask for a new one.")
        response = make_response(rating_page(rater))
        secure = request.is_secure or request.headers.get("X-Forwarded-Proto") == "https"
        response.set_cookie(cookie, token, max_age=_A_YEAR, httponly=True, samesite="Lax", secure=secure)
        return response

    @app.get("/")
    def home() -> ResponseReturnValue:
        return rating_page(signed_in())

    @app.get("/api/next")
    def next_pair() -> ResponseReturnValue:
        return jsonify(_answer(desk.next_for(signed_in().id)))

    @app.put("/api/ratings/<anything:pair>")
    def rate(pair: str) -> ResponseReturnValue:
        outcome, offer = desk.rate(signed_in().id, pair, _score())
        if outcome == "counted":
            return jsonify(_answer(offer))
        if outcome == "not needed":
            return jsonify(
                _answer(offer) | {"error": "This pair has its ratings already. Yours is kept on record."}
            ), 409
        return jsonify(_answer(offer) | {"error": "There is no pair with this id."}), 404

    app.register_error_handler(HTTPException, lambda error: _problem(error.description, error.code))
    app.register_error_handler(StoreError, lambda error: _unavailable(app, error))
    app.context_processor(lambda: {"root": "../" * (request.path.count("/") - 1) or "./"})
    app.after_request(_with_headers)
    return app


def _cookie_name(workspace: Workspace) -> str:
    """Browsers share cookies between ports, so each project needs a name of its own."""
    with workspace.store.writing() as connection:
        name: str = recall(connection, "cookie_name") or f"paraloom-{secrets.token_hex(4)}"
        remember(connection, "cookie_name", name)
    return name


def _guidelines(workspace: Workspace) -> Markup:
    file = workspace.guidelines_file
    source = read_text(file, workspace.language.code_page) if file.is_file() else ""
    return Markup(MarkdownIt("js-default").render(source))  # this preset escapes any HTML in the source


def _score() -> int:
    try:
        body = request.get_json(silent=True)
    except RecursionError:
        body = None
    score = body.get("score") if isinstance(body, dict) else None
    if type(score) is not int or score not in SCORES:
        abort(400, 'Send JSON such as {"score": 3}, with a whole number from 0 to 5.')
    return score


def _answer(offer: Offer) -> dict[str, Any]:
    return {"pair": None, "waiting": True} if offer.waiting else {"pair": offer.pair}


def _problem(message: str, status: int) -> ResponseReturnValue:
    if request.path.startswith("/api/"):
        return jsonify(error=message), status
    return render_template("problem.html", message=message), status


def _unavailable(app: Flask, error: StoreError) -> ResponseReturnValue:
    app.logger.error("%s", error)
    return _problem("The server cannot store anything just now. Try again in a moment.", 503)


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"
    return response
