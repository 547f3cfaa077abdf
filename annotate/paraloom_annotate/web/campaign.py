"""What the routes of one running app share: its project and settings, its addresses, and the visitor's language."""

import secrets
import threading
import zlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import cast
from urllib.parse import urlencode

from flask import current_app, redirect, request
from werkzeug import Response

from paraloom_annotate.assignment.leasing import open_campaign
from paraloom_annotate.assignment.slots import follow_settings
from paraloom_annotate.raters.invitations import copy_owner_links
from paraloom_annotate.raters.local_network import shared_address
from paraloom_annotate.raters.wording import Translation, guidelines_html, read_translations
from paraloom_core.errors import ParaloomError, StoreError, quoted
from paraloom_core.remedies import SettingName
from paraloom_core.settings import Settings
from paraloom_core.settings_file import read_settings
from paraloom_core.store.database import Store
from paraloom_core.store.queries import recall, remember
from paraloom_core.workspace import Workspace

MEDIA = {
    "img": ".png .jpg .jpeg .gif .webp .avif",
    "video": ".mp4 .webm .m4v",
    "audio": ".mp3 .m4a .ogg .wav",
}


class Campaign:
    """A project while the app serves it."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.store = workspace, workspace.store
        self.translations = read_translations(workspace.translations_folder)
        self.cookie = _cookie_name(workspace.store)
        self.settings_problem: str | None = None  # why the present paraloom.toml is not in force
        self.port: int | None = None  # known if the server is our own
        self._lock = threading.Lock()
        self._followed = _bytes_of(self.workspace.settings_file)
        self._open()

    @property
    def settings(self) -> Settings:
        return self.workspace.settings

    @property
    def address(self) -> str:
        """What a new link begins with: an address for other devices if there is one, else that of the asking page."""
        shared = shared_address(self.settings.rating, self.port or self.settings.rating.port)
        return (shared or request.form.get("base_url") or request.url_root).rstrip("/")

    def guidelines_key(self) -> str:
        """A short text that changes with the guidelines. Every reply has it, so they are read only once saved anew."""
        try:
            saved = self.workspace.guidelines_file.stat()
        except OSError:
            return ""
        return _key_of(self.workspace.guidelines_file, (saved.st_mtime_ns, saved.st_size))

    def guidelines(self) -> dict[str, str]:
        """The guidelines as they are now: their `key` and their `html`."""
        key = self.guidelines_key()
        return {"key": key, "html": guidelines_html(self.workspace) if self.workspace.guidelines_file.is_file() else ""}

    def admit_owner_of(self, other: "Campaign", keep_signed_in: bool) -> None:
        """Let in the owner of the app that this one replaces. `keep_signed_in` holds for their open tabs too."""
        copy_owner_links(other.store, self.store)
        if keep_signed_in:
            self.cookie = other.cookie
            with self.store.writing() as connection:
                remember(connection, "cookie_name", self.cookie)

    def follow_settings(self) -> None:
        """Take up any change to paraloom.toml. While it is broken, the last good settings stay in force."""
        if (now := _bytes_of(self.workspace.settings_file)) == self._followed:
            return
        with self._lock:
            if now == self._followed:
                return
            try:
                self._open()
                self.settings_problem = None
            except StoreError:
                raise  # the file is not at fault, so the next request tries again
            except ParaloomError as error:
                self.settings_problem = error.message + " Until then, the app keeps its last good settings."
                current_app.logger.warning("%s", self.settings_problem)
            self._followed = now

    def take_up_settings(self) -> None:
        """Put in force a change to the settings that the app has made itself. Raises if that cannot be done."""
        with self._lock:
            self._followed = _bytes_of(self.workspace.settings_file)
            self._open()
            self.settings_problem = None

    def _open(self) -> None:
        self.warm_up = _warm_up_of(self.workspace, read_settings(self.workspace.settings_file))
        follow_settings(self.workspace)
        with self.store.writing() as connection:
            open_campaign(connection, self.settings.rating)


def _bytes_of(file: Path) -> bytes:
    """A file's content, by which a change is told, since some disks keep the time of one only to 2 seconds."""
    with suppress(OSError), file.open("rb", buffering=0) as stream:  # unbuffered, as every request reads it
        return stream.read()
    return b""


@lru_cache(maxsize=8)
def _key_of(file: Path, _time_and_size: tuple[int, int]) -> str:
    return f"{zlib.crc32(_bytes_of(file)):x}"


def campaign() -> Campaign:
    """The campaign of the app that answers this request."""
    return cast(Campaign, current_app.extensions["paraloom"])


def _cookie_name(store: Store) -> str:
    """The project's own name for its cookies. Browsers share cookies between ports."""
    with store.writing() as connection:
        name: str = recall(connection, "cookie_name") or f"paraloom-{secrets.token_hex(4)}"
        remember(connection, "cookie_name", name)
    return name


def _warm_up_of(workspace: Workspace, settings: Settings) -> tuple[str, Path] | None:
    """The HTML element that shows the warm-up, and its file."""
    if not (name := settings.rating.warm_up):
        return None
    file = workspace.folder / name
    element = next((element for element, kinds in MEDIA.items() if file.suffix.lower() in kinds.split()), None)
    if not element or not workspace.holds(file):
        raise ParaloomError(
            SettingName("rating.warm_up"),
            f" is {quoted(name)}. It must name a file in the project's folder that ends in "
            f"one of: {' '.join(MEDIA.values())}",
        )
    return element, file


def root() -> str:
    """The way from this page to the app's root.

    Every address is relative, so that it works under a proxy's sub-path.
    """
    return "../" * (request.path.count("/") - 1) or "./"


def go_to(path: str) -> Response:
    return redirect(root() + path, 303)


def language_cookie() -> str:
    return f"{campaign().cookie}-language"


def translation() -> Translation:
    """The visitor's words, in the language that they chose, or else the corpus's, or else the browser's."""
    known, language = campaign().translations, campaign().workspace.language
    wished = [request.args.get("lang"), request.cookies.get(language_cookie()), language.tag, language.code]
    wished += [request.accept_languages.best_match(known), "en"]
    return known[next(tag for tag in wished if tag and tag in known)]


def query_with(**changes: str | None) -> str:
    """This request's query, from its question mark on. None takes a parameter out."""
    return "?" + urlencode({name: value for name, value in {**request.args, **changes}.items() if value is not None})
