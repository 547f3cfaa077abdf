"""The candidate source for versions: each new version is aligned with the others of its set."""

from dataclasses import dataclass, field
from typing import NamedTuple

import sqlalchemy as sa

from paraloom_align.prepare.sentence_features import features_of
from paraloom_align.versions.beads import Bead, find_beads
from paraloom_core.progress import Progress, batched
from paraloom_core.store.database import Store
from paraloom_core.store.queries import insert_new, insert_rows
from paraloom_core.store.schema import articles, candidates, joined_sentences, sentences
from paraloom_core.store.stored_texts import ALIGNED, NOT_JOINED, ROUTE
from paraloom_core.text.words import Tokenizer

_BEADS_A_WRITE = 2000
_POOR_SHARE = 0.5  # of the shorter version's sentences
_POOR_SHOWN = 5
_UNSPACED_STOPS = tuple("。！？」』")


@dataclass
class VersionReport:
    versions: int = 0  # that were new
    alignments: int = 0  # of two versions each
    aligned: int = 0
    joined: int = 0  # of those aligned, with two sentences on a side
    nearby: int = 0
    notes: list[str] = field(default_factory=list)


class _Version(NamedTuple):
    article: int
    name: str
    ids: list[int]  # of its sentences, in reading order
    words: list[str]
    texts: list[str]


def align_versions(store: Store, tokenizer: Tokenizer, progress: Progress) -> VersionReport:
    """Align each new version with the earlier ones of its set, and store the candidates.

    Run this before the news is searched: it takes the versions out of the stage that those sources read. A version is
    marked when all its candidates are stored, so a run that is cut short does that one again.
    """
    query = sa.select(articles.c.id, articles.c.given_story).where(articles.c.is_version).order_by(articles.c.id)
    with store.reading() as connection:
        waiting = connection.execute(query.where(articles.c.stage == "split")).all()
    report = VersionReport(len(waiting))
    poor = []
    for done, (article, set_name) in enumerate(waiting):
        progress("Aligning versions", done, len(waiting))
        with store.reading() as connection:
            in_the_set = query.where(articles.c.given_story == set_name, articles.c.stage == ALIGNED)
            earlier = connection.scalars(in_the_set).all()
        for other in earlier:
            first, second = _read(store, other), _read(store, article)
            matched = _align(store, first, second, tokenizer, report)
            if matched < _POOR_SHARE * min(len(first.ids), len(second.ids)):
                poor.append(f"{first.name} and {second.name}")
        with store.writing() as connection:
            connection.execute(articles.update().where(articles.c.id == article).values(stage=ALIGNED))
    if poor:
        more = f"; {len(poor) - _POOR_SHOWN:,} more" if len(poor) > _POOR_SHOWN else ""
        report.notes.append(
            f"Few sentences match in: {'; '.join(poor[:_POOR_SHOWN])}{more}. "
            "Check that they tell the same thing, in the same order and the same language."
        )
    return report


def _read(store: Store, article: int) -> _Version:
    query = sa.select(*sentences.c["id", "words", "text"]).where(sentences.c.article_id == article, NOT_JOINED)
    with store.reading() as connection:
        name = connection.execute(sa.select(articles.c.outlet).where(articles.c.id == article)).scalar_one()
        rows = connection.execute(query.order_by(sentences.c.id)).all()
    return _Version(article, name, [row.id for row in rows], [row.words for row in rows], [row.text for row in rows])


def _align(store: Store, first: _Version, second: _Version, tokenizer: Tokenizer, report: VersionReport) -> int:
    """Store the candidates of two versions, and say how many sentences found a counterpart."""
    beads = find_beads(first.words, second.words)
    for batch in batched(beads.aligned + beads.nearby, _BEADS_A_WRITE):
        with store.writing() as connection:
            ids1 = _sentence_ids(connection, first, [bead.first for bead in batch], tokenizer)
            ids2 = _sentence_ids(connection, second, [bead.second for bead in batch], tokenizer)
            rows = [
                {"sentence1_id": id1, "sentence2_id": id2, **_measures(bead, first, second)}
                for bead, id1, id2 in zip(batch, ids1, ids2, strict=True)
            ]
            insert_new(connection, candidates, rows)
    report.alignments += 1
    report.aligned += len(beads.aligned)
    report.joined += sum(max(len(bead.first), len(bead.second)) > 1 for bead in beads.aligned)
    report.nearby += len(beads.nearby)
    return beads.matched


def _measures(bead: Bead, first: _Version, second: _Version) -> dict[str, object]:
    """A bead's columns in `candidates`. Its probability stands where news has the margin score."""
    words1 = {word for row in bead.first for word in first.words[row].split()}
    words2 = {word for row in bead.second for word in second.words[row].split()}
    return {
        "shared_words": len(words1 & words2),
        "similarity": round(len(words1 & words2) / len(words1 | words2), 4),
        "closeness": bead.cosine,
        "context": bead.context,
        "worth": bead.probability,
        "route": ROUTE,
        "selected": False,
    }


def _sentence_ids(connection: sa.Connection, version: _Version, sides: list[range], tokenizer: Tokenizer) -> list[int]:
    """The id of each side. Two sentences in a row are stored once more as one, so that a side always has one id."""
    query = sa.select(joined_sentences.c.first_id, joined_sentences.c.sentence_id).join(sentences)
    joined = dict(connection.execute(query.where(sentences.c.article_id == version.article)).all())
    starts = {side.start for side in sides if len(side) > 1}
    if new := sorted(start for start in starts if version.ids[start] not in joined):
        insert = sentences.insert().returning(sentences.c.id, sort_by_parameter_order=True)
        ids = connection.scalars(insert, [_joined_row(version, start, tokenizer) for start in new]).all()
        rows = [
            {"sentence_id": id_, "first_id": version.ids[start], "last_id": version.ids[start + 1]}
            for id_, start in zip(ids, new, strict=True)
        ]
        insert_rows(connection, joined_sentences, rows)
        joined |= {row["first_id"]: row["sentence_id"] for row in rows}
    return [joined[version.ids[side.start]] if len(side) > 1 else version.ids[side.start] for side in sides]


def _joined_row(version: _Version, start: int, tokenizer: Tokenizer) -> dict[str, object]:
    first, second = version.texts[start : start + 2]
    text = first + second if first.endswith(_UNSPACED_STOPS) else f"{first} {second}"
    return features_of(text, tokenizer).sentence_row(version.article, text)
