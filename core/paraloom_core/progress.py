"""Long work goes in batches, for short transactions and flat memory, and tells its caller where it stands."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[[str, int, int | None], None]
"""Called with the name of a step, the units done, and their total if that is known."""


def silent(step: str, done: int, total: int | None) -> None:
    """Show no progress."""


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Cut the items into lists of this size. The last may be shorter."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
