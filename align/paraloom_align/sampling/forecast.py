"""A batch's forecast beside what its raters found, and what to change if they found a class missing."""

from collections import defaultdict
from dataclasses import dataclass

import sqlalchemy as sa

from paraloom_core.remedies import Message, Run
from paraloom_core.store.pair_queue import NOT_DROPPED, OPEN_FLAGS
from paraloom_core.store.queries import count
from paraloom_core.store.schema import candidates, pairs, ratings
from paraloom_core.store.selection_runs import Forecast, forecasts
from paraloom_core.store.stored_policy import stored_policy

PILOT = 50  # pairs in a first batch
FEWEST_TO_FIT = 30  # rated pairs
IS_RATED = (pairs.c.rated > 0) & pairs.c.id.not_in(OPEN_FLAGS) & NOT_DROPPED
_SIDES = (pairs.c.sentence1_id, pairs.c.sentence2_id)
WAS_CANDIDATE = sa.exists().where(candidates.c.sentence1_id.in_(_SIDES), candidates.c.sentence2_id.in_(_SIDES))

_FEWEST_TO_COMPARE = 20  # rated pairs of a batch
_MOST_COMPARED = 1000
_MISSING = 0.1  # a class with no more than this share is missing
_FEW_PARAPHRASES = 0.2  # the balance that is advised when only they were found
_BY_THE_ESTIMATE = (pairs.c.drawn_by == "promising") | pairs.c.drawn_by.startswith("learned")


@dataclass(frozen=True)
class Outlook:
    """How far the ratings have checked the forecasts."""

    awaits_pilot: bool  # the estimate is a guess, and the queue has the pairs that would correct it
    has_only_pilot: bool  # which is rated well enough to draw a full batch
    notes: list[str]


def vote_of(label: int | None) -> float:
    """What a label counts towards the share of paraphrases. A debatable pair is half of one."""
    return 0.5 if label is None else label


def outlook_of(connection: sa.Connection) -> Outlook:
    if not (made := forecasts(connection)):
        return Outlook(False, False, [])
    _, latest = made[-1]
    rated = sa.select(pairs.c.id).where(IS_RATED, WAS_CANDIDATE).limit(FEWEST_TO_FIT)
    queued, notes = count(connection, pairs), forecast_notes(connection)
    if count(connection, rated.subquery()) == FEWEST_TO_FIT:
        return Outlook(False, queued == PILOT, notes)
    if latest.rated_pairs:  # `learned` also learns from imported pairs
        return Outlook(False, False, notes)
    guess = (
        f"The forecast of {latest.paraphrases:.0%} paraphrases is a guess from the text alone. "
        f"The next draw corrects it once {FEWEST_TO_FIT} drawn pairs have a rating."
    )
    return Outlook(queued >= FEWEST_TO_FIT, False, [guess, *notes])


def forecast_notes(connection: sa.Connection) -> list[str]:
    """Say what raters found in the latest batch that has enough ratings, beside its forecast."""
    later = None
    for before, forecast in reversed(forecasts(connection)):
        in_batch = (pairs.c.id > before) & (sa.true() if later is None else pairs.c.id <= later)
        votes = _votes(connection, in_batch & _BY_THE_ESTIMATE)
        if len(votes) >= _FEWEST_TO_COMPARE:
            return comparison(forecast, votes)
        later = before
    return []


def comparison(forecast: Forecast, votes: list[float]) -> list[str]:
    """Set a batch's forecast beside its pairs' votes, with advice if a class is missing."""
    found = sum(votes) / len(votes)
    basis = "forecast" if forecast.rated_pairs else "first guess"
    notes = [
        f"In their latest batch, raters found {found:.0%} paraphrases among {len(votes):,} rated pairs. "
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
