"""Running the app on this computer: its server, its way in from the local network, and the daily crawl."""

import json
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import cast

from filelock import FileLock, Timeout
from flask import Flask, current_app

from paraloom.web.apology import note_fault
from paraloom.web.daily_crawl import crawl_if_due
from paraloom_annotate.raters import local_network
from paraloom_annotate.web.campaign import Campaign
from paraloom_annotate.web.server import Server, address_of
from paraloom_core.errors import ParaloomError
from paraloom_core.files import delete, read_bytes, write_text

_LOCK_FILE, _ADDRESS_FILE = ".app.lock", ".app.json"
_TICK_SECONDS = 5


def address_for_browser(listening: str) -> str:
    """These two hosts mean "every address of this computer" to a server, and nothing to a browser."""
    return listening.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")


class Serving:
    """A running server. `folder` is the one that the owner named, which may hold no project yet."""

    def __init__(self, app: Flask, listener: socket.socket, folder: Path) -> None:
        self.host, self.port = listener.getsockname()[:2]
        self._listening, self._folder = address_of(listener), folder
        self._server = Server(app, listener)
        self._is_first = False
        self.show(app)

    @property
    def campaign(self) -> Campaign:
        return cast(Campaign, self._server.application.extensions["paraloom"])

    @property
    def is_open_to_all(self) -> bool:
        return self.host in ("0.0.0.0", "::")

    @property
    def local_address(self) -> str:
        return address_for_browser(self._listening)

    def show(self, app: Flask) -> None:
        """Serve this app from now on."""
        app.extensions["paraloom.serving"] = self
        app.extensions["paraloom"].port = self.port
        self._server.application = app
        if self._is_first:
            self._leave_address()

    def run(self, on_ready: Callable[[str], None]) -> None:
        """Answer requests until Ctrl-C."""
        ended = threading.Event()
        with closing(self._server), self._findable():
            try:
                on_ready(self._listening)
                threading.Thread(target=self._keep_house, args=(ended,), daemon=True).start()
                self._server.run()
            finally:
                ended.set()

    def follow_network(self) -> list[str]:
        """Open or close the app to the local network as the settings say. Gives the addresses at which it is open."""
        hosts = local_network.network_hosts() if self.campaign.settings.rating.local_network else []
        if not self.is_open_to_all:
            further = self._server.listen_also_at([host for host in hosts if host != self.host]).result(_TICK_SECONDS)
            hosts = [host for host in hosts if host in (self.host, *further)]
        return [f"http://{host}:{self.port}" for host in hosts]

    def _keep_house(self, ended: threading.Event) -> None:
        """Follow the settings and the network, and crawl daily. A laptop sleeps, so this polls and sets no timer."""
        while not ended.is_set():
            with self._server.application.app_context():
                try:
                    self.campaign.follow_settings()
                    self.follow_network()
                    crawl_if_due(self.campaign)
                except (ParaloomError, OSError):
                    pass  # the next round tries again
                except Exception as error:  # noqa: BLE001
                    note_fault(error)
            ended.wait(_TICK_SECONDS)

    @contextmanager
    def _findable(self) -> Iterator[None]:
        """Let `running_app` find this app. Of several on one project, it finds the first."""
        lock = FileLock(self._folder / _LOCK_FILE)
        with suppress(Timeout):
            lock.acquire(timeout=0.2)  # another command may be trying it
            self._is_first = True
            self._leave_address()
        try:
            yield
        finally:
            if self._is_first:
                delete(self._folder / _ADDRESS_FILE)
            lock.release()

    def _leave_address(self) -> None:
        shown = [self.local_address, str(self.campaign.workspace.folder)]
        write_text(self._folder / _ADDRESS_FILE, json.dumps(shown))


def serving() -> Serving | None:
    """The server of the present request. None under another WSGI server."""
    return current_app.extensions.get("paraloom.serving")


def running_app(folder: Path) -> tuple[str, Path] | None:
    """The address of the app that runs for this folder, and the project that it shows."""
    if not (folder / _ADDRESS_FILE).exists():
        return None
    try:
        with FileLock(folder / _LOCK_FILE, blocking=False):
            return None
    except Timeout:
        address, project = json.loads(read_bytes(folder / _ADDRESS_FILE))
        return address, Path(project)
