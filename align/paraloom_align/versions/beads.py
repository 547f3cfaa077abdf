"""Which beads of an alignment become candidates: the likely ones, and as negatives, lookalikes that stand nearby."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from paraloom_align.descriptions import BEADS_A_NEGATIVE, MOST_WORDS_A_SIDE
from paraloom_align.search.kernels import Doubles
from paraloom_align.versions.alignment import SHAPES, Alignment, align

_LEAST_PROBABILITY = 0.2
_FEWEST_WORDS = 3  # on both sides together
_SAME_SHARE = 0.6  # of a side's letters, from which a part of it is the same reading

_CONTEXT_SENTENCES = 11
_LEAST_CONTEXT = 0.14  # a path through two unrelated scenes finds about this much by chance
_CLEAR_COSINE = 0.3  # needs no context

_NEARBY = 4  # sentences
_FEWEST_NEGATIVE_WORDS = 4
_LEAST_WEIGHT = 0.01  # keeps a stretch without beads from dividing by 0


class Bead(NamedTuple):
    first: range  # one sentence of the first version, or two in a row
    second: range
    probability: float  # that they stand for each other
    cosine: float
    context: float  # the mean cosine of the beads around


class Beads(NamedTuple):
    aligned: list[Bead]
    nearby: list[Bead]
    matched: int  # sentences of the first version that have a counterpart, be it in the same words


def find_beads(first: Sequence[str], second: Sequence[str]) -> Beads:
    """Align two versions, and choose the beads to rate. A sentence is its folded words, with spaces between."""
    if not (first and second):
        return Beads([], [], 0)
    alignment = align(first, second)
    context = _context(alignment)
    likely = [
        bead
        for bead in _likeliest_first(alignment, context)
        if bead.context >= _LEAST_CONTEXT or bead.cosine >= _CLEAR_COSINE
    ]
    texts = _Texts(first, second)
    aligned = [bead for bead in _distinct_readings(likely, texts) if texts.admit(bead, fewest_words=1)]
    lookalikes = (bead for bead in _nearby(alignment, context, likely) if texts.admit(bead, _FEWEST_NEGATIVE_WORDS))
    nearby = list(islice(lookalikes, math.ceil(len(aligned) / BEADS_A_NEGATIVE)))
    return Beads(aligned, nearby, len({row for bead in likely for row in bead.first}))


class _Texts:
    """The words of beads, and which of them have been admitted."""

    def __init__(self, first: Sequence[str], second: Sequence[str]) -> None:
        self._first = first
        self._second = second
        self._admitted: set[tuple[str, str]] = set()

    def of(self, bead: Bead) -> tuple[str, str]:
        return " ".join(self._first[row] for row in bead.first), " ".join(self._second[row] for row in bead.second)

    def admit(self, bead: Bead, fewest_words: int) -> bool:
        """Whether there is something to rate. True at most once for the same words."""
        first, second = texts = self.of(bead)
        shorter, longer = sorted(len(text.split()) for text in texts)
        fits = shorter >= fewest_words and longer <= MOST_WORDS_A_SIDE and shorter + longer >= _FEWEST_WORDS
        if not fits or first.replace(" ", "") == second.replace(" ", "") or texts in self._admitted:
            return False
        self._admitted.add(texts)
        return True


def _context(alignment: Alignment) -> Doubles:
    """For each row, the mean cosine of the beads before it or of those after it, whichever is lower."""
    weights = alignment.probabilities.sum(axis=1)
    cosines = (alignment.probabilities * alignment.cosines).sum(axis=1)
    means = []
    for origin in (-(_CONTEXT_SENTENCES // 2), _CONTEXT_SENTENCES // 2):
        total, size = (
            uniform_filter1d(np.bincount(alignment.rows, values), _CONTEXT_SENTENCES, origin=origin)
            for values in (cosines, weights)
        )
        means.append(total / np.maximum(size, _LEAST_WEIGHT))
    found: Doubles = np.minimum(*means)
    return found


def _bead(alignment: Alignment, context: Doubles, cell: int, shape: int) -> Bead:
    row, column = int(alignment.rows[cell]), int(alignment.columns[cell])
    size1, size2 = SHAPES[shape].tolist()
    measures = (alignment.probabilities[cell, shape], alignment.cosines[cell, shape], context[row])
    probability, cosine, around = (min(round(float(value), 4), 1.0) for value in measures)
    return Bead(range(row - size1, row), range(column - size2, column), probability, cosine, around)


def _likeliest_first(alignment: Alignment, context: Doubles) -> list[Bead]:
    places = np.argwhere(alignment.probabilities >= _LEAST_PROBABILITY)
    return sorted((_bead(alignment, context, *place) for place in places), key=lambda bead: -bead.probability)


def _distinct_readings(beads: list[Bead], texts: _Texts) -> Iterator[Bead]:
    """Leave out each bead that only adds a short line to a likelier one, or lacks one."""
    kept: defaultdict[int, list[tuple[str, str]]] = defaultdict(list)
    for bead in beads:
        own = texts.of(bead)
        likelier = (other for row in bead.first for other in kept[row])
        if not any(all(map(_is_much_the_same, own, other)) for other in likelier):
            for row in bead.first:
                kept[row].append(own)
            yield bead


def _is_much_the_same(first: str, second: str) -> bool:
    shorter, longer = sorted((first, second), key=len)
    return shorter in longer and len(shorter) >= _SAME_SHARE * len(longer)


def _nearby(alignment: Alignment, context: Doubles, likely: list[Bead]) -> Iterator[Bead]:
    """Each sentence with the most alike of those near its counterpart. The highest cosines come first."""
    low = np.full(len(context), np.inf)
    high = np.full(len(context), -np.inf)
    for bead in likely:
        for row in bead.first:
            low[row + 1] = min(low[row + 1], bead.second.start + 1)
            high[row + 1] = max(high[row + 1], bead.second.stop)
    distance = np.maximum(low[alignment.rows] - alignment.columns, alignment.columns - high[alignment.rows])
    cells = np.flatnonzero((distance >= 1) & (distance <= _NEARBY) & (alignment.columns > 0))
    cells = cells[np.argsort(-alignment.cosines[cells, 0], kind="stable")]
    used_rows, used_columns = set(), set()
    for cell in cells.tolist():
        row, column = int(alignment.rows[cell]), int(alignment.columns[cell])
        if row not in used_rows and column not in used_columns:
            used_rows.add(row)
            # With the row's counterpart, or else the same two lines would pair again the other way round.
            used_columns.update([column, *range(int(low[row]), int(high[row]) + 1)])
            yield _bead(alignment, context, cell, 0)
