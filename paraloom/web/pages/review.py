"""The pages that list rated pairs: all of them, the practice and check pairs, and those to adjudicate."""

from itertools import zip_longest
from urllib.parse import urlencode

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from paraloom import reviewing
from paraloom.web.view_helpers import asked_page, done, wants_one_card, workspace
from paraloom_annotate.assignment.control_items import GOLD_KINDS
from paraloom_annotate.review.decisions import DECISIONS, OutdatedError
from paraloom_annotate.web.campaign import go_to
from paraloom_annotate.web.forms import Comment, WholeNumber, parsed
from paraloom_core.text.normalizing import clean_line

blueprint = Blueprint("review", __name__)


@blueprint.get("/rate/pairs")
def search() -> str:
    asked = {name: clean_line(request.args.get(name, "")) for name in ("words", "which", "rater")}
    page = asked_page(reviewing.search_pairs(workspace(), **asked))
    shown = reviewing.pairs_with_ratings(workspace(), list(page.shown))
    return _pairs_page("pairs", found=shown, page=page, asked=asked, query=urlencode(asked))


class _GoldChange(BaseModel):
    kind: str = ""  # of gold item, or "none" to remove one
    pair: WholeNumber = 0
    name: str = ""  # of the one to remove
    score: int | None = None
    comment: Comment = ""
    tab: str = ""


@blueprint.post("/rate/pairs")
def change_gold() -> ResponseReturnValue:
    form = parsed(_GoldChange, request.form)
    if form.kind == "none":
        reviewing.remove_gold(workspace(), form.name)
    else:
        reviewing.make_gold(workspace(), form.pair, form.kind, form.score, form.comment)
    if wants_one_card():
        return _pairs_page("pairs", found=reviewing.pairs_with_ratings(workspace(), [form.pair]))
    tab = next((f"/{kind}" for kind in GOLD_KINDS if kind in (form.kind, form.tab)), "")
    return done(f"owner/rate/pairs{tab}", "Removed. Answers to it stay on record." if form.kind == "none" else "Saved.")


@blueprint.get("/rate/pairs/<kind>")
def gold_list(kind: str) -> str:
    if kind not in GOLD_KINDS:
        abort(404)
    return _pairs_page(kind, page=asked_page(reviewing.gold_of_kind(workspace(), kind)))


def _pairs_page(tab: str, **values: object) -> str:
    tabs = reviewing.tabs(workspace())
    scale = tabs.policy.scale
    return render_template(
        "rate/pairs.html" if tab == "pairs" else "rate/gold.html",
        tab=tab,
        sizes=tabs.sizes,
        policy=tabs.policy,
        names={name: name for name in tabs.raters},
        scores={score: f"{score} {label}" for score, label in zip_longest(scale.scores, scale.labels, fillvalue="")},
        **values,
    )


class _Case(BaseModel):
    pair: WholeNumber


class _Decision(_Case):
    decision: str  # empty leaves the pair to the raters
    comment: Comment = ""
    start: WholeNumber = 0


@blueprint.get("/adjudicate")
def adjudication_page() -> str:
    if "pair" in request.args:
        return _one_case(parsed(_Case, request.args).pair, None)
    tab = "decided" if "decided" in request.args else "waiting"
    cases = reviewing.cases(workspace(), lambda lists: asked_page(lists[tab]).shown)
    return _cases_page(cases, tab=tab, page=asked_page(cases.lists[tab]))


@blueprint.post("/adjudicate")
def decide() -> ResponseReturnValue:
    form = parsed(_Decision, request.form)
    if form.decision not in (*DECISIONS, "withdraw", ""):
        abort(400, f"A decision is one of: {', '.join(DECISIONS)}, withdraw.")
    tab = "decided" if "decided" in request.form else "waiting"
    try:
        reviewing.decide(workspace(), form.pair, form.decision, form.comment, request.form.get("version"))
    except OutdatedError as error:
        return _one_case(form.pair, tab, str(error)), 409
    if wants_one_card():
        return _one_case(form.pair, tab)
    return go_to(f"owner/adjudicate?start={form.start}" + ("&decided" if tab == "decided" else ""))


def _one_case(number: int, tab: str | None, problem: str = "") -> str:
    return _cases_page(reviewing.cases(workspace(), lambda lists: [number]), tab=tab, problem=problem)


def _cases_page(cases: reviewing.Cases, **values: object) -> str:
    return render_template(
        "results/adjudicate.html", cases=cases.shown, lists=cases.lists, policy=cases.policy, **values
    )
