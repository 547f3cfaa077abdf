"""A corpus project for Python programs, with a method for each action."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, Self

from paraloom.actions import classify, collect, importing, maintain, rate, results
from paraloom.actions import pair as pairing
from paraloom.actions.declaring import OpenProject, P, R
from paraloom_core.files import AnyPath
from paraloom_core.progress import Progress, silent

if TYPE_CHECKING:
    from flask import Flask

    from paraloom.backups.restoring import Restoration
    from paraloom_core.workspace import Workspace


def _method(action: Callable[Concatenate[OpenProject, P], R]) -> Callable[Concatenate[Project, P], R]:
    """Make a method of an action, with that one's signature and docstring."""

    @wraps(action, updated=())
    def method(self: Project, /, *arguments: P.args, **keywords: P.kwargs) -> R:
        return action(OpenProject(self._workspace, self._progress), *arguments, **keywords)

    return method


class Project:
    """The project in a folder. Its settings are read again at each call.

    Methods raise `ParaloomError` for a problem with the input or the project.
    """

    def __init__(self, folder: AnyPath = ".", *, progress: Progress = silent) -> None:
        from paraloom_core.workspace import Workspace

        self._opened = Workspace(Path(folder))
        self._progress = progress

    @classmethod
    def init(
        cls,
        folder: AnyPath,
        language: str,
        *,
        raters: int = 4,
        stop_early: bool = False,
        risk: float = 0.0,
        scale: str = "sts",
        progress: Progress = silent,
    ) -> Self:
        """Start a project for a BCP 47 tag. A risk turns early stopping on. A scale is a name or a range."""
        maintain.init(folder, language, raters=raters, stop_early=stop_early, risk=risk, scale=scale)
        return cls(folder, progress=progress)

    @property
    def folder(self) -> Path:
        return self._opened.folder

    @property
    def _workspace(self) -> Workspace:
        """The workspace with the settings as they are now, since a notebook lives through edits of paraloom.toml."""
        from paraloom_annotate.assignment.slots import follow_settings

        follow_settings(self._opened)
        return self._opened

    def close(self) -> None:
        """Close the store, as the end of a `with` block does."""
        self._opened.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    status = _method(maintain.status)
    backup = _method(maintain.backup)

    crawl = _method(collect.crawl)
    sites = _method(collect.sites)
    preview = _method(collect.preview)
    reextract = _method(collect.reextract)
    remove = _method(collect.remove)

    import_articles = _method(importing.import_articles)
    import_versions = _method(importing.import_versions)
    import_candidates = _method(importing.import_candidates)
    import_pairs = _method(importing.import_pairs)
    import_ratings = _method(importing.import_ratings)
    import_practice = _method(importing.import_practice)
    import_checks = _method(importing.import_checks)

    pair = _method(pairing.pair)
    explain = _method(pairing.explain)
    select = _method(pairing.select)
    rewrite = _method(pairing.rewrite)

    invite = _method(rate.invite)
    owner_link = _method(rate.owner_link)
    raters = _method(rate.raters)
    change_raters = _method(rate.change_raters)
    export_workbook = _method(rate.export_workbook)
    translate = _method(rate.translate)
    sign_up = _method(rate.sign_up)
    payments = _method(rate.payments)
    export_payments = _method(rate.export_payments)
    export_consents = _method(rate.export_consents)
    erase = _method(rate.erase)

    agreement = _method(results.agreement)
    mine = _method(results.mine)
    export_corpus = _method(results.export_corpus)
    export = _method(results.export_table)
    benchmark = _method(classify.benchmark)
    train = _method(classify.train)

    def restore(self, backup: AnyPath, *, drop_later_ratings: bool = False, dry_run: bool = False) -> Restoration:
        """Go back to a backup. Later ratings, revoked links, erasures, splits and release numbers are kept."""
        from paraloom_core.workspace import Workspace

        self.close()
        restoration = maintain.restore(
            self.folder, backup, drop_later_ratings=drop_later_ratings, dry_run=dry_run, progress=self._progress
        )
        if restoration.was_damaged and not dry_run:
            self._opened = Workspace(self.folder)
        return restoration

    def move(self, url: str) -> None:
        """Move the store into an empty PostgreSQL database, and use that from now on."""
        from paraloom_core.workspace import Workspace

        maintain.move(OpenProject(self._workspace, self._progress), url)
        self.close()
        self._opened = Workspace(self.folder)

    def app(self) -> Flask:
        """Make the web app, for any WSGI server. It follows changes to paraloom.toml."""
        from paraloom.web.app import create_app

        return create_app(self._workspace)

    def serve(
        self, *, host: str = "127.0.0.1", port: int | None = None, on_ready: Callable[[str], None] = lambda url: None
    ) -> None:
        """Serve the rating app until Ctrl-C. `on_ready` gets its address."""
        from paraloom.web.starting import serve

        serve(self._workspace, host, port, on_ready)
