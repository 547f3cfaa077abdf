"""Writing a table in the format that its file's extension names."""

import csv
import gzip
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from paraloom_core.errors import file_error
from paraloom_core.files import extension, replacing
from paraloom_core.tables.delimited import guard_formula
from paraloom_core.tables.spreadsheets import escape, new_workbook, text_cell
from paraloom_core.tables.structured import require_parquet

Row = Mapping[str, Any]

_TEXT_FORMATS = (".jsonl", ".json", ".csv", ".tsv")
_BINARY_FORMATS = (".xlsx", ".parquet")
_SHEET_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Row], types: Mapping[str, str] | None = None) -> int:
    """Write the file whole or not at all, and return the number of rows. Parquet keeps any Arrow `types` given."""
    kind = extension(path)
    zipped = path.suffix.lower() == ".gz"
    if kind not in _TEXT_FORMATS and (zipped or kind not in _BINARY_FORMATS):
        raise file_error(path, None, "end the name in .jsonl, .json, .csv, .tsv, .xlsx or .parquet to set the format.")
    written = 0

    def values() -> Iterator[list[Any]]:
        nonlocal written
        for row in rows:
            written += 1
            yield [row[column] for column in columns]

    if kind == ".xlsx":
        _write_workbook(path, columns, values())
        return written
    with replacing(path) as draft, draft.open("wb") as raw:
        if kind == ".parquet":
            _write_parquet(raw, columns, list(values()), types or {})
            return written
        packed = gzip.GzipFile("", "wb", fileobj=raw, mtime=0) if zipped else raw
        # Excel reads a CSV file as UTF-8 only if it starts with a byte-order mark.
        with io.TextIOWrapper(packed, "utf-8-sig" if kind == ".csv" else "utf-8", newline="") as stream:
            if kind in (".csv", ".tsv"):
                _write_delimited(stream, columns, values(), "," if kind == ".csv" else "\t")
            else:
                _write_json(stream, columns, values(), as_list=kind == ".json")
    return written


def _write_json(stream: TextIO, columns: Sequence[str], rows: Iterable[list[Any]], as_list: bool) -> None:
    lines = (json.dumps(dict(zip(columns, row, strict=True)), ensure_ascii=False, default=str) for row in rows)
    if not as_list:
        stream.writelines(f"{line}\n" for line in lines)
        return
    stream.write("[")
    stream.writelines(f"{',' if index else ''}\n{line}" for index, line in enumerate(lines))
    stream.write("\n]\n")


def _write_delimited(stream: TextIO, columns: Sequence[str], rows: Iterable[list[Any]], separator: str) -> None:
    writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
    writer.writerow(map(guard_formula, columns))
    for row in rows:
        writer.writerow(guard_formula(cell) if isinstance(cell, str) else cell for cell in map(_flat, row))


def _write_parquet(raw: BinaryIO, columns: Sequence[str], rows: list[list[Any]], types: Mapping[str, str]) -> None:
    require_parquet()
    import pyarrow as pa
    import pyarrow.parquet as pq

    arrays = {name: pa.array([row[index] for row in rows], types.get(name)) for index, name in enumerate(columns)}
    pq.write_table(pa.table(arrays), raw)


def _write_workbook(path: Path, columns: Sequence[str], rows: Iterable[list[Any]]) -> None:
    with new_workbook(path) as book:
        sheet = book.create_sheet()
        sheet.append([text_cell(sheet, column) for column in columns])
        for line, row in enumerate(rows, 2):
            values = [_flat(value) for value in row]
            if line > _SHEET_ROWS or any(len(escape(str(value))) > _CELL_CHARACTERS for value in values):
                raise file_error(path, line, "this is more than a workbook can hold. Use .csv or .jsonl.")
            sheet.append([text_cell(sheet, value) if isinstance(value, str) else value for value in values])


def _flat(value: Any) -> Any:
    return " ".join(value) if isinstance(value, list) else value
