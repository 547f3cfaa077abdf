"""What every workbook that Paraloom writes needs."""

import datetime
import io
import zipfile
from typing import Any, BinaryIO

_NO_TIME = datetime.datetime(1980, 1, 1)


def text_cell(sheet: Any, text: str) -> Any:
    from openpyxl.cell import WriteOnlyCell

    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # openpyxl would take "=..." for a formula
    return cell


def save_workbook(book: Any, stream: BinaryIO) -> None:
    """With no time of writing anywhere, so that the same rows give the same bytes."""
    from openpyxl.writer.excel import ExcelWriter

    book.properties.created = book.properties.modified = _NO_TIME
    stamped = io.BytesIO()
    ExcelWriter(book, zipfile.ZipFile(stamped, "w")).save()
    with zipfile.ZipFile(stamped) as source, zipfile.ZipFile(stream, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
