"""The benchmark for people: the figures to quote and what they mean, and then its tables."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from paraloom_core.remedies import Add, Message
from paraloom_core.reports.parts import Grid, Heading, Headline, KeyFigure, Report
from paraloom_identify.evaluation.benchmarking import Benchmark
from paraloom_identify.evaluation.corpus_audit import Audit, Finding
from paraloom_identify.evaluation.metrics import CORRELATIONS, Result
from paraloom_identify.evaluation.significance import RESAMPLES, SIGNIFICANT
from paraloom_identify.evaluation.silver_training import WITH_SILVER
from paraloom_identify.evaluation.small_samples import needs_wider_intervals
from paraloom_identify.systems.encoders import ENCODER
from paraloom_identify.systems.finetuning import FINETUNED
from paraloom_identify.systems.lean_model import LEAN

_WITH_INTERVALS = ("accuracy", "f1", *CORRELATIONS)  # the terminal has no room for more
_SYSTEMS_ON_A_SCREEN = 10

_Cell = Callable[[Result, str], str]

_TITLES = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "macro_f1": "Macro-F1",
    "mcc": "MCC",
    "pearson": "Pearson",
    "spearman": "Spearman",
}


def benchmark_report(benchmark: Benchmark, narrow: bool = False) -> Report:
    """The report. A narrow one, for the terminal, has fewer intervals, and keeps its notes in view at the end."""
    scrolls = narrow and len(benchmark.results) > _SYSTEMS_ON_A_SCREEN
    by_reason = defaultdict(list)
    for skipped in benchmark.skipped:
        by_reason[skipped.reason].append(skipped.system)
    return [
        *_opening(benchmark),
        _method(benchmark),
        *(() if narrow else benchmark.notes),
        Heading("Results"),
        *_grids(benchmark, narrow),
        *_effect_of_silver(benchmark),
        *_sample_sizes(benchmark),
        Heading("The systems"),
        *_explanations(benchmark, narrow, only_the_best=scrolls),
        *(Message(f"Skipped {', '.join(names)}. ", reason) for reason, names in by_reason.items()),
        Heading("This run"),
        *(f"{check}: {found.pairs:,}." for check, found in findings(benchmark.audit).items() if found.pairs),
        *(benchmark.notes if narrow else ()),
        f"Signature: {benchmark.signature}",
        *([_verdict(benchmark)] if scrolls else ()),
    ]


def paper_report(benchmark: Benchmark) -> Report:
    """The part of a release's report. It names no command, and no path on the owner's computer."""
    explanations = {name: _without_folders(text, name) for name, text in benchmark.explanations.items()}
    benchmark = replace(benchmark, explanations=explanations)
    return [
        _method(benchmark),
        _verdict(benchmark),
        *_grids(benchmark, narrow=False),
        *_effect_of_silver(benchmark),
        bands_grid(benchmark),
        *_explanations(benchmark, narrow=False, only_the_best=False),
        *(note for note in benchmark.notes if not isinstance(note, Message)),
        f"Signature: {benchmark.signature}",
    ]


def findings(audit: Audit) -> dict[str, Finding]:
    """The audit's findings, by what each check looks for."""
    return {
        "Pairs of identical sentences that are labelled as no paraphrase": audit.identical_negatives,
        "Pairs that occur again with the other label": audit.conflicting_duplicates,
        "Scored pairs that share a sentence with their training pairs": audit.shared_with_training,
    }


def left_out(debatable: int, unscored: int) -> str:
    """A sentence or two on the pairs that have no label."""
    return f"Debatable pairs left out: {debatable:,}." + (f" Left out as unscored: {unscored:,}." if unscored else "")


def _method(benchmark: Benchmark) -> str:
    """A line on which pairs were scored, and how."""
    if benchmark.folds:
        method = f"{benchmark.folds}-fold cross-validation, seed {benchmark.seed}"
    else:
        method = f"the split {benchmark.split}, after training on train" if benchmark.split else "the test file"
    counts = f"{benchmark.pairs:,} pairs, {benchmark.paraphrases:,} of them paraphrases"
    return f"{counts}; {method}. {left_out(benchmark.debatable, benchmark.unscored)}"


def _grids(benchmark: Benchmark, narrow: bool) -> Report:
    """The two tables of results: the main figures with their tests, and the further ones."""
    cell: _Cell = _with_interval
    units = "Times 100, with 95% intervals."
    if narrow and any(needs_wider_intervals(benchmark.pairs, result.accuracy) for result in benchmark.results):
        cell = _with_short_interval  # too lopsided for a ±
    elif narrow:
        cell, units = _with_half_interval, "Times 100; ± is half the 95% interval."
    caption = (
        f"{units} F1 is that of the paraphrases, and macro-F1 the mean for both labels. "
        "MCC, Matthews' correlation, is 0 for guessing."
    )
    main = _grid(benchmark, ("accuracy", "f1", "macro_f1", "mcc"), cell, caption)
    if benchmark.best_baseline and len(benchmark.results) > 1:
        baseline = short_names(benchmark)[benchmark.best_baseline]
        title, meaning = "p", f"p tests the difference in accuracy from the most accurate baseline, {baseline}."
        if _has_several_tests(benchmark):
            title = "Holm's p"
            meaning = (
                f"Holm's {meaning} It is corrected for comparing every two of the {len(benchmark.results)} systems."
            )
        main = _with_p_values(main, title, [each.holm_p_value for each in _rows_of(benchmark)], meaning)
    further: tuple[str, ...] = ("precision", "recall")
    caption = f"{units} Precision and recall are those of the paraphrases."
    if any(result.pearson is not None for result in _rows_of(benchmark)):
        further += CORRELATIONS
        caption += f" The correlations are with the graded labels of {benchmark.graded:,} pairs."
    return [main, _grid(benchmark, further, cell, caption)]


def _with_p_values(grid: Grid, title: str, p_values: Sequence[float | None], meaning: str) -> Grid:
    """The table with one more column, whose meaning ends its caption."""
    return replace(
        grid,
        header=[*grid.header, title],
        rows=[[*row, p_text(p_value)] for row, p_value in zip(grid.rows, p_values, strict=True)],
        figures=(*grid.figures, len(grid.header)),
        caption=f"{grid.caption} {meaning}",
    )


def _has_several_tests(benchmark: Benchmark) -> bool:
    return len(benchmark.results) > 2


def _rows_of(benchmark: Benchmark) -> list[Result]:
    """The systems' results, and then that of people if there is one."""
    return [*benchmark.results, *([benchmark.people.result] if benchmark.people else [])]


def _grid(benchmark: Benchmark, figures: Sequence[str], cell: _Cell, caption: str) -> Grid:
    """A table of these figures, with any winner marked."""
    names = short_names(benchmark)
    best = (list(names).index(benchmark.best.system),) if benchmark.best.is_winner else ()
    rows = [
        [
            names.get(result.system, result.system) + (" (best)" if index in best else ""),
            *(cell(result, figure) if figure in result.intervals else "–" for figure in figures),
        ]
        for index, result in enumerate(_rows_of(benchmark))
    ]
    header = ["System", *(_TITLES[figure] for figure in figures)]
    return Grid(header, rows, tuple(range(1, len(header))), caption, best)


def bands_grid(benchmark: Benchmark) -> Grid:
    """Each system's accuracy in each band of word overlap."""
    bands = benchmark.bands
    rows = [
        ["Pairs", *(f"{band.pairs:,}" for band in bands)],
        ["Paraphrases (%)", *(percent(band.paraphrases / band.pairs) for band in bands)],
    ]
    for name, shown in short_names(benchmark).items():
        rows.append([shown, *(percent(band.accuracy[name]) for band in bands)])
    caption = (
        "Accuracy in percent, by the share of a pair's distinct words that both sentences have. In a band where nearly "
        "all pairs have one label, word overlap alone gives the answer."
    )
    header = ["Word overlap", *(f"{band.low:.1f}–{band.high:.1f}" for band in bands)]
    return Grid(header, rows, tuple(range(1, len(header))), caption)


def _effect_of_silver(benchmark: Benchmark) -> Report:
    """Each system's accuracy without the silver pairs and with them."""
    names, rows = short_names(benchmark), []
    for name, p_value in benchmark.silver_p_values.items():
        without, with_them = (_result_of(benchmark, each).accuracy for each in (name, name + WITH_SILVER))
        change = f"{100 * (with_them - without):+z.1f}"
        rows.append([names[name], percent(without), percent(with_them), change, p_text(p_value)])
    caption = (
        f"Accuracy in percent without the {benchmark.silver:,} silver pairs, and with them. p tests the change, and is "
        f"not corrected: from {SIGNIFICANT} up, the change may be chance."
    )
    return [Grid(["System", "Without", "With silver", "Change", "p"], rows, (1, 2, 3, 4), caption)] if rows else []


def _sample_sizes(benchmark: Benchmark) -> Report:
    """How many pairs to rate for an interval of each width."""
    rows = [[f"{size.margin:g}", f"{size.scored:,}", f"{size.rated:,}"] for size in benchmark.sample_sizes]
    caption = (
        f"About how many pairs give the accuracy of {short_names(benchmark)[benchmark.best.system]} a 95% interval of "
        "so many points either way. Those to rate include the present ones, and all that would not be scored."
    )
    grid = Grid(["Points either way", "Pairs to score", "Pairs to rate in all"], rows, (0, 1, 2), caption)
    return [Heading("How many pairs to rate"), grid] if rows else []


def _explanations(benchmark: Benchmark, narrow: bool, only_the_best: bool) -> Report:
    """What each row of the results is: a table, or lines if the report is narrow."""
    names, best = short_names(benchmark), (benchmark.best.system, benchmark.best.runner_up, benchmark.best_baseline)
    rows = [[names[name], text] for name, text in benchmark.explanations.items() if name in best or not only_the_best]
    if people := benchmark.people:
        how = f"Each rating against the label and the mean of its pair's other ratings, on {people.pairs:,} pairs."
        rows.append([people.result.system, f"One rater against the others. {how}"])
    if not narrow:
        return [Grid(["System", "What it is"], rows)]
    more = [Message("For the other names, ", Add(output="benchmark.html"))] if only_the_best else []
    return [*(f"{name}: {text}" for name, text in rows), *more]


def _with_interval(result: Result, name: str) -> str:
    return f"{percent(getattr(result, name))} ({_span(result, name)})"


def _with_short_interval(result: Result, name: str) -> str:
    interval, value = result.intervals[name], percent(getattr(result, name))
    dash = " to " if interval.low < 0 else "–"
    return f"{value} ({100 * interval.low:.0f}{dash}{100 * interval.high:.0f})" if name in _WITH_INTERVALS else value


def _with_half_interval(result: Result, name: str) -> str:
    interval, value = result.intervals[name], percent(getattr(result, name))
    return f"{value} ±{percent((interval.high - interval.low) / 2)}" if name in _WITH_INTERVALS else value


def _opening(benchmark: Benchmark) -> Report:
    """The verdict, after the key figures of the winner or the only system. A lucky system's would be too high."""
    if benchmark.best.runner_up and not benchmark.best.is_winner:
        return [_verdict(benchmark)]
    best, name = _result_of(benchmark, benchmark.best.system), short_names(benchmark)[benchmark.best.system]
    figures = (
        KeyFigure(
            f"{_TITLES[figure]} of {name}", f"{percent(getattr(best, figure))}%", f"95% interval {_span(best, figure)}"
        )
        for figure in ("accuracy", "f1", "macro_f1")
    )
    return [Headline(figures), _verdict(benchmark)]


def _verdict(benchmark: Benchmark) -> str:
    """Say whether a system has won, and how the systems stand to a constant answer and to people."""
    share = benchmark.paraphrases / benchmark.pairs
    constant = f"always saying {'yes' if share >= 0.5 else 'no'}"
    by_constant = max(benchmark.paraphrases, benchmark.pairs - benchmark.paraphrases) / benchmark.pairs
    sentences = [_standing(benchmark, constant)]
    if _result_of(benchmark, benchmark.best.system).accuracy > by_constant:
        sentences.append(f"{constant.capitalize()} would be right on {percent(by_constant)}%.")
    else:
        subject = "None is" if benchmark.best.runner_up else "That is no"
        sentences.append(f"{subject} better than {constant} ({percent(by_constant)}%).")
    if benchmark.people:
        rater = "simulated rater" if benchmark.people.are_simulated else "rater"
        sentences.append(f"One {rater} agrees with the others on {percent(benchmark.people.result.accuracy)}%.")
    return " ".join(sentences)


def _standing(benchmark: Benchmark, constant: str) -> str:
    """Name the winner, or else the systems that cannot be told apart, in the table's order."""
    best, names = benchmark.best, short_names(benchmark)
    right = f"right on {percent(_result_of(benchmark, best.system).accuracy)}% of the pairs"
    if best.runner_up is None or best.holm_p_value is None:
        return f"The system {names[best.system]} is {right}."
    corrected = " with Holm's correction" if _has_several_tests(benchmark) else ""
    if best.is_winner:
        second = f"{names[best.runner_up]} ({percent(_result_of(benchmark, best.runner_up).accuracy)}%)"
        return (
            f"The most accurate system is {names[best.system]}, which is {right}. "
            f"Its lead over {second} is unlikely to be chance ({p_phrase(best.holm_p_value)}{corrected})."
        )
    if best.rivals:
        *leaders, last = (shown for name, shown in names.items() if name in (best.system, *best.rivals))
        among = f"{', '.join(leaders)} and {last}"
        if len(leaders) >= _SYSTEMS_ON_A_SCREEN:
            among = f"{len(leaders) + 1} of the {len(names)} systems"
        reason = f"among {among}, the lead may be chance (p of {SIGNIFICANT} or more{corrected})"
    else:
        reason = f"any lead over {constant} may be chance"
    return f"No system is a clear winner: {reason}. Report the whole table, and call none the best."


def short_names(benchmark: Benchmark) -> dict[str, str]:
    """Each system's name for the tables. If there is only one encoder, its long name is left to the explanations."""
    sources = {result.system: _encoder_in(result.system) for result in benchmark.results}
    is_alone = len(set(filter(None, sources.values()))) == 1
    return {
        name: name.replace(f":{source}", "") if source and is_alone else _without_folders(name, name)
        for name, source in sources.items()
    }


def _without_folders(text: str, system: str) -> str:
    """The text with only the last part of the path of this system's encoder, if that is a full one."""
    source = _encoder_in(system)
    return text.replace(source, Path(source).name) if Path(source).is_absolute() else text


def _encoder_in(name: str) -> str:
    """The part of a system's name that names an encoder, if there is one."""
    kind, _, source = name.removesuffix(WITH_SILVER).partition(":")
    return source if kind in (ENCODER, f"{LEAN}+{ENCODER}", FINETUNED) else ""


def percent(share: float | None) -> str:
    """A share times 100, to one decimal."""
    return "–" if share is None else f"{100 * share:z.1f}"


def _span(result: Result, figure: str) -> str:
    """A figure's interval, times 100."""
    interval = result.intervals[figure]
    return f"{percent(interval.low)}{' to ' if interval.low < 0 else '–'}{percent(interval.high)}"


def p_text(p_value: float | None) -> str:
    """A p-value for a table. One that no resample reached is only known to be small."""
    if p_value is None:
        return ""
    return "<0.001" if p_value < 2 / RESAMPLES else f"{p_value:.3f}"


def p_phrase(p_value: float) -> str:
    """A p-value for a sentence."""
    return f"p = {p_text(p_value)}".replace("= <", "< ")


def _result_of(benchmark: Benchmark, system: str) -> Result:
    return next(result for result in benchmark.results if result.system == system)
