"""Figures with bootstrap intervals, for systems and for people.

The pairs of a story are not independent, so a story is resampled whole.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

from paraloom_identify.evaluation.fitting import Outputs
from paraloom_identify.evaluation.labelled_corpus import Corpus
from paraloom_identify.evaluation.significance import (
    RESAMPLES,
    Difference,
    Differences,
    differences_of,
    random_integers,
)
from paraloom_identify.evaluation.small_samples import fisher_bounds, needs_wider_intervals, wilson_bounds
from paraloom_identify.text.dataset import DEBATABLE, Dataset, enough_stories
from paraloom_identify.text.sentence_pairs import Ints, Mask, Matrix, ratio

FIGURES = ("accuracy", "precision", "recall", "f1")
OF_BOTH_LABELS = ("macro_f1", "mcc")  # a system gains nothing in these by always giving the commoner label
CORRELATIONS = ("pearson", "spearman")

_PERCENTILES = [2.5, 97.5]  # of a 95% interval
_JEFFREYS_PRIOR = 0.5  # added to each cell of the confusion matrix
_CORRELATION_TERMS = 6
_LEAST_VARIANCE = 1e-12  # less is a constant, but for rounding
_GRADED = 4  # among the columns of `_terms_of`


@dataclass(frozen=True)
class Interval:
    low: float
    high: float


@dataclass(frozen=True)
class Result:
    """One system's figures. Precision, recall and F1 are those of the paraphrase class."""

    system: str
    accuracy: float
    precision: float
    recall: float
    f1: float
    macro_f1: float  # the mean of both classes' F1
    mcc: float  # Matthews' correlation; 0 for a system that always gives one label
    pearson: float | None  # None without graded labels, or if they or the answers are all the same
    spearman: float | None
    intervals: dict[str, Interval]  # 95%, for each of the figures above
    p_value: float | None  # of the difference in accuracy from the best baseline
    holm_p_value: float | None  # the same, corrected for the tests of every two systems


def results_of(
    outputs: Mapping[str, Outputs], dataset: Dataset, tested: Ints, tests: Mapping[str, Difference], seed: int
) -> list[Result]:
    """Each system's figures on the tested pairs. `tests` are those against the baseline."""
    members = _story_members(dataset.stories[tested])
    labels, scores = dataset.labels[tested], dataset.scores[tested]
    sums = [members @ _terms_of(each.yes[tested], each.similarity[tested], labels, scores) for each in outputs.values()]
    return _results_from(np.stack(sums, axis=1), list(outputs), tests, seed)


def _results_from(sums: Matrix, systems: Sequence[str], tests: Mapping[str, Difference], seed: int) -> list[Result]:
    """Each system's result, from sums of `_terms_of` whose axes are story, system and term."""
    totals = sums.sum(axis=0)
    observed = _figures(totals)
    resampled = _bootstrap(sums, seed)
    results = []
    for index, name in enumerate(systems):
        values: dict[str, Any] = dict.fromkeys(FIGURES + OF_BOTH_LABELS + CORRELATIONS)
        intervals = {}
        for figure, by_system in observed.items():
            if np.isfinite(by_system[index]):
                values[figure] = float(by_system[index])
                bounds = np.nanpercentile(resampled[figure][:, index], _PERCENTILES)
                intervals[figure] = Interval(*bounds.round(6).tolist())
        intervals = _widened(intervals, values, totals[index], seed)
        p_value, holm_p_value = tests.get(name, (None, None))
        results.append(Result(name, **values, intervals=intervals, p_value=p_value, holm_p_value=holm_p_value))
    return results


def compared(correct: Mapping[str, Mask], stories: Ints, seed: int) -> Differences:
    """Test the differences in accuracy between systems, given the pairs that each gets right."""
    by_story = _story_members(stories) @ np.column_stack(list(correct.values())).astype(np.float64)
    return differences_of(by_story, list(correct), seed)


def p_value_between(first: Mask, second: Mask, stories: Ints, seed: int) -> float:
    """Test the difference in accuracy between two systems that were chosen beforehand."""
    return compared({"first": first, "second": second}, stories, seed)["first", "second"].p_value


def _story_members(stories: Ints) -> Any:
    """Which pairs each story has: sparse, with a row for each story and a column for each pair."""
    rows = np.unique(enough_stories(stories), return_inverse=True)[1]
    return sparse.csr_matrix((np.ones(len(rows)), (rows, np.arange(len(rows)))))


def _bootstrap(sums: Matrix, seed: int) -> dict[str, Matrix]:
    """Each figure, with a row for each resample of the stories and a column for each system."""
    stories = len(sums)
    totals = []
    for resamples in random_integers(stories, stories, seed):
        times_sampled = np.array([np.bincount(resample, minlength=stories) for resample in resamples], np.float64)
        totals.append(times_sampled @ sums.reshape(stories, -1))
    return _figures(np.concatenate(totals).reshape(RESAMPLES, *sums.shape[1:]))


def _widened(
    intervals: dict[str, Interval], values: Mapping[str, float], totals: Matrix, seed: int
) -> dict[str, Interval]:
    """Widen each interval to cover the one that a formula gives, where the bootstrap has too little to go on."""
    confusion = totals[:_GRADED].round().astype(int).tolist()
    if not needs_wider_intervals(sum(confusion), values["accuracy"]):
        return intervals
    bounds = wilson_bounds(*confusion)
    # These two have no such formula, so they take Jeffreys' interval, from the Dirichlet posterior of the four cells.
    cells = np.random.default_rng(seed).dirichlet(totals[:_GRADED] + _JEFFREYS_PRIOR, RESAMPLES)
    sampled = _figures(cells)
    bounds |= {figure: tuple(np.percentile(sampled[figure], _PERCENTILES)) for figure in OF_BOTH_LABELS}
    widened = {}
    for figure, interval in intervals.items():
        low, high = bounds.get(figure) or fisher_bounds(values[figure], round(totals[_GRADED]))
        low, high = float(min(interval.low, low)), float(max(interval.high, high))
        widened[figure] = Interval(round(low, 6), round(high, 6))
    return widened


def _terms_of(yes: Mask, similarity: Matrix, labels: Ints, scores: Matrix) -> Matrix:
    """The terms whose sums give every figure, with a row for each pair.

    They are the four cells of the confusion matrix, and then six for each correlation if there are graded labels.
    """
    terms: list[Any] = [yes & (labels == 1), yes & (labels == 0), ~yes & (labels == 1), ~yes & (labels == 0)]
    if not np.isnan(scores).all():
        graded = ~np.isnan(scores + similarity)
        for transform in (np.asarray, rankdata):
            x, y = np.zeros((2, len(scores)))
            x[graded] = _centred(transform(similarity[graded]))
            y[graded] = _centred(transform(scores[graded]))
            terms += [graded, x, y, x * y, x * x, y * y]
    return np.column_stack(terms).astype(np.float64)


def _centred(values: Matrix) -> Matrix:
    return values - np.median(values) if len(values) else values


def _figures(sums: Matrix) -> dict[str, Matrix]:
    """Every figure, from sums of `_terms_of` along the last axis."""
    tp, fp, fn, tn, *moments = np.moveaxis(sums, -1, 0)
    figures = {
        "accuracy": ratio(tp + tn, tp + fp + fn + tn),
        "precision": ratio(tp, tp + fp),
        "recall": ratio(tp, tp + fn),
        "f1": ratio(2 * tp, 2 * tp + fp + fn),
        "macro_f1": ratio(tp, 2 * tp + fp + fn) + ratio(tn, 2 * tn + fp + fn),
        "mcc": ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
    }
    if moments:
        figures["pearson"] = _correlation(*moments[:_CORRELATION_TERMS])
        figures["spearman"] = _correlation(*moments[_CORRELATION_TERMS:])
    return figures


def _correlation(n: Matrix, x: Matrix, y: Matrix, xy: Matrix, xx: Matrix, yy: Matrix) -> Matrix:
    """Pearson's r from the count and the sums of x, y and their products. NaN if either is constant."""
    variances = (n * xx - x * x) * (n * yy - y * y)
    correlation: Matrix = (n * xy - x * y) / np.sqrt(np.where(variances > _LEAST_VARIANCE, variances, np.nan))
    return correlation.clip(-1, 1).round(9)


@dataclass(frozen=True)
class People:
    """How well one rater does against the others, in the figures that the systems get."""

    pairs: int  # the tested ones with two ratings or more
    are_simulated: bool  # some of them, at least
    result: Result


def people_of(corpus: Corpus, dataset: Dataset, tested: Ints, seed: int) -> People | None:
    """Score each rating against the label and the mean of its pair's other ratings. None if there are no others.

    The corpus's own label has no say, not even in choosing the pairs: the held-out rater helped to make it.
    """
    policy, pairs = corpus.policy, corpus.all_pairs
    rated = [index for index in tested.tolist() if len(pairs[index].ratings) > 1]
    rows = []
    for position, index in enumerate(rated):
        ratings = pairs[index].ratings
        count, total, votes = len(ratings), sum(ratings), sum(map(policy.is_yes, ratings))
        for rating in ratings:
            said_yes = policy.is_yes(rating)
            other_yes_votes = votes - said_yes
            label = policy.label_of_votes(other_yes_votes, count - 1 - other_yes_votes)
            mean = (total - rating) / (count - 1)
            rows.append((position, 1 / count, said_yes, rating, DEBATABLE if label is None else label, mean))
    if not rows:
        return None
    positions, weights, yes, given, labels, means = map(np.array, zip(*rows, strict=True))
    if (labels == DEBATABLE).all():
        return None
    by_pair = sparse.csr_matrix((weights, (positions, np.arange(len(rows)))))  # each pair counts once
    sums = _story_members(dataset.stories[rated]) @ (by_pair @ _terms_of(yes, given, labels, means))
    (result,) = _results_from(sums[:, None], ["simulated raters" if corpus.is_simulated else "people"], {}, seed)
    return People(len(rated), corpus.is_simulated, result)
