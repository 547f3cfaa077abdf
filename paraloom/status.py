"""Where a project stands, and what to run next."""

from collections import Counter
from dataclasses import dataclass

import sqlalchemy as sa

from paraloom_align.sampling.forecast import PILOT, Outlook, outlook_of
from paraloom_align.sampling.supply import candidates_left
from paraloom_annotate.raters.staffing import raters_lacking
from paraloom_annotate.rewriting.writing_tasks import Writing, writing_of
from paraloom_core.remedies import Message, Run
from paraloom_core.store.early_stopping import stopping_status
from paraloom_core.store.pair_queue import NOT_DROPPED, OPEN_FLAGS, simulation_notes
from paraloom_core.store.pairing_runs import pairing_options
from paraloom_core.store.participants import erasure_notes
from paraloom_core.store.queries import count
from paraloom_core.store.schema import IS_ARTICLE, articles, candidates, pairs, raters, ratings, sites
from paraloom_core.store.stored_policy import FINISHED, scale_notes, stored_policy
from paraloom_core.store.stored_texts import count_sentences, has_only_versions
from paraloom_core.workspace import Workspace

USUAL_BATCH = 200


@dataclass(frozen=True)
class Counts:
    language: str
    raters_per_pair: int
    sites: int
    articles: int
    unpaired_articles: int
    sentences: int
    candidates: int
    next_batch: int  # how many candidates to draw; 0 if no usable one is left
    pairs: int
    ratings: int
    ratings_needed: int
    finished_pairs: int
    exported_pairs: int
    raters: dict[str, int]  # how many ratings each has given
    writing: Writing | None
    forecast: Outlook


@dataclass(frozen=True)
class Status(Counts):
    next: str  # the command of `step`
    why: str
    notes: list[str]
    step: Run


@dataclass(frozen=True)
class _Waiting:
    raters: int  # to be invited
    to_rate: int  # pairs that are not flagged
    to_export: int
    flagged: int


def status_of(workspace: Workspace) -> Status:
    with workspace.store.reading() as connection:
        policy = stored_policy(connection)
        by_rater = _ratings_by_rater(connection)
        ready = (FINISHED, NOT_DROPPED)
        counts = Counts(
            language=workspace.language.tag,
            raters_per_pair=policy.raters,
            sites=count(connection, sites),
            articles=count(connection, articles, IS_ARTICLE),
            unpaired_articles=count(connection, articles, articles.c.stage.in_(["new", "split"])),
            sentences=count_sentences(connection),
            candidates=count(connection, candidates),
            next_batch=candidates_left(connection, workspace.settings, USUAL_BATCH),
            pairs=count(connection, pairs, NOT_DROPPED),
            ratings=sum(by_rater.values()),
            ratings_needed=connection.scalar(sa.select(sa.func.sum(pairs.c.needed)).where(~pairs.c.set_aside)) or 0,
            finished_pairs=count(connection, pairs, *ready),
            exported_pairs=count(connection, pairs, *ready, pairs.c.split.is_not(None)),
            raters=by_rater,
            writing=writing_of(connection),
            forecast=outlook_of(connection),
        )
        clear, new = pairs.c.id.not_in(OPEN_FLAGS), pairs.c.split.is_(None)
        waiting = _Waiting(
            raters=raters_lacking(connection, workspace.settings),
            to_rate=count(connection, pairs, clear, ~FINISHED, ~pairs.c.set_aside),
            to_export=count(connection, pairs, clear, new, *ready),
            flagged=count(connection, pairs, ~clear),
        )
        pairing = _pairing_as_last_run(connection, workspace.settings.pairing.rules)
        in_rating = _step_in_rating(counts, waiting)
        step, why = in_rating or _step_before_rating(counts, pairing, has_only_versions(connection))
        notes = simulation_notes(connection) + stopping_status(connection) + erasure_notes(connection)
        notes += scale_notes(policy, counts.ratings > 0)
        if counts.unpaired_articles and step != pairing:
            notes.append(Message(f"Texts that wait to be paired: {counts.unpaired_articles:,}. ", pairing))
        if aside := count(connection, pairs, pairs.c.set_aside, NOT_DROPPED):
            notes.append(f"Pairs that two raters flagged, set aside until you decide on the dashboard: {aside:,}.")
    return Status(**vars(counts), next=step.command, why=why, notes=notes, step=step)


def _ratings_by_rater(connection: sa.Connection) -> dict[str, int]:
    """Count each rater's counted ratings. The index counts all of them without reading any, and few are surplus."""
    given = sa.select(sa.func.count()).where(ratings.c.rater_id == raters.c.id).scalar_subquery()
    not_counted = Counter(connection.scalars(sa.select(ratings.c.rater_id).where(~ratings.c.counted)))
    everyone = connection.execute(sa.select(raters.c.id, raters.c.name, given).order_by(raters.c.id))
    return {name: size - not_counted[id_] for id_, name, size in everyone}


def _pairing_as_last_run(connection: sa.Connection, setting: str) -> Run:
    rules, keep_all = pairing_options(connection, setting)
    options: dict[str, object] = {} if rules == setting else {"rules": rules}
    return Run("pair", **options, **({"keep_all": True} if keep_all else {}))


def _step_in_rating(counts: Counts, waiting: _Waiting) -> tuple[Run, str] | None:
    """What to do for the pairs in the queue, and why. None if they need nothing."""
    meanwhile = " The finished pairs can be exported at any time." if waiting.to_export else ""
    to_write = sum(counts.writing.missing.values()) if counts.writing else 0
    if counts.forecast.has_only_pilot and counts.next_batch and not counts.exported_pairs:
        return Run("select", count=counts.next_batch), "The pilot has enough ratings. The next draw learns from them."
    if waiting.raters > 0:
        people = "1 more person" if waiting.raters == 1 else f"{waiting.raters} more people"
        needs = f"Each pair needs {counts.raters_per_pair} different raters"
        if counts.writing:
            needs += " besides its author, and nobody rewrites a sentence twice in one way"
            if to_write and counts.writing.writers:
                meanwhile += Message(" To do without the missing rewrites, ", Run("rewrite", stop=True))
        return Run("invite", "NAME..."), f"{needs}, so invite at least {people}." + meanwhile
    if to_write:
        return Run("serve"), (
            f"Rewrites still to be written: {to_write:,}. Ratings needed so far: {counts.ratings_needed:,}. "
            f"Links work while the app is running.{meanwhile}"
        )
    if waiting.to_rate:
        return Run("serve"), f"Ratings still needed: {counts.ratings_needed:,}. Links work while the app is running."
    if waiting.to_export:
        done = Message("The rating is done. To see how far the raters agree, ", Run("agreement"))
        return Run("export corpus", "release"), done
    if waiting.flagged:
        why = f"Flagged pairs that stay out of the corpus until you decide on the dashboard: {waiting.flagged:,}."
        return Run("serve"), why
    return None


def to_enlarge(counts: Counts) -> str:
    """Say how the corpus can grow."""
    if counts.next_batch:
        return "To make it larger, put more pairs in the queue."
    return "To make it larger, add texts, as no usable candidate is left."


def _step_before_rating(counts: Counts, pairing: Run, only_versions: bool) -> tuple[Run, str]:
    """What to do while the queue needs nothing, and why."""
    if counts.unpaired_articles:
        what = "Versions not yet aligned" if only_versions else "Articles not yet paired"
        return pairing, f"{what}: {counts.unpaired_articles:,}."
    if counts.pairs:
        return Run("benchmark"), f"The corpus is exported. {to_enlarge(counts)}"
    if counts.next_batch:
        pilot = min(counts.next_batch, PILOT)
        why = f"The rating queue is empty. Start with a pilot of {pilot} pairs, which you can rate yourself at once."
        return Run("select", count=pilot), why
    lack = "No usable candidate is left. More" if counts.candidates else "No pairs were found yet. They"
    if only_versions:
        why = f"{lack} come from versions that tell the same thing in other words."
        return Run("import versions", "FILE", "FILE..."), why
    if counts.articles:
        return Run("crawl", "URL..."), f"{lack} come from several outlets that report the same days."
    if counts.candidates:
        return Run("import candidates", "FILE"), "No usable candidate is left. Import more, or add texts."
    importing = Run("import", "articles|versions|candidates|pairs|ratings", "PATH")
    why = Message("There are no articles yet. Crawl news sites. Or, to start from files, ", importing)
    return Run("crawl") if counts.sites else Run("crawl", "URL..."), why
