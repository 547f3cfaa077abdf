"""Labelled pairs as arrays, their stories, and stratified folds that keep each story together."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from paraloom_core.grouping import partition, related_pairs
from paraloom_core.records import LabelledPair
from paraloom_core.scale import DEFAULT_SCALE, RatingScale
from paraloom_core.text.languages import Language
from paraloom_identify.text.sentence_pairs import Ints, Mask, Matrix, Pairs, as_pairs

DEBATABLE = -1  # in place of the label 0 or 1
FEWEST_STORIES = 10


@dataclass(frozen=True)
class Dataset:
    """Labelled pairs as arrays. Each has an item for each pair."""

    pairs: Pairs
    labels: Ints
    scores: Matrix  # NaN where a pair has none
    stories: Ints
    is_silver: Mask  # mined, and not rated
    scale: RatingScale  # of the scores

    @classmethod
    def of(
        cls, files: Sequence[Sequence[LabelledPair]], language: Language, scale: RatingScale = DEFAULT_SCALE
    ) -> "Dataset":
        """Join the pairs of these files. Stories are found within each, so that a test file has no say in training."""
        given = [pair for file in files for pair in file]
        return cls(
            pairs=as_pairs([(pair.sentence1, pair.sentence2) for pair in given], language),
            labels=np.array([DEBATABLE if pair.label is None else pair.label for pair in given], np.int64),
            scores=np.array([pair.score for pair in given], np.float64),
            stories=np.concatenate([stories_of(file) + index * len(given) for index, file in enumerate(files)]),
            is_silver=np.zeros(len(given), bool),
            scale=scale,
        )


class Fold(NamedTuple):
    """The indexes of the pairs to train on, and to test. A fixed split is one fold."""

    train: Ints
    test: Ints


def tested_in(folds: Sequence[Fold]) -> Ints:
    """The indexes of the pairs that any fold tests, in order."""
    return np.sort(np.concatenate([fold.test for fold in folds]))


def stories_of(pairs: Sequence[LabelledPair]) -> Ints:
    """One number for all pairs that share a sentence or an article, directly or through others."""
    stories = np.zeros(len(pairs), np.int64)
    for number, indexes in enumerate(related_pairs(pairs)):
        stories[indexes] = number
    return stories


def enough_stories(stories: Ints) -> Ints:
    """The stories, unless they are too few to count anything by. Then each pair is one."""
    return stories if len(set(stories.tolist())) >= FEWEST_STORIES else np.arange(len(stories))


def folds_of(labels: Ints, stories: Ints, count: int, seed: int) -> tuple[list[Mask], bool]:
    """The pairs to test in each fold, and whether the stories could be kept whole."""

    def test_masks(groups: list[list[int]]) -> list[Mask]:
        strata: list[Hashable] = labels.tolist()
        fold_of = np.array(partition(groups, strata, dict.fromkeys(range(count), 1 / count), seed))
        return [fold_of == fold for fold in range(count)]

    def is_usable(test: Mask) -> bool:
        """Whether this fold tests some pairs and not most of them, and leaves both labels to train on."""
        trains_on_both = all((labels[~test] == label).any() for label in (0, 1))
        return trains_on_both and 0 < test.mean() <= 0.5 + 1 / count

    members: dict[int, list[int]] = {}
    for index, story in enumerate(stories.tolist()):
        members.setdefault(story, []).append(index)
    tests = test_masks(list(members.values()))
    if all(map(is_usable, tests)):
        return tests, True
    return test_masks([[index] for index in range(len(labels))]), False
