"""What a release holds and what was left out, as figures and in words. This module is light to import."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from paraloom_core.reports.parts import Grid

_LEFT_OUT = {
    "unfinished": "unfinished",
    "flagged": "flagged and waiting for you",
    "dropped": "dropped by you",
    "outlet": "from outlets that you named",
    "reserved": "from pages that reserve text-mining rights",
}


@dataclass(frozen=True)
class Release:
    """What an export wrote. Every count is of pairs."""

    folder: Path
    pairs: int
    paraphrases: int
    non_paraphrases: int
    debatable: int
    adjudicated: int
    unfinished: int  # these three were left out
    flagged: int
    dropped: int
    splits: dict[str, int]
    notes: list[str]
    version: str = ""  # the release number
    outlets_left_out: int = 0
    reserved_left_out: int = 0
    reserved: int = 0  # released pairs from a page that reserves text-mining rights
    unlinked: dict[str, int] = field(default_factory=dict)  # links only: pairs that cannot be rebuilt, by the reason
    silver: int = 0  # mined pairs, which count in none of the above


def zip_name(links_only: bool) -> str:
    """The name of a packed release. The two forms must not be taken for each other."""
    return "release-links-only.zip" if links_only else "release.zip"


def release_grid(release: Release) -> Grid:
    """A table of the pairs by label and by split, and of any that were adjudicated or left out."""
    counts = {
        "Paraphrases (label 1)": release.paraphrases,
        "Not paraphrases (label 0)": release.non_paraphrases,
        "Debatable (no label)": release.debatable,
        **{f"In {split}": size for split, size in release.splits.items()},
    }
    rare = {
        "Labelled by your decision": release.adjudicated,
        "Unfinished, left out": release.unfinished,
        "Flagged, left out until you decide": release.flagged,
        "Dropped by you": release.dropped,
    }
    counts |= {name: size for name, size in rare.items() if size}
    return Grid(["Pairs", "Count"], [[name, f"{size:,}"] for name, size in counts.items()], figures=(1,))


def contents_of(release: Release) -> str:
    """Say in a line how many pairs a release has, and how many were left out for each reason."""
    sizes = {
        "included": release.pairs,
        "unfinished": release.unfinished,
        "flagged": release.flagged,
        "dropped": release.dropped,
        "outlet": release.outlets_left_out,
        "reserved": release.reserved_left_out,
    }
    return contents_in_words(sizes)


def contents_in_words(sizes: Mapping[str, int]) -> str:
    """Say the same from counts of pairs by their status, such as `release_sizes` gives before any release is made."""
    left_out = ", ".join(f"{sizes[reason]:,} {words}" for reason, words in _LEFT_OUT.items() if sizes.get(reason))
    return f"Pairs in the release: {sizes['included']:,}. Left out: {left_out or 'none'}."
