"""Simulated ratings: how files mark them, and the note that must go with every figure that rests on them."""

from collections.abc import Iterable
from pathlib import Path

from paraloom_core.records import Pair
from paraloom_core.tables.pair_files import pair_in
from paraloom_core.tables.rating_files import read_ratings
from paraloom_core.tables.reading import Table, number

SIMULATED = "simulated"
"""Starts the name of such a rater, as in simulated-001, and heads the column that counts a pair's such ratings."""


def simulation_notes(count: int) -> list[str]:
    return [f"{count:,} of the ratings are simulated: no person gave them."] if count else []


def is_simulated(rater: str) -> bool:
    return rater.lower().startswith(f"{SIMULATED}-")


def simulated_by_rater(pairs: Iterable[Pair]) -> int:
    """The number of simulated ratings in a file that names its raters."""
    return sum(is_simulated(rater) for pair in pairs for rater in pair.scores)


def simulated_in_table(table: Table) -> int:
    """The number of simulated ratings behind a table of labels, mean scores or votes. `use` must keep the column."""
    if SIMULATED in table.columns:
        counts = [number(table.cell(row, SIMULATED) or "0") for row in table.rows]
        whole = [int(count) for count in counts if count is not None and count >= 0 and count.is_integer()]
        if len(whole) == len(counts):
            return sum(whole)
        del table.columns[SIMULATED]  # it means something else, and is reported as not used
    # The layouts of other corpora have no room for the column, so the release's own ratings are asked.
    ratings = _ratings_of_release(table.path)
    if ratings is None or not table.has_text:
        return 0
    held = {pair_in(table, row).text_key for row in table.rows}
    return simulated_by_rater(pair for pair in read_ratings(ratings).pairs if pair.text_key in held)


def _ratings_of_release(file: Path) -> Path | None:
    """The ratings file of the release that a file belongs to, if it names a simulated rater.

    Other corpora have files of these names too, in other forms.
    """
    for folder in file.resolve().parents[:2]:
        ratings = folder / "ratings.jsonl"
        if (folder / "SHA256SUMS").is_file() and ratings.is_file():
            with ratings.open("rb") as lines:
                return ratings if any(f'"{SIMULATED}-'.encode() in line for line in lines) else None
    return None
