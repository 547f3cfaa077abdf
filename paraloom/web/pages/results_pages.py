"""The pages from ratings to figures and files: agreement, the release, the benchmark, and downloads."""

import io
import json
import tempfile
from collections.abc import Mapping
from pathlib import Path

from flask import Blueprint, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue
from markdown_it import MarkdownIt
from markupsafe import Markup

from paraloom import browsing
from paraloom.actions import classify, results
from paraloom.job_records import Job
from paraloom.web import tasks
from paraloom.web.action_forms import ActionForm, sent_options
from paraloom.web.setting_fields import SettingField, changes_in, fields_of
from paraloom.web.shared_runs import shared_status
from paraloom.web.view_helpers import (
    done,
    jobs,
    last_options,
    project,
    save_settings,
    show_job,
    start_job,
    workspace,
)
from paraloom.web.wording import for_pages
from paraloom_annotate.web.campaign import campaign, go_to
from paraloom_core.errors import ParaloomError
from paraloom_export.publishing import pack
from paraloom_export.release_summary import contents_in_words, contents_of, zip_name

blueprint = Blueprint("results_pages", __name__)

_EXTENSIONS = {"xlsx": "Excel", "csv": "CSV", "tsv": "TSV", "jsonl": "JSON Lines", "json": "JSON", "parquet": "Parquet"}


@blueprint.get("/results")
def agreement_page() -> str:
    comparable = browsing.pairs_with_two_ratings(workspace())
    return render_template("results/agreement.html", comparable=comparable, job=jobs().latest(tasks.measure_agreement))


@blueprint.post("/results")
def measure_agreement() -> ResponseReturnValue:
    return show_job(tasks.measure_agreement)


@blueprint.get("/results/silver")
def silver_page() -> str:
    from paraloom.mining import AUDIT_SIZE, PRECISION, standing

    silver, job = standing(workspace()), jobs().latest(tasks.mine_silver)
    usual = {"precision": silver.aim or PRECISION, "audit": (silver.audit and silver.audit.drawn) or AUDIT_SIZE}
    tried = last_options(job) if last_options(job).get("dry_run") else {}
    return render_template("results/silver.html", silver=silver, form=ActionForm(results.mine, usual | tried), job=job)


@blueprint.post("/results/silver")
def mine_silver() -> ResponseReturnValue:
    if "discard" in request.form:
        return done("owner/results/silver", " ".join(results.mine(project(), discard=True).notes))
    start_job(tasks.mine_silver, **sent_options(results.mine), dry_run="sample" in request.form)
    return go_to("owner/results/silver")


@blueprint.get("/results/release")
def release_page(refusal: ParaloomError | None = None) -> str:
    sizes, job = browsing.expected_release(workspace()), jobs().latest(tasks.make_release)
    usual = last_options(job) | {"links_only": is_links_only(), "fresh_splits": False}
    return render_template(
        "results/release.html",
        sizes=sizes,
        can_release=browsing.expected_release(workspace(), at_most=True)["included"] > 0,
        contents=expected_contents(sizes),
        form=ActionForm(results.export_corpus, sent_options(results.export_corpus) if refusal else usual),
        is_released=any(browsing.released_splits(workspace())),
        leaves_out=_leaves_sources_out(),
        fields={each.key: each for each in _setting_fields()},
        job=job,
        refusal=refusal,
    )


def expected_contents(sizes: Mapping[str, int]) -> str:
    """Say what a release would hold. The pairs of sources that are left out are found only as it is made."""
    lower = " The sources that you leave out will lower this." if _leaves_sources_out() else ""
    return contents_in_words(sizes) + lower


def _leaves_sources_out() -> bool:
    settings = campaign().settings.export
    has_reserved = settings.leave_out_reserved and browsing.has_reserved_pairs(workspace())
    return bool(settings.leave_out_outlets) or has_reserved


@blueprint.app_template_global()
def is_links_only() -> bool:
    """Whether the next release is links-only unless the owner says otherwise. It is if the last one was."""
    recorded = browsing.last_release_was_links_only(workspace())
    if recorded is None:  # an older store has no record, but the page's last job has
        return bool(last_options(jobs().latest(tasks.make_release)).get("links_only"))
    return recorded


def _check_settings() -> None:
    """Refuse a release under the app's last good settings, which may leave out less than the owner has asked for."""
    if problem := campaign().settings_problem:
        raise ParaloomError("No release is made while the settings have a mistake. ", problem)


@blueprint.post("/results/release")
def make_release() -> ResponseReturnValue:
    try:
        _check_settings()
        if changes := changes_in(request.form, _setting_fields()):
            save_settings(changes)
        return show_job(tasks.make_release, **sent_options(results.export_corpus))
    except ParaloomError as error:
        return release_page(error), 409


def _setting_fields() -> list[SettingField]:
    return fields_of(campaign().settings.export, "export.")


@blueprint.app_template_global()
def card_html(job: Job) -> Markup:
    """Show a release's card without its metadata. Its links lead to other files, so they become plain words."""
    markdown = MarkdownIt("js-default")
    for rule in ("link_open", "link_close", "image"):
        markdown.add_render_rule(rule, lambda *_: "")
    markdown.add_render_rule("table_open", lambda *_: '<div class="table" tabindex="0"><table>')
    markdown.add_render_rule("table_close", lambda *_: "</table></div>")
    tokens = markdown.parse((job.output / tasks.CARD).read_text("utf-8").split("\n---\n", 1)[-1])
    for token in tokens:
        if token.attrs.pop("style", None) == "text-align:right":  # the pages allow no inline style
            token.attrs["class"] = "figure"
        if token.type.startswith("heading"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
    return Markup(markdown.renderer.render(tokens, markdown.options, {}))


@blueprint.post("/release")
def download_release() -> ResponseReturnValue:
    """Make the release and send it in one step, and so in this process. It is a POST since it settles the splits."""
    _check_settings()
    links_only = is_links_only()
    with tempfile.TemporaryDirectory() as temporary:
        release = results.export_corpus(project(), Path(temporary, "release"), links_only=links_only)
        pack(release.folder, packed := Path(temporary, zip_name(links_only)))
        response = send_file(io.BytesIO(packed.read_bytes()), as_attachment=True, download_name=packed.name)
    response.headers["X-Release-Summary"] = json.dumps([contents_of(release), *map(for_pages, release.notes)])
    return response


@blueprint.get("/results/benchmark")
def benchmark_page() -> str:
    job = jobs().latest(tasks.run_benchmark)
    return render_template(
        "results/benchmark.html",
        size=browsing.expected_release(workspace())["included"],
        splits=browsing.released_splits(workspace()),
        status=shared_status(),
        form=ActionForm(classify.benchmark, last_options(job)),
        job=job,
    )


@blueprint.post("/results/benchmark")
def run_benchmark() -> ResponseReturnValue:
    systems = ["all"] if request.form.get("systems") == "all" else []
    return show_job(tasks.run_benchmark, **sent_options(classify.benchmark, systems=systems))


@blueprint.get("/results/tables")
def tables_page() -> str:
    job = jobs().latest(tasks.write_table)
    form = ActionForm(results.export_table, {"what": "ratings", **last_options(job)})
    return render_template("results/tables.html", form=form, extensions=_EXTENSIONS, job=job)


@blueprint.post("/results/tables")
def write_table() -> ResponseReturnValue:
    if (extension := request.form.get("extension")) not in _EXTENSIONS:
        abort(400, "Choose a format from the list.")
    return show_job(tasks.write_table, **sent_options(results.export_table), extension=extension)
