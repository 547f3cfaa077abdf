"""Pairs from a table."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from paraloom_core import limits
from paraloom_core.errors import quoted
from paraloom_core.records import Pair
from paraloom_core.remedies import ChooseColumns
from paraloom_core.tables.delimited import Record
from paraloom_core.tables.headerless import (
    name_columns,
    name_published_columns,
    read_line_aligned,
    split_joined_sentences,
)
from paraloom_core.tables.headers import LONG_COLUMNS, PAIR_COLUMNS, find_columns
from paraloom_core.tables.reading import read_table
from paraloom_core.tables.scores import YES_AND_NO, answers_in, score_in
from paraloom_core.tables.table import Table
from paraloom_core.tables.tool_exports import read_export, tool_of
from paraloom_core.text.normalizing import clean_line

Columns = Mapping[str, str] | None
"""The columns that the user chose: for a name, the header or the number of its column."""

_SENTENCES = ("sentence1", "sentence2")
_cleaned = lru_cache(maxsize=4096)(clean_line)  # a row for each rating repeats the sentences


class Answer(NamedTuple):
    """An answer to a further question, as a file has it."""

    pair: Pair
    rater: str
    question: str  # its name
    cell: str
    is_turned: bool  # its row has the pair's sentences in the other order
    line: int


class Asked(NamedTuple):
    """A question of a form."""

    text: str
    leaving_out: ChooseColumns


@dataclass
class PairFile:
    """What a file holds: its pairs with any ratings, and what its columns were taken for."""

    path: Path
    pairs: list[Pair]
    understood: str
    seconds: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))  # by rater
    notes: list[str] = field(default_factory=list)
    questions: dict[str, Asked] = field(default_factory=dict)  # by the id of a pair that is a column
    answers: list[Answer] = field(default_factory=list)
    names_its_rater: bool = False  # its one rater is named after the file
    is_rater_guessed: bool = False  # and the user did not ask for that


def read_pairs(path: Path, columns: Columns = None) -> PairFile:
    return pairs_in(open_pairs(path, columns))


def pairs_in(table: Table) -> PairFile:
    table.require("sentence1", "sentence2")
    table.use("id", "sentence1", "sentence2", "story")
    return PairFile(
        table.path, [pair_in(table, row) for row in table.rows], table.understood(), notes=table.named_notes()
    )


def open_pairs(path: Path, columns: Columns) -> Table:
    """Read a file as a table of pairs, and name its columns by its header or its known layout."""
    if path.suffix == ".label" and path.with_suffix(".data").is_file():  # the two files of PIT-2015
        path = path.with_suffix(".data")
    table = read_line_aligned(path) or read_table(path, PAIR_COLUMNS, columns)
    if table.header is None and not columns:
        name_published_columns(table)
    if table.header is None:
        name_columns(table)
    elif tool := tool_of(table.header):
        read_export(table, tool)
    _find_nested_sentences(table)
    split_joined_sentences(table)
    _drop_sentences_that_are_scores(table)
    _drop_ids_that_name_no_pair(table)
    return table


def _find_nested_sentences(table: Table) -> None:
    """Take the sentences from inside an object, as in {"fields": {"sentence1": ...}}, if no column has them."""
    if table.has_text or not set(_SENTENCES).isdisjoint(table.chosen):
        return
    paths = [path for path, is_list in table.nested_paths() if not is_list]
    found = find_columns([path.rpartition(".")[2] for path in paths], PAIR_COLUMNS)
    if found.keys() >= set(_SENTENCES):
        table.columns |= {name: table.index_of(paths[found[name]]) for name in _SENTENCES}


def _drop_sentences_that_are_scores(table: Table) -> None:
    """Give up columns of sentences that hold only scores. Q1 and Q2 may be a survey's questions."""
    indexes = [table.columns[name] for name in _SENTENCES if name in table.columns and name not in table.chosen]
    cells = (cell for index in indexes for cell in answers_in(table, index))
    if indexes and table.width > 2 and all(score_in(cell) is not None for cell in cells):
        table.columns = {name: index for name, index in table.columns.items() if index not in indexes}


def _drop_ids_that_name_no_pair(table: Table) -> None:
    """Give up ids that start again in each part of a corpus, or that number the ratings."""
    if not {"id", *_SENTENCES} <= table.columns.keys():
        return
    first: dict[str, list[str]] = {}
    texts = [table.columns[name] for name in _SENTENCES]
    for id_, *sentences in table.keys(table.pair_columns):
        earlier = first.setdefault(id_, sentences)
        if id_ and earlier != sentences and set(map(_cleaned, earlier)).isdisjoint(map(_cleaned, sentences)):
            problem = f"The id {quoted(id_)} stands for several pairs"
            break
    else:
        has_raters = "annotator" in table.columns | table.unread_columns(LONG_COLUMNS)
        if not (has_raters and len(first) == len(table.rows) and table.repeats(texts)):
            return
        problem = "Each rating has an id of its own"
    table.ignored.add(table.columns.pop("id"))
    table.notes.append(f"{problem}, so the ids were not used. Pairs are known by their sentences.")


def pair_in(table: Table, row: Record) -> Pair:
    """The pair in a row, checked against the limits."""
    line = row[0]
    id_ = _cleaned(table.cell(row, "id"))
    if len(id_) > limits.ID_CHARACTERS:
        raise table.error(line, f"the id is over {limits.ID_CHARACTERS} characters long. Shorten it.")
    if id_ in (".", ".."):  # a browser would take it for a step in the address
        raise table.error(line, f"{quoted(id_)} will not do as an id. Give another, or leave it empty.")
    first, second = _sentence_in(table, row, "sentence1"), _sentence_in(table, row, "sentence2")
    story = _cleaned(table.cell(row, "story"))
    stories = (story,) if story else ()
    return Pair(id_ or None, first, second, line=line, stories=stories, in_sample=in_sample_of(table, row))


def _sentence_in(table: Table, row: Record, column: str) -> str:
    sentence = _cleaned(table.cell(row, column))
    if not sentence and column in table.columns:
        raise table.error(row[0], f"{column} is empty. Fill it in, or remove the row.")
    if len(sentence) > limits.SENTENCE_CHARACTERS:
        raise table.error(row[0], f"{column} is over {limits.SENTENCE_CHARACTERS:,} characters long.")
    return sentence


def in_sample_of(table: Table, row: Record) -> bool | None:
    """Whether a row's pair was to be rated in full. None if the file does not say."""
    if not (cell := table.cell(row, "in_sample")):
        return None
    value = YES_AND_NO.get(cell.lower(), score_in(cell))
    if value not in (0, 1):
        problem = f"{quoted(cell)} does not say whether the pair was rated in full. Give true or false, or "
        raise table.error(row[0], problem, table.choose(ignore=table.columns["in_sample"]))
    return value == 1
