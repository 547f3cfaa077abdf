"""Erasing a person: their names, their participant id and all that they wrote, and if asked their ratings.

A nameless row stays in `raters`, so that nobody else gets its number, and a release's pseudonyms do not shift. Each of
their names leaves a short hash, by which an import knows a file that still has it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from paraloom_annotate.assignment.slots import end_leases
from paraloom_annotate.raters.roster import change_rater, rater_named, unused_name
from paraloom_annotate.study.mentions import (
    BLANK,
    ERASED_COLUMNS,
    RATERS_COMMENTS,
    Columns,
    Mention,
    blank_mentions,
    erase_cells,
    erased_columns,
    find_mentions,
    key_of,
)
from paraloom_annotate.study.sign_up import participant_id_of
from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.records import Pair
from paraloom_core.remedies import Run
from paraloom_core.settings import RatingSettings
from paraloom_core.store.database import Store
from paraloom_core.store.participants import ERASED, GONE, SCRUB_DUE, TO_ERASE, is_scrub_due
from paraloom_core.store.queries import Row, count, insert_new, recall, remember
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
from paraloom_core.text.normalizing import fingerprint, name_key
from paraloom_core.workspace import Workspace

_ABOUT_A_RATER = [table for table in reversed(metadata.sorted_tables) if "rater_id" in table.c]
# What goes with ratings that are kept. Any other table loses the person's rows, so a new one errs on the safe side.
_OF_RATINGS = (answers, consents, control_items, rating_log, ratings, skips_and_flags)
_CHOSEN_NOTES = "chosen_notes"  # in `state`, so that a backup's notes are treated as the owner chose here
_HASH_DIGITS = 8


@dataclass(frozen=True)
class ErasedPerson:
    name: str
    participant_id: str | None
    ratings: int
    with_ratings: bool  # they go too
    rewrites: int  # whose pairs are dropped
    new_name: str | None  # none in a dry run
    mentions: list[Mention]
    columns: list[str]  # of imported files, in which cells change


@dataclass(frozen=True)
class Erasure:
    people: list[ErasedPerson]
    dry_run: bool
    notes: list[str]


def erase(
    workspace: Workspace,
    names: Sequence[str],
    with_ratings: bool,
    chosen: Mapping[str, bool],
    columns: Columns,
    dry_run: bool,
) -> list[ErasedPerson]:
    """Erase all these people from the store's rows, or none of them. `finish_erasing` must follow.

    `chosen` says of notes, by their keys, whether to blank the name there.
    """
    settings = workspace.settings.rating
    with workspace.store.reading() if dry_run else workspace.store.writing() as connection:
        found = {rater.id: rater for rater in (rater_named(connection, name) for name in names)}
        if not (found or is_scrub_due(connection)):
            raise ParaloomError("Name the people to erase.")
        people, unknown, chosen = [], set(chosen), dict(chosen)
        for rater in found.values():
            ratings_too = with_ratings or rater.stopped == TO_ERASE
            people.append(_erase(connection, rater, ratings_too, chosen, columns, settings, dry_run))
            mentions = people[-1].mentions
            unknown -= {mention.key for mention in mentions}
            # Blanking changes a note's key, and the owner's choice holds for the next person in it too.
            chosen |= {key_of(mention.blanked): True for mention in mentions if chosen.get(mention.key)}
        if unknown and any(rater.stopped != ERASED for rater in found.values()):
            raise ParaloomError(f"No note with their name has the key {quoted(min(unknown))}. Look at the notes again.")
        if not dry_run:
            remember(connection, _CHOSEN_NOTES, {**(recall(connection, _CHOSEN_NOTES) or {}), **chosen})
            remember(connection, ERASED_COLUMNS, {**erased_columns(connection), **columns})
            remember(connection, SCRUB_DUE, True)
    return people


def repeat_erasures(present: sa.Connection, earlier: sa.Connection, settings: RatingSettings) -> None:
    """Erase from an earlier state of the project those who have been erased since."""
    chosen, columns = recall(present, _CHOSEN_NOTES) or {}, erased_columns(present)
    remember(earlier, ERASED_COLUMNS, {**erased_columns(earlier), **columns})
    for erased in present.execute(sa.select(raters).where(raters.c.stopped == ERASED)).all():
        rater = earlier.execute(sa.select(raters).where(raters.c.identity == erased.identity)).first()
        if rater is None:
            continue
        with_ratings = erased.excluded and not has_scores(present, erased.id)
        if rater.stopped != ERASED or (with_ratings and has_scores(earlier, rater.id)):
            _erase(earlier, rater, with_ratings, chosen, columns, settings, dry_run=False)
            earlier.execute(raters.update().where(raters.c.id == rater.id).values(stopped_at=erased.stopped_at))
            remember(earlier, _CHOSEN_NOTES, chosen)
            remember(earlier, SCRUB_DUE, True)


def erased_as(connection: sa.Connection, names: Sequence[str]) -> dict[str, Row]:
    """Find the erased people who once had these names."""
    hashes = set(connection.scalars(sa.select(former_names.c.name).join(raters).where(raters.c.stopped == ERASED)))
    erased = connection.execute(sa.select(raters).where(raters.c.stopped == ERASED)).all()
    return {name: rater for rater in erased for name in names if _hash_of(name, rater) in hashes}


def _hash_of(name: str, rater: Row) -> str:
    return "erased:" + f"{fingerprint(rater.identity, name_key(name)):016x}"[-_HASH_DIGITS:]


def has_scores(connection: sa.Connection, rater: int) -> bool:
    return any(count(connection, table, table.c.rater_id == rater) for table in (ratings, rating_log))


def _erase(
    connection: sa.Connection,
    rater: Row,
    with_ratings: bool,
    chosen: Mapping[str, bool],
    columns: Columns,
    settings: RatingSettings,
    dry_run: bool,
) -> ErasedPerson:
    participant_id = participant_id_of(connection, rater.id)
    rated = count(connection, ratings, ratings.c.rater_id == rater.id)
    own_pairs = sa.select(pairs).where(pairs.c.author_id == rater.id, pairs.c.sentence2 != BLANK)
    written = connection.execute(own_pairs).all()
    former = connection.scalars(sa.select(former_names.c.name).where(former_names.c.rater_id == rater.id)).all()
    names = [] if rater.stopped == ERASED else list(filter(None, [rater.name, participant_id, *former]))
    mentions = find_mentions(connection, rater.id, names, chosen)
    headers = erase_cells(connection, rater.id, names, columns, dry_run)
    if dry_run:
        return ErasedPerson(rater.name, participant_id, rated, with_ratings, len(written), None, mentions, headers)

    blank_mentions(connection, mentions)
    hashes = [_hash_of(name, rater) for name in names] or former
    new_name = unused_name(connection, "erased", 1) if names else rater.name
    # Excluding hands their slots to others, so that deleting the rows afterwards changes no pair's needs.
    changes = {"name": new_name, "stopped": ERASED} | ({"excluded": True, "consent": None} if with_ratings else {})
    change_rater(connection, rater.id, changes, settings)
    if rater.stopped in GONE:  # the day on which they left stays on record
        connection.execute(raters.update().where(raters.c.id == rater.id).values(stopped_at=rater.stopped_at))
    for table in _ABOUT_A_RATER:
        if with_ratings or table not in _OF_RATINGS:
            connection.execute(table.delete().where(table.c.rater_id == rater.id))
    insert_new(connection, former_names, [{"name": each, "rater_id": rater.id} for each in hashes])
    for table in RATERS_COMMENTS:
        connection.execute(table.update().where(table.c.rater_id == rater.id, table.c.comment != "").values(comment=""))
    for pair in written:
        _blank_rewrite(connection, pair)
    return ErasedPerson(rater.name, participant_id, rated, with_ratings, len(written), new_name, mentions, headers)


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


def finish_erasing(store: Store) -> None:
    """Take the erased text out of the store's files too."""
    if not store.scrub([raters, pairs, decisions, gold_items, *_ABOUT_A_RATER]):
        raise ParaloomError(
            "The rows are erased, but another program is reading the store, so its files may still hold their text. "
            "Close that program. ",
            Run("erase"),
        )
    with store.writing() as connection:
        remember(connection, SCRUB_DUE, False)
