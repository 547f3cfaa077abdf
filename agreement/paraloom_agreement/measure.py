"""All the agreement figures of a set of ratings, with those of its panels and the pairs that divide raters most."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from paraloom_agreement.coefficients import as_votes
from paraloom_agreement.cohen import Cohen, cohen_kappas
from paraloom_agreement.estimates import VOTES, Categories, Estimate, Figures, Ratings, estimates_of, resampled
from paraloom_agreement.questions import Answers, QuestionAgreement, measure_question
from paraloom_agreement.raters import Rater, RaterRecords, RaterSums, diagnose, weakest_of
from paraloom_core import limits
from paraloom_core.errors import ParaloomError
from paraloom_core.grouping import connected_groups
from paraloom_core.policy import SAMPLE_NOTE
from paraloom_core.progress import Progress, silent
from paraloom_core.questions import Question
from paraloom_core.records import Pair
from paraloom_core.remedies import Message, OptionName
from paraloom_core.scale import DEFAULT_SCALE, ONLY_BINARY, RatingScale, looks_binary

_FEW_PAIRS = 30

_FEWEST_LISTED, _MOST_LISTED = 20, 200


@dataclass(frozen=True)
class Votes:
    """How many pairs got so many yes and no votes."""

    yes: int
    no: int
    pairs: int


@dataclass(frozen=True)
class Panel:
    panel: int
    raters: list[str]
    pairs: int
    graded: dict[str, Estimate]
    binary: dict[str, Estimate]


@dataclass(frozen=True)
class Divisive:
    id: str
    sentence1: str
    sentence2: str
    scores: dict[str, float]
    spread: float  # their standard deviation


@dataclass(frozen=True)
class Agreement:
    """What `agreement` reports. Its fields are the keys of the JSON result."""

    pairs: int
    ratings: int
    raters: int  # 0 if the file only counts votes
    graded: dict[str, Estimate]
    binary: dict[str, Estimate]
    cohen: list[Cohen]
    panels: list[Panel]
    by_rater: list[Rater]
    votes: list[Votes]
    scale: list[str]
    confusion: list[list[int]]  # how often another rater gave the column's score where one gave the row's
    opposed: int  # pairs that got both ends of the scale
    divisive: list[Divisive]
    yes_from: float | None
    seed: int
    notes: list[str]
    columns: str | None = None  # what was understood of a file
    span: str | None = None  # of a declared scale, as "0-5"
    weakest: str | None = None  # of three raters or more
    questions: list[QuestionAgreement] = field(default_factory=list)


def measure_agreement(
    pairs: Sequence[Pair],
    yes_from: float | None,
    seed: int,
    scale: RatingScale | Categories = DEFAULT_SCALE,
    records: RaterRecords | None = None,
    progress: Progress = silent,
    questions: Sequence[Question] = (),
    answers: Mapping[str, Answers] | None = None,
) -> Agreement:
    """Measure how far the raters of these pairs agree.

    Where pairs are marked as in or out of the sample, it is measured on that. `answers` are by the question's name.
    """
    measured = partial(_measured, yes_from=yes_from, seed=seed, scale=scale, records=records, progress=progress)
    sample = [pair for pair in pairs if pair.in_sample is not False]
    is_sampled = any(pair.in_sample is not None for pair in pairs)
    if is_sampled and not any(len(pair.scores) > 1 for pair in sample):
        raise ParaloomError(f"{SAMPLE_NOTE} None of that tenth has two ratings yet. Add more ratings.")
    part = measured(sample)
    part.questions.extend(measure_question(each, _answers_to(each, answers or {}, sample), seed) for each in questions)
    if not is_sampled:
        return part
    whole = measured(pairs)  # a tenth is too little to catch a careless rater by
    without = {rater.name: rater.without for rater in part.by_rater}
    return replace(
        part,
        by_rater=[
            replace(each, without=without.get(each.name, dict.fromkeys(each.without))) for each in whole.by_rater
        ],
        weakest=whole.weakest,
        opposed=whole.opposed,
        divisive=whole.divisive,
        notes=[f"{SAMPLE_NOTE} Each rater's own figures and the divisive pairs are from all ratings.", *part.notes],
    )


def _measured(
    pairs: Sequence[Pair],
    yes_from: float | None,
    seed: int,
    scale: RatingScale | Categories,
    records: RaterRecords | None,
    progress: Progress,
) -> Agreement:
    """Measure agreement on all these pairs."""
    pairs = [pair for pair in pairs if pair.scores]
    if not any(len(pair.scores) > 1 for pair in pairs):
        raise ParaloomError("No pair has two ratings yet, so there is no agreement to measure. Add more ratings.")
    given = (score for pair in pairs for score in pair.scores.values())
    categories = scale if isinstance(scale, Categories) else Categories.of_scale(scale, set(given))
    kinds = Figures(categories, 1 if scale is VOTES else yes_from)
    ratings = Ratings([pair.scores for pair in pairs], kinds.places)
    if len(ratings.names) > limits.RATERS:
        raise ParaloomError(
            f"There are over {limits.RATERS:,} raters. Check that the column of raters is the right one."
        )
    records = records or RaterRecords()
    records = replace(records, panels=records.panels or _separate_panels(pairs))
    sums = None if kinds.values is None else RaterSums(ratings, kinds.values)
    figures = resampled(
        lambda weights: kinds.every(ratings.patterns, ratings.times(weights)) | (sums.figures(weights) if sums else {}),
        ratings.size,
        seed,
        progress,
    )
    graded, binary = estimates_of(figures, "graded"), estimates_of(figures, "binary")
    notes = _notes(ratings, scale, graded, binary)
    if isinstance(scale, RatingScale) and (yes_from or 0) > 1 and looks_binary(pairs):
        notes.append(ONLY_BINARY)
    if scale is VOTES and yes_from is not None:
        notes.append(Message("The file has only votes, and no scores that ", OptionName("yes_from"), " could cut."))
    cohen: list[Cohen] = []
    if len(ratings.names) * len(categories.names) > limits.RATERS_COMPARED_IN_PAIRS * len(DEFAULT_SCALE.scores):
        notes.append("There are too many raters to compare in pairs, so Cohen's kappa is left out.")
    elif kinds.is_graded:
        cohen, by_resampling = cohen_kappas(ratings, kinds.values, kinds.first_yes, records.panels, seed)
        if not by_resampling:
            notes.append(
                "With so many raters or scores, the intervals of Cohen's kappa come from its large-sample formula."
            )
    opposed, divisive = _most_divisive(pairs, categories.values) if sums and categories.values else (0, [])
    by_rater = diagnose(ratings, pairs, records, figures if sums else {}, kinds.main) if kinds.is_graded else []
    return Agreement(
        pairs=ratings.size,
        ratings=len(ratings.item),
        raters=len(ratings.names) if kinds.is_graded else 0,
        graded=graded,
        binary=binary,
        cohen=cohen,
        panels=_measure_panels(pairs, records.panels, kinds, seed),
        by_rater=by_rater,
        votes=_votes(ratings, kinds.first_yes) if kinds.first_yes else [],
        scale=list(categories.names),
        confusion=(ratings.counts.T @ ratings.counts - np.diag(ratings.counts.sum(axis=0))).tolist(),
        opposed=opposed,
        divisive=divisive,
        yes_from=_plain(yes_from) if kinds.is_graded else None,
        seed=seed,
        notes=notes,
        span=_span(scale) if isinstance(scale, RatingScale) else None,
        weakest=weakest_of(by_rater),
    )


def _plain(number: float | None) -> float | None:
    """Make a whole number an int, so that JSON has 3 and not 3.0."""
    return int(number) if number is not None and number == int(number) else number


def _span(scale: RatingScale) -> str:
    return str(scale) if scale.lowest < 0 else f"{scale.lowest}-{scale.highest}"


def _answers_to(
    question: Question, answers: Mapping[str, Answers], pairs: Sequence[Pair]
) -> list[Mapping[str, Sequence[str]]]:
    """The answers to a question, for those of these pairs that have a rating."""
    by_id = answers.get(question.name, {})
    return [by_id[pair.id] for pair in pairs if pair.scores and pair.id and pair.id in by_id]


def _votes(ratings: Ratings, first_yes: int) -> list[Votes]:
    votes = as_votes(ratings.counts.astype(np.float64), first_yes)
    tally = Counter((int(yes), int(no)) for no, yes in votes.tolist())
    return [Votes(*key, tally[key]) for key in sorted(tally, key=lambda key: (-sum(key), -key[0]))]


def _notes(
    ratings: Ratings, scale: RatingScale | Categories, graded: dict[str, Estimate], binary: dict[str, Estimate]
) -> list[str]:
    notes = [
        f"Agreement on the {answers} is undefined: all {answers} are the same, so chance alone would explain it."
        for answers, estimates in (("scores", graded), ("votes", binary))
        if estimates and estimates["alpha_nominal"].value is None
    ]
    if not notes and any(each.value is None for each in graded.values()):
        notes.append("Some correlations are undefined: the pairs are too few, or the raters' scores do not vary.")
    if isinstance(scale, Categories) and scale is not VOTES:
        order = "in this order" if scale.values else "as having no order"
        notes.append(f"These are not 0-5 scores. The categories were taken {order}: {'; '.join(scale.names)}.")
    if single := int((ratings.counts.sum(axis=1) == 1).sum()):
        notes.append(f"Pairs with only one rating: {single:,}. They show no agreement.")
    if ratings.size - single < _FEW_PAIRS:
        notes.append(f"With fewer than {_FEW_PAIRS} pairs, the figures and their intervals are only a rough guide.")
    return notes


def _separate_panels(pairs: Sequence[Pair]) -> dict[str, int]:
    """Number the groups of raters that never share a pair, if there are several, and give each rater's number."""
    teams = {tuple(pair.scores) for pair in pairs if len(pair.scores) > 1}
    panels = sorted(map(sorted, connected_groups(teams)))
    return {name: number for number, names in enumerate(panels, 1) for name in names} if len(panels) > 1 else {}


def _measure_panels(pairs: Sequence[Pair], panel_of: Mapping[str, int], kinds: Figures, seed: int) -> list[Panel]:
    """Measure agreement within each panel."""
    items: defaultdict[int, defaultdict[int, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
    for index, pair in enumerate(pairs if panel_of else ()):
        for name in pair.scores.keys() & panel_of.keys():
            items[panel_of[name]][index][name] = pair.scores[name]

    def measured(panel: int) -> Panel:
        own = Ratings(list(items[panel].values()), kinds.places)
        figures = resampled(lambda weights: kinds.every(own.patterns, own.times(weights)), own.size, seed)
        return Panel(panel, own.names, own.size, estimates_of(figures, "graded"), estimates_of(figures, "binary"))

    return list(map(measured, sorted(items)))


def _most_divisive(pairs: Sequence[Pair], values: Sequence[float]) -> tuple[int, list[Divisive]]:
    """Count the pairs that got both ends of the scale, and list those and then the pairs of widest spread."""
    ends = {values[0], values[-1]}
    ranked = []
    for index, pair in enumerate(pairs):
        if len(given := set(pair.scores.values())) > 1:
            scores = pair.scores.values()
            variance = sum(score * score for score in scores) / len(scores) - (sum(scores) / len(scores)) ** 2
            ranked.append((ends <= given, round(math.sqrt(max(variance, 0)), 6), -index))
    opposed = sum(has_both_ends for has_both_ends, _, _ in ranked)
    count = min(max(opposed, _FEWEST_LISTED), _MOST_LISTED)
    listed = []
    for _, spread, index in heapq.nlargest(count, ranked):
        pair = pairs[-index]
        listed.append(
            Divisive(pair.id or f"line {pair.line}", pair.sentence1, pair.sentence2, dict(pair.scores), spread)
        )
    return opposed, listed
