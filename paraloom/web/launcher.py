"""Until the folder has a project, the app runs on an empty one in a temporary folder.

So the first page has the same guards as every other, and the owner's link has a store to be kept in.
"""

import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from flask import Flask

from paraloom.actions import maintain
from paraloom.actions.declaring import open_project
from paraloom_annotate.web.campaign import Campaign
from paraloom_core.workspace import SETTINGS_FILE, Workspace

DEMO_FOLDER = "paraloom-demo"


class Launcher(ExitStack):
    """The projects that `paraloom start` may show: the folder's own, the demo, or the empty stand-in."""

    def __init__(self, folder: Path, chose_port: bool, create_app: Callable[[Workspace], Flask]) -> None:
        super().__init__()
        self._create_app = create_app
        self.folder, self.demo_folder = folder.absolute(), folder.absolute() / DEMO_FOLDER
        self.keeps_port = chose_port  # so that the links of a new project work at the next start too
        self.lock = threading.Lock()
        self.stand_in: Path | None = None
        if not self.has_project:
            self.stand_in = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="paraloom-")))
            maintain.init(self.stand_in, "en")

    @property
    def has_project(self) -> bool:
        return (self.folder / SETTINGS_FILE).is_file()

    def app_for(self, folder: Path) -> Flask:
        app = self._create_app(self.enter_context(open_project(folder)).workspace)
        app.extensions["paraloom.launcher"] = self
        return app

    def app_after(self, present: Campaign, folder: Path) -> Flask:
        """Make the app of another project, which the owner's present links open too."""
        app = self.app_for(folder)
        following: Campaign = app.extensions["paraloom"]
        following.admit_owner_of(present, keep_signed_in=folder == self.folder)
        return app
