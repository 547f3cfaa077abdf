"""Starting the app: for a project, or as `paraloom start` does, for a folder that may have none yet."""

import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from paraloom.actions import rate
from paraloom.actions.declaring import OpenProject, open_project
from paraloom.web.app import create_app
from paraloom.web.launcher import Launcher
from paraloom.web.serving import Serving, running_app
from paraloom_annotate.web.server import listen
from paraloom_core.errors import ParaloomError, file_error, system_error
from paraloom_core.settings import RatingSettings
from paraloom_core.settings_file import read_settings
from paraloom_core.workspace import SETTINGS_FILE, Workspace

_HOST = "127.0.0.1"
_PORTS_TRIED = 50


def serve(workspace: Workspace, host: str, port: int | None, on_ready: Callable[[str], None]) -> None:
    """Serve a project until Ctrl-C. `on_ready` gets the app's address."""
    with listen(host, workspace.settings.rating.port if port is None else port) as listener:
        Serving(create_app(workspace), listener, workspace.folder).run(on_ready)


def link_to_running_app(folder: Path) -> str | None:
    if not (found := running_app(folder)):
        return None
    address, shown = found
    with open_project(shown) as project:
        return rate.owner_link(project, base_url=address).url


def start(folder: Path, port: int | None, on_ready: Callable[[str], None]) -> None:
    """Serve a folder until Ctrl-C. `on_ready` gets the owner's link."""
    if folder.is_file():
        raise file_error(folder, None, "this is a file. Name the folder of a project, or a new folder.")
    with Launcher(folder, port != 0, create_app) as launcher, _listener(launcher, port) as listener:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise system_error(folder, "made", error) from None
        served = Serving(launcher.app_for(launcher.stand_in or folder), listener, launcher.folder)
        project = OpenProject(served.campaign.workspace)
        served.run(lambda address: on_ready(rate.owner_link(project, base_url=address).url))


def _listener(launcher: Launcher, port: int | None) -> socket.socket:
    """Open the port. A project keeps its own, which is in its raters' links. A new one takes the first that is free."""
    if port is not None:
        return listen(_HOST, port)
    if launcher.has_project:
        return listen(_HOST, read_settings(launcher.folder / SETTINGS_FILE).rating.port)
    first = RatingSettings().port
    for each in range(first, first + _PORTS_TRIED):
        with suppress(ParaloomError):
            return listen(_HOST, each)
    return listen(_HOST, 0)
