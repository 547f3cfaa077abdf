"""How alike two sentences or two articles are: cosines over pieces of their words, weighted by IDF.

Pieces are cut from each distinct word once, and vectors are held for only a batch of pairs at a time.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paraloom_align.search.kernels import (
    Doubles,
    Floats,
    Ints,
    Longs,
    in_batches,
    inlined,
    kernel,
    mix,
    on_each_core,
    packed,
    unpacked,
)
from paraloom_align.search.pool import Pool

_STEM_LETTERS = 4
_SHORTEST_GRAM, _LONGEST_GRAM = 2, 4  # characters
_HASH_BITS = 22  # by which n-grams are told apart
_LENGTH_POWER = 0.2  # at half the length, the factor is 0.87
_WHOLE = 1 << 23  # times an IDF is a whole number, and those are quicker to add
PAIRS_AT_ONCE = 20_000


class Lists(NamedTuple):
    """List i is `items[starts[i]:starts[i + 1]]`."""

    starts: Longs
    items: Ints


class Space:
    """Texts, each a list of words, as sets of the pieces of those words."""

    def __init__(self, texts: Lists, pieces: Lists) -> None:
        self.texts, self.pieces = texts, pieces
        counts = on_each_core(lambda part, parts, _: _document_frequency(texts, pieces, part, parts))
        self.frequency: Longs = np.sum(counts, axis=0)
        # The square of a piece's weight: plain IDF in the product, since full TF-IDF lets one rare name decide.
        self.idf: Floats = (1 + np.log(len(texts.starts) / (1 + self.frequency))).astype(np.float32)
        self._weights = (self.idf * _WHOLE).astype(np.int32)

    def cosines(self, pairs: Longs) -> Doubles:
        """The cosine of each pair of texts. It is quickest when rows with a text in common stand together."""
        return in_batches(self._batch_cosines, pairs, PAIRS_AT_ONCE)

    def _batch_cosines(self, pairs: Longs) -> Doubles:
        chosen, numbered = np.unique(pairs, return_inverse=True)
        sets = _piece_sets(self.texts, self.pieces, chosen, len(self.idf))
        return _cosines(sets, self._weights, numbered.reshape(-1, 2))


class Similarity:
    """Measures pairs of sentences in one pool. A pair is a row of two indexes into it."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self._words = [word.replace(",", ".") for word in pool.vocabulary]  # outlets write 3,5 or 3.5
        self._sentences = Lists(pool.arrays.starts, pool.arrays.words)

    def ngram_cosine(self, pairs: Longs) -> Doubles:
        """The cosine by character 2- to 4-grams, which another ending or spelling leaves mostly intact."""
        return self._ngrams.cosines(pairs)

    def article_cosine(self, pairs: Longs) -> Doubles:
        """The cosine of the two sentences' articles by stems, which is high when they tell one story."""
        article_of, space = self._articles
        distinct, row = np.unique(packed(article_of[pairs]), return_inverse=True)
        return space.cosines(unpacked(distinct))[row]

    def length_factor(self, pairs: Longs) -> Doubles:
        """A factor for the cosine: 1 for equal lengths, and a little less where one sentence says much more."""
        first, second = self._letters[pairs].T
        factor: Doubles = (np.minimum(first, second) / np.maximum(first, second)) ** _LENGTH_POWER
        return factor

    def prepare(self) -> None:
        """Do now what the first `ngram_cosine` and `length_factor` would, so that threads can share it."""
        _ = self._ngrams, self._letters

    @cached_property
    def sentences_by_stem(self) -> Space:
        return Space(self._sentences, self._stems)

    @cached_property
    def _letters(self) -> Longs:
        letters = np.array([len(word) + 1 for word in self._words], np.int32)
        return np.add.reduceat(letters[self._sentences.items], self._sentences.starts[:-1])

    @cached_property
    def _stems(self) -> Lists:
        numbers: dict[str, int] = {}
        stems = [numbers.setdefault(word[:_STEM_LETTERS], len(numbers)) for word in self._words]
        return Lists(np.arange(len(stems) + 1), np.array(stems, np.int32))

    @cached_property
    def _ngrams(self) -> Space:
        padded = [f" {word} " for word in self._words]
        letters = np.frombuffer("".join(padded).encode("utf-32-le"), np.int32)
        starts = np.cumsum([0, *map(len, padded)])
        return Space(self._sentences, _grams(Lists(starts, letters)))

    @cached_property
    def _articles(self) -> tuple[Longs, Space]:
        """The number of each sentence's article, and the articles as sets of stems."""
        _, article_of = np.unique(self.pool.arrays.article, return_inverse=True)
        owners = np.repeat(article_of.astype(np.int32), np.diff(self._sentences.starts))
        return article_of, Space(grouped(owners, self._sentences.items), self._stems)


@kernel
def grouped(owners: Ints, items: Ints) -> Lists:
    """The items of each owner, in their order."""
    starts = np.zeros(_count(owners) + 2, np.int64)
    for owner in owners:
        starts[owner + 2] += 1
    for owner in range(2, len(starts)):
        starts[owner] += starts[owner - 1]
    ordered = np.empty(len(items), np.int32)
    for index in range(len(items)):
        ordered[starts[owners[index] + 1]] = items[index]
        starts[owners[index] + 1] += 1
    return Lists(starts[:-1], ordered)


@kernel
def _count(numbers: Ints) -> int:
    """One more than the highest number."""
    count = 0
    for number in numbers:
        count = max(count, number + 1)
    return count


@kernel
def _grams(words: Lists) -> Lists:
    """The numbered n-grams of each word, from its letters."""
    starts = np.zeros(len(words.starts), np.int64)
    grams = np.empty((_LONGEST_GRAM - _SHORTEST_GRAM + 1) * len(words.items), np.int32)
    numbers, known, filled = np.full(1 << _HASH_BITS, -1, np.int32), 0, 0
    for word in range(len(starts) - 1):
        for first in range(words.starts[word], words.starts[word + 1]):
            mixed = 0
            for last in range(first, min(first + _LONGEST_GRAM, words.starts[word + 1])):
                mixed = mix(mixed, words.items[last])
                if last - first + 1 >= _SHORTEST_GRAM:
                    slot = (mixed >> (64 - _HASH_BITS)) & (len(numbers) - 1)
                    if numbers[slot] < 0:
                        numbers[slot] = known
                        known += 1
                    grams[filled] = numbers[slot]
                    filled += 1
        starts[word + 1] = filled
    return Lists(starts, grams[:filled])


@inlined
def _list(lists: Lists, index: int) -> NDArray[np.uint32]:
    """One of the lists. Its items are unsigned, since an index that may be negative takes longer."""
    return lists.items[lists.starts[index] : lists.starts[index + 1]].view(np.uint32)


@kernel
def _document_frequency(texts: Lists, pieces: Lists, part: int, parts: int) -> Ints:
    """How many of this thread's texts have each piece."""
    frequency = np.zeros(_count(pieces.items), np.int32)
    last_seen_in = np.full(len(frequency), -1, np.int32)
    for text in range(part, len(texts.starts) - 1, parts):
        for word in _list(texts, text):
            for piece in _list(pieces, word):
                frequency[piece] += last_seen_in[piece] != text
                last_seen_in[piece] = text
    return frequency


@kernel
def _piece_sets(texts: Lists, pieces: Lists, chosen: Longs, piece_count: int) -> Lists:
    """The distinct pieces of each chosen text."""
    room = 0
    for text in chosen:
        for word in _list(texts, text):
            room += pieces.starts[word + 1] - pieces.starts[word]
    starts, items = np.zeros(len(chosen) + 1, np.int64), np.empty(room, np.int32)
    last_seen_in, filled = np.full(piece_count, -1, np.int32), 0
    for index in range(len(chosen)):
        for word in _list(texts, chosen[index]):
            for piece in _list(pieces, word):
                items[filled] = piece
                filled += last_seen_in[piece] != index
                last_seen_in[piece] = index
        starts[index + 1] = filled
    return Lists(starts, items)


@kernel
def _cosines(sets: Lists, weights: Ints, pairs: Longs) -> Doubles:
    """The weight that each two sets have in common, over the geometric mean of their own."""
    sizes = np.zeros(len(sets.starts) - 1)
    for index in range(len(sizes)):
        sizes[index] = _weight_of(_list(sets, index), weights)
    found = np.empty(len(pairs))
    in_first = np.zeros(len(weights), np.int32)  # the weights of the first set's pieces, and 0 for all others
    for row in range(len(pairs)):
        first, second = pairs[row, 0], pairs[row, 1]
        if row == 0 or pairs[row - 1, 0] != first:
            for piece in _list(sets, pairs[row - 1, 0]):
                in_first[piece] = 0
            for piece in _list(sets, first):
                in_first[piece] = weights[piece]
        found[row] = _weight_of(_list(sets, second), in_first) / np.sqrt(sizes[first] * sizes[second])
    return found


@inlined
def _weight_of(pieces: NDArray[np.uint32], weights: Ints) -> int:
    total = 0
    for piece in pieces:
        total += weights[piece]
    return total
