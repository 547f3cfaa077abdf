"""The kinds of import. Each has its action, and a preview that shows how some files would be read.

A kind in `IMPORT_KINDS` has its command, and its place on the page for uploads.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from paraloom.actions import importing
from paraloom.actions.declaring import Action, Columns
from paraloom.actions.importing import LINES_SHOWN, as_read, read_gold, read_pairs
from paraloom_core.progress import silent

if TYPE_CHECKING:
    from paraloom_core.tables.pair_files import PairFile
    from paraloom_core.workspace import Workspace

PREVIEW_ROWS = 5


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
    notes = [*as_read(read.columns), *read.notes]
    return Preview(["Title", "Text", "Outlet", "Date", "Section"], rows, notes, read.missed)


def _preview_versions(
    workspace: Workspace, paths: list[Path], name: str | None = None, by_name: bool = False, columns: Columns = None
) -> Preview:
    from paraloom_crawler.ingest.version_sets import VersionImport, read_sets

    read = VersionImport()
    sets = read_sets(workspace, paths, name, by_name, columns, read, silent)
    rows = [[name or each.name, version.name, version.text] for each in sets for version in each.versions]
    sizes = f"Sets: {len(sets):,}. Versions: {len(rows):,}."
    notes = [*as_read(read.columns), sizes, *read.notes[:LINES_SHOWN]]
    return Preview(["Set", "Version", "Text"], rows[: PREVIEW_ROWS + 1], notes, left_out=read.left_out.rows())


def _previewing_pairs(file: PairFile) -> Preview:
    rows = [
        [pair.id, pair.sentence1, pair.sentence2, ", ".join(f"{name}: {score}" for name, score in pair.scores.items())]
        for pair in file.pairs[:PREVIEW_ROWS]
    ]
    notes = [f"Read {file.path.name}: {file.understood}", f"Pairs in it: {len(file.pairs):,}.", *file.notes]
    return Preview(["Id", "First sentence", "Second sentence", "Ratings"], rows, notes)


def _preview_candidates(workspace: Workspace, paths: list[Path], columns: Columns = None) -> Preview:
    from paraloom_core.tables.imported_files import read_candidates

    return _previewing_pairs(read_candidates(paths[0], columns))


def _preview_pairs(workspace: Workspace, paths: list[Path], columns: Columns = None) -> Preview:
    return _previewing_pairs(read_pairs(workspace, paths[0], columns))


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


def _preview_gold(workspace: Workspace, paths: list[Path], columns: Columns = None) -> Preview:
    items = read_gold(workspace, paths[0], columns)
    rows = [[pair.sentence1, pair.sentence2, score, comment] for pair, score, comment in items[:PREVIEW_ROWS]]
    header = ["First sentence", "Second sentence", "Right score", "Comment"]
    return Preview(header, rows, [f"Pairs in {paths[0].name}: {len(items):,}."])


_SENTENCES = {"sentence1": "First sentence", "sentence2": "Second sentence"}
_PAIRS = _SENTENCES | {"id": "Id", "story": "Story", "split": "Split"}
_ARTICLES = ("text", "title", "lead", "outlet", "date", "url", "section", "story")

_KINDS = (
    ImportKind(
        importing.import_articles,
        _preview_articles,
        "Articles",
        "A table with a row for each, text files, saved web pages, feeds or WARC archives.",
        {name: "Address" if name == "url" else name.capitalize() for name in _ARTICLES},
        takes_folders=True,
    ),
    ImportKind(
        importing.import_versions,
        _preview_versions,
        "Versions of one text",
        "Translations or subtitles: .txt, .docx, .srt, .vtt or .ass files, a folder for each set, or a table.",
        {"set": "Set", "book": "Book", "chapter": "Chapter", "verse": "Verse"}
        | {f"version{number}": f"Version {number}" for number in range(1, 7)},
        takes_folders=True,
    ),
    ImportKind(
        importing.import_pairs,
        _preview_pairs,
        "Pairs to rate",
        "A table of two sentences. They all go into the rating queue.",
        _PAIRS,
        ("ignore",),
    ),
    ImportKind(
        importing.import_candidates,
        _preview_candidates,
        "Candidate pairs",
        "A table of two sentences, from which you draw some to be rated.",
        _PAIRS,
        ("ignore",),
    ),
    ImportKind(
        importing.import_ratings,
        _preview_ratings,
        "Ratings",
        "A row for each rating or a column for each rater, or a workbook that a rater has filled in.",
        _PAIRS | {"annotator": "Rater", "score": "Score"},
        ("raters", "ignore"),
    ),
    ImportKind(
        importing.import_practice,
        _preview_gold,
        "Practice pairs",
        "Two sentences, the right score and a comment. They replace any earlier ones.",
        _SENTENCES | {"score": "Score", "comment": "Comment"},
    ),
    ImportKind(
        importing.import_checks,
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
