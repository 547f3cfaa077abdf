"""The raters as the owner sees them: how each is doing, and what can be changed."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import sqlalchemy as sa

from paraloom_agreement.coefficients import rater_biases
from paraloom_annotate.assignment.control_items import JUDGES_RATER, is_right
from paraloom_annotate.assignment.eligibility import cap_of, fill_panels, reconsider, state_of
from paraloom_annotate.assignment.slots import end_leases, keep_counted, refill
from paraloom_annotate.raters.invitations import checked_name, holder_of_id
from paraloom_annotate.review.decisions import review_flags
from paraloom_annotate.rewriting.sending import drop_rewrites, restore_rewrites
from paraloom_core import limits
from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.remedies import Run, SettingName
from paraloom_core.settings import RatingSettings
from paraloom_core.store.arrays import Integers, median_seconds, read_columns
from paraloom_core.store.pair_queue import known_raters
from paraloom_core.store.participants import ERASED, PAUSED, TO_ERASE, WITHDRAWN
from paraloom_core.store.queries import Row, insert_new
from paraloom_core.store.schema import (
    LeaseKind,
    control_items,
    former_names,
    leases,
    links,
    raters,
    ratings,
    skips_and_flags,
)
from paraloom_core.store.stored_policy import stored_policy
from paraloom_core.text.normalizing import clean_line, name_key


@dataclass(frozen=True)
class Accuracy:
    right: int  # by the policy's right_scores
    asked: int


@dataclass(frozen=True)
class RaterReport:
    name: str
    has_link: bool
    excluded: bool
    admitted: bool
    panel: int | None
    cap: int | None
    ratings: int
    not_counted: int
    skipped: int
    flagged: int
    seconds: float | None  # the median for a pair
    bias: float | None  # their score less the others' mean, on average
    practice: Accuracy
    checks: Accuracy
    repeats: Accuracy
    stopped: str | None = None  # why they get no work: paused, completed, withdrawn, to erase or erased


def change_raters(
    connection: sa.Connection,
    names: Sequence[str],
    settings: RatingSettings,
    *,
    revoke: bool = False,
    excluded: bool | None = None,
    admit: bool = False,
    cap: int | None = None,
    panel: int | None = None,
    rename: str | None = None,
    paused: bool | None = None,
) -> None:
    """Check the owner's changes, and make them for each named rater. None leaves a thing as it is."""
    check_cap(cap)
    if panel is not None and not 1 <= panel <= settings.panels:
        raise ParaloomError(f"There is no panel {panel}: ", SettingName("rating.panels"), f" is {settings.panels}.")
    if rename is not None and len(names) != 1:
        raise ParaloomError("Rename one rater at a time.")
    asked = {"excluded": excluded, "admitted": admit or None, "cap": cap, "panel": panel}
    changes = {key: value for key, value in asked.items() if value is not None}
    for name in names:
        rater = rater_named(connection, name)
        if rater.stopped == TO_ERASE and False in (excluded, paused):
            raise ParaloomError(f"{quoted(rater.name)} has withdrawn with their ratings, which cannot be undone.")
        if rater.stopped == ERASED and (rename is not None or paused is not None):
            raise ParaloomError(f"{quoted(rater.name)} has been erased, which cannot be undone.")
        if rename is not None:
            _rename(connection, rater.id, checked_name(rename))
        own_changes = changes | _pausing(rater, paused)
        if own_changes or revoke:
            change_rater(connection, rater.id, own_changes, settings, revoke)


def check_cap(cap: int | None) -> None:
    if cap is not None and not 0 <= cap <= limits.CAP:
        raise ParaloomError("A cap is a number of pairs, or 0 for none.")


def _pausing(rater: Row, paused: bool | None) -> dict[str, object]:
    """The columns that pause or resume a rater. Someone who comes back after withdrawing must consent again."""
    if paused and not rater.stopped:
        return {"stopped": PAUSED}
    if paused is False and rater.stopped:
        return {"stopped": None, "consent": None if rater.stopped == WITHDRAWN else rater.consent}
    return {}


def rater_named(connection: sa.Connection, name: str) -> Row:
    """Find a rater by their name or a former one, or else by their participant id."""
    if rater := known_raters(connection).get(name_key(clean_line(name))) or holder_of_id(connection, name):
        return state_of(connection, rater)
    raise ParaloomError(f"No rater is named {quoted(name)}. To see them, ", Run("raters"))


def unused_name(connection: sa.Connection, word: str, number: int) -> str:
    """The first name such as participant-7, from this number on, that no rater has or had."""
    known = known_raters(connection)
    names = (f"{word}-{each}" for each in count(number))
    return next(name for name in names if name not in known)


def _rename(connection: sa.Connection, rater: int, name: str) -> None:
    """Rename a rater. The old name stays theirs, since a file of ratings may still come back under it."""
    holder = known_raters(connection).get(name_key(name), rater)
    if holder != rater:
        other = state_of(connection, holder).name
        whose = "another rater's name" if name_key(other) == name_key(name) else f"a former name of {quoted(other)}"
        raise ParaloomError(f"{quoted(name)} is {whose}. Choose another.")
    insert_new(connection, former_names, [{"name": state_of(connection, rater).name, "rater_id": rater}])
    connection.execute(raters.update().where(raters.c.id == rater).values(name=name))


def change_rater(
    connection: sa.Connection, rater: int, changes: Mapping[str, object], settings: RatingSettings, revoke: bool = False
) -> None:
    """Set these columns, and open or fill the slots that depend on them."""
    if "stopped" in changes:
        changes = {**changes, "stopped_at": time.time()}
    excluded = changes.get("excluded")
    own = sa.select(ratings.c.pair_id).where(ratings.c.rater_id == rater)
    rated = [] if excluded is None else connection.scalars(own).all()
    keep_counted(connection, rated)
    if excluded not in (None, state_of(connection, rater).excluded):
        change_rewrites = drop_rewrites if excluded else restore_rewrites
        change_rewrites(connection, rater)
    connection.execute(raters.update().where(raters.c.id == rater).values(**changes, reached=None))
    if revoke:
        connection.execute(links.delete().where(links.c.rater_id == rater))
    # What is out in a workbook stays theirs, unless they are to stop.
    must_stop = revoke or excluded or changes.get("stopped")
    ended = sa.true() if must_stop else leases.c.kind != LeaseKind.WORKBOOK
    end_leases(connection, (leases.c.rater_id == rater) & ended)
    fill_panels(connection, settings.panels)
    reconsider(connection, settings)
    if excluded is not None:
        refill(connection, rated, from_scratch=not excluded)
        flagged = sa.select(skips_and_flags.c.pair_id).where(
            skips_and_flags.c.rater_id == rater, skips_and_flags.c.open_flag
        )
        for pair in connection.scalars(flagged).all():
            review_flags(connection, pair)


def rater_reports(connection: sa.Connection, settings: RatingSettings) -> list[RaterReport]:
    """Report on every rater, in the order in which they joined."""
    given = sa.select(*ratings.c["pair_id", "rater_id", "score"], sa.cast(ratings.c.counted, sa.Integer))
    pair, by, score, counts = read_columns(connection, given)
    counted, not_counted = _tally(by[counts == 1]), _tally(by[counts == 0])
    skipped = count_by_rater(connection, skips_and_flags, skips_and_flags.c.reason == "skip")
    flagged = count_by_rater(connection, skips_and_flags, skips_and_flags.c.reason != "skip")
    linked = set(connection.scalars(sa.select(links.c.rater_id)))
    seconds = {rater: round(median, 1) for rater, median in median_seconds(connection).items()}
    gaps = rater_biases(pair, by, score.astype(np.float64), counts.astype(np.float64))
    biases = {rater: round(bias, 2) for rater, bias in gaps.items()}
    accuracy = accuracy_by_kind(connection)
    return [
        RaterReport(
            name=rater.name,
            has_link=rater.id in linked,
            excluded=rater.excluded,
            admitted=rater.admitted,
            panel=rater.panel if settings.panels > 1 else None,
            cap=cap_of(rater, settings),
            ratings=counted[rater.id],
            not_counted=not_counted[rater.id],
            skipped=skipped[rater.id],
            flagged=flagged[rater.id],
            seconds=seconds.get(rater.id),
            bias=biases.get(rater.id),
            practice=accuracy[rater.id, "practice"],
            checks=accuracy[rater.id, "check"],
            repeats=accuracy[rater.id, "repeat"],
            stopped=rater.stopped,
        )
        for rater in connection.execute(sa.select(raters).order_by(raters.c.id))
    ]


def count_by_rater(connection: sa.Connection, table: sa.Table, which: sa.ColumnElement[bool]) -> Counter[int]:
    query = sa.select(table.c.rater_id, sa.func.count()).where(which).group_by(table.c.rater_id)
    return Counter(dict(connection.execute(query).all()))


def accuracy_by_kind(connection: sa.Connection) -> defaultdict[tuple[int, str], Accuracy]:
    """Count right answers to control items, by rater and kind of item."""
    group = (control_items.c.rater_id, control_items.c.kind)
    right = sa.func.count().filter(is_right(stored_policy(connection)))
    query = sa.select(*group, right, sa.func.count(control_items.c.score)).where(JUDGES_RATER).group_by(*group)
    found = {(rater, kind): Accuracy(right, asked) for rater, kind, right, asked in connection.execute(query)}
    return defaultdict(lambda: Accuracy(0, 0), found)


def _tally(rater_ids: Integers) -> Counter[int]:
    return Counter(dict(enumerate(np.bincount(rater_ids).tolist())))
