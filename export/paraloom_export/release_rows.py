"""Filling the two tables of a release from its columns, and from the further columns that imported files gave."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from paraloom_core.settings import ExportSettings
from paraloom_core.store.pair_queue import Answers, stored_answers
from paraloom_core.store.participants import pseudonyms
from paraloom_core.tables.writing import Row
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
from paraloom_export.imported_columns import Cells, check_column_names, given_cells, released_names
from paraloom_export.included_pairs import Corpus
from paraloom_export.splits import Splits


def tables_of(
    connection: sa.Connection, corpus: Corpus, splits: Splits, settings: ExportSettings
) -> tuple[Tables, list[str]]:
    """Make the rows of a full release. Also returns the imported columns that stay out because no one chose them."""
    policy = corpus.policy
    answers = stored_answers(connection, policy.questions)
    aliases = pseudonyms(connection)

    own = pair_columns(policy.scale, policy.questions)
    check_column_names(connection, own, settings)
    given = [given_cells(queued.stored) for queued in corpus.included]
    names, unchosen = released_names(given, own, settings)
    imported = ({names[header]: text for header, text in cells.items() if header in names} for cells in given)
    pairs = list(_released_pairs(corpus, splits, answers, imported))

    of_pairs = _with_imported(_in_use(own, pairs), names.values())
    of_ratings = rating_columns(policy.questions, corpus.is_sampling)
    tables = Tables(
        pairs=_rows(of_pairs, pairs, aliases),
        ratings=_rows(of_ratings, _released_ratings(corpus, answers), aliases),
        pair_columns=of_pairs,
        rating_columns=of_ratings,
        scale=policy.scale,
    )
    return tables, unchosen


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
