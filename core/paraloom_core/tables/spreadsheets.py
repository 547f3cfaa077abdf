"""Workbooks: read with calamine, and written with openpyxl."""

import datetime
import errno
import io
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from string import digits
from typing import Any, BinaryIO
from xml.parsers import expat

from paraloom_core import limits
from paraloom_core.errors import file_error, system_error
from paraloom_core.files import check_size, extension, read_bytes, replacing, write_zip
from paraloom_core.tables.delimited import Record
from paraloom_core.tables.structured import cell_text

WORKBOOK_EXTENSIONS = {".xlsx", ".xls", ".ods"}

_NO_TIME = datetime.datetime(1980, 1, 1)
_DAMAGE = (zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, RuntimeError, ValueError, OSError)
# The DIMENSIONS record of an .xls sheet: its type and length, then the first and last row, and first and last column.
_XLS_DIMENSIONS = re.compile(rb"\0\x02\x0e\0..\0\0(..[\0\x01]\0).\0(.[\0\x01])\0\0", re.DOTALL)

# A workbook spells a character that XML cannot hold as _x000D_, and text that merely looks so as _x005F_x000D_.
_NOT_IN_XML = r"\x00-\x08\x0b-\x1f\ufffe\uffff"
_TO_ESCAPE = re.compile(rf"[{_NOT_IN_XML}]|_(?=x[0-9A-Fa-f]{{4}}[_{_NOT_IN_XML}])")


def read_workbook(path: Path) -> list[list[Record]]:
    """Read the rows of each sheet that has any, hidden or not. A formula gives the value that was saved with it."""
    from python_calamine import CalamineError, PasswordError, SheetTypeEnum, load_workbook

    data = read_bytes(path)
    try:
        if data.startswith(b"PK"):
            _check_archive(path, zipfile.ZipFile(io.BytesIO(data)))
        else:
            _check_stated_extents(path, data)
        book = load_workbook(io.BytesIO(data))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        sheets = [list(_records(book.get_sheet_by_name(name, load_merged_cells=False))) for name in names]
    except PasswordError:
        raise file_error(path, None, "this workbook has a password. Save it without one.") from None
    except (CalamineError, *_DAMAGE):
        raise file_error(path, None, f"this is not a whole {extension(path)} workbook. Save it again.") from None
    return [rows for rows in sheets if rows]


def _records(sheet: Any) -> Iterator[Record]:
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]  # calamine leaves out the empty columns on the left
    for line, values in enumerate(sheet.iter_rows(preserve_errors=True), 1):
        cells = [value if isinstance(value, str) else _text(value) for value in values]
        if "".join(cells).strip():
            yield line, margin + cells


def _text(value: Any) -> str:
    if type(value) is datetime.date:  # a workbook has only moments, and midnight is spelled like any other
        value = datetime.datetime.combine(value, datetime.time())
    return cell_text(getattr(value, "value", value))  # an error such as #N/A has its text there


def _check_archive(path: Path, archive: zipfile.ZipFile) -> None:
    """Refuse a workbook that is too large, before calamine sets aside memory for each sheet's whole rectangle."""
    unpacked = sum(member.file_size for member in archive.infolist())
    packed = sum(member.compress_size for member in archive.infolist())
    check_size(path, unpacked)
    if unpacked > max(limits.WORKBOOK_PACKING * packed, limits.MIB):
        problem = f"it unpacks to {unpacked // limits.MIB:,} MB, nearly all of it empty or repeated cells."
        raise file_error(path, None, f"{problem} Copy the table into a new workbook, or save it as CSV.")
    for name in archive.namelist():
        if name == "content.xml" or re.search(r"sheets/[^/]+\.xml$", name):
            parser = expat.ParserCreate()
            parser.StartElementHandler = _Extent(path).follow
            with archive.open(name) as part:
                parser.ParseFile(part)


def _check_stated_extents(path: Path, data: bytes) -> None:
    """Refuse an .xls workbook that says a sheet is too large. calamine holds such a sheet twice."""
    for found in _XLS_DIMENSIONS.finditer(data):
        rows, columns = (int.from_bytes(field, "little") for field in found.groups())
        _check_extent(path, rows, columns, limits.SHEET_CELLS // 2)


def _check_extent(path: Path, rows: int, columns: int, limit: int) -> None:
    if rows * columns > limit:
        problem = f"a sheet reaches row {rows:,} and column {columns:,}, which is over {limit:,} cells."
        raise file_error(path, None, f"{problem} Delete any stray cells beyond the table, or save it as CSV.")


class _Extent:
    """Follows the elements of an .xlsx or .ods sheet, and refuses it once its filled cells lie too far apart."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._row = self._column = self._width = 0

    def follow(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "c" if "r" in attributes:
                letters = attributes["r"].rstrip(digits)
                self._row, self._column = int(attributes["r"][len(letters) :]), _column_number(letters)
            case "v" | "is" | "p":  # what a filled cell holds
                self._width = max(self._width, self._column)
                _check_extent(self._path, self._row, self._width, limits.SHEET_CELLS)
            case "c" | "table-cell" | "covered-table-cell":
                self._column += int(attributes.get("table:number-columns-repeated", 1))
            case "row" | "table-row":
                following = self._row + int(attributes.get("table:number-rows-repeated", 1))
                self._row, self._column = int(attributes.get("r", following)), 0
            case "table":
                self._row = self._width = 0


@lru_cache(maxsize=1024)
def _column_number(letters: str) -> int:
    """1 for A, and 27 for AA."""
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def escape(text: str) -> str:
    return _TO_ESCAPE.sub(lambda character: f"_x{ord(character[0]):04X}_", text)


def text_cell(sheet: Any, text: str) -> Any:
    """Make a cell that a spreadsheet shows as this very text."""
    from openpyxl.cell import WriteOnlyCell

    cell = WriteOnlyCell(sheet, escape(text))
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
