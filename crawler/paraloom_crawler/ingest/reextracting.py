"""Reading the stored pages again, with no network: after a change of selectors, or an upgrade."""

import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import sqlalchemy as sa

from paraloom_core.concurrency import Workers
from paraloom_core.errors import ParaloomError
from paraloom_core.progress import Progress, batched
from paraloom_core.records import Article
from paraloom_core.store.database import Store
from paraloom_core.store.queries import insert_new
from paraloom_core.store.schema import article_sketches, articles, pages
from paraloom_core.store.stored_texts import count_lines, split_again
from paraloom_core.workspace import Workspace
from paraloom_crawler.extract.page_reading import PAGES_FOR_PROCESSES, ReadingOptions, read_page, saved_page_options
from paraloom_crawler.ingest.deduplication import sketch

_PAGES_A_READ = 50
_FIELDS = ("text", "title", "lead", "url", "outlet", "section", "date")


@dataclass(frozen=True)
class Reextraction:
    pages: int
    changed: int
    in_use: int  # would change, but a sentence of theirs is in the rating queue
    unreadable: int  # now yield no article, so their text was kept


def reextract(workspace: Workspace, progress: Progress) -> Reextraction:
    """Extract every stored page again, and update the articles that change and have no queued sentence."""
    store = workspace.store
    outcomes: Counter[str] = Counter()
    options = saved_page_options(workspace.language, workspace.settings.crawl.selectors)
    with store.reading() as connection:
        ids = list(connection.scalars(sa.select(pages.c.article_id).order_by(pages.c.article_id)))
    if not ids:
        raise ParaloomError("No page is stored. Pages come from crawling, and from importing HTML or WARC files.")
    with workspace.alone("pairing"), Workers() as workers:
        read_again = partial(_read_again, options=options)
        for id_, old, new in workers.map(read_again, _stored(store, ids), len(ids) >= PAGES_FOR_PROCESSES):
            if new is None:
                outcomes["unreadable"] += 1
            elif new == old:
                outcomes["same"] += 1
            else:
                outcomes[_update(store, id_, old, new)] += 1
            progress("Reading pages again", outcomes.total(), len(ids))
    return Reextraction(len(ids), outcomes["changed"], outcomes["in use"], outcomes["unreadable"])


def _stored(store: Store, ids: list[int]) -> Iterator[tuple[int, Article]]:
    query = sa.select(articles.c.id, *(articles.c[name] for name in _FIELDS), pages.c.html).join(pages)
    for batch in batched(ids, _PAGES_A_READ):
        with store.reading() as connection:
            rows = connection.execute(query.where(articles.c.id.in_(batch))).all()
        yield from ((id_, Article(*fields)) for id_, *fields in rows)


def _read_again(stored: tuple[int, Article], options: ReadingOptions) -> tuple[int, Article, Article | None]:
    """An article's id, the article as it is stored, and as its page reads now."""
    id_, old = stored
    source = zlib.decompress(old.page or b"")
    new = read_page(source, "text/html; charset=utf-8", old.url, options, listed_date=old.date).article
    old = replace(old, page=None)
    if new is None:
        return id_, old, None
    return id_, old, replace(old, text=new.text, title=new.title, lead=new.lead, date=new.date)


def _update(store: Store, id_: int, old: Article, new: Article) -> str:
    """Store an article's new reading unless it is in use. Returns the outcome."""
    keys = [{"key": key, "article_id": id_} for key in sketch(new.text)]
    with store.writing() as connection:
        if not split_again(connection, articles.c.id == id_):
            return "in use"
        changed = articles.update().where(articles.c.id == id_).values({name: getattr(new, name) for name in _FIELDS})
        if connection.scalar(changed.returning(articles.c.copy_of)) is None:
            count_lines(connection, [old], times=-1)
            count_lines(connection, [new])
        insert_new(connection, article_sketches, keys)
    return "changed"
