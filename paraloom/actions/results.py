"""From ratings to figures and files: the agreement, silver pairs, the release, and the table of any stage."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from paraloom.actions.declaring import (
    COLUMNS,
    RATERS_IN_ROWS,
    Choice,
    Columns,
    Done,
    OpenProject,
    Option,
    OptionError,
    Values,
    action,
    argument,
    as_status_advises,
    file_and_rows,
)
from paraloom_core.errors import ParaloomError
from paraloom_core.files import AnyPath
from paraloom_core.progress import Progress, silent
from paraloom_core.remedies import OptionName
from paraloom_core.reports.parts import Report
from paraloom_core.scale import DEFAULT_SCALE, ONLY_BINARY, ONLY_BINARY_IN_A_FILE, RatingScale, parse_scale
from paraloom_export.formats import FORMATS, StageTableName

if TYPE_CHECKING:
    from paraloom.mining import MineReport
    from paraloom_agreement.measure import Agreement
    from paraloom_export.links_only.rebuilding import Rebuild
    from paraloom_export.release_summary import Release

FILE_OPTIONS = {
    "file": argument("[FILE]", Path),
    "language": Option("The language of FILE.", str, metavar="TAG"),
    "columns": COLUMNS,
    "scale": Option("The scale of FILE: sts (the default), binary, ternary, four, or a range as 1-7.", str),
    "yes_from": Option("The lowest score in FILE that is a yes. Default: the scale's, 3 on sts.", float),
}
"""Those of a command that works on a file of ratings or labels, in place of a project."""


def _agreement_summary(done: Done[Agreement]) -> Report:
    from paraloom_agreement.report import agreement_report

    return agreement_report(done.result)


def _agreement_document(measured: Agreement, extension: str) -> Report:
    from paraloom_agreement.report import agreement_report

    return agreement_report(measured, whole=True)


@action("agreement", _agreement_summary, document=_agreement_document)
def agreement(project: OpenProject) -> Agreement:
    """Measure how far raters agree, in the project or in a file of ratings."""
    from paraloom_annotate.review.overview import project_agreement

    return project_agreement(project.workspace, project.progress)


class _Usual(int):
    """Stands for the usual cut of whichever scale the file is on."""


_USUAL_CUT = _Usual(DEFAULT_SCALE.usual_yes_from)


@action(
    "agreement",
    _agreement_summary,
    {
        **FILE_OPTIONS,
        "any_scale": Option("FILE's ratings are other numbers or categories than 0 to 5."),
        "raters_in_rows": RATERS_IN_ROWS,
    },
    document=_agreement_document,
)
def file_agreement(
    file: AnyPath,
    *,
    language: str = "und",
    columns: Columns = None,
    any_scale: bool = False,
    scale: str | None = None,
    yes_from: float | None = _USUAL_CUT,
    raters_in_rows: bool | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Agreement:
    """Measure how far the raters in a file of ratings agree. The language only helps to read its encoding."""
    from paraloom_agreement.measure import measure_agreement
    from paraloom_agreement.rated_files import questions_in, read_any_ratings
    from paraloom_agreement.raters import RaterRecords
    from paraloom_core.simulation import simulated_by_rater, simulation_notes

    if any_scale and scale is not None:
        raise ParaloomError("Give either --scale or --any-scale, not both.")
    declared = None if scale is None else parse_scale(scale)
    progress("Reading", 0, None)
    read, found = read_any_ratings(Path(file), columns, declared, any_scale, raters_in_rows)
    cut = None if yes_from is _USUAL_CUT else yes_from
    if isinstance(found, RatingScale):
        cut = found.cut(cut)
    measured = measure_agreement(read.pairs, cut, seed, found, RaterRecords(read.seconds), progress)
    of_figures = [ONLY_BINARY_IN_A_FILE if note == ONLY_BINARY else note for note in measured.notes]
    notes = [*simulation_notes(simulated_by_rater(read.pairs)), *read.notes, *of_figures]
    return replace(
        measured, notes=notes, columns=f"{read.path.name}: {read.understood}", questions=questions_in(read, seed)
    )


def _check_mining(options: Values) -> None:
    asks_for_a_set = options["precision"] or options["audit"] or options["anew"] or options["dry_run"]
    if options["discard"] and asks_for_a_set:
        raise OptionError(OptionName("discard"), " goes with no other option.")


@action(
    "mine",
    lambda done: list(done.result.notes),
    {
        "precision": Option(
            "The share of paraphrases to aim at. Default: 90%, or that of the present set. Another mines a new set.",
            float,
            "Precision",
            metavar="0.5..0.99",
            least=0.5,
            most=0.99,
            is_share=True,
        ),
        "audit": Option("How many of the pairs to queue for rating. Default: 200.", int, "Pairs to audit", least=0),
        "anew": Option("Mine a new set even if there is one for this precision.", label="Mine anew"),
        "dry_run": Option("Only say how many pairs there would be."),
        "discard": Option("Let go of the silver set."),
    },
    check=_check_mining,
    next_step=as_status_advises,
)
def mine(
    project: OpenProject,
    *,
    precision: float | None = None,
    audit: int | None = None,
    anew: bool = False,
    dry_run: bool = False,
    discard: bool = False,
) -> MineReport:
    """Choose silver pairs for training, and queue a sample of them to measure their precision.

    Run it again to see what the raters have found.
    """
    from paraloom import mining

    if discard:
        return mining.discard(project.workspace)
    return mining.mine(project.workspace, precision, audit, anew, dry_run, project.progress)


_FORMAT_LABELS = {
    "jsonl": "JSON Lines",
    "xlsx": "Excel",
    "parquet": "Parquet",
    "msrpc": "As MSRPC",
    "pit": "As PIT-2015",
    "sts": "As the STS Benchmark",
    "tupc": "As TuPC",
}
_FORMATS = Option(
    "Write this too, beside JSON Lines.",
    list[str],
    "Formats, besides JSON Lines",
    flag="format",
    choices={name: Choice(_FORMAT_LABELS.get(name, name.upper())) for name in FORMATS},
)


def _release_summary(done: Done[Release]) -> Report:
    from paraloom_export.release_summary import contents_of, release_grid

    release = done.result
    report: Report = [
        contents_of(release),
        release_grid(release),
        f"This is version {release.version}. Its README.md describes it, and paper/ has the tables and methods.",
    ]
    if done.options["links_only"] and sum(release.unlinked.values()) < release.pairs:
        report.append("Others get the sentences with: paraloom rebuild RELEASE DIR")
    return [*report, *release.notes]


@action(
    "export corpus",
    _release_summary,
    {
        "folder": argument("DIR", Path, is_output=True),
        "formats": _FORMATS,
        "include_flagged": Option("Also pairs with a flag that you have not looked at.", label="Include flagged pairs"),
        "include_unfinished": Option(
            "Also pairs that have only some of their ratings.", label="Include unfinished pairs"
        ),
        "links_only": Option(
            "Each sentence's address and fingerprint in place of its text, for news that you may not pass on.",
            label="Links only",
        ),
        "leave_out_outlets": Option(
            "Keep out pairs with a sentence from this outlet.", list[str], flag="leave_out_outlet", metavar="NAME"
        ),
        "leave_out_reserved": Option("Keep out pairs from pages that reserve text-mining rights."),
        "fresh_splits": Option(
            "Let released pairs change their split. Only if no one relies on an earlier release; the card says so.",
            label="Start the splits afresh",
        ),
    },
    next_step=as_status_advises,
)
def export_corpus(
    project: OpenProject,
    folder: AnyPath,
    *,
    formats: Sequence[str] = (),
    include_flagged: bool = False,
    include_unfinished: bool = False,
    links_only: bool = False,
    leave_out_outlets: Sequence[str] = (),
    leave_out_reserved: bool = False,
    fresh_splits: bool = False,
) -> Release:
    """Write every fully rated pair with its labels, a dataset card, and a report for your paper.

    What is left out here adds to what the settings leave out.
    """
    from paraloom_export.included_pairs import Exclusions
    from paraloom_export.releasing import export_corpus

    workspace = project.workspace
    exclusions = Exclusions.of(workspace.settings.export, leave_out_outlets, leave_out_reserved)
    return export_corpus(
        workspace,
        Path(folder),
        formats,
        flagged=include_flagged,
        unfinished=include_unfinished,
        progress=project.progress,
        links_only=links_only,
        exclusions=exclusions,
        fresh_splits=fresh_splits,
    )


def _rebuild_summary(done: Done[Rebuild]) -> Report:
    from paraloom_export.links_only.rebuilding import rebuild_report

    wrote = f"Wrote {done.result.rebuilt:,} pairs to {Path(done.options['folder'], 'corpus.jsonl')}."
    return [*rebuild_report(done.result), wrote]


@action(
    "rebuild",
    _rebuild_summary,
    {
        "release": argument("RELEASE", Path),
        "folder": argument("DIR", Path),
        "warc": Option("Read this WARC file, or folder of them, and not the web.", list[Path], metavar="PATH"),
        "text": Option("Your own copy of the translations or other versions.", list[Path], metavar="PATH"),
        "columns": COLUMNS,
        "formats": _FORMATS,
        "contact": Option("Your e-mail, so that publishers can reach you.", str, metavar="ADDRESS"),
        "delay": Option("Seconds between two requests to one site. Default: 2.", float, metavar="S"),
        "allow_private": Option("Also fetch addresses on this computer or its private network."),
    },
)
def rebuild(
    release: AnyPath,
    folder: AnyPath,
    *,
    warc: AnyPath | Sequence[AnyPath] = (),
    text: AnyPath | Sequence[AnyPath] = (),
    columns: Columns = None,
    formats: Sequence[str] = (),
    contact: str = "",
    delay: float | None = None,
    allow_private: bool = False,
    progress: Progress = silent,
) -> Rebuild:
    """Get the sentences of a links-only release from their pages or your texts. It needs no project."""
    from paraloom_core.settings import CrawlSettings, overridden
    from paraloom_export.links_only.rebuilding import rebuild_release

    settings = overridden(CrawlSettings(), contact=contact, delay=delay)
    return rebuild_release(
        Path(release), Path(folder), _paths(warc), formats, settings, allow_private, progress, _paths(text), columns
    )


def _paths(given: AnyPath | Sequence[AnyPath]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))


_TABLES = {
    "ratings": Choice("Ratings", "Each rating that counts, with its rater’s name."),
    "history": Choice("History", "Every score that was given, with revisions and the time taken."),
    "flags": Choice("Flags", "What raters reported, with their comments."),
    "candidates": Choice("Candidates", "With their word overlap, whether in the queue or not."),
    "sentences": Choice("Sentences", "Each sentence of each article."),
    "articles": Choice("Articles", "Each article, with its text."),
}


@action(
    "export",
    lambda done: [f"Rows of {done.options['what']}: {done.result:,}."],
    {"what": Option("", str, "Table", choices=_TABLES), "file": argument("FILE", Path, is_output=True)},
    json=file_and_rows,
)
def export_table(project: OpenProject, what: StageTableName, file: AnyPath) -> int:
    """Write this table in the format of the file's extension: .jsonl, .json, .csv, .tsv, .xlsx or .parquet."""
    from paraloom_export.stage_tables import export_table

    return export_table(project.workspace.store, what, Path(file), project.progress)
