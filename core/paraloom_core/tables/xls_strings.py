"""How much text an .xls workbook stands for. It keeps each text once, but calamine makes a copy for every cell.

The records are those of Microsoft's [MS-XLS]. They are sought in the file as it lies, so what is out of order there
goes uncounted.
"""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress

_WORKBOOK_START = re.compile(rb"\x09\x08\x10\0\0\x06\x05\0")  # the record BOF
_TEXT_CELL = re.compile(rb"\xfd\0\x0a\0.{6}(.{4})", re.DOTALL)  # LABELSST, which ends in the number of its string
_STRINGS, _CONTINUE = 0xFC, 0x3C  # types of record
_COUNTS_BYTES = 8  # before the first string
_IS_WIDE, _HAS_READINGS, _HAS_FORMATS = 1, 4, 8  # a string's flags
_FORMAT_BYTES = 4


def shared_characters(data: bytes) -> int:
    """Count the characters in the cells that hold a shared string, with each repeat."""
    lengths = []
    with suppress(struct.error, StopIteration):  # the list ends where its records do
        records = _string_records(data)
        record = next(records)
        record.seek(_COUNTS_BYTES)
        while True:
            length, record = _pass_string(record, records)
            lengths.append(length)
    numbers = (int.from_bytes(cell[1], "little") for cell in _TEXT_CELL.finditer(data))
    return sum(lengths[number] for number in numbers if number < len(lengths))


def _string_records(data: bytes) -> Iterator[io.BytesIO]:
    """The record that lists the shared strings, and those that continue it."""
    if not (start := _WORKBOOK_START.search(data)):
        return
    file = io.BytesIO(data)
    file.seek(start.start())
    kind, size = struct.unpack("<HH", file.read(4))
    while kind != _STRINGS:
        file.seek(size, io.SEEK_CUR)
        kind, size = struct.unpack("<HH", file.read(4))
    while kind in (_STRINGS, _CONTINUE):
        yield io.BytesIO(file.read(size))
        kind, size = struct.unpack("<HH", file.read(4))


def _pass_string(record: io.BytesIO, following: Iterator[io.BytesIO]) -> tuple[int, io.BytesIO]:
    """Read past the next string. Returns its length, and the record in which it ends."""
    while not (header := record.read(3)):
        record = next(following)
    length, flags = struct.unpack("<HB", header)
    after = 0  # bytes that follow its characters
    if flags & _HAS_FORMATS:
        after += _FORMAT_BYTES * struct.unpack("<H", record.read(2))[0]
    if flags & _HAS_READINGS:
        after += struct.unpack("<I", record.read(4))[0]

    left = length
    while True:
        width = 2 if flags & _IS_WIDE else 1
        left -= len(record.read(left * width)) // width
        if not left:
            break
        record = next(following)
        (flags,) = struct.unpack("<B", record.read(1))  # each part has a width of its own
    while after := after - len(record.read(after)):
        record = next(following)
    return length, record
