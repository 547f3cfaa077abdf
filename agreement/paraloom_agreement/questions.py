"""Agreement on the further questions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from paraloom_agreement import coefficients
from paraloom_agreement.coefficients import Numbers
from paraloom_agreement.estimates import UNDEFINED, Estimate, Ratings, estimate, resampled
from paraloom_core.questions import Question

Answers = Mapping[str, Mapping[str, Sequence[str]]]
"""To one question: the choices, by the pair's id and the rater's name."""


@dataclass(frozen=True)
class ChoiceAgreement:
    choice: str
    times: int
    alpha: Estimate  # on whether it was chosen


@dataclass(frozen=True)
class QuestionAgreement:
    name: str
    text: str
    multiple: bool
    pairs: int  # with two answers or more
    answers: int
    alpha: Estimate
    fleiss: Estimate  # this and the next count only equal answers as agreement
    raw: Estimate
    choices: list[ChoiceAgreement]


def measure_question(
    question: Question, answers: Sequence[Mapping[str, Sequence[str]]], seed: int
) -> QuestionAgreement:
    """Measure agreement on a question, given each pair's answers by rater.

    Each set of choices is a category. Jaccard's distance between single choices gives nominal alpha.
    """
    given = [frozenset(chosen) for item in answers for chosen in item.values()]
    pairs = sum(len(item) > 1 for item in answers)
    figures = _figures(question, answers, sorted(set(given), key=sorted), seed) if pairs else {}
    choices = [
        ChoiceAgreement(choice, sum(choice in chosen for chosen in given), figures.get(f"of {choice}", UNDEFINED))
        for choice in question.choices
    ]
    alpha, fleiss, raw = (figures.get(name, UNDEFINED) for name in ("alpha", "fleiss", "raw"))
    return QuestionAgreement(
        question.name, question.text, question.multiple, pairs, len(given), alpha, fleiss, raw, choices
    )


def _figures(
    question: Question, answers: Sequence[Mapping[str, Sequence[str]]], sets: list[frozenset[str]], seed: int
) -> dict[str, Estimate]:
    places = {chosen: place for place, chosen in enumerate(sets)}
    items = [{rater: places[frozenset(chosen)] for rater, chosen in item.items()} for item in answers if item]
    ratings = Ratings(items, {place: place for place in places.values()})
    distances = np.array([[len(a ^ b) / max(len(a | b), 1) for b in sets] for a in sets])

    def figures(weights: Numbers) -> dict[str, Numbers]:
        counts, times = ratings.patterns, ratings.times(weights)
        found = {
            "alpha": coefficients.alpha(counts, times, distances),
            "fleiss": coefficients.fleiss(counts, times),
            "raw": coefficients.raw(counts, times),
        }
        for choice in question.choices:
            sides = np.eye(2)[[int(choice in chosen) for chosen in sets]]
            found[f"of {choice}"] = coefficients.alpha_nominal(counts @ sides, times)
        return found

    return {name: estimate(triple) for name, triple in resampled(figures, ratings.size, seed).items()}
