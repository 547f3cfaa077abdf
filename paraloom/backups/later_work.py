"""Carrying into a backup what raters have done since: ratings, skips, flags, control items and rewrites."""

import sqlalchemy as sa

from paraloom.backups.matching import Matching, Values, all_rows, without_ids
from paraloom_annotate.assignment.slots import after_ratings
from paraloom_annotate.review.decisions import decide, review_flags
from paraloom_core.store.queries import insert_new, insert_rows, upsert
from paraloom_core.store.schema import (
    answers,
    control_items,
    decisions,
    leases,
    pairs,
    raters,
    rating_log,
    ratings,
    rewrites,
    skips_and_flags,
)
from paraloom_core.store.stored_policy import carry_questions

WORK = (rating_log, answers, control_items, skips_and_flags, ratings, rewrites, leases)

_SOURCES_OF_RATINGS = ("app", "import")


def count_later_ratings(matching: Matching) -> int:
    return sum(entry["score"] is not None for entry in _later_log(matching)[1])


def carry_work(matching: Matching) -> None:
    log, standing = _later_log(matching)
    insert_rows(matching.backup, rating_log, without_ids(log))
    _carry_ratings(matching, standing)
    carry_questions(matching.present, matching.backup)
    _carry_skips_and_flags(matching)
    _carry_rewrites(matching)
    upsert(matching.backup, answers, matching.moved(answers))
    items = matching.moved(control_items)
    insert_new(matching.backup, control_items, items)
    upsert(matching.backup, control_items, [item for item in items if item["at"]])


def _later_log(matching: Matching) -> tuple[list[Values], list[Values]]:
    """The entries of the log that the backup lacks, and those of them that say which rating now stands.

    The backup has the last word itself where it is the later of the two, as when a restore is undone.
    """
    query = sa.select(*rating_log.c["rater_id", "name", "at"]).order_by(rating_log.c.id)
    earlier = list(map(tuple, matching.backup.execute(query)))
    known, last_at = set(earlier), {(rater, name): at for rater, name, at in earlier}
    log = [
        entry for entry in matching.moved(rating_log) if (entry["rater_id"], entry["name"], entry["at"]) not in known
    ]
    last = {(entry["rater_id"], entry["name"]): entry for entry in log if entry["source"] in _SOURCES_OF_RATINGS}
    return log, [entry for key, entry in last.items() if entry["at"] >= last_at.get(key, 0)]


def _carry_ratings(matching: Matching, standing: list[Values]) -> None:
    """Store the later ratings. Each is both in its table and in the log, so damage to one of those loses none."""
    backup = matching.backup
    pair_ids = dict(backup.execute(sa.select(pairs.c.name, pairs.c.id)).all())
    now = {(row["pair_id"], row["rater_id"]): row for row in matching.moved(ratings)}
    earlier = set(map(tuple, backup.execute(sa.select(ratings.c.pair_id, ratings.c.rater_id))))
    later: dict[tuple[int, int], Values | None] = {key: row for key, row in now.items() if key not in earlier}
    for entry in standing:
        if pair := pair_ids.get(entry["name"]):
            logged = {name: entry[name] for name in ("rater_id", "score", "choices", "at")}
            from_log = logged | {"pair_id": pair, "counted": False, "claim": "in turn"}
            key = (pair, entry["rater_id"])
            later[key] = None if entry["score"] is None else now.get(key, from_log)
    for (pair, rater), row in later.items():
        if row is None:
            backup.execute(ratings.delete().filter_by(pair_id=pair, rater_id=rater))
    upsert(backup, ratings, list(filter(None, later.values())))
    changed = {pair for pair, _ in later}
    _carry_sample(matching, changed)
    after_ratings(backup, changed)


def _carry_sample(matching: Matching, changed: set[int]) -> None:
    """Keep out of the sample for agreement those pairs whose later ratings may have stopped early."""
    ids = matching.ids[pairs]
    now = matching.present.execute(sa.select(*pairs.c["id", "in_sample", "given_in_sample"]))
    rows = [
        {"pair": ids[pair], "in_sample": in_sample, "given_in_sample": given}
        for pair, in_sample, given in now
        if ids.get(pair) in changed
    ]
    if rows:
        matching.backup.execute(pairs.update().where(pairs.c.id == sa.bindparam("pair")), rows)


def _carry_skips_and_flags(matching: Matching) -> None:
    """Store the later ones, and delete those that were taken back. A flag that an undone decision settled is open."""
    backup, table = matching.backup, skips_and_flags
    earlier = {(row["pair_id"], row["rater_id"]): row for row in all_rows(backup, table)}
    rows = all_rows(matching.present, table)
    for row in rows:
        row["open_flag"] |= bool(row["settled_by"]) and row["settled_by"] not in matching.ids[decisions]
    for row in matching.moved(table, rows):
        before = earlier.pop((row["pair_id"], row["rater_id"]), None)
        if not before or before["at"] < row["at"]:
            upsert(backup, table, [row])
            review_flags(backup, row["pair_id"])
    matched_pairs, matched_raters = set(matching.ids[pairs].values()), set(matching.ids[raters].values())
    for pair, rater in earlier:
        if pair in matched_pairs and rater in matched_raters:
            backup.execute(table.delete().filter_by(pair_id=pair, rater_id=rater))
            review_flags(backup, pair)


def _carry_rewrites(matching: Matching) -> None:
    earlier = {(row["task_id"], row["rater_id"]): row for row in all_rows(matching.backup, rewrites)}
    for row in matching.moved(rewrites):
        before = earlier.get((row["task_id"], row["rater_id"]))
        if not before or before["version"] <= row["version"]:
            upsert(matching.backup, rewrites, [row])
            if before and before["pair_id"] not in (None, row["pair_id"]):
                decide(matching.backup, before["pair_id"], "drop", "Its author changed or withdrew it.")
