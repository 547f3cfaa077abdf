"""When further ratings can no longer change a pair's binary label."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Self

from paraloom_core.settings import LabelRule, Settings
from paraloom_core.text import fingerprint

SAMPLE_NOTE = (
    "Agreement is measured on a seeded tenth of the pairs, which is always rated in full. "
    "The others were allowed to stop early, which would bias it."
)

_ONE_IN = 10


class StoppingRule(LabelRule):
    raters: int
    seed: int

    @classmethod
    def of(cls, settings: Settings) -> Self | None:
        labels, rating = settings.export, settings.rating
        rule = cls(yes_from=labels.yes_from, majority=labels.majority, raters=rating.raters, seed=settings.seed)
        return rule if rating.stop_early else None

    def closes(self, pair: int, scores: Sequence[int]) -> bool:
        yes = sum(score >= self.yes_from for score in scores)
        return not self.in_sample(pair) and self.is_settled(yes, len(scores) - yes)

    def in_sample(self, pair: int) -> bool:
        """One pair of each ten in the queue is rated in full, so that agreement can be measured without bias."""
        return fingerprint(str(self.seed), "in full", str(pair // _ONE_IN)) % _ONE_IN == pair % _ONE_IN

    def is_settled(self, yes: int, no: int) -> bool:
        to_come = self.raters - yes - no
        return to_come <= 0 or self.label(yes + to_come, no) == self.label(yes, no + to_come)


@lru_cache(maxsize=10_000)
def spared(rule: StoppingRule, yes: int, no: int) -> int:
    """The ratings that the pair will not need if the next ones settle it as soon as they can.

    Only the others are asked for, or raters who work at the same time would give them all.
    """
    to_come = max(rule.raters - yes - no, 0)
    return to_come - next(
        more
        for more in range(to_come + 1)
        if any(rule.is_settled(yes + ayes, no + more - ayes) for ayes in range(more + 1))
    )
