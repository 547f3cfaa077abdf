"""Agreement and benchmarks of files, with no project."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from paraloom.project import AnyPath
from paraloom_core.progress import Progress, silent
from paraloom_core.scale import YES_FROM

if TYPE_CHECKING:
    from paraloom_agreement.measure import Agreement
    from paraloom_core.records import LabelledPair
    from paraloom_identify.evaluation import Benchmark


def agreement(file: AnyPath, *, language: str = "und", seed: int = 0) -> Agreement:
    """How far the raters in a file of ratings agree. The language only gives the file's legacy code page."""
    from paraloom_agreement.measure import measure_agreement
    from paraloom_core.languages import language_for
    from paraloom_core.tables.pair_files import read_ratings

    rated = read_ratings(Path(file), language_for(language).code_page).pairs
    return measure_agreement([pair.scores for pair in rated], YES_FROM, seed)


def benchmark(
    file: AnyPath,
    *,
    test: AnyPath | None = None,
    systems: Sequence[str] = (),
    folds: int = 10,
    language: str = "und",
    seed: int = 0,
    progress: Progress = silent,
) -> Benchmark:
    """Train on a file of labelled pairs and score on `test`, or cross-validate if there is none."""
    from paraloom_core.languages import language_for
    from paraloom_identify.evaluation import evaluate

    rules = language_for(language)
    train, held_out = _labelled(file, rules.code_page), _labelled(test, rules.code_page) if test else None
    return evaluate(train, held_out, systems, rules, folds, seed, progress)


def _labelled(file: AnyPath, code_page: str) -> list[LabelledPair]:
    from paraloom_agreement.labels import labelled
    from paraloom_core.records import Pair
    from paraloom_core.tables.pair_files import read_corpus

    pairs = read_corpus(Path(file), code_page, YES_FROM)
    return [labelled(pair, YES_FROM) if isinstance(pair, Pair) else pair for pair in pairs]
