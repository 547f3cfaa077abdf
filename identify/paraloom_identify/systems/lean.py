"""`lean`: our own system, which needs nothing but the labelled pairs."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit, logit
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.validation import check_is_fitted

from paraloom_core.errors import ParaloomError
from paraloom_core.records import LabelledPair
from paraloom_core.text.languages import Language
from paraloom_identify.systems.estimators import (
    Array,
    Classifier,
    Family,
    checked_labels,
    sample,
    silver_mask,
    stratified_sample,
)
from paraloom_identify.systems.lean_features import LeanFeatures
from paraloom_identify.systems.lean_learners import LEARNERS, DesignMatrix, Regression, best_threshold, calibrated_blend
from paraloom_identify.text.dataset import enough_stories, folds_of, stories_of
from paraloom_identify.text.sentence_pairs import Ints, Mask, Matrix, Pairs, as_pairs

LEAN = "lean"
STS_RANGE = (0, 5)
MOST_PAIRS = 200_000  # to train on, by default

_TUNING_PAIRS = 10_000
_INNER_FOLDS = 4
_LANDMARKS = 300  # pairs, at which the kernel is evaluated
_KERNEL_GAMMA = 0.25  # divided by the number of measures
_LEAST_EIGENVALUE = 1e-6  # of the landmarks' kernel; a smaller one is noise that whitening would blow up
_LEAST_STD = 0.05  # so that a measure that hardly varies in training does not swamp the others later
_LEAST_PROBABILITY = 1e-6  # of either label, which keeps the log odds finite
_MOST_Z_SCORE = 6  # standard deviations: a pair unlike all training pairs is not extrapolated to
_PAIRS_AT_ONCE = 4000
_TOP_SCORE = 5  # the learners' penalties suit scores from 0 to 5, so any other scale is stretched to that
_MIDDLE_SCORE = 2.5


class Lean(LeanFeatures, Classifier):
    """A calibrated blend of regressions. X is a sequence of (sentence1, sentence2), whose order makes no difference."""

    learnt: ClassVar = LeanFeatures.learnt | {
        "mean": Array("mean_", "float64", ("measures",)),
        "spread": Array("std_", "float64", ("measures",)),
        "landmarks": Array("landmarks_", "float64", ("landmarks", "measures")),
        "whitener": Array("whitener_", "float64", ("landmarks", "axes")),
        "weights": Array("weights_", "float64", ("columns",)),
        "grading": Array("score_weights_", "float64", ("score columns",)),
        "threshold": Array("threshold_", "float64"),
    }

    def __init__(
        self,
        language: str | Language = "und",
        seed: int = 0,
        most_pairs: int = MOST_PAIRS,
        scale: tuple[float, float] = STS_RANGE,
    ) -> None:
        self.language, self.seed, self.most_pairs = language, seed, most_pairs
        self.scale = scale  # the lowest and the highest score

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
            targets |= {name: graded[kept] - _MIDDLE_SCORE for name, learner in LEARNERS.items() if learner.graded}
        self._learn_blend(self._columns(pairs), targets, labels[: len(rated)], stories)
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
        """The probability of a paraphrase and the score on the scale, for the price of one."""
        check_is_fitted(self)
        lowest, highest = self.scale
        outputs = [np.zeros((0, 2))]
        for pairs in _batches(as_pairs(X, self.language)):
            columns = self._columns(pairs)
            yes = expit(columns.times(self.weights_))
            score = columns.times(self.score_weights_) + _MIDDLE_SCORE if len(self.score_weights_) else _TOP_SCORE * yes
            on_scale = lowest + score.clip(0, _TOP_SCORE) * ((highest - lowest) / _TOP_SCORE)
            outputs.append(np.column_stack([yes.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY), on_scale]))
        # The last digits of a matrix product depend on a row's place in it.
        probabilities, scores = np.concatenate(outputs).round(9).T
        return probabilities, scores

    def predict_proba(self, X: Any) -> Matrix:
        yes = self.answers(X)[0]
        return np.column_stack([1 - yes, yes])

    def predict_score(self, X: Any) -> Matrix:
        """Each pair's score on the scale. If `fit` had no scores, it is the probability, stretched over it."""
        return self.answers(X)[1]

    def decision_function(self, X: Any) -> Matrix:
        return self.margins(self.answers(X)[0])

    def margins(self, probabilities: Matrix) -> Matrix:
        """How far each probability lies above the threshold, in log odds."""
        margins: Matrix = logit(probabilities) - logit(self.threshold_)
        return margins

    def _learn_scaling(self, measures: Matrix) -> None:
        """Learn the z-scores of the measures, and Nystroem's approximation of an RBF kernel on them."""
        self.mean_ = measures.mean(axis=0)
        self.std_ = np.maximum(measures.std(axis=0), _LEAST_STD)
        self.landmarks_ = self._scaled(measures[sample(len(measures), _LANDMARKS, self.seed)])
        values, axes = np.linalg.eigh(self._kernel(self.landmarks_))
        kept = values > _LEAST_EIGENVALUE
        self.whitener_ = axes[:, kept] / np.sqrt(values[kept])

    def _scaled(self, measures: Matrix) -> Matrix:
        scaled: Matrix = ((measures - self.mean_) / self.std_).clip(-_MOST_Z_SCORE, _MOST_Z_SCORE)
        return scaled

    def _kernel(self, scaled: Matrix) -> Matrix:
        kernel: Matrix = rbf_kernel(scaled, self.landmarks_, gamma=_KERNEL_GAMMA / scaled.shape[1])
        return kernel

    def _columns(self, pairs: Pairs) -> DesignMatrix:
        scaled = self._scaled(self.dense(pairs))
        return DesignMatrix(scaled, self._kernel(scaled) @ self.whitener_, *self.lexical(pairs))


def _batches(pairs: Pairs) -> Iterator[Pairs]:
    """The pairs in batches, to keep memory flat. If their features are cached already, one batch has them all."""
    if pairs.is_fresh:
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            yield as_pairs(list(pairs[start : start + _PAIRS_AT_ONCE]), pairs.language, pairs.format)
    elif len(pairs):
        yield pairs


def _stories(pairs: Pairs, groups: Sequence[Hashable] | None, kept: Ints) -> Ints:
    """The story of each kept pair."""
    if groups is not None and len(groups) != len(pairs):
        raise ParaloomError("Give one group for each pair, or none.")
    keys = range(len(pairs)) if groups is None else list(groups)
    grouped = [LabelledPair(*pair, None, (keys[index],)) for pair, index in zip(pairs[kept], kept, strict=True)]
    return enough_stories(stories_of(grouped))


def _stretched_scores(given: Any, is_silver: Mask, scale: tuple[float, float]) -> Matrix | None:
    """The given scores, checked and stretched from their scale to 0 to `_TOP_SCORE`."""
    if not (np.shape(scale) == (2,) and scale[0] < scale[1]):
        raise ParaloomError("Give the scale as its lowest and highest score, such as (1, 4).")
    lowest, highest = scale
    if given is None:
        return None
    scores = np.asarray(given, np.float64)
    if scores.shape != is_silver.shape or not (is_silver | ((scores >= lowest) & (scores <= highest))).all():
        raise ParaloomError(f"Give one score from {lowest:g} to {highest:g} for each pair, or none.")
    return (scores - lowest) * (_TOP_SCORE / (highest - lowest))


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
