"""Wording a message's remedies for the owner's pages, with the names of their buttons and fields."""

from collections.abc import Mapping

from paraloom.actions import classify, collect, pair, results
from paraloom.actions.declaring import Option
from paraloom.actions.import_kinds import COLUMN_LABELS, IMPORT_KINDS
from paraloom_core.errors import ParaloomError
from paraloom_core.remedies import (
    Add,
    ChooseColumns,
    LeaveOut,
    OptionName,
    Remedy,
    Run,
    Set,
    SettingName,
    for_command_line,
    pieces_of,
    worded,
)

NO_COLUMN = "There is none"

# How the pages do a command, by its name, or by its name and an option that makes it another button.
_PLACES = {
    "crawl": "paste a site’s address under Sites",
    "sites": "open Sites",
    "preview": "press “Preview” under Sites",
    "remove": "remove it under Articles",
    "remove --undo": "open “Removed articles” under Articles",
    "remove --containing": "search for their words under Articles",
    "import": "upload them under Files",
    "import ratings": "upload it under Files",
    "pair": "press “Find pairs” under Pairing",
    "explain": "give two sentences under “Try the rules”",
    "select": "press “Fill the queue” under Queue",
    "rewrite --count": "fill in “Sentences to add” under Rewriting",
    "rewrite --stop": "press “Ask for no more rewrites” under Rewriting",
    "invite": "invite people under Raters",
    "raters": "open Raters",
    "raters --include": "press “Include again” under Raters",
    "signup": "make one under Study",
    "payments": "open Study",
    "erase": "press “Finish erasing” under Study",
    "serve": "send the raters their links",
    "status": "open the dashboard",
    "agreement": "open Agreement",
    "mine": "press “Mine silver pairs” under Silver",
    "export corpus": "press “Make the release” under Release",
    "export articles": "open Articles",
    "export": "open Downloads",
    "benchmark": "press “Run the benchmark” under Benchmark",
    "backup": "press “Back up now” under Backups",
    "restore": "press “Go back to this” under Backups, or if that page fails, see “Backups” in the manual",
}
# Options that the pages have in another form than a field of their own.
_IN_OTHER_FORM = {
    "leave_out_reserved": "tick “Leave out reserved” under “Leave sources out”",
    "output": "download the whole report",
}
_OTHER_NAMES = {"column": "“Correct the columns”", "outlet": "“Outlet”", "containing": "“Words”"}
_FORMS = (
    collect.crawl,
    *(kind.action for kind in IMPORT_KINDS.values()),
    pair.pair,
    pair.select,
    pair.rewrite,
    results.mine,
    results.export_corpus,
    classify.benchmark,
)


def _fields_by_flag() -> dict[str, tuple[Option, bool]]:
    """The options that have a field. Each comes with whether its flag says yes."""
    fields: dict[str, tuple[Option, bool]] = {}
    for action in _FORMS:
        for name, option in action.options.items():
            for place, flag in enumerate((option.flag or name).split("/") if option.label else ()):
                fields.setdefault(flag, (option, place == 0))
    return fields


_FIELDS = _fields_by_flag()


def for_pages(message: str | ParaloomError) -> str:
    """Word a message for a page. Its plain text stays as it is."""
    return worded(pieces_of(message.message if isinstance(message, ParaloomError) else message), _words_for)


def label_of(setting: str) -> str:
    return setting.rpartition(".")[2].replace("_", " ").capitalize()


def _words_for(remedy: Remedy) -> str:
    """What no page can do is worded as its command."""
    match remedy:
        case Run() if words := _doing(remedy):
            return words
        case Add(options=options) if words := _choosing(options):
            return words
        case LeaveOut("split"):
            return "choose cross-validation under “Scored on”"
        case LeaveOut(flag) if flag in _IN_OTHER_FORM:
            return _IN_OTHER_FORM[flag]
        case LeaveOut(flag) if flag in _FIELDS:
            option, _ = _FIELDS[flag]
            return f"turn off “{option.label}”" if option.type is bool else f"leave “{option.label}” empty"
        case ChooseColumns(headers):
            return f"choose {' and '.join(_column(*each) for each in headers.items())} under “Correct the columns”"
        case Set("rating.public_url"):
            return "choose a way under “Reaching raters”"
        case Set(setting, value):
            return f"{_setting_to(setting, value)} in Settings"
        case OptionName(flag) if flag in _FIELDS:
            return f"“{_FIELDS[flag][0].label}”"
        case OptionName(flag) if flag in _OTHER_NAMES:
            return _OTHER_NAMES[flag]
        case SettingName(setting):
            return f"“{label_of(setting)}”"
    return for_command_line(remedy)


def _doing(run: Run) -> str | None:
    for flag in run.options:
        if place := _PLACES.get(f"{run.action} --{flag}"):
            return place
    place = _PLACES.get(run.action) or _PLACES.get(run.action.partition(" ")[0])
    choices = _choosing({flag: value for flag, value in run.options.items() if flag in _FIELDS})
    return f"{choices}, and {place}" if place and choices else place


def _choosing(options: Mapping[str, object]) -> str | None:
    """Say how to fill in these options. None if one of them is on no page."""
    steps = [_filling_in(flag, value) for flag, value in options.items()]
    return " and ".join(filter(None, steps)) if all(steps) else None


def _filling_in(flag: str, value: object) -> str | None:
    if flag in _IN_OTHER_FORM or flag not in _FIELDS:
        return _IN_OTHER_FORM.get(flag)
    option, says_yes = _FIELDS[flag]
    if choice := option.choices.get(says_yes if value is True else value):
        return f"set “{option.label}” to “{choice.label}”"
    if value is True:
        return f"tick “{option.label}”"
    if option.is_share and isinstance(value, float):
        return f"set “{option.label}” to {value:.0%}"
    is_placeholder = str(value).isupper()
    return f"fill in “{option.label}”" if is_placeholder else f"set “{option.label}” to {value}"


def _column(name: str, header: str | None) -> str:
    label = f"“{COLUMN_LABELS.get(name, name)}”" if name in COLUMN_LABELS else "it"
    return label if header is None else f"{label} = {header or NO_COLUMN}"


def _setting_to(setting: str, value: object) -> str:
    label = f"“{label_of(setting)}”"
    if isinstance(value, bool):
        return f"{'tick' if value else 'turn off'} {label}"
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    return f"set {label}" if value is None else f"set {label} to {value}"
