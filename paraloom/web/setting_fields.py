"""A form's fields, made from the definitions of the settings."""

import datetime
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeGuard, Union, get_args, get_origin

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo
from werkzeug.datastructures import MultiDict

from paraloom import browsing
from paraloom.web.view_helpers import workspace
from paraloom.web.wording import for_pages, label_of
from paraloom_core.errors import ParaloomError
from paraloom_core.questions import READY_QUESTIONS
from paraloom_core.remedies import SettingName

# These name a place on the server, which no form may do.
_NOT_ON_A_PAGE = {"database", "warm_up"}
_FROM_THE_PROJECT = {"export.imported_columns": browsing.imported_columns}  # lists that are ticked, and not typed
_KINDS = {bool: "switch", int: "number", float: "number", datetime.date: "date"}
_BOUNDS = {"ge": "min", "gt": "min", "le": "max", "lt": "max"}


@dataclass
class SettingField:
    key: str
    name: str  # in the form
    info: FieldInfo
    value: Any
    kind: str = field(init=False)  # switch, number, date, text, choice, choices, lines, table or entries
    inner: Any = field(init=False)  # the type of the value, or of each of its items

    def __post_init__(self) -> None:
        self.inner = outer = _bare(self.info.annotation)
        if get_origin(outer) in (list, dict):
            self.inner = _bare(get_args(outer)[-1])
        if get_origin(outer) is dict:
            self.kind = "entries" if is_section(self.inner) else "table"
        elif get_origin(outer) is list:
            self.kind = "choices" if self.name in _FROM_THE_PROJECT or self.options else "lines"
        else:
            self.kind = "choice" if self.options else _KINDS.get(outer, "text")

    @property
    def label(self) -> str:
        return label_of(self.key)

    @property
    def hint(self) -> str:
        """The description. A list that is typed shows an example too."""
        text = " ".join(for_pages(self.info.description or "").split())
        examples = self.info.examples if self.kind == "lines" else None
        return f"{text} Such as “{examples[0][0]}”." if examples else text

    @cached_property
    def offered(self) -> dict[str, str]:
        """The values that the project has for this setting, each with an example of what it stands for."""
        return _FROM_THE_PROJECT[self.name](workspace()) if self.name in _FROM_THE_PROJECT else {}

    @property
    def options(self) -> list[str]:
        """The values to choose from. The order of a list may matter, so what is chosen comes first."""
        known = get_args(self.inner) if get_origin(self.inner) is Literal else tuple(self.offered)
        is_ticked = isinstance(self.value, list) and (known or self.name in _FROM_THE_PROJECT)
        return list(dict.fromkeys([*self.value, *known] if is_ticked else known))

    @property
    def bounds(self) -> dict[str, object]:
        found = {
            html: getattr(rule, own)
            for rule in self.info.metadata
            for own, html in _BOUNDS.items()
            if hasattr(rule, own)
        }
        return found | ({"step": "any"} if self.inner is float else {})

    @property
    def entries(self) -> Iterator[tuple[str, list["SettingField"]]]:
        """The fields of each entry by its name, and those of an empty one to fill in."""
        for index, (name, entry) in enumerate([*self.value.items(), ("", self.inner())]):
            yield name, fields_of(entry, f"{self.name}.{index}.")

    @property
    def ready_entries(self) -> dict[str, str]:
        """The text of each entry that needs no more than its name."""
        return {name: question.text for name, question in READY_QUESTIONS.items()} if self.key == "questions" else {}

    @property
    def shown(self) -> Any:
        """The value as the form has it."""
        match self.kind:
            case "switch" | "choices":
                return self.value
            case "lines":
                return "\n".join(map(str, self.value or ()))
            case "table":
                return "\n".join(f"{key} = {value}".strip() for key, value in self.value.items())
            case "entries":
                return {name: {each.key: each.shown for each in fields} for name, fields in self.entries if name}
            case _:
                return "" if self.value is None else str(self.value)

    @property
    def was(self) -> str:
        return json.dumps(self.shown)

    def sent(self, form: MultiDict[str, str]) -> Any:
        """Read the value from a form, in the shape of `shown`."""
        match self.kind:
            case "switch":
                return self.name in form
            case "choices":
                return form.getlist(self.name)
            case "entries":
                entries = (
                    (name.strip(), f"{self.name}.{index}.") for index, name in enumerate(form.getlist(self.name))
                )
                return {
                    name: {each.key: each.sent(form) for each in fields_of(self.inner(), prefix)}
                    for name, prefix in entries
                    if name
                }
            case _:
                return form.get(self.name, "").replace("\r\n", "\n")

    def stored(self, sent: Any) -> Any:
        """Turn what was sent into a value that paraloom.toml takes. None for a value that is left out."""
        if self.kind == "entries":
            inner = fields_of(self.inner(), "")
            return {
                name: {each.key: each.stored(entry[each.key]) for each in inner if entry[each.key] != each.shown}
                for name, entry in sent.items()
            }
        if self.kind in ("lines", "table"):
            sent = [line.strip() for line in sent.splitlines() if line.strip()]
        if self.kind == "table":
            sent = {key.strip(): value.strip() for key, _, value in (line.partition("=") for line in sent)}
        if isinstance(sent, str) and not (sent := sent.strip()) and self.kind != "text":
            return None
        annotation: Any = self.info.annotation
        try:
            return TypeAdapter(annotation).validate_python(sent)
        except ValidationError as error:
            reason = error.errors()[0]["msg"].replace("Input should", "it should").partition(", unable")[0]
            raise ParaloomError(SettingName(self.key), f" is not valid: {reason}. Correct it.") from None


def fields_of(section: BaseModel, prefix: str, model: type[BaseModel] | None = None) -> list[SettingField]:
    return [
        SettingField(key, prefix + key, info, getattr(section, key))
        for key, info in (model or type(section)).model_fields.items()
        if key not in _NOT_ON_A_PAGE and not is_section(info.annotation)
    ]


def changes_in(form: MultiDict[str, str], fields: list[SettingField]) -> dict[str, object]:
    """Read only what was changed on the page, so that a tab that has long been open undoes nothing."""
    sent = {each.name: (each, each.sent(form)) for each in fields if f"was-{each.name}" in form}
    return {
        name: each.stored(value) for name, (each, value) in sent.items() if json.dumps(value) != form[f"was-{name}"]
    }


def is_section(annotation: Any) -> TypeGuard[type[BaseModel]]:
    return isinstance(annotation, type) and issubclass(annotation, BaseModel)


def _bare(annotation: Any) -> Any:
    """Strip a type of None and of its constraints."""
    while get_origin(annotation) in (Annotated, Union, UnionType):
        annotation = next(each for each in get_args(annotation) if each is not NoneType)
    return annotation
