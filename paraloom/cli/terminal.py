"""What commands show: results on stdout, progress on stderr."""

import dataclasses
import json
import re
import time
from pathlib import Path
from typing import Any, Self

import click
from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Table
from rich.text import Text

from paraloom.project import Project
from paraloom_core.remedies import shell_quoted
from paraloom_core.reports.parts import Grid, Heading, Part, Report

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")

_LOG_SECONDS = 5
_UNWRAPPED = 200


def printable(text: str) -> str:
    """Crawled text must not steer the terminal."""
    return re.sub("[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


class Terminal:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._project: Project | None = None
        self._errors = Console(stderr=True)
        self._bar: bars.Progress | None = None
        self._step = ""
        self._logged_at = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._clear_progress()
        if self._project:
            self._project.close()

    @property
    def project(self) -> Project:
        self._project = self._project or Project(self.folder, progress=self.progress)
        return self._project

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

    def show(self, result: object, as_json: bool, report: Report, then_next: bool = False) -> None:
        if as_json:
            self._clear_progress()
            click.echo(json.dumps(result, default=_for_json, ensure_ascii=False, indent=2, allow_nan=False))
            return
        self.say(*report)
        if then_next:
            self.say(self.next_step(self.project.status().next))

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

    def next_step(self, command: str) -> str:
        """The command as it must be typed from where the user is."""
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
