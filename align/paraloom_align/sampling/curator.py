"""Choosing candidates by hand: keeping, dropping, changing a partner and mending a bad split."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import sqlalchemy as sa
from filelock import FileLock
from rapidfuzz import fuzz

from paraloom_align.filters.linked_stories import would_link_splits
from paraloom_align.filters.mended import curated_sentences, joined_neighbours
from paraloom_align.prepare.sentence_features import ensure_key_indexes
from paraloom_align.prepare.stop_list import read_stop_list
from paraloom_align.sampling.selecting import first_candidates, next_candidates
from paraloom_align.sampling.supply import note_running_out, pool_key
from paraloom_core import limits
from paraloom_core.errors import ParaloomError
from paraloom_core.records import Pair
from paraloom_core.store.left_out_sources import TO_USE_RESERVED, reserved_sentences
from paraloom_core.store.pair_queue import NOT_DROPPED, pair_row, queue_pairs
from paraloom_core.store.queries import Row, count, insert_new
from paraloom_core.store.schema import articles, candidates, pairs, raters, rejected, sentences
from paraloom_core.store.stored_texts import IN_QUEUE, Surroundings, surroundings
from paraloom_core.text.normalizing import clean_sentence, fingerprint
from paraloom_core.text.words import Tokenizer
from paraloom_core.workspace import Workspace

_BATCH = 50
_FIRST = 3  # pairs, to show while the batch is sampled
_PARTNERS = 8
_STORY_ARTICLES = 100
_SIDES = (candidates.c.sentence1_id, candidates.c.sentence2_id)
_GONE = "This sentence is no longer stored, as its article was split again or removed."


class NoCandidateError(ParaloomError):
    """The pair is no candidate now. If it is in the queue, `pair` is its number: only adjudication can drop it."""

    def __init__(self, message: str, pair: int | None = None) -> None:
        super().__init__(message)
        self.pair = pair


@dataclass(frozen=True)
class ShownSentence:
    id: int
    text: str
    tokens: list[tuple[str, str]]  # as written, each with its content word if it is one
    outlet: str | None
    date: str | None
    around: Surroundings
    version: str  # its edit token, as an id may pass to another sentence when articles are split again


class Curator:
    """The steps of the Curate page. A pair is given by its two sentences' ids."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._store = workspace.store
        self._tokenizer = Tokenizer(workspace.language)

    def counts(self) -> dict[str, int]:
        with self._store.reading() as connection:
            return {"queued": count(connection, pairs, NOT_DROPPED), "dropped": count(connection, rejected)}

    def batch(self, only_first: bool = False) -> list[list[ShownSentence]]:
        """The pairs that `select` would take next, or a few like them at once. Sampling holds no lock."""
        with self._no_other_run():
            ensure_key_indexes(self._store)
        stop_words = read_stop_list(self._workspace)
        with self._store.reading() as connection:
            first = first_candidates(self._workspace, connection, _FIRST) if only_first else []
            if coming := first or next_candidates(self._workspace, connection, _BATCH):
                return [[self._shown(connection, id_, stop_words) for id_ in each.sentences] for each in coming]
            key = pool_key(connection, self._workspace.settings)
        with self._store.writing() as connection:
            note_running_out(connection, key)
        return []

    def partners(self, sentence: int) -> list[ShownSentence]:
        """The likeliest free sentences in the articles that have a candidate with this one's."""
        from paraloom_align.search.pairing_rules import rules_named  # which loads the search's compiled code

        settings = rules_named("tupc", self._workspace.settings.pairing, self._workspace.language.word_scale)
        stop_words = read_stop_list(self._workspace)
        with self._store.reading() as connection:
            own = _sentence(connection, sentence)
            siblings = sa.select(sentences.c.id).where(sentences.c.article_id == own.article_id)
            partners = sa.union(*(sa.select(far).where(near.in_(siblings)) for near, far in (_SIDES, _SIDES[::-1])))
            story = sa.select(sentences.c.article_id).where(sentences.c.id.in_(partners)).distinct()
            nearby_articles = list(connection.scalars(story.limit(_STORY_ARTICLES)))
            free = sa.select(sentences.c.id, sentences.c.words).where(
                sentences.c.article_id.in_(nearby_articles),
                sentences.c.length.between(settings.min_words, settings.max_words),
                sentences.c.words_key != own.words_key,
                ~IN_QUEUE,
            )
            barred = curated_sentences(connection) | reserved_sentences(connection, self._workspace.settings.export)
            rows = [row for row in connection.execute(free.order_by(sentences.c.id)) if row.id not in barred]
            best = sorted(rows, key=lambda row: -fuzz.token_sort_ratio(own.words, row.words))[:_PARTNERS]
            return [self._shown(connection, row.id, stop_words) for row in best]

    def keep(self, ids: Sequence[int], texts: Sequence[str], edit_tokens: Sequence[str] | None = None) -> str:
        """Queue the two sentences with this text, which may be mended, and give the pair's id."""
        first, second = map(clean_sentence, texts)
        lengths_fit = all(0 < len(text) <= limits.SENTENCE_CHARACTERS for text in (first, second))
        if not lengths_fit or ids[0] == ids[1]:
            raise ParaloomError(f"A pair needs two sentences of 1 to {limits.SENTENCE_CHARACTERS:,} characters.")
        with self._store.reading() as connection:
            if not reserved_sentences(connection, self._workspace.settings.export).isdisjoint(ids):
                raise ParaloomError("This pair was not kept. ", TO_USE_RESERVED)
        pair = Pair(None, first, second)
        with self._no_other_run(), self._store.writing() as connection:
            candidate = _stored_pair(connection, ids, edit_tokens)
            if queued := connection.execute(sa.select(pairs).where(pairs.c.text_key == pair.text_key)).first():
                if queued.decision == "drop":
                    raise NoCandidateError("You have dropped this pair from the queue, so it was not kept.", queued.id)
                return str(queued.name)
            if count(connection, rejected, rejected.c.text_key == candidate.text_key):
                raise NoCandidateError("You have dropped this pair, so it was not kept. Restore it under Dropped.")
            if would_link_splits(connection, ids):
                raise ParaloomError("This pair was not kept: its sentences are from stories in different splits.")
            if _uses_queued_sentence(connection, ids, (first, second)):
                raise ParaloomError("One of these sentences is in the queue already. Drop this pair, or change it.")
            queue_pairs(connection, [pair_row(pair, "curated") | {"sentence1_id": ids[0], "sentence2_id": ids[1]}])
            _mark_selected(connection, ids, True)
            # An imported candidate may have an id of its own.
            return str(connection.scalar(sa.select(pairs.c.name).where(pairs.c.text_key == pair.text_key)))

    def take_back(self, name: str) -> None:
        """Undo `keep`."""
        with self._store.writing() as connection:
            if not (pair := connection.execute(sa.select(pairs).where(pairs.c.name == name)).first()):
                return
            if pair.drawn_by != "curated":
                raise NoCandidateError("This pair was in the queue before you kept it, so it stays there.", pair.id)
            try:
                connection.execute(pairs.delete().where(pairs.c.id == pair.id))
            except sa.exc.IntegrityError:  # a rating, a lease or a decision refers to it
                message = "This pair stays in the queue: a rater has been given it, or you have decided on it."
                raise NoCandidateError(message, pair.id) from None
            connection.execute(raters.update().values(reached=None))  # its place may be given out again
            _mark_selected(connection, (pair.sentence1_id, pair.sentence2_id), False)

    def drop(self, ids: Sequence[int], edit_tokens: Sequence[str] | None = None) -> int:
        """Keep these two sentences from being sampled as a pair, and give the key that restores them."""
        with self._no_other_run(), self._store.writing() as connection:
            pair = _stored_pair(connection, ids, edit_tokens)
            mended = pairs.c.sentence1_id.in_(ids) & pairs.c.sentence2_id.in_(ids)
            in_queue = sa.select(pairs.c.id).where((pairs.c.text_key == pair.text_key) | mended, NOT_DROPPED)
            if queued := connection.scalar(in_queue):
                raise NoCandidateError(
                    "This pair has joined the rating queue meanwhile, so it was not dropped.", queued
                )
            texts = {"sentence1": pair.sentence1, "sentence2": pair.sentence2}
            insert_new(connection, rejected, [{"text_key": pair.text_key, "at": time.time(), **texts}])
        return pair.text_key

    def dropped(self, start: int, stop: int) -> Sequence[Row]:
        """A slice of the dropped pairs, the latest first."""
        query = sa.select(rejected).order_by(rejected.c.at.desc(), rejected.c.text_key)
        with self._store.reading() as connection:
            return connection.execute(query.slice(start, stop)).all()

    def restore(self, key: int) -> None:
        """Undo `drop`."""
        with self._store.writing() as connection:
            connection.execute(rejected.delete().where(rejected.c.text_key == key))

    @contextmanager
    def _no_other_run(self) -> Iterator[None]:
        """Wait for curation's other steps, which are brief, but refuse while `pair` or `select` runs."""
        with FileLock(self._workspace.folder / ".curation.lock"), self._workspace.alone("pairing"):
            yield

    def _shown(self, connection: sa.Connection, id_: int, stop_words: frozenset[str]) -> ShownSentence:
        row = _sentence(connection, id_)
        words = ((token, self._tokenizer.word(token)) for token in self._tokenizer.tokens(row.text))
        return ShownSentence(
            id=id_,
            text=row.text,
            tokens=[(token, "" if word in stop_words else word) for token, word in words],
            outlet=row.outlet,
            date=str(row.date) if row.date else None,
            around=surroundings(connection, id_),
            version=_edit_token(row.text),
        )


def _sentence(connection: sa.Connection, id_: int) -> Row:
    query = sa.select(sentences, articles.c.outlet, articles.c.date).join(articles).where(sentences.c.id == id_)
    if not (row := connection.execute(query).first()):
        raise NoCandidateError(_GONE)
    return row


def _stored_pair(connection: sa.Connection, ids: Sequence[int], edit_tokens: Sequence[str] | None) -> Pair:
    """The stored text of two sentences, unless their edit tokens show that the page has seen others."""
    first, second = (_sentence(connection, id_).text for id_ in ids)
    if edit_tokens is not None and list(edit_tokens) != [_edit_token(first), _edit_token(second)]:
        raise NoCandidateError(_GONE)
    return Pair(None, first, second)


def _uses_queued_sentence(connection: sa.Connection, ids: Sequence[int], texts: Sequence[str]) -> bool:
    """Whether one of these sentences, or a neighbour that their mended text takes in, is part of a queued pair."""
    used = set(ids)
    for id_, text in zip(ids, texts, strict=True):
        used.update(joined_neighbours(connection, id_, text))
    is_queued = count(connection, sentences, sentences.c.id.in_(used), IN_QUEUE) > 0
    return is_queued or not used.isdisjoint(curated_sentences(connection))


def _edit_token(text: str) -> str:
    return f"{fingerprint(text):x}"


def _mark_selected(connection: sa.Connection, ids: Sequence[int], selected: bool) -> None:
    connection.execute(candidates.update().where(*(side.in_(ids) for side in _SIDES)).values(selected=selected))
