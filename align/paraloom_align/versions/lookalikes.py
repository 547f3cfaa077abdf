"""True negatives: one version of a place in the text, with the other version of another place that looks alike.

Two places that are alike within a version are a refrain or parallel passages. They say the same, and are passed over.
A negative may link two sets, which must then share a split. So only small groups of sets are linked.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import csr_array

from paraloom_align.search.kernels import Doubles, Longs
from paraloom_align.versions.alignment import unit_vectors
from paraloom_align.versions.beads import rounded

_PARALLEL_COSINE = 0.5  # of two places within one version
_LARGEST_GROUP = 0.1  # of all places, in sets that are linked
_RARE = 40  # places that have an n-gram, at most, if the search goes by it
_TRIED = 3  # partners for each place
_CELLS_AT_ONCE = 2_000_000
_PAIRS_AT_ONCE = 5000


class Place(NamedTuple):
    """Two sides that stand for each other, as folded words with spaces between."""

    first: str
    second: str
    story: int  # its set
    is_new: bool  # only such a place is given a lookalike


class Lookalike(NamedTuple):
    first: int  # the place whose first side it has
    second: int
    cosine: float
    context: float  # the mean cosine of the two places within a version, which shows that they share more than a word

    @property
    def likeness(self) -> float:
        return self.cosine + self.context


def find_lookalikes(places: Sequence[Place], linked: Iterable[tuple[int, int]]) -> list[Lookalike]:
    """The most alike first, each place in one at most. `linked` has the sets that earlier negatives link."""
    search = _Search(places)
    groups = _Groups(places, linked)
    if groups.may_grow:
        for each in search.among(np.arange(len(places))):
            groups.link_if_small(places[each.first].story, places[each.second].story)
    found = [each for members in groups.members() for each in search.among(members)]
    used: set[int] = set()
    kept = []
    for each in sorted(found, key=lambda each: -each.likeness):
        if used.isdisjoint((each.first, each.second)):
            used.update((each.first, each.second))
            kept.append(each)
    return kept


class _Groups:
    """The sets, in groups within which negatives are drawn."""

    def __init__(self, places: Sequence[Place], linked: Iterable[tuple[int, int]]) -> None:
        self._stories = [place.story for place in places]
        self._sizes = Counter(self._stories)
        self._most = _LARGEST_GROUP * len(places)
        self._sets = DisjointSet(self._sizes)
        for first, second in linked:
            self._sets.add(first)
            self._sets.add(second)
            self._link(first, second)
        self.may_grow = len(self._sizes) > 1 and sum(sorted(self._sizes.values())[:2]) <= self._most

    def link_if_small(self, first: int, second: int) -> None:
        if self._sizes[self._sets[first]] + self._sizes[self._sets[second]] <= self._most:
            self._link(first, second)

    def _link(self, first: int, second: int) -> None:
        size = self._sizes[self._sets[first]] + self._sizes[self._sets[second]]
        if self._sets.merge(first, second):
            self._sizes[self._sets[first]] = size

    def members(self) -> Iterator[Longs]:
        """The places in each group."""
        found = defaultdict(list)
        for place, story in enumerate(self._stories):
            found[self._sets[story]].append(place)
        return map(np.array, found.values())


class _Search:
    """Seeks partners by their rare n-grams, which is quick, and then measures the best few in full."""

    def __init__(self, places: Sequence[Place]) -> None:
        self._first, self._second = unit_vectors([each.first for each in places], [each.second for each in places])
        self._is_new = np.array([place.is_new for place in places])

    def among(self, members: Longs) -> list[Lookalike]:
        """The lookalikes among these places, the most alike first."""
        firsts, seconds = self._partners(members)
        cosines = _cosines(self._first, firsts, self._second, seconds)
        within = np.array([_cosines(version, firsts, version, seconds) for version in (self._first, self._second)])
        kept = (np.maximum(within.max(axis=0), cosines) < _PARALLEL_COSINE) & (cosines > 0)
        measures = (map(rounded, each[kept]) for each in (cosines, within.mean(axis=0)))
        columns = (firsts[kept].tolist(), seconds[kept].tolist(), *measures)
        return sorted(map(Lookalike, *columns), key=lambda each: -each.likeness)

    def _partners(self, members: Longs) -> tuple[Longs, Longs]:
        """Each new place, with the few others whose second side has most of its first side's rare n-grams."""
        by_gram = self._second[members].T.tocsr()
        frequencies = np.diff(by_gram.indptr)
        by_gram.data[np.repeat(frequencies > _RARE, frequencies)] = 0
        by_gram.eliminate_zeros()
        new = np.flatnonzero(self._is_new[members])
        tried = min(_TRIED, len(members) - 1)
        step = max(_CELLS_AT_ONCE // len(members), 1)
        partners = np.zeros((len(new), tried), np.int64)
        for start in range(0, len(new), step):
            block = new[start : start + step]
            scores = (self._first[members[block]] @ by_gram).toarray()
            rows = np.arange(len(block))
            scores[rows, block] = -1
            for rank in range(tried):
                best = partners[start : start + step, rank] = scores.argmax(axis=1)
                scores[rows, best] = -1
        return members[np.repeat(new, tried)], members[partners.ravel()]


def _cosines(vectors1: csr_array, rows1: Longs, vectors2: csr_array, rows2: Longs) -> Doubles:
    found = np.zeros(len(rows1))
    for start in range(0, len(rows1), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        found[part] = (vectors1[rows1[part]] * vectors2[rows2[part]]).sum(axis=1)
    return found
