"""The agreement figures as tables for people."""

from paraloom_agreement.measure import Agreement, Estimate
from paraloom_core.reports import Grid, Report

_NAMES = {
    "fleiss": "Fleiss' kappa",
    "alpha_nominal": "Krippendorff's alpha, nominal",
    "alpha_ordinal": "Krippendorff's alpha, ordinal",
    "alpha_interval": "Krippendorff's alpha, interval",
}
_BANDS = [(0.2, "slight"), (0.4, "fair"), (0.6, "moderate"), (0.8, "substantial")]


def band(kappa: float) -> str:
    """Landis and Koch's word for a kappa."""
    return "poor" if kappa < 0 else next((word for top, word in _BANDS if round(kappa, 2) <= top), "almost perfect")


def agreement_report(agreement: Agreement) -> Report:
    figures = [
        *(_row("0-5 scores", name, agreement.graded[name]) for name in ("fleiss", "alpha_ordinal", "alpha_interval")),
        _row("yes/no votes", "fleiss", agreement.binary["fleiss"]),
    ]
    cohen = [
        [
            f"{two.a} and {two.b}",
            f"{two.pairs:,}",
            *map(_figure, (two.kappa, two.linear, two.quadratic, two.binary)),
        ]
        for two in agreement.cohen
    ]
    votes = [[f"{row.yes} yes, {row.no} no", f"{row.pairs:,}"] for row in agreement.votes]
    return [
        f"{agreement.ratings:,} ratings of {agreement.pairs:,} pairs by {agreement.raters:,} raters. "
        f"A score of {agreement.yes_from} or more is a yes vote.",
        Grid(["On the", "Coefficient", "Value", "95% interval", "Reading"], figures, figures=(2,)),
        "Plain kappa counts 4 against 5 as fully as 0 against 5, so it is low on a six-point scale. "
        "Ordinal alpha and weighted kappa allow for near misses.",
        Grid(
            ["Cohen's kappa of", "Pairs", "Plain", "Linear", "Quadratic", "Yes/no"],
            cohen,
            figures=(1, 2, 3, 4, 5),
        ),
        Grid(["Votes", "Pairs"], votes, figures=(1,)),
        *agreement.notes,
    ]


def _row(scale: str, name: str, estimate: Estimate) -> list[str]:
    if estimate.value is None:
        return [scale, _NAMES[name], "undefined", "", ""]
    reading = band(estimate.value) if name == "fleiss" else ""
    return [
        scale,
        _NAMES[name],
        _figure(estimate.value),
        f"{estimate.low:.3f} to {estimate.high:.3f}",
        reading,
    ]


def _figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.4f}"
