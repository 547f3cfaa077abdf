"""The candidates that are worth a close look, with their estimates. Of a large pool, only the best are ever read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from paraloom_align.filters.candidate_pairs import Candidate, PairText
from paraloom_align.filters.pair_filters import quality_fault
from paraloom_align.sampling.estimate import ROUGH_WEIGHTS, estimate, stored_features, with_alignment
from paraloom_align.sampling.fitting import Fit, Reader
from paraloom_align.sampling.utility import Kind, traits_of, utilities
from paraloom_core import limits

LIKELY_UNRELATED = "likely unrelated"

_MOST_UNRELATED = 0.3  # the probability of a 0 or 1, above which a pair is weak
_WEAK_COST = 100.0  # more than utilities differ, so that no weak pair comes before a good one
_FILTERED_COST = 2.0  # on top, for a pair that a quality filter rejects
_UNRELATED_MISS_COST = 2.0  # in place of those, when a batch has far too many paraphrases
_GOOD_IN_VIEW = 700  # pairs that are not weak, before the first is sampled
_MORE_IN_VIEW = 2  # for each candidate that is tried
_MORE_READ = 10  # at most, for the same
_USUAL_EVENNESS = 0.6  # as a share of the n-gram cosine, until the text is read
_USUAL_COPYING = 1.2  # as a multiple of the word overlap, likewise
_AT_ONCE = 250


@dataclass(frozen=True, slots=True)
class Estimated:
    """A candidate whose text has been read."""

    candidate: Candidate
    paraphrase: float  # the probability of a score of 3 or more
    unrelated: float  # of 0 or 1
    utilities: list[float]  # as each Kind
    fault: str | None  # what makes it a weak pair

    def fault_cost(self, kind: Kind) -> float:
        """What comes off a weak pair's utility as this kind."""
        if self.fault is None:
            return 0
        if self.fault != LIKELY_UNRELATED:
            return _WEAK_COST + _FILTERED_COST
        return _UNRELATED_MISS_COST if kind is Kind.CLEAR_MISS else _WEAK_COST


def _roughly_ranked(pool: Sequence[Candidate], balance: float | None) -> Iterator[Candidate]:
    """Candidates in order of their best rank as any kind, by what is stored with them."""
    features = stored_features(pool)
    expected = with_alignment(estimate(features, ROUGH_WEIGHTS), pool)
    _, overlap, ngram_cosine, *_ = features.T
    rough = traits_of(
        features,
        expected,
        evenness=_USUAL_EVENNESS * ngram_cosine,
        copied_share=_USUAL_COPYING * overlap,
        shared_detail=np.array([each.shared_detail for each in pool]),
    )
    best_first = np.argsort(-utilities(rough, balance), kind="stable")
    ranks = np.argsort(best_first)
    return (pool[index] for index in np.argsort(np.min(ranks, axis=0), kind="stable").tolist())


class Shortlist:
    """Estimates more of a pool on demand, in an order that does not depend on how much is asked for."""

    def __init__(
        self, reader: Reader, pool: Sequence[Candidate], balance: float | None, fit: Fit | None, keep_junk: bool
    ) -> None:
        self._read = self._good = 0
        self._reader = reader
        self._balance = balance
        self._fit = fit
        self._keep_junk = keep_junk
        self._coming = _roughly_ranked(pool, balance)

    def read_for(self, tried: int) -> list[Estimated]:
        """Estimate further candidates, if those so far leave too little choice for a sample that has tried so many."""
        found = []
        good_wanted = _GOOD_IN_VIEW + _MORE_IN_VIEW * tried
        most = limits.CANDIDATES_ESTIMATED + _MORE_READ * tried
        while self._good < good_wanted and self._read < most and (coming := list(islice(self._coming, _AT_ONCE))):
            batch = self._estimated(coming)
            self._read += len(batch)
            self._good += sum(not pair.fault for pair in batch)
            found += batch
        return found

    def _estimated(self, batch: list[Candidate]) -> list[Estimated]:
        reading = self._reader.read(batch)
        expected = self._fit.estimate(reading) if self._fit else reading.traits.expected
        by_kind = utilities(replace(reading.traits, expected=expected), self._balance)
        rows = by_kind.T.round(6).tolist()  # the last digits differ between computers
        outcomes = zip(
            batch, reading.texts, expected.paraphrase.tolist(), expected.unrelated.tolist(), rows, strict=True
        )
        return [
            Estimated(candidate, paraphrase, unrelated, utility, self._fault(candidate, text, unrelated))
            for candidate, text, paraphrase, unrelated, utility in outcomes
        ]

    def _fault(self, candidate: Candidate, text: PairText, unrelated: float) -> str | None:
        """What makes the pair weak: a quality filter, or else the estimate."""
        if not self._keep_junk and (fault := quality_fault(candidate, text, self._reader.statistics)):
            return fault
        return LIKELY_UNRELATED if unrelated > _MOST_UNRELATED and not candidate.is_from_versions else None
