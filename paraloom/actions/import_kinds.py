"""The kinds of import. For each: the action that stores it, and the preview that shows how it would be read.

A kind in `IMPORT_KINDS` has its command, and its place on the page for uploads.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from paraloom.actions.declaring import (
    COLUMNS,
    SCHEDULER,
    Action,
    Choice,
    Done,
    OpenProject,
    Option,
    action,
    argument,
    as_status_advises,
)
from paraloom_core.errors import ParaloomError
from paraloom_core.files import AnyPath
from paraloom_core.progress import silent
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

Columns = Mapping[str, str] | None

PREVIEW_ROWS = 5
_LINES_SHOWN = 10

_PATHS = argument("PATH...", list[Path])
RATERS_IN_ROWS = Option(
    "Whether each rater has a row or a column, where the file does not show it.",
    label="Layout",
    flag="raters_in_rows/raters_in_columns",
    choices={False: Choice("A column for each rater"), True: Choice("A row for each rater")},
)


class Preview(NamedTuple):
    """The first rows of some files, as an import would understand them."""

    header: list[str]
    rows: Sequence[Sequence[object]]
    notes: list[str]
    warnings: Sequence[str] = ()  # of columns that may have been missed
    left_out: Sequence[Sequence[str]] = ()  # by cleaning: each reason, its count and its examples


@dataclass(frozen=True)
class ImportKind:
    action: Action[Any, Any]  # reads the files and stores them
    preview: Callable[..., Preview]  # takes the workspace, the paths, and by name the options that bear on reading
    title: str
    hint: str
    columns: dict[str, str]  # those that the owner can choose: the name of each, and its label
    column_lists: tuple[str, ...] = ()  # the names that take several columns
    takes_folders: bool = False

    @property
    def name(self) -> str:
        return self.action.name.removeprefix("import ")

    @property
    def takes_one_file(self) -> bool:
        return "file" in self.action.options

    @property
    def reading_options(self) -> list[str]:
        """The options that change how the files are read, and so the preview."""
        return [
            name
            for name in inspect.signature(self.preview).parameters
            if name in self.action.options and name != "paths"
        ]


def _files(paths: Sequence[AnyPath]) -> list[Path]:
    if not paths:
        raise ParaloomError("Name at least one file to import.")
    return list(map(Path, paths))


def _as_read(columns: Sequence[str]) -> list[str]:
    return [f"Read {each}" for each in columns]


def _texts_summary(read: ArticleImport | VersionImport, added: str) -> Report:
    skipped = [f"Skipped: {counted(read.skipped)}."] if read.skipped else []
    return [*_as_read(read.columns[:_LINES_SHOWN]), added, *skipped, *read.notes[:_LINES_SHOWN]]


# Articles


def _articles_summary(done: Done[ArticleImport]) -> Report:
    read = done.result
    corrected = f" Corrected: {read.corrected:,}." if read.corrected else ""
    lines = _texts_summary(
        read, f"New articles: {read.added:,}, of which copies of another: {read.copies:,}.{corrected}"
    )
    if read.missed:
        again = "Importing the file again with the right columns corrects its articles."
        lines += [Heading("Check the columns"), *read.missed[:_LINES_SHOWN], again]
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


def _preview_articles(
    workspace: Workspace, paths: list[Path], date_order: Literal["dmy", "mdy"] | None = None, columns: Columns = None
) -> Preview:
    from paraloom_crawler.ingest.cleaning import unescaped
    from paraloom_crawler.ingest.importing import first_articles

    articles, read = first_articles(workspace, paths, date_order, columns, PREVIEW_ROWS)
    rows = [
        ["", f"Left out: {each}", "", "", ""]
        if isinstance(each, str)
        else [unescaped(each.title or ""), unescaped(each.text), each.outlet, each.date, each.section]
        for each in articles
    ]
    notes = [*_as_read(read.columns), *read.notes]
    return Preview(["Title", "Text", "Outlet", "Date", "Section"], rows, notes, read.missed)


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


def _preview_versions(
    workspace: Workspace, paths: list[Path], name: str | None = None, by_name: bool = False, columns: Columns = None
) -> Preview:
    from paraloom_crawler.ingest.version_sets import VersionImport, read_sets

    read = VersionImport()
    sets = read_sets(workspace, paths, name, by_name, columns, read, silent)
    rows = [[name or each.name, version.name, version.text] for each in sets for version in each.versions]
    sizes = f"Sets: {len(sets):,}. Versions: {len(rows):,}."
    notes = [*_as_read(read.columns), sizes, *read.notes[:_LINES_SHOWN]]
    return Preview(["Set", "Version", "Text"], rows[: PREVIEW_ROWS + 1], notes, left_out=read.left_out.rows())


# Pairs: candidates, pairs to rate, and ratings


def _previewing_pairs(file: PairFile) -> Preview:
    rows = [
        [pair.id, pair.sentence1, pair.sentence2, ", ".join(f"{name}: {score}" for name, score in pair.scores.items())]
        for pair in file.pairs[:PREVIEW_ROWS]
    ]
    notes = [f"Read {file.path.name}: {file.understood}", f"Pairs in it: {len(file.pairs):,}.", *file.notes]
    return Preview(["Id", "First sentence", "Second sentence", "Ratings"], rows, notes)


def _candidates_summary(done: Done[CandidateImport]) -> Report:
    read = done.result
    removed = f" Removed: {read.removed:,}." if read.removed else ""
    return [
        *_as_read(read.columns),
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


def _preview_candidates(workspace: Workspace, paths: list[Path], columns: Columns = None) -> Preview:
    from paraloom_core.tables.imported_files import read_candidates

    return _previewing_pairs(read_candidates(paths[0], columns))


def _pairs_summary(done: Done[PairImport]) -> Report:
    read = done.result
    report: Report = [*_as_read(read.columns), f"New pairs: {read.pairs_added:,}. Already there: {read.pairs_known:,}."]
    if read.ratings_added or read.ratings_known or read.ratings_replaced:
        replaced = f" Replaced: {read.ratings_replaced:,}." if read.ratings_replaced else ""
        report.append(f"New ratings: {read.ratings_added:,}. Already there: {read.ratings_known:,}.{replaced}")
    return [*report, *read.notes]


@action("import pairs", _pairs_summary, {"paths": _PATHS, "columns": COLUMNS}, next_step=as_status_advises)
def import_pairs(project: OpenProject, *paths: AnyPath, columns: Columns = None) -> PairImport:
    """Put pairs into the rating queue: sentence1, sentence2, optionally id."""
    from paraloom_annotate.pair_import import import_pairs

    files = [_read_pairs(project.workspace, path, columns) for path in _files(paths)]
    return import_pairs(project.workspace, files, project.progress)


def _read_pairs(workspace: Workspace, path: Path, columns: Columns) -> PairFile:
    from paraloom_core.tables.imported_files import read_pairs_to_rate

    return read_pairs_to_rate(path, columns, workspace.settings.rating.rating_scale)


def _preview_pairs(workspace: Workspace, paths: list[Path], columns: Columns = None) -> Preview:
    return _previewing_pairs(_read_pairs(workspace, paths[0], columns))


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


def _preview_ratings(
    workspace: Workspace,
    paths: list[Path],
    columns: Columns = None,
    raters_in_rows: bool | None = None,
    file_per_rater: bool = False,
) -> Preview:
    from paraloom_core.tables.imported_files import read_rated_pairs

    scale = workspace.settings.rating.rating_scale
    return _previewing_pairs(read_rated_pairs(paths[0], columns, scale, raters_in_rows, file_per_rater))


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

    items = _read_gold(workspace, file, columns)
    with workspace.store.writing() as connection:
        replace_gold_items(connection, kind, items)
    return len(items)


def _read_gold(workspace: Workspace, path: Path, columns: Columns) -> list[tuple[Pair, int, str]]:
    from paraloom_core.tables.rating_files import read_gold_items

    return read_gold_items(path, columns, workspace.settings.rating.rating_scale)


def _preview_gold(workspace: Workspace, paths: list[Path], columns: Columns = None) -> Preview:
    items = _read_gold(workspace, paths[0], columns)
    rows = [[pair.sentence1, pair.sentence2, score, comment] for pair, score, comment in items[:PREVIEW_ROWS]]
    header = ["First sentence", "Second sentence", "Right score", "Comment"]
    return Preview(header, rows, [f"Pairs in {paths[0].name}: {len(items):,}."])


_SENTENCES = {"sentence1": "First sentence", "sentence2": "Second sentence"}
_PAIRS = _SENTENCES | {"id": "Id", "story": "Story", "split": "Split"}
_ARTICLES = ("text", "title", "lead", "outlet", "date", "url", "section", "story")

_KINDS = (
    ImportKind(
        import_articles,
        _preview_articles,
        "Articles",
        "A table with a row for each, text files, saved web pages, feeds or WARC archives.",
        {name: "Address" if name == "url" else name.capitalize() for name in _ARTICLES},
        takes_folders=True,
    ),
    ImportKind(
        import_versions,
        _preview_versions,
        "Versions of one text",
        "Translations or subtitles: .txt, .docx, .srt, .vtt or .ass files, a folder for each set, or a table.",
        {"set": "Set", "book": "Book", "chapter": "Chapter", "verse": "Verse"}
        | {f"version{number}": f"Version {number}" for number in range(1, 7)},
        takes_folders=True,
    ),
    ImportKind(
        import_pairs,
        _preview_pairs,
        "Pairs to rate",
        "A table of two sentences. They all go into the rating queue.",
        _PAIRS,
        ("ignore",),
    ),
    ImportKind(
        import_candidates,
        _preview_candidates,
        "Candidate pairs",
        "A table of two sentences, from which you draw some to be rated.",
        _PAIRS,
        ("ignore",),
    ),
    ImportKind(
        import_ratings,
        _preview_ratings,
        "Ratings",
        "A row for each rating or a column for each rater, or a workbook that a rater has filled in.",
        _PAIRS | {"annotator": "Rater", "score": "Score"},
        ("raters", "ignore"),
    ),
    ImportKind(
        import_practice,
        _preview_gold,
        "Practice pairs",
        "Two sentences, the right score and a comment. They replace any earlier ones.",
        _SENTENCES | {"score": "Score", "comment": "Comment"},
    ),
    ImportKind(
        import_checks,
        _preview_gold,
        "Check pairs",
        "Two sentences and the right score. They replace any earlier ones.",
        _SENTENCES | {"score": "Score"},
    ),
)
IMPORT_KINDS = {kind.name: kind for kind in _KINDS}
COLUMN_LABELS = {name: label for kind in _KINDS for name, label in kind.columns.items()} | {
    "raters": "Raters’ columns",
    "ignore": "Columns to leave out",
}
