"""Pair filters. Each is a small record: the reason under which it is counted, its thresholds, and its verdict.

Junk filters need only the two sentences, and what they reject is left out. Quality filters reject well-formed pairs
that would teach little, as told by the project's own text in any language. Such a weak pair is sampled last.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import regex
from rapidfuzz.distance import Indel, LCSseq

from paraloom_align.filters.candidate_pairs import SHORTEST_PASSAGE, Candidate, PairText
from paraloom_align.prepare.sentence_features import SentenceFeatures

if TYPE_CHECKING:
    from paraloom_align.filters.word_statistics import WordStatistics

_QUOTED = regex.compile(r"[\"“„«「『][^\"“”„«»「」『』]+|(?<!\w)['‘](?:[^'’]|['’](?=\w))+")


@dataclass(frozen=True)
class Verbatim:
    """One sentence repeats the other. A shortened sentence is a fair pair, but one that gains "he said" is not."""

    reason = "one repeats the other"
    kept_of_shorter: float = 0.85  # the share of its words that the other has in the same order
    kept_of_longer: float = 0.8  # the same, unless the shorter one is long itself
    long_words: int = 12
    same_letters: float = 0.92  # the edit similarity from which they differ only in spelling

    def rejects(self, first: SentenceFeatures, second: SentenceFeatures) -> bool:
        shorter, longer = sorted((len(first.words), len(second.words)))
        in_order = LCSseq.similarity(first.words, second.words)
        is_shortened = shorter < self.long_words and in_order < self.kept_of_longer * longer
        if in_order >= self.kept_of_shorter * shorter and not is_shortened:
            return True
        short, long = sorted((f" {' '.join(side.words)} " for side in (first, second)), key=len)
        return short in long or Indel.normalized_similarity(short, long) >= self.same_letters


@dataclass(frozen=True)
class SameTemplate:
    """The sentences fill one template with different names and numbers, as two match results do."""

    reason = "templated line"
    own_fillers: int = 2  # names and numbers that each has and the other lacks
    same_words: float = 0.85  # the edit similarity of the other words

    def rejects(self, first: SentenceFeatures, second: SentenceFeatures) -> bool:
        fillers1, fillers2 = (set(side.words) - set(side.template) for side in (first, second))
        both_differ = min(len(fillers1 - fillers2), len(fillers2 - fillers1)) >= self.own_fillers
        return both_differ and Indel.normalized_similarity(first.template, second.template) >= self.same_words


JUNK_FILTERS = (Verbatim(), SameTemplate())


def pair_faults(first: SentenceFeatures, second: SentenceFeatures) -> Iterator[str]:
    """The reason of each junk filter that rejects these two sentences."""
    return (each.reason for each in JUNK_FILTERS if each.rejects(first, second))


@dataclass(frozen=True)
class SameQuotation:
    """The longest passage that the sentences share is in quotation marks: two outlets quote one speaker."""

    reason = "same quotation"
    share: float = 0.25  # of the shorter sentence, that the passage has
    quoted_share: float = 0.5  # of the passage's words; more than this stand between the marks

    def rejects(self, candidate: Candidate, text: PairText, statistics: WordStatistics) -> bool:
        passage = text.longest_passage
        is_long = len(passage) >= max(SHORTEST_PASSAGE, self.share * len(text.shorter))
        return is_long and any(self._is_quoted(passage, side.text) for side in text.sides)

    def _is_quoted(self, passage: Sequence[str], sentence: str) -> bool:
        quoted = " ".join(_QUOTED.findall(sentence)).casefold()
        return sum(word in quoted for word in passage) > self.quoted_share * len(passage)


@dataclass(frozen=True)
class MostlyCopied:
    """Much of the shorter sentence is in passages that the other has word for word."""

    reason = "mostly copied"
    share: float = 0.5

    def rejects(self, candidate: Candidate, text: PairText, statistics: WordStatistics) -> bool:
        return text.copied_share >= self.share


@dataclass(frozen=True)
class Formulaic:
    """What the sentences share is said of other events too, like "declined to comment"."""

    reason = "stock sentence"
    other_stories: int = 2  # that have such a sentence
    share: float = 0.65  # of the shared words, that a sentence there must have
    topicality: float = 1.0  # from which the shared words name a topic: between one name and two
    one_event: float = 0.25  # the article cosine from which two articles report one event
    said_alike: float = 0.45  # of n-gram cosine

    def rejects(self, candidate: Candidate, text: PairText, statistics: WordStatistics) -> bool:
        if candidate.is_imported:  # without articles, nothing tells one event from another
            return False
        first, second = text.sides
        shared = set(first.words) & set(second.words)
        names_a_topic = first.is_title or second.is_title or statistics.topicality(shared) >= self.topicality
        is_one_event = candidate.article_cosine >= self.one_event
        if names_a_topic and is_one_event:
            return False
        is_surely_one_event = is_one_event and candidate.is_one_story
        if not names_a_topic and not is_surely_one_event and candidate.ngram_cosine >= self.said_alike:
            return True  # the two articles are themselves the proof that it is said of any event
        elsewhere = statistics.stories_with(shared, self.share) - set(candidate.stories)
        return len(elsewhere) >= self.other_stories


@dataclass(frozen=True)
class SaysLittle:
    """A sentence has few words, or hardly any rare ones."""

    reason = "says too little"
    fewest_words: int = 6
    fewest_in_a_title: int = 4
    least_information: float = 2.2  # the sum of its word weights: about three rare words

    def rejects(self, candidate: Candidate, text: PairText, statistics: WordStatistics) -> bool:
        for side in text.sides:
            if len(side.words) < (self.fewest_in_a_title if side.is_title else self.fewest_words):
                return True
            if self.least_information and sum(statistics.weights(side.words)) < self.least_information:
                return True
        return False


@dataclass(frozen=True)
class Dateline:
    """In a script without spaces, a sentence opens with two words that are found only at the head of articles.

    Elsewhere, spaces and capitals show a dateline, and a sentence filter leaves it out.
    """

    reason = "dateline"

    def rejects(self, candidate: Candidate, text: PairText, statistics: WordStatistics) -> bool:
        for side in text.sides:
            opening = side.words[:2]
            is_unspaced = len(opening) == 2 and side.text.startswith("".join(opening))
            if is_unspaced and statistics.opens_articles(*opening):
                return True
        return False


@dataclass(frozen=True)
class DoubtfulBead:
    """Another alignment is as likely, so a side probably lacks a part of the other, or has a sentence too many."""

    reason = "doubtful alignment"
    probability: float = 0.5

    def rejects(self, candidate: Candidate, text: PairText, statistics: WordStatistics) -> bool:
        return not candidate.is_lookalike and (candidate.bead_probability or 0) <= self.probability


QUALITY_FILTERS = (SameQuotation(), MostlyCopied(), Formulaic(), SaysLittle(), Dateline())
# Dialogue is short and repeats its phrases, and neither is a fault in a version.
QUALITY_FILTERS_FOR_VERSIONS = (MostlyCopied(), SaysLittle(fewest_words=4, least_information=0), DoubtfulBead())


def quality_fault(candidate: Candidate, text: PairText, statistics: WordStatistics) -> str | None:
    """The reason of the first quality filter that rejects the pair, if one does."""
    filters = QUALITY_FILTERS_FOR_VERSIONS if candidate.is_from_versions else QUALITY_FILTERS
    return next((each.reason for each in filters if each.rejects(candidate, text, statistics)), None)
