"""Copying a project: to a backup, or into PostgreSQL."""

import re
import shutil
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import sqlalchemy as sa

from paraloom_core.errors import ParaloomError, file_error, system_error
from paraloom_core.progress import Progress
from paraloom_core.remedies import Run
from paraloom_core.settings_file import set_database
from paraloom_core.store.backends import SQLite
from paraloom_core.store.database import Store, migrate
from paraloom_core.store.queries import count
from paraloom_core.store.schema import metadata
from paraloom_core.workspace import SETTINGS_FILE, STORE_FILE, Workspace

BACKUPS_FOLDER = "backups"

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


def new_backup_folder(project: Path) -> Path:
    return project / BACKUPS_FOLDER / time.strftime("%Y-%m-%d-%H%M%S")


def backups_of(project: Path) -> list[Path]:
    """List the backups in the project's own folder, the newest first."""
    return sorted((file.parent for file in (project / BACKUPS_FOLDER).glob(f"[!.]*/{STORE_FILE}")), reverse=True)


def back_up(workspace: Workspace, folder: Path, progress: Progress) -> Backup:
    """Copy the project into a new folder. The copy is a whole project on SQLite, as the store was at one instant."""
    try:
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise file_error(folder, None, "this is in use. Name a new folder for each backup.")
        target = folder.resolve()
        names, left_out = _contents(workspace.folder, target)
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".backup-", dir=target.parent) as temporary:
            draft = Path(temporary) / "project"
            draft.mkdir()
            for done, name in enumerate(names):
                progress("Copying files", done, len(names))
                _copy(workspace.folder / name, draft / name)
            if workspace.settings.database:
                set_database(draft / SETTINGS_FILE, "")
            _copy_store(workspace.store, draft / STORE_FILE, progress)
            if target.exists():
                target.rmdir()
            draft.rename(target)
    except OSError as error:
        raise system_error(folder, "written", error) from None
    return Backup(folder, left_out)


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


def _copy_store(store: Store, file: Path, progress: Progress) -> None:
    Store.create(file)
    with closing(Store.open(file)) as copy:
        with store.reading() as source, copy.writing() as target:
            _copy_rows(source, target, progress)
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
            _copy_rows(source, target, progress)
            for table in metadata.sorted_tables:
                if "id" in table.c:
                    sequence = sa.func.pg_get_serial_sequence(table.name, "id")
                    target.execute(sa.select(sa.func.setval(sequence, sa.func.max(table.c.id))))
        set_database(workspace.folder / SETTINGS_FILE, url)
        backend.retire(source)


def _copy_rows(source: sa.Connection, target: sa.Connection, progress: Progress) -> None:
    total = sum(count(source, table) for table in metadata.sorted_tables)
    done = 0
    for table in metadata.sorted_tables:
        query = sa.select(table).order_by(*table.primary_key).execution_options(yield_per=_ROWS_AT_ONCE)
        for rows in source.execute(query).mappings().partitions():
            target.execute(table.insert(), list(map(dict, rows)))
            done += len(rows)
            progress("Copying rows", done, total)
