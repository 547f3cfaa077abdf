"""Keeping each pair's `spared` and `in_sample` true to the stopping rule.

The rule is in the store, so that the app and any command that runs beside it follow the same one.
"""

from collections.abc import Collection

import sqlalchemy as sa

from paraloom_core.settings import Settings
from paraloom_core.stopping import StoppingRule, spared
from paraloom_core.store.database import Store
from paraloom_core.store.queries import recall, remember, rows_with
from paraloom_core.store.schema import pairs, raters, ratings

_NAME = "stopping_rule"
_YES = sa.select(sa.func.count()).where(
    ratings.c.pair_id == pairs.c.id, ratings.c.counted, ratings.c.score >= sa.bindparam("cut")
)
_VOTES = sa.select(pairs.c.id, pairs.c.rated, _YES.scalar_subquery(), pairs.c.spared, pairs.c.in_sample)
_SET = pairs.update().where(pairs.c.id == sa.bindparam("pair"))


def stopping_rule(connection: sa.Connection) -> StoppingRule | None:
    return StoppingRule(**stored) if (stored := recall(connection, _NAME)) else None


def follow_settings(store: Store, settings: Settings) -> None:
    wanted = None
    if settings.rating.stop_early:
        label = settings.export
        wanted = StoppingRule(
            yes_from=label.yes_from, majority=label.majority, raters=settings.rating.raters, seed=settings.seed
        )
    with store.reading() as connection:
        if stopping_rule(connection) == wanted:
            return
    with store.writing() as connection:
        remember(connection, _NAME, wanted.model_dump() if wanted else {})
        connection.execute(pairs.update().values(spared=0, in_sample=True))
        respare(connection, connection.scalars(sa.select(pairs.c.id)).all())
        connection.execute(raters.update().values(reached=None))


def respare(connection: sa.Connection, pair_ids: Collection[int]) -> list[int]:
    """After a change to these pairs' ratings. Returns those that now ask for more than they did."""
    if not (pair_ids and (rule := stopping_rule(connection))):
        return []
    changes, opened = [], []
    for pair, rated, yes, *before in rows_with(connection, _VOTES.params(cut=rule.yes_from), pairs.c.id, pair_ids):
        in_sample = rule.in_sample(pair)
        if (now := [0 if in_sample else spared(rule, yes, rated - yes), in_sample]) != before:
            changes.append({"pair": pair, "spared": now[0], "in_sample": in_sample})
            opened += [pair] * (now[0] < before[0])
    if changes:
        connection.execute(_SET, changes)
    return opened
