"""Finding queued pairs by their words, their state or a rater, and listing them with their ratings."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from paraloom_core.policy import Labels
from paraloom_core.store.arrays import pairs_by_scores, read_columns
from paraloom_core.store.pair_queue import NOT_DROPPED, OPEN_FLAGS
from paraloom_core.store.queries import Row, rows_with
from paraloom_core.store.schema import gold_items, pairs, raters, ratings
from paraloom_core.store.stored_policy import FINISHED, stored_policy
from paraloom_core.text.normalizing import clean_line

_FLAGGED = pairs.c.id.in_(OPEN_FLAGS)
_STATES = {
    "finished": FINISHED & NOT_DROPPED,
    "unfinished": ~FINISHED & NOT_DROPPED,
    "flagged": _FLAGGED,
    "dropped": ~NOT_DROPPED,
}
_LABELS = {"yes": 1, "no": 0, "debatable": None}
_ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class ListedPair:
    stored: Row  # the columns of `pairs`, and whether it is `finished` and `flagged`
    ratings: list[Row]  # each with its rater's name, its score, its choices and whether it is counted
    labels: Labels | None  # none with no counted rating
    gold: Row | None  # the item that was made from it


def find_pairs(connection: sa.Connection, fold: Callable[[str], str], words: str, which: str, rater: str) -> list[int]:
    """Find the ids of matching pairs, in order.

    `which` is a state or a label. Each word, or part of one, must be in a sentence or the id.
    """
    conditions = [_STATES[which]] if which in _STATES else []
    if rater:
        conditions.append(pairs.c.id.in_(sa.select(ratings.c.pair_id).join(raters).where(raters.c.name == rater)))
    if which in _LABELS:
        found = _with_label(connection, which, conditions)
    else:
        found = read_columns(connection, sa.select(pairs.c.id).where(*conditions))[0].tolist()
    if wanted := fold(clean_line(words)).split():
        found = list(set(found).intersection(_with_words(connection, fold, wanted, conditions)))
    return sorted(found)


def _with_label(connection: sa.Connection, label: str, conditions: list[sa.ColumnElement[bool]]) -> list[int]:
    policy = stored_policy(connection)
    undecided = pairs_by_scores(connection, FINISHED, pairs.c.decision.is_(None), *conditions)
    by_votes = (ids for scores, ids in undecided.items() if policy.labels(scores).label == _LABELS[label])
    decided = read_columns(connection, sa.select(pairs.c.id).where(FINISHED, pairs.c.decision == label, *conditions))
    return list(np.concatenate([*decided, *by_votes]).tolist())


def _with_words(
    connection: sa.Connection, fold: Callable[[str], str], words: list[str], conditions: list[sa.ColumnElement[bool]]
) -> list[int]:
    """Find the pairs that hold all the words. No database folds text as the language does, so that is done here.

    Folding many pairs as one text is several times quicker.
    """
    text = pairs.c.name + " " + pairs.c.sentence1 + " " + pairs.c.sentence2
    found = []
    for rows in connection.execute(sa.select(pairs.c.id, text).where(*conditions)).partitions(_ROWS_AT_ONCE):
        ids, texts = zip(*rows, strict=True)
        folded = fold("\0".join(texts)).split("\0")
        found += [id_ for id_, each in zip(ids, folded, strict=True) if all(word in each for word in words)]
    return found


def listed_pairs(connection: sa.Connection, ids: Sequence[int]) -> list[ListedPair]:
    """Read these pairs with their ratings, labels and gold items."""
    policy, given = stored_policy(connection), defaultdict(list)
    scores = sa.select(ratings.c.pair_id, raters.c.name, *ratings.c["score", "choices", "counted"]).join(raters)
    for row in rows_with(connection, scores.order_by(ratings.c.score, raters.c.id), ratings.c.pair_id, ids):
        given[row.pair_id].append(row)
    gold = {row.pair_id: row for row in rows_with(connection, sa.select(gold_items), gold_items.c.pair_id, ids)}
    query = sa.select(pairs, FINISHED.label("finished"), _FLAGGED.label("flagged")).order_by(pairs.c.id)
    listed = []
    for pair in rows_with(connection, query, pairs.c.id, ids):
        counted = [row.score for row in given[pair.id] if row.counted]
        labels = policy.labels(counted, pair.decision) if counted else None
        listed.append(ListedPair(pair, given[pair.id], labels, gold.get(pair.id)))
    return listed
