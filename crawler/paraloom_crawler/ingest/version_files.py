"""Reading versions of a text from plain text, subtitles, Word documents and tables."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from paraloom_core import limits
from paraloom_core.errors import file_error, quoted, within_memory
from paraloom_core.files import extension, read_text
from paraloom_core.remedies import ChooseColumns
from paraloom_core.tables.delimited import lines_of
from paraloom_core.tables.headers import ARTICLE_COLUMNS, Vocabulary
from paraloom_core.tables.pair_files import Columns
from paraloom_core.tables.reading import Table, read_table
from paraloom_core.text.languages import Language
from paraloom_core.text.normalizing import clean_line, clean_text
from paraloom_crawler.ingest.dialogue import Cue, from_cues, from_lines
from paraloom_crawler.ingest.word_files import word_paragraphs

TEXT_EXTENSIONS = {".txt", ".text", ".srt", ".vtt", ".docx"}

_VERSION_COLUMNS = [f"version{number}" for number in range(1, limits.VERSIONS_IN_A_SET + 1)]
_COLUMNS: Vocabulary = {
    "set": ["set", "setid", *ARTICLE_COLUMNS["story"]],
    **{name: [name] for name in _VERSION_COLUMNS},
}
_LEAST_LETTERS = 0.4  # in a version's cells, as a share of those in the wordiest column

_HEAD_CHARACTERS = 1000  # in which subtitles have their first cue

_TIMES = re.compile(r"\s*(?:\d+ +)?(?:\d+:)?\d\d?:\d\d?[.,:]\d{1,3}\s*-+>\s*(?:\d+:)?\d\d?:\d\d?[.,:]\d{1,3}")
_TIME_IN_CUE = re.compile(r"<[\d:.]+>")


def read_version(path: Path, language: Language) -> str:
    """Read a version's file as paragraphs, with an empty line between them."""
    kind = extension(path)
    if kind not in TEXT_EXTENSIONS and path.exists():
        raise file_error(path, None, "a version must be a .txt, .srt, .vtt or .docx file. Save it as one of those.")
    with within_memory(path):
        text = _word_text(path) if kind == ".docx" else read_text(path)
        _check_length(path, len(text), text.count("\n"))
        if kind in (".srt", ".vtt") or any(map(_TIMES.match, text[:_HEAD_CHARACTERS].splitlines())):
            paragraphs = from_cues(_cues(path, text), language)
        else:
            paragraphs = from_lines(clean_text(text).split("\n"), language)
    if not paragraphs:
        raise file_error(path, None, "it has no text. Check that it is the right file.")
    return "\n\n".join(paragraphs)


def _check_length(path: Path, characters: int, lines: int) -> None:
    sizes = ((characters, limits.VERSION_CHARACTERS, "characters"), (lines, limits.VERSION_LINES, "lines"))
    for size, limit, unit in sizes:
        if size > limit:
            raise file_error(path, None, f"a version has over {limit:,} {unit}. Make a set of each part of the text.")


def _cues(path: Path, text: str) -> list[Cue]:
    """Read subtitle cues.

    Their times are checked first: pysubs2 would take a line of times that it cannot read for part of the cue before.
    """
    from pysubs2 import SSAFile
    from pysubs2.formats.subrip import SubripFormat
    from pysubs2.formats.webvtt import WebVTTFormat

    is_vtt = extension(path) == ".vtt" or text.lstrip().startswith("WEBVTT")
    kind = "vtt" if is_vtt else "srt"
    time = (WebVTTFormat if is_vtt else SubripFormat).TIMESTAMP
    lines = [clean_line(_TIME_IN_CUE.sub("", line)) for line in lines_of(text)]
    for number, line in enumerate(lines, 1):
        if re.search(r"\d:\d.{0,20}-->|-->.{0,20}\d:\d", line) and len(time.findall(line)) != 2:
            example = "00:01:02.500 --> 00:01:04.000" if is_vtt else "00:01:02,500 --> 00:01:04,000"
            raise file_error(path, number, f"{quoted(line)} are no times of a cue. Write them like {example}.")
    events = SSAFile.from_string("\n".join(lines), kind, keep_html_tags=True)
    if not events:
        raise file_error(path, None, "it has no subtitle cues. If it is plain text, give it a name that ends in .txt.")
    # In WebVTT an empty line ends the cue. Notes, styles and the next cue's name may follow.
    texts = (event.text.partition(r"\N\N")[0] if is_vtt else event.text for event in events)
    return [
        Cue(event.start, event.end, text.replace(r"\N", "\n").replace(r"\h", " "))
        for event, text in zip(events, texts, strict=True)
    ]


def _word_text(path: Path) -> str:
    paragraphs = []
    characters = 0
    for paragraph in word_paragraphs(path):
        paragraphs.append(paragraph)
        characters += len(paragraph)
        _check_length(path, characters, len(paragraphs))
    return "\n\n".join(paragraphs)


def read_version_table(path: Path, language: Language, chosen: Columns) -> tuple[dict[str, dict[str, str]], str]:
    """The versions by their set and their header, and what was understood. Without a column of sets there is one."""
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
        name: {header: _column_text(path, cells, language) for header, *cells in zip(names, *own, strict=True)}
        for name, own in rows.items()
    }
    return sets, table.understood()


def _column_text(path: Path, cells: Iterable[str], language: Language) -> str:
    text = "\n\n".join(map(clean_line, cells))
    _check_length(path, len(text), text.count("\n"))
    return "\n\n".join(from_lines(text.split("\n"), language))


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
