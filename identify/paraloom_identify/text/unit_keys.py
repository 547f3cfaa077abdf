"""Words and n-grams as 64-bit keys, so that counting them is work on arrays.

A key depends on the text alone. What was learnt about it from some pairs therefore applies to any others.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from paraloom_core.grouping import distinct
from paraloom_core.text.normalizing import fingerprint
from paraloom_identify.text.sentence_forms import in_form
from paraloom_identify.text.sentence_pairs import Ints, Keys, Matrix, Pairs

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_word_key = lru_cache(1 << 18)(fingerprint)


@dataclass(frozen=True)
class UnitStream:
    """The units of one sentence after another."""

    keys: Keys
    starts: Ints  # of each sentence, and then the end

    def only(self, sentences: Ints | list[int]) -> "UnitStream":
        """The units of these sentences."""
        lengths = np.diff(self.starts)[sentences]
        return UnitStream(self.keys[spans(self.starts[sentences], lengths)], _starts(lengths))

    def between(self, starts: Ints, stops: Ints) -> "UnitStream":
        """A stretch of each sentence, counted from its own start."""
        return UnitStream(self.keys[spans(self.starts[:-1] + starts, stops - starts)], _starts(stops - starts))

    def grams(self, size: int) -> "UnitStream":
        """The n-grams of this size within each sentence."""
        lengths = np.maximum(np.diff(self.starts) - size + 1, 0)
        indexes = spans(self.starts[:-1], lengths)
        keys = self.keys[indexes]
        for step in range(1, size):
            keys = keys * _HASH_MULTIPLIER + self.keys[step:][indexes]
        return UnitStream(keys, _starts(lengths))


@dataclass(frozen=True)
class Bags:
    """How often each unit occurs: sparse, with a row for each pair and a column for each key."""

    keys: Keys  # in order
    first: Any
    second: Any


def unit_stream(pairs: Pairs, unit: str, form: str) -> UnitStream:
    """The units of all sentences in this form. A unit is `w` for words or `c` for characters, then the size n."""
    size = int(unit[1])
    if unit[0] == "w":
        return pairs.cached(_words, form).grams(size)
    texts = [" ".join(words) for words in pairs.cached(in_form, form)]
    letters = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32).astype(np.uint64)
    return UnitStream(letters, _starts([len(text) for text in texts])).grams(size)


def bags(pairs: Pairs, unit: str, form: str) -> Bags:
    """Count this unit in each sentence."""
    return counted(unit_stream(pairs, unit, form))


def counted(units: UnitStream) -> Bags:
    """Count the units of each sentence in a stream."""
    keys = distinct(units.keys)
    columns = np.searchsorted(keys, units.keys)
    counts = sparse.csr_matrix(
        (np.ones(len(units.keys), np.float32), columns, units.starts.copy()),
        shape=(len(units.starts) - 1, len(keys)),
    )
    counts.sum_duplicates()
    return Bags(keys, counts[::2], counts[1::2])


def indexes_in(known: NDArray[Any], keys: NDArray[Any]) -> Ints:
    """Where each key is among the known ones, which are in order. For a new key, one past the last index."""
    indexes = np.searchsorted(known, keys)
    if len(known):
        indexes[known.take(indexes, mode="clip") != keys] = len(known)
    return indexes


def looked_up(known: NDArray[Any], values: NDArray[Any], keys: NDArray[Any], otherwise: float = 0) -> NDArray[Any]:
    """The value of each key, in a table of known keys and their values."""
    return np.append(values, otherwise)[indexes_in(known, keys)]


def by_known_keys(matrix: Any, keys: Keys, known: Keys) -> Any:
    """A sparse matrix with a column for each of `keys`, as one with a column for each known key."""
    columns = indexes_in(known, keys)[matrix.indices]
    shape = (matrix.shape[0], len(known) + 1)
    return sparse.csr_matrix((matrix.data.astype(np.float64), columns, matrix.indptr), shape)[:, :-1]


def row_sums(matrix: Any) -> Matrix:
    return np.asarray(matrix @ np.ones(matrix.shape[1]))


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges with these starts and lengths, end to end."""
    indexes: Ints = np.repeat(starts - _starts(lengths)[:-1], lengths) + np.arange(lengths.sum())
    return indexes


def _words(pairs: Pairs, form: str) -> UnitStream:
    sentences = pairs.cached(in_form, form)
    keys = np.fromiter(map(_word_key, chain.from_iterable(sentences)), np.uint64)
    return UnitStream(keys, _starts([len(words) for words in sentences]))


def _starts(lengths: Ints | list[int]) -> Ints:
    """Where each of these lengths starts when they are laid end to end, and then the end."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
