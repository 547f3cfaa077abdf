"""Keeping each pair's `spared` and `in_sample` true to the stopping rule.

The rule is in the store, so that the app and any command that runs beside it follow the same one.
"""

from collections.abc import Collection

import sqlalchemy as sa

from paraloom_core.settings import RatingSettings
from paraloom_core.stopping import StoppingRule, spared
from paraloom_core.store.queries import count, recall, remember, rows_with
from paraloom_core.store.schema import pairs, ratings

_NAME = "stopping_rule"
_YES = sa.select(sa.func.count()).where(
    ratings.c.pair_id == pairs.c.id, ratings.c.counted, ratings.c.score >= sa.bindparam("cut")
)
_VOTES = sa.select(pairs.c.id, pairs.c.rated, _YES.scalar_subquery(), pairs.c.spared, pairs.c.in_sample)
_SET = pairs.update().where(pairs.c.id == sa.bindparam("pair"))


def stopping_rule(connection: sa.Connection) -> StoppingRule | None:
    return StoppingRule(**stored) if (stored := recall(connection, _NAME)) else None


def set_stopping_rule(connection: sa.Connection, rule: StoppingRule | None) -> None:
    """With none, a pair that has had the chance to stop early stays marked."""
    if stopping_rule(connection) != rule:
        remember(connection, _NAME, rule.model_dump() if rule else {})
        connection.execute(pairs.update().values(spared=0, in_sample=pairs.c.in_sample | (pairs.c.rated == 0)))
        respare(connection, connection.scalars(sa.select(pairs.c.id)).all())


def is_sampling(connection: sa.Connection, settings: RatingSettings) -> bool:
    """Whether agreement must keep to the sample. After stopping is turned off, it must until all have caught up."""
    behind = (~pairs.c.in_sample, pairs.c.rated < settings.raters, ~pairs.c.set_aside)
    return settings.stop_early or bool(count(connection, pairs, *behind))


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
