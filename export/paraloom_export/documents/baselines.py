"""The last benchmark on the test split, kept for the paper. A release has it only if it is of that release's pairs."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import sqlalchemy as sa

from paraloom_core.records import LabelledPair
from paraloom_core.remedies import Message, Run
from paraloom_core.reports.parts import Grid, Report
from paraloom_core.store.database import Store
from paraloom_core.store.queries import recall, remember
from paraloom_core.text.normalizing import fingerprint
from paraloom_export.included_pairs import Corpus

TESTED = "test"

_STATE_KEY = "benchmark"
_NONE = "No benchmark on this release's test split is on record."
_STALE = Message(
    "The last benchmark was of other pairs or labels, so paper/ lacks its table. Before you export again, ",
    Run("benchmark", split=TESTED),
)


def labelled_in(corpus: Corpus, splits: Sequence[str | None]) -> list[LabelledPair]:
    """The included pairs as a benchmark takes them, each with its split."""
    labelled = []
    for queued, split in zip(corpus.included, splits, strict=True):
        rated = replace(queued.pair, in_sample=queued.stored.in_sample or not corpus.is_sampling)
        labelled.append(replace(corpus.policy.labelled(rated), split=split, drawn_by=queued.stored.drawn_by))
    return labelled


def keep_benchmark(store: Store, report: Report, pairs: Sequence[LabelledPair], silver: Sequence[LabelledPair]) -> None:
    """Store a benchmark's paragraphs and tables, with digests of the pairs that it used."""
    parts = [asdict(part) if isinstance(part, Grid) else part for part in report]
    record = {"parts": parts, "pairs": _digest(pairs), "silver": _digest(silver) if silver else None}
    with store.writing() as connection:
        remember(connection, _STATE_KEY, record)


def kept_benchmark(
    connection: sa.Connection, pairs: Sequence[LabelledPair], silver: Sequence[LabelledPair]
) -> tuple[Report, list[str]]:
    """The paper's section for a release of these pairs, and any note for the owner."""
    if not (record := recall(connection, _STATE_KEY)):
        return [_NONE], []
    used = [pair for pair in pairs if pair.split in ("train", TESTED)]
    if record["pairs"] != _digest(used) or record["silver"] not in (None, _digest(silver)):
        return [_NONE], [_STALE]
    return [Grid(**part) if isinstance(part, dict) else part for part in record["parts"]], []


def _digest(pairs: Sequence[LabelledPair]) -> str:
    facts = ((p.sentence1, p.sentence2, p.split, p.label, p.score, sorted(p.ratings)) for p in pairs)
    return f"{fingerprint(*sorted(map(repr, facts))):x}"
