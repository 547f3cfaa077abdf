"""How `lean` answers, from what it has learnt.

This does not import scikit-learn, which takes longer to load than thousands of pairs take to score.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit, logit

from paraloom_core.text.languages import Language
from paraloom_identify.systems.lean_features import LeanFeatures
from paraloom_identify.systems.learning import Array
from paraloom_identify.text.sentence_pairs import Ints, Matrix, Pairs, as_pairs

LEAN = "lean"
STS_RANGE = (0, 5)
TOP_SCORE = 5  # the learners' penalties suit scores from 0 to 5, so any other scale is stretched to that
MIDDLE_SCORE = 2.5
PAIRS_AT_ONCE = 5000

_KERNEL_GAMMA = 0.25  # divided by the number of measures
_LEAST_PROBABILITY = 1e-6  # of either label, which keeps the log odds finite
_MOST_Z_SCORE = 6  # standard deviations: a pair unlike all training pairs is not extrapolated to


@dataclass(frozen=True)
class DesignMatrix:
    """The four blocks of `lean`'s columns, with a row for each pair."""

    measures: Matrix
    kernel: Matrix
    shared: Any  # sparse, as is the next
    differing: Any

    def __getitem__(self, rows: Ints) -> "DesignMatrix":
        return DesignMatrix(self.measures[rows], self.kernel[rows], self.shared[rows], self.differing[rows])

    def times(self, weights: Matrix) -> Matrix:
        """Each row's weighted sum. The first weight is the bias."""
        blocks = self.measures, self.kernel, self.shared, self.differing
        parts = np.split(weights[1:], np.cumsum([block.shape[1] for block in blocks[:-1]]))
        outputs: Matrix = weights[0] + sum(block @ part for block, part in zip(blocks, parts, strict=True))
        return outputs


class LeanModel(LeanFeatures):
    """A weighted sum of the measures, an RBF kernel on them, and the words. `Lean` learns it."""

    learnt: ClassVar = LeanFeatures.learnt | {
        "mean": Array("mean_", "float64", ("measures",)),
        "spread": Array("std_", "float64", ("measures",)),
        "landmarks": Array("landmarks_", "float64", ("landmarks", "measures")),
        "whitener": Array("whitener_", "float64", ("landmarks", "axes")),
        "weights": Array("weights_", "float64", ("columns",)),
        "grading": Array("score_weights_", "float64", ("score columns",)),
        "threshold": Array("threshold_", "float64"),
    }
    mean_: Matrix
    std_: Matrix
    landmarks_: Matrix
    whitener_: Matrix
    weights_: Matrix
    score_weights_: Matrix  # empty if it was trained without scores
    threshold_: float

    def __init__(self, language: str | Language = "und", scale: tuple[float, float] = STS_RANGE) -> None:
        self.language = language
        self.scale = scale  # the lowest and the highest score

    def answers(self, X: Any) -> tuple[Matrix, Matrix]:
        """The probability of a paraphrase and the score on the scale, for the price of one."""
        lowest, highest = self.scale
        outputs = [np.zeros((0, 2))]
        for pairs in _batches(as_pairs(X, self.language)):
            columns = self._columns(pairs)
            yes = expit(columns.times(self._unwhitened(self.weights_)))
            if len(self.score_weights_):
                score = columns.times(self._unwhitened(self.score_weights_)) + MIDDLE_SCORE
            else:
                score = TOP_SCORE * yes
            on_scale = lowest + score.clip(0, TOP_SCORE) * ((highest - lowest) / TOP_SCORE)
            outputs.append(np.column_stack([yes.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY), on_scale]))
        # The last digits of a matrix product depend on a row's place in it.
        probabilities, scores = np.concatenate(outputs).round(9).T
        return probabilities, scores

    def margins(self, probabilities: Matrix) -> Matrix:
        """How far each probability lies above the threshold, in log odds."""
        margins: Matrix = logit(probabilities) - logit(self.threshold_)
        return margins

    def _columns(self, pairs: Pairs) -> DesignMatrix:
        """The pairs' columns, with the kernel not yet whitened."""
        scaled = self._scaled(self.dense(pairs))
        return DesignMatrix(scaled, self._kernel(scaled), *self.lexical(pairs))

    def _unwhitened(self, weights: Matrix) -> Matrix:
        """Learnt weights, as weights for `_columns`. This is far less work than to whiten each pair's kernel."""
        start = 1 + len(self.mean_)
        before, of_kernel, after = np.split(weights, [start, start + self.whitener_.shape[1]])
        return np.concatenate([before, self.whitener_ @ of_kernel, after])

    def _scaled(self, measures: Matrix) -> Matrix:
        scaled: Matrix = ((measures - self.mean_) / self.std_).clip(-_MOST_Z_SCORE, _MOST_Z_SCORE)
        return scaled

    def _kernel(self, scaled: Matrix) -> Matrix:
        """The RBF kernel between each row and each landmark."""
        squared_distances = -2 * (scaled @ self.landmarks_.T)
        squared_distances += np.einsum("ij,ij->i", scaled, scaled)[:, None]
        squared_distances += np.einsum("ij,ij->i", self.landmarks_, self.landmarks_)
        kernel: Matrix = squared_distances.clip(0, out=squared_distances)
        kernel *= -_KERNEL_GAMMA / scaled.shape[1]
        return np.exp(kernel, out=kernel)


def _batches(pairs: Pairs) -> Iterator[Pairs]:
    """The pairs in batches, to keep memory flat. If their features are cached already, one batch has them all."""
    if pairs.is_fresh:
        for start in range(0, len(pairs), PAIRS_AT_ONCE):
            yield pairs[start : start + PAIRS_AT_ONCE].alone()
    elif len(pairs):
        yield pairs
