"""Commands that train and score classifiers."""

import os
from dataclasses import fields
from pathlib import Path
from typing import Any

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
    scale_option,
    yes_from_option,
)
from paraloom.cli.terminal import Terminal, json_option
from paraloom_core.remedies import shell_quoted
from paraloom_core.reports.parts import Grid, Report

_SHOWN_PAIRS = 20

_text = click.option("--text", type=FILE, metavar="FILE", help="Learn the thesaurus and vectors from this text.")
_articles = click.option("--articles", is_flag=True, help="Learn them from the project's articles.")
_seed = click.option("--seed", type=int, metavar="N", help="By default the project's, or 0 for a FILE.")
_model = click.option(
    "--model", type=FILE, metavar="FILE", help=f"By default {classifying.MODEL_FILE} in the project or current folder."
)


def _for_source(terminal: Terminal, file: Path | None, options: dict[str, Any]) -> dict[str, Any]:
    """Some options differ between a FILE and the project."""
    of_file = {name: options.pop(name) for name in ("language", "columns", "scale", "yes_from")}
    only_with_file(file, **{name.removesuffix("s"): value for name, value in of_file.items()})
    if not file:
        return options
    if options.pop("articles"):
        raise click.UsageError("--articles goes with a project. With FILE, use --text.")
    defaults = {"language": of_file["language"] or "und", "seed": options["seed"] or 0, "progress": terminal.progress}
    return options | of_file | defaults


@click.command()
@optional_file
@click.option("--test", type=FILE, metavar="FILE", help="Score on this file instead of cross-validating.")
@click.option(
    "--split",
    type=click.Choice(["test", "dev"], case_sensitive=False),
    help="Train on the released split train, and score on this one.",
)
@click.option(
    "--system",
    "systems",
    multiple=True,
    metavar="NAME",
    help="Run only this system, such as lean, or encoder:NAME for a neural model. Repeatable.",
)
@click.option(
    "--predictions",
    multiple=True,
    type=FILE,
    metavar="FILE",
    help="Also score an outside system's answers: id, label and an optional score. Repeatable.",
)
@click.option("--export-folds", type=FILE, metavar="FILE", help="Also write each pair with its id and its fold.")
@click.option("--ablate", is_flag=True, help="Also run each named SVM without each of its features.")
@click.option("--folds", type=click.IntRange(2), default=10, show_default=True, help="For cross-validation.")
@_text
@_articles
@_seed
@language_option
@columns_option
@scale_option
@yes_from_option
@output_option
@json_option
@click.pass_obj
def benchmark(
    terminal: Terminal,
    /,
    file: Path | None,
    test: Path | None,
    outputs: tuple[Path, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Score classifiers on the project's corpus, or on a FILE of labelled pairs.

    An .html report adds a learning curve, the most confident errors and an audit of the corpus.
    """
    from paraloom_identify.evaluation.page import benchmark_page
    from paraloom_identify.evaluation.report import benchmark_report

    only_with_file(file, test=test)
    pages = tuple(output for output in outputs if output.suffix.lower() == ".html")
    options = _for_source(terminal, file, options)
    options["diagnose"] = bool(pages)
    scored = classifying.benchmark(file, test=test, **options) if file else terminal.project.benchmark(**options)
    save_report(pages, "Benchmark", benchmark_page(scored))
    save_report(tuple(output for output in outputs if output not in pages), "Benchmark", benchmark_report(scored))
    report = benchmark_report(scored, narrow=True)
    if written := [str(each) for each in (options["export_folds"], *outputs) if each]:
        report.append(f"Wrote {', '.join(written)}.")
    terminal.show(scored, as_json, report)


@click.command()
@optional_file
@_model
@click.option("--system", default="lean", show_default=True, metavar="NAME", help="Any system of the benchmark.")
@_text
@_articles
@_seed
@language_option
@columns_option
@scale_option
@yes_from_option
@json_option
@click.pass_obj
def train(
    terminal: Terminal,
    /,
    file: Path | None,
    model: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Save a classifier, trained on the project's corpus or on a FILE of labelled pairs."""
    from paraloom_identify.evaluation.report import left_out

    options = _for_source(terminal, file, options)
    options["model"] = model or terminal.folder / classifying.MODEL_FILE
    done = classifying.train(file, **options) if file else terminal.project.train(**options)
    named = f" --model {shell_quoted(model)}" if model else ""
    report: Report = [
        f"Trained {done.system} on {done.pairs:,} pairs, {done.paraphrases:,} of them paraphrases. "
        + left_out(done.debatable, done.unscored),
        *done.notes,
        f"Wrote {done.file}.",
        terminal.next_step(f'paraloom predict{named} "One sentence." "Another sentence."'),
    ]
    terminal.show(done, as_json, report)


@click.command()
@click.argument("given", nargs=-1, metavar="FILE | SENTENCE1 SENTENCE2")
@_model
@columns_option
@click.option("--output", type=FILE, metavar="FILE", help="Write the answers as .csv, .tsv, .xlsx, .jsonl or .json.")
@json_option
@click.pass_obj
def predict(
    terminal: Terminal,
    given: tuple[str, ...],
    model: Path | None,
    columns: dict[str, str],
    output: Path | None,
    as_json: bool,
) -> None:
    """Ask a saved classifier about two sentences, or about a FILE of pairs."""
    from paraloom_core.tables.writing import write_table
    from paraloom_identify.models.predictions import Prediction

    if len(given) not in (1, 2):
        raise click.UsageError("Give a file of pairs, or two sentences, each in quotation marks.")
    if len(given) == 2 and all(map(os.path.isfile, given)):
        raise click.UsageError("These are two files. Give one file of pairs, and name the model with --model.")
    file = Path(given[0]) if len(given) == 1 else None
    if columns and not file:
        raise click.UsageError("--column goes with FILE.")
    if file and output and file.resolve() == output.resolve():
        raise click.UsageError("--output would replace the file of pairs. Give it another name.")
    model = model or terminal.folder / classifying.MODEL_FILE
    answers = classifying.predict(file or [(given[0], given[1])], model, columns=columns, progress=terminal.progress)
    counts = f"Pairs: {len(answers):,}. Paraphrases among them: {sum(answer.label for answer in answers):,}."
    if output:
        rows = write_table(output, [field.name for field in fields(Prediction)], map(vars, answers))
        terminal.show({"file": output, "rows": rows}, as_json, [f"{counts} Wrote the answers to {output}."])
        return
    report: Report = [_grid(answers[:_SHOWN_PAIRS])] if answers else []
    if len(answers) != 1:
        report.append(counts)
    if len(answers) > _SHOWN_PAIRS:
        report.append(f"These are the first {_SHOWN_PAIRS}. To get them all, add: --output answers.csv")
    terminal.show(answers, as_json, report)


def _grid(answers: list[Any]) -> Grid:
    figures = [name for name in ("probability", "score") if getattr(answers[0], name) is not None] or ["margin"]
    rows = [
        [each.sentence1, each.sentence2, "yes" if each.label else "no", *(f"{getattr(each, n):.2f}" for n in figures)]
        for each in answers
    ]
    return Grid(["Sentence 1", "Sentence 2", "Paraphrase", *map(str.capitalize, figures)], rows, (3, 4))
