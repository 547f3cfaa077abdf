"""Naming the columns of a file of pairs that has no header, by what they hold."""

from collections import Counter
from statistics import fmean

from paraloom_core.scale import SCORES
from paraloom_core.tables.reading import Table, number

_ROUNDING = 0.051  # a mean may be given to one decimal


def name_columns(table: Table) -> None:
    """Find two sentences, an id, and a score for each rater with or without their mean."""
    usual = Counter(len(cells) for _, cells in table.rows).most_common(1)[0][0]
    for line, cells in table.rows:
        if len(cells) < usual or any(cell.strip() for cell in cells[usual:]):
            raise table.error(line, f"it has {len(cells)} cells where other rows have {usual}. Mend it.")
    columns = {place: [table.cell(row, place) for row in table.rows] for place in range(usual)}
    columns = {place: cells for place, cells in columns.items() if any(cells)}
    numbers = {place: [number(cell) for cell in cells] for place, cells in columns.items()}
    numeric = [
        place for place in columns if 2 * numbers[place].count(None) < len(table.rows) + columns[place].count("")
    ]
    texts = [place for place in columns if place not in numeric]

    names = {place: name for name, place in table.columns.items()}
    first = min(columns)
    if "id" not in table.columns and (
        _holds_ids(columns[first], numbers[first], len(texts)) or numbers_the_rows(table, numeric)
    ):
        names.setdefault(first, "id")
    texts, numeric = ([place for place in places if place not in names] for places in (texts, numeric))
    if not table.has_text:
        if len(texts) != 2 and (texts or not numeric):
            advice = "Put a header on top, or give their numbers: --column sentence1=2 --column sentence2=3"
            raise table.error(None, f"its columns cannot be told apart. {advice}")
        names |= dict(zip(texts, ("sentence1", "sentence2"), strict=False))
    for place in () if table.raters or {"score", "label"} & table.columns.keys() else numeric:
        if len(numeric) == 1 or _is_mean(numbers[place], [numbers[other] for other in numeric if other != place]):
            names[place] = "score"
            break
    table.columns = {name: place for place, name in names.items()}
    raters = table.raters or [place for place in numeric if place not in names]
    names |= {place: f"rater{count}" for count, place in enumerate(raters, 1)}
    table.header = [names.get(place, "") for place in range(usual)]


def counts_up(table: Table, place: int) -> bool:
    starts = {(number(table.cell(row, place)) or 0) - at for at, row in enumerate(table.rows)}
    return len(starts) == 1 and (starts <= {0, 1} or len(table.rows) > len(SCORES))


def numbers_the_rows(table: Table, numeric: list[int]) -> bool:
    """Whether the first column does. A few rows could be rising scores, unless text parts them from the others."""
    stands_apart = numeric[:1] == [0] and len(numeric) > 1 and numeric[1] > 2
    return 0 in numeric and (stands_apart or len(table.rows) > len(SCORES)) and counts_up(table, 0)


def _holds_ids(cells: list[str], values: list[float | None], text_columns: int) -> bool:
    if len(set(cells)) < len(cells) or any(" " in cell or not cell for cell in cells):
        return False
    if None in values:
        return text_columns != 2
    return all(cell.isdigit() for cell in cells) and max(map(int, cells)) > 5 and len(cells) > 6


def _is_mean(values: list[float | None], others: list[list[float | None]]) -> bool:
    """Whole numbers throughout could be a rater who always took the middle, so they do not count."""
    if all(value is None or value.is_integer() for value in values):
        return False
    rows = [
        (value, [score for score in scores if score is not None])
        for value, *scores in zip(values, *others, strict=True)
    ]
    matches = sum(
        value is not None and bool(scores) and abs(value - fmean(scores)) < _ROUNDING for value, scores in rows
    )
    return 2 * matches > len(rows)
