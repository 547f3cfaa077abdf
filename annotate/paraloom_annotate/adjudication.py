"""Pairs that need the owner's eye, and the owner's decisions, which stand beside the ratings."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from paraloom_annotate.seats import recount
from paraloom_core.errors import ParaloomError
from paraloom_core.settings import Settings
from paraloom_core.store.queries import count
from paraloom_core.store.rated import OPEN_FLAGS, is_finished
from paraloom_core.store.schema import decisions, pairs, passes, raters, ratings

DECISIONS = ("yes", "no", "debatable", "drop")
PAGE = 20

_FLAGS_TO_SET_ASIDE = 2


@dataclass(frozen=True)
class Case:
    id: int
    sentences: tuple[str, str]
    reasons: list[str]
    scores: Sequence[tuple[str, int]]
    flags: Sequence[tuple[str, str, str]]  # rater, reason and comment
    finished: bool
    decision: str | None
    comment: str


def review_flags(connection: sa.Connection, pair: int, wanted: int) -> None:
    """A pair that two people call broken waits for the owner, and takes no more of anyone's time."""
    flags = count(connection, OPEN_FLAGS.where(passes.c.pair_id == pair).subquery())
    aside = sa.true() if flags >= _FLAGS_TO_SET_ASIDE else pairs.c.decision.is_not_distinct_from("drop")
    connection.execute(pairs.update().where(pairs.c.id == pair).values(set_aside=aside))
    recount(connection, [pair], wanted)


def decide(connection: sa.Connection, pair: int, decision: str | None, comment: str, wanted: int) -> None:
    """None leaves the pair to its raters, and withdraws any earlier decision. Its flags are settled either way."""
    if not connection.execute(pairs.update().where(pairs.c.id == pair).values(decision=decision)).rowcount:
        raise ParaloomError("There is no such pair.")
    connection.execute(decisions.insert().values(pair_id=pair, decision=decision, comment=comment, at=time.time()))
    connection.execute(passes.update().where(passes.c.pair_id == pair).values(open_flag=False))
    review_flags(connection, pair, wanted)


def waiting_cases(connection: sa.Connection, settings: Settings) -> list[int]:
    """Flagged pairs first, as others may be kept waiting for them."""
    score = ratings.c.score
    yes = sa.func.sum(sa.case((score >= settings.export.yes_from, 1), else_=0))
    votes = (
        sa.select(pairs.c.id, yes, sa.func.count(), sa.func.max(score) - sa.func.min(score))
        .join(ratings)
        .where(ratings.c.counted, is_finished(settings.rating.raters), pairs.c.decision.is_(None))
        .group_by(pairs.c.id)
        .having(yes > 0, yes < sa.func.count())
    )
    disputed = [
        id_
        for id_, ayes, size, span in connection.execute(votes)
        if span == 5 or settings.export.label(ayes, size - ayes) is None
    ]
    return list(dict.fromkeys([*sorted(connection.scalars(OPEN_FLAGS)), *sorted(disputed)]))


def decided_cases(connection: sa.Connection) -> list[int]:
    """The latest first."""
    query = sa.select(pairs.c.id).join(decisions).where(pairs.c.decision.is_not(None)).group_by(pairs.c.id)
    return list(connection.scalars(query.order_by(sa.func.max(decisions.c.id).desc())))


def case_of(connection: sa.Connection, id_: int, settings: Settings) -> Case:
    pair = connection.execute(
        sa.select(pairs, is_finished(settings.rating.raters).label("finished")).where(pairs.c.id == id_)
    ).one()
    given = sa.select(raters.c.name, ratings.c.score).join(ratings).where(ratings.c.pair_id == id_, ratings.c.counted)
    scores = connection.execute(given.order_by(ratings.c.score, raters.c.id)).all()
    raised = sa.select(raters.c.name, passes.c.reason, passes.c.comment).join(passes)
    flags = connection.execute(raised.where(passes.c.pair_id == id_, passes.c.reason != "skip")).all()
    values, finished = [score for _, score in scores], pair.finished
    yes = sum(value >= settings.export.yes_from for value in values)
    reasons = {
        "flagged": flags,
        "debatable": finished and settings.export.label(yes, len(values) - yes) is None,
        "0 against 5": {0, 5} <= set(values),
    }
    latest = sa.select(decisions.c.comment).where(decisions.c.pair_id == id_).order_by(decisions.c.id.desc())
    found, comment = [reason for reason, holds in reasons.items() if holds], connection.scalar(latest.limit(1)) or ""
    return Case(id_, (pair.sentence1, pair.sentence2), found, scores, flags, finished, pair.decision, comment)
