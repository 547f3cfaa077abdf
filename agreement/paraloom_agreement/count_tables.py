"""Ratings that a file only counts: votes for each pair, or one rater's categories against another's."""

from itertools import product

from paraloom_agreement.categories import Categories, categories_of
from paraloom_core import limits
from paraloom_core.errors import quoted
from paraloom_core.records import Pair
from paraloom_core.scale import DEFAULT_SCALE, RatingScale
from paraloom_core.tables.delimited import Record
from paraloom_core.tables.layouts import score_columns
from paraloom_core.tables.pair_files import PairFile, pair_in
from paraloom_core.tables.scores import count_in
from paraloom_core.tables.table import Table, number
from paraloom_core.text.normalizing import clean_line, name_key

_TOTALS = {"", "total", "totals", "sum", "all"}


def vote_counts(table: Table) -> PairFile:
    """A row is one pair, or as many as its `pairs` column says."""
    table.use("id", "sentence1", "sentence2", "votes_yes", "votes_no", "pairs")
    pairs: list[Pair] = []
    for row in table.rows:
        pair = pair_in(table, row)
        yes, no = (count_in(table, row, name, limits.RATERS_PER_PAIR) for name in ("votes_yes", "votes_no"))
        pair.scores = {str(voter): int(voter < yes) for voter in range(yes + no)}
        times = count_in(table, row, "pairs", limits.COUNTED_ITEMS - len(pairs)) if "pairs" in table.columns else 1
        pairs += [pair] * times
    return PairFile(table.path, pairs, table.understood(), notes=table.named_notes())


def count_table(table: Table, scale: RatingScale | None) -> tuple[PairFile, RatingScale | Categories] | None:
    """The same categories head its rows and its columns. Totals are passed over."""
    if len(table.rows) > limits.CATEGORIES + 2:
        return None
    if _heads_itself(top := table.rows[0][1], table.rows[1:]):  # numbers are not taken for a header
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
    categories, category = categories_of(table, down)
    if scale and not (categories.values and all(map(scale.holds, categories.values))):
        raise table.error(None, f"it counts categories that are not scores from {scale}. Leave out --scale.")
    pairs: list[Pair] = []
    for (first, row), second in product(zip(down, rows, strict=True), down):
        times = count_in(table, row, across[second], limits.COUNTED_ITEMS - len(pairs))
        pairs += [Pair(None, "", "", {"rows": category[first], "columns": category[second]}, row[0])] * times
    understood = "a table of counts, with one rater in its rows and one in its columns"
    return PairFile(table.path, pairs, understood), scale or categories


def _heads_itself(top: list[str], rows: list[Record]) -> bool:
    down, across = (sorted(set(map(_key, cells)) - _TOTALS) for cells in ((row[0] for _, row in rows), top[1:]))
    return len(down) > 1 and down == across and number(top[0]) is None and len(rows) <= len(down) + 1


def _key(cell: str) -> str:
    return name_key(clean_line(cell))
