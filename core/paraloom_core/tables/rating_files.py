"""Ratings from a table, whichever way it is laid out."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from paraloom_core import limits
from paraloom_core.errors import quoted
from paraloom_core.records import Pair
from paraloom_core.remedies import Add, ChooseColumns, Piece, Set
from paraloom_core.scale import DEFAULT_SCALE, RatingScale
from paraloom_core.tables.delimited import Record
from paraloom_core.tables.headers import LONG_COLUMNS, PAIR_COLUMNS, plain_name
from paraloom_core.tables.layouts import Layout, filled, layout_of
from paraloom_core.tables.pair_files import Answer, Asked, Columns, PairFile, open_pairs, pair_in
from paraloom_core.tables.scores import NO_SCORE, score_on
from paraloom_core.tables.stopped_early import find_sample
from paraloom_core.tables.structured import Nested, cell_text
from paraloom_core.tables.table import Table, number, two_readings
from paraloom_core.text.normalizing import clean_line, name_key

ReadScore = Callable[[Record, int], Any]
"""The rating in a row's column, which is not empty."""

_LIST_NAMES = {
    "annotator": [*PAIR_COLUMNS["annotator"], *LONG_COLUMNS["annotator"]],
    "score": ["score", "rating", "annotation", "label", *LONG_COLUMNS["score"]],
}
_LONGEST_SCALE_OF_LABELS = 4  # on longer ones, a label is only a yes or no


def read_ratings(path: Path, columns: Columns = None, scale: RatingScale = DEFAULT_SCALE) -> PairFile:
    table = open_ratings(path, columns)
    return ratings_in(table, layout_of(table, scale), partial(rating_in, table, scale))


def open_ratings(path: Path, columns: Columns, raters_in_rows: bool | None = None) -> Table:
    """Read a file as a table of ratings, with any lists of them spread over rows."""
    table = open_pairs(path, columns)
    if raters_in_rows is not None:
        table.raters_in_rows = raters_in_rows
    spread_lists(table)
    return table


def spread_lists(table: Table) -> None:
    """Give each rating in a list or object a row. Its rater is its key, a name in a list beside it, or its place."""
    if not table.raters and "label" not in table.chosen:
        _name_lists(table)
    score = table.columns.get("score")
    if score is None or not table.is_nested(score):
        return
    if "annotator" not in table.columns and not any(map(_has_several, table.cells(score))):
        table.name_rater_after_file()
    if "annotator" not in table.columns:
        table.columns["annotator"] = table.add_column("its place", [""] * len(table.rows))
    rater = table.columns["annotator"]
    rows = []
    is_by_position = False
    for line, cells in table.rows:
        cells += [""] * (table.width - len(cells))
        scores, raters = (cell.value if isinstance(cell, Nested) else cell for cell in (cells[score], cells[rater]))
        if isinstance(scores, dict):
            raters, scores = list(scores), list(scores.values())
        scores = scores if isinstance(scores, list) else [scores]
        if len(scores) > limits.RATERS:
            raise table.error(line, f"this pair has over {limits.RATERS:,} raters. Check which list has the scores.")
        if not isinstance(raters, list):
            is_by_position |= not raters and len(scores) > 1
            raters = [raters or f"rater{count}" for count in range(1, len(scores) + 1)]
        if len(raters) != len(scores):
            names = f"{quoted(table.name(rater))} and {quoted(table.name(score))}"
            raise table.error(line, f"the lists {names} differ in length. Give each score its rater.")
        for name, value in list(zip(raters, scores, strict=True)) or [("", "")]:
            own = cells.copy()
            own[rater], own[score] = cell_text(name), cell_text(value)
            rows.append((line, own))
    table.rows = rows
    if is_by_position:
        table.notes.append("The lists name no raters, so each place in them is taken for one person.")


def _has_several(cell: str) -> bool:
    """Whether a cell names its raters, or lists more than one score."""
    return isinstance(cell, Nested) and (isinstance(cell.value, dict) or len(cell.value) > 1)


def _lists(table: Table) -> list[str]:
    return [path for path, is_list in table.nested_paths() if is_list]


def lists_of(table: Table, column: str) -> list[str]:
    """The paths of the lists that hold scores, or raters, by their last key in the singular or plural."""
    names = _LIST_NAMES[column]
    return [path for path in _lists(table) if plain_name(path.rpartition(".")[2]).removesuffix("s") in names]


def _name_lists(table: Table) -> None:
    """Take the lists of scores and raters for those columns."""
    if "annotator" in table.columns and not table.is_nested(table.columns["annotator"]):
        return
    found = {column: lists_of(table, column) for column in _LIST_NAMES}
    if "score" in table.chosen:
        found["score"] = [path for path in _lists(table) if path == table.name(table.columns["score"])]
    if len(found["score"]) > 1:
        readings = ((f"{quoted(path)} has the ratings", ChooseColumns({"score": path})) for path in found["score"])
        raise two_readings(table, *readings, cause="several lists hold scores")
    for column, paths in found.items():
        if paths and found["score"] and column not in table.chosen:
            table.columns[column] = table.index_of(paths[0])


def read_gold_items(
    path: Path, columns: Columns = None, scale: RatingScale = DEFAULT_SCALE
) -> list[tuple[Pair, int, str]]:
    """Each pair with its right score, and any comment on it."""
    table = open_pairs(path, columns)
    if "label" in table.columns and len(scale.scores) <= _LONGEST_SCALE_OF_LABELS:
        table.columns.setdefault("score", table.columns["label"])
    table.require("sentence1", "sentence2", "score")
    found: dict[int, tuple[Pair, int, str]] = {}
    for row in table.rows:
        pair = pair_in(table, row)
        if table.cell(row, "score").lower() in NO_SCORE:
            raise table.error(pair.line, f"the score is empty. Give a whole number from {scale}.")
        score = rating_in(table, scale, row, table.columns["score"])
        first, earlier, _ = found.setdefault(pair.text_key, (pair, score, clean_line(table.cell(row, "comment"))))
        if earlier != score:
            raise table.error(pair.line, f"line {first.line} has this pair with another score. Remove one.")
    return list(found.values())


def rating_in(table: Table, scale: RatingScale, row: Record, index: int, in_project: bool = True) -> Any:
    """The score in a cell. It is a whole number, unless the file is only measured, on a range of the user's."""
    cell = table.cell(row, index)
    score = score_on(scale, cell)
    is_whole = in_project or bool(scale.name)
    if score is not None and scale.holds(score) and (score == int(score) or not is_whole):
        return int(score) if score == int(score) else score
    problem = (
        f"{quoted(cell)} under {quoted(table.name(index))} is not a score. "
        f"Give a {'whole ' if is_whole else ''}number from {scale}, or leave the cell empty."
    )
    remedies: list[Piece] = []
    if index not in table.columns.values():
        remedies += ["\n  If the column holds no ratings, ", table.choose(ignore=index)]
    if not in_project:
        remedies += ["\n  For another scale, such as 1 to 7, ", Add(scale="1-7")]
    elif score is not None and not scale.holds(score):
        remedies += ["\n  For another scale, ", Set("rating.scale")]
    raise table.error(row[0], problem, *remedies)


def ratings_in(table: Table, layout: Layout, read_score: ReadScore) -> PairFile:
    """Gather a table's ratings by pair, with any times and answers to further questions."""
    if table.has_text:
        table.require("sentence1", "sentence2")
    of_a_rating = ["score", "seconds"] if layout.is_long else []
    table.use("id", "sentence1", "sentence2", "story", "annotator", *of_a_rating, "in_sample")
    file = PairFile(table.path, [], understood(table, layout), names_its_rater=table.names_its_rater)
    spellings: dict[str, str] = {}  # by the cell, and by its key: a name is spelt as the file first has it
    questions = answer_columns(table, layout)
    for row, index, pair, rater in _cells(table, layout, file):
        if table.cell(row, index).lower() in NO_SCORE:
            continue
        score = read_score(row, index)
        if rater not in spellings:
            if not 0 < len(name := clean_line(rater)) <= limits.NAME_CHARACTERS:
                raise table.error(row[0], f"the rater needs a name of 1 to {limits.NAME_CHARACTERS} characters.")
            spellings[rater] = spellings.setdefault(name_key(name), name)
        name = spellings[rater]
        if pair.scores.setdefault(name, score) != score:
            problem = f"{quoted(name)} gave this pair {pair.scores[name]:g} earlier in the file and {score:g} here."
            advice = "" if table.has_text or "id" not in table.columns else " Two pairs need two ids."
            raise table.error(row[0], f"{problem} Remove one of the two.{advice}")
        if "seconds" in table.columns and (seconds := number(table.cell(row, "seconds"))):
            file.seconds[name].append(seconds)
        for column, question in questions.items():
            if cell := table.cell(row, column):
                is_turned = clean_line(table.cell(row, "sentence1")) != pair.sentence1
                file.answers.append(Answer(pair, name, question, cell, is_turned, row[0]))
    if not any(pair.scores for pair in file.pairs):
        raise table.error(None, "it holds no scores. Check that it is the filled-in file.")
    find_sample(table, file.pairs)
    file.notes = table.named_notes()
    return file


def answer_columns(table: Table, layout: Layout) -> dict[int, str]:
    """The columns that answer further questions. They count only where a row is one rater's."""
    return table.question_columns() if len(layout.scores) == 1 else {}


def understood(table: Table, layout: Layout, further: dict[int, str] | None = None) -> str:
    """Say what the columns of a table of ratings were taken for."""
    scores = {"pair": {"raters": layout.scores}, "rater": {"pairs": layout.scores}, "rating": {}}[layout.each_row]
    return table.understood(
        scores | {"questions": list(answer_columns(table, layout)), "further columns": list(further or ())}
    )


def _cells(table: Table, layout: Layout, file: PairFile) -> Iterator[tuple[Record, int, Pair, str]]:
    """The row and column of each rating, with its pair and rater. The pairs are added to the file."""
    indexes = set(layout.scores)
    if layout.each_row == "rater":
        pairs = _pairs_in_columns(table, layout.scores, file)
        for row in table.rows:
            rater = table.cell(row, "annotator") or f"{table.stem}, line {row[0]}"
            yield from ((row, index, pairs[index], rater) for index in filled(row, indexes))
        return
    for row, pair in rows_and_pairs(table, file.pairs):
        if layout.is_long:
            yield row, layout.scores[0], pair, table.cell(row, "annotator")
        else:
            yield from ((row, index, pair, table.name(index)) for index in filled(row, indexes))


def _pairs_in_columns(table: Table, indexes: list[int], file: PairFile) -> dict[int, Pair]:
    """Make a pair of each column. Its id is its header, unless a form asks the same under each pair."""
    names = {index: "" if table.is_headerless else clean_line(table.name(index)) for index in indexes}
    times = Counter(names.values())
    pairs = {}
    for index, name in names.items():
        id_ = name if name and times[name] == 1 else f"column {index + 1}"
        pairs[index] = Pair(id_, "", "")
        file.questions[id_] = Asked(
            clean_line(table.questions.get(index, table.name(index))), table.choose(ignore=index)
        )
    file.pairs += pairs.values()
    return pairs


def rows_and_pairs(table: Table, pairs: list[Pair]) -> Iterator[tuple[Record, Pair]]:
    """Each row with the pair that it is about. New pairs are added to `pairs`."""
    found: dict[object, Pair] = {}
    keys = table.pair_columns
    is_keyed = table.has_text or "annotator" in table.columns
    previous = None
    for row in table.rows:
        cells = [row[1][index : index + 1] for index in keys]
        if not is_keyed or cells != previous:  # the ratings of one pair usually follow one another
            previous = cells
            new = pair_in(table, row)
            if is_keyed and not (new.id or table.has_text):
                raise table.error(new.line, "the id is empty. Fill it in, or remove the row.")
            pair = found.setdefault(new.id or (new.text_key if table.has_text else new.line), new)
            if pair is new:
                pairs.append(new)
            elif (pair.sentence1, pair.sentence2) != (new.sentence1, new.sentence2) and pair.text_key != new.text_key:
                problem = f"line {pair.line} has this id with other sentences."
                raise table.error(new.line, f"{problem} Change one id, or ", table.choose(ignore=keys[0]))
        yield row, pair
