"""What the owner or a rater sees after an unexpected error: an apology, and a report to copy."""

import time
from dataclasses import dataclass

from flask import Response, current_app, g, jsonify, make_response, request
from werkzeug.exceptions import InternalServerError

from paraloom.web.fault_report import fault_report
from paraloom_annotate.web.campaign import campaign, root, translation

_LATEST = "paraloom.fault"
_ON_THE_DASHBOARD = "The dashboard has a report to copy."


@dataclass(frozen=True)
class Fault:
    at: float  # Unix time
    report: str


def note_fault(error: BaseException) -> Fault:
    """Keep an error's report for the dashboard, since the owner may not have seen it happen."""
    fault = current_app.extensions[_LATEST] = Fault(time.time(), fault_report(error))
    return fault


def latest_fault() -> Fault | None:
    return current_app.extensions.get(_LATEST)


def apologise(error: InternalServerError) -> Response:
    """Answer a request that ended in an unexpected error, in the visitor's language."""
    report = note_fault(error.original_exception or error).report
    is_owners = "visitor" in g and g.visitor.rater is None
    words = campaign().translations["en"] if is_owners else translation()
    if "/api/" in request.path:
        message = f"{words('fault')} {_ON_THE_DASHBOARD}" if is_owners else words("fault")
        return make_response(jsonify(error=message, report=report), 500)
    # Not render_template: whatever went wrong may go wrong again in a context processor.
    page = current_app.jinja_env.get_template("fault.html")
    return make_response(page.render(_=words, root=root(), report=report, is_owners=is_owners), 500)
