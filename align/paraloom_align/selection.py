"""The `select` command: from candidates to the rating queue."""

import random
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import sqlalchemy as sa

from paraloom_align.drawing import BAND_EDGES, STRATEGIES, band_of
from paraloom_align.screening import Candidate, screen, unselected
from paraloom_core.batches import batched
from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.progress import Progress
from paraloom_core.store.database import Store
from paraloom_core.store.queries import count, insert_rows
from paraloom_core.store.rated import pair_row
from paraloom_core.store.schema import candidates, pairs
from paraloom_core.workspace import Workspace


@dataclass(frozen=True)
class Band:
    low: float
    high: float
    available: int
    selected: int


@dataclass(frozen=True)
class SelectReport:
    strategy: str
    seed: int
    asked: int
    selected: int
    queue: int
    left_out: Counter[str]
    bands: list[Band]


def select(
    workspace: Workspace, wanted: int, strategy: str, seed: int, keep_junk: bool, progress: Progress
) -> SelectReport:
    if strategy not in STRATEGIES:
        raise ParaloomError(f"There is no strategy {quoted(strategy)}. Choose from: {', '.join(STRATEGIES)}.")
    if wanted < 1:
        raise ParaloomError("Select at least one pair.")
    with workspace.alone("pairing"):
        with workspace.store.reading() as connection:
            if not count(connection, candidates):
                raise ParaloomError("There are no candidates to select from. Run: paraloom pair")
            queued = count(connection, pairs)
            usable, left_out = screen(connection, unselected(connection), keep_junk, progress)
        drawn = STRATEGIES[strategy](usable, wanted, random.Random(seed))
        _enqueue(workspace.store, drawn, strategy)
    available, taken = (Counter(band_of(candidate.similarity) for candidate in some) for some in (usable, drawn))
    bands = [Band(low, high, available[band], taken[band]) for band, (low, high) in enumerate(pairwise(BAND_EDGES))]
    return SelectReport(strategy, seed, wanted, len(drawn), queued + len(drawn), left_out, bands)


def _enqueue(store: Store, drawn: list[Candidate], strategy: str) -> None:
    mark = (
        candidates.update()
        .values(selected=True)
        .where(
            candidates.c.sentence1_id == sa.bindparam("first"),
            candidates.c.sentence2_id == sa.bindparam("second"),
        )
    )
    for batch in batched(drawn, 5000):
        rows = [
            pair_row(one.pair, strategy) | {"sentence1_id": one.first.id, "sentence2_id": one.second.id}
            for one in batch
        ]
        with store.writing() as connection:
            insert_rows(connection, pairs, rows)
            connection.execute(mark, [{"first": one.first.id, "second": one.second.id} for one in batch])
