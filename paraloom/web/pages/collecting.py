"""The pages that bring in texts: uploaded files, the sites to crawl, and the articles that they gave."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from paraloom import browsing
from paraloom.actions import collect
from paraloom.actions.import_kinds import COLUMN_LABELS, IMPORT_KINDS
from paraloom.job_records import Job
from paraloom.web import job_process, tasks
from paraloom.web.action_forms import ActionForm, sent_options
from paraloom.web.daily_crawl import next_daily_crawl
from paraloom.web.serving import serving
from paraloom.web.upload_storing import Upload
from paraloom.web.view_helpers import done, jobs, last_options, project, save_settings, show_job, workspace
from paraloom.web.wording import NO_COLUMN
from paraloom_annotate.web.campaign import campaign, go_to
from paraloom_annotate.web.forms import WholeNumber, parsed, takes_upload
from paraloom_core import limits
from paraloom_core.errors import ParaloomError
from paraloom_core.reports.parts import counted
from paraloom_core.text.normalizing import clean_line

blueprint = Blueprint("collecting", __name__)

_SITES = "owner/collect/sites"
_OUTLETS_OFFERED = 500


@blueprint.get("/collect")
def files_page() -> str:
    return render_template(
        "collect/files.html",
        kinds=IMPORT_KINDS,
        limits=limits,
        waiting=Upload.waiting(workspace().folder),
        job=jobs().latest(tasks.import_upload),
    )


@blueprint.post("/collect")
@takes_upload
def receive() -> ResponseReturnValue:
    files = [(file.filename or "", file.stream) for file in request.files.getlist("files")]
    upload = Upload.receive(workspace().folder, files, request.form.get("once", ""))
    return _read(upload, {"kind": _kind()} if request.form.get("kind") else {})


@blueprint.get("/collect/uploads/<name>")
def first_rows(name: str) -> ResponseReturnValue:
    if importing := _import_of(name):
        return go_to(f"owner/jobs/{importing.id}")
    upload = _upload(name)
    job = _latest(tasks.read_upload, name)
    kind = IMPORT_KINDS.get(job.result.get("kind", "")) if job else None
    return render_template(
        "collect/upload.html",
        upload=upload,
        job=job,
        kind=kind,
        form=kind and ActionForm(kind.action, last_options(job)),
        titles={name: each.title for name, each in IMPORT_KINDS.items()},
        labels=COLUMN_LABELS,
        none=NO_COLUMN,
    )


@blueprint.post("/collect/uploads/<name>")
def act(name: str) -> ResponseReturnValue:
    match request.form.get("action"):
        case "import":
            if importing := _import_of(name):
                return go_to(f"owner/jobs/{importing.id}")
            return show_job(tasks.import_upload, upload=_upload(name).name, **_choices())
        case "discard":
            for upload in Upload.waiting(workspace().folder):
                if upload.name == name:
                    upload.discard()
            return done("owner/collect", "The files were discarded.")
        case _:
            return _read(_upload(name), _choices() if "kind" in request.form else {})


def _upload(name: str) -> Upload:
    return Upload.named(workspace().folder, name)


def _latest(task: tasks.Task, name: str) -> Job | None:
    return next((job for job in jobs().all(task) if job.order["options"]["upload"] == name), None)


def _import_of(name: str) -> Job | None:
    job = _latest(tasks.import_upload, name)
    return job if job and job.state in ("running", "done") else None


def _read(upload: Upload, choices: dict[str, Any]) -> ResponseReturnValue:
    """Preview an upload in a job, since reading a large file here would keep raters waiting."""
    job_process.start(jobs(), tasks.read_upload, {"upload": upload.name, **choices})
    return go_to(f"owner/collect/uploads/{upload.name}")


def _kind() -> str:
    if (kind := request.form.get("kind", "")) not in IMPORT_KINDS:
        abort(400, "Say what the files hold.")
    return kind


def _choices() -> dict[str, Any]:
    """Read the options of the import. Those that were offered for another kind of file are dropped."""
    form, kind = request.form, IMPORT_KINDS[_kind()]
    if form.get("shown", kind.name) != kind.name:
        return {"kind": kind.name}
    columns = {name: form[f"column-{name}"].strip() for name in kind.columns if form.get(f"column-{name}")}
    for name in kind.column_lists:
        if ticked := form.getlist(name):
            columns[name] = ",".join(filter(str.strip, ticked))
    return {"kind": kind.name, **sent_options(kind.action, columns=columns)}


@blueprint.get("/collect/sites")
def sites_page(refusal: ParaloomError | None = None) -> str:
    previewed = jobs().latest(tasks.preview) if "previewed" in request.args else None
    sent = {"any_language": "any_language" in request.form}
    return render_template(
        "collect/sites.html",
        pasted="\n".join(previewed.order["options"]["pasted"]) if previewed else request.form.get("urls", ""),
        sites=_sites(),
        form=ActionForm(collect.crawl, previewed.order["options"] if previewed else sent),
        settings=campaign().settings.crawl,
        job=jobs().latest(tasks.crawl),
        next_daily=next_daily_crawl(jobs()),
        can_be_daily=serving() is not None,
        refusal=refusal,
    )


def _sites() -> list[dict[str, Any]]:
    """List the sites, each with the outcome of the last crawl that a page started for it."""
    from paraloom_crawler.urls import site_of

    listed = collect.sites(project())
    sizes = browsing.articles_by_outlet(workspace()) if listed else {}
    last: dict[str, dict[str, Any]] = {}
    for job in jobs().all(tasks.crawl):
        for site, report in job.result.items():
            reasons = {name: counted(Counter(report[name])) for name in ("skipped", "failed")}
            last.setdefault(site, report | reasons | {"when": job.order["started"]})
    return [
        {"url": url, "outlet": (site := site_of(url)), "articles": sizes.get(site, 0), "last": last.get(site)}
        for url in listed
    ]


@blueprint.post("/collect/sites")
def add() -> ResponseReturnValue:
    from paraloom_crawler.discover.site_lists import sites_in_lines
    from paraloom_crawler.urls import site_address

    form = request.form
    try:
        lines = form.get("urls", "").strip().splitlines()
        if not lines:
            raise ParaloomError("Paste the address of a site, such as news.example.")
        is_bare = all(len(line.split()) <= 1 and "," not in line for line in lines)  # so none is taken for a heading
        urls = [site_address(line) for line in lines if line.strip()] if is_bare else []
        urls = urls or sites_in_lines(Path("Your list"), enumerate(lines, 1))
        if form.get("contact", "").strip():
            save_settings({"crawl.contact": form["contact"].strip()})
    except ParaloomError as error:
        return sites_page(error), 409
    if form.get("action") == "preview":
        url = site_address(form["link"]) if "link" in form else urls[0]
        job_process.start(jobs(), tasks.preview, {"url": url, "pasted": urls, **sent_options(collect.crawl)})
        return go_to(f"{_SITES}/preview")
    return show_job(tasks.crawl, **sent_options(collect.crawl, urls=urls))


@blueprint.get("/collect/sites/preview")
def preview() -> ResponseReturnValue:
    job = jobs().latest(tasks.preview)
    return render_template("collect/preview.html", job=job) if job else go_to(_SITES)


@blueprint.post("/collect/sites/crawl")
def crawl() -> ResponseReturnValue:
    return show_job(tasks.crawl, **sent_options(collect.crawl))


@blueprint.post("/collect/sites/reextract")
def reextract() -> ResponseReturnValue:
    return show_job(tasks.reextract)


@blueprint.post("/collect/sites/daily")
def daily() -> ResponseReturnValue:
    save_settings({"crawl.daily": (is_on := request.form.get("daily") == "on")})
    return done(
        _SITES, "The sites will be crawled once a day while Paraloom runs." if is_on else "Daily crawls are off."
    )


@blueprint.post("/collect/sites/forget")
def forget() -> ResponseReturnValue:
    if (url := request.form.get("url", "")) in collect.sites(project()):
        collect.sites(project(), forget=[url])
    return done(_SITES, "The site is no longer crawled. Its articles stay.")


class _ArticleQuery(BaseModel):
    after: WholeNumber = 0


@blueprint.get("/collect/articles")
def articles_page() -> str:
    asked = {name: text for name in ("words", "outlet", "removed") if (text := clean_line(request.args.get(name, "")))}
    outlet, removed = asked.get("outlet", ""), "removed" in asked
    after = parsed(_ArticleQuery, request.args).after
    found, last = browsing.search_articles(workspace(), asked.get("words", ""), outlet, removed, after)
    sizes = browsing.articles_by_outlet(workspace(), removed)
    largest = sorted(filter(None, sizes), key=lambda name: -sizes[name])[:_OUTLETS_OFFERED]
    offered = sorted(name for name in {*largest, outlet} if name in sizes)
    return render_template(
        "collect/articles.html",
        asked=asked,
        found=found,
        total=sum(sizes.values()),
        outlets={"": "All"} | {name: f"{name} ({sizes[name]:,})" for name in offered},
        more=urlencode(asked | {"after": last}) if last else None,
        has_removed=browsing.has_removed_articles(workspace()),
    )


@blueprint.get("/collect/articles/<int(max=999999999):number>")
def article_page(number: int) -> str:
    article = browsing.article_numbered(workspace(), number) or abort(404, "There is no such article.")
    return render_template("collect/article.html", article=article)


class _Removal(BaseModel):
    id: list[WholeNumber] = []
    all: bool = False  # all that the search finds, in place of those that are ticked
    outlet: str = ""
    words: str = ""
    undo: bool = False
    sure: bool = False


@blueprint.post("/collect/articles/remove")
def remove() -> ResponseReturnValue:
    """Show what would go, and remove it once the owner is sure."""
    form = parsed(_Removal, request.form)
    found = {"outlets": [form.outlet] if form.outlet else [], "containing": form.words}
    chosen: Mapping[str, object] = found if form.all else {"articles": form.id}
    if not any(chosen.values()):
        raise ParaloomError("Tick the articles first.")
    if form.sure or form.undo:
        return show_job(tasks.remove, **chosen, undo=form.undo)
    plan = collect.remove.perform(project(), {**chosen, "dry_run": True})
    return render_template("collect/remove.html", plan=plan.summary, size=len(plan.result.articles))
