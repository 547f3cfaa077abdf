"""Storing what a rater does with a pair: a score, a skip, a flag or an undo. Each is safe to repeat."""

from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from paraloom_annotate.adjudication import review_flags
from paraloom_annotate.assignment import Row, is_theirs, state_of
from paraloom_annotate.seats import after_votes, recount, release
from paraloom_core.settings import RatingSettings
from paraloom_core.store.queries import insert_new, upsert
from paraloom_core.store.schema import holds, pairs, passes, probes, rating_log, ratings

Outcome = Literal["stored", "not needed", "unknown pair"]
FLAGS = ("broken", "language", "other")

_RATER, _NAME = sa.bindparam("rater", type_=sa.Integer), sa.bindparam("called", type_=sa.Text)
_STANDING = (
    sa.select(pairs.c.id, pairs.c.rated, pairs.c.spared, ratings.c.score, ratings.c.counted, passes.c.reason)
    .outerjoin(ratings, (ratings.c.pair_id == pairs.c.id) & (ratings.c.rater_id == _RATER))
    .outerjoin(passes, (passes.c.pair_id == pairs.c.id) & (passes.c.rater_id == _RATER))
    .where(pairs.c.name == _NAME)
)
_PROBE = sa.and_(probes.c.rater_id == _RATER, probes.c.name == _NAME, probes.c.kind != "practice")
_END_HOLD = holds.delete().where(holds.c.rater_id == _RATER, holds.c.name == _NAME).returning(holds.c.since)
_COUNT = pairs.update().where(pairs.c.name == _NAME).values(rated=pairs.c.rated + sa.bindparam("more"))
_RATE, _LOG = ratings.insert(), rating_log.insert()


@dataclass(frozen=True)
class Answer:
    """One rater's answer about one pair, inside a write transaction."""

    connection: sa.Connection
    settings: RatingSettings
    rater: int
    name: str
    now: float

    def rate(self, score: int, seconds: float | None) -> Outcome:
        since = self._run(_END_HOLD).scalar()
        if seconds is None and since is not None and since <= self.now:
            seconds = self.now - since
        if not (pair := self._run(_STANDING).first()):
            return self._change_probe(seconds, score=score)
        if pair.score is None:
            counted = self._add_rating(pair, score)
        else:
            counted = pair.counted
            self.connection.execute(ratings.update().where(*self._own(ratings, pair)).values(score=score))
        after_votes(self.connection, [pair.id], self.settings.raters)
        if since is not None and not counted:
            recount(self.connection, [pair.id], self.settings.raters)  # the seat that was held is free again
        if pair.reason == "skip":
            self.connection.execute(passes.delete().where(*self._own(passes, pair)))
        if pair.score != score:
            self._log(score, "app", seconds)
        return "stored" if counted else "not needed"

    def pass_over(self, reason: str, comment: str) -> Outcome:
        """Skip or flag the pair. Its seat goes to someone else."""
        release(self.connection, (holds.c.rater_id == self.rater) & (holds.c.name == self.name), self.settings.raters)
        if not (pair := self._run(_STANDING).first()):
            return self._change_probe(None, reason=reason, comment=comment)
        if reason in FLAGS or (pair.score is None and pair.reason is None):
            facts = {"reason": reason, "comment": comment, "open_flag": reason in FLAGS, "at": self.now}
            upsert(self.connection, passes, [{"pair_id": pair.id, "rater_id": self.rater, **facts}])
            review_flags(self.connection, pair.id, self.settings.raters)
        return "stored"

    def undo_rating(self) -> Outcome:
        """The log keeps the score."""
        if not (pair := self._run(_STANDING).first()):
            return self._undo_probe(score=None)
        if pair.score is not None:
            self.connection.execute(ratings.delete().where(*self._own(ratings, pair)))
            self.connection.execute(_COUNT, {"called": self.name, "more": -int(pair.counted)})
            self._log(None, "app", None)
            self._hold_again(pair.id, unless=pair.reason is not None)
            after_votes(self.connection, [pair.id], self.settings.raters)
        return "stored"

    def undo_pass(self) -> Outcome:
        if not (pair := self._run(_STANDING).first()):
            return self._undo_probe(reason=None, comment=None)
        if pair.reason:
            self.connection.execute(passes.delete().where(*self._own(passes, pair)))
            review_flags(self.connection, pair.id, self.settings.raters)
            self._hold_again(pair.id, unless=pair.score is not None)
        return "stored"

    def _undo_probe(self, **values: None) -> Outcome:
        if (outcome := self._change_probe(None, **values)) == "stored":
            self._hold_again(None, unless=self._run(sa.select(probes.c.score).where(_PROBE)).scalar() is not None)
        return outcome

    def _hold_again(self, pair_id: int | None, unless: bool) -> None:
        """It goes before whatever else the rater holds. A seat that they cannot take again goes to others."""
        if unless or state_of(self.connection, self.rater).excluded:
            recount(self.connection, [pair_id] if pair_id else [], self.settings.raters)
            return
        first = self.connection.scalar(sa.select(sa.func.min(holds.c.turn)).where(holds.c.rater_id == self.rater))
        hold = {"rater_id": self.rater, "name": self.name, "pair_id": pair_id, "since": self.now}
        insert_new(self.connection, holds, [hold | {"turn": (first or 0) - 1}])

    def _add_rating(self, pair: Row, score: int) -> bool:
        rater = state_of(self.connection, self.rater)
        has_claim = is_theirs(self.connection, rater, pair.id, self.settings)
        # Work that is done beats a hold: its holder may never come back.
        counted = bool(has_claim and not rater.excluded and pair.rated + pair.spared < self.settings.raters)
        row = {"pair_id": pair.id, "rater_id": self.rater, "score": score, "counted": counted, "at": self.now}
        self.connection.execute(_RATE, row | {"claim": "in turn" if has_claim else "none"})
        if counted:
            self.connection.execute(_COUNT, {"called": self.name, "more": 1})
        return counted

    def _change_probe(self, seconds: float | None, **values: Any) -> Outcome:
        if not (probe := self._run(sa.select(probes).where(_PROBE)).first()):
            return "unknown pair"
        self._run(probes.update().where(_PROBE).values(**values, at=probe.at or self.now))
        if values.get("score", probe.score) != probe.score:
            self._log(values["score"], probe.kind, seconds)
        return "stored"

    def _log(self, score: int | None, source: str, seconds: float | None) -> None:
        row = {"name": self.name, "rater_id": self.rater, "score": score, "source": source}
        self.connection.execute(_LOG, row | {"at": self.now, "seconds": seconds})

    def _own(self, table: sa.Table, pair: Row) -> tuple[sa.ColumnElement[bool], ...]:
        return table.c.pair_id == pair.id, table.c.rater_id == self.rater

    def _run(self, statement: sa.Executable) -> sa.CursorResult[*tuple[Any, ...]]:
        return self.connection.execute(statement, {"rater": self.rater, "called": self.name})
