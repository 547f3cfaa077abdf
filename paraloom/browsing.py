"""What the owner's pages read from the store: counts, articles, and where the campaign stands."""

import time
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from statistics import median
from typing import Any, NamedTuple

import sqlalchemy as sa

from paraloom_annotate.raters.roster import rater_named
from paraloom_annotate.review.overview import Overview, Pace, overview_of, pace_of
from paraloom_annotate.study.consent import raters_asked_again
from paraloom_core.policy import RatingPolicy
from paraloom_core.store.arrays import median_seconds
from paraloom_core.store.pair_queue import OPEN_FLAGS
from paraloom_core.store.pairing_runs import pairing_options
from paraloom_core.store.participants import PAUSED, TO_ERASE, erasure_notes, is_scrub_due, questionnaire_report
from paraloom_core.store.queries import Row, count
from paraloom_core.store.schema import (
    IS_ARTICLE,
    articles,
    candidates,
    decisions,
    pairs,
    raters,
    rating_log,
    ratings,
    sentences,
    silver_pairs,
    skips_and_flags,
    writing_tasks,
)
from paraloom_core.store.stored_policy import stored_policy
from paraloom_core.store.stored_texts import has_only_versions
from paraloom_core.text.normalizing import fingerprint, name_key
from paraloom_core.workspace import Workspace
from paraloom_export.imported_columns import columns_to_choose
from paraloom_export.included_pairs import release_sizes
from paraloom_export.release_numbers import was_links_only

_ARTICLES_SHOWN = 20
_READ_AT_ONCE = 200
_SECONDS_A_SEARCH = 3
_EXCERPT_CHARACTERS = 220
_REMOVED = (articles.c.stage == "removed") & (articles.c.key >= 0)

WAITING_FOR_OWNER = (TO_ERASE, PAUSED)
"""The states in which a participant waits for the owner, the most urgent first."""


class Stage(IntEnum):
    """How far a project has come."""

    EMPTY = 0
    TEXTS = 1
    QUEUE = 2
    RATINGS = 3


_STAGE_TABLES = {
    Stage.RATINGS: (ratings, skips_and_flags),
    Stage.QUEUE: (pairs, writing_tasks),
    Stage.TEXTS: (articles, candidates),
}
_STAGE = sa.select(
    sa.case(
        *((sa.exists().select_from(table), stage.value) for stage, tables in _STAGE_TABLES.items() for table in tables),
        else_=Stage.EMPTY.value,
    )
)


def stage_reached(workspace: Workspace) -> Stage:
    """The furthest stage of which anything is stored. It counts nothing, since every page asks."""
    with workspace.store.reading() as connection:
        return Stage(connection.execute(_STAGE).scalar_one())


def articles_by_outlet(workspace: Workspace, removed: bool = False) -> dict[str | None, int]:
    query = sa.select(articles.c.outlet, sa.func.count()).where(_REMOVED if removed else IS_ARTICLE)
    with workspace.store.reading() as connection:
        return dict(connection.execute(query.group_by(articles.c.outlet)).all())


def has_removed_articles(workspace: Workspace) -> bool:
    with workspace.store.reading() as connection:
        return bool(connection.scalar(sa.select(sa.exists().where(_REMOVED))))


def search_articles(
    workspace: Workspace, words: str, outlet: str, removed: bool, after: int
) -> tuple[list[dict[str, Any]], int | None]:
    """Find a page of articles, and the id after which to go on.

    Neither store folds every script, so the words are sought here.
    """
    query = sa.select(*articles.c["id", "title", "text", "outlet", "date", "copy_of"])
    query = query.where(_REMOVED if removed else IS_ARTICLE, articles.c.outlet == outlet if outlet else sa.true())
    query = query.order_by(articles.c.id).limit(_READ_AT_ONCE if words else _ARTICLES_SHOWN + 1)
    sought = name_key(words)
    found: list[dict[str, Any]] = []
    deadline = time.monotonic() + _SECONDS_A_SEARCH
    while time.monotonic() < deadline:
        with workspace.store.reading() as connection:
            rows = connection.execute(query.where(articles.c.id > after)).all()
        if not rows:
            return found, None
        for row in rows:
            if not sought or sought in name_key(" ".join(f"{row.title or ''} {row.text}".split())):
                if len(found) == _ARTICLES_SHOWN:
                    return found, after
                found.append({**row._mapping, "text": _excerpt(row.text, sought)})
            after = row.id
    return found, after


def _excerpt(text: str, sought: str) -> str:
    """Cut a passage from near the words. Folding changes a text's length only slightly."""
    start = max(name_key(text).find(sought) - _EXCERPT_CHARACTERS // 3, 0) if sought else 0
    end = start + _EXCERPT_CHARACTERS
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")


def article_numbered(workspace: Workspace, number: int) -> Row | None:
    with workspace.store.reading() as connection:
        return connection.execute(articles.select().where(IS_ARTICLE, articles.c.id == number)).first()


class PairingNow(NamedTuple):
    options: dict[str, Any]  # those with which `pair` goes on
    only_versions: bool


def pairing_now(workspace: Workspace) -> PairingNow:
    with workspace.store.reading() as connection:
        rules, keep_all = pairing_options(connection, workspace.settings.pairing.rules)
        return PairingNow({"rules": rules, "keep_all": keep_all}, has_only_versions(connection))


def unselected_candidates(workspace: Workspace) -> int:
    with workspace.store.reading() as connection:
        return count(connection, candidates, ~candidates.c.selected)


def overview(workspace: Workspace) -> Overview:
    with workspace.store.reading() as connection:
        return overview_of(connection, workspace.settings.rating)


def pace(workspace: Workspace, now: float, is_finished: bool) -> tuple[Pace | None, float | None]:
    """The ratings over time, and the seconds that the median rater takes for a pair."""
    with workspace.store.reading() as connection:
        seconds = median_seconds(connection)
        return pace_of(connection, now, is_finished=is_finished), median(seconds.values()) if seconds else None


@dataclass(frozen=True)
class RatersScreen:
    """What a preview of the guidelines or the consent text needs."""

    policy: RatingPolicy
    pair: Row | None
    accepted: int  # raters who would be asked for consent again


def raters_screen(workspace: Workspace) -> RatersScreen:
    with workspace.store.reading() as connection:
        first = connection.execute(sa.select(pairs).order_by(pairs.c.id).limit(1)).first()
        return RatersScreen(stored_policy(connection), first, raters_asked_again(connection))


def study_facts(workspace: Workspace, names: list[str]) -> dict[str, object]:
    """The erasures that wait, how many have consented, and the totals of these raters' questionnaires."""
    with workspace.store.reading() as connection:
        return {
            "notes": erasure_notes(connection),
            "is_unfinished": is_scrub_due(connection),
            "accepted": count(connection, raters, raters.c.consent.is_not(None)),
            "totals": questionnaire_report(connection, names),
        }


def rater_called(workspace: Workspace, name: str) -> Row:
    with workspace.store.reading() as connection:
        return rater_named(connection, name)


def name_of_rater(workspace: Workspace, number: int) -> str | None:
    with workspace.store.reading() as connection:
        return connection.scalars(sa.select(raters.c.name).where(raters.c.id == number)).first()


def pairs_with_two_ratings(workspace: Workspace) -> int:
    with workspace.store.reading() as connection:
        return count(connection, pairs, pairs.c.rated > 1)


def expected_release(workspace: Workspace, at_most: bool = False) -> Counter[str]:
    """Count the pairs that a release would include and leave out. `at_most` includes the flagged and unfinished."""
    with workspace.store.reading() as connection:
        return release_sizes(connection, flagged=at_most, unfinished=at_most)


def has_reserved_pairs(workspace: Workspace) -> bool:
    """Whether some queued pair is from a page that reserves text-mining rights."""
    queued = sa.union(sa.select(pairs.c.sentence1_id), sa.select(pairs.c.sentence2_id))
    theirs = sa.select(sentences.c.article_id).where(sentences.c.id.in_(queued))
    with workspace.store.reading() as connection:
        return bool(count(connection, articles, articles.c.id.in_(theirs), articles.c.reserved != ""))


def last_release_was_links_only(workspace: Workspace) -> bool | None:
    with workspace.store.reading() as connection:
        return was_links_only(connection)


def imported_columns(workspace: Workspace) -> dict[str, str]:
    """The imported columns that the owner may choose to release, each with a cell as an example."""
    with workspace.store.reading() as connection:
        return columns_to_choose(connection)


def released_splits(workspace: Workspace) -> set[str | None]:
    with workspace.store.reading() as connection:
        return set(connection.scalars(sa.select(pairs.c.split).distinct()))


_HAS_RATED = sa.exists().where(ratings.c.rater_id == raters.c.id)
_BEARING_ON_RESULTS = (
    sa.select(sa.func.max(rating_log.c.id)),
    sa.select(sa.func.sum(pairs.c.rated)),
    sa.select(sa.func.count(), sa.func.count(decisions.c.withdrawn_at)),
    OPEN_FLAGS.order_by(*OPEN_FLAGS.selected_columns),
    sa.select(sa.func.count(), sa.func.sum(silver_pairs.c.probability)),
    sa.select(raters.c.name, raters.c.excluded).where(_HAS_RATED).order_by(raters.c.id),
)


def results_key(workspace: Workspace) -> str:
    """A cache key that changes with the ratings, flags, decisions, raters and the settings that bear on results."""
    with workspace.store.reading() as connection:
        stored = [repr(connection.execute(query).all()) for query in _BEARING_ON_RESULTS]
    settings = workspace.settings
    bearing = settings.model_dump_json(include={"export", "text"})
    return f"{fingerprint(*stored, repr(RatingPolicy.of(settings)), bearing):x}"
