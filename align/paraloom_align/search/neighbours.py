"""Nearest neighbours by n-gram cosine, found through a sentence's rarest stems at a bounded cost."""

from typing import NamedTuple

import numpy as np

from paraloom_align.search.kernels import (
    STOP,
    Doubles,
    Floats,
    Ints,
    Longs,
    kernel,
    offer,
    on_each_core,
    packed,
    partner_in,
)
from paraloom_align.search.pairing_rules import ALLOWED, Bounds, rejection_by_origin, rejections
from paraloom_align.search.pool import UNKNOWN, Arrays, shared_words
from paraloom_align.search.similarity import Lists, Similarity, Space, grouped
from paraloom_core.grouping import distinct
from paraloom_core.progress import Progress

_POSTINGS_READ = 12_000  # for one sentence, so that time grows in step with the text
_AT_ONCE = 10_000


class Effort(NamedTuple):
    """How widely to search. Stems draw up a shortlist for each sentence, and n-grams choose the nearest of those."""

    nearest: int
    shortlist: int
    least_stem_cosine: float


class NeighbourSearch:
    """Finds the neighbours of sentences within their group. One whose group is UNKNOWN has none."""

    def __init__(self, similarity: Similarity, bounds: Bounds, group: Ints, effort: Effort, progress: Progress) -> None:
        self._similarity = similarity
        self._bounds = bounds
        self._effort = effort
        self._progress = progress
        self._index = _StemIndex(similarity.pool.arrays, bounds, similarity.sentences_by_stem, group)
        self.density = np.zeros(len(similarity.pool.ids))  # a searched sentence's mean cosine with its neighbours

    def nearest(self, sentences: Longs, least: float) -> Longs:
        """Packed pairs of each sentence with its nearest neighbours, if their n-gram cosine is at least `least`."""
        found = [np.empty(0, np.int64)]
        pool = self._similarity.pool.arrays
        for start in range(0, len(sentences), _AT_ONCE):
            self._progress("Finding neighbours", start, len(sentences))
            pairs = self._index.shortlist(sentences[start : start + _AT_ONCE], self._effort)
            reasons = rejections(pool, self._bounds, pairs, shared_words(pool, pairs))
            pairs = pairs[reasons == ALLOWED]
            cosine = self._similarity.ngram_cosine(pairs)
            adjusted = cosine * self._similarity.length_factor(pairs)
            nearest = _best_rows(pairs[:, 0], adjusted, self._effort.nearest)
            np.add.at(self.density, pairs[nearest, 0], adjusted[nearest] / self._effort.nearest)
            near_enough = nearest[cosine[nearest] >= least]
            found.append(packed(pairs[near_enough]))
        return np.concatenate(found)


def _best_rows(sentences: Longs, scores: Doubles, most: int) -> Longs:
    """The rows with each sentence's highest scores. The rows of one sentence stand together."""
    turn = np.cumsum(np.diff(sentences, prepend=UNKNOWN) != 0)
    order = np.lexsort((-scores, turn))
    rank = np.arange(len(sentences)) - np.searchsorted(turn, turn)
    best: Longs = order[rank < most]
    return best


class _StemIndex:
    """An inverted index: each sentence's stems from rare to common, and each stem's sentences (its postings)."""

    def __init__(self, pool: Arrays, bounds: Bounds, space: Space, group: Ints) -> None:
        self._pool, self._bounds = pool, bounds
        by_rarity = np.argsort(space.frequency, kind="stable")
        owners = np.repeat(np.arange(len(pool.length)), np.diff(pool.starts))
        in_group = group[owners] != UNKNOWN
        ranks = np.argsort(by_rarity)[space.pieces.items[pool.words[in_group]]]
        entries = distinct(owners[in_group] << 32 | ranks)
        sentences, stems = (entries >> 32).astype(np.int32), entries.astype(np.int32)
        self._idf = space.idf[by_rarity]
        norms = np.bincount(sentences, self._idf[stems], minlength=len(group))
        self._scale = (np.maximum(norms, 1) ** -0.5).astype(np.float32)
        if group.any():  # each group gets stems of its own, still in order of rarity
            keys, numbers = np.unique(stems.astype(np.int64) << 32 | group[sentences], return_inverse=True)
            stems = numbers.astype(np.int32)
            self._idf = self._idf[keys >> 32]
        self._stems, self._postings = grouped(sentences, stems), grouped(stems, sentences)

    def shortlist(self, sentences: Longs, effort: Effort) -> Longs:
        """Rows of a sentence and a partner that its origin allows, in the order of the sentences."""
        best = np.zeros((len(sentences), effort.shortlist), np.int64)
        index = (self._stems, self._postings, self._idf, self._scale, effort.least_stem_cosine)
        on_each_core(
            lambda part, parts, signal: _search(self._pool, self._bounds, *index, sentences, best, part, parts, signal)
        )
        row, slot = np.nonzero(best)
        return np.column_stack([sentences[row], partner_in(best[row, slot])])


@kernel
def _search(
    pool: Arrays,
    bounds: Bounds,
    stems: Lists,
    postings: Lists,
    idf: Floats,
    scale: Floats,
    floor: float,
    sentences: Longs,
    best: Longs,
    part: int,
    parts: int,
    signal: Longs,
) -> None:
    """Fill this thread's rows of `best` with the partners that have the highest cosine by stems, from `floor` up."""
    sums, met = np.zeros(len(scale), np.float32), np.empty(_POSTINGS_READ + 1, np.int32)
    for row in range(part * len(sentences) // parts, (part + 1) * len(sentences) // parts):
        if signal[STOP]:
            return
        sentence = sentences[row]
        budget, count = _POSTINGS_READ, 0
        for stem in stems.items[stems.starts[sentence] : stems.starts[sentence + 1]]:
            others = postings.items[postings.starts[stem] : postings.starts[stem + 1]]
            others = _nearest_in_length(others, sentence, budget)
            weight = idf[stem]
            for other in others:
                met[count] = other
                count += sums[other] == 0
                sums[other] += weight
            budget -= len(others)
        least = floor
        for other in met[:count]:
            cosine = sums[other] * scale[other] * scale[sentence]
            sums[other] = 0
            if cosine >= least and rejection_by_origin(pool, bounds, sentence, other) == ALLOWED:
                least = max(offer(best, row, other, cosine), floor)


@kernel
def _nearest_in_length(postings: Ints, sentence: int, most: int) -> Ints:
    """At most so many postings, around the sentence itself. The pool is in order of length."""
    if len(postings) <= most:
        return postings
    low, high = 0, len(postings) - most
    while low < high:
        middle = (low + high) // 2
        if postings[middle + most // 2] < sentence:
            low = middle + 1
        else:
            high = middle
    return postings[low : low + most]
