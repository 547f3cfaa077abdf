"""Correcting stored articles from a table that is imported again, as after a column was missed or mistaken.

A row is the stored article that has its key. Failing that, it is one with its very text whose address, outlet and title
do not contradict the row's. Another outlet's name makes a copy, as of a wire story, unless the whole table is a repeat.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import sqlalchemy as sa

from paraloom_core.records import Article
from paraloom_core.store.pairing_runs import outdate_stories
from paraloom_core.store.queries import Row, rows_with, upsert
from paraloom_core.store.schema import IS_ARTICLE, article_sketches, articles, visits
from paraloom_core.store.stored_texts import count_lines, split_again
from paraloom_core.tables.table import Table
from paraloom_core.workspace import Workspace
from paraloom_crawler.ingest.article_store import REMOVED, STORED, visit
from paraloom_crawler.ingest.cleaning import Batch, RawArticle, clean_articles
from paraloom_crawler.ingest.deduplication import KeyedArticle, article_key
from paraloom_crawler.urls import host_as_outlet

CORRECTED = "corrected"

_FIELDS = ("url", "outlet", "title", "date", "section", "given_story")
_PAIRING_READS = {"outlet", "title", "date"}
_STORED = sa.select(*articles.c["id", "key", "copy_of", *_FIELDS], IS_ARTICLE.label("is_present"))
_ROWS_SAMPLED = 200
_REPEAT_SHARE = 0.9  # of a table's texts, that are stored already


@dataclass(frozen=True)
class TableClaims:
    """How far a table's rows overrule what is stored."""

    is_repeat: bool  # it was imported before, so a row with another outlet or title is no other article
    has_outlets: bool  # of its own, and not from its addresses
    cleared: Collection[str]  # the fields that the user says it does not have


class _TableRow(NamedTuple):
    position: int  # in its batch
    keyed: KeyedArticle
    claims: TableClaims


class _Match(NamedTuple):
    row: _TableRow
    stored: Row
    changes: dict[str, Any]


def claims_of(connection: sa.Connection, table: Table, rows: Sequence[RawArticle]) -> TableClaims:
    outlets = {row.outlet for row in rows if row.outlet}
    # One outlet's table may well be full of another's texts, unless the user has just said where its name stands.
    may_be_repeat = len(outlets) > 1 or not {"outlet", "title"}.isdisjoint(table.chosen)
    cleared = [name for name in table.chosen if name not in table.columns]
    return TableClaims(may_be_repeat and _are_stored(connection, rows), bool(outlets), cleared)


def _are_stored(connection: sa.Connection, rows: Sequence[RawArticle]) -> bool:
    """Whether nearly all of these texts are stored already, going by a sample."""
    sample = clean_articles(list(rows[:: len(rows) // _ROWS_SAMPLED + 1]))
    keys = {keyed.sketch[0] for keyed in sample if isinstance(keyed, KeyedArticle)}
    stored = list(rows_with(connection, sa.select(article_sketches.c.key), article_sketches.c.key, keys))
    return len(keys) > 1 and len(stored) >= _REPEAT_SHARE * len(keys)


class Corrector:
    """Matches the rows of one import with the articles that were stored before it, each at most once."""

    def __init__(self, workspace: Workspace, tables: Mapping[str, TableClaims]) -> None:
        self._workspace = workspace
        self._tables = tables
        with workspace.store.reading() as connection:
            self._last_id = connection.scalar(sa.select(sa.func.max(articles.c.id))) or 0
        self._matched: dict[int, int] = {}  # the id of a row's article, by the row's key
        self._taken: set[int] = set()  # those ids

    def correct(self, batch: Batch, files: Sequence[str]) -> Batch:
        """Correct the articles that these rows repeat. Returns the batch with each such row replaced by its outcome."""
        rows = [
            _TableRow(position, keyed, self._tables[file])
            for position, (keyed, file) in enumerate(zip(batch, files, strict=True))
            if isinstance(keyed, KeyedArticle) and file in self._tables
        ]
        if not (rows and self._last_id):
            return batch
        store = self._workspace.store
        with store.reading() as connection:
            matches = list(self._matches(connection, rows))
        outcomes = list(batch)
        for row, stored, _ in matches:
            outcomes[row.position] = "already stored" if stored.is_present else REMOVED
        if corrections := [match for match in matches if match.changes]:
            with self._workspace.alone("pairing", wait=True), store.writing() as connection:
                for match in _store_changes(connection, corrections):
                    outcomes[match.row.position] = CORRECTED
        return outcomes

    def _matches(self, connection: sa.Connection, rows: list[_TableRow]) -> Iterator[_Match]:
        keys = [row.keyed.key for row in rows]
        by_key = {stored.key: [stored] for stored in rows_with(connection, _STORED, articles.c.key, keys)}
        by_text = _families(connection, [row.keyed.sketch[0] for row in rows if row.keyed.key not in by_key])

        def known_as(keyed: KeyedArticle) -> list[Row]:
            found = by_key.get(keyed.key) or by_text.get(keyed.sketch[0], [])
            return sorted(found, key=lambda stored: _likeness(stored, keyed), reverse=True)

        def sureness(row: _TableRow) -> tuple[bool, int]:
            return max((_likeness(stored, row.keyed) for stored in known_as(row.keyed)), default=(False, 0))

        for row in sorted(rows, key=sureness, reverse=True):
            _, keyed, claims = row
            for stored in known_as(keyed):
                if self._matched.get(keyed.key) == stored.id:  # the table has this row twice
                    yield _Match(row, stored, {})
                    break
                if stored.id <= self._last_id and stored.id not in self._taken and _is_same(stored, keyed, claims):
                    self._matched[keyed.key] = stored.id
                    self._taken.add(stored.id)
                    yield _Match(row, stored, _changes(stored, keyed, claims) if stored.is_present else {})
                    break


def _families(connection: sa.Connection, text_keys: list[int]) -> dict[int, list[Row]]:
    """For each key of a stored text, the article that has it, with that one's original and all copies."""
    original = sa.func.coalesce(articles.c.copy_of, articles.c.id)
    query = sa.select(article_sketches.c.key, original).join(articles)
    originals: dict[int, int] = dict(rows_with(connection, query, article_sketches.c.key, text_keys))
    members = defaultdict(list)
    for column in (articles.c.id, articles.c.copy_of):
        for stored in rows_with(connection, _STORED.order_by(articles.c.id), column, set(originals.values())):
            members[stored.copy_of or stored.id].append(stored)
    return {key: members[id_] for key, id_ in originals.items()}


def _likeness(stored: Row, keyed: KeyedArticle) -> tuple[bool, int]:
    """Whether a row has this article's key, and how many of its fields. They tell the copies of one text apart."""
    values = ((getattr(stored, name), getattr(keyed.article, name)) for name in _FIELDS)
    return stored.key == keyed.key, sum(old is not None and old == value for old, value in values)


def _is_same(stored: Row, keyed: KeyedArticle, claims: TableClaims) -> bool:
    if stored.key == keyed.key:
        return True
    new = keyed.article
    # By the key, since a removed article has no text left.
    has_its_text = stored.key == article_key(_with_text(stored, keyed))
    compared = ["url"] if claims.is_repeat else ["url", "title"]
    if not claims.is_repeat and not (new.url and stored.url) and claims.has_outlets:
        compared.append("outlet")
    values = ((getattr(stored, name), getattr(new, name)) for name in compared)
    return has_its_text and all(old is None or value is None or old == value for old, value in values)


def _with_text(stored: Row, keyed: KeyedArticle) -> Article:
    """The stored article as its key was worked out, supposing that it has this row's text."""
    return Article(keyed.article.text[keyed.lead_length :], stored.title, url=stored.url, outlet=stored.outlet)


def _changes(stored: Row, keyed: KeyedArticle, claims: TableClaims) -> dict[str, Any]:
    """The values that a row changes. An empty cell erases nothing but an outlet that was guessed from the address."""
    given = {name: getattr(keyed.article, name) for name in _FIELDS}
    values = {name: value for name, value in given.items() if value is not None or name in claims.cleared}
    if stored.outlet in (None, host_as_outlet(stored.url)):
        values["outlet"] = given["outlet"] if claims.has_outlets else given["outlet"] or stored.outlet
    elif not claims.has_outlets and "outlet" not in claims.cleared:
        values.pop("outlet", None)
    if stored.title and stored.title.split() == (values.get("title") or "").split():
        del values["title"]  # a spreadsheet may have joined its lines
    changes = {name: value for name, value in values.items() if value != getattr(stored, name)}
    if changes:
        changes["key"] = article_key(replace(_with_text(stored, keyed), **changes))
    return changes


def _store_changes(connection: sa.Connection, matches: list[_Match]) -> list[_Match]:
    """Change the articles, and return the matches that did. Queued pairs and their sentences stay."""
    holders = sa.select(articles.c.key, articles.c.id)
    keys: dict[int, int] = dict(
        rows_with(connection, holders, articles.c.key, [match.changes["key"] for match in matches])
    )
    # Not one that would become the very same as another article.
    matches = [match for match in matches if keys.setdefault(match.changes["key"], match.stored.id) == match.stored.id]
    moved = [stored.id for _, stored, changes in matches if "outlet" in changes and stored.copy_of is None]
    _count_lines(connection, moved, times=-1)
    update = articles.update().where(articles.c.id == sa.bindparam("article"))
    for _, stored, changes in matches:
        connection.execute(update, {"article": stored.id, **changes})
    _count_lines(connection, moved, times=1)
    addresses = {row.keyed.url_key for row, _, changes in matches if "url" in changes}
    upsert(connection, visits, [visit(key, STORED) for key in addresses if key])
    if outdated := [stored.id for _, stored, changes in matches if changes.keys() & _PAIRING_READS]:
        split_again(connection, articles.c.id.in_(outdated))
        outdate_stories(connection)
    return matches


def _count_lines(connection: sa.Connection, ids: list[int], times: int) -> None:
    rows = rows_with(connection, sa.select(articles.c.text, articles.c.outlet), articles.c.id, ids)
    count_lines(connection, [Article(text, outlet=outlet) for text, outlet in rows], times)
