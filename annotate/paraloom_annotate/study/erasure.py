"""Erasing a person: their names, their participant id and all that they wrote, and if asked their ratings.

A nameless row stays in `raters`, so that nobody else gets its number, and a release's pseudonyms do not shift.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import regex
import sqlalchemy as sa
from rich.cells import cell_len

from paraloom_annotate.assignment.slots import end_leases
from paraloom_annotate.raters.roster import change_rater, rater_named, unused_name
from paraloom_annotate.study.sign_up import participant_id_of
from paraloom_core.errors import ParaloomError
from paraloom_core.records import Pair
from paraloom_core.remedies import Run
from paraloom_core.settings import RatingSettings
from paraloom_core.store.database import Store
from paraloom_core.store.participants import ERASED, SCRUB_DUE, TO_ERASE, is_scrub_due
from paraloom_core.store.queries import Row, count, remember
from paraloom_core.store.schema import (
    answers,
    consents,
    control_items,
    decisions,
    former_names,
    gold_items,
    leases,
    metadata,
    pairs,
    raters,
    rating_log,
    ratings,
    skips_and_flags,
)
from paraloom_core.workspace import STORE_FILE, Workspace

BLANK = "[erased]"

_ABOUT_A_RATER = [table for table in reversed(metadata.sorted_tables) if "rater_id" in table.c]
# What goes with ratings that are kept. Any other table loses the person's rows, so a new one errs on the safe side.
_OF_RATINGS = (answers, consents, control_items, rating_log, ratings, skips_and_flags)
_WITH_COMMENTS = (answers, control_items, skips_and_flags)
_SHORTEST_NAME_SOUGHT = 3  # columns wide, so two Chinese characters; a shorter one may well be a word


@dataclass(frozen=True)
class ErasedPerson:
    name: str
    participant_id: str | None
    ratings: int
    with_ratings: bool  # they go too
    rewrites: int  # whose pairs are dropped
    new_name: str | None  # none in a dry run


@dataclass(frozen=True)
class Erasure:
    people: list[ErasedPerson]
    dry_run: bool
    notes: list[str]


def erase(workspace: Workspace, names: Sequence[str], with_ratings: bool, dry_run: bool) -> Erasure:
    """Erase all these people, or none of them. With no names, it only finishes an erasure that was cut short."""
    with workspace.store.writing() as connection:
        found = {rater.id: rater for rater in (rater_named(connection, name) for name in names)}
        if not (found or is_scrub_due(connection)):
            raise ParaloomError("Name the people to erase.")
        people = [
            _erase(connection, rater, with_ratings or rater.stopped == TO_ERASE, workspace.settings.rating, dry_run)
            for rater in found.values()
        ]
        if not dry_run:
            remember(connection, SCRUB_DUE, True)
    if not dry_run:
        _scrub(workspace.store)
    return Erasure(people, dry_run, _what_is_untouched(workspace))


def _erase(
    connection: sa.Connection, rater: Row, with_ratings: bool, settings: RatingSettings, dry_run: bool
) -> ErasedPerson:
    participant_id = participant_id_of(connection, rater.id)
    rated = count(connection, ratings, ratings.c.rater_id == rater.id)
    own_pairs = sa.select(pairs).where(pairs.c.author_id == rater.id, pairs.c.sentence2 != BLANK)
    written = connection.execute(own_pairs).all()
    if dry_run:
        return ErasedPerson(rater.name, participant_id, rated, with_ratings, len(written), None)

    new_name = rater.name
    if rater.stopped != ERASED:
        former = connection.scalars(sa.select(former_names.c.name).where(former_names.c.rater_id == rater.id))
        _blank_mentions(connection, [rater.name, participant_id or "", *former])
        new_name = unused_name(connection, "erased", 1)
    # Excluding hands their slots to others, so that deleting the rows afterwards changes no pair's needs.
    changes = {"name": new_name, "stopped": ERASED} | ({"excluded": True, "consent": None} if with_ratings else {})
    change_rater(connection, rater.id, changes, settings)
    for table in _ABOUT_A_RATER:
        if with_ratings or table not in _OF_RATINGS:
            connection.execute(table.delete().where(table.c.rater_id == rater.id))
    for table in _WITH_COMMENTS:
        connection.execute(table.update().where(table.c.rater_id == rater.id, table.c.comment != "").values(comment=""))
    for pair in written:
        _blank_rewrite(connection, pair)
    return ErasedPerson(rater.name, participant_id, rated, with_ratings, len(written), new_name)


def _blank_rewrite(connection: sa.Connection, pair: Row) -> None:
    """Blank a rewrite and its copies. The pair stays, dropped, since others have rated it and may be paid for that."""
    text_key = Pair(None, pair.sentence1, BLANK).text_key
    dropped = {"sentence2": BLANK, "text_key": text_key, "decision": "drop", "set_aside": True}
    connection.execute(pairs.update().where(pairs.c.id == pair.id).values(dropped))
    connection.execute(decisions.delete().where(decisions.c.pair_id == pair.id))
    flags = skips_and_flags.update().where(skips_and_flags.c.pair_id == pair.id)
    connection.execute(flags.values(open_flag=False, settled_by=None))

    # Practice, checks and repeats hold copies.
    is_copy = (control_items.c.sentence1 == pair.sentence1) & (control_items.c.sentence2 == pair.sentence2)
    copies = sa.select(control_items.c.name).where(is_copy)
    end_leases(connection, (leases.c.pair_id == pair.id) | leases.c.name.in_(copies))
    connection.execute(control_items.update().where(is_copy).values(sentence2=BLANK))
    connection.execute(gold_items.delete().filter_by(sentence1=pair.sentence1, sentence2=pair.sentence2))


def _blank_mentions(connection: sa.Connection, names: list[str]) -> None:
    """Blank these names in the owner's notes and other raters' comments. The corpus's own text is left alone."""
    if not (sought := [name for name in names if cell_len(name) >= _SHORTEST_NAME_SOUGHT]):
        return
    # In scripts without case, a name may have no space around it, or a particle joined to it.
    mention = regex.compile(r"(?<![\p{Cased}\d])\L<names>(?![\p{Cased}\d])", regex.IGNORECASE, names=sought)
    for table in (decisions, gold_items, *_WITH_COMMENTS):
        for comment in connection.scalars(sa.select(table.c.comment).where(table.c.comment != "").distinct()).all():
            if (blanked := mention.sub(BLANK, comment)) != comment:
                connection.execute(table.update().where(table.c.comment == comment).values(comment=blanked))


def _scrub(store: Store) -> None:
    """Take the erased text out of the store's files too."""
    if not store.scrub([raters, pairs, decisions, gold_items, *_ABOUT_A_RATER]):
        raise ParaloomError(
            "The rows are erased, but another program is reading the store, so its files may still hold their text. "
            "Close that program. ",
            Run("erase"),
        )
    with store.writing() as connection:
        remember(connection, SCRUB_DUE, False)


def _what_is_untouched(workspace: Workspace) -> list[str]:
    notes = ["Backups, earlier releases and exports, and the files that you imported are untouched. See to those."]
    if workspace.settings.database:
        notes.append(
            "PostgreSQL's own log and backups hold the text until they are recycled: ask the server's administrator. "
            f"{STORE_FILE} still holds the project as it was when you moved it."
        )
    return notes
