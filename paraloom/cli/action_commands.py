"""Making a command of an action: its arguments and options, asking first, and showing what was done."""

import datetime
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from paraloom.actions.declaring import Action, Done, Option, OptionError, Values
from paraloom.cli.terminal import Terminal
from paraloom_core.remedies import Add, Message, flag_of
from paraloom_core.reports.parts import Report
from paraloom_core.reports.rendering import KINDS

AnyAction = Action[Any, Any]

PATH = click.Path(path_type=Path, readable=False)
_METAVARS = {int: "N", float: "N", Path: "FILE", datetime.date: "YYYY-MM-DD", dict: "NAME=HEADER"}


def command_for(
    action: AnyAction, of_file: AnyAction | None = None, name: str = "", fixed: Values | None = None
) -> click.Command:
    """Make an action's command. Given a FILE, it does `of_file` instead. `fixed` options are not the user's to give."""

    @click.pass_obj
    def run(
        terminal: Terminal, /, as_json: bool, yes: bool = False, outputs: Sequence[Path] = (), **typed: Any
    ) -> None:
        given = {**given_options(typed), **(fixed or {})}
        chosen = for_file_or_project(action, of_file, given) if of_file else action
        if "diagnose" in chosen.parameters:  # it takes long, and only a web page shows it
            given["diagnose"] = any(output.suffix.lower() == ".html" for output in outputs)
        if not yes:
            _ask_first(terminal, chosen, given, as_json)
        done = perform(terminal, chosen, given)
        terminal.show(done, as_json, _write_documents(done, outputs))

    parameters = [each for each in parameters_of(action, of_file) if each.name not in (fixed or {})]
    return click.Command(name or action.name.split()[-1], params=parameters, callback=run, help=action.work.__doc__)


def parameters_of(action: AnyAction, of_file: AnyAction | None = None) -> list[click.Parameter]:
    """The arguments and options of the action's command."""
    declared = {name: each for each in (of_file, action) if each for name in each.options}
    parameters = [_parameter(each, name) for name, each in declared.items()]
    if action.question:
        parameters.append(click.Option(["--yes"], is_flag=True, help="Do not ask first."))
    if action.document:
        help = "Also write the whole report as .html, .md or .tex. Repeatable."
        parameters.append(
            click.Option(
                ["--output", "outputs"], multiple=True, type=PATH, metavar="FILE", callback=_documents, help=help
            )
        )
    return [*parameters, click.Option(["--json", "as_json"], is_flag=True, help="Print the result as JSON.")]


def _parameter(action: AnyAction, name: str) -> click.Parameter:
    """No parameter has a default here, so that the action's own holds."""
    option = action.options[name]
    if option.is_argument:
        is_required = not option.metavar.startswith("[")
        nargs = -1 if option.is_list else 1
        return click.Argument([name], is_required, type=_type_of(option), nargs=nargs, metavar=option.metavar)
    flags = "/".join(map(flag_of, (option.flag or name).split("/")))
    if option.type is bool:
        return click.Option([flags, name], is_flag=True, default=None, help=option.help)
    is_repeatable = option.is_list or option.type is dict
    help = option.help + (" Repeatable." if is_repeatable else "")
    if (default := action.default_of(name)) and "default" not in help.lower():
        help += f" Default: {default}."
    return click.Option(
        [flags, name],
        type=_type_of(option),
        multiple=is_repeatable,
        required=action.is_required(name),
        metavar=None if option.choices else option.metavar or _METAVARS.get(option.item_type, name.upper()),
        callback=_CALLBACKS.get(option.type),
        help=help,
    )


def _type_of(option: Option) -> Any:
    if option.choices:
        return click.Choice(list(option.choices), case_sensitive=False)
    return {Path: PATH, datetime.date: click.DateTime(["%Y-%m-%d"]), dict: str}.get(option.item_type, option.item_type)


def _columns(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in each for each in given):
        raise click.BadParameter("write it as NAME=HEADER, such as sentence1=Original.")
    chosen: dict[str, str] = {}
    for each in given:
        name, header = each.split("=", 1)
        name = name.strip().lower()
        if chosen.setdefault(name, header) != header:
            from paraloom_core.tables.headers import SEVERAL_COLUMNS

            if name not in SEVERAL_COLUMNS:
                raise click.BadParameter(f"{name} is given twice, and it takes one column.")
            chosen[name] += f",{header}"
    return chosen


def _day(context: click.Context, option: click.Parameter, given: datetime.datetime | None) -> datetime.date | None:
    return given.date() if given else None


def _documents(context: click.Context, option: click.Parameter, given: tuple[Path, ...]) -> tuple[Path, ...]:
    if any(path.suffix.lower() not in KINDS for path in given):
        raise click.BadParameter(f"the name must end in one of {', '.join(KINDS)}.")
    return given


_CALLBACKS: dict[type, Callable[..., Any]] = {dict: _columns, datetime.date: _day}


def given_options(typed: Values) -> dict[str, Any]:
    """Those that the user has typed."""
    return {name: value for name, value in typed.items() if value not in (None, (), {})}


def for_file_or_project(action: AnyAction, of_file: AnyAction, given: Values) -> AnyAction:
    """Choose between the two by whether a FILE is given, and refuse an option of the other."""
    chosen, other = (of_file, action) if "file" in given else (action, of_file)
    for name in given:
        if name not in chosen.options:
            flag = flag_of((other.options[name].flag or name).partition("/")[0])
            belongs = "a project, and not with FILE" if "file" in given else "FILE; a project has no use for it"
            raise click.UsageError(f"{flag} goes with {belongs}.")
    return chosen


def perform(terminal: Terminal, action: AnyAction, given: Values) -> Done[Any]:
    try:
        action.checked(given)
    except OptionError as error:
        raise click.UsageError(str(error)) from None
    if action.needs_project:
        return action.perform(terminal.project, given)
    at_hand = {"progress": terminal.progress, "project_folder": terminal.folder}
    return action.perform(None, {**given, **{name: at_hand[name] for name in at_hand if name in action.parameters}})


def _ask_first(terminal: Terminal, action: AnyAction, given: Values, as_json: bool) -> None:
    if not (question := action.question and action.question(action.checked(given))):
        return
    if as_json:
        raise click.UsageError("With --json there is no asking first, so add --yes.")
    terminal.say(*perform(terminal, action, {**given, "dry_run": True}).summary)
    click.confirm(question, abort=True)


def _write_documents(done: Done[Any], outputs: Sequence[Path]) -> Report:
    """Write the reports that were asked for. Returns a line on all the files that the command wrote."""
    action = done.action
    written = [done.options[name] for name, option in action.options.items() if option.is_output and done.options[name]]
    for output in outputs:
        done.write_document(output)
    if written or outputs:
        return [f"Wrote {', '.join(map(str, [*written, *outputs]))}."]
    return [Message("For plots and more, ", Add(output=f"{action.name}.html"))] if action.document else []
