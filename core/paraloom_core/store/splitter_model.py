"""What the sentence splitter has learnt from the project's text."""

import sqlalchemy as sa

from paraloom_core.store.database import Store
from paraloom_core.store.queries import count, recall, remember
from paraloom_core.store.schema import IS_ARTICLE, articles
from paraloom_core.text.sentences import SplitterModel, train_splitter

_SPLITTER_MODEL = "habits"  # its name in `state`
_SAMPLE_ARTICLES = 1000
_SAMPLE_CHARACTERS = 1_000_000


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
