"""What `paraloom start` shows in a folder with no project: making one, or trying the demo first."""

from pathlib import Path

from flask import Blueprint, current_app, g, render_template, request
from flask.typing import ResponseReturnValue

from paraloom.actions import maintain
from paraloom.web import job_process, tasks
from paraloom.web.action_forms import sent_options
from paraloom.web.language_names import tag_of, tags_by_name
from paraloom.web.launcher import Launcher
from paraloom.web.serving import serving
from paraloom.web.view_helpers import jobs, workspace
from paraloom_annotate.web.campaign import campaign, go_to
from paraloom_core.errors import ParaloomError
from paraloom_core.files import write_text
from paraloom_core.scale import NAMED_SCALES
from paraloom_core.settings_file import changed_settings
from paraloom_core.workspace import SETTINGS_FILE

blueprint = Blueprint("welcome", __name__)

_WITHOUT_A_PROJECT = (
    "owner.welcome.",
    "owner.static",
    "owner.project.progress",
    "owner.project.stop",
    "owner.project.again",
)


def _launcher() -> Launcher | None:
    """The launcher, while the folder's own project is not the one that is shown."""
    launcher: Launcher | None = current_app.extensions.get("paraloom.launcher")
    return launcher if launcher and workspace().folder != launcher.folder else None


def awaits_project() -> bool:
    return bool((launcher := _launcher()) and workspace().folder == launcher.stand_in)


@blueprint.app_template_global()
def is_demo() -> bool:
    return bool(_launcher()) and not awaits_project()


@blueprint.before_app_request
def _lead_here() -> ResponseReturnValue | None:
    is_owners = (request.endpoint or "").startswith("owner.")
    if is_owners and awaits_project() and not str(request.endpoint).startswith(_WITHOUT_A_PROJECT):
        return page() if request.endpoint == "owner.dashboard.page" else go_to("owner")
    return None


def page(refusal: ParaloomError | None = None) -> str:
    return render_template(
        "owner/welcome.html",
        launcher=_launcher(),
        languages=tags_by_name(),
        scales=NAMED_SCALES,
        job=jobs().latest(tasks.make_demo),
        refusal=refusal,
    )


@blueprint.post("/welcome")
def create() -> ResponseReturnValue:
    if not (launcher := _launcher()):
        return go_to("owner")
    with launcher.lock:
        try:
            if not launcher.has_project:
                options = sent_options(maintain.init, folder=launcher.folder)
                maintain.init.perform(None, options | {"language": tag_of(options["language"])})
                if launcher.keeps_port:
                    file = launcher.folder / SETTINGS_FILE
                    write_text(file, changed_settings(file, {"rating.port": campaign().port})[0])
        except ParaloomError as error:
            return page(error), 409
        return _show(launcher, launcher.folder)


@blueprint.post("/welcome/demo")
def build_demo() -> ResponseReturnValue:
    if (launcher := _launcher()) and awaits_project():
        job_process.start(jobs(), tasks.make_demo, {"folder": str(launcher.demo_folder)})
    return go_to("owner")


@blueprint.post("/welcome/demo/open")
def open_demo() -> ResponseReturnValue:
    launcher = _launcher()
    return _show(launcher, launcher.demo_folder) if launcher and awaits_project() else go_to("owner")


@blueprint.post("/welcome/demo/leave")
def leave_demo() -> ResponseReturnValue:
    launcher = _launcher()
    return _show(launcher, launcher.stand_in) if launcher and launcher.stand_in else go_to("owner")


def _show(launcher: Launcher, folder: Path) -> ResponseReturnValue:
    """Serve another project. The owner's link signs this browser in to it."""
    if (served := serving()) and served.campaign.workspace.folder != folder:
        served.show(launcher.app_after(campaign(), folder))
    return go_to(f"r/{g.token}")
