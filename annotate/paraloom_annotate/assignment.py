"""Who rates what: each pair gets the set number of ratings, from different people.

Every rater walks the queue from its start and takes the first pairs with a free seat, so started pairs are
finished first. The place that each has reached is kept, which makes a step cost the same in any size of queue.
All is decided inside the one write transaction, so raters who start together cannot overfill a pair.
"""

import math
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from paraloom_annotate.probes import due_probes
from paraloom_annotate.seats import recount, release, seat_spares
from paraloom_core.settings import RatingSettings, Settings
from paraloom_core.store.queries import count, upsert
from paraloom_core.store.rated import is_finished
from paraloom_core.store.schema import holds, known_pairs, links, pairs, passes, probes, raters, ratings
from paraloom_core.text import fingerprint

Row = sa.Row[*tuple[Any, ...]]

IS_ACTIVE = ~raters.c.excluded & sa.exists().where(links.c.rater_id == raters.c.id)

_START = -(2**62)
_AFTER_ALL_TURNS = 2**30
_RATER, _WANTED = sa.bindparam("rater", type_=sa.Integer), sa.bindparam("wanted", type_=sa.Integer)
_OPEN_TO_RATER = sa.and_(
    ~is_finished(_WANTED),
    ~pairs.c.set_aside,
    pairs.c.id % sa.bindparam("panels", type_=sa.Integer) == sa.bindparam("remainder", type_=sa.Integer),
    ~sa.exists().where(ratings.c.pair_id == pairs.c.id, ratings.c.rater_id == _RATER),
    ~sa.exists().where(passes.c.pair_id == pairs.c.id, passes.c.rater_id == _RATER),
)
_HOLDERS = sa.select(sa.func.count()).where(holds.c.pair_id == pairs.c.id)
_FREE = (
    sa.select(pairs.c.id, pairs.c.place, pairs.c.name, pairs.c.sentence1, pairs.c.sentence2)
    .where(pairs.c.place > sa.bindparam("reached"), _OPEN_TO_RATER)
    .where(pairs.c.rated + pairs.c.spared + _HOLDERS.scalar_subquery() < _WANTED)
    .where(_HOLDERS.where(holds.c.rater_id == _RATER).scalar_subquery() == 0)
    .order_by(pairs.c.place)
    .limit(sa.bindparam("most"))
)
_HELD = (
    sa.select(holds.c.name, holds.c.pair_id)
    .add_columns(*(sa.func.coalesce(pairs.c[side], probes.c[side]).label(side) for side in ("sentence1", "sentence2")))
    .outerjoin(pairs, pairs.c.id == holds.c.pair_id)
    .outerjoin(probes, (probes.c.rater_id == holds.c.rater_id) & (probes.c.name == holds.c.name))
    .where(holds.c.rater_id == _RATER, holds.c.pair_id.is_(None) | _OPEN_TO_RATER)
    .order_by(holds.c.turn, holds.c.pair_id)
)
_AWAITED = sa.select(holds.c.pair_id).join(pairs).where(_OPEN_TO_RATER).limit(1)
_OLDEST_HOLD = sa.select(sa.func.min(holds.c.since))
_HOLD, _RENEW = holds.insert(), holds.update().where(holds.c.rater_id == _RATER, holds.c.since < sa.bindparam("now"))
_ADVANCE = raters.update().where(raters.c.id == _RATER)
_STATE = sa.select(raters).where(raters.c.id == _RATER)


@dataclass(frozen=True)
class Offer:
    pairs: list[dict[str, str]]
    waiting: bool = False  # no pair is free, but one that another rater holds may come back


def state_of(connection: sa.Connection, rater: int) -> Row:
    return connection.execute(_STATE, {"rater": rater}).one()


def is_swapped(seed: int, rater: int, name: str) -> bool:
    """Whether this rater sees the second sentence first."""
    return bool(fingerprint(str(seed), str(rater), name) & 1)


def as_shown(seed: int, rater: int, pair: Row) -> dict[str, str]:
    first, second = (pair.sentence1, pair.sentence2)[:: -1 if is_swapped(seed, rater, pair.name) else 1]
    return {"id": pair.name, "sentence1": first, "sentence2": second}


def may_rate(connection: sa.Connection, rater: Row) -> bool:
    return rater.admitted or not count(connection, known_pairs, known_pairs.c.kind == "practice")


def room_under_cap(connection: sa.Connection, rater: Row, settings: RatingSettings) -> float:
    cap = settings.cap if rater.cap is None else rater.cap
    return (
        cap - count(connection, ratings, ratings.c.rater_id == rater.id, ratings.c.claim != "none") if cap else math.inf
    )


def remainder_of(rater: Row, settings: RatingSettings) -> int:
    """A panel has the pairs whose number leaves this remainder."""
    return (rater.panel or 1) % settings.panels


def is_theirs(connection: sa.Connection, rater: Row, pair_id: int, settings: RatingSettings) -> bool:
    """Whether the pair could be given to the rater, were a seat free."""
    in_panel = pair_id % settings.panels == remainder_of(rater, settings)
    return in_panel and may_rate(connection, rater) and room_under_cap(connection, rater, settings) > 0


def reconsider(connection: sa.Connection, settings: RatingSettings) -> None:
    """Ratings from beyond a cap or panel get their claim to a seat once that bar is gone."""
    barred = sa.select(ratings.c.pair_id, ratings.c.rater_id).where(ratings.c.claim == "none").order_by(ratings.c.at)
    for pair, rater in connection.execute(barred).all():
        if is_theirs(connection, state_of(connection, rater), pair, settings):
            own = ratings.update().where(ratings.c.pair_id == pair, ratings.c.rater_id == rater)
            connection.execute(own.values(claim="in turn"))
            recount(connection, [pair], settings.raters)


def open_campaign(connection: sa.Connection, settings: RatingSettings) -> None:
    """Bring the store in line with settings that may have changed."""
    fill_panels(connection, settings.panels)
    reconsider(connection, settings)
    seat_spares(connection, settings.raters)


def fill_panels(connection: sa.Connection, panels: int) -> None:
    """A rater with no panel joins the smallest."""
    members = connection.execute(sa.select(raters.c.id, raters.c.panel).where(IS_ACTIVE).order_by(raters.c.id)).all()
    sizes = {panel: sum(member.panel == panel for member in members) for panel in range(1, panels + 1)}
    for member in members if panels > 1 else ():
        if member.panel not in sizes:
            smallest = min(sizes, key=sizes.__getitem__)
            sizes[smallest] += 1
            connection.execute(_ADVANCE, {"rater": member.id, "panel": smallest, "reached": None})


def offer(connection: sa.Connection, rater_id: int, size: int, settings: Settings, now: float) -> Offer:
    """Up to `size` pairs, held for the rater: those that they hold already, then new ones."""
    rules = settings.rating
    _release_stale(connection, rules, now)
    rater = state_of(connection, rater_id)
    if rater.excluded or not may_rate(connection, rater):
        return Offer([])
    asking = _asking(rater, rules)
    held = list(connection.execute(_HELD, asking))
    if held:
        connection.execute(_RENEW, {"rater": rater_id, "since": now, "now": now})
    room = room_under_cap(connection, rater, rules) - sum(row.pair_id is not None for row in held)
    if (most := int(min(size - len(held), room))) > 0:
        held += _hand_out(connection, rater, most, settings, now)
    waiting = not held and room > 0 and connection.scalar(_AWAITED, asking) is not None
    return Offer([as_shown(settings.seed, rater_id, row) for row in held[:size]], waiting)


def reserve(
    connection: sa.Connection, rater: Row, most: int, settings: Settings, now: float, days: float
) -> list[dict[str, str]]:
    """Like `offer`, but the holds last for days, and no hidden question is among the pairs."""
    _release_stale(connection, settings.rating, now)
    asking = _asking(rater, settings.rating)
    most = int(max(min(most, room_under_cap(connection, rater, settings.rating)), 0))
    held = [row for row in connection.execute(_HELD, asking) if row.pair_id][:most]
    free = connection.execute(_FREE, asking | {"reached": _START, "most": most - len(held)}).all()
    ids = [*(row.pair_id for row in held), *(row.id for row in free)]
    hold = {"rater_id": rater.id, "since": now + days * 24 * 3600, "turn": _AFTER_ALL_TURNS}
    upsert(
        connection,
        holds,
        [hold | {"name": row.name, "pair_id": id_} for row, id_ in zip([*held, *free], ids, strict=True)],
    )
    return [as_shown(settings.seed, rater.id, row) for row in [*held, *free]]


def progress_of(connection: sa.Connection, rater: Row, settings: RatingSettings) -> tuple[int, int]:
    """What the rater has done, and their share if all in their panel do alike."""
    asking = _asking(rater, settings)
    done = count(connection, ratings, ratings.c.rater_id == rater.id)
    left = connection.execute(sa.select(sa.func.count(pairs.c.id)).where(_OPEN_TO_RATER), asking).scalar_one()
    total = count(connection, pairs, ~pairs.c.set_aside, pairs.c.id % settings.panels == asking["remainder"])
    peers = count(connection, raters, IS_ACTIVE, raters.c.panel == rater.panel if settings.panels > 1 else sa.true())
    fair = math.ceil(total * settings.raters / max(peers, 1))
    to_come = max(min(left, fair - done, room_under_cap(connection, rater, settings)), 0)
    # Checks and repeats count too, or the counter would give them away.
    asked = (probes.c.rater_id == rater.id, probes.c.kind != "practice", probes.c.score.is_not(None))
    done += count(connection, probes, *asked)
    return done, done + int(to_come)


def _release_stale(connection: sa.Connection, settings: RatingSettings, now: float) -> None:
    stale = now - 60 * settings.hold_minutes
    if (oldest := connection.scalar(_OLDEST_HOLD)) is not None and oldest <= stale:
        release(connection, holds.c.since <= stale, settings.raters)


def _asking(rater: Row, settings: RatingSettings) -> dict[str, int]:
    remainder = remainder_of(rater, settings)
    return {"rater": rater.id, "wanted": settings.raters, "panels": settings.panels, "remainder": remainder}


def _hand_out(connection: sa.Connection, rater: Row, most: int, settings: Settings, now: float) -> list[Row]:
    reached = _START if rater.reached is None else rater.reached
    free = connection.execute(_FREE, _asking(rater, settings.rating) | {"reached": reached, "most": most}).all()
    given: list[Row] = []
    for handed, pair in enumerate(free, rater.handed):
        turn = [*due_probes(connection, rater.id, handed, settings), pair]
        hold = {"rater_id": rater.id, "since": now}
        for step, item in enumerate(turn, 3 * handed):
            connection.execute(
                _HOLD, hold | {"name": item.name, "turn": step, "pair_id": pair.id if item is pair else None}
            )
        given += turn
    reached = free[-1].place if len(free) == most else connection.scalar(sa.select(sa.func.max(pairs.c.place)))
    if free or reached != rater.reached:
        changes = {"reached": reached, "handed": rater.handed + len(free), "admitted": rater.admitted or bool(free)}
        connection.execute(_ADVANCE, {"rater": rater.id, **changes})
    return given
