"""What a rater's answers about one pair add up to. They come from several devices, late, twice and out of order.

Each answer has a revision, a time on the server's clock. A program may state it. A page's answer gets the time of its
arrival, since no device's clock is trusted: all that is known is that it was given after the page last heard from the
server, and after the device's earlier answers. Two answers whose order does not follow from that have crossed. The
first to arrive then stands, until the rater chooses.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from paraloom_core.questions import Choices, swapped
from paraloom_core.store.queries import Row

FlagReason = Literal["broken", "language", "other"]
FLAGS = get_args(FlagReason)

CLOCK_TOLERANCE_SECONDS = 2  # for the revision that a program states


def revision_at(seconds: float) -> int:
    """The revision of an answer given at this Unix time: the time in microseconds."""
    return int(seconds * 1_000_000)


@dataclass(frozen=True)
class Origin:
    """Where a page's answer comes from."""

    device: str
    number: int  # rises with each answer on that device
    earliest: int  # the server's time that the device had last heard when the answer was given

    def follows(self, revision: int, device: str | None) -> bool:
        """Whether this answer is known to be later than one that arrived before it, from that device."""
        return device == self.device or revision <= self.earliest


@dataclass(frozen=True)
class Answer:
    """One thing that a rater said about a pair. With no score or reason, it takes back their answer of its kind."""

    kind: Literal["rating", "skip", "flag"]
    score: int | None = None
    reason: str | None = None  # skip, or one of FLAGS
    comment: str = ""
    choices: Choices | None = None  # with a score, and for the sentences in their stored order


@dataclass(frozen=True)
class KeptAnswer:
    answer: Answer
    origin: Origin | None = None  # none if a program or a file gave it
    is_undone: bool = False

    @classmethod
    def of(cls, row: Row) -> "KeptAnswer":
        """Read a row of `answers`."""
        origin = Origin(row.device, row.number, row.earliest) if row.device else None
        return cls(Answer(row.kind, row.score, row.reason, row.comment, row.choices), origin, row.undone)

    def follows(self, revision: int, earlier: "KeptAnswer") -> bool:
        """Whether it is known to have been given after an answer with a lower revision."""
        return not self.origin or self.origin.follows(revision, earlier.origin.device if earlier.origin else None)


@dataclass(frozen=True)
class Standing:
    """A rater's standing answer about one pair. A flag can stand beside a score; a skip stands alone."""

    score: int | None = None
    reason: str | None = None
    comment: str = ""
    choices: Choices | None = None

    @classmethod
    def of(cls, row: Row) -> "Standing":
        """Read the standing answer from a row with the columns of a rating, and of a skip or flag."""
        if row.reason in FLAGS:
            return cls(row.score, row.reason, row.comment or "", row.choices)
        return cls(row.score, row.reason if row.score is None else None, "", row.choices)

    def after(self, answer: Answer) -> "Standing":
        """What stands once this answer is added."""
        is_flagged = self.reason in FLAGS
        if answer.kind == "rating":
            ends_a_skip = answer.score is not None and not is_flagged
            if ends_a_skip:
                return Standing(answer.score, choices=answer.choices)
            return replace(self, score=answer.score, choices=answer.choices)
        if answer.kind == "skip":
            return self if is_flagged or self.score is not None else Standing(reason=answer.reason)
        return replace(self, reason=answer.reason, comment=answer.comment) if answer.reason or is_flagged else self

    @property
    def rating(self) -> tuple[int | None, Choices | None]:
        return self.score, self.choices

    def as_shown(self, is_swapped: bool) -> dict[str, Any]:
        """The standing answer as the API sends it."""
        shown = {"score": self.score, "reason": self.reason, "comment": self.comment}
        return shown | {"choices": in_order(self.choices, is_swapped)} if self.choices else shown


UNANSWERED = Standing()


def in_order(choices: Choices | None, is_swapped: bool) -> Choices | None:
    """Turn choices from the order in which a rater saw the sentences to the stored one, or back."""
    return {name: swapped(chosen) for name, chosen in choices.items()} if choices and is_swapped else choices


def add_up(kept: Mapping[int, KeptAnswer]) -> tuple[Standing, list[int]]:
    """Play answers in the order of their revisions.

    Returns what stands, and the revisions of the answers that crossed it and say something else.
    """
    standing = UNANSWERED
    latest: dict[str, list[int]] = {"rating": [], "flag": []}  # those that no other follows; the first of them stands
    for revision, new in sorted(kept.items()):
        if new.is_undone:
            continue
        kind = new.answer.kind
        if kind == "skip":  # it replaces nothing
            standing = standing.after(new.answer)
            continue
        unordered = [other for other in latest[kind] if not new.follows(other, kept[other])]
        if unordered and unordered[0] == latest[kind][0]:
            latest[kind] = [*unordered, revision]
        else:
            latest[kind] = [revision, *unordered]
            standing = standing.after(new.answer)
    crossed = [other for each in latest.values() for other in each[1:] if kept[other].answer != kept[each[0]].answer]
    return standing, crossed
