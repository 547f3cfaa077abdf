"""How the project's own text uses its words. This is all that the filters and the estimate know of the language."""

import itertools
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from paraloom_core.store.queries import count, rows_with
from paraloom_core.store.schema import articles, sentences
from paraloom_core.store.stored_texts import story_of

SAMPLE_SENTENCES = 70_000
_HEAD_SENTENCES = 3  # a title, perhaps a date, and the lead
_NEARLY_ALL = 0.75
_FEWEST_USES = 3  # from which a share says anything
_OWN_USES = 2  # of a bigram, that may be the very pair that is weighed
_UNKNOWN_BURSTINESS = 0.5


class WordStatistics:
    def __init__(self, rows: Iterable[tuple[int, int, str]]) -> None:
        """Count the words. A row is a sentence, in reading order: its story, its article and its spaced words."""
        ids: defaultdict[str, int] = defaultdict(itertools.count().__next__)
        tokens: list[int] = []
        starts, stories, article_ids = [0], [], []
        for story, article, words in rows:
            if words:
                tokens += map(ids.__getitem__, words.split())
                starts.append(len(tokens))
                stories.append(story)
                article_ids.append(article)
        self._ids = dict(ids)
        self._stories = np.array(stories, np.int64)
        self._size = len(stories)
        words_in_order = np.array(tokens, np.int64)
        begins = np.array(starts[:-1], np.int64)
        ends = np.array(starts[1:], np.int64) - 1  # the position of each sentence's last word

        by_sentence = csr_array((np.ones(len(tokens), bool), words_in_order, starts), (self._size, len(ids)))
        self._index = by_sentence.T.tocsr()  # a row for each word, and a column for each sentence that has it
        self._index.sum_duplicates()
        self._frequency: list[int] = np.diff(self._index.indptr).tolist()
        # Inverse document frequency, scaled so that projects of any size compare. An unknown word has 1.
        scale = math.log(self._size + 2)
        self._rarities = [1 - math.log(frequency + 1) / scale for frequency in self._frequency]
        self._final: list[int] = np.bincount(words_in_order[ends], minlength=len(ids)).tolist()
        self._bigrams = _recurring_bigrams(words_in_order, ends, len(ids))

        _, firsts, article_of = np.unique(np.array(article_ids, np.int64), return_index=True, return_inverse=True)
        self._burstiness = self._burstiness_in(article_of, len(firsts))
        self._is_at_head = np.arange(self._size) - firsts[article_of] < _HEAD_SENTENCES
        first_two = np.column_stack([begins, np.minimum(begins + 1, ends)])
        self._openings = words_in_order[first_two]
        is_alone = np.bincount(article_of)[article_of] == 1
        self._openings[is_alone] = -1  # a lone sentence is at no article's head

    def weights(self, words: Sequence[str]) -> list[float]:
        """How much each word tells, from 0 to 1: its rarity, less as far as the word before gives it away.

        So a long title or a set phrase counts about as much as one word.
        """
        ids = list(map(self._ids.get, words))
        weights = list(map(self._rarity, ids))
        for position, (before, id_) in enumerate(itertools.pairwise(ids), 1):
            if before is None or id_ is None:
                continue
            if times := self._bigrams.get(before * len(self._ids) + id_):
                predictability = (times - _OWN_USES) / self._frequency[before]
                weights[position] *= max(1 - predictability, 0)
        return weights

    def topicality(self, words: Collection[str]) -> float:
        """How far the words name a topic: the sum of their rarity times their burstiness.

        A word is bursty if an article that has it tends to have it again, as with names and unlike "comment".
        """
        ids = [self._ids.get(word) for word in sorted(words)]
        return sum(self._rarity(id_) * (_UNKNOWN_BURSTINESS if id_ is None else self._burstiness[id_]) for id_ in ids)

    def opens_articles(self, first: str, second: str) -> bool:
        """Whether sentences that begin with these two words hardly occur but at the head of an article."""
        if first not in self._ids or second not in self._ids:
            return False
        begins_so = (self._openings == (self._ids[first], self._ids[second])).all(axis=1)
        at_head = self._is_at_head[begins_so]
        return bool(at_head.sum() >= max(_FEWEST_USES, _NEARLY_ALL * len(at_head)))

    def ends_sentences(self, word: str) -> bool:
        """Whether the word mostly stands last, as the verbs of some languages do."""
        id_ = self._ids.get(word)
        return id_ is not None and self._final[id_] >= max(_FEWEST_USES, self._frequency[id_] / 2)

    def stories_with(self, words: Collection[str], share: float) -> set[int]:
        """The stories in which one sentence has this share of the words, counted by their rarity."""
        ids = [self._ids.get(word) for word in sorted(words)]
        found = np.zeros(self._size, np.float32)
        for id_ in ids:
            if id_ is not None:
                with_word = self._index.indices[self._index.indptr[id_] : self._index.indptr[id_ + 1]]
                found[with_word] += self._rarity(id_)
        return set(self._stories[found > share * sum(map(self._rarity, ids))].tolist())

    def _rarity(self, id_: int | None) -> float:
        return 1.0 if id_ is None else self._rarities[id_]

    def _burstiness_in(self, article_of: NDArray[np.intp], article_count: int) -> list[float]:
        """For each word, the smoothed share of its articles that have it in more than one sentence."""
        belongs = csr_array((np.ones(self._size), (np.arange(self._size), article_of)), (self._size, article_count))
        uses = self._index @ belongs
        with_word, with_repeat = np.diff(uses.indptr), (uses > 1).sum(axis=1)
        shares: list[float] = ((with_repeat + _UNKNOWN_BURSTINESS) / (with_word + 1)).tolist()
        return shares


def _recurring_bigrams(words: NDArray[np.int64], ends: NDArray[np.int64], vocabulary: int) -> dict[int, int]:
    """How often each frequent bigram occurs within a sentence, by `first * vocabulary + second`."""
    bigrams = np.delete(words[:-1] * vocabulary + words[1:], ends[:-1])
    distinct, times = np.unique(bigrams, return_counts=True)
    recurs = times >= _FEWEST_USES
    return dict(zip(distinct[recurs].tolist(), times[recurs].tolist(), strict=True))


def read_word_statistics(connection: sa.Connection, sample_sentences: int = SAMPLE_SENTENCES) -> WordStatistics:
    """Count the words in an even sample of the articles, without copies."""
    step = count(connection, sentences) // sample_sentences + 1
    step = min(step, count(connection, articles) // 2 or 1)  # a few long versions must not all be passed over
    sample = sa.select(articles.c.id, story_of()).where(articles.c.copy_of.is_(None), articles.c.id % step == 0)
    story = dict(connection.execute(sample.order_by(articles.c.id)).all())
    query = sa.select(sentences.c.article_id, sentences.c.words).order_by(sentences.c.article_id, sentences.c.id)
    rows = rows_with(connection, query, sentences.c.article_id, story)
    return WordStatistics((story[article], article, words) for article, words in rows)
