"""The learners of `lean`, and its choices among them.

Each is linear in the same columns, so any blend of them is again one vector of weights.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from paraloom_identify.systems.lean_model import DesignMatrix
from paraloom_identify.text.sentence_pairs import Ints, Matrix

_BIAS_PRIOR = 30.0  # a large constant column is hardly penalised
_LEAST_VARIANCE = 0.2  # along an axis with less, the penalty would leave no weight
_TYPICAL_INVERSE_CURVATURE = 6  # of the loss at one pair; the log loss at its steepest has 4
_SOLVER_OPTIONS = {"ftol": 1e-5, "maxiter": 300, "maxcor": 5}

_PULL_TO_EQUAL_SHARES = 3.0  # about as strong as ten pairs
_LEAST_SHARE = 0.01  # a trace of every learner stays, so that pairs are still ranked when the labels taught nothing
_THRESHOLDS = np.linspace(0.2, 0.5, 31)[::-1]  # of equally good ones, the highest wins


def log_loss(margins: Matrix, labels: Matrix) -> tuple[float, Matrix]:
    """The loss, and its slope at each margin."""
    return float(np.sum(np.logaddexp(0, margins) - labels * margins)), expit(margins) - labels


def squared_loss(outputs: Matrix, targets: Matrix) -> tuple[float, Matrix]:
    """The loss, and its slope at each output.

    Its curvature is a quarter, like that of the log loss at its steepest, so both losses take the same penalty.
    """
    return float(np.sum((outputs - targets) ** 2)) / 8, (outputs - targets) / 4


@dataclass(frozen=True)
class Learner:
    """One regression's priors: for each block of columns, the standard deviation of a normal prior on its weights."""

    measures: float
    kernel: float
    shared: float
    differing: float
    graded: bool = False  # whether it learns the scores in place of the labels


LEARNERS = {
    "linear": Learner(measures=0.22, kernel=0, shared=0.32, differing=0.32),
    "kernel": Learner(measures=0.06, kernel=3.2, shared=0, differing=0),
    "joint": Learner(measures=0.06, kernel=3.2, shared=0.16, differing=0.32),
    "cautious": Learner(measures=0.04, kernel=2, shared=0.12, differing=0.24, graded=True),
    "graded": Learner(measures=0.06, kernel=3.2, shared=0.32, differing=0.32, graded=True),
}


class Regression:
    """Penalised regression on dense and sparse columns.

    scikit-learn would make them all sparse, and crawl among measures that nearly repeat each other. Here the
    dense columns are turned to their principal axes, which changes no answer, and all are scaled to one curvature.
    """

    def __init__(self, learner: Learner, columns: DesignMatrix, targets: Matrix) -> None:
        self._loss = squared_loss if learner.graded else log_loss
        self._targets = targets
        dense = np.hstack([np.ones((len(targets), 1)), columns.measures, columns.kernel])
        widths = [1, columns.measures.shape[1], columns.kernel.shape[1]]
        priors = np.repeat([_BIAS_PRIOR, learner.measures, learner.kernel], widths)
        variances, axes = np.linalg.eigh(dense.T @ dense * np.outer(priors, priors))
        self._axes = priors[:, None] * axes[:, variances > _LEAST_VARIANCE]
        self._dense = (dense @ self._axes).astype(np.float32)  # reading it is most of the work
        self._words = sparse.hstack([columns.shared * learner.shared, columns.differing * learner.differing], "csr")
        self._priors = np.repeat(
            [learner.shared, learner.differing], [columns.shared.shape[1], columns.differing.shape[1]]
        )
        self._words.eliminate_zeros()

    def solved(self, rows: Ints) -> Matrix:
        """Weights for `DesignMatrix.times`, learnt from these rows."""
        dense, words, targets = self._dense[rows], self._words[rows], self._targets[rows]
        used = np.flatnonzero(words.getnnz(axis=0))
        words = words[:, used]
        cut = dense.shape[1]  # the dense weights come first
        by_word = words.T
        squares = np.append(np.einsum("ij,ij->j", dense, dense), words.power(2).sum(axis=0))
        scales = 1 / np.sqrt(1 + squares / _TYPICAL_INVERSE_CURVATURE)

        def cost(scaled: Matrix) -> tuple[float, Matrix]:
            weights = scaled * scales
            outputs = dense @ weights[:cut].astype(np.float32) + words @ weights[cut:]
            loss, slopes = self._loss(outputs, targets)
            gradient = np.append(slopes.astype(np.float32) @ dense, by_word @ slopes) + weights
            return loss + weights @ weights / 2, gradient * scales

        solution = minimize(cost, np.zeros(len(scales)), jac=True, method="L-BFGS-B", options=_SOLVER_OPTIONS)
        weights = solution.x * scales
        of_words = np.zeros(self._words.shape[1])
        of_words[used] = weights[cut:] * self._priors[used]
        return np.append(self._axes @ weights[:cut], of_words)


def calibrated_blend(outputs: Matrix, labels: Ints) -> tuple[Matrix, float]:
    """A share for each learner and a bias, from their held-out outputs. This is Platt scaling of the blend too."""
    count = outputs.shape[1]
    columns = np.column_stack([outputs, np.ones(len(labels))])
    equal = np.append(np.full(count, 1 / count), 0)

    def cost(shares: Matrix) -> tuple[float, Matrix]:
        loss, slopes = log_loss(columns @ shares, labels.astype(np.float64))
        pull = _PULL_TO_EQUAL_SHARES * (shares - equal)
        return loss + pull @ (shares - equal) / 2, slopes @ columns + pull

    bounds = [*[(_LEAST_SHARE, None)] * count, (None, None)]  # the last is the bias's
    shares = minimize(cost, equal, jac=True, method="L-BFGS-B", bounds=bounds).x
    return shares[:-1], float(shares[-1])


def best_threshold(probabilities: Matrix) -> float:
    """The cut with the best mean of accuracy and F1, as calibrated probabilities let one expect them.

    The labels themselves would give the same cut with more noise.
    """
    said_yes = probabilities > _THRESHOLDS[:, None]
    true_positives = said_yes @ probabilities
    positives = probabilities.sum()
    predicted = said_yes.sum(axis=1)
    accuracy = 1 - (positives + predicted - 2 * true_positives) / max(len(probabilities), 1)
    f1 = 2 * true_positives / np.maximum(positives + predicted, 1e-9)
    return float(_THRESHOLDS[np.argmax(accuracy + f1)].round(2))
