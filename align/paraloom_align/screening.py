"""The unselected candidates, less those that would waste a rating."""

from collections import Counter
from dataclasses import dataclass

import sqlalchemy as sa

from paraloom_align.flaws import MAY_BE_A_HABIT, flaw_of
from paraloom_core.progress import Progress
from paraloom_core.records import Pair
from paraloom_core.store.schema import articles, candidates, pairs, sentences


@dataclass(frozen=True, slots=True)
class Side:
    id: int
    text: str
    words: str
    is_title: bool
    outlet: str | None
    original: int  # its article, or the one which that is a copy of


@dataclass(frozen=True, slots=True)
class Candidate:
    first: Side
    second: Side
    similarity: float

    @property
    def pair(self) -> Pair:
        return Pair(None, self.first.text, self.second.text)


def unselected(connection: sa.Connection) -> list[Candidate]:
    query = sa.select(candidates.c.similarity).where(~candidates.c.selected)
    source: sa.FromClause = candidates
    for side in (candidates.c.sentence1_id, candidates.c.sentence2_id):
        sentence, article = sentences.alias(), articles.alias()
        source = source.join(sentence, sentence.c.id == side).join(article, article.c.id == sentence.c.article_id)
        original = sa.func.coalesce(article.c.copy_of, article.c.id)
        query = query.add_columns(
            sentence.c.id, sentence.c.text, sentence.c.words, sentence.c.is_title, article.c.outlet, original
        )
    rows = connection.execute(query.select_from(source).order_by(candidates.c.sentence1_id, candidates.c.sentence2_id))
    return [Candidate(Side(*row[1:7]), Side(*row[7:]), row[0]) for row in rows]


def screen(
    connection: sa.Connection, found: list[Candidate], junk: bool, progress: Progress
) -> tuple[list[Candidate], Counter[str]]:
    queued = set(connection.scalars(sa.select(pairs.c.text_key)))
    sides = {side.id: side for candidate in found for side in (candidate.first, candidate.second)}
    flaws = {
        id_: flaw_of(side.text, side.words.count(" ") + 1, side.is_title) for id_, side in sides.items() if not junk
    }
    habits = {
        flaw for flaw, times in Counter(flaws.values()).items() if flaw in MAY_BE_A_HABIT and 2 * times > len(flaws)
    }
    kept, left_out = [], Counter[str]()
    for candidate in found:
        reasons = [flaws.get(side.id) for side in (candidate.first, candidate.second)]
        reason = next((flaw for flaw in reasons if flaw and flaw not in habits), None)
        key = candidate.pair.text_key
        if reason or key in queued:
            left_out[reason or "already in the queue"] += 1
        else:
            queued.add(key)
            kept.append(candidate)
    return kept, left_out
