"""Stories, versions, sentences and boilerplate in the store, as more than one stage needs them.

A story is a group of articles that tell the same thing. Pairing finds the stories, and all else reads them here.
Versions of one text are stored as articles. Their set is their story, and "set/version" is their outlet.

Boilerplate is the lines that one outlet repeats across many articles: adverts, credits, calls to subscribe. Articles
are stored whole, and such lines are left out when one is read. So a line that turns out to be boilerplate only next
week still goes from this week's articles.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache

import sqlalchemy as sa

from paraloom_core.progress import batched
from paraloom_core.records import Article
from paraloom_core.store.backlog import file_keys, waiting_keys
from paraloom_core.store.database import Store
from paraloom_core.store.queries import count, values_of
from paraloom_core.store.schema import (
    IMPORTED,
    IS_ARTICLE,
    articles,
    candidates,
    imported_candidates,
    joined_sentences,
    outlet_lines,
    pairs,
    sentences,
    silver_pairs,
    writing_tasks,
)
from paraloom_core.text.normalizing import fingerprint

_ARTICLES_A_WRITE = 5000
_MANY_ARTICLES = 5  # of one outlet, that make a line boilerplate

ROUTE = "versions"  # of their candidates
ALIGNED = "aligned"  # their last stage, in place of "paired", so that no source of news searches them

NOT_JOINED = ~sa.exists().where(joined_sentences.c.sentence_id == sentences.c.id)

_QUEUED = (pairs.c.sentence1_id, pairs.c.sentence2_id, writing_tasks.c.sentence_id)
IN_QUEUE = sa.or_(*(sa.exists().where(queued == sentences.c.id) for queued in _QUEUED))
HAS_QUEUE = sa.or_(*(sa.exists().where(queued > 0) for queued in _QUEUED))  # asked once a query, of the indexes
_MINED = (silver_pairs.c.sentence1_id, silver_pairs.c.sentence2_id)
_IS_SILVER = sa.or_(*(sa.exists().where(mined == sentences.c.id) for mined in _MINED))

CONTEXT_SENTENCES = 2  # before a sentence, and after it
_SHORTEST_LEAD = 5  # words; a shorter first line is a date or a byline


def story_of(article: sa.FromClause = articles) -> sa.ColumnElement[int]:
    """An article's story, as a column.

    A story is numbered after its first article. An article in no group is a story of its own, with its copies.
    """
    return sa.func.coalesce(article.c.story, article.c.copy_of, article.c.id)


def store_stories(store: Store, stories: Mapping[int, Collection[int]]) -> None:
    """Put articles into the stories with these numbers."""
    update = articles.update().where(articles.c.id == sa.bindparam("article"))
    rows = ({"article": article, "story": story} for story, members in stories.items() for article in members)
    for batch in batched(rows, _ARTICLES_A_WRITE):
        with store.writing() as connection:
            connection.execute(update, batch)


def has_only_versions(connection: sa.Connection) -> bool:
    kinds = sa.select(articles.c.is_version).where(IS_ARTICLE).distinct()
    return connection.scalars(kinds).all() == [True]


def parts_of(connection: sa.Connection, sentence: int) -> tuple[int, ...]:
    """The first and the last of the sentences that a joined one repeats, or else the sentence itself."""
    query = sa.select(joined_sentences.c.first_id, joined_sentences.c.last_id)
    return tuple(connection.execute(query.where(joined_sentences.c.sentence_id == sentence)).first() or [sentence])


def part_keys(connection: sa.Connection, which: sa.ColumnElement[bool]) -> set[int]:
    """The keys of the words of these sentences of versions. A joined one gives those of its parts."""
    return set(connection.scalars(_keys_of_parts().where(which)))


@cache  # a draw asks hundreds of times, and to build the query takes longer than to run it
def _keys_of_parts() -> sa.Select[int]:
    first, last = (sa.func.coalesce(end, sentences.c.id) for end in joined_sentences.c["first_id", "last_id"])
    part = sentences.alias()
    chosen = sentences.join(articles).outerjoin(joined_sentences).join(part, part.c.id.between(first, last))
    return sa.select(part.c.words_key).select_from(chosen).where(articles.c.is_version)


@dataclass(frozen=True)
class Surroundings:
    before: list[str]
    after: list[str]


def part_of(sentence: sa.FromClause = sentences, article: sa.FromClause = articles) -> sa.ColumnElement[str]:
    """Whether a sentence is in its article's title, lead or body. If no lead is marked, the first sentence is it."""
    other = sentences.alias()
    first = sa.select(sa.func.min(other.c.id)).where(
        other.c.article_id == sentence.c.article_id, ~other.c.is_title, other.c.length >= _SHORTEST_LEAD
    )
    is_first = sentence.c.id == first.correlate_except(other).scalar_subquery()
    is_in_lead = sa.func.replace(article.c.lead, sentence.c.text, "") != article.c.lead
    return sa.case(
        ((article.c.stage == IMPORTED) | article.c.is_version, None),
        (sentence.c.is_title, "title"),
        (sa.func.coalesce(is_in_lead, is_first), "lead"),
        (sentence.c.id.is_not(None), "body"),
    )


def count_sentences(connection: sa.Connection) -> int:
    """Count the sentences that were split from articles: not those of imported candidates, or several joined as one."""
    return (
        count(connection, sentences) - 2 * count(connection, imported_candidates) - count(connection, joined_sentences)
    )


def surroundings(connection: sa.Connection, sentence: int | None) -> Surroundings:
    """The sentences just before and after this one in its article."""
    if sentence is None:
        return Surroundings([], [])
    article = sa.select(sentences.c.article_id).where(sentences.c.id == sentence).scalar_subquery()
    near = sa.select(sentences.c.text).where(sentences.c.article_id == article, NOT_JOINED).limit(CONTEXT_SENTENCES)
    parts = parts_of(connection, sentence)
    before = connection.scalars(near.where(sentences.c.id < parts[0]).order_by(sentences.c.id.desc())).all()
    after = connection.scalars(near.where(sentences.c.id > parts[-1]).order_by(sentences.c.id)).all()
    return Surroundings(list(reversed(before)), list(after))


def split_again(connection: sa.Connection, which: sa.ColumnElement[bool]) -> int:
    """Remove the articles' sentences and candidates, and count the articles. Queued and mined ones keep theirs."""
    free = which & IS_ARTICLE & ~sa.exists().where(sentences.c.article_id == articles.c.id, IN_QUEUE | _IS_SILVER)
    theirs = sa.select(sentences.c.id).where(sentences.c.article_id.in_(sa.select(articles.c.id).where(free)))
    for side in (candidates.c.sentence1_id, candidates.c.sentence2_id):
        connection.execute(candidates.delete().where(side.in_(theirs)))
    connection.execute(sentences.delete().where(sentences.c.id.in_(theirs)))
    return connection.execute(articles.update().where(free).values(stage="new")).rowcount


def count_lines(connection: sa.Connection, articles: Iterable[Article], times: int = 1) -> None:
    """Count each line of the articles for its outlet. With `times=-1`, take them out of the count."""
    counts = Counter(key for article in articles for key in article.line_keys())
    file_keys(connection, outlet_lines, {key: times * seen for key, seen in counts.items()})


class Boilerplate:
    """The lines that outlets repeat, as they are known when this is made."""

    def __init__(self, connection: sa.Connection) -> None:
        repeated = sa.select(outlet_lines.c.key).where(outlet_lines.c.articles >= _MANY_ARTICLES)
        self._keys = set(connection.scalars(repeated))
        counts = waiting_keys(connection, outlet_lines)
        counts.update(values_of(connection, outlet_lines, counts))
        self._keys.update(key for key, seen in counts.items() if seen >= _MANY_ARTICLES)

    def remove(self, outlet: str | None, text: str) -> str:
        """The text without its outlet's boilerplate, or whole if that would leave nothing."""
        if not outlet or not self._keys:
            return text
        kept = "\n".join(line for line in text.split("\n") if fingerprint(outlet, line) not in self._keys)
        while "\n\n\n" in kept:
            kept = kept.replace("\n\n\n", "\n\n")
        return kept.strip() or text
