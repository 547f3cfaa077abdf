"""Whether there are people enough to finish the queue: those invited, and the places that sign-up still offers."""

import math
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from paraloom_annotate.assignment.control_items import practice_of
from paraloom_annotate.assignment.eligibility import IS_ACTIVE, may_rate, remainder_of, room_under_cap
from paraloom_annotate.rewriting.writing_tasks import is_writing_open, writers_lacking
from paraloom_core.settings import Settings
from paraloom_core.store.pair_queue import OPEN_FLAGS
from paraloom_core.store.queries import Row, count, recall, remember
from paraloom_core.store.schema import pairs, raters, ratings, skips_and_flags

_STATE = "sign_up"


@dataclass(frozen=True)
class Terms:
    """The terms of the sign-up link."""

    token: str  # stored as it is, unlike a personal one: it is made to be posted, and opens nobody's work
    limit: int
    cap: int | None = None  # for those who join; none leaves it to the project
    is_open: bool = True


def stored_terms(connection: sa.Connection) -> Terms | None:
    stored = recall(connection, _STATE)
    return Terms(**stored) if stored else None


def store_terms(connection: sa.Connection, terms: Terms) -> None:
    remember(connection, _STATE, asdict(terms))


def places_taken(connection: sa.Connection) -> int:
    return count(connection, raters, raters.c.signed_up_at.is_not(None))


def places_left(connection: sa.Connection) -> int:
    terms = stored_terms(connection)
    return max(terms.limit - places_taken(connection), 0) if terms and terms.is_open else 0


def raters_lacking(connection: sa.Connection, settings: Settings) -> int:
    """The fewest further people that it takes to finish the rating and writing, beyond the places left."""
    rules = settings.rating
    active = connection.execute(sa.select(raters).where(IS_ACTIVE)).all()
    able = [rater for rater in active if not has_failed_practice(connection, rater, settings)]
    for_a_rewrite = rules.raters + 1 if is_writing_open(connection) else 0  # its raters and its author
    lacking = 0
    for remainder in range(rules.panels):
        members = (rater for rater in able if remainder_of(rater, rules) == remainder)
        rooms = {rater.id: room_under_cap(connection, rater, rules) for rater in members}
        rooms = {rater: room for rater, room in rooms.items() if room > 0}
        for_the_worst_pair, needed = _needs_of_panel(connection, pairs.c.id % rules.panels == remainder, list(rooms))
        for_the_pairs = max(for_the_worst_pair, for_a_rewrite) - len(rooms)
        beyond_caps = max(needed - sum(rooms.values()), 0)
        for_the_caps = math.ceil(beyond_caps / rules.cap) if rules.cap else int(beyond_caps > 0)
        lacking += max(for_the_pairs, for_the_caps)
    lacking = max(lacking, writers_lacking(connection, [rater.id for rater in able]))
    return max(lacking - places_left(connection), 0)


def _needs_of_panel(connection: sa.Connection, in_panel: sa.ColumnElement[bool], members: list[int]) -> tuple[int, int]:
    """The most people that one open pair takes, and the ratings that all of them need.

    A pair takes those whom it still needs, and the members who have rated, skipped or written it. A flagged pair may
    yet be dropped, so it asks for nobody.
    """
    rated = sa.select(sa.func.count()).where(ratings.c.pair_id == pairs.c.id, ratings.c.rater_id.in_(members))
    also_rated = sa.exists().where(
        ratings.c.pair_id == skips_and_flags.c.pair_id, ratings.c.rater_id == skips_and_flags.c.rater_id
    )
    skipped = sa.select(sa.func.count()).where(
        skips_and_flags.c.pair_id == pairs.c.id, skips_and_flags.c.rater_id.in_(members), ~also_rated
    )
    wrote = sa.case((pairs.c.author_id.in_(members), 1), else_=0)
    people = pairs.c.needed + rated.scalar_subquery() + skipped.scalar_subquery() + wrote
    query = sa.select(sa.func.max(people), sa.func.sum(pairs.c.needed))
    is_open = (pairs.c.needed > 0, ~pairs.c.set_aside, pairs.c.id.not_in(OPEN_FLAGS))
    most_people, needed = connection.execute(query.where(*is_open, in_panel)).one()
    return most_people or 0, needed or 0


def has_failed_practice(connection: sa.Connection, rater: Row, settings: Settings) -> bool:
    """Whether the rater has used up their tries, and has not been admitted."""
    practice = None if may_rate(connection, rater) else practice_of(connection, rater.id, settings)
    return practice is not None and practice.pair is None
