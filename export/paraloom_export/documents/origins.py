"""Where each released pair came from. That may be the demo's made-up news, which must not pass for real."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from paraloom_align.descriptions import ALIGNED, BY_ROWS, OTHER_PLACES, OTHER_ROWS
from paraloom_core.store.pairing_runs import PairingRun, PairingState, read_pairing_state
from paraloom_core.store.queries import Row as StoredRow
from paraloom_core.store.queries import recall, remember
from paraloom_core.store.schema import AUDIT, IMPORTED, candidates, pairs
from paraloom_core.store.stored_texts import ROUTE
from paraloom_core.tables.writing import Row
from paraloom_export.columns import SIDES
from paraloom_export.included_pairs import Corpus, QueuedPair

ARTICLES, HEADLINES, VERSIONS = "Articles", "Headlines", "Versions of a text"
WRITTEN, FROM_FILES = "Written by raters", "Imported"
SOURCES = (ARTICLES, HEADLINES, VERSIONS, WRITTEN, FROM_FILES)
ELSEWHERE, BY_HAND, UNRECORDED = "made elsewhere", "by hand", "unrecorded"  # the ways

_MADE_UP = "made_up_outlets"


class Origin(NamedTuple):
    """Where one pair came from."""

    source: str  # one of SOURCES
    way: str = ""  # how it became a candidate, if it did: one of those ways, of FOUND_IN_VERSIONS, or a route in `run`
    run: PairingRun | None = None


def origins_of(connection: sa.Connection, corpus: Corpus) -> list[Origin]:
    """The origin of each included pair, in their order."""
    sides = (candidates.c.sentence1_id, candidates.c.sentence2_id)
    found: dict[int, StoredRow] = {}
    for first, second in (sides, sides[::-1]):
        same = (pairs.c.sentence1_id == first) & (pairs.c.sentence2_id == second)
        query = sa.select(pairs.c.id, *candidates.c["route", "worth"]).join(candidates, same)
        found |= {row.id: row for row in connection.execute(query)}
    pairing = read_pairing_state(connection)
    return [_origin(queued, found.get(queued.stored.id), pairing) for queued in corpus.included]


def _origin(queued: QueuedPair, candidate: StoredRow | None, pairing: PairingState) -> Origin:
    stored, route = queued.stored, candidate.route if candidate else None
    if stored.drawn_by == "written":
        return Origin(WRITTEN)
    if stored.drawn_by == "import":
        return Origin(FROM_FILES)
    if route == IMPORTED:
        return Origin(FROM_FILES, ELSEWHERE)
    if candidate and route == ROUTE:
        return Origin(VERSIONS, _way_in_versions(queued, is_negative=not candidate.worth))
    if stored.drawn_by == AUDIT and not route:
        route = "story"  # a further partner, which is no stored candidate
    if route and (run := pairing.run_that_found(stored.id, route)):
        return Origin(ARTICLES if run.settings.parts == "all" else HEADLINES, route, run)
    way = BY_HAND if stored.drawn_by == "curated" and not route else UNRECORDED
    if stored.is_version1:
        return Origin(VERSIONS, way)
    return Origin(ARTICLES if stored.has_article1 else FROM_FILES, way)


def _way_in_versions(queued: QueuedPair, is_negative: bool) -> str:
    if not all(queued.references):
        return OTHER_PLACES if is_negative else ALIGNED
    if is_negative:
        return OTHER_ROWS
    shorter, longer = sorted((str(each).casefold() for each in queued.references), key=len)
    is_same = longer == shorter or longer.endswith((f" {shorter}", f":{shorter}"))  # one may lack book or chapter
    return BY_ROWS if is_same else ALIGNED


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
