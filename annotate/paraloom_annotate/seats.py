"""A pair has a set number of seats. A counted rating fills one, and so does a hold until it runs out.

With stopping early, only as many seats are open as could settle the label.
"""

from collections.abc import Collection
from itertools import groupby

import sqlalchemy as sa

from paraloom_core.batches import batched
from paraloom_core.store.rated import is_finished
from paraloom_core.store.schema import holds, pairs, raters, ratings
from paraloom_core.store.sparing import respare, stopping_rule

_SET_COUNTED = (
    ratings.update()
    .where(ratings.c.pair_id == sa.bindparam("pair"), ratings.c.rater_id == sa.bindparam("rater"))
    .values(counted=sa.bindparam("counts"))
)


def release(connection: sa.Connection, which: sa.ColumnElement[bool], wanted: int) -> None:
    """End these holds, and offer their seats to others."""
    freed = connection.scalars(holds.delete().where(which).returning(holds.c.pair_id))
    recount(connection, set(filter(None, freed)), wanted)


def after_votes(connection: sa.Connection, pair_ids: Collection[int], wanted: int) -> None:
    """With stopping early, a vote against the others opens another seat."""
    recount(connection, respare(connection, pair_ids), wanted)


def recount(connection: sa.Connection, pair_ids: Collection[int], wanted: int, reseat: bool = False) -> None:
    """Move spare ratings up into free seats. With `reseat`, all take their seats anew in their order of arrival."""
    order = (ratings.c.pair_id, *([] if reseat else [ratings.c.counted.desc()]), ratings.c.at, ratings.c.rater_id)
    for batch in batched(sorted(pair_ids), 1000):
        query = sa.select(ratings, raters.c.excluded).join(raters).where(ratings.c.pair_id.in_(batch))
        changes, rule = [], stopping_rule(connection)
        for pair, rows in groupby(connection.execute(query.order_by(*order)), lambda row: row.pair_id):
            given = list(rows)
            # Lowering the set number takes no seat away.
            free = max(wanted, sum(row.counted and not row.excluded for row in given))
            yes = no = 0
            for row in given:
                is_closed = rule is not None and not rule.in_sample(pair) and rule.is_settled(yes, no)
                has_seat = free > 0 and (not is_closed or (row.counted and not reseat))
                counts = not row.excluded and (row.claim == "always" or (row.claim == "in turn" and has_seat))
                free -= counts
                if counts and rule:
                    yes, no = yes + (row.score >= rule.yes_from), no + (row.score < rule.yes_from)
                if counts != row.counted:
                    changes.append({"pair": pair, "rater": row.rater_id, "counts": counts})
        if changes:
            connection.execute(_SET_COUNTED, changes)
        counted = sa.select(sa.func.count()).where(ratings.c.pair_id == pairs.c.id, ratings.c.counted)
        connection.execute(pairs.update().where(pairs.c.id.in_(batch)).values(rated=counted.scalar_subquery()))
        respare(connection, batch)
        # Raters who have gone past these pairs must come back to them.
        first = sa.select(sa.func.min(pairs.c.place)).where(pairs.c.id.in_(batch), ~is_finished(wanted))
        if (place := connection.scalar(first)) is not None:
            connection.execute(raters.update().where(raters.c.reached >= place).values(reached=place - 1))
