"""Keys that an import has set aside, to be filed in `article_sketches` and `outlet_lines` many at a time.

Keys are hashes, so a batch of articles would change a page of the index for nearly every key, and each batch would take
longer than the last. Set aside, they are only appended. Filed in order, they change each page once.

They are set aside in the transaction that stores their articles, and deleted in the one that files them. So nothing is
lost or counted twice if an import is killed. Call `file_all` before looking up or deleting sketches.
"""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise

import sqlalchemy as sa

from paraloom_core.store.database import Store
from paraloom_core.store.queries import insert_tuples
from paraloom_core.store.schema import article_sketches, key_backlog, metadata, outlet_lines

_PARTS = 32
_PART_WIDTH = 2**63 // _PARTS
_KEYS_A_WRITE = 20_000  # or one range, if that has more
_ON_CONFLICT = {
    article_sketches: "DO NOTHING",
    outlet_lines: "(key) DO UPDATE SET articles = outlet_lines.articles + excluded.articles",
}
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


def file_keys(connection: sa.Connection, table: sa.Table, values: Mapping[int, int]) -> None:
    """Put such rows into their table. A sketch's key stays with its first article, and a line's counts add up."""
    insert_tuples(connection, table, sorted(values.items()), _ON_CONFLICT[table])


def waiting_keys(connection: sa.Connection, table: sa.Table, *conditions: sa.ColumnElement[bool]) -> Counter[int]:
    """The rows that are set aside for one of the two tables. No sketch's key is there twice."""
    waiting = Counter[int]()
    for keys, values in connection.execute(_ROWS.where(key_backlog.c.target == table.name, *conditions)).all():
        for key, value in zip(array("q", keys), array("q", values), strict=True):
            waiting[key] = waiting.get(key, 0) + value
    return waiting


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
        table, in_range = metadata.tables[target], key_backlog.c.part == part
        waiting = waiting_keys(connection, table, in_range)
        file_keys(connection, table, waiting)
        connection.execute(key_backlog.delete().where(key_backlog.c.target == target, in_range))
        filed += len(waiting)
        if filed >= _KEYS_A_WRITE:
            break
    return filed > 0
