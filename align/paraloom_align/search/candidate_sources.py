"""Candidate sources: the ways of finding pairs among a shard's sentences."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from paraloom_align.search.join import join
from paraloom_align.search.kernels import Doubles, Ints, Longs, packed, unpacked
from paraloom_align.search.neighbours import Effort, NeighbourSearch
from paraloom_align.search.pair_report import PairReport, count_pairs
from paraloom_align.search.pairing_rules import ALLOWED, Bounds
from paraloom_align.search.pool import UNKNOWN, Arrays, Pool
from paraloom_align.search.similarity import Similarity
from paraloom_core.grouping import distinct
from paraloom_core.progress import Progress
from paraloom_core.settings import PairingSettings

_IN_A_STORY = Effort(nearest=4, shortlist=6, least_stem_cosine=0.15)
_EVERYWHERE = Effort(nearest=8, shortlist=24, least_stem_cosine=0.0)


@dataclass
class Search:
    """One shard, as the sources see it in turn."""

    pool: Pool
    similarity: Similarity
    rules: PairingSettings
    bounds: Bounds
    report: PairReport
    progress: Progress
    found: Longs  # the packed pairs of the sources so far
    density: Doubles | None = None  # each sentence's mean cosine with its nearest neighbours, if a source knows it

    def not_yet_found(self, pairs: Longs) -> Longs:
        pairs = distinct(pairs)
        return pairs[~np.isin(pairs, self.found, assume_unique=True)]


@dataclass(frozen=True)
class Source:
    """One way to find pairs. It owns its candidates, and renews only those."""

    route: str  # stored with its candidates, and exported
    propose: Callable[[Search], Longs]  # packed pairs that no earlier source found; it counts them in the funnel


def _by_rules(search: Search) -> Longs:
    """Propose the pairs that pass the word rules."""
    joined = join(search.pool.arrays, search.bounds, search.progress)
    count_pairs(search.report, search.pool.arrays, search.bounds, joined.counts)
    search.report.has_better_partner += int(joined.counts[ALLOWED])
    return packed(joined.pairs)


def _within_stories(search: Search) -> Longs:
    """Propose each new sentence's nearest neighbours in the other articles of its story."""
    pool = search.pool.arrays
    story = _shared_stories(pool)
    wanted = np.flatnonzero(pool.is_new & (story != UNKNOWN))
    if search.bounds.keep_all or not search.rules.search_stories or not len(wanted):
        return search.found[:0]
    wanted = wanted[np.argsort(story[wanted], kind="stable")]  # a story's words then stay in the processor's cache
    story[~np.isin(story, story[wanted])] = UNKNOWN  # only the stories with news are indexed
    neighbours = NeighbourSearch(search.similarity, search.bounds, story, _IN_A_STORY, search.progress)
    pairs = search.not_yet_found(neighbours.nearest(wanted, search.rules.min_closeness))
    search.report.within_stories += len(pairs)
    search.report.has_better_partner += len(pairs)
    return pairs


def _shared_stories(pool: Arrays) -> Ints:
    """Each sentence's story, if the pool has another article of it."""
    _, first_sentences = np.unique(pool.article, return_index=True)
    stories, sizes = np.unique(pool.story[first_sentences], return_counts=True)
    return np.where(np.isin(pool.story, stories[sizes > 1]), pool.story, UNKNOWN)


def _by_neighbours(search: Search) -> Longs:
    """Propose each new sentence's nearest neighbours in all articles, and note the density around each."""
    is_new = search.pool.arrays.is_new
    one_group = np.zeros(len(is_new), np.int32)
    neighbours = NeighbourSearch(search.similarity, search.bounds, one_group, _EVERYWHERE, search.progress)
    pairs = search.not_yet_found(neighbours.nearest(np.flatnonzero(is_new), search.rules.min_closeness))
    partners = unpacked(np.concatenate([search.found, pairs]))
    earlier_partners = distinct(partners[~is_new[partners]])
    neighbours.nearest(earlier_partners, least=1)  # only to learn the density around them
    search.density = neighbours.density
    search.report.neighbours += len(pairs)
    search.report.has_better_partner += len(pairs)
    return pairs


RULES = Source("rules", _by_rules)
STORY = Source("story", _within_stories)
NEIGHBOURS = Source("neighbours", _by_neighbours)
SOURCES = [RULES, STORY, NEIGHBOURS]


def sources_of(name: str) -> list[Source]:
    """The sources that a set of rules runs, in order."""
    return [RULES, STORY, NEIGHBOURS] if name == "wide" else [RULES, STORY]
