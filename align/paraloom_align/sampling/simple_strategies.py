"""The strategies that need no estimate: best, random and balanced. Each yields only what `admit` lets through."""

import math
import random
from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from paraloom_align.filters.candidate_pairs import Candidate, unselected

Admit = Callable[[Candidate], bool]

BAND_EDGES = [0.0, 0.2, 0.3, 0.4, 0.5, 0.65, 1.0]  # of word overlap

_LIKELY_PARAPHRASE = 0.4  # of word overlap
_FULL_ARTICLE_COSINE = 0.5  # articles that are more alike than this are only nearer to being copies
_REPEAT_COST = 0.04  # of hardness, each time that a story doubles its share
_LOOK_AHEAD = 20  # candidates, of which the one whose sources are least used goes first
_ARTICLE_COST, _STORY_COST, _OUTLET_COST = 2.0, 1.0, 0.25  # for each use


def band_of(overlap: float) -> int:
    """The number of the band that has this word overlap."""
    return bisect_right(BAND_EDGES, overlap, 1, len(BAND_EDGES) - 1) - 1


def best_first(pool: list[Candidate], admit: Admit, rng: random.Random) -> Iterator[Candidate]:
    """Take the highest word overlap first."""
    return filter(admit, sorted(unselected(pool), key=lambda candidate: -candidate.overlap))


def at_random(pool: list[Candidate], admit: Admit, rng: random.Random) -> Iterator[Candidate]:
    shuffled = unselected(pool)
    rng.shuffle(shuffled)
    return filter(admit, shuffled)


def balanced(pool: list[Candidate], admit: Admit, rng: random.Random) -> Iterator[Candidate]:
    """Take from each band of word overlap in turn, favouring the stories and outlets that have had least.

    Every other pair from a band is a hard case: one whose label is likeliest to go against its word overlap.
    """
    usage = _Usage(pool)
    bands: list[list[Candidate]] = [[] for _ in BAND_EDGES[1:]]
    for candidate in unselected(pool):
        bands[band_of(candidate.overlap)].append(candidate)
    for taken in _in_turn(_from_band(band, admit, usage, rng) for band in reversed(bands)):
        usage.add(taken)
        yield taken


def _from_band(band: list[Candidate], admit: Admit, usage: "_Usage", rng: random.Random) -> Iterator[Candidate]:
    """Take a band's hardest and its random candidates in turn."""
    offered: set[Candidate] = set()

    def admit_once(candidate: Candidate) -> bool:
        is_new = candidate not in offered
        offered.add(candidate)
        return is_new and admit(candidate)

    orders = (_hardest_first(band), _story_by_story(band, rng))
    return _in_turn(filter(admit_once, _least_used_first(order, usage)) for order in orders)


def _hardness(candidate: Candidate) -> float:
    """How likely the label is to go against the word overlap.

    Besides shared words, what speaks for a paraphrase is like spelling, and two articles on one story.
    """
    promise = candidate.ngram_cosine - candidate.overlap + min(candidate.article_cosine, _FULL_ARTICLE_COSINE)
    return promise if candidate.overlap < _LIKELY_PARAPHRASE else -promise


def _in_turn(sources: Iterable[Iterator[Candidate]]) -> Iterator[Candidate]:
    """One from each source in turn, until all are used up."""
    waiting = deque(sources)
    while waiting:
        source = waiting.popleft()
        if taken := next(source, None):
            waiting.append(source)
            yield taken


class _Usage:
    """How much of the queue each article, story and outlet has, earlier selections included."""

    def __init__(self, pool: list[Candidate]) -> None:
        self._used = Counter[tuple[float, object]]()
        for candidate in pool:
            if candidate.selected:
                self.add(candidate)

    def add(self, candidate: Candidate) -> None:
        self._used.update(self._sources(candidate))

    def cost(self, candidate: Candidate) -> float:
        return sum(weight * self._used[weight, source] for weight, source in self._sources(candidate))

    def _sources(self, candidate: Candidate) -> list[tuple[float, object]]:
        return [
            *((_ARTICLE_COST, article) for article in candidate.articles),
            *((_STORY_COST, story) for story in candidate.stories),
            *((_OUTLET_COST, outlet) for outlet in candidate.outlets if outlet),
        ]


def _story_by_story(band: list[Candidate], rng: random.Random) -> list[Candidate]:
    """Shuffle a band so that no story comes twice before every other has come once."""
    turns = _turns(rng.sample(band, len(band)))
    return sorted(turns, key=turns.__getitem__)


def _hardest_first(band: list[Candidate]) -> list[Candidate]:
    turns = _turns(sorted(band, key=_hardness, reverse=True))
    return sorted(turns, key=lambda candidate: _REPEAT_COST * math.log2(turns[candidate]) - _hardness(candidate))


def _turns(order: list[Candidate]) -> dict[Candidate, int]:
    """Which of its story's candidates each is: the first, the second, and so on."""
    seen = Counter[int]()
    turns = {}
    for candidate in order:
        story = candidate.stories[0]
        seen[story] += 1
        turns[candidate] = seen[story]
    return turns


def _least_used_first(order: list[Candidate], usage: _Usage) -> Iterator[Candidate]:
    """Follow the order, but among the next few take first the one whose sources are least used."""
    coming = iter(order)
    ahead = list(islice(coming, _LOOK_AHEAD))
    while ahead:
        costs = [usage.cost(candidate) for candidate in ahead]
        yield ahead.pop(costs.index(min(costs)))
        ahead += islice(coming, 1)


SIMPLE_STRATEGIES = {"balanced": balanced, "best": best_first, "random": at_random}
