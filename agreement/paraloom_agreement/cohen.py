"""Cohen's kappa for each pair of raters, on the items that both have rated."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isnan

import numpy as np
from scipy import sparse

from paraloom_agreement.coefficients import Numbers, as_votes, ratio
from paraloom_agreement.estimates import RESAMPLES, Ratings, bounds

FEWEST_FOR_INTERVAL = 10
KINDS = ("kappa", "linear", "quadratic", "binary")

_MOST_CELLS_RESAMPLED = 300 * 36  # the tables of 25 raters
_Z = 1.959964  # standard errors in half a 95% interval


@dataclass(frozen=True, slots=True)
class Cohen:
    """Two raters' kappas. One is None if both gave the same answer throughout, or the scale has no such kind."""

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
    ratings: Ratings, values: Numbers | None, first_yes: int | None, panels: Mapping[str, int], seed: int
) -> tuple[list[Cohen], bool]:
    """Compute the kappas of every two raters who share an item.

    Also return whether the intervals are from resamples, as they are unless the tables are too many.
    """
    rater_pairs, tables = _tables(ratings)
    sizes = tables.sum(axis=(1, 2))

    def kappas_and_errors(tables: Numbers) -> Numbers:
        found = np.full((2, len(tables), len(KINDS)), np.nan)
        for kind, (cells, distances) in _kinds(tables, values, first_yes).items():
            found[:, :, kind] = _kappa(cells, distances).T
        return found

    kappas, errors = kappas_and_errors(tables)
    intervals = (kappas[..., None] + _Z * errors[..., None] * [-1, 1]).clip(-1, 1)
    by_resampling = tables.size <= _MOST_CELLS_RESAMPLED
    if by_resampling:
        for index, (table, size) in enumerate(zip(tables, sizes, strict=True)):
            samples = np.random.default_rng(seed).multinomial(size, table.ravel() / size, RESAMPLES)
            resampled_kappas, _ = kappas_and_errors(samples.reshape(-1, *table.shape).astype(np.float64))
            intervals[index] = bounds(resampled_kappas.T)
    kappas, intervals = kappas.round(12) + 0.0, intervals.round(6)  # adding 0.0 turns -0.0 into 0.0
    found = [
        _cohen(ratings.names[a], ratings.names[b], int(sizes[index]), kappas[index], intervals[index], panels)
        for index, (a, b) in enumerate(rater_pairs.tolist())
    ]
    return found, by_resampling


def _cohen(a: str, b: str, size: int, kappas: Numbers, intervals: Numbers, panels: Mapping[str, int]) -> Cohen:
    values = {kind: None if isnan(value) else value for kind, value in zip(KINDS, kappas.tolist(), strict=True)}
    shown = {
        kind: interval
        for kind, interval in zip(KINDS, intervals.tolist(), strict=True)
        if values[kind] is not None and size >= FEWEST_FOR_INTERVAL
    }
    panel = panels.get(a) if panels.get(a) == panels.get(b) else None
    return Cohen(a, b, size, **values, intervals=shown, panel=panel)


def _kinds(tables: Numbers, values: Numbers | None, first_yes: int | None) -> dict[int, tuple[Numbers, Numbers]]:
    """The tables and the distances for each of `KINDS` that the scale has, by its index there."""
    kinds = {0: (tables, 1 - np.eye(tables.shape[-1]))}
    if values is not None:
        # Distances come from the scale, so a score that nobody used does not shrink them.
        kinds |= {power: (tables, np.abs(np.subtract.outer(values, values)) ** power) for power in (1, 2)}
    if first_yes:
        kinds[3] = as_votes(as_votes(tables, first_yes).swapaxes(-1, -2), first_yes), 1 - np.eye(2)
    return kinds


def _tables(ratings: Ratings) -> tuple[np.ndarray, Numbers]:
    """The pairs of raters who share an item, and a contingency table for each."""
    raters, width = len(ratings.names), ratings.counts.shape[1]
    given = sparse.csr_array((np.ones(len(ratings.item)), (ratings.item, ratings.rater * width + ratings.category)))
    met = sparse.triu(given.T @ given, 1)
    (first, row), (second, column) = np.divmod(met.row, width), np.divmod(met.col, width)
    keys, rater_pair = np.unique(first.astype(np.int64) * raters + second, return_inverse=True)
    tables = np.zeros((len(keys), width, width))
    tables[rater_pair, row, column] = met.data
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
