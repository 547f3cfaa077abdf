"""What an action is made of.

    @action("select", selection_summary, {"count": Option("How many pairs to add.", int, "Pairs to add", least=1)})
    def select(project: OpenProject, count: int) -> SelectReport:
        '''Move candidates into the rating queue.'''

The function's signature is that of the Python method, and its docstring is the command's help. A parameter with no
`Option` is for Python alone. An option with no label is on no form.
"""

from __future__ import annotations

import gc
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import update_wrapper
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, ParamSpec, TypeVar

from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.files import expecting
from paraloom_core.progress import Progress, silent
from paraloom_core.remedies import OptionName, Run
from paraloom_core.reports.parts import Report
from paraloom_core.reports.rendering import write_report

if TYPE_CHECKING:
    from paraloom_core.workspace import Workspace

P = ParamSpec("P")
R = TypeVar("R")

_OBJECTS_A_COLLECTION = 20_000

Values = Mapping[str, Any]
"""The options of one call, by their parameters' names."""

Columns = Mapping[str, str] | None
"""The header, or the number, of the column that is chosen for each name."""


@dataclass(frozen=True)
class OpenProject:
    """What an action works on."""

    workspace: Workspace
    progress: Progress = silent

    def seed(self, given: int | None) -> int:
        return self.workspace.settings.seed if given is None else given


@contextmanager
def open_project(folder: Path, progress: Progress = silent) -> Iterator[OpenProject]:
    """Open the project in a folder, and put its present settings in force."""
    from paraloom_annotate.assignment.slots import follow_settings
    from paraloom_core.workspace import Workspace

    workspace = Workspace(folder)
    with closing(workspace.store):
        follow_settings(workspace)
        yield OpenProject(workspace, progress)


@contextmanager
def fewer_collections() -> Iterator[None]:
    """Collect garbage less often for a while. By default Python searches a large pool for cycles again and again."""
    usual = gc.get_threshold()[0]
    if not 0 < usual < _OBJECTS_A_COLLECTION:  # the caller's choice, or that of an action which is still running
        yield
        return
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(usual)


class OptionError(ParaloomError):
    """An option's value is out of bounds, or does not go with another's."""


class Choice(NamedTuple):
    label: str
    hint: str = ""


@dataclass(frozen=True)
class Option:
    help: str
    type: Any = bool  # or int, float, str, date, Path, a list of one of them, or dict for a choice of columns
    label: str = ""  # on a form
    flag: str = ""  # where the command's differs from the parameter's name; "exclude/include" also says no
    metavar: str = ""
    is_argument: bool = False  # in a command, it is told by its place
    choices: Mapping[Any, Choice] = field(default_factory=dict)
    least: float | None = None
    most: float | None = None
    is_share: bool = False  # a form shows it as a percentage
    is_output: bool = False  # the file or folder that the action writes

    @property
    def is_list(self) -> bool:
        return getattr(self.type, "__origin__", None) is list

    @property
    def item_type(self) -> Any:
        return self.type.__args__[0] if self.is_list else self.type

    def check(self, name: str, value: Any) -> None:
        """Refuse a value that is out of bounds, or is none of the choices."""
        named = OptionName(self.flag or name)
        if self.least is not None and not value >= self.least:
            raise OptionError(named, f" must be at least {self.least:g}.")
        if self.most is not None and not value <= self.most:
            raise OptionError(named, f" must be at most {self.most:{'.0%' if self.is_share else 'g'}}.")
        if self.choices and self.type is str and value not in self.choices:
            raise OptionError(named, f" cannot be {quoted(str(value))}. Choose from: {', '.join(self.choices)}.")


def argument(metavar: str, type: Any = str, label: str = "", help: str = "", is_output: bool = False) -> Option:
    """An option that a command takes by its place. Brackets in `metavar` make it optional."""
    return Option(help, type, label, metavar=metavar, is_argument=True, is_output=is_output)


COLUMNS = Option(
    "Where a header is not understood: take the column HEADER, or that number, for NAME.", dict, flag="column"
)
RATERS_IN_ROWS = Option(
    "Whether each rater has a row or a column, where the file does not show it.",
    label="Layout",
    flag="raters_in_rows/raters_in_columns",
    choices={False: Choice("A column for each rater"), True: Choice("A row for each rater")},
)
SCHEDULER = Option("Do the work on this Dask cluster.", str, metavar="ADDRESS")
SEED = Option("The same seed gives the same draw. Default: the project's.", int, "Seed")


@dataclass(frozen=True)
class Done(Generic[R]):
    """One call of an action, with what it gave."""

    action: Action[Any, R]
    result: R
    options: Values  # the defaults too
    open_project: OpenProject | None

    @property
    def project(self) -> OpenProject:
        assert self.open_project, "this action works on files"
        return self.open_project

    @property
    def summary(self) -> Report:
        return self.action.summary(self)

    def write_document(self, file: Path) -> Report:
        """Write the whole report in the format of the file's extension, and return it."""
        assert self.action.document, "this action has no report"
        report = self.action.document(self.result, file.suffix.lower())
        write_report(file, self.action.name.capitalize(), report)
        return report


@dataclass(eq=False)
class Action(Generic[P, R]):
    work: Callable[P, R]
    name: str  # that of its command
    summary: Callable[[Done[R]], Report]
    options: Mapping[str, Option]
    check: Callable[[Values], None] | None = None  # refuses options that do not go together
    json: Callable[[Done[R]], object] | None = None  # what --json prints, if that is not the result
    next_step: Callable[[Done[R]], Run] | None = None
    document: Callable[[R, str], Report] | None = None  # the whole report, for a file with that extension
    question: Callable[[Values], str | None] | None = None  # a command asks this first, after a dry run

    def __post_init__(self) -> None:
        update_wrapper(self, self.work)
        self._signature = inspect.signature(self.work)
        self.parameters = self._signature.parameters

    @property
    def needs_project(self) -> bool:
        return "project" in self.parameters

    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> R:
        given = self._signature.bind(*arguments, **keywords).arguments
        return self.perform(given.get("project"), given).result

    def checked(self, given: Values) -> dict[str, Any]:
        """Check the given options, and return them with the defaults of the others."""
        if unknown := given.keys() - self.parameters.keys():
            raise OptionError(f"This no longer has the option {min(unknown)}. Start it anew.")
        values = {name: given.get(name, self.default_of(name)) for name in self.parameters}
        for name, option in self.options.items():
            if values[name] is not None:
                option.check(name, values[name])
        if self.check:
            self.check(values)
        return values

    def default_of(self, name: str) -> Any:
        parameter = self.parameters[name]
        if parameter.kind is parameter.VAR_POSITIONAL:
            return ()
        return None if parameter.default is parameter.empty else parameter.default

    def is_required(self, name: str) -> bool:
        parameter = self.parameters[name]
        if parameter.kind is parameter.VAR_POSITIONAL:
            return not self.options[name].metavar.startswith("[")
        return parameter.default is parameter.empty

    def perform(self, project: OpenProject | None, given: Values) -> Done[R]:
        """Do the work with options that a front has gathered by name."""
        values = self.checked(given)
        arguments = {**values, "project": project} if self.needs_project else values
        call = inspect.BoundArguments(self._signature, arguments)
        with expecting(_code_pages(arguments)), fewer_collections():
            return Done(self, self.work(*call.args, **call.kwargs), values, project)


def _code_pages(arguments: Values) -> tuple[str, ...]:
    """Those in which an action's files may be: the project's, or else those of the language that it is given."""
    if project := arguments.get("project"):
        return tuple(project.workspace.language.code_pages)
    from paraloom_core.text.languages import language_for

    return language_for(arguments.get("language") or "und").code_pages


def action(
    name: str, summary: Callable[[Done[Any]], Report], options: Mapping[str, Option] | None = None, **hooks: Any
) -> Callable[[Callable[P, R]], Action[P, R]]:
    """Declare a function as an action. `hooks` are the further fields of `Action`."""
    return lambda work: Action(work, name, summary, options or {}, **hooks)


def as_status_advises(done: Done[Any]) -> Run:
    from paraloom.status import status_of

    return status_of(done.project.workspace).step


def file_and_rows(done: Done[int]) -> dict[str, object]:
    return {"file": done.options["file"], "rows": done.result}
