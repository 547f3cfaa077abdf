"""Selecting: sampling candidates by a strategy, queueing them, and reporting on the batch."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

import sqlalchemy as sa

from paraloom_align.filters.admission import Admission, JunkCheck, read_sides
from paraloom_align.filters.candidate_pairs import Candidate, all_candidates, unselected
from paraloom_align.filters.word_statistics import SAMPLE_SENTENCES, read_word_statistics
from paraloom_align.prepare.sentence_features import ensure_key_indexes
from paraloom_align.sampling.fitting import Fit, Reader, fit_to_ratings
from paraloom_align.sampling.forecast import FEWEST_TO_FIT, IS_RATED, WAS_CANDIDATE, forecast_notes
from paraloom_align.sampling.learned import sample_learned
from paraloom_align.sampling.promising import sample_promising
from paraloom_align.sampling.shortlist import Estimated, Shortlist
from paraloom_align.sampling.simple_strategies import BAND_EDGES, SIMPLE_STRATEGIES, band_of
from paraloom_align.sampling.supply import note_running_out, pool_key
from paraloom_core.errors import ParaloomError
from paraloom_core.progress import Progress, batched, silent
from paraloom_core.records import Pair
from paraloom_core.remedies import Add, Message, Run
from paraloom_core.reports.parts import counted
from paraloom_core.store.database import Store
from paraloom_core.store.left_out_sources import RESERVED, TO_USE_RESERVED, reserved_sentences
from paraloom_core.store.pair_queue import mix_in_audit, pair_row, queue_pairs, rated_pairs
from paraloom_core.store.pairing_runs import PairingRun, read_pairing_state
from paraloom_core.store.queries import count
from paraloom_core.store.schema import BY_SENTENCES, candidates, pairs
from paraloom_core.store.selection_runs import Forecast, record_selection
from paraloom_core.store.stored_policy import stored_policy
from paraloom_core.text.words import Tokenizer
from paraloom_core.workspace import Workspace

# The strategies that go by the estimate, with the share of paraphrases that each aims at unless told otherwise.
# Of the Turkish Paraphrase Corpus, whose pairs were picked by hand, 56% are paraphrases and 15% debatable.
_BALANCES = {"promising": 0.7, "learned": 0.5}
_OFF_BALANCE = 0.1  # a distance from the balance at which the owner is told what to change
_EXAMPLES = 10
_PAIRS_A_WRITE = 5000
_GLANCE_CANDIDATES = 300
_GLANCE_OVERLAP = 0.4  # beyond which shared words count against a candidate
_GLANCE_OVERLAP_COST = 2  # in n-gram cosine, for each unit


class _Depth(NamedTuple):
    """How much of a project a draw reads, beside its candidates."""

    sentences: int  # for the word statistics
    rated_pairs: int  # the latest, for the fit


_IN_FULL = _Depth(SAMPLE_SENTENCES, rated_pairs=1000)
_AT_A_GLANCE = _Depth(sentences=12_000, rated_pairs=150)


@dataclass(frozen=True)
class Band:
    """The candidates in one range of word overlap."""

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
    left_out: Counter[str]  # of those that were sampled, by reason
    bands: list[Band]
    notes: list[str]
    expected: Expected | None  # for the strategies that go by the estimate
    weak: Counter[str]  # selected for want of better, by reason
    examples: list[tuple[str, str]] = field(default_factory=list)  # from all through the batch


class _Sampled(NamedTuple):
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
    progress: Progress,
    dry_run: bool = False,
) -> SelectReport:
    """Move up to `wanted` candidates into the queue, or with `dry_run` only report on them.

    Until enough pairs are rated to fit the estimate, `learned` samples as `promising` does.
    """
    if balance is None:
        balance = _BALANCES.get(strategy, 0)
    rng = random.Random(seed)
    with workspace.alone("pairing"):
        ensure_key_indexes(workspace.store)
        with workspace.store.reading() as connection:
            if not (pool := all_candidates(connection)):
                raise ParaloomError("There are no candidates to select from. ", Run("pair"))
            queued = count(connection, pairs)
            sampler = _Sampler(workspace, connection, pool, strategy, balance, keep_junk, progress)
            batch = []
            for sampled in islice(sampler.sample(wanted, rng), min(wanted, len(pool))):
                first, second = read_sides(connection, sampled.candidate)
                batch.append((sampled, Pair(None, first.text, second.text)))
                progress("Selecting pairs", len(batch), wanted)
            last_pairing, found = read_pairing_state(connection).last_run, forecast_notes(connection)
        estimated = [sampled.estimated for sampled, _ in batch if sampled.estimated]
        expected = _expected(estimated)
        fitted_to = sampler.fit.pairs if sampler.fit else 0
        forecast = Forecast(expected.paraphrases, balance, fitted_to) if expected else None
        if strategy not in ("best", "random"):
            rng.shuffle(batch)  # or else raters could tell from a pair's place what is expected of it
        is_short = len(batch) < wanted
        if not dry_run:
            with workspace.store.writing() as connection:
                record_selection(connection, keep_junk, sampler.admission.waived, forecast)
            _enqueue(workspace.store, batch)
            with workspace.store.writing() as connection:
                mix_in_audit(connection)
                if is_short:
                    note_running_out(connection, pool_key(connection, workspace.settings))

    weak = Counter(pair.fault for pair in estimated if pair.fault)
    lacks_paraphrases = expected and expected.paraphrases < balance - _OFF_BALANCE
    notes = _notes_on_estimate(expected, forecast, weak) + found if expected and forecast else []
    notes += _notes_on_filters(sampler.admission, is_short, keep_junk)
    if is_short or weak or lacks_paraphrases:
        notes.append(_for_more(last_pairing, pool))
    return SelectReport(
        strategy=strategy,
        seed=seed,
        selected=len(batch),
        queue=queued if dry_run else queued + len(batch),
        left_out=sampler.admission.left_out,
        bands=_bands(pool, [sampled.candidate for sampled, _ in batch]),
        notes=notes,
        expected=expected,
        weak=weak,
        examples=_examples([pair for _, pair in batch]),
    )


def next_candidates(workspace: Workspace, connection: sa.Connection, wanted: int) -> list[Candidate]:
    """What the default `select` would sample next, in that order. Call `ensure_key_indexes` first."""
    coming = _by_default(workspace, connection, all_candidates(connection), wanted, _IN_FULL)
    return [sampled.candidate for sampled in coming]


def first_candidates(workspace: Workspace, connection: sa.Connection, wanted: int) -> list[Candidate]:
    """Sample a few good candidates from a glance at the pool, which is far quicker. It may find none."""
    own = candidates.c
    too_alike = sa.case((own.similarity > _GLANCE_OVERLAP, own.similarity - _GLANCE_OVERLAP), else_=0)
    promise = own.closeness - _GLANCE_OVERLAP_COST * too_alike
    sides = own["sentence1_id", "sentence2_id"]
    best = sa.select(*sides).where(~own.selected).order_by(promise.desc(), *sides).limit(_GLANCE_CANDIDATES)
    pool = all_candidates(connection, sa.tuple_(*sides).in_(best.correlate(None)))
    coming = _by_default(workspace, connection, pool, wanted, _AT_A_GLANCE)
    return [each.candidate for each in takewhile(lambda each: each.estimated and not each.estimated.fault, coming)]


def _by_default(
    workspace: Workspace, connection: sa.Connection, pool: list[Candidate], wanted: int, depth: _Depth
) -> Iterator[_Sampled]:
    sampler = _Sampler(workspace, connection, pool, "promising", _BALANCES["promising"], False, silent, depth)
    return islice(sampler.sample(wanted, random.Random(workspace.settings.seed)), wanted)


class _Sampler:
    """A strategy, with the filters and the shortlist that it needs."""

    def __init__(
        self,
        workspace: Workspace,
        connection: sa.Connection,
        pool: list[Candidate],
        strategy: str,
        balance: float,
        keep_junk: bool,
        progress: Progress,
        depth: _Depth = _IN_FULL,
    ) -> None:
        self._pool = pool
        self._strategy = strategy
        self._balance = balance
        self._shortlist = self.fit = statistics = None
        if strategy in _BALANCES:
            progress("Counting words", 0, None)
            statistics = read_word_statistics(connection, depth.sentences)
            reader = Reader(connection, Tokenizer(workspace.language), statistics)
            progress("Learning from the ratings", 0, None)
            self.fit = _fit(reader, strategy, depth.rated_pairs)
            # The utilities were set for the default's guess, whose pairs only get worse if it is enforced.
            enforced = balance if self.fit or balance != _BALANCES["promising"] else None
            self._shortlist = Shortlist(reader, unselected(pool), enforced, self.fit, keep_junk)
        junk = JunkCheck(connection, workspace.language, pool, statistics) if pool and not keep_junk else None
        self.admission = Admission(connection, junk, reserved_sentences(connection, workspace.settings.export))

    def sample(self, wanted: int, rng: random.Random) -> Iterator[_Sampled]:
        """Admitted candidates, in the strategy's order. There may be more than are wanted."""
        admit = self.admission.admit
        if not self._shortlist:
            in_order = SIMPLE_STRATEGIES[self._strategy](self._pool, admit, rng)
            return (_Sampled(candidate, self._strategy) for candidate in in_order)
        if self.fit and self._strategy == "learned":
            learned = sample_learned(self._shortlist, self.fit.overlaps, wanted, self._balance, admit, rng)
            return (_Sampled(pair.candidate, drawn_by, pair) for pair, drawn_by in learned)
        queued = [candidate for candidate in self._pool if candidate.selected]
        promising = sample_promising(self._shortlist, queued, self._balance, admit, rng)
        return (_Sampled(pair.candidate, "promising", pair) for pair in promising)


def _fit(reader: Reader, strategy: str, most: int) -> Fit | None:
    """Fit the estimate to the rated pairs that were candidates. `learned` also takes those from elsewhere."""
    latest = sa.select(pairs.c.id).where(IS_RATED).order_by(pairs.c.id.desc()).limit(most)
    if strategy != "learned":
        latest = latest.where(WAS_CANDIDATE)
    policy = stored_policy(reader.connection)
    rated = rated_pairs(reader.connection, pairs.c.id.in_(latest.correlate(None)))
    return fit_to_ratings(reader, list(map(policy.labelled, rated)), policy)


def _expected(batch: Sequence[Estimated]) -> Expected | None:
    if not batch:
        return None
    paraphrases = sum(pair.paraphrase for pair in batch) / len(batch)
    unrelated = sum(pair.unrelated for pair in batch) / len(batch)
    return Expected(round(paraphrases, 3), round(1 - paraphrases - unrelated, 3), round(unrelated, 3))


def _notes_on_estimate(expected: Expected, forecast: Forecast, weak: Counter[str]) -> list[str]:
    evidence = f"{forecast.rated_pairs:,} rated pairs and the text" if forecast.rated_pairs else "the text alone"
    notes = [
        f"Expected, from {evidence}: {expected.paraphrases:.0%} paraphrases (the aim was {forecast.balance:.0%}), "
        f"{expected.near_misses:.0%} near misses and {expected.unrelated:.0%} unrelated."
    ]
    if not forecast.rated_pairs:
        notes[0] += f" This is a guess, which the next draw corrects once {FEWEST_TO_FIT} drawn pairs have a rating."
    if weak:
        notes.append(f"The good candidates ran out. Weak pairs in this batch: {weak.total():,} ({counted(weak)}).")
    if expected.paraphrases > forecast.balance + _OFF_BALANCE:
        notes.append("Too few candidates look like misses. For this aim, add some whose sentences are less alike.")
    return notes


def _notes_on_filters(admission: Admission, is_short: bool, keep_junk: bool) -> list[str]:
    notes: list[str] = [TO_USE_RESERVED] if admission.left_out[RESERVED] else []
    notes += [
        f'Nearly every candidate would count as "{fault}", so none was left out for it.' for fault in admission.waived
    ]
    if is_short and admission.left_out.keys() - {RESERVED} and not keep_junk:
        notes.append(Message("No usable candidate is left. To draw those left out too, ", Add(keep_junk=True)))
    elif is_short:
        notes.append("No usable candidate is left.")
    return notes


def _for_more(last_pairing: PairingRun | None, pool: Sequence[Candidate]) -> str:
    """Advice on getting more good candidates, by where those so far came from."""
    if all(candidate.is_from_versions for candidate in pool):
        return Message("For more, import further versions or texts, then ", Run("pair"))
    if not last_pairing:
        return "For more, import further candidates."
    advice = "For more, add articles on the same events from other outlets, and pair again."
    if last_pairing.rules == "wide":
        return advice
    return Message(advice, " Or, to search further, ", Run("pair", rules="wide"))


def _examples(batch: Sequence[Pair]) -> list[tuple[str, str]]:
    step = max(len(batch) // _EXAMPLES, 1)
    return [(pair.sentence1, pair.sentence2) for pair in batch[::step][:_EXAMPLES]]


def _bands(pool: Sequence[Candidate], batch: Sequence[Candidate]) -> list[Band]:
    there = Counter(band_of(candidate.overlap) for candidate in pool if not candidate.selected)
    taken = Counter(band_of(candidate.overlap) for candidate in batch)
    return [Band(low, high, there[band], taken[band]) for band, (low, high) in enumerate(pairwise(BAND_EDGES))]


def _enqueue(store: Store, batch: list[tuple[_Sampled, Pair]]) -> None:
    """Queue the pairs in this order, and mark their candidates as selected."""
    for part in batched(batch, _PAIRS_A_WRITE):
        sides = [
            {"first": sampled.candidate.sentences[0], "second": sampled.candidate.sentences[1]} for sampled, _ in part
        ]
        rows = [
            pair_row(pair, sampled.drawn_by) | {"sentence1_id": ids["first"], "sentence2_id": ids["second"]}
            for (sampled, pair), ids in zip(part, sides, strict=True)
        ]
        with store.writing() as connection:
            queue_pairs(connection, rows)
            connection.execute(candidates.update().where(BY_SENTENCES).values(selected=True), sides)
