"""A batch's forecast beside what its raters found, and what to change if they found a class missing."""

from collections import defaultdict

import sqlalchemy as sa

from paraloom_core.remedies import Message, Run
from paraloom_core.store.pair_queue import NOT_DROPPED, OPEN_FLAGS
from paraloom_core.store.queries import count
from paraloom_core.store.schema import pairs, ratings
from paraloom_core.store.selection_runs import Forecast, forecasts
from paraloom_core.store.stored_policy import stored_policy

PILOT = 50  # pairs in a first batch
NEXT_BATCH = 200
FEWEST_TO_FIT = 30  # rated pairs
IS_RATED = (pairs.c.rated > 0) & pairs.c.id.not_in(OPEN_FLAGS) & NOT_DROPPED

_FEWEST_TO_COMPARE = 20  # rated pairs of a batch
_MOST_COMPARED = 1000
_MISSING = 0.1  # a class with no more than this share is missing
_FEW_PARAPHRASES = 0.2  # the balance that is advised when only they were found
_BY_THE_ESTIMATE = (pairs.c.drawn_by == "promising") | pairs.c.drawn_by.startswith("learned")


def vote_of(label: int | None) -> float:
    """What a label counts towards the share of paraphrases. A debatable pair is half of one."""
    return 0.5 if label is None else label


def is_guessing(connection: sa.Connection) -> bool:
    """Whether pairs were drawn by the estimate, and too few are rated to fit it."""
    rated = sa.select(pairs.c.id).where(IS_RATED).limit(FEWEST_TO_FIT)
    has_enough_pairs = count(connection, pairs, NOT_DROPPED) >= FEWEST_TO_FIT
    return bool(forecasts(connection)) and has_enough_pairs and count(connection, rated.subquery()) < FEWEST_TO_FIT


def forecast_notes(connection: sa.Connection) -> list[str]:
    """Say what raters found in the latest batch that has enough ratings, beside its forecast."""
    later = None
    for number, (before, forecast) in reversed(list(enumerate(forecasts(connection), 1))):
        in_batch = (pairs.c.id > before) & (sa.true() if later is None else pairs.c.id <= later)
        votes = _votes(connection, in_batch & _BY_THE_ESTIMATE)
        if len(votes) >= _FEWEST_TO_COMPARE:
            return comparison(number, forecast, votes)
        later = before
    return []


def comparison(number: int, forecast: Forecast, votes: list[float]) -> list[str]:
    """Set a batch's forecast beside its pairs' votes, with advice if a class is missing."""
    found = sum(votes) / len(votes)
    basis = "forecast" if forecast.rated_pairs else "first guess"
    notes = [
        f"In batch {number}, raters found {found:.0%} paraphrases among {len(votes):,} rated pairs. "
        f"The {basis} was {forecast.paraphrases:.0%}, and the aim {forecast.balance:.0%}."
    ]
    if found <= _MISSING < forecast.balance:
        notes.append(
            Message(
                "Paraphrases are missing. If the guidelines are not too strict, the texts seldom say the same thing, "
                "so add texts that tell the same events. To draw the likeliest that are left, ",
                Run("select", count=PILOT, balance=round(max(forecast.balance, 1 - _MISSING), 2)),
            )
        )
    elif forecast.balance < 1 - _MISSING <= found:
        notes.append(
            Message(
                "Pairs that are no paraphrases are missing. If the guidelines are not too lenient, draw more of them: ",
                Run("select", count=PILOT, balance=round(min(forecast.balance, _FEW_PARAPHRASES), 2)),
            )
        )
    return notes


def _votes(connection: sa.Connection, condition: sa.ColumnElement[bool]) -> list[float]:
    """The vote of each rated pair. A batch is shuffled, so its first pairs stand for all of it."""
    rated = sa.select(pairs.c.id, pairs.c.decision).where(condition, IS_RATED).order_by(pairs.c.id)
    first = rated.limit(_MOST_COMPARED).subquery()
    query = sa.select(first, ratings.c.score).join(ratings, ratings.c.pair_id == first.c.id).where(ratings.c.counted)
    scores = defaultdict(list)
    for pair, decision, score in connection.execute(query):
        scores[pair, decision].append(score)
    policy = stored_policy(connection)
    return [vote_of(policy.labels(own, decision).label) for (_, decision), own in scores.items()]
