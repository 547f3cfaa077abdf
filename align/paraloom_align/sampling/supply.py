"""Whether candidates are left to draw.

Only a draw applies the filters, which is too slow for `status`. So a draw that runs out notes that, with a cache key
of the pool, and the note holds until the pool changes.
"""

import sqlalchemy as sa

from paraloom_core.settings import Settings
from paraloom_core.store.queries import count, recall, remember
from paraloom_core.store.schema import candidates, pairs, rejected, silver_pairs
from paraloom_core.text.normalizing import fingerprint

_RAN_OUT = "candidates_ran_out"


def candidates_left(connection: sa.Connection, settings: Settings, most: int) -> int:
    """Count the candidates that a draw may yet take, up to `most`."""
    ran_out = recall(connection, _RAN_OUT)
    if ran_out and ran_out == pool_key(connection, settings):
        return 0
    return count(connection, sa.select(candidates.c.sentence1_id).where(~candidates.c.selected).limit(most).subquery())


def note_running_out(connection: sa.Connection, key: str) -> None:
    """Note that no usable candidate is left in the pool with this `pool_key`."""
    remember(connection, _RAN_OUT, key)


def pool_key(connection: sa.Connection, settings: Settings) -> str:
    """A text that changes with the candidates, and with what may bar one: the queue, drops, silver and rights."""
    sums = map(sa.func.sum, (candidates.c.sentence1_id, candidates.c.sentence2_id))
    pool = connection.execute(sa.select(sa.func.count(), *sums).where(~candidates.c.selected)).one()
    drops = connection.execute(sa.select(sa.func.count(), sa.func.max(rejected.c.at))).one()
    silver = connection.execute(sa.select(sa.func.count(), sa.func.sum(silver_pairs.c.sentence1_id))).one()
    facts = (*pool, *drops, *silver, count(connection, pairs), settings.export.leave_out_reserved)
    return f"{fingerprint(*map(str, facts)):x}"
