"""Reading versions of a text from plain text, subtitles, Word documents and tables."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from paraloom_core import limits
from paraloom_core.errors import file_error, within_memory
from paraloom_core.files import extension, read_text
from paraloom_core.remedies import ChooseColumns
from paraloom_core.tables.headers import ARTICLE_COLUMNS, Vocabulary
from paraloom_core.tables.pair_files import Columns
from paraloom_core.tables.reading import TABLE_EXTENSIONS, Table, read_table, table_of
from paraloom_core.text.languages import Language
from paraloom_core.text.normalizing import clean_line, clean_text
from paraloom_crawler.ingest.dialogue import from_cues
from paraloom_crawler.ingest.prose import from_lines
from paraloom_crawler.ingest.removals import Removals
from paraloom_crawler.ingest.subtitle_files import SUBTITLE_FORMATS, read_cues, subtitle_format
from paraloom_crawler.ingest.word_files import word_paragraphs, word_table

_TEXT_EXTENSIONS = {".txt", ".text", ".docx", *SUBTITLE_FORMATS}
_MAYBE_SUBTITLES = {".json", ".xml"}
_HEAD_BYTES = 4000  # in which those show it

_VERSION_COLUMNS = [f"version{number}" for number in range(1, limits.VERSIONS_IN_A_SET + 1)]
_COLUMNS: Vocabulary = {
    "set": ["set", "setid", *ARTICLE_COLUMNS["story"]],
    **{name: [name] for name in _VERSION_COLUMNS},
}
_LEAST_LETTERS = 0.4  # in a version's cells, as a share of those in the wordiest column


def is_version_file(path: Path) -> bool:
    """Whether a file is of a kind that holds text or subtitles."""
    kind = extension(path)
    if kind in _MAYBE_SUBTITLES:
        with suppress(OSError), path.open("rb") as stream:
            return subtitle_format(path, stream.read(_HEAD_BYTES).decode("utf-8-sig", "ignore")) is not None
    has_pictures = kind == ".sub" and path.with_suffix(".idx").exists()  # VobSub
    return kind in _TEXT_EXTENSIONS and not has_pictures


def is_version_table(path: Path) -> bool:
    """Whether a file is a table, or a Word document with a column for each version."""
    if extension(path) == ".docx":
        with within_memory(path):
            return bool(word_table(path, Removals()))
    return extension(path) in TABLE_EXTENSIONS and not is_version_file(path)


def read_version(path: Path, language: Language, removals: Removals) -> str:
    """Read a version's file as paragraphs, with an empty line between them."""
    if not is_version_file(path) and path.exists():
        problem = "a version must be a .txt or .docx file, or subtitles as text, such as .srt. Save it as one of those."
        raise file_error(path, None, problem)
    with within_memory(path):
        text = _word_text(path, removals) if extension(path) == ".docx" else read_text(path)
        _check_length(path, len(text), text.count("\n"))
        if kind := subtitle_format(path, text):
            paragraphs = from_cues(read_cues(path, text, kind, removals), language, removals)
        else:
            paragraphs = from_lines(clean_text(text).split("\n"), language, removals)
    if not paragraphs:
        raise file_error(path, None, "it has no text. Check that it is the right file.")
    return "\n\n".join(paragraphs)


def _check_length(path: Path, characters: int, lines: int) -> None:
    sizes = ((characters, limits.VERSION_CHARACTERS, "characters"), (lines, limits.VERSION_LINES, "lines"))
    for size, limit, unit in sizes:
        if size > limit:
            raise file_error(path, None, f"a version has over {limit:,} {unit}. Make a set of each part of the text.")


def _word_text(path: Path, removals: Removals) -> str:
    paragraphs = []
    characters = 0
    for paragraph in word_paragraphs(path, removals):
        paragraphs.append(paragraph)
        characters += len(paragraph)
        _check_length(path, characters, len(paragraphs))
    return "\n\n".join(paragraphs)


def read_version_table(
    path: Path, language: Language, chosen: Columns, removals: Removals
) -> tuple[dict[str, dict[str, str]], str]:
    """The versions by their set and their header, and what was understood. Without a column of sets there is one."""
    if extension(path) == ".docx":
        table = table_of(path, word_table(path, removals), _COLUMNS, chosen)
    else:
        table = read_table(path, _COLUMNS, chosen)
    columns = _version_columns(table)
    table.columns = {name: index for name, index in table.columns.items() if name == "set"}
    table.columns |= dict(zip(_VERSION_COLUMNS, columns, strict=False))
    names = [clean_line(table.name(index)) or f"column {index + 1}" for index in columns]
    if len(set(names)) < len(names):
        raise table.error(None, "two versions have the same header. Rename or remove one.")
    rows = defaultdict(list)
    name = path.stem
    for row in table.rows:
        name = clean_line(table.cell(row, "set")) or name  # people name a set only in its first row
        if len(name) > limits.ID_CHARACTERS:
            raise table.error(row[0], f"the name of a set has over {limits.ID_CHARACTERS} characters.")
        rows[name].append([table.cell(row, index) for index in columns])
    sets = {
        name: {
            header: _column_text(path, cells, language, removals) for header, *cells in zip(names, *own, strict=True)
        }
        for name, own in rows.items()
    }
    return sets, table.understood()


def _column_text(path: Path, cells: Iterable[str], language: Language, removals: Removals) -> str:
    text = "\n\n".join(map(clean_line, cells))
    _check_length(path, len(text), text.count("\n"))
    return "\n\n".join(from_lines(text.split("\n"), language, removals))


def _version_columns(table: Table) -> list[int]:
    """The columns of versions: those that the user named, or else those that hold running text."""
    columns = [table.columns[name] for name in _VERSION_COLUMNS if name in table.chosen]
    if not columns:
        letters = {index: _letters(table, index) for index in range(table.width) if index != table.columns.get("set")}
        least = _LEAST_LETTERS * max(letters.values(), default=0)
        columns = [index for index, size in letters.items() if size > least]
    if not 2 <= len(columns) <= limits.VERSIONS_IN_A_SET:
        raise table.error(
            None,
            f"a table needs 2 to {limits.VERSIONS_IN_A_SET} columns of text, one for each version; found "
            f"{len(columns)}. To say which they are, ",
            ChooseColumns({"version1": None, "version2": None}),
        )
    return columns


def _letters(table: Table, index: int) -> float:
    """The mean number of letters in a column's cells. Cells that differ only in their numbers count once."""
    cells = [cell for row in table.rows if (cell := table.cell(row, index))]
    distinct = {"".join(filter(str.isalpha, cell)) for cell in cells if "://" not in cell}
    return sum(map(len, distinct)) / max(len(cells), 1)
