"""The silver set as a release has it: which of its pairs go in, and what its audit says of them.

Mining leaves out the sentences and stories of dev and test. From then on, rated pairs that touch the set go to train.
Where a later pair joins the two all the same, the mined pairs give way.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import sqlalchemy as sa

from paraloom_core.grouping import sentence_key
from paraloom_core.records import LabelledPair
from paraloom_core.remedies import Message, Run, Set
from paraloom_core.reports.parts import counted
from paraloom_core.store.imported_pairs import given_splits
from paraloom_core.store.queries import Row, recall, remember
from paraloom_core.store.schema import IMPORTED, articles, imported_candidates, pairs, rejected, sentences, silver_pairs
from paraloom_core.store.stored_texts import story_of
from paraloom_core.text.normalizing import fingerprint
from paraloom_core.workspace import Workspace
from paraloom_export.columns import SIDES
from paraloom_export.included_pairs import Corpus, Exclusions, corpus_of
from paraloom_export.silver_audit import Audit, audit_of, removed_since_drawn
from paraloom_export.source_tracing import pairs_of_outlets, reservations_of
from paraloom_export.splits import TRAIN, Splits, split_corpus

MINING, RELEASED = "silver", "silver_released"  # rows of the `state` table


@dataclass(frozen=True)
class Mining:
    """How the silver set was made. It is stored under these field names."""

    number: int  # 1 for the project's first set
    aim: float  # the precision that was asked for
    size: int  # as it was frozen; with its audit sample
    audit: int  # pairs that were drawn
    learnt_from: list[int]  # the `sentence_print` of each rated pair's first sentence
    waived: list[str]  # junk filters


def read_mining(connection: sa.Connection) -> Mining | None:
    stored = recall(connection, MINING)
    return Mining(**stored) if stored else None


def sentence_print(sentence: str) -> int:
    return fingerprint(sentence_key(sentence))


class Links:
    """The sentences and stories of some pairs."""

    def __init__(self, linked: Iterable[LabelledPair] = ()) -> None:
        self.sentences: set[int] = set()
        self.stories: set[Hashable] = set()
        for pair in linked:
            self.sentences.update(map(sentence_print, (pair.sentence1, pair.sentence2)))
            self.stories.update(pair.stories)

    def touch(self, pair: LabelledPair) -> bool:
        if not self.stories.isdisjoint(pair.stories):
            return True
        prints = map(sentence_print, (pair.sentence1, pair.sentence2))
        return bool(self.sentences) and not self.sentences.isdisjoint(prints)


def held_out_links(connection: sa.Connection, splits: Splits) -> Links:
    """What no silver pair may touch: the queued pairs of dev and test, and candidates that a file has put there."""
    own, first, second = imported_candidates.c, sentences.alias(), sentences.alias()
    query = sa.select(first.c.text, second.c.text, own.story).where(
        own.given_split != TRAIN, first.c.id == own.sentence1_id, second.c.id == own.sentence2_id
    )
    rows = connection.execute(query)
    given = [LabelledPair(text1, text2, None, (story,) if story else ()) for text1, text2, story in rows]
    return Links([*splits.held_out, *given])


@dataclass(frozen=True)
class Silver:
    """The pairs that a release has as silver, and their audit."""

    mining: Mining
    stored: list[Row]  # the columns of `_stored_columns`, the likeliest first
    allowed: list[Row]  # those, with the audit sample and the pairs that the owner has queued or dropped since
    left_out: Counter[str]  # by reason
    reserved: int  # of the stored pairs, those from pages that reserve text-mining rights
    audit: Audit

    @property
    def pairs(self) -> list[LabelledPair]:
        return list(map(_labelled, self.stored))

    def summary(self) -> list[str]:
        """Tell the owner how large the set is, what the audit says, and what to do if that falls short."""
        aim = self.mining.aim
        left_out = f" Left out: {counted(self.left_out)}." if self.left_out else ""
        notes = [f"Silver pairs: {len(self.stored):,}, mined for a precision of {aim:.0%}.{left_out}"]
        if self.stored:
            notes += self.audit.in_words(aim)
        if stricter := self.audit.stricter_aim(aim):
            offer = "A stricter cut gets an audit of its own, since this one has helped to choose it. For that, "
            notes.append(Message(offer, Run("mine", precision=stricter)))
        if self.reserved:
            reserved = f"Silver pairs from pages that reserve text-mining rights: {self.reserved:,}. "
            notes.append(Message(reserved, "To keep them out, ", Set("export.leave_out_reserved", True)))
        return notes


@dataclass(frozen=True)
class StoredSilver:
    """All that the store has of the silver set, which may be nothing."""

    connection: sa.Connection
    mining: Mining | None
    stored: list[Row]

    @classmethod
    def read(cls, connection: sa.Connection) -> Self:
        mining = read_mining(connection)
        return cls(connection, mining, list(connection.execute(_stored_columns())) if mining else [])

    def training_links(self, afresh: bool = False) -> Links:
        """What sends a rated pair to train: this set, the pairs that it was learnt from, and released sets.

        With `afresh`, earlier releases bind nothing.
        """
        links = Links(map(_labelled, self.stored))
        if self.mining and self.stored:
            links.sentences.update(self.mining.learnt_from)
        if not afresh and (released := recall(self.connection, RELEASED)):
            keys = set(released["articles"])
            stories = self.connection.execute(sa.select(articles.c.key, story_of()).where(articles.c.stage != IMPORTED))
            links.stories.update(released["stories"], (story for key, story in stories if key in keys))
            links.sentences.update(released["sentences"])
        return links

    def releasable(self, corpus: Corpus, splits: Splits, exclusions: Exclusions) -> Silver | None:
        """The set less what must stay out. The same rules thin its audit sample, which so stays a fair one."""
        if not (self.mining and self.stored):
            return None
        held_out = held_out_links(self.connection, splits)
        queued = [each.stored for each in corpus.queue]
        unwanted = pairs_of_outlets(self.connection, [*queued, *self.stored], exclusions.outlets)
        reservations = reservations_of(self.connection, self.stored, is_strict=exclusions.reserved)
        reserved = {pair for (pair, _), signs in reservations.items() if signs}
        allowed, left_out = [], Counter[str]()
        for row in self.stored:
            if row.id in unwanted:
                left_out["from outlets that the owner named"] += 1
            elif exclusions.reserved and row.id in reserved:
                left_out["from pages that reserve text-mining rights"] += 1
            elif held_out.touch(_labelled(row)):
                left_out["linked with dev or test"] += 1
            else:
                allowed.append(row)
        sample = [row.id for row in allowed if row.turn < self.mining.audit]
        kept = [row for row in allowed if row.turn >= self.mining.audit and not row.is_taken]
        left_out["queued or dropped by the owner since"] = chosen_later = len(allowed) - len(sample) - len(kept)
        sample += removed_since_drawn(self.connection, self.mining.audit)
        audit = audit_of(self.connection, sample, len(kept), chosen_later)
        return Silver(self.mining, kept, allowed, +left_out, sum(row.id in reserved for row in kept), audit)


def foreseen_splits(workspace: Workspace, stored: StoredSilver) -> tuple[Corpus, Splits]:
    """The pairs that have a rating, with the splits that a release would give them once the whole queue is rated."""
    settings, connection = workspace.settings, stored.connection
    corpus = corpus_of(connection, Exclusions.of(settings.export), unfinished=True)
    is_for_training = stored.training_links().touch
    return corpus, split_corpus(corpus, settings, given_splits(connection), False, is_for_training, whole_queue=True)


def present_silver(workspace: Workspace, connection: sa.Connection) -> Silver | None:
    """The silver set that a release would have now, if there is one."""
    stored = StoredSilver.read(connection)
    if not stored.stored:
        return None
    return stored.releasable(*foreseen_splits(workspace, stored), Exclusions.of(workspace.settings.export))


def project_silver(workspace: Workspace) -> list[LabelledPair]:
    """The silver pairs that a release would have now, each labelled as a paraphrase."""
    with workspace.store.reading() as connection:
        silver = present_silver(workspace, connection)
    return silver.pairs if silver else []


def store_released(connection: sa.Connection, released: Sequence[Row], afresh: bool) -> None:
    """Remember what a release's silver pairs touch, since others train on them whatever is mined later.

    A story's number may change, so it is remembered by the keys of its articles.
    """
    earlier = recall(connection, RELEASED)
    if not (earlier or released):
        return
    sides = [(row._mapping, side) for row in released for side in SIDES]
    touched = {
        "sentences": {sentence_print(row[f"sentence{side}"]) for row, side in sides},
        "articles": {row[f"key{side}"] for row, side in sides if row[f"has_article{side}"]},
        "stories": {row.story_name for row in released if row.story_name},
    }
    if earlier and not afresh:
        touched = {kind: own.union(earlier[kind]) for kind, own in touched.items()}
    remember(connection, RELEASED, {kind: sorted(own) for kind, own in touched.items()})


def _labelled(row: Row) -> LabelledPair:
    stories = (row.story1, row.story2) if row.has_article1 else (row.story_name,)
    return LabelledPair(row.sentence1, row.sentence2, 1, tuple(filter(None, stories)))


def _stored_columns() -> sa.Select[*tuple[Any, ...]]:
    """The query for the mined pairs whose articles remain. Its columns are named as a queued pair's, to trace both."""
    own, given = silver_pairs.c, imported_candidates.c
    query = sa.select(
        own.text_key.label("id"),
        *own["probability", "turn", "sentence1_id", "sentence2_id"],
        given.further,
        given.story.label("story_name"),
        sa.null().label("drawn_by"),
        sa.or_(*(sa.exists().where(table.c.text_key == own.text_key) for table in (pairs, rejected))).label("is_taken"),
    ).outerjoin_from(silver_pairs, imported_candidates, given.sentence1_id == own.sentence1_id)
    for side in SIDES:
        sentence, article = sentences.alias(), articles.alias()
        query = query.join(sentence, sentence.c.id == own[f"sentence{side}_id"])
        query = query.join(article, article.c.id == sentence.c.article_id).where(article.c.stage != "removed")
        of_side = {
            "sentence": sentence.c.text,
            "article": article.c.id,
            "has_article": article.c.stage != IMPORTED,
            "story": story_of(article),
            **{name: article.c[name] for name in ("key", "url", "outlet")},
        }
        query = query.add_columns(*(column.label(name + side) for name, column in of_side.items()))
    return query.order_by(own.probability.desc(), own.text_key)
