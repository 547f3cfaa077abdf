"""Storing what a rater says about a pair: a rating with its answers to further questions, a skip or a flag.

Every answer is kept, and the rater's standing answer is what they add up to. Undo strikes one out.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

import sqlalchemy as sa

from paraloom_annotate.assignment.eligibility import RATER, is_swapped, is_theirs, may_rate, pair_as_shown
from paraloom_annotate.assignment.slots import after_ratings, refill
from paraloom_annotate.assignment.standing import (
    CLOCK_TOLERANCE_SECONDS,
    FLAGS,
    UNANSWERED,
    Answer,
    KeptAnswer,
    Origin,
    Standing,
    add_up,
    revision_at,
)
from paraloom_annotate.review.decisions import review_flags
from paraloom_core.policy import RatingPolicy
from paraloom_core.questions import Choices
from paraloom_core.settings import RatingSettings
from paraloom_core.store.queries import Row, insert_new, upsert
from paraloom_core.store.schema import (
    IS_CROSSED,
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

Outcome = Literal["stored", "crossed", "superseded", "not needed", "unknown pair", "early", "other scale"]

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
_CROSSED = sa.select(answers.c.name).where(answers.c.rater_id == RATER, IS_CROSSED).order_by(answers.c.version)
_KEEP = answers.insert().inline()  # inline: the new row's key is not fetched
_RATE = ratings.insert().inline()
_LOG = rating_log.insert().inline()

HISTORY_PAGE = 30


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
        standing = Standing.of(item)
        return Receipt("stored", standing, standing, item.latest or 0)

    def give(self, answer: Answer, stamp: Origin | int | None = None, seconds: float | None = None) -> Receipt:
        """Keep an answer, and store what then stands.

        `stamp` is a page's origin or a program's revision. With neither, the answer counts as given now.
        """
        if not (item := self._item()):
            return Receipt("unknown pair")
        if self._is_early(stamp, item):
            return Receipt("early")
        kept = self._kept(item)
        revision = self._revision_for(stamp, kept)
        is_new = revision not in kept
        if is_new:
            self._keep(kept, revision, KeptAnswer(answer, stamp if isinstance(stamp, Origin) else None))
        is_latest = is_new and revision == max(kept)
        receipt = self._store(item, kept, seconds if is_latest else None, is_rating=answer.score is not None)
        if receipt.after.after(answer) == receipt.after:
            return receipt
        has_later_answer = any(other > revision and not kept[other].is_undone for other in kept)
        is_asked = receipt.outcome == "crossed" and isinstance(stamp, Origin)
        if has_later_answer and not is_asked:
            receipt = replace(receipt, outcome="superseded")
        if is_new and answer.score is not None:
            self._log(answer.score, answer.choices, "superseded" if has_later_answer else "crossed", seconds)
        return receipt

    def refuse_other_scale(self, score: int, seconds: float | None) -> Receipt:
        """Log a score on a scale that has since been replaced, without storing it as a rating."""
        if (receipt := self.read()).outcome != "stored":
            return receipt
        self._log(score, None, OTHER_SCALE, seconds)
        return replace(receipt, outcome="other scale")

    def undo(self, stamp: Origin | int) -> Receipt:
        """Strike out one answer, even one that has yet to arrive. What was there before it stands again."""
        if not (item := self._item()):
            return Receipt("unknown pair")
        if self._is_early(stamp, item):
            return Receipt("early")
        kept = self._kept(item)
        revision = self._revision_for(stamp, kept)
        if revision in kept:
            self._run(answers.update().where(_OWN_ANSWERS, answers.c.version == revision).values(undone=True))
            kept[revision] = replace(kept[revision], is_undone=True)
        else:
            origin = stamp if isinstance(stamp, Origin) else None
            self._keep(kept, revision, KeptAnswer(Answer("rating"), origin, is_undone=True))
        return self._store(item, kept, None, is_rating=False)

    def crossing(self) -> dict[str, Any] | None:
        """The pair with its standing answer and those that crossed it, for the rater to choose. None if none did."""
        if not (item := self._item()):
            return None
        kept = self._kept(item)
        standing, crossed = add_up(kept)
        if not crossed:
            return None
        others = [kept[revision].answer for revision in crossed]
        seed = self.policy.shuffle_seed
        is_reversed = is_swapped(seed, self.rater.id, self.name)
        text = sa.select(*pairs.c["name", "sentence1", "sentence2"]).where(pairs.c.name == _NAME)
        return {
            "pair": pair_as_shown(seed, self.rater.id, self._run(text).one() if item.id else item),
            "standing": standing.as_shown(is_reversed),
            "others": [standing.after(other).as_shown(is_reversed) | {"kind": other.kind} for other in others],
            "version": max(kept),
        }

    def _item(self) -> Row | None:
        return self._run(_PAIR).first() or self._run(_CONTROL_ITEM).first()

    def _is_early(self, stamp: Origin | int | None, item: Row) -> bool:
        """Whether a program's revision lies in the future, and so would beat answers that are really later."""
        latest = max(revision_at(self.now), item.latest or 0)
        return isinstance(stamp, int) and stamp > latest + revision_at(CLOCK_TOLERANCE_SECONDS)

    def _revision_for(self, stamp: Origin | int | None, kept: dict[int, KeptAnswer]) -> int:
        """The revision under which this answer is kept already, or else is to be."""
        if isinstance(stamp, int):
            return stamp
        for revision, each in kept.items():
            # An answer that a page sent to an earlier Paraloom has its number as its revision.
            device, number = (each.origin.device, each.origin.number) if each.origin else (None, revision)
            if stamp and number == stamp.number and device in (stamp.device, None):
                return revision
        return max(revision_at(self.now), max(kept, default=0) + 1)

    def _kept(self, item: Row) -> dict[int, KeptAnswer]:
        """The answers so far, by revision."""
        rows = self._run(sa.select(answers).where(_OWN_ANSWERS)) if item.latest is not None else ()
        kept = {row.version: KeptAnswer.of(row) for row in rows}
        for at, answer in self._given_otherwise(item, add_up(kept)[0]):
            self._keep(kept, max(revision_at(at), max(kept, default=0) + 1), KeptAnswer(answer))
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

    def _keep(self, kept: dict[int, KeptAnswer], revision: int, new: KeptAnswer) -> None:
        kept[revision] = new
        row = {"rater_id": self.rater.id, "name": self.name, "version": revision, "undone": new.is_undone}
        self.connection.execute(_KEEP, row | vars(new.answer) | (vars(new.origin) if new.origin else {}))

    def _store(self, item: Row, kept: dict[int, KeptAnswer], seconds: float | None, is_rating: bool) -> Receipt:
        """Bring the rating, the skip or flag, the lease and the log in line with the kept answers."""
        before = Standing.of(item)
        after, crossed = add_up(kept)
        if len(kept) > 1:
            self._run(answers.update().where(_OWN_ANSWERS).values(crossed=answers.c.version.in_(crossed)))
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
        if crossed:
            return Receipt("crossed", before, after, max(kept))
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


def crossings_of(sheet: AnswerSheet) -> list[dict[str, Any]]:
    """Each `crossing` that this sheet's rater has yet to settle."""
    names = dict.fromkeys(sheet.connection.scalars(_CROSSED, {"rater": sheet.rater.id}))
    return [crossing for name in names if (crossing := replace(sheet, name=name).crossing())]


def history_of(connection: sa.Connection, rater: int, seed: int | None, start: int) -> list[dict[str, Any]]:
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


def context_of(connection: sa.Connection, rater: int, seed: int | None, name: str) -> list[Surroundings]:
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
