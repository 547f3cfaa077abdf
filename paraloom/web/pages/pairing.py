"""The pages from texts to the rating queue: pairing, its rules and stop list, selecting, and rewriting."""

from itertools import starmap
from math import log1p

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from paraloom import browsing
from paraloom.actions import pair
from paraloom.job_records import Job
from paraloom.status import USUAL_BATCH
from paraloom.web import tasks
from paraloom.web.action_forms import ActionForm, sent_options
from paraloom.web.editing import TextFile
from paraloom.web.shared_runs import shared_status
from paraloom.web.view_helpers import done, jobs, last_options, project, save_settings, show_job, start_job, workspace
from paraloom_align.sampling.forecast import PILOT
from paraloom_annotate.web.campaign import campaign, go_to
from paraloom_annotate.web.forms import takes_upload
from paraloom_core.errors import ParaloomError

_FIRST_SENTENCES = 50

blueprint = Blueprint("pairing", __name__)


@blueprint.get("/pair")
def candidates_page() -> str:
    pairing = browsing.pairing_now(workspace())
    return render_template(
        "pair/candidates.html",
        status=shared_status(),
        only_versions=pairing.only_versions,
        form=ActionForm(pair.pair, pairing.options),
        job=jobs().latest(tasks.find_pairs),
        last_search=next((job for job in jobs().all(tasks.find_pairs) if funnel_bars(job)), None),
    )


@blueprint.post("/pair")
def find_pairs() -> ResponseReturnValue:
    """Pair with the form's options, or with no fields as it was last run."""
    form = request.form
    if "rules" not in form:
        return show_job(tasks.find_pairs, **browsing.pairing_now(workspace()).options)
    options = sent_options(pair.pair)
    save_settings({f"pairing.{name}": form[name] for name in ("rules", "parts") if name in form})
    return show_job(tasks.find_pairs, **options)


@blueprint.app_template_global()
def funnel_bars(job: Job) -> list[tuple[pair.FunnelStep, float]]:
    """Give each step the width of its bar, as a percentage of its stage's start. Pairs fall by millions."""
    bars, stages = [], iter((float, float, log1p))  # articles, sentences, pairs
    for step in starmap(pair.FunnelStep, job.result.get("funnel", [])):
        if step.dropped is None:
            scale = next(stages)
            whole = scale(step.left) or 1
        bars.append((step, round(min(100 * scale(max(step.left, 0)) / whole, 100), 1)))
    return bars


@blueprint.get("/pair/rules")
def try_rules() -> ResponseReturnValue:
    form = ActionForm(pair.explain, {"rules": campaign().settings.pairing.rules, **request.args})
    if "sentence1" not in request.args:
        return render_template("pair/rules.html", form=form)
    try:
        explanation = pair.explain(project(), **sent_options(pair.explain))
    except ParaloomError as error:
        return render_template("pair/rules.html", form=form, refusal=error), 409
    return render_template("pair/rules.html", form=form, explanation=explanation)


@blueprint.get("/pair/stop-list")
def stop_list() -> str:
    return render_template("pair/stop_list.html", edit=_stop_list().opened())


@blueprint.post("/pair/stop-list")
@takes_upload
def save_stop_list() -> ResponseReturnValue:
    is_removal = "derive" in request.form
    if unsaved := _stop_list().save(request.form, remove=is_removal):
        return render_template("pair/stop_list.html", edit=unsaved), 409
    said = "The next Find pairs derives a new list." if is_removal else "Saved. The next Find pairs goes by this list."
    return done("owner/pair/stop-list", said)


def _stop_list() -> TextFile:
    return TextFile(workspace().stop_list_file)


@blueprint.get("/pair/queue")
def queue_page() -> str:
    unselected = browsing.unselected_candidates(workspace())
    job = jobs().latest(tasks.fill_queue, tasks.draw_sample)
    status = shared_status()
    start = {"count": min(unselected, USUAL_BATCH if status.pairs else PILOT), **last_options(job)}
    if status.step.action == "select" and status.pairs:  # the pilot's size is not one to repeat
        start |= status.step.options
    form = ActionForm(pair.select, start)
    return render_template("pair/queue.html", status=status, unselected=unselected, job=job, form=form)


@blueprint.post("/pair/queue")
def fill_queue() -> ResponseReturnValue:
    options = sent_options(pair.select)
    if "sample" not in request.form:
        return show_job(tasks.fill_queue, **options)
    start_job(tasks.draw_sample, **options)
    return go_to("owner/pair/queue")  # whose form then holds the sample's options


@blueprint.get("/pair/rewrite")
def rewriting_page() -> str:
    status = shared_status()
    return render_template(
        "pair/rewrite.html",
        status=status,
        grids=pair.writing_grids(status.writing),
        form=ActionForm(pair.rewrite, {"count": _FIRST_SENTENCES}),
        job=jobs().latest(tasks.pick_sentences),
    )


@blueprint.post("/pair/rewrite")
@takes_upload
def pick_sentences() -> ResponseReturnValue:
    if "stop" in request.form:
        stopped = pair.rewrite.perform(project(), {"stop": True})
        return done("owner/pair/rewrite", " ".join(map(str, stopped.summary)))
    sentences = request.form.get("sentences", "").strip()
    return show_job(tasks.pick_sentences, sentences=sentences, **sent_options(pair.rewrite))
