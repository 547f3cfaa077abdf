"""CSV and TSV: which separator a file uses, and whether its quotes are syntax or text."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from paraloom_core import limits
from paraloom_core.errors import ParaloomError, file_error
from paraloom_core.files import extension
from paraloom_core.tables.headers import Vocabulary, find_columns

Record = tuple[int, list[str]]
"""A line number and the cells that start on that line."""

_SEPARATORS = "\t;|,"  # the comma last: it is also punctuation and a decimal mark
_ROWS_SAMPLED = 100
_QUOTED = re.compile(r'"[^"]*(?:""[^"]*)*"')
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_GUARDED = re.compile(r"'+[=+\-@\t\r]")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def guard_formula(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run. Reading takes it off again."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def read_delimited(path: Path, text: str, vocabulary: Vocabulary) -> list[Record]:
    """Split a text into its rows that are not empty. The vocabulary helps to find the separator."""
    csv.field_size_limit(limits.FILE_BYTES)
    separator = _separator(path, text, vocabulary)
    for number, line in enumerate(islice(lines_of(text), limits.HEADER_SEARCH_ROWS), 1):
        if line.count(separator) >= limits.CSV_COLUMNS and _QUOTED.sub("", line).count(separator) >= limits.CSV_COLUMNS:
            raise file_error(path, number, f"there are over {limits.CSV_COLUMNS:,} columns. Give each rating a row.")
    records = _tab_separated(path, text) if separator == "\t" else _parse(path, text, separator)
    if extension(path) not in (".csv", ".tsv") or not _GUARDED.search(text):
        return list(records)
    return [(line, [cell[1:] if _GUARDED.match(cell) else cell for cell in cells]) for line, cells in records]


def lines_of(text: str) -> Iterator[str]:
    """Yield the lines with their ends, with no copy of the whole text. Only CR and LF end a line."""
    return (line[0] for line in _LINE.finditer(text))


class _Fit(NamedTuple):
    """How well a separator suits a file, the weightiest sign first."""

    known_columns: int
    regular_share: float  # of the rows that have the commonest number of cells
    is_default: bool


def _separator(path: Path, text: str, vocabulary: Vocabulary) -> str:
    fits = {separator: _fit(path, text[: limits.MIB], separator, vocabulary) for separator in _SEPARATORS}
    if all(fit.known_columns == 1 for fit in fits.values()):
        return "\t"  # a lone named column has no separator: the commas in it are punctuation
    return max(fits, key=lambda separator: fits[separator])


def _fit(path: Path, sample: str, separator: str, vocabulary: Vocabulary) -> _Fit:
    def rows_of(text: str) -> list[list[str]]:
        quoting = csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL
        reader = csv.reader(lines_of(text), delimiter=separator, quoting=quoting)  # type: ignore[arg-type]
        return list(islice(filter(any, reader), _ROWS_SAMPLED))

    top = rows_of(sample)[: limits.HEADER_SEARCH_ROWS]
    rows = rows_of(sample if separator == "\t" else _QUOTED.sub("…", sample))  # what is in quotes separates nothing
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return _Fit(
        known_columns=max((len(find_columns(row, vocabulary)) for row in top), default=0),
        regular_share=max(widths.values(), default=0) / max(len(rows), 1),
        is_default=not widths and separator == "," and extension(path) == ".csv",
    )


def _interned(cells: list[str], seen: dict[str, str]) -> list[str]:
    """Make equal cells one string, since a file with a row for each rating repeats its sentences."""
    return list(map(seen.setdefault, cells, cells))


def _parse(path: Path, text: str, separator: str) -> Iterator[Record]:
    reader = csv.reader(lines_of(text), delimiter=separator, skipinitialspace=True, strict=True)
    seen: dict[str, str] = {}
    line = 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield line, _interned(cells, seen)
            line = reader.line_num + 1
    except csv.Error:
        problem = 'a cell that opens with " is not closed properly. Write a quote inside a cell as "".'
        raise file_error(path, line, problem) from None


def _tab_separated(path: Path, text: str) -> list[Record]:
    """Read TSV, which corpora write without quoting and spreadsheets with it."""
    seen: dict[str, str] = {}
    literal = [
        (number, _interned(line.rstrip("\r\n").split("\t"), seen))
        for number, line in enumerate(lines_of(text), 1)
        if line.strip()
    ]
    if '"' not in text:
        return literal
    try:
        parsed = list(_parse(path, text, "\t"))
    except ParaloomError:
        return literal
    return parsed if _quotes_are_syntax(literal, parsed) else literal


def _quotes_are_syntax(literal: list[Record], parsed: list[Record]) -> bool:
    """Whether a TSV file must have been written with quoting, given its rows read both ways."""
    _, first_row = literal[0]
    if all(_QUOTED.fullmatch(cell) for cell in first_row if cell):
        return True
    with_quotes = [cell for _, cells in literal for cell in cells if '"' in cell]
    enclosed = [cell[1:-1] for cell in with_quotes if _QUOTED.fullmatch(cell)]
    if 2 * sum('""' in cell for cell in enclosed) > len(with_quotes):
        return True
    if len(enclosed) < len(with_quotes):
        return _irregular_rows(parsed) < _irregular_rows(literal) or _spans_lines(parsed)
    # A program that quotes one cell for its comma quotes every cell that has one.
    bare = "".join(cell for _, cells in literal for cell in cells if '"' not in cell)
    reasons = ['"', *(mark for mark in ",;" if mark not in bare)]
    return all(any(mark in cell for mark in reasons) for cell in enclosed)


def _irregular_rows(records: list[Record]) -> int:
    return len(records) - max(Counter(len(cells) for _, cells in records).values(), default=0)


def _spans_lines(records: list[Record]) -> bool:
    """Whether cells hold line breaks of their own. A stray quote would have swallowed tabs too."""
    spanning = [cell for _, cells in records for cell in cells if "\n" in cell]
    return bool(spanning) and not any("\t" in cell for cell in spanning)
