"""The references of sentences from versions that have rows, such as "Genesis 1:2".

A reference is unique within its version. `articles.row_references` has one for each paragraph of the version's text.
It is empty for a version without rows, and null for one that was stored before format 0004.
"""

from collections.abc import Iterable

import sqlalchemy as sa

from paraloom_core.store.queries import rows_with
from paraloom_core.store.schema import joined_sentences, sentence_references, sentences


def references_of(connection: sa.Connection, ids: Iterable[int]) -> dict[int, tuple[str, str]]:
    """For each of these sentences that has references, those of its first and of its last row.

    The two differ only where one version has a single row for several of the other's.
    """
    query = sa.select(sentences.c.id).outerjoin(joined_sentences)
    for end in (joined_sentences.c.first_id, joined_sentences.c.last_id):
        row = sentence_references.alias()
        query = query.join(row, row.c.sentence_id == sa.func.coalesce(end, sentences.c.id)).add_columns(row.c.reference)
    return {id_: (first, last) for id_, first, last in rows_with(connection, query, sentences.c.id, ids)}
