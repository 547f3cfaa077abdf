"""Articles from tables: their columns, stories and dates."""

import datetime
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from paraloom_core import limits
from paraloom_core.errors import quoted
from paraloom_core.remedies import Add, ChooseColumns, Message
from paraloom_core.tables.delimited import Record
from paraloom_core.tables.headers import ARTICLE_COLUMNS
from paraloom_core.tables.pair_files import Columns
from paraloom_core.tables.reading import Table, read_table
from paraloom_core.tables.structured import Nested
from paraloom_core.text.languages import Language
from paraloom_core.text.normalizing import clean_line
from paraloom_crawler.dates import DateReader, DayOrder, day_order, undated_note
from paraloom_crawler.ingest.cleaning import RawArticle

_MISSING = {"", "na", "n/a", "nan", "nat", "null", "none", "-", "unknown"}
_NO_STORY = _MISSING | {"-1", "-1.0"}  # as clustering tools mark an article in no cluster
_ROWS_SAMPLED = 200
_DATES_SAMPLED = 10
_DATE_LIKE = re.compile(r"(?=.{,40}$)(?!.*://).*(\d{4}\D{1,3}\d|\d\D{1,15}\d{4}|\d[./]\d\d?[./]\d)")
_WITHOUT = {
    "outlet": "an outlet's articles are paired with its own, and its boilerplate stays",
    "date": "articles are paired however far apart they appeared",
}


def read_article_table(path: Path, columns: Columns, only_headlines: bool) -> Table:
    """Read a table, and settle which of its columns are used."""
    table = read_table(path, ARTICLE_COLUMNS, columns)
    if "title" not in table.columns or not (only_headlines or _has_no_body(table)):
        table.require("text")
    if "text" in table.columns and not (only_headlines or "lead" in table.chosen):
        table.columns.pop("lead", None)
    if "story" in table.columns and not _holds_names(table, table.columns["story"]):
        if "story" in table.chosen:
            problem = f"a story must be a name or number of at most {limits.ID_CHARACTERS} characters."
            raise table.error(None, f"{problem} To use another column, ", ChooseColumns({"story": None}))
        del table.columns["story"]  # the header may well stand above the article's summary
    return table


def _has_no_body(table: Table) -> bool:
    """Whether the titles are all its text. An unknown column with more words than they have may be the body."""
    words = Counter[int]()
    for _, cells in table.rows[:_ROWS_SAMPLED]:
        words.update({index: len(cell.split()) for index, cell in enumerate(cells)})
    unknown = words.keys() - table.columns.values()
    return all(words[index] <= words[table.columns["title"]] for index in unknown)


def _holds_names(table: Table, index: int) -> bool:
    return not any(isinstance(cell, Nested) or len(cell) > limits.ID_CHARACTERS for cell in table.cells(index))


def story_name(table: Table, row: Record) -> str | None:
    name = unicodedata.normalize("NFC", clean_line(table.cell(row, "story")))
    return None if name.lower() in _NO_STORY else name


def outlets_of(table: Table) -> list[str]:
    """Each row's outlet; empty where it names none."""
    cells = (table.cell(row, "outlet") for row in table.rows)
    return ["" if cell.strip().lower() in _MISSING else cell for cell in cells]


def missed_columns(table: Table) -> list[str]:
    """Warn of an outlet or date column that may have been passed over, since pairing goes astray without them."""
    unread = {index: list(filter(None, table.column(index, _ROWS_SAMPLED))) for index in table.unread()}
    unread = {index: cells for index, cells in unread.items() if cells}
    dates = [index for index, cells in unread.items() if all(map(_DATE_LIKE.match, cells[:_DATES_SAMPLED]))]
    outlets = [index for index, cells in unread.items() if index not in dates and _are_like_outlets(cells)]
    warnings: list[str] = []
    for name, likely in (("outlet", outlets), ("date", dates)):
        has_stand_in = name == "outlet" and "url" in table.columns
        if name in table.columns or name in table.chosen or not (likely if has_stand_in else unread):
            continue
        effect = "each article's outlet is the host of its address" if has_stand_in else _WITHOUT[name]
        guess = f"If it is {' or '.join(quoted(table.name(index)) for index in likely)}" if likely else "If it has one"
        remedy = table.choose(**{name: likely[0]}) if len(likely) == 1 else ChooseColumns({name: None})
        warnings.append(Message(f"{table.path.name}: no {name} column was found, so {effect}. {guess}, ", remedy))
    return warnings


def _are_like_outlets(cells: list[str]) -> bool:
    """Whether these are short names, many of which come again."""
    are_names = all(len(cell) <= limits.NAME_CHARACTERS and any(map(str.isalpha, cell)) for cell in cells)
    return are_names and not any(isinstance(cell, Nested) for cell in cells) and len(set(cells)) <= len(cells) / 2


def table_articles(
    table: Table, language: Language, order: DayOrder | None, only_headlines: bool, notes: list[str]
) -> Iterator[RawArticle]:
    file = str(table.path)
    needs_body = "text" in table.columns and not only_headlines
    outlets = outlets_of(table)
    # Among named outlets, an address's host may be one that they all share, and so would make one outlet of many.
    no_outlet = "" if any(outlets) else None
    for row, outlet, date in zip(table.rows, outlets, _dates(table, language, order, notes), strict=True):
        cells = {name: table.cell(row, name) for name in ("text", "title", "lead", "url", "section")}
        if not needs_body:
            cells["text"] = cells["text"] or cells["lead"] or cells["title"]
        yield RawArticle(file, row[0], **cells, outlet=outlet or no_outlet, date=date, story=story_name(table, row))


def _dates(table: Table, language: Language, order: DayOrder | None, notes: list[str]) -> list[datetime.date | None]:
    """Read each row's date. One such as 25/03/2018 settles the order of day and month for the whole file."""
    cells = [clean_line(table.cell(row, "date")) for row in table.rows]
    shown = {day_order(cell) for cell in cells}
    if order is None and ("dmy" in shown) != ("mdy" in shown):
        order = "dmy" if "dmy" in shown else "mdy"
    reader = DateReader(language.tag, language.calendars)
    dates: dict[str, datetime.date | None] = {}
    for (line, _), cell in zip(table.rows, cells, strict=True):
        if cell in dates or cell.lower() in _MISSING:
            continue
        if order is None and day_order(cell) == "either":
            problem = f"in the date {quoted(cell)}, either the day or the month could come first."
            raise table.error(
                line,
                f"{problem} If the day does, ",
                Add(date_order="dmy"),
                ", and if the month does, ",
                Add(date_order="mdy"),
            )
        dates[cell] = reader.read(cell, order)
        if dates[cell] is None and cell not in reader.doubtful:
            raise table.error(line, f"{quoted(cell)} is not a date. Write it like 2018-03-25, or leave it empty.")
    if refused := [(line, cell) for (line, _), cell in zip(table.rows, cells, strict=True) if cell in reader.doubtful]:
        line, cell = refused[0]
        notes.append(Message(f"{table.path.name}, line {line}, has {quoted(cell)}. ", undated_note(len(refused))))
    return [dates.get(cell) for cell in cells]
