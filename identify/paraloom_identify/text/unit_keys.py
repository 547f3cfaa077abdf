"""Words and n-grams as 64-bit keys, so that counting them is work on arrays.

A key depends on the text alone. What was learnt about it from some pairs therefore applies to any others.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from paraloom_core.text.normalizing import fingerprint
from paraloom_identify.text.numbered_words import spans, starts_of
from paraloom_identify.text.sentence_forms import in_form
from paraloom_identify.text.sentence_pairs import Ints, Keys, Matrix, Pairs

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_KEYS_A_UNIT = 4  # up to so many, as with an alphabet, it is quickest to list all possible n-grams
_word_key = lru_cache(1 << 18)(fingerprint)


@dataclass(frozen=True)
class UnitStream:
    """The units of one sentence after another."""

    types: Keys  # distinct and in order; some may not occur
    numbers: NDArray[Any]  # of each unit among the types, in as few bytes as will do
    starts: Ints  # of each sentence, and then the end

    @property
    def keys(self) -> Keys:
        return self.types.take(self.numbers)

    def only(self, sentences: Ints | list[int]) -> "UnitStream":
        """The units of these sentences."""
        return self._stretches(self.starts[sentences], np.diff(self.starts)[sentences])

    def between(self, starts: Ints, stops: Ints) -> "UnitStream":
        """A stretch of each sentence, counted from its own start."""
        return self._stretches(self.starts[:-1] + starts, stops - starts)

    def _stretches(self, starts: Ints, lengths: Ints) -> "UnitStream":
        return UnitStream(self.types, self.numbers[spans(starts, lengths)], starts_of(lengths))

    def grams(self, size: int) -> "UnitStream":
        """The n-grams of this size within each sentence."""
        if size == 1:
            return self
        keys, numbers = self.types, self.numbers
        for step in range(1, size):  # each n-gram grows by the unit that follows it
            following = self.numbers[step:]
            if len(keys) * len(self.types) > _KEYS_A_UNIT * len(numbers):
                keys = keys[numbers[:-1]] * _HASH_MULTIPLIER + self.types[following]
                numbers = np.arange(len(keys))
                continue
            keys = np.add.outer(keys * _HASH_MULTIPLIER, self.types).ravel()
            numbers = np.multiply(numbers[:-1], len(self.types), dtype=np.int64)
            numbers += following
            if step < size - 1 and len(keys) * len(self.types) > len(numbers):
                keys, numbers = _occurring(keys, numbers)
        lengths = np.maximum(np.diff(self.starts) - size + 1, 0)
        whole_and_cut_off = np.column_stack([lengths, np.diff(self.starts) - lengths])
        is_whole = np.repeat(np.tile([True, False], len(lengths)), whole_and_cut_off.ravel())
        return UnitStream(*_occurring(keys, numbers[is_whole[: len(numbers)]]), starts_of(lengths))


def _occurring(keys: Keys, numbers: NDArray[Any]) -> tuple[Keys, NDArray[Any]]:
    """The distinct keys among `keys[numbers]`, in order, and each unit's number among those."""
    occurs = np.zeros(len(keys), bool)
    occurs[numbers] = True
    types, places = np.unique(keys[occurs], return_inverse=True)
    renumbered = np.empty(len(keys), np.min_scalar_type(len(types)))
    renumbered[occurs] = places
    return types, renumbered.take(numbers)


@dataclass(frozen=True)
class Bags:
    """How often each unit occurs: sparse, with a row for each pair and a column for each key."""

    keys: Keys  # in order
    first: Any
    second: Any


def unit_stream(pairs: Pairs, unit: str, form: str) -> UnitStream:
    """The units of all sentences in this form. A unit is `w` for words or `c` for characters, then the size n."""
    return pairs.cached(_words if unit[0] == "w" else _letters, form).grams(int(unit[1]))


def bags(pairs: Pairs, unit: str, form: str) -> Bags:
    """Count this unit in each sentence."""
    return counted(unit_stream(pairs, unit, form))


def counted(units: UnitStream) -> Bags:
    """Count the units of each sentence in a stream."""
    keys = units.types
    shape = len(units.starts) - 1, len(keys)
    # One sort of the cells' numbers orders all rows at once, which is far quicker than a sort for each.
    rows = (np.arange(shape[0]) * len(keys)).astype(np.min_scalar_type(shape[0] * len(keys)))
    offsets = np.repeat(rows, np.diff(units.starts))
    columns = units.numbers.astype(rows.dtype)
    columns += offsets
    columns.sort()
    columns -= offsets
    counts = sparse.csr_matrix((np.ones(len(columns), np.float32), columns, units.starts.copy()), shape)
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


def _words(pairs: Pairs, form: str) -> UnitStream:
    words = pairs.cached(in_form, form)
    keys = np.fromiter(map(_word_key, words.types), np.uint64)
    return UnitStream(*_occurring(keys, words.numbers), words.starts)


def _letters(pairs: Pairs, form: str) -> UnitStream:
    letters, starts = pairs.cached(in_form, form).letters()
    alphabet = np.arange(int(letters.max(initial=0)) + 1, dtype=np.uint64)
    return UnitStream(*_occurring(alphabet, letters), starts)
