"""Rating scales: the four named ones, and a range of the user's own."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil

from paraloom_core import limits
from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.records import Pair
from paraloom_core.remedies import Add, Message, Set, SettingName
from paraloom_core.text.normalizing import clean_line

YES_FROM = 3  # on the default scale
_ONLY_BINARY = "Every rating is 0 or 1, so all count as no. If they mean no and yes, "
ONLY_BINARY = Message(_ONLY_BINARY, Set("export.yes_from", 1))
ONLY_BINARY_IN_A_FILE = Message(_ONLY_BINARY, Add(scale="binary"))  # with no project, and so no settings

_FEWEST_TO_LOOK_BINARY = 10  # ratings
_END = r"([-+]?\d{1,6})(?:\.0*)?"
_RANGE = re.compile(rf"{_END}\s*(?:to|\.\.|[-–—:])\s*{_END}")


@dataclass(frozen=True)
class RatingScale:
    """The whole numbers that a rating may be. A graded label, such as a mean, may lie between two."""

    lowest: int
    highest: int
    name: str = ""  # none for a range of the user's own
    labels: tuple[str, ...] = ()  # what each score means, lowest first: the owner's words, or else English

    def __str__(self) -> str:
        return f"{self.lowest} to {self.highest}"

    @property
    def scores(self) -> range:
        return range(self.lowest, self.highest + 1)

    def means_the_same(self, other: "RatingScale") -> bool:
        """Whether a score means the same on both. Labels may be reworded, but not moved to other scores."""
        both = zip(self.labels, other.labels, strict=False)
        has_moved_label = any(own and own != its and own in other.labels for own, its in both)
        return self.scores == other.scores and not has_moved_label

    def holds(self, score: float) -> bool:
        return self.lowest <= score <= self.highest

    def at(self, share: float) -> float:
        """The score that lies this share of the way up."""
        return self.lowest + share * (self.highest - self.lowest)

    def share_of(self, score: float) -> float:
        """How far up the scale a score lies, from 0 to 1."""
        return (score - self.lowest) / (self.highest - self.lowest)

    @property
    def usual_cut(self) -> float:
        """The score from which a vote is yes by default.

        It is three fifths of the way up, as on the STS scale, so that rescaling a file keeps its labels.
        """
        cut = (2 * self.lowest + 3 * self.highest) / 5
        return ceil(cut) if self.name else cut

    @property
    def usual_yes_from(self) -> int:
        return ceil(self.usual_cut)

    def cut(self, yes_from: float | None) -> float:
        """The user's cut, or else the usual one. A cut that has no score on one side is refused."""
        if yes_from is None:
            return self.usual_cut
        if not self.lowest < yes_from <= self.highest:
            raise ParaloomError(
                SettingName("export.yes_from"),
                f" is not valid: on a scale of {self}, it must be above {self.lowest} and at most "
                f"{self.highest}. The usual one is {self.usual_cut:g}.",
            )
        return yes_from

    @property
    def tolerance(self) -> int:
        """How far a practice or check answer may be off: about a fifth of the scale."""
        return round((self.highest - self.lowest) / 5)


NAMED_SCALES = {
    scale.name: scale
    for scale in (
        RatingScale(
            0,
            5,
            "sts",
            (
                *("Different topics", "Same topic only", "Some details shared"),
                *("Important details differ", "Minor details differ", "Same meaning"),
            ),
        ),
        RatingScale(0, 1, "binary", ("Different meaning", "Same meaning")),
        RatingScale(-1, 1, "ternary", ("Different meaning", "Similar meaning", "Same meaning")),
        RatingScale(1, 4, "four", ("Unrelated", "Related, not the same", "Nearly the same", "Same meaning")),
    )
}
DEFAULT_SCALE = NAMED_SCALES["sts"]


def parse_scale(text: str | None) -> RatingScale:
    """Read a scale's name, or a range such as `0-1`, `1 to 7` or `-2..2`. None is the default."""
    if text is None:
        return DEFAULT_SCALE
    key = text.strip().lower().replace("\N{MINUS SIGN}", "-")
    if key in NAMED_SCALES:
        return NAMED_SCALES[key]
    if (ends := _RANGE.fullmatch(key)) and int(ends[1]) < int(ends[2]):
        return RatingScale(int(ends[1]), int(ends[2]))
    raise ParaloomError(
        f"{quoted(text)} is not a scale. Give {', '.join(NAMED_SCALES)}, or the lowest and the highest score "
        "as whole numbers, such as 1-7."
    )


@lru_cache(maxsize=8)
def project_scale(text: str, labels: tuple[str, ...] = ()) -> RatingScale:
    """Read a project's scale, which must fit on buttons. It checks settings, so a problem is a ValueError."""
    try:
        scale = parse_scale(text)
    except ParaloomError as error:
        raise ValueError(str(error).removesuffix(".")) from None
    points = len(scale.scores)
    if points > limits.SCALE_POINTS:
        raise ValueError(f"{scale} has {points:,} points, and a project's scale has 2 to {limits.SCALE_POINTS}")
    if max(-scale.lowest, scale.highest) > limits.SCORE:
        raise ValueError(f"its scores must lie between -{limits.SCORE} and {limits.SCORE}")
    if labels and len(labels) != points:
        raise ValueError(
            Message(
                SettingName("rating.scale_labels"),
                f" has {len(labels)} labels, and {scale} needs {points}. A label may be empty",
            )
        )
    if any(len(label) > limits.LABEL_CHARACTERS for label in labels):
        raise ValueError(f"a label must fit on a button, so it has at most {limits.LABEL_CHARACTERS} characters")
    return replace(scale, labels=tuple(map(clean_line, labels)) or scale.labels)


def looks_binary(pairs: Iterable[Pair]) -> bool:
    """Whether the ratings seem to mean no and yes: there are enough of them, and all are 0 or 1."""
    given = Counter(score for pair in pairs for score in pair.scores.values())
    return given.keys() == {0, 1} and given.total() >= _FEWEST_TO_LOOK_BINARY
