"""The settings, with a form for each section of paraloom.toml."""

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from paraloom.web.setting_fields import SettingField, changes_in, fields_of, is_section
from paraloom.web.view_helpers import done, save_settings, workspace
from paraloom_annotate.web.campaign import MEDIA, campaign
from paraloom_annotate.web.forms import takes_upload
from paraloom_core.errors import ParaloomError
from paraloom_core.files import replacing
from paraloom_core.settings import Settings

blueprint = Blueprint("settings", __name__)

_MEDIA_ENDINGS = " ".join(MEDIA.values()).split()


def _sections() -> dict[str, tuple[str, list[SettingField]]]:
    """Give each section's title and fields, by its name."""
    settings = campaign().settings
    general = fields_of(settings, "")
    sections = {"project": ("The project", [each for each in general if each.kind != "entries"])}
    for name, info in Settings.model_fields.items():
        if is_section(model := info.annotation):
            # What is assumed of the language shows until the owner sets something else.
            values = workspace().language if name == "text" else getattr(settings, name)
            title = str(model.__doc__).replace(".", ":").partition(":")[0]
            sections[name] = (title, fields_of(values, f"{name}.", model))
    return sections | {each.key: (each.label, [each]) for each in general if each.kind == "entries"}


@blueprint.get("/settings")
def page(refusal: ParaloomError | None = None) -> str:
    return render_template("project/settings.html", sections=_sections(), endings=_MEDIA_ENDINGS, refusal=refusal)


@blueprint.post("/settings")
def save() -> ResponseReturnValue:
    name = request.form.get("section", "")
    title, fields = _sections().get(name) or abort(400, "There is no such section of the settings.")
    try:
        if changes := changes_in(request.form, fields):
            if "rating.scale" in changes:
                changes["export.yes_from"] = None  # the usual one of the new scale
            save_settings(changes)
    except ParaloomError as error:
        return page(error), 409
    later = " The port changes when Paraloom is next started." if "rating.port" in changes else ""
    return done("owner/settings", f"Saved: {title.lower()}.{later}" if changes else "Nothing was changed.")


@blueprint.post("/settings/warm-up")
@takes_upload
def set_warm_up() -> ResponseReturnValue:
    """Keep the warm-up under a name of ours, with one of the endings that the raters' page can show."""
    if not (file := request.files.get("file")):
        save_settings({"rating.warm_up": ""})
        return done("owner/settings", "Raters get no warm-up.")
    ending = next((each for each in _MEDIA_ENDINGS if str(file.filename).lower().endswith(each)), None)
    if not ending:
        raise ParaloomError(f"A warm-up is a picture or clip that ends in one of: {' '.join(_MEDIA_ENDINGS)}")
    with replacing(workspace().folder / f"warm-up{ending}") as draft:
        file.save(draft)
    save_settings({"rating.warm_up": f"warm-up{ending}"})
    return done("owner/settings", "Raters who have not begun will describe it first.")
