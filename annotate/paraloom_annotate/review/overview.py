"""How the campaign goes, for the owner: its figures at a glance, its agreement in full, and its pace."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import count, takewhile
from typing import TYPE_CHECKING

import numpy as np
import sqlalchemy as sa

from paraloom_annotate.raters.roster import RaterReport, rater_reports
from paraloom_annotate.review.decisions import waiting_cases
from paraloom_core.progress import Progress
from paraloom_core.settings import RatingSettings
from paraloom_core.store.arrays import Integers, pairs_by_scores, read_columns
from paraloom_core.store.pair_queue import NOT_DROPPED, rated_pairs, simulation_notes, stored_answers
from paraloom_core.store.schema import control_items, pairs, raters, rating_log, ratings, skips_and_flags
from paraloom_core.store.stored_policy import FINISHED, is_sampling, stored_policy
from paraloom_core.workspace import Workspace

if TYPE_CHECKING:
    from paraloom_agreement.measure import Agreement
    from paraloom_agreement.raters import RaterRecords

_UNITS = {"hour": timedelta(hours=1), "day": timedelta(days=1), "week": timedelta(weeks=1)}
_MOST_PERIODS = 62
_RECENT_SECONDS = 7 * 86_400
_FEWEST_FOR_A_PACE = 20


@dataclass(frozen=True)
class Overview:
    raters: list[RaterReport]
    agreement: dict[str, float | None] | None  # none until a pair has two ratings
    is_sampling: bool  # agreement is measured on the sample that is rated in full
    waiting: int  # pairs that wait for the owner's decision


def overview_of(connection: sa.Connection, settings: RatingSettings) -> Overview:
    """Gather the figures that are quick enough to work out on every visit."""
    sampling = is_sampling(connection)
    return Overview(
        raters=rater_reports(connection, settings),
        agreement=_headline_agreement(connection, sampling),
        is_sampling=sampling,
        waiting=len(waiting_cases(connection)),
    )


def _headline_agreement(connection: sa.Connection, sampling: bool) -> dict[str, float | None] | None:
    from paraloom_agreement.estimates import headline_figures

    found = pairs_by_scores(connection, NOT_DROPPED, pairs.c.in_sample if sampling else sa.true())
    policy = stored_policy(connection)
    patterns = [[*map(scores.count, policy.scale.scores), len(ids)] for scores, ids in found.items()]
    return headline_figures(patterns, policy.yes_from, policy.scale)


def project_agreement(workspace: Workspace, progress: Progress) -> "Agreement":
    """Measure the raters' agreement. Where pairs stop early, it is measured on the sample that is rated in full."""
    from paraloom_agreement.measure import measure_agreement

    settings = workspace.settings
    with workspace.store.reading() as connection:
        rated, notes = rated_pairs(connection, pairs.c.rated > 0), simulation_notes(connection)
        policy = stored_policy(connection)
        answers = stored_answers(connection, policy.questions)
        records = _records(connection, settings.rating)
        if is_sampling(connection):
            sample = set(connection.scalars(sa.select(pairs.c.name).where(pairs.c.in_sample)))
            rated = [replace(pair, in_sample=pair.id in sample) for pair in rated]
    measured = measure_agreement(
        rated, policy.yes_from, settings.seed, policy.scale, records, progress, policy.questions, answers
    )
    return replace(measured, notes=notes + measured.notes)


def _records(connection: sa.Connection, settings: RatingSettings) -> "RaterRecords":
    """Gather what only the store knows of each rater: their times, their repeats and their panel."""
    from paraloom_agreement.raters import RaterRecords

    everyone = connection.execute(sa.select(raters)).all()
    seconds, repeats = defaultdict(list), defaultdict(list)
    timed = sa.select(rating_log.c.rater_id, rating_log.c.seconds).where(rating_log.c.seconds.is_not(None))
    for rater, taken in connection.execute(timed):
        seconds[rater].append(taken)
    again = sa.select(raters.c.name, control_items.c.expected, control_items.c.score).join_from(control_items, raters)
    again = again.where(control_items.c.kind == "repeat", control_items.c.score.is_not(None))
    for name, first, second in connection.execute(again):
        repeats[name].append((first, second))
    panels = {rater.name: rater.panel for rater in everyone if rater.panel and settings.panels > 1}
    return RaterRecords({rater.name: seconds[rater.id] for rater in everyone}, repeats, panels)


@dataclass(frozen=True)
class Period:
    start: datetime  # in this computer's time zone
    ratings: int


@dataclass(frozen=True)
class Pace:
    """How fast counted ratings are given in the app. Imported ones have only the time of import, and are left out."""

    unit: str  # hour, day or week
    periods: list[Period]  # from the first rating on, or the latest of those
    recent: int  # ratings in the last `seconds`, by those who have pairs left
    seconds: float  # a week, or the time since the first rating if that is shorter

    def seconds_for(self, needed: int) -> float | None:
        """How long these ratings will take at the recent pace. None while there is too little to go by."""
        return needed * self.seconds / self.recent if self.recent >= _FEWEST_FOR_A_PACE else None


def pace_of(connection: sa.Connection, now: float, is_finished: bool) -> Pace | None:
    """Count the ratings over time, up to now or a finished campaign's last. None before the first rating."""
    whole_seconds = sa.cast(ratings.c.at, sa.BigInteger)
    given = sa.select(whole_seconds, ratings.c.rater_id).where(ratings.c.counted, ratings.c.claim == "in turn")
    times, by = read_columns(connection, given)
    if not len(times):
        return None
    first, last = float(times.min()), float(times.max())
    end = last if is_finished else max(now, last)
    unit, periods = _periods(times, datetime.fromtimestamp(first), datetime.fromtimestamp(end))
    seconds = min(max(now - first, 1), _RECENT_SECONDS)
    is_recent = (times >= now - _RECENT_SECONDS) & ~np.isin(by, _raters_who_are_through(connection))
    return Pace(unit, periods, int(is_recent.sum()), seconds)


def _raters_who_are_through(connection: sa.Connection) -> list[int]:
    """The raters who have answered every open pair, and whose pace thus says nothing of what remains."""
    open_pairs = sa.select(pairs.c.id).where(~FINISHED, ~pairs.c.set_aside)
    answered = sa.union(
        *(
            sa.select(table.c.rater_id, table.c.pair_id).where(table.c.pair_id.in_(open_pairs))
            for table in (ratings, skips_and_flags)
        )
    ).subquery()
    size = connection.scalar(open_pairs.with_only_columns(sa.func.count()))
    through = sa.select(answered.c.rater_id).group_by(answered.c.rater_id).having(sa.func.count() == size)
    return list(connection.scalars(through))


def _periods(times: Integers, first: datetime, last: datetime) -> tuple[str, list[Period]]:
    """Count ratings by hour, day or week, whichever is the shortest that fits the chart."""
    unit = next((unit for unit, step in _UNITS.items() if last - first < step * (_MOST_PERIODS - 1)), "week")
    step, start = _UNITS[unit], first.replace(minute=0, second=0, microsecond=0)
    if unit != "hour":
        start = start.replace(hour=0) - timedelta(days=start.weekday() if unit == "week" else 0)
    every_start = (start + number * step for number in count())
    starts = list(takewhile(lambda each: each <= last, every_start))[-_MOST_PERIODS:]
    sizes, _ = np.histogram(times, [*(each.timestamp() for each in starts), np.inf])
    return unit, [Period(*each) for each in zip(starts, sizes.tolist(), strict=True)]
