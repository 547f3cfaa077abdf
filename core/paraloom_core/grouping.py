"""Distinct values, groups of linked things, and the partition of such groups into splits or folds.

Pairs that share a sentence or a story stay in one part, so that nothing learnt in one part is tested in another.
"""

import random
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
import regex
from numpy.typing import NDArray

from paraloom_core.records import LabelledPair
from paraloom_core.text.normalizing import name_key

N = TypeVar("N", bound=np.integer[Any])
T = TypeVar("T", bound=Hashable)

Part = TypeVar("Part", bound=Hashable)

_NOT_LETTERS = regex.compile(r"[\p{P}\p{Z}]+")


def distinct(numbers: NDArray[N]) -> NDArray[N]:
    """The distinct numbers in rising order.

    It is `np.unique` without the hashing, which is many times slower than a sort when most numbers differ.
    """
    ordered = np.sort(numbers)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def connected_groups(links: Iterable[Iterable[T]]) -> list[set[T]]:
    """Group the things that are linked, directly or through others, in the order in which they were first named."""
    group_of: dict[T, set[T]] = {}  # SciPy's DisjointSet takes longer to import than this takes to run
    for linked in links:
        groups = [group_of.setdefault(thing, {thing}) for thing in linked]
        largest = max(groups, key=len)
        for group in groups:
            if group is not largest:
                largest |= group
                group_of.update(dict.fromkeys(group, largest))
    return list({id(group): group for group in group_of.values()}.values())


def related_pairs(pairs: Sequence[LabelledPair]) -> list[list[int]]:
    """The indexes of pairs that share a sentence or a story, directly or through others."""
    links = (
        [index, *map(sentence_key, (pair.sentence1, pair.sentence2)), *(("story", story) for story in pair.stories)]
        for index, pair in enumerate(pairs)
    )
    return [sorted(member for member in group if isinstance(member, int)) for group in connected_groups(links)]


@lru_cache(maxsize=2**15)  # a split asks about each sentence several times
def sentence_key(sentence: str) -> str:
    """A key that is the same for copies of a sentence that differ in case, spacing or punctuation."""
    return _NOT_LETTERS.sub("", name_key(sentence)) or sentence


def partition(
    groups: list[list[int]],
    labels: Sequence[Hashable],
    shares: Mapping[Part, float],
    seed: int,
    settled: Mapping[int, Part] | None = None,
) -> list[Part]:
    """Give each pair a part, such as a split or a fold.

    Groups stay whole, and each label is shared out as nearly as that allows. A settled pair keeps its part, and brings
    the rest of its group there.
    """
    parts = dict(settled or {})
    totals = Counter(labels)
    held = Counter((part, labels[index]) for index, part in parts.items())

    def room(part: Part, group: list[int]) -> float:
        return sum(shares[part] - held[part, labels[index]] / totals[labels[index]] for index in group)

    def priority(group: list[int]) -> tuple[bool, int]:
        """Groups with a settled pair come first, and then the largest."""
        is_new = all(index not in parts for index in group)
        return is_new, -len(group)

    open_parts = [part for part in shares if shares[part]]
    shuffled = random.Random(seed).sample(groups, len(groups))
    for group in sorted(shuffled, key=priority):
        taken = Counter(parts[index] for index in group if index in parts)
        if taken:
            chosen = taken.most_common(1)[0][0]
        elif len(group) > 1:
            chosen = max(open_parts, key=lambda part: room(part, group))
        else:  # single pairs fill all parts at the same pace
            chosen = max(open_parts, key=lambda part: room(part, group) / shares[part])
        for index in group:
            if index not in parts:
                parts[index] = chosen
                held[chosen, labels[index]] += 1
    return [parts[index] for index in range(len(labels))]
