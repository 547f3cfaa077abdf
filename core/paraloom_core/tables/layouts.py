"""Published corpora that have no header: PAN, PIT-2015 and the STS Benchmark."""

import re
from pathlib import Path

from paraloom_core.errors import file_error
from paraloom_core.files import read_text
from paraloom_core.tables.delimited import lines_of
from paraloom_core.tables.reading import Table, number

_PAN = re.compile(r"(.+?)(_s1\.txt|_s2\.txt|\.labels)")
_PIT_VOTES = re.compile(r"\((\d{1,3}), ?(\d{1,3})\)")
_PIT_LABELS = {"true": "1", "false": "0", "----": ""}
_PIT_DEBATABLE_VOTES, _PIT_DEBATABLE_SCORE = (2, 3), 3


def line_aligned(path: Path, code_page: str) -> Table | None:
    """PAN keeps each column in a file of its own. Any of the three names them all."""
    if not (named := _PAN.fullmatch(path.name)) or not path.is_file():
        return None
    files = [path.with_name(named[1] + end) for end in ("_s1.txt", "_s2.txt", ".labels")]
    if named[2] != ".labels" and sum(file.is_file() for file in files) == 1:
        return None
    columns = [_lines(file, code_page) for file in (files if files[2].is_file() else files[:2])]
    for file, column in zip(files, columns, strict=False):
        _check_length(file, column, files[0], len(columns[0]))
    rows = [(line, list(cells)) for line, cells in enumerate(zip(*columns, strict=True), 1) if any(cells)]
    if not rows:
        raise file_error(path, None, "it has no rows of data. Check that it is the right file.")
    return _named(Table(path, None, {}, rows), ["sentence1", "sentence2", "label"][: len(columns)])


def name_published_columns(table: Table, code_page: str) -> bool:
    """False if the table has the shape of neither PIT-2015 nor the STS Benchmark."""
    rows = [cells for _, cells in table.rows[:20]]
    if 2 * sum(map(_is_pit, rows)) > len(rows):
        _name_pit(table, code_page)
    elif all(map(_is_sts, rows)):
        _named(table, ["genre", "dataset", "year", "sid", "score", "sentence1", "sentence2"])
    return table.header is not None


def _is_pit(cells: list[str]) -> bool:
    judged, tagged = [*cells[4:6], "", ""][:2]
    return bool(_PIT_VOTES.fullmatch(judged.strip())) or (judged.isdigit() and tagged.split(" ")[0].count("/") >= 4)


def _is_sts(cells: list[str]) -> bool:
    return len(cells) >= 7 and None not in map(number, cells[3:5]) and number(cells[0]) is number(cells[1]) is None


def _name_pit(table: Table, code_page: str) -> None:
    """A label file beside the data has the last word."""
    rows = []
    for row in table.rows:
        judged = table.cell(row, 4)
        if votes := _PIT_VOTES.fullmatch(judged):
            yes, no = map(int, votes.groups())
            debatable = yes == no or (yes, no) == _PIT_DEBATABLE_VOTES
            facts = ["" if debatable else str(int(yes > no)), str(5 * yes / (yes + no or 1)), str(yes), str(no)]
        elif judged in tuple("012345"):
            facts = ["" if int(judged) == _PIT_DEBATABLE_SCORE else str(int(int(judged) > 3)), judged]
        else:
            raise table.error(row[0], "the fifth cell is neither votes, such as (3, 2), nor a score. Mend it.")
        rows.append((row[0], [*row[1][:4], *facts]))
    if (beside := table.path.with_suffix(".label")).is_file():
        lines = _lines(beside, code_page)
        _check_length(beside, lines, table.path, len(rows))
        for line, (text, (_, cells)) in enumerate(zip(lines, rows, strict=True), 1):
            label, score, *_ = [*text.lower().split(), "", ""]
            if label not in _PIT_LABELS or (share := number(score)) is None:
                raise file_error(beside, line, "give true, false or ----, then a tab and a score from 0 to 1.")
            cells[4:6] = _PIT_LABELS[label], str(round(5 * share, 10))
    names = ["story", "topic", "sentence1", "sentence2", "label", "score", "votes_yes", "votes_no"]
    table.rows = rows
    _named(table, names[: len(rows[0][1])])


def _named(table: Table, header: list[str]) -> Table:
    unused = ("genre", "dataset", "year", "sid", "topic")
    table.header, table.columns = header, {name: at for at, name in enumerate(header) if name not in unused}
    return table


def _lines(path: Path, code_page: str) -> list[str]:
    return [line.strip() for line in lines_of(read_text(path, code_page).rstrip())]


def _check_length(path: Path, lines: list[str], other: Path, wanted: int) -> None:
    if len(lines) != wanted:
        raise file_error(path, None, f"it has {len(lines):,} lines, but {other.name} has {wanted:,}. They must match.")
