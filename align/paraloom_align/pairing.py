"""The `pair` command: from stored articles to stored candidates."""

import numpy as np
import sqlalchemy as sa

from paraloom_align.compiled import Longs
from paraloom_align.funnel import PairReport, count_possible
from paraloom_align.join import bounds_of, join, shared_words
from paraloom_align.matching import use_once
from paraloom_align.pool import Pool, make_pool
from paraloom_align.rounds import Round, eligible_sentences, open_candidates, plan_rounds
from paraloom_align.rules import rules_named
from paraloom_align.splitting import split_articles
from paraloom_align.stop_list import read_stop_list, refresh_stop_list
from paraloom_core.errors import ParaloomError
from paraloom_core.progress import Progress
from paraloom_core.settings import PairingSettings
from paraloom_core.store.database import Store
from paraloom_core.store.queries import count, insert_new, recall, remember
from paraloom_core.store.schema import articles, candidates
from paraloom_core.workspace import Workspace

_ROWS_PER_WRITE = 10_000


def pair(workspace: Workspace, name: str, keep_all: bool, progress: Progress) -> PairReport:
    rules, store = rules_named(name, workspace.settings.pairing), workspace.store
    with store.reading() as connection:
        if not count(connection, articles):
            raise ParaloomError("There are no articles yet. Run: paraloom crawl URL, or: paraloom import articles PATH")
    report = PairReport(name)
    with workspace.alone("pairing"):
        split_articles(store, workspace.language, progress)
        derived = refresh_stop_list(workspace)
        stop_words = read_stop_list(workspace)
        basis = {
            "rules": name,
            "keep_all": keep_all,
            "settings": rules.model_dump(),
            "stop_words": sorted(stop_words),
        }
        if _start_over_if_changed(store, basis):
            report.notes.append("The rules or the stop list changed, so all unselected candidates were made anew.")
        with store.reading() as connection:
            rounds = plan_rounds(connection, rules.window_days)
        total = sum(round_.articles for round_ in rounds)
        for round_ in rounds:
            progress("Pairing articles", report.articles, total)
            _pair_round(store, round_, rules, keep_all, stop_words, report)
            progress("Pairing articles", report.articles, total)
    with store.reading() as connection:
        report.candidates = count(connection, candidates)
    report.notes += _notes(workspace, report, len(stop_words), derived)
    return report


def _start_over_if_changed(store: Store, basis: dict[str, object]) -> bool:
    with store.writing() as connection:
        earlier = recall(connection, "paired_with")
        if earlier != basis:
            connection.execute(candidates.delete().where(~candidates.c.selected))
            connection.execute(articles.update().where(articles.c.stage == "paired").values(stage="split"))
            remember(connection, "paired_with", basis)
    return earlier not in (None, basis)


def _pair_round(
    store: Store,
    round_: Round,
    rules: PairingSettings,
    keep_all: bool,
    stop_words: frozenset[str],
    report: PairReport,
) -> None:
    with store.reading() as connection:
        pool = make_pool(eligible_sentences(connection, round_, rules, keep_all, report), stop_words)
        rivals = [] if keep_all else open_candidates(connection, round_)
    joined = join(pool.arrays, bounds_of(rules, keep_all))
    allowed, same_article, same_outlet, near_copies = joined.tally.tolist()
    possible, fitting = count_possible(pool.arrays, rules)
    report.articles += round_.articles
    report.possible_pairs += possible
    report.lengths_differ += possible - fitting
    report.too_few_shared += fitting - int(joined.tally.sum())
    report.same_article += same_article
    report.same_outlet += same_outlet
    report.near_copies += near_copies

    found = _scored(pool, joined.pairs)
    beaten: list[tuple[int, int, float]] = []
    if not keep_all:
        held = np.array([rival[:2] for rival in rivals], np.int64).reshape(-1, 2)
        contest = np.vstack([held, np.column_stack([found["sentence1_id"], found["sentence2_id"]])])
        kept = use_once(contest, np.concatenate([[rival[2] for rival in rivals], found["similarity"]]))
        beaten = [rival for rival, stays in zip(rivals, kept, strict=False) if not stays]
        found = found[kept[len(rivals) :]]
    report.has_better_partner += allowed - len(found)
    report.added += len(found)
    report.replaced += len(beaten)
    _store_round(store, round_, found, beaten)


def _scored(pool: Pool, places: Longs) -> np.ndarray:
    """Rows for the candidates table, in order of their sentences' ids."""
    ids, shared = np.sort(pool.ids[places], axis=1), shared_words(pool.arrays, places)
    similarity = shared / (np.diff(pool.arrays.starts)[places].sum(axis=1) - shared)
    columns = {
        "sentence1_id": ids[:, 0],
        "sentence2_id": ids[:, 1],
        "shared_words": shared,
        "similarity": similarity.round(4),
    }
    return np.rec.fromarrays(list(columns.values()), names=list(columns))[np.lexsort(ids.T[::-1])]


def _store_round(store: Store, round_: Round, found: np.ndarray, beaten: list[tuple[int, int, float]]) -> None:
    """In short transactions, as raters may be waiting. A round that is cut short is simply done again."""
    gone = candidates.delete().where(
        candidates.c.sentence1_id == sa.bindparam("first"),
        candidates.c.sentence2_id == sa.bindparam("second"),
    )
    if beaten:
        with store.writing() as connection:
            connection.execute(gone, [{"first": first, "second": second} for first, second, _ in beaten])
    names = found.dtype.names or ()
    for start in range(0, len(found), _ROWS_PER_WRITE):
        values = found[start : start + _ROWS_PER_WRITE].tolist()
        rows = [dict(zip(names, row, strict=True), route="rules", selected=False) for row in values]
        with store.writing() as connection:
            insert_new(connection, candidates, rows)
    with store.writing() as connection:
        connection.execute(articles.update().where(round_.new).values(stage="paired"))


def _notes(workspace: Workspace, report: PairReport, stop_words: int, derived: bool) -> list[str]:
    notes = []
    if derived:
        notes.append(f"{stop_words} stop words were derived from the text. You can edit stopwords.txt and pair again.")
    elif not stop_words:
        notes.append(
            "stopwords.txt is empty, so every word counts as a content word. Delete it to have it derived again."
        )
    if workspace.language.split_by_line:
        notes.append("This language has no sentence punctuation, so each line was taken as one sentence.")
    if not report.articles:
        notes.append("No article is new since the last run.")
    elif not report.added and report.same_outlet:
        notes.append("The pairs found are from one outlet. Add others, or set same_outlet = true in paraloom.toml.")
    return notes
