"""The `select` command: from candidates to the rating queue."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

import sqlalchemy as sa

from paraloom_align.drawing import BAND_EDGES, STRATEGIES, band_of
from paraloom_align.key_indexes import ensure_key_indexes
from paraloom_align.screening import Candidate, Screen
from paraloom_align.stored import BY_SENTENCES
from paraloom_core.batches import batched
from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.progress import Progress
from paraloom_core.records import Pair
from paraloom_core.store.database import Store
from paraloom_core.store.queries import count
from paraloom_core.store.rated import pair_row, queue_pairs
from paraloom_core.store.schema import articles, candidates, pairs, sentences
from paraloom_core.workspace import Workspace


@dataclass(frozen=True)
class Band:
    low: float
    high: float
    candidates: int  # that were not selected before
    selected: int


@dataclass(frozen=True)
class SelectReport:
    strategy: str
    seed: int
    selected: int
    queue: int
    left_out: Counter[str]  # of those that were drawn
    bands: list[Band]
    notes: list[str]


def select(
    workspace: Workspace, wanted: int, strategy: str, seed: int, keep_junk: bool, progress: Progress
) -> SelectReport:
    if strategy not in STRATEGIES:
        raise ParaloomError(f"There is no strategy {quoted(strategy)}. Choose from: {', '.join(STRATEGIES)}.")
    if wanted < 1:
        raise ParaloomError("Select at least one pair.")
    chance, drawn = random.Random(seed), []
    with workspace.alone("pairing"):
        ensure_key_indexes(workspace.store)
        with workspace.store.reading() as connection:
            if not (everyone := all_candidates(connection)):
                raise ParaloomError("There are no candidates to select from. Run: paraloom pair")
            queued = count(connection, pairs)
            screen = Screen(connection, workspace.language, everyone, keep_junk)
            for candidate in islice(STRATEGIES[strategy](everyone, screen.admit, chance), min(wanted, len(everyone))):
                drawn.append((candidate, screen.pair(candidate)))
                progress("Selecting pairs", len(drawn), wanted)
        if strategy == "balanced":
            chance.shuffle(drawn)  # or else raters would meet the bands in a rhythm
        _enqueue(workspace.store, drawn, strategy)
    there = Counter(band_of(candidate.similarity) for candidate in everyone if not candidate.selected)
    taken = Counter(band_of(candidate.similarity) for candidate, _ in drawn)
    bands = [Band(low, high, there[band], taken[band]) for band, (low, high) in enumerate(pairwise(BAND_EDGES))]
    notes = [
        f'Nearly every candidate would count as "{habit}", so none was left out for it.' for habit in screen.habits
    ]
    if len(drawn) < wanted:
        junk = " --keep-junk would also draw those left out." if screen.left_out and not keep_junk else ""
        notes.append(f"No usable candidate is left. For more, add articles and pair again.{junk}")
    return SelectReport(strategy, seed, len(drawn), queued + len(drawn), screen.left_out, bands, notes)


def all_candidates(connection: sa.Connection) -> list[Candidate]:
    sides = (candidates.c.sentence1_id, candidates.c.sentence2_id)
    facts = (candidates.c[name] for name in ("similarity", "closeness", "context", "selected"))
    query = sa.select(*sides, *facts).order_by(*sides)
    for side in sides:
        sentence, article = sentences.alias(), articles.alias()
        query = query.join_from(candidates, sentence, sentence.c.id == side)
        query = query.join(article, article.c.id == sentence.c.article_id)
        query = query.add_columns(sa.func.coalesce(article.c.copy_of, article.c.id), article.c.outlet)
    rows: Iterable[Sequence[Any]] = connection.execute(query)
    return [
        Candidate((first, second), (article1, article2), (outlet1, outlet2), *values)
        for first, second, *values, article1, outlet1, article2, outlet2 in rows
    ]


def _enqueue(store: Store, drawn: list[tuple[Candidate, Pair]], strategy: str) -> None:
    for batch in batched(drawn, 5000):
        sides = [{"first": candidate.sentences[0], "second": candidate.sentences[1]} for candidate, _ in batch]
        rows = [
            pair_row(pair, strategy) | {"sentence1_id": ids["first"], "sentence2_id": ids["second"]}
            for (_, pair), ids in zip(batch, sides, strict=True)
        ]
        with store.writing() as connection:
            queue_pairs(connection, rows)
            connection.execute(candidates.update().where(BY_SENTENCES).values(selected=True), sides)
