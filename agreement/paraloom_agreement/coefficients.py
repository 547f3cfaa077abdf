"""Agreement among any number of raters.

Each coefficient takes `counts`, a row for each pattern of ratings with a column for each category, and
`times`, how often each pattern occurs. A bootstrap sample is then only another `times`.
"""

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]


def fleiss(counts: Numbers, times: Numbers) -> float:
    """Fleiss' kappa in Gwet's form, which allows gaps and equals the original when there are none."""
    raters = counts.sum(axis=1)
    shares = times @ (counts / raters[:, None]) / times.sum()
    chance = shares @ shares
    comparable = times * (raters > 1)
    if np.count_nonzero(shares) < 2 or not comparable.any():
        return np.nan
    agreeing = (counts * (counts - 1)).sum(axis=1) / np.maximum(raters * (raters - 1), 1)
    return float((comparable @ agreeing / comparable.sum() - chance) / (1 - chance))


def alpha_nominal(counts: Numbers, times: Numbers) -> float:
    coincidences = _coincidences(counts, times)
    return _alpha(coincidences, 1 - np.eye(len(coincidences)))


def alpha_ordinal(counts: Numbers, times: Numbers) -> float:
    coincidences = _coincidences(counts, times)
    totals = coincidences.sum(axis=1)
    ranks = totals.cumsum() - totals / 2
    return _alpha(coincidences, np.subtract.outer(ranks, ranks) ** 2)


def alpha_interval(counts: Numbers, times: Numbers) -> float:
    values = np.arange(counts.shape[1], dtype=np.float64)
    return _alpha(_coincidences(counts, times), np.subtract.outer(values, values) ** 2)


def _coincidences(counts: Numbers, times: Numbers) -> Numbers:
    raters = counts.sum(axis=1)
    weighted = counts * (times * (raters > 1) / np.maximum(raters - 1, 1))[:, None]
    coincidences: Numbers = weighted.T @ counts - np.diag(weighted.sum(axis=0))
    return coincidences


def _alpha(coincidences: Numbers, distances: Numbers) -> float:
    """Krippendorff's alpha."""
    totals = coincidences.sum(axis=1)
    if np.count_nonzero(totals > 0.5) < 2:
        return np.nan
    return float(1 - (totals.sum() - 1) * (coincidences * distances).sum() / (totals @ distances @ totals))
