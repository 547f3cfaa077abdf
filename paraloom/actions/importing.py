"""Importing files: articles, versions of a text, candidates, pairs, ratings, and practice and check pairs."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from paraloom.actions.declaring import (
    COLUMNS,
    RATERS_IN_ROWS,
    SCHEDULER,
    Choice,
    Columns,
    Done,
    OpenProject,
    Option,
    action,
    argument,
    as_status_advises,
)
from paraloom_core.errors import ParaloomError
from paraloom_core.files import AnyPath
from paraloom_core.remedies import Message, SettingName
from paraloom_core.reports.parts import Grid, Heading, Report, counted

if TYPE_CHECKING:
    from paraloom_align.candidate_import import CandidateImport
    from paraloom_annotate.pair_import import PairImport
    from paraloom_core.records import Pair
    from paraloom_core.tables.pair_files import PairFile
    from paraloom_core.workspace import Workspace
    from paraloom_crawler.ingest.importing import ArticleImport
    from paraloom_crawler.ingest.version_sets import VersionImport

LINES_SHOWN = 10

_PATHS = argument("PATH...", list[Path])


def _files(paths: Sequence[AnyPath]) -> list[Path]:
    if not paths:
        raise ParaloomError("Name at least one file to import.")
    return list(map(Path, paths))


def as_read(columns: Sequence[str]) -> list[str]:
    return [f"Read {each}" for each in columns]


def _texts_summary(read: ArticleImport | VersionImport, added: str) -> Report:
    skipped = [f"Skipped: {counted(read.skipped)}."] if read.skipped else []
    return [*as_read(read.columns[:LINES_SHOWN]), added, *skipped, *read.notes[:LINES_SHOWN]]


# Articles


def _articles_summary(done: Done[ArticleImport]) -> Report:
    read = done.result
    corrected = f" Corrected: {read.corrected:,}." if read.corrected else ""
    lines = _texts_summary(
        read, f"New articles: {read.added:,}, of which copies of another: {read.copies:,}.{corrected}"
    )
    if read.missed:
        again = "Importing the file again with the right columns corrects its articles."
        lines += [Heading("Check the columns"), *read.missed[:LINES_SHOWN], again]
    return lines


@action(
    "import articles",
    _articles_summary,
    {
        "paths": _PATHS,
        "date_order": Option(
            "How to read dates such as 03/04/2018.",
            str,
            "Order of dates",
            choices={"dmy": Choice("Day first: 25/03/2018"), "mdy": Choice("Month first: 03/25/2018")},
        ),
        "scheduler": SCHEDULER,
        "columns": COLUMNS,
    },
    next_step=as_status_advises,
)
def import_articles(
    project: OpenProject,
    *paths: AnyPath,
    date_order: Literal["dmy", "mdy"] | None = None,
    columns: Columns = None,
    scheduler: str | None = None,
) -> ArticleImport:
    """Add articles from tables, text files, saved pages, WARC files or folders.

    A table has a column named text, and optionally title, url, outlet, date, section and story.
    """
    from paraloom_core.concurrency import Workers
    from paraloom_crawler.ingest.importing import import_articles

    with Workers(scheduler, project.progress) as workers:
        return import_articles(project.workspace, _files(paths), date_order, columns, workers, project.progress)


# Versions of one text


def _versions_summary(done: Done[VersionImport]) -> Report:
    read = done.result
    added = f"New versions: {read.added:,}. Sets that they are in: {read.sets:,}."
    left_out = Grid(["Left out", "Times", "Examples"], read.left_out.rows(), figures=(1,))
    return _texts_summary(read, added) + ([left_out] if left_out.rows else [])


@action(
    "import versions",
    _versions_summary,
    {
        "paths": _PATHS,
        "name": Option("To add to an earlier set, give its name.", str, "Name of the set", flag="set", metavar="NAME"),
        "by_name": Option("Each folder is one version, and files of the same name make a set.", label="Sets by name"),
        "columns": COLUMNS,
    },
    next_step=as_status_advises,
)
def import_versions(
    project: OpenProject, *paths: AnyPath, name: str | None = None, by_name: bool = False, columns: Columns = None
) -> VersionImport:
    """Add translations, subtitle tracks or retellings of one text.

    The subtitles, .txt and .docx files that you name are one set of versions, unless they tell different texts. In a
    folder, the files of each subfolder are a set.

    A table has a column for each version, and optionally one named set; or each version has a table of its own.
    Rows, and lines that begin with references such as 1:2, are paired as they stand.
    """
    from paraloom_crawler.ingest.version_sets import import_versions

    return import_versions(project.workspace, _files(paths), name, by_name, columns, project.progress)


# Pairs: candidates, pairs to rate, and ratings


def _candidates_summary(done: Done[CandidateImport]) -> Report:
    read = done.result
    removed = f" Removed: {read.removed:,}." if read.removed else ""
    return [
        *as_read(read.columns),
        f"New candidate pairs: {read.added:,}. Already there: {read.known:,}.{removed} In all: {read.candidates:,}.",
        *read.notes,
    ]


@action(
    "import candidates",
    _candidates_summary,
    {
        "paths": _PATHS,
        "replace": Option("Remove other imported candidates, unless they are in the queue.", label="Replace"),
        "columns": COLUMNS,
    },
    next_step=as_status_advises,
)
def import_candidates(
    project: OpenProject, *paths: AnyPath, replace: bool = False, columns: Columns = None
) -> CandidateImport:
    """Add pairs that were made elsewhere, to be filtered and selected.

    A table has sentence1 and sentence2, and optionally id, story, split and further columns for the release.
    """
    from paraloom_align.candidate_import import import_candidates
    from paraloom_core.tables.imported_files import read_candidates

    files = [read_candidates(path, columns) for path in _files(paths)]
    return import_candidates(project.workspace, files, replace, project.progress)


def _pairs_summary(done: Done[PairImport]) -> Report:
    read = done.result
    report: Report = [*as_read(read.columns), f"New pairs: {read.pairs_added:,}. Already there: {read.pairs_known:,}."]
    if read.ratings_added or read.ratings_known or read.ratings_replaced:
        replaced = f" Replaced: {read.ratings_replaced:,}." if read.ratings_replaced else ""
        report.append(f"New ratings: {read.ratings_added:,}. Already there: {read.ratings_known:,}.{replaced}")
    return [*report, *read.notes]


@action("import pairs", _pairs_summary, {"paths": _PATHS, "columns": COLUMNS}, next_step=as_status_advises)
def import_pairs(project: OpenProject, *paths: AnyPath, columns: Columns = None) -> PairImport:
    """Put pairs into the rating queue: sentence1, sentence2, optionally id."""
    from paraloom_annotate.pair_import import import_pairs

    files = [read_pairs(project.workspace, path, columns) for path in _files(paths)]
    return import_pairs(project.workspace, files, project.progress)


def read_pairs(workspace: Workspace, path: Path, columns: Columns) -> PairFile:
    from paraloom_core.tables.imported_files import read_pairs_to_rate

    return read_pairs_to_rate(path, columns, workspace.settings.rating.rating_scale)


@action(
    "import ratings",
    _pairs_summary,
    {
        "paths": _PATHS,
        "replace": Option("Let the file's scores win over stored ones, which stay on record.", label="Replace"),
        "simulated": Option(
            "Mark the file's new raters as not being people. Every report then says so.", label="Simulated"
        ),
        "raters_in_rows": RATERS_IN_ROWS,
        "file_per_rater": Option("Each file is one person's, who gets its name.", label="A file for each rater"),
        "columns": COLUMNS,
    },
    next_step=as_status_advises,
)
def import_ratings(
    project: OpenProject,
    *paths: AnyPath,
    replace: bool = False,
    simulated: bool = False,
    columns: Columns = None,
    raters_in_rows: bool | None = None,
    file_per_rater: bool = False,
) -> PairImport:
    """Add ratings, and their pairs if those are new.

    A table has a row for each rating, or a column or a row for each rater.
    """
    from paraloom_annotate.pair_import import import_pairs
    from paraloom_annotate.study.consent import unrecorded_consent_notes
    from paraloom_core.tables.imported_files import read_rated_pairs

    scale = project.workspace.settings.rating.rating_scale
    files = [read_rated_pairs(path, columns, scale, raters_in_rows, file_per_rater) for path in _files(paths)]
    imported = import_pairs(project.workspace, files, project.progress, replace, simulated)
    if not simulated:
        imported.notes += unrecorded_consent_notes(project.workspace)
    return imported


# Gold items

_GOLD_OPTIONS = {"file": argument("FILE", Path), "columns": COLUMNS}


@action(
    "import practice",
    lambda done: [f"Practice pairs: {done.result:,}. Raters who have not begun will get them."],
    _GOLD_OPTIONS,
    json=lambda done: {"pairs": done.result},
)
def import_practice(project: OpenProject, file: AnyPath, *, columns: Columns = None) -> int:
    """Set the practice pairs, in place of any earlier ones: sentence1, sentence2, score, optionally comment."""
    return _replace_gold(project.workspace, "practice", Path(file), columns)


@action(
    "import checks",
    lambda done: [
        Message(f"Check pairs: {done.result:,}. The setting ", SettingName("rating.check_every"), " says how often.")
    ],
    _GOLD_OPTIONS,
    json=lambda done: {"pairs": done.result},
)
def import_checks(project: OpenProject, file: AnyPath, *, columns: Columns = None) -> int:
    """Set the hidden check pairs, in place of any earlier ones: sentence1, sentence2, score."""
    return _replace_gold(project.workspace, "check", Path(file), columns)


def _replace_gold(workspace: Workspace, kind: Literal["practice", "check"], file: Path, columns: Columns) -> int:
    from paraloom_annotate.assignment.control_items import replace_gold_items

    items = read_gold(workspace, file, columns)
    with workspace.store.writing() as connection:
        replace_gold_items(connection, kind, items)
    return len(items)


def read_gold(workspace: Workspace, path: Path, columns: Columns) -> list[tuple[Pair, int, str]]:
    from paraloom_core.tables.rating_files import read_gold_items

    return read_gold_items(path, columns, workspace.settings.rating.rating_scale)
