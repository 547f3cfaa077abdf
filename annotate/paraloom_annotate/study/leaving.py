"""The ways in which a rater's part ends without the owner: a pause, completion and withdrawal."""

from collections.abc import Mapping

import sqlalchemy as sa

from paraloom_annotate.assignment.control_items import JUDGES_RATER, reaches_share
from paraloom_annotate.assignment.eligibility import OPEN_TO_RATER, RATER, may_rate, parameters_for, room_under_cap
from paraloom_annotate.assignment.leasing import SILENT_FROM, silent_before
from paraloom_annotate.raters.roster import change_rater
from paraloom_annotate.rewriting.writing_tasks import has_free_task, rewrites_written
from paraloom_core.settings import RatingSettings, Settings
from paraloom_core.store.participants import COMPLETED, ERASED, PAUSED, TO_ERASE, WITHDRAWN
from paraloom_core.store.queries import Row, count
from paraloom_core.store.schema import control_items, leases, pairs, questionnaires, ratings, skips_and_flags
from paraloom_core.store.stored_policy import FINISHED, stored_policy

_CHECKS = sa.select(control_items.c.expected, control_items.c.score).where(
    control_items.c.rater_id == RATER,
    control_items.c.kind == "check",
    control_items.c.score.is_not(None),
    control_items.c.at > sa.bindparam("since"),
    JUDGES_RATER,
)
_LIVE_LEASES_OF_OTHERS = sa.select(sa.func.count()).where(
    leases.c.pair_id == pairs.c.id, leases.c.rater_id != RATER, sa.bindparam("silent") < SILENT_FROM
)
_A_FREE_PAIR = (
    sa.select(pairs.c.id)
    .where(OPEN_TO_RATER, _LIVE_LEASES_OF_OTHERS.scalar_subquery() < pairs.c.needed)
    .order_by(pairs.c.place.desc())
    .limit(1)
)


def pause_if_failing(connection: sa.Connection, rater: Row, settings: Settings) -> str | None:
    """Pause a rater who fails too many checks, and then return PAUSED. Only checks since any resuming count."""
    if not settings.study.pause_below:
        return None
    checks = connection.execute(_CHECKS, {"rater": rater.id, "since": rater.stopped_at or 0}).all()
    if len(checks) < settings.study.pause_after:
        return None
    policy = stored_policy(connection)
    right = sum(score in policy.right_scores(expected) for expected, score in checks)
    if reaches_share(right, len(checks), settings.study.pause_below):
        return None
    change_rater(connection, rater.id, {"stopped": PAUSED}, settings.rating)
    return PAUSED


def has_free_pair(connection: sa.Connection, asker: Mapping[str, int], settings: RatingSettings, now: float) -> bool:
    """Whether a pair has a slot that no live lease fills, for the rater whose `parameters_for` are `asker`."""
    return connection.scalar(_A_FREE_PAIR, {**asker, "silent": silent_before(settings, now)}) is not None


def has_earned_completion(connection: sa.Connection, rater: Row, settings: RatingSettings, now: float) -> bool:
    """Whether a rater who signed up has reached their cap, or run out of work without skipping most of it."""
    if rater.signed_up_at is None or rater.stopped or not may_rate(connection, rater):
        return False
    if room_under_cap(connection, rater, settings) == 0:
        return True
    asker = parameters_for(rater, settings)
    has_work = has_free_pair(connection, asker, settings, now) or has_free_task(connection, rater.id, settings, now)
    if rater.excluded or has_work:
        return False
    own = (skips_and_flags.c.rater_id == rater.id, ~FINISHED, ~pairs.c.set_aside)
    passed_over = count(connection, skips_and_flags.join(pairs), *own)
    written = rewrites_written(connection, rater.id)
    return passed_over <= count(connection, ratings, ratings.c.rater_id == rater.id) + written


def complete(connection: sa.Connection, rater: Row, settings: RatingSettings, now: float) -> bool:
    """End a rater's part if they have earned that, and say whether.

    They get no more work, as nobody would pay for it.
    """
    if is_earned := has_earned_completion(connection, rater, settings, now):
        change_rater(connection, rater.id, {"stopped": COMPLETED, "has_completed": True}, settings)
    return is_earned


def withdraw(connection: sa.Connection, rater: Row, with_ratings: bool, settings: RatingSettings) -> None:
    """Take a rater out of the study. Ratings that are taken back stop counting at once.

    Erasing is left to the owner, who may have to pay first.
    """
    if rater.stopped in (TO_ERASE, ERASED):
        return
    if with_ratings:
        connection.execute(questionnaires.delete().where(questionnaires.c.rater_id == rater.id))
        change_rater(connection, rater.id, {"stopped": TO_ERASE, "excluded": True}, settings)
    elif rater.stopped != WITHDRAWN:
        change_rater(connection, rater.id, {"stopped": WITHDRAWN}, settings)
