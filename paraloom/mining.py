"""Making the silver set: align mines it, export says what it must not touch, and its audit sample joins the queue."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from math import ceil
from operator import attrgetter
from typing import TYPE_CHECKING

import sqlalchemy as sa

from paraloom_core.errors import ParaloomError
from paraloom_core.progress import Progress
from paraloom_core.records import LabelledPair, Pair
from paraloom_core.remedies import Add, Message, Run, Set
from paraloom_core.reports.parts import counted
from paraloom_core.store.imported_pairs import link_imported_pairs
from paraloom_core.store.left_out_sources import reserved_sentences
from paraloom_core.store.pair_queue import NOT_DROPPED, in_varied_order, mix_in_audit, pair_row, queue_pairs
from paraloom_core.store.queries import count, insert_rows, remember
from paraloom_core.store.schema import AUDIT, BY_SENTENCES, candidates, imported_candidates, pairs, silver_pairs
from paraloom_core.store.selection_runs import record_selection
from paraloom_core.store.stored_policy import FINISHED
from paraloom_core.workspace import Workspace
from paraloom_export.silver import (
    MINING,
    Links,
    Mining,
    StoredSilver,
    foreseen_splits,
    held_out_links,
    present_silver,
    read_mining,
    sentence_print,
)
from paraloom_export.silver_audit import Audit
from paraloom_export.source_tracing import articles_left_out
from paraloom_export.splits import TRAIN

if TYPE_CHECKING:
    from paraloom_align.filters.candidate_pairs import Candidate
    from paraloom_align.mining import Bar, Mined

PRECISION, AUDIT_SIZE = 0.9, 200
FEWEST_RATED = 60  # in train: 100 pairs at the usual shares
FEWEST_OF_A_LABEL = 10
_EXAMPLES = 10


@dataclass(frozen=True)
class MineReport:
    """The silver set as it stands."""

    pairs: int  # that a release would have; after a dry run, those of the audit sample too
    aim: float | None  # the precision that it was mined for; None if there is no set
    audit: Audit | None
    notes: list[str]
    left_out: Counter[str] = field(default_factory=Counter)  # candidates that this run passed over, by reason
    examples: list[tuple[str, str]] = field(default_factory=list)  # from the likeliest to the least likely


def mine(
    workspace: Workspace, precision: float | None, audit: int | None, anew: bool, dry_run: bool, progress: Progress
) -> MineReport:
    """Mine a set, unless there is one with this aim, and queue what its audit sample lacks of `audit` pairs."""
    store = workspace.store
    with workspace.alone("pairing"), workspace.alone("export", wait=True):
        link_imported_pairs(store)  # as an export will, or their stories in dev and test would be unknown
        with store.reading() as connection:
            present = read_mining(connection) if count(connection, silver_pairs) else None
        precision = round(precision or (present.aim if present else PRECISION), 2)  # as it is shown
        stands = present and present.aim == precision and not anew
        if audit is None:
            audit = present.audit if present and stands and present.audit else AUDIT_SIZE
        notes: list[str] = []
        left_out = Counter[str]()
        if stands:
            notes.append(Message("This set stays as it was frozen. To mine a new one in its place, ", Add(anew=True)))
        else:
            mined, learnt_from = _mined(workspace, precision, progress)
            left_out = mined.left_out
            notes.append(f"Rated pairs of train that it learnt from: {len(learnt_from):,}.")
            if left_out:
                notes.append(f"Passed over: {counted(left_out)}.")
            if dry_run:
                would = f"Pairs that would be mined, with the audit sample: {len(mined.pairs):,}. Nothing was stored."
                examples = _examples([each.pair for each in mined.pairs])
                return MineReport(len(mined.pairs), precision, None, [would, *notes], left_out, examples)
            with store.writing() as connection:
                notes += _freeze(connection, mined, learnt_from, precision, workspace.settings.seed)
        if not dry_run:
            notes += _queue_audit(workspace, audit)
        report = standing(workspace)
    return replace(report, notes=[*report.notes, *notes], left_out=left_out)


def standing(workspace: Workspace) -> MineReport:
    """Report on the project's silver set, and change nothing."""
    with workspace.store.reading() as connection:
        silver = present_silver(workspace, connection)
    if not silver:
        return MineReport(0, None, None, ["There are no silver pairs."])
    examples = _examples(silver.pairs)
    return MineReport(len(silver.stored), silver.mining.aim, silver.audit, silver.summary(), examples=examples)


def discard(workspace: Workspace) -> MineReport:
    """Let go of the silver set. Its audit sample stays in the queue."""
    with workspace.alone("pairing"), workspace.alone("export", wait=True), workspace.store.writing() as connection:
        discarded = connection.execute(silver_pairs.delete()).rowcount
    return MineReport(0, None, None, [f"Mined pairs that were discarded: {discarded:,}. The queue stays as it is."])


def _mined(workspace: Workspace, precision: float, progress: Progress) -> tuple["Mined", list[LabelledPair]]:
    """Mine pairs, and give them with the rated pairs of train, by which they were ranked."""
    with workspace.store.reading() as connection:
        if not count(connection, pairs, pairs.c.rated > 0, NOT_DROPPED):
            _check_enough([], workspace.settings.export.train)
        corpus, splits = foreseen_splits(workspace, StoredSilver(connection, None, []))  # the last set binds no more
        labelled = (corpus.policy.labelled(queued.pair) for queued in corpus.included)
        rated = [replace(pair, label=pair.label or 0) for pair in labelled]  # a debatable pair fails an audit too
        in_train = [pair for pair, split in zip(rated, splits.split, strict=True) if split == TRAIN]
        _check_enough(in_train, workspace.settings.export.train)
        bar = _bar(workspace, connection, held_out_links(connection, splits))

    from paraloom_align.mining import Rated, mine_pairs
    from paraloom_align.prepare.sentence_features import ensure_key_indexes

    ensure_key_indexes(workspace.store)
    with workspace.store.reading() as connection:
        mined = mine_pairs(workspace, connection, Rated(in_train, rated), precision, bar, progress)
    if not mined.pairs:
        passed_over = f" Passed over: {counted(mined.left_out)}." if mined.left_out else ""
        raise ParaloomError(
            f"No candidate is sure enough for a precision of {precision:.0%}.{passed_over} "
            "Ask for a lower precision, add texts, or have more pairs rated."
        )
    return mined, in_train


def _check_enough(rated: Sequence[LabelledPair], train_share: float) -> None:
    """Refuse too few pairs of train, or too few of a label, and say how many more to have rated."""
    if not train_share:
        raise ParaloomError("Silver pairs are for training, and train has no share. First ", Set("export.train"))
    labels = Counter(pair.label for pair in rated)
    lacking = max(
        FEWEST_RATED - labels[0] - labels[1], sum(max(FEWEST_OF_A_LABEL - labels[label], 0) for label in (0, 1))
    )
    if lacking > 0:
        raise ParaloomError(
            f"Mining needs {FEWEST_RATED} rated pairs outside dev and test, with {FEWEST_OF_A_LABEL} of each label. "
            f"So far there are {labels[1]:,} paraphrases and {labels[0]:,} others. Have at least "
            f"{ceil(lacking / train_share):,} more pairs rated. To queue them, ",
            Run("select"),
        )


def _bar(workspace: Workspace, connection: sa.Connection, held_out: Links) -> "Bar":
    """The check that keeps out the sources which the settings leave out, and all that dev and test have."""
    unwanted = articles_left_out(connection, workspace.settings.export)
    reserved = reserved_sentences(connection, workspace.settings.export)
    named = sa.select(imported_candidates.c.sentence1_id, imported_candidates.c.story)
    story_names = dict(connection.execute(named).all())

    def bar(candidate: "Candidate", pair: Pair) -> str | None:
        if not (unwanted.isdisjoint(candidate.articles) and reserved.isdisjoint(candidate.sentences)):
            return "from sources that you leave out"
        stories = (*candidate.stories, story_names.get(candidate.sentences[0]))
        is_linked = held_out.touch(LabelledPair(pair.sentence1, pair.sentence2, None, stories))
        return "linked with dev or test" if is_linked else None

    return bar


def _freeze(
    connection: sa.Connection, mined: "Mined", learnt_from: Sequence[LabelledPair], precision: float, seed: int
) -> list[str]:
    """Store the set in place of the last one, in the random order of its audit. Gives notes for the owner."""
    last = read_mining(connection)
    number = last.number + 1 if last else 1
    shuffled = random.Random(f"{seed} {number}").sample(mined.pairs, len(mined.pairs))
    rows = [
        {
            "text_key": pair.text_key,
            "sentence1_id": candidate.sentences[0],
            "sentence2_id": candidate.sentences[1],
            "probability": probability,
            "turn": turn,
        }
        for turn, (candidate, pair, probability, _) in enumerate(shuffled)
    ]
    replaced = connection.execute(silver_pairs.delete()).rowcount
    insert_rows(connection, silver_pairs, in_varied_order(connection, rows))
    prints = [sentence_print(pair.sentence1) for pair in learnt_from]
    remember(connection, MINING, vars(Mining(number, precision, len(rows), 0, prints, mined.waived)))
    notes = ["It takes the place of the last set, whose audit says nothing of this one."] if replaced else []
    if waiting := count(connection, pairs, pairs.c.drawn_by == AUDIT, ~FINISHED, ~pairs.c.set_aside):
        notes.append(f"Pairs of earlier audits that still wait in the queue: {waiting:,}.")
    return notes


def _queue_audit(workspace: Workspace, wanted: int) -> list[str]:
    """Enlarge the audit sample to `wanted` pairs, or to half of the set. Gives notes for the owner."""
    with workspace.store.reading() as connection:
        if not (silver := present_silver(workspace, connection)):
            return []
        queued = set(connection.scalars(sa.select(pairs.c.text_key)))
    size = max(min(wanted, silver.mining.size // 2), silver.mining.audit)
    drawn = sorted((row for row in silver.allowed if row.turn < size and row.id not in queued), key=attrgetter("turn"))
    rows = [
        pair_row(Pair(None, row.sentence1, row.sentence2), AUDIT)
        | {"sentence1_id": row.sentence1_id, "sentence2_id": row.sentence2_id}
        for row in drawn
    ]
    both_ways = (ids for row in drawn for ids in permutations((row.sentence1_id, row.sentence2_id)))
    sides = [{"first": first, "second": second} for first, second in both_ways]
    with workspace.store.writing() as connection:
        remember(connection, MINING, vars(replace(silver.mining, audit=size)))
        if not rows:
            return []
        record_selection(connection, False, silver.mining.waived)
        queue_pairs(connection, rows)
        connection.execute(candidates.update().where(BY_SENTENCES).values(selected=True), sides)
        others = mix_in_audit(connection)
    half = " That is half of the set." if size < wanted else ""
    notes = [f"Pairs queued for the audit: {len(rows):,}.{half}"]
    if others < len(rows) / 2:
        run = "Few other pairs wait, so raters would meet a long run of paraphrases. To mix others in, "
        notes.append(Message(run, Run("select", count=len(rows) - others)))
    return notes


def _examples(mined: Sequence[Pair | LabelledPair]) -> list[tuple[str, str]]:
    step = max(len(mined) // _EXAMPLES, 1)
    return [(pair.sentence1, pair.sentence2) for pair in mined[step // 2 :: step][:_EXAMPLES]]
