"""Which beads of an alignment become candidates: the likely ones that leave something to rate."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, SupportsFloat

import numpy as np
from scipy.ndimage import uniform_filter1d

from paraloom_align.descriptions import MOST_WORDS_A_SIDE
from paraloom_align.search.kernels import Doubles
from paraloom_align.versions.alignment import SHAPES, Alignment, align
from paraloom_core.text.sentences import ends_sentence

SURE = 0.5  # beads with a higher probability than this never overlap

_LEAST_PROBABILITY = 0.14
_FEWEST_WORDS = 3  # on both sides together
_SAME_SHARE = 0.6  # of a side's letters, from which a part of it is the same reading

_CONTEXT_SENTENCES = 11
_LEAST_CONTEXT = 0.14  # a path through two unrelated scenes finds about this much by chance
_CLEAR_COSINE = 0.3  # needs no context
_LEAST_WEIGHT = 0.01  # keeps a stretch without beads from dividing by 0


class Bead(NamedTuple):
    first: range  # one or more sentences of the first version
    second: range
    probability: float  # that they stand for each other
    cosine: float
    context: float  # the mean cosine of the beads around


def likely_beads(first: Sequence[str], second: Sequence[str]) -> list[Bead]:
    """Align two versions, and give the likeliest beads first. A sentence is its folded words, with spaces between."""
    if not (first and second):
        return []
    alignment = align(first, second)
    context = _context(alignment)
    places = np.argwhere(alignment.probabilities >= _LEAST_PROBABILITY)
    beads = (_bead(alignment, context, *place) for place in places)
    likely = (bead for bead in beads if bead.context >= _LEAST_CONTEXT or bead.cosine >= _CLEAR_COSINE)
    return sorted(likely, key=lambda bead: -bead.probability)


def worth_rating(beads: Sequence[Bead], first: Sequence[str], second: Sequence[str]) -> list[Bead]:
    """The beads whose sides differ and are of a length to rate, each wording once."""
    found: dict[tuple[str, str], Bead] = {}
    for bead, (one, other) in _distinct_readings(beads, first, second):
        shorter, longer = sorted((len(one.split()), len(other.split())))
        fits = shorter > 0 and longer <= MOST_WORDS_A_SIDE and shorter + longer >= _FEWEST_WORDS
        if fits and one.replace(" ", "") != other.replace(" ", ""):
            found.setdefault((one, other), bead)
    return list(found.values())


def runs_together(texts: Sequence[str], side: range) -> bool:
    """Whether joining these sentences would run a line without a stop, such as a song's or a sign's, into speech."""
    own = texts[side.start : side.stop]
    lacks_stop = any(before[-1].isalpha() and after[0].isupper() for before, after in pairwise(own))
    return lacks_stop and ends_sentence(own[-1])


def words_of(sentences: Sequence[str], side: range) -> str:
    return " ".join(sentences[side.start : side.stop])


def rounded(measure: SupportsFloat) -> float:
    """A probability or a cosine as it is stored. Its last digits differ between computers."""
    return min(round(float(measure), 4), 1.0)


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
    return Bead(range(row - size1, row), range(column - size2, column), *map(rounded, measures))


def _distinct_readings(
    beads: Sequence[Bead], first: Sequence[str], second: Sequence[str]
) -> Iterator[tuple[Bead, tuple[str, str]]]:
    """Each bead with its words, unless it only adds a short line to a likelier one, or lacks one."""
    kept: defaultdict[int, list[tuple[str, str]]] = defaultdict(list)
    for bead in beads:
        own = words_of(first, bead.first), words_of(second, bead.second)
        likelier = (other for row in bead.first for other in kept[row])
        if not any(all(map(_is_much_the_same, own, other)) for other in likelier):
            for row in bead.first:
                kept[row].append(own)
            yield bead, own


def _is_much_the_same(first: str, second: str) -> bool:
    shorter, longer = sorted((first, second), key=len)
    return shorter in longer and len(shorter) >= _SAME_SHARE * len(longer)
