"""Which junk filters each run of `select` applied, and what it forecast. It is a row of the `state` table."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from paraloom_core.store.queries import recall, remember
from paraloom_core.store.schema import pairs

_RUNS = "selection_runs"

Filtering = tuple[bool, tuple[str, ...]]
"""Whether junk was filtered out, and the reasons of the filters that were waived."""


class Forecast(NamedTuple):
    paraphrases: float  # the share of a batch
    balance: float  # the share that was aimed at
    rated_pairs: int  # that the estimate was fitted to; with none it is a guess


def record_selection(
    connection: sa.Connection, keep_junk: bool, waived: Sequence[str], forecast: Forecast | None = None
) -> None:
    """Store how a batch was filtered, and what is expected of it. Call it before the batch is queued."""
    before = connection.scalar(sa.select(sa.func.max(pairs.c.id))) or 0
    run = {
        "before": before,
        "keep_junk": keep_junk,
        "waived": list(waived),
        "forecast": forecast and forecast._asdict(),
    }
    remember(connection, _RUNS, [*(recall(connection, _RUNS) or []), run])


def forecasts(connection: sa.Connection) -> list[tuple[int, Forecast]]:
    """The forecasts so far, each with the highest id that a pair had before its batch."""
    runs = recall(connection, _RUNS) or []
    return [(run["before"], Forecast(**run["forecast"])) for run in runs if run.get("forecast")]


def filtering_of(connection: sa.Connection, pair_ids: Iterable[int]) -> list[Filtering | None]:
    """How each of these selected pairs was filtered. None for one that was queued before runs were recorded."""
    latest_first = (recall(connection, _RUNS) or [])[::-1]
    runs = (next((run for run in latest_first if run["before"] < pair), None) for pair in pair_ids)
    return [(not run["keep_junk"], tuple(run["waived"])) if run else None for run in runs]
