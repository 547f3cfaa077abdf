"""The benchmark as a table for people."""

from paraloom_core.reports import Grid, Report
from paraloom_identify.evaluation import Benchmark


def benchmark_report(benchmark: Benchmark) -> Report:
    method = f"{benchmark.folds}-fold cross-validation, seed {benchmark.seed}" if benchmark.folds else "the test file"
    rows = [
        [
            result.system,
            *(f"{100 * share:.1f}" for share in (result.accuracy, result.precision, result.recall, result.f1)),
        ]
        for result in benchmark.results
    ]
    return [
        f"{benchmark.pairs:,} pairs, {benchmark.paraphrases:,} of them paraphrases; {method}. "
        f"Debatable pairs left out: {benchmark.debatable:,}. Figures are percentages.",
        Grid(["System", "Accuracy", "Precision", "Recall", "F1"], rows, figures=(1, 2, 3, 4)),
        *benchmark.notes,
    ]
