"""Reading an upload: guessing its kind, showing its first rows as they are understood, and importing it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from paraloom.actions.declaring import OpenProject
from paraloom.actions.import_kinds import IMPORT_KINDS, PREVIEW_ROWS, ImportKind
from paraloom.web.upload_storing import Upload
from paraloom.web.wording import for_pages
from paraloom_core import limits
from paraloom_core.errors import ParaloomError
from paraloom_core.files import expecting, extension
from paraloom_core.reports.parts import Report
from paraloom_core.scale import RatingScale
from paraloom_core.tables.headers import ARTICLE_COLUMNS, PAIR_COLUMNS
from paraloom_core.tables.layouts import score_columns
from paraloom_core.tables.pair_files import open_pairs
from paraloom_core.tables.rating_files import lists_of
from paraloom_core.tables.reading import TABLE_EXTENSIONS, Table, read_table
from paraloom_core.text.normalizing import clean_line
from paraloom_core.workspace import Workspace
from paraloom_crawler.ingest.subtitle_files import SUBTITLE_FORMATS
from paraloom_crawler.ingest.version_files import USFM_EXTENSIONS
from paraloom_crawler.ingest.version_tables import REFERENCE_COLUMNS

_CELL_CHARACTERS = 160
_COLUMNS_OFFERED = 200
_ONLY_VERSIONS = {".docx", *USFM_EXTENSIONS, *SUBTITLE_FORMATS}
_PAGES = {".html", ".htm", ".xhtml", ".warc", ".rss", ".atom"}
_PLAIN_TEXT = {".txt", ".text"}


@dataclass
class FirstRows:
    kind: str
    problem: str = ""
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    left_out: Sequence[Sequence[str]] = ()
    columns: dict[str, str] = field(default_factory=dict)  # of the first table: how to choose each, and its name
    as_written: list[list[str]] = field(default_factory=list)  # that table's first rows

    def show(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        """Keep these rows, without the columns that are empty."""
        cells = [list(map(_shortened, row)) for row in rows]
        filled = [index for index in range(len(header)) if any(row[index] for row in cells)]
        self.header = [header[index] for index in filled]
        self.rows = [[row[index] for index in filled] for row in cells]


def first_rows(workspace: Workspace, upload: Upload, kind: str = "", **options: Any) -> FirstRows:
    """Preview an upload, and store nothing. With no `kind`, the likeliest is taken."""
    files = upload.files
    with upload.entered(), expecting(workspace.language.code_pages):
        tables = [file for file in files if extension(file) in TABLE_EXTENSIONS]
        table = _opened(tables[0] if tables else files[0], kind)
        found = FirstRows(kind or _likeliest_kind(files, table, workspace.settings.rating.rating_scale))
        if table:
            _describe(table, found)
        chosen = IMPORT_KINDS[found.kind]
        reading = {name: value for name, value in options.items() if name in chosen.reading_options}
        try:
            preview = chosen.preview(workspace, _paths_for(chosen, files, options), **reading)
            found.show(preview.header, preview.rows)
            found.notes = list(map(for_pages, preview.notes))
            found.warnings = list(map(for_pages, preview.warnings))
            found.left_out = preview.left_out
        except ParaloomError as error:
            found.problem = for_pages(error)
    return found


def import_upload(project: OpenProject, upload: Upload, kind: str, **options: Any) -> Report:
    """Import an upload, as the command would import its files."""
    chosen = IMPORT_KINDS[kind]
    paths = _paths_for(chosen, upload.files, options)
    given = {"file": paths[0]} if chosen.takes_one_file else {"paths": paths}
    with upload.entered():
        return chosen.action.perform(project, {**options, **given}).summary


def _paths_for(kind: ImportKind, files: list[Path], options: dict[str, Any]) -> list[Path]:
    """Name an upload's files as one would name them to the command."""
    if kind.takes_one_file and len(files) > 1:
        raise ParaloomError(f"{kind.title} come from one file, and here are {len(files):,}. Upload it alone.")
    folders = list(dict.fromkeys(file.parent for file in files if file.parent != Path()))
    if kind.takes_folders and folders:
        return folders if options.get("by_name") else [Path()]
    return files


def _opened(file: Path, kind: str) -> Table | None:
    """Open the file as a table, if it is one. Unless its name says so, it must hold pairs."""
    ending, plain = extension(file), None
    if ending in TABLE_EXTENSIONS:
        with suppress(ParaloomError):
            plain = read_table(file, ARTICLE_COLUMNS)
    is_text = ending in _PAGES | _ONLY_VERSIONS or (ending in _PLAIN_TEXT and not _is_tabbed(file))
    has_articles = plain and "text" in plain.columns and "sentence1" not in plain.unread_columns(PAIR_COLUMNS)
    if kind in ("articles", "versions") or (not kind and (is_text or has_articles)):
        return plain
    with suppress(ParaloomError):
        pairs = open_pairs(file, None)
        if kind or pairs.has_text or (plain and "annotator" in pairs.columns):
            return pairs
    return plain


def _is_tabbed(file: Path) -> bool:
    """Tell a table from prose, which has commas too, but no tabs."""
    with file.open("rb") as stream:
        return b"\t" in stream.read(limits.SENTENCE_CHARACTERS)


def _likeliest_kind(files: list[Path], table: Table | None, scale: RatingScale) -> str:
    if table:
        if table.has_text or "annotator" in table.columns:
            is_rated = "annotator" in table.columns or score_columns(table, scale) or lists_of(table, "score")
            return "ratings" if is_rated else "pairs"
        return "versions" if "verse" in table.unread_columns(REFERENCE_COLUMNS) else "articles"
    if _ONLY_VERSIONS & set(map(extension, files)):
        return "versions"
    side_by_side = Counter(file.parent for file in files).values()
    are_texts = all(extension(file) in _PLAIN_TEXT for file in files)
    return "versions" if are_texts and all(2 <= size <= 4 for size in side_by_side) else "articles"


def _describe(table: Table, found: FirstRows) -> None:
    """Note its columns. One is chosen by its header, which may stand elsewhere in the next file, or by its number."""
    names = [table.name(index) for index in range(min(table.width, _COLUMNS_OFFERED))]
    for index, name in enumerate(names):
        tells = table.header and name and names.count(name) == 1 and "," not in name and name == _shortened(name)
        found.columns[name if tells else str(index + 1)] = _shortened(name) or f"column {index + 1}"
    found.as_written = [list(map(_shortened, cells[: len(names)])) for _, cells in table.rows[:PREVIEW_ROWS]]


def _shortened(value: object) -> str:
    text = "" if value is None else clean_line(str(value)[: 2 * _CELL_CHARACTERS])
    return text if len(text) <= _CELL_CHARACTERS else text[:_CELL_CHARACTERS] + "…"
