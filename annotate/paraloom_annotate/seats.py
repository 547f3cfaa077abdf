"""A pair has a set number of seats. A counted rating fills one, and so does a hold until it runs out.

With stopping early, only as many seats are open as could settle the label.
"""

from collections.abc import Collection, Iterator
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from paraloom_core.batches import batched
from paraloom_core.settings import Settings
from paraloom_core.stopping import StoppingRule
from paraloom_core.store.database import Store
from paraloom_core.store.queries import recall, remember
from paraloom_core.store.rated import is_finished
from paraloom_core.store.schema import holds, pairs, raters, ratings
from paraloom_core.store.sparing import respare, set_stopping_rule, stopping_rule

Row = sa.Row[*tuple[Any, ...]]

_ONE = ratings.update().where(ratings.c.pair_id == sa.bindparam("pair"), ratings.c.rater_id == sa.bindparam("rater"))


def follow_settings(store: Store, settings: Settings) -> None:
    """Open and close seats if the number of raters or the stopping rule has changed."""
    wanted, rule = settings.rating.raters, StoppingRule.of(settings)
    with store.reading() as connection:
        if (recall(connection, "seats"), stopping_rule(connection)) == (wanted, rule):
            return
    with store.writing() as connection:
        remember(connection, "seats", wanted)
        set_stopping_rule(connection, rule)
        seat_spares(connection, wanted)


def seat_spares(connection: sa.Connection, wanted: int) -> None:
    connection.execute(raters.update().values(reached=None))
    spare = sa.select(pairs.c.id).join(ratings).where(~is_finished(wanted), ~ratings.c.counted)
    recount(connection, set(connection.scalars(spare)), wanted)


def release(connection: sa.Connection, which: sa.ColumnElement[bool], wanted: int) -> None:
    """End these holds, and offer their seats to others."""
    freed = connection.scalars(holds.delete().where(which).returning(holds.c.pair_id))
    recount(connection, set(filter(None, freed)), wanted)


def after_votes(connection: sa.Connection, pair_ids: Collection[int], wanted: int) -> None:
    """With stopping early, a vote against the others opens another seat."""
    recount(connection, respare(connection, pair_ids), wanted)


def secure(connection: sa.Connection, pair_ids: Collection[int], wanted: int) -> None:
    """Ratings that count only because an earlier setting asked for more must not lose their seats to a reseating."""
    for batch in batched(sorted(pair_ids), 1000):
        seating = _seating(connection, batch, wanted, reseat=True)
        if beyond := [
            {"pair": row.pair_id, "rater": row.rater_id} for row, seat in seating if row.counted and not seat
        ]:
            connection.execute(_ONE.values(claim="always"), beyond)


def recount(connection: sa.Connection, pair_ids: Collection[int], wanted: int, reseat: bool = False) -> None:
    """Move spare ratings up into free seats. With `reseat`, all take their seats anew in their order of arrival."""
    for batch in batched(sorted(pair_ids), 1000):
        changes = [
            {"pair": row.pair_id, "rater": row.rater_id, "counted": seat}
            for row, seat in _seating(connection, batch, wanted, reseat)
            if seat != row.counted
        ]
        if changes:
            connection.execute(_ONE, changes)
        counted = sa.select(sa.func.count()).where(ratings.c.pair_id == pairs.c.id, ratings.c.counted)
        connection.execute(pairs.update().where(pairs.c.id.in_(batch)).values(rated=counted.scalar_subquery()))
        respare(connection, batch)
        # Raters who have gone past these pairs must come back to them.
        first = sa.select(sa.func.min(pairs.c.place)).where(pairs.c.id.in_(batch), ~is_finished(wanted))
        if (place := connection.scalar(first)) is not None:
            connection.execute(raters.update().where(raters.c.reached >= place).values(reached=place - 1))


def _seating(connection: sa.Connection, pair_ids: list[int], wanted: int, reseat: bool) -> Iterator[tuple[Row, bool]]:
    """Each rating of these pairs, and whether it is to count."""
    order = (ratings.c.pair_id, *([] if reseat else [ratings.c.counted.desc()]), ratings.c.at, ratings.c.rater_id)
    query = sa.select(ratings, raters.c.excluded).join(raters).where(ratings.c.pair_id.in_(pair_ids))
    rule = stopping_rule(connection)
    for pair, rows in groupby(connection.execute(query.order_by(*order)), lambda row: row.pair_id):
        scores: list[int] = []
        for row in rows:
            is_full = len(scores) >= wanted or (rule is not None and rule.closes(pair, scores))
            in_turn = row.claim == "in turn" and (not is_full or (row.counted and not reseat))
            yield row, (counts := not row.excluded and (row.claim == "always" or in_turn))
            scores += [row.score] * counts
