"""What the documents say of versions of a text.

Versions are called translations of a book only if their rows are numbered by chapter and verse.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

import sqlalchemy as sa

from paraloom_core.store.schema import articles
from paraloom_export.documents.phrasing import listed

_FIRST_VERSE = re.compile(r"(.+ )?\d+:1")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_KINDS_LISTED = 3


class Version(NamedTuple):
    set_name: str
    name: str  # within its set
    first_verse: str | None  # the reference of its first row that opens a chapter, if the next verse follows


def versions_by_outlet(connection: sa.Connection, outlets: Collection[str]) -> dict[str, Version]:
    """The versions of the sets that these outlets are in, as far as their names are among them."""
    query = sa.select(*articles.c["outlet", "given_story", "row_references"]).where(articles.c.is_version)
    stored = {
        outlet: Version(set_name, outlet.removeprefix(f"{set_name}/"), _first_verse(references or []))
        for outlet, set_name, references in connection.execute(query.order_by(articles.c.id))
    }
    used = [stored[outlet] for outlet in outlets if outlet in stored]
    sets, names = {each.set_name for each in used}, {each.name for each in used}
    return {outlet: each for outlet, each in stored.items() if each.set_name in sets and each.name in names}


def _first_verse(references: list[str | None]) -> str | None:
    """A time of day looks like a reference too, but times do not count the rows off."""
    known = set(references)
    openings = (each for each in references if each and _FIRST_VERSE.fullmatch(each))
    return next((each for each in openings if f"{each[:-1]}2" in known), None)


def kinds_of(versions: Collection[Version]) -> dict[tuple[str, ...], list[Version]]:
    """The versions, by the names that their set has. Empty if the sets do not name theirs alike."""
    names = defaultdict(list)
    for version in versions:
        names[version.set_name].append(version.name)
    kinds = defaultdict(list)
    for version in versions:
        kinds[tuple(sorted(names[version.set_name]))].append(version)
    return kinds if len(kinds) <= _KINDS_LISTED and all(len(own) > 1 for own in kinds) else {}


def versions_in_words(versions: Mapping[str, Version]) -> str:
    """Word what these versions are, such as "two translations (Old and New) of one book, in 12 parts"."""
    if kinds := kinds_of(versions.values()):
        return "; and from ".join(_kind_in_words(names, own) for names, own in kinds.items())
    sets = len({version.set_name for version in versions.values()})
    return f"versions of {_number(sets)} texts or parts of a text" if sets > 1 else "versions of one text"


def _kind_in_words(names: tuple[str, ...], versions: list[Version]) -> str:
    sets = {version.set_name for version in versions}
    verses = {version.set_name: version.first_verse for version in versions if version.first_verse}
    if 2 * len(verses) <= len(sets):
        texts = f"each of {_number(len(sets))} texts or parts of a text" if len(sets) > 1 else "one text"
        return f"{_number(len(names))} versions ({listed(names)}) of {texts}"
    if len(set(verses.values())) < len(verses):  # the numbering starts again in each set
        books = f"each of {_number(len(sets))} books"
    else:
        books = f"one book, in {_number(len(sets))} of its parts" if len(sets) > 1 else "one book"
    return f"{_number(len(names))} translations ({listed(names)}) of {books}"


def _number(size: int) -> str:
    return _NUMBERS[size - 1] if size <= len(_NUMBERS) else f"{size:,}"
