"""Where systems go wrong, and whether more rating would help."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from paraloom_core.progress import Progress
from paraloom_core.records import LabelledPair
from paraloom_identify.evaluation.fitting import Outputs, held_out_outputs
from paraloom_identify.evaluation.metrics import p_value_between
from paraloom_identify.systems.overlaps import Similarity
from paraloom_identify.text.dataset import DEBATABLE, Dataset, Fold, tested_in
from paraloom_identify.text.sentence_pairs import Ints, Mask, Matrix

T = TypeVar("T")

_BANDS = 5  # of word overlap
_ROUNDING = 1e-9  # puts an overlap on a band's lower edge inside it
_MOST_BINS = 10  # of probability
_PAIRS_IN_A_BIN = 30  # at least
_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2)  # of the training pairs, on the learning curve
_FEWEST_TO_TRAIN = 8
_ERRORS = 10  # of each kind


@dataclass(frozen=True)
class CurvePoint:
    """A point of the learning curve."""

    training_pairs: int
    accuracy: dict[str, float]  # by system


@dataclass(frozen=True)
class OverlapBand:
    """Pairs whose word overlap (Jaccard) is from `low` up to `high`."""

    low: float
    high: float
    pairs: int
    paraphrases: int
    accuracy: dict[str, float]


@dataclass(frozen=True)
class ClassRates:
    system: str
    precision: list[float | None]  # for label 0 and label 1; None if there is nothing to divide by
    recall: list[float | None]
    debatable_yes: float | None  # the share of debatable pairs that it calls paraphrases


@dataclass(frozen=True)
class Mistake:
    """A pair that the main system got wrong."""

    sentence1: str
    sentence2: str
    label: int
    margin: float
    probability: float | None
    id: str | None
    score: float | None  # the graded label
    ratings: list[float]  # each rater's score, where those are known
    predicted_score: float | None  # on the same scale; of `lean` alone


@dataclass(frozen=True)
class CalibrationBin:
    """Pairs that were given about the same probability, and the share of them that are paraphrases."""

    probability: float
    paraphrases: float


@dataclass(frozen=True)
class Diagnosis:
    system: str  # whose mistakes and reliability these are
    learning_curve: list[CurvePoint]
    gain_p_value: float | None  # between the curve's `compared_points`
    bands: list[OverlapBand]
    classes: list[ClassRates]
    debatable: int  # among the tested pairs
    mistakes: list[Mistake]
    reliability: list[CalibrationBin]


def diagnose(
    examined: Mapping[str, Any],
    outputs: Mapping[str, Outputs],
    pairs: Sequence[LabelledPair],
    dataset: Dataset,
    folds: Sequence[Fold],
    seed: int,
    progress: Progress,
) -> Diagnosis:
    """Examine the systems' outputs, and train those in `examined` again on fewer pairs. The first is the main one."""
    main = next(iter(examined))
    tested = tested_in(folds)
    scored = tested[dataset.labels[tested] != DEBATABLE]
    debatable = np.array([i for i in tested if pairs[i].label is None and not pairs[i].unscored], np.int64)
    labels = dataset.labels[scored]

    def correct(given: Mapping[str, Outputs]) -> dict[str, Mask]:
        return {name: given[name].yes[scored] == labels for name in examined}

    curve = []  # for each size of training set, the pairs that each system gets right
    for share in _SHARES:
        smaller = [Fold(_training_subset(dataset, train, share, seed), test) for train, test in folds]
        if all(len(train) >= _FEWEST_TO_TRAIN and len(set(dataset.labels[train])) > 1 for train, _ in smaller):
            given = held_out_outputs(examined, dataset, smaller, f"Learning from {share:.0%} of the pairs", progress)
            curve.append((_mean_training_size(smaller), correct(given)))
    curve.append((_mean_training_size(folds), correct(outputs)))
    gain_p_value = None
    if len(curve) > 1:
        (_, before), (_, after) = compared_points(curve)
        gain_p_value = p_value_between(after[main], before[main], dataset.stories[scored], seed)
    return Diagnosis(
        system=main,
        learning_curve=[CurvePoint(size, _accuracies(is_correct)) for size, is_correct in curve],
        gain_p_value=gain_p_value,
        bands=overlap_bands(dataset, scored, correct(outputs)),
        classes=[
            _class_rates(name, each.yes[scored], labels, each.yes[debatable[each.answered[debatable]]])
            for name, each in outputs.items()
        ],
        debatable=len(debatable),
        mistakes=_mistakes(pairs, dataset, scored, outputs[main]),
        reliability=_reliability(labels, outputs[main].probability[scored]),
    )


def compared_points(curve: Sequence[T]) -> tuple[T, T]:
    """The two points between which the gain is taken: two steps apart, as one is seldom large enough to tell."""
    return curve[max(len(curve) - 3, 0)], curve[-1]


def _mean_training_size(folds: Sequence[Fold]) -> int:
    return sum(len(fold.train) for fold in folds) // len(folds)


def _training_subset(dataset: Dataset, train: Ints, share: float, seed: int) -> Ints:
    """This share of the training pairs, story after story in a random order. It holds every smaller share."""
    pair_rank, story_rank = np.random.default_rng(seed).random((2, len(dataset.labels)))
    story_of = np.unique(dataset.stories[train], return_inverse=True)[1]
    order = np.lexsort([pair_rank[train], story_rank[story_of]])
    return np.sort(train[order[: round(share * len(train))]])


def _accuracies(correct: Mapping[str, Mask], among: Mask | slice = slice(None)) -> dict[str, float]:
    return {name: float(is_correct[among].mean()) for name, is_correct in correct.items()}


def _share(truths: Mask) -> float | None:
    return float(truths.mean()) if len(truths) else None


def overlap_bands(dataset: Dataset, scored: Ints, correct: Mapping[str, Mask]) -> list[OverlapBand]:
    """The accuracies in each band of word overlap that has any pairs."""
    overlap = Similarity(overlap="jaccard", form="word").transform(dataset.pairs[scored])[:, 0]
    band_of = np.minimum(overlap * _BANDS + _ROUNDING, _BANDS - 1).astype(np.int64)
    bands = []
    for band in np.unique(band_of).tolist():
        inside = band_of == band
        counts = int(inside.sum()), int(dataset.labels[scored[inside]].sum())
        bands.append(OverlapBand(band / _BANDS, (band + 1) / _BANDS, *counts, _accuracies(correct, inside)))
    return bands


def _class_rates(name: str, yes: Mask, labels: Ints, debatable: Mask) -> ClassRates:
    precision = [_share(labels[yes == label] == label) for label in (0, 1)]
    recall = [_share(yes[labels == label] == label) for label in (0, 1)]
    return ClassRates(name, precision, recall, _share(debatable))


def _mistakes(pairs: Sequence[LabelledPair], dataset: Dataset, scored: Ints, outputs: Outputs) -> list[Mistake]:
    """The errors with the largest margins, of each kind."""
    wrong = scored[outputs.yes[scored] != dataset.labels[scored]]
    wrong = wrong[np.argsort(-abs(outputs.margin[wrong]), kind="stable")]
    worst = np.concatenate([wrong[dataset.labels[wrong] == label][:_ERRORS] for label in (0, 1)])
    mistakes = []
    for texts, index in zip(dataset.pairs[worst], worst, strict=True):
        pair, is_lean = pairs[index], not np.isnan(outputs.probability[index])
        mistake = Mistake(
            *texts,
            label=int(dataset.labels[index]),
            margin=float(outputs.margin[index]),
            probability=float(outputs.probability[index]) if is_lean else None,
            id=pair.id,
            score=pair.score,
            ratings=list(pair.ratings),
            predicted_score=float(outputs.similarity[index]) if is_lean and pair.score is not None else None,
        )
        mistakes.append(mistake)
    return mistakes


def _reliability(labels: Ints, probabilities: Matrix) -> list[CalibrationBin]:
    """The share of paraphrases in equal bins of probability. Empty without probabilities, or with few pairs."""
    bins = min(_MOST_BINS, len(labels) // _PAIRS_IN_A_BIN)
    if bins < 2 or np.isnan(probabilities).any():
        return []
    groups = np.array_split(np.argsort(probabilities, kind="stable"), bins)
    return [CalibrationBin(float(probabilities[group].mean()), float(labels[group].mean())) for group in groups]
