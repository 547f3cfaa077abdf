"""The folds for an outside system to learn from, and the file of its answers."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from paraloom_core.errors import ParaloomError, file_error, quoted
from paraloom_core.files import extension
from paraloom_core.records import LabelledPair
from paraloom_core.remedies import Add, Message, OptionName
from paraloom_core.tables.delimited import Record
from paraloom_core.tables.headers import PAIR_COLUMNS, Vocabulary
from paraloom_core.tables.reading import Table, number, read_table
from paraloom_core.tables.scores import YES_AND_NO
from paraloom_core.tables.spreadsheets import read_workbook
from paraloom_core.tables.writing import write_table
from paraloom_core.text.normalizing import clean_line
from paraloom_identify.evaluation.fitting import Outputs
from paraloom_identify.text.dataset import Fold

_COLUMNS: Vocabulary = {
    "id": PAIR_COLUMNS["id"],
    "label": PAIR_COLUMNS["label"],
    "score": ["score", "similarity"],
    "prediction": ["prediction", "predicted", "predictedlabel", "pred"],
    "probability": ["predictedscore", "probability", "prob"],
    "fold": ["fold"],
}
_OF_A_PAIR = ("id", "sentence1", "sentence2", "label", "score")  # in a file of folds
_IDS_SHOWN, _COLUMNS_SHOWN = 10, 3
_COPIED_FROM = 0.9  # of a column's cells, if they are the corpus's own
_ROUNDING = 0.005  # of a score that a spreadsheet saved with two decimals
_TOO_GOOD_FROM = 30  # pairs

Gold = Sequence[tuple[Record, float]]
"""Rows of answers, each with the corpus's own label or score."""


class AnswerFile(NamedTuple):
    """An outside system's answers, with notes on how they were read."""

    outputs: Outputs
    notes: list[str]


def system_name(path: Path) -> str:
    """The name of a file's row in the results: its own, without the extension and any compression's."""
    return Path(path.stem).stem if path.suffix.lower() != extension(path) else path.stem


def write_folds(path: Path, pairs: Sequence[LabelledPair], folds: Sequence[Fold]) -> None:
    """Write each pair with the number of the fold that tests it, or with train or test for a fixed split."""
    if path.is_file() and path.stat().st_size and not _holds_only_folds(path, pairs):
        raise file_error(
            path, None, "the folds would replace this file, which may hold answers. Give them another name."
        )
    fold_of = _fold_names(folds)
    rows = (
        {column: getattr(pair, column) for column in _OF_A_PAIR} | {"fold": fold_of.get(index, "train")}
        for index, pair in enumerate(pairs)
        if not pair.unscored
    )
    write_table(path, [*_OF_A_PAIR, "fold"], rows)


def _holds_only_folds(path: Path, pairs: Sequence[LabelledPair]) -> bool:
    """Whether a file has folds of these pairs, with no sheet or column added and no label or score changed."""
    try:
        table = read_table(path, _COLUMNS)
    except ParaloomError:
        return False
    if table.header != [*_OF_A_PAIR, "fold"] or (extension(path) == ".xlsx" and len(read_workbook(path)) > 1):
        return False
    by_id = {pair.id: pair for pair in pairs}

    def is_untouched(row: Record) -> bool:
        pair = by_id.get(table.cell(row, "id"))
        if pair is None or any(row[1][table.width :]):
            return False
        return _is_same(table.cell(row, "label"), pair.label) and _is_same(table.cell(row, "score"), pair.score)

    return all(map(is_untouched, table.rows))


def read_answers(
    path: Path, pairs: Sequence[LabelledPair], folds: Sequence[Fold], other_ids: Collection[str | None]
) -> AnswerFile:
    """Read an outside system's answers. Every tested pair with a label must have one.

    `other_ids` are those that the corpus has beyond these pairs. Answers to them are passed over.
    """
    table = _opened(path)
    fold_of = _fold_names(folds)
    tested = {pairs[index].id: index for index in sorted(fold_of)}
    rows = _rows_by_id(table, {*other_ids, *(pair.id for pair in pairs)})
    labelled = {id_: row for id_, row in rows.items() if table.cell(row, "label")}
    answered = {index: labelled[id_] for id_, index in tested.items() if id_ in labelled}
    unanswered = [pairs[index] for index in tested.values() if index not in answered]
    if missing := [str(pair.id) for pair in unanswered if pair.label is not None]:
        raise table.error(None, f"there is no label for {_listed(missing)}. Answer every pair that is scored.")
    gold_labels = [(row, label) for index, row in answered.items() if (label := pairs[index].label) is not None]
    gold_scores = [(row, score) for index, row in answered.items() if (score := pairs[index].score) is not None]
    if "prediction" not in table.columns:
        _refuse_gold_labels(table, gold_labels)
    _choose_scores(table, gold_scores)
    table.use("id", "label", "score", "fold")
    has_scores = any(table.cell(row, "score") for row in answered.values())
    margin, similarity, probability = np.full((3, len(pairs)), np.nan)
    for index, row in answered.items():
        _check_fold(table, row, fold_of[index])
        margin[index] = 1 if _label(table, row) else -1
        if has_scores:
            similarity[index] = _score(table, row)
    outputs = Outputs(margin, similarity, probability)
    notes = [f"Columns read from {path.name}: {table.understood()}.", *_too_good(table, gold_labels)]
    if untested := len(rows.keys() - tested.keys()):
        notes.append(f"{path.name}: answers to pairs that are not tested were passed over: {untested:,}.")
    graded = sum(pair.score is not None for pair in unanswered)
    if has_scores and graded:
        notes.append(
            f"{path.name}: debatable pairs with no answer: {graded:,}. Its correlations leave those out, "
            "so they cannot be compared with the others."
        )
    return AnswerFile(outputs, notes)


def _fold_names(folds: Sequence[Fold]) -> dict[int, int | str]:
    """The fold of each tested pair, by its index: a number from 1, or "test" for a fixed split."""
    return {
        index: count if len(folds) > 1 else "test"
        for count, fold in enumerate(folds, 1)
        for index in fold.test.tolist()
    }


def _opened(path: Path) -> Table:
    """Open the table, with `label` standing for the column of predictions if there is one."""
    table = read_table(path, _COLUMNS)
    columns = table.columns
    if "prediction" in columns:
        if "label" in columns:  # answers were added to a copy of the corpus, whose own label and score these are
            columns.pop("score", None)
        columns["label"] = columns["prediction"]
    if missing := [column for column in ("id", "label") if column not in columns]:
        raise table.error(
            None, f"no column is named {' or '.join(missing)}. Give the columns id, label and, if you have one, score."
        )
    return table


def _rows_by_id(table: Table, known: Collection[str | None]) -> dict[str, Record]:
    """The rows by their ids, each of which must be known and occur once."""
    advice = Message("To see the ids, ", Add(export_folds="folds.csv"))
    rows: dict[str, Record] = {}
    for row in table.rows:
        if not (id_ := clean_line(table.cell(row, "id"))):
            raise table.error(row[0], "the id is empty. ", advice)
        if id_ not in known and id_.removesuffix(".0") in known:  # as a data frame of floats writes it
            id_ = id_.removesuffix(".0")
        if id_ in rows:
            raise table.error(row[0], f"the id {quoted(id_)} is on line {rows[id_][0]} too. Give one answer for each.")
        rows[id_] = row
    if unknown := [id_ for id_ in rows if id_ not in known]:
        raise table.error(rows[unknown[0]][0], f"the corpus does not have {_listed(unknown)}. ", advice)
    return rows


def _listed(ids: list[str]) -> str:
    more = f" and {len(ids) - _IDS_SHOWN:,} more" if len(ids) > _IDS_SHOWN else ""
    return f"the id{'s' if len(ids) > 1 else ''} {', '.join(map(quoted, ids[:_IDS_SHOWN]))}{more}"


def _check_fold(table: Table, row: Record, fold: int | str) -> None:
    """Refuse a row whose fold, if it gives one, is not this run's."""
    given = table.cell(row, "fold")
    if given and isinstance(fold, int) and number(given) != fold:
        raise table.error(
            row[0],
            f"this pair is in fold {quoted(given)} here, and in fold {fold} of this run. Use the corpus, ",
            OptionName("folds"),
            " and ",
            OptionName("seed"),
            " with which the folds were exported.",
        )


def _value(cell: str) -> float | None:
    return YES_AND_NO.get(cell.lower(), number(cell))


def _label(table: Table, row: Record) -> bool:
    cell = table.cell(row, "label")
    value = _value(cell)
    if value not in (0, 1):
        raise table.error(row[0], f"{quoted(cell)} is not a label. Give 1 for a paraphrase, or else 0.")
    return value == 1


def _score(table: Table, row: Record) -> float:
    cell = table.cell(row, "score")
    if (value := number(cell)) is None:
        problem = f"{quoted(cell)} is not a score" if cell else "the score is empty"
        raise table.error(row[0], f"{problem}. Give a number for every pair, or for none.")
    return value


def _share_like_the_corpus(table: Table, column: str | int, gold: Gold) -> float:
    """The share of these rows whose cell in the column is the corpus's own value."""
    return sum(_is_same(table.cell(row, column), value) for row, value in gold) / max(len(gold), 1)


def _is_same(cell: str, value: float | None) -> bool:
    given = _value(cell)
    return not cell if value is None else given is not None and abs(given - value) <= _ROUNDING


def _refuse_gold_labels(table: Table, gold: Gold) -> None:
    """Refuse a copy of the corpus, whose `label` is the right answer and not the system's.

    A few labels may have changed since it was copied. Then it is known by another column of labels.
    """
    share, unread = _share_like_the_corpus(table, "label", gold), table.unread()
    others = [
        quoted(table.name(index))
        for index in unread
        if not table.is_nested(index)
        and all(_value(table.cell(row, index)) in (0, 1) for row, _ in gold)
        and _share_like_the_corpus(table, index, gold) < share
    ]
    if (share == 1 and unread) or (share >= _COPIED_FROM and others):
        perhaps = f", perhaps {' or '.join(others[-_COLUMNS_SHOWN:])}," if others else ""
        raise table.error(
            None,
            f"the column {quoted(table.name(table.columns['label']))} has the corpus's own labels. "
            f"Give the column of the system's answers{perhaps} the header prediction.",
        )


def _choose_scores(table: Table, gold: Gold) -> None:
    """Let `score` stand for the system's scores. A copy of the corpus has the raters' there, which are passed over."""
    if _share_like_the_corpus(table, "score", gold) >= _COPIED_FROM:
        table.columns.pop("score", None)
    if "probability" in table.columns and not any(table.cell(row, "score") for row in table.rows):
        table.columns["score"] = table.columns["probability"]


def _too_good(table: Table, gold: Gold) -> list[str]:
    """Warn if a system is right on every one of many pairs."""
    if len(gold) < _TOO_GOOD_FROM or _share_like_the_corpus(table, "label", gold) < 1:
        return []
    name = table.path.name
    return [f"Warning: the labels in {name} are the corpus's own on every pair. Check that they are the system's."]
