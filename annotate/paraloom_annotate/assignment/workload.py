"""How much work is left for a rater, and why they have none."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import sqlalchemy as sa

from paraloom_annotate.assignment.eligibility import (
    IS_ACTIVE,
    OPEN_TO_RATER,
    RATER,
    REACHED,
    UNANSWERED_BY_RATER,
    cap_of,
    parameters_for,
    room_under_cap,
)
from paraloom_annotate.assignment.leasing import SILENT_FROM, pairs_among, silent_before
from paraloom_annotate.assignment.slots import LeasedItem
from paraloom_annotate.rewriting.writing_tasks import has_free_task, is_writing_open
from paraloom_core import limits
from paraloom_core.settings import RatingSettings
from paraloom_core.store.pair_queue import NOT_DROPPED
from paraloom_core.store.queries import Row, count
from paraloom_core.store.schema import control_items, leases, pairs, raters, ratings, skips_and_flags
from paraloom_core.store.stored_policy import FINISHED, stored_policy

_FEWEST_LEASES = 3
_SLOTS_FOR_A_NEWCOMER = 5
_PAIRS_COUNTED = 200
_POLL_SECONDS = 5
_PAIRS_PER_POLL_SECOND = 4000  # a poll can read the whole queue


def _count(*conditions: sa.ColumnElement[bool]) -> sa.ScalarSelect[int]:
    return sa.select(sa.func.count()).where(*conditions).scalar_subquery()


def _by_needs(query: sa.Select[int, int]) -> sa.Select[int, int, int]:
    """Group pairs by the ratings that they need and have, and count each group."""
    found = query.subquery()
    return sa.select(found.c.needed, found.c.rated, sa.func.count()).group_by(found.c.needed, found.c.rated)


# Control items count too, or the counter would give them away.
_CONTROL_ITEMS_DONE = _count(
    control_items.c.rater_id == RATER, control_items.c.kind != "practice", control_items.c.score.is_not(None)
)
DONE = sa.select(_count(ratings.c.rater_id == RATER) + _CONTROL_ITEMS_DONE)
_TOTALS = sa.select(
    sa.select(sa.func.count()).select_from(pairs).scalar_subquery(),
    _count(IS_ACTIVE, sa.or_(sa.bindparam("panels", type_=sa.Integer) == 1, raters.c.panel == sa.bindparam("panel"))),
    _CONTROL_ITEMS_DONE,
    _count(pairs.c.author_id > 0),
    _count(pairs.c.author_id == RATER),
)
_OPEN = sa.select(pairs.c.needed, pairs.c.rated).where(OPEN_TO_RATER)
_OPEN_AHEAD = _by_needs(_OPEN.where(pairs.c.place > REACHED).order_by(pairs.c.place).limit(sa.bindparam("most")))
# Up to the place that a rater has reached, a pair that is open to them is leased. + 0 keeps SQLite off that index.
_OPEN_BEHIND = _by_needs(_OPEN.where(pairs.c.id.in_(sa.select(leases.c.pair_id)), pairs.c.place + 0 <= REACHED))
_UNFINISHED_AHEAD = sa.select(sa.func.count()).select_from(
    sa.select(pairs.c.place).where(pairs.c.place > REACHED, ~FINISHED).limit(sa.bindparam("most")).subquery()
)
_OLDEST_AWAITED = sa.select(sa.func.min(SILENT_FROM)).join_from(leases, pairs).where(OPEN_TO_RATER)


@dataclass(frozen=True)
class Workload:
    """What a rater's page shows of the work, and how far ahead it fetches."""

    share: int  # what the rater will have done if all in their panel do alike
    left: int | None = 0  # the most that they could still do; None if too many to count quickly
    depth: int = 0  # how many pairs their page may lease
    poll_seconds: int = _POLL_SECONDS


@dataclass(frozen=True)
class IdleReason:
    """Why a rater has no pair."""

    state: Literal["practice", "write", "waiting", "later", "finished"]
    look_in_seconds: float | None = None  # until a pair that another rater holds may come free, if there is one
    skipped: int = 0


def workload_of(connection: sa.Connection, rater: Row, settings: RatingSettings) -> Workload:
    """Work out the rater's fair share, what is left for them, and how many pairs their page may hold."""
    parameters = parameters_for(rater, settings)
    totals = connection.execute(_TOTALS, parameters | {"panel": rater.panel}).one()
    total, peers, control_items_done, written, own = totals
    peers = max(peers, 1)
    # The first count is nearly always enough to fill the page, and the second is even if every pair needs one rating.
    for most in (_PAIRS_COUNTED, _PAIRS_COUNTED + limits.PAIRS_OFFLINE * peers):
        groups = list(connection.execute(_OPEN_AHEAD, parameters | {"most": most}))
        is_counted = sum(size for _, _, size in groups) < most
        if is_counted:
            groups += connection.execute(_OPEN_BEHIND, parameters)
        expected = sum(size * _chance(needed, peers - rated) for needed, rated, size in groups)
        if is_counted or expected >= limits.PAIRS_OFFLINE:
            break

    room = room_under_cap(connection, rater, settings)
    left = min(sum(size for _, _, size in groups), room)
    slots = sum(needed * size for needed, _, size in groups)
    beside_a_newcomer = max(slots - _SLOTS_FOR_A_NEWCOMER, _SLOTS_FOR_A_NEWCOMER)
    depth = min(math.ceil(expected), beside_a_newcomer, limits.PAIRS_OFFLINE)

    wanted = stored_policy(connection).raters
    of_rewrites = (written - own) * _chance(wanted, peers - 1)  # a rewrite falls to all but its author
    of_other_pairs = (total - written) * _chance(wanted, peers)
    share = math.ceil((of_other_pairs + of_rewrites) / settings.panels)
    if rater.signed_up_at:
        share = cap_of(rater, settings) or share  # what they signed up for, however many others come
    return Workload(
        share=share + control_items_done,
        left=int(left) if is_counted or left == room else None,
        depth=max(depth, _FEWEST_LEASES),
        poll_seconds=_POLL_SECONDS + total // _PAIRS_PER_POLL_SECOND,
    )


def _chance(slots: int, people: int) -> float:
    """The chance that one person gets a slot of a pair, if its slots fall evenly to these people."""
    return min(slots / max(people, 1), 1)


def with_items_in_hand(
    connection: sa.Connection, rater: Row, workload: Workload, items: list[LeasedItem], done: int
) -> Workload:
    """Add the control items in hand to a workload, and cut its share down to the pairs that are still ahead."""
    controls = len(items) - pairs_among(items)
    share = workload.share + controls
    if workload.left is not None:
        return replace(workload, share=share, left=workload.left + controls)
    to_come = share - done - len(items)
    if to_come > 0:
        # Someone who joins late has fewer pairs before them than a share of the whole queue.
        ahead = connection.execute(_UNFINISHED_AHEAD, {"rater": rater.id, "most": to_come}).scalar_one()
        share -= to_come - ahead
    return replace(workload, share=share)


def idle_reason_of(connection: sa.Connection, rater: Row, settings: RatingSettings, now: float) -> IdleReason:
    """Say why a rater who has asked for pairs got none."""
    parameters = parameters_for(rater, settings)
    has_room = room_under_cap(connection, rater, settings) > 0
    oldest = connection.scalar(_OLDEST_AWAITED, parameters) if has_room else None
    look_in_seconds = None if oldest is None else max(oldest - silent_before(settings, now), 0)
    if has_free_task(connection, rater.id, settings, now):
        return IdleReason("write", look_in_seconds)
    if look_in_seconds is not None:
        return IdleReason("waiting", look_in_seconds)
    if has_room and _may_reopen(connection, parameters):
        return IdleReason("later")
    skips = (skips_and_flags.c.rater_id == rater.id, skips_and_flags.c.reason == "skip")
    return IdleReason("finished", skipped=count(connection, skips_and_flags, *skips))


def _may_reopen(connection: sa.Connection, parameters: dict[str, int]) -> bool:
    """Whether more pairs may come for the rater: rewrites, flagged pairs, or pairs that stopped early."""

    def any_pair(*conditions: sa.ColumnElement[bool]) -> bool:
        return connection.scalar(sa.select(pairs.c.id).where(*conditions).limit(1), parameters) is not None

    if is_writing_open(connection) or any_pair(pairs.c.set_aside, NOT_DROPPED, ~FINISHED, UNANSWERED_BY_RATER):
        return True
    policy = stored_policy(connection)
    stopped_early = (FINISHED, pairs.c.rated < policy.raters, ~pairs.c.set_aside, UNANSWERED_BY_RATER)
    return policy.stop_early and any_pair(~FINISHED, ~pairs.c.set_aside) and any_pair(*stopped_early)
