"""The agreement figures in words, tables and plots."""

from collections import defaultdict
from statistics import median

from paraloom_agreement import plots
from paraloom_agreement.cohen import FEWEST_FOR_INTERVAL, KINDS, Cohen
from paraloom_agreement.estimates import RESAMPLES, Estimate
from paraloom_agreement.measure import Agreement, Panel
from paraloom_agreement.raters import FEWEST_TO_JUDGE, Rater
from paraloom_core.reports.parts import Grid, Heading, Headline, KeyFigure, Report

_KINDS = dict(zip(KINDS, ("Plain", "Linear", "Quadratic", "Yes/no"), strict=True))
_MAIN_FIGURES = {"alpha_ordinal": "Ordinal alpha", "fleiss": "Kappa, scores", "binary": "Kappa, votes"}
_MOST_SCORES_LISTED = 21
_SHORT_SCALE = 3  # points, on which nearly any answer is within one point of another
_ROWS_ON_SCREEN, _ROWS_ON_PAGE, _PAIRS_ON_SCREEN = 30, 500, 3

_NAMES = {
    "fleiss": "Fleiss' kappa",
    "alpha_nominal": "Krippendorff's alpha, nominal",
    "alpha_ordinal": "Krippendorff's alpha, ordinal",
    "alpha_interval": "Krippendorff's alpha, interval",
    "ac1": "Gwet's AC1",
    "icc": "ICC(2,1), one rater",
    "icc_k": "ICC(2,k), their mean",
    "against_rest": "A rater against the rest, mean r",
    "raw": "Raw agreement",
    "within_one": "Within one point",
}
_OF_TWO_CATEGORIES = ("fleiss", "alpha_nominal", "ac1", "raw")
_BANDS = [(0.2, "slight"), (0.4, "fair"), (0.6, "moderate"), (0.8, "substantial")]
_RELIABLE, _TENTATIVE = 0.8, 0.667  # Krippendorff's marks for alpha
_LOPSIDED_CHANCE = 0.62  # agreement by chance, once three votes in four are alike
_HIGH_KAPPA = 0.8  # needs no explaining


def agreement_report(agreement: Agreement, whole: bool = False) -> Report:
    """Build the short report for a terminal, or the whole one."""
    rows = _ROWS_ON_PAGE if whole else _ROWS_ON_SCREEN
    report: Report = [*_headline(agreement), *_what_was_measured(agreement), *_weak_raters(agreement, rows)]
    if agreement.columns:
        report.append(f"Read {agreement.columns}")
    report += [Heading("All coefficients"), _coefficient_table(agreement), *_why_kappa_is_low(agreement)]
    if agreement.questions:
        report += [Heading("Further questions"), *_question_tables(agreement, by_choice=whole)]
    if agreement.panels:
        report += [Heading("Panels"), _panels(agreement, rows)]
    if agreement.cohen:
        report += [Heading("Two raters at a time"), *_rater_pairs(agreement, rows, whole)]
    if agreement.by_rater:
        report += [Heading("Raters"), *_raters(agreement, rows, whole)]
    if whole and agreement.by_rater:
        report += [Heading("Scores"), plots.score_bars(agreement), plots.confusion_map(agreement)]
        report += [_confusion(agreement)] if len(agreement.scale) <= _MOST_SCORES_LISTED else []
    if agreement.votes:
        report += [Heading("Votes"), vote_table(agreement)]
    if agreement.divisive:
        report += [Heading("Pairs that divide people most"), *_divisive(agreement, None if whole else _PAIRS_ON_SCREEN)]
    return report


def _weak_raters(agreement: Agreement, most: int) -> list[str]:
    """Name the weakest rater, and any who look constant or random."""
    doubted = [rater for rater in agreement.by_rater if rater.warning][:most]
    lines = [f"Before you quote anything, look at the work of {rater.name}, who {rater.warning}." for rater in doubted]
    weakest = next((rater for rater in agreement.by_rater if rater.name == agreement.weakest), None)
    if weakest is None:
        return lines
    line = f"The weakest rater is {weakest.name}"
    others = [r for rater in agreement.by_rater if rater is not weakest and (r := rater.against_rest.value) is not None]
    if weakest.against_rest.value is not None and others:
        line += f", whose r with the rest is {figure(weakest.against_rest.value, 2)}"
        line += f" (the others' median is {figure(median(others), 2)})"
    name, title = ("alpha_ordinal", "ordinal alpha") if _is_graded(agreement) else ("fleiss", "Fleiss' kappa")
    line += f". Without them, {title} would be {figure(weakest.without[name], 2)}."
    if weakest.ratings < FEWEST_TO_JUDGE:
        line += f" That rests on only {weakest.ratings} ratings."
    return [line, *lines]


def _why_kappa_is_low(agreement: Agreement) -> list[str]:
    graded = agreement.graded
    if not (agreement.span and _is_graded(agreement)) or graded["fleiss"].value is None:
        return []
    lowest, *_, second, highest = agreement.scale
    return [
        f"Plain kappa on the scores is {graded['fleiss'].value:z.2f}. It counts {second} against {highest} as fully "
        f"wrong as {lowest} against {highest}, so it can be low even when raters are close. Ordinal alpha and weighted "
        "kappa credit close scores. Give plain kappa to compare with papers that use it, and always name the "
        "coefficient: they are not comparable."
    ]


def _confusion(agreement: Agreement) -> Grid:
    rows = [[name, *(f"{n:,}" for n in row)] for name, row in zip(agreement.scale, agreement.confusion, strict=True)]
    caption = "Confusion matrix: how often two ratings of one pair met, counted in both orders."
    return Grid(["Score", *agreement.scale], rows, tuple(range(1, len(rows) + 1)), caption)


def _is_shown(agreement: Agreement, name: str) -> bool:
    """Whether a coefficient adds anything. With two categories, weights and votes change nothing."""
    return len(agreement.scale) > 2 or name in ("kappa", "fleiss")


def _main_figures(measured: Agreement | Panel) -> dict[str, Estimate]:
    """Those of `_MAIN_FIGURES` that the scale has."""
    graded, binary = measured.graded, measured.binary
    found = {
        "fleiss": graded.get("fleiss"),
        "binary": binary.get("fleiss"),
        "alpha_ordinal": graded.get("alpha_ordinal"),
    }
    return {name: estimate for name, estimate in found.items() if estimate}


def _panels(agreement: Agreement, most: int) -> Grid:
    names = [name for name in _main_figures(agreement) if _is_shown(agreement, name)]
    rows = [
        [
            *(f"{count:,}" for count in (panel.panel, len(panel.raters), panel.pairs)),
            *(with_interval(_main_figures(panel)[name]) for name in names),
        ]
        for panel in agreement.panels[:most]
    ]
    header = ["Panel", "Raters", "Pairs", *(_MAIN_FIGURES[name] for name in names)]
    return Grid(header, rows, tuple(range(len(header))), "Fleiss' kappa and Krippendorff's alpha in each panel.")


def _rater_pairs(agreement: Agreement, most: int, whole: bool) -> Report:
    kinds = [kind for kind in KINDS if any(getattr(cohen, kind) is not None for cohen in agreement.cohen)]
    kinds = [kind for kind in kinds if _is_shown(agreement, kind)] or ["kappa"]
    busiest = sorted(agreement.cohen, key=lambda cohen: -cohen.pairs)[:most]
    rows = [
        [
            f"{cohen.a} and {cohen.b}" + (f" (panel {cohen.panel})" if cohen.panel else ""),
            f"{cohen.pairs:,}",
            *(with_interval(_estimate(cohen, kind)) if whole else figure(getattr(cohen, kind)) for kind in kinds),
            "" if cohen.kappa is None else band(cohen.kappa),
        ]
        for cohen in sorted(busiest, key=lambda cohen: (cohen.panel is None, cohen.panel, cohen.a, cohen.b))
    ]
    caption = "Cohen's kappa on the pairs that both rated."
    if whole:
        caption += f" The 95% intervals need {FEWEST_FOR_INTERVAL} pairs."
    if len(agreement.cohen) > most:
        caption += f" These are the {most} of {len(agreement.cohen):,} that share most pairs."
    header = ["Raters", "Pairs", *map(_KINDS.__getitem__, kinds)]
    figures = tuple(range(1, len(header)))
    if lopsided_votes(agreement):
        rows = [row[:-1] for row in rows]
    else:
        header.append("Band of plain")
    maps = {"kappa": "Plain Cohen's kappa", "quadratic": "Quadratic Cohen's kappa"}
    return [
        *(plots.kappa_map(agreement, kind, name) for kind, name in maps.items() if whole and kind in kinds),
        Grid(header, rows, figures, caption),
    ]


def _raters(agreement: Agreement, most: int, whole: bool) -> Report:
    doubted = [rater for rater in agreement.by_rater if rater.warning]
    first = sorted(agreement.by_rater, key=lambda rater: (rater.name != agreement.weakest, not rater.warning))[:most]
    shown = sorted(first, key=lambda rater: (not rater.warning, rater.name))
    marked = tuple(row for row, rater in enumerate(shown) if rater.name == agreement.weakest)
    cell = with_interval if whole else lambda estimate: figure(estimate.value, 2)
    exactly = len(agreement.scale) <= _SHORT_SCALE or "within_one" not in agreement.graded
    columns = {
        "Rater": [rater.name for rater in shown],
        "Ratings": [f"{rater.ratings:,}" for rater in shown],
        **{
            title: [cell(getattr(rater, name)) for rater in shown]
            for title, name in (("Bias", "bias"), ("Spread", "spread"), ("r with the rest", "against_rest"))
            if "icc" in agreement.graded
        },
        "Seconds": ["" if rater.seconds is None else f"{rater.seconds:g}" for rater in shown],
        "With self": [_with_self(rater, exactly) for rater in shown],
    }
    columns = {title: cells for title, cells in columns.items() if any(cells)}
    caption = "Each rater. Bias is their score less the mean of the rest, and spread their standard deviation."
    if "Seconds" in columns:
        caption += " Seconds: the median for a pair."
    if "With self" in columns:
        caption += f" With self: second answers to a pair {'equal to' if exactly else 'within one point of'} the first."
    if agreement.raters > most:
        caption += f" These are {most} of {agreement.raters:,}."
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    report: Report = [Grid(list(columns), rows, tuple(range(1, len(columns))), caption, marked)]
    if agreement.raters > 2:
        names = [name for name in shown[0].without if _is_shown(agreement, name)]
        rows = [[rater.name, *(figure(rater.without[name]) for name in names)] for rater in shown]
        header = ["Left out", *(_MAIN_FIGURES[name] for name in names)]
        report.append(Grid(header, rows, (1, 2, 3), "Agreement with one rater left out. Kappa is Fleiss'.", marked))
    if not doubted and "icc" in agreement.graded:
        report.append(f"No rater with {FEWEST_TO_JUDGE} or more ratings stands out as constant or random.")
    return report


def _with_self(rater: Rater, exactly: bool) -> str:
    own = rater.self_agreement
    return f"{own.exact if exactly else own.within_one:.0%} of {own.pairs:,}" if own else ""


def _divisive(agreement: Agreement, most: int | None) -> Report:
    rows = [
        [pair.id, _who_gave_what(pair.scores), pair.sentence1, pair.sentence2] for pair in agreement.divisive[:most]
    ]
    width = 4 if rows[0][2] else 2
    return [
        f"Pairs that were given both {agreement.scale[0]} and {agreement.scale[-1]}: {agreement.opposed or 'none'}.",
        Grid(
            ["Pair", "Who gave which score", "First sentence", "Second sentence"][:width], [row[:width] for row in rows]
        ),
    ]


def _who_gave_what(scores: dict[str, float]) -> str:
    raters = defaultdict(list)
    for name, score in sorted(scores.items()):
        raters[score].append(name)
    return " ".join(f"Gave {score:g}: {', '.join(raters[score])}." for score in sorted(raters))


def _estimate(cohen: Cohen, kind: str) -> Estimate:
    return Estimate(getattr(cohen, kind), *cohen.intervals.get(kind, (None, None)))


def band(kappa: float) -> str:
    """Landis and Koch's word for a kappa."""
    return "poor" if kappa < 0 else next((word for top, word in _BANDS if round(kappa, 2) <= top), "almost perfect")


def _is_graded(agreement: Agreement) -> bool:
    """Whether the scale has over two ordered scores. With two, their coefficients repeat those on the votes."""
    return "alpha_ordinal" in agreement.graded and len(agreement.scale) > 2


def _headline(agreement: Agreement) -> Report:
    """The figures to quote, and what they mean."""
    plain = agreement.binary or agreement.graded
    on = "yes/no labels" if agreement.binary else "categories"
    alpha, kappa = plain["alpha_nominal"], plain["fleiss"]
    quoted = {f"Fleiss' kappa for the {on}": kappa, "Krippendorff's nominal alpha": alpha}
    if _is_graded(agreement):
        alpha = agreement.graded["alpha_ordinal"]
        quoted = {"Krippendorff's ordinal alpha for the graded scores": alpha}
        quoted |= {f"Fleiss' kappa for the {on}": kappa} if agreement.binary else {}
    figures = [KeyFigure(name, figure(each.value, 2), _interval(each, "z.2f")) for name, each in quoted.items()]
    same = "Two raters cast the same vote" if agreement.binary else "Two raters give the same rating"
    figures.append(KeyFigure(same, f"{plain['raw'].value:.0%}", _interval(plain["raw"], ".0%")))
    named = [f"{name}, {with_interval(each)}" for name, each in quoted.items() if each.value is not None]
    if alpha.value is None:
        return [Headline(figures)]
    beside = f"Add the raw agreement{' on the votes' if agreement.binary else ''}, {plain['raw'].value:.0%}."
    lopsided = lopsided_votes(agreement)
    meaning = "1 is full agreement, and 0 no more than chance."
    meaning += f" By Krippendorff's marks these ratings {_verdict(alpha.value)}."
    if kappa.value is not None and not lopsided and (agreement.binary or not _is_graded(agreement)):
        meaning += f" Landis and Koch call such a kappa {band(kappa.value)}."
    return [Headline(figures), f"{meaning} In a paper, quote {', and '.join(named)}. {beside}", *lopsided]


def lopsided_votes(agreement: Agreement) -> list[str]:
    """Explain a kappa that is low beside the raw agreement because most votes are alike. Otherwise nothing."""
    plain = agreement.binary or agreement.graded
    kappa, raw, ac1 = plain["fleiss"].value, plain["raw"].value, plain["ac1"]
    if kappa is None or raw is None or kappa >= _HIGH_KAPPA:
        return []
    chance = (raw - kappa) / (1 - kappa)
    if chance < _LOPSIDED_CHANCE:
        return []
    most = "Most ratings are the same"
    if agreement.binary:
        yes = sum(each.pairs * each.yes / (each.yes + each.no) for each in agreement.votes) / agreement.pairs
        most = f"{max(yes, 1 - yes):.0%} of the votes are {'yes' if yes > 1 - yes else 'no'}"
    return [
        f"{most}, so two raters would agree {chance:.0%} of the time by chance alone. They agree {raw:.0%} of the "
        f"time, and Fleiss' kappa, {figure(kappa, 2)}, counts only what is beyond chance. It thus says how well they "
        "agree on the rare cases, and a few disputes lower it a lot, as they do alpha. It cannot be compared with the "
        f"kappa of a balanced corpus. Gwet's AC1, which allows for lopsided votes, is {with_interval(ac1)}."
    ]


def _verdict(alpha: float) -> str:
    if round(alpha, 2) >= _RELIABLE:
        return f"are reliable (alpha of {_RELIABLE:.2f} or more)"
    if alpha >= _TENTATIVE:
        return f"allow tentative conclusions (alpha from {_TENTATIVE} to {_RELIABLE:.2f})"
    return f"are not reliable (alpha under {_TENTATIVE})"


def agreement_summary(agreement: Agreement) -> Report:
    """Build the part of the report that names no rater, and so may be published."""
    table = _coefficient_table(agreement)
    return [*_what_was_measured(agreement), table, *lopsided_votes(agreement), *_question_tables(agreement)]


def _what_was_measured(agreement: Agreement) -> list[str]:
    raters = f" by {agreement.raters:,} raters" if agreement.raters else ""
    cut = ""
    if agreement.yes_from is not None:
        or_more = "" if f"{agreement.yes_from:g}" == agreement.scale[-1] else " or more"
        cut = f" A score of {agreement.yes_from:g}{or_more} is a yes vote."
    return [f"{agreement.ratings:,} ratings of {agreement.pairs:,} pairs{raters}.{cut}", *agreement.notes]


def _coefficient_table(agreement: Agreement) -> Grid:
    rows = []
    if _is_graded(agreement) or not agreement.binary:
        scores = f"{agreement.span} scores" if agreement.span else "categories"
        rows += [_row(scores, name, agreement.graded[name]) for name in _NAMES if name in agreement.graded]
    rows += [_row("yes/no votes", name, agreement.binary[name]) for name in _OF_TWO_CATEGORIES if agreement.binary]
    caption = f"Agreement. The intervals are from {RESAMPLES:,} resamples of the pairs, seed {agreement.seed}."
    if lopsided_votes(agreement):  # the bands would mislead
        return Grid(["Coefficient", "On the", "Value", "95% interval"], [row[:-1] for row in rows], (2, 3), caption)
    caption += " The bands are Landis and Koch's."
    return Grid(["Coefficient", "On the", "Value", "95% interval", "Band"], rows, (2, 3), caption)


def _question_tables(agreement: Agreement, by_choice: bool = False) -> Report:
    if not (questions := agreement.questions):
        return []
    rows = [
        [each.text, f"{each.answers:,}", f"{each.pairs:,}", *map(with_interval, (each.alpha, each.fleiss, each.raw))]
        for each in questions
    ]
    caption = "Agreement on the further questions, over the pairs with two answers or more. Alpha is Krippendorff's, "
    has_multiple = any(question.multiple for question in questions)
    caption += "with Jaccard's distance between sets of choices." if has_multiple else "nominal."
    header = ["Question", "Answers", "Pairs", "Alpha", "Fleiss' kappa", "Raw agreement"]
    tables: Report = [Grid(header, rows, (1, 2, 3, 4, 5), caption)]
    for question in questions if by_choice else ():
        rows = [[each.choice, f"{each.times:,}", with_interval(each.alpha)] for each in question.choices]
        tables.append(Grid(["Choice", "Times", "Alpha"], rows, (1, 2), f"{question.text} Each choice by itself."))
    return tables


def vote_table(agreement: Agreement) -> Grid:
    rows = [[str(v.yes), str(v.no), f"{v.pairs:,}", f"{v.pairs / agreement.pairs:.1%}"] for v in agreement.votes]
    return Grid(["Yes", "No", "Pairs", "Share"], rows, (0, 1, 2, 3), "Pairs by their yes and no votes.")


def with_interval(estimate: Estimate) -> str:
    interval = "" if estimate.low is None else f" ({figure(estimate.low, 2)} to {figure(estimate.high, 2)})"
    return figure(estimate.value, 2) + interval


def figure(value: float | None, places: int = 4) -> str:
    return "undefined" if value is None else f"{value:z.{places}f}"


def _interval(estimate: Estimate, spec: str) -> str:
    return "" if estimate.low is None else f"95% interval {estimate.low:{spec}} to {estimate.high:{spec}}"


def _row(scale: str, name: str, estimate: Estimate) -> list[str]:
    if estimate.value is None:
        return [_NAMES[name], scale, "undefined", "", ""]
    interval = "" if estimate.low is None else f"{estimate.low:.3f} to {estimate.high:.3f}"
    return [_NAMES[name], scale, f"{estimate.value:.4f}", interval, band(estimate.value) if name == "fleiss" else ""]
