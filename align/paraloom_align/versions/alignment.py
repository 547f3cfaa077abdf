"""Aligning two versions in reading order.

An alignment is a path through a grid whose cell (i, j) stands after i sentences of one version and j of the other.
Each step is a bead, which sets one or two sentences against one or two, or one against three, or else skips a sentence.
Summing over all paths (the forward-backward algorithm) gives each bead its probability. Long texts are first aligned in
blocks, and then only in a band around that path, so time and memory grow in step with their length.

Sentences are compared as vectors of character n-grams, weighted by IDF. Only a few are held at a time.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from paraloom_align.search.kernels import Doubles, Floats, Longs, kernel

SHAPES = np.array([(1, 1), (1, 2), (2, 1), (2, 2), (1, 3), (3, 1)])  # how many sentences of each version a bead has
_BLOCK_SHAPES = SHAPES[:4]
_LONGEST = int(SHAPES.max())

# A bead's log odds, against skipping its sentences.
_SHAPE_ODDS = np.array([3.0, 3.2, 3.2, 5.3, 3.4, 3.4], np.float32)
_COSINE_WEIGHT = 10.0
_LENGTH_WEIGHT = 2.5
_LENGTH_SLACK = 10  # letters added to each side, as short lines differ much in length by chance
_BLOCK_WEIGHT = 100.0  # of the cosine, where rows are blocks

_WHOLE_GRID = 250_000  # cells; a larger grid is searched in a band
_BLOCK = 4  # rows that make one at the next coarser level
_MARGIN = 3  # blocks on each side of the coarser path
_LIKELY = 0.5  # the probability of a bead through which the coarser path leads

_GRAM_SIZES = (2, 3, 4)
_LEAST_NORM = 1e-6  # of a sentence without words
_NEGLIGIBLE = 20.0  # a difference of log weights, beyond which the smaller adds nothing
_ROWS_AT_ONCE = 128
_VECTORS_AT_ONCE = 1000


class Band(NamedTuple):
    """Row i has the cells from column `low[i]` to before `high[i]`. They are numbered from `starts[i]`."""

    low: Longs
    high: Longs
    starts: Longs

    def cells(self) -> tuple[Longs, Longs]:
        """The row and the column of each cell."""
        rows = np.repeat(np.arange(len(self.low)), self.high - self.low)
        return rows, np.arange(len(rows)) + (self.low - self.starts[:-1])[rows]


class Alignment(NamedTuple):
    """For each cell of a band, and each of the SHAPES, the bead that ends there."""

    rows: Longs
    columns: Longs
    cosines: Floats
    probabilities: Floats


class Text:
    """One version, as rows of n-grams. A row is a sentence, or a block of them."""

    def __init__(self, words: csr_array, grams: csr_array) -> None:
        self._words = words  # a column for each word
        self._grams = grams  # a row for each word, and a column for each n-gram
        self.size: int = words.shape[0]

    def in_blocks(self, rows: int) -> "Text":
        """The same text with so many rows made into one."""
        members = np.arange(self.size, dtype=np.int32)
        blocks = csr_array((np.ones(self.size, np.float32), (members // rows, members)))
        return Text(blocks @ self._words, self._grams)

    def frequencies(self) -> Floats:
        """How many rows have each n-gram."""
        found = np.zeros(self._grams.shape[1], np.float32)
        for start in range(0, self.size, _VECTORS_AT_ONCE):
            grams = self._words[start : start + _VECTORS_AT_ONCE] @ self._grams
            found += np.bincount(grams.indices, minlength=len(found))
        return found

    def vectors(self, start: int, stop: int, weights: Floats) -> csr_array:
        found = self._words[start:stop] @ self._grams
        found.data = weights[found.indices]
        return found

    def norms(self, weights: Floats) -> Floats:
        """The lengths of the vectors: `norms[k - 1, end]` is that of the k rows before `end`."""
        # The product of the row before each place with itself, with the row before it, and with the one before that.
        products = np.zeros((_LONGEST, self.size + 1), np.float32)
        for start in range(0, self.size, _VECTORS_AT_ONCE):
            vectors = self.vectors(start, start + _VECTORS_AT_ONCE + _LONGEST, weights)
            vectors.sort_indices()  # which makes their products quicker
            size = vectors.shape[0]
            for gap in range(min(_LONGEST, size)):
                products[gap, start + 1 + gap : start + 1 + size] = (vectors[: size - gap] * vectors[gap:]).sum(axis=1)
        own, with_last, with_last_but_one = products
        of_two = np.roll(own, 1) + own + 2 * with_last
        of_three = np.roll(of_two, 1) + own + 2 * (with_last + with_last_but_one)
        found: Floats = np.sqrt([own, of_two, of_three])
        return np.maximum(found, _LEAST_NORM)


def unit_vectors(first: Sequence[str], second: Sequence[str]) -> tuple[csr_array, csr_array]:
    """A row for each sentence of two versions, such that the product of two rows is their n-gram cosine."""
    texts = _as_texts(first, second)
    weights = _gram_weights(*texts)
    found = [text.vectors(0, text.size, weights) for text in texts]
    for vectors in found:
        vectors.sort_indices()
        norms = np.maximum(np.sqrt(vectors.power(2).sum(axis=1)), _LEAST_NORM)
        vectors.data /= np.repeat(norms, np.diff(vectors.indptr))
    return found[0], found[1]


def align(first: Sequence[str], second: Sequence[str]) -> Alignment:
    """Give each possible bead its probability. A sentence is its folded words, with spaces between."""
    texts = _as_texts(first, second)
    band = _band(*texts)
    rows, columns = band.cells()
    cosines = _cosines(*texts, band, SHAPES)
    lengths1, lengths2 = _log_lengths(first), _log_lengths(second)
    odds = (_SHAPE_ODDS + _COSINE_WEIGHT * (cosines - np.median(cosines, axis=0))).astype(np.float32)
    for shape, (size1, size2) in enumerate(SHAPES):
        odds[:, shape] -= _LENGTH_WEIGHT * abs(lengths1[size1 - 1, rows] - lengths2[size2 - 1, columns])
    return Alignment(rows, columns, cosines, _probabilities(band, odds, SHAPES))


def _log_lengths(sentences: Sequence[str]) -> Doubles:
    """The logarithm of the length of the one, the two and the three sentences before each place."""
    own = np.array([0, *map(len, sentences)])
    found: Doubles = np.log(_LENGTH_SLACK + np.cumsum([np.roll(own, back) for back in range(_LONGEST)], axis=0))
    return found


def _band(first: Text, second: Text) -> Band:
    """The cells to search: all of a small grid, or else those around the path of the texts in blocks."""
    rows = np.arange(first.size + 1)
    low = np.zeros_like(rows)
    high = np.full_like(rows, second.size + 1)
    if first.size * second.size > _WHOLE_GRID:
        path = _path(first.in_blocks(_BLOCK), second.in_blocks(_BLOCK))
        blocks = rows // _BLOCK
        path_before = path.take(blocks - _MARGIN, mode="clip")
        path_after = path.take(blocks + 1 + _MARGIN, mode="clip")
        low = np.maximum(_BLOCK * (path_before - _MARGIN), 0)
        high = np.minimum(_BLOCK * (path_after + _MARGIN) + 1, high)
        # Only a little of a stretch that one version lacks at its start or end is searched. The rest is skipped.
        low[0] = 0
        high[-1] = second.size + 1
    return Band(low, high, np.concatenate([[0], np.cumsum(high - low)]))


def _path(first: Text, second: Text) -> Longs:
    """A column for each row: where its likely bead ends, or else on a straight line between the nearest two."""
    band = _band(first, second)
    cosines = _cosines(first, second, band, _BLOCK_SHAPES)
    sizes = np.sqrt(_BLOCK_SHAPES.mean(axis=1), dtype=np.float32)
    odds = _BLOCK_WEIGHT * (cosines - np.median(cosines, axis=0)) * sizes
    rows, columns = band.cells()
    likely = _probabilities(band, odds, _BLOCK_SHAPES).sum(axis=1) > _LIKELY
    if not likely.any():
        return np.linspace(0, second.size, first.size + 1).astype(np.int64)
    path: Longs = np.interp(np.arange(first.size + 1), rows[likely], np.sort(columns[likely])).astype(np.int64)
    return path


def _cosines(first: Text, second: Text, band: Band, shapes: Longs) -> Floats:
    """The cosine of the bead of each shape that ends in each cell. The vector of several rows is their sum."""
    weights = _gram_weights(first, second)
    norms1, norms2 = first.norms(weights), second.norms(weights)
    found = np.zeros((band.starts[-1], len(shapes)), np.float32)
    all_rows, all_columns = band.cells()
    for top in range(1, first.size + 1, _ROWS_AT_ONCE):
        bottom = min(top + _ROWS_AT_ONCE, first.size + 1)
        start1, start2 = max(top - _LONGEST, 0), max(band.low[top] - _LONGEST, 0)
        vectors1 = first.vectors(start1, bottom - 1, weights)
        vectors2 = second.vectors(start2, band.high[bottom - 1] - 1, weights)
        products = np.pad((vectors1 @ vectors2.T).toarray(), (_LONGEST, 0))
        cells = slice(band.starts[top], band.starts[bottom])
        rows, columns = all_rows[cells], all_columns[cells]
        last1, last2 = rows - start1 + _LONGEST - 1, columns - start2 + _LONGEST - 1
        for shape, (size1, size2) in enumerate(shapes):
            product = sum(products[last1 - back1, last2 - back2] for back1, back2 in np.ndindex(size1, size2))
            found[cells, shape] = product / (norms1[size1 - 1, rows] * norms2[size2 - 1, columns])
    return found


@kernel
def _cell(band: Band, row: int, column: int) -> int:
    """The cell's number, or -1 if it is outside the band."""
    if row < 0 or not band.low[row] <= column < band.high[row]:
        return -1
    return int(band.starts[row] + column - band.low[row])


@kernel
def _log_sum(first: float, second: float) -> float:
    smaller, larger = min(first, second), max(first, second)
    return larger if smaller <= larger - _NEGLIGIBLE else larger + math.log1p(math.exp(smaller - larger))


@kernel
def _probabilities(band: Band, odds: Floats, shapes: Longs) -> Floats:
    """Each bead's probability from its log odds, by the forward-backward algorithm."""
    # The log weight of all paths up to each cell, and on from it. The last element stands for any cell outside.
    forward = np.full(len(odds) + 1, -np.inf)
    backward = np.full(len(odds) + 1, -np.inf)
    forward[0] = backward[-2] = 0.0
    for row in range(len(band.low)):
        for column in range(band.low[row], band.high[row]):
            cell = _cell(band, row, column)
            for skipped in (_cell(band, row - 1, column), _cell(band, row, column - 1)):
                forward[cell] = _log_sum(forward[cell], forward[skipped])
            for shape in range(len(shapes)):
                start = _cell(band, row - shapes[shape, 0], column - shapes[shape, 1])
                forward[cell] = _log_sum(forward[cell], forward[start] + odds[cell, shape])
    found = np.zeros(odds.shape, np.float32)
    for row in range(len(band.low) - 1, -1, -1):
        for column in range(band.high[row] - 1, band.low[row] - 1, -1):
            cell = _cell(band, row, column)
            for skipped in (_cell(band, row - 1, column), _cell(band, row, column - 1)):
                backward[skipped] = _log_sum(backward[skipped], backward[cell])
            for shape in range(len(shapes)):
                start = _cell(band, row - shapes[shape, 0], column - shapes[shape, 1])
                onward = backward[cell] + odds[cell, shape]
                backward[start] = _log_sum(backward[start], onward)
                found[cell, shape] = math.exp(forward[start] + onward - forward[-2])
    return found


def _as_texts(first: Sequence[str], second: Sequence[str]) -> tuple[Text, Text]:
    """The two versions, with one numbering of words and n-grams."""
    words, vocabulary = _incidence(sentence.split() for sentence in (*first, *second))
    grams, _ = _incidence(map(_grams, vocabulary))
    return Text(words[: len(first)], grams), Text(words[len(first) :], grams)


def _gram_weights(first: Text, second: Text) -> Floats:
    """The root of the IDF, so that a product of two vectors has plain IDF, as the n-gram cosine of news has."""
    frequencies = first.frequencies() + second.frequencies()
    weights: Floats = np.sqrt(np.log((first.size + second.size + 2) / (frequencies + 1)), dtype=np.float32)
    return weights


def _grams(word: str) -> Iterator[str]:
    padded = f" {word} "
    return (padded[start : start + size] for size in _GRAM_SIZES for start in range(len(padded) - size + 1))


def _incidence(rows: Iterable[Iterable[str]]) -> tuple[csr_array, list[str]]:
    """Which items each row has, and the item of each column."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    columns: list[int] = []
    starts = [0]
    for row in rows:
        columns += map(numbers.__getitem__, dict.fromkeys(row))
        starts.append(len(columns))
    parts = (np.ones(len(columns), np.float32), np.array(columns, np.int32), np.array(starts, np.int32))
    return csr_array(parts, (len(starts) - 1, max(len(numbers), 1))), list(numbers)
