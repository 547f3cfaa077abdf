"""The candidate source for versions: each new version is aligned with the others of its set, and gets negatives."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from paraloom_align.descriptions import PLACES_A_NEGATIVE
from paraloom_align.prepare.feature_cache import FeatureCache
from paraloom_align.versions.beads import SURE, likely_beads, runs_together, words_of, worth_rating
from paraloom_align.versions.lookalikes import Place, find_lookalikes
from paraloom_align.versions.rows import row_beads
from paraloom_align.versions.stored_versions import Version, read_version, side_ids, store_references
from paraloom_core.progress import Progress, batched
from paraloom_core.store.database import Store
from paraloom_core.store.queries import Row, count, insert_new, recall, remember
from paraloom_core.store.schema import articles, candidates, joined_sentences, sentences
from paraloom_core.store.stored_texts import ALIGNED, ROUTE, story_of
from paraloom_core.text.words import Tokenizer

_BEADS_A_WRITE = 2000
_POOR_SHARE = 0.5  # of the shorter version's sentences
_POOR_SHOWN = 5
_FEWEST_NEGATIVE_WORDS = 4
_LACKING_NEGATIVES = "versions_lacking_negatives"  # in `state`: the first of them, if a run was cut short

_VERSIONS = sa.select(articles.c.id, articles.c.given_story).where(articles.c.is_version).order_by(articles.c.id)


@dataclass
class VersionReport:
    versions: int = 0  # that were new
    alignments: int = 0  # of two versions each
    aligned: int = 0
    joined: int = 0  # of those aligned, with several sentences on a side
    nearby: int = 0  # lookalikes from other places, as negatives
    notes: list[str] = field(default_factory=list)


def align_versions(store: Store, tokenizer: Tokenizer, progress: Progress) -> VersionReport:
    """Align each new version with the earlier ones of its set, and store the candidates.

    Run this before the news is searched: it takes the versions out of the stage that those sources read. A version is
    marked when all its beads are stored, so a run that is cut short does that one again.
    """
    with store.reading() as connection:
        waiting = connection.execute(_VERSIONS.where(articles.c.stage == "split")).all()
        first_new = recall(connection, _LACKING_NEGATIVES)
    report = VersionReport(len(waiting))
    cache = FeatureCache(tokenizer)
    poor = []
    for done, (article, set_name) in enumerate(waiting):
        progress("Aligning versions", done, len(waiting))
        with store.reading() as connection:
            second = read_version(connection, article)
            in_the_set = _VERSIONS.where(articles.c.given_story == set_name, articles.c.stage == ALIGNED)
            earlier = connection.scalars(in_the_set).all()
        for other in earlier:
            with store.reading() as connection:
                first = read_version(connection, other)
            matched = _align(store, first, second, cache, report)
            if matched < _POOR_SHARE * min(len(first.ids), len(second.ids)):
                poor.append(f"{first.name} and {second.name}")
        first_new = min(first_new or article, article)
        with store.writing() as connection:
            store_references(connection, second)
            connection.execute(articles.update().where(articles.c.id == article).values(stage=ALIGNED))
            remember(connection, _LACKING_NEGATIVES, first_new)
    if first_new:
        progress("Finding negatives", 0, None)
        report.nearby = _add_negatives(store, first_new)
    if poor:
        more = f"; {len(poor) - _POOR_SHOWN:,} more" if len(poor) > _POOR_SHOWN else ""
        report.notes.append(
            f"Few sentences match in: {'; '.join(poor[:_POOR_SHOWN])}{more}. "
            "Check that they tell the same thing, in the same order and the same language."
        )
    return report


def _align(store: Store, first: Version, second: Version, cache: FeatureCache, report: VersionReport) -> int:
    """Store the beads of two versions as candidates, and say how many sentences found a counterpart."""
    if first.rows and second.rows:
        likely = row_beads(first.words, second.words, first.rows, second.rows)
    else:
        likely = [
            bead
            for bead in likely_beads(first.words, second.words)
            if not (runs_together(first.texts, bead.first) or runs_together(second.texts, bead.second))
        ]
    beads = worth_rating(likely, first.words, second.words)
    for batch in batched(beads, _BEADS_A_WRITE):
        with store.writing() as connection:
            ids1 = side_ids(connection, first, [bead.first for bead in batch], cache)
            ids2 = side_ids(connection, second, [bead.second for bead in batch], cache)
            rows = [
                _candidate(id1, id2, words_of(first.words, bead.first), words_of(second.words, bead.second))
                | {"closeness": bead.cosine, "context": bead.context, "worth": bead.probability}
                for bead, id1, id2 in zip(batch, ids1, ids2, strict=True)
            ]
            insert_new(connection, candidates, rows)
    report.alignments += 1
    report.aligned += len(beads)
    report.joined += sum(max(len(bead.first), len(bead.second)) > 1 for bead in beads)
    return len({sentence for bead in likely for sentence in bead.first})


def _candidate(id1: int, id2: int, words1: str, words2: str) -> dict[str, object]:
    """A row of `candidates`, but for its measures. A bead's probability stands where news has the margin score."""
    first, second = set(words1.split()), set(words2.split())
    return {
        "sentence1_id": id1,
        "sentence2_id": id2,
        "shared_words": len(first & second),
        "similarity": round(len(first & second) / len(first | second), 4),
        "route": ROUTE,
        "selected": False,
    }


def _add_negatives(store: Store, first_new: int) -> int:
    """Store lookalikes for the sure beads of the versions from `first_new` on, and count them."""
    with store.reading() as connection:
        before = count(connection, candidates)
        stored = connection.execute(_candidates_of_versions()).all()
        pools = _pools(connection, stored)
    linked = {(row.story1, row.story2) for row in stored}
    rows = []
    for pool in pools:
        places = [Place(row.words1, row.words2, row.story1, row.article2 >= first_new) for row in pool]
        wanted = math.ceil(sum(place.is_new for place in places) / PLACES_A_NEGATIVE)
        for first, second, cosine, shared_detail in find_lookalikes(places, sorted(linked))[:wanted] if wanted else []:
            one, other = pool[first], pool[second]
            linked.add((one.story1, other.story2))
            measures = {"closeness": cosine, "context": shared_detail, "worth": 0.0}
            rows.append(_candidate(one.sentence1_id, other.sentence2_id, one.words1, other.words2) | measures)
    for batch in batched(rows, _BEADS_A_WRITE):
        with store.writing() as connection:
            insert_new(connection, candidates, batch)
    with store.writing() as connection:
        remember(connection, _LACKING_NEGATIVES, 0)
        return count(connection, candidates) - before


def _candidates_of_versions() -> sa.Select[*tuple[Any, ...]]:
    """Those candidates in reading order, each side with its words, its article and its set's story."""
    sides = candidates.c["sentence1_id", "sentence2_id"]
    query = sa.select(*sides, candidates.c.worth).where(candidates.c.route == ROUTE)
    for number, side in enumerate(sides, 1):
        sentence, article = sentences.alias(), articles.alias()
        query = query.join_from(candidates, sentence, sentence.c.id == side)
        query = query.join_from(sentence, article, article.c.id == sentence.c.article_id)
        query = query.add_columns(
            sentence.c.words.label(f"words{number}"),
            sentence.c.length.label(f"length{number}"),
            article.c.id.label(f"article{number}"),
            story_of(article).label(f"story{number}"),
        )
    query = query.outerjoin_from(candidates, joined_sentences, joined_sentences.c.sentence_id == sides[0])
    return query.order_by(sa.func.coalesce(joined_sentences.c.first_id, sides[0]), *sides)


def _pools(connection: sa.Connection, stored: Sequence[Row]) -> list[list[Row]]:
    """The sure beads, in pools that have each place once: those of every set's first two versions, and so on."""
    sets = defaultdict(list)
    for article, set_name in connection.execute(_VERSIONS.where(articles.c.stage == ALIGNED)):
        sets[set_name].append(article)
    ranks = {article: rank for members in sets.values() for rank, article in enumerate(members)}
    pools = defaultdict(list)
    for row in stored:
        is_long_enough = min(row.length1, row.length2) >= _FEWEST_NEGATIVE_WORDS
        if row.worth > SURE and is_long_enough and row.article1 in ranks and row.article2 in ranks:
            pools[ranks[row.article1], ranks[row.article2]].append(row)
    return list(pools.values())
