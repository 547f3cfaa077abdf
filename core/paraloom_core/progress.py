"""How long work tells its caller where it stands."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with the name of a step, the units done, and their total if that is known."""


def silent(step: str, done: int, total: int | None) -> None:
    """Show no progress."""
