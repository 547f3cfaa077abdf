"""Messages that say what to do, with that remedy as data.

    Message("There are no candidates. ", Run("pair"))

A message is a string, worded for the command line and for Python: "There are no candidates. Run: paraloom pair".
It also keeps its parts, from which the owner's pages word it with the names of their buttons and fields. Its plain
text is never rewritten, so a user's file name stays as it is.

Join a message to other text with `Message(...)` or `+`. An f-string would keep only its command-line wording.
"""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self


@dataclass(init=False)
class Run:
    """Do an action, named as its command is. `arguments` stand as given, so they may be placeholders such as URL."""

    action: str
    arguments: tuple[str, ...]
    options: Mapping[str, object]

    def __init__(self, action: str, /, *arguments: str, **options: object) -> None:
        self.action, self.arguments, self.options = action, arguments, options

    @property
    def command(self) -> str:
        return " ".join(["paraloom", self.action, *self.arguments, *_flags(self.options)])


@dataclass(init=False)
class Add:
    """Do the same again with these options, named as their flags are: Add(keep_junk=True), Add(folds=3)."""

    options: Mapping[str, object]

    def __init__(self, **options: object) -> None:
        self.options = options


@dataclass
class LeaveOut:
    """Do the same again without this option."""

    option: str


@dataclass
class ChooseColumns:
    """Say which header holds each column. None stands for the header that the user is to find, and "" for none."""

    headers: Mapping[str, str | None]


@dataclass
class Set:
    """Change a setting, such as "crawl.contact", to `value` if that is known."""

    setting: str
    value: object = None


@dataclass
class OptionName:
    """An option that a sentence only mentions."""

    option: str


@dataclass
class SettingName:
    """A setting that a sentence only mentions."""

    setting: str


Remedy = Run | Add | LeaveOut | ChooseColumns | Set | OptionName | SettingName
Piece = str | Remedy


class Message(str):
    """Text and remedies, in reading order. A remedy gets a capital where it opens a sentence, and its own stop."""

    pieces: tuple[Piece, ...]

    def __new__(cls, *given: Piece) -> Self:
        pieces = [piece for each in given for piece in pieces_of(each) if piece != ""]
        message = super().__new__(cls, worded(pieces, for_command_line, _takes_stop))
        message.pieces = tuple(pieces)
        return message

    def __add__(self, other: Piece) -> "Message":
        return Message(self, other)

    def __radd__(self, other: Piece) -> "Message":
        return Message(other, self)

    def __reduce__(self) -> tuple[type[Self], tuple[Piece, ...]]:
        return type(self), self.pieces


def pieces_of(message: Piece) -> tuple[Piece, ...]:
    return message.pieces if isinstance(message, Message) else (message,)


def worded(
    pieces: Iterable[Piece], word: Callable[[Remedy], str], takes_stop: Callable[[Remedy], bool] = lambda remedy: True
) -> str:
    """Put pieces together, with each remedy as `word` has it."""
    text, pieces = "", list(pieces)
    for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
        if isinstance(piece, str):
            text += piece
            continue
        words = word(piece)
        if not isinstance(piece, OptionName | SettingName):
            if not text.strip() or text.endswith((". ", "? ")):
                words = words[0].upper() + words[1:]
            ends_sentence = following is None or (isinstance(following, str) and re.match(" [A-Z]", following))
            if ends_sentence and takes_stop(piece):
                words += "."
        text += words
    return text


def _takes_stop(remedy: Remedy) -> bool:
    """A stop after what is to be typed would be copied with it."""
    return not isinstance(remedy, Run | Add | ChooseColumns)


def for_command_line(remedy: Remedy) -> str:
    match remedy:
        case Run():
            return f"run: {remedy.command}"
        case Add():
            return f"add: {' '.join(_flags(remedy.options))}"
        case LeaveOut(option):
            return f"leave out {flag_of(option)}"
        case ChooseColumns(headers):
            choices = (f"{name}={'HEADER' if header is None else header}" for name, header in headers.items())
            return "add: " + " ".join(f"--column {shell_quoted(choice)}" for choice in choices)
        case Set(setting, value):
            section, _, key = setting.rpartition(".")
            to_value = "" if value is None else f" = {json.dumps(value, ensure_ascii=False)}"
            under_section = f" under [{section}]" if section else ""
            return f"set {key}{to_value}{under_section} in paraloom.toml"
        case OptionName(option):
            return flag_of(option)
        case SettingName(setting):
            return setting.rpartition(".")[2]


def flag_of(option: str) -> str:
    return "--" + option.replace("_", "-")


def _flags(options: Mapping[str, object]) -> list[str]:
    return [
        flag_of(name) if value is True else f"{flag_of(name)} {shell_quoted(str(value))}"
        for name, value in options.items()
    ]


def shell_quoted(argument: str | Path, windows: bool = os.name == "nt") -> str:
    """An argument as it must be typed in a command that we print. cmd.exe knows only double quotes."""
    text = str(argument)
    if not windows:
        return shlex.quote(text)
    if re.fullmatch(r"[\w.:/\\=-]+", text):
        return text
    # Backslashes are escapes only before a quote. A doubled quote keeps cmd.exe inside the quoted text.
    return '"' + re.sub(r'(\\*)("|\Z)', r"\1\1\2\2", text) + '"'
