"""Pairs of sentences, with a cache of what has been computed from them, and unlabelled text to learn from.

A part of the pairs shares the cache of the whole. So the benchmark runs the very estimators that users get,
and still cuts, tags and counts each sentence once for all systems and folds.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from copy import copy
from functools import lru_cache
from itertools import chain
from threading import Lock
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from paraloom_core import limits
from paraloom_core.errors import ParaloomError
from paraloom_core.text.languages import Language, language_for
from paraloom_core.text.words import Tokenizer
from paraloom_identify.text.model_formats import ModelFormat, newest_format

T = TypeVar("T")
Matrix = NDArray[np.float64]
Ints = NDArray[np.int64]
Keys = NDArray[np.uint64]
Mask = NDArray[np.bool_]

TEXT_CHARACTERS = 20_000_000
_LINE_CHARACTERS = 10_000  # gensim reads no further in a line


class Pairs:
    """A sequence of (sentence1, sentence2). Indexing gives a part, whose `rows` say which pairs of the whole it has."""

    def __init__(self, sentences: list[str], language: Language, model_format: ModelFormat | None = None) -> None:
        self.sentences = sentences  # of the whole: pair n is at 2n and 2n + 1
        self.rows: Ints = np.arange(len(sentences) // 2)
        self.language = language
        self.format = model_format or newest_format()  # which says how the features are computed
        self.tokenizer = _tokenizer(self.format, language.model_dump_json())
        self._cache: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, Lock] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return ((self.sentences[2 * row], self.sentences[2 * row + 1]) for row in self.rows.tolist())

    def __getitem__(self, indexes: Ints | Mask | slice) -> Self:
        part = copy(self)
        part.rows = self.rows[indexes]
        return part

    def alone(self) -> "Pairs":
        """This part as a whole of its own, so that nothing is computed for the other pairs."""
        return Pairs(list(chain.from_iterable(self)), self.language, self.format)

    @property
    def is_fresh(self) -> bool:
        """Whether nothing has been computed yet."""
        return not self._cache

    def cached(self, compute: Callable[..., T], *arguments: Hashable, **aids: Any) -> T:
        """Compute `compute(self, *arguments, **aids)` once, for the whole and all its parts.

        It must depend on all the sentences alike, and never on `rows`. Aids, such as a progress callback, must not
        change the result.
        """
        key = (compute, *arguments)
        with self._locks.setdefault(key, Lock()):
            if key not in self._cache:
                self._cache[key] = compute(self, *arguments, **aids)
        result: T = self._cache[key]
        return result

    def cached_rows(self, compute: Callable[..., Matrix], *arguments: Hashable, **aids: Any) -> Matrix:
        """This part's rows of a table that has a row for every pair."""
        return self.cached(compute, *arguments, **aids)[self.rows]


@lru_cache(maxsize=2)
def _tokenizer(model_format: ModelFormat, language_json: str) -> Tokenizer:
    """One tokenizer for all batches of pairs, since it remembers the words that it has folded."""
    return model_format.tokenizer(Language.model_validate_json(language_json))


def as_pairs(given: Any, language: str | Language, model_format: ModelFormat | None = None) -> Pairs:
    """Check and wrap a list of (sentence1, sentence2), or an array or data frame of two columns."""
    if isinstance(given, Pairs):
        return given
    sentences: list[str] = []
    for number, pair in enumerate(given.to_numpy() if hasattr(given, "to_numpy") else given, 1):
        has_two = isinstance(pair, tuple | list | np.ndarray) and len(pair) == 2
        if not (has_two and isinstance(pair[0], str) and isinstance(pair[1], str)):
            raise ParaloomError(f"Pair {number:,} is not two texts. Give a list of (sentence1, sentence2).")
        if max(map(len, pair)) > limits.SENTENCE_CHARACTERS:
            raise ParaloomError(
                f"Pair {number:,} has a sentence of over {limits.SENTENCE_CHARACTERS:,} characters. Shorten it."
            )
        sentences += map(_without_surrogates, pair)
    return Pairs(sentences, language_for(language) if isinstance(language, str) else language, model_format)


def by_pair(items: list[T]) -> Iterator[tuple[T, T]]:
    """Group a list that has an item for each sentence into the two items of each pair."""
    return zip(items[::2], items[1::2], strict=True)


def ratio(numerator: Any, denominator: Any) -> Matrix:
    """Divide. Where there is nothing to divide by, as for an empty sentence, 0 stays 0."""
    shares: Matrix = numerator / np.where(denominator == 0, 1, denominator)
    return shares


class UnlabelledText:
    """Lines from which a thesaurus or vectors are learnt. Of over `TEXT_CHARACTERS`, an even spread is kept."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.lines: list[str] = []
        self.every = 1  # one line in so many is kept
        held = 0
        for number, line in enumerate(_lines(texts)):
            if number % self.every == 0:
                self.lines.append(line)
                held += len(line)
            if held > TEXT_CHARACTERS:
                self.lines = self.lines[::2]
                self.every *= 2
                held = sum(map(len, self.lines))
        if not self.lines:
            raise ParaloomError("There is no text to learn a thesaurus or vectors from. Give some, or leave it out.")

    def __sklearn_clone__(self) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<text of {len(self.lines):,} lines>"


def learnt_from(text: UnlabelledText | None, pairs: Pairs, learn: Callable[..., T], *settings: Hashable) -> T:
    """Call `learn(sentences, indexes, *settings)` on the training pairs, or once for all folds on a text."""
    if text is not None:
        return pairs.cached(_from_text, text, learn, *settings)  # type: ignore[no-any-return]
    distinct = {pairs.sentences[index]: index for row in pairs.rows.tolist() for index in (2 * row, 2 * row + 1)}
    return learn(pairs, list(distinct.values()), *settings)


def _from_text(pairs: Pairs, text: UnlabelledText, learn: Callable[..., Any], *settings: Hashable) -> Any:
    return learn(Pairs(text.lines, pairs.language, pairs.format), list(range(len(text.lines))), *settings)


def _lines(texts: Iterable[str]) -> Iterable[str]:
    """The lines that are not blank, with long ones cut into pieces."""
    for text in texts:
        for line in filter(str.strip, _without_surrogates(text).splitlines()):
            yield from (line[start : start + _LINE_CHARACTERS] for start in range(0, len(line), _LINE_CHARACTERS))


def _without_surrogates(text: str) -> str:
    return text.encode(errors="replace").decode()
