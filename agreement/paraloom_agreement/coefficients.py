"""Agreement among any number of raters, with gaps.

Each coefficient takes `counts`, a row for each pattern of ratings with a column for each category, and `times`,
how often each pattern occurs. `times` has a column for each sample, and the result has a value for each.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Ids = NDArray[np.integer[Any]]

_NEARLY_ZERO = 1e-9


def raw(counts: Numbers, times: Numbers, alike: Numbers | None = None) -> Numbers:
    """The chance that two ratings of one item are equal, or are marked as alike in that matrix."""
    raters = counts.sum(axis=1)
    matches = (counts * ((counts if alike is None else counts @ alike) - 1)).sum(axis=1)
    return ratio(matches / np.maximum(raters * (raters - 1), 1) @ times, (raters > 1) @ times)


def fleiss(counts: Numbers, times: Numbers) -> Numbers:
    """Fleiss' kappa in Gwet's form, which equals the original when there are no gaps."""
    return _beyond_chance(raw(counts, times), (_shares(counts, times) ** 2).sum(axis=0))


def ac1(counts: Numbers, times: Numbers) -> Numbers:
    """Gwet's AC1, over the categories that were used, as his own software has it."""
    shares = _shares(counts, times)
    chance = ratio((shares * (1 - shares)).sum(axis=0), np.count_nonzero(counts.any(axis=0)) - 1)
    return _beyond_chance(raw(counts, times), chance)


def alpha(counts: Numbers, times: Numbers, distances: Numbers) -> Numbers:
    """Krippendorff's alpha, with any distance between two categories."""
    totals = _pairable(counts, times)
    within = (counts * (counts @ distances)).sum(axis=1) / np.maximum(counts.sum(axis=1) - 1, 1) @ times
    return 1 - ratio((totals.sum(axis=0) - 1) * within, (totals * (distances @ totals)).sum(axis=0))


def alpha_nominal(counts: Numbers, times: Numbers) -> Numbers:
    return alpha(counts, times, 1 - np.eye(counts.shape[1]))


def alpha_ordinal(counts: Numbers, times: Numbers) -> Numbers:
    """Krippendorff's ordinal alpha, which is interval alpha on the categories' middle ranks."""
    totals = _pairable(counts, times)
    return alpha_interval(counts, times, ratio(totals.cumsum(axis=0) - totals / 2, totals.sum(axis=0)))


def alpha_interval(counts: Numbers, times: Numbers, values: Numbers) -> Numbers:
    """Krippendorff's interval alpha. `values` has a row for each category, and one column or one for each sample."""
    raters = counts.sum(axis=1, keepdims=True)
    totals = _pairable(counts, times)
    squares = (raters * (counts @ values**2) - (counts @ values) ** 2) * (raters > 1) / np.maximum(raters - 1, 1)
    size = totals.sum(axis=0)
    mean = ratio((totals * values).sum(axis=0), size)
    spread = (totals * (values - mean) ** 2).sum(axis=0)
    return 1 - ratio((size - 1) * (squares * times).sum(axis=0), size * spread)


def mean_of_rest(item: Ids, score: Numbers, counted: Numbers) -> Numbers:
    """For each rating, the mean of its item's other counted ratings. NaN if there is none."""
    others = np.bincount(item, counted)[item] - counted
    total = np.bincount(item, score * counted)[item] - score * counted
    return np.asarray(total / np.where(others > 0, others, np.nan))


def rater_biases(item: Ids, rater: Ids, score: Numbers, counted: Numbers) -> dict[int, float]:
    """Each rater's bias: their score less the mean of the others' for the same item, on average.

    A rating that does not count is compared too, so that the owner can see why its rater was excluded.
    """
    gaps = score - mean_of_rest(item, score, counted)
    rater, gaps = rater[~np.isnan(gaps)], gaps[~np.isnan(gaps)]
    sums, sizes = np.bincount(rater, gaps), np.bincount(rater)
    return {int(id_): float(sums[id_] / sizes[id_]) for id_ in np.flatnonzero(sizes)}


def as_votes(counts: Numbers, first_yes: int) -> Numbers:
    """Turn counts of scores, along the last axis, into counts of no and yes."""
    return np.add.reduceat(counts, [0, first_yes], axis=-1)


def ratio(above: Any, below: Any) -> Numbers:
    """Divide, giving NaN for undefined where there is nothing to divide by."""
    return np.asarray(above / np.where(np.abs(below) > _NEARLY_ZERO, below, np.nan))


def _pairable(counts: Numbers, times: Numbers) -> Numbers:
    """Each category's number of ratings, over the items that have two or more."""
    return np.asarray((counts * (counts.sum(axis=1, keepdims=True) > 1)).T @ times)


def _shares(counts: Numbers, times: Numbers) -> Numbers:
    """Each category's mean share of an item's ratings."""
    raters = counts.sum(axis=1)
    return ratio((counts / np.maximum(raters, 1)[:, None]).T @ times, (raters > 0) @ times)


def _beyond_chance(agreement: Numbers, chance: Numbers) -> Numbers:
    return ratio(agreement - chance, 1 - chance)
