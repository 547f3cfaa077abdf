"""Whether one system is more accurate than another, beyond chance.

The figures themselves choose which systems a report compares: the most accurate one, the next, and the best baseline.
So every two systems are tested, and each p-value is corrected for all those tests.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from paraloom_identify.text.sentence_pairs import Ints, Matrix, ratio

RESAMPLES = 2000
SIGNIFICANT = 0.05

_RESAMPLES_AT_ONCE = 50


class Difference(NamedTuple):
    """The test of a difference in accuracy."""

    p_value: float
    holm_p_value: float


Differences = dict[tuple[str, str], Difference]
"""By the names of two systems, in either order."""


def differences_of(correct: Matrix, systems: Sequence[str], seed: int) -> Differences:
    """Test every two systems. `correct` counts right answers, with a row a story and a column a system."""
    gains = correct - correct[:, :1]
    gains = gains[gains.any(axis=1)]
    first, second = np.triu_indices(len(systems), 1)
    totals = gains.sum(axis=0)
    observed = abs(totals[first] - totals[second])

    # Two-sided approximate randomisation: each resample swaps the systems' answers in a random half of the stories.
    as_large = np.zeros(len(observed))
    for coins in random_integers(2, len(gains), seed):
        swapped = (2.0 * coins - 1) @ gains
        as_large += (abs(swapped[:, first] - swapped[:, second]) >= observed).sum(axis=0)
    p_values = (1 + as_large) / (1 + RESAMPLES)

    # Resampling shows no p under 1 / RESAMPLES, which many tests would leave too large. Hoeffding's bound does.
    products = gains.T @ gains
    squares = products[first, first] + products[second, second] - 2 * products[first, second]
    bounds = 2 * np.exp(-ratio(observed**2, 2 * squares))
    sharpened = np.where(as_large == 0, np.minimum(p_values, bounds), p_values)
    corrected = np.maximum(p_values, _holm_corrected(sharpened))

    tests = map(Difference, p_values.tolist(), corrected.tolist())
    found = dict(zip(combinations(systems, 2), tests, strict=True))
    return found | {(other, one): test for (one, other), test in found.items()}


def random_integers(below: int, count: int, seed: int) -> Iterator[Ints]:
    """`count` integers for each resample, a batch of resamples at a time."""
    rng = np.random.default_rng(seed)
    for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE):
        yield rng.integers(below, size=(_RESAMPLES_AT_ONCE, count))


def _holm_corrected(p_values: Matrix) -> Matrix:
    """Holm's correction. It bounds the chance that any of the tests finds a false lead."""
    if len(p_values) < 2:
        return p_values
    from statsmodels.stats.multitest import multipletests

    _, corrected, _, _ = multipletests(p_values, method="holm")
    return np.asarray(corrected)
