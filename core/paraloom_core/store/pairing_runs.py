"""What the store knows of past pairing: the last run, the rules of every run, and how far each source has got.

It is kept in three rows of the `state` table. Formats 0001 and 0002 had only the first.

    paired_with     the last run
    pairing_runs    each run whose rules differed from those before, so that a release can say what found each pair
    sources         by route, what each candidate source last ran with
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from paraloom_core.settings import PairingSettings
from paraloom_core.store.queries import recall, remember
from paraloom_core.store.schema import pairs

_LAST_RUN, _RUNS, _SOURCES = "paired_with", "pairing_runs", "sources"
_BEFORE_FORMAT_0003 = {"rules": "tupc", "parts": "all", "search_stories": False}  # the settings that it added


@dataclass(frozen=True)
class PairingRun:
    """What one run of `pair` went by."""

    rules: str  # the name of the set, such as "wide"
    keep_all: bool
    settings: PairingSettings  # with the bounds as they were applied; `settings.rules` is what the project had set
    stop_words: list[str]  # sorted
    routes: list[str]  # of the candidate sources that ran


@dataclass(frozen=True)
class SourceState:
    """How up to date the candidates of one source are."""

    key: str  # the cache key of the settings and stop words that it last ran with
    missed: int | None = None  # the first article that has been paired without it since


@dataclass(frozen=True)
class PairingState:
    last_run: PairingRun | None
    runs: list[tuple[int, PairingRun]]  # oldest first, each after the id of the last pair that was queued before it
    sources: dict[str, SourceState]  # by route

    def run_that_found(self, pair_id: int, route: str | None) -> PairingRun | None:
        """The run that made this queued pair a candidate, or None if it was queued before runs were recorded."""
        return next((run for before, run in reversed(self.runs) if before < pair_id and route in run.routes), None)


def read_pairing_state(connection: sa.Connection) -> PairingState:
    """Read the state, whichever format stored it."""
    runs = [(stored["before"], _run_from(stored, stored["routes"])) for stored in recall(connection, _RUNS) or []]
    sources = {route: SourceState(**stored) for route, stored in (recall(connection, _SOURCES) or {}).items()}
    last_run = None
    if runs:
        _, last_run = runs[-1]
    elif stored := recall(connection, _LAST_RUN):
        last_run = _run_from(stored, ["rules", "neighbours"] if stored["rules"] == "wide" else ["rules"])
    return PairingState(last_run, runs, sources)


def pairing_options(connection: sa.Connection, setting: str) -> tuple[str, bool]:
    """The rules and `keep_all` to go on with: the last run's, unless other rules were chosen in the settings since."""
    last_run = read_pairing_state(connection).last_run
    if not last_run:
        return setting, False
    setting_is_unchanged = setting == last_run.settings.rules
    return last_run.rules if setting_is_unchanged else setting, last_run.keep_all


def record_run(connection: sa.Connection, run: PairingRun, sources: Mapping[str, SourceState]) -> None:
    """Store a run that begins. Call it in the transaction that removes the candidates found under other rules."""
    remember(connection, _SOURCES, {route: asdict(source) for route, source in sources.items()})
    options = {
        "rules": run.rules,
        "keep_all": run.keep_all,
        "settings": run.settings.model_dump(),
        "stop_words": run.stop_words,
    }
    remember(connection, _LAST_RUN, options)
    stored = options | {"routes": run.routes}
    runs = recall(connection, _RUNS) or []
    is_repeat = runs and all(runs[-1][name] == value for name, value in stored.items())
    if not is_repeat:
        before = connection.scalar(sa.select(sa.func.max(pairs.c.id))) or 0
        remember(connection, _RUNS, [*runs, stored | {"before": before}])


def outdate_sources(connection: sa.Connection) -> None:
    """Have every source make its unselected candidates anew when it next runs."""
    remember(connection, _SOURCES, {})


def outdate_stories(connection: sa.Connection) -> None:
    """Have the next run find all stories anew, and the candidates that rest on them. Until then they stand."""
    remember(connection, "stories", None)
    outdate_sources(connection)


def _run_from(stored: Mapping[str, Any], routes: list[str]) -> PairingRun:
    # Not validated: bounds that were scaled for a language may lie beyond what can be set.
    settings = PairingSettings.model_construct(**(_BEFORE_FORMAT_0003 | stored["settings"]))
    return PairingRun(stored["rules"], stored["keep_all"], settings, stored["stop_words"], routes)
