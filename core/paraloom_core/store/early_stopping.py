"""The sample of pairs that is rated in full, the rule that is learnt from it, and what to say of both."""

from collections import defaultdict
from collections.abc import Collection
from math import ceil

import sqlalchemy as sa

from paraloom_core.policy import RatingPolicy, Scores
from paraloom_core.store.queries import count, rows_with
from paraloom_core.store.schema import pairs, raters, ratings
from paraloom_core.store.stored_policy import FINISHED, fitted_on, store_closing_scores, stored_policy

_FEWEST_TO_FIT = 50
_CHANGES_TO_FIT = 0.25  # of labels, that the risk must let one expect in the sample
_CONFIDENCE = 0.95
_RATED_FIRST = 300  # of the sample; more would only put off the savings of a long queue
_FRONT = 2**41  # of the queue, ahead of imported pairs that have some of their ratings
_DRIFT = 0.2  # the rule is fitted again when the sample has grown or shrunk by this share

_SIMULATED = sa.exists().where(
    ratings.c.pair_id == pairs.c.id, ratings.c.counted, ratings.c.rater_id == raters.c.id, raters.c.simulated
)
_SAMPLE = pairs.c.in_sample & ~pairs.c.set_aside
_TO_LEARN_FROM = _SAMPLE & FINISHED & ~_SIMULATED.correlate(pairs)


def pairs_to_fit(policy: RatingPolicy) -> int:
    """How many fully rated pairs the rule must be learnt from. A smaller risk needs more evidence."""
    return max(_FEWEST_TO_FIT, ceil(_CHANGES_TO_FIT / policy.risk))


def put_sample_first(connection: sa.Connection) -> None:
    """Move the sample to the front of the queue, as no rating is saved by risk until enough of it is rated."""
    policy = stored_policy(connection)
    if not policy.risk:
        return
    first = sa.select(pairs.c.id).where(_SAMPLE).order_by(pairs.c.id).limit(max(_RATED_FIRST, pairs_to_fit(policy)))
    front = pairs.c.id - sa.literal(_FRONT, sa.BigInteger)
    moved = connection.execute(pairs.update().where(pairs.c.id.in_(first), pairs.c.place != front).values(place=front))
    if moved.rowcount:
        connection.execute(raters.update().values(reached=None))


def learn_from_sample(connection: sa.Connection, changed: Collection[int] | None = None) -> bool:
    """Fit the rule again if it is due, after a change to these pairs' ratings, or to any.

    Returns whether other scores now close a pair.
    """
    if changed is not None and not changed:
        return False
    policy = stored_policy(connection)
    if not policy.risk or (changed is not None and not any(map(policy.in_sample, changed))):
        return False
    size, before = count(connection, pairs, _TO_LEARN_FROM), fitted_on(connection)
    if size < pairs_to_fit(policy):
        return store_closing_scores(connection, frozenset(), 0)
    if abs(size - before) < _DRIFT * before and count(connection, pairs, _SAMPLE, ~FINISHED):
        return False
    from paraloom_core.risk import closing_scores

    return store_closing_scores(connection, closing_scores(_sample(connection, policy), policy), size)


def stopping_status(connection: sa.Connection) -> list[str]:
    """Tell the owner what stopping early has saved, and what stopping by risk still waits for."""
    policy = stored_policy(connection)
    if not policy.stop_early:
        return []
    unasked = policy.raters - pairs.c.rated
    saved = connection.scalar(sa.select(sa.func.sum(unasked)).where(FINISHED, unasked > 0, ~pairs.c.set_aside)) or 0
    notes = [f"Ratings saved by stopping early: {saved:,}. Those still needed rise when raters disagree."]
    if policy.risk and not fitted_on(connection):
        wanted = pairs_to_fit(policy)
        notes.append(
            f"Stopping by risk starts when people have rated {wanted:,} pairs of the sample in full, which takes a "
            f"queue of about {10 * wanted:,}. So far they have rated {count(connection, pairs, _TO_LEARN_FROM):,}."
        )
    return notes


def stopping_note(connection: sa.Connection, released: Collection[int]) -> list[str]:
    """Say how early stopping bears on the labels, for the card of a release that holds these pairs."""
    policy = stored_policy(connection)
    has_stopped = FINISHED & (pairs.c.rated < policy.raters)
    stopped = _scores(connection, has_stopped, released)
    if not stopped:
        return []
    fewer = f"Pairs that were closed with fewer than {policy.raters} ratings: {len(stopped):,}."
    graded = "Their graded scores rest on fewer ratings, so they are less exact, and lean towards the side that won."
    if all(policy.is_settled(*policy.votes(scores)) for scores in stopped):
        return [f"A pair was closed as soon as more ratings could not change its binary label. {fewer} {graded}"]
    from scipy.stats import beta

    from paraloom_core.risk import expected_changes, held_out_cost

    sample = _sample(connection, policy)
    others = _scores(connection, ~pairs.c.in_sample & ~pairs.c.set_aside & ~_SIMULATED)
    undecided = _scores(connection, has_stopped & pairs.c.decision.is_(None), released)
    share = expected_changes(undecided, others, policy) / len(released)
    cost = held_out_cost(sample, policy)
    changed = cost.labels_changed * len(sample)
    at_most = beta.ppf(_CONFIDENCE, changed + 1, len(sample) - changed)  # Clopper and Pearson's bound
    return [
        f"A pair was closed when more ratings were very unlikely to change its binary label, with a risk of "
        f"{policy.risk:g}. {fewer} Those with one rating only: {sum(len(scores) == 1 for scores in stopped):,}.",
        f"An estimated {share:.2%} of the labels differ from those that all {policy.raters} raters would have given. "
        f"That is by a model of the {sum(map(len, others)):,} ratings that the rule was not fitted on. As a check, "
        f"each of the {len(sample):,} fully rated pairs was replayed under a rule fitted without it. That changed "
        f"{changed:.1f} of their labels, which puts the share under {at_most:.1%} with {_CONFIDENCE:.0%} confidence.",
        f"{graded} In the same replay, a pair's mean score moves by {cost.score_moved:.2f} on average.",
    ]


def _sample(connection: sa.Connection, policy: RatingPolicy) -> list[Scores]:
    return _scores(connection, _TO_LEARN_FROM, most=policy.raters)


def _scores(
    connection: sa.Connection,
    which: sa.ColumnElement[bool],
    among: Collection[int] | None = None,
    most: int | None = None,
) -> list[Scores]:
    """The scores of each such pair that has any, from its first `most` raters."""
    ids = connection.scalars(sa.select(pairs.c.id).where(which).order_by(pairs.c.id)).all()
    if among is not None:
        ids = sorted(set(ids).intersection(among))
    query = sa.select(ratings.c.pair_id, ratings.c.score).where(ratings.c.counted)
    query = query.order_by(ratings.c.pair_id, ratings.c.rater_id)
    found = defaultdict(list)
    for pair, score in rows_with(connection, query, ratings.c.pair_id, ids):
        found[pair].append(score)
    return [tuple(sorted(scores[:most])) for scores in found.values()]
