"""A table whose cells are text, with what is known of its columns."""

import re
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from paraloom_core.errors import ParaloomError, file_error, quoted
from paraloom_core.files import stem
from paraloom_core.remedies import ChooseColumns, Message, Piece
from paraloom_core.tables.delimited import Record
from paraloom_core.tables.headers import QUESTION, Vocabulary, find_columns, plain_name
from paraloom_core.tables.structured import Nested, cell_at, paths_in

_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?")
_MARKS = str.maketrans(",．，٫−－", "....--")
_MOSTLY_DISTINCT = Fraction(2, 3)
_FILE_NAME = "the file's name"
_STEM_CHARACTERS = 80
_NAMES_SHOWN = 20
_NAME_WIDTH = 40
_ROWS_SEARCHED = 100  # for nested keys


def number(cell: str) -> float | None:
    """The cell as a number, in the digits of any script, with a decimal point or comma."""
    cell = cell.translate(_MARKS)
    return float(cell) if _NUMBER.fullmatch(cell.strip()) else None


@dataclass
class Table:
    """The rows of a file. `columns` says where each of the columns that Paraloom knows stands."""

    path: Path
    header: list[str] | None
    columns: dict[str, int]
    rows: list[Record]
    raters: list[int] = field(default_factory=list)  # their columns, if the user named them
    chosen: Collection[str] = ()  # the columns that the user named
    ignored: set[int] = field(default_factory=set)
    is_headerless: bool = False  # its header is ours
    raters_in_rows: bool | None = None  # if the user or the file's tool says so
    questions: dict[int, str] = field(default_factory=dict)  # where a survey has them apart from its headers
    notes: list[str] = field(default_factory=list)

    @property
    def has_text(self) -> bool:
        return "sentence1" in self.columns or "sentence2" in self.columns

    @property
    def pair_columns(self) -> list[int]:
        return [self.columns[name] for name in ("id", "sentence1", "sentence2") if name in self.columns]

    @property
    def stem(self) -> str:
        """The file's name without its endings, short enough for a rater's."""
        return stem(self.path)[:_STEM_CHARACTERS]

    @property
    def names_its_rater(self) -> bool:
        return "annotator" in self.columns and self.name(self.columns["annotator"]) == _FILE_NAME

    @property
    def width(self) -> int:
        return len(self.header) if self.header else max(len(cells) for _, cells in self.rows)

    def cell(self, row: Record, column: str | int) -> str:
        """The cell's text; empty if the table has no such column."""
        line, cells = row
        index = self.columns.get(column) if isinstance(column, str) else column
        if index is None or index >= len(cells):
            return ""
        if isinstance(cells[index], Nested):
            problem = f"{self.name(index)} holds a list or object. Give one value"
            if not isinstance(column, str):
                raise self.error(line, f"{problem}.")
            inner = ChooseColumns({column: f"{self.name(index)}.KEY"})
            raise self.error(line, f"{problem}. To name one inside it by its key, ", inner)
        return cells[index].strip(" \t\r\n\xa0")

    def cells(self, index: int) -> Iterator[str]:
        """A column's cells as they were read. A row that ends before it has an empty one."""
        return (cells[index] if index < len(cells) else "" for _, cells in self.rows)

    def column(self, index: int, rows: int | None = None) -> list[str]:
        return [cells[index].strip() if index < len(cells) else "" for _, cells in self.rows[:rows]]

    def keys(self, indexes: list[int]) -> Iterator[tuple[str, ...]]:
        """Each row's cells in these columns."""
        return zip(*map(self.column, indexes), strict=True)

    def repeats(self, indexes: list[int]) -> bool:
        """Whether many rows are alike in these columns, and not just a stray few."""
        return len(set(self.keys(indexes))) <= _MOSTLY_DISTINCT * len(self.rows)

    def is_fixed(self, index: int, groups: Iterable[Hashable]) -> bool:
        """Whether the rows of each group agree in this column, where they fill it. `groups` has each row's."""
        first: dict[Hashable, str] = {}
        cells = zip(groups, map(str.strip, self.cells(index)), strict=True)
        return all(first.setdefault(group, cell) == cell for group, cell in cells if cell)

    def name(self, index: int) -> str:
        return self.header[index].strip() if self.header else f"column {index + 1}"

    def unread(self) -> list[int]:
        """The columns that nothing has been made of so far."""
        return sorted(set(range(self.width)) - {*self.columns.values(), *self.raters, *self.ignored})

    def unread_columns(self, vocabulary: Vocabulary) -> dict[str, int]:
        """Find a vocabulary's columns among the unread ones."""
        unread = self.unread()
        found = find_columns([self.name(index) for index in unread], vocabulary)
        return {name: unread[at] for name, at in found.items()}

    def question_columns(self) -> dict[int, str]:
        """The columns that answer a further question, each with the question's name."""
        return {index: found[1].lower() for index in self.unread() if (found := QUESTION.fullmatch(self.name(index)))}

    def add_column(self, name: str, cells: Iterable[str]) -> int:
        """Append a column, and return its index."""
        index = self.width
        self.header = [*(self.header or map(self.name, range(index))), name]
        for (_, row), cell in zip(self.rows, cells, strict=True):
            row[index:] = [*[""] * (index - len(row)), cell]
        return index

    def name_rater_after_file(self) -> None:
        """Take all ratings for those of one person, who has the file's name."""
        self.columns["annotator"] = self.add_column(_FILE_NAME, [self.stem] * len(self.rows))
        self.notes.append(f"Its ratings are taken for those of one person, named {quoted(self.stem)} after the file.")

    def index_of(self, wanted: str) -> int:
        """Find a column by its header, its number, or a dotted path. For a path, a column is added."""
        for key in (str.strip, plain_name):
            names = [key(name) for name in self.header or []]
            if key(wanted) and key(wanted) in names:
                return names.index(key(wanted))
        if wanted.strip() in map(str, range(1, self.width + 1)):
            return int(wanted) - 1
        top, *keys = wanted.strip().split(".")
        if top in (self.header or []):
            inner = [cell_at(cell, keys) for cell in self.cells(self.index_of(top))]
            if any(inner):
                return self.add_column(wanted.strip(), inner)
        raise self.error(None, f"no column is named {quoted(wanted)}; found {self._found()}. Choose one of those.")

    def is_nested(self, index: int) -> bool:
        return any(isinstance(cell, Nested) for cell in self.cells(index))

    def nested_paths(self) -> list[tuple[str, bool]]:
        """The dotted paths into the cells of JSON, each with whether it leads to a list."""
        nested = (
            paths_in(self.name(index), cell.value)
            for _, cells in self.rows[:_ROWS_SEARCHED]
            for index, cell in enumerate(cells)
            if isinstance(cell, Nested) and index not in self.ignored
        )
        return list(dict.fromkeys(path for paths in nested for path in paths))

    def require(self, *columns: str, advice: str = "") -> None:
        """Refuse the table unless it has these columns. `advice` leads up to the remedy."""
        if missing := [column for column in columns if column not in self.columns]:
            advice = advice or f"Put a header on top that has {' and '.join(columns)}, or"
            problem = f"no column is named {' or '.join(missing)}; found {self._found()}."
            raise self.error(None, f"{problem} {advice} ", ChooseColumns(dict.fromkeys(missing)))

    def use(self, *columns: str) -> None:
        """Keep only these of the known columns, and leave the others unread."""
        self.columns = {name: self.columns[name] for name in columns if name in self.columns}

    def understood(self, groups: Mapping[str, list[int]] | None = None) -> str:
        """Say what was taken for what, so that a column that was passed over does not go unnoticed."""
        groups = dict(groups or {})
        taken = set(self.columns.values()).union(*groups.values())
        groups["not used"] = [index for index in range(self.width) if index not in taken and self.name(index)]
        known = [key if self.name(at) == key else f"{key} ({self.name(at)})" for key, at in self.columns.items()]
        listed = [f"{title}: {_abridged(list(map(self.name, group)))}" for title, group in groups.items() if group]
        return "; ".join(filter(None, [", ".join(known), *listed]))

    def choose(self, **indexes: int) -> ChooseColumns:
        """The remedy that takes each of these columns for its name, as in `choose(score=3)`."""
        return ChooseColumns({name: self._handle(index) for name, index in indexes.items()})

    def _handle(self, index: int) -> str:
        """The column's header if that is easily typed, or else its number."""
        header = self.name(index)
        is_handy = not self.is_headerless and re.fullmatch(r"[^\W\d][\w .-]{0,40}", header)
        return header if is_handy and self.index_of(header) == index else str(index + 1)

    def named_notes(self) -> list[str]:
        """The notes as one message, after the file's name."""
        return [Message(f"{self.path.name}:", *(" " + note for note in self.notes))] if self.notes else []

    def error(self, line: int | None, *problem: Piece) -> ParaloomError:
        return file_error(self.path, line, *problem)

    def _found(self) -> str:
        names = self.rows[0][1] if self.is_headerless or not self.header else self.header
        inner = [path for path, _ in self.nested_paths() if path not in names]
        return _abridged([quoted(name, _NAME_WIDTH) for name in (*names, *inner)])


def two_readings(table: Table, *readings: tuple[str, Piece], cause: str = "") -> ParaloomError:
    """The error for a table that can be read in several ways, given each with the remedy that chooses it."""
    choices = (Message(f"\n  If {reading}, ", remedy) for reading, remedy in readings)
    ways = "two" if len(readings) == 2 else "several"
    return table.error(None, f"it can be read in {ways} ways{cause and ', as '}{cause}.", *choices)


def _abridged(names: list[str]) -> str:
    shown = ", ".join(name if len(name) <= _NAME_WIDTH else name[:_NAME_WIDTH] + "…" for name in names[:_NAMES_SHOWN])
    return shown if len(names) <= _NAMES_SHOWN else f"{shown}, {len(names) - _NAMES_SHOWN:,} more"
