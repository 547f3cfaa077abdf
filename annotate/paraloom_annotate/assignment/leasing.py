"""Leases, which hold a slot of a pair for one rater until they answer or fall silent.

Every rater walks the queue from its start and takes the first pairs with a free slot, so started pairs are
finished first. The place that each has reached is kept, which makes a step cost the same in any size of queue.
All is decided inside the one write transaction, so raters who start together cannot overfill a pair.
"""

from collections import Counter
from collections.abc import Sequence

import sqlalchemy as sa

from paraloom_annotate.assignment.control_items import due_control_items
from paraloom_annotate.assignment.eligibility import (
    CHANGE_RATER,
    OPEN_TO_RATER,
    RATER,
    REACHED,
    fill_panels,
    pair_as_shown,
    parameters_for,
    reconsider,
    remainder_of,
    room_under_cap,
)
from paraloom_annotate.assignment.slots import LeasedItem, count_surplus_ratings, end_leases
from paraloom_core import limits
from paraloom_core.policy import RatingPolicy
from paraloom_core.settings import RatingSettings, Settings
from paraloom_core.store.queries import Row, upsert
from paraloom_core.store.schema import LeaseKind, control_items, leases, links, pairs, raters, rewrites
from paraloom_core.store.stored_policy import POLICY_COLUMN

_AFTER_ALL_TURNS = 2**30
_HOUR = 3600
_DAY = 24 * _HOUR
_TURNS_PER_PAIR = 3  # a check, a repeat and the pair itself

# When a lease's silence begins to count: a workbook is not expected to be heard from before it is due.
SILENT_FROM = sa.func.coalesce(leases.c.since, leases.c.due)

_LEASES = sa.select(sa.func.count()).where(leases.c.pair_id == pairs.c.id)
_FREE = (
    sa.select(pairs.c.id.label("pair_id"), *pairs.c["place", "name", "sentence1", "sentence2", "author_id"])
    .where(pairs.c.place > REACHED, OPEN_TO_RATER)
    .where(_LEASES.scalar_subquery() < pairs.c.needed)
    .where(_LEASES.where(leases.c.rater_id == RATER).scalar_subquery() == 0)
    .order_by(pairs.c.place)
    .limit(sa.bindparam("most"))
)
LEASED = (
    sa.select(leases.c.name, leases.c.pair_id, leases.c.kind, leases.c.since)
    .outerjoin(pairs, pairs.c.id == leases.c.pair_id)
    .where(leases.c.rater_id == RATER, leases.c.pair_id.is_(None) | OPEN_TO_RATER)
    .order_by(leases.c.turn, leases.c.pair_id)
)
_LEASED_WITH_TEXT = LEASED.outerjoin(
    control_items, (control_items.c.rater_id == leases.c.rater_id) & (control_items.c.name == leases.c.name)
).add_columns(
    sa.func.coalesce(pairs.c.sentence1, control_items.c.sentence1).label("sentence1"),
    sa.func.coalesce(pairs.c.sentence2, control_items.c.sentence2).label("sentence2"),
)


def _is_stale(stale: object, stale_offline: object) -> sa.ColumnElement[bool]:
    """Whether a lease has run out, given the `_stale_times`."""
    has_no_grace = (leases.c.kind != LeaseKind.OFFLINE) | (leases.c.since <= stale_offline)
    return ((leases.c.since <= stale) & has_no_grace) | (leases.c.due <= stale)


_ANY_STALE = sa.exists().where(_is_stale(sa.bindparam("stale"), sa.bindparam("stale_offline")))
_LAST_PLACE = sa.select(sa.func.max(pairs.c.place))
_LEASE = leases.insert().inline()
_RENEW = leases.update().where(leases.c.rater_id == RATER, leases.c.since < sa.bindparam("now"))
_OTHER_LEASES = sa.exists().where(leases.c.rater_id == raters.c.id, leases.c.name != sa.bindparam("called"))
_ARRIVAL = (
    sa.select(raters, POLICY_COLUMN, _ANY_STALE.label("finds_stale_leases"), _OTHER_LEASES.label("has_other_leases"))
    .join(links)
    .where(links.c.token_hash == sa.bindparam("hash"))
)


def arrive(connection: sa.Connection, token_hash: str, name: str, settings: RatingSettings, now: float) -> Row | None:
    """Find the rater who has this token, and comes about the item of this name.

    Every rating begins here, so the one query also reads what would otherwise take three more.
    """
    return connection.execute(_ARRIVAL, {"hash": token_hash, "called": name} | _stale_times(settings, now)).first()


def open_campaign(connection: sa.Connection, settings: RatingSettings) -> None:
    """Bring panels, claims, slots and leases in line with settings that may have changed."""
    fill_panels(connection, settings.panels)
    reconsider(connection, settings)
    count_surplus_ratings(connection)
    _end_needless_leases(connection, settings)


def _end_needless_leases(connection: sa.Connection, settings: RatingSettings) -> None:
    """End the leases that lie beyond a cap, a panel or a pair's slots.

    A workbook cannot be called back, so its leases all stay. Of the others, those that have been silent longest are
    kept first, since their raters are the hardest to reach.
    """
    holders = {row.id: row for row in connection.execute(sa.select(raters))}
    room = {id_: room_under_cap(connection, rater, settings) for id_, rater in holders.items()}
    workbooks_first = leases.c.kind != LeaseKind.WORKBOOK
    query = sa.select(leases, pairs.c.needed).join(pairs).order_by(workbooks_first, SILENT_FROM, leases.c.turn)
    taken: Counter[int] = Counter()
    needless = []
    for lease in connection.execute(query).all():
        in_panel = lease.pair_id % settings.panels == remainder_of(holders[lease.rater_id], settings)
        fits = in_panel and room[lease.rater_id] > 0 and taken[lease.pair_id] < lease.needed
        if fits or lease.kind == LeaseKind.WORKBOOK:
            room[lease.rater_id] -= 1
            taken[lease.pair_id] += 1
        else:
            needless.append(lease)
    _end_each(connection, needless)


def _end_each(connection: sa.Connection, ended: Sequence[Row]) -> None:
    for rater in {lease.rater_id for lease in ended}:
        own = [lease.pair_id for lease in ended if lease.rater_id == rater]
        end_leases(connection, (leases.c.rater_id == rater) & leases.c.pair_id.in_(own))


def lease_for_workbook(
    connection: sa.Connection, rater: Row, most: int, settings: Settings, now: float, days: float
) -> list[dict[str, str]]:
    """Lease up to `most` pairs for some days, with no control items. Those that the rater has come first."""
    end_stale_leases(connection, settings.rating, now)
    most = int(min(most, room_under_cap(connection, rater, settings.rating)))
    in_hand = [item for item in leased_to(connection, rater, settings.rating) if item.pair_id][:most]
    wanted = most - len(in_hand)
    free = _free_pairs(connection, rater, wanted, settings.rating)
    if _take_from_silent_pages(connection, rater, wanted - len(free), settings.rating, now):
        free = _free_pairs(connection, rater, wanted, settings.rating)
    chosen: list[LeasedItem | Row] = [*in_hand, *free]
    lease = {"rater_id": rater.id, "kind": LeaseKind.WORKBOOK, "due": now + days * _DAY, "turn": _AFTER_ALL_TURNS}
    upsert(connection, leases, [lease | {"name": row.name, "pair_id": row.pair_id} for row in chosen])
    seed = RatingPolicy.of(settings).shuffle_seed
    return [pair_as_shown(seed, rater.id, row) for row in chosen]


def leased_to(connection: sa.Connection, rater: Row, settings: RatingSettings) -> list[LeasedItem]:
    """The rater's leased items with their text, in turn, less the pairs that no longer need the rater."""
    return [LeasedItem(*row) for row in connection.execute(_LEASED_WITH_TEXT, parameters_for(rater, settings)).all()]


def pairs_among(items: Sequence[LeasedItem]) -> int:
    """How many of these leased items are pairs, and not control items."""
    return sum(item.pair_id is not None for item in items)


def renew_leases(connection: sa.Connection, rater: int, now: float) -> None:
    """Note that the rater was heard from. A workbook's leases stay as they are."""
    connection.execute(_RENEW, {"rater": rater, "since": now, "now": now})


def end_stale_leases(connection: sa.Connection, settings: RatingSettings, now: float) -> None:
    """End the leases that have run out, each by the rule of its kind."""
    end_leases(connection, _is_stale(**_stale_times(settings, now)))


def silent_before(settings: RatingSettings, now: float) -> float:
    """The time since which a lease's holder must have been heard from, not to count as silent."""
    return now - 60 * settings.hold_minutes


def offline_before(now: float) -> float:
    """The time since which a page must have been heard from, for its rater to be taken as at work offline."""
    return now - _HOUR * limits.OFFLINE_HOURS


def _stale_times(settings: RatingSettings, now: float) -> dict[str, float]:
    return {"stale": silent_before(settings, now), "stale_offline": offline_before(now)}


def _take_from_silent_pages(
    connection: sa.Connection, rater: Row, most: int, settings: RatingSettings, now: float
) -> bool:
    """Free up to `most` pairs that this rater can rate from silent holders, and say whether there were any.

    It takes those that their holders would reach last.
    """
    is_silent = (leases.c.since <= silent_before(settings, now)) & (leases.c.rater_id != rater.id)
    query = sa.select(leases).join(pairs).where(is_silent, OPEN_TO_RATER).order_by(leases.c.turn.desc())
    by_pair = {lease.pair_id: lease for lease in connection.execute(query, parameters_for(rater, settings))}
    taken = list(by_pair.values())[:most]
    _end_each(connection, taken)
    return bool(taken)


def lease_pairs(
    connection: sa.Connection,
    rater: Row,
    most: int,
    leased: list[LeasedItem],
    settings: Settings,
    now: float,
    kind: LeaseKind,
) -> list[LeasedItem]:
    """Lease up to `most` further pairs, and the control items that are due among them."""
    rules = settings.rating
    room = room_under_cap(connection, rater, rules) - pairs_among(leased)
    most = int(min(most, room))
    if most <= 0:
        return []
    free = _free_pairs(connection, rater, most, rules)
    if not (free or leased) and _take_from_silent_pages(connection, rater, most, rules, now):
        free = _free_pairs(connection, rater, most, rules)

    given = []
    rows = []
    for handed, pair in enumerate(free, rater.handed):
        items = [*due_control_items(connection, rater.id, handed, settings), pair]
        lease = {"rater_id": rater.id, "since": now, "kind": kind}
        for turn, item in enumerate(items, _TURNS_PER_PAIR * handed):
            rows.append(lease | {"name": item.name, "turn": turn, "pair_id": item.pair_id})
            given.append(LeasedItem(item.name, item.pair_id, kind, now, item.sentence1, item.sentence2))
        if len(items) > 1 or pair is free[-1]:  # a control item must be leased before the next is chosen
            connection.execute(_LEASE, rows)
            rows = []
    reached = free[-1].place if len(free) == most else connection.scalar(_LAST_PLACE)
    if free or reached != rater.reached:
        changes = {"reached": reached, "handed": rater.handed + len(free), "admitted": rater.admitted or bool(free)}
        connection.execute(CHANGE_RATER, {"rater": rater.id, **changes})
    return given


def _free_pairs(connection: sa.Connection, rater: Row, most: int, settings: RatingSettings) -> Sequence[Row]:
    """Find the next pairs with a free slot, which are about to be leased.

    Rewrites among them are frozen for good, since a page may rate one even after its lease has ended.
    """
    free = connection.execute(_FREE, parameters_for(rater, settings) | {"most": most}).all()
    if written := [pair.pair_id for pair in free if pair.author_id]:
        connection.execute(rewrites.update().where(rewrites.c.pair_id.in_(written)).values(given=True))
    return free
