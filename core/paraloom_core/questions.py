"""Further questions: single or multiple choices that a rater answers beside a pair's score."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from paraloom_core.errors import quoted
from paraloom_core.text.normalizing import clean_line, fingerprint, name_key

Choices = Mapping[str, Sequence[str]]
"""What one rater chose for one pair, by the name of each question that they answered."""

SEPARATOR = ";"  # between the choices in one cell
NONE_APPLIES = "(none)"  # an empty cell is no answer

_OTHER_SENTENCE = {"sentence1": "sentence2", "sentence2": "sentence1"}
_IN_EITHER_ORDER = {"both", "neither"}


@dataclass(frozen=True)
class Tally:
    """The answers that one pair got to one question."""

    counts: dict[str, int]  # for every choice, in the question's order
    raters: int  # who answered
    majority: tuple[str, ...]  # the choices of more than half of them


@dataclass(frozen=True)
class Question:
    name: str
    text: str
    choices: tuple[str, ...]
    multiple: bool = False
    scores: tuple[int, ...] = ()  # for which it is asked; none for all

    @property
    def column(self) -> str:
        return f"question_{self.name}"

    @cached_property
    def key(self) -> str:
        """A fingerprint of all that an answer's meaning rests on, which the order of the choices is not."""
        return f"{fingerprint(self.name, self.text, str(self.multiple), str(self.scores), *sorted(self.choices)):x}"

    @property
    def allows_shuffling(self) -> bool:
        """Whether an answer can be turned to the other order of the sentences.

        Only our own choices can. The owner's words, in whatever language, may mean "the first" or "the one above".
        """
        return set(self.choices) - _IN_EITHER_ORDER == _OTHER_SENTENCE.keys()

    def is_asked(self, score: int) -> bool:
        return not self.scores or score in self.scores

    def answer_in(self, choices: Choices | None, score: int) -> tuple[str, ...] | None:
        """What a rater chose for this question.

        None if it was not answered, or an import has since given a score for which it is not asked.
        """
        if not (choices and self.name in choices and self.is_asked(score)):
            return None
        return tuple(choice for choice in self.choices if choice in choices[self.name])

    def checked(self, chosen: Collection[str]) -> list[str]:
        """Check an answer, and return it as it is stored. A problem is a ValueError."""
        if not set(chosen) <= set(self.choices) or not (self.multiple or len(chosen) == 1):
            raise ValueError(f"{self.name} takes {'any' if self.multiple else 'one'} of: {', '.join(self.choices)}")
        return sorted(set(chosen))

    def to_cell(self, chosen: Collection[str]) -> str:
        """Write an answer as a table's cell."""
        return f"{SEPARATOR} ".join(choice for choice in self.choices if choice in chosen) or NONE_APPLIES

    def cell_for(self, choices: Choices | None, score: int) -> str | None:
        chosen = self.answer_in(choices, score)
        return None if chosen is None else self.to_cell(chosen)

    def from_cell(self, cell: str) -> list[str]:
        """Read an answer from a table's cell, in any letter case. A problem is a ValueError."""
        known = {name_key(choice): choice for choice in self.choices}
        parts = [clean_line(part) for part in cell.split(SEPARATOR) if part.strip()]
        return self.checked([known.get(name_key(part), part) for part in parts if name_key(part) != NONE_APPLIES])

    def tally(self, answers: Collection[Sequence[str]]) -> Tally:
        counts = {choice: sum(choice in answer for answer in answers) for choice in self.choices}
        return Tally(counts, len(answers), tuple(choice for choice in counts if 2 * counts[choice] > len(answers)))


READY_QUESTIONS = {
    "says_more": Question("says_more", "Which sentence says more?", ("sentence1", "sentence2", "both", "neither"))
}


def question_of(
    name: str, text: str | None, choices: Sequence[str] | None, multiple: bool, scores: Iterable[int]
) -> Question:
    """Make a question from its settings. A problem is a ValueError.

    What is left out of a ready question stays as it is shipped.
    """
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name):
        raise ValueError(f"{quoted(name)} will head a column, so write it with a to z, digits and _, as in says_more")
    if ready := READY_QUESTIONS.get(name):
        text, choices = text or ready.text, choices or ready.choices
    if not (text and choices):
        raise ValueError(f"{name} needs a text and choices. Only {', '.join(READY_QUESTIONS)} comes with its own")
    choices = tuple(map(clean_line, choices))
    if len(set(map(name_key, choices)) - {"", NONE_APPLIES}) < len(choices):
        raise ValueError(f"a choice of {name} is there twice, is empty or is {NONE_APPLIES}")
    if any(SEPARATOR in choice for choice in choices):
        raise ValueError(f"a choice of {name} holds {SEPARATOR!r}, which separates choices in a file")
    if len(_OTHER_SENTENCE.keys() & choices) == 1:
        raise ValueError(f"{name} needs both sentence1 and sentence2 among its choices, or neither")
    return Question(name, clean_line(text), choices, multiple, tuple(sorted(set(scores))))


def swapped(chosen: Iterable[str]) -> list[str]:
    """The same answer, with the sentences in the other order."""
    return sorted(_OTHER_SENTENCE.get(choice, choice) for choice in chosen)
