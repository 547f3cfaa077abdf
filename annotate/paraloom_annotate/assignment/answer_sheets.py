"""What a rater says about a pair: a rating with its answers to further questions, a skip or a flag.

Answers come from several tabs and devices, late, twice and out of order. So each is kept with a revision, the time
at which it was given, and the rater's standing answer is what they add up to in that order. Undo strikes one out.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import sqlalchemy as sa

from paraloom_annotate.assignment.eligibility import RATER, is_swapped, is_theirs, may_rate, pair_as_shown
from paraloom_annotate.assignment.slots import after_ratings, refill
from paraloom_annotate.review.decisions import review_flags
from paraloom_core.policy import RatingPolicy
from paraloom_core.questions import Choices, swapped
from paraloom_core.settings import RatingSettings
from paraloom_core.store.queries import Row, insert_new, upsert
from paraloom_core.store.schema import (
    LeaseKind,
    answers,
    control_items,
    leases,
    pairs,
    rating_log,
    ratings,
    skips_and_flags,
)
from paraloom_core.store.stored_policy import OTHER_SCALE
from paraloom_core.store.stored_texts import Surroundings, surroundings

Outcome = Literal["stored", "superseded", "not needed", "unknown pair", "early", "other scale"]
FlagReason = Literal["broken", "language", "other"]
FLAGS = get_args(FlagReason)

CLOCK_TOLERANCE_SECONDS = 2

_NAME = sa.bindparam("called", type_=sa.Text)
_OWN_ANSWERS = (answers.c.rater_id == RATER) & (answers.c.name == _NAME)
_LATEST = sa.select(sa.func.max(answers.c.version)).where(_OWN_ANSWERS).scalar_subquery().label("latest")
_PAIR = (
    sa.select(pairs.c.id, pairs.c.needed, *ratings.c["score", "choices", "counted"], _LATEST)
    .add_columns(skips_and_flags.c.reason, skips_and_flags.c.comment, skips_and_flags.c.at)
    .outerjoin(ratings, (ratings.c.pair_id == pairs.c.id) & (ratings.c.rater_id == RATER))
    .outerjoin(skips_and_flags, (skips_and_flags.c.pair_id == pairs.c.id) & (skips_and_flags.c.rater_id == RATER))
    .where(pairs.c.name == _NAME, pairs.c.author_id.is_distinct_from(RATER))  # to its author, it is no pair
)
_OWN_CONTROL_ITEM = sa.and_(
    control_items.c.rater_id == RATER, control_items.c.name == _NAME, control_items.c.kind != "practice"
)
_CONTROL_ITEM = sa.select(sa.null().label("id"), control_items, _LATEST).where(_OWN_CONTROL_ITEM)
_END_LEASE = leases.delete().where(leases.c.rater_id == RATER, leases.c.name == _NAME).returning(leases.c.since)
_KEEP = answers.insert()
_RATE = ratings.insert()
_LOG = rating_log.insert()

HISTORY_PAGE = 30


@dataclass(frozen=True)
class Answer:
    """One thing that a rater said about a pair. With no score or reason, it takes back their answer of its kind."""

    kind: Literal["rating", "skip", "flag"]
    score: int | None = None
    reason: str | None = None  # skip, or one of FLAGS
    comment: str = ""
    choices: Choices | None = None  # with a score, and for the sentences in their stored order


@dataclass(frozen=True)
class Standing:
    """What a rater's answers about one pair add up to. A flag can stand beside a score; a skip stands alone."""

    score: int | None = None
    reason: str | None = None
    comment: str = ""
    choices: Choices | None = None

    @classmethod
    def of(cls, row: Row) -> "Standing":
        """Read the standing answer from a row with the columns of a rating, and of a skip or flag."""
        if row.reason in FLAGS:
            return cls(row.score, row.reason, row.comment or "", row.choices)
        return cls(row.score, row.reason if row.score is None else None, "", row.choices)

    def after(self, answer: Answer) -> "Standing":
        """What stands once this answer is added."""
        is_flagged = self.reason in FLAGS
        if answer.kind == "rating":
            ends_a_skip = answer.score is not None and not is_flagged
            if ends_a_skip:
                return Standing(answer.score, choices=answer.choices)
            return replace(self, score=answer.score, choices=answer.choices)
        if answer.kind == "skip":
            return self if is_flagged or self.score is not None else Standing(reason=answer.reason)
        return replace(self, reason=answer.reason, comment=answer.comment) if answer.reason or is_flagged else self

    @property
    def rating(self) -> tuple[int | None, Choices | None]:
        return self.score, self.choices

    def as_shown(self, is_swapped: bool) -> dict[str, Any]:
        """The standing answer as the API sends it."""
        shown = {"score": self.score, "reason": self.reason, "comment": self.comment}
        return shown | {"choices": in_order(self.choices, is_swapped)} if self.choices else shown


def in_order(choices: Choices | None, is_swapped: bool) -> Choices | None:
    """Turn choices from the order in which a rater saw the sentences to the stored one, or back."""
    return {name: swapped(chosen) for name, chosen in choices.items()} if choices and is_swapped else choices


UNANSWERED = Standing()


@dataclass(frozen=True)
class Receipt:
    """What became of an answer, and what stood before and after it."""

    outcome: Outcome
    before: Standing = UNANSWERED
    after: Standing = UNANSWERED
    revision: int = 0  # of the latest answer

    def as_shown(self, is_swapped: bool) -> dict[str, Any]:
        """The receipt as the API sends it."""
        before, after = self.before.as_shown(is_swapped), self.after.as_shown(is_swapped)
        return {"outcome": self.outcome, "before": before, "after": after, "version": self.revision}


def revision_at(seconds: float) -> int:
    """The revision of an answer given at this Unix time: the time in microseconds."""
    return int(seconds * 1_000_000)


@dataclass(frozen=True)
class AnswerSheet:
    """One rater's answers about one pair or control item, inside a write transaction."""

    connection: sa.Connection
    settings: RatingSettings
    rater: Row
    name: str
    now: float
    policy: RatingPolicy

    def read(self) -> Receipt:
        """Report the standing answer, and change nothing."""
        if not (item := self._item()):
            return Receipt("unknown pair")
        return Receipt("stored", Standing.of(item), Standing.of(item), item.latest or 0)

    def give(self, answer: Answer, revision: int | None = None, seconds: float | None = None) -> Receipt:
        """Keep an answer, and store what then stands. With no revision, it counts as given now."""
        if not (item := self._item()):
            return Receipt("unknown pair")
        if revision is not None and self._is_early(revision, item):
            return Receipt("early")
        kept = self._kept(item)
        if revision is None:
            revision = max(revision_at(self.now), max(kept, default=0) + 1)
        is_new = revision not in kept
        if is_new:
            kept[revision] = answer
            self._keep(revision, answer)
        is_latest = is_new and revision == max(kept)
        receipt = self._store(item, kept, seconds if is_latest else None, is_rating=answer.score is not None)
        has_later_answer = any(other > revision and kept[other] for other in kept)
        if not has_later_answer or receipt.after.after(answer) == receipt.after:
            return receipt
        if is_new and answer.score is not None:
            self._log(answer.score, answer.choices, "superseded", seconds)
        return replace(receipt, outcome="superseded")

    def refuse_other_scale(self, score: int, seconds: float | None) -> Receipt:
        """Log a score on a scale that has since been replaced, without storing it as a rating."""
        if (receipt := self.read()).outcome != "stored":
            return receipt
        self._log(score, None, OTHER_SCALE, seconds)
        return replace(receipt, outcome="other scale")

    def undo(self, revision: int) -> Receipt:
        """Strike out one answer, even one that has yet to arrive. What was there before it stands again."""
        if not (item := self._item()):
            return Receipt("unknown pair")
        if self._is_early(revision, item):
            return Receipt("early")
        kept = self._kept(item)
        if revision in kept:
            self._run(answers.update().where(_OWN_ANSWERS, answers.c.version == revision).values(undone=True))
        else:
            self._keep(revision, Answer("rating"), undone=True)
        kept[revision] = None
        return self._store(item, kept, None, is_rating=False)

    def _item(self) -> Row | None:
        return self._run(_PAIR).first() or self._run(_CONTROL_ITEM).first()

    def _is_early(self, revision: int, item: Row) -> bool:
        """Whether a revision lies in the future, and so would beat answers that are really later."""
        follows_the_latest = revision <= (item.latest or 0) + revision_at(CLOCK_TOLERANCE_SECONDS)
        return revision > revision_at(self.now + CLOCK_TOLERANCE_SECONDS) and not follows_the_latest

    def _kept(self, item: Row) -> dict[int, Answer | None]:
        """The answers so far by revision, with None for one that was undone."""
        kept: dict[int, Answer | None] = {}
        for row in self._run(sa.select(answers).where(_OWN_ANSWERS)) if item.latest is not None else ():
            kept[row.version] = (
                None if row.undone else Answer(row.kind, row.score, row.reason, row.comment, row.choices)
            )
        for at, answer in self._given_otherwise(item, _add_up(kept)):
            revision = max(revision_at(at), max(kept, default=0) + 1)
            kept[revision] = answer
            self._keep(revision, answer)
        return kept

    def _given_otherwise(self, item: Row, expected: Standing) -> Iterable[tuple[float, Answer]]:
        """Find what the store holds beyond the kept answers, such as an imported score, with its time."""
        stored, found = Standing.of(item), []
        if stored.rating != expected.rating:
            logged = sa.select(sa.func.max(rating_log.c.at)).where(
                rating_log.c.rater_id == RATER, rating_log.c.name == _NAME
            )
            given_at = self._run(logged).scalar() or self.now
            found.append((given_at, Answer("rating", stored.score, choices=stored.choices)))
        if stored.reason and (stored.reason, stored.comment) != (expected.reason, expected.comment):
            kind: Literal["skip", "flag"] = "flag" if stored.reason in FLAGS else "skip"
            found.append((item.at, Answer(kind, None, stored.reason, stored.comment)))
        return sorted(found, key=lambda timed: timed[0])

    def _keep(self, revision: int, answer: Answer, undone: bool = False) -> None:
        key = {"rater_id": self.rater.id, "name": self.name, "version": revision}
        self.connection.execute(_KEEP, key | vars(answer) | {"undone": undone})

    def _store(self, item: Row, kept: dict[int, Answer | None], seconds: float | None, is_rating: bool) -> Receipt:
        """Bring the rating, the skip or flag, the lease and the log in line with the kept answers."""
        before, after = Standing.of(item), _add_up(kept)
        lease = None if after == UNANSWERED else self._run(_END_LEASE).first()
        had_slot = lease is not None or before.score is not None
        keeps_slot = after == UNANSWERED and before != UNANSWERED and not self.rater.excluded
        if keeps_slot:
            self._lease_again(item.id)
        if after.rating != before.rating:
            if seconds is None and lease is not None and lease.since is not None and lease.since <= self.now:
                seconds = self.now - lease.since
            self._log(after.score, after.choices, "app" if item.id else item.kind, seconds)
        is_of_use = True
        if item.id:
            is_of_use = self._store_for_pair(item, after, may_free_a_slot=had_slot and not keeps_slot)
        elif after != before:
            values = vars(after) | {"comment": after.comment if after.reason else None}
            self._run(control_items.update().where(_OWN_CONTROL_ITEM).values(**values, at=item.at or self.now))
        return Receipt("not needed" if is_rating and not is_of_use else "stored", before, after, max(kept))

    def _store_for_pair(self, pair: Row, after: Standing, may_free_a_slot: bool) -> bool:
        """Store a standing answer about a queued pair. False if there is a score and it does not count."""
        counted = pair.counted
        if after.rating != (pair.score, pair.choices):
            counted = self._store_rating(pair, *after.rating)
            after_ratings(self.connection, [pair.id], self.policy)
        if (after.reason, after.comment) != (pair.reason, pair.comment or ""):
            self._store_skip_or_flag(pair, after)
            review_flags(self.connection, pair.id)
        elif may_free_a_slot and not counted:
            refill(self.connection, [pair.id])
        return after.score is None or bool(counted)

    def _store_rating(self, pair: Row, score: int | None, choices: Choices | None) -> bool:
        """Add, change or delete the rating, and say whether it counts."""
        if pair.score is not None:
            own = (ratings.c.pair_id == pair.id) & (ratings.c.rater_id == self.rater.id)
            change = ratings.delete() if score is None else ratings.update().values(score=score, choices=choices)
            self.connection.execute(change.where(own))
            return score is not None and pair.counted
        has_claim = is_theirs(self.connection, self.rater, pair.id, self.settings)
        # Work that is done beats a lease: its holder may never come back.
        counted = bool(has_claim and not self.rater.excluded and pair.needed)
        row = {"pair_id": pair.id, "rater_id": self.rater.id, "score": score, "counted": counted, "at": self.now}
        self.connection.execute(_RATE, row | {"choices": choices, "claim": "in turn" if has_claim else "none"})
        return counted

    def _store_skip_or_flag(self, pair: Row, after: Standing) -> None:
        if after.reason is None:
            own = (skips_and_flags.c.pair_id == pair.id) & (skips_and_flags.c.rater_id == self.rater.id)
            self.connection.execute(skips_and_flags.delete().where(own))
            return
        # A flag from someone who has not passed practice is kept, but holds no pair back.
        is_open = after.reason in FLAGS and may_rate(self.connection, self.rater)
        row = {"pair_id": pair.id, "rater_id": self.rater.id, "reason": after.reason, "comment": after.comment}
        upsert(self.connection, skips_and_flags, [row | {"open_flag": is_open, "at": self.now}])

    def _lease_again(self, pair_id: int | None) -> None:
        """Lease the item to the rater again, ahead of whatever else they have."""
        first = self._run(sa.select(sa.func.min(leases.c.turn)).where(leases.c.rater_id == RATER)).scalar()
        lease = {"rater_id": self.rater.id, "name": self.name, "pair_id": pair_id, "since": self.now}
        insert_new(self.connection, leases, [lease | {"kind": LeaseKind.ONLINE, "turn": (first or 0) - 1}])

    def _log(self, score: int | None, choices: Choices | None, source: str, seconds: float | None) -> None:
        row = {"name": self.name, "rater_id": self.rater.id, "score": score, "choices": choices, "source": source}
        self.connection.execute(_LOG, row | {"at": self.now, "seconds": seconds})

    def _run(self, statement: sa.Executable) -> sa.CursorResult[*tuple[Any, ...]]:
        return self.connection.execute(statement, {"rater": self.rater.id, "called": self.name})


def _add_up(kept: dict[int, Answer | None]) -> Standing:
    standing = UNANSWERED
    for revision in sorted(kept):
        if answer := kept[revision]:
            standing = standing.after(answer)
    return standing


def history_of(connection: sa.Connection, rater: int, seed: int, start: int) -> list[dict[str, Any]]:
    """A page of the rater's answers, the latest first, each with its pair."""
    text = (pairs.c.name, pairs.c.sentence1, pairs.c.sentence2)
    skip_or_flag = (skips_and_flags.c.reason, skips_and_flags.c.comment)
    both = (skips_and_flags.c.pair_id == ratings.c.pair_id) & (skips_and_flags.c.rater_id == ratings.c.rater_id)
    rated = (
        sa.select(*text, ratings.c.score, ratings.c.choices, *skip_or_flag, ratings.c.at)
        .select_from(ratings.join(pairs).outerjoin(skips_and_flags, both))
        .where(ratings.c.rater_id == rater)
    )
    unrated = (
        sa.select(*text, sa.null(), sa.null(), *skip_or_flag, skips_and_flags.c.at)
        .join_from(skips_and_flags, pairs)
        .where(skips_and_flags.c.rater_id == rater, ~sa.exists().where(both))
    )
    item = control_items.c
    controls = sa.select(
        item.name, item.sentence1, item.sentence2, item.score, item.choices, item.reason, item.comment, item.at
    ).where(item.rater_id == rater, item.kind != "practice", item.score.is_not(None) | item.reason.is_not(None))
    every = sa.union_all(rated, unrated, controls).subquery()
    rows = connection.execute(
        sa.select(every).order_by(every.c.at.desc(), every.c.name).offset(start).limit(HISTORY_PAGE)
    )
    return [
        {"pair": pair_as_shown(seed, rater, row), **Standing.of(row).as_shown(is_swapped(seed, rater, row.name))}
        for row in rows
    ]


def context_of(connection: sa.Connection, rater: int, seed: int, name: str) -> list[Surroundings]:
    """The text around a pair's sentences, in the order that the rater sees them. Empty with no stored article."""
    repeated = (
        sa.select(control_items.c.pair_id)
        .where(control_items.c.rater_id == rater, control_items.c.name == name)
        .scalar_subquery()
    )
    query = sa.select(pairs.c.sentence1_id, pairs.c.sentence2_id).where(
        (pairs.c.name == name) | (pairs.c.id == repeated)
    )
    found = [surroundings(connection, id_) for id_ in connection.execute(query).first() or (None, None)]
    return found[::-1] if is_swapped(seed, rater, name) else found
