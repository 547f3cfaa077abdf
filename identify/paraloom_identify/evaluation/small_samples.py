"""Where the bootstrap is too sure of itself: wider intervals for small test sets, and the warnings to go with them.

No resample holds an error that the test set lacks. So eight right answers of eight would read "100% to 100%".
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest, norm

from paraloom_identify.text.dataset import DEBATABLE, FEWEST_STORIES
from paraloom_identify.text.sentence_pairs import Ints

FEW_PAIRS = 100
_FEW_OF_A_LABEL = 20
_FEW_STORIES = 30
_NEARLY_ONE = 1 - 1e-12  # Fisher's z of a perfect correlation is infinite

Bounds = tuple[float, float]


def needs_wider_intervals(pairs: int, accuracy: float) -> bool:
    """Whether the bootstrap has too little to go on: few pairs, or answers that are all right or wrong."""
    return pairs < FEW_PAIRS or accuracy in (0, 1)


def wilson_bounds(tp: int, fp: int, fn: int, tn: int) -> dict[str, Bounds]:
    """95% intervals from the confusion matrix. F1 is 2J / (1 + J), where J is the share TP / (TP + FP + FN)."""
    low, high = _wilson(tp, tp + fp + fn)
    return {
        "accuracy": _wilson(tp + tn, tp + fp + fn + tn),
        "precision": _wilson(tp, tp + fp),
        "recall": _wilson(tp, tp + fn),
        "f1": (2 * low / (1 + low), 2 * high / (1 + high)),
    }


def fisher_bounds(correlation: float, pairs: int) -> Bounds:
    """The 95% interval from Fisher's z."""
    if pairs <= 3:
        return -1, 1
    z = math.atanh(min(max(correlation, -_NEARLY_ONE), _NEARLY_ONE))
    margin = norm.ppf(0.975) / math.sqrt(pairs - 3)
    return math.tanh(z - margin), math.tanh(z + margin)


@dataclass(frozen=True)
class SampleSize:
    """How many pairs give an accuracy a 95% interval of `margin` points either way."""

    margin: float
    scored: int
    rated: int  # with the training pairs and the debatable ones, in their present shares


def sample_size(margin: float, interval: Bounds, scored: int, rated: int) -> SampleSize:
    """The pairs for this margin, from the accuracy's `interval` on the pairs that are `scored` now, of those `rated`.

    It is the larger of two counts: for independent pairs at the least favourable accuracy in the interval, and for
    the interval itself to shrink so far, which allows for the pairs of a story being alike.
    """
    from statsmodels.stats.proportion import samplesize_confint_proportion

    low, high = interval
    independent = samplesize_confint_proportion(np.clip(0.5, low, high), margin / 100)
    by_stories = scored * ((high - low) / 2 / (margin / 100)) ** 2
    needed = math.ceil(max(independent, by_stories))
    return SampleSize(margin, needed, math.ceil(needed * rated / scored))


def size_notes(labels: Ints, stories: Ints) -> list[str]:
    """Warnings on the tested pairs, which have these labels and stories."""
    no, yes = np.bincount(labels[labels != DEBATABLE], minlength=2).tolist()
    notes = []
    if no + yes < FEW_PAIRS:
        notes.append(
            f"Warning: only {_pairs(no + yes)} could be scored, and one pair moves accuracy by "
            f"{100 / (no + yes):.1f} points. Quote no figure without its interval, and rate more pairs."
        )
    elif min(no, yes) < _FEW_OF_A_LABEL:
        notes.append(
            f"Warning: the label {int(yes < no)} is on only {_pairs(min(no, yes))} of those scored. "
            "The figures say little about such pairs, and the intervals may be too narrow. Rate more of them."
        )
    count = len(set(stories.tolist()))
    if count < min(_FEW_STORIES, len(stories)):
        how = " The intervals and p therefore treat the pairs as unrelated." if count < FEWEST_STORIES else ""
        notes.append(
            f"Warning: the tested pairs come from only {count} {'story' if count == 1 else 'stories'}.{how} "
            "On other stories, the figures may lie outside their intervals."
        )
    return notes


def zero_width_notes(figures: Mapping[str, Sequence[str]]) -> list[str]:
    """A warning of the intervals that are one point. `figures` names those of each system."""
    named = "; ".join(f"{system} ({', '.join(own)})" for system, own in figures.items() if own)
    if not named:
        return []
    return [f"Warning: an interval of no width means that these pairs show no variation, not certainty: {named}."]


def training_notes(pairs: int) -> list[str]:
    """A warning, if a model learnt from few pairs."""
    if pairs >= FEW_PAIRS:
        return []
    return [f"Warning: the model learnt from only {pairs} pairs, so its answers are rough. Rate more pairs."]


def _wilson(successes: int, trials: int) -> Bounds:
    """Wilson's 95% interval for a share."""
    if not trials:
        return 0, 1
    low, high = binomtest(successes, trials).proportion_ci(method="wilson")
    return low, high


def _pairs(count: int) -> str:
    return "1 pair" if count == 1 else f"{count} pairs"
