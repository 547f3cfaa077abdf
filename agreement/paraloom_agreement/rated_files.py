"""Ratings in a file that is only measured, and so may be on any scale, or be counts of votes or of categories."""

import math
import re
from collections import Counter, defaultdict
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from paraloom_agreement.estimates import VOTES, Categories
from paraloom_agreement.questions import QuestionAgreement, measure_question
from paraloom_core import limits
from paraloom_core.errors import file_error, quoted
from paraloom_core.questions import NONE_APPLIES, SEPARATOR, Question, swapped
from paraloom_core.records import Pair
from paraloom_core.remedies import Add, ChooseColumns, LeaveOut
from paraloom_core.scale import DEFAULT_SCALE, RatingScale
from paraloom_core.tables.delimited import Record
from paraloom_core.tables.layouts import filled, layout_of, score_columns
from paraloom_core.tables.pair_files import Columns, PairFile, pair_in
from paraloom_core.tables.rating_files import open_ratings, rating_in, ratings_in
from paraloom_core.tables.scores import NO_SCORE, count_in, split_votes, without_marks
from paraloom_core.tables.stopped_early import UNKNOWN_SAMPLE, forget_needless_sample
from paraloom_core.tables.table import Table, number
from paraloom_core.text.normalizing import clean_line, name_key

_FEWEST_OFF_SCALE, _SHARE_OFF_SCALE = 4, 0.25  # fewer would be slips of the hand
_LEADING_NUMBER = re.compile(r"\d{1,6}")
_TOTALS = {"", "total", "totals", "sum", "all"}


def read_any_ratings(
    path: Path,
    columns: Columns = None,
    scale: RatingScale | None = None,
    any_scale: bool = False,
    raters_in_rows: bool | None = None,
) -> tuple[PairFile, RatingScale | Categories]:
    """Read a file's ratings, and find what they are measured on.

    With no scale given, ratings of sentence pairs are 0-5 scores. A bare grid of ratings may be of anything.
    """
    table = open_ratings(path, columns, raters_in_rows)
    declared = scale or DEFAULT_SCALE
    is_plain = not (columns or table.pair_columns or "annotator" in table.columns or raters_in_rows is not None)
    if is_plain and (counted := _count_table(table, scale)):
        return counted
    if split_votes(table) and len(score_columns(table, declared)) < 2:
        return _vote_counts(table), VOTES
    is_bare = not (scale or table.pair_columns or "annotator" in table.columns)
    layout = layout_of(table, declared, any_text=any_scale or is_bare)
    if any_scale or (is_bare and not table.pair_columns):
        scores = set(layout.scores)
        given = (table.cell(row, index) for row in table.rows for index in filled(row, scores))
        cells = Counter(cell for cell in given if cell.lower() not in NO_SCORE)
        off = sum(times for cell, times in cells.items() if number(without_marks(cell)) not in declared.scores)
        if cells and (any_scale or off >= max(_FEWEST_OFF_SCALE, _SHARE_OFF_SCALE * cells.total())):
            categories, ratings = _categories_of(table, list(cells))
            return _compared(ratings_in(table, layout, lambda row, index: ratings[table.cell(row, index)])), categories
    file = ratings_in(table, layout, partial(rating_in, table, declared, in_project=False))
    _coarsen(file, declared)
    return _compared(file), declared


def questions_in(file: PairFile, seed: int) -> list[QuestionAgreement]:
    """Measure agreement on a file's further questions. Their choices are those that someone chose."""
    answers: defaultdict[str, defaultdict[int, dict[str, list[str]]]] = defaultdict(lambda: defaultdict(dict))
    for answer in file.answers:
        if answer.pair.in_sample is False:
            continue
        chosen = [choice for part in answer.cell.split(SEPARATOR) if (choice := _key(part))]
        chosen = [choice for choice in chosen if choice != NONE_APPLIES]
        answers[answer.question][id(answer.pair)][answer.rater] = swapped(chosen) if answer.is_turned else chosen
    measured = []
    for name, items in answers.items():
        given = {frozenset(chosen) for item in items.values() for chosen in item.values()}
        choices = tuple(sorted(frozenset().union(*given)))
        if len(choices) <= limits.CHOICES:  # any more are free text
            question = Question(name, name, choices, multiple=any(len(chosen) != 1 for chosen in given))
            measured.append(measure_question(question, list(items.values()), seed))
    return measured


def _compared(file: PairFile) -> PairFile:
    """Return the file, or refuse it if no pair has two ratings, or none that counts for agreement."""
    if all(pair.in_sample is False for pair in file.pairs):
        raise file_error(file.path, None, "agreement cannot be measured on it. ", UNKNOWN_SAMPLE)
    if not any(len(pair.scores) > 1 for pair in file.pairs):
        problem = f"no pair has two ratings, so there is no agreement to measure. It was read as: {file.understood}."
        raise file_error(
            file.path,
            None,
            f"{problem} If it has a row for each rating, ",
            ChooseColumns({"annotator": None, "score": None}),
        )
    return file


def _coarsen(file: PairFile, scale: RatingScale) -> None:
    """Round a slider's ratings to steps, since time grows with the square of the number of different ones."""
    given = {score for pair in file.pairs for score in pair.scores.values()}
    if len(Categories.of_scale(scale, given).names) <= limits.CATEGORIES:
        return
    steps = limits.CATEGORIES - 1
    # Downwards, so that no rating crosses a cut that lies on a step.
    rounded = {score: round(scale.at(math.floor(steps * scale.share_of(score) + 1e-9) / steps), 9) for score in given}
    for pair in file.pairs:
        pair.scores.update({rater: rounded[score] for rater, score in pair.scores.items()})  # type: ignore[misc]
    file.notes.append(f"The ratings were rounded down to steps of {(scale.highest - scale.lowest) / steps:g}.")


def _vote_counts(table: Table) -> PairFile:
    """Make ratings of counts of votes. A row is one pair, or as many as its `pairs` column says."""
    table.use("id", "sentence1", "sentence2", "votes_yes", "votes_no", "pairs", "in_sample")
    pairs: list[Pair] = []
    for row in table.rows:
        pair = pair_in(table, row)
        yes, no = (count_in(table, row, name, limits.RATERS_PER_PAIR) for name in ("votes_yes", "votes_no"))
        pair.scores = {str(voter): int(voter < yes) for voter in range(yes + no)}
        times = count_in(table, row, "pairs", limits.COUNTED_ITEMS - len(pairs)) if "pairs" in table.columns else 1
        pairs += [pair] * times
    forget_needless_sample(pairs)
    return PairFile(table.path, pairs, table.understood(), notes=table.named_notes())


def _count_table(table: Table, scale: RatingScale | None) -> tuple[PairFile, RatingScale | Categories] | None:
    """Make ratings of a contingency table, or return None if the table is none.

    The same categories head its rows and its columns. Totals are passed over.
    """
    if len(table.rows) > limits.CATEGORIES + 2:
        return None
    top = table.rows[0][1]
    if _heads_itself(top, table.rows[1:]):  # numbers are not taken for a header
        table = Table(table.path, top, {}, table.rows[1:])
    across = {_key(name): index for index, name in enumerate(table.header or []) if _key(name) not in _TOTALS}
    words = {name for name in across if number(name) is None}
    matches = [sum(_key("".join(row[at : at + 1])) in words for _, row in table.rows) for at in range(table.width)]
    if max(matches) < 2 and not _heads_itself(table.header or [], table.rows):
        return None
    side = matches.index(max(matches))
    rows = [row for row in table.rows if _key(table.cell(row, side)) not in _TOTALS]
    down = [_key(table.cell(row, side)) for row in rows]
    for row, name in zip(rows, down, strict=True):
        if name not in across or down.count(name) > 1:
            raise table.error(row[0], f"in a table of counts, {quoted(name)} must head one row and one column.")
    if lone := [
        table.name(index)
        for index in score_columns(table, DEFAULT_SCALE)
        if index != side and _key(table.name(index)) not in {*down, *_TOTALS}
    ]:
        raise table.error(None, f"in a table of counts, {quoted(lone[0])} must head one row and one column.")
    categories, category = _categories_of(table, down)
    if scale and not (categories.values and all(map(scale.holds, categories.values))):
        raise table.error(None, f"it counts categories that are not scores from {scale}. ", LeaveOut("scale"))
    pairs: list[Pair] = []
    for (first, row), second in product(zip(down, rows, strict=True), down):
        times = count_in(table, row, across[second], limits.COUNTED_ITEMS - len(pairs))
        pairs += [Pair(None, "", "", {"rows": category[first], "columns": category[second]}, row[0])] * times
    understood = "a table of counts, with one rater in its rows and one in its columns"
    return PairFile(table.path, pairs, understood), scale or categories


def _heads_itself(top: list[str], rows: list[Record]) -> bool:
    """Whether the first column has the same categories as the top row."""
    down, across = (sorted(set(map(_key, cells)) - _TOTALS) for cells in ((row[0] for _, row in rows), top[1:]))
    return len(down) > 1 and down == across and number(top[0]) is None and len(rows) <= len(down) + 1


def _key(cell: str) -> str:
    return name_key(clean_line(cell))


def _categories_of(table: Table, cells: list[str]) -> tuple[Categories, dict[str, Any]]:
    """Find the categories that these cells hold, and each cell's rating.

    Numbers are in order, and so are names that each begin with their own, as `2nd grade`.
    """
    numbers = {cell: value for cell in cells if (value := number(without_marks(cell))) is not None}
    if 0 < len(numbers) < len(cells):
        word = next(cell for cell in cells if cell not in numbers)
        line = next(line for line, row in table.rows if word in map(str.strip, row) or word in row)
        raise table.error(line, f"{quoted(word)} stands among numbers. Give a number, or leave the cell empty.")
    names = {cell: _key(cell) for cell in cells}
    distinct = sorted(set(names.values()))
    leading = {name: float(found[0]) for name in distinct if (found := _LEADING_NUMBER.match(name))}
    if numbers:
        categories, ratings = Categories.of_numbers(numbers.values()), numbers
    elif len(set(leading.values())) == len(distinct):
        categories = Categories(tuple(sorted(distinct, key=leading.__getitem__)), tuple(sorted(leading.values())))
        ratings = {cell: leading[name] for cell, name in names.items()}
    else:
        places = {name: place for place, name in enumerate(distinct)}
        categories, ratings = Categories(tuple(distinct), None), {cell: places[name] for cell, name in names.items()}
    if len(categories.names) > limits.CATEGORIES:
        problem = f"it has {len(categories.names):,} different ratings; a scale may have {limits.CATEGORIES}."
        raise table.error(None, f"{problem} If they are numbers in a range, such as 0 to 1, ", Add(scale="0-1"))
    return categories, ratings
