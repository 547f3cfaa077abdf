"""Filling the two tables of a release from its columns, and from the further columns that imported files gave."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from paraloom_core.store.pair_queue import Answers, stored_answers
from paraloom_core.store.participants import pseudonyms
from paraloom_core.tables.headers import plain_name
from paraloom_core.tables.writing import Row
from paraloom_core.text.normalizing import name_key
from paraloom_export.columns import (
    Column,
    ReleasedPair,
    ReleasedRating,
    Subject,
    Tables,
    imported_column,
    pair_columns,
    rating_columns,
)
from paraloom_export.included_pairs import Corpus, QueuedPair
from paraloom_export.splits import Splits

Cells = Mapping[str, str]
"""What an imported file gave with one pair, by header."""

_PREFIX = "given_"  # before a header that is the name of one of our columns


def tables_of(connection: sa.Connection, corpus: Corpus, splits: Splits, leave_out: Collection[str]) -> Tables:
    """Make the rows of a full release. `leave_out` names columns of imported files to do without."""
    policy = corpus.policy
    answers = stored_answers(connection, policy.questions)
    aliases = pseudonyms(connection)

    own = pair_columns(policy.scale, policy.questions)
    given = [_given_cells(queued) for queued in corpus.included]
    names = _released_names(given, own, leave_out)
    imported = ({names[header]: text for header, text in cells.items() if header in names} for cells in given)
    pairs = list(_released_pairs(corpus, splits, answers, imported))

    of_pairs = _with_imported(_in_use(own, pairs), names.values())
    of_ratings = rating_columns(policy.questions)
    return Tables(
        pairs=_rows(of_pairs, pairs, aliases),
        ratings=_rows(of_ratings, _released_ratings(corpus, answers), aliases),
        pair_columns=of_pairs,
        rating_columns=of_ratings,
        scale=policy.scale,
    )


def _rows(columns: Sequence[Column[Subject]], subjects: Iterable[Subject], aliases: Mapping[str, str]) -> list[Row]:
    """A row for each subject, with a pseudonym wherever a column names a rater."""
    of_raters = [column.name for column in columns if column.personal == "pseudonym"]
    rows: list[Row] = []
    for subject in subjects:
        row = {column.name: column.value(subject) for column in columns}
        for name in of_raters:
            row[name] = aliases.get(row[name])
        rows.append(row)
    return rows


def _released_pairs(
    corpus: Corpus, splits: Splits, answers: Mapping[str, Answers], imported: Iterable[Cells]
) -> Iterator[ReleasedPair]:
    for queued, split, group, cells in zip(corpus.included, splits.split, splits.group, imported, strict=True):
        pair = queued.pair
        labels = corpus.policy.labels(pair.scores.values(), pair.decision)
        simulated = len(corpus.simulated_raters.intersection(pair.scores))
        tallies = {
            question.name: question.tally(answers[question.name].get(queued.stored.name, {}).values())
            for question in corpus.policy.questions
        }
        yield ReleasedPair(queued, labels, split, group, simulated, tallies, cells)


def _released_ratings(corpus: Corpus, answers: Mapping[str, Answers]) -> Iterator[ReleasedRating]:
    for queued in corpus.included:
        for rater, score in queued.pair.scores.items():
            cells = {}
            for question in corpus.policy.questions:
                choices = answers[question.name].get(queued.stored.name, {}).get(rater)
                if choices is not None:
                    cells[question.name] = question.to_cell(choices)
            yield ReleasedRating(queued, rater, score, cells)


def _in_use(columns: Sequence[Column[ReleasedPair]], pairs: Sequence[ReleasedPair]) -> list[Column[ReleasedPair]]:
    """The columns, less each optional group in which no pair has a value."""
    groups = {column.optional for column in columns if column.optional and any(map(column.value, pairs))}
    return [column for column in columns if not column.optional or column.optional in groups]


def _with_imported(own: Sequence[Column[ReleasedPair]], names: Iterable[str]) -> list[Column[ReleasedPair]]:
    """Our columns, filled by the imported ones of the same name, and then the other imported ones."""
    columns = {column.name: column for column in own}
    for name in dict.fromkeys(names):
        columns[name] = _filled(columns[name]) if name in columns else imported_column(name)
    return list(columns.values())


def _filled(column: Column[ReleasedPair]) -> Column[ReleasedPair]:
    """The column with an imported file's cell in place of its own value, wherever the file has one."""

    def value(pair: ReleasedPair) -> Any:
        if column.name not in pair.imported:
            return column.value(pair)
        text = pair.imported[column.name]
        return datetime.fromisoformat(text).date() if column.type == "date32" else text

    return replace(column, value=value)


def _given_cells(queued: QueuedPair) -> Cells:
    story = {"story": queued.stored.story_name} if queued.stored.story_name else {}
    return story | (queued.stored.further or {})


def _released_names(given: Sequence[Cells], own: Sequence[Column[Any]], leave_out: Collection[str]) -> dict[str, str]:
    """The column in the release of each imported header, but for those that `leave_out` names either way."""
    fillable = {column.name for column in own if column.fillable and _fits(column, given)}
    not_fillable = {column.name for column in own} - fillable
    unwanted = set(map(name_key, leave_out))
    return {
        header: plain_name(header) if plain_name(header) in fillable else name
        for header, name in column_names(given, not_fillable).items()
        if unwanted.isdisjoint((name_key(header), name_key(name)))
    }


def column_names(given: Sequence[Cells], own: Collection[str]) -> dict[str, str]:
    """A name for each header. Headers that differ only in case are one column, and none takes a name of `own`."""
    headers = dict.fromkeys(header for cells in given for header in cells)
    reserved = set(map(plain_name, own))
    taken = set(map(name_key, headers))
    names: dict[str, str] = {}
    for header in headers:
        if name_key(header) in names:
            continue
        name = header
        if plain_name(header) in reserved:
            while name_key(name) in taken:
                name = _PREFIX + name
            taken.add(name_key(name))
        names[name_key(header)] = name
    return {header: names[name_key(header)] for header in headers}


def _fits(column: Column[Any], given: Sequence[Cells]) -> bool:
    """Whether every imported cell under this column's name can be read as its type, which is text or a date."""
    if column.type != "date32":
        return True
    headers = {header for header in set().union(*given) if plain_name(header) == column.name}
    try:
        for text in {cells[header] for cells in given for header in headers & cells.keys()}:
            datetime.fromisoformat(text)
    except ValueError:
        return False
    return True
