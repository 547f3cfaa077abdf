"""Ratings as arrays, and the coefficients that apply to their scale, with seeded 95% intervals from resamples."""

import warnings
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np

from paraloom_agreement import coefficients
from paraloom_agreement.coefficients import Numbers, as_votes
from paraloom_core import limits
from paraloom_core.errors import ParaloomError
from paraloom_core.progress import Progress, silent
from paraloom_core.remedies import LeaveOut, OptionName
from paraloom_core.scale import DEFAULT_SCALE, RatingScale

RESAMPLES = 1000

_PERCENTILES = [2.5, 97.5]
_DECIMALS = 12
_WEIGHTS_AT_ONCE = 6_000_000


@dataclass(frozen=True)
class Categories:
    """What ratings are measured on. A rating is one of the values, or else a place in `names`."""

    names: tuple[str, ...]
    values: tuple[float, ...] | None  # None if they have no order

    @classmethod
    def of_numbers(cls, numbers: Iterable[float]) -> Self:
        values = tuple(sorted(set(numbers)))
        return cls(tuple(f"{value:zg}" for value in values), values)

    @classmethod
    def of_scale(cls, scale: RatingScale, given: Iterable[float] = ()) -> Self:
        """All scores of a scale, even those that nobody gave, and any ratings between them."""
        is_short = len(scale.scores) <= limits.CATEGORIES
        return cls.of_numbers([*(scale.scores if is_short else (scale.lowest, scale.highest)), *given])

    @property
    def places(self) -> dict[float, int]:
        return {value: place for place, value in enumerate(self.values or range(len(self.names)))}

    def first_yes(self, yes_from: float) -> int:
        """The place of the lowest category that is a yes vote."""
        if not self.values:
            raise ParaloomError("Categories that have no order cannot be cut. Number them, or ", LeaveOut("yes_from"))
        if not self.values[0] < yes_from <= self.values[-1]:
            raise ParaloomError(
                OptionName("yes_from"),
                f" is not valid: the ratings run from {self.values[0]:g} to {self.values[-1]:g}, so "
                f"{yes_from:g} would put them all on one side. Give another, or give the whole range as ",
                OptionName("scale"),
                ".",
            )
        return bisect_left(self.values, yes_from)


VOTES = Categories(("no", "yes"), (0, 1))  # counted, with no word of who gave them


class Ratings:
    """Ratings as arrays, in an order that follows from their content alone.

    `item`, `rater` and `category` have an entry for each rating. `counts` has a row for each item and a column for each
    category, and `patterns` has its distinct rows.
    """

    def __init__(self, items: Sequence[Mapping[str, int]], places: Mapping[float, int]) -> None:
        categories = len(places)
        self.names = sorted(set(chain.from_iterable(items)))
        index = {name: at for at, name in enumerate(self.names)}
        # Sorted, so that the order of a file's rows changes no resample.
        rows = sorted(
            sorted(index[name] * categories + places[score] for name, score in each.items()) for each in items
        )
        self.size = len(rows)
        self.item = np.repeat(np.arange(self.size), list(map(len, rows)))
        self.rater, self.category = np.divmod(np.fromiter(chain.from_iterable(rows), np.int64), categories)
        cells = np.bincount(self.item * categories + self.category, minlength=self.size * categories)
        self.counts = cells.reshape(self.size, categories)
        patterns, self.pattern_of = np.unique(self.counts, axis=0, return_inverse=True)
        self.patterns: Numbers = patterns.astype(np.float64)

    def times(self, weights: Numbers) -> Numbers:
        """Sum the items' weights by pattern, in every column."""
        return self._patterns_by_item @ weights  # type: ignore[no-any-return]

    @cached_property
    def _patterns_by_item(self) -> Any:
        from scipy import sparse  # slow to load, and the dashboard's `headline_figures` do without it

        return sparse.csc_array((np.ones(self.size), (self.pattern_of, np.arange(self.size))))


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value with its 95% interval. The value is None when the ratings leave it undefined."""

    value: float | None
    low: float | None
    high: float | None


UNDEFINED = Estimate(None, None, None)


def defined(value: float) -> float | None:
    """The value, or None for NaN. It is rounded, since the last bits differ between computers."""
    return None if np.isnan(value) else round(float(value), _DECIMALS) + 0.0


def estimate(triple: Numbers) -> Estimate:
    """Make an estimate of a value and its two bounds."""
    return UNDEFINED if np.isnan(triple[0]) else Estimate(*map(defined, triple))


def bounds(samples: Numbers) -> Numbers:
    """The 95% interval of the samples along the last axis, which it replaces. Undefined ones are passed over."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.moveaxis(np.nanpercentile(samples, _PERCENTILES, axis=-1), 0, -1)


def resampled(
    figures: Callable[[Numbers], dict[str, Numbers]], items: int, seed: int, progress: Progress = silent
) -> dict[str, Numbers]:
    """Compute each figure's value and bounds, along its last axis. `figures` gets a column of weights a sample."""
    rng = np.random.default_rng(seed)
    step = max(_WEIGHTS_AT_ONCE // items, 1)
    batches = []
    for done in range(0, RESAMPLES, step):
        progress("Resampling", done, RESAMPLES)
        count = min(step, RESAMPLES - done)
        samples = [np.bincount(rng.integers(items, size=items), minlength=items) for _ in range(count)]
        weights = np.ascontiguousarray(np.array(samples, np.uint8).T)
        batches.append(figures(weights.astype(np.float64)))
    found = {}
    for name, value in figures(np.ones((items, 1))).items():
        in_samples = np.concatenate([batch[name] for batch in batches], axis=-1)
        found[name] = np.concatenate([value, bounds(in_samples)], axis=-1)
    return found


class Figures:
    """The coefficients that apply to a scale, under names such as `graded fleiss`."""

    def __init__(self, scale: Categories, yes_from: float | None) -> None:
        self.is_graded = scale is not VOTES
        self.places = scale.places
        self.first_yes = None if yes_from is None else scale.first_yes(yes_from)
        self.values = np.array(scale.values, np.float64) if scale.values and self.is_graded else None

    def main(self, counts: Numbers, times: Numbers) -> dict[str, Numbers]:
        """The figures to quote: Fleiss' kappa on the scores and the votes, and ordinal alpha."""
        found = {"fleiss": coefficients.fleiss(counts, times)}
        if self.values is not None:
            found["alpha_ordinal"] = coefficients.alpha_ordinal(counts, times)
        if self.first_yes:
            found["binary"] = coefficients.fleiss(as_votes(counts, self.first_yes), times)
        return found

    def every(self, counts: Numbers, times: Numbers) -> dict[str, Numbers]:
        """All the coefficients, on the scores and on the votes."""
        found = _of_counts("graded", counts, times, self.values) if self.is_graded else {}
        if self.values is not None and len(self.values) > 2 and np.ptp(self.values) > 1:
            near = np.abs(np.subtract.outer(self.values, self.values)) <= 1
            found["graded within_one"] = coefficients.raw(counts, times, near.astype(np.float64))
        if self.first_yes:
            found |= _of_counts("binary", as_votes(counts, self.first_yes), times, np.arange(2.0))
        return found


def headline_figures(
    patterns: Sequence[Sequence[int]], yes_from: float, scale: RatingScale = DEFAULT_SCALE
) -> dict[str, float | None] | None:
    """The main figures, quickly and with no intervals, or None if no pair has two ratings.

    A pattern is the number of each score that a pair got, then how many pairs got that.
    """
    if not any(sum(pattern[:-1]) > 1 for pattern in patterns):
        return None
    table = np.array(list(map(tuple, patterns)), np.float64)
    counts, times = table[:, :-1], table[:, -1:]
    categories = Categories.of_scale(scale)
    figures = Figures(categories, yes_from).main(counts, times)
    figures["raw"] = coefficients.raw(as_votes(counts, categories.first_yes(yes_from)), times)
    return {name: defined(value[0]) for name, value in figures.items()}


def _of_counts(prefix: str, counts: Numbers, times: Numbers, values: Numbers | None) -> dict[str, Numbers]:
    nominal = (coefficients.fleiss, coefficients.alpha_nominal, coefficients.ac1, coefficients.raw)
    found = {coefficient.__name__: coefficient(counts, times) for coefficient in nominal}
    if values is not None:
        found["alpha_ordinal"] = coefficients.alpha_ordinal(counts, times)
        found["alpha_interval"] = coefficients.alpha_interval(counts, times, values[:, None])
    return {f"{prefix} {name}": value for name, value in found.items()}


def estimates_of(figures: Mapping[str, Numbers], prefix: str) -> dict[str, Estimate]:
    """The figures whose names begin with `graded` or `binary`, by the rest of their names."""
    return {name.split()[1]: estimate(triple) for name, triple in figures.items() if name.startswith(f"{prefix} ")}
