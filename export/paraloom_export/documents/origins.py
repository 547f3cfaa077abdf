"""Where each released pair came from. That may be the demo's made-up news, which must not pass for real."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from paraloom_core.store.pairing_runs import PairingRun, PairingState, read_pairing_state
from paraloom_core.store.queries import Row as StoredRow
from paraloom_core.store.queries import recall, remember
from paraloom_core.store.schema import AUDIT, IMPORTED, candidates, pairs
from paraloom_core.store.stored_texts import ROUTE
from paraloom_core.tables.writing import Row
from paraloom_export.columns import SIDES
from paraloom_export.included_pairs import Corpus

ARTICLES, HEADLINES, VERSIONS = "Articles", "Headlines", "Versions of a text"
WRITTEN, FROM_FILES = "Written by raters", "Imported"
SOURCES = (ARTICLES, HEADLINES, VERSIONS, WRITTEN, FROM_FILES)
ALIGNED, ELSEWHERE, BY_HAND, UNRECORDED = "aligned", "made elsewhere", "by hand", "unrecorded"  # the ways

_MADE_UP = "made_up_outlets"


class Origin(NamedTuple):
    """Where one pair came from."""

    source: str  # one of SOURCES
    way: str = ""  # how it became a candidate, if it did: one of the ways above, or its route in `run`
    run: PairingRun | None = None


def origins_of(connection: sa.Connection, corpus: Corpus) -> list[Origin]:
    """The origin of each included pair, in their order."""
    sides = (candidates.c.sentence1_id, candidates.c.sentence2_id)
    routes: dict[int, str] = {}
    for first, second in (sides, sides[::-1]):
        same = (pairs.c.sentence1_id == first) & (pairs.c.sentence2_id == second)
        routes.update(connection.execute(sa.select(pairs.c.id, candidates.c.route).join(candidates, same)).all())
    pairing = read_pairing_state(connection)
    return [_origin(queued.stored, routes.get(queued.stored.id), pairing) for queued in corpus.included]


def _origin(stored: StoredRow, route: str | None, pairing: PairingState) -> Origin:
    if stored.drawn_by == "written":
        return Origin(WRITTEN)
    if stored.drawn_by == "import":
        return Origin(FROM_FILES)
    if route == IMPORTED:
        return Origin(FROM_FILES, ELSEWHERE)
    if route == ROUTE:
        return Origin(VERSIONS, ALIGNED)
    if stored.drawn_by == AUDIT and not route:
        route = "story"  # a further partner, which is no stored candidate
    if route and (run := pairing.run_that_found(stored.id, route)):
        return Origin(ARTICLES if run.settings.parts == "all" else HEADLINES, route, run)
    way = BY_HAND if stored.drawn_by == "curated" and not route else UNRECORDED
    if stored.is_version1:
        return Origin(VERSIONS, way)
    return Origin(ARTICLES if stored.has_article1 else FROM_FILES, way)


def mark_made_up(connection: sa.Connection, outlets: Sequence[str]) -> None:
    """Record that these outlets are the demo's."""
    remember(connection, _MADE_UP, sorted(outlets))


def made_up_outlets(connection: sa.Connection) -> list[str]:
    return recall(connection, _MADE_UP) or []


def made_up_note(connection: sa.Connection, rows: Sequence[Row]) -> list[str]:
    """Say how many of the sentences are the demo's, if any are."""
    outlets = set(made_up_outlets(connection))
    made_up = sum(row[f"outlet{side}"] in outlets for row in rows for side in SIDES)
    if not made_up:
        return []
    which = "All the sentences" if made_up == 2 * len(rows) else f"{made_up:,} of the sentences"
    return [
        f"{which} are from the demo's made-up news. Its text is model-written, and its outlets, addresses and dates "
        "are not real."
    ]
