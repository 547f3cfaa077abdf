"""Cohen's kappa for each two raters, on the pairs that both have rated.

The values are statsmodels'. Resamples, and the 124,750 tables of 500 raters, are too many to hand it one by one.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from statsmodels.stats.inter_rater import cohens_kappa

from paraloom_agreement.ratings import Numbers, Ratings, as_votes, ratio
from paraloom_agreement.resampling import RESAMPLES, bounds

FEWEST_FOR_INTERVAL = 10
KINDS = ("kappa", "linear", "quadratic", "binary")

_MOST_CELLS_RESAMPLED = 300 * 36  # the tables of 25 raters
_Z = 1.959964


@dataclass(frozen=True, slots=True)
class Cohen:
    """A kappa is None when both raters gave one and the same answer throughout, or the scale has no such kind."""

    a: str
    b: str
    pairs: int
    kappa: float | None
    linear: float | None
    quadratic: float | None
    binary: float | None
    intervals: dict[str, list[float]]  # low and high, for each of the four that has them
    panel: int | None


def cohen_kappas(
    ratings: Ratings, values: Numbers | None, yes_from: int | None, panels: Mapping[str, int], seed: int
) -> tuple[list[Cohen], bool]:
    """And whether the intervals are from resamples, as they are unless the tables are too many."""
    twos, tables = _tables(ratings)
    sizes = tables.sum(axis=(1, 2))

    def kappas(tables: Numbers) -> Numbers:
        found = np.full((len(tables), len(KINDS), 2), np.nan)
        for kind, (cells, distances) in _kinds(tables, values, yes_from).items():
            found[:, kind] = _kappa(cells, distances)
        return found

    value, error = np.moveaxis(kappas(tables), -1, 0)
    limits = (value[..., None] + _Z * error[..., None] * [-1, 1]).clip(-1, 1)
    if by_resampling := tables.size <= _MOST_CELLS_RESAMPLED:
        for two, table in enumerate(tables):
            for kind, (cells, distances) in _kinds(table, values, yes_from).items():
                if np.isfinite(value[two, kind]):
                    value[two, kind] = cohens_kappa(cells, distances, return_results=False)
            draws = np.random.default_rng(seed).multinomial(sizes[two], table.ravel() / sizes[two], RESAMPLES)
            limits[two] = bounds(kappas(draws.reshape(-1, *table.shape).astype(np.float64))[..., 0].T)
    found = []
    for (a, b), size, own, ends in zip(
        twos.tolist(), sizes, (value.round(12) + 0.0).tolist(), limits.round(6), strict=True
    ):
        a, b = ratings.names[a], ratings.names[b]
        kappa, linear, quadratic, binary = own = [each if each == each else None for each in own]
        wanted = zip(KINDS, own, ends.tolist(), strict=True) if size >= FEWEST_FOR_INTERVAL else ()
        intervals = {kind: pair for kind, each, pair in wanted if each is not None}
        panel = panels.get(a) if panels.get(a) == panels.get(b) else None
        found.append(Cohen(a, b, int(size), kappa, linear, quadratic, binary, intervals, panel))
    return found, by_resampling


def _kinds(tables: Numbers, values: Numbers | None, yes_from: int | None) -> dict[int, tuple[Numbers, Numbers]]:
    """The tables and the distances for each of `KINDS` that the scale has, by its place there."""
    kinds = {0: (tables, 1 - np.eye(tables.shape[-1]))}
    if values is not None:
        # Distances come from the scale, so a score that nobody used does not shrink them.
        kinds |= {power: (tables, np.abs(np.subtract.outer(values, values)) ** power) for power in (1, 2)}
    if yes_from:
        kinds[3] = as_votes(as_votes(tables, yes_from).swapaxes(-1, -2), yes_from), 1 - np.eye(2)
    return kinds


def _tables(ratings: Ratings) -> tuple[np.ndarray, Numbers]:
    raters, width = len(ratings.names), ratings.counts.shape[1]
    given = sparse.csr_array((np.ones(len(ratings.item)), (ratings.item, ratings.rater * width + ratings.category)))
    met = sparse.triu(given.T @ given, 1)
    (first, row), (second, column) = np.divmod(met.row, width), np.divmod(met.col, width)
    keys, two = np.unique(first.astype(np.int64) * raters + second, return_inverse=True)
    tables = np.zeros((len(keys), width, width))
    tables[two, row, column] = met.data
    return np.column_stack(np.divmod(keys, raters)), tables


def _kappa(tables: Numbers, distances: Numbers) -> Numbers:
    """Each table's kappa, and its large-sample standard error after Fleiss, Cohen and Everitt."""
    sizes = tables.sum(axis=(1, 2))
    shares = tables / sizes[:, None, None]
    down, across = shares.sum(axis=2), shares.sum(axis=1)
    by_row, by_column = across @ distances, down @ distances
    expected = (down * by_row).sum(axis=1)
    missed = ratio((shares * distances).sum(axis=(1, 2)), expected)
    influence = distances - (by_row[:, :, None] + by_column[:, None, :]) * missed[:, None, None]
    variance = (shares * influence**2).sum(axis=(1, 2)) - (missed * expected) ** 2
    return np.column_stack([1 - missed, ratio(np.sqrt(variance.clip(0) / sizes), expected)])
