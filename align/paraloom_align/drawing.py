"""Which candidates to rate."""

import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable

from paraloom_align.screening import Candidate
from paraloom_core.groups import Groups

BAND_EDGES = [0.0, 0.2, 0.3, 0.4, 0.5, 0.65, 1.0]

_SAME_STORY = 0.4  # two articles with a pair this alike tell one story
_LOOK_AHEAD = 20


def band_of(similarity: float) -> int:
    return bisect_right(BAND_EDGES, similarity, 1, len(BAND_EDGES) - 1) - 1


def best_first(found: list[Candidate], count: int, chance: random.Random) -> list[Candidate]:
    return sorted(found, key=lambda candidate: -candidate.similarity)[:count]


def at_random(found: list[Candidate], count: int, chance: random.Random) -> list[Candidate]:
    return chance.sample(found, min(count, len(found)))


def balanced(found: list[Candidate], count: int, chance: random.Random) -> list[Candidate]:
    """Take from each band of similarity in turn, favouring stories and outlets that have had least."""
    stories = Groups[int]()
    for candidate in found:
        if candidate.similarity >= _SAME_STORY:
            stories.link(candidate.first.original, candidate.second.original)
    used = Counter[object]()

    def marks(candidate: Candidate) -> list[tuple[object, float]]:
        sides = (candidate.first, candidate.second)
        return [
            *((("story", stories.of(side.original)), 1.0) for side in sides),
            *((("article", side.original), 2.0) for side in sides),
            *((("outlet", side.outlet), 0.25) for side in sides if side.outlet),
        ]

    bands = [_stories_in_turn(band, stories, chance) for band in _bands(found)]
    drawn: list[Candidate] = []
    while len(drawn) < count and (bands := [band for band in bands if band]):
        for band in bands[: count - len(drawn)]:
            ahead = range(len(band) - 1, max(len(band) - _LOOK_AHEAD, 0) - 1, -1)
            least_used = min(ahead, key=lambda place: sum(used[mark] * cost for mark, cost in marks(band[place])))
            drawn.append(band.pop(least_used))
            used.update(mark for mark, _ in marks(drawn[-1]))
    chance.shuffle(drawn)  # or else raters would meet the bands in a rhythm
    return drawn


def _bands(found: list[Candidate]) -> list[list[Candidate]]:
    bands: list[list[Candidate]] = [[] for _ in BAND_EDGES[1:]]
    for candidate in found:
        bands[band_of(candidate.similarity)].append(candidate)
    return bands[::-1]


def _stories_in_turn(band: list[Candidate], stories: Groups[int], chance: random.Random) -> list[Candidate]:
    """Shuffled so that, read from the end, no story comes twice before every other has come once."""
    chance.shuffle(band)
    seen = Counter[int]()
    turns = []
    for candidate in band:
        story = stories.of(candidate.first.original)
        seen[story] += 1
        turns.append(seen[story])
    return [band[place] for place in sorted(range(len(band)), key=lambda place: -turns[place])]


STRATEGIES: dict[str, Callable[[list[Candidate], int, random.Random], list[Candidate]]] = {
    "balanced": balanced,
    "best": best_first,
    "random": at_random,
}
