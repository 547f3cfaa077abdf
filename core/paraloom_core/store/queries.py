"""Small queries that serve any table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from typing import Any

import sqlalchemy as sa

from paraloom_core.progress import batched
from paraloom_core.store.schema import state

Row = sa.Row[*tuple[Any, ...]]

_VALUES_PER_QUERY = 5000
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


def insert_tuples(
    connection: sa.Connection, table: sa.Table, rows: list[tuple[Any, ...]], only_new: bool = False
) -> None:
    """Insert rows in bulk, straight through the driver. A row has every column but `id`, in the table's order."""
    if rows:
        names = [column.name for column in table.c if column.name != "id"]
        marks = ", ".join(["?" if connection.dialect.name == "sqlite" else "%s"] * len(names))
        statement = f"INSERT INTO {table.name} ({', '.join(names)}) VALUES ({marks})"
        connection.exec_driver_sql(f"{statement} ON CONFLICT DO NOTHING" if only_new else statement, rows)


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
