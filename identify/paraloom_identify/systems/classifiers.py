"""The classifiers of the published systems. scikit-learn fits them; what they keep is plain arrays."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, LinearSVC

from paraloom_identify.systems.estimators import Classifier, checked_labels, one_of, stratified_sample
from paraloom_identify.systems.learning import Array
from paraloom_identify.text.sentence_pairs import Matrix, ratio

_ROWS_AT_ONCE = 500
_LEAST_STD = 1e-9  # a feature that varies less is constant, but for rounding


class AlwaysYes(Classifier):
    def fit(self, X: Any, y: Any) -> Self:
        return self

    def decision_function(self, X: Any) -> Matrix:
        return np.ones(len(X))


class BestThreshold(Classifier):
    """Says yes above the value of one feature that gives the best training accuracy."""

    learnt: ClassVar = {"threshold": Array("threshold_", "float64")}

    def __init__(self, column: int = 0) -> None:
        self.column = column

    def fit(self, X: Matrix, y: Any) -> Self:
        labels = checked_labels(y, len(X), both_labels=False)
        values, value_of = np.unique(X[:, self.column], return_inverse=True)
        # Moving the cut above a value gains its negative pairs and loses its positive ones.
        gain = np.concatenate([[0], np.bincount(value_of, weights=1 - 2 * labels).cumsum()])
        cuts = np.concatenate([values[:1] - 1, (values[:-1] + values[1:]) / 2, values[-1:] + 1])
        self.threshold_ = float(cuts[gain.argmax()])
        return self

    def decision_function(self, X: Matrix) -> Matrix:
        return X[:, self.column] - self.threshold_


class Svm(Classifier):
    """A scaler and scikit-learn's SVC with its defaults. Its time grows so fast that many pairs are sampled."""

    learnt: ClassVar = {
        "shift": Array("shift_", "float64", ("features",)),
        "scale": Array("scale_", "float64", ("features",)),
        "support": Array("support_", "float64", ("vectors", "features")),
        "weights": Array("weights_", "float64", ("vectors",)),
        "bias": Array("bias_", "float64"),
        "gamma": Array("gamma_", "float64"),
    }

    def __init__(
        self, kernel: str = "rbf", scaler: str = "zscore", C: float = 1.0, most_pairs: int = 10_000, seed: int = 0
    ) -> None:
        self.kernel, self.scaler, self.C, self.most_pairs, self.seed = kernel, scaler, C, most_pairs, seed

    def fit(self, X: Matrix, y: Any) -> Self:
        labels = checked_labels(y, len(X))
        linear = one_of(self.kernel, ("linear", "rbf"), "kernel") == "linear"
        if one_of(self.scaler, ("zscore", "minmax"), "scaler") == "zscore":
            self.shift_, self.scale_ = X.mean(axis=0), X.std(axis=0)
        else:
            self.shift_, self.scale_ = X.min(axis=0), np.ptp(X, axis=0)
        kept = stratified_sample(labels, self.most_pairs, self.seed)
        scaled = ratio(X[kept] - self.shift_, self.scale_)
        self.gamma_ = 1 / (float(scaled.var()) * X.shape[1] or 1)  # scikit-learn's gamma="scale"
        fitted = SVC(kernel=self.kernel, C=self.C, gamma=self.gamma_, random_state=0).fit(scaled, labels[kept])
        if linear:  # its support vectors add up to one
            self.support_, self.weights_ = np.array(fitted.coef_), np.ones(1)
        else:
            self.support_, self.weights_ = fitted.support_vectors_, fitted.dual_coef_[0]
        self.bias_ = float(fitted.intercept_[0])
        return self

    def decision_function(self, X: Matrix) -> Matrix:
        scaled = ratio(X - self.shift_, self.scale_)
        margins = np.full(len(X), self.bias_)
        for start in range(0, len(X), _ROWS_AT_ONCE):
            rows = scaled[start : start + _ROWS_AT_ONCE]
            kernel = rows @ self.support_.T if self.kernel == "linear" else rbf_kernel(rows, self.support_, self.gamma_)
            margins[start : start + _ROWS_AT_ONCE] += kernel @ self.weights_
        return margins


class _Linear(Classifier):
    """A classifier whose margin is a weighted sum of the features."""

    learnt: ClassVar = {"weights": Array("weights_", "float64", ("features",)), "bias": Array("bias_", "float64")}
    weights_: Matrix
    bias_: float

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def decision_function(self, X: Any) -> Matrix:
        margins: Matrix = X @ self.weights_ + self.bias_
        return margins


class SparseSvm(_Linear):
    """A linear SVM for sparse features, with a column for each word."""

    def fit(self, X: Any, y: Any) -> Self:
        # The dual solver draws from one random generator for the whole process, so threads would change its answer.
        solver = LinearSVC(C=self.C, dual=False, tol=1e-3, random_state=0)
        fitted = solver.fit(X, checked_labels(y, X.shape[0]))
        self.weights_, self.bias_ = fitted.coef_[0], float(fitted.intercept_[0])
        return self


class Logistic(_Linear):
    """Logistic regression on z-scores."""

    def fit(self, X: Matrix, y: Any) -> Self:
        labels = checked_labels(y, len(X))
        mean, std = X.mean(axis=0), X.std(axis=0)
        std[std < _LEAST_STD] = 1
        fitted = LogisticRegression(C=self.C, solver="newton-cholesky").fit((X - mean) / std, labels)
        self.weights_ = fitted.coef_[0] / std
        self.bias_ = float(fitted.intercept_[0] - mean @ self.weights_)
        return self

    def predict_proba(self, X: Matrix) -> Matrix:
        yes = expit(self.decision_function(X))
        return np.column_stack([1 - yes, yes])
