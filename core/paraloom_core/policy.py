"""The rating policy: from a pair's scores to its labels, and to the number of ratings that it still needs."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from paraloom_core.questions import Question
from paraloom_core.records import LabelledPair, Pair
from paraloom_core.scale import DEFAULT_SCALE, YES_FROM, RatingScale
from paraloom_core.settings import Settings
from paraloom_core.text.normalizing import fingerprint

SAMPLE_NOTE = (
    "Agreement is measured on a seeded tenth of the pairs, which is always rated in full. "
    "The others were allowed to stop early, which would bias it."
)

Scores = tuple[int, ...]
"""A pair's scores in rising order."""

_SAMPLE_ONE_IN = 10
_DECIDED_LABELS = {"yes": 1, "no": 0}


@dataclass(frozen=True, slots=True)
class Labels:
    """What a pair's ratings come to."""

    score: float  # the mean
    votes_yes: int
    votes_no: int
    label: int | None  # the owner's decision, or else the raters'; None if debatable


@dataclass(frozen=True)
class RatingPolicy:
    """How many ratings a pair gets, and how they become its labels.

    Labels follow the rule of the Turkish Paraphrase Corpus. The defaults serve a file with no project.
    """

    raters: int = 4
    yes_from: int = YES_FROM
    majority: float = 0.5
    stop_early: bool = False
    seed: int = 0
    risk: float = 0.0
    closing_scores: frozenset[Scores] = frozenset()  # learnt for the risk: a pair with just these scores needs no more
    scale: RatingScale = DEFAULT_SCALE
    questions: tuple[Question, ...] = ()
    tolerance: int | None = None  # for practice and checks; None for the scale's own

    @classmethod
    def of(cls, settings: Settings) -> Self:
        rating, export = settings.rating, settings.export
        risk = rating.risk if rating.stop_early else 0.0
        return cls(
            raters=rating.raters,
            yes_from=export.yes_from,
            majority=export.majority,
            stop_early=rating.stop_early,
            seed=settings.seed,
            risk=risk,
            scale=rating.rating_scale,
            questions=settings.further_questions,
            tolerance=rating.tolerance,
        )

    @property
    def shuffle_seed(self) -> int | None:
        """The seed of the order in which a rater sees a pair's sentences. None if all see the stored order."""
        return self.seed if all(question.allows_shuffling for question in self.questions) else None

    def right_scores(self, expected: int) -> list[int]:
        """The scores that pass in practice or a check. On a short scale, a point off must not cross the cut."""
        tolerance = self.scale.tolerance if self.tolerance is None else self.tolerance
        near = [score for score in self.scale.scores if abs(score - expected) <= tolerance]
        if self.tolerance is None and len(self.scale.scores) < len(DEFAULT_SCALE.scores):
            return [score for score in near if self.is_yes(score) == self.is_yes(expected)]
        return near

    @property
    def what_is_right(self) -> str:
        """`right_scores` in words, to follow the word "answers"."""
        tolerance = self.scale.tolerance if self.tolerance is None else self.tolerance
        if not tolerance:
            return "that are exactly right"
        side = "" if self.yes_from in self.right_scores(self.yes_from - 1) else ", on the same side of the yes cut"
        points = "one point" if tolerance == 1 else f"{tolerance} points"
        return f"within {points}{side}"

    def is_yes(self, score: float) -> bool:
        return score >= self.yes_from

    def label_of_votes(self, yes: int, no: int) -> int | None:
        """1 or 0 for the side that has its majority, or None if the pair is debatable."""
        # People write two thirds as 0.67.
        is_enough = yes != no and round(max(yes, no) / (yes + no), 2) >= round(self.majority, 2)
        return int(yes > no) if is_enough else None

    def labels(self, scores: Collection[int], decision: str | None = None) -> Labels:
        yes, no = self.votes(scores)
        label = _DECIDED_LABELS.get(decision) if decision else self.label_of_votes(yes, no)
        return Labels(sum(scores) / len(scores), yes, no, label)

    def labelled(self, pair: Pair) -> LabelledPair:
        labels = self.labels(pair.scores.values(), pair.decision)
        # Pairs stop early because their raters agree, which would flatter a benchmark's row for people.
        ratings = () if pair.in_sample is False else tuple(pair.scores.values())
        return LabelledPair(pair.sentence1, pair.sentence2, labels.label, pair.stories, labels.score, pair.id, ratings)

    def in_sample(self, pair_id: int, given: bool | None = None) -> bool:
        """Whether the pair is rated in full. With early stopping one in ten is, to measure agreement fairly.

        `given` is the word of the project that its ratings were imported from, and stands.
        """
        if not self.stop_early:
            return True
        if given is not None:
            return given
        ten, position = divmod(pair_id, _SAMPLE_ONE_IN)
        return fingerprint(str(self.seed), "in full", str(ten)) % _SAMPLE_ONE_IN == position

    def ratings_needed(self, pair_id: int, scores: Collection[int], given_in_sample: bool | None = None) -> int:
        """How many more ratings to ask for.

        With early stopping, it is the fewest that could close the pair, since raters who work at once would give any
        more.
        """
        if self.in_sample(pair_id, given_in_sample):
            return max(self.raters - len(scores), 0)
        if self.closing_scores:
            return _fewest_to_close(self, tuple(sorted(scores)))
        return self.fewest_to_settle(scores)

    def fewest_to_settle(self, scores: Collection[int]) -> int:
        """The fewest further ratings after which the label could be certain."""
        return _fewest_to_settle(self, *self.votes(scores))

    def closes(self, scores: Scores) -> bool:
        """Whether a pair with these scores may stop early."""
        return scores in self.closing_scores or self.is_settled(*self.votes(scores))

    def is_settled(self, yes: int, no: int) -> bool:
        """Whether the label is the same whatever the remaining raters say."""
        to_come = self.raters - yes - no
        return to_come <= 0 or self.label_of_votes(yes + to_come, no) == self.label_of_votes(yes, no + to_come)

    def votes(self, scores: Collection[int]) -> tuple[int, int]:
        """The votes for yes, and those for no."""
        yes = sum(map(self.is_yes, scores))
        return yes, len(scores) - yes


@lru_cache(maxsize=10_000)
def _fewest_to_settle(policy: RatingPolicy, yes: int, no: int) -> int:
    more = 0
    while not any(policy.is_settled(yes + more_yes, no + more - more_yes) for more_yes in range(more + 1)):
        more += 1
    return more


@lru_cache(maxsize=20_000)
def _fewest_to_close(policy: RatingPolicy, scores: Scores) -> int:
    if policy.closes(scores):
        return 0
    return 1 + min(_fewest_to_close(policy, tuple(sorted((*scores, score)))) for score in policy.scale.scores)
