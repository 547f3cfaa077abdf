"""The flaws of a corpus itself: labels that contradict each other, and test sentences that training has seen."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paraloom_identify.text.dataset import DEBATABLE, Dataset, Fold
from paraloom_identify.text.numbered_words import Words
from paraloom_identify.text.sentence_forms import in_form
from paraloom_identify.text.sentence_pairs import Ints, Pairs

_EXAMPLES = 10  # of each flaw


@dataclass(frozen=True)
class Finding:
    """How many pairs have a flaw, and some of them."""

    pairs: int
    examples: list[tuple[str, str]]


@dataclass(frozen=True)
class Audit:
    """Flaws that make any figure from a corpus less trustworthy.

    Sentences count as the same if they differ only in case, spacing and punctuation.
    """

    identical_negatives: Finding  # two equal sentences, labelled as no paraphrase
    conflicting_duplicates: Finding  # one pair, in either order, with both labels
    shared_with_training: Finding  # scored pairs with a sentence that their training pairs have


def audit(dataset: Dataset, folds: Sequence[Fold]) -> Audit:
    """Find the corpus's flaws."""
    sentences, labels = _sentence_numbers(dataset.pairs), dataset.labels

    def finding(count: int, indexes: Sequence[int]) -> Finding:
        return Finding(count, list(dataset.pairs[np.array(indexes[:_EXAMPLES], np.int64)]))

    identical = np.flatnonzero((sentences[:, 0] == sentences[:, 1]) & (labels == 0)).tolist()
    duplicates = defaultdict(list)
    for index in np.flatnonzero(labels != DEBATABLE).tolist():
        duplicates[sentences[index].tobytes()].append(index)
    conflicts = [group for group in duplicates.values() if len(group) > 1 and len(set(labels[group])) > 1]
    leaked: list[int] = []
    for train, test in folds:
        is_seen = np.isin(sentences[test], sentences[train]).any(axis=1)
        leaked += test[is_seen & (labels[test] != DEBATABLE)].tolist()
    return Audit(
        identical_negatives=finding(len(identical), identical),
        conflicting_duplicates=finding(sum(map(len, conflicts)), [group[0] for group in conflicts]),
        shared_with_training=finding(len(leaked), sorted(leaked)),
    )


def _sentence_numbers(pairs: Pairs) -> Ints:
    """Number the sentences, equal ones alike. A row for each pair has its two numbers, the lower first."""
    by_words = zip(pairs.cached(in_form, "word").texts(), pairs.sentences, strict=True)
    compared = [words or text for words, text in by_words]  # one of punctuation alone stands for itself
    return np.sort(Words.of([compared]).numbers.reshape(-1, 2))
