"""Pairs that need the owner's eye, and the owner's decisions, which stand beside the ratings.

A pair's decisions form a stack, and the top one is in force. Each settles the flags that were open when it was made.
Withdrawing it opens those flags again, and puts the decision below it back in force.
"""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from paraloom_annotate.assignment.control_items import recall_control_items
from paraloom_annotate.assignment.slots import refill
from paraloom_core.errors import ParaloomError
from paraloom_core.policy import RatingPolicy
from paraloom_core.store.arrays import pairs_by_scores
from paraloom_core.store.pair_queue import OPEN_FLAGS
from paraloom_core.store.queries import Row, count
from paraloom_core.store.schema import decisions, pairs, raters, ratings, skips_and_flags
from paraloom_core.store.stored_policy import FINISHED, stored_policy
from paraloom_core.text.normalizing import fingerprint

LEAVE = "leave"  # to the raters: it settles the flags and sets no label, so it is stored as no decision
DECISIONS = ("yes", "no", "debatable", "drop", LEAVE)

_FLAGS_TO_SET_ASIDE = 2
_STANDING = decisions.c.withdrawn_at.is_(None)


class OutdatedError(ParaloomError):
    """The owner acted on a view of the pair that no longer holds."""


@dataclass(frozen=True)
class Flag:
    rater: str
    reason: str
    comment: str
    is_open: bool  # it keeps the pair out of the release


@dataclass(frozen=True)
class Case:
    """A pair as the owner sees it when deciding."""

    id: int
    sentences: tuple[str, str]
    reasons: list[str]
    scores: Sequence[tuple[str, int]]
    flags: list[Flag]
    finished: bool
    decision: str | None  # the one in force
    earlier_decision: str | None  # the one that withdrawing it would bring back
    comment: str
    edit_token: str  # changes with the decisions, the note and the open flags

    @property
    def has_open_flags(self) -> bool:
        return any(flag.is_open for flag in self.flags)


def review_flags(connection: sa.Connection, pair: int) -> None:
    """Set a pair aside, or bring it back. One that two people flag waits for the owner, and takes nobody's time."""
    flags = count(connection, OPEN_FLAGS.where(skips_and_flags.c.pair_id == pair).subquery())
    aside = sa.true() if flags >= _FLAGS_TO_SET_ASIDE else pairs.c.decision.is_not_distinct_from("drop")
    connection.execute(pairs.update().where(pairs.c.id == pair).values(set_aside=aside))
    refill(connection, [pair])


def decide(connection: sa.Connection, pair: int, decision: str, comment: str, edit_token: str | None = None) -> None:
    """Record a decision, which settles the open flags. Safe to repeat.

    With the `edit_token` of the case that the owner saw, it overrides nothing that is newer.
    """
    case = case_of(connection, pair)
    changes_only_note = decision == case.decision and not case.has_open_flags
    if changes_only_note and comment == case.comment:
        return
    _require_unchanged(case, edit_token)
    if changes_only_note:
        in_force = connection.scalar(_standing(pair))
        connection.execute(decisions.update().where(decisions.c.id == in_force).values(comment=comment))
        return
    row = {"pair_id": pair, "decision": None if decision == LEAVE else decision, "comment": comment, "at": time.time()}
    made = connection.scalar(decisions.insert().values(row).returning(decisions.c.id))
    open_flags = skips_and_flags.update().where(skips_and_flags.c.pair_id == pair, skips_and_flags.c.open_flag)
    connection.execute(open_flags.values(open_flag=False, settled_by=made))
    _put_in_force(connection, pair)


def withdraw(connection: sa.Connection, pair: int, edit_token: str | None = None) -> None:
    """Take back the decision in force, if there is one. It stays on record."""
    _require_unchanged(case_of(connection, pair), edit_token)
    if (latest := connection.execute(_standing(pair)).first()) is None:
        return
    connection.execute(decisions.update().where(decisions.c.id == latest.id).values(withdrawn_at=time.time()))
    settled = skips_and_flags.update().where(
        skips_and_flags.c.pair_id == pair, skips_and_flags.c.settled_by == latest.id, skips_and_flags.c.reason != "skip"
    )
    connection.execute(settled.values(open_flag=True, settled_by=None))
    _put_in_force(connection, pair)


def clear_decision(connection: sa.Connection, pair: int, comment: str, edit_token: str | None = None) -> None:
    """Withdraw decisions until the raters' label holds again. Where it holds already, leave open flags to them."""
    case = case_of(connection, pair)
    _require_unchanged(case, edit_token)
    if case.decision in (None, LEAVE) and case.has_open_flags:
        decide(connection, pair, LEAVE, comment)
    while case_of(connection, pair).decision not in (None, LEAVE):
        withdraw(connection, pair)


def _require_unchanged(case: Case, edit_token: str | None) -> None:
    if edit_token is not None and edit_token != case.edit_token:
        raise OutdatedError(
            "This pair has been decided or flagged since you loaded it, so your choice was not saved. Look at it again."
        )


def _standing(pair: int) -> sa.Select[int, str | None]:
    """Select a pair's decisions that are not withdrawn, the one in force first."""
    query = sa.select(decisions.c.id, decisions.c.decision).where(decisions.c.pair_id == pair, _STANDING)
    return query.order_by(decisions.c.id.desc())


def _put_in_force(connection: sa.Connection, pair: int) -> None:
    latest = connection.execute(_standing(pair)).first()
    connection.execute(pairs.update().where(pairs.c.id == pair).values(decision=latest.decision if latest else None))
    if latest and latest.decision == "drop":
        recall_control_items(connection, pair)
    review_flags(connection, pair)


def disputes(scores: Collection[int], finished: bool, policy: RatingPolicy) -> list[str]:
    """The reasons why these scores need the owner's eye, if any."""
    reasons = []
    if finished and policy.labels(scores).label is None:
        reasons.append("debatable")
    scale = policy.scale
    # With two points, any disagreement would be one between the ends.
    if len(scale.scores) > 2 and {scale.lowest, scale.highest} <= set(scores):
        reasons.append(f"{scale.lowest} against {scale.highest}")
    return reasons


def waiting_cases(connection: sa.Connection) -> list[int]:
    """The pairs that wait for a decision. Flagged ones come first, as raters may be kept waiting for them."""
    policy = stored_policy(connection)
    undecided = pairs_by_scores(connection, FINISHED, pairs.c.decision.is_(None))
    disputed = sorted(
        id_ for scores, ids in undecided.items() if disputes(scores, True, policy) for id_ in ids.tolist()
    )
    return list(dict.fromkeys([*sorted(connection.scalars(OPEN_FLAGS)), *disputed]))


def decided_cases(connection: sa.Connection) -> list[int]:
    """The pairs that have a decision, the latest first."""
    query = sa.select(decisions.c.pair_id).where(_STANDING).group_by(decisions.c.pair_id)
    return list(connection.scalars(query.order_by(sa.func.max(decisions.c.id).desc())))


def case_of(connection: sa.Connection, id_: int) -> Case:
    pair = connection.execute(sa.select(pairs, FINISHED.label("finished")).where(pairs.c.id == id_)).first()
    if pair is None:
        raise ParaloomError("There is no such pair.")
    given = sa.select(raters.c.name, ratings.c.score).join(ratings).where(ratings.c.pair_id == id_, ratings.c.counted)
    scores = connection.execute(given.order_by(ratings.c.score, raters.c.id)).all()
    flags = _flags(connection, id_)
    reasons = disputes([score for _, score in scores], pair.finished, stored_policy(connection))
    if flags:
        reasons.insert(0, "flagged")
    own = sa.select(decisions).where(decisions.c.pair_id == id_)
    record = connection.execute(own.order_by(decisions.c.id.desc())).all()
    standing = [row for row in record if row.withdrawn_at is None]
    noted = standing or record  # the note of a withdrawn decision may serve the next
    comment = noted[0].comment if noted else ""
    open_flags = [f"{flag.reason} {flag.comment}" for flag in flags if flag.is_open]
    edit_token = fingerprint(pair.name, str(len(record)), str(len(standing)), comment, *open_flags)
    return Case(
        id=id_,
        sentences=(pair.sentence1, pair.sentence2),
        reasons=reasons,
        scores=scores,
        flags=flags,
        finished=pair.finished,
        decision=_first_decision(standing),
        earlier_decision=_first_decision(standing[1:]),
        comment=comment,
        edit_token=f"{edit_token:x}",
    )


def _first_decision(rows: Sequence[Row]) -> str | None:
    return (rows[0].decision or LEAVE) if rows else None


def _flags(connection: sa.Connection, pair: int) -> list[Flag]:
    own = skips_and_flags.c.pair_id == pair
    still_open = set(connection.scalars(OPEN_FLAGS.where(own).with_only_columns(skips_and_flags.c.rater_id)))
    raised = sa.select(skips_and_flags, raters.c.name).join(raters).where(own, skips_and_flags.c.reason != "skip")
    return [
        Flag(row.name, row.reason, row.comment, row.rater_id in still_open)
        for row in connection.execute(raised.order_by(raters.c.id))
    ]
