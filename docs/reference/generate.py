"""Write the reference from the code: python docs/reference/generate.py

The pages take their words from help texts, descriptions, docstrings and the comments in limits.py. What the code has
no place for is written here. No library lays anything out, so the pages are the same on every system and Python.
"""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click
from pydantic import BaseModel
from pydantic.fields import FieldInfo

import paraloom
from paraloom import cli
from paraloom.actions import classify, collect, importing, maintain, pair, rate, results
from paraloom.actions.declaring import Action, Option
from paraloom_annotate.study.payments import Payment
from paraloom_core import limits, settings
from paraloom_core.questions import question_of
from paraloom_core.settings_file import as_toml
from paraloom_core.text.languages import TextSettings
from paraloom_export import columns
from paraloom_export.links_only.withholding import LINK_COLUMNS, UNLINKED

FOLDER = Path(__file__).parent
ACTIONS = [
    value
    for module in (classify, collect, importing, maintain, pair, rate, results)
    for value in vars(module).values()
    if isinstance(value, Action)
]


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Lay out a Markdown table, or nothing if there are no rows. An empty last cell is something unexplained."""
    lines = []
    for row in rows:
        if not row[-1]:
            raise ValueError(f"Nothing in the code explains {row[0]}.")
        cells = [" ".join(cell.split()).replace("|", r"\|") for cell in row]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join([f"| {' | '.join(headers)} |", "|---" * len(headers) + "|", *lines]) if lines else ""


def choices_of(option: Option) -> str:
    """Name each value that an option takes, with what it means."""
    if not option.choices or option.type is bool:
        return ""
    if not any(choice.hint for choice in option.choices.values()):
        return f" One of {', '.join(f'`{name}`' for name in option.choices)}."
    return "".join(f"<br>`{name}`: {choice.hint or choice.label + '.'}" for name, choice in option.choices.items())


# Commands

COMMANDS = """\
`paraloom [-C PROJECT] COMMAND`. Without `-C`, the project is the current folder. `paraloom status` always names the
next command to run, `--help` after any command lists its options, and `paraloom --version` prints the version.

Commands that report take `--json`: the result then goes to stdout, and progress to stderr. The exit status is 0 on
success, 1 for a problem with the input or project, 2 for wrong usage and 130 after Ctrl-C.

Bad input changes nothing. A command that is run again does only what is new, so an interrupted one is simply repeated.
The exceptions are `select`, `rewrite --count`, `invite`, `owner` and `backup`, which add more pairs, a link or a copy
each time."""

STAGE_TABLES = {f"export {name}": table for name, table in results.export_table.options["what"].choices.items()}


def commands_in(group: click.Group, prefix: str = "") -> Iterator[tuple[str, click.Command]]:
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands_in(command, f"{prefix}{name} ")
        else:
            yield f"{prefix}{name}", command


def link_to_command(name: str, page: str = "") -> str:
    return f"[`{name}`]({page}#{name.replace(' ', '-')})"


def typed(option: click.Option) -> str:
    """An option as it is typed, with a placeholder for its value."""
    placeholder = "" if option.is_flag else f" {option.metavar or 'NAME'}"
    return ", ".join(f"`{flag}{placeholder}`" for flag in [*option.opts, *option.secondary_opts])


def commands_page() -> Iterator[str]:
    commands = dict(commands_in(cli.paraloom))
    yield COMMANDS
    yield " · ".join(map(link_to_command, commands))
    for name, command in commands.items():
        declared = {key: each for action in ACTIONS if action.name == name for key, each in action.options.items()}
        options = [each for each in command.params if isinstance(each, click.Option) and each.name != "as_json"]
        arguments = [str(each.metavar) for each in command.params if isinstance(each, click.Argument)]
        required = [typed(option).strip("`") for option in options if option.required]
        rows = []
        for option in options:
            choices = choices_of(declared[option.name]) if option.name in declared else ""
            default = f" Default: {option.default}." if option.show_default else ""
            rows.append([typed(option), (option.help or "") + default + choices])
        yield f"## {name}"
        yield "    " + " ".join(["paraloom", name, *arguments, *required])
        yield inspect.cleandoc(command.help or "")
        if stage_table := STAGE_TABLES.get(name):
            yield f"{stage_table.label}: {stage_table.hint}"
        yield table(["Option", "Does"], rows)


# Settings

SETTINGS = """\
The settings are in paraloom.toml in the project's folder, and most are on the Settings page too. An unknown or invalid
one is refused with its line. A setting that is left out takes its default. A new project starts with the defaults,
except that it has `leave_out_reserved` on. A key under `[text]` replaces the language's own value whole.

The sign-up link's limit and cap are not in this file. Set them with [`signup`](commands.md#signup)."""


def allowed(field: FieldInfo) -> str:
    """The values that a setting takes, where they are a few words or a range of numbers."""
    for kind in (field.annotation, *get_args(field.annotation)):
        if get_origin(kind) is Literal:
            return ", ".join(f"`{word}`" for word in get_args(kind))
    bounds = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
    limited = [(word, getattr(rule, key, None)) for key, word in bounds.items() for rule in field.metadata]
    return ", ".join(f"{word} {bound:,}" for word, bound in limited if bound is not None)


def settings_table(model: type[BaseModel], names: Iterable[str] = ()) -> str:
    rows = []
    for name in names or model.model_fields:
        field = model.model_fields[name]
        if model is TextSettings:
            default = "the language's"
        elif field.is_required() or field.default is None:
            default = "not set"
        else:
            default = f"`{as_toml(field.default)}`"
        examples = "".join(f" Such as `{as_toml(example)}`." for example in field.examples or ())
        rows.append([f"`{name}`", default, allowed(field), (field.description or "") + examples])
    return table(["Setting", "Default", "Takes", "Means"], rows)


def settings_page() -> Iterator[str]:
    declared = settings.Settings.model_fields
    sections = {name: type(field.default) for name, field in declared.items() if isinstance(field.default, BaseModel)}
    yield SETTINGS
    yield "## Above the first section"
    yield settings_table(settings.Settings, [name for name in declared if name not in (*sections, "questions")])
    for name, model in sections.items():
        yield f"## `[{name}]`"
        yield inspect.cleandoc(model.__doc__ or "")
        yield settings_table(model)
    yield "## `[questions.NAME]`"
    yield f"{declared['questions'].description} Each has a section of its own."
    yield settings_table(settings.QuestionSettings)


# Limits

LIMITS = """\
Sizes are after decompression. A table is read into memory whole; a WARC file is streamed, and may have any size.
The [settings](settings.md) and the [classifiers](classifiers.md#limits) have limits of their own."""


def size_in_words(size: int) -> str:
    units = (("GB", 1024**3), ("MB", 1024**2), ("kB", 1024))
    return next(f"{size // unit} {name}" for name, unit in units if size % unit == 0)


def limits_page() -> Iterator[str]:
    yield LIMITS
    for heading, block in re.findall(r"^# (.*)\n((?:.+\n)+)", inspect.getsource(limits), re.MULTILINE):
        rows = []
        for line in block.splitlines():
            name, meaning = line.partition(" = ")[0], line.partition("  # ")[2]
            value = getattr(limits, name)
            rows.append([size_in_words(value) if name.endswith("_BYTES") else f"{value:,}", meaning])
        yield f"## {heading}"
        yield table(["Limit", "Of"], rows)


# Python

PYTHON = """\
```python
from paraloom import Project

with Project.init("corpus", "tr") as project:  # later: Project("corpus")
    project.import_articles("news.jsonl")
    project.pair(rules="wide")
    project.select(1000)
    for invitation in project.invite("rater1", "rater2", "rater3", "rater4"):
        print(invitation.url)
    project.serve()  # until Ctrl-C
    print(project.agreement().binary["fleiss"].value)
    project.export_corpus("release")
    print(project.benchmark().results)
```

`paraloom` exports `Project`, `ParaloomError`, `__version__` and the [functions](#with-no-project) at the end of this
page. The `paraloom_*` packages are internal. A problem with the input or the project raises `ParaloomError`, whose text
says what to do. Results are dataclasses with the fields that the [command](commands.md) prints with `--json`.
Unlike a command, no method asks before it removes, erases or restores.

The classifiers are also [scikit-learn estimators](classifiers.md#as-estimators)."""

# The parameters that a command lacks, or takes in another form.
IN_PYTHON = {
    "allow_private": "If false, reach no new address on this computer or a private network.",
    "columns": 'The header to take for each column that is not understood, such as `{"sentence1": "Original"}`.',
    "diagnose": "Add what the HTML report shows: a learning curve, the most confident errors and an audit.",
    "dry_run": "Only say what would be done.",
    "progress": "Is called as `f(step, done, total)` during long work. `total` may be None.",
    "seed": "The same seed gives the same result.",
}


def signature_of(function: Callable[..., Any]) -> str:
    """The parameters with their defaults, and without their types."""
    shown = []
    for name, parameter in inspect.signature(function).parameters.items():
        if name in ("self", "project"):
            continue
        default = ... if inspect.isfunction(parameter.default) else parameter.default
        shown.append(parameter.replace(annotation=parameter.empty, default=default))
    return str(inspect.Signature(shown)).replace("=Ellipsis", "=...").replace("'", '"')


def entry(name: str, function: Callable[..., Any]) -> Iterator[str]:
    """Describe a method or a function: its call, what it does, its command and its parameters."""
    work = inspect.unwrap(function)
    action = next((action for action in ACTIONS if action.work is work), None)
    action = action or next((action for action in ACTIONS if f"Project.{action.name}" == name), None)
    options = action.options if action else {}
    rows = []
    for parameter in inspect.signature(function).parameters:
        option = options.get(parameter)
        if parameter in IN_PYTHON and (option is None or option.type is dict):
            rows.append([f"`{parameter}`", IN_PYTHON[parameter]])
        elif option and (meaning := option.help + choices_of(option)):
            rows.append([f"`{parameter}`", meaning.removeprefix("<br>")])
    yield f"### {name}"
    yield f"`{name}{signature_of(function)}`"
    yield inspect.cleandoc(function.__doc__ or "")
    if action and action.name in dict(commands_in(cli.paraloom)):
        yield f"Its command is {link_to_command(action.name, 'commands.md')}."
    yield table(["Parameter", "Means"], rows)


def python_page() -> Iterator[str]:
    yield PYTHON
    yield "## In a project"
    yield from entry("Project", paraloom.Project)
    for name in vars(paraloom.Project):
        if not name.startswith("_") and callable(method := getattr(paraloom.Project, name)):
            yield from entry(f"Project.{name}", method)
    yield "## With no project"
    for name in paraloom.__all__:
        if callable(function := getattr(paraloom, name)) and not inspect.isclass(function):
            yield from entry(f"paraloom.{name}", function)


# Columns

COLUMNS = """\
These are the columns of a release, and of the table of payments. A release's own README.md lists those that it has,
worded for its scale."""

MISSING = {
    "changed": "The page loads, but no longer has the sentence. One changed letter is enough.",
    "gone": "The site answers 404 or 410, or redirects to a page that is no article.",
    "refused": "robots.txt, a paywall or a consent page bars the way, or the address is private.",
    "unreachable": "The page did not load. It may later.",
    "not in the archives": "No WARC file has the page.",
    "not in your texts": "It is from a version of a text, and no copy that you gave has it.",
    "unlinked": "The release has no page for it.",
}
PAYMENTS = {
    "rater": "The person's name.",
    "participant_id": "Their id on a crowd platform or in a class.",
    "status": "`not started`, `started`, `completed`, `ran out of pairs`, `failed practice`, `paused`, `withdrawn` or "
    "`to erase`.",
    "ratings": "Every pair that they rated, whether or not it counts. Checks and repeats are not among them.",
    "cap": "The most pairs that they may rate.",
    "skips_and_flags": "The pairs that they skipped or flagged.",
    "rewrites": "The rewrites that they wrote.",
    "active_minutes": "The time on each score and practice pair, up to two minutes for each, as their browser reports "
    "it. Reading and rewriting are not timed.",
    "checks_right": "The hidden checks that they got right.",
    "checks_answered": "The hidden checks that they answered.",
    "practice_right": "The practice pairs that they got right.",
    "practice_answered": "The practice pairs that they answered.",
    "excluded": "Whether you have stopped counting their ratings.",
    "signed_up": "When they joined by the sign-up link.",
    "last_rating": "When they last rated.",
    "completion": "`completed` or `ran out of pairs` for everyone who finished, even if they withdrew afterwards. Pay "
    "by this column.",
}


def columns_table(listed: Iterable[columns.Column[Any]]) -> str:
    rows = []
    for column in listed:
        meaning = column.meaning.format(scale="the scale's lowest score to its highest")
        sometimes = " A release has it only if some pair has a value." if column.optional else ""
        rows.append([f"`{column.name.replace('_name', '_NAME')}`", column.type, meaning + sometimes])
    return table(["Column", "Type", "Holds"], rows)


def columns_page() -> Iterator[str]:
    question = question_of("name", text="Which?", choices=["CHOICE", "other"], multiple=True, scores=[])
    of_question = columns.tally_columns(question)[:-1]  # one choice stands for all
    yield COLUMNS
    yield "## Pairs"
    yield "corpus.jsonl, and the files in graded/ and binary/, have a row for each pair."
    yield columns_table(columns.PAIR_COLUMNS)
    yield "Each further question adds these. After them come the imported columns that you chose to release."
    yield columns_table(of_question)
    yield "## Ratings"
    yield "ratings.jsonl has a row for each rating. It has `in_sample` only if pairs were allowed to stop early."
    yield columns_table(columns.rating_columns([question], is_sampling=True))
    yield "## Silver pairs"
    yield "silver/train.jsonl has a row for each mined pair."
    yield columns_table(columns.SILVER_COLUMNS)
    yield "## A links-only release"
    yield "It has no `sentence1`, `sentence2` or imported columns. Its pairs have these instead."
    yield columns_table(LINK_COLUMNS)
    yield table(["`unlinked`", "Means"], ([f"`{reason}`", meaning] for reason, meaning in UNLINKED.items()))
    yield "After a rebuild, missing.tsv lists each sentence that was not found, with its address and an outcome."
    yield table(["Outcome", "Means"], ([f"`{outcome}`", meaning] for outcome, meaning in MISSING.items()))
    yield "## Payments"
    yield "`export payments` writes a row for each person."
    yield table(["Column", "Holds"], ([f"`{each.name}`", PAYMENTS.get(each.name, "")] for each in fields(Payment)))


PAGES = {
    "Commands": commands_page,
    "Settings": settings_page,
    "Limits": limits_page,
    "Python": python_page,
    "Columns": columns_page,
}


def pages() -> dict[Path, str]:
    """The text that each generated file should have."""
    texts = {}
    for title, page in PAGES.items():
        blocks = [f"# {title}", "<!-- Written by generate.py. Change the code, and run that again. -->", *page()]
        texts[FOLDER / f"{title.lower()}.md"] = "\n\n".join(filter(None, blocks)) + "\n"
    return texts


if __name__ == "__main__":
    for file, text in pages().items():
        file.write_text(text, encoding="utf-8", newline="\n")
