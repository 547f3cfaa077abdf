"""Carrying into a backup what has happened since, and must not be undone.

That is the people as they are now, the splits, the release number and, unless the owner says no, the later work.
A rater is matched by their identity, a pair by its name and text, and an article by its key.
"""

import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from paraloom.backups.copying import PROJECT_ID
from paraloom.backups.later_work import WORK, carry_work, count_later_ratings
from paraloom.backups.matching import Matching, all_rows, without_ids
from paraloom_annotate.assignment.leasing import open_campaign
from paraloom_annotate.raters.roster import change_rater, unused_name
from paraloom_annotate.study.erasure import repeat_erasures
from paraloom_core.settings import RatingSettings
from paraloom_core.store import schema
from paraloom_core.store.pair_queue import known_raters
from paraloom_core.store.participants import ERASED, TO_ERASE
from paraloom_core.store.queries import count, insert_new, insert_rows, recall, remember, upsert
from paraloom_core.store.schema import (
    AUDIT,
    articles,
    leases,
    links,
    pairs,
    raters,
    sentences,
    silver_pairs,
    writing_tasks,
)
from paraloom_core.store.stored_policy import update_needs
from paraloom_core.text.normalizing import name_key
from paraloom_export.silver import MINING, RELEASED

_RELEASE = "release_version"
_STATE_CARRIED = (PROJECT_ID, "cookie_name", "sign_up", "selection_runs", _RELEASE, RELEASED)
_PERSONAL = [table for table in schema.metadata.sorted_tables if "rater_id" in table.c and table not in (*WORK, links)]
_BY_ID = pairs.update().where(pairs.c.id == sa.bindparam("pair"))


def carry_over(
    present: sa.Connection, backup: sa.Connection, settings: RatingSettings, with_work: bool, has_all_links: bool
) -> int:
    """Carry everything over. Returns the number of ratings that were given or changed since the backup."""
    matching = Matching(present, backup)
    _tell_people_apart(matching)
    repeat_erasures(present, backup, settings)
    _carry_raters(matching, settings)
    _carry_personal_rows(matching)
    _carry_links(matching, has_all_links)
    with_silver = with_work and _has_later_audit(matching)
    _carry_pairs(matching, with_work, with_silver)
    if with_silver:
        _carry_silver(matching)
    _carry_splits(matching)
    for name in _STATE_CARRIED:
        if (value := recall(present, name)) is not None:
            remember(backup, name, value)
    later_ratings = count_later_ratings(matching)
    if with_work:
        carry_work(matching)
    backup.execute(leases.delete())
    insert_rows(backup, leases, [lease for lease in matching.moved(leases) if lease["pair_id"] or with_work])
    open_campaign(backup, settings)
    return later_ratings


def _tell_people_apart(matching: Matching) -> None:
    """Part two people who have one identity, but share no name.

    An earlier format knew a rater by their row number, which passed to another if a backup was put back by hand.
    """
    now, before = known_raters(matching.present), known_raters(matching.backup)
    share_a_name = {before[name] for name in before if now.get(name) == before[name]}
    numbered = sa.select(raters.c.id).where(
        raters.c.identity == sa.cast(raters.c.id, sa.Text), raters.c.stopped.is_distinct_from(ERASED)
    )
    in_both = set(matching.present.scalars(numbered)) & set(matching.backup.scalars(numbered))
    for rater in in_both - share_a_name:
        matching.backup.execute(raters.update().filter_by(id=rater).values(identity=secrets.token_hex()))


def _carry_raters(matching: Matching, settings: RatingSettings) -> None:
    """Make each rater what they are now. Those whom only the backup knows stay, and so does an erasure there."""
    backup = matching.backup
    earlier = {row["identity"]: row for row in all_rows(backup, raters)}
    backup.execute(raters.update().values(name=secrets.token_hex() + raters.c.identity))  # names may have changed hands
    newcomers = []
    for rater in all_rows(matching.present, raters):
        if not (before := earlier.get(rater["identity"])):
            newcomers.append(rater)
        elif before["stopped"] != ERASED or rater["stopped"] == ERASED:
            matching.ids[raters][rater["id"]] = before["id"]
            if rater["excluded"] != before["excluded"]:
                change_rater(backup, before["id"], {"excluded": rater["excluded"]}, settings)
            upsert(backup, raters, [rater | {"id": before["id"]}])
            del earlier[rater["identity"]]
    matching.add(raters, newcomers)
    taken = known_raters(matching.present)
    for rater in earlier.values():
        key = name_key(rater["name"])
        name = unused_name(backup, key, 2) if key in taken else rater["name"]
        backup.execute(raters.update().filter_by(id=rater["id"]).values(name=name))


def _carry_personal_rows(matching: Matching) -> None:
    """Carry consents, participant ids, questionnaires and the like."""
    backup = matching.backup
    insert_new(backup, schema.consent_texts, all_rows(matching.present, schema.consent_texts))
    taken_back = schema.questionnaires.c.rater_id.in_(sa.select(raters.c.id).where(raters.c.stopped == TO_ERASE))
    backup.execute(schema.questionnaires.delete().where(taken_back))
    for table in _PERSONAL:
        rows = without_ids(matching.moved(table))
        backup.execute(table.delete().where(table.c.rater_id.in_({row["rater_id"] for row in rows})))
        insert_new(backup, table, rows)


def _carry_links(matching: Matching, has_all_links: bool) -> None:
    """Let just those links work that work now. If damage has taken some, there is no telling which were revoked."""
    if has_all_links:
        matching.backup.execute(links.delete().where(links.c.rater_id.in_(matching.ids[raters].values())))
        if count(matching.present, links, links.c.rater_id.is_(None)):
            matching.backup.execute(links.delete().where(links.c.rater_id.is_(None)))
    upsert(matching.backup, links, matching.moved(links))


def _carry_pairs(matching: Matching, with_work: bool, with_audit: bool) -> None:
    """Match the pairs, and add those later ones that were released, or that a rater has answered or holds."""
    earlier = {row["name"]: row for row in all_rows(matching.backup, pairs)}
    of_work = [sa.select(table.c.pair_id) for table in WORK if "pair_id" in table.c]
    worked_on = set(matching.present.scalars(sa.union(*of_work))) if with_work else set()
    if with_audit:
        worked_on.update(matching.present.scalars(sa.select(pairs.c.id).filter_by(drawn_by=AUDIT)))
    later = []
    for pair in all_rows(matching.present, pairs):
        name, ending = pair["name"], f"-{pair['text_key']:x}"
        given = name.removesuffix(ending)  # an earlier restore may have renamed it
        if name in earlier and earlier[name]["text_key"] != pair["text_key"]:
            pair["name"] = matching.pair_names[name] = name + ending
        elif name not in earlier and given in earlier and earlier[given]["text_key"] == pair["text_key"]:
            pair["name"] = matching.pair_names[name] = given
        if before := earlier.get(pair["name"]):
            matching.ids[pairs][pair["id"]] = before["id"]
        elif pair["split"] or (with_work and pair["rated"]) or pair["id"] in worked_on:
            later.append(pair)

    tasks = all_rows(matching.present, writing_tasks) if with_work else []
    sources = {pair[side] for pair in later for side in ("sentence1_id", "sentence2_id")}
    _carry_sentences(matching, (sources | {task["sentence_id"] for task in tasks}) - {None})
    matching.add(writing_tasks, matching.unmatched(writing_tasks, tasks, "key", "kind"))
    matching.add(pairs, later)
    added = {pair["id"]: matching.ids[pairs][pair["id"]] for pair in later}
    # No two pairs may have one place in the queue. One at the front stays there, if it has kept its number.
    at_front = {pair["id"] for pair in later if pair["place"] < 0}
    if moved := [{"pair": new} for old, new in added.items() if new != old or old not in at_front]:
        matching.backup.execute(_BY_ID.values(place=pairs.c.id), moved)
    matching.add(schema.decisions, matching.rows_with(schema.decisions.c.pair_id, added))
    update_needs(matching.backup, list(added.values()))


def _has_later_audit(matching: Matching) -> bool:
    """Whether raters have begun on the audit of a silver set, and the backup lacks that set or some of its sample."""
    is_begun = count(matching.present, pairs, pairs.c.text_key == silver_pairs.c.text_key, pairs.c.rated > 0)
    return bool(is_begun) and recall(matching.present, MINING) not in (None, recall(matching.backup, MINING))


def _carry_silver(matching: Matching) -> None:
    """Carry the silver set, without which the ratings of its audit would measure nothing."""
    mined = all_rows(matching.present, silver_pairs)
    _carry_sentences(matching, {pair[side] for pair in mined for side in ("sentence1_id", "sentence2_id")})
    matching.backup.execute(silver_pairs.delete())
    insert_rows(matching.backup, silver_pairs, matching.moved(silver_pairs, mined))
    remember(matching.backup, MINING, recall(matching.present, MINING))


def _carry_sentences(matching: Matching, wanted: set[int]) -> None:
    """Add these sentences with their articles, so that a later pair keeps its outlet, its story and its context."""
    backup = matching.backup
    for article in _carry_articles(matching, {row["article_id"] for row in matching.rows_with(sentences.c.id, wanted)}):
        new_id = matching.ids[articles][article]
        own = sa.select(sentences.c.text, sentences.c.id).filter_by(article_id=new_id).order_by(sentences.c.id)
        earlier = _by_occurrence(backup.execute(own).all())
        now = matching.rows_with(sentences.c.article_id, [article])
        present = _by_occurrence([(row["text"], row["id"]) for row in now])
        same = {id_: earlier[key] for key, id_ in present.items() if key in earlier}
        matching.ids[sentences] |= same
        lacking = [row for row in now if row["id"] not in same and (row["id"] in wanted or not earlier)]
        if lacking:
            matching.add(sentences, lacking)
            backup.execute(articles.update().filter_by(id=new_id, stage="new").values(stage="split"))
    for table in (schema.joined_sentences, schema.sentence_references):
        rows = matching.rows_with(table.c.sentence_id, matching.ids[sentences])
        insert_new(backup, table, matching.moved(table, rows))


def _by_occurrence(rows: Iterable[Sequence[Any]]) -> dict[tuple[str, int], int]:
    """Sentences' ids by their text and how often it has stood so far, so that a refrain keeps its place."""
    seen = Counter[str]()
    found = {}
    for text, id_ in rows:
        seen[text] += 1
        found[text, seen[text]] = id_
    return found


def _carry_articles(matching: Matching, wanted: set[int]) -> list[int]:
    """Add these articles, and those after which their stories are numbered. Returns the present ids of all."""
    own = matching.rows_with(articles.c.id, wanted)
    heads = {article[column] for article in own for column in ("copy_of", "story")} - {None}
    needed = matching.rows_with(articles.c.id, wanted | heads)
    later = matching.unmatched(articles, needed, "key")
    matching.add(articles, [article | {"copy_of": None} for article in later])
    ids = matching.ids[articles]
    for article in later:
        stage = "split" if article["stage"] == "paired" else article["stage"]  # its candidates do not come along
        changes = {"copy_of": ids.get(article["copy_of"]), "story": ids.get(article["story"]), "stage": stage}
        matching.backup.execute(articles.update().filter_by(id=ids[article["id"]]).values(changes))
    for table in (schema.pages, schema.article_sketches):
        of_later = matching.rows_with(table.c.article_id, [article["id"] for article in later])
        insert_new(matching.backup, table, matching.moved(table, of_later))
    return [article["id"] for article in needed]


def _carry_splits(matching: Matching) -> None:
    now, before = (recall(each, _RELEASE) or {} for each in (matching.present, matching.backup))
    if now and now.get("fresh_splits") != before.get("fresh_splits"):
        matching.backup.execute(pairs.update().values(split=None))
    released = matching.present.execute(sa.select(*pairs.c["id", "split"]).where(pairs.c.split.is_not(None)))
    if splits := [{"pair": matching.ids[pairs][pair], "split": split} for pair, split in released]:
        matching.backup.execute(_BY_ID, splits)
