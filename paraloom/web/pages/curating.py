"""The Curate page, the requests that its script makes, and the list of dropped candidates."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

from flask import Blueprint, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, BeforeValidator, Field

from paraloom.web.view_helpers import asked_page, wants_one_card, workspace
from paraloom_annotate.web.campaign import go_to
from paraloom_annotate.web.forms import WholeNumber, json_body, parsed, up_to_digits
from paraloom_core.text.normalizing import clean_line

if TYPE_CHECKING:
    from paraloom_align.sampling.curator import Curator

blueprint = Blueprint("curation", __name__)

_KEY_DIGITS = 19

_Key = Annotated[int, up_to_digits(_KEY_DIGITS), Field(lt=2**63)]  # sent as text, since a script would round it
_Text = Annotated[str, BeforeValidator(str)]


class _Shown(BaseModel):
    """A candidate as the page shows it."""

    ids: tuple[WholeNumber, WholeNumber]  # of its sentences
    versions: tuple[_Text, _Text] | None = None  # their edit tokens


class _Kept(_Shown):
    texts: tuple[_Text, _Text]  # as the owner has mended them


class _Dropped(BaseModel):
    key: _Key


@blueprint.get("/curate")
def page() -> str:
    return render_template("pair/curate.html", counts=_curator().counts())


@blueprint.get("/curate/dropped")
def dropped() -> str:
    curator = _curator()
    counts = curator.counts()
    shown = asked_page(range(counts["dropped"]))
    pairs = curator.dropped(shown.start, shown.stop)
    return render_template("pair/dropped.html", counts=counts, page=shown, pairs=pairs)


@blueprint.post("/curate/dropped")
def restore() -> ResponseReturnValue:
    curator = _curator()
    key = parsed(_Dropped, request.form).key
    curator.restore(key)
    if wants_one_card():
        return render_template("pair/dropped.html", counts=curator.counts(), restored=key)
    return go_to("owner/curate/dropped")


@blueprint.get("/api/candidates")
def candidates() -> ResponseReturnValue:
    return _answer(lambda curator: {"pairs": curator.batch(only_first="first" in request.args)})


@blueprint.get("/api/partners/<int(max=999999999):sentence>")
def partners(sentence: int) -> ResponseReturnValue:
    return _answer(lambda curator: {"sentences": curator.partners(sentence)})


@blueprint.post("/api/keep")
def keep() -> ResponseReturnValue:
    kept = parsed(_Kept, json_body())
    return _answer(lambda curator: {"id": curator.keep(kept.ids, kept.texts, kept.versions)})


@blueprint.post("/api/drop")
def drop() -> ResponseReturnValue:
    shown = parsed(_Shown, json_body())
    return _answer(lambda curator: {"key": str(curator.drop(shown.ids, shown.versions))})


@blueprint.post("/api/undo")
def undo() -> ResponseReturnValue:
    return _answer(_undo)


def _undo(curator: "Curator") -> dict[str, object]:
    """Undo by what keep or drop answered."""
    body = json_body()
    if body.get("id"):
        curator.take_back(clean_line(str(body["id"])))
    else:
        curator.restore(parsed(_Dropped, body).key)
    return {}


def _curator() -> "Curator":
    from paraloom_align.sampling.curator import Curator

    return Curator(workspace())


def _answer(step: Callable[["Curator"], dict[str, object]]) -> ResponseReturnValue:
    """Do a step, and answer with the store's own counts, so that the page need keep none."""
    from paraloom_align.sampling.curator import NoCandidateError

    curator = _curator()
    try:
        return jsonify(**step(curator), counts=curator.counts())
    except NoCandidateError as error:
        return jsonify(error=str(error), outdated=True, pair=error.pair, counts=curator.counts()), 409
