"""Moving rows from the present store into a backup's, in which a row number may mean something else."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from paraloom_core.store.queries import insert_rows, rows_with
from paraloom_core.store.schema import decisions, leases, links, raters, sentences

Values = dict[str, Any]
"""A row, by its columns' names."""

# The columns that hold a row number, though the schema has no foreign key for them.
_REFERS_TO = {"author_id": raters, "settled_by": decisions, "first_id": sentences, "last_id": sentences}


class Matching:
    """The two stores, and which of their rows are known to be the same. Any may be missing from a salvaged one."""

    def __init__(self, present: sa.Connection, backup: sa.Connection) -> None:
        self.present, self.backup = present, backup
        self.ids: defaultdict[sa.Table, dict[int, int]] = defaultdict(dict)  # the backup's, by the present's
        self.pair_names: dict[str, str] = {}  # new ones, for pairs whose name means other sentences in the backup

    def rows_with(self, column: sa.Column[Any], values: Iterable[Any]) -> list[Values]:
        """The present rows whose column has one of the values."""
        query = sa.select(column.table).order_by(*column.table.primary_key)
        return [row._asdict() for row in rows_with(self.present, query, column, sorted(values))]

    def unmatched(self, table: sa.Table, rows: list[Values], *key: str) -> list[Values]:
        """Match present rows with the backup's by these columns, and return those that it lacks."""
        earlier = {tuple(row): id_ for id_, *row in self.backup.execute(sa.select(*table.c["id", *key]))}
        for row in rows:
            if match := earlier.get(tuple(row[name] for name in key)):
                self.ids[table][row["id"]] = match
        return [row for row in rows if row["id"] not in self.ids[table]]

    def add(self, table: sa.Table, rows: list[Values]) -> None:
        """Append rows, each under its present number if it can have that, since releases and pseudonyms follow it."""
        last = self.backup.scalar(sa.select(sa.func.max(table.c.id))) or 0
        moved = self.moved(table, rows)
        for row in moved:
            last = max(row["id"], last + 1)
            self.ids[table][row["id"]] = last
            row["id"] = last
        insert_rows(self.backup, table, moved)

    def moved(self, table: sa.Table, rows: list[Values] | None = None) -> list[Values]:
        """Give present rows, by default all, the backup's numbers. One that belongs to nothing there is left out."""
        references = {key.parent.name: key.column.table for key in table.foreign_keys if key.column.name == "id"}
        references |= {name: target for name, target in _REFERS_TO.items() if name in table.c}
        # A link without its rater would be the owner's, and a lease without its pair a control item's.
        required = {name for name in references if not table.c[name].nullable or table in (links, leases)}
        names_a_pair = "rater_id" in table.c and "name" in table.c
        moved = []
        for row in all_rows(self.present, table) if rows is None else rows:
            changes: Values = {name: self.ids[to].get(row[name]) for name, to in references.items() if row[name]}
            if names_a_pair:
                changes["name"] = self.pair_names.get(row["name"], row["name"])
            if all(changes[name] for name in required & changes.keys()):
                moved.append(row | changes)
        return moved


def all_rows(connection: sa.Connection, table: sa.Table) -> list[Values]:
    return [row._asdict() for row in connection.execute(sa.select(table).order_by(*table.primary_key))]


def without_ids(rows: Iterable[Values]) -> list[Values]:
    return [{name: value for name, value in row.items() if name != "id"} for row in rows]
