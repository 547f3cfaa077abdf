"""The candidate source for pairs that were made elsewhere.

Selection and Curate reach a sentence through its article. So each side of a pair gets a sentence of its own, held by
a row of `articles` that has no text and a stage that nothing else reads. A sentence that stands in several pairs is
held by copies of one row.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from paraloom_align.filters.candidate_pairs import Candidate, PairText, Side
from paraloom_align.prepare.sentence_features import SentenceFeatures, features_of
from paraloom_align.search.pool import Sentence, make_pool, shared_words, word_overlap
from paraloom_align.search.similarity import Similarity
from paraloom_core.errors import file_error, quoted
from paraloom_core.progress import Progress, batched
from paraloom_core.records import Pair
from paraloom_core.store.database import Store
from paraloom_core.store.imported_pairs import GIVEN, REPLACED, Given, disagree, given_with, merged
from paraloom_core.store.queries import Row, count, insert_rows, rows_with
from paraloom_core.store.schema import IMPORTED, articles, candidates, imported_candidates, pairs, sentences
from paraloom_core.store.stored_texts import IN_QUEUE
from paraloom_core.tables.pair_files import PairFile
from paraloom_core.text.normalizing import fingerprint
from paraloom_core.text.words import Tokenizer
from paraloom_core.workspace import Workspace

_PAIRS_MEASURED_TOGETHER = 50_000
_PAIRS_A_WRITE = 1000
_STORED = sa.select(imported_candidates, sentences.c.text.label("sentence2")).join(
    sentences, sentences.c.id == imported_candidates.c.sentence2_id
)


@dataclass
class CandidateImport:
    columns: list[str]  # what was understood of each file
    added: int = 0
    known: int = 0  # rows whose pair was imported or queued before, or stands in an earlier row
    removed: int = 0
    candidates: int = 0  # in the project now, selected or not
    notes: list[str] = field(default_factory=list)


@dataclass(slots=True)
class _Incoming:
    key: int
    pair: Pair  # as its first row has it
    given: Given


@dataclass(slots=True)
class _Measured:
    incoming: _Incoming
    sides: list[SentenceFeatures]
    measures: dict[str, float] = field(default_factory=dict)


def import_candidates(
    workspace: Workspace, files: Sequence[PairFile], replace: bool, progress: Progress
) -> CandidateImport:
    """Store the pairs of these files as candidates. With `replace`, those imported before and not selected go.

    Everything is checked before anything is stored, and a run that is cut short goes on when it is repeated.
    """
    report = CandidateImport([f"{file.path.name}: {file.understood}" for file in files])
    report.notes += [note for file in files for note in file.notes]
    store = workspace.store
    with workspace.alone("import", wait=True), workspace.alone("pairing"):
        with store.reading() as connection:
            stored = {row.text_key: row for row in connection.execute(_STORED)}
            queued = dict(connection.execute(sa.select(pairs.c.name, pairs.c.text_key)).all())
            leaving = _unselected(connection) if replace else set()
        names = queued | {row.name: key for key, row in stored.items() if row.name and key not in leaving}
        seconds = {key: row.sentence2 for key, row in stored.items() if key not in leaving}
        incoming, conflicts = _distinct_pairs(files, names, seconds)
        report.removed = len(leaving - incoming.keys())
        _remove(store, [stored.pop(key) for key in sorted(leaving)])

        known = [(stored[key], each.given) for key, each in incoming.items() if key in stored]
        conflicts |= {row.text_key for row, given in known if disagree(row._asdict(), given)}
        _update(store, known)
        in_queue = set(queued.values())
        new = [each for key, each in incoming.items() if key not in stored and key not in in_queue]
        added = _add(store, new, Tokenizer(workspace.language), progress)

    wordless = len(new) - len(added)
    report.added = len(added - leaving)
    report.known = sum(len(file.pairs) for file in files) - report.added - wordless
    with store.reading() as connection:
        report.candidates = count(connection, candidates)
    if wordless:
        report.notes.append(f"Pairs left out because a side has no word: {wordless:,}.")
    if conflicts:
        report.notes.append(REPLACED.format(len(conflicts)))
    return report


def _unselected(connection: sa.Connection) -> set[int]:
    """The text keys of the imported candidates that are not in the queue."""
    own = imported_candidates.c
    is_queued = sa.exists().where(sentences.c.id.in_([own.sentence1_id, own.sentence2_id]), IN_QUEUE)
    return set(connection.scalars(sa.select(own.text_key).where(~is_queued)))


def _distinct_pairs(
    files: Sequence[PairFile], names: dict[str, int], seconds: dict[int, str]
) -> tuple[dict[int, _Incoming], set[int]]:
    """The files' pairs by their text keys, and the keys of those whose rows disagree.

    `names` has the key of each id in use, and `seconds` the second sentence of each known key.
    """
    found: dict[int, _Incoming] = {}
    conflicts = set()
    for file in files:
        for pair in file.pairs:
            key = pair.text_key
            given = given_with(pair, seconds.setdefault(key, pair.sentence2))
            if pair.id and names.setdefault(pair.id, key) != key:
                problem = f"the id {quoted(pair.id)} belongs to other sentences already. Change it, or drop the ids."
                raise file_error(file.path, pair.line, problem)
            earlier = found.setdefault(key, _Incoming(key, pair, given))
            if earlier.pair is not pair:
                if disagree(earlier.given, given):
                    conflicts.add(key)
                earlier.given = merged(earlier.given, given)
    return found, conflicts


def _remove(store: Store, gone: list[Row]) -> None:
    """Delete imported candidates, with their sentences and holders."""
    for batch in batched(gone, _PAIRS_A_WRITE):
        ids = [id_ for row in batch for id_ in (row.sentence1_id, row.sentence2_id)]
        with store.writing() as connection:
            for table in (imported_candidates, candidates):
                connection.execute(table.delete().where(table.c.sentence1_id.in_(ids)))
            removed = sentences.delete().where(sentences.c.id.in_(ids)).returning(sentences.c.article_id)
            holders = connection.scalars(removed).all()
            connection.execute(articles.update().where(articles.c.copy_of.in_(holders)).values(copy_of=None))
            connection.execute(articles.delete().where(articles.c.id.in_(holders)))


def _update(store: Store, known: list[tuple[Row, Given]]) -> None:
    """Store what a later file says of known candidates, and of their copies in the queue."""
    changes = []
    for row, given in known:
        before = {column: getattr(row, column) for column in GIVEN}
        now = merged(row._asdict(), given)
        if now != before:
            changes.append({"first": row.sentence1_id, "second": row.sentence2_id, **now})
    for batch in batched(changes, _PAIRS_A_WRITE):
        with store.writing() as connection:
            for table in (imported_candidates, pairs):
                sides = (table.c.sentence1_id == sa.bindparam("first"), table.c.sentence2_id == sa.bindparam("second"))
                connection.execute(table.update().where(*sides), batch)


def _add(store: Store, new: list[_Incoming], tokenizer: Tokenizer, progress: Progress) -> set[int]:
    """Store the new pairs that have words on both sides, and give their keys."""
    with store.reading() as connection:
        writer = _Writer(connection)
    added: set[int] = set()
    for part in batched(new, _PAIRS_MEASURED_TOGETHER):
        progress("Storing candidates", len(added), len(new))
        for batch in batched(_measured(part, tokenizer), _PAIRS_A_WRITE):
            with store.writing() as connection:
                writer.write(connection, batch)
            added.update(each.incoming.key for each in batch)
            progress("Storing candidates", len(added), len(new))
    return added


def as_candidates(loose: Sequence[Pair], tokenizer: Tokenizer) -> dict[int, tuple[Candidate, PairText]]:
    """Measure pairs as if they were imported, and store nothing. Gives those that have words, by index."""
    found = {}
    for each in _measured([_Incoming(index, pair, {}) for index, pair in enumerate(loose)], tokenizer):
        overlap, ngram_cosine, article_cosine = (each.measures[name] for name in ("similarity", "closeness", "context"))
        nowhere = (0, 0)
        candidate = Candidate(nowhere, nowhere, nowhere, (None, None), overlap, ngram_cosine, article_cosine, True)
        texts = (each.incoming.pair.sentence1, each.incoming.pair.sentence2)
        sides = (Side(text, own.words, own.template, False) for text, own in zip(texts, each.sides, strict=True))
        found[each.incoming.key] = candidate, PairText(*sides)
    return found


def _measured(part: list[_Incoming], tokenizer: Tokenizer) -> list[_Measured]:
    """Measure pairs as the search measures its own, as if each sentence were an article. Wordless ones are left out."""
    found = [
        _Measured(each, [features_of(text, tokenizer) for text in (each.pair.sentence1, each.pair.sentence2)])
        for each in part
    ]
    found = [each for each in found if all(side.words for side in each.sides)]
    if not found:
        return []
    numbers: dict[str, int] = {}
    sides = [[numbers.setdefault(" ".join(side.words), len(numbers)) for side in each.sides] for each in found]
    pool = make_pool((Sentence(number, words, number) for words, number in numbers.items()), ())
    rows = np.argsort(pool.ids)[np.array(sides)]
    similarity = Similarity(pool)
    shared = shared_words(pool.arrays, rows)
    cosine = similarity.ngram_cosine(rows).round(4)
    columns: dict[str, NDArray[Any]] = {
        "shared_words": shared,
        "similarity": word_overlap(pool.arrays, rows, shared).round(4),
        "closeness": cosine,
        "context": similarity.article_cosine(rows).round(4),
        "worth": cosine,  # there is no margin score, as nothing competes
    }
    for each, *values in zip(found, *(column.tolist() for column in columns.values()), strict=True):
        each.measures = dict(zip(columns, values, strict=True))
    return found


class _Writer:
    """Stores measured pairs. Those with one story name or a shared sentence get one story, which spreads a sample."""

    def __init__(self, connection: sa.Connection) -> None:
        self._originals: dict[int, int] = {}  # the first holder of each sentence, by its words_key
        self._stories: dict[int | str, int] = {}  # by a words_key, or by a name
        own = imported_candidates.c
        query = sa.select(sentences.c.words_key, articles.c.id, articles.c.story, own.story).select_from(
            imported_candidates.join(sentences, sentences.c.id.in_([own.sentence1_id, own.sentence2_id])).join(articles)
        )
        for words_key, holder, story, name in connection.execute(query.order_by(articles.c.id)):
            self._originals.setdefault(words_key, holder)
            self._stories.setdefault(name or words_key, story)

    def write(self, connection: sa.Connection, batch: list[_Measured]) -> None:
        # No article's own key is negative.
        keys = [-fingerprint(IMPORTED, str(each.incoming.key), side) for each in batch for side in "12"]
        insert_rows(connection, articles, [{"key": key, "stage": IMPORTED, "text": ""} for key in keys])
        query = sa.select(articles.c.key, articles.c.id)
        by_key: dict[int, int] = dict(rows_with(connection, query, articles.c.key, keys))
        holders = [(by_key[first], by_key[second]) for first, second in zip(keys[::2], keys[1::2], strict=True)]

        rows, placings = [], []
        for each, own in zip(batch, holders, strict=True):
            pair = each.incoming.pair
            sides = list(map(_sentence_row, own, (pair.sentence1, pair.sentence2), each.sides))
            rows += sides
            placings += self._placings(sides, each.incoming.given["story"])
        connection.execute(articles.update().where(articles.c.id == sa.bindparam("holder")), placings)
        insert_rows(connection, sentences, rows)
        query = sa.select(sentences.c.article_id, sentences.c.id)
        ids: dict[int, int] = dict(rows_with(connection, query, sentences.c.article_id, by_key.values()))

        found, given = [], []
        for each, (first, second) in zip(batch, holders, strict=True):
            both = {"sentence1_id": ids[first], "sentence2_id": ids[second]}
            found.append({**both, **each.measures, "route": IMPORTED, "selected": False})
            given.append({**both, **each.incoming.given, "text_key": each.incoming.key, "name": each.incoming.pair.id})
        insert_rows(connection, candidates, found)
        insert_rows(connection, imported_candidates, given)

    def _placings(self, sides: list[dict[str, Any]], story_name: str | None) -> list[dict[str, int | None]]:
        """For the holder of each side: its story, and the earlier holder of the same sentence if there is one."""
        marks = [story_name] if story_name else [side["words_key"] for side in sides]
        story = next((self._stories[mark] for mark in marks if mark in self._stories), sides[0]["article_id"])
        for mark in marks:
            self._stories.setdefault(mark, story)
        originals = [self._originals.get(side["words_key"]) for side in sides]
        if sides[0]["words_key"] == sides[1]["words_key"]:  # or select would call the pair wire copy
            originals[1] = None
        for side in sides:
            self._originals.setdefault(side["words_key"], side["article_id"])
        return [
            {"holder": side["article_id"], "story": story, "copy_of": original}
            for side, original in zip(sides, originals, strict=True)
        ]


def _sentence_row(holder: int, text: str, features: SentenceFeatures) -> dict[str, Any]:
    words_key = fingerprint(IMPORTED, " ".join(features.words))  # so that no article's sentence counts as its repeat
    return features.sentence_row(holder, text) | {"words_key": words_key}
