"""Erasing people from all of a project's folder: the store, the backups, the jobs' files and any leftovers."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from paraloom.backups.copying import BACKUPS_FOLDER, DRAFT_PREFIX, POINTER, backups_of, is_one_project
from paraloom.job_records import Jobs
from paraloom_annotate.assignment.slots import follow_settings
from paraloom_annotate.study.erasure import ErasedPerson, Erasure, erase, finish_erasing, repeat_erasures
from paraloom_core.errors import ParaloomError, system_faults
from paraloom_core.files import delete
from paraloom_core.remedies import Message, Set
from paraloom_core.store.database import Store
from paraloom_core.store.participants import is_scrub_due
from paraloom_core.text.normalizing import name_key
from paraloom_core.workspace import STORE_FILE, UPLOADS_FOLDER, Workspace
from paraloom_export.imported_columns import columns_to_choose


def erase_everywhere(
    workspace: Workspace,
    names: Sequence[str],
    with_ratings: bool,
    chosen: Mapping[str, bool],
    dry_run: bool,
) -> Erasure:
    """Erase people from the store, and then from every copy. If that is cut short, a call with no names ends it."""
    released = set(map(name_key, workspace.settings.export.imported_columns))
    with workspace.store.reading() as connection:
        columns = {key: key not in released for key in map(name_key, columns_to_choose(connection))}
    if dry_run:
        people = erase(workspace, names, with_ratings, chosen, columns, dry_run)
        return Erasure(people, dry_run, _reach_of_erasure(workspace, people))
    jobs = [job for job in Jobs(workspace.folder).all() if job.may_name_raters]
    if running := [job for job in jobs if job.state == "running"]:
        raise ParaloomError(f"“{running[0].order['title']}” is running, and its files may name them. Wait for it.")
    with workspace.alone("backup", wait=True):  # or a backup that is under way would still have them
        people = erase(workspace, names, with_ratings, chosen, columns, dry_run)
        notes = _reach_of_erasure(workspace, people)
        with system_faults():
            for job in jobs:
                job.delete()
            for path in list(_leftovers(workspace.folder)):
                delete(path)
        notes += _erase_from_backups(workspace)
    finish_erasing(workspace.store)
    return Erasure(people, dry_run, notes)


def _reach_of_erasure(workspace: Workspace, people: Sequence[ErasedPerson]) -> list[str]:
    notes = [
        "This covers the project's own backups too. Stored downloads and waiting uploads are deleted.",
        "Backups that you keep elsewhere, earlier releases and exports, and the files that you imported are untouched. "
        "See to those.",
    ]
    if headers := sorted({header for person in people for header in person.columns}):
        listing = f"Imported columns that lose the cells which may be theirs: {', '.join(headers)}. "
        notes.append(Message(listing, "To keep any that tell of no person, first ", Set("export.imported_columns")))
    if workspace.settings.database:
        notes.append("PostgreSQL's own log and backups hold the text until they are recycled: ask its administrator.")
    return notes


def _erase_from_backups(workspace: Workspace) -> list[str]:
    """Repeat the project's erasures in each of its own backups. Returns a note on each that could not be cleared."""
    notes = []
    for folder in backups_of(workspace.folder):
        try:
            backup = Workspace(folder)
            with closing(backup.store):
                follow_settings(backup)
                _erase_from(backup.store, workspace)
        except ParaloomError:
            notes.append(f"{folder} is damaged or cannot be written, so it may still name them. Delete it.")
    if workspace.settings.database and (workspace.folder / STORE_FILE).is_file():
        with closing(Store.open(workspace.folder / STORE_FILE, even_if_moved=True)) as before_the_move:
            _erase_from(before_the_move, workspace)
    return notes


def _erase_from(store: Store, workspace: Workspace) -> None:
    with workspace.store.reading() as present, store.writing() as earlier:
        if is_one_project(present, earlier):
            repeat_erasures(present, earlier, workspace.settings.rating)
        must_scrub = is_scrub_due(earlier)
    if must_scrub:
        finish_erasing(store)


def _leftovers(project: Path) -> Iterator[Path]:
    """The uploads that wait, and what killed commands have left. Nobody can tell whom these name."""
    yield from (project / UPLOADS_FOLDER).glob("*")
    for pointer in project.glob(f"{DRAFT_PREFIX}*{POINTER}"):
        yield Path(os.fsdecode(pointer.read_bytes())) / pointer.name.removesuffix(POINTER)
    for folder in (project, project / BACKUPS_FOLDER, *backups_of(project)):
        for pattern in (f"{DRAFT_PREFIX}*", ".*.draft", f"{STORE_FILE}-wal.earlier-*"):
            yield from folder.glob(pattern)
