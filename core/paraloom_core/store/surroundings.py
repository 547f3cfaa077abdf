"""The sentences around a stored one."""

from dataclasses import dataclass

import sqlalchemy as sa

from paraloom_core.store.schema import sentences

_EACH_WAY = 2


@dataclass(frozen=True)
class Surroundings:
    before: list[str]
    after: list[str]


def surroundings(connection: sa.Connection, sentence: int | None) -> Surroundings:
    if sentence is None:
        return Surroundings([], [])
    article = sa.select(sentences.c.article_id).where(sentences.c.id == sentence).scalar_subquery()
    near = sa.select(sentences.c.text).where(sentences.c.article_id == article).limit(_EACH_WAY)
    before = connection.scalars(near.where(sentences.c.id < sentence).order_by(sentences.c.id.desc())).all()
    after = connection.scalars(near.where(sentences.c.id > sentence).order_by(sentences.c.id)).all()
    return Surroundings(list(reversed(before)), list(after))
