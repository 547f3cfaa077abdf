"""Copying a project: to a backup, or into PostgreSQL."""

import os
import re
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa

from paraloom_core.errors import ParaloomError, StoreError, file_error, system_error
from paraloom_core.files import delete, move
from paraloom_core.progress import Progress
from paraloom_core.remedies import Run
from paraloom_core.settings_file import read_settings, set_database
from paraloom_core.store.backends import SQLite
from paraloom_core.store.database import Store, migrate
from paraloom_core.store.queries import count, recall, remember
from paraloom_core.store.schema import articles, links, metadata, pairs, rating_log
from paraloom_core.workspace import SETTINGS_FILE, STORE_FILE, Workspace

BACKUPS_FOLDER = "backups"
DRAFT_PREFIX = ".backup-"
POINTER = ".where"  # ends the name of a file in the project that says in which folder a draft lies
# In `state`.
PROJECT_ID = "project_id"  # drawn at the first backup, so the same in the project and in all of its backups
BACKED_UP_AT = "backed_up_at"  # Unix time

_ROWS_AT_ONCE = 1000
# What a running or killed command has in the folder: the store's side files, locks, the pages' jobs and
# uploads, and drafts at any depth.
_TEMPORARY = re.compile(
    rf"{re.escape(STORE_FILE)}-(wal|shm|journal)|\.\w+\.lock|\.app\.json|\.jobs|\.uploads"
    r"|(.*/)?(\.[^/]+\.\d+\.draft(-wal|-shm)?|\.(draft|backup|paraloom-demo)-[^/]+)"
)


class Backup(dict[str, str]):
    """The names that a backup left out, each with the reason."""

    def __init__(self, folder: Path, left_out: dict[str, str]) -> None:
        super().__init__(left_out)
        self.folder = folder


def new_backup_folder(project: Path, ending: str = "") -> Path:
    """Name a folder in backups/ after the date and time, waiting for the next second if this one's is taken."""
    while (folder := project / BACKUPS_FOLDER / (time.strftime("%Y-%m-%d-%H%M%S") + ending)).exists():
        time.sleep(0.1)
    return folder


def backups_of(project: Path) -> list[Path]:
    """List the backups in the project's own folder, the newest first."""
    return sorted((file.parent for file in (project / BACKUPS_FOLDER).glob(f"[!.]*/{STORE_FILE}")), reverse=True)


def back_up(workspace: Workspace, folder: Path, progress: Progress) -> Backup:
    """Copy the project into a new folder. The copy is a whole project on SQLite, as the store was at one instant."""
    with workspace.store.reading() as connection:
        has_id = recall(connection, PROJECT_ID)
    if not has_id:
        with suppress(StoreError), workspace.store.writing() as connection:  # a full disk must not stop a backup
            give_an_id(connection)
    with workspace.alone("backup", wait=True), copying_files(workspace.folder, folder, progress) as (draft, left_out):
        if isinstance(workspace.store.backend, SQLite):
            workspace.store.copy_pages_to(draft / STORE_FILE, progress)
            _date_copy(draft / STORE_FILE)
        else:
            with workspace.store.reading() as source:
                copy_store(source, draft / STORE_FILE, progress)
    return Backup(folder, left_out)


def give_an_id(connection: sa.Connection) -> None:
    remember(connection, PROJECT_ID, recall(connection, PROJECT_ID) or secrets.token_hex())


def is_one_project(present: sa.Connection, backup: sa.Connection) -> bool:
    """Whether a backup is of this project.

    One from before projects had ids is known by something that chance has made, or failing that by its texts.
    """
    if (backups_id := recall(backup, PROJECT_ID)) and backups_id == recall(present, PROJECT_ID):
        return True
    marks = _chance_marks(backup)
    if marks or backups_id:
        return not marks.isdisjoint(_chance_marks(present))
    texts = _text_keys(backup)
    return not texts or not texts.isdisjoint(_text_keys(present))


def _chance_marks(connection: sa.Connection) -> set[object]:
    invitations = connection.scalars(sa.select(links.c.token_hash)).all()
    times = connection.scalars(sa.select(rating_log.c.at)).all()
    return set(filter(None, [recall(connection, "cookie_name"), *invitations, *times]))


def _text_keys(connection: sa.Connection) -> set[int]:
    return set(connection.scalars(sa.union(sa.select(articles.c.key), sa.select(pairs.c.text_key))))


@contextmanager
def copying_files(project: Path, folder: Path, progress: Progress) -> Iterator[tuple[Path, dict[str, str]]]:
    """Copy all but the store into a draft, which becomes `folder` at the end. Gives it, and what was left out."""
    try:
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise file_error(folder, None, "this is in use. Name a new folder for each backup.")
        target = folder.resolve()
        names, left_out = _contents(project, target)
        target.parent.mkdir(parents=True, exist_ok=True)
        with _draft_in(target.parent, project) as temporary:
            draft = temporary / "project"
            draft.mkdir()
            for done, name in enumerate(names):
                progress("Copying files", done, len(names))
                _copy(project / name, draft / name)
            if read_settings(draft / SETTINGS_FILE).database:
                set_database(draft / SETTINGS_FILE, "")
            yield draft, left_out
            if target.exists():
                target.rmdir()
            move(draft, target)
    except OSError as error:
        raise system_error(folder, "written", error) from None


@contextmanager
def _draft_in(folder: Path, project: Path) -> Iterator[Path]:
    """Make a temporary folder. The project notes where, so that an erasure finds it if this command is killed."""
    with tempfile.TemporaryDirectory(prefix=DRAFT_PREFIX, dir=folder) as temporary:
        pointer = project / (Path(temporary).name + POINTER)
        with suppress(OSError):  # a full disk is a good time for a backup elsewhere
            pointer.write_bytes(os.fsencode(folder))
        try:
            yield Path(temporary)
        finally:
            delete(pointer)


def _contents(project: Path, target: Path) -> tuple[list[Path], dict[str, str]]:
    """The names to copy, each folder before what it holds, and those left out with the reason."""
    names = []
    left_out = {}
    folders = [project]
    store = (project / STORE_FILE).resolve()
    while folders:
        folder = folders.pop()
        try:
            for path in sorted(folder.iterdir()):
                name = path.relative_to(project)
                if _TEMPORARY.fullmatch(name.as_posix()) or (path.exists() and path.resolve() in (store, target)):
                    continue
                if reason := _reason_to_leave_out(path, name):
                    left_out[name.as_posix()] = reason
                    continue
                names.append(name)
                if path.is_dir():
                    folders.append(path)
        except OSError as error:
            raise system_error(error.filename or folder, "read", error) from None
    return names, left_out


def _reason_to_leave_out(path: Path, name: Path) -> str | None:
    """Say why a path is not copied, if so. A link to a file is copied as that file, so the backup stands alone."""
    if path.is_file():
        return None
    if not path.is_dir():
        return "a broken link" if path.is_symlink() else "not an ordinary file"
    if path.is_symlink():
        return "a link to a folder"
    if name == Path(BACKUPS_FOLDER):
        return "other backups"
    if (path / SETTINGS_FILE).is_file() and (path / STORE_FILE).is_file():
        return "another backup or project"
    if (path / "SHA256SUMS").is_file() and (path / "corpus.jsonl").is_file():
        return "a release"
    if (path / "pyvenv.cfg").is_file() or (path / "conda-meta").is_dir():
        return "a Python environment"
    return None


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        target.mkdir()
        return
    try:
        stream = source.open("rb")
    except FileNotFoundError:
        return  # another program has removed it since it was listed
    except OSError as error:
        raise system_error(source, "read", error) from None
    with stream, target.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    with suppress(OSError):  # not every disk keeps rights and times
        shutil.copystat(source, target)


def copy_store(source: sa.Connection, file: Path, progress: Progress) -> None:
    """Copy any store by its rows, with what its transaction has written so far."""
    Store.create(file)
    with closing(Store.open(file)) as copy, copy.writing() as target:
        copy_rows(source, target, progress)
    _date_copy(file)


def _date_copy(file: Path) -> None:
    """Note in a copy of the store when it was made, and leave it whole without its log."""
    with closing(Store.open(file)) as copy:
        with copy.writing() as target:
            remember(target, BACKED_UP_AT, time.time())
        copy.checkpoint()


def move_store(workspace: Workspace, url: str, progress: Progress) -> None:
    """Copy the store into PostgreSQL. Nothing can be written to the old store from the start of the copy on."""
    backend = workspace.store.backend
    if not isinstance(backend, SQLite):
        raise ParaloomError("This project is on PostgreSQL already. For a copy on SQLite, ", Run("backup", "DIR"))
    with closing(Store.connect(url)) as store, workspace.store.writing() as source:
        with store.writing() as target:
            if set(sa.inspect(target).get_table_names()) & {*metadata.tables, "alembic_version"}:
                raise ParaloomError("That database is in use. Create an empty one for this project.")
            migrate(target)
            copy_rows(source, target, progress)
        set_database(workspace.folder / SETTINGS_FILE, url)
        backend.retire(source)


def copy_rows(source: sa.Connection, target: sa.Connection, progress: Progress) -> None:
    """Copy every row into empty tables."""
    total = sum(count(source, table) for table in metadata.sorted_tables)
    done = 0
    for table in metadata.sorted_tables:
        # A copy may be older than the article that it refers to, once its first original has been removed.
        originals_first = [articles.c.copy_of.is_not(None)] if table is articles else []
        query = sa.select(table).order_by(*originals_first, *table.primary_key)
        for rows in source.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)).mappings().partitions():
            target.execute(table.insert(), list(map(dict, rows)))
            done += len(rows)
            progress("Copying rows", done, total)
        if "id" in table.c and target.dialect.name == "postgresql":
            # Never lowered, since a sequence does not go back if the transaction fails.
            sequence = sa.func.pg_get_serial_sequence(table.name, "id")
            last = sa.func.greatest(sa.func.max(table.c.id), sa.func.pg_sequence_last_value(sequence))
            target.execute(sa.select(sa.func.setval(sequence, last)))
