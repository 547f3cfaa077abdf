"""Where a table has its ratings: one in each row, a column for each rater, or a row for each rater.

Only headers and options choose a layout. Where they leave it open, the table is refused with a remedy for each reading.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import compress
from statistics import median, median_low
from string import digits
from typing import Literal, NamedTuple

from paraloom_core import limits
from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.remedies import Add, ChooseColumns, Piece
from paraloom_core.scale import RatingScale
from paraloom_core.tables.delimited import Record
from paraloom_core.tables.headerless import counts_up, starts_with_row_numbers
from paraloom_core.tables.headers import (
    LONG_COLUMNS,
    find_columns,
    may_be_rater,
    may_name_pair,
    names_pair,
    names_rater,
    plain_name,
    reads_as_sentence,
)
from paraloom_core.tables.scores import NO_SCORE, answers_in, score_on
from paraloom_core.tables.structured import Nested
from paraloom_core.tables.table import Table, number, two_readings
from paraloom_core.text.normalizing import name_key

# "3?" and "about 3" count, so that they are refused as scores and not passed over as remarks. An id as "p3" does not.
_SCORE_LIKE = re.compile(r"(?![^\W\d_]+[-_]?\d+$)\D{0,8}\d[\d.,Ee+/-]*\D{0,8}")
_FEWEST_IDS = 4  # rising numbers; fewer could be ratings
_ID_SPAN = 1.1  # times the number of rows
_ROWS_COMPARED = 2000
_MOST_POINTS = 7  # of a usual scale
_TWO_PAIRS = 4  # columns of sentences
_OPTIONS_OFFERED = 5
_NAMES_SHOWN = 3


class Layout(NamedTuple):
    each_row: Literal["rating", "pair", "rater"]
    scores: list[int]  # the columns that hold them

    @property
    def is_long(self) -> bool:
        return self.each_row == "rating"


def layout_of(table: Table, scale: RatingScale, any_text: bool = False) -> Layout:
    """Find where the table has its ratings. With `any_text`, they may be named categories."""
    if table.raters:
        return Layout("pair", table.raters)
    if table.raters_in_rows:
        return _raters_in_rows(table, scale, any_text)
    found = score_columns(table, scale, any_text)
    if table.raters_in_rows is None and ("annotator" in table.columns or _name_long_columns(table, found)):
        found = [index for index in found if index not in table.columns.values()]
        if table.pair_columns or len(found) < 2 or table.repeats([table.columns["annotator"]]):
            return Layout("rating", [_long_score_column(table, found, scale)])
    is_said = table.raters_in_rows is not None or _all_named(table, found, names_rater)
    if not is_said and _has_raters_in_rows(table, found, scale):
        return _raters_in_rows(table, scale, any_text)
    _refuse_foreign_column(table, found, scale)
    table.columns.pop("annotator", None)
    for name, times in Counter(name_key(table.name(index)) for index in found).most_common(1):
        if times > 1:
            raise table.error(None, f"two columns are named {quoted(name)}. Give each rater their own.")
    if not found and table.nested_paths():
        table.require("score", advice="To name a list or object of scores, or a path into one,")
    if not found:
        table.require("annotator", "score")
    return Layout("pair", found)


def has_several_raters(table: Table, scale: RatingScale) -> bool:
    """Whether the table has several raters' scores, and not one label or score for each pair."""
    if "annotator" in table.columns or table.raters:
        return True
    if "annotator" in table.unread_columns(LONG_COLUMNS) and table.repeats(table.pair_columns):
        return True
    return "label" not in table.columns and "score" not in table.chosen and len(score_columns(table, scale)) > 1


def score_columns(table: Table, scale: RatingScale, any_text: bool = False) -> list[int]:
    """The columns that hold scores and are not known to be something else."""
    may_be_pair = "annotator" in table.columns and not table.pair_columns
    possible = {index for index in table.unread() if may_be_rater(table.name(index), may_be_pair)}
    found = _holding_scores(table, possible, scale, any_text)
    return [index for index in found if not _is_derived(table, index, found, scale)]


def filled(row: Record, indexes: set[int]) -> list[int]:
    """Those of these columns that a row fills. Quick even with hundreds of raters and nearly all cells empty."""
    return [index for index in compress(range(len(row[1])), row[1]) if index in indexes]


def _name_long_columns(table: Table, found: list[int]) -> bool:
    """Take a column such as `participant` for the rater, if pairs repeat or no other column could be."""
    if "annotator" not in (named := table.unread_columns(LONG_COLUMNS)):
        return False
    keys = table.pair_columns or [index for name, index in named.items() if name == "id"]
    if keys and len(set(found) - set(named.values())) > 1 and not table.repeats(keys):
        return False
    table.columns["annotator"] = named["annotator"]
    return True


def _long_score_column(table: Table, found: list[int], scale: RatingScale) -> int:
    """Find the column of scores in a table with a row for each rating."""
    named = table.unread_columns(LONG_COLUMNS)
    if not table.pair_columns:
        table.columns = named | table.columns
        table.require("id", advice="The pair needs its sentences or an id. For an id,")
    if "label" in table.columns:
        table.columns.setdefault("score", table.columns["label"])
    found = [index for index in found if index not in table.columns.values()]
    if "score" not in table.columns and ("score" in named or len(found) == 1):
        table.columns["score"] = named["score"] if "score" in named else found[0]
    if "score" not in table.columns and found:
        _refuse_several_pairs_a_row(table)
        raise _which_has_ratings(table, "several columns hold scores", found[:_OPTIONS_OFFERED])
    table.require("score")
    if "score" not in table.chosen:
        _refuse_gold_score(table, scale)
    return table.columns["score"]


def _refuse_several_pairs_a_row(table: Table) -> None:
    """Refuse rows with several scores and the sentences of several pairs, as one score would be a part of the work."""
    texts = (set(table.column(index, _ROWS_COMPARED)) for index in range(table.width))
    prose = [cells for cells in texts if len(cells) > 1 and any(map(reads_as_sentence, cells))]
    if len(prose) >= _TWO_PAIRS and not table.has_text:
        advice = "Import it once for each of them, and each time "
        columns = ChooseColumns(dict.fromkeys(["sentence1", "sentence2", "score"]))
        raise table.error(None, f"each of its rows holds several pairs. {advice}", columns)


def _refuse_gold_score(table: Table, scale: RatingScale) -> None:
    """Refuse a score that all raters of a pair share, if another column has scores in which they differ."""
    score = table.columns["score"]
    others = sorted(set(table.unread()) - table.question_columns().keys())
    if not others or not table.is_fixed(score, table.keys(table.pair_columns)):
        return
    for index in others:
        is_on_scale = all(score_on(scale, cell) in scale.scores for cell in set(answers_in(table, index)))
        if is_on_scale and not table.is_fixed(index, table.keys(table.pair_columns)):
            cause = f"{_listed(table, [score])} is the same for all raters of a pair, and {_listed(table, [index])}"
            raise _which_has_ratings(table, f"{cause} is not", [index, score])


def _which_has_ratings(table: Table, cause: str, indexes: list[int]) -> ParaloomError:
    readings = ((f"{_listed(table, [index])} has the ratings", table.choose(score=index)) for index in indexes)
    return two_readings(table, *readings, cause=cause)


def _has_raters_in_rows(table: Table, scores: list[int], scale: RatingScale) -> bool:
    """Tell from the headers which way a grid of scores lies, or refuse it."""
    if "annotator" in table.columns:
        return True
    # A corpus has no option for its layout, but its raters' columns can be chosen.
    numbers = ",".join(str(index + 1) for index in scores)
    as_raters = ChooseColumns({"raters": numbers}) if table.has_text else Add(raters_in_columns=True)
    in_columns = (f"each of {_listed(table, scores)} is a rater's column", as_raters)
    if scores and table.pair_columns and table.repeats(table.pair_columns):
        raise two_readings(table, _as_long(table), in_columns, cause="its pairs repeat and no column names a rater")
    ids = [] if "id" in table.columns else [index for index in scores if _holds_ids(table, index)]
    if len(ids) == 1:
        raise two_readings(table, (f"{_listed(table, ids)} numbers the rows", table.choose(id=ids[0])), in_columns)
    if len(scores) < 2 or table.has_text:
        return False
    if not table.pair_columns and _all_named(table, scores, names_pair):
        return True
    if _rows_are_pairs(table, scores, scale):
        return False
    rows, columns = len(table.rows), len(scores)
    raise two_readings(
        table,
        (f"the raters are in its rows ({rows:,} raters of {columns:,} pairs)", Add(raters_in_rows=True)),
        (f"{_listed(table, scores)} are the raters ({columns:,} raters of {rows:,} pairs)", as_raters),
        *([] if table.pair_columns or rows <= columns else [_as_long(table)]),
        cause="its headers do not say where the raters are",
    )


def _rows_are_pairs(table: Table, scores: list[int], scale: RatingScale) -> bool:
    """Whether a grid with no sentences is one of the known kinds that have a row for each pair."""
    headers = [table.name(index) for index in scores]
    if "id" in table.chosen:
        return True
    if table.is_headerless:
        return len(scores) == 2 <= len(table.rows)
    if all(map(may_name_pair, headers)):
        return False
    if "id" in table.columns:  # a bare `id` beside V1, V2, … may as well be a respondent's
        is_bare = plain_name(table.name(table.columns["id"])) == "id"
        return not (is_bare and all(re.search(r"\d", header) for header in headers))
    if len(scores) > len(table.rows):
        return False
    # The textbooks' tables: raters A, B and C, or nothing but two raters or named categories.
    if all(re.fullmatch("[A-Z]", header) for header in headers):
        return True
    others = (index for index in table.unread() if index not in scores and may_be_rater(table.name(index)))
    if any(table.repeats([index]) and answers_in(table, index) for index in others):
        return False
    return len(scores) == 2 or not _holding_scores(table, set(scores), scale)


def _as_long(table: Table) -> tuple[str, Piece]:
    """The reading with one rating in each row."""
    unknown = ["annotator"] if table.pair_columns else ["annotator", "id"]
    return "each row is one rating", ChooseColumns(dict.fromkeys(unknown))


def _all_named(table: Table, indexes: list[int], is_named: Callable[[str], bool]) -> bool:
    return not table.is_headerless and all(is_named(table.name(index)) for index in indexes)


def _holds_ids(table: Table, index: int) -> bool:
    """Whether a column counts up, or gives each row a number of its own with few gaps."""
    cells = table.column(index)
    if len(cells) < _FEWEST_IDS or not all(map(str.isdecimal, cells)):
        return False
    numbers = set(map(float, cells))
    is_dense = max(numbers) - min(numbers) < _ID_SPAN * len(numbers)
    return (is_dense and len(numbers) == len(cells) > _MOST_POINTS) or counts_up(table, index)


def _refuse_foreign_column(table: Table, scores: list[int], scale: RatingScale) -> None:
    """Refuse ages, times or codes among the ratings, which with no fixed scale would pass for some."""
    if len(scores) < 2 or "ignore" in table.chosen:
        return
    given = {index: answers_in(table, index, _ROWS_COMPARED) for index in scores}
    numbers = {at: [x for cell in given[at] if (x := score_on(scale, cell)) is not None] for at in scores}
    tops = [max(values) for values in numbers.values() if values]
    usual_top = max(scale.highest, median_low(tops or [0]), 1)
    columns_with = Counter(cell for cells in given.values() for cell in set(cells))
    for index, cells in given.items():
        has_words_of_its_own = bool(cells) and all(columns_with[cell] == 1 for cell in cells)
        is_foreign = median(numbers[index]) > 2 * usual_top if numbers[index] else has_words_of_its_own
        if is_foreign:
            raise two_readings(
                table,
                ("it holds no ratings", table.choose(ignore=index)),
                ("it does", ChooseColumns({"ignore": ""})),
                *([] if table.pair_columns or "annotator" in table.columns else [_as_long(table)]),
                cause=f"{_listed(table, [index])} is unlike the other columns",
            )


def _listed(table: Table, indexes: list[int]) -> str:
    shown = indexes[:_NAMES_SHOWN]
    names = (f"column {at + 1}" if table.is_headerless else quoted(table.name(at)) for at in shown)
    return ", ".join(names) + ("" if shown == indexes else ", …")


def _raters_in_rows(table: Table, scale: RatingScale, any_text: bool) -> Layout:
    """Lay out a table with a row for each rater, whose first column may name or number them."""
    if table.has_text:
        raise table.error(None, "each of its rows has a pair's sentences, so the rows cannot be raters.")
    named = find_columns(table.header or [], LONG_COLUMNS) | table.columns
    rater = named.get("annotator", named.get("id"))
    stems = {table.name(index).rstrip(digits) for index in range(table.width)}
    is_one_series = len(stems) == 1 and not table.is_headerless and bool(table.name(0))  # as V1, V2, V3
    if rater is None and ((counts_up(table, 0) and not is_one_series) or not _holding_scores(table, {0}, scale)):
        rater = 0
    table.columns = {} if rater is None else {"annotator": rater}
    possible = {index for index in table.unread() if may_be_rater(table.name(index), may_be_pair=True)}
    found = _holding_scores(table, possible, scale, any_text)
    _refuse_foreign_column(table, found, scale)
    return Layout("rater", found)


def _holding_scores(table: Table, indexes: set[int], scale: RatingScale, any_text: bool = False) -> list[int]:
    """Those of these columns that are mostly scores, or with `any_text` a few categories."""
    seen: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for row in table.rows if indexes else ():
        for index in filled(row, indexes):
            cell = row[1][index]
            if cell.strip().lower() not in NO_SCORE and not isinstance(cell, Nested):
                seen[index][cell.strip()] += 1

    def holds_scores(cells: Counter[str]) -> bool:
        like = sum(n for cell, n in cells.items() if _SCORE_LIKE.fullmatch(cell) or score_on(scale, cell) is not None)
        return 2 * like >= cells.total()

    numeric = [index for index in sorted(seen) if holds_scores(seen[index])]
    if len(numeric) > 1 or not any_text:
        return numeric
    return [at for at in sorted(seen) if at in numeric or len(seen[at]) < min(seen[at].total(), limits.CATEGORIES)]


def _is_derived(table: Table, index: int, numeric: list[int], scale: RatingScale) -> bool:
    """Whether a column has the rows' numbers, or their highest or lowest score. Sid, Line and Max may be raters."""
    name = plain_name(table.name(index))
    if index == 0 and starts_with_row_numbers(table, numeric):
        return True
    if name in ("sid", "line"):
        cells = answers_in(table, index)
        return 2 * sum(score_on(scale, cell) in scale.scores for cell in cells) <= len(cells) or counts_up(table, index)
    if name not in ("max", "min") or len(numeric) <= 2:
        return False
    extreme = max if name == "max" else min
    for row in table.rows:
        others = [number(table.cell(row, other)) for other in numeric if other != index]
        if number(table.cell(row, index)) != extreme((value for value in others if value is not None), default=None):
            return False
    return True
