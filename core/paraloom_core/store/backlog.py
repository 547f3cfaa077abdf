"""Keys that an import has set aside, to be filed in `article_sketches` and `outlet_lines` many at a time.

Keys are hashes, so a batch of articles would change a page of the index for nearly every key, and each batch would take
longer than the last. Set aside, they are only appended. Filed in order, they change each page once.

They are set aside in the transaction that stores their articles, and deleted in the one that files them. So nothing is
lost or counted twice if an import is killed. Call `file_all` before looking up or deleting sketches.
"""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

import sqlalchemy as sa

from paraloom_core.progress import batched
from paraloom_core.store.database import Store
from paraloom_core.store.queries import insert_tuples
from paraloom_core.store.schema import article_sketches, key_backlog, outlet_lines

_PARTS = 32
_PART_WIDTH = 2**63 // _PARTS
_KEYS_A_WRITE = 20_000  # or one range, if that has more
_KEYS_A_QUERY = 500
_ROWS = sa.select(key_backlog.c.packed_keys, key_backlog.c.packed_values)


def set_aside(connection: sa.Connection, table: sa.Table, values: Mapping[int, int]) -> None:
    """Keep rows for one of the two tables: for each key, an article's id or a number of articles."""
    keys = array("q", sorted(values))
    numbers = array("q", map(values.__getitem__, keys))
    bounds = [bisect_left(keys, part * _PART_WIDTH) for part in range(_PARTS + 1)]
    rows = [
        (table.name, part, keys[start:end].tobytes(), numbers[start:end].tobytes())
        for part, (start, end) in enumerate(pairwise(bounds))
        if start < end
    ]
    insert_tuples(connection, key_backlog, rows)


def filed_sketches(connection: sa.Connection, keys: Iterable[int]) -> dict[int, int]:
    """For each of these keys that is filed, its article. An import asks for millions, so this goes to the driver."""
    found: dict[int, int] = {}
    for batch in batched(sorted(keys), _KEYS_A_QUERY):
        marks = ", ".join([_placeholder(connection)] * len(batch))
        query = f"SELECT key, article_id FROM article_sketches WHERE key IN ({marks})"
        found.update(map(tuple, connection.exec_driver_sql(query, tuple(batch))))
    return found


def waiting_lines(connection: sa.Connection) -> Counter[int]:
    """What is still to be added to the counts of `outlet_lines`."""
    counts = Counter[int]()
    for key, articles in _entries(connection, key_backlog.c.target == outlet_lines.name):
        counts[key] += articles
    return counts


def file_all(connection: sa.Connection) -> None:
    """File all keys in this transaction. There are none unless an import is at work, or was interrupted."""
    while _file_some(connection):
        pass


def file_in_steps(store: Store) -> None:
    """File all keys, in transactions that keep no rater waiting."""
    has_filed = True
    while has_filed:
        with store.writing() as connection:
            has_filed = _file_some(connection)


def _file_some(connection: sa.Connection) -> bool:
    """File the first few ranges. Returns whether there were any."""
    ranges = sa.select(key_backlog.c.target, key_backlog.c.part).distinct().order_by("target", "part")
    filed = 0
    for target, part in connection.execute(ranges).all():
        chosen = (key_backlog.c.target == target) & (key_backlog.c.part == part)
        rows = sorted(_entries(connection, chosen))
        if target == article_sketches.name:
            insert_tuples(connection, article_sketches, rows, only_new=True)
        else:
            _add_to_lines(connection, rows)
        connection.execute(key_backlog.delete().where(chosen))
        filed += len(rows)
        if filed >= _KEYS_A_WRITE:
            break
    return filed > 0


def _entries(connection: sa.Connection, which: sa.ColumnElement[bool]) -> Iterator[tuple[int, int]]:
    for keys, values in connection.execute(_ROWS.where(which)).all():
        yield from zip(array("q", keys), array("q", values), strict=True)


def _add_to_lines(connection: sa.Connection, rows: list[tuple[int, int]]) -> None:
    """Add to the counts straight through the driver, which is several times as quick as `upsert`."""
    mark = _placeholder(connection)
    connection.exec_driver_sql(
        f"INSERT INTO outlet_lines (key, articles) VALUES ({mark}, {mark}) "
        "ON CONFLICT (key) DO UPDATE SET articles = outlet_lines.articles + excluded.articles",
        rows,
    )


def _placeholder(connection: sa.Connection) -> str:
    return "?" if connection.dialect.name == "sqlite" else "%s"
