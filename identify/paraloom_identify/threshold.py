"""The classifier of the overlap systems."""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from paraloom_identify.features import Matrix


class BestThreshold(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Says yes above the value of its one feature that gives the best training accuracy."""

    def fit(self, X: Matrix, y: NDArray[np.int64]) -> Self:
        values, place = np.unique(X[:, 0], return_inverse=True)
        # Moving the cut above a value gains its negative pairs and loses its positive ones.
        gain = np.concatenate([[0], np.bincount(place, weights=1 - 2 * y).cumsum()])
        cuts = np.concatenate([[-np.inf], (values[:-1] + values[1:]) / 2, [np.inf]])
        self.threshold_ = float(cuts[gain.argmax()])
        self.classes_ = np.array([0, 1])
        return self

    def predict(self, X: Matrix) -> NDArray[np.int64]:
        return (X[:, 0] > self.threshold_).astype(np.int64)
