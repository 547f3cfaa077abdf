"""The rating scale of the STS tasks, and the other scales that a file of ratings may be on."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from paraloom_core.records import Pair

SCORES = range(6)
YES_FROM = 3
ONLY_BINARY = (
    "Every rating is 0 or 1. If those mean no and yes, set yes_from = 1 in paraloom.toml, or for a file give "
    "--yes-from 1; or else all count as no."
)


@dataclass(frozen=True)
class Scale:
    """A rating is a place in `names`."""

    names: tuple[str, ...]
    values: tuple[float, ...] | None  # None if the categories have no order


STS = Scale(tuple(map(str, SCORES)), tuple(SCORES))
VOTES = Scale(("no", "yes"), (0, 1))  # counted, with no word of who gave them


def looks_binary(pairs: Iterable[Pair]) -> bool:
    given = Counter(score for pair in pairs for score in pair.scores.values())
    return given.keys() == {0, 1} and given.total() >= 10
