"""Telling which of the files that came together are versions of one text.

An anchor is a word that stands once in each of two texts. Versions have their anchors in much the same order. In
unrelated texts, the longest chain in one order has about 2√n of n anchors (Ulam's problem), and seldom more.
Files stay together unless something shows that they are different texts.
"""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from itertools import combinations, product
from math import sqrt
from pathlib import Path
from typing import NamedTuple

from paraloom_core.text.words import Tokenizer

_CHARACTERS = 100_000  # that are compared: more than a film has
_MOST_FILES = 200  # that are compared, each with each
_STEM = 6  # letters of a word
_BY_CHANCE, _NO_CHANCE = 2.5, 3.0  # chains, as multiples of √n
_IN_ORDER = 0.3  # of the anchors, at least, in versions. Episodes share less, such as a title song.
_ENOUGH_ANCHORS = 25  # for their order to show that texts differ
# Short texts have too few anchors for that, and are judged by the share of their words that are anchors.
_SHORT_CHAIN, _SHORT_IN_ORDER, _SHORT_SHARE = 5, 0.8, 0.25
_FEWEST_WORDS = 8

_EPISODE = re.compile(r"(?<![a-z\d])(?:s(\d+)\W?e|(\d\d?)x|e|ep|episode|chapter|part|cd)[\W_]?(\d{1,3})(?!\d)")


class _Anchors(NamedTuple):
    number: int
    chain: int  # the most of them that stand in one order
    words: int  # that stand once, in the text that has fewer

    def show_one_text(self) -> bool:
        if self.chain > _NO_CHANCE * sqrt(self.number):
            return self.chain >= _IN_ORDER * self.number
        return self.chain >= max(_SHORT_CHAIN, _SHORT_IN_ORDER * self.number, _SHORT_SHARE * self.words)

    def are_by_chance(self) -> bool:
        return self.chain <= _BY_CHANCE * sqrt(self.number)

    def are_few(self) -> bool:
        return self.words >= _FEWEST_WORDS and self.number < _SHORT_SHARE * self.words


def same_texts(
    files: Sequence[Path], texts: Sequence[str], strays: Collection[str], tokenizer: Tokenizer
) -> list[list[int]]:
    """Group the files' indexes by the text that they tell. `strays` are texts that lie beside other files too."""
    if not 1 < len(files) <= _MOST_FILES:
        return [list(range(len(files)))]
    places = [_single_words(text, tokenizer) for text in texts]
    episodes = list(map(_episode, files))

    is_a_series = None not in episodes and min(Counter(episodes).values()) > 1

    @cache
    def anchors(one: int, other: int) -> _Anchors:
        return _anchors(places[one], places[other])

    def agree(one: int, other: int) -> bool:
        """Whether two files are shown to be one text. Where each episode has several files, their names decide."""
        return (not is_a_series or episodes[one] == episodes[other]) and anchors(one, other).show_one_text()

    def differ(one: int, other: int, groups_of_several: int) -> bool:
        """Whether they are shown to be two. Less is needed where each, or one, has found a version already."""
        found = anchors(one, other)
        if episodes[one] and episodes[other]:
            if episodes[one] != episodes[other]:
                return True
            groups_of_several = 0
        if (texts[one] in strays) != (texts[other] in strays):
            return True
        is_whole = max(len(texts[one]), len(texts[other])) <= _CHARACTERS
        is_telling = is_whole and (found.number >= _ENOUGH_ANCHORS or (groups_of_several == 1 and found.are_few()))
        return found.are_by_chance() and (is_telling or groups_of_several == 2)

    groups = [[index] for index in range(len(files))]
    for group, later in combinations(groups, 2):
        if any(agree(*pair) for pair in product(group, later)):
            group += later
            later.clear()
    are_several = [len(group) > 1 for group in groups]
    for (group, is_several), (later, is_too) in combinations(zip(groups, are_several, strict=True), 2):
        if not all(differ(*pair, is_several + is_too) for pair in product(group, later)):
            group += later
            later.clear()
    return [sorted(group) for group in groups if group]


def _episode(file: Path) -> tuple[int, int] | None:
    """The season and episode that a name such as show.S01E02.srt gives."""
    found = _EPISODE.search(file.stem.lower())
    return (int(found[1] or found[2] or 1), int(found[3])) if found else None


def _single_words(text: str, tokenizer: Tokenizer) -> dict[str, int]:
    """The words that stand once in a text, in their order and with their places in it."""
    counts = Counter(word[:_STEM] for word in tokenizer.words(text[:_CHARACTERS]) if not word.isdigit())
    return {word: place for place, (word, times) in enumerate(counts.items()) if times == 1}


def _anchors(one: dict[str, int], other: dict[str, int]) -> _Anchors:
    """Count the anchors of two texts, and their longest chain by patience sorting."""
    shared = [other[word] for word in one if word in other]
    piles: list[int] = []
    for place in shared:
        pile = bisect(piles, place)
        piles[pile : pile + 1] = [place]
    return _Anchors(len(shared), len(piles), min(len(one), len(other)))
