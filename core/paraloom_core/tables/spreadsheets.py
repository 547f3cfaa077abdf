"""Reading workbooks with calamine, once it is known that they fit in memory."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from string import digits
from typing import Any
from xml.parsers import expat

from paraloom_core import limits
from paraloom_core.errors import file_error
from paraloom_core.files import check_unpacked, extension, read_bytes
from paraloom_core.tables.delimited import Record
from paraloom_core.tables.structured import cell_text
from paraloom_core.tables.xls_strings import shared_characters

WORKBOOK_EXTENSIONS = {".xlsx", ".xls", ".ods"}

_DAMAGE = (zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, RuntimeError, ValueError, OSError)
# The DIMENSIONS record of an .xls sheet: its type and length, then the first and last row, and first and last column.
_XLS_DIMENSIONS = re.compile(rb"\0\x02\x0e\0..\0\0(..[\0\x01]\0).\0(.[\0\x01])\0\0", re.DOTALL)


def read_workbook(path: Path) -> list[list[Record]]:
    """Read the rows of each sheet that has any, hidden or not. A formula gives the value that was saved with it."""
    from python_calamine import CalamineError, PasswordError, SheetTypeEnum, load_workbook

    data = read_bytes(path)
    try:
        if data.startswith(b"PK"):
            _check_archive(path, zipfile.ZipFile(io.BytesIO(data)))
        else:
            _check_stated_extents(path, data)
            check_unpacked(path, shared_characters(data), len(data))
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
    check_unpacked(path, unpacked, packed, harmless=limits.MIB)
    shared = _SharedStrings()
    extent = _Extent(path, packed, shared.lengths)
    for reader, pattern in ((shared, r"sharedStrings\.xml$"), (extent, r"^content\.xml$|sheets/[^/]+\.xml$")):
        for name in filter(re.compile(pattern, re.IGNORECASE).search, archive.namelist()):
            parser = expat.ParserCreate()
            parser.buffer_text = True
            parser.StartElementHandler = reader.follow
            parser.CharacterDataHandler = reader.count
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


class _SharedStrings:
    """Follows the list in which an .xlsx workbook keeps each text once, and notes their lengths."""

    def __init__(self) -> None:
        self.lengths: list[int] = []

    def follow(self, tag: str, _attributes: dict[str, str]) -> None:
        if tag.rpartition(":")[2] == "si":
            self.lengths.append(0)

    def count(self, text: str) -> None:
        if self.lengths:
            self.lengths[-1] += len(text)


class _Extent:
    """Follows .xlsx or .ods sheets, and refuses them once their filled cells lie too far apart, or repeat too much."""

    def __init__(self, path: Path, packed: int, shared_lengths: list[int]) -> None:
        self._path = path
        self._packed = packed
        self._shared_lengths = shared_lengths
        self._row = self._column = self._width = 0
        self._rows_alike = self._cells_alike = 1
        self._is_shared = False  # then the cell holds the number of a shared string
        self._characters = 0  # with each repeat

    def follow(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "c":
                self._is_shared = attributes.get("t") == "s"
                if address := attributes.get("r"):
                    letters = address.rstrip(digits)
                    self._row, self._column = int(address[len(letters) :]), _column_number(letters)
                else:
                    self._column += 1
            case "v" | "is" | "p":  # what a filled cell holds
                self._width = max(self._width, self._column)
                _check_extent(self._path, self._row, self._width, limits.SHEET_CELLS)
            case "table-cell" | "covered-table-cell":
                self._cells_alike = int(attributes.get("table:number-columns-repeated", 1))
                self._column += self._cells_alike
                self._add(len(attributes.get("office:string-value", "")))
            case "s":  # a run of spaces
                self._add(int(attributes.get("text:c", 1)))
            case "row" | "table-row":
                self._rows_alike = int(attributes.get("table:number-rows-repeated", 1))
                self._row, self._column = int(attributes.get("r", self._row + self._rows_alike)), 0
            case "table" | "worksheet":
                self._row = self._width = 0

    def count(self, text: str) -> None:
        if not self._is_shared:
            self._add(len(text.strip()))  # not the indentation of an empty cell, which may be repeated a million times
        elif text.strip().isdecimal() and int(text) < len(self._shared_lengths):
            self._add(self._shared_lengths[int(text)])

    def _add(self, characters: int) -> None:
        self._characters += characters * self._rows_alike * self._cells_alike
        if self._characters > limits.HARMLESS_BYTES:
            check_unpacked(self._path, self._characters, self._packed)


@lru_cache(maxsize=1024)
def _column_number(letters: str) -> int:
    """1 for A, and 27 for AA."""
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))
