"""`lean`: our own system, which needs nothing but the labelled pairs."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.utils.validation import check_is_fitted

from paraloom_core.errors import ParaloomError
from paraloom_core.records import LabelledPair
from paraloom_core.text.languages import Language
from paraloom_identify.systems.estimators import (
    Classifier,
    Family,
    checked_labels,
    sample,
    silver_mask,
    stratified_sample,
)
from paraloom_identify.systems.lean_learners import LEARNERS, Regression, best_threshold, calibrated_blend
from paraloom_identify.systems.lean_model import LEAN, MIDDLE_SCORE, STS_RANGE, TOP_SCORE, DesignMatrix, LeanModel
from paraloom_identify.text.dataset import enough_stories, folds_of, stories_of
from paraloom_identify.text.sentence_pairs import Ints, Mask, Matrix, Pairs, as_pairs

MOST_PAIRS = 200_000  # to train on, by default

_TUNING_PAIRS = 10_000
_INNER_FOLDS = 4
_LANDMARKS = 300  # pairs, at which the kernel is evaluated
_LEAST_EIGENVALUE = 1e-6  # of the landmarks' kernel; a smaller one is noise that whitening would blow up
_LEAST_STD = 0.05  # so that a measure that hardly varies in training does not swamp the others later


class Lean(LeanModel, Classifier):
    """A calibrated blend of regressions. X is a sequence of (sentence1, sentence2), whose order makes no difference."""

    def __init__(
        self,
        language: str | Language = "und",
        seed: int = 0,
        most_pairs: int = MOST_PAIRS,
        scale: tuple[float, float] = STS_RANGE,
    ) -> None:
        super().__init__(language, scale)
        self.seed, self.most_pairs = seed, most_pairs

    def fit(
        self, X: Any, y: Any, scores: Any = None, groups: Sequence[Hashable] | None = None, silver: Any = None
    ) -> Self:
        """Learn the labels, and any graded `scores`. Pairs of one group, or that share a sentence, are a story.

        The pairs that `silver` marks need no score, and have no say in the blend or the threshold.
        """
        pairs = as_pairs(X, self.language)
        labels = checked_labels(y, len(pairs))
        is_silver = silver_mask(silver, len(pairs))
        graded = _stretched_scores(scores, is_silver, self.scale)
        rated, mined = np.flatnonzero(~is_silver), np.flatnonzero(is_silver)
        rated = rated[stratified_sample(checked_labels(labels[rated], len(rated)), self.most_pairs, self.seed)]
        kept = np.append(rated, mined[sample(len(mined), max(self.most_pairs - len(rated), 0), self.seed)])
        stories = _stories(pairs, groups, kept)
        pairs, labels = pairs[kept], labels[kept]
        self.learn(pairs, stories)
        self._learn_scaling(self.dense(pairs))
        targets = {name: labels.astype(np.float64) for name, learner in LEARNERS.items() if not learner.graded}
        if graded is not None:
            targets |= {name: graded[kept] - MIDDLE_SCORE for name, learner in LEARNERS.items() if learner.graded}
        columns = self._columns(pairs)
        columns = replace(columns, kernel=columns.kernel @ self.whitener_)
        self._learn_blend(columns, targets, labels[: len(rated)], stories)
        return self

    def _learn_blend(self, columns: DesignMatrix, targets: dict[str, Matrix], labels: Ints, stories: Ints) -> None:
        """Fit each learner on its targets, and blend them by how they do on pairs that were held out.

        `labels` are those of the rated pairs. Any further rows are silver.
        """
        tuning = stratified_sample(labels, _TUNING_PAIRS, self.seed)
        tests = _inner_folds(labels[tuning], stories[tuning], self.seed)
        held_out = np.zeros((len(tuning) if tests else 0, len(targets)))
        solutions = []
        for index, (name, target) in enumerate(targets.items()):
            regression = Regression(LEARNERS[name], columns, target)
            silver = np.arange(len(labels), len(labels) if LEARNERS[name].graded else len(stories))
            for test in tests:
                unrelated = silver[~np.isin(stories[silver], stories[tuning[test]])]
                weights = regression.solved(np.append(tuning[~test], unrelated))
                held_out[test, index] = columns[tuning[test]].times(weights)
            solutions.append(regression.solved(np.arange(len(labels) + len(silver))))
        shares, bias = calibrated_blend(held_out, labels[tuning][: len(held_out)])
        self.shares_ = dict(zip(targets, shares.tolist(), strict=True))
        self.weights_ = shares @ np.array(solutions)
        self.weights_[0] += bias
        graded_shares = [share if LEARNERS[name].graded else 0.0 for name, share in self.shares_.items()]
        self.score_weights_ = (
            np.average(solutions, axis=0, weights=graded_shares) if any(graded_shares) else np.zeros(0)
        )
        self.threshold_ = best_threshold(expit(held_out @ shares + bias))

    def answers(self, X: Any) -> tuple[Matrix, Matrix]:
        check_is_fitted(self)
        return super().answers(X)

    def predict_proba(self, X: Any) -> Matrix:
        yes = self.answers(X)[0]
        return np.column_stack([1 - yes, yes])

    def predict_score(self, X: Any) -> Matrix:
        """Each pair's score on the scale. If `fit` had no scores, it is the probability, stretched over it."""
        return self.answers(X)[1]

    def decision_function(self, X: Any) -> Matrix:
        return self.margins(self.answers(X)[0])

    def _learn_scaling(self, measures: Matrix) -> None:
        """Learn the z-scores of the measures, and Nystroem's approximation of an RBF kernel on them."""
        self.mean_ = measures.mean(axis=0)
        self.std_ = np.maximum(measures.std(axis=0), _LEAST_STD)
        self.landmarks_ = self._scaled(measures[sample(len(measures), _LANDMARKS, self.seed)])
        kernel = self._kernel(self.landmarks_)
        np.fill_diagonal(kernel, 1)  # as it is but for rounding
        values, axes = np.linalg.eigh(kernel)
        kept = values > _LEAST_EIGENVALUE
        self.whitener_ = axes[:, kept] / np.sqrt(values[kept])


def _stories(pairs: Pairs, groups: Sequence[Hashable] | None, kept: Ints) -> Ints:
    """The story of each kept pair."""
    if groups is not None and len(groups) != len(pairs):
        raise ParaloomError("Give one group for each pair, or none.")
    keys = range(len(pairs)) if groups is None else list(groups)
    grouped = [LabelledPair(*pair, None, (keys[index],)) for pair, index in zip(pairs[kept], kept, strict=True)]
    return enough_stories(stories_of(grouped))


def _stretched_scores(given: Any, is_silver: Mask, scale: tuple[float, float]) -> Matrix | None:
    """The given scores, checked and stretched from their scale to 0 to `TOP_SCORE`."""
    if not (np.shape(scale) == (2,) and scale[0] < scale[1]):
        raise ParaloomError("Give the scale as its lowest and highest score, such as (1, 4).")
    lowest, highest = scale
    if given is None:
        return None
    scores = np.asarray(given, np.float64)
    if scores.shape != is_silver.shape or not (is_silver | ((scores >= lowest) & (scores <= highest))).all():
        raise ParaloomError(f"Give one score from {lowest:g} to {highest:g} for each pair, or none.")
    return (scores - lowest) * (TOP_SCORE / (highest - lowest))


def _inner_folds(labels: Ints, stories: Ints, seed: int) -> list[Any]:
    """The pairs to hold out in each fold of the blend's tuning. There are no folds if a label is too rare."""
    count = min(_INNER_FOLDS, int(np.bincount(labels).min()))
    return folds_of(labels, stories, count, seed)[0] if count > 1 else []


LEAN_ALONE = Family(
    pattern=LEAN,
    build=lambda spec: Lean(spec.language, spec.seed),
    explain=lambda name: (
        "Paraloom's own blend of regressions on overlap, alignment and words. It needs only the labelled pairs."
    ),
    members=[LEAN],
)
