"""True negatives: one version of a place in the text, with the other version of another place that looks alike.

The best negatives share details, which are rare n-grams such as those of a name, and stand in one scene.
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

_PARALLEL_COSINE = 0.46  # of two places within one version
_LARGEST_GROUP = 0.1  # of all places, in sets that are linked
_RARE_SHARE = 0.015  # of all sides, at most, have an n-gram that is a detail
_RARE_SIDES = (6, 200)  # the least and the most that this share is taken to be
_SAME_SCENE = 0.1  # is added to the shared detail of two places side by side
_SCENE = 6  # places, over which that falls to about a third
_SOME_DETAIL = 0.03  # without which being near counts for nothing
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
    shared_detail: float


def find_lookalikes(places: Sequence[Place], linked: Iterable[tuple[int, int]]) -> list[Lookalike]:
    """The best first, each place in one at most.

    The places are in reading order. `linked` has the sets that earlier negatives link.
    """
    search = _Search(places)
    groups = _Groups(places, linked)
    if groups.may_grow:
        for each in search.among(np.arange(len(places))):
            groups.link_if_small(places[each.first].story, places[each.second].story)
    found = [each for members in groups.members() for each in search.among(members)]
    used: set[int] = set()
    kept = []
    for each in sorted(found, key=lambda each: -each.shared_detail):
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
        self._whole = unit_vectors([each.first for each in places], [each.second for each in places])
        self._details = _details(self._whole)
        self._is_new = np.array([place.is_new for place in places])

    def among(self, members: Longs) -> list[Lookalike]:
        """The lookalikes among these places, the best first."""
        firsts, seconds = self._partners(members)
        cosines, *within = _across_and_within(self._whole, firsts, seconds)
        across, *details_within = _across_and_within(self._details, firsts, seconds)
        details = (across + np.mean(details_within, axis=0)) / 2  # across alone, it is often a word in two senses
        details += _SAME_SCENE * np.exp(-abs(firsts - seconds) / _SCENE) * (details > _SOME_DETAIL)
        kept = (np.max([cosines, *within], axis=0) < _PARALLEL_COSINE) & (across > 0)
        measures = (map(rounded, each[kept]) for each in (cosines, details))
        found = map(Lookalike, firsts[kept].tolist(), seconds[kept].tolist(), *measures)
        return sorted(found, key=lambda each: -each.shared_detail)

    def _partners(self, members: Longs) -> tuple[Longs, Longs]:
        """Each new place, with the few others whose second side has most of its first side's details."""
        first, second = self._details
        by_gram = second[members].T.tocsr()
        new = np.flatnonzero(self._is_new[members])
        tried = min(_TRIED, len(members) - 1)
        step = max(_CELLS_AT_ONCE // len(members), 1)
        partners = np.zeros((len(new), tried), np.int64)
        for start in range(0, len(new), step):
            block = new[start : start + step]
            scores = (first[members[block]] @ by_gram).toarray()
            rows = np.arange(len(block))
            scores[rows, block] = -1
            for rank in range(tried):
                best = partners[start : start + step, rank] = scores.argmax(axis=1)
                scores[rows, best] = -1
        return members[np.repeat(new, tried)], members[partners.ravel()]


def _details(versions: Sequence[csr_array]) -> list[csr_array]:
    """The vectors of the rare n-grams alone. Each is damped by a usual length, so one short word makes no match."""
    sides = sum(version.shape[0] for version in versions)
    frequencies = sum(np.bincount(version.indices, minlength=version.shape[1]) for version in versions)
    is_rare = frequencies <= np.clip(_RARE_SHARE * sides, *_RARE_SIDES)
    weights = (is_rare * np.sqrt(np.log1p(sides / np.maximum(frequencies, 1)))).astype(np.float32)
    found = []
    for version in versions:
        vectors = csr_array((weights[version.indices], version.indices, version.indptr), version.shape, copy=True)
        vectors.eliminate_zeros()
        squares = vectors.power(2).sum(axis=1)
        vectors.data /= np.repeat(np.sqrt(squares + np.median(squares)), np.diff(vectors.indptr))
        found.append(vectors)
    return found


def _across_and_within(versions: Sequence[csr_array], firsts: Longs, seconds: Longs) -> Doubles:
    """Three rows of cosines between places: from the first version to the second, and within each."""
    first, second = versions
    found = np.zeros((3, len(firsts)))
    for start in range(0, len(firsts), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        for row, (one, other) in enumerate([(first, second), (first, first), (second, second)]):
            found[row, part] = (one[firsts[part]] * other[seconds[part]]).sum(axis=1)
    return found
