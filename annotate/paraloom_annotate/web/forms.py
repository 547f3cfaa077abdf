"""Reading what a request carries: forms, queries and JSON bodies, and the owner's uploads."""

import io
import tempfile
from collections.abc import Callable
from functools import cached_property
from types import UnionType
from typing import IO, Annotated, Any, TypeVar, Union, cast, get_args, get_origin

from flask import Request, abort, current_app, request
from pydantic import BaseModel, BeforeValidator, Field, ValidationError
from pydantic_core import ErrorDetails
from werkzeug.datastructures import MultiDict

from paraloom_annotate.assignment.standing import Origin
from paraloom_core import limits
from paraloom_core.text.normalizing import clean_line

Model = TypeVar("Model", bound=BaseModel)

_FIELDS_BESIDE_FILES = 100
_ID_DIGITS = 9  # what an integer column holds
_REVISION_DIGITS = 18  # what a big integer column holds

View = TypeVar("View", bound=Callable[..., object])

_upload_views: set[object] = set()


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


class _StampQuery(BaseModel):
    version: Revision
    device: Annotated[str, Field(pattern=r"^[0-9a-z-]{1,40}$")] | None = None
    earliest: Revision = 0


def stamp_sent() -> Origin | int | None:
    """What the query says of an answer's place among others: a page's origin, or the revision that a program states."""
    query = request.args.to_dict()
    if not query.get("version"):
        return None
    sent = parsed(_StampQuery, query)
    return Origin(sent.device, sent.version, sent.earliest) if sent.device else sent.version


def json_body() -> dict[str, Any]:
    """The request's JSON object. Anything else counts as an empty one."""
    try:
        body = request.get_json(silent=True)
    except RecursionError:
        body = None
    return body if isinstance(body, dict) else {}


def takes_upload(view: View) -> View:
    """Mark a route as one to which the owner may send a large body."""
    _upload_views.add(view)
    return view


def allow_upload() -> bool:
    """Raise this request's limits if its route takes uploads. Call it once the owner's link is checked."""
    if is_upload := current_app.view_functions.get(request.endpoint or "") in _upload_views:
        request.max_content_length = limits.UPLOAD_BYTES
        request.max_form_parts = limits.UPLOAD_FILES + _FIELDS_BESIDE_FILES
    return is_upload


class SpoolingRequest(Request):
    """A request whose files share one temporary file. By default each would be held in memory, or be kept open."""

    @cached_property
    def _spool(self) -> IO[bytes]:
        return tempfile.TemporaryFile()

    def _get_file_stream(self, *arguments: Any, **options: Any) -> IO[bytes]:
        return cast(IO[bytes], _Part(self._spool))

    def close(self) -> None:
        super().close()
        if "_spool" in vars(self):
            self._spool.close()


class _Part(io.RawIOBase):
    """A stretch at the end of the spool, which is written whole before the next begins."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._start = self._end = self._at = spool.seek(0, io.SEEK_END)

    def write(self, data: Any) -> int:
        self._end += (size := self._spool.write(data))
        return size

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = (self._start, self._at, self._end)[whence] + offset
        return self._at - self._start

    def readinto(self, buffer: Any) -> int:
        self._spool.seek(self._at)
        data = self._spool.read(min(len(buffer), self._end - self._at))
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)
