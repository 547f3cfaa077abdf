"""The funnel of a pairing run: how many went at each step, and why."""

from dataclasses import dataclass, field

import numpy as np

from paraloom_align.search.kernels import Flags, Longs
from paraloom_align.search.pairing_rules import NEAR_COPY, SAME_ARTICLE, SAME_OUTLET, Bounds, lengths_fit
from paraloom_align.search.pool import UNKNOWN, Arrays
from paraloom_align.versions.version_source import VersionReport


@dataclass
class PairReport:
    rules: str
    parts: str = "all"
    articles: int = 0
    sentences: int = 0
    other_parts: int = 0  # than those that the setting `parts` names
    too_short: int = 0
    too_long: int = 0
    repeated: int = 0
    already_selected: int = 0
    possible_pairs: int = 0  # of a new sentence with any other inside the window of days
    lengths_differ: int = 0
    too_few_shared: int = 0
    same_article: int = 0
    same_outlet: int = 0
    near_copies: int = 0
    within_stories: int = 0  # pairs that only the search within their story found
    neighbours: int = 0  # pairs that only the search for neighbours found
    has_better_partner: int = 0
    added: int = 0  # less the unselected candidates that gave way to better ones
    candidates: int = 0  # in the project now, selected or not
    stories: int = 0  # in the project now, of two articles or more
    articles_in_stories: int = 0
    notes: list[str] = field(default_factory=list)
    versions: VersionReport = field(default_factory=VersionReport)

    def add(self, other: "PairReport") -> None:
        """Add another report's counts to these."""
        for name, value in vars(other).items():
            if isinstance(value, int):
                setattr(self, name, getattr(self, name) + value)


def count_pairs(report: PairReport, pool: Arrays, bounds: Bounds, rejected: Longs) -> None:
    """Add a shard's pairs, from all that were possible down to those that the join rejected."""
    possible, fitting = _count_possible(pool, bounds)
    report.possible_pairs += possible
    report.lengths_differ += possible - fitting
    report.too_few_shared += fitting - int(rejected.sum())
    report.same_article += int(rejected[SAME_ARTICLE])
    report.same_outlet += int(rejected[SAME_OUTLET])
    report.near_copies += int(rejected[NEAR_COPY])


def _count_possible(pool: Arrays, bounds: Bounds) -> tuple[int, int]:
    """Pairs inside the window with a new sentence in them, and those of them whose lengths fit."""
    days, day_of = np.unique(pool.day, return_inverse=True)
    lengths, length_of = np.unique(pool.length, return_inverse=True)
    shorter, longer = np.minimum.outer(lengths, lengths), np.maximum.outer(lengths, lengths)
    fit = lengths_fit(bounds, shorter, longer)  # type: ignore[arg-type]
    undated = days == UNKNOWN
    # The days within reach of each day.
    first = np.where(undated, 0, np.searchsorted(days, days - bounds.window_days))
    last = np.where(undated, len(days), np.searchsorted(days, days + bounds.window_days, "right"))

    def among(chosen: Flags) -> Longs:
        """The two counts for pairs of the chosen sentences, from a table of sentences by day and length."""
        counts = np.zeros((len(days), len(lengths)), np.int64)
        np.add.at(counts, (day_of[chosen], length_of[chosen]), 1)
        running = np.vstack([np.zeros(len(lengths), np.int64), counts.cumsum(axis=0)])
        in_reach = running[last] - running[first] + np.outer(~undated, counts[undated].sum(axis=0))
        by_lengths = counts.T @ in_reach
        both_ways = np.array([by_lengths.sum(), by_lengths[fit].sum()])
        each_once: Longs = (both_ways - counts.sum()) // 2  # a sentence is no pair with itself
        return each_once

    possible, fitting = among(np.ones_like(pool.is_new)) - among(~pool.is_new)
    return int(possible), int(fitting)
