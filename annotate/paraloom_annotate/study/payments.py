"""What each person has done, for paying them or giving them credit."""

import math
from collections import defaultdict
from dataclasses import dataclass, fields
from itertools import pairwise
from pathlib import Path

import sqlalchemy as sa

from paraloom_annotate.assignment.eligibility import cap_of, room_under_cap
from paraloom_annotate.raters.roster import accuracy_by_kind, count_by_rater
from paraloom_annotate.raters.staffing import has_failed_practice
from paraloom_annotate.study.consent import in_utc
from paraloom_core.settings import Settings
from paraloom_core.store.participants import COMPLETED, ERASED, PAUSED
from paraloom_core.store.queries import Row
from paraloom_core.store.schema import (
    control_items,
    participant_ids,
    raters,
    rating_log,
    ratings,
    rewrites,
    skips_and_flags,
)
from paraloom_core.tables.writing import write_table

_LONGEST_SECONDS = 120  # for one answer; beyond that the rater was probably away


@dataclass(frozen=True)
class Payment:
    rater: str
    participant_id: str | None
    status: str
    ratings: int  # counted or not: the work was done
    cap: int | None
    skips_and_flags: int
    rewrites: int
    active_minutes: float
    checks_right: int
    checks_answered: int
    practice_right: int
    practice_answered: int
    excluded: bool
    signed_up: str | None
    last_rating: str | None
    completion: str | None  # completed or ran out of pairs, even if they have withdrawn since


def payments_of(connection: sa.Connection, settings: Settings) -> list[Payment]:
    """Sum up the work of everyone but the simulated and the erased."""
    rated = count_by_rater(connection, ratings, sa.true())
    passed_over = count_by_rater(connection, skips_and_flags, sa.true())
    written = count_by_rater(connection, rewrites, rewrites.c.state == "written")
    accuracy, seconds = accuracy_by_kind(connection), _practice_seconds(connection)
    last = {}
    capped = sa.case((rating_log.c.seconds > _LONGEST_SECONDS, _LONGEST_SECONDS), else_=rating_log.c.seconds)
    timed = sa.select(rating_log.c.rater_id, sa.func.sum(capped), sa.func.max(rating_log.c.at))
    for id_, taken, at in connection.execute(timed.group_by(rating_log.c.rater_id)):
        seconds[id_] += taken or 0
        last[id_] = in_utc(at)
    people = sa.select(raters, participant_ids.c.participant_id).outerjoin(participant_ids)
    people = people.where(~raters.c.simulated, raters.c.stopped.is_distinct_from(ERASED)).order_by(raters.c.id)
    return [
        Payment(
            rater=rater.name,
            participant_id=rater.participant_id,
            status=_status(connection, rater, settings, rated[rater.id] + written[rater.id] > 0),
            ratings=rated[rater.id],
            cap=cap_of(rater, settings.rating),
            skips_and_flags=passed_over[rater.id],
            rewrites=written[rater.id],
            active_minutes=round(seconds[rater.id] / 60, 1),
            checks_right=accuracy[rater.id, "check"].right,
            checks_answered=accuracy[rater.id, "check"].asked,
            practice_right=accuracy[rater.id, "practice"].right,
            practice_answered=accuracy[rater.id, "practice"].asked,
            excluded=rater.excluded,
            signed_up=rater.signed_up_at and in_utc(rater.signed_up_at),
            last_rating=last.get(rater.id),
            completion=_completion(connection, rater, settings),
        )
        for rater in connection.execute(people).all()
    ]


def _status(connection: sa.Connection, rater: Row, settings: Settings, has_worked: bool) -> str:
    if rater.stopped not in (None, COMPLETED):
        return str(rater.stopped)
    if completion := _completion(connection, rater, settings):
        return completion
    if has_failed_practice(connection, rater, settings):
        return "failed practice"
    return "started" if has_worked else "not started"


def _completion(connection: sa.Connection, rater: Row, settings: Settings) -> str | None:
    """How the rater finished their part, if they did. One who was paused or resumed has not, or not yet again."""
    if rater.stopped == PAUSED:
        return None
    room = room_under_cap(connection, rater, settings.rating)
    if room == 0 or (rater.stopped and rater.has_completed):
        return "ran out of pairs" if 0 < room < math.inf else COMPLETED
    return None


def _practice_seconds(connection: sa.Connection) -> defaultdict[int, float]:
    """The time that each rater spent on practice, from one answer to the next, as the page does not time it."""
    answers = sa.select(control_items.c.rater_id, control_items.c.at).where(control_items.c.kind == "practice")
    seconds: defaultdict[int, float] = defaultdict(float)
    for earlier, later in pairwise(connection.execute(answers.order_by(control_items.c.rater_id, control_items.c.at))):
        if earlier.rater_id == later.rater_id:
            seconds[later.rater_id] += min(later.at - earlier.at, _LONGEST_SECONDS)
    return seconds


def write_payments(payments: list[Payment], path: Path) -> int:
    return write_table(path, [field.name for field in fields(Payment)], map(vars, payments))
