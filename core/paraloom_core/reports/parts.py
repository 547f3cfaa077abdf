"""A report is headings, paragraphs, tables and plots. The terminal and every kind of document show the same one."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Grid:
    """A table, with every cell already text."""

    header: list[str]
    rows: list[list[str]]
    figures: tuple[int, ...] = ()  # the columns to align right
    caption: str = ""
    marked: tuple[int, ...] = ()  # the rows that a document sets in bold


@dataclass(frozen=True)
class KeyFigure:
    name: str
    value: str
    detail: str = ""  # such as its interval


class Headline(Grid):
    """The two or three figures to quote. A web page shows them large, and all else as a small table."""

    def __init__(self, figures: Iterable[KeyFigure]) -> None:
        super().__init__(["To quote", "Value", ""], [[each.name, each.value, each.detail] for each in figures], (1,))


@dataclass(frozen=True)
class Plot:
    """A chart. Only a web page shows it."""

    description: str
    draw: Callable[[Any], object]  # fills a matplotlib Axes
    inches: tuple[float, float] = (5.6, 3.6)


Part = str | Heading | Grid | Plot
Report = list[Part]


def counted(reasons: Counter[str], joint: str = ", ") -> str:
    """List reasons with their counts, the commonest first: "12 too short, 3 copies"."""
    return joint.join(f"{times:,} {reason}" for reason, times in reasons.most_common())
