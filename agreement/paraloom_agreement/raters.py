"""How each rater compares with the others, and who deserves a second look."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

import numpy as np
from scipy import sparse

from paraloom_agreement.coefficients import Numbers, mean_of_rest, ratio
from paraloom_agreement.estimates import Estimate, Ratings, defined, estimate
from paraloom_core.records import Pair

_SUMS = 6  # a count; the own score and the rest's mean; their squares; their product

FEWEST_TO_JUDGE = 15  # ratings of pairs that someone else rated too

_VALUE, _LOW, _HIGH = range(3)  # along a resampled figure's last axis
_FLAT = 0.3  # of the spread of the others' mean
_ADRIFT = 0.5  # of the correlation that the better raters reach
_BETTER_RATERS = 75  # a percentile
_RATERS_AT_ONCE = 50


class RaterSums:
    """The figures that need to know who gave each rating: the ICC, and each rater against the rest.

    All follow from each rater's sums over the items that someone else rated too.
    """

    def __init__(self, ratings: Ratings, values: Numbers) -> None:
        self._ratings, self._values = ratings, values
        own = values[ratings.category]
        rest = mean_of_rest(ratings.item, own, np.ones_like(own))
        shared = ~np.isnan(rest)
        item, rater, own, rest = ratings.item[shared], ratings.rater[shared], own[shared], rest[shared]
        terms = np.column_stack([np.ones_like(own), own, rest, own**2, rest**2, own * rest])
        rows = rater[:, None] * _SUMS + np.arange(_SUMS)
        starts = _SUMS * np.searchsorted(item, np.arange(ratings.size + 1))
        self._terms = sparse.csc_array(
            (terms.ravel(), rows.ravel(), starts), (_SUMS * len(ratings.names), ratings.size)
        )

    def figures(self, weights: Numbers) -> dict[str, Numbers]:
        """Compute the figures for each column of `weights`. All but the graded ones have a row for each rater."""
        sums = (self._terms @ weights).reshape(-1, _SUMS, weights.shape[1]).swapaxes(0, 1)
        own, rest, own_squared, rest_squared, product = ratio(sums[1:], sums[0])
        spread, rest_spread = (
            np.sqrt((square - mean**2).round(9).clip(0)) for square, mean in ((own_squared, own), (rest_squared, rest))
        )
        each = ratio(product - own * rest, spread * rest_spread).clip(-1, 1)
        return {
            "compared": sums[0],
            "bias": own - rest,
            "spread": spread,
            "rest_spread": rest_spread,
            "against_rest": each,
            "graded against_rest": ratio(np.nansum(each * sums[0], axis=0), (np.isfinite(each) * sums[0]).sum(axis=0)),
            **self._intraclass(self._ratings.times(weights), sums[0], sums[1], sums[3].sum(axis=0)),
        }

    def _intraclass(self, times: Numbers, given: Numbers, totals: Numbers, squares: Numbers) -> dict[str, Numbers]:
        """Shrout and Fleiss' ICC(2,1) and ICC(2,k), by Henderson's first method, which allows gaps."""
        raters = self._ratings.patterns.sum(axis=1)
        times, raters = times * (raters > 1)[:, None], np.maximum(raters, 1)
        size, items = given.sum(axis=0), times.sum(axis=0)
        within_items = ratio(squares - (self._ratings.patterns @ self._values) ** 2 / raters @ times, size - items)
        within_raters = ratio(squares - (totals**2 / np.maximum(given, 1)).sum(axis=0), size - (given > 0).sum(axis=0))
        across_items = size - ratio(raters**2 @ times, size)
        across_raters = size - ratio((given**2).sum(axis=0), size)
        overall = squares - ratio(totals.sum(axis=0) ** 2, size)
        error = ratio(
            across_items * within_raters + across_raters * within_items - overall,
            across_items + across_raters - size + 1,
        )
        signal = within_raters - error
        mean_raters = ratio(items, 1 / raters @ times)
        return {
            "graded icc": ratio(signal, signal + within_items),
            "graded icc_k": ratio(signal, (signal + within_items / mean_raters).clip(0)),
        }


@dataclass(frozen=True)
class RaterRecords:
    """What is known of the raters besides their ratings, by name."""

    seconds: Mapping[str, Sequence[float]] = field(default_factory=dict)
    repeats: Mapping[str, Sequence[tuple[int, int]]] = field(default_factory=dict)  # first and second answer
    panels: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class SelfAgreement:
    pairs: int  # that the rater met twice
    exact: float
    within_one: float


@dataclass(frozen=True)
class Rater:
    name: str
    panel: int | None
    ratings: int
    scores: list[int]  # how many of each
    bias: Estimate  # their score less the mean of the rest
    spread: Estimate  # their standard deviation
    against_rest: Estimate  # Pearson's r with the mean of the rest
    seconds: float | None  # the median for a pair
    self_agreement: SelfAgreement | None
    without: dict[str, float | None]  # the main figures with this rater left out
    warning: str | None


def diagnose(
    ratings: Ratings,
    pairs: Sequence[Pair],
    records: RaterRecords,
    figures: Mapping[str, Numbers],
    main_figures: Callable[[Numbers, Numbers], dict[str, Numbers]],
) -> list[Rater]:
    """Describe each rater. `figures` are those of `RaterSums` with their intervals, if the scale has an order."""
    scores = np.zeros((len(ratings.names), ratings.counts.shape[1]), np.int64)
    np.add.at(scores, (ratings.rater, ratings.category), 1)
    twice = _met_twice(pairs)
    unknown = np.full((len(scores), 3), np.nan)
    warnings = _warnings(figures) if figures else {}
    return [
        Rater(
            name,
            records.panels.get(name),
            int(scores[rater].sum()),
            scores[rater].tolist(),
            estimate(figures.get("bias", unknown)[rater]),
            estimate(figures.get("spread", unknown)[rater]),
            estimate(figures.get("against_rest", unknown)[rater]),
            round(median(records.seconds[name]), 1) if records.seconds.get(name) else None,
            _self_agreement([*records.repeats.get(name, ()), *twice[name]]),
            without,
            warnings.get(rater),
        )
        for (rater, name), without in zip(enumerate(ratings.names), _without_each(ratings, main_figures), strict=True)
    ]


def weakest_of(raters: Sequence[Rater]) -> str | None:
    """The name of whoever follows the others least. Of two raters, neither is the weaker."""
    if len(raters) < 3:
        return None
    judged = [rater for rater in raters if rater.ratings >= FEWEST_TO_JUDGE] or raters
    if compared := [rater for rater in judged if rater.warning or rater.against_rest.value is not None]:
        return min(compared, key=lambda rater: (not rater.warning, rater.against_rest.value or 0)).name
    # Categories with no order have no correlation.
    kappas = {rater.name: kappa for rater in judged if (kappa := rater.without["fleiss"]) is not None}
    return max(kappas, key=kappas.__getitem__, default=None)


def _warnings(figures: Mapping[str, Numbers]) -> dict[int, str]:
    """Point out constant and random raters. The whole interval must be bad, so that few ratings accuse nobody."""
    judged = np.flatnonzero(figures["compared"][:, _VALUE] >= FEWEST_TO_JUDGE)
    correlations = figures["against_rest"][judged, _VALUE]
    good = np.nanpercentile(correlations, _BETTER_RATERS) if np.isfinite(correlations).any() else 0
    found = {}
    for rater in judged.tolist():
        best = figures["against_rest"][rater, _HIGH]
        if figures["spread"][rater, _HIGH] < _FLAT * figures["rest_spread"][rater, _LOW]:
            found[rater] = "gives nearly the same score to every pair"
        elif good > 0 and best < _ADRIFT * good:
            backwards = best < -_ADRIFT * good
            found[rater] = (
                "seems to use the scale backwards" if backwards else "hardly follows the others, as if at random"
            )
    return found


def _without_each(
    ratings: Ratings, main_figures: Callable[[Numbers, Numbers], dict[str, Numbers]]
) -> Iterator[dict[str, float | None]]:
    """Yield the main figures without each rater, whose items' patterns then have a rating less."""
    known, width = ratings.patterns.shape
    before = ratings.pattern_of[ratings.item]
    keys, after = np.unique(before * width + ratings.category, return_inverse=True)
    patterns = np.vstack([ratings.patterns, ratings.patterns[keys // width] - np.eye(width)[keys % width]])
    cells = (np.concatenate([before, known + after]), np.tile(ratings.rater, 2))
    changes = sparse.csc_array((np.repeat([-1.0, 1.0], len(before)), cells))
    times = np.bincount(ratings.pattern_of, minlength=len(patterns))[:, None]
    for start in range(0, len(ratings.names), _RATERS_AT_ONCE):
        figures = main_figures(patterns, times + changes[:, start : start + _RATERS_AT_ONCE].toarray())
        for values in zip(*figures.values(), strict=True):
            yield dict(zip(figures, map(defined, values), strict=True))


def _met_twice(pairs: Sequence[Pair]) -> defaultdict[str, list[tuple[int, int]]]:
    """Each rater's first and second scores for sentences that stand under two ids."""
    first: dict[frozenset[str], Pair] = {}
    answers = defaultdict(list)
    for pair in pairs:
        earlier = first.setdefault(frozenset((pair.sentence1, pair.sentence2)), pair)
        if pair.sentence1 and earlier is not pair:
            for name in pair.scores.keys() & earlier.scores.keys():
                answers[name].append((earlier.scores[name], pair.scores[name]))
    return answers


def _self_agreement(answers: Sequence[tuple[int, int]]) -> SelfAgreement | None:
    gaps = np.array([abs(first - second) for first, second in answers])
    return SelfAgreement(len(gaps), float((gaps == 0).mean()), float((gaps <= 1).mean())) if answers else None
