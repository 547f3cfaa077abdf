"""Erasing a person from others' free text: the owner's notes, raters' comments, and the cells of imported files.

In a note, a whole name is sought, and so is each of its words. A single word may mean something else: it is spared by
default where another rater has it in their name too, or where it is written as the corpus writes an ordinary word.

A cell, such as a remark, an age or a platform's id, does not say whose it is. So on the pairs that they rated in a
file, every column goes that the owner has not chosen for the release. In any other cell their name is blanked. Columns
on a sentence's source are left alone.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import regex
import sqlalchemy as sa
from rich.cells import cell_len

from paraloom_core.store.queries import recall
from paraloom_core.store.schema import (
    answers,
    control_items,
    decisions,
    gold_items,
    pairs,
    raters,
    rating_log,
    sentences,
    skips_and_flags,
)
from paraloom_core.text.normalizing import fingerprint, name_key

BLANK = "[erased]"
RATERS_COMMENTS = (answers, control_items, skips_and_flags)
ERASED_COLUMNS = "erased_columns"  # in `state`, so that backups and later imports are treated alike

Columns = Mapping[str, bool]
"""By the `name_key` of each further header that may tell of a person, whether its cells go whole."""

_NOTES = (decisions, gold_items, *RATERS_COMMENTS)
_SHORTEST_NAME_SOUGHT = 3  # columns wide, so two Chinese characters; a shorter one may well be a word
_KEY_DIGITS = 6


@dataclass(frozen=True)
class Mention:
    """A note that has the name, or a word of it."""

    key: str  # by which the owner chooses it
    note: str
    blanked: str  # as it reads without the name
    is_blanked: bool  # or else it is spared


def find_mentions(
    connection: sa.Connection, rater: int, names: Collection[str], chosen: Mapping[str, bool]
) -> list[Mention]:
    """Find the notes that have one of a rater's names. `chosen` says, by key, whether the owner wants one blanked."""
    words = {word for name in names for word in regex.split(r"[\s,]+", name)}
    if not (pattern := _pattern_for({*names, *words})):
        return []
    found = {note: matches for note in _notes(connection, rater) if (matches := pattern.findall(note))}
    harmless = _harmless(connection, rater, {match for matches in found.values() for match in matches})

    def but_for_harmless(match: regex.Match[str]) -> str:
        return match[0] if match[0] in harmless else BLANK

    mentions = []
    for note, matches in found.items():
        key = key_of(note)
        is_certain = not harmless.issuperset(matches)
        blanked = pattern.sub(but_for_harmless if is_certain else BLANK, note)
        mentions.append(Mention(key, note, blanked, chosen.get(key, is_certain)))
    return mentions


def key_of(note: str) -> str:
    return f"{fingerprint(note):016x}"[-_KEY_DIGITS:]


def blank_mentions(connection: sa.Connection, mentions: Collection[Mention]) -> None:
    for mention in mentions:
        for table in _NOTES if mention.is_blanked else ():
            connection.execute(table.update().where(table.c.comment == mention.note).values(comment=mention.blanked))


def _pattern_for(names: Collection[str]) -> regex.Pattern[str] | None:
    """A pattern that finds these names. None if all are too short to be sought."""
    sought = [name for name in names if cell_len(name) >= _SHORTEST_NAME_SOUGHT]
    return _whole_words(sought) if sought else None


def _whole_words(names: Collection[str]) -> regex.Pattern[str]:
    """In scripts without case, a name may have no space around it, or a particle joined to it."""
    return regex.compile(r"(?<![\p{Cased}\d])\L<names>(?![\p{Cased}\d])", regex.IGNORECASE, names=names)


def _notes(connection: sa.Connection, rater: int) -> list[str]:
    """Every note and comment but the rater's own, which go whole."""
    notes: set[str] = set()
    for table in _NOTES:
        of_others = table.c.rater_id != rater if table in RATERS_COMMENTS else sa.true()
        notes.update(connection.scalars(sa.select(table.c.comment).where(table.c.comment != "", of_others)))
    return sorted(notes)


def _harmless(connection: sa.Connection, rater: int, matches: set[str]) -> set[str]:
    """Those of the matches that need not mean this rater."""
    others = connection.scalars(sa.select(raters.c.name).where(raters.c.id != rater))
    shared = {word for name in others for word in name_key(name).split()}
    words = (match for match in matches if " " not in match)
    return {word for word in words if name_key(word) in shared or _is_ordinary_word(connection, word)}


def _is_ordinary_word(connection: sa.Connection, word: str) -> bool:
    """Whether it has no capital or digit, and the corpus has it in just that form."""
    if regex.search(r"[\p{Lu}\d]", word):
        return False
    pattern = _whole_words([word])
    for column in (pairs.c.sentence1, pairs.c.sentence2, sentences.c.text):
        with connection.scalars(sa.select(column).where(column.contains(word, autoescape=True))) as texts:
            if any(word in pattern.findall(text) for text in texts):
                return True
    return False


def erased_columns(connection: sa.Connection) -> Columns:
    return recall(connection, ERASED_COLUMNS) or {}


def without_personal_cells(cells: Mapping[str, str], columns: Columns) -> dict[str, str]:
    return {header: text for header, text in cells.items() if not columns.get(name_key(header))}


def erase_cells(
    connection: sa.Connection, rater: int, names: Collection[str], columns: Columns, dry_run: bool
) -> list[str]:
    """Erase a rater from the pairs' further cells. Returns the headers of the columns that change."""
    theirs = set(connection.scalars(sa.select(rating_log.c.name).filter_by(rater_id=rater, source="import")))
    pattern = _pattern_for(names)
    changed: set[str] = set()
    given = sa.select(pairs.c.name, pairs.c.further).where(pairs.c.further.is_not(None))
    for pair, before in connection.execute(given).all():
        cells = without_personal_cells(before, columns) if pair in theirs else dict(before)
        for header in [header for header in cells if name_key(header) in columns]:
            if pattern and pattern.search(header):
                del cells[header]
            elif pattern:
                cells[header] = pattern.sub(BLANK, cells[header])
        changed.update(header for header in before if cells.get(header) != before[header])
        if cells != before and not dry_run:
            connection.execute(pairs.update().where(pairs.c.name == pair).values(further=cells or None))
    return sorted(changed)
