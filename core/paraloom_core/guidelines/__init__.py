"""The guidelines that a project starts with: a text for each language, around a table for its scale."""

import re
import tomllib
from pathlib import Path

from paraloom_core.files import read_text, write_text
from paraloom_core.scale import RatingScale

_SHIPPED = Path(__file__).parent
_ROWS = re.compile(r"(?:^\| \*\*\d.*\n)+", re.MULTILINE)


def shipped_guidelines(language: str, scale: RatingScale) -> str:
    """The guidelines for a language and a scale. They are in English if there are none in the language."""
    language = language if (_SHIPPED / f"{language}.md").is_file() else "en"
    text = (_SHIPPED / f"{language}.md").read_text("utf-8")
    if scale.name == "sts":
        return text
    tables = tomllib.loads((_SHIPPED / "scales.toml").read_text("utf-8"))[language]
    rows = tables.get(scale.name) or _own_rows(scale, *tables["ends"])
    lines = [
        f"| **{_left_to_right(score, language)}** | {meaning} | {example} |\n"
        for score, (meaning, example) in zip(reversed(scale.scores), rows, strict=True)
        if meaning
    ]
    return _ROWS.sub(lambda _: "".join(lines), text)


def follow_scale(file: Path, old: RatingScale, new: RatingScale) -> None:
    """Rewrite the guidelines for a new scale, unless the owner has edited them."""
    if old != new and file.is_file():
        text = read_text(file).splitlines()
        for shipped in _SHIPPED.glob("*.md"):
            if text == shipped_guidelines(shipped.stem, old).splitlines():
                write_text(file, shipped_guidelines(shipped.stem, new))


def _own_rows(scale: RatingScale, highest: list[str], lowest: list[str]) -> list[tuple[str, str]]:
    """The table's rows for a range of the user's own.

    Only the ends have examples, and a meaning if the owner gave them none.
    """
    rows = [highest, *[["", ""]] * (len(scale.scores) - 2), lowest]
    labels = [label.replace("|", r"\|") for label in reversed(scale.labels)] or [""] * len(rows)
    return [(label or meaning, example) for label, (meaning, example) in zip(labels, rows, strict=True)]


def _left_to_right(score: int, language: str) -> str:
    """Write a score so that its minus stands on the same side as on the button."""
    return f"&lrm;{score}" if score < 0 and language == "ar" else str(score)
