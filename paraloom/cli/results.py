"""Commands that turn ratings into figures and a corpus."""

from pathlib import Path
from typing import Literal

import click

from paraloom import standalone
from paraloom.cli.options import FILE, language_option, only_with_file, optional_file, output_option, save_report
from paraloom.cli.terminal import Terminal, json_option
from paraloom_core.reports import Report


@click.command()
@optional_file
@language_option
@output_option
@json_option
@click.pass_obj
def agreement(
    terminal: Terminal, file: Path | None, language: str | None, outputs: tuple[Path, ...], as_json: bool
) -> None:
    """Measure how far raters agree, in the project or in a FILE of ratings."""
    from paraloom_agreement.report import agreement_report

    only_with_file(file, language=language)
    measured = standalone.agreement(file, language=language or "und") if file else terminal.project.agreement()
    report = agreement_report(measured)
    save_report(outputs, "Agreement", report)
    terminal.show(measured, as_json, report)


@click.group()
def export() -> None:
    """Write the corpus, or the table of any stage."""


@export.command()
@click.argument("folder", metavar="DIR", type=FILE)
@json_option
@click.pass_obj
def corpus(terminal: Terminal, folder: Path, as_json: bool) -> None:
    """Write every fully rated pair with its binary and graded labels."""
    from paraloom_export.release import release_grid

    release = terminal.project.export_corpus(folder)
    report: Report = [
        release_grid(release),
        f"Wrote {release.pairs:,} pairs to {folder / 'corpus.jsonl'}.",
        *release.notes,
    ]
    terminal.show(release, as_json, report, then_next=True)


def _add_table_export(what: Literal["articles", "sentences", "candidates", "ratings", "history", "flags"]) -> None:
    @export.command(what, help=f"Write the {what} as .jsonl, .json, .csv, .tsv or .xlsx.")
    @click.argument("file", type=FILE)
    @json_option
    @click.pass_obj
    def table(terminal: Terminal, file: Path, as_json: bool) -> None:
        rows = terminal.project.export(what, file)
        terminal.show({"file": file, "rows": rows}, as_json, [f"Wrote {rows:,} rows of {what} to {file}."])


_add_table_export("articles")
_add_table_export("sentences")
_add_table_export("candidates")
_add_table_export("ratings")
_add_table_export("history")
_add_table_export("flags")
