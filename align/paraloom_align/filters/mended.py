"""The stored sentences that a curated pair uses up: its own two, and any neighbour that the owner joined to one.

A neighbour is told by the pair's text, since the owner may type, paste or trim it as well as press a button.
"""

from collections.abc import Iterator

import sqlalchemy as sa
from rapidfuzz.distance import LCSseq

from paraloom_core.store.schema import pairs, sentences
from paraloom_core.store.stored_texts import NOT_JOINED, parts_of

_SHARE_JOINED = 0.6  # of a neighbour's characters; unrelated text has under half of them in the same order


def curated_sentences(connection: sa.Connection) -> set[int]:
    """The ids of the sentences in all curated pairs."""
    found = set()
    for id_, text in (pairs.c["sentence1_id", "sentence1"], pairs.c["sentence2_id", "sentence2"]):
        query = sa.select(id_, text, sentences.c.text).join(sentences, sentences.c.id == id_)
        for sentence, kept, stored in connection.execute(query.where(pairs.c.drawn_by == "curated")).all():
            found.add(sentence)
            if kept != stored:
                found.update(joined_neighbours(connection, sentence, kept))
    return found


def joined_neighbours(connection: sa.Connection, sentence: int, mended: str) -> Iterator[int]:
    """The ids of the sentences just before and after this one that its mended text has taken in."""
    own = connection.execute(sa.select(sentences).where(sentences.c.id == sentence)).one()
    parts = parts_of(connection, sentence)
    near = sa.select(sentences.c.id, sentences.c.text).where(sentences.c.article_id == own.article_id, NOT_JOINED)
    before = near.where(sentences.c.id < parts[0]).order_by(sentences.c.id.desc())
    after = near.where(sentences.c.id > parts[-1]).order_by(sentences.c.id)
    matched_alone = LCSseq.similarity(mended, own.text)
    for query in (before, after):
        if neighbour := connection.execute(query.limit(1)).first():
            together = f"{neighbour.text} {own.text}" if query is before else f"{own.text} {neighbour.text}"
            gained = LCSseq.similarity(mended, together) - matched_alone
            if gained >= _SHARE_JOINED * len(neighbour.text):
                yield neighbour.id
