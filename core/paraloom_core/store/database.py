"""Opening the store, and its two kinds of transaction."""

import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

import sqlalchemy as sa

from paraloom_core import __version__, limits
from paraloom_core.errors import ParaloomError, StoreError, file_error
from paraloom_core.files import replacing
from paraloom_core.progress import Progress
from paraloom_core.store.backends import RESTORE, Backend, PostgreSQL, SQLite, Step, copy_pages, require_sqlite
from paraloom_core.store.schema import leases

# Oldest first. Known here so that opening a current project does not have to load Alembic.
FORMAT_VERSIONS = ["0001", "0002", "0003", "0004"]
MIGRATIONS = Path(__file__).with_name("migrations")

_LONG_WRITE_SECONDS = 0.05
_REST_SECONDS = 0.01
_REST_FOR_RATERS = 2  # times as long as the write took, so that all who queued behind it get through
_LONGEST_REST_SECONDS = 1.0
_SECONDS_BETWEEN_TRIES = 0.3
_AT_WORK_SECONDS = 30  # since a rater was last given a pair


class Store:
    """A project's database. All use of it goes through `reading` or `writing`."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        # Threads queue here, which is fairer and quicker than leaving it to the database.
        self._writer = threading.Lock()

    @classmethod
    def create(cls, path: Path) -> None:
        """Make the store. One that is there already is kept."""
        require_sqlite()
        if path.exists():
            return
        with replacing(path) as draft:
            draft.touch(0o644)
            with closing(cls(backend := SQLite(draft))) as store:
                with store._connection() as connection:
                    backend.start_file(connection)
                store.migrate()
                store.checkpoint()

    @classmethod
    def open(cls, path: Path, even_if_moved: bool = False) -> Self:
        require_sqlite()
        if not path.is_file():
            raise file_error(path, None, "the project's store is missing. ", RESTORE)
        store = cls(SQLite(path, even_if_moved))
        if not store.bring_up_to_date():
            raise file_error(path, None, "this is not a Paraloom store. ", RESTORE)
        return store

    @classmethod
    def connect(cls, url: str) -> Self:
        return cls(PostgreSQL(url))

    def bring_up_to_date(self) -> bool:
        """Migrate an older format, and refuse a newer one. Returns False if the database holds no project."""
        with self.reading() as connection:
            if not sa.inspect(connection).has_table("alembic_version"):
                return False
            version = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        if version not in FORMAT_VERSIONS:
            self.close()
            raise ParaloomError(
                f"This project was written by a newer Paraloom (format {version}; Paraloom {__version__} "
                f"reads up to {FORMAT_VERSIONS[-1]}). Upgrade Paraloom to open it. Nothing was changed."
            )
        if version != FORMAT_VERSIONS[-1]:
            self.migrate()
        return True

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """Begin a transaction with one consistent view, which holds up no writer."""
        with self._connection() as connection:
            self.backend.begin_reading(connection)
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """Begin a transaction that stores all or nothing. Keep it short: raters wait for it.

        One writer works at a time, across all processes.
        """
        with self._writer, self._connection() as connection, self.backend.writing(connection):
            began = time.monotonic()
            yield connection
            keeps_raters_waiting = time.monotonic() - began > _LONG_WRITE_SECONDS and _raters_are_at_work(connection)
        # With no rest, the next batch would take the lock before a waiting rater could.
        if keeps_raters_waiting:
            time.sleep(min(_REST_FOR_RATERS * (time.monotonic() - began), _LONGEST_REST_SECONDS))
        elif time.monotonic() - began > _LONG_WRITE_SECONDS:
            time.sleep(_REST_SECONDS)

    def close(self) -> None:
        self.backend.close()

    def checkpoint(self) -> None:
        """Make a new SQLite file whole without its log. Closing does so too, but says nothing if the disk is full."""
        with self._connection() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def copy_pages_to(self, path: Path, progress: Progress) -> None:
        """Copy an SQLite store as it is at one instant. That would copy damage too, so it is checked meanwhile."""
        path.touch(0o644)
        with ThreadPoolExecutor(1) as thread, closing(Store(backend := SQLite(path))) as copy:
            checking = thread.submit(self._refuse_if_damaged)
            with self.reading() as source, copy._connection() as target:
                copy_pages(source, target, progress)
                backend.start_file(target)
            copy.checkpoint()
            checking.result()

    def _refuse_if_damaged(self) -> None:
        with self.reading() as connection:
            if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
                raise sqlite3.DatabaseError("database disk image is malformed")

    def scrub(self, tables: Iterable[sa.Table]) -> bool:
        """Take what was deleted from these tables out of the store's files too. False if that must be tried again."""
        for step in self.backend.scrubbing_steps(tables):
            deadline = time.monotonic() + limits.STORE_WAIT_SECONDS
            while not self._try(step):
                if time.monotonic() > deadline:
                    return False
                time.sleep(_SECONDS_BETWEEN_TRIES)
        return True

    def _try(self, step: Step) -> bool:
        with self._writer, self._connection() as connection:
            return step(connection)

    def migrate(self) -> None:
        with self.writing() as connection:
            migrate(connection)

    @contextmanager
    def _connection(self) -> Iterator[sa.Connection]:
        """Connect, and turn a fault of the disk or the database into a StoreError."""
        try:
            with self.backend.engine.connect() as connection:
                yield connection
        except (sa.exc.DBAPIError, self.backend.engine.dialect.loaded_dbapi.Error) as error:
            if not (problem := self.backend.problem_in(getattr(error, "orig", error))):
                raise
            raise StoreError(problem) from error


def _raters_are_at_work(connection: sa.Connection) -> bool:
    return bool(connection.scalar(sa.select(sa.exists().where(leases.c.since > time.time() - _AT_WORK_SECONDS))))


def migrate(connection: sa.Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    config.attributes["connection"] = connection
    command.upgrade(config, "head")
