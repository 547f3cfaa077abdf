"""Commands that train and score classifiers."""

from pathlib import Path

import click

from paraloom import classifying
from paraloom.cli.options import (
    FILE,
    columns_option,
    language_option,
    only_with_file,
    optional_file,
    output_option,
    save_report,
)
from paraloom.cli.terminal import Terminal, json_option


@click.command()
@optional_file
@click.option("--test", type=FILE, metavar="FILE", help="Score on this file instead of cross-validating.")
@click.option("--system", "systems", multiple=True, metavar="NAME", help="Run only this system. Repeatable.")
@click.option("--folds", type=click.IntRange(2), default=10, show_default=True, help="For cross-validation.")
@language_option
@columns_option
@output_option
@json_option
@click.pass_obj
def benchmark(
    terminal: Terminal,
    file: Path | None,
    test: Path | None,
    systems: tuple[str, ...],
    folds: int,
    language: str | None,
    columns: dict[str, str],
    outputs: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Score classifiers on the project's corpus, or on a FILE of labelled pairs."""
    from paraloom_identify.report import benchmark_report

    only_with_file(file, test=test, language=language, column=columns)
    if file:
        scored = classifying.benchmark(
            file,
            test=test,
            systems=systems,
            folds=folds,
            language=language or "und",
            columns=columns,
            progress=terminal.progress,
        )
    else:
        scored = terminal.project.benchmark(systems=systems, folds=folds)
    report = benchmark_report(scored)
    save_report(outputs, "Benchmark", report)
    terminal.show(scored, as_json, report)
