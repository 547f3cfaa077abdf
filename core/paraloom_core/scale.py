"""The rating scale of the STS tasks, and the other scales that a file of ratings may be on."""

from dataclasses import dataclass

SCORES = range(6)
YES_FROM = 3


@dataclass(frozen=True)
class Scale:
    """A rating is a place in `names`."""

    names: tuple[str, ...]
    values: tuple[float, ...] | None  # None if the categories have no order


STS = Scale(tuple(map(str, SCORES)), tuple(SCORES))
VOTES = Scale(("no", "yes"), (0, 1))  # counted, with no word of who gave them
