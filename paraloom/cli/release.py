"""Commands that write a release, and rebuild one that is links-only."""

from pathlib import Path
from typing import Any

import click

from paraloom import rebuilding
from paraloom.cli.options import FILE
from paraloom.cli.terminal import Terminal, json_option
from paraloom_core.remedies import shell_quoted
from paraloom_core.reports.parts import Report
from paraloom_export.formats import FORMATS

_formats_option = click.option(
    "--format",
    "formats",
    multiple=True,
    type=click.Choice(list(FORMATS), case_sensitive=False),
    help="Write this too, beside JSON Lines. Repeatable.",
)


@click.command()
@click.argument("folder", metavar="DIR", type=FILE)
@_formats_option
@click.option("--include-flagged", is_flag=True, help="Also pairs with a flag that you have not looked at.")
@click.option("--include-unfinished", is_flag=True, help="Also pairs that have only some of their ratings.")
@click.option("--links-only", is_flag=True, help="Give each sentence's address and fingerprint, and not its text.")
@click.option(
    "--leave-out-outlet",
    "leave_out_outlets",
    multiple=True,
    metavar="NAME",
    help="Keep out pairs with a sentence from this outlet. Repeatable.",
)
@click.option("--leave-out-reserved", is_flag=True, help="Keep out pairs from pages that reserve text-mining rights.")
@json_option
@click.pass_obj
def corpus(terminal: Terminal, /, folder: Path, as_json: bool, **options: Any) -> None:
    """Write every fully rated pair with its labels, a dataset card, and a report for your paper."""
    from paraloom_export.release import release_grid

    release = terminal.project.export_corpus(folder, **options)
    report: Report = [
        release_grid(release),
        f"Wrote {release.pairs:,} pairs to {folder / 'corpus.jsonl'}. README.md beside it describes the release.",
        f"This is version {release.version}. The tables and methods for a paper are in {folder / 'paper'}.",
    ]
    if options["links_only"] and sum(release.unlinked.values()) < release.pairs:
        report.append(f"Others get the sentences with: paraloom rebuild {shell_quoted(folder)} DIR")
    terminal.show(release, as_json, [*report, *release.notes], then_next=True)


@click.command()
@click.argument("release", type=FILE)
@click.argument("folder", metavar="DIR", type=FILE)
@click.option(
    "--warc", multiple=True, type=FILE, help="Read this WARC file, or folder of them, and not the web. Repeatable."
)
@_formats_option
@click.option("--contact", default="", metavar="ADDRESS", help="Your e-mail, so that publishers can reach you.")
@click.option("--delay", type=float, metavar="S", help="Seconds between two requests to one site. Default: 2.")
@click.option("--allow-private", is_flag=True, help="Also fetch addresses on this computer or its private network.")
@json_option
@click.pass_obj
def rebuild(terminal: Terminal, /, release: Path, folder: Path, as_json: bool, **options: Any) -> None:
    """Get the sentences of a links-only RELEASE from their pages, and write the corpus to DIR. It needs no project."""
    from paraloom_export.links.rebuilding import rebuild_report

    result = rebuilding.rebuild(release, folder, **options, progress=terminal.progress)
    wrote = f"Wrote {result.rebuilt:,} pairs to {folder / 'corpus.jsonl'}."
    terminal.show(result, as_json, [*rebuild_report(result), wrote])
