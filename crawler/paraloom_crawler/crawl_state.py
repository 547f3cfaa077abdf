"""What a crawl keeps between runs: the sites, the pages tried and the listings seen."""

import threading
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from urllib.parse import urljoin

import sqlalchemy as sa

from paraloom_core import limits
from paraloom_core.errors import ParaloomError
from paraloom_core.remedies import Run
from paraloom_core.store.database import Store
from paraloom_core.store.queries import insert_new, recall, remember, rows_with, upsert
from paraloom_core.store.schema import listings, sites, visits
from paraloom_core.text.normalizing import fingerprint
from paraloom_crawler.fetch.downloads import Fetcher, Response
from paraloom_crawler.ingest.article_store import visit
from paraloom_crawler.urls import site_address, site_of, url_key

# Each reader of the store holds files open, so the threads of a crawl take turns.
_READERS = threading.Semaphore(4)
_ANY_LANGUAGE = "sites_in_any_language"


def listed_sites(store: Store) -> dict[str, bool]:
    """Each start address, with whether it may be on a private network."""
    with store.reading() as connection:
        return dict(connection.execute(sa.select(sites.c.url, sites.c.may_be_private).order_by(sites.c.id)).all())


def list_sites(store: Store, given: dict[str, bool]) -> None:
    """Remember these start addresses, each with whether it may be on a private network."""
    with store.writing() as connection:
        insert_new(connection, sites, [{"url": url, "may_be_private": own} for url, own in given.items()])
        for url in filter(given.get, given):
            connection.execute(sites.update().where(sites.c.url == url).values(may_be_private=True))


def sites_in_any_language(store: Store) -> set[str]:
    """The sites whose articles are kept in any language."""
    with store.reading() as connection:
        return set(map(site_of, recall(connection, _ANY_LANGUAGE) or []))


def keep_any_language(store: Store, urls: Iterable[str]) -> None:
    """Keep the articles of these start addresses in any language, for as long as they are listed."""
    with store.writing() as connection:
        remember(connection, _ANY_LANGUAGE, sorted({*urls, *(recall(connection, _ANY_LANGUAGE) or [])}))


def forget_sites(store: Store, typed: Iterable[str]) -> None:
    """Take sites off the list. Their articles stay. A bare host stands for all its addresses."""
    listed = listed_sites(store)
    gone = []
    for url in map(site_address, typed):
        on_host = [known for known in listed if url_key(urljoin(known, "/")) == url_key(url)]
        meant = [url] if url in listed else on_host
        if not meant:
            raise ParaloomError(f"{url} is not among the sites. To see them, ", Run("sites"))
        gone += meant
    with store.writing() as connection:
        connection.execute(sites.delete().where(sites.c.url.in_(gone)))
        if kept := recall(connection, _ANY_LANGUAGE):
            remember(connection, _ANY_LANGUAGE, [url for url in kept if url not in gone])


@contextmanager
def keeping_pauses(store: Store, fetcher: Fetcher) -> Iterator[None]:
    """Keep the pauses that sites ask for from one run to the next, however soon that comes."""
    with store.reading() as connection:
        stored = recall(connection, "pauses") or {}
    earlier = {site: until for site, until in stored.items() if until > time.time()}
    fetcher.keep_pauses(earlier)
    try:
        yield
    finally:
        with store.writing() as connection:
            remember(connection, "pauses", earlier | fetcher.pauses())


def settled_pages(store: Store, keys: Iterable[int], filters: int) -> dict[int, str]:
    """The outcome of each page that need not be fetched again."""
    settled = sa.select(visits.c.url_key, visits.c.outcome).where(
        sa.or_(visits.c.filters.is_(None), visits.c.filters == filters),
        sa.or_(visits.c.failures == 0, visits.c.failures >= limits.FAILED_RUNS_PER_PAGE),
    )
    with _READERS, store.reading() as connection:
        return dict(rows_with(connection, settled, visits.c.url_key, keys))


def note_visit(store: Store, url: str, outcome: str, filters: int | None = None, failed: bool = False) -> None:
    """Record what came of a page. An outcome with `filters` holds only while the filters have that signature."""
    row = visit(url_key(url), outcome, filters, failures=int(failed))
    with store.writing() as connection:
        upsert(connection, visits, [row], add_to="failures" if failed else "")


def get_listing(store: Store, fetcher: Fetcher, url: str, limit: int) -> Response:
    """Fetch a listing if it has changed. An unchanged one is read from the store, as links may be left on it."""
    with _READERS, store.reading() as connection:
        kept = connection.execute(sa.select(listings).where(listings.c.url_key == fingerprint(url))).first()
    asked = {"If-None-Match": kept.etag, "If-Modified-Since": kept.last_modified} if kept else {}
    response = fetcher.get(url, limit, {name: value for name, value in asked.items() if value})
    if kept and response.status == 304:
        return Response(response.url, 304, {"Content-Type": kept.content_type}, zlib.decompress(kept.body))
    return response


def keep_listing(store: Store, url: str, response: Response) -> None:
    """Store a listing whose server can later tell whether it has changed."""
    row = {"etag": response.headers.get("ETag"), "last_modified": response.headers.get("Last-Modified")}
    if response.status == 200 and any(row.values()):
        content = {"content_type": response.headers.get("Content-Type", ""), "body": zlib.compress(response.body)}
        with store.writing() as connection:
            upsert(connection, listings, [{"url_key": fingerprint(url), **row, **content}])
