"""Importing pairs and ratings. Every file is checked against the project before anything is stored."""

import re
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from paraloom_annotate.assignment.slots import after_ratings
from paraloom_annotate.imported_raters import recognize_raters
from paraloom_core.errors import RESUME, ParaloomError, file_error, quoted
from paraloom_core.progress import Progress, batched
from paraloom_core.questions import Question, swapped
from paraloom_core.records import Pair
from paraloom_core.remedies import Add, ChooseColumns, Message
from paraloom_core.scale import ONLY_BINARY, looks_binary
from paraloom_core.simulation import is_simulated
from paraloom_core.store.database import Store
from paraloom_core.store.imported_pairs import GIVEN, REPLACED, Given, disagree, given_with, link_imported_pairs, merged
from paraloom_core.store.pair_queue import (
    known_raters,
    name_for,
    pair_name,
    pair_row,
    queue_pairs,
    rater_ids,
    stored_answers,
)
from paraloom_core.store.queries import insert_rows, rows_with, upsert
from paraloom_core.store.schema import imported_candidates, leases, pairs, raters, rating_log, ratings
from paraloom_core.store.stored_policy import store_given_sample, stored_policy
from paraloom_core.tables.pair_files import PairFile
from paraloom_core.text.normalizing import ZERO_WIDTH_SPACE, name_key
from paraloom_core.workspace import Workspace

Named = list[tuple[str, Pair]]
"""A file's pairs, each with its name in the store."""

_GRID_ROW = re.compile(r"\[([^\[\]]+)\]$| - (\D\S*)$")
_BATCH = 500
_HEAD_START = 2**40  # in the queue, for a pair that comes with some of its ratings

GivenChoices = dict[tuple[str, str], dict[str, list[str]]]
"""By a pair's name and the key of a rater's, the choices for each question. sentence1 is the stored pair's first."""


@dataclass
class PairImport:
    """What an import of pairs or ratings did."""

    columns: list[str]  # what was understood of each file
    pairs_added: int = 0
    pairs_known: int = 0
    ratings_added: int = 0
    ratings_known: int = 0
    ratings_replaced: int = 0
    notes: list[str] = field(default_factory=list)


def import_pairs(
    workspace: Workspace,
    files: Sequence[PairFile],
    progress: Progress,
    replace: bool = False,
    simulated: bool = False,
) -> PairImport:
    """Add the files' pairs to the queue, with any ratings they carry."""
    report = PairImport([f"{file.path.name}: {file.understood}" for file in files])
    store = workspace.store
    # Storing takes many short transactions, and the check must hold through all of them.
    with workspace.alone("import", wait=True):
        with store.reading() as connection:
            recognize_raters(connection, files)
            finder, policy = _PairFinder(connection, replace), stored_policy(connection)
            for file in files:
                finder.drop_foreign_ids(file)
            named = [(finder.name_of(pair, file), pair) for file in files for pair in file.pairs]
            choices = _choices_to_store(connection, policy.questions, files, named, replace, report.notes)
        for done, batch in enumerate(batched(named, _BATCH)):
            progress("Storing pairs", done * _BATCH, len(named))
            rows = [pair_row(pair, "import") for name, pair in batch if finder.new.get(name) is pair]
            with store.writing() as connection:
                queue_pairs(connection, rows)
                pair_ids = finder.stored_ids(connection, batch)
                store_given_sample(connection, {pair_ids[name]: pair.in_sample for name, pair in batch})
                _store_ratings(connection, batch, pair_ids, choices, replace, simulated, report)
        conflicts = _store_given(store, named, finder.new)
        if finder.new:
            link_imported_pairs(store)
    report.pairs_added = len(finder.new)
    report.pairs_known = len(named) - len(finder.new)
    report.notes += [
        Message(f"{file.path.name}: ", ONLY_BINARY)
        for file in files
        if policy.yes_from > 1 and looks_binary(file.pairs)
    ]
    report.notes += [note for file in files for note in file.notes]
    if conflicts:
        report.notes.append(REPLACED.format(conflicts))
    if finder.duplicates:
        report.notes.append(
            f"Pairs with the sentences of another but an id of their own: {finder.duplicates:,}. They are kept."
        )
    return report


def _store_given(store: Store, named: Named, new: dict[str, Pair]) -> int:
    """Add to or correct what files have said of pairs that come again, such as their story.

    Returns how many it corrected.
    """
    again = [(name, pair) for name, pair in named if new.get(name) is not pair and any(given_with(pair).values())]
    query = sa.select(pairs.c.name, pairs.c.sentence2, *pairs.c[GIVEN])
    with store.reading() as connection:
        rows = {row.name: row for row in rows_with(connection, query, pairs.c.name, dict(again))}
    stored: dict[str, Given] = {name: {column: getattr(row, column) for column in GIVEN} for name, row in rows.items()}
    now, conflicts = dict(stored), set()
    for name, pair in again:
        given = given_with(pair, rows[name].sentence2)
        if disagree(now[name], given):
            conflicts.add(name)
        now[name] = merged(now[name], given)
    changes = ({"pair": name, **now[name]} for name in now if now[name] != stored[name])
    for batch in batched(changes, _BATCH):
        with store.writing() as connection:
            connection.execute(pairs.update().where(pairs.c.name == sa.bindparam("pair")), batch)
    return len(conflicts)


class _PairFinder:
    """Finds the stored pair that a file's row means, and refuses a row that contradicts what is known."""

    def __init__(self, connection: sa.Connection, replace: bool) -> None:
        self.new: dict[str, Pair] = {}
        self.duplicates = 0
        self._connection = connection
        self._texts: list[Any] = []
        self._replace = replace
        self._text_keys = dict(connection.execute(sa.select(pairs.c.name, pairs.c.text_key).order_by(pairs.c.id)).all())
        self._names: dict[int, str] = {key: name for name, key in reversed(self._text_keys.items())}
        waiting = sa.select(*imported_candidates.c["name", "text_key"]).where(imported_candidates.c.name.is_not(None))
        self._candidates: dict[str, int] = dict(connection.execute(waiting).all())
        self._raters = known_raters(connection)
        given = sa.select(pairs.c.name, ratings.c.rater_id, ratings.c.score).join_from(ratings, pairs)
        self._stored = {(pair, rater): score for pair, rater, score in connection.execute(given)}
        written = sa.select(pairs.c.name, pairs.c.author_id).where(pairs.c.author_id.is_not(None))
        self._written = set(map(tuple, connection.execute(written)))
        self._read: dict[tuple[str, int | str], int] = {}

    def drop_foreign_ids(self, file: PairFile) -> None:
        """Drop the ids of a file of ratings if most of its pairs are stored under others: a tool has numbered them."""
        rated = [pair for pair in file.pairs if pair.id and pair.sentence1 and pair.scores]
        keys = ((pair.id or "", pair.text_key) for pair in rated)
        renumbered = sum(key in self._names and self._text_keys.get(id_) != key for id_, key in keys)
        if 2 * renumbered > len(rated):
            file.notes.append(
                f"{file.path.name}: its ids are not the project's, so pairs were found by their sentences."
            )
            for pair in file.pairs:
                pair.id = None

    def name_of(self, pair: Pair, file: PairFile) -> str:
        """The pair's name in the store, once its scores are found to contradict nothing."""
        name = self._find(pair, file)
        for rater, score in pair.scores.items():
            key = (name, self._raters.get(name_key(rater), name_key(rater)))  # a rater may have had other names
            if key in self._written:
                problem = f"{quoted(rater)} wrote this pair, and so cannot rate it. Remove that score."
                raise file_error(file.path, pair.line, problem)
            if self._read.setdefault(key, score) != score:
                problem = f"{quoted(rater)} has both {self._read[key]} and {score} for this pair."
                raise file_error(file.path, pair.line, problem, _if_another_person(file), "\n  If not, remove one.")
            if self._stored.get(key, score) != score and not self._replace:
                problem = f"{quoted(rater)} has {score} for this pair, but {self._stored[key]} is stored."
                correcting = Message(
                    "\n  If it is the same person, and the file's scores are to win, ", Add(replace=True)
                )
                raise file_error(file.path, pair.line, problem, _if_another_person(file), correcting)
        return name

    def stored_ids(self, connection: sa.Connection, batch: Named) -> dict[str, int]:
        """Look up the ids of a batch, and make sure that its pairs are unchanged.

        The lock keeps out other imports, but not Curate, nor another computer that shares the database.
        """
        names = [name for name, _ in batch]
        rows = rows_with(connection, sa.select(*pairs.c["name", "id", "text_key"]), pairs.c.name, set(names))
        ids = {row.name: row.id for row in rows if row.text_key == self._text_keys[row.name]}
        for name in names:
            if name not in ids:
                raise ParaloomError(f"The pair {quoted(name)} was changed by someone else during this import. {RESUME}")
        return ids

    def _asked_about(self, header: str, file: PairFile) -> str:
        """The name of the pair whose id or two sentences a form's question shows."""
        query = sa.select(*pairs.c["name", "sentence1", "sentence2"]).order_by(pairs.c.id)
        self._texts = self._texts or list(self._connection.execute(query))
        question, leaving_out = file.questions[header]
        # A grid adds each row's name to its question: "How alike? [p1]", or "How alike? - p1".
        if (row_name := _GRID_ROW.search(question)) and (id_ := row_name[1] or row_name[2]) in self._text_keys:
            return id_
        shown = [row for row in self._texts if row.sentence1 in question and row.sentence2 in question]
        if not shown:
            raise file_error(
                file.path,
                None,
                f"the column {quoted(header)} has neither the id nor the two sentences of a pair in the project. "
                "Import the pairs first. Or, to leave it out, ",
                leaving_out,
            )
        return str(max(shown, key=lambda row: len(row.sentence1) + len(row.sentence2)).name)

    def _find(self, pair: Pair, file: PairFile) -> str:
        """The name of the pair that a row means, by its id or its sentences. A new pair is noted in `new`."""
        if not pair.sentence1:
            if not pair.id:
                problem = "nothing says which pair this is. Add sentence1 and sentence2, or an id column."
                raise file_error(file.path, pair.line, problem)
            if pair.id in self._text_keys:
                return pair.id
            if pair.id in file.questions:
                return self._asked_about(pair.id, file)
            problem = f"no pair has the id {quoted(pair.id)}. Import the pairs first. Or, if it has their sentences, "
            raise file_error(file.path, pair.line, problem, ChooseColumns({"sentence1": None, "sentence2": None}))
        key = pair.text_key
        if pair.id and self._text_keys.get(pair.id, self._candidates.get(pair.id, key)) != key:
            problem = f"the id {quoted(pair.id)} belongs to other sentences already. Change it. Or, to drop the ids, "
            raise file_error(file.path, pair.line, problem, ChooseColumns({"id": ""}))
        if pair.id and pair.id in self._text_keys:
            return pair.id
        if key in self._names:
            # An id that Paraloom made up says nothing of whether the user means another pair.
            if not pair.id or self._names[key] == name_for(key):
                return self._names[key]
            self.duplicates += 1
        name = pair_name(pair)
        if name in self._text_keys:
            problem = f"this pair would get the id {quoted(name)}, which belongs to other sentences. Give it an id."
            raise file_error(file.path, pair.line, problem)
        self.new[name] = pair
        self._text_keys[name] = key
        self._names.setdefault(key, name)
        return name


def _if_another_person(file: PairFile) -> Message:
    """How to tell the file's rater from another who has the same name."""
    if file.names_its_rater:
        return Message("\n  If this file is another person's, rename it.")
    if len({rater for pair in file.pairs for rater in pair.scores}) == 1:
        return Message("\n  If this file is another person's, ", Add(file_per_rater=True))
    return Message("\n  If this is another person, rename them in the file.")


def _store_ratings(
    connection: sa.Connection,
    batch: Named,
    pair_ids: dict[str, int],
    choices: GivenChoices,
    replace: bool,
    simulated: bool,
    report: PairImport,
) -> None:
    """Store and log a batch's new and replaced ratings, and add them to the report."""
    names = dict.fromkeys(rater for _, pair in batch for rater in pair.scores)
    if not names:
        return
    ids: dict[str, int] = {}
    # A release's simulated raters stay so in the project that takes their ratings.
    for is_marked, some in groupby(names, is_simulated):
        ids |= rater_ids(connection, some, simulated or is_marked)
    given = {(pair_ids[name], ids[rater]): score for name, pair in batch for rater, score in pair.scores.items()}
    earlier = rows_with(connection, sa.select(ratings), ratings.c.pair_id, pair_ids.values())
    stored = {(row.pair_id, row.rater_id): row._asdict() for row in earlier}
    added = [key for key in given if key not in stored]
    chosen = {
        (pair_ids[name], ids[rater]): choices[name, name_key(rater)]
        for name, pair in batch
        for rater in pair.scores
        if (name, name_key(rater)) in choices
    }
    # Without `replace`, what a rater sent since the check also stays.
    replaced = [key for key in given if replace and key in stored and stored[key]["score"] != given[key]]
    for key in chosen.keys() & stored.keys():
        before = stored[key]["choices"] or {}
        chosen[key] = before | chosen[key] if replace else chosen[key] | before
        if chosen[key] != before and stored[key]["score"] == given[key]:
            replaced.append(key)

    now = time.time()
    pair_names = {pair: name for name, pair in pair_ids.items()}
    excluded = set(connection.scalars(sa.select(raters.c.id).where(raters.c.excluded)))
    changed = {*added, *replaced}
    rows, log = [], []
    for (pair, rater), score in given.items():
        if (pair, rater) in changed:
            new = {"pair_id": pair, "rater_id": rater, "counted": rater not in excluded, "claim": "always", "at": now}
            row = stored.get((pair, rater), new)
            answer = {"score": score, "choices": chosen.get((pair, rater), row.get("choices"))}
            rows.append(row | answer)
            log.append({"name": pair_names[pair], "rater_id": rater, "source": "import", "at": now} | answer)
    upsert(connection, ratings, rows)
    insert_rows(connection, rating_log, log)
    _end_leases(connection, added)
    _move_to_front(connection, {pair for pair, rater in added if rater not in excluded})
    after_ratings(connection, {pair for pair, _ in changed})
    report.ratings_added += len(added)
    report.ratings_replaced += len(replaced)
    report.ratings_known += len(given) - len(changed)


def _end_leases(connection: sa.Connection, rated: list[tuple[int, int]]) -> None:
    if rated and connection.scalar(sa.select(leases.c.rater_id).limit(1)):
        own = (leases.c.pair_id == sa.bindparam("pair"), leases.c.rater_id == sa.bindparam("rater"))
        connection.execute(leases.delete().where(*own), [{"pair": pair, "rater": rater} for pair, rater in rated])


def _move_to_front(connection: sa.Connection, pair_ids: set[int]) -> None:
    """Put pairs at the front of the queue. Those further ahead, such as the sample for stopping by risk, stay there."""
    if pair_ids:
        front = pairs.c.id - sa.literal(_HEAD_START, sa.BigInteger)
        connection.execute(pairs.update().where(pairs.c.id.in_(pair_ids), pairs.c.place > front).values(place=front))
        connection.execute(raters.update().values(reached=None))


def _choices_to_store(
    connection: sa.Connection,
    questions: Sequence[Question],
    files: Sequence[PairFile],
    named: Sequence[tuple[str, Pair]],
    replace: bool,
    notes: list[str],
) -> GivenChoices:
    """Check the files' answers to further questions against each other and the store, and return them."""
    if not any(file.answers for file in files):
        return {}
    asked = {question.name: question for question in questions}
    names = {id(pair): name for name, pair in named}
    firsts = {name: pair.sentence1 for name, pair in reversed(named)}  # a new pair is stored as it first comes
    query = sa.select(pairs.c.name, pairs.c.sentence1)
    firsts |= {row.name: row.sentence1 for row in rows_with(connection, query, pairs.c.name, set(firsts))}
    stored = {
        (pair, name_key(rater), question): sorted(chosen)
        for question, answers in ({} if replace else stored_answers(connection, questions)).items()
        for pair, by_rater in answers.items()
        for rater, chosen in by_rater.items()
    }
    given: GivenChoices = defaultdict(dict)
    for file in files:
        unasked = 0
        for answer in file.answers:
            question, pair = asked.get(answer.question), names[id(answer.pair)]
            if not (question and question.is_asked(answer.pair.scores[answer.rater])):
                unasked += 1
                continue
            try:
                chosen = question.from_cell(answer.cell)
            except ValueError as error:
                raise file_error(file.path, answer.line, f"{quoted(answer.cell)} is no answer: {error}.") from None
            if answer.is_turned != _differs(answer.pair.sentence1, firsts[pair]):
                chosen = swapped(chosen)
            key = (pair, name_key(answer.rater))
            problem = f"{quoted(answer.rater)} has another answer to {question.name} for this pair"
            if given[key].setdefault(question.name, chosen) != chosen:
                raise file_error(file.path, answer.line, f"{problem} in an earlier row. Remove one.")
            if stored.get((*key, question.name), chosen) != chosen:
                problem += " already. To let the file's win, "
                raise file_error(file.path, answer.line, problem, Add(replace=True))
        if unasked:
            notes.append(f"{file.path.name}: answers left out, as the project does not ask for them: {unasked:,}.")
    return dict(given)


def _differs(sentence: str, stored: str) -> bool:
    """Whether a row's first sentence is not the stored first. A row that has only an id means the stored order."""
    return bool(sentence) and sentence.replace(ZERO_WIDTH_SPACE, "") != stored.replace(ZERO_WIDTH_SPACE, "")
