"""Writing and reading paraloom.toml."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from tomlkit.exceptions import TOMLKitError

from paraloom_core.errors import ParaloomError, file_error
from paraloom_core.files import read_text, write_text
from paraloom_core.settings import Settings, reason_in, refusal
from paraloom_core.text.languages import TextSettings, language_for

_EXAMPLE_QUESTIONS = """\
# To ask one of these, take away its # signs.
# [questions.says_more]

# [questions.differences]
# text = "What differs?"
# choices = ["Names", "Numbers", "Time", "Something else"]
# multiple = true  # raters may choose several
# scores = [2, 3]  # ask only after these scores"""


def render_settings(settings: Settings) -> str:
    """Write the text of paraloom.toml, with each setting under its description."""
    lines = [f"# {Settings.__doc__}", ""]
    for name, value in settings:
        if not isinstance(value, BaseModel):
            lines += _entry(settings, name)
            continue
        lines += ["", f"[{name}]", f"# {type(value).__doc__}", ""]
        # Language data stays a comment, so that the project follows a change of its language tag.
        is_text = isinstance(value, TextSettings)
        shown = language_for(settings.language) if is_text else value
        for key in type(value).model_fields:
            lines += _entry(shown, key, commented=is_text)
    return "\n".join(lines) + "\n"


def _entry(section: BaseModel, name: str, commented: bool = False) -> list[str]:
    """The lines of one setting. A `commented` one is shown, but not set."""
    field = type(section).model_fields[name]
    value = getattr(section, name)
    comments = [f"# {line}" for line in (field.description or "").splitlines()]
    if name == "questions" and not value:  # each is a table of its own
        return ["", *comments, _EXAMPLE_QUESTIONS]
    if field.examples and value is None:  # TOML has no null, so the example stands in
        return [*comments, f"# {name} = {as_toml(field.examples[0])}"]
    comments += [f"# Such as: {as_toml(example)}" for example in field.examples or ()]
    prefix = "# " if commented or value == {} else ""
    return [*comments, f"{prefix}{name} = {as_toml(value)}"]


def as_toml(value: Any) -> str:
    """A value in TOML's notation, on one line."""
    return str(tomlkit.item(_inline(value)).as_string())


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(inner) for key, inner in value.items()})
    return table


def read_settings(path: Path) -> Settings:
    """Read the file. A fault in it is refused with its line."""
    text = read_text(path)
    try:
        return Settings.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        advice = 'Write each setting as name = 4 or name = "text", with straight quotes.'
        raise file_error(path, None, f"{error}. {advice}") from None
    except ValidationError as error:
        # A misspelt name also makes its setting look absent; the misspelling is the cause.
        misspelt = [problem for problem in error.errors() if problem["type"] == "extra_forbidden"]
        first = (misspelt or error.errors())[0]
        raise file_error(path, _line_of(text, first["loc"]), _explain(first)) from None


def set_database(path: Path, url: str) -> None:
    write_text(path, _with_setting(read_text(path), "database", url))


def changed_settings(path: Path, changes: Mapping[str, object]) -> tuple[str, Settings]:
    """The file's text with new values, such as {"rating.cap": 5}, and all else as it is. None unsets one."""
    read_settings(path)
    text = read_text(path)
    for name, value in changes.items():
        text = _with_setting(text, name, value)
    try:
        return text, Settings.model_validate(tomllib.loads(text))
    except ValidationError as error:
        problem = error.errors()[0]
        is_about_a_name = problem["type"] in ("missing", "extra_forbidden")
        raise ParaloomError(_explain(problem) if is_about_a_name else refusal(problem["loc"], problem)) from None


def _with_setting(text: str, name: str, value: object) -> str:
    """Set one value in the text, or with None unset it.

    A setting that is there as a comment, or becomes one, stays under its description.
    """
    section, _, key = name.rpartition(".")
    document = tomlkit.parse(text)
    is_set = key in (document.get(section, {}) if section else document)
    if value is None:
        return _edited_line(text, section, rf"({key}\s*=)", r"# \1") if is_set else text
    if section and not is_set:
        with suppress(TOMLKitError):  # the comment may be the owner's own note
            document = tomlkit.parse(_edited_line(text, section, rf"#\s*({key}\s*=)", r"\1"))
    _put(document.setdefault(section, {}) if section else document, key, value, inline=bool(section))
    return tomlkit.dumps(document)


def _edited_line(text: str, section: str, start: str, replacement: str) -> str:
    """Replace the start of the first such line in a section."""
    within = re.compile(rf"^\[{section}\].*?(?=^\[|\Z)", re.MULTILINE | re.DOTALL)
    return within.sub(lambda found: re.sub(rf"(?m)^[ \t]*{start}", replacement, found[0], count=1), text)


def _put(table: Any, key: str, value: object, inline: bool) -> None:
    """Set a value, key by key if it is a table, so that the comments inside it stay."""
    if not isinstance(value, dict):
        table[key] = value
        return
    if key not in table:
        table[key] = tomlkit.inline_table() if inline else tomlkit.table()
    for gone in table[key].keys() - value.keys():
        del table[key][gone]
    for name, inner in value.items():
        _put(table[key], name, inner, inline)


def _explain(error: ErrorDetails) -> str:
    """Word a fault in the file, in the file's own terms."""
    name = ".".join(map(str, error["loc"]))
    if error["type"] == "missing":
        return f"the setting {name} is missing. Add it above the first [section]."
    if error["type"] != "extra_forbidden":
        return f"{name} is not valid: {reason_in(error)}. Correct it."
    places = _places_of_settings()
    close = difflib.get_close_matches(str(error["loc"][-1]).lower(), places, n=1)
    advice = f"Did you mean {places[close[0]]}?" if close else "Remove it."
    return f"there is no setting {name}. {advice}"


def _places_of_settings() -> dict[str, str]:
    """Where in the file each name belongs, in words."""
    places = {}
    for name, field in Settings.model_fields.items():
        if isinstance(field.default, BaseModel):
            places[name] = f"[{name}]"
            places |= {key: f"{key} under [{name}]" for key in type(field.default).model_fields}
        else:
            places[name] = f"{name}, above the first [section]"
    return places


def _line_of(text: str, location: tuple[Any, ...]) -> int | None:
    """Find a setting's line, by following the section's name and then the key's down the file."""
    lines = text.split("\n")
    found = None
    for part in location:
        named = re.compile(rf"""\s*\[?["']?{re.escape(str(part))}["']?\s*[=\].]""")
        for number in range(found or 1, len(lines) + 1):
            if named.match(lines[number - 1]):
                found = number
                break
    return found
