"""Which pairs make up the corpus: those that are fully rated, less the sources that the owner keeps out."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import sqlalchemy as sa

from paraloom_core.errors import ParaloomError
from paraloom_core.policy import RatingPolicy
from paraloom_core.records import Pair
from paraloom_core.remedies import Run, Set, SettingName
from paraloom_core.settings import ExportSettings
from paraloom_core.simulation import simulation_notes
from paraloom_core.store.pair_queue import NOT_DROPPED, OPEN_FLAGS, rated_pairs
from paraloom_core.store.queries import Row
from paraloom_core.store.row_references import references_of
from paraloom_core.store.schema import IMPORTED, articles, pairs, raters, rewrites, sentences, writing_tasks
from paraloom_core.store.stored_policy import FINISHED, is_sampling, stored_policy
from paraloom_core.store.stored_texts import part_of
from paraloom_core.text.normalizing import fingerprint
from paraloom_export.columns import SIDES
from paraloom_export.source_tracing import pairs_of_outlets, reservations_of

_FLAGGED = pairs.c.id.in_(OPEN_FLAGS)
_EXCLUDED = {
    "outlet": "Pairs from outlets that the owner named",
    "reserved": "Pairs from pages that reserve text-mining rights",
}


@dataclass(frozen=True)
class Exclusions:
    """The sources whose pairs stay out of a release."""

    outlets: tuple[str, ...]
    reserved: bool  # pages that reserve text-mining rights

    @classmethod
    def of(cls, settings: ExportSettings, outlets: Iterable[str] = (), reserved: bool = False) -> Self:
        """The exclusions of the settings, with those that are asked for one export."""
        named = [outlets] if isinstance(outlets, str) else outlets
        return cls((*settings.leave_out_outlets, *named), settings.leave_out_reserved or reserved)


@dataclass(frozen=True)
class QueuedPair:
    """A pair of the queue, with what the store knows of its sentences and whether it is released."""

    pair: Pair
    stored: Row  # the columns of `_stored_columns`
    status: str  # `included`, or why not: as in `release_sizes`, or else `outlet` or `reserved`
    reserved: tuple[str | None, str | None]  # of each sentence's page, as in `Article`
    references: tuple[str | None, str | None]  # of each sentence's rows: "1:2", or "1:4 to 1:5"

    @property
    def is_included(self) -> bool:
        return self.status == "included"

    @property
    def mended(self) -> tuple[bool, bool]:
        """Whether each sentence was edited after it was cut from its article."""
        return _differs(self.pair.sentence1, self.stored.source1), _differs(self.pair.sentence2, self.stored.source2)


@dataclass(frozen=True)
class Corpus:
    """The queue as a release sees it."""

    queue: list[QueuedPair]  # every pair that the owner has not dropped
    sizes: Counter[str]  # pairs by their status
    simulated_raters: frozenset[str]
    notes: list[str]
    is_sampling: bool  # for agreement
    policy: RatingPolicy

    @cached_property
    def included(self) -> list[QueuedPair]:
        return [queued for queued in self.queue if queued.is_included]


def release_sizes(connection: sa.Connection, flagged: bool = False, unfinished: bool = False) -> Counter[str]:
    """Count the pairs that a release would have `included`, or leave out as `unfinished`, `flagged` or `dropped`."""
    statuses = sa.select(_status(flagged, unfinished)).subquery()
    query = sa.select(statuses.c.status, sa.func.count()).group_by(statuses.c.status)
    return Counter(dict(connection.execute(query).all()))


def corpus_of(
    connection: sa.Connection, exclusions: Exclusions, flagged: bool = False, unfinished: bool = False
) -> Corpus:
    """Read the fully rated pairs that nobody has flagged, and on request the others that have a rating."""
    policy = stored_policy(connection)
    sizes = release_sizes(connection, flagged, unfinished)
    if not sizes["included"]:
        waiting = " that is not flagged" if sizes["flagged"] else ""
        raise ParaloomError(
            f"No pair{waiting} has all its {policy.raters} ratings yet. If fewer will do, ",
            Set("rating.raters"),
            " to a lower number. To see what comes next, ",
            Run("status"),
        )
    queue = _queue(connection, flagged, unfinished, exclusions)
    sizes = Counter(queued.status for queued in queue) + Counter(dropped=sizes["dropped"])
    if not sizes["included"]:
        raise ParaloomError(
            "Every rated pair has a sentence from an outlet or a page that is left out. ",
            "Leave fewer out: see the settings ",
            SettingName("export.leave_out_outlets"),
            " and ",
            SettingName("export.leave_out_reserved"),
            ".",
        )
    simulated_raters = frozenset(connection.scalars(sa.select(raters.c.name).where(raters.c.simulated)))
    included = (queued.pair for queued in queue if queued.is_included)
    notes = simulation_notes(sum(len(simulated_raters.intersection(pair.scores)) for pair in included))
    sampling = is_sampling(connection)
    if sampling and sizes["unfinished"] and not (policy.stop_early or unfinished):
        notes.append("Pairs that stopped early are left out until they catch up, so disputed ones are too common here.")
    notes += [f"{text}, left out: {sizes[status]:,}." for status, text in _EXCLUDED.items() if sizes[status]]
    return Corpus(queue, sizes, simulated_raters, notes, sampling, policy)


def _queue(connection: sa.Connection, flagged: bool, unfinished: bool, exclusions: Exclusions) -> list[QueuedPair]:
    """Every pair that is not dropped, each with its status."""
    stored = {row.name: row for row in connection.execute(_stored_columns(flagged, unfinished))}
    unwanted = pairs_of_outlets(connection, stored.values(), exclusions.outlets)
    rated = [row for row in stored.values() if row.status == "included"]
    reservations = reservations_of(connection, rated, is_strict=exclusions.reserved)
    of_versions = (row._mapping[f"sentence{side}_id"] for row in rated for side in SIDES if _has_version(row))
    ends = references_of(connection, filter(None, of_versions))
    named = {id_: first if first == last else f"{first} to {last}" for id_, (first, last) in ends.items()}
    queue = []
    for pair in rated_pairs(connection):
        row = stored[pair.id]
        status = row.status
        reserved = reservations.get((row.id, "1")), reservations.get((row.id, "2"))
        if status == "included" and row.id in unwanted:
            status = "outlet"
        elif status == "included" and exclusions.reserved and any(reserved):
            status = "reserved"
        references = named.get(row.sentence1_id), named.get(row.sentence2_id)
        queue.append(QueuedPair(pair, row, status, reserved, references))
    return queue


def _has_version(stored: Row) -> bool:
    return bool(stored.is_version1 or stored.is_version2)


def _differs(text: str, source: str | None) -> bool:
    """Whether a rated text differs from its stored sentence by more than fingerprints ignore."""
    return source is not None and text != source and fingerprint(text) != fingerprint(source)


def _status(flagged: bool, unfinished: bool) -> sa.Label[str]:
    """The first reason to leave a pair out, or else `included`."""
    return sa.case(
        (~NOT_DROPPED, "dropped"),
        (sa.false() if flagged else _FLAGGED, "flagged"),
        (pairs.c.rated == 0 if unfinished else ~FINISHED, "unfinished"),
        else_="included",
    ).label("status")


def _stored_columns(flagged: bool, unfinished: bool) -> sa.Select[*tuple[Any, ...]]:
    """The query for `QueuedPair.stored`. What is about one sentence or its article ends in 1 or 2."""
    query = sa.select(
        *pairs.c["id", "name", "sentence1", "sentence2", "split", "given_split", "further", "drawn_by", "in_sample"],
        *pairs.c["sentence1_id", "sentence2_id"],
        pairs.c.story.label("story_name"),
        FINISHED.label("finished"),
        _FLAGGED.label("flagged"),
        _status(flagged, unfinished),
        *_written_columns(),
    ).select_from(pairs)
    for side in SIDES:
        sentence, article = sentences.alias(), articles.alias()
        query = query.outerjoin(sentence, sentence.c.id == pairs.c[f"sentence{side}_id"])
        query = query.outerjoin(article, article.c.id == sentence.c.article_id)
        query = query.add_columns(sentence.c.text.label(f"source{side}"), article.c.id.label(f"article{side}"))
        query = query.add_columns((article.c.stage != IMPORTED).label(f"has_article{side}"))
        query = query.add_columns(part_of(sentence, article).label(f"part{side}"))
        query = query.add_columns(
            *(article.c[name].label(name + side) for name in ("url", "outlet", "date", "is_version"))
        )
    return query


def _written_columns() -> list[sa.Label[str]]:
    """A rewrite's author, the kind asked for, and the split of any released rewrite of the same sentence.

    That split is looked up because a released pair may have been dropped since, and then links no others.
    """
    author = sa.select(raters.c.name).where(raters.c.id == pairs.c.author_id)
    own = sa.select(writing_tasks.c.kind).join_from(writing_tasks, rewrites).where(rewrites.c.pair_id == pairs.c.id)
    task, rewrite, pair = writing_tasks.alias(), rewrites.alias(), pairs.alias()
    siblings = own.join(task, task.c.key == writing_tasks.c.key).join(rewrite, rewrite.c.task_id == task.c.id)
    split = siblings.join(pair, pair.c.id == rewrite.c.pair_id).with_only_columns(sa.func.min(pair.c.split))
    queries = {"author": author, "rewrite": own, "split_of_rewrites": split}
    return [query.scalar_subquery().label(name) for name, query in queries.items()]
