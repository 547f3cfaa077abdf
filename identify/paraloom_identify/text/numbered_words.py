"""The words of many sentences as numbers, so that each distinct word is handled once and the rest is work on arrays."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, count, pairwise
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from paraloom_identify.text.sentence_pairs import Ints, Mask


@dataclass(frozen=True)
class Words:
    """The words of one sentence after another."""

    types: list[str]  # the distinct words
    numbers: Ints  # of each word among the types
    starts: Ints  # of each sentence, and then the end

    @classmethod
    def of(cls, sentences: list[list[str]]) -> "Words":
        number_of: dict[str, int] = defaultdict(count().__next__)
        numbers = np.fromiter(map(number_of.__getitem__, chain.from_iterable(sentences)), np.int64)
        return cls(list(number_of), numbers, starts_of(list(map(len, sentences))))

    @property
    def sentence_of(self) -> Ints:
        """The sentence that each word is in."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    @property
    def positions(self) -> Ints:
        """Each word's position in its sentence."""
        return np.arange(len(self.numbers)) - self.starts[self.sentence_of]

    def each(self, measure: Callable[[str], Any], dtype: DTypeLike) -> NDArray[Any]:
        """What a function gives for each word."""
        return np.fromiter(map(measure, self.types), dtype)[self.numbers]

    def kept(self, is_kept: Mask) -> "Words":
        return Words(self.types, self.numbers[is_kept], starts_of(is_kept)[self.starts])

    def changed(self, change: Callable[[str], str]) -> "Words":
        """Each word as a function changes it. The types are then in order."""
        changed = list(map(change, self.types))
        types = sorted(set(changed))
        number_of = dict(zip(types, count(), strict=False))
        return Words(types, np.fromiter(map(number_of.get, changed), np.int64)[self.numbers], self.starts)

    def in_order(self) -> "Words":
        """Each sentence with its words in the order of the types."""
        offsets = self.sentence_of * len(self.types)
        return Words(self.types, np.sort(offsets + self.numbers) - offsets, self.starts)

    def expanded(self, parts: "Words") -> "Words":
        """Each word replaced by its parts. `parts` has a sentence for each of the types."""
        lengths = np.diff(parts.starts)[self.numbers]
        numbers = parts.numbers[spans(parts.starts[self.numbers], lengths)]
        return Words(parts.types, numbers, starts_of(lengths)[self.starts])

    def letters(self) -> tuple[NDArray[np.uint32], Ints]:
        """The code points of `texts`, end to end, and where each sentence starts among them."""
        sizes = np.fromiter(map(len, self.types), np.int64) + 1  # with a space
        lengths = sizes[self.numbers]
        last_words = self.starts[1:][np.diff(self.starts) > 0] - 1
        lengths[last_words] -= 1
        of_types = code_points(" ".join([*self.types, ""]))
        return of_types[spans(starts_of(sizes)[self.numbers], lengths)], starts_of(lengths)[self.starts]

    def texts(self) -> list[str]:
        """Each sentence as its words with spaces between them."""
        return texts_of(*self.letters())

    def lists(self) -> list[list[str]]:
        """Each sentence as a list of its words."""
        words = np.array(self.types, object)[self.numbers].tolist()
        return [words[start:stop] for start, stop in pairwise(self.starts.tolist())]


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def texts_of(letters: NDArray[Any], starts: Ints) -> list[str]:
    """The texts that start at these places among the code points."""
    text = letters.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
    return [text[start:stop] for start, stop in pairwise(starts.tolist())]


def starts_of(lengths: list[int] | NDArray[Any]) -> Ints:
    """Where each of these lengths starts when they are laid end to end, and then the end."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges with these starts and lengths, end to end."""
    indexes: Ints = np.repeat(starts - starts_of(lengths)[:-1], lengths)
    indexes += np.arange(len(indexes))
    return indexes
