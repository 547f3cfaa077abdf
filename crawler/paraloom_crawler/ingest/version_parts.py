"""Dividing the versions of a long text into sets, so that train, dev and test can each have some."""

import re
from collections import defaultdict
from collections.abc import Sequence

from paraloom_crawler.ingest.references import Row

_FEWEST_PARTS = 10  # books or chapters, from which they are sets
_BOOK_AND_CHAPTER = re.compile(r"(.*?) ?(\d+):\d\S*")

Parts = dict[str, list[Row]]


def in_sets(name: str, versions: Sequence[list[Row]], may_divide: bool) -> dict[str, list[list[Row]]]:
    """The rows of each version in each set: those that tables name, or else the books, the chapters or the whole."""
    if all(any(row.set_name for row in rows) for rows in versions if rows):
        return _by_name([_given_sets(rows, name) for rows in versions])
    for by_chapter in (False, True) if may_divide else ():
        if parts := _together([_parts(rows, by_chapter) for rows in versions]):
            return {f"{name} {part}": own for part, own in parts.items()}
    return {name: list(versions)}


def _together(divided: Sequence[Parts]) -> dict[str, list[list[Row]]]:
    """Match the parts by their names, or else by their order. Empty if they are few, or cannot be matched."""
    fewest, most = min(divided, key=len), max(divided, key=len)
    if len(fewest) < _FEWEST_PARTS:
        return {}
    if all(parts.keys() <= most.keys() for parts in divided):
        return _by_name(divided)
    if len(fewest) == len(most):
        return {name: own for name, *own in zip(most, *(parts.values() for parts in divided), strict=True)}
    return {}


def _by_name(divided: Sequence[Parts]) -> dict[str, list[list[Row]]]:
    names = dict.fromkeys(name for parts in divided for name in parts)
    return {name: [parts.get(name, []) for parts in divided] for name in names}


def _given_sets(rows: Sequence[Row], default: str) -> Parts:
    parts = defaultdict(list)
    for row in rows:
        parts[row.set_name or default].append(row)
    return parts


def _parts(rows: Sequence[Row], by_chapter: bool) -> Parts:
    """The rows of each book or chapter. A heading goes with the verse below it."""
    parts: Parts = defaultdict(list)
    waiting: list[Row] = []
    name = ""
    for row in rows:
        waiting.append(row)
        if place := _BOOK_AND_CHAPTER.fullmatch(row.reference or ""):
            name = f"{place[1]} {place[2]}".strip() if by_chapter else place[1]
            parts[name] += waiting
            waiting = []
    parts[name] += waiting
    return parts
