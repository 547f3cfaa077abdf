"""A stored candidate as the filters and the sampling see it: its measures, its origin and, on demand, its text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, groupby
from typing import Any, NamedTuple

import sqlalchemy as sa

from paraloom_align.prepare.sentence_features import features_of
from paraloom_core.store.queries import rows_with
from paraloom_core.store.schema import IMPORTED, articles, candidates, sentences
from paraloom_core.store.stored_texts import ROUTE, story_of
from paraloom_core.text.words import Tokenizer

SHORTEST_PASSAGE = 4  # words in a row that two writers would hardly both choose
_NO_BEAD = 0.1  # the probability under which two sides do not stand for each other


class Candidate(NamedTuple):
    sentences: tuple[int, int]
    articles: tuple[int, int]  # a copy counts as its original
    stories: tuple[int, int]
    outlets: tuple[str | None, str | None]
    overlap: float  # the Jaccard similarity of the words
    ngram_cosine: float
    article_cosine: float
    selected: bool
    bead_probability: float | None = None  # in versions of one text, that the sides stand for each other
    days_apart: int | None = 0  # None if an article has no date, so that it may be on quite another event
    is_imported: bool = False  # from a file of pairs, so that nothing is known of its articles

    @property
    def is_one_story(self) -> bool:
        return self.stories[0] == self.stories[1]

    @property
    def is_from_versions(self) -> bool:
        return self.bead_probability is not None

    @property
    def is_lookalike(self) -> bool:
        """Whether it sets two different places of a text against each other."""
        return self.bead_probability is not None and self.bead_probability < _NO_BEAD

    @property
    def shared_detail(self) -> float:
        """How far a lookalike's two places have rare words and a scene in common. 0 for any other candidate."""
        return self.article_cosine if self.bead_probability == 0 else 0.0


def all_candidates(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Candidate]:
    """Every candidate that meets the conditions, selected or not, in order of its sentences."""
    own = candidates.c
    sides = (own.sentence1_id, own.sentence2_id)
    overlap, ngram_cosine, article_cosine = own.similarity, own.closeness, own.context
    bead_probability = sa.case((own.route == ROUTE, own.worth))
    facts = (overlap, ngram_cosine, article_cosine, own.selected, bead_probability)
    query = sa.select(*sides, *facts, own.route == IMPORTED).where(*conditions).order_by(*sides)
    for side in sides:
        sentence = sentences.alias()
        query = query.join_from(candidates, sentence, sentence.c.id == side).add_columns(sentence.c.article_id)
    return _with_origins(connection, connection.execute(query).all())


def candidates_of(connection: sa.Connection, found: Sequence[tuple[int, int, float, float, float]]) -> list[Candidate]:
    """Make candidates of pairs that are not stored: two sentences, their overlap, n-gram cosine and article cosine."""
    ids = sorted({id_ for pair in found for id_ in pair[:2]})
    query = sa.select(sentences.c.id, sentences.c.article_id)
    article_of: dict[int, int] = dict(rows_with(connection, query, sentences.c.id, ids))
    rows = [(*pair, False, None, False, article_of[pair[0]], article_of[pair[1]]) for pair in found]
    return _with_origins(connection, rows)


def _with_origins(connection: sa.Connection, rows: Sequence[Sequence[Any]]) -> list[Candidate]:
    # This is far quicker than joining each candidate with its two articles.
    origins = _origins(connection, {article for row in rows for article in row[-2:]})
    found = []
    for first, second, *values, is_imported, article1, article2 in rows:
        original1, story1, outlet1, date1 = origins[article1]
        original2, story2, outlet2, date2 = origins[article2]
        days = 0 if is_imported else _days_apart(date1, date2)
        sources = (first, second), (original1, original2), (story1, story2), (outlet1, outlet2)
        found.append(Candidate._make((*sources, *values, days, bool(is_imported))))
    return found


def _origins(connection: sa.Connection, ids: set[int]) -> dict[int, tuple[Any, ...]]:
    """The original, story, outlet and date of each article, by its id."""
    original = sa.func.coalesce(articles.c.copy_of, articles.c.id)
    query = sa.select(articles.c.id, original, story_of(), articles.c.outlet, articles.c.date)
    return {id_: tuple(facts) for id_, *facts in rows_with(connection, query, articles.c.id, sorted(ids))}


def _days_apart(first: date | None, second: date | None) -> int | None:
    return abs(first - second).days if first and second else None


def unselected(pool: Iterable[Candidate]) -> list[Candidate]:
    return [candidate for candidate in pool if not candidate.selected]


@dataclass(frozen=True, slots=True)
class Side:
    """One sentence of a pair."""

    text: str
    words: list[str]  # never empty
    template: list[str]  # the words without names and numbers
    is_title: bool


class PairText:
    """A candidate's two sentences, and the passages that they have word for word."""

    def __init__(self, first: Side, second: Side) -> None:
        self.sides = (first, second)
        self.shorter, self.longer = sorted((first.words, second.words), key=len)
        passages = _shared_passages(self.shorter, self.longer)
        self.longest_passage = max(passages, key=len, default=[])
        self.copied_share = sum(map(len, passages)) / len(self.shorter)  # of the shorter sentence


def read_pair_texts(connection: sa.Connection, batch: Sequence[Candidate], tokenizer: Tokenizer) -> list[PairText]:
    """Read the text of each of these candidates."""
    query = sa.select(sentences.c.id, sentences.c.text, sentences.c.words, sentences.c.is_title)
    ids = sorted(set(chain.from_iterable(candidate.sentences for candidate in batch)))
    sides = {
        id_: Side(text, words.split() or [text], features_of(text, tokenizer).template, is_title)
        for id_, text, words, is_title in rows_with(connection, query, sentences.c.id, ids)
    }
    return [PairText(*(sides[id_] for id_ in candidate.sentences)) for candidate in batch]


def _shared_passages(words: Sequence[str], others: Sequence[str]) -> list[list[str]]:
    """The stretches of `words` that are made of runs which `others` has too."""
    theirs = set(_runs(others))
    shared = set[int]()
    for start, run in enumerate(_runs(words)):
        if run in theirs:
            shared.update(range(start, start + SHORTEST_PASSAGE))
    stretches = groupby(range(len(words)), shared.__contains__)
    return [[words[index] for index in stretch] for is_shared, stretch in stretches if is_shared]


def _runs(words: Sequence[str]) -> Iterable[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(SHORTEST_PASSAGE)), strict=False)
