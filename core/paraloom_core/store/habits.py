"""What the sentence splitter has learnt from the project's text."""

import sqlalchemy as sa

from paraloom_core.sentences import Habits, learn_habits
from paraloom_core.store.database import Store
from paraloom_core.store.queries import count, recall, remember
from paraloom_core.store.schema import articles

_SAMPLE_ARTICLES = 1000
_SAMPLE_CHARACTERS = 1_000_000


def known_habits(connection: sa.Connection) -> Habits:
    known = recall(connection, "habits")
    return Habits(frozenset(known["abbreviations"]), frozenset(known["starters"])) if known else Habits()


def fresh_habits(store: Store) -> Habits:
    """Learnt from a sample of all articles, and again whenever their number has doubled."""
    with store.reading() as connection:
        total, known = count(connection, articles), recall(connection, "habits")
        if known and total < 2 * known["articles"]:
            return known_habits(connection)
        opening = sa.func.substr(articles.c.text, 1, 2 * _SAMPLE_CHARACTERS // min(total, _SAMPLE_ARTICLES))
        # Keys are hashes, so their order is a fair and repeatable draw.
        sample = connection.scalars(sa.select(opening).order_by(articles.c.key).limit(_SAMPLE_ARTICLES))
        text = "\n".join(sample)[:_SAMPLE_CHARACTERS]
    habits = learn_habits(text)
    learnt = {"articles": total, "abbreviations": sorted(habits.abbreviations), "starters": sorted(habits.starters)}
    with store.writing() as connection:
        remember(connection, "habits", learnt)
    return habits
