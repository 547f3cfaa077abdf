"""What commands show: results on stdout, progress on stderr."""

import dataclasses
import json
import re
import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

import click
from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Table
from rich.text import Text

from paraloom.actions.declaring import Done, OpenProject, open_project
from paraloom_core.remedies import Run, shell_quoted
from paraloom_core.reports.parts import Grid, Heading, Part

_LOG_SECONDS = 5
_UNWRAPPED = 200


def printable(text: str) -> str:
    """Replace control characters, so that crawled text cannot steer the terminal."""
    return re.sub("[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


class Terminal(ExitStack):
    """One command's project, progress bar and output."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self._errors = Console(stderr=True)
        self._bar: bars.Progress | None = None
        self._step = ""
        self._logged_at = time.monotonic()
        self.callback(self._clear_progress)

    @cached_property
    def project(self) -> OpenProject:
        return self.enter_context(open_project(self.folder, self.progress))

    def progress(self, step: str, done: int, total: int | None) -> None:
        if not self._errors.is_terminal:
            if time.monotonic() - self._logged_at > _LOG_SECONDS:
                self._logged_at = time.monotonic()
                click.echo(f"{step}: {done:,}" + (f" of {total:,}" if total else ""), err=True)
            return
        if not self._bar or step != self._step:
            self._clear_progress()
            columns = (step, bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn())
            self._bar = bars.Progress(*columns, console=self._errors, transient=True)
            self._step = step
            self._bar.add_task(step, total=total)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=done, total=total)

    def show(self, done: Done[Any], as_json: bool, last_lines: Sequence[Part] = ()) -> None:
        """Print what an action gave: as JSON, or as its summary with the step that comes next."""
        action = done.action
        if as_json:
            self.say_as_json(action.json(done) if action.json else done.result)
            return
        self.say(*done.summary, *last_lines)
        if action.next_step:
            self.say(self.next_step(action.next_step(done)))

    def say_as_json(self, result: object) -> None:
        self._clear_progress()
        click.echo(json.dumps(result, default=_for_json, ensure_ascii=False, indent=2, allow_nan=False))

    def say(self, *report: Part) -> None:
        self._clear_progress()
        console = Console(highlight=False)
        if not console.is_terminal:
            console.width = _UNWRAPPED
        for part in report:
            if isinstance(part, str):
                click.echo(printable(part))
            elif isinstance(part, Heading):
                click.secho(f"\n{printable(part.text)}", bold=True)
            elif isinstance(part, Grid):
                if part.caption:
                    click.echo(printable(part.caption))
                console.print(_table(part))

    def next_step(self, step: Run) -> str:
        """Word a step as the command that must be typed from where the user is."""
        command = step.command
        if self.folder.resolve() != Path.cwd():
            command = command.replace("paraloom", f"paraloom -C {shell_quoted(self.folder)}", 1)
        return f"Next: {command}"

    def _clear_progress(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def _table(grid: Grid) -> Table:
    table = Table(box=box.SIMPLE_HEAD)
    for index, name in enumerate(grid.header):
        table.add_column(Text(name), justify="right" if index in grid.figures else "left", overflow="fold")
    for row in grid.rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


def _for_json(value: Any) -> object:
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return str(value)
