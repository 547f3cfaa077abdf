"""Overlap between two sentences, in words and in character n-grams.

Nothing here is learnt from data, so the features are computed once and serve every system and fold.
"""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from paraloom_core.text import Tokenizer

Matrix = NDArray[np.float64]

MEASURES = ["dice", "jaccard", "jaccard-gen", "cosine"]
_SIZES = 4


class Overlaps:
    """A unit is `w1` or `w2` for words, `c1` to `c4` for characters."""

    def __init__(self, pairs: Sequence[tuple[str, str]], tokenizer: Tokenizer) -> None:
        def tokens(text: str) -> list[str]:
            # Punctuation counts as tokens, as it does in the thesis.
            return [
                folded
                for token in tokenizer.tokens(text)
                if (folded := tokenizer.word(token) or tokenizer.fold(token).strip())
            ]

        self._pairs = [(tokens(first), tokens(second)) for first, second in pairs]
        self._tables: dict[str, Matrix] = {}

    def set_sizes(self, unit: str) -> Matrix:
        """The sizes of the union, of the intersection and of each sentence's set."""
        return self._table(unit)[:, :_SIZES]

    def similarity(self, measure: str, unit: str) -> Matrix:
        return self._table(unit)[:, [_SIZES + MEASURES.index(measure)]]

    def _table(self, unit: str) -> Matrix:
        if unit not in self._tables:
            self._tables[unit] = np.array(
                [_overlap(_grams(a, unit), _grams(b, unit)) for a, b in self._pairs], np.float64
            )
        return self._tables[unit]


def _grams(tokens: list[str], unit: str) -> Counter[Sequence[str]]:
    items, size = tuple(tokens) if unit[0] == "w" else " ".join(tokens), int(unit[1])
    return Counter(items[start : start + size] for start in range(len(items) - size + 1))


def _overlap(first: Counter[Sequence[str]], second: Counter[Sequence[str]]) -> list[float]:
    shared = first.keys() & second.keys()
    union = len(first) + len(second) - len(shared)
    sizes: list[float] = [union, len(shared), len(first), len(second)]
    if not shared:
        return [*sizes, 0, 0, 0, 0]
    minima = sum(min(first[gram], second[gram]) for gram in shared)
    product = sum(first[gram] * second[gram] for gram in shared)
    return [
        *sizes,
        2 * len(shared) / (len(first) + len(second)),
        len(shared) / union,
        minima / (first.total() + second.total() - minima),
        product / (math.hypot(*first.values()) * math.hypot(*second.values())),
    ]
