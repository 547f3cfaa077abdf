"""The formats of a release, and the names of the stage tables. To add a format, name its files in FORMATS.

The command line's help lists both, so the writers are imported only when a file is written.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.files import write_text
from paraloom_export.columns import SPLITS, Tables, types_of

if TYPE_CHECKING:
    from paraloom_core.scale import RatingScale
    from paraloom_core.tables.writing import Row

Lines = Iterator[Sequence[object]]
Layout = Callable[[Sequence["Row"], "RatingScale"], Lines]
"""Yields the cells of each line, as another corpus was published."""

StageTableName = Literal["articles", "sentences", "candidates", "ratings", "history", "flags"]
STAGE_TABLES: tuple[StageTableName, ...] = get_args(StageTableName)  # stage_tables.py writes them
_TABLE_FORMATS = ("jsonl", "tsv", "csv", "xlsx", "parquet")  # the others are layouts, and need the sentences
SILVER_FILE = "silver/train.jsonl"

_MSRPC_ID_DIGITS = 15  # as many as a spreadsheet keeps of a number
_STS_HIGHEST = 5


@dataclass(frozen=True)
class File:
    """One file of a format, or one for each split."""

    name: str  # with {split} in it, there is one for each split
    holds: Literal["graded", "binary", "ratings", "silver"]  # every pair, those with a label, each rating, mined pairs
    layout: Layout | None = None  # with none, it is a table of the kind that its name ends in


def _tables(extension: str) -> list[File]:
    """The files of a table format."""
    return [
        File("graded/{split}." + extension, "graded"),
        File("binary/{split}." + extension, "binary"),
        File("ratings." + extension, "ratings"),
        File("silver/train." + extension, "silver"),
    ]


def _msrpc(rows: Sequence[Row], scale: RatingScale) -> Lines:
    """The layout of the Microsoft Research Paraphrase Corpus."""
    from paraloom_core.text.normalizing import fingerprint

    yield "Quality", "#1 ID", "#2 ID", "#1 String", "#2 String"
    for row in rows:
        sentences = (row["sentence1"], row["sentence2"])
        ids = (fingerprint(text) % 10**_MSRPC_ID_DIGITS for text in sentences)
        yield row["label"], *ids, *sentences


def _pit_data(rows: Sequence[Row], scale: RatingScale) -> Lines:
    """The layout of PIT-2015's data files. A story stands for its topic, and every tag is `_`."""
    for row in rows:
        sentences = (row["sentence1"], row["sentence2"])
        votes = f"({row['votes_yes']}, {row['votes_no']})"
        untagged = (" ".join(f"{word}/_/_/_/_" for word in text.split()) for text in sentences)
        yield row["story"], f"story-{row['story']}", *sentences, votes, *untagged


def _pit_labels(rows: Sequence[Row], scale: RatingScale) -> Lines:
    """The layout of PIT-2015's label files, with the score mapped onto 0 to 1."""
    words = {1: "true", 0: "false", None: "----"}
    for row in rows:
        yield words[row["label"]], f"{scale.share_of(row['score']):.4f}"


def _sts(rows: Sequence[Row], scale: RatingScale) -> Lines:
    """The layout of the STS Benchmark, with the score mapped onto 0 to 5."""
    for number, row in enumerate(rows, 1):
        year = row["date1"].year if row["date1"] else "none"
        score = (row["score"] - scale.lowest) * (_STS_HIGHEST / (scale.highest - scale.lowest))
        yield "main-news", "paraloom", year, f"{number:04}", f"{score:.3f}", row["sentence1"], row["sentence2"]


def _tupc(rows: Sequence[Row], scale: RatingScale) -> Lines:
    """The layout of the Turkish Paraphrase Corpus."""
    yield "sentence1", "sentence2", "label"
    for row in rows:
        yield row["sentence1"], row["sentence2"], row["label"]


FORMATS: dict[str, list[File]] = {
    "jsonl": [File("corpus.jsonl", "graded"), *_tables("jsonl")],
    "tsv": _tables("tsv"),
    "csv": _tables("csv"),
    "xlsx": _tables("xlsx"),
    "parquet": _tables("parquet"),
    "msrpc": [File("msrpc/msr_paraphrase_{split}.txt", "binary", _msrpc)],
    "pit": [File("pit/{split}.data", "graded", _pit_data), File("pit/{split}.label", "graded", _pit_labels)],
    "sts": [File("sts/sts-{split}.txt", "graded", _sts)],
    "tupc": [File("tupc/{split}.txt", "binary", _tupc)],
}


def file_names() -> set[str]:
    """Every name that some format may write."""
    return {file.name.format(split=split) for files in FORMATS.values() for file in files for split in SPLITS}


def chosen_formats(asked: Sequence[str], links_only: bool = False) -> list[str]:
    """Check the formats that were asked for, and return them after JSON Lines, which every release has."""
    formats = list(dict.fromkeys(["jsonl", *map(str.lower, asked)]))
    if unknown := [name for name in formats if name not in FORMATS]:
        raise ParaloomError(f"There is no format {quoted(unknown[0])}. Choose from: {', '.join(FORMATS)}.")
    if links_only and (layouts := [name for name in formats if name not in _TABLE_FORMATS]):
        raise ParaloomError(
            f"The format {layouts[0]} is made of sentences, and a links-only release has none. "
            f"Choose from: {', '.join(_TABLE_FORMATS)}."
        )
    return formats


def layout_notes(formats: Sequence[str], scale: RatingScale) -> list[str]:
    """Say which layouts map the project's scale onto the range that their readers expect."""
    if scale.scores == range(_STS_HIGHEST + 1):
        return []
    ranges = {"sts": "0 to 5", "pit": "0 to 1"}
    return [
        f"In {name}/, the scores are mapped linearly from {scale} onto {ends}, as that layout requires."
        for name, ends in ranges.items()
        if name in formats and str(scale) != ends
    ]


def write_format(name: str, folder: Path, tables: Tables) -> None:
    """Write the files of one format. A split with no pairs gets no file."""
    binary = [row for row in tables.pairs if row["label"] is not None]
    held = {"graded": tables.pairs, "binary": binary, "ratings": tables.ratings, "silver": tables.silver}
    for file in FORMATS[name]:
        if "{split}" not in file.name:
            if file.holds != "silver" or tables.silver:
                _write_file(file, folder / file.name, held[file.holds], tables)
            continue
        for split in SPLITS:
            if rows := [row for row in held[file.holds] if row["split"] == split]:
                _write_file(file, folder / file.name.format(split=split), rows, tables)


def _write_file(file: File, path: Path, rows: Sequence[Row], tables: Tables) -> None:
    """Write a table, or a layout as other corpora are published: tab-separated, with the exact text and no quoting."""
    from paraloom_core.tables.writing import write_table

    if file.layout:
        lines = ("\t".join(map(str, cells)) + "\n" for cells in file.layout(rows, tables.scale))
        write_text(path, "".join(lines))
    else:
        types = types_of(tables.columns_of(file.holds))
        write_table(path, list(types), rows, types)
