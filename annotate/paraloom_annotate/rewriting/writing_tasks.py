"""Who rewrites what. A task is a sentence and a kind, and has a slot for each rewrite that the owner wants.

A rewrite that is not dropped fills a slot, and so does a lease. One that comes after its lease has ended is still
taken: it makes one pair more.
"""

import math
from collections import defaultdict
from dataclasses import dataclass

import regex
import sqlalchemy as sa

from paraloom_annotate.assignment.eligibility import IS_ACTIVE, may_rate
from paraloom_annotate.assignment.leasing import offline_before, silent_before
from paraloom_core import limits
from paraloom_core.settings import RatingSettings
from paraloom_core.store.pair_queue import NOT_DROPPED
from paraloom_core.store.queries import Row, count, insert_new
from paraloom_core.store.schema import pairs, raters, ratings, rewrites, writing_tasks
from paraloom_core.store.stored_policy import FINISHED, stored_policy
from paraloom_core.text.normalizing import fingerprint
from paraloom_core.text.words import Tokenizer

KINDS = {"same": 1, "changed": 0}  # with the label that each aims at

_OF_TASK = rewrites.c.task_id == writing_tasks.c.id
_WRITTEN = sa.select(sa.func.count()).select_from(rewrites.join(pairs)).where(_OF_TASK, NOT_DROPPED)
MISSING = writing_tasks.c.wanted - _WRITTEN.correlate(writing_tasks).scalar_subquery()

_IS_OPEN = rewrites.c.state == "open"
_NOT_WORDING = regex.compile(r"[\p{P}\p{Z}\p{C}\p{Sk}\p{So}\p{Variation_Selector}]+")


def wording_key(text: str, tokenizer: Tokenizer) -> int | None:
    """A key that is equal for texts that differ only in case, punctuation, emoji or spacing. None with no word."""
    wording = _NOT_WORDING.sub("", tokenizer.fold(text))
    return fingerprint(wording) if any(map(str.isalnum, wording)) else None


def is_writing_open(connection: sa.Connection) -> bool:
    """Whether any rewrite is still wanted."""
    return _any_task(connection, MISSING > 0)


def has_tasks_for(connection: sa.Connection, rater: Row) -> bool:
    """Whether a task is left that this rater could do, though others may hold it just now."""
    return not rater.excluded and _any_task(connection, _open_to(rater.id))


def has_free_task(connection: sa.Connection, rater: int, settings: RatingSettings, now: float) -> bool:
    """Whether `lease_tasks` would give this rater a task: one is left for them that no other's live lease fills."""
    return bool(_free_tasks(connection, rater, silent_before(settings, now), set()))


def takes_part(connection: sa.Connection, rater: int) -> bool:
    """Whether the writing page has anything for the rater, to do or to look back on."""
    return (
        _any_task(connection, writing_tasks.c.wanted > 0)
        or count(connection, rewrites, rewrites.c.rater_id == rater) > 0
    )


def rewrites_written(connection: sa.Connection, rater: int) -> int:
    return count(connection, rewrites, rewrites.c.rater_id == rater, rewrites.c.state == "written")


def lease_tasks(connection: sa.Connection, rater: Row, settings: RatingSettings, now: float) -> list[int]:
    """Renew the writer's leases, add to them, and return their tasks."""
    if rater.excluded or not may_rate(connection, rater):
        return []
    stale = silent_before(settings, now)
    own = (rewrites.c.rater_id == rater.id) & _IS_OPEN
    live = sa.select(rewrites.c.task_id).join(writing_tasks).where(own, rewrites.c.at > stale, MISSING > 0)
    held = set(connection.scalars(live))
    if len(held) <= limits.TASKS_OFFLINE // 2:
        # A silent page may be writing offline, so its tasks go to others only when those have nothing else.
        free = _free_tasks(connection, rater.id, offline_before(now), held)
        if not (free or held):
            free = _free_tasks(connection, rater.id, stale, held)
        taken = free[: max(_share(connection) - len(held), 0)] if free else []
        lease = {"rater_id": rater.id, "state": "open", "at": now}
        insert_new(connection, rewrites, [lease | {"task_id": task} for task in taken])
        held.update(taken)
    connection.execute(rewrites.update().where(own, rewrites.c.task_id.in_(held)).values(at=now))
    return sorted(held)


def writers_lacking(connection: sa.Connection, writers: list[int]) -> int:
    """How many more people it takes to fill every task, given that these may write."""
    done = sa.select(sa.func.count()).where(_OF_TASK, ~_IS_OPEN, rewrites.c.rater_id.in_(writers)).scalar_subquery()
    worst = connection.scalar(sa.select(sa.func.max(MISSING + done)).select_from(writing_tasks).where(MISSING > 0))
    return max((worst or 0) - len(writers), 0)


def _open_to(rater: int) -> sa.ColumnElement[bool]:
    return ~sa.exists().where(_OF_TASK, rewrites.c.rater_id == rater, ~_IS_OPEN) & (MISSING > 0)


def _any_task(connection: sa.Connection, which: sa.ColumnElement[bool]) -> bool:
    latest_first = sa.select(writing_tasks.c.id).where(which).order_by(writing_tasks.c.id.desc())
    return connection.scalar(latest_first.limit(1)) is not None


def _free_tasks(connection: sa.Connection, rater: int, stale: float, held: set[int]) -> list[int]:
    """Find further tasks with a slot that no lease since `stale` fills."""
    leased = sa.select(sa.func.count()).join_from(rewrites, raters)
    leased = leased.where(_OF_TASK, _IS_OPEN, rewrites.c.at > stale, raters.c.id != rater, IS_ACTIVE)
    query = sa.select(writing_tasks.c.id).where(
        _open_to(rater), leased.scalar_subquery() < MISSING, writing_tasks.c.id.not_in(held)
    )
    return list(connection.scalars(query.order_by(writing_tasks.c.id).limit(limits.TASKS_OFFLINE)))


def _share(connection: sa.Connection) -> int:
    """The most tasks that a page may hold: its part of what is left, so that the first to come does not take it all."""
    writers = max(count(connection, raters, IS_ACTIVE), 1)
    last = sa.select(MISSING.label("missing")).select_from(writing_tasks).where(MISSING > 0)
    left = last.order_by(writing_tasks.c.id.desc()).limit(limits.TASKS_OFFLINE * writers).subquery()
    missing = connection.scalar(sa.select(sa.func.sum(left.c.missing))) or 0
    return min(math.ceil(missing / writers), limits.TASKS_OFFLINE)


@dataclass
class Tally:
    """What became of the rewrites of one kind, or of one writer."""

    written: int = 0  # and not dropped
    finished: int = 0  # of those, the ones that need no more ratings
    as_asked: int = 0  # of those, the ones whose label is the one that their kind aims at
    skipped: int = 0


@dataclass(frozen=True)
class Writing:
    """How the writing goes, for the owner."""

    sentences: int
    missing: dict[str, int]  # rewrites that are still wanted, by kind
    kinds: dict[str, Tally]
    writers: dict[str, Tally]


def writing_of(connection: sa.Connection) -> Writing | None:
    """Sum up the writing so far. None if the owner has asked for no rewrites."""
    sentences = connection.scalar(sa.select(sa.func.count(writing_tasks.c.key.distinct())))
    if not sentences:
        return None
    short = sa.select(writing_tasks.c.kind, sa.func.sum(MISSING)).where(MISSING > 0).group_by(writing_tasks.c.kind)
    missing = dict.fromkeys(KINDS, 0) | {kind: int(size) for kind, size in connection.execute(short)}

    scores = defaultdict(list)
    given = sa.select(pairs.c.id, ratings.c.score).join(ratings).where(pairs.c.author_id.is_not(None), FINISHED)
    for pair, score in connection.execute(given.where(ratings.c.counted)):
        scores[pair].append(score)
    policy = stored_policy(connection)
    kinds = {kind: Tally() for kind in KINDS}
    writers: dict[str, Tally] = {}
    query = sa.select(writing_tasks.c.kind, raters.c.name, rewrites.c.pair_id, pairs.c.decision)
    query = query.select_from(rewrites.join(writing_tasks).join(raters).outerjoin(pairs))
    query = query.where(rewrites.c.state != "open", NOT_DROPPED).order_by(raters.c.id)
    for kind, writer, pair, decision in connection.execute(query):
        is_as_asked = pair in scores and policy.labels(scores[pair], decision).label == KINDS[kind]
        for tally in (kinds[kind], writers.setdefault(writer, Tally())):
            tally.written += pair is not None
            tally.skipped += pair is None
            tally.finished += pair in scores
            tally.as_asked += is_as_asked
    return Writing(sentences, missing, kinds, writers)
