"""The queue of pairs, with its raters, ratings and further answers, as more than one stage needs them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from paraloom_core import simulation
from paraloom_core.questions import Question
from paraloom_core.records import Pair
from paraloom_core.store.early_stopping import put_sample_first
from paraloom_core.store.imported_pairs import given_with, with_given
from paraloom_core.store.queries import count, insert_new, rows_with
from paraloom_core.store.schema import (
    AUDIT,
    IMPORTED,
    articles,
    former_names,
    pairs,
    raters,
    ratings,
    sentences,
    skips_and_flags,
)
from paraloom_core.store.stored_policy import update_needs
from paraloom_core.store.stored_texts import story_of
from paraloom_core.text.normalizing import name_key

NOT_DROPPED = pairs.c.decision.is_distinct_from("drop")
OPEN_FLAGS = sa.select(skips_and_flags.c.pair_id).join(raters).where(skips_and_flags.c.open_flag, ~raters.c.excluded)
_OTHER_SIDE = {f"sentence{own}{end}": f"sentence{other}{end}" for own, other in ("12", "21") for end in ("", "_id")}

Answers = dict[str, dict[str, tuple[str, ...]]]
"""To one question: by the pair's id and then the rater's name, what they chose."""


def pair_name(pair: Pair) -> str:
    """The user's id, or else one that follows from the text and so is the same in every project."""
    return pair.id or name_for(pair.text_key)


def name_for(key: int) -> str:
    return f"p{key:016x}"[:15]


def pair_row(pair: Pair, drawn_by: str) -> dict[str, object]:
    """A pair as a row for `queue_pairs`."""
    return {
        "name": pair_name(pair),
        "text_key": pair.text_key,
        "sentence1": pair.sentence1,
        "sentence2": pair.sentence2,
        "drawn_by": drawn_by,
        **given_with(pair),
        "place": 0,
        "rated": 0,
        "set_aside": False,
    }


def queue_pairs(connection: sa.Connection, rows: Sequence[Mapping[str, object]]) -> None:
    """Put rows from `pair_row` at the end of the queue."""
    insert_new(connection, pairs, in_varied_order(connection, with_given(connection, rows)))
    placed = pairs.update().where(pairs.c.place == 0).values(place=pairs.c.id).returning(pairs.c.id)
    update_needs(connection, connection.scalars(placed).all())
    put_sample_first(connection)


def mix_in_audit(connection: sa.Connection) -> int:
    """Shuffle the unrated pairs of a silver set's audit in among the first others, and count those others."""
    is_waiting = (pairs.c.rated == 0) & (pairs.c.place > 0) & ~pairs.c.set_aside
    if not count(connection, pairs, is_waiting, pairs.c.drawn_by == AUDIT):
        return 0
    query = sa.select(*pairs.c["id", "place", "text_key", "drawn_by"]).where(is_waiting).order_by(pairs.c.place)
    waiting = connection.execute(query).all()
    audited = [pair for pair in waiting if pair.drawn_by == AUDIT]
    others = [pair for pair in waiting if pair.drawn_by != AUDIT]
    among, behind = others[: len(audited)], others[len(audited) :]
    mixed = sorted([*audited, *among], key=lambda pair: pair.text_key)  # a hash
    moves = [{"pair": pair.id, "place": old.place} for pair, old in zip([*mixed, *behind], waiting, strict=True)]
    connection.execute(pairs.update().where(pairs.c.id == sa.bindparam("pair")), moves)
    connection.execute(raters.update().values(reached=None))
    return len(among)


def in_varied_order(connection: sa.Connection, rows: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """Turn about half of the pairs from versions round, as their `text_key` decides.

    Otherwise one translation would always come first, and a system could learn its style for a side. It is done before
    anyone rates, since an answer in the owner's own words may mean "the first" and cannot be turned later.
    """
    firsts = [row["sentence1_id"] for row in rows if row.get("sentence1_id")]
    query = sa.select(sentences.c.id).join(articles).where(articles.c.is_version)
    of_versions = {id_ for (id_,) in rows_with(connection, query, sentences.c.id, firsts)}

    def is_to_turn(row: Mapping[str, Any]) -> bool:
        if row.get("sentence1_id") not in of_versions or not row.get("sentence2_id"):
            return False
        return bool(row["text_key"] % 2 != (row["sentence1_id"] > row["sentence2_id"]))  # so turning twice is once

    return [{_OTHER_SIDE.get(name, name): row[name] for name in row} if is_to_turn(row) else row for row in rows]


def rated_pairs(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Pair]:
    """Pairs in queue order with their counted ratings, but for those that the owner dropped."""
    story = sa.select(story_of()).join_from(sentences, articles).where(articles.c.stage != IMPORTED)
    stories = (story.where(sentences.c.id == pairs.c[f"sentence{side}_id"]).scalar_subquery() for side in "12")
    query = sa.select(
        pairs.c.id, pairs.c.name, pairs.c.sentence1, pairs.c.sentence2, pairs.c.decision, pairs.c.story, *stories
    )
    found = {
        number: Pair(name, first, second, stories=tuple(filter(None, own_stories)), decision=decision)
        for number, name, first, second, decision, *own_stories in connection.execute(
            query.where(NOT_DROPPED, *conditions).order_by(pairs.c.id)
        )
    }
    names = dict(connection.execute(sa.select(raters.c.id, raters.c.name)).all())
    scores = sa.select(ratings.c.pair_id, ratings.c.rater_id, ratings.c.score).where(ratings.c.counted)
    for number, rater, score in connection.execute(scores.order_by(ratings.c.pair_id, ratings.c.rater_id)):
        if number in found:
            found[number].scores[names[rater]] = score
    return list(found.values())


def known_raters(connection: sa.Connection) -> dict[str, int]:
    """Each rater's id, by the `name_key` of their name and of any former one."""
    former = sa.select(former_names.c.rater_id, former_names.c.name)
    named = connection.execute(sa.union_all(former, sa.select(raters.c.id, raters.c.name)))
    return {name_key(name): id_ for id_, name in named}


def rater_ids(connection: sa.Connection, names: Iterable[str], simulated: bool = False) -> dict[str, int]:
    """Find each rater whatever the letter case, adding those who are new."""
    known = known_raters(connection)
    found = {}
    for name in names:
        if name_key(name) not in known:
            added = raters.insert().values(name=name, simulated=simulated).returning(raters.c.id)
            known[name_key(name)] = connection.execute(added).scalar_one()
        found[name] = known[name_key(name)]
    return found


def simulation_notes(connection: sa.Connection) -> list[str]:
    """The warning that must go with any figure resting on simulated ratings."""
    simulated = count(connection, ratings.join(raters), raters.c.simulated, ratings.c.counted)
    return simulation.simulation_notes(simulated)


def stored_answers(
    connection: sa.Connection, questions: Sequence[Question], *conditions: sa.ColumnElement[bool]
) -> dict[str, Answers]:
    """By each question's name, the answers that came with counted ratings. sentence1 is the pair's own first."""
    if not questions:
        return {}
    found: dict[str, Answers] = {question.name: {} for question in questions}
    query = sa.select(pairs.c.name, raters.c.name, *ratings.c["score", "choices"])
    query = query.select_from(ratings.join(pairs).join(raters)).where(
        ratings.c.counted, ratings.c.choices.is_not(None), *conditions
    )
    for pair, rater, score, choices in connection.execute(query.order_by(pairs.c.id, raters.c.id)):
        for question in questions:
            if (chosen := question.answer_in(choices, score)) is not None:
                found[question.name].setdefault(pair, {})[rater] = chosen
    return found
