"""How alike two sentences or two articles are: cosines over pieces of their words, weighted by IDF.

Pieces are cut from each distinct word once, so no sentence's vector is ever held in memory.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from paraloom_align.search.kernels import STOP, Doubles, Floats, Ints, Longs, kernel, on_each_core, packed, unpacked
from paraloom_align.search.pool import Pool, mix

_STEM_LETTERS = 4
_SHORTEST_GRAM, _LONGEST_GRAM = 2, 4  # characters
_HASH_BITS = 22  # by which n-grams are told apart
_LENGTH_POWER = 0.2  # at half the length, the factor is 0.87


class Lists(NamedTuple):
    """List i is `items[starts[i]:starts[i + 1]]`."""

    starts: Longs
    items: Ints


class Space:
    """Texts, each a list of words, as sets of the pieces of those words."""

    def __init__(self, texts: Lists, pieces: Lists) -> None:
        self.texts, self.pieces = texts, pieces
        self.frequency = _document_frequency(texts, pieces)
        # The square of a piece's weight: plain IDF in the product, since full TF-IDF lets one rare name decide.
        self.idf: Floats = (1 + np.log(len(texts.starts) / (1 + self.frequency))).astype(np.float32)

    def cosines(self, pairs: Longs) -> Doubles:
        """The cosine of each pair of texts. It is quickest when rows with the same first text stand together."""
        found = np.zeros(len(pairs))
        on_each_core(
            lambda part, parts, signal: _cosines(self.texts, self.pieces, self.idf, pairs, found, part, parts, signal)
        )
        return found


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


@kernel
def _document_frequency(texts: Lists, pieces: Lists) -> Longs:
    """How many texts have each piece."""
    frequency = np.zeros(_count(pieces.items), np.int64)
    last_seen_in = np.full(len(frequency), -1, np.int32)
    for text in range(len(texts.starts) - 1):
        for word in texts.items[texts.starts[text] : texts.starts[text + 1]]:
            for index in range(pieces.starts[word], pieces.starts[word + 1]):
                piece = pieces.items[index]
                frequency[piece] += last_seen_in[piece] != text
                last_seen_in[piece] = text
    return frequency


@kernel
def _cosines(
    texts: Lists, pieces: Lists, idf: Floats, pairs: Longs, found: Doubles, part: int, parts: int, signal: Longs
) -> None:
    """Fill this thread's rows of `found`."""
    seen = np.full((len(idf), 2), -1, np.int32)  # the last row whose first, and whose second, text has the piece
    first_row, first_size = -1, 0.0
    for row in range(part * len(pairs) // parts, (part + 1) * len(pairs) // parts):
        if signal[STOP]:
            return
        knows_first = first_row >= 0 and pairs[row, 0] == pairs[first_row, 0]
        for side in range(1 if knows_first else 0, 2):
            text, size, common = pairs[row, side], 0.0, 0.0
            for at in range(texts.starts[text], texts.starts[text + 1]):
                word = texts.items[at]
                for index in range(pieces.starts[word], pieces.starts[word + 1]):
                    piece = pieces.items[index]
                    weight = idf[piece] * (seen[piece, side] != row)
                    seen[piece, side] = row
                    size += weight
                    common += weight * (seen[piece, 0] == first_row)
            if side == 0:
                first_row, first_size = row, size
            else:
                found[row] = common / np.sqrt(first_size * size)
