"""The `select` command: from candidates to the rating queue."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import NamedTuple

import sqlalchemy as sa

from paraloom_align.prepare.key_indexes import ensure_key_indexes
from paraloom_align.select import active_learning, promising
from paraloom_align.select.active_learning import Scorer
from paraloom_align.select.candidates import Candidate, all_candidates, unselected
from paraloom_align.select.filters import Filters
from paraloom_align.select.sampling import BAND_EDGES, STRATEGIES, band_of
from paraloom_align.select.shortlist import Estimated, Shortlist
from paraloom_align.select.word_statistics import read_word_statistics
from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.progress import Progress, batched, silent
from paraloom_core.records import Pair
from paraloom_core.reports.parts import counted
from paraloom_core.store.database import Store
from paraloom_core.store.pairing_runs import PairingRun, read_pairing_state
from paraloom_core.store.queries import count
from paraloom_core.store.queue import pair_row, queue_pairs
from paraloom_core.store.schema import BY_SENTENCES, candidates, pairs
from paraloom_core.text.words import Tokenizer
from paraloom_core.workspace import Workspace

# The strategies that go by the estimate, with the share of paraphrases that each aims at unless told otherwise.
# Of the Turkish Paraphrase Corpus, whose pairs were picked by hand, 56% are paraphrases and 15% debatable.
_BALANCES = {"promising": 0.7, "learned": 0.5}
_OFF_BALANCE = 0.1
_EXAMPLES = 10


@dataclass(frozen=True)
class Band:
    low: float
    high: float
    candidates: int  # that were not selected before
    selected: int


@dataclass(frozen=True)
class Expected:
    """The shares of a batch that raters are expected to score 3 or more, 2, and 0 or 1."""

    paraphrases: float
    near_misses: float
    unrelated: float


@dataclass(frozen=True)
class SelectReport:
    strategy: str
    seed: int
    selected: int
    queue: int
    left_out: Counter[str]  # of those that were drawn
    bands: list[Band]
    notes: list[str]
    expected: Expected | None  # for the strategies that go by the estimate
    weak: Counter[str]  # selected for want of better, by reason
    examples: list[tuple[str, str]] = field(default_factory=list)  # from all through the batch


class _Drawn(NamedTuple):
    candidate: Candidate
    drawn_by: str
    estimated: Estimated | None = None


def select(
    workspace: Workspace,
    wanted: int,
    strategy: str,
    seed: int,
    keep_junk: bool,
    balance: float | None,
    scorer: Scorer | None,
    progress: Progress,
    dry_run: bool = False,
) -> SelectReport:
    """`learned` has a scorer once there are enough ratings. Until then it draws as `promising` does."""
    if strategy not in (known := [*_BALANCES, *STRATEGIES]):
        raise ParaloomError(f"There is no strategy {quoted(strategy)}. Choose from: {', '.join(known)}.")
    if wanted < 1:
        raise ParaloomError("Select at least one pair.")
    if balance is None:
        balance = _BALANCES.get(strategy, 0)
    if not 0 <= balance <= 1:
        raise ParaloomError("The balance is the share of paraphrases, from 0 to 1.")
    rng = random.Random(seed)
    with workspace.alone("pairing"):
        ensure_key_indexes(workspace.store)
        with workspace.store.reading() as connection:
            if not (pool := all_candidates(connection)):
                raise ParaloomError("There are no candidates to select from. Run: paraloom pair")
            queued, last_pairing = count(connection, pairs), read_pairing_state(connection).last_run
            draw = _Draw(workspace, connection, pool, keep_junk, strategy in _BALANCES, progress)
            batch = []
            for drawn in islice(draw.by(strategy, wanted, balance, scorer, rng), min(wanted, len(pool))):
                batch.append((drawn, draw.filters.pair(drawn.candidate)))
                progress("Selecting pairs", len(batch), wanted)
        if strategy not in ("best", "random"):
            rng.shuffle(batch)  # or else raters could tell from a pair's place what is expected of it
        if not dry_run:
            _enqueue(workspace.store, batch)

    estimated = [drawn.estimated for drawn, _ in batch if drawn.estimated]
    weak = Counter(pair.weakness for pair in estimated if pair.weakness)
    expected = _expected(estimated)
    notes = _notes_on_estimate(expected, balance, weak, strategy, scorer) if expected else []
    filters = draw.filters
    notes += [
        f'Nearly every candidate would count as "{fault}", so none was left out for it.' for fault in filters.waived
    ]
    if len(batch) < wanted:
        junk = " --keep-junk would also draw those left out." if filters.left_out and not keep_junk else ""
        notes.append(f"No usable candidate is left.{junk}")
    if len(batch) < wanted or weak or (expected and expected.paraphrases < balance - _OFF_BALANCE):
        notes.append(_for_more(last_pairing, pool))
    bands = _bands(pool, [drawn.candidate for drawn, _ in batch])
    examples = [(pair.sentence1, pair.sentence2) for _, pair in batch[:: max(len(batch) // _EXAMPLES, 1)][:_EXAMPLES]]
    queue = queued if dry_run else queued + len(batch)
    return SelectReport(strategy, seed, len(batch), queue, filters.left_out, bands, notes, expected, weak, examples)


def next_candidates(workspace: Workspace, connection: sa.Connection, wanted: int) -> list[Candidate]:
    """What the default `select` would draw next, in the order of drawing. Call `ensure_key_indexes` first."""
    draw = _Draw(workspace, connection, all_candidates(connection), keep_junk=False, by_estimate=True, progress=silent)
    coming = draw.by("promising", wanted, _BALANCES["promising"], None, random.Random(workspace.settings.seed))
    return [drawn.candidate for drawn in islice(coming, wanted)]


class _Draw:
    def __init__(
        self,
        workspace: Workspace,
        connection: sa.Connection,
        pool: list[Candidate],
        keep_junk: bool,
        by_estimate: bool,
        progress: Progress,
    ) -> None:
        self._pool = pool
        self._progress = progress
        self._shortlist = statistics = None
        if by_estimate:
            progress("Counting words", 0, None)
            statistics = read_word_statistics(connection)
            self._shortlist = Shortlist(
                connection, unselected(pool), Tokenizer(workspace.language), statistics, keep_junk
            )
        self.filters = Filters(connection, workspace.language, pool, keep_junk, statistics)

    def by(
        self, strategy: str, wanted: int, balance: float, scorer: Scorer | None, rng: random.Random
    ) -> Iterator[_Drawn]:
        admit = self.filters.admit
        if not self._shortlist:
            return (_Drawn(candidate, strategy) for candidate in STRATEGIES[strategy](self._pool, admit, rng))
        if scorer:
            learned = active_learning.draw(self._shortlist, scorer, wanted, balance, admit, rng, self._progress)
            return (_Drawn(pair.candidate, drawn_by, pair) for pair, drawn_by in learned)
        queued = [candidate for candidate in self._pool if candidate.selected]
        coming = promising.draw(self._shortlist, queued, balance, admit, rng)
        return (_Drawn(pair.candidate, "promising", pair) for pair in coming)


def _expected(batch: Sequence[Estimated]) -> Expected | None:
    if not batch:
        return None
    paraphrases = sum(pair.paraphrase for pair in batch) / len(batch)
    unrelated = sum(pair.unrelated for pair in batch) / len(batch)
    return Expected(round(paraphrases, 3), round(1 - paraphrases - unrelated, 3), round(unrelated, 3))


def _notes_on_estimate(
    expected: Expected, balance: float, weak: Counter[str], strategy: str, scorer: Scorer | None
) -> list[str]:
    basis = f"{scorer.pairs:,} rated pairs and the text" if scorer else "the text alone"
    notes = [
        f"Expected, from {basis}: {expected.paraphrases:.0%} paraphrases (the aim was {balance:.0%}), "
        f"{expected.near_misses:.0%} near misses and {expected.unrelated:.0%} unrelated."
    ]
    if strategy == "learned" and not scorer:
        notes.append(f"Learning begins once {active_learning.FEWEST_OF_A_KIND} pairs of each label are rated.")
    if weak:
        notes.append(f"The good candidates ran out. Weak pairs in this batch: {weak.total():,} ({counted(weak)}).")
    return notes


def _for_more(last_pairing: PairingRun | None, pool: Sequence[Candidate]) -> str:
    if all(candidate.alignment is not None for candidate in pool):
        return "For more, import further versions or texts, and pair again."
    if not last_pairing:
        return "For more, import further candidates."
    advice = "For more, add articles on the same events from other outlets, and pair again."
    if last_pairing.rules == "wide":
        return advice
    return f"{advice} Or search further: paraloom pair --rules wide"


def _bands(pool: Sequence[Candidate], batch: Sequence[Candidate]) -> list[Band]:
    there = Counter(band_of(candidate.similarity) for candidate in pool if not candidate.selected)
    taken = Counter(band_of(candidate.similarity) for candidate in batch)
    return [Band(low, high, there[band], taken[band]) for band, (low, high) in enumerate(pairwise(BAND_EDGES))]


def _enqueue(store: Store, batch: list[tuple[_Drawn, Pair]]) -> None:
    for part in batched(batch, 5000):
        sides = [{"first": drawn.candidate.sentences[0], "second": drawn.candidate.sentences[1]} for drawn, _ in part]
        rows = [
            pair_row(pair, drawn.drawn_by) | {"sentence1_id": ids["first"], "sentence2_id": ids["second"]}
            for (drawn, pair), ids in zip(part, sides, strict=True)
        ]
        with store.writing() as connection:
            queue_pairs(connection, rows)
            connection.execute(candidates.update().where(BY_SENTENCES).values(selected=True), sides)
