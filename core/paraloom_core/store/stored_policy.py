"""The stored rating policy, which the app and every command follow, and what it asks of each pair.

Its scale and further questions give stored answers their meaning, so they cannot change under those.
"""

import datetime
import json
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, replace
from functools import lru_cache
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.policy import RatingPolicy, Scores
from paraloom_core.questions import Question
from paraloom_core.remedies import Message, Set, SettingName
from paraloom_core.scale import DEFAULT_SCALE, RatingScale
from paraloom_core.store.queries import Row, count, recall, remember, rows_with
from paraloom_core.store.schema import control_items, gold_items, leases, pairs, raters, rating_log, ratings, state

FINISHED = pairs.c.needed == 0

_POLICY, _LEARNT = "rating_policy", "closing_scores"
POLICY_COLUMN = sa.select(state.c.value).where(state.c.name == _POLICY).scalar_subquery().label("policy")
_SCORES = (
    sa.select(pairs.c.id, pairs.c.rated, pairs.c.needed, pairs.c.in_sample, pairs.c.given_in_sample, ratings.c.score)
    .outerjoin(ratings, (ratings.c.pair_id == pairs.c.id) & ratings.c.counted)
    .order_by(pairs.c.id)
)
_SCORES_OF_ONE = _SCORES.where(pairs.c.id == sa.bindparam("pair"))
_UPDATE = pairs.update().where(pairs.c.id == sa.bindparam("pair"))

OTHER_SCALE = "another scale"
"""In the log, the source of a score that a page sent after its scale had been replaced. It is never a rating."""

_ASKED = "asked_questions"  # the key of each that was ever asked, since one that is taken out keeps its answers
_GOLD = "your practice or check pairs are scored"
_NEW_PROJECT = "start a new project with that scale in another folder, and import your articles or pairs"
_WAYS_OUT = {_GOLD: "then remove those pairs on your pages, change the scale, and import them with new scores"}


def stored_policy(connection: sa.Connection, read: str | None = None) -> RatingPolicy:
    """The policy in force, with what was learnt for it.

    `read` is POLICY_COLUMN, where a query that was needed anyway has brought it along.
    """
    policy = _policy_in(read or recall(connection, _POLICY))
    if policy.risk and (learnt := recall(connection, _LEARNT)):
        return replace(policy, closing_scores=_closing_scores_in(learnt["closing_scores"]))
    return policy


def is_stored(connection: sa.Connection, policy: RatingPolicy) -> bool:
    return bool(recall(connection, _POLICY) == _as_json(policy))


def store_policy(connection: sa.Connection, policy: RatingPolicy) -> None:
    """Store a policy, and work out what it asks of each pair. What was learnt for an earlier one is forgotten."""
    remember(connection, _POLICY, _as_json(policy))
    remember(connection, _LEARNT, {})
    connection.execute(pairs.update().where(pairs.c.rated == 0).values(in_sample=True))
    update_needs(connection, connection.scalars(sa.select(pairs.c.id)).all())


def store_closing_scores(connection: sa.Connection, closing_scores: frozenset[Scores], sample_size: int) -> bool:
    """Store the learnt rule for stopping by risk. Returns whether it differs from the one before."""
    before = stored_policy(connection).closing_scores
    remember(connection, _LEARNT, {"closing_scores": json.dumps(sorted(closing_scores)), "fitted_on": sample_size})
    return closing_scores != before


def fitted_on(connection: sa.Connection) -> int:
    """The number of pairs that the closing scores were learnt from."""
    return int(recall(connection, _LEARNT).get("fitted_on", 0))


def update_needs(connection: sa.Connection, pair_ids: Collection[int], policy: RatingPolicy | None = None) -> list[int]:
    """Work out again how many ratings these pairs need. Call this after any change to their ratings.

    Returns the pairs that now have more slots than before.
    """
    policy = policy or stored_policy(connection)
    changes, reopened = [], []
    leased = _leases(connection, pair_ids) if policy.closing_scores else {}
    rows = _scores(connection, pair_ids)
    for (pair, rated_before, needed_before, was_in_sample, given), own in groupby(rows, lambda row: row[:5]):
        scores = [row.score for row in own if row.score is not None]
        rated, needed = len(scores), policy.ratings_needed(pair, scores, given)
        # A rule that was learnt after a pair was handed out must not make that rater's work needless.
        if pair in leased:
            needed = max(needed, min(leased[pair], policy.fewest_to_settle(scores)))
        # A pair that has had the chance to stop early stays out of the sample when stopping is turned off.
        in_sample = policy.in_sample(pair, given) if policy.stop_early else was_in_sample
        if (rated, needed, in_sample) != (rated_before, needed_before, was_in_sample):
            changes.append({"pair": pair, "rated": rated, "needed": needed, "in_sample": in_sample})
        if needed and rated + needed > rated_before + needed_before:
            reopened.append(pair)
    if changes:
        connection.execute(_UPDATE, changes)
    return reopened


def store_given_sample(connection: sa.Connection, in_sample: Mapping[int, bool | None]) -> None:
    """Note which of these pairs a file says were rated in full, before its ratings become their first."""
    marks = [
        {"pair": pair, "in_sample": mark, "given_in_sample": mark}
        for pair, mark in in_sample.items()
        if mark is not None
    ]
    if marks:
        connection.execute(_UPDATE.where(pairs.c.rated == 0), marks)


def is_sampling(connection: sa.Connection) -> bool:
    """Whether agreement must keep to the sample. After stopping is turned off, it must until all have caught up."""
    others = (~pairs.c.in_sample, ~pairs.c.set_aside)
    if stored_policy(connection).stop_early or count(connection, pairs, *others, ~FINISHED):
        return True
    # Where fewer raters are now asked for, they are finished without having caught up.
    numbers_of_ratings = connection.scalars(sa.select(pairs.c.rated).where(*others).distinct()).all()
    return len(numbers_of_ratings) > 1


def _scores(connection: sa.Connection, pair_ids: Collection[int]) -> Iterable[Row]:
    """A row for each counted score of these pairs, and for each pair that has none.

    Every rating asks for one pair, and building the query for many would be a tenth of its cost.
    """
    if len(pair_ids) == 1:
        return connection.execute(_SCORES_OF_ONE, {"pair": next(iter(pair_ids))}).all()
    return rows_with(connection, _SCORES, pairs.c.id, pair_ids)


def _leases(connection: sa.Connection, pair_ids: Collection[int]) -> dict[int, int]:
    """How many leases each of these pairs has."""
    query = sa.select(leases.c.pair_id, sa.func.count()).group_by(leases.c.pair_id)
    return dict(map(tuple, rows_with(connection, query, leases.c.pair_id, pair_ids)))


@lru_cache(maxsize=4)
def _as_json(policy: RatingPolicy) -> str:
    """The policy as it is stored: as text, since it is read with every rating and parsed only when it changes."""
    return json.dumps({name: value for name, value in asdict(policy).items() if name != "closing_scores"})


@lru_cache(maxsize=4)
def _policy_in(settings: str) -> RatingPolicy:
    values = json.loads(settings, object_hook=_with_tuples)
    questions = tuple(Question(**question) for question in values["questions"])
    return RatingPolicy(**values | {"scale": RatingScale(**values["scale"]), "questions": questions})


def _with_tuples(values: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}


@lru_cache(maxsize=4)
def _closing_scores_in(closing_scores: str) -> frozenset[Scores]:
    return frozenset(map(tuple, json.loads(closing_scores)))


def scale_in_force(connection: sa.Connection) -> RatingScale:
    """The scale of the stored scores. A store from before there were other scales has no policy yet."""
    stored = recall(connection, _POLICY)
    return _policy_in(stored).scale if isinstance(stored, str) else DEFAULT_SCALE


def check_change(connection: sa.Connection, policy: RatingPolicy) -> None:
    """Refuse a policy under which stored answers, or those in a workbook that is out, would be misread."""
    _check_scale(connection, policy.scale)
    _check_questions(connection, policy.questions)


def _check_scale(connection: sa.Connection, new: RatingScale) -> None:
    old = scale_in_force(connection)
    if new.means_the_same(old):
        return
    if not (obstacle := _given_scores(connection) or _workbook(connection)):
        return
    if old.scores != new.scores:
        undo = Message(
            SettingName("rating.scale"), f' = "{old.name or old}", with its ', SettingName("export.yes_from")
        )
    else:
        undo = Message(SettingName("rating.scale_labels"), " in their order")
    raise ParaloomError(
        f"The scale cannot be changed, because {obstacle} on the scale of {old}. In the settings, put back ",
        undo,
        f". For another scale, {_WAYS_OUT.get(obstacle, _NEW_PROJECT)}.",
    )


def _check_questions(connection: sa.Connection, questions: Iterable[Question]) -> None:
    asked = recall(connection, _ASKED) or {}
    for question in questions:
        if asked.get(question.name, question.key) == question.key:
            continue
        if obstacle := _given_answers(connection, question.name) or _workbook(connection):
            raise ParaloomError(
                f"The question {question.name} cannot be changed, because {obstacle} with it as it was. "
                "Put back its text, choices, multiple and scores. Or give the new question another "
                "name: the old one's answers are kept, but are exported only while it is in the settings."
            )


def note_questions(connection: sa.Connection, policy: RatingPolicy) -> None:
    """Record the form in which each question is asked, for `check_change`."""
    if policy.questions:
        keys = {question.name: question.key for question in policy.questions}
        remember(connection, _ASKED, (recall(connection, _ASKED) or {}) | keys)


def carry_questions(source: sa.Connection, target: sa.Connection) -> None:
    """Record, in a store that takes over another's answers, the form in which their questions were asked."""
    if asked := recall(source, _ASKED):
        remember(target, _ASKED, (recall(target, _ASKED) or {}) | asked)
        note_questions(target, stored_policy(target))


def scale_notes(policy: RatingPolicy, is_rated: bool) -> list[str]:
    """Point out an unusual cut, which may be left over from another scale.

    Once rating has begun, it is taken as meant.
    """
    scale = policy.scale
    if is_rated or policy.yes_from == scale.usual_yes_from:
        return []
    return [
        Message(
            f"On your scale of {scale}, a score of {policy.yes_from} or more is a vote for paraphrase. ",
            "For the usual cut, ",
            Set("export.yes_from", scale.usual_yes_from),
        )
    ]


def _given_scores(connection: sa.Connection) -> str | None:
    """Say, as a clause, which stored scores depend on the scale. None if there are none."""
    # A score that was taken back stays in the log, and an undo can bring it back.
    logged = (rating_log.c.score.is_not(None), rating_log.c.source != OTHER_SCALE)
    if count(connection, ratings) or count(connection, rating_log, *logged):
        return "pairs have been rated"
    if count(connection, control_items, control_items.c.score.is_not(None)):
        return "raters have practised"
    return _GOLD if count(connection, gold_items) else None


def _given_answers(connection: sa.Connection, name: str) -> str | None:
    """Say, as a clause, that this question has been answered. None if it has not."""
    for table in (ratings, rating_log):
        given = connection.scalars(sa.select(table.c.choices).where(table.c.choices.is_not(None))).all()
        if any(name in choices for choices in given):
            return "pairs have been rated"
    return None


def _workbook(connection: sa.Connection) -> str | None:
    """Name the workbook that is due last, if any is out. A page, unlike a workbook, says what it has shown."""
    out = sa.select(raters.c.name, leases.c.due).join(leases).where(leases.c.due > time.time())
    latest = connection.execute(out.order_by(leases.c.due.desc()).limit(1)).first()
    if latest is None:
        return None
    return f"{quoted(latest.name)} has a workbook, until {datetime.date.fromtimestamp(latest.due)},"
