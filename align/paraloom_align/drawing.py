"""The orders in which candidates are drawn. Each yields only those that `admit` lets through."""

import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator

from paraloom_align.screening import Candidate
from paraloom_core.groups import Groups

Admit = Callable[[Candidate], bool]

BAND_EDGES = [0.0, 0.2, 0.3, 0.4, 0.5, 0.65, 1.0]

_SAME_STORY = 0.4  # two articles with a pair this alike tell one story
_LOOK_AHEAD = 20
_ARTICLE_COST, _STORY_COST, _OUTLET_COST = 2.0, 1.0, 0.25


def band_of(similarity: float) -> int:
    return bisect_right(BAND_EDGES, similarity, 1, len(BAND_EDGES) - 1) - 1


def best_first(everyone: list[Candidate], admit: Admit, chance: random.Random) -> Iterator[Candidate]:
    return filter(admit, sorted(_unselected(everyone), key=lambda candidate: -candidate.similarity))


def at_random(everyone: list[Candidate], admit: Admit, chance: random.Random) -> Iterator[Candidate]:
    shuffled = _unselected(everyone)
    chance.shuffle(shuffled)
    return filter(admit, shuffled)


def balanced(everyone: list[Candidate], admit: Admit, chance: random.Random) -> Iterator[Candidate]:
    """Take from each band of similarity in turn, favouring the stories and outlets that have had least."""
    usage = _Usage(everyone)
    bands: list[list[Candidate]] = [[] for _ in BAND_EDGES[1:]]
    for candidate in _unselected(everyone):
        bands[band_of(candidate.similarity)].append(candidate)
    draws = [filter(admit, _least_used_first(band, usage, chance)) for band in reversed(bands)]
    while draws:
        for draw in list(draws):
            if drawn := next(draw, None):
                usage.add(drawn)
                yield drawn
            else:
                draws.remove(draw)


def _unselected(everyone: list[Candidate]) -> list[Candidate]:
    return [candidate for candidate in everyone if not candidate.selected]


class _Usage:
    """How much of the queue each article, story and outlet has, earlier selections included."""

    def __init__(self, everyone: list[Candidate]) -> None:
        self.stories = Groups[int]()
        self._used = Counter[tuple[float, object]]()
        for candidate in everyone:
            if candidate.similarity >= _SAME_STORY:
                self.stories.link(*candidate.articles)
        for candidate in everyone:
            if candidate.selected:
                self.add(candidate)

    def add(self, candidate: Candidate) -> None:
        self._used.update(self._sources(candidate))

    def cost(self, candidate: Candidate) -> float:
        return sum(source[0] * self._used[source] for source in self._sources(candidate))

    def _sources(self, candidate: Candidate) -> list[tuple[float, object]]:
        return [
            *((_ARTICLE_COST, article) for article in candidate.articles),
            *((_STORY_COST, self.stories.of(article)) for article in candidate.articles),
            *((_OUTLET_COST, outlet) for outlet in candidate.outlets if outlet),
        ]


def _least_used_first(band: list[Candidate], usage: _Usage, chance: random.Random) -> Iterator[Candidate]:
    chance.shuffle(band)
    seen, turn = Counter[int](), {}
    for candidate in band:
        story = usage.stories.of(candidate.articles[0])
        seen[story] += 1
        turn[candidate.sentences] = seen[story]
    # Read from the end, no story comes twice before every other has come once.
    band.sort(key=lambda candidate: -turn[candidate.sentences])
    while band:
        ahead = range(len(band) - 1, max(len(band) - _LOOK_AHEAD, 0) - 1, -1)
        yield band.pop(min(ahead, key=lambda place: usage.cost(band[place])))


STRATEGIES = {"balanced": balanced, "best": best_first, "random": at_random}
