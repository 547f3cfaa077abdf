"""Tracing each queued sentence to its sources: the outlets that the owner leaves out, and pages that reserve rights.

A sentence from a file is traced by its wording too, since it may be the project's own that has come back.
"""

import difflib
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import chain

import sqlalchemy as sa

from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.remedies import Run
from paraloom_core.settings import ExportSettings
from paraloom_core.store.left_out_sources import quoted_from, reserved_articles, texts_of
from paraloom_core.store.queries import Row, rows_with
from paraloom_core.store.schema import IMPORTED, articles, pages
from paraloom_core.tables.headers import plain_name
from paraloom_core.text.normalizing import clean_line, name_key
from paraloom_crawler.urls import absolute, site_of
from paraloom_export.columns import SIDES

Place = tuple[int, str]
"""Of a sentence: its pair's id, and its side."""


def pairs_of_outlets(connection: sa.Connection, stored: Collection[Row], outlets: Collection[str]) -> set[int]:
    """The ids of the pairs with a sentence from one of these outlets.

    A misspelt name is refused, or its text would be published.
    """
    if not outlets:
        return set()
    of_sentences = {(pair.id, side): _outlets_of(pair, side) for pair in stored for side in SIDES}
    of_articles = _outlets_of_articles(connection)
    unwanted = _meant(outlets, set[str]().union(*of_sentences.values(), *of_articles.values()))

    named = {place for place, names in of_sentences.items() if names & unwanted}
    their_articles = [id_ for id_, names in of_articles.items() if names & unwanted]
    by_id = {pair.id: pair for pair in stored}
    their_sentences = (by_id[pair]._mapping[f"sentence{side}"] for pair, side in named)
    from_files = _from_files(stored)
    quoting = quoted_from(from_files.values(), chain(their_sentences, texts_of(connection, their_articles)))
    return {pair for pair, _ in named} | {pair for (pair, _), text in from_files.items() if text in quoting}


def articles_left_out(connection: sa.Connection, settings: ExportSettings) -> set[int]:
    """The ids of the articles whose outlet, or whose reserved rights, the settings leave out."""
    left_out = set(reserved_articles(connection, settings))
    if outlets := settings.leave_out_outlets:
        for id_, names in _outlets_of_articles(connection).items():
            if any(is_of(name, outlet) for name in names for outlet in outlets):
                left_out.add(id_)
    return left_out


def reservations_of(connection: sa.Connection, stored: Collection[Row], is_strict: bool) -> dict[Place, str]:
    """How each sentence's page reserves text-mining rights: empty if it does not, and absent if no page was seen.

    Older stores have only a page's source. If `is_strict`, all those are searched for the sentences from files.
    """
    article_of = {(pair.id, side): pair._mapping[f"article{side}"] for pair in stored for side in SIDES}
    from_files = _from_files(stored)
    of_articles = dict(connection.execute(sa.select(articles.c.id, articles.c.reserved)).all())
    wanted = of_articles.keys() if is_strict and from_files else set(filter(None, article_of.values()))
    of_articles.update(_signs_in_pages(connection, [id_ for id_ in wanted if of_articles[id_] is None]))
    found = {place: of_articles[id_] for place, id_ in article_of.items() if of_articles.get(id_) is not None}

    by_signs = defaultdict(list)
    for id_, signs in of_articles.items():
        if signs:
            by_signs[signs].append(id_)
    for signs, reserved in sorted(by_signs.items()):
        quoting = quoted_from(from_files.values(), texts_of(connection, reserved))
        found |= {place: signs for place, text in from_files.items() if text in quoting and not found.get(place)}
    return found


def _signs_in_pages(connection: sa.Connection, article_ids: list[int]) -> Iterator[tuple[int, str]]:
    for article, html in rows_with(connection, sa.select(pages), pages.c.article_id, article_ids):
        from paraloom_crawler.extract.metadata import reservations_in_source

        yield article, reservations_in_source(zlib.decompress(html))


def _from_files(stored: Collection[Row]) -> dict[Place, str]:
    """The sentences that the project did not cut from an article itself. An imported pair's link to one is a guess."""
    return {
        (pair.id, side): pair._mapping[f"sentence{side}"]
        for pair in stored
        for side in SIDES
        if pair.drawn_by == "import" or not pair._mapping[f"has_article{side}"]
    }


def _meant(outlets: Collection[str], known: Collection[str]) -> set[str]:
    """The known names that are these outlets, or their subdomains."""
    unwanted = set()
    for outlet in outlets:
        meant = {name for name in known if is_of(name, outlet)}
        if not meant:
            raise _no_such_outlet(outlet, known)
        unwanted |= meant
    return unwanted


def _no_such_outlet(outlet: str, known: Collection[str]) -> ParaloomError:
    problem = f"The project has no outlet {quoted(outlet)} to leave out. "
    if close := difflib.get_close_matches(outlet, sorted(known), n=1):
        return ParaloomError(problem, f"Did you mean {quoted(close[0])}?")
    return ParaloomError(problem, "To see the outlets, ", Run("export articles", "FILE"))


def _outlets_of_articles(connection: sa.Connection) -> dict[int, set[str]]:
    query = sa.select(*articles.c["id", "outlet", "url"]).where(articles.c.stage != IMPORTED)
    return {id_: _names([outlet], [url]) for id_, outlet, url in connection.execute(query)}


def _outlets_of(pair: Row, side: str) -> set[str]:
    """The names and sites of a sentence's outlet, by its article and by its imported file's columns."""
    cells = [(plain_name(header), text) for header, text in (pair.further or {}).items()]
    cells += [(column, pair._mapping[column + side]) for column in ("outlet", "url")]
    outlets = [text for column, text in cells if column in ("outlet", f"outlet{side}")]
    urls = [text for column, text in cells if column in ("url", f"url{side}")]
    return _names(outlets, urls)


def _names(outlets: list[str | None], urls: list[str | None]) -> set[str]:
    addresses = (absolute(url) for url in urls if url)
    return set(filter(None, outlets)) | {site_of(address) for address in addresses if address}


def is_of(name: str, outlet: str) -> bool:
    """Whether `name` is this outlet, or one of its subdomains."""
    return f".{_outlet_key(name)}".endswith(f".{_outlet_key(outlet)}")


@lru_cache(maxsize=10_000)
def _outlet_key(outlet: str) -> str:
    """The form in which outlets are compared, whether given by name or by address."""
    address = absolute(outlet) if "://" in outlet else None
    name = site_of(address) if address else outlet
    return name_key(clean_line(name)).removeprefix("www.").rstrip("/")
