"""Nearest neighbours by n-gram cosine, found through a sentence's rarest stems at a bounded cost."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from paraloom_align.search.kernels import Doubles, Floats, Ints, Longs, in_batches, kernel, offer, packed, partner_in
from paraloom_align.search.pairing_rules import ALLOWED, Bounds, rejection_by_origin, rejections
from paraloom_align.search.pool import UNKNOWN, Arrays, distinct_words, shared_words
from paraloom_align.search.similarity import PAIRS_AT_ONCE, Lists, Similarity, Space, grouped
from paraloom_core.concurrency import in_threads
from paraloom_core.progress import Progress

_POSTINGS_READ = 12_000  # for one sentence, so that time grows in step with the text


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
        index = partial(_StemIndex, similarity.pool.arrays, bounds, similarity.sentences_by_stem, group)
        jobs: list[Callable[[], Any]] = [index, similarity.prepare]
        self._index: _StemIndex = in_threads(jobs, lambda done: None)[0]
        self.density = np.zeros(len(similarity.pool.ids))  # a searched sentence's mean cosine with its neighbours

    def nearest(self, sentences: Longs, least: float) -> Longs:
        """Packed pairs of each sentence with its nearest neighbours, if their n-gram cosine is at least `least`."""
        return in_batches(
            partial(self._nearest, least),
            sentences,
            PAIRS_AT_ONCE // self._effort.shortlist,
            lambda done: self._progress("Finding neighbours", done, len(sentences)),
        )

    def _nearest(self, least: float, sentences: Longs) -> Longs:
        pool = self._similarity.pool.arrays
        pairs = self._index.shortlist(sentences, self._effort)
        reasons = rejections(pool, self._bounds, pairs, shared_words(pool, pairs))
        pairs = pairs[reasons == ALLOWED]
        cosine = self._similarity.ngram_cosine(pairs)
        adjusted = cosine * self._similarity.length_factor(pairs)
        nearest = _best_rows(pairs[:, 0], adjusted, self._effort.nearest)
        np.add.at(self.density, pairs[nearest, 0], adjusted[nearest] / self._effort.nearest)
        near_enough = nearest[cosine[nearest] >= least]
        return packed(pairs[near_enough])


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
        rank = np.argsort(by_rarity).astype(np.int32)[space.pieces.items]  # of each word's stem
        members = np.flatnonzero(group != UNKNOWN)
        members = members[np.argsort(group[members], kind="stable")]
        starts, stems = distinct_words(pool.words, pool.starts[members + 1], np.diff(pool.starts)[members], rank)
        sentences = np.repeat(members.astype(np.int32), np.diff(starts))
        idf = space.idf[by_rarity]
        norms = np.bincount(sentences, idf[stems], minlength=len(group))
        self._scale = (np.maximum(norms, 1) ** -0.5).astype(np.float32)

        # Each group gets stems of its own, still in order of rarity: a stem's postings are cut where the group changes.
        starts, sentences = grouped(stems, sentences)
        is_cut = np.diff(group[sentences], prepend=UNKNOWN, append=UNKNOWN) != 0
        is_cut[starts] = True
        self._postings = Lists(np.flatnonzero(is_cut), sentences)
        self._stems = grouped(sentences, np.cumsum(is_cut[:-1], dtype=np.int32) - 1)
        self._idf = np.repeat(idf[: len(starts) - 1], np.diff(starts))[is_cut[:-1]]

    def shortlist(self, sentences: Longs, effort: Effort) -> Longs:
        """Rows of a sentence and a partner that its origin allows, in the order of the sentences."""
        best = np.zeros((len(sentences), effort.shortlist), np.int64)
        index = (self._stems, self._postings, self._idf, self._scale, effort.least_stem_cosine)
        _search(self._pool, self._bounds, *index, sentences, best)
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
) -> None:
    """Fill each sentence's row of `best` with the partners that have the highest cosine by stems, from `floor` up."""
    sums, met = np.zeros(len(scale), np.float32), np.empty(_POSTINGS_READ + 1, np.int32)
    for row in range(len(sentences)):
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
