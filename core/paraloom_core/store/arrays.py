"""Whole columns as NumPy arrays, for figures that the app works out while people rate.

A Python object for each row would keep the interpreter from the raters' requests. So the database joins a column into
one text, which NumPy parses.
"""

from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from paraloom_core.policy import Scores
from paraloom_core.store.schema import pairs, rating_log, ratings

Integers = NDArray[np.int64]

_MICROSECONDS = 1_000_000


def read_columns(connection: sa.Connection, query: sa.Select[*tuple[Any, ...]]) -> list[Integers]:
    """Read a query's columns as arrays, with its rows in any order. They must hold whole numbers, and no null."""
    joined = (sa.func.aggregate_strings(sa.cast(column, sa.Text), ",") for column in query.subquery().c)
    return [np.fromstring(text or "", np.int64, sep=",") for text in connection.execute(sa.select(*joined)).one()]


def pairs_by_scores(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> dict[Scores, Integers]:
    """The ids of these pairs, by their counted scores. There are few such patterns, however many pairs there are."""
    (wanted,) = read_columns(connection, sa.select(pairs.c.id).where(*conditions))
    pair, score = read_columns(connection, sa.select(ratings.c.pair_id, ratings.c.score).where(ratings.c.counted))
    is_wanted = np.isin(pair, wanted)
    if not is_wanted.any():
        return {}
    ids, row = np.unique(pair[is_wanted], return_inverse=True)
    values = np.arange(score.min(), score.max() + 1)
    cells = row * len(values) + score[is_wanted] - values[0]
    tallies = np.bincount(cells, minlength=len(ids) * len(values)).reshape(len(ids), -1)
    order = np.lexsort(tallies.T)
    starts = np.flatnonzero(np.diff(tallies[order], axis=0).any(axis=1)) + 1
    return {tuple(np.repeat(values, tallies[rows[0]]).tolist()): ids[rows] for rows in np.split(order, starts)}


def median_seconds(connection: sa.Connection) -> dict[int, float]:
    """The median time that each rater took over a pair, by the rater's id."""
    taken = sa.cast(sa.func.round(rating_log.c.seconds * _MICROSECONDS), sa.BigInteger)
    timed = sa.select(rating_log.c.rater_id, taken).where(rating_log.c.seconds.is_not(None))
    rater, times = read_columns(connection, timed)
    order = np.argsort(rater)
    ids, starts = np.unique(rater[order], return_index=True)
    groups = np.split(times[order], starts)[1:]
    return {int(id_): float(np.median(own)) / _MICROSECONDS for id_, own in zip(ids, groups, strict=True)}
