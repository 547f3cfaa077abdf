"""Handing out pairs. Every request for pairs comes here, from the rating page or from a program.

A program says how many it wants. A page takes as many as its rater's workload allows, so that they can go on with no
connection. It gives pairs back only while it is in touch, so none is taken from under a rater who is offline.
"""

from dataclasses import dataclass

import sqlalchemy as sa

from paraloom_annotate.assignment.eligibility import may_rate, parameters_for
from paraloom_annotate.assignment.leasing import (
    LEASED,
    end_stale_leases,
    lease_pairs,
    leased_to,
    pairs_among,
    renew_leases,
)
from paraloom_annotate.assignment.slots import LeasedItem, end_leases
from paraloom_annotate.assignment.workload import (
    DONE,
    IdleReason,
    Workload,
    idle_reason_of,
    with_items_in_hand,
    workload_of,
)
from paraloom_core.settings import RatingSettings, Settings
from paraloom_core.store.queries import Row
from paraloom_core.store.schema import LeaseKind, leases

_TOP_UP_BELOW = 26  # the pair on the screen and 25 more
_RENEWALS_PER_HOLD = 10  # of a page's leases; renewing them all at each answer would double the writing
_LEASED_AND_DONE = LEASED.add_columns(DONE.scalar_subquery().label("done"))  # a query less for each rating


@dataclass(frozen=True)
class ClientState:
    """How things stand with the page or program that asks."""

    asks_for: int | None = None  # a program's number of items; a page leaves that to the workload
    is_idle: bool = False  # nobody has touched the page, so it neither renews leases nor takes more
    has_backlog: bool = False  # the page has unsent answers, perhaps to any of its pairs
    has_answered: bool = False  # the page's request brought an answer
    is_empty_handed: bool = False  # the program has answered all that it had, so no leases need be read

    @property
    def is_page(self) -> bool:
        return self.asks_for is None

    @property
    def wants_all_texts(self) -> bool:
        """Whether it needs the text of the pairs that it has already, besides that of new ones."""
        return not (self.is_idle or self.has_answered)


@dataclass(frozen=True)
class Handout:
    """The pairs and control items that are leased to a rater, in their turn."""

    kept: list[LeasedItem]
    new: list[LeasedItem]
    done: int  # the rater's answers so far, which are counted only for a page
    workload: Workload | None = None  # for a page, unless it has enough in hand
    idle_reason: IdleReason | None = None

    @property
    def items(self) -> list[LeasedItem]:
        return [*self.kept, *self.new]


def hand_out(connection: sa.Connection, rater: Row, client: ClientState, settings: Settings, now: float) -> Handout:
    """Renew the rater's leases, and add to them until the client has enough. `rater` is as `arrive` gives them."""
    rules = settings.rating
    if rater.finds_stale_leases:
        end_stale_leases(connection, rules, now)
    kept, done = _in_hand(connection, rater, client, rules)
    if rater.excluded or not may_rate(connection, rater):
        return Handout([], [], done, Workload(share=done), IdleReason("finished" if rater.excluded else "practice"))
    if _is_renewal_due(kept, client, rules, now):
        renew_leases(connection, rater.id, now)
    if client.has_answered and pairs_among(kept) >= _TOP_UP_BELOW:
        return Handout(kept, [], done)

    if client.asks_for is None:
        workload = workload_of(connection, rater, rules)
        if not client.has_backlog:
            kept = _give_back(connection, rater.id, kept, workload.depth)
        wanted, kind = workload.depth - pairs_among(kept), LeaseKind.OFFLINE
    else:
        workload = None
        wanted, kind = client.asks_for - len(kept), LeaseKind.ONLINE

    new = [] if client.is_idle else lease_pairs(connection, rater, wanted, kept, settings, now, kind)
    if workload:
        workload = with_items_in_hand(connection, rater, workload, [*kept, *new], done)
    idle_reason = None if kept or new or client.is_idle else idle_reason_of(connection, rater, rules, now)
    return Handout(kept, new, done, workload, idle_reason)


def _in_hand(
    connection: sa.Connection, rater: Row, client: ClientState, settings: RatingSettings
) -> tuple[list[LeasedItem], int]:
    """Read the rater's leases and, for a page, the number of their answers."""
    kept = []
    if not client.wants_all_texts:
        if rows := connection.execute(_LEASED_AND_DONE, parameters_for(rater, settings)).all():
            return [LeasedItem(*row[:-1]) for row in rows], rows[0].done
    elif not client.is_empty_handed:
        kept = leased_to(connection, rater, settings)
    done = connection.execute(DONE, {"rater": rater.id}).scalar_one() if client.is_page else 0
    return kept, done


def _is_renewal_due(kept: list[LeasedItem], client: ClientState, settings: RatingSettings, now: float) -> bool:
    """Whether to renew the leases. A program's are renewed at once, because its answers are timed from then."""
    if client.is_idle:
        return False
    seconds = 60 * settings.hold_minutes / _RENEWALS_PER_HOLD if client.is_page else 0
    return any(lease.since is not None and lease.since < now - seconds for lease in kept)


def _give_back(connection: sa.Connection, rater: int, kept: list[LeasedItem], depth: int) -> list[LeasedItem]:
    """End the page's leases beyond `depth` pairs, and return the others."""
    positions = [position for position, lease in enumerate(kept) if lease.pair_id is not None]
    if len(positions) <= depth:
        return kept
    last = positions[depth - 1]
    beyond = {lease.name for lease in kept[last + 1 :] if lease.kind == LeaseKind.OFFLINE}
    end_leases(connection, (leases.c.rater_id == rater) & leases.c.name.in_(beyond))
    return [lease for lease in kept if lease.name not in beyond]
