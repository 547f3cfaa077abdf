"""All the agreement figures of a set of ratings."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from paraloom_agreement import coefficients
from paraloom_agreement.coefficients import Numbers
from paraloom_agreement.cohen import Cohen, cohen_kappas
from paraloom_core.errors import ParaloomError
from paraloom_core.scale import SCORES

_RESAMPLES = 1000
_COEFFICIENTS: dict[str, Callable[[Numbers, Numbers], float]] = {
    "fleiss": coefficients.fleiss,
    "alpha_nominal": coefficients.alpha_nominal,
    "alpha_ordinal": coefficients.alpha_ordinal,
    "alpha_interval": coefficients.alpha_interval,
}


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% bootstrap interval. All are None when the ratings show no variation."""

    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Votes:
    yes: int
    no: int
    pairs: int


@dataclass(frozen=True)
class Agreement:
    pairs: int
    ratings: int
    raters: int
    graded: dict[str, Estimate]
    binary: dict[str, Estimate]
    cohen: list[Cohen]
    votes: list[Votes]
    yes_from: int
    seed: int
    notes: list[str]


def measure_agreement(items: Sequence[Mapping[str, int]], yes_from: int, seed: int) -> Agreement:
    """Each item maps its raters to their scores."""
    items = [scores for scores in items if scores]
    if not any(len(scores) > 1 for scores in items):
        raise ParaloomError("No pair has two ratings yet, so there is no agreement to measure. Add more ratings.")
    counts = np.array([np.bincount(list(scores.values()), minlength=len(SCORES)) for scores in items], np.float64)
    votes = np.add.reduceat(counts, [0, yes_from], axis=1)
    graded, binary = _estimates(counts, seed), _estimates(votes, seed)
    notes = [
        f"Agreement on the {scale} is undefined: all {answers} are the same, so chance alone would explain it."
        for scale, answers, estimates in (("scores", "scores", graded), ("votes", "votes", binary))
        if any(estimate.value is None for estimate in estimates.values())
    ]
    if single := sum(len(scores) == 1 for scores in items):
        notes.append(f"Pairs with only one rating so far: {single:,}. They show no agreement yet.")
    tally = Counter((int(yes), int(no)) for no, yes in votes)
    return Agreement(
        pairs=len(items),
        ratings=int(counts.sum()),
        raters=len({rater for scores in items for rater in scores}),
        graded=graded,
        binary=binary,
        cohen=cohen_kappas(items, yes_from),
        votes=[Votes(*key, tally[key]) for key in sorted(tally, key=lambda key: (-sum(key), -key[0]))],
        yes_from=yes_from,
        seed=seed,
        notes=notes,
    )


def headline_figures(patterns: Sequence[Sequence[int]], yes_from: int) -> dict[str, float | None] | None:
    """Quick, with no intervals. A pattern is the number of each score that a pair got, then how many pairs got that."""
    if not any(sum(pattern[:-1]) > 1 for pattern in patterns):
        return None
    table = np.array(list(map(tuple, patterns)), np.float64)
    counts, times = table[:, :-1], table[:, -1]
    figures = {
        "binary": coefficients.fleiss(np.add.reduceat(counts, [0, yes_from], axis=1), times),
        "graded": coefficients.fleiss(counts, times),
        "ordinal": coefficients.alpha_ordinal(counts, times),
    }
    return {name: None if np.isnan(value) else value for name, value in figures.items()}


def _estimates(counts: Numbers, seed: int) -> dict[str, Estimate]:
    """Pairs are what is resampled. Patterns are sorted, so the order of the pairs changes nothing."""
    patterns, times = np.unique(counts, axis=0, return_counts=True)
    samples = np.random.default_rng(seed).multinomial(times.sum(), times / times.sum(), _RESAMPLES)
    estimates = {}
    for name, coefficient in _COEFFICIENTS.items():
        value = coefficient(patterns, times.astype(np.float64))
        if np.isnan(value):
            estimates[name] = Estimate(None, None, None)
            continue
        low, high = np.nanpercentile(
            [coefficient(patterns, sample) for sample in samples.astype(np.float64)], [2.5, 97.5]
        )
        estimates[name] = Estimate(value, float(low), float(high))
    return estimates
