"""Reading versions from a table, which has a column for each version, or is one version with its references."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from paraloom_core import limits
from paraloom_core.errors import ParaloomError, file_error
from paraloom_core.files import extension
from paraloom_core.remedies import ChooseColumns
from paraloom_core.tables.headers import ARTICLE_COLUMNS, Vocabulary, plain_name
from paraloom_core.tables.pair_files import Columns
from paraloom_core.tables.reading import Table, read_table, table_of
from paraloom_core.text.normalizing import clean_line, clean_sentence, name_key, normalized
from paraloom_crawler.ingest.references import Row, distinct_rows, reference_of, without_references
from paraloom_crawler.ingest.removals import Removals, without_markup
from paraloom_crawler.ingest.version_files import check_length
from paraloom_crawler.ingest.word_files import word_table

_VERSION_COLUMNS = [f"version{number}" for number in range(1, limits.VERSIONS_IN_A_SET + 1)]
REFERENCE_COLUMNS: Vocabulary = {
    "book": ["book", "bookname", "bookid", "booknumber"],
    "chapter": ["chapter", "chapternumber", "sura", "surah", "suranumber", "surahnumber"],
    "verse": ["verse", "versenumber", "aya", "ayah", "ayanumber", "ayahnumber", "reference", "ref", "versekey"],
}
_COLUMNS: Vocabulary = {
    "set": ["set", "setid", *ARTICLE_COLUMNS["story"]],
    **REFERENCE_COLUMNS,
    "translation": ["translation", "version", "translator", "edition"],  # where versions stand below one another
    **{name: [name] for name in _VERSION_COLUMNS},
}
_NOTES = {"note", "notes", "footnote", "footnotes", "comment", "comments"}
_LEAST_LETTERS = 0.4  # in a version's cells, as a share of those in the wordiest column
_SHORTEST_BOOK = 2  # rows
_LONGEST_REFERENCE = 60  # characters in a cell


def read_version_table(path: Path, chosen: Columns, removals: Removals) -> tuple[dict[str, list[Row]], str]:
    """The versions in a table by their names, and what was understood.

    A row's reference is in its cells, or else is its number within its set.
    """
    if extension(path) == ".docx":
        table = table_of(path, word_table(path, removals), _COLUMNS, chosen)
    else:
        table = read_table(path, _COLUMNS, chosen)
    columns = _settle_columns(table)
    names = [clean_line(table.name(index)) or f"column {index + 1}" for index in columns]
    if len(set(names)) < len(names):
        raise table.error(None, "two versions have the same header. Rename or remove one.")
    in_sets: defaultdict[tuple[str, str], list[Row]] = defaultdict(list)
    places = zip(_filled_down(table, "set"), _filled_down(table, "translation"), _references(table), strict=True)
    for record, (set_name, translation, reference) in zip(table.rows, places, strict=True):
        for name, index in zip(names, columns, strict=True):
            text = clean_sentence(without_markup(table.cell(record, index), removals))
            in_sets[translation or name, set_name].append(Row(reference, text))
    for rows in in_sets.values():
        check_length(path, sum(len(row.text) for row in rows), len(rows))
        rows[:] = without_references(rows, removals)
    versions: defaultdict[str, list[Row]] = defaultdict(list)
    for (name, set_name), rows in in_sets.items():
        side_by_side = [in_sets[each, set_name] for each in names] if len(names) > 1 else []
        versions[name] += [row._replace(set_name=set_name) for row in _referenced(rows, side_by_side)]
    return versions, table.understood()


def _settle_columns(table: Table) -> list[int]:
    """Give the table its columns of references and of versions, and return the latter."""
    columns = _version_columns(table)
    known = table.columns.items()
    table.columns = {name: at for name, at in known if at not in columns and name not in _VERSION_COLUMNS}
    if len(columns) > 1:
        table.columns.pop("translation", None)
    if "verse" not in table.columns and "verse" not in table.chosen:
        table.columns |= _unnamed_references(table, min(columns))
    table.columns |= dict(zip(_VERSION_COLUMNS, columns, strict=False))
    return columns


def too_few_columns(path: Path, found: int) -> ParaloomError:
    return file_error(
        path,
        None,
        f"a table needs 2 to {limits.VERSIONS_IN_A_SET} columns of text, one for each version; found {found}. "
        "If each version has a table of its own, give those together. To say which columns they are, ",
        ChooseColumns({"version1": None, "version2": None}),
    )


def _version_columns(table: Table) -> list[int]:
    """The columns of versions: those that the user named, or else those that hold running text."""
    columns = [table.columns[name] for name in _VERSION_COLUMNS if name in table.chosen and name in table.columns]
    if not columns:
        taken = {index for name, index in table.columns.items() if name == "set" or name in table.chosen}
        free = (at for at in range(table.width) if at not in taken and plain_name(table.name(at)) not in _NOTES)
        letters = {index: _letters(table, index) for index in free}
        least = _LEAST_LETTERS * max(letters.values(), default=0)
        columns = [index for index, size in letters.items() if size > least]
    if not 1 <= len(columns) <= limits.VERSIONS_IN_A_SET:
        raise too_few_columns(table.path, len(columns))
    return columns


def _letters(table: Table, index: int) -> float:
    """The mean number of letters in a column's cells. Cells that differ only in their numbers count once."""
    cells = [cell for row in table.rows if (cell := table.cell(row, index))]
    distinct = {"".join(filter(str.isalpha, cell)) for cell in cells if "://" not in cell}
    return sum(map(len, distinct)) / max(len(cells), 1)


def _unnamed_references(table: Table, first_text: int) -> dict[str, int]:
    """Find the verse, chapter and book by their cells, whatever their headers: the last columns before the text."""
    before = [index for index in table.unread() if index < first_text and _may_be_reference(table.column(index))]
    if not before or not any(map(str.isdigit, "".join(table.column(before[-1])))):
        return {}
    found = {"verse": before.pop()}
    if before and all(cell.isdigit() for cell in table.column(before[-1])[1:] if cell) and _runs(table, before[-1]) > 1:
        found["chapter"] = before.pop()
    if before and _runs(table, before[-1]) >= _SHORTEST_BOOK:
        found["book"] = before.pop()
    if not table.header and not any(map(str.isdigit, table.cell(table.rows[0], found["verse"]))):
        table.header = table.rows.pop(0)[1]
    return {name: index for name, index in found.items() if name not in {*table.columns, *table.chosen}}


def _may_be_reference(cells: Sequence[str]) -> bool:
    return any(cells) and max(map(len, cells)) <= _LONGEST_REFERENCE


def _runs(table: Table, index: int) -> float:
    """For how many rows a value holds, on average. A chapter does for several, and a speaker or an id for one."""
    return len(table.rows) / len(list(groupby(filter(None, table.column(index)))))


def _filled_down(table: Table, column: str) -> Iterator[str]:
    """Each row's cell, or else the last one above it: people name a set or a chapter only in its first row."""
    name = ""
    for row in table.rows:
        name = normalized("NFC", clean_line(table.cell(row, column))) or name
        if len(name) > limits.ID_CHARACTERS:
            raise table.error(row[0], f"the name of a {column} has over {limits.ID_CHARACTERS} characters.")
        yield name


def _spelt_alike(names: Sequence[str]) -> list[str]:
    """Give the names that differ only in case or a last stop their commonest spelling, so that a book stays one."""
    commonest: dict[str, str] = {}
    usual = {name: commonest.setdefault(name_key(name).rstrip("."), name) for name, _ in Counter(names).most_common()}
    return [usual[name] for name in names]


def _references(table: Table) -> Iterator[str | None]:
    """Each row's reference. A verse's cell may hold the chapter too, or all of it."""
    books = _spelt_alike(list(_filled_down(table, "book")))
    for row, book, chapter in zip(table.rows, books, _filled_down(table, "chapter"), strict=True):
        verse = table.cell(row, "verse").removesuffix(".0")
        if len(verse) > limits.ID_CHARACTERS:
            raise table.error(row[0], f"a reference has over {limits.ID_CHARACTERS} characters.")
        own_book = "" if " " in verse else book
        own_chapter = "" if ":" in verse else chapter.removesuffix(".0")
        yield reference_of(own_book, own_chapter, verse) if verse else None


def _referenced(rows: list[Row], side_by_side: Sequence[list[Row]]) -> list[Row]:
    """Give every row of a version a reference of its own. `side_by_side` has the columns, if there are several.

    Those belong together by the row alone. So a row that lacks a reference has that of a cell beside it, or its number.
    """
    if not side_by_side and any(row.reference for row in rows):
        return distinct_rows(rows)
    numbered = []
    last = None
    for number, cells in enumerate(zip(rows, *side_by_side, strict=True), 1):
        reference = next((cell.reference for cell in cells if cell.reference), None)
        numbered.append(Row(f"row {number}" if reference in (None, last) else reference, cells[0].text))
        last = reference
    return distinct_rows(numbered)
