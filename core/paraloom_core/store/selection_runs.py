"""Which junk filters each run of `select` applied, so that a release can say so. It is a row of the `state` table."""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from paraloom_core.store.queries import recall, remember
from paraloom_core.store.schema import pairs

_RUNS = "selection_runs"

Filtering = tuple[bool, tuple[str, ...]]
"""Whether junk was filtered out, and the reasons of the filters that were waived."""


def record_selection(connection: sa.Connection, keep_junk: bool, waived: Sequence[str]) -> None:
    """Store how a batch was filtered. Call it before the batch is queued."""
    before = connection.scalar(sa.select(sa.func.max(pairs.c.id))) or 0
    run = {"before": before, "keep_junk": keep_junk, "waived": list(waived)}
    remember(connection, _RUNS, [*(recall(connection, _RUNS) or []), run])


def filtering_of(connection: sa.Connection, pair_ids: Iterable[int]) -> list[Filtering | None]:
    """How each of these selected pairs was filtered. None for one that was queued before runs were recorded."""
    latest_first = (recall(connection, _RUNS) or [])[::-1]
    runs = (next((run for run in latest_first if run["before"] < pair), None) for pair in pair_ids)
    return [(not run["keep_junk"], tuple(run["waived"])) if run else None for run in runs]
