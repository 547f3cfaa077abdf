"""A version in the store: its sentences, the rows that they make, and the sides that join several of them."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import sqlalchemy as sa

from paraloom_align.prepare.feature_cache import FeatureCache
from paraloom_align.versions.rows import Row
from paraloom_core.store.queries import insert_new, insert_rows
from paraloom_core.store.schema import articles, joined_sentences, sentence_references, sentences
from paraloom_core.store.stored_texts import NOT_JOINED

_UNSPACED_STOPS = tuple("。！？」』")


class Version(NamedTuple):
    article: int
    name: str
    ids: list[int]  # of its sentences, in reading order
    words: list[str]
    texts: list[str]
    rows: list[Row]  # none if it has no references
    row_texts: dict[range, str]  # by their sentences


def read_version(connection: sa.Connection, article: int) -> Version:
    about = sa.select(*articles.c["outlet", "text", "row_references"]).where(articles.c.id == article)
    name, text, references = connection.execute(about).one()
    query = sa.select(*sentences.c["id", "words", "text"]).where(sentences.c.article_id == article, NOT_JOINED)
    own = connection.execute(query.order_by(sentences.c.id)).all()
    texts = [sentence.text for sentence in own]
    paragraphs = text.split("\n\n") if references else []
    spans = _sentences_of(paragraphs, texts)
    rows = [Row(reference, span) for reference, span in zip(references or [], spans, strict=True) if span]
    ids, words = [sentence.id for sentence in own], [sentence.words for sentence in own]
    return Version(article, name, ids, words, texts, rows, dict(zip(spans, paragraphs, strict=True)))


def _sentences_of(paragraphs: Sequence[str], texts: Sequence[str]) -> list[range]:
    """The sentences of each paragraph. Between them they hold all its characters, but for spaces."""
    sentence_starts = list(accumulate(map(_size, texts), initial=0))[:-1]
    paragraph_starts = accumulate(map(_size, paragraphs), initial=0)
    firsts = (bisect_left(sentence_starts, start) for start in paragraph_starts)
    return [range(start, stop) for start, stop in pairwise(firsts)]


def _size(text: str) -> int:
    return len("".join(text.split()))


def store_references(connection: sa.Connection, version: Version) -> None:
    """Give each sentence the reference of its row."""
    rows = [
        {"sentence_id": version.ids[sentence], "reference": row.reference}
        for row in version.rows
        if row.reference
        for sentence in row.sentences
    ]
    insert_new(connection, sentence_references, rows)


def side_ids(connection: sa.Connection, version: Version, sides: Sequence[range], cache: FeatureCache) -> list[int]:
    """The id of each side. Several sentences are stored once more as one, so that a side always has one id."""
    query = sa.select(*joined_sentences.c["first_id", "last_id", "sentence_id"]).join(sentences)
    stored = connection.execute(query.where(sentences.c.article_id == version.article))
    known = {(first, last): joined for first, last, joined in stored} | {(id_, id_): id_ for id_ in version.ids}
    ends = [(version.ids[side[0]], version.ids[side[-1]]) for side in sides]
    side_with = dict(zip(ends, sides, strict=True))
    if new := sorted(side_with.keys() - known.keys()):
        texts = [_joined_text(version, side_with[end]) for end in new]
        features = zip(texts, cache.features(texts), strict=True)
        insert = sentences.insert().returning(sentences.c.id, sort_by_parameter_order=True)
        ids = connection.scalars(insert, [own.sentence_row(version.article, text) for text, own in features]).all()
        known |= dict(zip(new, ids, strict=True))
        rows = [{"sentence_id": known[first, last], "first_id": first, "last_id": last} for first, last in new]
        insert_rows(connection, joined_sentences, rows)
    return [known[end] for end in ends]


def _joined_text(version: Version, side: range) -> str:
    if side in version.row_texts:
        return version.row_texts[side]
    *before, last = version.texts[side.start : side.stop]
    return "".join(text if text.endswith(_UNSPACED_STOPS) else f"{text} " for text in before) + last
