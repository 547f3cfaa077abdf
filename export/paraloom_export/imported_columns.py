"""The further columns that imported files gave, and which of them a release has. They may tell of people."""

import difflib
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.remedies import SettingName
from paraloom_core.settings import ExportSettings
from paraloom_core.store.queries import Row
from paraloom_core.store.schema import imported_candidates, pairs
from paraloom_core.tables.headers import plain_name
from paraloom_core.text.normalizing import name_key
from paraloom_export.columns import PAIR_COLUMNS, Column

Cells = Mapping[str, str]
"""What an imported file gave with one pair, by header."""

_PREFIX = "given_"  # before a header that is the name of one of our columns
_PARTS = {"title", "lead", "body"}


def given_cells(stored: Row) -> Cells:
    story = {"story": stored.story_name} if stored.story_name else {}
    return story | (stored.further or {})


def columns_to_choose(connection: sa.Connection) -> dict[str, str]:
    """The headers of the queue's imported columns that are released only if chosen, each with its first cell."""
    given = _stored_cells(connection, pairs)
    filling = _filling(given, PAIR_COLUMNS)
    first: dict[str, tuple[str, str]] = {}
    for header, text in _first_cells(given).items():
        if plain_name(header) not in filling:
            first.setdefault(name_key(header), (header, text))
    return dict(first.values())


def released_names(
    given: Sequence[Cells], own: Sequence[Column[Any]], settings: ExportSettings
) -> tuple[dict[str, str], list[str]]:
    """The column in the release of each header that goes in, and the headers that stay out as no one chose them.

    A header goes in if it is chosen, or fills one of our columns on a sentence's source, and is not in `leave_out`.
    """
    filling = _filling(given, own)
    chosen, unwanted = set(map(name_key, settings.imported_columns)), set(map(name_key, settings.leave_out))
    names: dict[str, str] = {}
    unchosen: dict[str, str] = {}
    for header, name in column_names(given, {column.name for column in own} - filling).items():
        keys = (name_key(header), name_key(name))
        if not unwanted.isdisjoint(keys):
            continue
        if plain_name(header) in filling:
            names[header] = plain_name(header)
        elif not chosen.isdisjoint(keys):
            names[header] = name
        else:
            unchosen.setdefault(name, header)
    return names, list(unchosen.values())


def check_column_names(connection: sa.Connection, own: Sequence[Column[Any]], settings: ExportSettings) -> None:
    """Refuse a setting that names a column which no file gave, as the one that was meant would go the wrong way."""
    named = [(key, name) for key in ("imported_columns", "leave_out") for name in getattr(settings, key)]
    known: set[str] = set()
    for table in (pairs, imported_candidates):  # the second may be long, and is seldom needed
        if not named:
            return
        names = column_names(_stored_cells(connection, table), [column.name for column in own])
        known.update(names)
        keys = set(map(name_key, (*names, *names.values())))
        named = [(key, name) for key, name in named if name_key(name) not in keys]
    if not named:
        return
    key, name = named[0]
    advice = f"There are: {', '.join(sorted(known))}." if known else "Take it out."
    if close := difflib.get_close_matches(name, sorted(known), n=1):
        advice = f"Did you mean {quoted(close[0])}?"
    problem = f" names {quoted(name)}, but no imported column has that name. "
    raise ParaloomError("The setting ", SettingName(f"export.{key}"), problem, advice)


def column_names(given: Sequence[Cells], own: Collection[str]) -> dict[str, str]:
    """A name for each header. Headers that differ only in case are one column, and none takes a name of `own`."""
    headers = _first_cells(given)
    reserved = set(map(plain_name, own))
    taken = set(map(name_key, headers))
    names: dict[str, str] = {}
    for header in headers:
        if name_key(header) in names:
            continue
        name = header
        if plain_name(header) in reserved:
            while name_key(name) in taken:
                name = _PREFIX + name
            taken.add(name_key(name))
        names[name_key(header)] = name
    return {header: names[name_key(header)] for header in headers}


def _stored_cells(connection: sa.Connection, table: sa.Table) -> list[Cells]:
    query = sa.select(table.c.story.label("story_name"), table.c.further).order_by(*table.primary_key)
    has_cells = table.c.story.is_not(None) | table.c.further.is_not(None)
    return [given_cells(row) for row in connection.execute(query.where(has_cells))]


def _first_cells(given: Iterable[Cells]) -> dict[str, str]:
    first: dict[str, str] = {}
    for cells in given:
        for header, text in cells.items():
            first.setdefault(header, text)
    return first


def _filling(given: Sequence[Cells], own: Sequence[Column[Any]]) -> set[str]:
    """The names of our columns that imported ones of the same name may fill."""
    return {column.name for column in own if column.fillable and _fits(column, given)}


def _fits(column: Column[Any], given: Sequence[Cells]) -> bool:
    """Whether every imported cell under this column's name is of its kind: a date, a part of an article, or text."""
    is_part = column.name.startswith("part")
    if column.type != "date32" and not is_part:
        return True
    headers = {header for header in set().union(*given) if plain_name(header) == column.name}
    texts = {cells[header] for cells in given for header in headers & cells.keys()}
    if is_part:
        return set(map(name_key, texts)) <= _PARTS
    try:
        for text in texts:
            datetime.fromisoformat(text)
    except ValueError:
        return False
    return True
