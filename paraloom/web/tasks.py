"""What jobs can do. A task is an action as a page runs it, and a job is one run of a task.

A task adds to its action only what a page needs: where a file goes, and what to keep for a picture.
"""

import json
import os
import shutil
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from paraloom import browsing
from paraloom.actions import classify, collect, maintain, pair, rate, results
from paraloom.actions.declaring import Action, Done, OpenProject, R, open_project
from paraloom.backups.copying import backups_of
from paraloom.web.upload_storing import Upload
from paraloom.web.wording import for_pages
from paraloom_core.errors import ParaloomError
from paraloom_core.files import write_text
from paraloom_core.progress import Progress
from paraloom_core.reports.parts import Grid, Report
from paraloom_core.reports.rendering import KINDS

# In the environment, so that no form can set it and no stored job can carry it over.
ALLOW_PRIVATE = "PARALOOM_ALLOW_PRIVATE"
CARD = ".card.md"


class Work(ExitStack):
    """What a task works with. The files that it leaves directly in `folder` are offered for download."""

    def __init__(self, project_folder: Path, folder: Path, progress: Progress) -> None:
        super().__init__()
        self.project_folder, self.folder, self.progress = project_folder, folder, progress

    @cached_property
    def project(self) -> OpenProject:
        return self.enter_context(open_project(self.project_folder, self.progress))

    def perform(self, action: Action[Any, R], **options: Any) -> Done[R]:
        return action.perform(self.project, options)

    def leave_result(self, result: Mapping[str, object]) -> None:
        """Keep something for a page to show in a way of its own."""
        write_text(self.folder / ".result.json", json.dumps(result))


@dataclass(frozen=True)
class Task:
    name: str  # in the folders of stored jobs, so it never changes
    title: str
    page: str  # the one that starts it
    run: Callable[..., Report]  # takes a `Work`, and options that JSON can hold
    kept: int  # how many of its jobs
    is_anonymous: bool  # its jobs hold nothing of a rater's, so they outlast an erasure


TASKS: dict[str, Task] = {}


def task(
    name: str, title: str, page: str, kept: int = 50, is_anonymous: bool = False
) -> Callable[[Callable[..., Report]], Task]:
    return lambda run: TASKS.setdefault(name, Task(name, title, page, run, kept, is_anonymous))


def _allows_private() -> bool:
    return os.environ.get(ALLOW_PRIVATE) == "1"


@task("collect.crawl", "Crawl", "owner/collect/sites", is_anonymous=True)
def crawl(work: Work, **options: Any) -> Report:
    done = work.perform(collect.crawl, **options, allow_private=_allows_private())
    work.leave_result({site.site: vars(site) | {"hint": for_pages(site.hint or "")} for site in done.result.sites})
    return done.summary


@task("collect.preview", "Preview an address", "owner/collect/sites", is_anonymous=True)
def preview(work: Work, url: str, pasted: list[str], any_language: bool = False) -> Report:
    """Preview one address. The job keeps all the `pasted` ones, so that the owner need not type them again."""
    done = work.perform(collect.preview, url=url, any_language=any_language, allow_private=_allows_private())
    work.leave_result({"links": done.result.links})
    return done.summary


@task("collect.reextract", "Read the stored pages again", "owner/collect/sites", is_anonymous=True)
def reextract(work: Work) -> Report:
    return work.perform(collect.reextract).summary


@task("collect.remove", "Remove articles", "owner/collect/articles", is_anonymous=True)
def remove(work: Work, **options: Any) -> Report:
    return work.perform(collect.remove, **options).summary


@task("collect.read_upload", "Read the files", "owner/collect", kept=10)
def read_upload(work: Work, upload: str, **choices: Any) -> Report:
    from paraloom.web import upload_reading

    work.progress("Reading the files", 0, None)
    found = upload_reading.first_rows(work.project.workspace, Upload.named(work.project_folder, upload), **choices)
    work.leave_result(asdict(found))
    return [found.problem or "The files were read, and nothing was stored."]


@task("collect.import_upload", "Import", "owner/collect")
def import_upload(work: Work, upload: str, **choices: Any) -> Report:
    from paraloom.web import upload_reading

    waiting = Upload.named(work.project_folder, upload)
    summary = upload_reading.import_upload(work.project, waiting, **choices)
    waiting.discard()
    return summary


@task("pair.find_pairs", "Find pairs", "owner/pair", is_anonymous=True)
def find_pairs(work: Work, **options: Any) -> Report:
    """Pair the texts. The pages draw the funnel in place of its table."""
    done = work.perform(pair.pair, **options)
    work.leave_result({"funnel": pair.funnel_of(done.result)})
    return [part for part in done.summary if not isinstance(part, Grid)]


@task("pair.fill_queue", "Fill the queue", "owner/pair/queue", is_anonymous=True)
def fill_queue(work: Work, **options: Any) -> Report:
    return work.perform(pair.select, **options).summary


@task("pair.draw_sample", "Show a sample", "owner/pair/queue", kept=10, is_anonymous=True)
def draw_sample(work: Work, **options: Any) -> Report:
    done = work.perform(pair.select, **options, dry_run=True)
    work.leave_result({"examples": done.result.examples})
    return done.summary


@task("pair.pick_sentences", "Pick sentences to rewrite", "owner/pair/rewrite", is_anonymous=True)
def pick_sentences(work: Work, sentences: str, **options: Any) -> Report:
    """Ask for rewrites of the owner's own sentences, one on each line, or else of some of the project's."""
    if sentences:
        options["file"] = work.folder / "given" / "sentences.txt"
        write_text(options["file"], sentences)
    return work.perform(pair.rewrite, **options).summary


@task("rate.write_workbook", "Write a workbook", "owner/rate")
def write_workbook(work: Work, **options: Any) -> Report:
    return work.perform(rate.export_workbook, **options, file=work.folder / "workbook.xlsx").summary


def _note_cache_key(work: Work) -> None:
    """Note what a result is made from, so that a page can tell its age. A change during the work counts as later."""
    work.leave_result({"basis": browsing.results_key(work.project.workspace)})


def _with_documents(work: Work, done: Done[Any]) -> Report:
    """Write the report in every format, and give it as the web page has it."""
    work.progress("Drawing the report", 0, None)
    written = {extension: done.write_document(work.folder / f"{done.action.name}{extension}") for extension in KINDS}
    return written[".html"]


@task("results.measure_agreement", "Measure agreement", "owner/results", kept=10)
def measure_agreement(work: Work) -> Report:
    _note_cache_key(work)
    return _with_documents(work, work.perform(results.agreement))


@task("results.mine", "Mine silver pairs", "owner/results/silver", kept=10, is_anonymous=True)
def mine_silver(work: Work, **options: Any) -> Report:
    done = work.perform(results.mine, **options)
    work.leave_result({"examples": done.result.examples})
    return done.summary


@task("results.make_release", "Make the release", "owner/results/release", kept=10)
def make_release(work: Work, **options: Any) -> Report:
    from paraloom_export import publishing
    from paraloom_export.release_summary import zip_name

    _note_cache_key(work)
    folder = work.folder / "release"
    work.callback(shutil.rmtree, folder, ignore_errors=True)
    done = work.perform(results.export_corpus, **options, folder=folder)
    work.progress("Packing the files", 0, None)
    publishing.pack(folder, work.folder / zip_name(done.options["links_only"]))
    shutil.copy(folder / publishing.CARD, work.folder / CARD)
    return done.summary


@task("results.run_benchmark", "Run the benchmark", "owner/results/benchmark", is_anonymous=True)
def run_benchmark(work: Work, **options: Any) -> Report:
    _note_cache_key(work)
    return _with_documents(work, work.perform(classify.benchmark, **options, diagnose=True))


@task("results.write_table", "Write a table", "owner/results/tables", kept=5)
def write_table(work: Work, what: str, extension: str) -> Report:
    _note_cache_key(work)
    return work.perform(results.export_table, what=what, file=work.folder / f"{what}.{extension}").summary


@task("project.back_up", "Back up", "owner/backups", is_anonymous=True)
def back_up(work: Work) -> Report:
    return work.perform(maintain.backup).summary


def backup_named(project_folder: Path, name: str) -> Path:
    if not (backup := {each.name: each for each in backups_of(project_folder)}.get(name)):
        raise ParaloomError("There is no such backup. It may have been moved or deleted.")
    return backup


@task("project.restore", "Go back to a backup", "owner/backups", is_anonymous=True)
def restore(work: Work, name: str, **options: Any) -> Report:
    given = {"project_folder": work.project_folder, "backup": backup_named(work.project_folder, name), **options}
    return maintain.restore.perform(None, {**given, "progress": work.progress}).summary


@task("project.pack_backup", "Pack a backup", "owner/backups", kept=1)
def pack_backup(work: Work, name: str) -> Report:
    backup = backup_named(work.project_folder, name)
    work.progress("Packing", 0, None)
    shutil.make_archive(str(work.folder / f"backup-{backup.name}"), "zip", backup.parent, backup.name)
    return ["Keep it on another disk. Unpacked, it is a project that Paraloom opens."]


@task("project.make_demo", "Build the demo", "owner")
def make_demo(work: Work, folder: str) -> Report:
    from paraloom.demo.build import STEPS, build_demo

    def begin(number: int, step: str) -> None:
        work.progress(step.partition(".")[0], number, STEPS)

    build_demo(Path(folder), begin, say=lambda *report: None)
    return []
