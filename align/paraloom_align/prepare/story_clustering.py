"""From the openings of articles to stories. It needs no store.

Each article's neighbours are the articles most like it, by the TF-IDF cosine of their openings. Neighbours are then
clustered by average linkage: each round joins the groups that are each other's most similar, which gives what
joining one pair at a time would.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy import sparse

from paraloom_align.search.kernels import (
    Doubles,
    Floats,
    Ints,
    Longs,
    in_batches,
    kernel,
    offer,
    packed,
    partner_in,
    unpacked,
)
from paraloom_align.search.pool import UNKNOWN
from paraloom_align.search.similarity import PAIRS_AT_ONCE
from paraloom_align.search.vocabulary import Vocabulary
from paraloom_core.grouping import distinct

_HALF_WEIGHT_AT = 100  # words into the article
_STEM_LETTERS = 5
_HOUSE_STYLE_SHARE = 1 / 3  # of an outlet's articles
_HOUSE_STYLE_ARTICLES = 10  # and at least so many
_LEAST_COSINE = 0.1  # lower cosines count as 0

# Articles meet through their heaviest stems, so that time grows in step with their number.
_KEY_STEMS = 24  # of each article
_POSTINGS = 200  # articles that are kept for each stem
_NEIGHBOURS = 24  # of each article
_LEAST_KEY_COSINE = 0.02  # by those stems alone
_AT_ONCE = 1000

_ONE_STORY = 0.2  # the mean cosine between the articles of two groups, from which they are joined
_LARGEST_STORY = 100  # articles


class Opening(NamedTuple):
    """The first words of an article."""

    article: int
    outlet: str | None
    day: int
    is_new: bool
    words: bytes  # folded, with spaces between, in UTF-8


class Neighbours(NamedTuple):
    articles: Longs  # two ids in a row
    cosines: Doubles


def article_neighbours(openings: Sequence[Opening], days: int) -> Neighbours:
    """Find the neighbours of the new articles, among those that are undated or at most `days` away."""
    if not openings:
        return Neighbours(np.empty((0, 2), np.int64), np.empty(0))
    vectors = _vectors(openings)
    keys = _heaviest(vectors, _KEY_STEMS)
    postings = _heaviest(keys.T.tocsr(), _POSTINGS)
    day = np.array([opening.day for opening in openings])
    new = np.flatnonzero([opening.is_new for opening in openings])
    shortlists = in_batches(partial(_shortlist, keys, postings, day, days), new, _AT_ONCE)
    pairs = unpacked(distinct(shortlists))
    rows = vectors.indptr.astype(np.int64), vectors.indices.astype(np.int32, copy=False), vectors.data
    cosines = in_batches(partial(_products, *rows, vectors.shape[1]), pairs, PAIRS_AT_ONCE).round(4)
    ids = np.array([opening.article for opening in openings], np.int64)
    is_close = cosines >= _LEAST_COSINE
    return Neighbours(ids[pairs[is_close]], cosines[is_close])


@kernel
def _products(starts: Longs, columns: Ints, values: Floats, width: int, pairs: Longs) -> Doubles:
    """The dot product of each pair of rows. Pairs with the same first row should stand together."""
    products, in_first = np.zeros(len(pairs)), np.zeros(width, np.float32)
    for pair in range(len(pairs)):
        first, second, before = pairs[pair, 0], pairs[pair, 1], pairs[pair - 1, 0]
        if pair == 0 or first != before:
            for entry in range(starts[before], starts[before + 1]):
                in_first[columns[entry]] = 0
            for entry in range(starts[first], starts[first + 1]):
                in_first[columns[entry]] = values[entry]
        for entry in range(starts[second], starts[second + 1]):
            products[pair] += in_first[columns[entry]] * values[entry]
    return products


def _vectors(openings: Sequence[Opening]) -> sparse.csr_array:
    """TF-IDF vectors: a row of unit length for each article, and a column for each stem."""
    vectors = _stem_counts(openings)
    np.log1p(2 * vectors.data, out=vectors.data)
    idf = np.log((len(openings) + 1) / np.bincount(vectors.indices), dtype=np.float32)
    vectors.data *= idf[vectors.indices]
    _drop_house_style(vectors, [opening.outlet for opening in openings])
    lengths = np.sqrt(vectors.power(2).sum(axis=1))
    vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
    return vectors


def _stem_counts(openings: Sequence[Opening]) -> sparse.csr_array:
    """Count the stems of each article. A word counts for less the later it comes."""
    tokens, lengths, vocabulary = Vocabulary().number(opening.words for opening in openings)
    stems: defaultdict[str, int] = defaultdict(count().__next__)
    stem_of = np.array([stems[word[:_STEM_LETTERS]] for word in vocabulary], np.int32)
    by_position = 1 / (1 + np.arange(lengths.max(), dtype=np.float32) / _HALF_WEIGHT_AT)
    weights = np.concatenate([by_position[:length] for length in lengths])
    starts = np.cumsum([0, *lengths], dtype=np.int32)
    counts = sparse.csr_array((weights, stem_of[tokens], starts), (len(openings), len(stems) + 1))
    counts.sum_duplicates()
    return counts


def _drop_house_style(vectors: sparse.csr_array, outlets: list[str | None]) -> None:
    """Remove the stems that an outlet uses in many of its articles. Its name or sign-off tells of no event."""
    _, outlet_of, sizes = np.unique([outlet or "" for outlet in outlets], return_inverse=True, return_counts=True)
    outlet = np.repeat(outlet_of.astype(np.int32), np.diff(vectors.indptr))
    shape = (len(sizes), vectors.shape[1])
    uses = sparse.csr_array((np.ones(len(outlet), np.int32), (outlet, vectors.indices)), shape)
    least = np.maximum(_HOUSE_STYLE_SHARE * sizes, _HOUSE_STYLE_ARTICLES)
    uses.data = uses.data >= np.repeat(least, np.diff(uses.indptr))
    uses.eliminate_zeros()
    if uses.nnz:
        vectors.data[uses[outlet, vectors.indices]] = 0
        vectors.eliminate_zeros()


def _shortlist(keys: sparse.csr_array, postings: sparse.csr_array, day: Longs, days: int, articles: Longs) -> Longs:
    """Packed pairs of each of these articles with those that share most of its key stems."""
    shared = keys[articles] @ postings
    shared.data[shared.data < _LEAST_KEY_COSINE] = 0
    shared.eliminate_zeros()
    first, second = np.repeat(articles, np.diff(shared.indptr)), shared.indices
    is_near = (abs(day[first] - day[second]) <= days) | (day[first] == UNKNOWN) | (day[second] == UNKNOWN)
    shared.data[~is_near | (first == second)] = 0
    shared.eliminate_zeros()
    rows, columns = _heaviest(shared, _NEIGHBOURS).nonzero()
    return packed(np.column_stack([articles[rows], columns]))


def _heaviest(matrix: sparse.csr_array, most: int) -> sparse.csr_array:
    """The matrix with only the largest entries of each row."""
    kept, sizes = _largest(matrix.indptr.astype(np.int64), matrix.data, most)
    return sparse.csr_array((matrix.data[kept], matrix.indices[kept], np.cumsum(sizes)), matrix.shape)


@kernel
def _largest(starts: Longs, values: Floats, most: int) -> tuple[Ints, Longs]:
    """The positions of each row's largest values, and after a leading 0 how many each row has."""
    kept, sizes = np.empty(len(values), np.int32), np.zeros(len(starts), np.int64)
    best, filled = np.zeros((1, most), np.int64), 0
    for row in range(len(starts) - 1):
        least = 0.0
        for position in range(starts[row], starts[row + 1]):
            if values[position] >= least:
                least = offer(best, 0, position, values[position])
        for slot in range(most):
            if best[0, slot]:
                kept[filled] = partner_in(best[0, slot])
                filled += 1
                sizes[row + 1] += 1
                best[0, slot] = 0
    return kept[:filled], sizes


def cluster(new: Sequence[int], stored: Mapping[int, int], edges: Longs, cosines: Doubles) -> dict[int, list[int]]:
    """The new articles of each story, by its number.

    An edge is between new articles or stored stories, whose sizes are in `stored`. Two articles with no edge count as
    0 in the mean, so a story cannot grow as a chain. Stored stories keep their numbers and are never joined.
    """
    # Of two groups that are joined, the one that stands first here gives its number.
    numbers = np.array([*stored, *sorted(new)], np.int64)
    size = np.array([*stored.values(), *[1] * len(new)], np.int64)
    by_number = np.argsort(numbers)
    ends = by_number[np.searchsorted(numbers, edges, sorter=by_number)]
    group, sums = np.arange(len(numbers)), cosines
    while len(ends):
        ends, sums = _summed(ends, sums, len(numbers))
        means = sums / size[ends].prod(axis=1)
        has_new_group = ends[:, 1] >= len(stored)
        is_small_enough = size[ends].sum(axis=1) <= _LARGEST_STORY
        may_join = (means >= _ONE_STORY) & has_new_group & is_small_enough
        ranked = ends[may_join][np.argsort(-means[may_join], kind="stable")]
        first, second = _mutual_best(ranked, len(numbers)).T
        size[first] += size[second]
        joined = np.arange(len(numbers))
        joined[second] = first
        group = joined[group]
        # A group that can join none now never will, as a mean cannot rise above the largest of its parts.
        is_open = np.isin(ends, ranked).all(axis=1)
        ends, sums = joined[ends[is_open]], sums[is_open]
    new_articles, their_stories = numbers[len(stored) :], numbers[group[len(stored) :]]
    stories = defaultdict(list)
    for article, story in zip(new_articles.tolist(), their_stories.tolist(), strict=True):
        stories[story].append(article)
    return stories


def _summed(ends: Longs, values: Doubles, groups: int) -> tuple[Longs, Doubles]:
    """Sum the edges into one for each two groups, the earlier group first."""
    first, second = np.minimum(*ends.T), np.maximum(*ends.T)
    between = first != second
    edges = sparse.csr_array((values[between], (first[between], second[between])), (groups, groups)).tocoo()
    return np.column_stack(edges.coords).astype(np.int64), edges.data


def _mutual_best(ranked: Longs, groups: int) -> Longs:
    """The edges that rank first for both of their ends."""
    rank = np.arange(len(ranked))
    best = np.full(groups, len(ranked))
    np.minimum.at(best, ranked.ravel(), rank.repeat(2))
    return ranked.compress((best[ranked[:, 0]] == rank) & (best[ranked[:, 1]] == rank), axis=0)
