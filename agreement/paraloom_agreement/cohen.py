"""Cohen's kappa for each two raters, on the pairs that both have rated."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from statsmodels.stats.inter_rater import cohens_kappa

from paraloom_agreement.coefficients import Numbers
from paraloom_core.scale import SCORES


@dataclass(frozen=True)
class Cohen:
    """A kappa is None when both raters gave one and the same answer throughout."""

    a: str
    b: str
    pairs: int
    kappa: float | None
    linear: float | None
    quadratic: float | None
    binary: float | None


def cohen_kappas(items: Sequence[Mapping[str, int]], yes_from: int) -> list[Cohen]:
    together: defaultdict[tuple[str, str], Counter[tuple[int, int]]] = defaultdict(Counter)
    for scores in items:
        for a, b in combinations(sorted(scores), 2):
            together[a, b][scores[a], scores[b]] += 1
    kappas = []
    for (a, b), cells in sorted(together.items()):
        # The table spans the whole scale: a score that nobody used still sets the distances.
        table = np.array([[cells[first, second] for second in SCORES] for first in SCORES], np.float64)
        votes = np.add.reduceat(np.add.reduceat(table, [0, yes_from], axis=0), [0, yes_from], axis=1)
        graded = (_kappa(table, weights) for weights in (None, "linear", "quadratic"))
        kappas.append(Cohen(a, b, cells.total(), *graded, binary=_kappa(votes, None)))  # type: ignore[misc]
    return kappas


def _kappa(table: Numbers, weights: str | None) -> float | None:
    if table.diagonal().max() == table.sum():
        return None
    return float(cohens_kappa(table, wt=weights, return_results=False))
