"""Pairs, ratings and labelled corpora from a table."""

import re
from dataclasses import dataclass
from pathlib import Path

from paraloom_core import limits
from paraloom_core.errors import quoted
from paraloom_core.records import LabelledPair, Pair
from paraloom_core.scale import SCORES
from paraloom_core.tables.columns import PAIR_COLUMNS, may_be_rater
from paraloom_core.tables.delimited import Record
from paraloom_core.tables.headless import name_columns
from paraloom_core.tables.reading import Table, number, read_table
from paraloom_core.tables.structured import Nested
from paraloom_core.text import clean_line, name_key

_NO_SCORE = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "."}
_SCORE_LIKE = re.compile(r"\D{0,8}\d[\d.,Ee+/-]*\D{0,8}")
_LABELS = {"true": 1, "yes": 1, "false": 0, "no": 0}


@dataclass
class PairFile:
    path: Path
    pairs: list[Pair]
    understood: str


def read_pairs(path: Path, code_page: str) -> PairFile:
    table = _open(path, code_page)
    table.require("sentence1", "sentence2")
    table.columns = {name: table.columns[name] for name in ("id", "sentence1", "sentence2") if name in table.columns}
    return PairFile(path, [_pair(table, row) for row in table.rows], table.understood())


def read_known_pairs(path: Path, code_page: str) -> list[tuple[Pair, int, str]]:
    """Each pair with its right score, and any comment on it."""
    table = _open(path, code_page)
    table.require("sentence1", "sentence2", "score")
    found: dict[int, tuple[Pair, int, str]] = {}
    for row in table.rows:
        pair, score = _pair(table, row), _score(table, row, table.columns["score"])
        if score is None:
            raise table.error(pair.line, "the score is empty. Give a whole number from 0 to 5.")
        first, earlier, _ = found.setdefault(pair.text_key, (pair, score, clean_line(table.cell(row, "comment"))))
        if earlier != score:
            raise table.error(pair.line, f"line {first.line} has this pair with another score. Remove one.")
    return list(found.values())


def read_ratings(path: Path, code_page: str) -> PairFile:
    return _ratings(_open(path, code_page))


def read_corpus(path: Path, code_page: str, yes_from: int) -> list[LabelledPair] | list[Pair]:
    """Labelled pairs if the file has labels or one score a pair; otherwise its pairs with their ratings."""
    table = _open(path, code_page)
    table.require("sentence1", "sentence2")
    if "label" not in table.columns and ("annotator" in table.columns or len(_rater_columns(table)) > 1):
        return [pair for pair in _ratings(table).pairs if pair.scores]
    if "score" not in table.columns:
        table.require("label")
    pairs = [_pair(table, row) for row in table.rows]
    return [
        LabelledPair(pair.sentence1, pair.sentence2, label)
        for pair, label in zip(pairs, _labels(table, yes_from), strict=True)
    ]


def _open(path: Path, code_page: str) -> Table:
    table = read_table(path, PAIR_COLUMNS, code_page)
    if table.header is None:
        name_columns(table)
    return table


def _pair(table: Table, row: Record) -> Pair:
    line = row[0]
    id_, *sentences = (clean_line(table.cell(row, column)) for column in ("id", "sentence1", "sentence2"))
    if len(id_) > limits.ID_CHARACTERS:
        raise table.error(line, f"the id is over {limits.ID_CHARACTERS} characters long. Shorten it.")
    if id_ in (".", ".."):  # a browser would take it for a step in the address
        raise table.error(line, f"{quoted(id_)} will not do as an id. Give another, or leave it empty.")
    for column, sentence in zip(("sentence1", "sentence2"), sentences, strict=True):
        if not sentence and column in table.columns:
            raise table.error(line, f"{column} is empty. Fill it in, or remove the row.")
        if len(sentence) > limits.SENTENCE_CHARACTERS:
            raise table.error(line, f"{column} is over {limits.SENTENCE_CHARACTERS:,} characters long.")
    return Pair(id_ or None, sentences[0], sentences[1], line=line)


def _ratings(table: Table) -> PairFile:
    has_text = "sentence1" in table.columns or "sentence2" in table.columns
    is_long = "annotator" in table.columns
    if has_text or (is_long and "id" not in table.columns):
        table.require("sentence1", "sentence2")
    if is_long and "score" not in table.columns and "label" in table.columns:
        table.columns["score"] = table.columns["label"]
    wide = {} if is_long else _rater_columns(table)
    if not wide:
        table.require("annotator", "score")
    used = ["id", "sentence1", "sentence2", *(["annotator", "score"] if is_long else [])]
    table.columns = {name: table.columns[name] for name in used if name in table.columns}

    found: dict[object, Pair] = {}
    spellings: dict[str, str] = {}
    for row in table.rows:
        new = _pair(table, row)
        if is_long and not (new.id or has_text):
            raise table.error(new.line, "the id is empty. Fill it in, or remove the row.")
        pair = found.setdefault(new.id or (new.text_key if has_text else new.line), new)
        if (pair.sentence1, pair.sentence2) != (
            new.sentence1,
            new.sentence2,
        ) and pair.text_key != new.text_key:
            raise table.error(new.line, f"line {pair.line} has this id with other sentences. Change one id.")
        for name, column in ({table.cell(row, "annotator"): table.columns["score"]} if is_long else wide).items():
            score = _score(table, row, column)
            if score is None:
                continue
            if name not in spellings:
                spellings[name] = _rater(table, new.line, name, spellings)
            if pair.scores.setdefault(spellings[name], score) != score:
                problem = f"{quoted(name)} gave this pair {pair.scores[spellings[name]]} earlier in the file"
                raise table.error(new.line, f"{problem} and {score} here. Remove one of the two.")
    if not any(pair.scores for pair in found.values()):
        raise table.error(None, "it holds no scores. Check that it is the filled-in file.")
    return PairFile(table.path, list(found.values()), table.understood(wide.values()))


def _rater(table: Table, line: int, name: str, spellings: dict[str, str]) -> str:
    """The first spelling that the file has of this name."""
    name = clean_line(name)
    if not 0 < len(name) <= limits.NAME_CHARACTERS:
        raise table.error(line, f"the annotator needs a name of 1 to {limits.NAME_CHARACTERS} characters.")
    return next((known for known in spellings.values() if name_key(known) == name_key(name)), name)


def _rater_columns(table: Table) -> dict[str, int]:
    """Columns that hold numbers and are not known to be something else."""
    found: dict[str, int] = {}
    for place in range(table.width):
        name = table.name(place)
        if place in table.columns.values() or not may_be_rater(name):
            continue
        cells = [row[place].strip() for _, row in table.rows if place < len(row) and not isinstance(row[place], Nested)]
        given = [cell for cell in cells if cell.lower() not in _NO_SCORE]
        # "3?" and "about 3" count, so that they are refused as scores and not passed over as remarks.
        if given and 2 * sum(bool(_SCORE_LIKE.fullmatch(cell)) for cell in given) >= len(given):
            if name_key(name) in map(name_key, found):
                raise table.error(None, f"two columns are named {quoted(name)}. Give each rater their own.")
            found[name] = place
    return found


def _score(table: Table, row: Record, place: int) -> int | None:
    cell = table.cell(row, place)
    if cell.lower() in _NO_SCORE:
        return None
    score = number(cell)
    if score is None or score not in SCORES:
        problem = f"{quoted(cell)} under {quoted(table.name(place))} is not a score."
        raise table.error(row[0], f"{problem} Give a whole number from 0 to 5, or leave the cell empty.")
    return int(score)


def _labels(table: Table, yes_from: int) -> list[int | None]:
    column = "label" if "label" in table.columns else "score"
    values: list[float | None] = []
    for row in table.rows:
        cell = table.cell(row, column).lower()
        value = _LABELS.get(cell, number(cell))
        if cell not in _NO_SCORE and (value is None or not 0 <= value <= 5):
            raise table.error(row[0], f"{quoted(cell)} is not a {column}. Give 1 or 0, or a 0-5 score.")
        values.append(value)
    if set(values) <= {0, 1, None}:
        yes_from = 1
    elif column == "label" and sum(value not in (0, 1, None) for value in values) < len(values) / 5:
        line = next(row[0] for row, value in zip(table.rows, values, strict=True) if value not in (0, 1, None))
        raise table.error(line, "this label is neither 1 nor 0. Correct it, or leave it empty.")
    return [None if value is None else int(value >= yes_from) for value in values]
