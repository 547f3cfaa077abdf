"""Fitting systems on some pairs and asking them about others, on every core."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from paraloom_core.concurrency import in_threads
from paraloom_core.errors import ParaloomError
from paraloom_core.progress import Progress, silent
from paraloom_identify.systems.classifiers import BestThreshold
from paraloom_identify.systems.encoders import Encoder, cosines, encoder_of, load_encoder
from paraloom_identify.systems.estimators import features_of
from paraloom_identify.systems.finetuning import Finetuned
from paraloom_identify.systems.lean import Lean
from paraloom_identify.text.dataset import Dataset, Fold
from paraloom_identify.text.sentence_pairs import Ints, Mask, Matrix

_OWN_ESTIMATOR_ADVICE = (
    "Its X is a list of (sentence1, sentence2), so a Pipeline must start by turning those into numbers."
)
_LEAST_MARGIN = 1e-9  # a margin of 0 could not say yes

T = TypeVar("T")


@dataclass(frozen=True)
class OwnEstimator:
    """A scikit-learn classifier of the user's. It is given plain text, and none of what our systems share."""

    estimator: Any

    def __post_init__(self) -> None:
        if isinstance(self.estimator, type) or not all(hasattr(self.estimator, name) for name in ("fit", "predict")):
            raise ParaloomError(
                f"{self.estimator!r:.60} is not a system. Give a name, or an estimator with fit and predict."
            )

    @property
    def name(self) -> str:
        """The name of its class, or of its last step's."""
        return type(self.estimator[-1] if isinstance(self.estimator, Pipeline) else self.estimator).__name__


def _own_answers(estimator: Any, texts: list[tuple[str, str]]) -> tuple[Matrix, Matrix]:
    """A fitted outside estimator's margins, and its best measure of similarity, which is NaN if it has none."""
    labels = np.asarray(estimator.predict(texts))
    if labels.shape != (len(texts),) or not np.isin(labels, (0, 1)).all():
        raise ParaloomError("its predict must give 1 or 0 for each pair.")
    if hasattr(estimator, "decision_function"):
        similarity = np.asarray(estimator.decision_function(texts), np.float64).reshape(len(texts))
    elif hasattr(estimator, "predict_proba"):
        similarity = np.asarray(estimator.predict_proba(texts), np.float64)[:, -1] - 0.5
    else:
        similarity = np.full(len(texts), np.nan)
    # The labels decide, since an estimator may cut elsewhere than in the middle.
    distances = np.nan_to_num(abs(similarity), nan=1).clip(_LEAST_MARGIN)
    margins = np.where(labels == 1, distances, -distances)
    return margins, estimator.predict_score(texts) if hasattr(estimator, "predict_score") else similarity


@dataclass(frozen=True)
class Outputs:
    """A system's outputs, NaN for the pairs that it was not asked about."""

    margin: Matrix  # above 0 for a paraphrase
    similarity: Matrix  # higher for closer meanings
    probability: Matrix  # of `lean` alone

    @property
    def yes(self) -> Mask:
        return self.margin > 0

    @property
    def answered(self) -> Mask:
        return ~np.isnan(self.margin)


def encode_for(systems: Mapping[str, Any], dataset: Dataset, progress: Progress) -> list[Encoder]:
    """Run the systems' encoders now, one after another, on every core and with progress."""
    encoders = []
    for system in systems.values():
        if isinstance(system, Finetuned):
            encoders.append(system.pretrained()[0])
        elif source := encoder_of(system):
            cosines(dataset.pairs, source, progress=progress)
            encoders.append(load_encoder(source)[0])
    return list(dict.fromkeys(encoders))


def fitted(system: Any, dataset: Dataset, train: Ints, progress: Progress = silent) -> Any:
    """A fresh copy of the system, fitted on the pairs at these indexes."""
    pairs: Any = dataset.pairs[train]
    labels, scores, is_silver = dataset.labels[train], dataset.scores[train], dataset.is_silver[train]
    graded = None if np.isnan(scores[~is_silver]).any() else scores
    is_own = isinstance(system, OwnEstimator)
    if is_own:
        system, pairs = system.estimator, list(pairs)
    estimator = clone(system, safe=False)
    if isinstance(estimator, Lean):
        estimator.set_params(scale=(dataset.scale.lowest, dataset.scale.highest))
        estimator.fit(pairs, labels, graded, dataset.stories[train].tolist(), is_silver)
    elif isinstance(estimator, Finetuned):
        estimator.fit(pairs, labels, graded, is_silver, progress)
    elif is_own:
        estimator.fit(pairs, labels)
    else:
        _fit_classifier(estimator["classifier"], estimator["features"].fit_transform(pairs), labels, is_silver)
    return estimator


def _fit_classifier(classifier: Any, rows: Any, labels: Ints, is_silver: Mask) -> Any:
    """Fit a published system's classifier. Silver pairs are all paraphrases, so the rated ones alone place its cut."""
    rated = np.flatnonzero(~is_silver)
    if not (is_silver.any() and "bias" in classifier.learnt):
        return classifier.fit(rows[rated], labels[rated])
    margins = classifier.fit(rows, labels).decision_function(rows[rated])
    classifier.bias_ -= BestThreshold().fit(margins[:, None], labels[rated]).threshold_
    return classifier


def held_out_outputs(
    systems: Mapping[str, Any], dataset: Dataset, folds: Sequence[Fold], step: str, progress: Progress
) -> dict[str, Outputs]:
    """Each system's outputs for the tested pairs, after training on the other pairs of their fold."""
    tables = {name: np.full((3, len(dataset.labels)), np.nan) for name in systems}

    def keep(fold: Fold, by_name: dict[str, Outputs]) -> None:
        for name, outputs in by_name.items():
            tables[name][:, fold.test] = outputs.margin, outputs.similarity, outputs.probability

    def run(group: dict[str, Any], fold: Fold) -> None:
        keep(fold, _fold_outputs(group, dataset, fold))

    # Systems that differ only in their classifier share the features that are learnt in each fold.
    groups: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, system in reversed(list(systems.items())):  # the slowest tend to be named last, and should start first
        if isinstance(system, Finetuned):  # takes every core, and the process's one random generator
            for number, fold in enumerate(folds, 1):
                which = f" (fold {number} of {len(folds)})" if len(folds) > 1 else ""
                keep(fold, {name: _finetuned_outputs(system, dataset, fold, which, progress)})
        else:
            features = features_of(system)
            groups[f"{type(features)}{features.get_params()}" if features else name][name] = system
    if groups:
        run_in_parallel([partial(run, group, fold) for fold in folds for group in groups.values()], step, progress)
    return {name: Outputs(*table) for name, table in tables.items()}


def _fold_outputs(group: dict[str, Any], dataset: Dataset, fold: Fold) -> dict[str, Outputs]:
    """The outputs for one fold's tested pairs, of systems that have the same features."""
    name, first = next(iter(group.items()))
    if isinstance(first, OwnEstimator):
        return {name: _own_outputs(name, first, dataset, fold)}
    if isinstance(first, Lean):
        lean = fitted(first, dataset, fold.train)
        probability, score = lean.answers(dataset.pairs[fold.test])
        return {name: Outputs(lean.margins(probability), score, probability)}
    features = clone(first["features"])
    train_rows = features.fit_transform(dataset.pairs[fold.train])
    test_rows = features.transform(dataset.pairs[fold.test])
    labels, is_silver = dataset.labels[fold.train], dataset.is_silver[fold.train]
    outputs = {}
    for name, system in group.items():
        classifier = _fit_classifier(clone(system["classifier"]), train_rows, labels, is_silver)
        margin = classifier.decision_function(test_rows)
        # A threshold differs from fold to fold. The similarity that it cuts does not.
        similarity = test_rows[:, classifier.column] if isinstance(classifier, BestThreshold) else margin
        outputs[name] = Outputs(margin, similarity, np.full(len(fold.test), np.nan))
    return outputs


def _finetuned_outputs(system: Finetuned, dataset: Dataset, fold: Fold, which: str, progress: Progress) -> Outputs:
    """The outputs of a fine-tuned encoder for one fold. `which` names the fold in each step of the progress."""

    def in_fold(step: str, done: int, total: int | None) -> None:
        progress(step + which, done, total)

    tuned = fitted(system, dataset, fold.train, in_fold)
    similarity = tuned.similarities(dataset.pairs[fold.test], in_fold)
    return Outputs(similarity - tuned.threshold_, similarity, np.full(len(similarity), np.nan))


def _own_outputs(name: str, own: OwnEstimator, dataset: Dataset, fold: Fold) -> Outputs:
    """The outputs of the user's estimator for one fold. If it fails, the error names it."""
    try:
        margin, similarity = _own_answers(fitted(own, dataset, fold.train), list(dataset.pairs[fold.test]))
    except (ValueError, TypeError, AttributeError) as error:
        raise ParaloomError(f"{name} failed: {error!s:.300}\n{_OWN_ESTIMATOR_ADVICE}") from error
    except ParaloomError as error:
        raise ParaloomError(f"{name} failed: ", error.message) from error
    return Outputs(margin, similarity, np.full(len(margin), np.nan))


def run_in_parallel(jobs: Sequence[Callable[[], T]], step: str, progress: Progress) -> list[T]:
    """Run the jobs and give their results. They run in threads, so that they share their features."""
    with threadpool_limits(1):  # one thread of arithmetic for each job gives the same digits on any number of cores
        return in_threads(jobs, lambda done: progress(step, done, len(jobs)))
