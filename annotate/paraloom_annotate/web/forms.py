"""Reading what a request carries, and answering with a page in the visitor's language."""

from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin
from urllib.parse import urlencode

from flask import abort, redirect, request
from pydantic import BaseModel, BeforeValidator, ValidationError
from pydantic_core import ErrorDetails
from werkzeug import Response
from werkzeug.datastructures import MultiDict

from paraloom_annotate.translations.catalog import Translation
from paraloom_annotate.web.campaign import campaign
from paraloom_core import limits
from paraloom_core.text.normalizing import clean_line

Model = TypeVar("Model", bound=BaseModel)

_ID_DIGITS = 9  # what an integer column holds
_REVISION_DIGITS = 18  # what a big integer column holds


def up_to_digits(most: int) -> BeforeValidator:
    """A check for plain digits. By itself, pydantic would also take true, "+3" and "3.0"."""

    def checked(value: object) -> int:
        digits = str(value)
        if not (digits.isascii() and digits.isdigit() and len(digits) <= most):
            raise ValueError("a whole number is needed here")
        return int(digits)

    return BeforeValidator(checked)


def line_up_to(characters: int) -> BeforeValidator:
    """A check for typed text, which it cleans first: pydantic would refuse half an emoji."""

    def checked(value: object) -> str:
        if not isinstance(value, str) or len(value) > characters:
            raise ValueError(f"it must be text of up to {characters:,} characters")
        return clean_line(value)

    return BeforeValidator(checked)


WholeNumber = Annotated[int, up_to_digits(_ID_DIGITS)]
Revision = Annotated[int, up_to_digits(_REVISION_DIGITS)]
Comment = Annotated[str, line_up_to(limits.COMMENT_CHARACTERS)]


def parsed(model: type[Model], data: object, refusal: str | None = None) -> Model:
    """Check a form, a query or a JSON object against a model, or answer 400.

    The answer names the first field at fault, unless `refusal` is given to stand in its place.
    """
    try:
        return model.model_validate(_values_for(model, data) if isinstance(data, MultiDict) else data)
    except ValidationError as error:
        abort(400, refusal or _sentence_for(error.errors()[0]))


def _values_for(model: type[BaseModel], form: MultiDict[str, str]) -> dict[str, object]:
    """Pick a model's fields from a form. A list takes all values of its name, and an empty field has its default."""
    values: dict[str, object] = {}
    for attribute, field in model.model_fields.items():
        name = field.alias or attribute
        sent = [value for value in form.getlist(name) if value != "" or field.is_required()]
        if sent:
            values[name] = sent if _is_list(field.annotation) else sent[0]
    return values


def _is_list(annotation: object) -> bool:
    if get_origin(annotation) in (Union, UnionType, Annotated):
        return any(map(_is_list, get_args(annotation)))
    return (get_origin(annotation) or annotation) is list


def _sentence_for(error: ErrorDetails) -> str:
    problem = error["msg"].removeprefix("Value error, ").rstrip(".")
    if not error["loc"]:
        return "Send a JSON object." if error["type"] == "model_type" else f"{problem}."
    field = f"The field “{error['loc'][0]}”"
    if error["type"] == "missing":
        return f"{field} is missing."
    return f"{field} is not valid: {problem[:1].lower()}{problem[1:]}."


def json_body() -> dict[str, Any]:
    """The request's JSON object. Anything else counts as an empty one."""
    try:
        body = request.get_json(silent=True)
    except RecursionError:
        body = None
    return body if isinstance(body, dict) else {}


def comment_in(value: object) -> str:
    if not isinstance(value, str) or len(value) > limits.COMMENT_CHARACTERS:
        abort(400, f"A comment is text of up to {limits.COMMENT_CHARACTERS:,} characters.")
    return clean_line(value)


def whole_number(value: object, digits: int = 9) -> int:
    """One that the store can take as an id or a count."""
    if not (str(value).isascii() and str(value).isdigit() and len(str(value)) <= digits):
        abort(400, "A whole number is needed here.")
    return int(str(value))


def root() -> str:
    """Every address is relative, so that the app also works under a proxy's sub-path."""
    return "../" * (request.path.count("/") - 1) or "./"


def go_to(path: str) -> Response:
    return redirect(root() + path, 303)


def language_cookie() -> str:
    return f"{campaign().cookie}-language"


def translation() -> Translation:
    """The one that the rater chose; else the corpus's language, which every rater reads; else the browser's."""
    known, language = campaign().translations, campaign().workspace.language
    wished = [request.args.get("lang"), request.cookies.get(language_cookie()), language.tag, language.code]
    wished += [request.accept_languages.best_match(known), "en"]
    return known[next(tag for tag in wished if tag and tag in known)]


def query_with(**changes: str | None) -> str:
    """This request's query, from its question mark on. None takes a parameter out."""
    return "?" + urlencode({name: value for name, value in {**request.args, **changes}.items() if value is not None})
