"""Building the demo project with the product's own steps."""

import random
import tempfile
from collections.abc import Callable
from pathlib import Path

import sqlalchemy as sa

from paraloom.actions import classify, collect, importing, maintain, pair, results
from paraloom.actions.declaring import OpenProject, open_project
from paraloom.demo.sites import HOST, demo_sites, stories
from paraloom_agreement.report import agreement_summary
from paraloom_core.errors import file_error
from paraloom_core.files import move
from paraloom_core.records import Pair
from paraloom_core.store.pair_queue import rated_pairs
from paraloom_core.store.queries import count
from paraloom_core.store.schema import articles, pairs, raters, ratings, skips_and_flags
from paraloom_core.store.stored_policy import FINISHED
from paraloom_core.tables.writing import write_table
from paraloom_core.workspace import Workspace
from paraloom_export.documents.origins import made_up_outlets, mark_made_up
from paraloom_export.release_summary import release_grid

VISITOR = "visitor"

_RATINGS_FILE = "simulated-ratings.csv"
_RATERS = {
    "simulated-strict": -0.3,
    "simulated-lenient": 0.3,
    "simulated-steady": 0.0,
    "simulated-hasty": 0.1,
}
_SYSTEMS = ["always-yes", "dice-w1", "boolean-xor", "svm-rbf-c2w1", "lean"]  # the quick ones of the default list
_SCATTER = 0.55
_LEFT_FOR_VISITOR = 10

STEPS = 5
Begin = Callable[[int, str], None]
"""Called with the number of a step, and what it does."""


def build_demo(folder: Path, begin: Begin, say: Callable[..., None]) -> None:
    """Build the demo in a folder that appears only when all is done. `say` gets the parts of each step's summary.

    A demo that is there keeps its ratings, and gets new results.
    """
    if (folder / _RATINGS_FILE).exists():
        say("The demo was built before, so only its results are written again. Delete its folder to start over.")
        with open_project(folder) as project:
            _write_results(project, lambda number, step: None, lambda *report: None)
        return
    try:
        if folder.exists() and any(folder.iterdir()):
            raise file_error(folder, None, "this folder is in use. Move it away, or name a new one.")
        folder.absolute().parent.mkdir(parents=True, exist_ok=True)
        drafts = tempfile.TemporaryDirectory(prefix=".paraloom-demo-", dir=folder.absolute().parent)
    except OSError as error:
        raise file_error(folder, None, f"it cannot be made ({error.strerror}). Name another folder.") from None
    with drafts as draft:
        maintain.init(draft, "en")
        with open_project(Path(draft)) as project:
            _collect_and_rate(project, begin, say)
            _write_results(project, begin, say)
        folder.mkdir(exist_ok=True)
        for made in sorted(Path(draft).iterdir(), key=lambda path: path.name == _RATINGS_FILE):
            move(made, folder / made.name)


def pairs_left(workspace: Workspace) -> int:
    """Count the pairs that still need a rating, and that the visitor has not rated, skipped or flagged."""
    answered = (
        sa.select(table.c.pair_id).join(raters).where(raters.c.name == VISITOR) for table in (ratings, skips_and_flags)
    )
    with workspace.store.reading() as connection:
        return count(connection, pairs, ~FINISHED, ~pairs.c.set_aside, pairs.c.id.not_in(sa.union(*answered)))


def _collect_and_rate(project: OpenProject, begin: Begin, say: Callable[..., None]) -> None:
    begin(1, "Crawling four made-up news sites on this computer. Their text is model-written.")
    with demo_sites() as urls:
        crawled = collect.crawl.perform(project, {"urls": urls, "delay": 0, "max_pages": 20})
    say(*(part for part in crawled.summary if part not in crawled.result.notes))
    collect.sites(project, forget=urls)  # they are gone, and another program may get their ports

    begin(2, "Pairing sentences. The first run compiles its inner loops, which takes a moment.")
    say(*pair.pair.perform(project, {}).summary)
    say(*pair.select.perform(project, {"count": 50}).summary)

    begin(3, "Adding ratings from four simulated raters.")
    with project.workspace.store.reading() as connection:
        rows = _simulated_ratings(rated_pairs(connection))
    file = project.workspace.folder / _RATINGS_FILE
    write_table(file, ["id", "annotator", "score"], rows)
    importing.import_ratings(project, file, simulated=True)


def _write_results(project: OpenProject, begin: Begin, say: Callable[..., None]) -> None:
    folder = project.workspace.folder
    with project.workspace.store.writing() as connection:
        if not made_up_outlets(connection):
            local = sa.select(articles.c.outlet).where(articles.c.outlet.startswith(f"{HOST}:")).distinct()
            mark_made_up(connection, connection.scalars(local).all())
    agreement = results.agreement.perform(project, {})
    agreement.write_document(folder / "agreement.md")
    agreement.write_document(folder / "agreement.html")
    say(*agreement_summary(agreement.result))

    begin(4, "Exporting the corpus.")
    say(release_grid(results.export_corpus(project, folder / "release")))

    begin(5, "Benchmarking a few of the classifiers on it.")
    benchmark = classify.benchmark.perform(project, {"systems": _SYSTEMS, "folds": 5})
    benchmark.write_document(folder / "benchmark.md")
    say(*benchmark.summary)


def _simulated_ratings(queue: list[Pair]) -> list[dict[str, object]]:
    """Simulate four raters. The last pairs lack one rating, which is the visitor's to give."""
    intended = {frozenset(row[:2]): row[2] for story in stories()["story"] for row in story["rows"]}
    rng = random.Random(0)
    rows: list[dict[str, object]] = []
    for index, queued in enumerate(queue):
        centre = intended.get(frozenset((queued.sentence1, queued.sentence2)), 1)
        names = list(_RATERS)
        if index >= len(queue) - _LEFT_FOR_VISITOR:
            names.pop()
        for rater in names:
            score = round(rng.gauss(centre + _RATERS[rater], _SCATTER))
            rows.append({"id": queued.id, "annotator": rater, "score": min(max(score, 0), 5)})
    return rows
