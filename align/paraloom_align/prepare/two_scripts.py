"""What pairing does about articles in different scripts, beyond folding their words."""

import sqlalchemy as sa

from paraloom_core.store.database import Store
from paraloom_core.store.schema import IMPORTED, IS_ARTICLE, articles, sentences
from paraloom_core.text.scripts import mixture_warning
from paraloom_core.text.words import Tokenizer

_COPY_SHARE = 0.7  # of the words of the longer article
_SHORTEST_COPY = 40  # words; in a shorter text, a few changed words make another story
_SAMPLED_ARTICLES, _SAMPLED_CHARACTERS = 200, 300


def mark_transliterated_copies(store: Store) -> None:
    """Mark each article that awaits pairing as a copy, if its folded sentences are mostly those of an earlier one.

    An import compares the text as it is published, and so misses a wire story that was printed in both scripts.
    """
    with store.reading() as connection:
        copies = connection.execute(_copies()).all()
    with store.writing() as connection:
        for copy, earlier in copies:
            original = connection.scalar(sa.select(articles.c.copy_of).where(articles.c.id == earlier)) or earlier
            if original != copy:
                family = (articles.c.id == copy) | (articles.c.copy_of == copy)
                connection.execute(articles.update().where(family).values(copy_of=original))


def _copies() -> sa.Select[int, int]:
    """Each copy that is not yet marked, with the first article that had its sentences."""
    own = sentences.c
    is_news = IS_ARTICLE & ~articles.c.is_version & (articles.c.stage != IMPORTED)
    bodies = sa.select(own.article_id, own.words_key, own.length).join(articles).where(is_news, ~own.is_title)
    waiting = bodies.where(articles.c.stage == "split", articles.c.copy_of.is_(None)).cte()
    firsts = bodies.with_only_columns(own.words_key, sa.func.min(own.article_id).label("earlier"))
    first = firsts.where(own.words_key.in_(sa.select(waiting.c.words_key))).group_by(own.words_key).subquery()

    pair, shared = (waiting.c.article_id, first.c.earlier), sa.func.sum(waiting.c.length)
    query = sa.select(*pair).join_from(waiting, first, waiting.c.words_key == first.c.words_key)
    query = query.where(first.c.earlier < waiting.c.article_id).group_by(*pair).having(shared >= _SHORTEST_COPY)
    for article in pair:
        words = sa.select(sa.func.sum(own.length)).where(own.article_id == article, ~own.is_title)
        query = query.having(shared >= _COPY_SHARE * words.scalar_subquery())
    return query.order_by(*pair)


def mixture_notes(store: Store, tokenizer: Tokenizer) -> list[str]:
    """Tell the owner if the articles are in scripts that are not folded into one."""
    openings = sa.select(sa.func.substr(articles.c.text, 1, _SAMPLED_CHARACTERS)).where(IS_ARTICLE)
    with store.reading() as connection:
        # Their keys are hashes, so the first by key are a random sample.
        sample = connection.scalars(openings.order_by(articles.c.key).limit(_SAMPLED_ARTICLES)).all()
    warning = mixture_warning(map(tokenizer.fold, sample))
    return [warning] if warning else []
