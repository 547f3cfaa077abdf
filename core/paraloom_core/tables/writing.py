"""Writing a table in the format that its file's extension names, and the cells of any other workbook."""

import csv
import datetime
import errno
import gzip
import io
import json
import os
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from paraloom_core.errors import file_error, system_error
from paraloom_core.files import extension, replacing, write_zip
from paraloom_core.tables.delimited import guard_formula
from paraloom_core.tables.structured import require_parquet

Row = Mapping[str, Any]

_TEXT_FORMATS = (".jsonl", ".json", ".csv", ".tsv")
_BINARY_FORMATS = (".xlsx", ".parquet")
_SHEET_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767
_NO_TIME = datetime.datetime(1980, 1, 1)

# A workbook spells a character that XML cannot hold as _x000D_, and text that merely looks so as _x005F_x000D_.
_NOT_IN_XML = r"\x00-\x08\x0b-\x1f\ufffe\uffff"
_TO_ESCAPE = re.compile(rf"[{_NOT_IN_XML}]|_(?=x[0-9A-Fa-f]{{4}}[_{_NOT_IN_XML}])")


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
    encoder = json.JSONEncoder(ensure_ascii=False, default=str)
    lines = (encoder.encode(dict(zip(columns, row, strict=True))) for row in rows)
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
            if line > _SHEET_ROWS or any(len(_escaped(str(value))) > _CELL_CHARACTERS for value in values):
                raise file_error(path, line, "this is more than a workbook can hold. Use .csv or .jsonl.")
            sheet.append([text_cell(sheet, value) if isinstance(value, str) else value for value in values])


def _flat(value: Any) -> Any:
    return " ".join(value) if isinstance(value, list) else value


def _escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda character: f"_x{ord(character[0]):04X}_", text)


def text_cell(sheet: Any, text: str) -> Any:
    """Make a cell that a spreadsheet shows as this very text."""
    from openpyxl.cell import WriteOnlyCell

    cell = WriteOnlyCell(sheet, _escaped(text))
    cell.data_type = "s"  # openpyxl would take "=..." for a formula
    return cell


@contextmanager
def new_workbook(path: Path) -> Iterator[Any]:
    """Give a write-only workbook to fill, and save it whole or not at all."""
    from lxml.etree import SerialisationError
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    with replacing(path) as draft, draft.open("wb") as stream:
        try:
            yield book
            _save(book, stream)
        except SerialisationError as error:  # such as IO_ENOSPC, from the temporary file of a sheet
            code = getattr(errno, str(error).removeprefix("IO_"), errno.EIO)
            raise system_error(tempfile.gettempdir(), "written", OSError(code, os.strerror(code))) from None
        finally:
            # Left half-written, these would print tracebacks when Python frees them.
            for sheet in book.worksheets:
                with suppress(Exception):
                    sheet.close()


def _save(book: Any, stream: BinaryIO) -> None:
    """Save the workbook with no time of writing anywhere, so that the same rows give the same bytes."""
    from openpyxl.writer.excel import ExcelWriter

    book.properties.created = book.properties.modified = _NO_TIME
    stamped = io.BytesIO()
    ExcelWriter(book, zipfile.ZipFile(stamped, "w")).save()
    with zipfile.ZipFile(stamped) as source:
        write_zip(stream, ((name, source.read(name)) for name in source.namelist()))
