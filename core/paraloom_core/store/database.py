"""Opening the store, and its two kinds of transaction."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa

from paraloom_core import __version__, limits
from paraloom_core.errors import ParaloomError, file_error
from paraloom_core.files import replacing

# Oldest first. Known here so that opening a current project does not have to load Alembic.
FORMAT_VERSIONS = ["0001"]
MIGRATIONS = Path(__file__).with_name("migrations")


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(path)),
            connect_args={"timeout": limits.STORE_WAIT_SECONDS},
            max_overflow=-1,
        )
        sa.event.listen(self._engine, "connect", _configure)
        # Threads queue here, which is fairer and quicker than SQLite's sleep-and-retry.
        self._writer = threading.Lock()

    @classmethod
    def create(cls, path: Path) -> None:
        """Make the store. One that is there already is kept."""
        if path.exists():
            return
        with replacing(path) as draft, closing(cls(draft)) as store:
            with store._connection() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            store._migrate()

    @classmethod
    def open(cls, path: Path) -> Self:
        if not path.is_file():
            raise file_error(path, None, "the project's database is missing. Put it back from a backup.")
        store = cls(path)
        with store.reading() as connection:
            if not sa.inspect(connection).has_table("alembic_version"):
                raise file_error(path, None, "this is not a Paraloom database. Put back a backup.")
            version = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        if version not in FORMAT_VERSIONS:
            store.close()
            raise ParaloomError(
                f"This project was written by a newer Paraloom (format {version}; Paraloom {__version__} "
                f"reads up to {FORMAT_VERSIONS[-1]}). Upgrade Paraloom to open it. Nothing was changed."
            )
        if version != FORMAT_VERSIONS[-1]:
            store._migrate()
        return store

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """One consistent view, which holds up no writer."""
        with self._connection() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """All or nothing, one writer at a time. Keep it short: raters wait for it."""
        with self._writer, self._connection() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _connection(self) -> Iterator[sa.Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except sa.exc.DatabaseError as error:
            if type(error.orig) not in (sqlite3.OperationalError, sqlite3.DatabaseError):
                raise
            raise StoreError(
                f"{self.path}: the database cannot be used ({error.orig}). Check that the disk has room, "
                "that you may write there and that no other program has the file open."
            ) from error

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        with self.writing() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


class StoreError(ParaloomError):
    """The disk or the database file is at fault, so the same request may succeed later."""


def _configure(connection: sqlite3.Connection, _record: Any) -> None:
    connection.isolation_level = None  # transactions are begun by hand, so that they cover reads and DDL
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")  # an acknowledged rating survives a power cut
    connection.execute("PRAGMA cache_size = -32000")  # kB; indexes of hashes are read all over
