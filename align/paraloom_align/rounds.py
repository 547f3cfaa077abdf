"""Pairing goes in rounds of a few days' articles, so that memory does not grow with the archive."""

import datetime
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import sqlalchemy as sa

from paraloom_align.funnel import PairReport
from paraloom_align.pool import UNKNOWN, Sentence
from paraloom_core.settings import PairingSettings
from paraloom_core.store.rated import IN_QUEUE
from paraloom_core.store.schema import articles, sentences

ROUND_SENTENCES = 40_000
_MOST_FILLINGS = 200  # of one frame with names and numbers; comparing more would take time for nothing

_earlier = sentences.alias("earlier")
_REPEATED = sa.exists().where(_earlier.c.words_key == sentences.c.words_key, _earlier.c.id < sentences.c.id)


@dataclass(frozen=True)
class Round:
    """The split articles of some days, or the undated ones, and the articles within their reach whose turn came before.

    Neither set changes as earlier rounds are stored, so rounds can be searched side by side.
    """

    new: sa.ColumnElement[bool]
    reach: sa.ColumnElement[bool]
    articles: int

    @property
    def article_ids(self) -> sa.Select[int]:
        return sa.select(articles.c.id).where(self.reach)


def plan_rounds(connection: sa.Connection, window_days: int) -> list[Round]:
    is_split, is_paired = articles.c.stage == "split", articles.c.stage == "paired"
    size = sa.select(sa.func.count()).where(sentences.c.article_id == articles.c.id).scalar_subquery()
    days = sa.select(articles.c.date, sa.func.count(), sa.func.sum(size)).where(is_split).group_by(articles.c.date)
    rounds, first, waiting, held = [], None, 0, 0
    rows = connection.execute(days.order_by(articles.c.date.nulls_last())).all()
    for (day, day_articles, day_sentences), following in zip(rows, [*rows[1:], None], strict=False):
        if day is None:
            new = is_split & articles.c.date.is_(None)
            rounds.append(Round(new, is_split | is_paired, day_articles))
            continue
        first, waiting, held = first or day, waiting + day_articles, held + day_sentences
        if held >= ROUND_SENTENCES or following is None or following.date is None:
            new = is_split & articles.c.date.between(first, day)
            near = articles.c.date.between(_shifted(first, -window_days), _shifted(day, window_days))
            rounds.append(
                Round(
                    new,
                    (near | articles.c.date.is_(None)) & (is_paired | (is_split & (articles.c.date <= day))),
                    waiting,
                )
            )
            first, waiting, held = None, 0, 0
    return rounds


def _shifted(day: datetime.date, days: int) -> datetime.date:
    return datetime.date.fromordinal(min(max(day.toordinal() + days, 1), datetime.date.max.toordinal()))


def eligible_sentences(
    connection: sa.Connection, round_: Round, rules: PairingSettings, keep_all: bool, report: PairReport
) -> Iterator[Sentence]:
    """The sentences that may pair. New ones that may not are counted in the report."""
    origins = {
        id_: (outlet and outlet.casefold(), date.toordinal() if date else UNKNOWN, bool(is_new))
        for id_, outlet, date, is_new in connection.execute(
            sa.select(articles.c.id, articles.c.outlet, articles.c.date, round_.new).where(round_.reach)
        )
    }
    reasons = [
        (sentences.c.length < rules.min_words, "too_short"),
        (sentences.c.length > rules.max_words, "too_long"),
    ]
    if not keep_all:
        reasons += [(_REPEATED, "repeated"), (IN_QUEUE, "already_selected")]
    own, fillings = sentences.c, Counter[int]()
    query = sa.select(own.id, own.words, own.article_id, own.frame_key, own.shows_names, sa.case(*reasons))
    query = query.where(own.article_id.in_(round_.article_ids)).order_by(own.article_id, own.id)
    for id_, words, article, frame_key, shows_names, reason in connection.execute(query):
        outlet, day, is_new = origins[article]
        report.sentences += is_new
        if not (reason or keep_all):
            fillings[frame_key] += 1
            reason = "repeated" if fillings[frame_key] > _MOST_FILLINGS else None
        if not reason:
            yield Sentence(id_, words, article, outlet, day, is_new, frame_key, shows_names)
        elif is_new:
            setattr(report, reason, getattr(report, reason) + 1)
