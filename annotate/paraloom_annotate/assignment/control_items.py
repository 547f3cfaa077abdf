"""Control items measure a rater and add nothing to the corpus: practice, hidden checks, and repeats.

Practice and checks are gold items, whose score the owner has given. One comes from a file, or is a copy of a rated
pair, which stays in the corpus. A repeat is one of the rater's own earlier pairs.

While the owner has dropped a pair, a gold item that was made from it is given to nobody, and judges nobody.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import sqlalchemy as sa

from paraloom_annotate.assignment.eligibility import RATER, is_of_dropped_pair
from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.policy import RatingPolicy
from paraloom_core.records import Pair
from paraloom_core.settings import RatingSettings, Settings
from paraloom_core.store.pair_queue import name_for
from paraloom_core.store.queries import Row, count, insert_new, insert_rows, rows_with
from paraloom_core.store.schema import control_items, gold_items, leases, pairs, raters, ratings, skips_and_flags
from paraloom_core.store.stored_policy import FINISHED, stored_policy
from paraloom_core.text.normalizing import fingerprint

JUDGES_RATER = (control_items.c.kind == "repeat") | ~is_of_dropped_pair(control_items)
_IS_WITHHELD = is_of_dropped_pair(gold_items)
# One that went with a closed tab can be given again.
_IN_USE = control_items.c.at.is_not(None) | sa.exists().where(
    leases.c.rater_id == control_items.c.rater_id, leases.c.name == control_items.c.name
)
_AS_LEASED = sa.select(
    sa.null().label("pair_id"), control_items.c.name, control_items.c.sentence1, control_items.c.sentence2
).where(control_items.c.rater_id == RATER, control_items.c.name == sa.bindparam("called"))
_PAIRS_BEFORE_A_REPEAT = 10  # so that the first score is forgotten
_KNOWS_ITS_PAIR = sa.or_(
    *(
        sa.exists().where(met.c.pair_id == gold_items.c.pair_id, met.c.rater_id == RATER)
        for met in (ratings, skips_and_flags, leases)
    ),
    sa.exists().where(pairs.c.id == gold_items.c.pair_id, pairs.c.author_id == RATER),
    sa.exists().where(control_items.c.pair_id == gold_items.c.pair_id, control_items.c.rater_id == RATER, _IN_USE),
)
_NEXT_CHECK = (
    sa.select(gold_items.c.name, gold_items.c.score.label("expected"), gold_items.c.sentence1, gold_items.c.sentence2)
    .add_columns(gold_items.c.pair_id)
    .where(gold_items.c.kind == "check", ~_IS_WITHHELD, ~_KNOWS_ITS_PAIR)
    .where(~sa.exists().where(control_items.c.rater_id == RATER, control_items.c.name == gold_items.c.name, _IN_USE))
    .order_by(gold_items.c.id)
    .limit(1)
)
_NEXT_REPEAT = (
    sa.select(ratings.c.pair_id, ratings.c.score.label("expected"), pairs.c.sentence1, pairs.c.sentence2)
    .join(pairs)
    .where(ratings.c.rater_id == RATER, ~pairs.c.set_aside)
    .where(~sa.exists().where(control_items.c.rater_id == RATER, control_items.c.pair_id == pairs.c.id, _IN_USE))
    .order_by(ratings.c.at.desc(), pairs.c.id)
    .offset(_PAIRS_BEFORE_A_REPEAT)
    .limit(1)
)

GOLD_KINDS = ("practice", "check")
_ROUNDING = 1e-9


def is_right(policy: RatingPolicy) -> sa.ColumnElement[bool]:
    """Whether a control item's score passes. Null if it has none."""
    item = control_items.c
    passing = {expected: item.score.in_(policy.right_scores(expected)) for expected in policy.scale.scores}
    return sa.case(passing, value=item.expected)


def reaches_share(right: int, asked: int, share: float) -> bool:
    """Whether at least this share of the answers is right."""
    return right >= share * asked - _ROUNDING


def due_control_items(connection: sa.Connection, rater: int, handed: int, settings: Settings) -> list[Row]:
    """Make the control items that go before the rater's next pair."""
    found = []
    for kind, every, choose in (
        ("check", settings.rating.check_every, _next_check),
        ("repeat", settings.rating.repeat_every, _next_repeat),
    ):
        if not every:
            continue
        stretch, position = divmod(handed, every)
        is_due = position == _due_position(kind, every, settings.seed, rater, stretch)
        if is_due and (row := choose(connection, rater)):
            insert_new(connection, control_items, [row | {"rater_id": rater, "kind": kind}])
            found.append(connection.execute(_AS_LEASED, {"rater": rater, "called": row["name"]}).one())
    return found


@lru_cache(maxsize=1024)
def _due_position(kind: str, every: int, seed: int, rater: int, stretch: int) -> int:
    """The seeded position at which a control item falls in one stretch of `every` pairs."""
    return fingerprint(kind, str(seed), str(rater), str(stretch)) % every


def _next_check(connection: sa.Connection, rater: int) -> dict[str, Any] | None:
    row = connection.execute(_NEXT_CHECK, {"rater": rater}).first()
    return row._asdict() if row else None


def _next_repeat(connection: sa.Connection, rater: int) -> dict[str, Any] | None:
    if not (row := connection.execute(_NEXT_REPEAT, {"rater": rater}).first()):
        return None
    return row._asdict() | {"name": name_for(fingerprint("repeat", str(rater), str(row.pair_id)))}


def recall_control_items(connection: sa.Connection, pair_id: int) -> None:
    """Take back from the raters' pages the unanswered checks and repeats that show this pair."""
    shows_it = sa.exists().where(
        control_items.c.rater_id == leases.c.rater_id,
        control_items.c.name == leases.c.name,
        control_items.c.pair_id == pair_id,
    )
    connection.execute(leases.delete().where(shows_it))


def may_show_context(connection: sa.Connection, settings: RatingSettings) -> bool:
    """Whether raters may see the text around a pair. A check from a file has none, and would stand out by that."""
    from_a_file = (gold_items.c.kind == "check", gold_items.c.pair_id.is_(None))
    return not (settings.check_every and count(connection, gold_items, *from_a_file))


@dataclass(frozen=True)
class Practice:
    """Where a rater stands in their present try."""

    pair: Row | None  # the next one; none when every try is used up
    name: str
    done: int
    size: int
    tries_failed: int


def _gold_name(text_key: int) -> str:
    """A gold item's id. It looks like that of a queued pair, but is never that of the same text."""
    return name_for(fingerprint("known", str(text_key)))


def replace_gold_items(
    connection: sa.Connection, kind: Literal["practice", "check"], items: list[tuple[Pair, int, str]]
) -> None:
    """Replace the imported gold items of a kind. Those made from rated pairs stay, and so do all answers."""
    connection.execute(gold_items.delete().where(gold_items.c.kind == kind, gold_items.c.pair_id.is_(None)))
    named = {_gold_name(item[0].text_key): item for item in items}
    for (text,) in rows_with(connection, sa.select(gold_items.c.sentence1), gold_items.c.name, named):
        raise ParaloomError(f"The pair of {quoted(text)} cannot serve both for practice and as a check. Remove it.")
    keys = [pair.text_key for pair, _, _ in items]
    for (text,) in rows_with(connection, sa.select(pairs.c.sentence1), pairs.c.text_key, keys):
        raise ParaloomError(f"The pair of {quoted(text)} is in the queue, so raters would see it twice. Remove it.")
    rows = [
        {"name": name, "sentence1": pair.sentence1, "sentence2": pair.sentence2, "score": score, "comment": comment}
        for name, (pair, score, comment) in named.items()
    ]
    insert_rows(connection, gold_items, [row | {"kind": kind} for row in rows])


def practice_of(connection: sa.Connection, rater: int, settings: Settings) -> Practice | None:
    """Where the rater stands in practice. None once a try has reached the pass mark, or with nothing to practise."""
    items = connection.execute(sa.select(gold_items).where(gold_items.c.kind == "practice", ~_IS_WITHHELD)).all()
    given = sa.select(control_items.c.name, is_right(stored_policy(connection))).where(
        control_items.c.rater_id == rater, control_items.c.kind == "practice"
    )
    right = dict(connection.execute(given).all())
    for attempt in range(settings.rating.practice_tries):
        named = {f"{pair.name}-{attempt + 1}": pair for pair in items}
        if left := [name for name in named if name not in right]:
            name = min(left, key=lambda name: fingerprint(str(settings.seed), str(rater), name))
            return Practice(named[name], name, len(named) - len(left), len(named), attempt)
        if reaches_share(sum(right[name] for name in named), len(named), settings.rating.pass_mark):
            return None
    return Practice(None, "", len(items), len(items), settings.rating.practice_tries)


def answer_practice(connection: sa.Connection, rater: int, name: str, score: int, settings: Settings) -> None:
    """Store an answer to the practice pair in turn. Only the first counts, as the right one is shown after it."""
    practice = practice_of(connection, rater, settings)
    if not (practice and (pair := practice.pair) and practice.name == name):
        return
    shown = {"pair_id": pair.pair_id, "sentence1": pair.sentence1, "sentence2": pair.sentence2}
    answer = {"rater_id": rater, "name": name, "kind": "practice", "expected": pair.score, "score": score}
    connection.execute(control_items.insert().values(**answer, **shown, at=time.time()))
    if practice_of(connection, rater, settings) is None:
        connection.execute(raters.update().where(raters.c.id == rater).values(admitted=True))


def feedback_on(connection: sa.Connection, rater: int, name: str) -> Row | None:
    """The rater's answer to a practice pair, with the owner's score and comment."""
    given = control_items.c["score", "expected", "sentence1", "sentence2"]
    query = sa.select(*given, is_right(stored_policy(connection)).label("right"), gold_items.c.comment)
    query = query.join(gold_items, gold_items.c.name == name.partition("-")[0])
    own = (control_items.c.rater_id == rater, control_items.c.name == name, control_items.c.kind == "practice")
    return connection.execute(query.where(*own)).first()


def make_gold(connection: sa.Connection, pair_id: int, kind: str, score: int | None, comment: str) -> None:
    """Make a gold item of a rated pair, or change the one that it has. Answers so far are judged by the new score."""
    scale = stored_policy(connection).scale
    if kind not in GOLD_KINDS or score not in scale.scores:
        raise ParaloomError(f"Choose practice or check, and a score from {scale}.")
    chosen = {"kind": kind, "score": score, "comment": comment}
    if not connection.execute(gold_items.update().where(gold_items.c.pair_id == pair_id).values(chosen)).rowcount:
        connection.execute(gold_items.insert().values(chosen | _copy_of(connection, pair_id)))
    asked = control_items.update().where(control_items.c.pair_id == pair_id, control_items.c.kind.in_(GOLD_KINDS))
    connection.execute(asked.values(expected=score))


def _copy_of(connection: sa.Connection, pair_id: int) -> dict[str, object]:
    pair = connection.execute(sa.select(pairs).where(pairs.c.id == pair_id, FINISHED, ~pairs.c.set_aside)).first()
    if pair is None:  # whoever meets it as a gold item can no longer rate it
        raise ParaloomError("Only a pair that has all its ratings can serve for practice or as a check.")
    name = _gold_name(pair.text_key)
    if count(connection, gold_items, gold_items.c.name == name):
        raise ParaloomError("A pair with these two sentences serves for practice or as a check already.")
    return {"pair_id": pair_id, "name": name, "sentence1": pair.sentence1, "sentence2": pair.sentence2}


def remove_gold(connection: sa.Connection, name: str) -> None:
    """Delete a gold item. Answers that were given to it stay on record."""
    connection.execute(gold_items.delete().where(gold_items.c.name == name))


def listed_gold(connection: sa.Connection, kind: str) -> Sequence[Row]:
    """List the gold items of a kind, with how often each was `asked` and answered `right`, and if it `is_withheld`."""
    length = sa.select(sa.func.max(sa.func.length(gold_items.c.name))).scalar_subquery()
    name = sa.func.substr(control_items.c.name, 1, length).label("name")  # practice adds the number of the try
    verdict = is_right(stored_policy(connection)).label("is_right")
    answers = sa.select(name, control_items.c.score, verdict).where(control_items.c.kind == kind)
    given = answers.subquery()
    tallies = (sa.func.count(given.c.score).label("asked"), sa.func.count().filter(given.c.is_right).label("right"))
    query = sa.select(gold_items, *tallies, _IS_WITHHELD.label("is_withheld"))
    query = query.outerjoin(given, given.c.name == gold_items.c.name)
    query = query.where(gold_items.c.kind == kind).group_by(gold_items.c.id)
    return connection.execute(query.order_by(gold_items.c.id)).all()
