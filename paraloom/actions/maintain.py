"""The project as a whole: starting it, seeing where it stands, backing it up, restoring and moving it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from paraloom.actions.declaring import Done, OpenProject, Option, action, argument, as_status_advises, open_project
from paraloom.actions.pair import writing_grids
from paraloom_core.files import AnyPath
from paraloom_core.progress import Progress, silent
from paraloom_core.remedies import Message, Run
from paraloom_core.reports.parts import Grid, Report

if TYPE_CHECKING:
    from paraloom.backups.copying import Backup
    from paraloom.backups.restoring import Restoration
    from paraloom.status import Status


def _init_summary(done: Done[None]) -> Report:
    from paraloom_core.text.languages import language_name

    return [
        f"Started a project for {language_name(done.project.workspace.language.tag)} in {done.options['folder']}.",
        "Its settings are in paraloom.toml, and the raters' instructions in guidelines.md.",
        "Collect news with crawl, or start from files that you have with import.",
    ]


@action(
    "init",
    _init_summary,
    {
        "folder": argument("DIR", Path),
        "language": Option("The language's BCP 47 tag, such as tr, ar or pt-BR.", str, "Language", metavar="TAG"),
        "raters": Option("Ratings that each pair gets.", int, "Raters"),
        "scale": Option(
            "sts (0 to 5), binary (0 and 1), ternary (-1 to 1), four (1 to 4), or your own, such as 1-7.", str, "Scale"
        ),
        "stop_early": Option("Close a pair once more ratings cannot change its binary label."),
        "risk": Option(
            "Stop early also when the label is very unlikely to change; about this share may differ.",
            float,
            metavar="SHARE",
        ),
    },
    json=lambda done: {"folder": done.project.workspace.folder, "language": done.project.workspace.language.tag},
    next_step=as_status_advises,
)
def init(
    folder: AnyPath, language: str, *, raters: int = 4, stop_early: bool = False, risk: float = 0.0, scale: str = "sts"
) -> None:
    """Start a project in a folder."""
    from paraloom_core.workspace import create_workspace

    create_workspace(Path(folder), language, raters, stop_early, risk, scale)


def _status_summary(done: Done[Status]) -> Report:
    now = done.result
    funnel = {
        "Sites": now.sites,
        "Articles": now.articles,
        "Sentences": now.sentences,
        "Candidate pairs": now.candidates,
        "Pairs in the rating queue": now.pairs,
        "Ratings": now.ratings,
        "Pairs that need no more ratings": now.finished_pairs,
        "Pairs exported": now.exported_pairs,
    }
    return [
        _counts([f"Language: {now.language}", "Count"], funnel),
        *([_counts(["Rater", "Ratings"], now.raters)] if now.raters else []),
        *writing_grids(now.writing),
        *now.forecast.notes,
        *now.notes,
        now.why,
    ]


def _counts(header: list[str], sizes: dict[str, int]) -> Grid:
    return Grid(header, [[name, f"{size:,}"] for name, size in sizes.items()], figures=(1,))


@action("status", _status_summary, next_step=lambda done: done.result.step)
def status(project: OpenProject) -> Status:
    """Show where the project stands and what to run next."""
    from paraloom.status import status_of

    return status_of(project.workspace)


def _backup_summary(done: Done[Backup]) -> Report:
    return [
        Message(f"{done.result.folder} is a copy of the project. To go back to it, ", Run("restore", "BACKUP")),
        *(f"Left out: {name} ({reason})" for name, reason in done.result.items()),
    ]


@action(
    "backup",
    _backup_summary,
    {"folder": argument("[DIR]", Path)},
    json=lambda done: {"folder": done.result.folder, "left_out": done.result},
)
def backup(project: OpenProject, folder: AnyPath | None = None) -> Backup:
    """Copy the project into a new folder, even while it is served.

    With no folder, the copy goes into backups/ in the project, under the date and time. Anything that is left out is
    named, with the reason.
    """
    from paraloom.backups.copying import back_up, new_backup_folder

    target = Path(folder) if folder else new_backup_folder(project.workspace.folder)
    return back_up(project.workspace, target, project.progress)


def _restore_summary(done: Done[Restoration]) -> Report:
    result = done.result
    is_done = result.saved is not None
    fate = "kept" if result.kept_later_ratings else "left out"
    saved = "The damaged store is kept in" if result.was_damaged else "To undo this, go back to the backup"
    return [
        f"{'Went' if is_done else 'This would go'} back to {result.backup}. Ratings after that: {result.ratings:,}.",
        f"Ratings given or changed since that backup, which {'are' if is_done else 'would be'} {fate}: "
        f"{result.later_ratings:,}.",
        "The raters and their links, withdrawals and erasures, the splits and the release number stay as they are.",
        *([f"{saved} {result.saved}"] if is_done else []),
        *result.notes,
    ]


@action(
    "restore",
    _restore_summary,
    {
        "backup": argument("BACKUP", Path),
        "drop_later_ratings": Option("Leave out the ratings and rewrites that came after the backup."),
        "dry_run": Option("Only show what would happen."),
    },
    question=lambda options: "Leave them out?" if options["drop_later_ratings"] and not options["dry_run"] else None,
)
def restore(
    project_folder: AnyPath,
    backup: AnyPath,
    *,
    drop_later_ratings: bool = False,
    dry_run: bool = False,
    progress: Progress = silent,
) -> Restoration:
    """Go back to a backup, even while the project is served or its store is damaged.

    The present state is backed up first. Later ratings, revoked links, erasures, splits and release numbers are kept.
    BACKUP is a folder or a downloaded zip.
    """
    from paraloom.backups.restoring import restore

    return restore(Path(project_folder).absolute(), Path(backup), not drop_later_ratings, dry_run, progress)


def _status_after_move(done: Done[None]) -> Status:
    with open_project(done.project.workspace.folder) as moved:
        return status(moved)


@action(
    "move",
    lambda done: [
        "The project now uses PostgreSQL, and every link still works. If the app is running, start it again."
    ],
    {"url": argument("URL")},
    json=_status_after_move,
)
def move(project: OpenProject, url: str) -> None:
    """Move the store into an empty PostgreSQL database."""
    from paraloom.backups.copying import move_store

    move_store(project.workspace, url, project.progress)
