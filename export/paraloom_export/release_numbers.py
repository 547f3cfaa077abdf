"""A release's number, which users know as its version, and what changed since the release before.

The store keeps a short record of the last two releases.
"""

import datetime
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from paraloom_core.remedies import Message, Set
from paraloom_core.store.queries import recall, remember
from paraloom_core.store.schema import state
from paraloom_core.tables.writing import Row
from paraloom_core.text.normalizing import clean_line, fingerprint
from paraloom_export.columns import Tables
from paraloom_export.included_pairs import Corpus

_STATE_KEY = "release_version"
_ADDED, _REMOVED = "Pairs added", "Pairs removed"
_DIFFERENCES = (  # one for each part of a pair's digest
    "Pairs whose label changed",
    "Pairs whose ratings changed, but not their label",
    "Pairs with a change in another column only",
)

Digests = dict[str, list[Any]]
"""By each pair's id, its label, a hash of its ratings and a hash of its row: no text, and no rater's name."""


@dataclass(frozen=True)
class NumberedRelease:
    """A release's number, with digests of it and of the one before. It is stored under these field names."""

    name: str  # the release number, which the owner may set to any text
    year: int
    pairs: Digests
    previous: str | None = None
    previous_pairs: Digests | None = None
    unrecorded: int = 0  # pairs that were exported before the project numbered its releases
    fresh_splits: str | None = None  # the last release that started the splits afresh
    links_only: bool | None = None  # the form in which it was last exported, if that was recorded
    silver: int | None = None  # a hash of its silver pairs, if it has any

    def changes(self) -> list[str]:
        """Say what changed since the release before."""
        if self.previous_pairs is None:
            earlier = f" Pairs that an earlier export held: {self.unrecorded:,}." if self.unrecorded else ""
            return [f"Version {self.name} is the first that the project has a record of.{earlier}"]
        before = self.previous_pairs
        sizes = Counter(_change(before.get(pair), self.pairs.get(pair)) for pair in before.keys() | self.pairs.keys())
        changes = [f"{change}: {sizes[change]:,}." for change in (_ADDED, _REMOVED, *_DIFFERENCES) if sizes[change]]
        if not changes:
            return [f"Version {self.name} has the same pairs and ratings as version {self.previous}."]
        return [" ".join([f"Version {self.name} follows version {self.previous}, of {len(before):,} pairs.", *changes])]

    def fresh_start(self) -> list[str]:
        """Say when the splits were last started afresh, if ever."""
        if self.fresh_splits is None:
            return []
        return [
            f"The splits were started afresh in version {self.fresh_splits}, so a pair may be in another split than in "
            "earlier exports, and results on those do not compare."
        ]


def _change(old: list[Any] | None, new: list[Any] | None) -> str | None:
    """The first way in which two digests of a pair differ, if any. None stands for a release without the pair."""
    if old is None or new is None:
        return _ADDED if old is None else _REMOVED
    for difference, before, now in zip(_DIFFERENCES, old, new, strict=True):
        if before != now:
            return difference
    return None


def number_release(
    connection: sa.Connection, corpus: Corpus, tables: Tables, chosen: str, links_only: bool, has_fresh_splits: bool
) -> tuple[NumberedRelease, list[str]]:
    """Number this release, with notes for the owner. Unless they have `chosen` one, it rises as the contents change."""
    stored = recall(connection, _STATE_KEY)
    last = NumberedRelease(**stored) if stored else None
    release, notes = _numbered(last, corpus, tables, chosen)
    earlier_start = last.fresh_splits if last else None
    fresh_splits = release.name if has_fresh_splits else earlier_start
    return replace(release, fresh_splits=fresh_splits, links_only=links_only, silver=_silver_digest(tables)), notes


def was_links_only(connection: sa.Connection) -> bool | None:
    """Whether the last release was links-only. None if that is not known."""
    form = state.c.value["links_only"].as_boolean()  # the whole record is large
    return connection.scalar(sa.select(form).where(state.c.name == _STATE_KEY))


def _numbered(
    last: NumberedRelease | None, corpus: Corpus, tables: Tables, chosen: str
) -> tuple[NumberedRelease, list[str]]:
    pairs = _digests(tables)
    name = clean_line(chosen)
    year = datetime.date.today().year
    if not last:
        unrecorded = sum(bool(queued.stored.split) for queued in corpus.included)
        return NumberedRelease(name or "1", year, pairs, unrecorded=unrecorded), []
    if last.pairs == pairs and last.silver == _silver_digest(tables) and name in ("", last.name):
        return last, []
    if name != last.name:
        return NumberedRelease(name or _following(last.name), year, pairs, last.name, last.pairs), []
    note = Message(
        f"Version {name} was exported before with other contents. If you shared that, this needs a new one: ",
        Set("export.version"),
    )
    return NumberedRelease(name, year, pairs, last.previous, last.previous_pairs, last.unrecorded), [note]


def store_release_number(connection: sa.Connection, release: NumberedRelease) -> None:
    remember(connection, _STATE_KEY, vars(release))


def _following(name: str) -> str:
    """The next release number: 2 after 1, 1.10 after 1.9, and beta.2 after beta."""
    ending = re.search(r"[0-9]{1,9}$", name)
    return f"{name[: ending.start()]}{int(ending[0]) + 1}" if ending else f"{name}.2"


def _digests(tables: Tables) -> Digests:
    ratings = defaultdict(list)
    for rating in tables.ratings:
        ratings[rating["id"]].append(_digest({**rating, "in_sample": None}))  # which is the pair's, and no rating
    return {row["id"]: [row["label"], fingerprint(*ratings[row["id"]]), _digest(row)] for row in tables.pairs}


def _silver_digest(tables: Tables) -> int | None:
    return fingerprint(*(f"{row['id']}={row['probability']}" for row in tables.silver)) if tables.silver else None


def _digest(row: Row) -> str:
    """Hash a row, less its empty cells, so that a new column changes only the pairs that it says something of."""
    cells = [f"{name}={value}" for name, value in row.items() if value is not None]
    return f"{fingerprint(*cells):x}"
