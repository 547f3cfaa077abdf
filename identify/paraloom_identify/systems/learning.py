"""How a system declares what it learns, so that a model file needs no code. This does not import scikit-learn."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Array:
    """An array that a system learns, as a model file holds it."""

    attribute: str
    dtype: str
    axes: tuple[str | int, ...] = ()  # axes of one name have one length; a number is a length


class LearnsArrays:
    """A system, or a step of one, that learns only arrays of numbers.

    The keys of `learnt` are the arrays' names in model files, and never change. The attributes are free to.
    """

    learnt: ClassVar[dict[str, Array]] = {}
