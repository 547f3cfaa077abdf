"""Putting articles into the store: each once, with copies marked. A batch takes a few queries, whatever its size."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Final, Literal, NamedTuple

import sqlalchemy as sa

from paraloom_core.store.backlog import file_all, file_keys, set_aside
from paraloom_core.store.queries import insert_tuples, rows_with, upsert, values_of
from paraloom_core.store.schema import IS_ARTICLE, article_sketches, articles, outlet_lines, pages, visits
from paraloom_crawler.ingest.deduplication import KeyedArticle, is_copy

STORED = "stored"
REMOVED: Final = "removed earlier"
Outcome = Literal["new", "copy", "already stored", "removed earlier"]

_FIELDS = ("url", "outlet", "section", "date", "title", "lead", "text", "given_story", "reserved")


class _Earlier(NamedTuple):
    """An article that is stored, or comes earlier in the batch."""

    outcome: Outcome  # of adding it again
    url: str | None
    outlet: str | None
    title: str | None


def add_articles(
    connection: sa.Connection, batch: list[KeyedArticle], unfiled: dict[int, int] | None = None
) -> list[Outcome]:
    """Store a batch, and return each article's outcome. The result is that of adding them one by one.

    A large import gives `unfiled`: the sketches' keys that are in the backlog, each with its article. The batch's keys
    then go to the backlog too, and are added to it.
    """
    if unfiled is None:
        file_all(connection)
    outcomes = _find_repeats(connection, batch, unfiled or {})
    indices = [index for index, outcome in enumerate(outcomes) if outcome == "new"]
    added = _insert(connection, [batch[index] for index in indices])
    new_keys, suspects = _compare_sketches(connection, added, unfiled or {})
    originals = _mark_copies(connection, added, suspects)
    for index, id_ in zip(indices, added, strict=True):
        if id_ in originals:
            outcomes[index] = "copy"
    counted = [keyed for id_, keyed in added.items() if id_ not in originals]
    put = file_keys if unfiled is None else set_aside
    put(connection, article_sketches, new_keys)
    put(connection, outlet_lines, Counter(key for keyed in counted for key in keyed.line_keys))
    if unfiled is not None:
        unfiled.update(new_keys)
    visited = [(keyed.url_key, outcome) for keyed, outcome in zip(batch, outcomes, strict=True) if keyed.url_key]
    upsert(connection, visits, [visit(key, visit_outcome(outcome)) for key, outcome in visited])
    return outcomes


def visit(key: int, outcome: str, filters: int | None = None, failures: int = 0) -> dict[str, object]:
    """A row for the `visits` table."""
    return {"url_key": key, "outcome": outcome, "filters": filters, "failures": failures}


def visit_outcome(outcome: Outcome) -> str:
    return REMOVED if outcome == REMOVED else STORED


def _find_repeats(connection: sa.Connection, batch: list[KeyedArticle], unfiled: dict[int, int]) -> list[Outcome]:
    """Tell new articles from repeats: those whose key is known, or their very text from the same source."""
    by_key = _earlier(connection, articles.c.key, [keyed.key for keyed in batch])
    holders = _holders(connection, {keyed.sketch[0] for keyed in batch if keyed.url_key}, unfiled)
    by_id = _earlier(connection, articles.c.id, holders.values())
    by_text = {key: by_id[id_] for key, id_ in holders.items()}
    outcomes: list[Outcome] = []
    for keyed in batch:
        same_text = by_text.get(keyed.sketch[0])
        if keyed.key in by_key:
            outcomes.append(by_key[keyed.key].outcome)
        elif same_text and _is_same_source(keyed, same_text):
            outcomes.append(same_text.outcome)
        else:
            outcomes.append("new")
            article = keyed.article
            by_key[keyed.key] = _Earlier("already stored", article.url, article.outlet, article.title)
            by_text.setdefault(keyed.sketch[0], by_key[keyed.key])
    return outcomes


def _holders(connection: sa.Connection, keys: Collection[int], unfiled: dict[int, int]) -> dict[int, int]:
    """For each of these sketches' keys that is taken, the first article that had it."""
    return {key: unfiled[key] for key in keys if key in unfiled} | values_of(connection, article_sketches, keys)


def _earlier(connection: sa.Connection, column: sa.Column[int], keys: Iterable[int]) -> dict[int, _Earlier]:
    query = sa.select(column, IS_ARTICLE, articles.c.url, articles.c.outlet, articles.c.title)
    return {
        key: _Earlier("already stored" if is_present else REMOVED, *source)
        for key, is_present, *source in rows_with(connection, query, column, keys)
    }


def _is_same_source(keyed: KeyedArticle, earlier: _Earlier) -> bool:
    """Whether both have the same address or, for a page, the same outlet and title."""
    article = keyed.article
    if not keyed.url_key:
        return False
    if article.url == earlier.url:
        return True
    return bool(article.page) and (article.outlet, article.title) == (earlier.outlet, earlier.title)


def _insert(connection: sa.Connection, new: list[KeyedArticle]) -> dict[int, KeyedArticle]:
    """Insert the articles and their pages. Returns them by their ids, in order."""
    if not new:
        return {}
    rows = [
        {"key": keyed.key, "stage": "new", **{name: getattr(keyed.article, name) for name in _FIELDS}} for keyed in new
    ]
    inserted = connection.execute(articles.insert().returning(articles.c.key, articles.c.id), rows)
    ids: dict[int, int] = dict(inserted.all())
    added = {ids[keyed.key]: keyed for keyed in new}
    insert_tuples(connection, pages, [(id_, keyed.article.page) for id_, keyed in added.items() if keyed.article.page])
    return added


def _compare_sketches(
    connection: sa.Connection, added: dict[int, KeyedArticle], unfiled: dict[int, int]
) -> tuple[dict[int, int], dict[int, set[int]]]:
    """The keys that are new, each with its first article; and the earlier articles that each may be a copy of."""
    taken = _holders(connection, {key for keyed in added.values() for key in keyed.sketch}, unfiled)
    new_keys: dict[int, int] = {}
    suspects = {}
    for id_, keyed in added.items():
        if earlier := {taken.get(key) or new_keys.setdefault(key, id_) for key in keyed.sketch} - {id_}:
            suspects[id_] = earlier
    return new_keys, suspects


def _mark_copies(
    connection: sa.Connection, added: dict[int, KeyedArticle], suspects: dict[int, set[int]]
) -> dict[int, int]:
    """Mark the copies, and return the original of each. A copy of a copy is marked with the first one's original."""
    query = sa.select(articles.c.id, articles.c.copy_of, articles.c.text)
    earlier = {row.id: row for row in rows_with(connection, query, articles.c.id, set().union(*suspects.values()))}
    originals: dict[int, int] = {}
    for id_, others in suspects.items():
        for other in sorted(others):
            if is_copy(added[id_].article.text, earlier[other].text):
                originals[id_] = originals.get(other) or earlier[other].copy_of or other
                break
    if originals:
        update = articles.update().where(articles.c.id == sa.bindparam("copy"))
        connection.execute(update, [{"copy": id_, "copy_of": original} for id_, original in originals.items()])
    return originals
