"""Applying the filters to a project's candidates, with what only the store can tell.

`JunkCheck` says whether a candidate is junk. `Admission` adds what depends on the queue, and counts what it leaves
out. Both read a candidate's text only when asked about it, so a large pool costs little.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import sqlalchemy as sa

from paraloom_align.filters.candidate_pairs import Candidate
from paraloom_align.filters.linked_stories import ACROSS_SPLITS, LinkedStories
from paraloom_align.filters.mended import curated_sentences
from paraloom_align.filters.pair_filters import SameTemplate, pair_faults
from paraloom_align.filters.sentence_filters import NO_FINAL_STOP, sentence_faults
from paraloom_align.filters.word_statistics import WordStatistics
from paraloom_align.prepare.sentence_features import SentenceFeatures, features_of
from paraloom_core.progress import batched
from paraloom_core.records import Pair
from paraloom_core.store.left_out_sources import RESERVED
from paraloom_core.store.queries import count
from paraloom_core.store.schema import articles, pairs, rejected, sentences, silver_pairs
from paraloom_core.store.stored_texts import part_keys
from paraloom_core.text.languages import Language
from paraloom_core.text.words import Tokenizer

# A fault that nearly every candidate has is how the language or the source writes, and is waived.
_WAIVER_SAMPLE = 300  # candidates
_WAIVER_SHARE = 0.8  # of those; more than this have the fault
_WAIVER_FEWEST = 3

# An opening or closing that one outlet keeps using and the others hardly do is boilerplate.
_OPENING_WORDS, _CLOSING_WORDS = 5, 3
_BOILERPLATE_SAMPLE = 200_000  # sentences
_BOILERPLATE_ARTICLES = 8  # that have it
_BOILERPLATE_SHARE = 0.85  # of those articles, that are from the one outlet

_FILLINGS = 4  # sets of names and numbers that make a sentence a templated line
_IDS_A_QUERY = 5000
_DIGITS = re.compile(r"\d+")

_SENTENCE = sa.select(sentences.c.text, sentences.c.is_title, sentences.c.frame_key).where(
    sentences.c.id == sa.bindparam("id")
)
_SAME_TEMPLATE = (
    sa.select(sentences.c.words_key).where(sentences.c.frame_key == sa.bindparam("key")).distinct().limit(_FILLINGS)
)


class StoredSentence(NamedTuple):
    text: str
    is_title: bool
    template_key: int


def read_sides(connection: sa.Connection, candidate: Candidate) -> list[StoredSentence]:
    return [StoredSentence(*connection.execute(_SENTENCE, {"id": id_}).one()) for id_ in candidate.sentences]


class JunkCheck:
    """Tells junk among a pool of candidates. Call `ensure_key_indexes` first.

    With statistics, a sentence that lacks only its final stop is told from one that is cut off.
    """

    def __init__(
        self,
        connection: sa.Connection,
        language: Language,
        pool: Sequence[Candidate],
        statistics: WordStatistics | None,
    ) -> None:
        self._connection = connection
        self._statistics = statistics
        self._tokenizer = Tokenizer(language)
        self._junk_phrases = [" ".join(self._tokenizer.words(phrase)) for phrase in language.junk_phrases]
        self.waived = self._usual_faults(pool)

    def fault(self, candidate: Candidate, sides: Sequence[StoredSentence], spared: Collection[str] = ()) -> str | None:
        """The first reason that makes the candidate junk and is neither waived nor spared, if there is one."""
        return next((fault for fault in self._faults(candidate, sides) if fault not in (*self.waived, *spared)), None)

    @cached_property
    def _boilerplate(self) -> set[str]:
        """It takes a pass over the sentences, which versions never need."""
        return _boilerplate_phrases(self._connection)

    def _usual_faults(self, pool: Sequence[Candidate]) -> list[str]:
        sample = random.Random(0).sample(pool, min(len(pool), _WAIVER_SAMPLE))
        met = Counter[str]()
        nearly_all = _WAIVER_SHARE * len(sample)
        for seen, candidate in enumerate(sample, 1):
            met.update(set(self._faults(candidate, read_sides(self._connection, candidate))))
            if max(met.values(), default=0) + len(sample) - seen <= nearly_all:
                break  # no fault can reach that share any more
        return sorted(fault for fault, times in met.items() if times > nearly_all and times >= _WAIVER_FEWEST)

    def _faults(self, candidate: Candidate, sides: Sequence[StoredSentence]) -> Iterator[str]:
        # Outlets that print one text still give it titles of their own.
        if candidate.articles[0] == candidate.articles[1] and not all(side.is_title for side in sides):
            yield "wire copy"
        features = [features_of(side.text, self._tokenizer) for side in sides]
        for side, own in zip(sides, features, strict=True):
            for fault in sentence_faults(side.text, len(own.words), side.is_title, candidate.is_from_versions):
                if not (fault == NO_FINAL_STOP and self._ends_properly(own.words)):
                    yield fault
            if self._has_junk_phrase(own.words) or (not candidate.is_from_versions and self._is_templated(own)):
                yield SameTemplate.reason
        yield from pair_faults(*features)

    def _ends_properly(self, words: list[str]) -> bool:
        return bool(self._statistics and words and self._statistics.ends_sentences(words[-1]))

    def _has_junk_phrase(self, words: list[str]) -> bool:
        spaced = f" {' '.join(words)} "
        return any(f" {phrase} " in spaced for phrase in self._junk_phrases)

    def _is_templated(self, sentence: SentenceFeatures) -> bool:
        """Whether it opens or closes with boilerplate, or recurs with other names and numbers."""
        if not self._boilerplate.isdisjoint(_edges(sentence.words)):
            return True
        fillings = self._connection.execute(_SAME_TEMPLATE, {"key": sentence.template_key}).all()
        return len(fillings) == _FILLINGS


class Admission:
    """Decides which sampled candidates may join the queue. Without a junk check, it refuses only what it must."""

    def __init__(self, connection: sa.Connection, junk: JunkCheck | None, reserved: Collection[int]) -> None:
        self.left_out: Counter[str] = Counter()  # by reason
        self.waived = junk.waived if junk else []
        self._connection = connection
        self._junk = junk
        self._reserved = reserved  # ids of sentences
        self._queued = set(connection.scalars(sa.select(pairs.c.text_key)))
        self._rejected = set(connection.scalars(sa.select(rejected.c.text_key)))
        self._silver = set(connection.scalars(sa.select(silver_pairs.c.text_key)))
        sides = (pairs.c.sentence1_id, pairs.c.sentence2_id)
        self._curated = curated_sentences(connection)
        self._stories = LinkedStories(connection)
        templates = sa.select(sentences.c.frame_key).join(pairs, sentences.c.id.in_(sides))
        self._queued_templates = set(connection.scalars(templates))
        in_pairs = sa.union(*(sa.select(side) for side in sides))
        self._queued_parts = part_keys(connection, sentences.c.id.in_(in_pairs))
        for ids in batched(self._curated, _IDS_A_QUERY):
            self._queued_parts |= part_keys(connection, sentences.c.id.in_(ids))

    def admit(self, candidate: Candidate) -> bool:
        """Whether the candidate may join the queue. If so, it counts as queued from now on."""
        sides = read_sides(self._connection, candidate)
        key = Pair(None, sides[0].text, sides[1].text).text_key
        if reason := self._reason_against(candidate, sides, key):
            self.left_out[reason] += 1
            return False
        self._queued.add(key)
        self._stories.link(*candidate.stories)
        self._queued_templates.update(side.template_key for side in sides)
        self._queued_parts.update(self._parts(candidate))
        return True

    def _reason_against(self, candidate: Candidate, sides: list[StoredSentence], key: int) -> str | None:
        if key in self._queued or not self._curated.isdisjoint(candidate.sentences):
            return "already in the queue"
        if key in self._rejected:
            return "dropped by you"
        if key in self._silver:
            return "in the silver set"  # whose audit would not hold for a rest that was picked over
        if any(id_ in self._reserved for id_ in candidate.sentences):
            return RESERVED
        if self._stories.are_apart(*candidate.stories):
            return ACROSS_SPLITS
        if not self._junk:
            return None
        if not self._queued_parts.isdisjoint(self._parts(candidate)):
            return "shares a sentence with a queued pair"
        if fault := self._junk.fault(candidate, sides):
            return fault
        if all(side.template_key in self._queued_templates for side in sides):
            return "near copy of a queued pair"
        return None

    def _parts(self, candidate: Candidate) -> set[int]:
        """The keys of the sentences in a candidate from versions.

        There a sentence is in several candidates, and a formulaic line would tie many sets into one split.
        """
        if not candidate.is_from_versions:
            return set()
        return part_keys(self._connection, sentences.c.id.in_(candidate.sentences))


def _edges(words: list[str]) -> list[str]:
    """The opening and the closing of a sentence, with every number as 0."""
    opening, closing = " ".join(words[:_OPENING_WORDS]), " ".join(words[-_CLOSING_WORDS:])
    return [_DIGITS.sub("0", f"{opening} …"), _DIGITS.sub("0", f"… {closing}")]


def _boilerplate_phrases(connection: sa.Connection) -> set[str]:
    """The openings and closings that are one outlet's own: its share buttons, its sign-off."""
    step = count(connection, sentences) // _BOILERPLATE_SAMPLE + 1
    query = sa.select(articles.c.outlet, sentences.c.article_id, sentences.c.words).join_from(sentences, articles)
    query = query.where(articles.c.outlet.is_not(None), articles.c.copy_of.is_(None), articles.c.id % step == 0)
    uses: defaultdict[str, set[tuple[str, int]]] = defaultdict(set)
    sizes: Counter[str] = Counter()
    for outlet, article, spaced in connection.execute(query):
        sizes[outlet] += 1
        words = spaced.split()
        if len(words) >= _OPENING_WORDS:
            for edge in _edges(words):
                uses[edge].add((outlet, article))
    boilerplate = set()
    for edge, users in uses.items():
        if len(users) >= _BOILERPLATE_ARTICLES:
            outlet, times = Counter(outlet for outlet, _ in users).most_common(1)[0]
            has_most_of_the_text = sizes[outlet] >= sizes.total() / 2  # then it leads in any phrase
            if times >= _BOILERPLATE_SHARE * len(users) and not has_most_of_the_text:
                boilerplate.add(edge)
    return boilerplate
