"""Which pairs a rater may be given: their practice, cap and panel, and what they have answered already."""

import math

import sqlalchemy as sa

from paraloom_annotate.assignment.slots import LeasedItem, refill
from paraloom_core.settings import RatingSettings
from paraloom_core.store.pair_queue import NOT_DROPPED
from paraloom_core.store.participants import PAUSED
from paraloom_core.store.queries import Row, count
from paraloom_core.store.schema import control_items, gold_items, links, pairs, raters, ratings, skips_and_flags
from paraloom_core.store.stored_policy import FINISHED
from paraloom_core.text.normalizing import fingerprint

IS_ACTIVE = ~raters.c.excluded & raters.c.stopped.is_(None) & sa.exists().where(links.c.rater_id == raters.c.id)

_QUEUE_START = -(2**62)
RATER = sa.bindparam("rater", type_=sa.Integer)

# These take `parameters_for` the rater.
UNANSWERED_BY_RATER = sa.and_(
    pairs.c.id % sa.bindparam("panels", type_=sa.Integer) == sa.bindparam("remainder", type_=sa.Integer),
    pairs.c.author_id.is_distinct_from(RATER),
    ~sa.exists().where(ratings.c.pair_id == pairs.c.id, ratings.c.rater_id == RATER),
    ~sa.exists().where(skips_and_flags.c.pair_id == pairs.c.id, skips_and_flags.c.rater_id == RATER),
    # A pair that serves as a gold item may open again.
    ~sa.exists()
    .where(control_items.c.pair_id == pairs.c.id, control_items.c.rater_id == RATER, control_items.c.kind != "repeat")
    .correlate(pairs),
)
OPEN_TO_RATER = sa.and_(~FINISHED, ~pairs.c.set_aside, UNANSWERED_BY_RATER)
REACHED = sa.select(sa.func.coalesce(raters.c.reached, _QUEUE_START)).where(raters.c.id == RATER).scalar_subquery()
CHANGE_RATER = raters.update().where(raters.c.id == RATER)
_STATE = sa.select(raters).where(raters.c.id == RATER)


def state_of(connection: sa.Connection, rater: int) -> Row:
    """The rater's row."""
    return connection.execute(_STATE, {"rater": rater}).one()


def is_swapped(seed: int | None, rater: int, name: str) -> bool:
    """Whether this rater sees the second sentence first. `seed` is the policy's `shuffle_seed`."""
    return seed is not None and bool(fingerprint(str(seed), str(rater), name) & 1)


def pair_as_shown(seed: int | None, rater: int, pair: Row | LeasedItem) -> dict[str, str]:
    """A pair's id and sentences, in the order in which this rater sees them."""
    if is_swapped(seed, rater, pair.name):
        return {"id": pair.name, "sentence1": pair.sentence2, "sentence2": pair.sentence1}
    return {"id": pair.name, "sentence1": pair.sentence1, "sentence2": pair.sentence2}


def may_rate(connection: sa.Connection, rater: Row) -> bool:
    """Whether the rater is not paused, and is through any practice."""
    if rater.stopped == PAUSED:
        return False
    return rater.admitted or not connection.scalar(_HAS_PRACTICE)


def is_of_dropped_pair(items: sa.Table) -> sa.ColumnElement[bool]:
    """Whether a gold or control item was made from a pair that the owner has dropped."""
    return sa.exists().where(pairs.c.id == items.c.pair_id, ~NOT_DROPPED).correlate(items)


# Made once, since every rating asks it.
_HAS_PRACTICE = sa.select(sa.exists().where(gold_items.c.kind == "practice", ~is_of_dropped_pair(gold_items)))


def cap_of(rater: Row, settings: RatingSettings) -> int | None:
    """The most pairs that the rater may rate: their own cap, or else the project's. None for no limit."""
    cap: int = settings.cap if rater.cap is None else rater.cap
    return cap or None


def room_under_cap(connection: sa.Connection, rater: Row, settings: RatingSettings) -> float:
    """How many more pairs the rater may rate. Infinite with no cap."""
    cap = cap_of(rater, settings)
    if cap is None:
        return math.inf
    rated = count(connection, ratings, ratings.c.rater_id == rater.id, ratings.c.claim != "none")
    return max(cap - rated, 0)


def remainder_of(rater: Row, settings: RatingSettings) -> int:
    """The remainder, on division by the number of panels, of the pairs that are the rater's panel's."""
    return (rater.panel or 1) % settings.panels


def is_theirs(connection: sa.Connection, rater: Row, pair_id: int, settings: RatingSettings) -> bool:
    """Whether the pair could be given to the rater, were a slot free."""
    in_panel = pair_id % settings.panels == remainder_of(rater, settings)
    return in_panel and may_rate(connection, rater) and room_under_cap(connection, rater, settings) > 0


def reconsider(connection: sa.Connection, settings: RatingSettings) -> None:
    """Give ratings from beyond a cap or panel their claim to a slot, if that bar is gone."""
    barred = sa.select(ratings.c.pair_id, ratings.c.rater_id).where(ratings.c.claim == "none").order_by(ratings.c.at)
    for pair, rater in connection.execute(barred).all():
        if is_theirs(connection, state_of(connection, rater), pair, settings):
            own = ratings.update().where(ratings.c.pair_id == pair, ratings.c.rater_id == rater)
            connection.execute(own.values(claim="in turn"))
            refill(connection, [pair])


def fill_panels(connection: sa.Connection, panels: int) -> None:
    """Put each active rater who has no panel into the smallest."""
    if panels == 1:
        return
    members = connection.execute(sa.select(raters.c.id, raters.c.panel).where(IS_ACTIVE).order_by(raters.c.id)).all()
    sizes = {panel: sum(member.panel == panel for member in members) for panel in range(1, panels + 1)}
    for member in members:
        if member.panel not in sizes:
            smallest = min(sizes, key=sizes.__getitem__)
            sizes[smallest] += 1
            connection.execute(CHANGE_RATER, {"rater": member.id, "panel": smallest, "reached": None})


def parameters_for(rater: Row, settings: RatingSettings) -> dict[str, int]:
    """The parameters of a query that uses OPEN_TO_RATER or UNANSWERED_BY_RATER."""
    return {"rater": rater.id, "panels": settings.panels, "remainder": remainder_of(rater, settings)}
