"""Planning and reading date windows.

Stories and pairs are sought a few days at a time, so that memory does not grow with the archive. In reading, the
database joins each article's rows into a few strings, since a Python object for each row would take far longer.
"""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from paraloom_align.search.kernels import Flags
from paraloom_align.search.pool import UNKNOWN
from paraloom_core.concurrency import in_threads
from paraloom_core.progress import batched
from paraloom_core.store.database import Store
from paraloom_core.store.queries import count
from paraloom_core.store.schema import articles, sentences

WINDOW_SENTENCES = 40_000
WINDOWS_FOR_PROCESSES = 25  # a million sentences; for fewer, they save seconds and take half as much memory again
_ARTICLES_A_READ = 3000  # about a window: threads that share less only get in each other's way

Condition = sa.ColumnElement[bool]


@dataclass(frozen=True)
class DateWindow:
    """The waiting articles of some days, or the undated ones, and those within their reach whose turn came before.

    Neither set changes as earlier windows are stored, so windows can be searched side by side.
    """

    new: Condition
    reach: Condition
    articles: int


class Origin(NamedTuple):
    """Where and when an article appeared, and its story."""

    article: int
    outlet: str | None
    day: int
    is_new: bool
    story: int | None
    is_story_given: bool


def plan_windows(connection: sa.Connection, days: int, is_waiting: Condition, is_done: Condition) -> list[DateWindow]:
    """Divide the waiting articles into windows, with the undated ones last.

    The conditions should be out of reach of any index, by which SQLite would read the whole archive each time.
    """
    is_undated = articles.c.date.is_(None)
    windows = []
    for first, last, size in _spans(connection, is_waiting):
        near = articles.c.date.between(_shifted(first, -days), _shifted(last, days))
        has_had_turn = is_done | (is_waiting & (articles.c.date <= last))
        new = is_waiting & articles.c.date.between(first, last)
        windows.append(DateWindow(new, (near | is_undated) & has_had_turn, size))
    if undated := count(connection, articles, is_waiting, is_undated):
        windows.append(DateWindow(is_waiting & is_undated, is_waiting | is_done, undated))
    return windows


def are_many(windows: list[DateWindow]) -> bool:
    """Whether the windows are worth starting worker processes for."""
    return len(windows) >= WINDOWS_FOR_PROCESSES


def _origins_in(connection: sa.Connection, window: DateWindow) -> list[Origin]:
    own = articles.c
    query = sa.select(own.id, own.outlet, own.date, window.new, own.story, own.given_story).where(window.reach)
    origins = []
    for id_, outlet, date, is_new, story, given_story in connection.execute(query):
        day = date.toordinal() if date else UNKNOWN
        origins.append(Origin(id_, outlet and outlet.casefold(), day, bool(is_new), story, bool(given_story)))
    return sorted(origins)


def _spans(connection: sa.Connection, is_waiting: Condition) -> Iterator[tuple[datetime.date, datetime.date, int]]:
    """The first and last day of each window, and its number of new articles."""
    size = sa.select(sa.func.count()).where(sentences.c.article_id == articles.c.id).scalar_subquery()
    query = sa.select(articles.c.date, sa.func.count(), sa.func.sum(size)).group_by(articles.c.date)
    query = query.where(is_waiting, articles.c.date.is_not(None)).order_by(articles.c.date)
    days = connection.execute(query).all()
    first, article_count, sentence_count = None, 0, 0
    for day, day_articles, day_sentences in days:
        first = first or day
        article_count += day_articles
        sentence_count += day_sentences
        if sentence_count >= WINDOW_SENTENCES or day == days[-1].date:
            yield first, day, article_count
            first, article_count, sentence_count = None, 0, 0


def _shifted(day: datetime.date, days: int) -> datetime.date:
    """The date so many days later, kept within the calendar."""
    ordinal = day.toordinal() + days
    return datetime.date.fromordinal(min(max(ordinal, 1), datetime.date.max.toordinal()))


class PackedArticle(NamedTuple):
    """An article's sentences, in any order."""

    origin: Origin
    numbers: list[str]  # their ids, then each column that was read, with spaces between
    words: bytes  # a line for each


class SentenceReader:
    """Reads words, and columns of whole numbers. It keeps the last window's articles, which the next one overlaps."""

    def __init__(self, store: Store, columns: list[sa.ColumnElement[Any]]) -> None:
        numbers = [sa.func.aggregate_strings(sa.cast(column, sa.Text), " ") for column in (sentences.c.id, *columns)]
        words = sentences.c.words + " "  # some versions of SQLite join empty strings to NULL
        joined = (sa.func.aggregate_strings(words, "\n"), *numbers)
        self._query = sa.select(sentences.c.article_id, *joined).group_by(sentences.c.article_id)
        self._store = store
        self._packed: dict[int, tuple[list[str], bytes]] = {}

    def read(self, window: DateWindow) -> list[PackedArticle]:
        """The articles within a window's reach that have sentences, in order of their ids."""
        with self._store.reading() as connection:
            origins = _origins_in(connection, window)
        self._packed = {each.article: self._packed[each.article] for each in origins if each.article in self._packed}
        unread = (origin.article for origin in origins if origin.article not in self._packed)
        if jobs := [partial(self._read, batch) for batch in batched(unread, _ARTICLES_A_READ)]:
            for packed in in_threads(jobs, lambda done: None):
                self._packed |= packed
        return [PackedArticle(each, *self._packed[each.article]) for each in origins if each.article in self._packed]

    def _read(self, articles: list[int]) -> dict[int, tuple[list[str], bytes]]:
        with self._store.reading() as connection:
            rows = connection.execute(self._query.where(sentences.c.article_id.in_(articles)))
            return {article: (numbers, words.encode()) for article, words, *numbers in rows}


class Columns:
    """The sentences of one article or more, article after article in reading order."""

    def __init__(self, articles: list[PackedArticle]) -> None:
        self._articles = articles
        self.sizes = np.array([article.numbers[0].count(" ") + 1 for article in articles])
        self.starts = self.sizes.cumsum() - self.sizes
        texts = zip(*(article.numbers for article in articles), strict=True)
        numbers = [np.fromstring(" ".join(column), np.int64, sep=" ") for column in texts]
        starts = np.repeat(self.starts, self.sizes)
        order = np.lexsort((numbers[0], starts))  # SQL promises no order in a group
        self.numbers = [column[order] for column in numbers]
        self._lines = order - starts

    def words(self, chosen: Flags) -> Iterator[list[bytes]]:
        """For each article, the words of its chosen sentences."""
        wanted = iter(self._lines[chosen].tolist())
        counts = np.add.reduceat(chosen, self.starts).tolist()
        for article, size in zip(self._articles, counts, strict=True):
            lines = article.words.split(b"\n")
            yield [lines[line] for line in islice(wanted, size)]
