"""Sentences as arrays of numbered words, which is what the kernels take."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from paraloom_align.search.kernels import Doubles, Flags, Ints, Longs, kernel
from paraloom_align.search.vocabulary import Vocabulary

UNKNOWN = -1  # for an outlet, a day or a story


class Sentence(NamedTuple):
    id: int
    words: str  # folded, with spaces between
    article: int
    outlet: str | None = None
    day: int = UNKNOWN
    is_new: bool = True
    template_key: int = 0
    shows_names: bool = True
    story: int = UNKNOWN


class Arrays(NamedTuple):
    """Sentence i has the distinct words `words[starts[i]:starts[i + 1]]`, in rising order.

    Words are numbered from rare to common, content words before stop words. Sentences are in order of length.
    """

    starts: Longs
    words: Ints
    content_words: int  # words numbered below this are content words
    length: Ints
    article: Ints
    outlet: Ints
    day: Ints
    is_new: Flags
    template_key: Longs
    shows_names: Flags
    story: Ints


@dataclass(frozen=True)
class Pool:
    """Sentences that may pair. The kernels know each by its index here, and `ids` has its id in the store."""

    ids: Longs
    arrays: Arrays
    vocabulary: list[str]


def make_pool(sentences: Iterable[Sentence], stop_words: Collection[str]) -> Pool:
    """Make a pool of sentences that are given one by one."""
    outlets: defaultdict[str | None, int] = defaultdict(count().__next__, {None: UNKNOWN})
    facts, texts = array("q"), []
    for id_, words, article, outlet, *others in sentences:
        facts.extend((id_, article, outlets[outlet], *others))
        texts.append(words.encode())
    table = np.frombuffer(facts, np.int64).reshape(-1, len(Sentence._fields) - 1)
    return pool_of(list(table.T), texts, stop_words)


def pool_of(columns: list[Longs], texts: Iterable[bytes], stop_words: Collection[str]) -> Pool:
    """Make a pool from a column for each of a `Sentence`'s fields but its words, with the outlet numbered."""
    written, lengths, vocabulary = Vocabulary().number(texts)
    order = np.lexsort((columns[0], lengths))
    length = lengths[order]
    ids, article_ids, outlet_ids, days, new, templates, names, stories = (column[order] for column in columns)

    is_stop = np.fromiter((word in stop_words for word in vocabulary), bool, len(vocabulary))
    by_rarity = np.lexsort((np.bincount(written, minlength=len(vocabulary)), is_stop))
    rank = np.argsort(by_rarity).astype(np.int32)
    starts, distinct = distinct_words(written, lengths.cumsum()[order], length, rank)
    arrays = Arrays(
        starts,
        distinct,
        int((~is_stop).sum()),
        length.astype(np.int32),
        article_ids.astype(np.int32),
        outlet_ids.astype(np.int32),
        days.astype(np.int32),
        new.astype(bool),
        templates,
        names.astype(bool),
        stories.astype(np.int32),
    )
    return Pool(ids, arrays, [vocabulary[word] for word in by_rarity.tolist()])


@kernel
def distinct_words(written: Ints, ends: Longs, length: Longs, rank: Ints) -> tuple[Longs, Ints]:
    """The `starts` and `words` of Arrays: the ranks of each sentence's distinct words, sorted by insertion."""
    starts = np.zeros(len(ends) + 1, np.int64)
    words = np.empty(len(written), np.int32)
    last_seen_in = np.full(len(rank), -1, np.int32)
    filled = 0
    for sentence in range(len(ends)):
        for token in range(ends[sentence] - length[sentence], ends[sentence]):
            word = rank[written[token]]
            if last_seen_in[word] == sentence:
                continue
            last_seen_in[word] = sentence
            index = filled
            while index > starts[sentence] and words[index - 1] > word:
                words[index] = words[index - 1]
                index -= 1
            words[index] = word
            filled += 1
        starts[sentence + 1] = filled
    return starts, words[:filled]


@kernel
def shared_words(pool: Arrays, pairs: Longs) -> Ints:
    """How many distinct words each pair has in common."""
    counts = np.zeros(len(pairs), np.int32)
    for row in range(len(pairs)):
        i, j = pairs[row, 0], pairs[row, 1]
        a, b = pool.starts[i], pool.starts[j]
        while a < pool.starts[i + 1] and b < pool.starts[j + 1]:
            first, second = pool.words[a], pool.words[b]
            counts[row] += first == second
            a += first <= second
            b += second <= first
    return counts


def word_overlap(pool: Arrays, pairs: Longs, shared: Ints) -> Doubles:
    """The Jaccard similarity of each pair's distinct words, given how many they share."""
    sizes = np.diff(pool.starts)[pairs]
    overlap: Doubles = shared / (sizes.sum(axis=1) - shared)
    return overlap
