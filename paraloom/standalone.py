"""Ratings and corpora in files, with no project."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from paraloom_core.files import AnyPath
from paraloom_core.scale import YES_FROM

if TYPE_CHECKING:
    from paraloom_agreement.measure import Agreement
    from paraloom_core.records import LabelledPair


def agreement(file: AnyPath, *, language: str = "und", seed: int = 0) -> Agreement:
    """How far the raters in a file of ratings agree. The language only gives the file's legacy code page."""
    from paraloom_agreement.measure import measure_agreement
    from paraloom_core.languages import language_for
    from paraloom_core.tables.pair_files import read_ratings

    rated = read_ratings(Path(file), language_for(language).code_page).pairs
    return measure_agreement([pair.scores for pair in rated], YES_FROM, seed)


def labelled_pairs(
    file: AnyPath, language: str, columns: Mapping[str, str] | None = None
) -> tuple[list[LabelledPair], str]:
    """The pairs of a corpus, and what its columns were taken for."""
    from paraloom_agreement.labels import labelled
    from paraloom_core.languages import language_for
    from paraloom_core.records import Pair
    from paraloom_core.tables.pair_files import read_corpus

    pairs = read_corpus(Path(file), language_for(language).code_page, YES_FROM)
    return [labelled(pair, YES_FROM) if isinstance(pair, Pair) else pair for pair in pairs], ""
