"""A pair has a slot for each rating that the policy asks for. A counted rating fills one, and so does a live lease.

A rating that finds no free slot is a surplus rating: it is kept, and counts once a slot opens.
"""

from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

import sqlalchemy as sa

from paraloom_core.guidelines import follow_scale
from paraloom_core.policy import RatingPolicy
from paraloom_core.progress import batched
from paraloom_core.store.early_stopping import learn_from_sample, put_sample_first
from paraloom_core.store.queries import Row
from paraloom_core.store.schema import leases, pairs, raters, ratings
from paraloom_core.store.stored_policy import (
    FINISHED,
    check_change,
    is_stored,
    note_questions,
    scale_in_force,
    store_policy,
    stored_policy,
    update_needs,
)
from paraloom_core.workspace import Workspace

_PAIRS_AT_ONCE = 1000
_ONE = ratings.update().where(ratings.c.pair_id == sa.bindparam("pair"), ratings.c.rater_id == sa.bindparam("rater"))


class LeasedItem(NamedTuple):
    """A pair or control item in a rater's hands."""

    name: str
    pair_id: int | None  # none for a control item
    kind: str  # a LeaseKind
    since: float | None  # none in a workbook
    sentence1: str = ""  # not read for a page that has them already
    sentence2: str = ""


def follow_settings(workspace: Workspace) -> None:
    """Read paraloom.toml, and open and close slots if it changes the rating policy."""
    settings = workspace.settings_on_disk()
    with workspace.store.reading() as connection:
        is_in_force = is_stored(connection, RatingPolicy.of(settings))
    if not is_in_force:
        with workspace.store.writing() as connection:
            settings = workspace.settings_on_disk()  # under the lock, so that an older reading never replaces a newer
            _change_policy(connection, RatingPolicy.of(settings), workspace)
    workspace.use(settings)


def _change_policy(connection: sa.Connection, policy: RatingPolicy, workspace: Workspace) -> None:
    check_change(connection, policy)
    follow_scale(workspace.guidelines_file, scale_in_force(connection), policy.scale)
    note_questions(connection, policy)
    store_policy(connection, policy)
    put_sample_first(connection)
    _follow_sample(connection, None)
    count_surplus_ratings(connection)


def count_surplus_ratings(connection: sa.Connection) -> None:
    """Count the surplus ratings of every pair that has a free slot, and send all raters back to the queue's start."""
    connection.execute(raters.update().values(reached=None))
    surplus = sa.select(pairs.c.id).join(ratings).where(~FINISHED, ~ratings.c.counted)
    refill(connection, set(connection.scalars(surplus)))


def end_leases(connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    """End these leases, and offer their slots to others."""
    freed = connection.scalars(leases.delete().where(which).returning(leases.c.pair_id))
    refill(connection, set(filter(None, freed)))


def after_ratings(connection: sa.Connection, pair_ids: Collection[int], policy: RatingPolicy | None = None) -> None:
    """Work out anew what these pairs need. With early stopping, a vote against the others opens another slot."""
    policy = policy or stored_policy(connection)
    refill(connection, update_needs(connection, pair_ids, policy))
    if policy.risk:
        _follow_sample(connection, pair_ids)


def _follow_sample(connection: sa.Connection, changed: Collection[int] | None) -> None:
    """Learn the stopping rule from the sample.

    If it changes, judge all pairs anew, so that closed ones may open again.
    """
    if learn_from_sample(connection, changed):
        update_needs(connection, connection.scalars(sa.select(pairs.c.id)).all())
        count_surplus_ratings(connection)


def keep_counted(connection: sa.Connection, pair_ids: Collection[int]) -> None:
    """Mark the ratings that count only because an earlier policy asked for more, so that they survive a refill."""
    for batch in batched(sorted(pair_ids), _PAIRS_AT_ONCE):
        filling = _filling(connection, batch, from_scratch=True)
        beyond = [{"pair": row.pair_id, "rater": row.rater_id} for row, counts in filling if row.counted and not counts]
        if beyond:
            connection.execute(_ONE.values(claim="always"), beyond)


def refill(connection: sa.Connection, pair_ids: Collection[int], from_scratch: bool = False) -> None:
    """Move surplus ratings into free slots. From scratch, all ratings take slots anew, in their order of arrival."""
    for batch in batched(sorted(pair_ids), _PAIRS_AT_ONCE):
        changes = [
            {"pair": row.pair_id, "rater": row.rater_id, "counted": counts}
            for row, counts in _filling(connection, batch, from_scratch)
            if counts != row.counted
        ]
        if changes:
            connection.execute(_ONE, changes)
        update_needs(connection, batch)
        # Raters who have gone past these pairs must come back to them.
        first = connection.scalar(sa.select(sa.func.min(pairs.c.place)).where(pairs.c.id.in_(batch), ~FINISHED))
        if first is not None:
            connection.execute(raters.update().where(raters.c.reached >= first).values(reached=first - 1))
    _follow_sample(connection, pair_ids)


def _filling(connection: sa.Connection, pair_ids: list[int], from_scratch: bool) -> Iterator[tuple[Row, bool]]:
    """Yield each rating of these pairs, and whether it is to count."""
    counted_first = [] if from_scratch else [ratings.c.counted.desc()]
    query = sa.select(ratings, raters.c.excluded, pairs.c.given_in_sample).join_from(ratings, raters).join(pairs)
    query = query.where(ratings.c.pair_id.in_(pair_ids))
    query = query.order_by(ratings.c.pair_id, *counted_first, ratings.c.at, ratings.c.rater_id)
    policy = stored_policy(connection)
    for pair, rows in groupby(connection.execute(query), lambda row: row.pair_id):
        scores: list[int] = []
        for row in rows:
            is_kept = row.counted and not from_scratch
            has_slot = is_kept or policy.ratings_needed(pair, scores, row.given_in_sample) > 0
            counts = not row.excluded and (row.claim == "always" or (row.claim == "in turn" and has_slot))
            yield row, counts
            if counts:
                scores.append(row.score)
