"""Keeping the stored candidates up to date: removing those that a run makes anew, and storing what it finds.

A source that does not run keeps its candidates, and a selected candidate always stays.
"""

import json
from dataclasses import replace

import numpy as np
import sqlalchemy as sa

from paraloom_align.search.candidate_sources import NEIGHBOURS, SOURCES, sources_of
from paraloom_align.search.kernels import Flags, Longs, kernel
from paraloom_align.search.shards import ROW, PairingTask, Rows
from paraloom_core.grouping import distinct
from paraloom_core.remedies import Message, OptionName, Run
from paraloom_core.store.database import Store
from paraloom_core.store.pairing_runs import PairingRun, SourceState, read_pairing_state, record_run
from paraloom_core.store.queries import count, insert_tuples, rows_with
from paraloom_core.store.schema import BY_SENTENCES, articles, candidates
from paraloom_core.text.normalizing import fingerprint

_UNSELECTED = ~candidates.c.selected
_ROW_COLUMNS = [column for column in candidates.c if column is not candidates.c.selected]
_ROWS_PER_WRITE = 10_000


def renew(store: Store, task: PairingTask) -> list[str]:
    """Remove what is out of date, and mark the articles that must be searched again. Gives notes for the owner."""
    running = [source.route for source in sources_of(task.name)]
    idle = [source.route for source in SOURCES if source.route not in running]
    run = PairingRun(task.name, task.keep_all, task.rules, sorted(task.stop_words), running)
    key = _cache_key(run)
    notes: list[str] = []
    with store.writing() as connection:
        state = read_pairing_state(connection)
        known = state.sources
        # With keep_all a sentence is in many pairs, so its candidates mix with those of no other run.
        if task.keep_all or (state.last_run and state.last_run.keep_all):
            if removed := _remove_unselected(connection, idle):
                went = f" does not mix with other runs, so {removed:,} of their candidates went."
                notes.append(Message(OptionName("keep_all"), went))
            known = {route: source for route, source in known.items() if route in running}

        if any(route not in known or known[route].key != key for route in running):
            # The sources of a run compete for sentences, so they start over together.
            _remove_unselected(connection, running)
            _search_again(connection, first_article=0)
            if state.last_run:
                notes.append("The rules, stop list or stories changed, so the unselected candidates were made anew.")
        elif missed := [first for route in running if (first := known[route].missed)]:
            _search_again(connection, min(missed))

        sources = _after_missing_this_run(connection, known) | dict.fromkeys(running, SourceState(key))
        record_run(connection, run, sources)
        if NEIGHBOURS.route in idle and count(connection, candidates, _UNSELECTED, candidates.c.route.in_(idle)):
            kept = "The candidates of the wide rules were kept. To search new articles that way, "
            notes.append(Message(kept, Run("pair", rules="wide")))
    return notes


def _cache_key(run: PairingRun) -> str:
    """A key of all that a source's candidates depend on. The rules' name is left out, so tupc and wide share one."""
    settings = run.settings.model_dump() | {"rules": None}
    return str(fingerprint(json.dumps([settings, run.keep_all, run.stop_words], sort_keys=True)))


def _after_missing_this_run(connection: sa.Connection, sources: dict[str, SourceState]) -> dict[str, SourceState]:
    """The sources as they stand if the waiting articles are paired without them."""
    first_waiting = connection.scalar(sa.select(sa.func.min(articles.c.id)).where(articles.c.stage == "split"))
    if not first_waiting:
        return sources
    return {
        route: replace(source, missed=min(source.missed or first_waiting, first_waiting))
        for route, source in sources.items()
    }


def _remove_unselected(connection: sa.Connection, routes: list[str]) -> int:
    return connection.execute(candidates.delete().where(_UNSELECTED, candidates.c.route.in_(routes))).rowcount


def _search_again(connection: sa.Connection, first_article: int) -> None:
    paired = (articles.c.stage == "paired") & (articles.c.id >= first_article)
    connection.execute(articles.update().where(paired).values(stage="split"))


def store_candidates(store: Store, found: Rows, keep_all: bool) -> int:
    """Give each sentence to its best pair, new or stored, and say by how many the candidates grew.

    It goes in short transactions, as raters may be waiting. If it is cut short, it is simply done again.
    """
    beaten = found[:0]
    if not keep_all:
        with store.reading() as connection:
            rivals = _rivals(connection, found)
        kept = one_partner_each(np.concatenate([rivals, found]))
        beaten = rivals[~kept[: len(rivals)]]
        found = found[kept[len(rivals) :]]
    if len(beaten):
        with store.writing() as connection:
            gone = [{"first": first, "second": second} for first, second, *_ in beaten.tolist()]
            connection.execute(candidates.delete().where(BY_SENTENCES), gone)
    for start in range(0, len(found), _ROWS_PER_WRITE):
        batch = found[start : start + _ROWS_PER_WRITE].tolist()
        rows = [(*values, route.decode(), False) for *values, route in batch]
        with store.writing() as connection:
            insert_tuples(connection, candidates, rows, on_conflict="DO NOTHING")
    return len(found) - len(beaten)


def _rivals(connection: sa.Connection, found: Rows) -> Rows:
    """The unselected candidates that have a sentence of one of these."""
    if connection.scalar(sa.select(candidates.c.sentence1_id).limit(1)) is None:
        return found[:0]
    claimed = distinct(np.concatenate([found["sentence1_id"], found["sentence2_id"]])).tolist()
    query = sa.select(*_ROW_COLUMNS).where(_UNSELECTED)
    sides = (candidates.c.sentence1_id, candidates.c.sentence2_id)
    rivals = {tuple(row) for side in sides for row in rows_with(connection, query, side, claimed)}
    return np.array(sorted(rivals), ROW)


def one_partner_each(rows: Rows) -> Flags:
    """Which rows remain when the highest margin scores take their sentences first. Of equals, the earlier wins."""
    pairs = np.column_stack([rows["sentence1_id"], rows["sentence2_id"]])
    sentences, numbered = np.unique(pairs, return_inverse=True)
    best_first = np.argsort(-rows["margin_score"], kind="stable")
    return _greedy(numbered.reshape(-1, 2), best_first, len(sentences))


@kernel
def _greedy(pairs: Longs, order: Longs, sentences: int) -> Flags:
    taken, kept = np.zeros(sentences, np.bool_), np.zeros(len(pairs), np.bool_)
    for row in order:
        if not taken[pairs[row, 0]] and not taken[pairs[row, 1]]:
            taken[pairs[row, 0]] = taken[pairs[row, 1]] = kept[row] = True
    return kept
