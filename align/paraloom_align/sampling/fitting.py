"""Fitting the estimate to a project's own ratings.

The shipped weights know only news. So a penalised logistic regression learns how far raters depart from the shipped
log odds: by a constant, by each feature, and by the words that the sentences share or differ in. With few ratings
the penalty keeps it near the shipped estimate, and with many it is the project's own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sqlalchemy as sa
from scipy import sparse
from scipy.special import expit, logit
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from paraloom_align.filters.candidate_pairs import Candidate, PairText, all_candidates, read_pair_texts
from paraloom_align.filters.word_statistics import WordStatistics
from paraloom_align.sampling.estimate import (
    WEIGHTS,
    Estimate,
    Numbers,
    all_features,
    coverages,
    estimate,
    evenness,
    with_alignment,
)
from paraloom_align.sampling.forecast import FEWEST_TO_FIT, vote_of
from paraloom_align.sampling.utility import Traits, traits_of
from paraloom_core.policy import RatingPolicy
from paraloom_core.records import LabelledPair, Pair
from paraloom_core.store.queries import rows_with
from paraloom_core.store.schema import candidates, pairs
from paraloom_core.text.words import Tokenizer

# The standard deviation of the normal prior on each weight, in log odds.
_CONSTANT_PRIOR = 2.0
_SHIPPED_PRIOR = 0.3  # on the shipped log odds themselves, which may be too sure or too timid
_MEASURE_PRIOR = 0.3  # on a z-score
_WORD_PRIOR = 0.3

_LEAST_STD = 0.1  # so that a measure that hardly varies among the rated pairs does not swamp the others later
_MOST_Z_SCORE = 4  # a pair unlike all rated ones is not extrapolated to
_MOST_LOG_ODDS = 12
_SOLVER_OPTIONS = {"ftol": 1e-13, "gtol": 1e-7}
_WEIGHT_DIGITS = 3  # further ones differ between computers, and so would the sample


@dataclass(frozen=True)
class Reading:
    """Some candidates whose text has been read."""

    texts: Sequence[PairText]
    traits: Traits  # with the shipped estimate
    measures: Numbers  # a row for each


@dataclass(frozen=True)
class Reader:
    """Reads and measures a project's candidates."""

    connection: sa.Connection
    tokenizer: Tokenizer
    statistics: WordStatistics

    def read(self, batch: Sequence[Candidate]) -> Reading:
        return reading_of(batch, read_pair_texts(self.connection, batch, self.tokenizer), self.statistics)


def reading_of(batch: Sequence[Candidate], texts: Sequence[PairText], statistics: WordStatistics) -> Reading:
    """Measure one or more candidates with these texts."""
    covered = [coverages(text, statistics) for text in texts]
    features = all_features(batch, texts, covered)
    traits = traits_of(
        features,
        with_alignment(estimate(features, WEIGHTS), batch),
        evenness=np.array([evenness(*both) for both in covered]),
        share_beyond_names=np.array([min(side.share_beyond_names for side in both) for both in covered]),
        shorter_words=np.array([len(text.shorter) for text in texts]),
        copied_share=np.array([text.copied_share for text in texts]),
        shared_detail=np.array([candidate.shared_detail for candidate in batch]),
    )
    further = [
        traits.evenness,
        traits.share_beyond_names,
        np.log(traits.shorter_words),
        [len(text.shorter) / len(text.longer) for text in texts],
        [abs(first.beyond_names - second.beyond_names) for first, second in covered],
        [candidate.is_from_versions for candidate in batch],
        [candidate.bead_probability or 0 for candidate in batch],
    ]
    return Reading(texts, traits, np.column_stack([features[:, 1:], *further]))


class Fit:
    """The estimate as rated pairs correct it."""

    def __init__(self, reading: Reading, rated: Sequence[LabelledPair], policy: RatingPolicy) -> None:
        votes = np.array([vote_of(pair.label) for pair in rated])
        self.pairs = len(rated)
        self.overlaps = reading.traits.overlap[votes == 1]  # of the paraphrases
        self._mean = reading.measures.mean(axis=0)
        self._std = np.maximum(reading.measures.std(axis=0), _LEAST_STD)
        words = dict.fromkeys(word for text in reading.texts for word in _marked_words(text))
        self._words = {word: column for column, word in enumerate(words)}

        paraphrase, unrelated = _shipped_log_odds(reading)
        columns = self._columns(reading)
        self._paraphrase_weights = _solved(columns, paraphrase, votes)
        # A near miss has the highest score that is a no. If the scale has no lower one, there is nothing to learn.
        near_miss = max(score for score in policy.scale.scores if not policy.is_yes(score))
        misses = np.flatnonzero((votes == 0) & (near_miss > policy.scale.lowest))
        is_unrelated = np.array([(pair.score or 0) < near_miss - 0.5 for pair in rated], np.float64)
        self._unrelated_weights = _solved(columns[misses], unrelated[misses], is_unrelated[misses])

    def estimate(self, reading: Reading) -> Estimate:
        corrections = self._columns(reading) @ np.column_stack([self._paraphrase_weights, self._unrelated_weights])
        paraphrase, unrelated = expit(_shipped_log_odds(reading) + corrections.T)
        return Estimate(paraphrase, unrelated * (1 - paraphrase))

    def _columns(self, reading: Reading) -> Any:
        """A sparse row for each pair: a constant, the shipped log odds, z-scores and words, each times its prior."""
        constant = np.full(len(reading.texts), _CONSTANT_PRIOR)
        z_scores = ((reading.measures - self._mean) / self._std).clip(-_MOST_Z_SCORE, _MOST_Z_SCORE)
        dense = np.column_stack([constant, _SHIPPED_PRIOR * _shipped_log_odds(reading)[0], _MEASURE_PRIOR * z_scores])
        known = [[self._words[word] for word in _marked_words(text) if word in self._words] for text in reading.texts]
        starts = np.cumsum([0, *map(len, known)])
        indexes = np.array([column for row in known for column in row], np.int64)
        words = sparse.csr_array((np.full(len(indexes), _WORD_PRIOR), indexes, starts), (len(known), len(self._words)))
        return sparse.hstack([sparse.csr_array(dense), words], "csr")


def _marked_words(text: PairText) -> list[tuple[str, bool]]:
    """Each word of a pair, and whether both sentences have it."""
    first, second = (set(side.words) for side in text.sides)
    return [(word, word in first and word in second) for word in sorted(first | second)]


def _shipped_log_odds(reading: Reading) -> Numbers:
    """Two rows: that a pair is a paraphrase, and that it is unrelated if it is none."""
    shipped = reading.traits.expected
    both = np.array([shipped.paraphrase, shipped.unrelated / (1 - shipped.paraphrase)])
    log_odds: Numbers = logit(both.clip(0, 1)).clip(-_MOST_LOG_ODDS, _MOST_LOG_ODDS)
    return log_odds


def _solved(columns: Any, shipped: Numbers, targets: Numbers) -> Numbers:
    """The likeliest weights under a standard normal prior. scikit-learn takes no offset, as the shipped odds are."""
    from scipy.optimize import minimize

    by_column = columns.T.tocsr()

    def cost(weights: Numbers) -> tuple[float, Numbers]:
        log_odds = shipped + columns @ weights
        loss = np.sum(np.logaddexp(0, log_odds) - targets * log_odds)
        return loss + weights @ weights / 2, by_column @ (expit(log_odds) - targets) + weights

    start = np.zeros(columns.shape[1])
    with threadpool_limits(1):  # on vectors this short, further threads only wait for each other
        weights: Numbers = minimize(cost, start, jac=True, method="L-BFGS-B", options=_SOLVER_OPTIONS).x
    return weights.round(_WEIGHT_DIGITS)


def fit_to_ratings(reader: Reader, rated: Sequence[LabelledPair], policy: RatingPolicy) -> Fit | None:
    """Fit the estimate to these pairs of the queue, as they were rated. None if they are too few."""
    if len(rated) < FEWEST_TO_FIT:
        return None
    found = _as_candidates(reader, rated)
    if len(found) < FEWEST_TO_FIT:
        return None
    batch, texts = zip(*found.values(), strict=True)
    return Fit(reading_of(batch, texts, reader.statistics), [rated[index] for index in found], policy)


def _as_candidates(reader: Reader, rated: Sequence[LabelledPair]) -> dict[int, tuple[Candidate, PairText]]:
    """The candidate of each pair with its text, by the pair's index. One that never was a candidate is measured now."""
    connection = reader.connection
    query = sa.select(pairs.c.name, pairs.c.sentence1_id, pairs.c.sentence2_id)
    named = rows_with(connection, query, pairs.c.name, [pair.id for pair in rated])
    sentences = {name: frozenset(ids) for name, *ids in named}
    selected = {frozenset(each.sentences): each for each in all_candidates(connection, candidates.c.selected)}
    stored = {index: own for index, pair in enumerate(rated) if (own := selected.get(sentences[pair.id]))}
    texts = read_pair_texts(connection, list(stored.values()), reader.tokenizer)
    found = dict(zip(stored, zip(stored.values(), texts, strict=True), strict=True))
    if loose := [index for index in range(len(rated)) if index not in stored]:
        from paraloom_align.candidate_import import as_candidates  # which loads the search's compiled code

        measured = as_candidates(
            [Pair(None, rated[at].sentence1, rated[at].sentence2) for at in loose], reader.tokenizer
        )
        found |= {loose[at]: each for at, each in measured.items()}
    return found
