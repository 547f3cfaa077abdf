"""Commands that turn ratings into figures and a corpus."""

from pathlib import Path
from typing import Literal

import click

from paraloom import standalone
from paraloom.cli.terminal import Terminal, json_option
from paraloom_core.files import write_text
from paraloom_core.reports import Report, markdown

_FILE = click.Path(path_type=Path, readable=False)
_file = click.argument("file", required=False, type=_FILE)
_language = click.option("--language", metavar="TAG", help="The language of FILE.")
_output = click.option("--output", type=_FILE, metavar="FILE.md", help="Also write the report as Markdown.")


def _save(output: Path | None, title: str, report: Report) -> None:
    if output:
        write_text(output, markdown(title, report))


def _check(file: Path | None, output: Path | None, **for_files: object) -> None:
    if output and output.suffix.lower() != ".md":
        raise click.UsageError("The name after --output must end in .md.")
    for name, value in for_files.items():
        if value and not file:
            raise click.UsageError(f"--{name} goes with FILE; a project has no use for it.")


@click.command()
@_file
@_language
@_output
@json_option
@click.pass_obj
def agreement(terminal: Terminal, file: Path | None, language: str | None, output: Path | None, as_json: bool) -> None:
    """Measure how far raters agree, in the project or in a FILE of ratings."""
    from paraloom_agreement.report import agreement_report

    _check(file, output, language=language)
    measured = standalone.agreement(file, language=language or "und") if file else terminal.project.agreement()
    report = agreement_report(measured)
    _save(output, "Agreement", report)
    terminal.show(measured, as_json, report)


@click.group()
def export() -> None:
    """Write the corpus, or the table of any stage."""


@export.command()
@click.argument("folder", metavar="DIR", type=_FILE)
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
    @click.argument("file", type=_FILE)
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


@click.command()
@_file
@click.option("--test", type=_FILE, metavar="FILE", help="Score on this file instead of cross-validating.")
@click.option("--system", "systems", multiple=True, metavar="NAME", help="Run only this system. Repeatable.")
@click.option("--folds", type=click.IntRange(2), default=10, show_default=True, help="For cross-validation.")
@_language
@_output
@json_option
@click.pass_obj
def benchmark(
    terminal: Terminal,
    file: Path | None,
    test: Path | None,
    systems: tuple[str, ...],
    folds: int,
    language: str | None,
    output: Path | None,
    as_json: bool,
) -> None:
    """Score classifiers on the project's corpus, or on a FILE of labelled pairs."""
    from paraloom_identify.report import benchmark_report

    _check(file, output, test=test, language=language)
    if file:
        scored = standalone.benchmark(
            file,
            test=test,
            systems=systems,
            folds=folds,
            language=language or "und",
            progress=terminal.progress,
        )
    else:
        scored = terminal.project.benchmark(systems=systems, folds=folds)
    report = benchmark_report(scored)
    _save(output, "Benchmark", report)
    terminal.show(scored, as_json, report)
