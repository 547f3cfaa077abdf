"""The `export corpus` command: the labelled pairs, in splits."""

import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from paraloom_agreement.labels import labelled, verdict_on
from paraloom_core import __version__
from paraloom_core.documents import markdown
from paraloom_core.errors import file_error
from paraloom_core.files import write_text
from paraloom_core.languages import language_name
from paraloom_core.partition import deal, related_pairs
from paraloom_core.records import Pair
from paraloom_core.reports import Grid
from paraloom_core.store.queries import count
from paraloom_core.store.rated import NOT_DROPPED, finished_pairs, simulation_notes
from paraloom_core.store.schema import pairs, passes
from paraloom_core.tables.writing import write_table
from paraloom_core.workspace import Workspace

_SPLITS = ("train", "dev", "test")
_COLUMNS = (
    "id",
    "sentence1",
    "sentence2",
    "score",
    "label",
    "votes_yes",
    "votes_no",
    "ratings",
    "split",
    "adjudicated",
)
_FILES = [
    *(f"{task}/{split}.jsonl" for task in ("graded", "binary") for split in _SPLITS),
    "README.md",
    "corpus.jsonl",
]
_SHARE_TOLERANCE = 0.1


@dataclass(frozen=True)
class Release:
    folder: Path
    pairs: int
    paraphrases: int
    non_paraphrases: int
    debatable: int
    unfinished: int  # left out
    splits: dict[str, int]
    notes: list[str]


def export_corpus(workspace: Workspace, folder: Path) -> Release:
    settings = workspace.settings
    with workspace.store.reading() as connection:
        finished, queued = finished_pairs(connection, settings.rating.raters), count(connection, pairs, NOT_DROPPED)
        earlier = dict(
            connection.execute(sa.select(pairs.c.name, pairs.c.split).where(pairs.c.split.is_not(None))).all()
        )
        notes, dropped = simulation_notes(connection), count(connection, pairs, ~NOT_DROPPED)
        flagged = sa.exists().where(passes.c.pair_id == pairs.c.id, passes.c.open_flag)
        if doubted := count(connection, pairs, pairs.c.rated >= settings.rating.raters, flagged):
            notes.append(f"Pairs that a rater flagged and the owner has yet to look at, left in: {doubted:,}.")
    if decided := sum(bool(pair.decision) for pair in finished):
        notes.append(f"Labels that are the owner's decision, marked as adjudicated: {decided:,}.")
    if dropped:
        notes.append(f"Pairs that the owner dropped, left out: {dropped:,}.")
    splits = _splits(workspace, finished, earlier, notes)
    rows = [_row(pair, split, settings.export.yes_from) for pair, split in zip(finished, splits, strict=True)]
    labels = Counter(row["label"] for row in rows)
    sizes = {split: splits.count(split) for split in _SPLITS if split in splits}
    release = Release(folder, len(rows), labels[1], labels[0], labels[None], queued - len(rows), sizes, notes)
    _write(folder, rows, _card(workspace, release))
    if new := [{"pair": row["id"], "part": row["split"]} for row in rows if row["id"] not in earlier]:
        with workspace.store.writing() as connection:
            connection.execute(
                pairs.update().where(pairs.c.name == sa.bindparam("pair")).values(split=sa.bindparam("part")),
                new,
            )
    return release


def _splits(workspace: Workspace, finished: list[Pair], earlier: dict[str, str], notes: list[str]) -> list[str]:
    """A pair that was released keeps its split, so results on two releases can be compared."""
    settings = workspace.settings
    items = [labelled(pair, settings.export.yes_from) for pair in finished]
    shares = {split: getattr(settings.export, split) for split in _SPLITS}
    settled = {place: earlier[pair.id] for place, pair in enumerate(finished) if pair.id in earlier}
    groups = related_pairs(items)
    splits = deal(groups, [item.label for item in items], shares, settings.seed, settled)
    if crossing := sum(len({splits[place] for place in group}) > 1 for group in groups):
        notes.append(f"New pairs link pairs that an earlier release put in different splits, in {crossing:,} places.")
    if any(
        abs(splits.count(split) - share * len(splits)) > max(_SHARE_TOLERANCE * len(splits), 2)
        for split, share in shares.items()
    ):
        notes.append(
            "The splits miss the shares in paraloom.toml: released pairs keep their split, and pairs that share a "
            f"sentence or an article stay together ({max(map(len, groups)):,} in the largest such group)."
        )
    return splits


def _row(pair: Pair, split: str, yes_from: int) -> dict[str, Any]:
    verdict = verdict_on(pair, yes_from)
    labels = (round(verdict.score, 10), verdict.label, verdict.votes_yes, verdict.votes_no, len(pair.scores))
    return dict(
        zip(_COLUMNS, (pair.id, pair.sentence1, pair.sentence2, *labels, split, bool(pair.decision)), strict=True)
    )


def release_grid(release: Release) -> Grid:
    counts = {
        "Paraphrases (label 1)": release.paraphrases,
        "Not paraphrases (label 0)": release.non_paraphrases,
        "Debatable (no label)": release.debatable,
        **{f"In {split}": size for split, size in release.splits.items()},
        "Unfinished, left out": release.unfinished,
    }
    return Grid(["Pairs", "Count"], [[name, f"{size:,}"] for name, size in counts.items()], figures=(1,))


def _card(workspace: Workspace, release: Release) -> str:
    settings = workspace.settings
    method = (
        f"{release.pairs:,} sentence pairs, each rated from 0 (different topics) to 5 (same meaning) by at least "
        f"{settings.rating.raters} raters. The score is the mean rating. A rating of {settings.export.yes_from} "
        "or more is a yes vote, and the label is the majority of the votes; a tie is debatable."
    )
    files = "corpus.jsonl holds every pair. graded/ has them by split, and binary/ the same without the debatable ones."
    made = f"Made with Paraloom {__version__}, seed {settings.seed}."
    return markdown(
        f"{language_name(settings.language)} paraphrase corpus",
        [*release.notes, method, release_grid(release), files, made],
    )


def _write(folder: Path, rows: list[dict[str, Any]], card: str) -> None:
    """Everything is written aside first, so that a failure leaves the last release as it was."""
    if not (folder / "corpus.jsonl").exists() and (taken := [name for name in _FILES if (folder / name).exists()]):
        raise file_error(folder, None, f"this folder has a {taken[0]} of its own. Choose an empty folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as temporary:
            draft = Path(temporary)
            write_table(draft / "corpus.jsonl", _COLUMNS, rows)
            write_text(draft / "README.md", card)
            for task, chosen in (
                ("graded", rows),
                ("binary", [row for row in rows if row["label"] is not None]),
            ):
                (folder / task).mkdir(exist_ok=True)
                for split in {row["split"] for row in chosen}:
                    write_table(
                        draft / task / f"{split}.jsonl",
                        _COLUMNS,
                        (row for row in chosen if row["split"] == split),
                    )
            for name in _FILES:
                if (draft / name).exists():
                    (draft / name).replace(folder / name)
                else:
                    (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise file_error(folder, None, f"it cannot be written ({error.strerror}). Choose another folder.") from None
