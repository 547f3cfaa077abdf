"""Searching one shard: a date window's sentences, packed for a worker.

The store cannot be spread over machines, so a shard is read once, and the search needs nothing else. The sources
propose pairs, and each pair gets a margin score, by which pairs compete for their sentences:

    n-gram cosine - the density around the two sentences + a little for like articles and for one story
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from paraloom_align.search.candidate_sources import Search, Source, sources_of
from paraloom_align.search.date_windows import Columns, PackedArticle, SentenceReader
from paraloom_align.search.kernels import Flags, Ints, Longs, unpacked
from paraloom_align.search.pair_report import PairReport
from paraloom_align.search.pairing_rules import bounds_of, length_rejection
from paraloom_align.search.pool import UNKNOWN, Pool, pool_of, shared_words, word_overlap
from paraloom_align.search.similarity import Similarity
from paraloom_core.progress import Progress, silent
from paraloom_core.settings import PairingSettings
from paraloom_core.store.database import Store
from paraloom_core.store.schema import articles, sentences
from paraloom_core.store.stored_texts import HAS_QUEUE, IN_QUEUE, part_of

_MOST_FILLINGS = 200  # of one template with names and numbers; comparing more would take time for nothing

# Why a sentence may not pair, as the funnel names it.
_REASONS = [None, "other_parts", "too_short", "too_long", "repeated", "already_selected"]
_ELIGIBLE, _OTHER_PARTS, _, _, _REPEATED, _ALREADY_SELECTED = range(len(_REASONS))

_earlier = sentences.alias("earlier")
_IS_REPEAT = sa.exists().where(_earlier.c.words_key == sentences.c.words_key, _earlier.c.id < sentences.c.id)
_PART = sa.select(part_of()).where(articles.c.id == sentences.c.article_id).correlate(sentences).scalar_subquery()
_OUTSIDE = {"titles": ~sentences.c.is_title, "titles-and-leads": _PART == "body"}  # by the setting `parts`

# The terms of the margin score.
_ARTICLE_WEIGHT = 0.2
_STORY_BONUS = 0.15
_USUAL_DENSITY = 0.25  # where the neighbours were not sought
# Outlets reprint wire copy and quotations. Such a partner must not take a sentence from one that rewords it.
_REPRINT_SHARE = 0.8  # of the distinct words of the smaller sentence
_REPRINT_COSINE = 0.35  # the most that a reprint counts for

# A candidate as it is found. The fields are the columns of `candidates` in their order, but for the last.
ROW = np.dtype(
    [
        ("sentence1_id", "i8"),
        ("sentence2_id", "i8"),
        ("shared_words", "i4"),
        ("overlap", "f8"),
        ("ngram_cosine", "f8"),
        ("article_cosine", "f8"),
        ("margin_score", "f8"),
        ("route", "S12"),
    ]
)
Rows = NDArray[np.void]


def shard_reader(store: Store, keep_all: bool, parts: str) -> SentenceReader:
    """A reader of the columns that `Shard.pool` needs, with the reasons against a sentence that the store can tell."""
    own = sentences.c
    reasons = [(_OUTSIDE[parts], _OTHER_PARTS)] if parts in _OUTSIDE else []
    if not keep_all:
        reasons += [(_IS_REPEAT, _REPEATED), (HAS_QUEUE & IN_QUEUE, _ALREADY_SELECTED)]
    reason = sa.case(*reasons, else_=_ELIGIBLE) if reasons else sa.literal(_ELIGIBLE)
    return SentenceReader(store, [own.length, own.frame_key, sa.cast(own.shows_names, sa.Integer), reason])


@dataclass(frozen=True)
class Shard:
    articles: list[PackedArticle]

    def pool(self, rules: PairingSettings, keep_all: bool, stop_words: Collection[str], report: PairReport) -> Pool:
        """The sentences that may pair. New ones that may not are counted in the report."""
        columns = Columns(self.articles)
        ids, lengths, templates, shows_names, reasons = columns.numbers
        article, outlet, day, is_new, story = np.repeat(self._origins(columns.sizes, rules), columns.sizes, axis=0).T

        by_length = _reasons_by_length(lengths, rules)
        reasons = np.where((reasons == _OTHER_PARTS) | (by_length == _ELIGIBLE), reasons, by_length)
        if not keep_all:
            eligible = np.flatnonzero(reasons == _ELIGIBLE)
            reasons[eligible[_is_one_too_many(templates[eligible])]] = _REPEATED

        report.sentences += int(is_new.sum())
        new_by_reason = np.bincount(reasons[is_new == 1]).tolist()
        for reason, times in zip(_REASONS, new_by_reason, strict=False):
            if reason:
                setattr(report, reason, getattr(report, reason) + times)
        kept = reasons == _ELIGIBLE
        facts = [column[kept] for column in (ids, article, outlet, day, is_new, templates, shows_names, story)]
        return pool_of(facts, chain.from_iterable(columns.words(kept)), stop_words)

    def _origins(self, sizes: Longs, rules: PairingSettings) -> Ints:
        """A row for each article: its id, outlet number, day, whether it is new, and its story."""
        outlets: defaultdict[str | None, int] = defaultdict(count().__next__, {None: UNKNOWN})
        rows = []
        for (origin, _, _), size in zip(self.articles, sizes.tolist(), strict=True):
            # The story that one sentence was found to have is no evidence about that sentence, unless it is
            # a headline, which is there to tell the story.
            is_evidence = origin.is_story_given or size > 1 or rules.only_headlines
            story = origin.story if origin.story and is_evidence else UNKNOWN
            rows.append((origin.article, outlets[origin.outlet], origin.day, origin.is_new, story))
        return np.array(rows, np.int32)


def _reasons_by_length(lengths: Longs, rules: PairingSettings) -> Longs:
    distinct, length_of = np.unique(lengths, return_inverse=True)
    reasons = [_REASONS.index(length_rejection(rules, length)) for length in distinct]
    return np.array(reasons)[length_of]


def _is_one_too_many(templates: Longs) -> Flags:
    """Which sentences come after the most fillings that a template may have."""
    order = np.argsort(templates, kind="stable")
    ordered = templates[order]
    is_surplus = np.zeros(len(templates), bool)
    is_surplus[order[_MOST_FILLINGS:]] = ordered[_MOST_FILLINGS:] == ordered[:-_MOST_FILLINGS]
    return is_surplus


@dataclass(frozen=True)
class PairingTask:
    """The search that a worker runs on each shard."""

    name: str  # of the rules
    rules: PairingSettings
    keep_all: bool
    stop_words: frozenset[str]
    progress: Progress = silent
    sources: list[Source] | None = None  # in place of those of the rules

    def __call__(self, shard: Shard) -> tuple[Rows, PairReport]:
        """The possible candidates in order of their sentences, and the funnel if none of them is taken."""
        report = PairReport(self.name)
        pool = shard.pool(self.rules, self.keep_all, self.stop_words, report) if shard.articles else None
        if pool is None or not len(pool.ids):
            return np.zeros(0, ROW), report
        bounds = bounds_of(self.rules, self.keep_all)
        search = Search(pool, Similarity(pool), self.rules, bounds, report, self.progress, np.empty(0, np.int64))
        counts = {}
        for source in self.sources or sources_of(self.name):
            proposed = source.propose(search)
            counts[source.route] = len(proposed)
            search.found = np.concatenate([search.found, proposed])
        pairs = unpacked(search.found)
        order = np.argsort(pool.arrays.story[pairs[:, 0]], kind="stable")  # for the processor's cache
        rows = _scored(search, pairs[order])
        routes = np.repeat(np.array(list(counts), "S"), list(counts.values()))
        rows["route"] = routes[order]
        return rows[np.lexsort((rows["sentence2_id"], rows["sentence1_id"]))], report


def _scored(search: Search, pairs: Longs) -> Rows:
    """Measure each pair, and give it its margin score."""
    rows = np.zeros(len(pairs), ROW)
    if not len(pairs):
        return rows
    pool, similarity = search.pool, search.similarity
    shared = shared_words(pool.arrays, pairs)
    sizes = np.diff(pool.arrays.starts)[pairs]
    overlap = word_overlap(pool.arrays, pairs, shared)
    cosine = similarity.ngram_cosine(pairs)
    article_cosine = similarity.article_cosine(pairs)
    stories = pool.arrays.story[pairs]
    is_one_story = (stories[:, 0] == stories[:, 1]) & (stories[:, 0] != UNKNOWN)
    adjusted = cosine * similarity.length_factor(pairs)
    is_reprint = is_one_story & (shared >= _REPRINT_SHARE * sizes.min(axis=1))
    adjusted[is_reprint] = np.minimum(adjusted[is_reprint], _REPRINT_COSINE)
    if search.density is None:
        # With neither neighbours nor stories to go by, word overlap ranks, as in the thesis.
        has_no_story = (stories == UNKNOWN).all(axis=1)
        margin = np.where(has_no_story, overlap, adjusted) - _USUAL_DENSITY
    else:
        margin = adjusted - search.density[pairs].mean(axis=1)
    score = margin + _ARTICLE_WEIGHT * article_cosine + _STORY_BONUS * is_one_story
    rows["sentence1_id"], rows["sentence2_id"] = np.sort(pool.ids[pairs], axis=1).T
    rows["shared_words"] = shared
    rows["overlap"] = overlap.round(4)
    rows["ngram_cosine"] = cosine.round(4)
    rows["article_cosine"] = article_cosine.round(4)
    rows["margin_score"] = score.round(4)
    return rows
