"""Small queries that serve any table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from itertools import chain
from typing import Any

import sqlalchemy as sa

from paraloom_core.progress import batched
from paraloom_core.store.schema import state

Row = sa.Row[*tuple[Any, ...]]

_VALUES_PER_QUERY = 5000
_KEYS_PER_QUERY = 500
_ROWS_PER_INSERT = 200
_RECALL = sa.select(state.c.value).where(state.c.name == sa.bindparam("name"))


def count(connection: sa.Connection, table: sa.FromClause, *conditions: sa.ColumnElement[bool]) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(table).where(*conditions)).scalar_one()


def rows_with(
    connection: sa.Connection,
    query: sa.Select[*tuple[Any, ...]],
    column: sa.ColumnElement[Any],
    values: Iterable[Any],
) -> Iterator[Row]:
    """The rows whose column has one of the values, however many those are."""
    chosen = query.where(column.in_(sa.bindparam("wanted", expanding=True)))
    for batch in batched(values, _VALUES_PER_QUERY):
        yield from connection.execute(chosen, {"wanted": batch})


def insert_rows(connection: sa.Connection, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        connection.execute(table.insert(), rows)


def values_of(connection: sa.Connection, table: sa.Table, keys: Iterable[int]) -> dict[int, int]:
    """Look up keys in a table of a key and a value. An import asks for millions, so this goes to the driver."""
    key, value = table.c.keys()
    found: dict[int, int] = {}
    for batch in batched(sorted(keys), _KEYS_PER_QUERY):
        query = f"SELECT {key}, {value} FROM {table.name} WHERE {key} IN {_placeholders(connection, len(batch))}"
        found.update(map(tuple, connection.exec_driver_sql(query, tuple(batch))))
    return found


def insert_tuples(
    connection: sa.Connection, table: sa.Table, rows: list[tuple[Any, ...]], on_conflict: str = ""
) -> None:
    """Insert rows in bulk, straight through the driver. A row has every column but `id`, in the table's order."""
    columns = [column for column in table.c if column.name != "id"]
    is_sqlite = connection.dialect.name == "sqlite"
    head = f"INSERT INTO {table.name} ({', '.join(column.name for column in columns)}) VALUES"
    marks = _placeholders(connection, len(columns))
    tail = f"ON CONFLICT {on_conflict}" if on_conflict else ""
    flags = [index for index, column in enumerate(columns) if is_sqlite and isinstance(column.type, sa.Boolean)]
    for batch in batched(rows, _ROWS_PER_INSERT):
        values = list(chain.from_iterable(batch))
        for index in flags:  # the driver takes many times as long over a bool as over an int
            values[index :: len(columns)] = map(int, values[index :: len(columns)])
        connection.exec_driver_sql(f"{head} {', '.join([marks] * len(batch))} {tail}", tuple(values))


def _placeholders(connection: sa.Connection, values: int) -> str:
    return f"({', '.join(['?' if connection.dialect.name == 'sqlite' else '%s'] * values)})"


def insert_new(connection: sa.Connection, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert rows, passing over those whose key is taken."""
    if rows:
        connection.execute(_insert(connection, table).on_conflict_do_nothing(), rows)


def upsert(connection: sa.Connection, table: sa.Table, rows: Sequence[Mapping[str, Any]], add_to: str = "") -> None:
    """Insert rows, or replace those with the same key. The column `add_to` is added to instead."""
    if not rows:
        return
    statement = _insert(connection, table)
    changes: dict[str, Any] = {
        column.name: statement.excluded[column.name] for column in table.c if not column.primary_key
    }
    if add_to:
        changes[add_to] += table.c[add_to]
    connection.execute(statement.on_conflict_do_update(index_elements=table.primary_key, set_=changes), rows)


def _insert(connection: sa.Connection, table: sa.Table) -> Any:
    """The dialect's own INSERT, since each has a class of its own for the same ON CONFLICT clause."""
    return import_module(f"sqlalchemy.dialects.{connection.dialect.name}").insert(table)


def recall(connection: sa.Connection, name: str) -> Any:
    """Read a value from the `state` table. None if it has none of that name."""
    return connection.scalar(_RECALL, {"name": name})


def remember(connection: sa.Connection, name: str, value: Any) -> None:
    """Write a value, as JSON, to the `state` table."""
    upsert(connection, state, [{"name": name, "value": value}])
