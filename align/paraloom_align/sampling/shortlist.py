"""The candidates that are worth a close look, with their estimates. Of a large pool, only the best are ever read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from paraloom_align.filters.candidate_pairs import Candidate, PairText, read_pair_texts
from paraloom_align.filters.pair_filters import quality_fault
from paraloom_align.filters.word_statistics import WordStatistics
from paraloom_align.sampling.estimate import (
    ROUGH_WEIGHTS,
    WEIGHTS,
    all_features,
    coverages,
    estimate,
    evenness,
    stored_features,
    with_alignment,
)
from paraloom_align.sampling.utility import Traits, utilities
from paraloom_core import limits
from paraloom_core.text.words import Tokenizer

LIKELY_UNRELATED = "likely unrelated"

_MOST_UNRELATED = 0.3  # the probability of a 0 or 1, above which a pair is weak
_WEAK_COST = 100.0  # more than utilities differ, so that no weak pair comes before a good one
_FILTERED_COST = 2.0  # on top, for a pair that a quality filter rejects
_GOOD_IN_VIEW = 700  # pairs that are not weak, before the first is sampled
_MORE_IN_VIEW = 2  # for each candidate that is tried
_MORE_READ = 10  # at most, for the same
_USUAL_EVENNESS = 0.6  # as a share of the n-gram cosine, until the text is read
_USUAL_COPYING = 1.2  # as a multiple of the word overlap, likewise
_AT_ONCE = 250
_TRAIT_COLUMNS = [list(ROUGH_WEIGHTS).index(name) for name in ("word overlap", "n-gram cosine", "one story")]


@dataclass(frozen=True, slots=True)
class Estimated:
    """A candidate whose text has been read."""

    candidate: Candidate
    texts: tuple[str, str]
    paraphrase: float  # the probability of a score of 3 or more
    unrelated: float  # of 0 or 1
    utilities: list[float]  # as each Kind
    fault: str | None  # what makes it a weak pair

    @property
    def fault_cost(self) -> float:
        """What comes off a weak pair's utility."""
        if self.fault is None:
            return 0
        return _WEAK_COST + (0 if self.fault == LIKELY_UNRELATED else _FILTERED_COST)


class Shortlist:
    """Estimates more of a pool on demand, in an order that does not depend on how much is asked for."""

    def __init__(
        self,
        connection: sa.Connection,
        pool: Sequence[Candidate],
        tokenizer: Tokenizer,
        statistics: WordStatistics,
        keep_junk: bool,
    ) -> None:
        self._read = self._good = 0
        self._connection = connection
        self._pool = pool
        self._tokenizer = tokenizer
        self._statistics = statistics
        self._keep_junk = keep_junk
        features = stored_features(pool)
        overlap, ngram_cosine, is_one_story = features[:, _TRAIT_COLUMNS].T
        rough = Traits(
            with_alignment(estimate(features, ROUGH_WEIGHTS), pool),
            overlap,
            ngram_cosine,
            is_one_story,
            evenness=_USUAL_EVENNESS * ngram_cosine,
            copied_share=_USUAL_COPYING * overlap,
        )
        # Candidates are read in order of their best rank as any kind.
        best_first = np.argsort(-utilities(rough), kind="stable")
        ranks = np.argsort(best_first)
        self._order = np.argsort(np.min(ranks, axis=0), kind="stable")

    def read_for(self, tried: int) -> list[Estimated]:
        """Estimate further candidates, if those so far leave too little choice for a sample that has tried so many."""
        found = []
        good_wanted = _GOOD_IN_VIEW + _MORE_IN_VIEW * tried
        most = min(limits.CANDIDATES_ESTIMATED + _MORE_READ * tried, len(self._pool))
        while self._good < good_wanted and self._read < most:
            coming = self._order[self._read : self._read + _AT_ONCE]
            batch = self._estimated([self._pool[index] for index in coming])
            self._read += len(batch)
            self._good += sum(not pair.fault for pair in batch)
            found += batch
        return found

    def _estimated(self, batch: list[Candidate]) -> list[Estimated]:
        texts = read_pair_texts(self._connection, batch, self._tokenizer)
        covered = [coverages(text, self._statistics) for text in texts]
        features = all_features(batch, texts, covered)
        expected = with_alignment(estimate(features, WEIGHTS), batch)
        overlap, ngram_cosine, is_one_story = features[:, _TRAIT_COLUMNS].T
        traits = Traits(
            expected,
            overlap,
            ngram_cosine,
            is_one_story,
            evenness=np.array([evenness(*both) for both in covered]),
            share_beyond_names=np.array([min(side.share_beyond_names for side in both) for both in covered]),
            shorter_words=np.array([len(text.shorter) for text in texts]),
            copied_share=np.array([text.copied_share for text in texts]),
        )
        by_kind = utilities(traits).T.round(6).tolist()  # the last digits differ between computers
        outcomes = zip(expected.paraphrase.tolist(), expected.unrelated.tolist(), by_kind, strict=True)
        found = []
        for candidate, text, (paraphrase, unrelated, utility) in zip(batch, texts, outcomes, strict=True):
            first, second = text.sides
            fault = self._fault(candidate, text, unrelated)
            found.append(Estimated(candidate, (first.text, second.text), paraphrase, unrelated, utility, fault))
        return found

    def _fault(self, candidate: Candidate, text: PairText, unrelated: float) -> str | None:
        """What makes the pair weak: a quality filter, or else the estimate."""
        if not self._keep_junk and (fault := quality_fault(candidate, text, self._statistics)):
            return fault
        return LIKELY_UNRELATED if unrelated > _MOST_UNRELATED and not candidate.is_from_versions else None
