"""What the benchmark's web page has beyond the tables."""

from collections.abc import Mapping
from typing import Any

from paraloom_core.reports.parts import Grid, Heading, Plot, Report
from paraloom_identify.evaluation.benchmark_report import (
    bands_grid,
    benchmark_report,
    findings,
    p_phrase,
    percent,
    short_names,
)
from paraloom_identify.evaluation.benchmarking import Benchmark
from paraloom_identify.evaluation.corpus_audit import Audit
from paraloom_identify.evaluation.diagnosis import Diagnosis, Mistake, compared_points
from paraloom_identify.evaluation.significance import SIGNIFICANT

_SHOWN_CHARACTERS = 400
_FIGURES_OF_A_MISTAKE = ("Ratings", "Graded label", "System's score", "Prob.", "Margin")

_Names = Mapping[str, str]  # of the systems, as the tables show them


def benchmark_page(benchmark: Benchmark) -> Report:
    """The report, followed by the diagnosis if there is one, and the audit."""
    page, names = benchmark_report(benchmark), short_names(benchmark)
    page += [Heading("By word overlap"), bands_grid(benchmark)]
    if diagnosis := benchmark.diagnosis:
        for section in (_learning_curve, _classes, _debatable, _reliability, _mistakes):
            page += section(diagnosis, names)
    return page + _audit(benchmark.audit)


def _learning_curve(diagnosis: Diagnosis, names: _Names) -> Report:
    """The section on whether more rated pairs would help the main system."""
    heading = Heading("Would more rating help?")
    curve, main = diagnosis.learning_curve, diagnosis.system
    if diagnosis.gain_p_value is None:
        return [heading, "There are too few training pairs for a learning curve, so almost surely."]
    part, whole = compared_points(curve)
    gain = whole.accuracy[main] - part.accuracy[main]
    verdict = (
        "It is still learning, so more rated pairs are likely to help it."
        if gain > 0 and diagnosis.gain_p_value < SIGNIFICANT
        else "These pairs show no clear gain, though a small one could hide. More would at least narrow the intervals."
    )
    sizes = [point.training_pairs for point in curve]

    def draw(axes: Any) -> None:
        for name, style in zip(whole.accuracy, ("o-", "s--"), strict=False):
            axes.plot(sizes, [100 * point.accuracy[name] for point in curve], style, label=names[name])
        axes.set(xscale="log", xlabel="Training pairs", ylabel="Accuracy (%)")
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.minorticks_off()
        axes.legend()

    rows = [[f"{point.training_pairs:,}", *map(percent, point.accuracy.values())] for point in curve]
    return [
        heading,
        f"From {part.training_pairs:,} to {whole.training_pairs:,} training pairs, the accuracy of {names[main]} "
        f"changed by {100 * gain:+z.1f} points ({p_phrase(diagnosis.gain_p_value)}). {verdict}",
        Plot("Learning curve: accuracy on the same pairs after training on more and more others.", draw),
        Grid(["Training pairs", *(names[name] for name in whole.accuracy)], rows, (0, 1, 2)),
    ]


def _classes(diagnosis: Diagnosis, names: _Names) -> Report:
    header = ["System", "Paraphrases: recall", "Paraphrases: precision", "Others: recall", "Others: precision"]
    rows = [
        [names[rates.system], *map(percent, (rates.recall[1], rates.precision[1], rates.recall[0], rates.precision[0]))]
        for rates in diagnosis.classes
    ]
    return [
        Heading("Rates per class"),
        "Recall is the percentage of a class that a system finds. Precision is how often it is right when it says so.",
        Grid(header, rows, (1, 2, 3, 4)),
    ]


def _debatable(diagnosis: Diagnosis, names: _Names) -> Report:
    heading = Heading("The debatable pairs")
    if not diagnosis.debatable:
        return [heading, "None of the tested pairs is debatable."]
    rows = [[names[rates.system], percent(rates.debatable_yes)] for rates in diagnosis.classes]
    return [
        heading,
        f"The raters were split on {diagnosis.debatable:,} of the tested pairs. No answer to these is right or "
        "wrong, but they show which way a system leans.",
        Grid(["System", "Called paraphrases (%)"], rows, (1,)),
    ]


def _reliability(diagnosis: Diagnosis, names: _Names) -> Report:
    def draw(axes: Any) -> None:
        axes.plot([0, 1], [0, 1], ":", color="grey")
        axes.plot(*zip(*((part.probability, part.paraphrases) for part in diagnosis.reliability), strict=True), "o-")
        axes.set(xlabel=f"Probability given by {names[diagnosis.system]}", ylabel="Share of paraphrases")

    plot = Plot("Pairs grouped by their probability. On the dotted line, a probability means what it says.", draw)
    return [Heading("Can the probabilities be trusted?"), plot] if diagnosis.reliability else []


def _mistakes(diagnosis: Diagnosis, names: _Names) -> Report:
    heading = Heading("The most confident errors")
    if not diagnosis.mistakes:
        return [heading, f"{names[diagnosis.system]} made no error."]
    page: Report = [
        heading,
        f"Where {names[diagnosis.system]} was surest and wrong. Some of these may be wrong labels.",
    ]
    for label, caption in enumerate(("Called paraphrases, and labelled as none.", "Paraphrases that it missed.")):
        if mistakes := [mistake for mistake in diagnosis.mistakes if mistake.label == label]:
            cells = [_cells(mistake) for mistake in mistakes]
            header = [name for name in cells[0] if any(row[name] for row in cells)]
            figures = tuple(index for index, name in enumerate(header) if name in _FIGURES_OF_A_MISTAKE)
            page.append(Grid(header, [[row[name] for name in header] for row in cells], figures, caption))
    return page


def _cells(mistake: Mistake) -> dict[str, str]:
    """A mistake's cells, by their headers. What is not known is empty."""

    def shown(value: float | None, digits: int) -> str:
        return "" if value is None else f"{value:.{digits}f}"

    figures = (
        " ".join(f"{rating:g}" for rating in sorted(mistake.ratings)),
        shown(mistake.score, 2),
        shown(mistake.predicted_score, 2),
        shown(mistake.probability, 3),
        shown(mistake.margin if mistake.probability is None else None, 3),
    )
    return {
        "Id": mistake.id or "",
        "Sentence 1": _short(mistake.sentence1),
        "Sentence 2": _short(mistake.sentence2),
        **dict(zip(_FIGURES_OF_A_MISTAKE, figures, strict=True)),
    }


def _audit(audit: Audit) -> Report:
    found = findings(audit)
    page: Report = [
        Heading("Audit of the corpus"),
        "Sentences count as the same if they differ only in case, spacing and punctuation.",
        Grid(["Check", "Pairs"], [[check, f"{finding.pairs:,}"] for check, finding in found.items()], (1,)),
    ]
    for check, finding in found.items():
        if rows := [[_short(first), _short(second)] for first, second in finding.examples]:
            page.append(Grid(["Sentence 1", "Sentence 2"], rows, (), f"{check}: examples."))
    return page


def _short(sentence: str) -> str:
    return sentence if len(sentence) <= _SHOWN_CHARACTERS else sentence[:_SHOWN_CHARACTERS] + "…"
