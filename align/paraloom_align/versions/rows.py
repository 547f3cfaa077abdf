"""Pairing two versions whose rows, such as verses, have references.

Rows with the same reference are a pair. The aligner gets only what the references leave open: the rows between two
such pairs, stretches in which the versions are numbered differently, and the sentences of a row too long to rate.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_dilation, binary_opening, uniform_filter1d

from paraloom_align.descriptions import MOST_WORDS_A_SIDE
from paraloom_align.search.kernels import Doubles, Flags
from paraloom_align.versions.alignment import unit_vectors
from paraloom_align.versions.beads import SURE, Bead, likely_beads, rounded, words_of

# Whether the references hold is told by setting each row against the counterparts of its neighbours.
_SHIFTS = (-2, -1, 1, 2)
_SHIFTED_ROWS = 3  # in a row that all fit better with one shift, to show that the numbering is off
_FEWEST_TO_JUDGE = 8  # rows
_ROWS_AROUND = 15
_LEAST_BEST_SHARE = 0.4  # of the rows, that fit best unshifted; by chance one in five does


class Row(NamedTuple):
    reference: str | None
    sentences: range


def row_beads(first: Sequence[str], second: Sequence[str], rows1: Sequence[Row], rows2: Sequence[Row]) -> list[Bead]:
    """The beads of two versions with these rows. A sentence is its folded words, with spaces between."""
    words1 = [words_of(first, row.sentences) for row in rows1]
    words2 = [words_of(second, row.sentences) for row in rows2]
    of_rows = _confirmed(_same_references(rows1, rows2), words1, words2)
    for gap1, gap2 in _gaps(of_rows, len(rows1), len(rows2)):
        of_rows += _aligned_within(words1, words2, gap1, gap2)
    beads = []
    for bead in of_rows:
        side1, side2 = _sentences(rows1, bead.first), _sentences(rows2, bead.second)
        longer = max(len(words_of(first, side1).split()), len(words_of(second, side2).split()))
        if longer > MOST_WORDS_A_SIDE:
            beads += _aligned_within(first, second, side1, side2)
        else:
            beads.append(bead._replace(first=side1, second=side2))
    return beads


def _same_references(rows1: Sequence[Row], rows2: Sequence[Row]) -> list[tuple[int, int]]:
    """The rows with the same reference. If there are none, one file may lack the book or chapter that the other has."""
    for start in ("", " ", ":"):
        places1, places2 = _by_reference(rows1, start), _by_reference(rows2, start)
        if same := [(place, places2[key]) for key, place in places1.items() if key in places2]:
            return same
    return []


def _by_reference(rows: Sequence[Row], start: str) -> dict[str, int]:
    """Each row by what follows the last `start` in its reference. Empty unless that tells the rows apart."""
    references = {place: row.reference.casefold() for place, row in enumerate(rows) if row.reference}
    places = {own.rpartition(start)[2] if start else own: place for place, own in references.items()}
    return places if len(places) == len(references) else {}


def _confirmed(same: Sequence[tuple[int, int]], words1: Sequence[str], words2: Sequence[str]) -> list[Bead]:
    """A bead for each two rows with the same reference, unless their words show that the numbering differs."""
    if not same:
        return []
    vectors1, vectors2 = unit_vectors([words1[row] for row, _ in same], [words2[row] for _, row in same])
    places = np.arange(len(same))
    own, *shifted = ((vectors1 * vectors2[np.roll(places, shift)]).sum(axis=1) for shift in (0, *_SHIFTS))
    context = uniform_filter1d(own, _ROWS_AROUND)
    return [
        Bead(range(row1, row1 + 1), range(row2, row2 + 1), 1.0, rounded(cosine), rounded(around))
        for (row1, row2), cosine, around, holds in zip(same, own, context, _hold(own, shifted), strict=True)
        if holds
    ]


def _hold(own: Doubles, shifted: Sequence[Doubles]) -> Flags:
    """For each row, whether its reference holds, by its cosine with its counterpart and with those of others."""
    is_beaten = np.array(shifted) > own
    is_shifted = binary_opening(is_beaten, np.ones((1, _SHIFTED_ROWS))).any(axis=0)
    holds: Flags = ~binary_dilation(is_shifted, iterations=max(_SHIFTS))  # its last rows have none to be beaten by
    if len(own) >= _FEWEST_TO_JUDGE:
        is_best = ~is_beaten.any(axis=0)
        share_around = uniform_filter1d(is_best.astype(float), _ROWS_AROUND)
        holds &= np.minimum(share_around, is_best.mean()) >= _LEAST_BEST_SHARE
    return holds


def _gaps(paired: Sequence[Bead], size1: int, size2: int) -> Iterator[tuple[range, range]]:
    """The stretches of unpaired rows that follow the same pair in both versions, or that open both."""
    after1 = _unpaired([bead.first.start for bead in paired], size1)
    after2 = _unpaired([bead.second.start for bead in paired], size2)
    for pair, rows1 in after1.items():
        if rows2 := after2.get(pair):
            yield range(rows1[0], rows1[-1] + 1), range(rows2[0], rows2[-1] + 1)


def _unpaired(paired: Sequence[int], size: int) -> dict[int, list[int]]:
    """The rows that are not paired, by the number of the pair before them."""
    numbers = {row: number for number, row in enumerate(paired)}
    found = defaultdict(list)
    last = -1
    for row in range(size):
        if row in numbers:
            last = numbers[row]
        else:
            found[last].append(row)
    return found


def _aligned_within(first: Sequence[str], second: Sequence[str], part1: range, part2: range) -> list[Bead]:
    """The sure beads between a part of each version."""
    beads = likely_beads(first[part1.start : part1.stop], second[part2.start : part2.stop])
    return [
        bead._replace(
            first=part1[bead.first.start : bead.first.stop], second=part2[bead.second.start : bead.second.stop]
        )
        for bead in beads
        if bead.probability > SURE
    ]


def _sentences(rows: Sequence[Row], side: range) -> range:
    return range(rows[side[0]].sentences.start, rows[side[-1]].sentences.stop)
