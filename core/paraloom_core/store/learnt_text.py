"""What is learnt from the project's own text: each outlet's boilerplate, and the sentence splitter's model.

Boilerplate is the lines that one outlet repeats across many articles: adverts, credits, calls to subscribe. Articles
are stored whole, and such lines are left out when one is read. So a line that turns out to be boilerplate only next
week still goes from this week's articles.
"""

from collections import Counter
from collections.abc import Iterable

import sqlalchemy as sa

from paraloom_core.records import Article
from paraloom_core.store.database import Store
from paraloom_core.store.queries import count, recall, remember, upsert
from paraloom_core.store.schema import IS_ARTICLE, articles, outlet_lines
from paraloom_core.text.normalizing import fingerprint
from paraloom_core.text.sentences import SplitterModel, train_splitter

_MANY_ARTICLES = 5

_SPLITTER_MODEL = "habits"  # its name in `state`
_SAMPLE_ARTICLES = 1000
_SAMPLE_CHARACTERS = 1_000_000


def count_lines(connection: sa.Connection, articles: Iterable[Article], times: int = 1) -> None:
    """Count each line of the articles for its outlet. With `times=-1`, take them out of the count."""
    counts = Counter(
        fingerprint(article.outlet, line)
        for article in articles
        if article.outlet and "\n" in article.text
        for line in set(article.text.split("\n"))
        if line
    )
    rows = [{"key": key, "articles": times * seen} for key, seen in sorted(counts.items())]
    upsert(connection, outlet_lines, rows, add_to="articles")


class Boilerplate:
    """The lines that outlets repeat, as they are known when this is made."""

    def __init__(self, connection: sa.Connection) -> None:
        repeated = sa.select(outlet_lines.c.key).where(outlet_lines.c.articles >= _MANY_ARTICLES)
        self._keys = set(connection.scalars(repeated))

    def remove(self, outlet: str | None, text: str) -> str:
        """The text without its outlet's boilerplate, or whole if that would leave nothing."""
        if not outlet or not self._keys:
            return text
        kept = "\n".join(line for line in text.split("\n") if fingerprint(outlet, line) not in self._keys)
        while "\n\n\n" in kept:
            kept = kept.replace("\n\n\n", "\n\n")
        return kept.strip() or text


def stored_splitter_model(connection: sa.Connection) -> SplitterModel:
    known = recall(connection, _SPLITTER_MODEL)
    return SplitterModel(frozenset(known["abbreviations"]), frozenset(known["starters"])) if known else SplitterModel()


def fresh_splitter_model(store: Store) -> SplitterModel:
    """The splitter's model, learnt from a sample of all articles, and again whenever their number has doubled."""
    with store.reading() as connection:
        total, known = count(connection, articles, IS_ARTICLE), recall(connection, _SPLITTER_MODEL)
        if known and total < 2 * known["articles"]:
            return stored_splitter_model(connection)
        from_each = 2 * _SAMPLE_CHARACTERS // min(total, _SAMPLE_ARTICLES)  # twice its share, as many are shorter
        opening = sa.func.substr(articles.c.text, 1, from_each)
        # Keys are hashes, so their order is a fair and repeatable sample.
        sample = connection.scalars(
            sa.select(opening).where(IS_ARTICLE).order_by(articles.c.key).limit(_SAMPLE_ARTICLES)
        )
        text = "\n".join(sample)[:_SAMPLE_CHARACTERS]
    model = train_splitter(text)
    learnt = {"articles": total, "abbreviations": sorted(model.abbreviations), "starters": sorted(model.starters)}
    with store.writing() as connection:
        remember(connection, _SPLITTER_MODEL, learnt)
    return model
