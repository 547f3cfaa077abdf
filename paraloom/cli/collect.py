"""Commands that lead from news to a queue of pairs."""

from pathlib import Path
from typing import Literal

import click

from paraloom import summaries
from paraloom.cli.options import FILE, columns_option
from paraloom.cli.terminal import Terminal, json_option

_paths = click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=FILE)
_file = click.argument("file", type=FILE)
_scheduler = click.option("--scheduler", metavar="ADDRESS", help="Do the work on this Dask cluster.")


@click.group("import")
def import_() -> None:
    """Start from articles, pairs or ratings that you have."""


@import_.command()
@_paths
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read dates such as 03/04/2018.")
@_scheduler
@columns_option
@json_option
@click.pass_obj
def articles(
    terminal: Terminal,
    paths: tuple[Path, ...],
    date_order: Literal["dmy", "mdy"] | None,
    scheduler: str | None,
    columns: dict[str, str],
    as_json: bool,
) -> None:
    """Add articles from tables, text files, saved pages or folders.

    A table has a column named text, and optionally title, url, outlet, date and section.
    """
    done = terminal.project.import_articles(*paths, date_order=date_order, scheduler=scheduler, columns=columns)
    terminal.show(done, as_json, summaries.of_article_import(done), then_next=True)


@import_.command()
@_paths
@columns_option
@json_option
@click.pass_obj
def pairs(terminal: Terminal, paths: tuple[Path, ...], columns: dict[str, str], as_json: bool) -> None:
    """Put pairs into the rating queue: sentence1, sentence2, optionally id."""
    done = terminal.project.import_pairs(*paths, columns=columns)
    terminal.show(done, as_json, summaries.of_pair_import(done), then_next=True)


@import_.command()
@_paths
@click.option("--replace", is_flag=True, help="Let the file's scores win over stored ones, which stay on record.")
@click.option("--simulated", is_flag=True, help="Mark the file's new raters as not being people.")
@columns_option
@json_option
@click.pass_obj
def ratings(
    terminal: Terminal, paths: tuple[Path, ...], replace: bool, simulated: bool, columns: dict[str, str], as_json: bool
) -> None:
    """Add ratings: a row for each rating, or a column for each rater."""
    done = terminal.project.import_ratings(*paths, replace=replace, simulated=simulated, columns=columns)
    terminal.show(done, as_json, summaries.of_pair_import(done), then_next=True)


@import_.command()
@_file
@columns_option
@json_option
@click.pass_obj
def practice(terminal: Terminal, file: Path, columns: dict[str, str], as_json: bool) -> None:
    """Set the practice pairs: sentence1, sentence2, score, optionally comment."""
    size = terminal.project.import_practice(file, columns=columns)
    terminal.show({"pairs": size}, as_json, [f"Practice pairs: {size:,}. Raters who have not begun will get them."])


@import_.command()
@_file
@columns_option
@json_option
@click.pass_obj
def checks(terminal: Terminal, file: Path, columns: dict[str, str], as_json: bool) -> None:
    """Set the hidden check pairs: sentence1, sentence2, score."""
    size = terminal.project.import_checks(file, columns=columns)
    terminal.show({"pairs": size}, as_json, [f"Check pairs: {size:,}. check_every in paraloom.toml says how often."])


@click.command()
@click.option(
    "--rules",
    type=click.Choice(["tupc", "wide", "msrpc", "twitter"]),
    default="tupc",
    show_default=True,
    help="Which rules find the pairs. wide adds pairs with few shared words.",
)
@click.option("--keep-all", is_flag=True, help="Keep near copies, and let a sentence be in many pairs.")
@_scheduler
@json_option
@click.pass_obj
def pair(terminal: Terminal, rules: str, keep_all: bool, scheduler: str | None, as_json: bool) -> None:
    """Split new articles into sentences and find candidate pairs."""
    done = terminal.project.pair(rules=rules, keep_all=keep_all, scheduler=scheduler)
    terminal.show(done, as_json, summaries.of_pairing(done), then_next=True)


@click.command()
@click.argument("sentence1")
@click.argument("sentence2")
@click.option("--rules", type=click.Choice(["tupc", "msrpc", "twitter"]), default="tupc", show_default=True)
@json_option
@click.pass_obj
def explain(terminal: Terminal, sentence1: str, sentence2: str, rules: str, as_json: bool) -> None:
    """Show what the pairing rules make of two sentences."""
    explanation = terminal.project.explain(sentence1, sentence2, rules=rules)
    terminal.show(explanation, as_json, summaries.of_explanation(explanation))


@click.command()
@click.option("--count", type=click.IntRange(1), required=True, metavar="N", help="How many pairs to add.")
@click.option(
    "--strategy",
    type=click.Choice(["balanced", "best", "random", "learned"]),
    default="balanced",
    show_default=True,
    help="How to draw them. learned uses the ratings so far.",
)
@click.option(
    "--balance", type=click.FloatRange(0, 1), metavar="SHARE", help="Of paraphrases, for learned. Default: 0.5."
)
@click.option("--seed", type=int, help="Default: the project's.")
@click.option("--keep-junk", is_flag=True, help="Also draw fragments, templated lines and wire copies.")
@json_option
@click.pass_obj
def select(
    terminal: Terminal,
    count: int,
    strategy: str,
    balance: float | None,
    seed: int | None,
    keep_junk: bool,
    as_json: bool,
) -> None:
    """Move candidates into the rating queue."""
    if balance is not None and strategy != "learned":
        raise click.UsageError("--balance goes with --strategy learned.")
    aim = 0.5 if balance is None else balance
    done = terminal.project.select(count, strategy=strategy, seed=seed, keep_junk=keep_junk, balance=aim)
    terminal.show(done, as_json, summaries.of_selection(done), then_next=True)
