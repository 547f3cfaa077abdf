"""Telling whether a SQLite store is damaged, and saving the rows of it that can still be read."""

import sqlite3
from contextlib import closing
from pathlib import Path

from paraloom_core.errors import file_error
from paraloom_core.store import write_log

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_SCHEMA = "SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite%' ORDER BY rowid"


def is_damaged(file: Path) -> bool:
    """Whether the file is missing, is no store, or fails SQLite's check of all its pages."""
    if not file.is_file():
        return True
    try:
        with closing(_connect(file)) as driver:
            is_store = any(name == "alembic_version" for _, name, _ in driver.execute(_SCHEMA))
            return not is_store or driver.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",)
    except sqlite3.Error as error:
        if error.sqlite_errorcode & 0xFF in _DAMAGE:
            return True
        raise file_error(file, None, f"the store cannot be read ({error}).") from None


def salvage(file: Path, new_file: Path) -> set[str] | None:
    """Copy what can be read into a new file, in the format that it has.

    Returns the tables that lost rows, or None if not even the format can be read. Rows may refer to lost ones.
    """
    if not file.is_file():
        return None
    try:
        with closing(_connect(file)) as source, closing(sqlite3.connect(new_file)) as target, target:
            source.execute("PRAGMA writable_schema = ON")  # or nothing can be read of a file that is cut off
            schema = source.execute(_SCHEMA).fetchall()
            for _, _, definition in schema:
                target.execute(definition)
            lost = {name for kind, name, _ in schema if kind == "table" and not _copy_table(source, target, name)}
            return lost if target.execute("SELECT * FROM alembic_version").fetchone() else None
    except sqlite3.Error as error:
        if error.sqlite_errorcode & 0xFF in (*_DAMAGE, sqlite3.SQLITE_ERROR):
            return None
        raise file_error(file, None, f"the store cannot be rescued ({error}).") from None


def _copy_table(source: sqlite3.Connection, target: sqlite3.Connection, table: str) -> bool:
    """Copy a table from both of its ends, up to any damage. Returns whether it was whole."""
    columns = target.execute("SELECT name, pk FROM pragma_table_info(?) ORDER BY pk", [table]).fetchall()
    definition = target.execute("SELECT sql FROM sqlite_master WHERE name = ?", [table]).fetchone()[0]
    keys = [name for name, place in columns if place] if "WITHOUT ROWID" in definition else ["rowid"]
    insert = f'INSERT OR IGNORE INTO "{table}" VALUES ({", ".join("?" * len(columns))})'
    for direction in ("ASC", "DESC"):
        order = ", ".join(f"{key} {direction}" for key in keys)
        try:
            target.executemany(insert, source.execute(f'SELECT * FROM "{table}" ORDER BY {order}'))
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise
        else:
            return direction == "ASC"
    return False


def _connect(file: Path) -> sqlite3.Connection:
    return write_log.connect(file.resolve(), "mode=ro")
