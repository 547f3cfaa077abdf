"""A report is paragraphs and tables. The terminal and Markdown show the same one."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Grid:
    header: list[str]
    rows: list[list[str]]
    figures: tuple[int, ...] = ()  # the columns to align right


Report = list[str | Grid]


def markdown(title: str, report: Report) -> str:
    parts = [_text(part) if isinstance(part, str) else _table(part) for part in report]
    return "\n\n".join([f"# {_text(title)}", *parts]) + "\n"


def _table(grid: Grid) -> str:
    rule = ["---:" if place in grid.figures else "---" for place in range(len(grid.header))]
    header, *rows = ([_text(cell) for cell in row] for row in (grid.header, *grid.rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def _text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", " ".join(text.split()))
