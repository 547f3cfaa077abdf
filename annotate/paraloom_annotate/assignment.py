"""Who rates what: each pair gets the set number of ratings, from different people.

A pair on a rater's screen is held for them, and counts as one of its ratings until the hold runs out.
Every decision is made inside the one write transaction, so raters who start together cannot overfill a pair.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from paraloom_core.settings import RatingSettings
from paraloom_core.store.database import Store
from paraloom_core.store.queries import count
from paraloom_core.store.schema import holds, links, pairs, rating_log, ratings

Outcome = Literal["counted", "not needed", "unknown pair"]

_RATER, _PAIR = sa.bindparam("rater", type_=sa.Integer), sa.bindparam("pair", type_=sa.Integer)
_HELD_BY_OTHERS = (
    sa.select(sa.func.count())
    .where(holds.c.pair_id == pairs.c.id, holds.c.rater_id != _RATER, holds.c.since > sa.bindparam("stale"))
    .scalar_subquery()
)
_UNRATED_BY_RATER = ~sa.exists().where(ratings.c.pair_id == pairs.c.id, ratings.c.rater_id == _RATER)
_HAS_ROOM = pairs.c.rated + _HELD_BY_OTHERS < sa.bindparam("wanted")
_OFFER = sa.select(pairs.c.id, pairs.c.name, pairs.c.sentence1, pairs.c.sentence2).where(_UNRATED_BY_RATER, _HAS_ROOM)
_OWN_HOLD = _OFFER.where(pairs.c.id == sa.select(holds.c.pair_id).where(holds.c.rater_id == _RATER).scalar_subquery())
# Pairs nearest to complete come first, so that a campaign cut short still leaves finished pairs.
_FREE = _OFFER.where(pairs.c.rated < sa.bindparam("wanted")).order_by(pairs.c.rated.desc(), pairs.c.id).limit(1)
_AWAITED = (
    sa.select(holds.c.pair_id).join(pairs).where(pairs.c.rated < sa.bindparam("wanted"), _UNRATED_BY_RATER).limit(1)
)
_LEFT = sa.select(sa.func.count(pairs.c.id)).where(pairs.c.rated < sa.bindparam("wanted"), _UNRATED_BY_RATER)
_RELEASE = holds.delete().where(holds.c.rater_id == _RATER)
_RELEASE_PAIR = _RELEASE.where(holds.c.pair_id == _PAIR).returning(holds.c.since)
_OWN_RATING = (ratings.c.pair_id == _PAIR, ratings.c.rater_id == _RATER)
_STANDING = (
    sa.select(pairs.c.id, pairs.c.rated, ratings.c.score, ratings.c.counted)
    .outerjoin(ratings, (ratings.c.pair_id == pairs.c.id) & (ratings.c.rater_id == _RATER))
    .where(pairs.c.name == sa.bindparam("name"))
)
_COUNT_RATING = pairs.update().where(pairs.c.id == _PAIR).values(rated=pairs.c.rated + 1)


@dataclass(frozen=True)
class Offer:
    pair: dict[str, str] | None
    waiting: bool = False  # no pair is free, but one that another rater holds may come back


class Desk:
    def __init__(self, store: Store, settings: RatingSettings, clock: Callable[[], float] = time.time) -> None:
        self._store, self._settings, self._clock = store, settings, clock

    def next_for(self, rater: int) -> Offer:
        with self._store.writing() as connection:
            return self._offer(connection, rater)

    def rate(self, rater: int, pair: str, score: int) -> tuple[Outcome, Offer]:
        """Store the score and hold the next pair. Sending it again changes nothing; another score revises it."""
        with self._store.writing() as connection:
            return self._record(connection, rater, pair, score), self._offer(connection, rater)

    def progress_of(self, rater: int) -> tuple[int, int]:
        """The pairs that the rater has done, and their share if all who were invited do alike."""
        with self._store.reading() as connection:
            done, total = count(connection, ratings, ratings.c.rater_id == rater), count(connection, pairs)
            invited = connection.execute(sa.select(sa.func.count(links.c.rater_id.distinct()))).scalar_one()
            wanted = self._settings.raters
            left = connection.execute(_LEFT, {"rater": rater, "wanted": wanted}).scalar_one()
        return done, min(done + left, max(done, math.ceil(total * wanted / max(invited, 1))))

    def _record(self, connection: sa.Connection, rater: int, pair: str, score: int) -> Outcome:
        standing = connection.execute(_STANDING, {"rater": rater, "name": pair}).first()
        if standing is None:
            return "unknown pair"
        keys, now = {"rater": rater, "pair": standing.id}, self._clock()
        row = {"pair_id": standing.id, "rater_id": rater, "score": score}
        since = connection.scalar(_RELEASE_PAIR, keys)
        # Work that is done beats a hold: its holder may never come back.
        counted = standing.counted if standing.score is not None else standing.rated < self._settings.raters
        if standing.score is None:
            connection.execute(ratings.insert(), row | {"counted": counted})
            if counted:
                connection.execute(_COUNT_RATING, keys)
        elif standing.score != score:
            connection.execute(ratings.update().where(*_OWN_RATING).values(score=score), keys)
        if standing.score != score:
            connection.execute(
                rating_log.insert(), row | {"source": "app", "at": now, "seconds": since and now - since}
            )
        return "counted" if counted else "not needed"

    def _offer(self, connection: sa.Connection, rater: int) -> Offer:
        now = self._clock()
        asking = {
            "rater": rater,
            "wanted": self._settings.raters,
            "stale": now - 60 * self._settings.hold_minutes,
        }
        pair = connection.execute(_OWN_HOLD, asking).first() or connection.execute(_FREE, asking).first()
        connection.execute(_RELEASE, asking)
        if pair is None:
            return Offer(None, waiting=connection.scalar(_AWAITED, asking) is not None)
        connection.execute(holds.insert(), {"rater_id": rater, "pair_id": pair.id, "since": now})
        return Offer({"id": pair.name, "sentence1": pair.sentence1, "sentence2": pair.sentence2})
