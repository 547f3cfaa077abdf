"""Files of pairs that have no header: published corpora by their known shapes, and others by what their cells hold."""

import re
from collections import Counter
from pathlib import Path
from statistics import fmean

from paraloom_core.errors import file_error
from paraloom_core.files import read_text
from paraloom_core.remedies import ChooseColumns
from paraloom_core.tables.delimited import Record, lines_of
from paraloom_core.tables.scores import VOTES, score_in
from paraloom_core.tables.table import Table, number

_PAN = re.compile(r"(.+?)(_s1\.txt|_s2\.txt|\.labels)")
_PIT_LABELS = {"true": "1", "false": "0", "----": ""}
_PIT_DEBATABLE_VOTES = (2, 3)
_PIT_DEBATABLE_SCORE = 3
_PIT_TOP_SCORE = 5
_ROWS_SAMPLED = 20
_ROUNDING = 0.051  # a mean may be given to one decimal
_FEW = 6  # rows or numbers that could all be ratings


def read_line_aligned(path: Path) -> Table | None:
    """Read a corpus that keeps each column in a file of its own, as PAN does. Any of its files names them all."""
    if not (named := _PAN.fullmatch(path.name)) or not path.is_file():
        return None
    first, second, labels = (path.with_name(named[1] + end) for end in ("_s1.txt", "_s2.txt", ".labels"))
    if not labels.is_file() and not (first.is_file() and second.is_file()):
        return None
    files = [first, second, labels] if labels.is_file() else [first, second]
    columns = [_lines(file) for file in files]
    for file, column in zip(files, columns, strict=True):
        _check_length(file, column, first, len(columns[0]))
    rows = [(line, list(cells)) for line, cells in enumerate(zip(*columns, strict=True), 1) if any(cells)]
    if not rows:
        raise file_error(path, None, "it has no rows of data. Check that it is the right file.")
    return _named(Table(path, None, {}, rows), ["sentence1", "sentence2", "label"][: len(columns)])


def name_published_columns(table: Table) -> None:
    """Give the table a header if it has the shape of PIT-2015 or the STS Benchmark."""
    rows = [cells for _, cells in table.rows[:_ROWS_SAMPLED]]
    if 2 * sum(map(_is_pit, rows)) > len(rows):
        _name_pit(table)
    elif all(map(_is_sts, rows)):
        _named(table, ["genre", "dataset", "year", "sid", "score", "sentence1", "sentence2"])


def split_joined_sentences(table: Table) -> None:
    """Make two columns of a cell that has a line for each sentence, as in SemRel."""
    if not table.has_text and (found := table.unread_columns({"text": ["text"]})):
        halves = [re.split(r"\r?\n|\t|\\n", cell) for cell in table.column(found["text"])]
        odd = [line for (line, _), two in zip(table.rows, halves, strict=True) if len(two) != 2]
        if 2 * len(odd) >= len(halves):
            return
        if odd:
            raise table.error(odd[0], "in the other rows, Text has two lines, one for each sentence. Mend this one.")
        table.ignored.add(found["text"])
        for at, name in enumerate(("sentence1", "sentence2")):
            table.columns[name] = table.add_column(f"line {at + 1} of Text", (two[at] for two in halves))


def _is_pit(cells: list[str]) -> bool:
    """Whether a row is of PIT-2015, whose fifth cell holds votes, or a score followed by tagged words."""
    if len(cells) > 4 and VOTES.fullmatch(cells[4].strip()):
        return True
    return len(cells) > 5 and cells[4].isdigit() and cells[5].split(" ")[0].count("/") >= 4


def _is_sts(cells: list[str]) -> bool:
    if len(cells) < 7:
        return False
    genre, dataset, _year, pair_number, score = map(number, cells[:5])
    return genre is None and dataset is None and pair_number is not None and score is not None


def _name_pit(table: Table) -> None:
    """Name the columns of PIT-2015. A label file beside the data overrules its labels and scores."""
    table.rows = [(row[0], row[1][:4] + _pit_judgement(table, row)) for row in table.rows]
    label_file = table.path.with_suffix(".label")
    if label_file.is_file():
        lines = _lines(label_file)
        _check_length(label_file, lines, table.path, len(table.rows))
        for line, (text, (_, cells)) in enumerate(zip(lines, table.rows, strict=True), 1):
            words = text.lower().split()
            if len(words) < 2 or words[0] not in _PIT_LABELS or (share := number(words[1])) is None:
                raise file_error(label_file, line, "give true, false or ----, then a tab and a score from 0 to 1.")
            cells[4:6] = [_PIT_LABELS[words[0]], str(round(_PIT_TOP_SCORE * share, 10))]
    names = ["story", "topic", "sentence1", "sentence2", "label", "score", "votes_yes", "votes_no"]
    _named(table, names[: len(table.rows[0][1])])


def _pit_judgement(table: Table, row: Record) -> list[str]:
    """The label, which is empty for a debatable pair, the score, and any votes."""
    cell = table.cell(row, 4)
    if votes := VOTES.fullmatch(cell):
        yes, no = map(int, votes.groups())
        is_debatable = yes == no or (yes, no) == _PIT_DEBATABLE_VOTES
        label = "" if is_debatable else str(int(yes > no))
        return [label, str(_PIT_TOP_SCORE * yes / max(yes + no, 1)), str(yes), str(no)]
    if cell not in tuple("012345"):
        raise table.error(row[0], "the fifth cell is neither votes, such as (3, 2), nor a score. Mend it.")
    label = "" if int(cell) == _PIT_DEBATABLE_SCORE else str(int(int(cell) > _PIT_DEBATABLE_SCORE))
    return [label, cell]


def _named(table: Table, header: list[str]) -> Table:
    unused = ("genre", "dataset", "year", "sid", "topic")
    table.header = header
    table.columns = {name: index for index, name in enumerate(header) if name not in unused}
    return table


def _lines(path: Path) -> list[str]:
    return [line.strip() for line in lines_of(read_text(path).rstrip())]


def _check_length(path: Path, lines: list[str], other: Path, wanted: int) -> None:
    if len(lines) != wanted:
        raise file_error(path, None, f"it has {len(lines):,} lines, but {other.name} has {wanted:,}. They must match.")


def name_columns(table: Table) -> None:
    """Give the table a header: two sentences, an id, and a score for each rater with or without their mean."""
    width = _common_width(table)
    columns = {index: [table.cell(row, index) for row in table.rows] for index in range(width)}
    columns = {index: cells for index, cells in columns.items() if any(cells) and index not in table.ignored}
    numbers = {
        index: [0 if VOTES.fullmatch(cell) else score_in(cell) for cell in cells] for index, cells in columns.items()
    }
    numeric = [index for index in columns if _is_numeric(columns[index], numbers[index])]
    texts = [index for index in columns if index not in numeric]

    names = {index: name for name, index in table.columns.items()}
    if columns and "id" not in table.columns:
        first = min(columns)
        if _holds_ids(columns[first], numbers[first], len(texts)) or starts_with_row_numbers(table, numeric):
            names.setdefault(first, "id")
    texts = [index for index in texts if index not in names]
    numeric = [index for index in numeric if index not in names]

    if not table.has_text and not {"annotator", "id"} <= table.columns.keys():
        if len(texts) == 2:
            names |= dict(zip(texts, ("sentence1", "sentence2"), strict=True))
        elif texts or not numeric:
            problem = "its columns cannot be told apart. Put a header on top. Or, with your own columns' numbers, "
            raise table.error(None, problem, ChooseColumns({"sentence1": "2", "sentence2": "3"}))
    if not (table.raters or "score" in table.columns or "label" in table.columns):
        for index in numeric:
            others = [numbers[other] for other in numeric if other != index]
            if not others or _is_mean(numbers[index], others):
                names[index] = "score"
                break
    table.columns = {name: index for index, name in names.items()}
    raters = table.raters or [index for index in numeric if index not in names]
    names |= {index: f"rater{count}" for count, index in enumerate(raters, 1)}
    table.is_headerless = True
    table.header = [names.get(index, "") for index in range(width)]


def counts_up(table: Table, index: int) -> bool:
    """Whether a column numbers the rows."""
    offsets = {(number(table.cell(row, index)) or 0) - position for position, row in enumerate(table.rows)}
    return len(offsets) == 1 and (offsets <= {0, 1} or len(table.rows) > _FEW)


def starts_with_row_numbers(table: Table, numeric: list[int]) -> bool:
    """Whether the first column numbers the rows.

    A few rows could be rising scores, unless text parts the first column from the other numbers.
    """
    if 0 not in numeric:
        return False
    stands_apart = len(numeric) > 1 and numeric[1] > 2
    return (stands_apart or len(table.rows) > _FEW) and counts_up(table, 0)


def _common_width(table: Table) -> int:
    width = Counter(len(cells) for _, cells in table.rows).most_common(1)[0][0]
    for line, cells in table.rows:
        if len(cells) < width or any(cell.strip() for cell in cells[width:]):
            raise table.error(line, f"it has {len(cells)} cells where other rows have {width}. Mend it.")
    return width


def _is_numeric(cells: list[str], values: list[float | None]) -> bool:
    filled = len(cells) - cells.count("")
    numbers = len(values) - values.count(None)
    return 2 * numbers > filled


def _holds_ids(cells: list[str], values: list[float | None], text_columns: int) -> bool:
    if len(set(cells)) < len(cells) or any(" " in cell or not cell for cell in cells):
        return False
    if None in values:
        return text_columns != 2
    return all(cell.isdigit() for cell in cells) and max(value or 0 for value in values) >= _FEW and len(cells) > _FEW


def _is_mean(values: list[float | None], others: list[list[float | None]]) -> bool:
    """Whether a column is the others' mean. Whole numbers throughout could be a rater who takes the middle."""
    if all(value is None or value.is_integer() for value in values):
        return False
    matches = 0
    for value, *row in zip(values, *others, strict=True):
        scores = [score for score in row if score is not None]
        if value is not None and scores and abs(value - fmean(scores)) < _ROUNDING:
            matches += 1
    return 2 * matches > len(values)
