"""The addresses that one site's crawl has still to try, in the order that finds articles soonest."""

import heapq
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from itertools import count

from paraloom_core import limits
from paraloom_crawler.listings import Link


class Step(IntEnum):
    """Lower comes first. Entries go before more listings, so a listing is fetched only if it is needed."""

    START = 0
    FEED_ENTRY = 1
    FEED = 2
    SITEMAP_ENTRY = 3
    SITEMAP = 4
    ARTICLE_LINK = 5
    OTHER_LINK = 6


@dataclass(frozen=True, slots=True)
class Task:
    link: Link
    step: Step
    depth: int = 0  # HTML pages between the start and this one
    in_section: bool = False  # its address, or the page that links to it, has a section word
    folder: str = "/"  # a start inside a site takes only this part from the site's sitemaps


_MOST = {
    Step.FEED: limits.FEEDS_PER_SITE,
    Step.SITEMAP: limits.SITEMAPS_PER_SITE,
    Step.OTHER_LINK: limits.SECTIONS_PER_SITE,
}


class Frontier:
    def __init__(self) -> None:
        self._heap: list[tuple[Step, bool, int, Task]] = []
        self._order = count()
        self._spent: Counter[Step] = Counter()

    def add(self, task: Task) -> None:
        heapq.heappush(self._heap, (task.step, not task.in_section, next(self._order), task))

    def peek(self) -> Task | None:
        while self._heap and self._spent[step := self._heap[0][0]] >= _MOST.get(step, float("inf")):
            heapq.heappop(self._heap)
        return self._heap[0][-1] if self._heap else None

    def pop(self) -> Task:
        return heapq.heappop(self._heap)[-1]

    def spend(self, step: Step) -> None:
        """Count a request that brought no article."""
        self._spent[step] += 1
