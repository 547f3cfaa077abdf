"""Erasing a person from the further cells of imported files, such as a remark, an age or a platform's id.

A cell does not say whose it is. So on the pairs that they rated in a file, every column goes that the owner has not
chosen for the release. In any other cell their name is blanked. Columns on a sentence's source are left alone.
"""

from collections.abc import Collection, Mapping

import sqlalchemy as sa

from paraloom_annotate.study.mentions import BLANK, pattern_for
from paraloom_core.store.queries import recall
from paraloom_core.store.schema import pairs, rating_log
from paraloom_core.text.normalizing import name_key

ERASED_COLUMNS = "erased_columns"  # in `state`, so that backups and later imports are treated alike

Columns = Mapping[str, bool]
"""By the `name_key` of each further header that may tell of a person, whether its cells go whole."""


def erased_columns(connection: sa.Connection) -> Columns:
    return recall(connection, ERASED_COLUMNS) or {}


def without_personal_cells(cells: Mapping[str, str], columns: Columns) -> dict[str, str]:
    return {header: text for header, text in cells.items() if not columns.get(name_key(header))}


def erase_cells(
    connection: sa.Connection, rater: int, names: Collection[str], columns: Columns, dry_run: bool
) -> list[str]:
    """Erase a rater from the pairs' further cells. Returns the headers of the columns that change."""
    theirs = set(connection.scalars(sa.select(rating_log.c.name).filter_by(rater_id=rater, source="import")))
    pattern = pattern_for(names)
    changed: set[str] = set()
    given = sa.select(pairs.c.name, pairs.c.further).where(pairs.c.further.is_not(None))
    for pair, before in connection.execute(given).all():
        cells = without_personal_cells(before, columns) if pair in theirs else dict(before)
        for header in [header for header in cells if name_key(header) in columns]:
            if pattern and pattern.search(header):
                del cells[header]
            elif pattern:
                cells[header] = pattern.sub(BLANK, cells[header])
        changed.update(header for header in before if cells.get(header) != before[header])
        if cells != before and not dry_run:
            connection.execute(pairs.update().where(pairs.c.name == pair).values(further=cells or None))
    return sorted(changed)
