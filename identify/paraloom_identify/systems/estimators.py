"""What all systems have in common: features and classifiers as scikit-learn estimators, and families of names."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.pipeline import Pipeline

from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.text.languages import Language
from paraloom_identify.systems.learning import LearnsArrays
from paraloom_identify.text.sentence_pairs import Ints, Mask, Matrix, Pairs, UnlabelledText, as_pairs

Name = re.Match[str]  # of a system, with the parts that its family's pattern names

_LARGEST_SEED = 2**32 - 1  # that scikit-learn and gensim take


class Estimator(LearnsArrays, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn estimator that is fitted once it has the arrays of `learnt`."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = bool(self.learnt)
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return all(hasattr(self, array.attribute) for array in self.learnt.values())


class Features(TransformerMixin, Estimator):  # type: ignore[misc]
    """Turns pairs of sentences into rows of numbers."""

    learns_from_text: ClassVar[bool] = False  # whether it takes unlabelled text

    def __init__(self, language: str | Language = "und") -> None:
        self.language = language

    @property
    def needs_language(self) -> bool:
        """Whether it stems or tags."""
        return False

    def fit(self, X: Any, y: Any = None) -> Self:
        self.learn(as_pairs(X, self.language))
        return self

    def transform(self, X: Any) -> Any:
        return self.measure(as_pairs(X, self.language))

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        pairs = as_pairs(X, self.language)
        return self.fit(pairs).transform(pairs)

    def check(self, language: Language) -> None:
        """Raise `Unavailable` if something that it needs is missing."""

    def learn(self, pairs: Pairs) -> None:
        """Set the arrays of `learnt` from the training pairs. Many features have nothing to learn."""

    def measure(self, pairs: Pairs) -> Any:
        """A matrix with a row for each pair."""
        raise NotImplementedError


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """Says 1, a paraphrase, where `decision_function` is above 0."""

    @property
    def classes_(self) -> Ints:
        return np.array([0, 1])

    def decision_function(self, X: Any) -> Matrix:
        raise NotImplementedError

    def predict(self, X: Any) -> Ints:
        return (self.decision_function(X) > 0).astype(np.int64)


@dataclass(frozen=True)
class Spec:
    """What a system is built from."""

    name: Name
    language: str | Language
    seed: int
    text: UnlabelledText | None


@dataclass(frozen=True)
class Family:
    """The systems whose names match one pattern."""

    pattern: str
    build: Callable[[Spec], Any]  # gives an unfitted estimator
    explain: Callable[[Name], str]  # says what a system is, for the reader of a report
    members: Sequence[str] = ()  # the names that `benchmark --system all` runs
    ablate: Callable[[Name], list[str]] = lambda name: []  # names the system without each of its features in turn


def pipeline(features: Features, classifier: Classifier) -> Pipeline:
    return Pipeline([("features", features), ("classifier", classifier)])


def features_of(system: Any) -> Features | None:
    """A system's features. None for `lean`, which is its own, and for an estimator of the user's."""
    return system["features"] if isinstance(system, Pipeline) else None


def checked_labels(given: Any, count: int, both_labels: bool = True) -> Ints:
    """The labels as an array. There must be `count` of them, each 0 or 1, and by default some of each."""
    labels = np.asarray(given)
    if labels.shape != (count,) or not np.isin(labels, (0, 1)).all():
        raise ParaloomError("Give one label for each pair: 1 for a paraphrase, or else 0.")
    yes = int(labels.sum())
    if not count or (both_labels and yes in (0, count)):
        raise ParaloomError(
            f"Of the labelled pairs, {yes:,} are paraphrases and {count - yes:,} are not. "
            "A classifier needs some of both kinds, so rate more pairs."
        )
    return labels.astype(np.int64)


def silver_mask(given: Any, count: int) -> Mask:
    """Which of `count` pairs are silver. None stands for none of them."""
    is_silver = np.zeros(count, bool) if given is None else np.asarray(given, bool)
    if is_silver.shape != (count,):
        raise ParaloomError("Say for each pair whether it is silver, or for none.")
    return is_silver


def one_of(value: str, choices: Collection[str], what: str) -> str:
    """The value, if it is among the choices. `what` names its kind in the error."""
    if not isinstance(value, str) or value not in choices:
        raise ParaloomError(f"There is no {what} {quoted(str(value))}. Choose from {', '.join(choices)}.")
    return value


def sample(count: int, most: int, seed: int) -> Ints:
    """All the indexes below `count`, or a random sample of `most` of them, in order."""
    shuffled = np.random.default_rng(seed).permutation(count)
    return np.sort(shuffled[:most])


def stratified_sample(labels: Ints, most: int, seed: int) -> Ints:
    """A sample of about `most` indexes, in order, with each label in its share."""
    sampled = []
    for label in (0, 1):
        indexes = np.flatnonzero(labels == label)
        quota = math.ceil(most * len(indexes) / len(labels))
        sampled.append(indexes[sample(len(indexes), quota, seed)])
    return np.sort(np.concatenate(sampled))


def checked_seed(seed: int) -> int:
    if not 0 <= seed <= _LARGEST_SEED:
        raise ParaloomError(f"The seed must be from 0 to {_LARGEST_SEED:,}.")
    return seed
