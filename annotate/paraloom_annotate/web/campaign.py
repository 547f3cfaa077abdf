"""What the routes of one running app share."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from flask import current_app

from paraloom_annotate.interface import Interface
from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.settings import Settings
from paraloom_core.store.database import Store
from paraloom_core.store.queries import recall, remember
from paraloom_core.workspace import Workspace

_MEDIA = {
    "img": ".png .jpg .jpeg .gif .webp .avif",
    "video": ".mp4 .webm .m4v",
    "audio": ".mp3 .m4a .ogg .wav",
}


@dataclass(frozen=True)
class Campaign:
    workspace: Workspace
    settings: Settings  # as they were at the start
    interfaces: dict[str, Interface]
    cookie: str
    warm_up: tuple[str, Path] | None  # the HTML element that shows it, and the file
    # These belong to other layers, so the face hands them in.
    status: Callable[[], Any]
    export_corpus: Callable[[Path], object]

    @property
    def store(self) -> Store:
        return self.workspace.store


def campaign() -> Campaign:
    return cast(Campaign, current_app.extensions["paraloom"])


def cookie_name(store: Store) -> str:
    """Browsers share cookies between ports, so each project needs a name of its own."""
    with store.writing() as connection:
        name: str = recall(connection, "cookie_name") or f"paraloom-{secrets.token_hex(4)}"
        remember(connection, "cookie_name", name)
    return name


def warm_up_of(workspace: Workspace) -> tuple[str, Path] | None:
    if not (name := workspace.settings.rating.warm_up):
        return None
    file = workspace.folder / name
    element = next((element for element, kinds in _MEDIA.items() if file.suffix.lower() in kinds.split()), None)
    if not element or file not in workspace.own_files():
        raise ParaloomError(
            f"warm_up in paraloom.toml is {quoted(name)}. It must name a file in the project's folder that ends in "
            f"one of: {' '.join(_MEDIA.values())}"
        )
    return element, file
