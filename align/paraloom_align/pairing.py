"""The `pair` command: from stored articles to stored candidates."""

import numpy as np

from paraloom_align.compiled import Doubles, Flags, Longs
from paraloom_align.funnel import PairReport, count_pairs
from paraloom_align.join import join
from paraloom_align.key_indexes import ensure_key_indexes
from paraloom_align.likeness import Likeness
from paraloom_align.matching import use_once
from paraloom_align.partners import ALLOWED, bounds_of, shared_words
from paraloom_align.pool import Pool, make_pool
from paraloom_align.rounds import Round, eligible_sentences, plan_rounds
from paraloom_align.rules import rules_named
from paraloom_align.splitting import split_articles
from paraloom_align.stop_list import read_stop_list, refresh_stop_list
from paraloom_align.stored import ROUTES, ROW, Rows, open_candidates, store_round
from paraloom_align.wide import widen
from paraloom_core.errors import ParaloomError
from paraloom_core.progress import Progress, silent
from paraloom_core.settings import PairingSettings
from paraloom_core.store.database import Store
from paraloom_core.store.queries import count, recall, remember
from paraloom_core.store.schema import articles, candidates
from paraloom_core.workspace import Workspace


def pair(workspace: Workspace, name: str, keep_all: bool, progress: Progress) -> PairReport:
    rules, store = rules_named(name, workspace.settings.pairing), workspace.store
    with store.reading() as connection:
        if not count(connection, articles):
            raise ParaloomError("There are no articles yet. Run: paraloom crawl URL, or: paraloom import articles PATH")
    report = PairReport(name)
    with workspace.alone("pairing"):
        split_articles(store, workspace.language, progress)
        ensure_key_indexes(store)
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
            _pair_round(store, round_, rules, keep_all, stop_words, report, progress if len(rounds) == 1 else silent)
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
    progress: Progress,
) -> None:
    with store.reading() as connection:
        pool = make_pool(eligible_sentences(connection, round_, rules, keep_all, report), stop_words)
        rivals = np.empty(0, ROW) if keep_all else open_candidates(connection, round_)
    bounds, likeness = bounds_of(rules, keep_all), Likeness(pool)
    joined = join(pool.arrays, bounds, progress)
    count_pairs(report, pool.arrays, rules, joined.tally)
    places, by_rules, worth = joined.pairs, np.ones(len(joined.pairs), bool), None
    if report.rules == "wide" and len(pool.ids):
        places, by_rules, worth = widen(likeness, bounds, joined.pairs, rules.min_closeness, progress)
    found, beaten = _rows(pool, places, by_rules, worth), rivals[:0]
    order = np.lexsort((found["sentence2_id"], found["sentence1_id"]))
    if not keep_all:
        contest = np.concatenate([rivals, found[order]])
        kept = use_once(np.column_stack([contest["sentence1_id"], contest["sentence2_id"]]), contest["worth"])
        order, beaten = order[kept[len(rivals) :]], rivals[~kept[: len(rivals)]]
    found = found[order]
    if len(found):
        found["closeness"] = likeness.closeness(places[order]).round(4)
        found["context"] = likeness.context(places[order]).round(4)
    neighbours = int((~by_rules).sum())
    report.articles += round_.articles
    report.neighbours += neighbours
    report.has_better_partner += int(joined.tally[ALLOWED]) + neighbours - len(found) + len(beaten)
    report.added += len(found) - len(beaten)
    store_round(store, round_, found, beaten)


def _rows(pool: Pool, places: Longs, by_rules: Flags, worth: Doubles | None) -> Rows:
    ids, shared = np.sort(pool.ids[places], axis=1), shared_words(pool.arrays, places)
    rows = np.zeros(len(places), ROW)
    rows["sentence1_id"], rows["sentence2_id"], rows["shared_words"] = ids[:, 0], ids[:, 1], shared
    rows["similarity"] = (shared / (np.diff(pool.arrays.starts)[places].sum(axis=1) - shared)).round(4)
    rows["worth"] = rows["similarity"] if worth is None else worth.round(4)
    rows["route"] = np.where(by_rules, ROUTES.index("rules"), ROUTES.index("neighbours"))
    return rows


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
