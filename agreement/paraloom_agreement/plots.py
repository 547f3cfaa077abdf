"""The plots of the agreement report."""

from collections.abc import Sequence
from functools import partial
from math import ceil
from os.path import commonprefix
from typing import Any

import numpy as np

from paraloom_agreement.coefficients import Numbers, ratio
from paraloom_agreement.measure import Agreement
from paraloom_agreement.raters import Rater
from paraloom_core.reports.parts import Plot

_MOST_RATERS = 30
_MOST_CELLS_LABELLED = 12  # a side
_LABEL_CHARACTERS = 16


def kappa_map(agreement: Agreement, kind: str, name: str) -> Plot:
    raters, which = _shown(agreement.by_rater)
    index = {rater.name: at for at, rater in enumerate(raters)}
    kappas = np.full((len(index), len(index)), np.nan)
    for cohen in agreement.cohen:
        if cohen.a in index and cohen.b in index and (value := getattr(cohen, kind)) is not None:
            kappas[index[cohen.a], index[cohen.b]] = kappas[index[cohen.b], index[cohen.a]] = value
    draw = partial(_heat_map, cells=kappas, names=list(index), text="{:z.2f}", legend=name, lowest=-1)
    return Plot(
        f"{name} of each pair of raters{which}. Red is below zero, and grey has no value.", draw, _inches(len(index))
    )


def confusion_map(agreement: Agreement) -> Plot:
    counts = np.array(agreement.confusion, np.float64)

    def draw(axes: Any) -> None:
        _heat_map(axes, ratio(counts, counts.sum(axis=1, keepdims=True)), agreement.scale, "{:.0%}", "Share of the row")
        axes.set(xlabel="Another rater gave the same pair", ylabel="One rater gave")

    return Plot("Confusion matrix: what the others gave, for each score.", draw, _inches(len(counts)))


def score_bars(agreement: Agreement) -> Plot:
    raters, which = _shown(agreement.by_rater)
    everyone = np.sum([rater.scores for rater in agreement.by_rater], axis=0)
    counts = np.array([everyone, *(rater.scores for rater in raters)])
    shares = 100 * counts / counts.sum(axis=1, keepdims=True)

    def draw(axes: Any) -> None:
        from matplotlib import colormaps

        colours = colormaps["viridis"](np.linspace(0, 1, len(agreement.scale)))
        rows, starts = range(len(shares)), shares.cumsum(axis=1) - shares
        for score, name in enumerate(short_names(agreement.scale)):
            axes.barh(rows, shares[:, score], left=starts[:, score], color=colours[score], label=name)
        axes.set_yticks(rows, ["Everyone", *short_names([rater.name for rater in raters])])
        axes.set(xlim=(0, 100), ylim=(len(shares) - 0.5, -0.5), xlabel="Percent of ratings")
        if len(agreement.scale) <= _MOST_CELLS_LABELLED:
            across = 6 if max(map(len, agreement.scale)) < 3 else 2
            axes.figure.legend(loc="outside upper right", ncols=across, frameon=False, handlelength=1, columnspacing=1)

    return Plot(f"The scores that each rater gave{which}.", draw, (5.6, max(3, 1.4 + 0.24 * len(shares))))


def _shown(raters: list[Rater]) -> tuple[list[Rater], str]:
    """The raters that fit in a plot, and words for its caption if that is not all of them."""
    chosen = sorted(raters, key=lambda rater: (rater.warning is None, -rater.ratings))[:_MOST_RATERS]
    which = (
        f" ({_MOST_RATERS} of them: any that are pointed out, then the busiest)" if len(chosen) < len(raters) else ""
    )
    return sorted(chosen, key=lambda rater: (rater.panel or 0, rater.name)), which


def _heat_map(axes: Any, cells: Numbers, names: Sequence[str], text: str, legend: str, lowest: int = 0) -> None:
    """Draw a square of cells, blue above zero and red below. An empty one is grey, so as not to pass for zero."""
    size, labels = len(cells), short_names(names)
    axes.set_facecolor("0.8")
    colours = "RdBu" if lowest else "Blues"
    mesh = axes.pcolormesh(range(size), range(size), cells, cmap=colours, vmin=lowest, vmax=1)
    axes.figure.colorbar(mesh, label=legend, shrink=0.8)
    slanted = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if max(map(len, labels)) > 3 else {}
    step = ceil(size / _MOST_RATERS)
    axes.set_xticks(range(size)[::step], labels[::step], **slanted)
    axes.set_yticks(range(size)[::step], labels[::step])
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labelsize=11 if size <= _MOST_CELLS_LABELLED else 8)
    if size > _MOST_CELLS_LABELLED:
        for row, column in np.argwhere(cells < 0):  # pale red is hard to tell from white
            axes.text(column, row, "−", ha="center", va="center", size=8)
        return
    for row, column in np.argwhere(np.isfinite(cells)):
        value = cells[row, column]
        style = {"size": min(11, 70 // size), "color": "w" if abs(value) > 0.6 else "k"}
        axes.text(
            column, row, text.format(value).replace("-", "−").replace("0.", "."), ha="center", va="center", **style
        )


def _inches(side: int) -> tuple[float, float]:
    return (5.6, 4.4) if side <= _MOST_CELLS_LABELLED else (6.4, 5.6)


def short_names(names: Sequence[str]) -> list[str]:
    """Shorten names for an axis. One that starts like another also shows where the two begin to differ."""
    short = []
    for name in names:
        shared = max((len(commonprefix([name, other])) for other in names if other != name), default=0)  # noqa: RUF071
        if len(name) <= _LABEL_CHARACTERS:
            short.append(name)
        elif shared < _LABEL_CHARACTERS - 1:
            short.append(name[: _LABEL_CHARACTERS - 1] + "…")
        else:
            start = min(shared - 3, len(name) - 10)
            short.append(f"{name[:5]}…{name[start : start + 10]}" + ("…" if start + 10 < len(name) else ""))
    return [f"{label} ({at + 1})" if short.count(label) > 1 else label for at, label in enumerate(short)]
