"""A table from any file: its header found, its columns named, its cells text."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

from paraloom_core import limits
from paraloom_core.errors import ParaloomError, file_error, quoted, within_memory
from paraloom_core.files import extension, read_text
from paraloom_core.remedies import OptionName
from paraloom_core.tables.delimited import Record, read_delimited
from paraloom_core.tables.headers import LONG_COLUMNS, SEVERAL_COLUMNS, Vocabulary, find_columns, plain_name
from paraloom_core.tables.spreadsheets import WORKBOOK_EXTENSIONS, read_workbook
from paraloom_core.tables.structured import Nested, flat_rows, read_json, read_parquet
from paraloom_core.tables.table import Table, number
from paraloom_core.tables.tool_exports import add_answer_columns, tool_of

__all__ = ["TABLE_EXTENSIONS", "Table", "number", "read_table", "table_of"]

_JSON = {".json", ".jsonl", ".ndjson"}
TABLE_EXTENSIONS = {".csv", ".tsv", ".parquet", *_JSON, *WORKBOOK_EXTENSIONS}
_UNREADABLE = {".numbers", ".doc", ".docx", ".pdf", ".zip", ".tar", ".xz", ".7z", ".rar", ".bz2"}
_UNREADABLE |= {".sav", ".dta", ".rds", ".rda", ".rdata", ".pkl", ".arrow", ".feather", ".sqlite", ".db"}
_UNREADABLE |= {".yaml", ".yml"}
_MARKUP = re.compile(r"\s*<(\?xml|!doctype|html)", re.IGNORECASE)
_READABLE = "Give CSV, TSV, a workbook, JSON Lines or Parquet."
_ROWS_SAMPLED = 200
_ROWS_UNDER_HEADER = 50  # that show what a column holds
_RATINGS_A_CATEGORY = 4  # at the least, or the words are not categories


def read_table(path: Path, vocabulary: Vocabulary, chosen: Mapping[str, str] | None = None) -> Table:
    """Read a file as a table. `chosen` has the user's columns: for a name, a header or a column's number."""
    chosen = chosen or {}
    with within_memory(path):
        table = _read(path, _with_chosen(vocabulary, chosen))
    if not table.rows:
        raise file_error(path, None, "it has no rows of data. Check that it is the right file.")
    if "annotator" in vocabulary:
        add_answer_columns(table)
    _apply_chosen(table, chosen)
    return table


def _read(path: Path, vocabulary: Vocabulary) -> Table:
    kind = extension(path)
    if kind in _UNREADABLE:
        raise file_error(path, None, f"{kind} files cannot be read. {_READABLE}")
    if kind in WORKBOOK_EXTENSIONS:
        return _from_sheets(path, vocabulary)
    if kind == ".parquet":
        return _from_objects(path, *read_parquet(path), vocabulary)
    text = read_text(path)
    if kind in (".xml", ".tmx", ".html", ".htm") or _MARKUP.match(text):
        markup = "HTML" if ".htm" in kind or "<html" in text[:200].lower() else "XML"
        raise file_error(path, None, f"this is {markup}, and {markup} is not read as a table. {_READABLE}")
    if kind in _JSON or re.match(r'\s*(\[\s*)?\{\s*"', text):
        return _from_objects(path, *read_json(path, text), vocabulary)
    return _from_records(path, read_delimited(path, text, vocabulary), vocabulary)


def table_of(path: Path, records: list[Record], vocabulary: Vocabulary, chosen: Mapping[str, str] | None) -> Table:
    """Make a table of rows that were read from another kind of file."""
    table = _from_records(path, records, _with_chosen(vocabulary, chosen or {}))
    _apply_chosen(table, chosen or {})
    return table


def _with_chosen(vocabulary: Vocabulary, chosen: Mapping[str, str]) -> Vocabulary:
    """Add the user's headers to the vocabulary, where they help to find the separator and the header's row."""
    known = [*vocabulary, *SEVERAL_COLUMNS] if "annotator" in vocabulary else list(vocabulary)
    extended = dict(vocabulary)
    for name, text in chosen.items():
        if name not in known:
            raise ParaloomError(OptionName("column"), f" cannot set {quoted(name)}. Choose from: {', '.join(known)}.")
        headers = map(plain_name, _headers(name, text))
        extended[name] = [header for header in headers if header and not header.isdigit()]
    return extended


def _headers(name: str, text: str) -> list[str]:
    """The headers that the user chose for a name. None at all says that the file has no such column."""
    return list(filter(None, text.split(",") if name in SEVERAL_COLUMNS else [text]))


def _indexes(table: Table, name: str, text: str) -> list[int]:
    """Where the columns stand that the user chose for a name. A comma inside a header does not part two."""
    with_commas = {header.strip(): index for index, header in enumerate(table.header or []) if "," in header}
    for header in sorted(with_commas, key=len, reverse=True):
        text = f",{text},".replace(f",{header},", f",{with_commas[header] + 1},")[1:-1]
    return list(dict.fromkeys(map(table.index_of, _headers(name, text))))


def _apply_chosen(table: Table, chosen: Mapping[str, str]) -> None:
    """Put the user's columns in place of those that were found by name."""
    indexes = {name: _indexes(table, name, text) for name, text in chosen.items()}
    taken = set().union(*indexes.values())
    if len(taken) < sum(map(len, indexes.values())):
        raise table.error(None, "you chose one column twice. Give each name its own.")
    guessed = {name: index for name, index in table.columns.items() if index not in taken and name not in chosen}
    if "raters" in chosen:
        guessed.pop("annotator", None)
    if "raters" in chosen or "score" in chosen:
        guessed.pop("label", None)
    table.chosen = chosen.keys()
    table.raters = indexes.pop("raters", [])
    table.ignored |= set(indexes.pop("ignore", []))
    table.columns = guessed | {name: found[0] for name, found in indexes.items() if found}


def _from_objects(path: Path, keys: list[str], records: list[Record], vocabulary: Vocabulary) -> Table:
    """Make a table of records. The values of a key with several spellings go under its first."""
    first_spellings: dict[str, int] = {}
    for index, key in enumerate(keys):
        first = first_spellings.setdefault(plain_name(key), index)
        if first == index:
            continue
        for _, cells in records:
            if index < len(cells) and not cells[first]:
                cells[first] = cells[index]
                cells[index] = ""
    table = Table(path, keys, find_columns(keys, vocabulary), records)
    if len(records) == 1 and not table.columns and (inner := _wrapped(records[0][1])):
        return _from_objects(path, *flat_rows(path, ((records[0][0], item) for item in inner)), vocabulary)
    return table


def _wrapped(cells: list[str]) -> list[object]:
    """The records of a file such as {"version": 2, "data": [...]}."""
    values = [cell.value for cell in cells if isinstance(cell, Nested)]
    lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    return lists[0] if len(lists) == 1 else []


def _from_sheets(path: Path, vocabulary: Vocabulary) -> Table:
    """Make a table of the one sheet that has most known columns, or else most rows."""
    tables = [_from_records(path, records, vocabulary) for records in read_workbook(path) or [[]]]
    best = max(tables, key=lambda table: (len(table.columns), len(table.rows)))
    alike = [table for table in tables if len(table.columns.keys() & best.columns) >= min(len(best.columns), 2)]
    if best.columns and sum(bool(table.rows) for table in alike) > 1:
        raise file_error(path, None, "several sheets hold such a table. Save each as a file of its own.")
    return best


def _from_records(path: Path, records: list[Record], vocabulary: Vocabulary) -> Table:
    """Make a table of rows, whose header is the one near the top with most known names."""
    if records and records[-1][1] == ["```"]:  # pasted from Markdown
        records = records[:-1]
    if not records:
        return Table(path, None, {}, [])
    top = records[: limits.HEADER_SEARCH_ROWS]
    named = [_columns_if_header(cells, records, vocabulary) for _, cells in top]
    start, columns = max(enumerate(named), key=lambda each: len(each[1]))
    for row, (_, cells) in enumerate(top if "annotator" in vocabulary else ()):
        if tool_of(cells):
            return Table(path, cells, named[row], [each for each in records[row + 1 :] if each[1] != cells])
    if not columns:
        start = _first_table_row(records)
        if not _looks_like_header(records[start][1], records[start + 1 :]):
            return Table(path, None, {}, records[start:])
    line, header = records[start]
    table = Table(path, header, columns, [row for row in records[start + 1 :] if row[1] != header])
    _check_against_header(table, header, line)
    return table


def _check_against_header(table: Table, header: list[str], header_line: int) -> None:
    """Refuse a known column that is there twice, and a row that is longer than the header."""
    for column, index in table.columns.items():
        namesakes = [other for other, name in enumerate(header) if plain_name(name) == plain_name(header[index])]
        if not set(namesakes) <= set(table.columns.values()):
            raise table.error(header_line, f"two columns are named {column}. Rename or remove one.")
    for line, cells in table.rows:
        if len(cells) > len(header) and any(cell.strip() for cell in cells[len(header) :]):
            problem = f"it has {len(cells)} cells, but the header has {len(header)}."
            raise table.error(line, f"{problem} Put quotes around a cell that holds the separator.")


def _columns_if_header(cells: list[str], records: list[Record], vocabulary: Vocabulary) -> dict[str, int]:
    """The known columns that a row would name. An answer such as "yes" names none, as other rows have it too."""
    others = [other for _, other in records[:_ROWS_SAMPLED] if other != cells]
    found = find_columns(cells, vocabulary)
    return {
        name: index
        for name, index in found.items()
        if not any(index < len(other) and other[index] == cells[index] for other in others)
    }


def _first_table_row(records: list[Record]) -> int:
    """Pass over title rows, which fill a cell or two where the table fills more."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in records[:_ROWS_SAMPLED]]
    usual = Counter(reversed(filled)).most_common(1)[0][0]
    enough = usual // 2 + 1
    return next(row for row, count in enumerate(filled) if count >= enough)


def _looks_like_header(cells: list[str], below: list[Record]) -> bool:
    """Whether a row with no known name heads the rows below it.

    It does if it has words above numbers, other words above a few categories, or short names above sentences.
    """
    numberings = [[str(first + at) for at in range(len(cells) - 1)] for first in (0, 1)]
    if plain_name(cells[0]) in ("", "name", *LONG_COLUMNS["annotator"]) and cells[1:] in numberings:
        return all(row[0].strip() for _, row in below)  # pandas and R number the columns that have no names
    rows = [row for _, row in below[:_ROWS_UNDER_HEADER]]
    columns = [[row[at] for row in rows if at < len(row) and row[at].strip()] for at in range(len(cells))]
    headed = [(cell, values) for cell, values in zip(cells, columns, strict=True) if values]
    if above_numbers := [cell for cell, values in headed if cell.strip() and _are_mostly_numbers(values)]:
        return all(number(cell) is None for cell in above_numbers)
    categories = set().union(*columns)
    are_few = _RATINGS_A_CATEGORY * len(categories) <= sum(map(len, columns))
    if are_few and len(set(cells) - categories) == len(cells) > 1:
        return True
    return bool(headed) and all(
        len(cell.split()) <= 2 and 2 * len(cell) < fmean(map(len, values)) for cell, values in headed
    )


def _are_mostly_numbers(cells: list[str]) -> bool:
    return 2 * sum(number(cell) is not None for cell in cells) > len(cells)
