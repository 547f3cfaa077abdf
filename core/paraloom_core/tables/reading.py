"""A table from any file: its header found, its columns named, its cells text."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from paraloom_core import limits
from paraloom_core.errors import ParaloomError, file_error, quoted
from paraloom_core.files import extension, read_text
from paraloom_core.tables.columns import Vocabulary, find_columns, plain_name
from paraloom_core.tables.delimited import Record, read_delimited
from paraloom_core.tables.structured import Nested, read_json, read_workbook

JSON_EXTENSIONS = {".json", ".jsonl", ".ndjson"}
_UNREADABLE = {".xls", ".ods", ".numbers", ".doc", ".docx", ".pdf", ".zip", ".tar", ".xz", ".parquet"}
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")


@dataclass
class Table:
    path: Path
    header: list[str] | None
    columns: dict[str, int]  # where the columns that Paraloom knows are
    rows: list[Record]

    @property
    def width(self) -> int:
        return len(self.header) if self.header else max(len(cells) for _, cells in self.rows)

    def cell(self, row: Record, column: str | int) -> str:
        """The cell's text; empty if the table has no such column."""
        line, cells = row
        place = self.columns.get(column) if isinstance(column, str) else column
        if place is None or place >= len(cells):
            return ""
        if isinstance(cells[place], Nested):
            raise self.error(line, f"{self.name(place)} holds a list or object. Give one value.")
        return cells[place].strip(" \t\r\n\xa0")

    def name(self, place: int) -> str:
        return self.header[place].strip() if self.header else f"column {place + 1}"

    def require(self, *columns: str) -> None:
        if missing := [column for column in columns if column not in self.columns]:
            names = ", ".join(quoted(name, 30) for name in (self.header or self.rows[0][1])[:12])
            raise self.error(
                None,
                f"no column is named {' or '.join(missing)}; found {names}. "
                f"Put a header on top that has {' and '.join(columns)}.",
            )

    def understood(self, raters: Collection[int] = ()) -> str:
        """What was taken for what, so that a column that was passed over does not go unnoticed."""
        taken = {*self.columns.values(), *raters}
        groups = {
            "": [
                key if self.name(place) == key else f"{key} ({self.name(place)})" for key, place in self.columns.items()
            ],
            "raters: ": [self.name(place) for place in raters],
            "not used: ": [self.name(place) for place in range(self.width) if place not in taken and self.name(place)],
        }
        return "; ".join(lead + ", ".join(names) for lead, names in groups.items() if names)

    def error(self, line: int | None, problem: str) -> ParaloomError:
        return file_error(self.path, line, problem)


def number(cell: str) -> float | None:
    """The cell as a number, with a decimal point or comma."""
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell.strip()) else None


def read_table(path: Path, vocabulary: Vocabulary, code_page: str) -> Table:
    kind = extension(path)
    if kind in _UNREADABLE:
        raise file_error(path, None, f"{kind} files cannot be read. Give CSV, TSV, xlsx or JSON Lines.")
    if kind == ".xlsx":
        table = _from_sheets(path, vocabulary)
    elif kind in JSON_EXTENSIONS:
        keys, records = read_json(path, read_text(path, code_page))
        table = _from_objects(path, keys, records, vocabulary)
    else:
        table = _from_records(path, read_delimited(path, read_text(path, code_page), vocabulary), vocabulary)
    if not table.rows:
        raise file_error(path, None, "it has no rows of data. Check that it is the right file.")
    return table


def _from_objects(path: Path, keys: list[str], records: list[Record], vocabulary: Vocabulary) -> Table:
    """Records may spell one key in several ways; their values go into one column."""
    first: dict[str, int] = {}
    for place, key in enumerate(keys):
        home = first.setdefault(plain_name(key), place)
        for _, cells in records if home != place else ():
            if place < len(cells) and not cells[home]:
                cells[home], cells[place] = cells[place], ""
    return Table(path, keys, find_columns(keys, vocabulary), records)


def _from_sheets(path: Path, vocabulary: Vocabulary) -> Table:
    tables = [_from_records(path, records, vocabulary) for records in read_workbook(path) or [[]]]
    best = max(tables, key=lambda table: (len(table.columns), len(table.rows)))
    if best.columns and sum(bool(table.rows) and table.columns == best.columns for table in tables) > 1:
        raise file_error(path, None, "several sheets hold such a table. Save each as a file of its own.")
    return best


def _from_records(path: Path, records: list[Record], vocabulary: Vocabulary) -> Table:
    if not records:
        return Table(path, None, {}, [])
    top = records[: limits.HEADER_SEARCH_ROWS]
    start = max(range(len(top)), key=lambda row: len(find_columns(top[row][1], vocabulary)))
    columns = find_columns(top[start][1], vocabulary)
    if not columns:
        start = _first_table_row(records)
        if not _looks_like_header(records[start][1], records[start + 1 :]):
            return Table(path, None, {}, records[start:])
    line, header = records[start]
    table = Table(path, header, columns, [row for row in records[start + 1 :] if row[1] != header])
    for column, place in columns.items():
        if [plain_name(name) for name in header].count(plain_name(header[place])) > 1:
            raise table.error(line, f"two columns are named {column}. Rename or remove one.")
    for line, cells in table.rows:
        if any(cell.strip() for cell in cells[len(header) :]):
            problem = f"it has {len(cells)} cells, but the header has {len(header)}."
            raise table.error(line, f"{problem} Put quotes around a cell that holds the separator.")
    return table


def _first_table_row(records: list[Record]) -> int:
    """Pass over title rows, which fill a cell or two where the table fills more."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in records[:200]]
    usual = Counter(reversed(filled)).most_common(1)[0][0]
    return next(row for row, cells in enumerate(filled) if cells >= min(usual, max(2, (usual + 2) // 2)))


def _looks_like_header(cells: list[str], below: list[Record]) -> bool:
    """Words stand above a column of numbers, or short names above columns of sentences."""
    columns = [
        [row[place] for _, row in below[:50] if place < len(row) and row[place].strip()] for place in range(len(cells))
    ]
    numeric = [
        cell
        for cell, values in zip(cells, columns, strict=True)
        if cell.strip() and 2 * sum(number(value) is not None for value in values) > len(values)
    ]
    if numeric:
        return all(number(cell) is None for cell in numeric)
    return all(
        len(cell.split()) <= 2 and 2 * len(cell) < sum(map(len, values)) / len(values)
        for cell, values in zip(cells, columns, strict=True)
        if values
    ) and any(columns)
