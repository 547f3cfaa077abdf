"""Every step of the road, timed as a command, as a Python method and as a page's job, and then the owner's pages.

Each interface walks a project of its own. Python's times leave out the start of the interpreter, and the libraries
that an earlier step has loaded. The ratings are simulated.
"""

import csv
import gzip
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from common import DATA, measure
from common import paraloom as command
from rapidfuzz import fuzz

import paraloom
from paraloom.job_records import Jobs
from paraloom.web import job_process, tasks
from paraloom.web.navigation import NAVIGATION
from paraloom.web.upload_storing import Upload
from paraloom_core.store.pair_queue import rated_pairs

RATINGS_A_PAIR = 4
CURATE = ["owner/api/candidates?first", "owner/api/candidates"]  # it shows the first pairs, and fetches the rest behind
PAGES = ["owner", *(path for pages in NAVIGATION.values() for path in pages), *CURATE]
SLOWEST_SHOWN = 4


@dataclass
class Step:
    name: str
    arguments: list[object]
    method: Callable[[paraloom.Project], object]
    job: Callable[[], tuple[tasks.Task, dict]] | None = None


def job_of(task: tasks.Task, **options: object) -> Callable[[], tuple[tasks.Task, dict]]:
    return lambda: (task, options)


def importing(folder: Path, kind: str, file: Path) -> Step:
    def upload() -> tuple[tasks.Task, dict]:
        with file.open("rb") as stream:
            received = Upload.receive(folder, [(file.name, stream)], "")
        return tasks.import_upload, {"upload": received.name, "kind": kind}

    return Step(f"import {kind}", ["import", kind, file], lambda p: getattr(p, f"import_{kind}")(file), upload)


def road(folder: Path, kind: str, texts: Path, pairs: int, raters: int) -> Iterator[Step]:
    """The steps, in order. Each is made when the one before it has run."""
    out = folder.with_name(f"{folder.name}-out")
    out.mkdir()
    yield importing(folder, kind, texts)
    yield Step("pair", ["pair"], lambda p: p.pair(), job_of(tasks.find_pairs))
    yield Step("pair again", ["pair"], lambda p: p.pair(), job_of(tasks.find_pairs))
    yield Step("select", ["select", "--count", pairs], lambda p: p.select(pairs), job_of(tasks.fill_queue, count=pairs))
    ratings = simulate_ratings(folder, out / "ratings.csv", raters)
    yield importing(folder, "ratings", ratings)
    yield Step("select again", ["select", "--count", 50], lambda p: p.select(50), job_of(tasks.fill_queue, count=50))
    if kind == "versions":  # of the news, the draw leaves too few likely paraphrases
        aim = {"precision": 0.8}
        yield Step("mine", ["mine", "--precision", 0.8], lambda p: p.mine(**aim), job_of(tasks.mine_silver, **aim))
    yield Step("status", ["status"], lambda p: p.status())
    yield Step("raters", ["raters"], lambda p: p.raters())
    report = out / "agreement.html"
    yield Step("agreement", ["agreement", "--output", report], lambda p: p.agreement(), job_of(tasks.measure_agreement))
    page = ["benchmark", "--output", out / "benchmark.html"]  # with the diagnosis, which the job always makes
    yield Step("benchmark", page, lambda p: p.benchmark(diagnose=True), job_of(tasks.run_benchmark))
    release = out / "release"
    yield Step(
        "export corpus", ["export", "corpus", release], lambda p: p.export_corpus(release), job_of(tasks.make_release)
    )
    table = out / "candidates.xlsx"
    yield Step(
        "export candidates",
        ["export", "candidates", table],
        lambda p: p.export("candidates", table),
        job_of(tasks.write_table, what="candidates", extension="xlsx"),
    )
    model = out / "model.paraloom"
    yield Step("train", ["train", "--model", model], lambda p: p.train(model))
    yield Step("backup", ["backup"], lambda p: p.backup(), job_of(tasks.back_up))


def simulate_ratings(folder: Path, file: Path, raters: int) -> Path:
    """Score the queue by how alike its sentences are, with noise."""
    chance = Random(0)
    with paraloom.Project(folder) as project, project._workspace.store.reading() as connection:
        queue = sorted(rated_pairs(connection), key=lambda pair: fuzz.token_set_ratio(pair.sentence1, pair.sentence2))
    with file.open("w", encoding="utf-8", newline="") as stream:
        rows = csv.writer(stream)
        rows.writerow(["id", "annotator", "score"])
        for rank, pair in enumerate(queue):
            for rater in chance.sample(range(raters), RATINGS_A_PAIR):
                score = round(chance.gauss(0.5 + 5 * rank / len(queue), 0.6))
                rows.writerow([pair.id, f"simulated-{rater}", min(max(score, 0), 5)])
    return file


def as_command(step: Step, folder: Path) -> float:
    return command("-C", folder, *step.arguments).seconds


def as_method(step: Step, folder: Path) -> float:
    began = time.perf_counter()
    with paraloom.Project(folder) as project:
        step.method(project)
    return time.perf_counter() - began


def as_job(step: Step, folder: Path) -> float | None:
    if not step.job:
        return None
    task, options = step.job()
    began = time.perf_counter()
    job = job_process.start(Jobs(folder), task, options)
    while job.state == "running":
        time.sleep(0.02)
        job = Jobs(folder).get(job.id)
    if job.state != "done":
        sys.exit(f"The job of {step.name} failed: {job.outcome}")
    return time.perf_counter() - began


def time_pages(folder: Path) -> None:
    """Print the slowest and the largest of the owner's pages, at their first load and their second."""
    found = {}
    with paraloom.Project(folder) as project:
        browser = project.app().test_client()
        headers = {"Authorization": f"Bearer {project.owner_link().token}"}
        for path in PAGES:
            seconds = []
            for _ in range(2):
                began = time.perf_counter()
                page = browser.get(f"/{path}", headers=headers)
                seconds.append(time.perf_counter() - began)
            if page.status_code != 200:
                sys.exit(f"{path} answered {page.status_code}")
            found[path] = (*seconds, len(page.data) / 1000)
    slowest = sorted(found, key=found.__getitem__, reverse=True)[:SLOWEST_SHOWN]
    for path in dict.fromkeys([*slowest, max(found, key=lambda path: found[path][2])]):
        print("{:<28}{:.2f} s, then {:.2f} s, {:.0f} kB".format(path, *found[path]))


def walk(work: Path, name: str, language: str, kind: str, texts: Path, pairs: int, raters: int) -> None:
    interfaces = {"command": as_command, "Python": as_method, "job": as_job}
    folders = [work / f"{name}-{interface}" for interface in interfaces]
    for folder in folders:
        paraloom.Project.init(folder, language).close()
    print(f"\n{texts.name}, {pairs:,} pairs, {raters} raters, in seconds")
    print(f"{'':<20}" + "".join(f"{interface:>9}" for interface in interfaces))
    for steps in zip(*(road(folder, kind, texts, pairs, raters) for folder in folders), strict=True):
        times = [run(step, folder) for run, step, folder in zip(interfaces.values(), steps, folders, strict=True)]
        print(f"{steps[0].name:<20}" + "".join(f"{'-':>9}" if each is None else f"{each:9.2f}" for each in times))
        sys.stdout.flush()
    time_pages(folders[-1])


def small(work: Path) -> None:
    """A tenth of the large input."""
    with gzip.open(DATA / "news/ar-2015.jsonl.gz") as stream:
        articles = stream.readlines()
    (texts := work / "ar-tenth.jsonl").write_bytes(b"".join(articles[: len(articles) // 10]))
    walk(work, "small", "ar", "articles", texts, pairs=200, raters=5)


def large(work: Path) -> None:
    walk(work, "large", "ar", "articles", DATA / "news/ar-2015.jsonl.gz", pairs=1000, raters=500)


def verses(work: Path) -> None:
    walk(work, "verses", "bs", "versions", DATA / "verses/bs.csv.gz", pairs=1000, raters=50)


if __name__ == "__main__":
    measure(small, large, verses)
