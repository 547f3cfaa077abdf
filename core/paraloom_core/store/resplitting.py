"""Sending articles back to be split again."""

import sqlalchemy as sa

from paraloom_core.store.rated import IN_QUEUE
from paraloom_core.store.schema import articles, candidates, sentences


def split_again(connection: sa.Connection, which: sa.ColumnElement[bool]) -> int:
    """Remove the articles' sentences and candidates, and count the articles. One with a selected sentence stays."""
    free = which & ~sa.exists().where(sentences.c.article_id == articles.c.id, IN_QUEUE)
    theirs = sa.select(sentences.c.id).where(sentences.c.article_id.in_(sa.select(articles.c.id).where(free)))
    for side in (candidates.c.sentence1_id, candidates.c.sentence2_id):
        connection.execute(candidates.delete().where(side.in_(theirs)))
    connection.execute(sentences.delete().where(sentences.c.id.in_(theirs)))
    return connection.execute(articles.update().where(free).values(stage="new")).rowcount
