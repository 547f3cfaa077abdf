"""Plain values that pass between stages."""

import datetime
from collections.abc import Hashable
from dataclasses import dataclass, field

from paraloom_core.text.normalizing import ZERO_WIDTH_SPACE, fingerprint


@dataclass(frozen=True)  # with slots, sending it between processes would take several times as long
class Article:
    text: str  # the body with its lead, a paragraph a line
    title: str | None = None
    lead: str | None = None
    url: str | None = None
    outlet: str | None = None
    section: str | None = None
    date: datetime.date | None = None
    page: bytes | None = None  # the HTML it came from, compressed
    given_story: str | None = None  # as an imported file named it
    reserved: str | None = None  # how its page reserves text-mining rights: empty if it does not, None if unknown

    def line_keys(self) -> list[int]:
        """The keys under which its lines are counted for its outlet, to tell boilerplate."""
        if not self.outlet or "\n" not in self.text:
            return []
        return [fingerprint(self.outlet, line) for line in set(self.text.split("\n")) if line]


@dataclass(slots=True)
class Pair:
    """Two sentences with their ratings, from the store or from a file."""

    id: str | None
    sentence1: str
    sentence2: str
    scores: dict[str, int] = field(default_factory=dict)  # by rater
    line: int = 0  # where a file has it
    stories: tuple[Hashable, ...] = ()  # those of its articles, or the one that a file names
    decision: str | None = None  # the owner's
    given_split: str | None = None  # by a file
    further: dict[str, str] | None = None  # that file's other cells, by their headers
    in_sample: bool | None = None  # for agreement; False if it may have stopped early, None if nothing is said

    @property
    def text_key(self) -> int:
        """A fingerprint of the two sentences, the same whichever comes first."""
        texts = (text.replace(ZERO_WIDTH_SPACE, "") for text in (self.sentence1, self.sentence2))  # files lose them
        return fingerprint(*sorted(f"{fingerprint(text):x}" for text in texts))


@dataclass(frozen=True, slots=True)
class LabelledPair:
    """A pair as a release and a benchmark take it."""

    sentence1: str
    sentence2: str
    label: int | None  # None if debatable
    stories: tuple[Hashable, ...] = ()
    score: float | None = None  # on the rating scale
    id: str | None = None
    ratings: tuple[float, ...] = ()  # each rater's score, where those are known and it did not stop early
    split: str | None = None  # in a release or a file
    unscored: bool = False  # a row of a file that has no label because nobody has judged it
    drawn_by: str = ""  # how it was chosen for rating, where that is known
