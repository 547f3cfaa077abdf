"""Telling whether SQLite's write-ahead log, the -wal file, belongs to the store beside it.

SQLite does not check this. If a backup is put in place of a store that has a log, it lays the earlier store's pages
over the backup, and ruins it. So each write raises a serial number in the store's header, which then goes through the
log. A store fits a log if its own number is in the log, or comes just before the log's first.
"""

import logging
import os
import secrets
import shutil
import sqlite3
import struct
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

from paraloom_core.files import delete, move, replacing

# As in sqlite.org/fileformat.html. The serial number is kept in the header's application_id.
_LOG_HEADER = struct.Struct(">8xI4x8s8x")  # page size, salt
_FRAME_START = struct.Struct(">I4x8s8x68xi")  # page number, salt, and on page 1 the serial number
_FRAME_HEADER_BYTES = 24


def start_serial(driver: sqlite3.Connection) -> None:
    """Give a new store its first serial number, at random, so that no two stores count through the same ones."""
    driver.execute(f"PRAGMA application_id = {secrets.randbits(30)}")


def raise_serial(driver: sqlite3.Connection) -> None:
    driver.execute(f"PRAGMA application_id = {_serial(driver) + 1}")


def fits_log(path: Path, driver: sqlite3.Connection) -> bool:
    """Whether the store's file and its log belong together.

    The driver must be in a transaction, which keeps other processes from starting the log afresh.
    """
    with_log = _serial(driver)
    # Read through SQLite: closing a plain file would drop all of this process's locks on the store.
    with closing(connect(path, "immutable=1")) as bare:
        bare.execute("PRAGMA writable_schema = ON")  # or a file in the middle of a checkpoint counts as damaged
        own = _serial(bare)
    if own == with_log:
        return True
    return any(own == serial or (index == 0 and own == serial - 1) for index, serial in enumerate(_logged(path)))


def set_aside_foreign_log(path: Path) -> None:
    """Rename a log that belongs to another store. It is kept, since it holds the last writes to that one."""
    log = log_of(path)
    try:
        if not log.stat().st_size:
            return
        with closing(connect(path, "mode=ro")) as driver:
            driver.execute("BEGIN")
            if fits_log(path, driver):
                return
    except (FileNotFoundError, sqlite3.Error):
        return  # there is no log, or a fault that ordinary use of the store reports
    kept = log.with_name(f"{log.name}.earlier-{time.strftime('%Y-%m-%d-%H%M%S')}")
    # As a new file, the store is out of reach of any process that still has the old log open.
    with replacing(path) as draft:
        shutil.copy(path, draft)
        move(log, kept)
        delete(path.with_name(f"{path.name}-shm"))
    logging.getLogger(__name__).warning(
        "%s has been replaced. The last changes to the earlier file are set aside as %s.", path, kept.name
    )


def _serial(driver: sqlite3.Connection) -> int:
    return int(driver.execute("PRAGMA application_id").fetchone()[0])


def _logged(path: Path) -> Iterator[int]:
    """The serial numbers in the log, oldest first."""
    if not log_of(path).exists():
        return
    with log_of(path).open("rb") as log:
        if len(header := log.read(_LOG_HEADER.size)) < _LOG_HEADER.size:
            return
        page_size, salt = _LOG_HEADER.unpack(header)
        while len(frame := log.read(_FRAME_HEADER_BYTES + page_size)) >= _FRAME_START.size:
            page, frame_salt, serial = _FRAME_START.unpack_from(frame)
            if frame_salt != salt:  # left from before the log last started afresh
                return
            if page == 1:
                yield serial


def log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-wal")


def connect(path: Path, options: str) -> sqlite3.Connection:
    return sqlite3.connect(f"file:{quote(os.fsencode(path), safe='')}?{options}", uri=True, isolation_level=None)
