"""Files that a project imports. Besides their pairs, they may give a split and further columns for the release."""

import re
from collections import Counter
from collections.abc import Collection
from functools import partial
from pathlib import Path

from paraloom_core import limits
from paraloom_core.errors import quoted
from paraloom_core.records import Pair
from paraloom_core.remedies import Add, ChooseColumns, LeaveOut
from paraloom_core.scale import DEFAULT_SCALE, RatingScale
from paraloom_core.tables.headers import LONG_COLUMNS, PAIR_COLUMNS, may_be_rater, plain_name
from paraloom_core.tables.layouts import Layout, has_several_raters, layout_of, score_columns
from paraloom_core.tables.pair_files import Columns, PairFile, open_pairs, pairs_in
from paraloom_core.tables.rating_files import (
    answer_columns,
    open_ratings,
    rating_in,
    ratings_in,
    rows_and_pairs,
    understood,
)
from paraloom_core.tables.scores import NO_SCORE, answers_in
from paraloom_core.tables.table import Table, number
from paraloom_core.text.normalizing import clean_line, name_key

_SPELLINGS = {
    "train": ["train", "training", "trn"],
    "dev": ["dev", "development", "devel", "validation", "valid", "val"],
    "test": ["test", "testing", "tst"],
}
SPLIT_NAMES = {word + end: split for split, words in _SPELLINGS.items() for word in words for end in ("", "set")}

# In Paraloom's own exports these describe another campaign. Each kind is known by its first two names.
_OWN_EXPORTS = [
    "drawnby shareyes votesyes votesno ratings adjudicated flagged finished insample mended1 mended2 simulated",
    "sharedwords closeness sentence1id sentence2id similarity context route selected story1 story2",
]
_NO_RATINGS = Layout("pair", [])
_MEAN = re.compile("mean|average|avg")
_UNNAMED = re.compile(r"|unnamed\d*|indexlevel\d*")  # as pandas writes its row numbers
# Beside ratings, these tell of the raters or hold their words, and a release names no rater.
_ABOUT_RATING = re.compile(
    r".*(annotat|rater|rating|worker|assignment|user|comment|remark|feedback|mail|time|second|duration|edat|draft).*"
    r"|name|notes?|explanation|why|ip|ipaddress|date|no|nr|row|simulated|source|counted|at|participant.*|respondent.*"
)


def read_candidates(path: Path, columns: Columns = None) -> PairFile:
    """Read candidate pairs. A further column that cannot be kept is an error."""
    table = open_pairs(path, columns)
    further = _FurtherColumns(table, is_strict=True)
    file = pairs_in(table)
    further.add_to(file, file.pairs, further.columns())
    return file


def read_pairs_to_rate(path: Path, columns: Columns = None, scale: RatingScale = DEFAULT_SCALE) -> PairFile:
    """Read pairs for the queue, without any columns that tell of earlier raters."""
    table = open_pairs(path, columns)
    further = _FurtherColumns(table, scale)
    file = pairs_in(table)
    kept = further.columns()
    if further.annotator is not None or sum(map(further.may_hold_ratings, kept)) > 1:
        kept = further.of_pairs(further.beside_ratings(kept), file.pairs)
    further.add_to(file, file.pairs, kept)
    return file


def read_rated_pairs(
    path: Path,
    columns: Columns = None,
    scale: RatingScale = DEFAULT_SCALE,
    raters_in_rows: bool | None = None,
    file_per_rater: bool = False,
) -> PairFile:
    """Read pairs with their ratings, and the further columns that tell of the pairs alone."""
    table = open_ratings(path, columns, raters_in_rows)
    layout = _layout_with_rater(table, scale, file_per_rater)
    further = _FurtherColumns(table, scale)
    file = ratings_in(table, layout, partial(rating_in, table, scale))
    file.is_rater_guessed = file.names_its_rater and not file_per_rater
    if layout.each_row == "rater":
        return file
    kept = further.beside_ratings(further.columns(but=[*layout.scores, *answer_columns(table, layout)]))
    if kept or further.split is not None:
        by_key = {(pair.line, pair.id, pair.sentence1, pair.sentence2): pair for pair in file.pairs}
        pairs = [by_key[p.line, p.id, p.sentence1, p.sentence2] for _, p in rows_and_pairs(table, [])]
        further.add_to(file, pairs, further.of_pairs(kept, pairs), layout)
    return file


def _layout_with_rater(table: Table, scale: RatingScale, file_per_rater: bool) -> Layout:
    """Find the table's layout. Its rater is named after the file if that is asked for, or if nothing names them."""
    if _has_nameless_scores(table, scale):
        is_corpus = "label" in table.columns or _MEAN.search(plain_name(table.name(table.columns["score"])))
        if file_per_rater or not is_corpus:
            table.name_rater_after_file()
        elif not score_columns(table, scale):
            raise table.error(
                None,
                "it names no rater, and has one label or mean for each pair, as a finished corpus does. "
                "If a column names the raters, ",
                ChooseColumns({"annotator": None}),
                "\n  If these are one person's ratings, ",
                Add(file_per_rater=True),
            )
    layout = layout_of(table, scale)
    is_lone_column = layout.each_row == "pair" and len(layout.scores) == 1
    if table.names_its_rater or not (file_per_rater or (is_lone_column and table.is_headerless)):
        return layout
    if is_lone_column:
        table.columns["score"] = layout.scores[0]
        layout = Layout("rating", layout.scores)
    elif "annotator" in table.columns and len(set(table.column(table.columns["annotator"])) - {""}) == 1:
        table.ignored.add(table.columns["annotator"])
    elif layout.each_row == "pair" or len(table.rows) > 1:
        raise table.error(None, "it has several raters, so they cannot have its name. ", LeaveOut("file_per_rater"))
    table.name_rater_after_file()
    return layout


def _has_nameless_scores(table: Table, scale: RatingScale) -> bool:
    """Whether a table has one score for each pair, with no sign of whose it is."""
    if not table.pair_columns or has_several_raters(table, scale) or {"score", "label"}.isdisjoint(table.columns):
        return False
    if "annotator" in table.unread_columns(LONG_COLUMNS) or table.repeats(table.pair_columns):
        return False
    return "score" in table.chosen or not score_columns(table, scale)


class _FurtherColumns:
    """A table's split and further columns. Make this before the table's other columns are put out of use.

    What cannot be kept is an error if `is_strict`. Otherwise it is left out with a note, as pairs and ratings are
    worth having without it.
    """

    def __init__(self, table: Table, scale: RatingScale = DEFAULT_SCALE, is_strict: bool = False) -> None:
        self.notes: list[str] = []
        self._scale = scale
        self.split = table.columns.get("split")
        self.annotator = table.columns.get("annotator")
        self._table = table
        self._is_strict = is_strict

    def columns(self, but: Collection[int] = ()) -> list[int]:
        """The columns that are not read as something else, have a header of their own, and hold some text."""
        table = self._table
        taken = {*table.columns.values(), *table.ignored, *but, self.split, self.annotator}
        plain = [plain_name(name) for name in table.header or []]
        own = {name for names in map(str.split, _OWN_EXPORTS) if set(names[:2]) <= set(plain) for name in names}
        unread = [
            index
            for index, name in enumerate(plain)
            if index not in taken and name not in own and not _UNNAMED.fullmatch(name)
        ]
        return [index for index in unread if any(map(str.strip, table.cells(index)))]

    def beside_ratings(self, indexes: list[int]) -> list[int]:
        return [index for index in indexes if not self._tells_of_raters(index)]

    def of_pairs(self, indexes: list[int], pairs: list[Pair]) -> list[int]:
        """Keep the columns that tell of the pair. Where a row is one rating, its raters' rows must agree."""
        if self.annotator is None:
            return indexes
        groups = [pair.id or pair.text_key for pair in pairs]
        return [index for index in indexes if self._table.is_fixed(index, groups)]

    def add_to(self, file: PairFile, pairs: list[Pair], indexes: list[int], layout: Layout = _NO_RATINGS) -> None:
        """Give the file's pairs their split and their cells in these columns. `pairs` has each row's."""
        table = self._table
        headers = {index: clean_line(table.name(index)) for index in self._within_limits(indexes)}
        if self.split is not None and self._has_only_splits(self.split):
            table.columns["split"] = self.split
        for row, pair, *texts in zip(table.rows, pairs, *map(table.cells, headers), strict=True):
            named = zip(headers.values(), map(clean_line, texts), strict=True)
            cells = {header: text for header, text in named if text}
            pair.further = ((pair.further or {}) | cells) or None
            pair.given_split = SPLIT_NAMES.get(plain_name(table.cell(row, "split")), pair.given_split)
        file.understood = understood(table, layout, headers)
        file.notes = [*table.named_notes(), *self.notes]

    def may_hold_ratings(self, index: int) -> bool:
        cells = set(answers_in(self._table, index))
        return may_be_rater(self._table.name(index)) and all(number(cell) in self._scale.scores for cell in cells)

    def _tells_of_raters(self, index: int) -> bool:
        table = self._table
        name = plain_name(table.name(index))
        if _ABOUT_RATING.fullmatch(name) or self.may_hold_ratings(index):
            return True
        if (annotator := self.annotator) is None:
            return False
        varies = len(set(table.cells(index)) - {""}) > 1
        follows_rater = varies and table.is_fixed(index, table.cells(annotator))
        return follows_rater or name in PAIR_COLUMNS["score"]

    def _has_only_splits(self, index: int) -> bool:
        for (line, _), cell in zip(self._table.rows, self._table.column(index), strict=True):
            if cell.lower() not in NO_SCORE and plain_name(cell) not in SPLIT_NAMES:
                self._leave_out(index, line, f"has {quoted(cell)}, which is not train, dev or test")
                return False
        return True

    def _within_limits(self, indexes: list[int]) -> list[int]:
        table = self._table
        if len(indexes) > limits.FURTHER_COLUMNS:
            problem = f"it has {len(indexes):,} further columns, and at most {limits.FURTHER_COLUMNS} can be kept."
            if self._is_strict:
                raise table.error(None, f"{problem} Remove some.")
            self.notes.append(f"{table.path.name}: {problem} None was.")
            return []
        names = Counter(name_key(clean_line(table.name(index))) for index in indexes)
        kept = []
        for index in indexes:
            cells = zip(table.rows, table.cells(index), strict=True)
            too_long = (line for (line, _), cell in cells if len(cell) > limits.SENTENCE_CHARACTERS)
            if table.is_nested(index):
                self.notes.append(f"{table.path.name}: {quoted(table.name(index))} holds lists or objects: not kept.")
            elif len(table.name(index)) > limits.NAME_CHARACTERS:
                self._leave_out(index, None, f"has a header of over {limits.NAME_CHARACTERS} characters")
            elif names[name_key(clean_line(table.name(index)))] > 1:
                self._leave_out(index, None, "has the same header as another")
            elif line := next(too_long, None):
                self._leave_out(index, line, f"has a cell of over {limits.SENTENCE_CHARACTERS:,} characters")
            else:
                kept.append(index)
        return kept

    def _leave_out(self, index: int, line: int | None, problem: str) -> None:
        problem = f"the column {quoted(self._table.name(index))} {problem}."
        if self._is_strict:
            raise self._table.error(line, f"{problem} Mend or remove it.")
        self.notes.append(str(self._table.error(line, f"{problem} It was not kept. Mend it and import again.")))
