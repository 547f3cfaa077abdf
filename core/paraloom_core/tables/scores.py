"""What a cell says as a score, or as counts of yes and no votes."""

import re
from functools import lru_cache

from paraloom_core.errors import quoted
from paraloom_core.scale import RatingScale
from paraloom_core.tables.delimited import Record
from paraloom_core.tables.table import Table, number, two_readings
from paraloom_core.text.normalizing import name_key

NO_SCORE = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "."}
YES_AND_NO = {"true": 1, "yes": 1, "paraphrase": 1, "false": 0, "no": 0, "non-paraphrase": 0}
VOTES = re.compile(r"\( ?(\d{1,3}) ?, ?(\d{1,3}) ?\)")

_LABELLED = re.compile(r"([-−]?\d{1,2}) ?(?:[-–—:=(]|[.)] ) ?[^\W\d_]\D*")  # a form's "4 - mostly the same"
_MARKS = re.compile(r"(?<=^\d) ?[<>is*]{1,3}$")  # as in the Turku Paraphrase Corpus: "4<", "4>i"

_IN_ONE_CELL = ("yes_and_no", "yes_of_all", "label", "score")
_NEARLY_ALL = 0.9
_ROWS_SEARCHED = 100  # for votes


def without_marks(cell: str) -> str:
    return _MARKS.sub("", cell)


@lru_cache(maxsize=1024)
def score_in(cell: str) -> float | None:
    """The number in a cell, without any label or marks after it."""
    return number(labelled[1] if (labelled := _LABELLED.fullmatch(cell)) else without_marks(cell))


@lru_cache(maxsize=1024)
def score_on(scale: RatingScale, cell: str) -> float | None:
    """Any number, or the score that has these words as its label."""
    words = {name_key(label): score for label, score in zip(scale.labels, scale.scores, strict=False) if label}
    if len(scale.scores) == 2:
        words = {word: scale.scores[is_yes] for word, is_yes in YES_AND_NO.items()} | words
    score = score_in(cell)
    return words.get(name_key(cell)) if score is None else score


def answers_in(table: Table, index: int, rows: int | None = None) -> list[str]:
    """A column's cells in lower case, without those that stand for no rating. `rows` takes only the first rows."""
    return [cell for cell in map(str.lower, table.column(index, rows)) if cell not in NO_SCORE]


def split_votes(table: Table) -> bool:
    """Turn cells such as (5,6) into the columns votes_yes and votes_no. Return whether the table now has those."""
    if name := next((name for name in _IN_ONE_CELL if _holds_votes(table, name)), None):
        index = table.columns.pop(name)
        votes = [_two_counts(table, row, index) for row in table.rows]
        of_all = name == "yes_of_all" or (name != "yes_and_no" and _second_is_total(table, index, votes))
        meaning = "all votes" if of_all else "no votes"
        table.notes.append(f"The two numbers under {quoted(table.name(index))} are yes votes and {meaning}.")
        table.columns["votes_yes"] = table.add_column("the first", (str(yes) for yes, _ in votes))
        against = (str(second - yes if of_all else second) for yes, second in votes)
        table.columns["votes_no"] = table.add_column("the rest" if of_all else "the second", against)
        table.ignored.add(index)
    return {"votes_yes", "votes_no"} <= table.columns.keys()


def _holds_votes(table: Table, name: str) -> bool:
    if name not in table.columns:
        return False
    return name.startswith("yes_") or any(map(VOTES.fullmatch, table.column(table.columns[name], _ROWS_SEARCHED)))


def count_in(table: Table, row: Record, column: str | int, most: int) -> int:
    """The cell as a whole number from 0 to `most`."""
    value = number(cell := table.cell(row, column))
    if value is None or not value.is_integer() or not 0 <= value <= most:
        raise table.error(row[0], f"{quoted(cell)} is not a count. Give a whole number from 0 to {most:,}.")
    return int(value)


def _two_counts(table: Table, row: Record, index: int) -> tuple[int, int]:
    if found := VOTES.fullmatch(cell := table.cell(row, index)):
        return int(found[1]), int(found[2])
    if cell.lower() not in NO_SCORE:
        raise table.error(row[0], f"{quoted(cell)} is not two counts of votes, such as (5, 6). Mend it.")
    return 0, 0


def _second_is_total(table: Table, index: int, votes: list[tuple[int, int]]) -> bool:
    """Whether (2, 3) means two of three. That reading holds which gives nearly all pairs equally many votes."""

    def is_steady(totals: list[int]) -> bool:
        return max(map(totals.count, set(totals))) >= _NEARLY_ALL * len(totals)

    votes = [two for two in votes if any(two)]
    if any(first > second for first, second in votes):
        return False
    seconds, sums = [second for _, second in votes], list(map(sum, votes))
    if votes and is_steady(seconds) != is_steady(sums):
        return is_steady(seconds)
    raise two_readings(
        table,
        ("(2, 3) means two yes votes and three no votes", table.choose(yes_and_no=index)),
        ("it means two yes votes of three", table.choose(yes_of_all=index)),
    )
