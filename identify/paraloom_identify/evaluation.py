"""Scoring systems on a fixed split, or by cross-validation."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from paraloom_core.errors import ParaloomError
from paraloom_core.languages import Language
from paraloom_core.partition import deal, related_pairs
from paraloom_core.progress import Progress
from paraloom_core.records import LabelledPair
from paraloom_core.text import Tokenizer
from paraloom_core.workers import core_count
from paraloom_identify.features import Matrix, Overlaps
from paraloom_identify.systems import DEFAULT_SYSTEMS, System, system_named

Labels = NDArray[np.int64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Result:
    """Precision, recall and F1 are those of the paraphrase class."""

    system: str
    accuracy: float
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Benchmark:
    pairs: int  # those that were scored
    paraphrases: int
    debatable: int  # left out
    folds: int | None  # None for a fixed split
    seed: int
    results: list[Result]
    notes: list[str]


def evaluate(
    pairs: Sequence[LabelledPair],
    test_pairs: Sequence[LabelledPair] | None,
    names: Sequence[str],
    language: Language,
    folds: int,
    seed: int,
    progress: Progress,
) -> Benchmark:
    systems = [system_named(name) for name in dict.fromkeys(names or DEFAULT_SYSTEMS)]
    train, test = ([pair for pair in some or () if pair.label is not None] for some in (pairs, test_pairs))
    labels = np.array([pair.label for pair in train + test], np.int64)
    notes: list[str] = []
    _check_classes(train, folds if test_pairs is None else None)
    if test_pairs is None:
        tests = _folds(train, labels, folds, seed, notes)
    elif test:
        tests = [np.arange(len(labels)) >= len(train)]
    else:
        raise ParaloomError("The test file has no labelled pair. Check its label column.")
    scored = np.any(tests, axis=0)
    progress("Scoring systems", 0, len(systems))
    overlaps = Overlaps([(pair.sentence1, pair.sentence2) for pair in train + test], Tokenizer(language))
    results = []
    with ThreadPoolExecutor(core_count()) as threads:
        for system in systems:
            predicted = np.zeros_like(labels)
            answers = threads.map(partial(_predict, system, system.features(overlaps), labels), tests)
            for tested, answer in zip(tests, answers, strict=True):
                predicted[tested] = answer
            results.append(_result(system.name, labels[scored], predicted[scored]))
            progress("Scoring systems", len(results), len(systems))
    debatable = len(pairs) + len(test_pairs or ()) - len(labels)
    used_folds = folds if test_pairs is None else None
    return Benchmark(int(scored.sum()), int(labels[scored].sum()), debatable, used_folds, seed, results, notes)


def _check_classes(train: list[LabelledPair], folds: int | None) -> None:
    sizes = Counter(pair.label for pair in train)
    held = f"Of the labelled pairs, {sizes[1]:,} are paraphrases and {sizes[0]:,} are not"
    fewest = min(sizes[0], sizes[1])
    if folds is not None and folds < 2:
        raise ParaloomError("Cross-validation needs at least 2 folds.")
    if fewest < (2 if folds else 1):
        raise ParaloomError(f"{held}. A classifier needs some of both kinds, so rate more pairs.")
    if folds and fewest < folds:
        raise ParaloomError(f"{held}: too few for {folds} folds. Rate more pairs, or use --folds {fewest}.")


def _folds(pairs: list[LabelledPair], labels: Labels, folds: int, seed: int, notes: list[str]) -> list[Mask]:
    def dealt(groups: list[list[int]]) -> list[Mask]:
        fold_of = np.array(deal(groups, labels.tolist(), dict.fromkeys(range(folds), 1 / folds), seed))
        return [fold_of == fold for fold in range(folds)]

    tests = dealt(related_pairs(pairs))
    if all(test.any() and test.mean() <= 0.5 + 1 / folds and len(set(labels[~test])) == 2 for test in tests):
        return tests
    notes.append(
        "So many pairs share a sentence or an article that the folds could not keep them apart. "
        "The figures may be too kind."
    )
    return dealt([[place] for place in range(len(pairs))])


def _predict(system: System, features: Matrix, labels: Labels, tested: Mask) -> Labels:
    predicted: Labels = clone(system.model).fit(features[~tested], labels[~tested]).predict(features[tested])
    return predicted


def _result(name: str, labels: Labels, predicted: Labels) -> Result:
    precision, recall, f1, _ = precision_recall_fscore_support(labels, predicted, average="binary", zero_division=0)
    return Result(name, float(accuracy_score(labels, predicted)), float(precision), float(recall), float(f1))
