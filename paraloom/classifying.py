"""Benchmarks and models, of a project's corpus or of files."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from paraloom.standalone import labelled_pairs
from paraloom_core.files import AnyPath
from paraloom_core.progress import Progress, silent

if TYPE_CHECKING:
    from paraloom_core.workspace import Workspace
    from paraloom_identify.evaluation import Benchmark


def benchmark(
    file: AnyPath,
    *,
    test: AnyPath | None = None,
    systems: Sequence[str] = (),
    folds: int = 10,
    language: str = "und",
    columns: Mapping[str, str] | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Benchmark:
    """Train on a file of labelled pairs and score on `test`, or cross-validate if there is none."""
    from paraloom_core.languages import language_for
    from paraloom_identify.evaluation import evaluate

    train, _ = labelled_pairs(file, language, columns)
    held_out = labelled_pairs(test, language, columns)[0] if test else None
    return evaluate(train, held_out, systems, language_for(language), folds, seed, progress)


def benchmark_project(
    workspace: Workspace, progress: Progress, *, systems: Sequence[str] = (), folds: int = 10
) -> Benchmark:
    from paraloom_export.corpus import labelled_corpus
    from paraloom_identify.evaluation import evaluate

    pairs, warnings = labelled_corpus(workspace)
    scored = evaluate(pairs, None, systems, workspace.language, folds, workspace.settings.seed, progress)
    return replace(scored, notes=warnings + scored.notes)
