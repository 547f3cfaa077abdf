"""Going back to a backup.

The backup is only read. A draft is made of it, what must not be undone is carried into that, and the draft's rows then
replace the store's in one transaction. So the app can go on running, and a restore that fails changes nothing.
"""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import sqlalchemy as sa

from paraloom.backups.carrying_over import carry_over
from paraloom.backups.copying import (
    BACKED_UP_AT,
    DRAFT_PREFIX,
    backups_of,
    copy_rows,
    copy_store,
    copying_files,
    give_an_id,
    is_one_project,
    new_backup_folder,
)
from paraloom_annotate.assignment.slots import follow_settings
from paraloom_annotate.study.erasure import finish_erasing
from paraloom_core.errors import ParaloomError, file_error, system_faults
from paraloom_core.files import delete, move, replacing, write_text
from paraloom_core.policy import RatingPolicy
from paraloom_core.progress import Progress
from paraloom_core.remedies import Run
from paraloom_core.settings import ExportSettings, LabelRule, Settings
from paraloom_core.settings_file import changed_settings, read_settings, set_database
from paraloom_core.store.backends import START_AGAIN
from paraloom_core.store.database import Store, migrate
from paraloom_core.store.participants import is_scrub_due
from paraloom_core.store.queries import count, recall
from paraloom_core.store.salvage import is_damaged, salvage
from paraloom_core.store.schema import links, metadata, ratings, state
from paraloom_core.store.stored_policy import check_change
from paraloom_core.workspace import (
    GUIDELINES_FILE,
    SETTINGS_FILE,
    STOP_LIST_FILE,
    STORE_FILE,
    Workspace,
    alone,
    require_project,
)

_STORE_FILES = (STORE_FILE, f"{STORE_FILE}-wal")
_SAVED = "-before-restoring"
# They keep row numbers from one transaction to the next.
_OTHER_RUNS = ("backup", "crawl", "import", "articles", "pairing", "export")
# How raters reach the project, and what a release says and leaves out, stay as they are.
_SETTINGS_KEPT = {
    "rating": ["public_url", "port", "local_network"],
    "export": [name for name in ExportSettings.model_fields if name not in LabelRule.model_fields],
}


@dataclass
class Restoration:
    backup: Path
    saved: Path | None = None  # the backup of the project as it was just before; none in a dry run
    ratings: int = 0  # that the project then has
    later_ratings: int = 0  # given or changed since the backup
    kept_later_ratings: bool = True
    was_damaged: bool = False
    notes: list[str] = field(default_factory=list)


def restore(project: Path, backup: Path, keep_later_ratings: bool, dry_run: bool, progress: Progress) -> Restoration:
    """Put the project back to a backup, which is a folder or a zip of one."""
    require_project(project)
    if backup.resolve() == project.resolve():
        raise file_error(backup, None, "this is the project itself. Name one of its backups.")
    with system_faults(), ExitStack() as stack:
        for run in _OTHER_RUNS:
            stack.enter_context(alone(project, run))
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix=DRAFT_PREFIX, dir=project)))
        progress("Checking the backup", 0, None)
        restorer = _Restorer(project, backup, scratch, keep_later_ratings, dry_run, progress)
        with closing(restorer.draft.store):
            return restorer.restore()


class _Restorer:
    def __init__(
        self, project: Path, backup: Path, scratch: Path, keep_later_ratings: bool, dry_run: bool, progress: Progress
    ) -> None:
        self._project, self._scratch, self._dry_run, self._progress = project, scratch, dry_run, progress
        self._result = Restoration(backup, kept_later_ratings=keep_later_ratings)
        self._settings = read_settings(project / SETTINGS_FILE)
        self._files = _unpacked(backup, scratch / "unpacked")
        self.draft = _draft_of(self._files, scratch / "draft", backup)
        self._has_settings_of_backup = True

    def restore(self) -> Restoration:
        if self._settings.database:
            with closing(Store.connect(self._settings.database)) as store:
                is_lost = not store.bring_up_to_date()
                if is_lost:
                    self._carry_from_newest_backup()
                self._replace_rows(store, is_lost)
        elif is_damaged(self._project / STORE_FILE):
            self._replace_damaged_file()
        else:
            with closing(Store.open(self._project / STORE_FILE)) as store:
                self._replace_rows(store, is_lost=False)
        with self.draft.store.reading() as connection:
            self._result.ratings = count(connection, ratings)
        return self._result

    def _replace_rows(self, store: Store, is_lost: bool) -> None:
        """Restore a store that works. Raters wait from the saving to the end, so that no rating falls in between."""
        self._result.was_damaged = is_lost
        if self._dry_run:
            if not is_lost:
                with store.reading() as present:
                    self._carry_from(present)
            return
        with store.writing() as present:
            if is_lost:
                migrate(present)
            give_an_id(present)
            if not is_lost:
                self._carry_from(present)
            self._result.saved = new_backup_folder(self._project, _SAVED)
            with copying_files(self._project, self._result.saved, self._progress) as (saved, _):
                copy_store(present, saved / STORE_FILE, self._progress)
            for table in reversed(metadata.sorted_tables):
                present.execute(table.delete())
            with self.draft.store.reading() as restored:
                copy_rows(restored, present, self._progress)
            must_scrub = is_scrub_due(present)
        self._restore_files()
        if must_scrub:
            finish_erasing(store)

    def _replace_damaged_file(self) -> None:
        """Restore over a damaged file, with all that can be rescued from it. The file itself is kept."""
        self._result.was_damaged = True
        self._carry_from_newest_backup()
        if self._dry_run:
            self._carry_from_damaged(self._project / STORE_FILE)
            return
        saved = self._result.saved = new_backup_folder(self._project, _SAVED)
        with copying_files(self._project, saved, self._progress):
            pass
        with _moved_away(self._project, saved):  # first, so that a running app can store nothing that would be missed
            self._carry_from_damaged(saved / STORE_FILE)
            finish_erasing(self.draft.store)
            with replacing(self._project / STORE_FILE) as file, self.draft.store.reading() as restored:
                copy_store(restored, file, self._progress)
        self._restore_files()
        self._result.notes.append(f"If the app is running, it still has the damaged file. {START_AGAIN}")

    def _carry_from_damaged(self, file: Path) -> None:
        self._progress("Rescuing rows", 0, None)
        lost_tables = salvage(file, self._scratch / "rescued")
        if lost_tables is None or lost_tables:
            self._result.notes.append(
                f"{'Nothing' if lost_tables is None else 'Not all'} of the damaged store could be read. Since your "
                "newest backup, ratings may be missing. Check any link that you revoked, and any release."
            )
        if lost_tables is not None:
            with closing(Store.open(self._scratch / "rescued")) as store, store.reading() as present:
                self._carry_from(present, lost_tables)

    def _carry_from_newest_backup(self) -> None:
        """Let the newest sound backup stand in for what the damage has taken, if it is later than the chosen one."""
        sound = (folder for folder in backups_of(self._project) if not is_damaged(folder / STORE_FILE))
        is_foreign = self.draft.settings.language != self._settings.language
        for number, folder in enumerate(sound):
            if folder.resolve() == self._files.resolve():
                return
            store = _draft_of(folder, self._scratch / str(number), folder).store
            with closing(store), store.reading() as newest:
                with self.draft.store.reading() as chosen:
                    is_foreign = not is_one_project(newest, chosen)
                    is_later = (recall(newest, BACKED_UP_AT) or 0) >= (recall(chosen, BACKED_UP_AT) or 0)
                if not is_foreign:
                    if is_later:
                        self._carry_from(newest)
                    return
        if is_foreign:
            raise _of_another_project(self._result.backup)

    def _carry_from(self, present: sa.Connection, lost_tables: Collection[str] = ()) -> None:
        self._progress("Carrying over what has happened since", 0, None)
        with self.draft.store.reading() as chosen:
            if state.name not in lost_tables and not is_one_project(present, chosen):
                raise _of_another_project(self._result.backup)
        self._choose_settings(present)
        follow_settings(self.draft)
        keep, counted = self._result.kept_later_ratings, self._result.later_ratings
        with self.draft.store.writing() as chosen:
            later = carry_over(present, chosen, self.draft.settings.rating, keep, links.name not in lost_tables)
        self._result.later_ratings = counted + later if keep else max(counted, later)  # a second source may repeat them

    def _choose_settings(self, present: sa.Connection) -> None:
        """Keep the present settings whole if the backup's would give later answers another meaning."""
        if not self._result.kept_later_ratings:
            return
        try:
            check_change(present, RatingPolicy.of(self.draft.settings))
        except ParaloomError:
            shutil.copyfile(self._project / SETTINGS_FILE, self.draft.settings_file)
            set_database(self.draft.settings_file, "")
            self._has_settings_of_backup = False
            self._result.notes.append(
                "The settings and guidelines stay as they are, since the scale or a question has changed."
            )

    def _restore_files(self) -> None:
        """Put back the files that Paraloom reads. The owner's other files, and the consent text, stay as they are."""
        if not self._has_settings_of_backup:
            return
        translations = [f"translations/{file.name}" for file in self._files.glob("translations/*")]
        warm_up = self.draft.settings.rating.warm_up
        delete(self._project / STOP_LIST_FILE)
        for name in (GUIDELINES_FILE, STOP_LIST_FILE, *translations, warm_up):
            source, target = self._files / name, self._project / name
            if source.is_file() and target.resolve().is_relative_to(self._project.resolve()):
                with replacing(target) as draft:
                    shutil.copyfile(source, draft)
        kept = _values_kept(self._settings, self.draft.settings)
        write_text(self._project / SETTINGS_FILE, changed_settings(self.draft.settings_file, kept)[0])


def _values_kept(now: Settings, earlier: Settings) -> dict[str, object]:
    """The present values of the settings that a restore leaves alone, where the backup's differ."""
    values: dict[str, object] = {"database": now.database} if now.database else {}
    for section, names in _SETTINGS_KEPT.items():
        present, before = (getattr(settings, section).model_dump() for settings in (now, earlier))
        values |= {f"{section}.{name}": present[name] for name in names if present[name] != before[name]}
    return values


def _of_another_project(backup: Path) -> ParaloomError:
    return file_error(backup, None, "this is a backup of another project. Nothing was changed.")


def _unpacked(backup: Path, folder: Path) -> Path:
    """The folder that has the backup's files. A zip is unpacked into `folder` first."""
    found = backup
    if zipfile.is_zipfile(backup):
        try:
            with zipfile.ZipFile(backup) as archive:
                if sum(each.file_size for each in archive.infolist()) > shutil.disk_usage(folder.parent).free:
                    raise file_error(backup, None, "the disk has no room to unpack this.")
                archive.extractall(found := folder)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
            raise file_error(backup, None, "this zip cannot be unpacked. Copy or download it again.") from None
    # Unpacking by hand often adds a folder around it.
    inside = [found] if (found / STORE_FILE).is_file() else [file.parent for file in found.glob(f"*/{STORE_FILE}")]
    if len(inside) != 1 or not (inside[0] / SETTINGS_FILE).is_file():
        raise file_error(backup, None, "this is not a backup. Name the folder of one, or the zip that you downloaded.")
    return inside[0]


def _draft_of(files: Path, folder: Path, backup: Path) -> Workspace:
    """Open a copy of a backup, in the current format."""
    folder.mkdir()
    for name in (SETTINGS_FILE, GUIDELINES_FILE, *_STORE_FILES):
        with suppress(FileNotFoundError):
            shutil.copyfile(files / name, folder / name)
    if is_damaged(folder / STORE_FILE):
        raise file_error(backup, None, "this backup is damaged. Choose another. Nothing was changed.")
    if read_settings(folder / SETTINGS_FILE).database:
        raise file_error(backup, None, "this folder's work is on PostgreSQL. To copy that, ", Run("backup"))
    draft = Workspace(folder)
    follow_settings(draft)
    return draft


@contextmanager
def _moved_away(project: Path, folder: Path) -> Iterator[None]:
    """Move the store's files into a new backup's folder, and back if what follows fails."""
    moved = []
    try:
        for name in _STORE_FILES:
            if (project / name).exists():
                _move_unless_open(project / name, folder / name)
                moved.append(name)
        delete(project / f"{STORE_FILE}-shm")
        yield
    except BaseException:
        for name in moved:
            move(folder / name, project / name)
        delete(folder)
        raise


def _move_unless_open(file: Path, target: Path) -> None:
    try:
        move(file, target)
    except PermissionError:  # as Windows says of a file that is open
        raise file_error(
            file, None, "this is damaged, and cannot be moved away. Stop Paraloom, and try again."
        ) from None
