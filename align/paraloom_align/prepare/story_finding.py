"""Giving each new article its story: the one that its file named, or else the one that its text and date show."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter

import numpy as np
import sqlalchemy as sa

from paraloom_align.prepare.story_clustering import Neighbours, Opening, article_neighbours, cluster
from paraloom_align.search.date_windows import (
    Columns,
    DateWindow,
    PackedArticle,
    SentenceReader,
    are_many,
    plan_windows,
)
from paraloom_core.concurrency import Workers
from paraloom_core.progress import Progress
from paraloom_core.store.database import Store
from paraloom_core.store.pairing_runs import outdate_sources
from paraloom_core.store.queries import recall, remember, rows_with
from paraloom_core.store.schema import IMPORTED, IS_ARTICLE, articles, sentences
from paraloom_core.store.stored_texts import store_stories, story_of

_LEAST_DAYS = 4  # reports of one event are sought within this many days, or within window_days if that is more
_OPENING_WORDS = 400  # news tells the event first, and its background later
# Adding "" or 0 keeps SQLite from using an index, as `plan_windows` asks.
_IS_ORIGINAL = articles.c.stage.concat("").in_(["split", "paired"]) & (articles.c.copy_of + 0).is_(None)


def find_stories(store: Store, window_days: int, reader: SentenceReader, workers: Workers, progress: Progress) -> None:
    """Give each split article a story. One that is done has its story, so a run that is cut short can go on.

    The `reader` is that of the search for pairs, whose first column is the length. It keeps what one window has read.
    """
    _forget_outdated(store)
    _follow_given_stories(store)
    days = max(window_days, _LEAST_DAYS)
    has_story = (articles.c.story + 0).is_not(None)
    with store.reading() as connection:
        windows = plan_windows(connection, days, _IS_ORIGINAL & ~has_story, _IS_ORIGINAL & has_story)
    done = 0
    total = sum(window.articles for window in windows)
    if windows:
        progress("Finding stories", done, total)
    if len(windows) > 1:  # the search will have to read them again, so its further columns are spared
        reader = SentenceReader(store, [sentences.c.length])
    found = workers.map(partial(_neighbours, days=days), map(reader.read, windows), are_many(windows))
    for window, neighbours in zip(windows, found, strict=True):
        with store.reading() as connection:
            stories = _stories(connection, window, neighbours)
        store_stories(store, stories)
        done += window.articles
        progress("Finding stories", done, total)
    _follow_originals(store)


def count_stories(connection: sa.Connection) -> tuple[int, int]:
    """How many stories have more than one article, and how many articles these have."""
    sizes = sa.select(sa.func.count()).where(IS_ARTICLE).group_by(story_of()).having(sa.func.count() > 1)
    found = connection.scalars(sizes).all()
    return len(found), sum(found)


def _forget_outdated(store: Store) -> None:
    """Clear the stories that rest on articles corrected since, or that format 0002 knew only by their candidates."""
    with store.writing() as connection:
        if recall(connection, "stories") is None:
            estimated = (articles.c.story.is_not(None), IS_ARTICLE, ~articles.c.is_version)
            connection.execute(articles.update().where(*estimated).values(story=None))
            remember(connection, "stories", "by text")


def _follow_given_stories(store: Store) -> None:
    """Put the articles whose files named the same story into one."""
    query = sa.select(articles.c.given_story, articles.c.id, articles.c.story, articles.c.stage)
    query = query.where(articles.c.given_story.is_not(None), ~articles.c.is_version)
    query = query.order_by(articles.c.given_story, articles.c.id)
    with store.reading() as connection:
        named = [list(rows) for _, rows in groupby(connection.execute(query), itemgetter(0))]
    if all(len(rows) == 1 for rows in named):  # then the column numbers the articles, and groups nothing
        return
    # A story is numbered after its first article.
    moving = {rows[0].id: [row for row in rows if row.story != rows[0].id] for rows in named}
    if any(row.stage == "paired" for rows in moving.values() for row in rows):
        with store.writing() as connection:
            outdate_sources(connection)  # their candidates rest on the stories as they were
    store_stories(store, {story: [row.id for row in rows] for story, rows in moving.items()})


def _follow_originals(store: Store) -> None:
    """Put each copy in the story of its original, and each removed article with the one its story is named after."""
    own, leader = articles.c, articles.alias()
    is_copy = own.copy_of.is_not(None) & (own.given_story.is_(None) | own.story.is_(None))
    is_copy &= own.stage != IMPORTED
    with store.writing() as connection:
        for which, leader_id in ((own.stage == "removed", own.story), (is_copy, own.copy_of)):
            story = sa.select(story_of(leader)).where(leader.c.id == leader_id).scalar_subquery()
            connection.execute(articles.update().where(which, own.story.is_distinct_from(story)).values(story=story))


def _neighbours(packed: list[PackedArticle], days: int) -> Neighbours:
    """Search a date window, in a worker."""
    return article_neighbours(list(_openings_of(packed)) if packed else [], days)


def _openings_of(packed: list[PackedArticle]) -> Iterator[Opening]:
    """Each article's sentences, as far as they begin within its first words."""
    columns = Columns(packed)
    lengths = columns.numbers[1]
    words_before = lengths.cumsum() - lengths
    words_before -= np.repeat(words_before[columns.starts], columns.sizes)
    for (origin, _, _), words in zip(packed, columns.words(words_before < _OPENING_WORDS), strict=True):
        yield Opening(origin.article, origin.outlet, origin.day, origin.is_new, b" ".join(words))


def _stories(connection: sa.Connection, window: DateWindow, neighbours: Neighbours) -> dict[int, list[int]]:
    """Cluster a window's new articles. A neighbour that has its story already stands for that story."""
    new = connection.scalars(sa.select(articles.c.id).where(window.new)).all()
    is_earlier = ~np.isin(neighbours.articles, new)
    earlier = neighbours.articles[is_earlier].tolist()
    query = sa.select(articles.c.id, articles.c.story)
    story = dict(map(tuple, rows_with(connection, query, articles.c.id, set(earlier))))
    query = sa.select(articles.c.story, sa.func.count()).where(_IS_ORIGINAL).group_by(articles.c.story)
    sizes = dict(sorted(map(tuple, rows_with(connection, query, articles.c.story, set(story.values())))))
    ends = neighbours.articles.copy()
    ends[is_earlier] = [story[article] for article in earlier]
    return cluster(new, sizes, ends, neighbours.cosines)
