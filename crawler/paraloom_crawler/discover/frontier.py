"""Which addresses a crawl wants, and in what order.

The filters are the owner's narrowing, by section words and dates. The frontier holds what one site's crawl has still to
try, in the order that finds articles soonest.
"""

import datetime
import heapq
import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from itertools import count
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from paraloom_core import limits
from paraloom_core.errors import ParaloomError
from paraloom_core.records import Article
from paraloom_core.settings import CrawlSettings
from paraloom_core.text.normalizing import fingerprint, name_key
from paraloom_crawler.discover.listings import Link
from paraloom_crawler.urls import date_in, folders, looks_like_article

OTHER_SECTION = "other section"
OTHER_LANGUAGE = "other language"
OTHER_DATE = "outside the dates"


@dataclass(frozen=True)
class Filters:
    """The sections, days and language that the owner wants. Its name and fields are part of `signature`."""

    sections: tuple[str, ...] = ()
    since: datetime.date | None = None
    until: datetime.date | None = None
    language: str | None = None  # None for any

    @property
    def signature(self) -> int:
        """A fingerprint that is stored with a page that was left out, so that other filters try it again."""
        return fingerprint(repr(self))

    def names_section(self, name: str | None) -> bool:
        words = _plain_words(name or "") if self.sections else []
        return any("".join(_plain_words(wanted)) in (*words, "".join(words)) for wanted in self.sections)

    def address_names_section(self, url: str) -> bool:
        """Whether the address names a wanted section.

        An article's own slug does not count: it may only mention sport.
        """
        if not self.sections:
            return False
        parts = urlsplit(url)
        path = folders(url) if looks_like_article(url) else unquote(parts.path).split("/")
        return any(map(self.names_section, [*path, *(parts.hostname or "").split(".")[:-2]]))

    def reason_to_leave_out(self, article: Article, other_language: str | None, in_section: bool = False) -> str | None:
        if other_language:
            return f"{OTHER_LANGUAGE} ({other_language})"
        if self.outside_dates(article.date):
            return OTHER_DATE
        in_section = in_section or self.names_section(article.section) or self.address_names_section(article.url or "")
        return OTHER_SECTION if self.sections and not in_section else None

    def outside_dates(self, date: datetime.date | None) -> bool:
        return bool(date and ((self.since and date < self.since) or (self.until and date > self.until)))

    def link_outside_dates(self, link: Link) -> bool:
        """Whether a page is surely outside the dates, before it is fetched. A late change says nothing of its date."""
        if link.published:
            return self.outside_dates(link.published)
        if self.since and link.modified and link.modified < self.since:
            return True
        named = date_in(link.url)
        if len(named) < len("2000-01") or (link.kind == "page" and named.replace("-", "/") not in link.url):
            return False
        since, until = (day.isoformat()[: len(named)] if day else named for day in (self.since, self.until))
        return not since <= named <= until


def filters_of(settings: CrawlSettings, language: str | None) -> Filters:
    if settings.since and settings.until and settings.since > settings.until:
        raise ParaloomError(f"No day is both since {settings.since} and until {settings.until}. Swap them.")
    return Filters(tuple(settings.sections), settings.since, settings.until, language)


def _plain_words(name: str) -> list[str]:
    """The words of a name without case or accents, since addresses spell Gündem as gundem."""
    letters = unicodedata.normalize("NFD", name_key(name).replace("ı", "i"))
    return re.sub(r"[-_/.,&|]", " ", re.sub("[\u0300-\u036f]", "", letters)).split()


class Role(IntEnum):
    """What a link is to the crawl. The lower is fetched first, so a listing is fetched only if it is needed."""

    START = 0
    FEED_ENTRY = 1
    FEED = 2
    SITEMAP_ENTRY = 3
    SITEMAP = 4
    ARTICLE_LINK = 5
    OTHER_LINK = 6


@dataclass(frozen=True, slots=True)
class Task:
    """An address to fetch, and how the crawl came to it."""

    link: Link
    role: Role
    depth: int = 0  # HTML pages between the start and this one
    in_section: bool = False  # its address, or the page that links to it, has a section word
    folder: str = "/"  # a start inside a site takes only this part from the site's sitemaps


_REQUEST_LIMITS = {
    Role.FEED: limits.FEEDS_PER_SITE,
    Role.SITEMAP: limits.SITEMAPS_PER_SITE,
    Role.OTHER_LINK: limits.SECTIONS_PER_SITE,
}
ARTICLE_ROLES = {Role.FEED_ENTRY, Role.SITEMAP_ENTRY, Role.ARTICLE_LINK}
_LISTED_SHARE = 0.75


class _Queued(NamedTuple):
    """A task in a heap. The fields are in the order of priority."""

    role: Role
    outside_sections: bool
    arrival: int
    key: int
    task: Task


class Frontier:
    """One site's waiting tasks.

    Feeds and sitemaps go first, but a stale or endless sitemap must not crowd out today's front page.
    """

    def __init__(self, max_pages: int) -> None:
        self.closed: set[int] = set()  # the keys of addresses that were handed out or ruled out
        self._listed: list[_Queued] = []
        self._linked: list[_Queued] = []
        self._listed_turns = _LISTED_SHARE * max_pages
        self._order = count()
        self._spent: Counter[Role] = Counter()

    def add(self, task: Task, key: int) -> None:
        heap = self._linked if task.role >= Role.ARTICLE_LINK else self._listed
        heapq.heappush(heap, _Queued(task.role, not task.in_section, next(self._order), key, task))

    def peek(self) -> Task | None:
        heap = self._current()
        return heap[0].task if heap else None

    def pop(self) -> Task:
        *_, key, task = heapq.heappop(self._current())
        self.closed.add(key)
        if task.role in (Role.FEED_ENTRY, Role.SITEMAP_ENTRY):
            self._listed_turns -= 1
        return task

    def spend(self, role: Role) -> None:
        """Count a request that brought no article."""
        self._spent[role] += 1

    def _current(self) -> list[_Queued]:
        """The heap whose turn it is, with a wanted task on top."""
        for heap in (self._listed, self._linked):
            while heap and not self._is_wanted(heap[0]):
                heapq.heappop(heap)
        if self._listed and (self._listed_turns > 0 or not self._linked):
            return self._listed
        return self._linked

    def _is_wanted(self, queued: _Queued) -> bool:
        return queued.key not in self.closed and self._spent[queued.role] < _REQUEST_LIMITS.get(queued.role, math.inf)
