"""What differs between SQLite and PostgreSQL."""

import sqlite3
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from paraloom_core import limits
from paraloom_core.errors import RESUME, ParaloomError, StoreError, how_to_install
from paraloom_core.progress import Progress
from paraloom_core.remedies import Message, Run, SettingName
from paraloom_core.store import write_log

_WRITE_LOCK = 0x70617261  # any number that other users of the database are unlikely to lock
_RETIRED = 1
_OLDEST_SQLITE = (3, 35)  # the first with RETURNING
_LOG_BYTES = 4 * limits.MIB  # beyond which SQLite's log is copied into the file, as it would be by default
_PAGES_AT_ONCE = 4096
_LOG_OVERHEAD = 32 + 24  # bytes of header in a log of one page

Step = Callable[[sa.Connection], bool]
"""A step of scrubbing. It returns False if a reader is in its way, rather than hold up raters while it waits."""

START_AGAIN = "Stop Paraloom and start it again. Raters' answers wait on their devices until then."
RESTORE = Message(
    "Go back to your latest backup, which also rescues the newer ratings that can still be read. Backups are in "
    "backups/ in the project's folder. ",
    Run("restore", "BACKUP"),
)
_DAMAGED = Message("It seems to be damaged. ", RESTORE)
_UNWRITABLE = "Check that you may write to the file and to its folder."
_IN_USE = "Another program or command is writing to it. Close that, or wait for it."
_SQLITE_ADVICE = {
    sqlite3.SQLITE_FULL: f"Make room on the disk. {RESUME}",
    sqlite3.SQLITE_IOERR: "Check that the disk has room, and keep the project off network drives and synced folders.",
    sqlite3.SQLITE_PERM: _UNWRITABLE,
    sqlite3.SQLITE_READONLY: _UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: _UNWRITABLE,
    sqlite3.SQLITE_BUSY: _IN_USE,
    sqlite3.SQLITE_LOCKED: _IN_USE,
    sqlite3.SQLITE_PROTOCOL: _IN_USE,
}


class SQLite:
    """A store in one file.

    It refuses all use once its file has been replaced, since what it wrote then would never be read.
    """

    def __init__(self, path: Path, even_if_moved: bool = False) -> None:
        self._path, self._even_if_moved = path, even_if_moved
        self._log = write_log.log_of(path.resolve())
        self._file_id: tuple[int, int] | None = None
        write_log.set_aside_foreign_log(path.resolve())
        weakref.finalize(self, write_log.set_aside_foreign_log, path.resolve())  # in case nobody calls close
        self.engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(path)),
            connect_args={"timeout": limits.STORE_WAIT_SECONDS},
            pool_size=10,
            max_overflow=-1,
            pool_use_lifo=True,  # a write empties every other connection's page cache, so the same one goes on
        )
        sa.event.listen(self.engine, "do_connect", self._before_connecting)
        sa.event.listen(self.engine, "connect", _configure)

    def start_file(self, connection: sa.Connection) -> None:
        """Set up a new, empty file."""
        write_log.start_serial(_driver(connection))
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    def begin_reading(self, connection: sa.Connection) -> None:
        state = self._file_state()
        _driver(connection).execute("BEGIN")
        self._refuse_if_overwritten(connection, state)
        self._refuse_if_retired(connection)

    @contextmanager
    def writing(self, connection: sa.Connection) -> Iterator[None]:
        driver = _driver(connection)
        state = self._file_state()
        _take_write_lock(driver)
        self._refuse_if_overwritten(connection, state)
        self._refuse_if_retired(connection)
        changes = driver.total_changes
        yield
        if driver.total_changes != changes:
            write_log.raise_serial(driver)
        connection.commit()
        # The caller is about to say "stored", so the file must not have been replaced meanwhile either.
        state = self._file_state()
        if state != connection.info["file_state"]:
            driver.execute("BEGIN")
            self._refuse_if_overwritten(connection, state)
        if self._log_size() > _LOG_BYTES:
            with suppress(sqlite3.Error):  # the write is stored, and the next one tries again
                self._checkpoint(driver)

    def close(self) -> None:
        write_log.set_aside_foreign_log(self._path.resolve())  # closing would copy it into the file
        self.engine.dispose()
        self._file_id = None

    def scrubbing_steps(self, tables: Iterable[sa.Table]) -> list[Step]:
        """Write the file anew, and empty its log, so that neither holds deleted text."""
        return [self._vacuum, self._empty_log]

    def _vacuum(self, connection: sa.Connection) -> bool:
        self.begin_reading(connection)  # for its checks: this must still be the file that was opened
        _driver(connection).rollback()
        connection.exec_driver_sql("VACUUM")
        return True

    def _empty_log(self, connection: sa.Connection) -> bool:
        """Copy the log into the file. Unless a reader still needs it, the next write then starts it afresh."""
        driver = _driver(connection)
        self._checkpoint(driver)
        driver.execute("PRAGMA journal_size_limit = 0")
        try:
            _take_write_lock(driver)
            write_log.raise_serial(driver)
            driver.commit()
        finally:
            driver.execute(f"PRAGMA journal_size_limit = {_LOG_BYTES}")
        (page_size,) = driver.execute("PRAGMA page_size").fetchone()
        return bool(self._log_size() <= _LOG_OVERHEAD + page_size)

    def _checkpoint(self, driver: sqlite3.Connection) -> None:
        """Copy the log into the file, while this connection keeps all writers out.

        SQLite's automatic checkpoints do not, and before 3.51.3 one that meets a write can lose it
        (sqlite.org/wal.html, "The WAL-Reset Bug").
        """
        driver.rollback()
        _take_write_lock(driver)
        try:
            with closing(self.engine.raw_connection()) as other:
                other.cursor().execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
        finally:
            driver.rollback()

    def _log_size(self) -> int:
        try:
            return self._log.stat().st_size
        except FileNotFoundError:
            return 0

    def retire(self, connection: sa.Connection) -> None:
        """Mark the file as moved to PostgreSQL, so that a server that is still running puts no ratings here."""
        connection.exec_driver_sql(f"PRAGMA user_version = {_RETIRED}")

    def problem_in(self, error: BaseException) -> str | None:
        """Word a fault of the disk or the file. None for any other error."""
        if type(error) not in (sqlite3.OperationalError, sqlite3.DatabaseError):
            return None
        advice = _SQLITE_ADVICE.get(_primary_code(error), _DAMAGED)
        return Message(f"{self._path}: the store cannot be used ({error}). ", advice)

    def _before_connecting(self, *_arguments: object) -> None:
        self._file_state()  # SQLite would open any file that is there now, or make an empty one

    def _file_state(self) -> tuple[int, int]:
        """Its size and time of change, if it is still the file that was opened."""
        try:
            status = self._path.stat()
        except OSError as error:
            raise StoreError(f"{self._path} has gone ({error.strerror}). {START_AGAIN}") from None
        file_id = (status.st_dev, status.st_ino)
        self._file_id = self._file_id or file_id
        if file_id != self._file_id:
            raise self._replaced()
        return status.st_size, status.st_mtime_ns

    def _refuse_if_overwritten(self, connection: sa.Connection, state: tuple[int, int]) -> None:
        """Refuse a file that another was copied over.

        Checkpoints change the file too, so its log decides. Each connection looks for itself, as each has pages in
        memory.
        """
        if state != connection.info.get("file_state"):
            if not write_log.fits_log(self._path.resolve(), _driver(connection)):
                raise self._replaced()
            connection.info["file_state"] = state

    def _replaced(self) -> StoreError:
        return StoreError(f"{self._path} was replaced while Paraloom was using it. {START_AGAIN}")

    def _refuse_if_retired(self, connection: sa.Connection) -> None:
        if _driver(connection).execute("PRAGMA user_version").fetchone()[0] == _RETIRED and not self._even_if_moved:
            raise StoreError(
                f"{self._path} has been moved to PostgreSQL. Check that the setting ",
                SettingName("database"),
                " names it, and start Paraloom again.",
            )


def require_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise ParaloomError(
            f"Paraloom needs SQLite {'.'.join(map(str, _OLDEST_SQLITE))} or newer, and this Python has "
            f"{sqlite3.sqlite_version}. Install Paraloom with a Python that brings its own, such as conda's. "
            "Nothing was changed."
        )


def copy_pages(source: sa.Connection, target: sa.Connection, progress: Progress) -> None:
    """Copy a whole SQLite file into an empty one, as the source's reading transaction sees it."""

    def tell(_status: int, left: int, total: int) -> None:
        progress("Copying the store", total - left, total)

    _driver(source).backup(_driver(target), pages=_PAGES_AT_ONCE, progress=tell)


def _take_write_lock(driver: sqlite3.Connection) -> None:
    deadline = time.monotonic() + limits.STORE_WAIT_SECONDS
    # SQLite's own waiting backs off to 100 ms, and would miss the gaps between an import's batches.
    driver.execute("PRAGMA busy_timeout = 3")
    try:
        while not driver.in_transaction:
            try:
                driver.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if _primary_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
    finally:
        driver.execute(f"PRAGMA busy_timeout = {1000 * limits.STORE_WAIT_SECONDS}")


def _primary_code(error: BaseException) -> int:
    """SQLite's result code, without the extended part."""
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _driver(connection: sa.Connection) -> sqlite3.Connection:
    driver = connection.connection.driver_connection
    assert driver
    return driver  # type: ignore[no-any-return]


def _configure(connection: sqlite3.Connection, _record: Any) -> None:
    connection.isolation_level = None  # transactions are begun by hand, so that they cover reads and DDL
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")  # an acknowledged rating survives a power cut
    connection.execute("PRAGMA fullfsync = ON")  # on macOS too, whose plain fsync leaves it in the disk's cache
    connection.execute("PRAGMA secure_delete = ON")  # a backup copies free pages too, so they hold no deleted text
    connection.execute("PRAGMA wal_autocheckpoint = 0")  # see `_checkpoint`
    connection.execute(f"PRAGMA journal_size_limit = {_LOG_BYTES}")  # so that a larger log is one that has grown
    connection.execute("PRAGMA cache_size = -32000")  # kB; indexes of hashes are read all over


# Another role's transaction does not show when it began.
_OLDER_TRANSACTIONS = sa.text(
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid != pg_backend_pid() "
    "AND backend_xmin IS NOT NULL AND coalesce(xact_start < now() - make_interval(secs => :seconds), true)"
)


class PostgreSQL:
    """A store on a database server."""

    def __init__(self, url: str) -> None:
        try:
            address = sa.make_url(url)
            if address.get_backend_name() not in ("postgresql", "postgres"):
                raise ValueError
            self.engine = sa.create_engine(
                address.set(drivername="postgresql+psycopg"),
                connect_args={"connect_timeout": 10, "client_encoding": "utf8"},
                pool_size=10,
                pool_pre_ping=True,
            )
        except (sa.exc.ArgumentError, ValueError):
            raise ParaloomError("The database's address must look like postgresql://USER@HOST/NAME") from None
        except ImportError:
            raise ParaloomError("PostgreSQL needs a driver. ", how_to_install("postgres")) from None

    def begin_reading(self, connection: sa.Connection) -> None:
        connection.execution_options(isolation_level="REPEATABLE READ")

    @contextmanager
    def writing(self, connection: sa.Connection) -> Iterator[None]:
        """Write under one lock for all writers, so that they behave exactly as on SQLite."""
        connection.exec_driver_sql(
            f"SET LOCAL lock_timeout = '{limits.STORE_WAIT_SECONDS}s'; SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
        )
        yield
        connection.commit()

    def scrubbing_steps(self, tables: Iterable[sa.Table]) -> list[Step]:
        """Write these tables and their statistics anew. The server's own log and backups are out of reach."""
        return [partial(_rewrite, table, time.monotonic()) for table in tables]

    def close(self) -> None:
        self.engine.dispose()

    def problem_in(self, error: BaseException) -> str | None:
        """Word a fault of the server or its rights. None for any other error."""
        from psycopg import errors

        if not isinstance(error, errors.OperationalError | errors.InsufficientPrivilege):
            return None
        reason = str(error).partition("\n")[0]
        return f"PostgreSQL cannot be used ({reason}). Check that it is running, and the address and its rights."


def _rewrite(table: sa.Table, erased_at: float, connection: sa.Connection) -> bool:
    """Write a table anew, once no transaction is left that could see the deleted rows, for VACUUM would keep them."""
    from psycopg.errors import LockNotAvailable

    connection.execution_options(isolation_level="AUTOCOMMIT")
    if connection.scalar(_OLDER_TRANSACTIONS, {"seconds": time.monotonic() - erased_at}):
        return False
    # ANALYZE leaves the statistics of an emptied column as they were. Giving it its type again deletes them.
    texts = [f'ALTER "{column.name}" TYPE text' for column in table.c if isinstance(column.type, sa.Text)]
    connection.exec_driver_sql("SET lock_timeout = '100ms'")  # raters queue behind a lock that is only waited for
    try:
        if texts:
            connection.exec_driver_sql(f"ALTER TABLE {table.name} {', '.join(texts)}")
        connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {table.name}")
    except sa.exc.OperationalError as error:
        if not isinstance(error.orig, LockNotAvailable):
            raise
        return False
    finally:
        connection.exec_driver_sql("RESET lock_timeout")
    return True


Backend = SQLite | PostgreSQL
