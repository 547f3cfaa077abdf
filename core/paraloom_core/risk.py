"""Stopping by risk: learning which scores may close a pair, from pairs that were rated in full.

A kind of pair is a true score and a spread, around which raters answer independently. How common each kind is gets
fitted by expectation maximisation. That gives, for any scores so far, the chance that the rest would change the label.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations_with_replacement, product
from math import comb
from typing import Self

import numpy as np
from numpy.typing import NDArray

from paraloom_core.policy import RatingPolicy, Scores
from paraloom_core.scale import DEFAULT_SCALE, RatingScale

Numbers = NDArray[np.float64]

_SPREADS = (0.25, 0.4, 0.6, 0.9, 1.4)
_CENTRES = 21
_SLIP = 0.002  # the chance of a score that has nothing to do with the pair
_ITERATIONS = 200
_MOST_FOR_ONE_PAIR = 10  # times the risk
_EVEN_CHANCE = 0.5  # no pair closes whose label is likelier to change than to stay
_FOLDS = 10


@dataclass(frozen=True)
class Cost:
    """What stopping costs a pair, on average."""

    labels_changed: float
    score_moved: float


def closing_scores(sample: Sequence[Scores], policy: RatingPolicy) -> frozenset[Scores]:
    """Learn the scores that may close a pair.

    They are those with the least chance of a change, as many as keep the expected share of changed labels within the
    risk.
    """
    model = _Model.fitted(sample, policy)
    change, next_score = {}, {}
    for size in range(policy.raters + 1):
        for scores in combinations_with_replacement(policy.scale.scores, size):
            posterior = model.posterior(scores)
            next_score[scores] = dict(zip(policy.scale.scores, (posterior @ model.kinds).tolist(), strict=True))
            change[scores] = float(posterior @ _chance_of_change(scores, model.chance_of_yes, policy)) if scores else 1

    def expected_share(threshold: float) -> float:
        """The share of labels that would change, if pairs closed at this chance of a change or less."""
        stops = _stops(lambda scores: change[scores] <= threshold, next_score.__getitem__)
        return sum(probability * change[scores] for scores, probability in stops)

    highest = min(_MOST_FOR_ONE_PAIR * policy.risk, _EVEN_CHANCE)
    thresholds = sorted({chance for chance in change.values() if chance <= highest})
    threshold = thresholds[bisect_right(thresholds, policy.risk, key=expected_share) - 1]
    return frozenset(scores for scores, chance in change.items() if 0 < chance <= threshold)


def expected_changes(closed: Sequence[Scores], evidence: Sequence[Scores], policy: RatingPolicy) -> float:
    """How many of the closed pairs would have had another label, by a model that is fitted to the evidence.

    Pairs that stopped early are fair evidence, since whether one stopped depends only on the scores that it has.
    """
    model = _Model.fitted(evidence, policy)
    return sum(
        times * float(model.posterior(scores) @ _chance_of_change(scores, model.chance_of_yes, policy))
        for scores, times in Counter(closed).items()
    )


def held_out_cost(sample: Sequence[Scores], policy: RatingPolicy) -> Cost:
    """Estimate what stopping costs, by cross-validation.

    Each pair is replayed in every order of its raters, under a rule fitted without it.
    """
    labels_changed = score_moved = 0.0
    for fold in range(_FOLDS):
        others = [scores for index, scores in enumerate(sample) if index % _FOLDS != fold]
        fitted = replace(policy, closing_scores=closing_scores(others, policy))
        for scores, times in Counter(sample[fold::_FOLDS]).items():
            in_full = policy.labels(scores)
            for given, probability in _stops(fitted.closes, partial(_chances_of_next, scores)):
                stopped = policy.labels(given)
                labels_changed += times * probability * (stopped.label != in_full.label)
                score_moved += times * probability * abs(stopped.score - in_full.score)
    return Cost(labels_changed / len(sample), score_moved / len(sample))


@dataclass(frozen=True)
class _Model:
    """A mixture of kinds of pair."""

    scale: RatingScale
    kinds: Numbers  # a row for each kind of pair, with the chance of each score
    shares: Numbers
    chance_of_yes: Numbers

    @classmethod
    def fitted(cls, sample: Sequence[Scores], policy: RatingPolicy) -> Self:
        """Fit the share of each kind. One imagined pair is spread over all kinds, so that none is ruled out."""
        scale = policy.scale
        kinds = _kinds(scale)
        patterns = Counter(sample)
        likelihoods = np.array([_likelihood(scores, kinds, scale) for scores in patterns]).reshape(-1, len(kinds))
        times = np.array(list(patterns.values()))
        shares = np.full(len(kinds), 1 / len(kinds))
        for _ in range(_ITERATIONS):
            shares = shares * (times / (likelihoods @ shares) @ likelihoods) + 1 / len(kinds)
            shares /= shares.sum()
        return cls(scale, kinds, shares, kinds @ [policy.is_yes(score) for score in scale.scores])

    def posterior(self, scores: Scores) -> Numbers:
        """The chance of each kind, for a pair with these scores."""
        weights = self.shares * _likelihood(scores, self.kinds, self.scale)
        return np.asarray(weights / weights.sum())


def _kinds(scale: RatingScale) -> Numbers:
    """A row for each kind of pair, with the chance of each score.

    On a longer scale, raters stray by more points. On a shorter one, they still stray to the next.
    """
    scores = np.array(scale.scores)
    stretch = max((scale.highest - scale.lowest) / DEFAULT_SCALE.highest, 1)
    centres = np.linspace(scale.lowest, scale.highest, _CENTRES)
    bells = np.array(
        [np.exp(-0.5 * ((scores - centre) / (stretch * spread)) ** 2) for centre, spread in product(centres, _SPREADS)]
    )
    return np.asarray((1 - _SLIP) * bells / bells.sum(axis=1, keepdims=True) + _SLIP / len(scores))


def _likelihood(scores: Scores, kinds: Numbers, scale: RatingScale) -> Numbers:
    return np.asarray(kinds[:, [score - scale.lowest for score in scores]].prod(axis=1))


def _chance_of_change(scores: Scores, chance_of_yes: Numbers, policy: RatingPolicy) -> Numbers:
    """For each kind of pair, the chance that the remaining ratings would change the label."""
    now, to_come = policy.labels(scores), policy.raters - len(scores)
    chance = np.zeros(len(chance_of_yes))
    for yes in range(to_come + 1):
        if policy.label_of_votes(now.votes_yes + yes, now.votes_no + to_come - yes) != now.label:
            chance += comb(to_come, yes) * chance_of_yes**yes * (1 - chance_of_yes) ** (to_come - yes)
    return chance


def _chances_of_next(scores: Scores, given: Scores) -> dict[int, float]:
    """The chance that each of a pair's remaining scores is given next, if its raters come in a random order."""
    to_come = Counter(scores) - Counter(given)
    return {score: times / to_come.total() for score, times in to_come.items()}


def _stops(
    closes: Callable[[Scores], bool], next_score: Callable[[Scores], dict[int, float]]
) -> Iterator[tuple[Scores, float]]:
    """Follow a pair rating by rating, and yield the scores at which it may close, each with its chance."""
    reached: dict[Scores, float] = {(): 1}
    while reached:
        earlier, reached = reached, {}
        for given, probability in earlier.items():
            if closes(given):
                yield given, probability
                continue
            for score, chance in next_score(given).items():
                longer = tuple(sorted((*given, score)))
                reached[longer] = reached.get(longer, 0) + probability * chance
