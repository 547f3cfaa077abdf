"""Dealing pairs into splits or folds, so that nothing learnt in one is tested in another."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

import regex

from paraloom_core.groups import Groups
from paraloom_core.records import LabelledPair
from paraloom_core.text import name_key

Part = TypeVar("Part", bound=Hashable)

_NOT_LETTERS = regex.compile(r"[\p{P}\p{Z}]+")


def related_pairs(pairs: Sequence[LabelledPair]) -> list[list[int]]:
    """The places of pairs that share a sentence or an article, directly or through others."""
    groups = Groups[Hashable]()
    for place, pair in enumerate(pairs):
        for shared in (
            _letters(pair.sentence1),
            _letters(pair.sentence2),
            *((id_,) for id_ in pair.articles),
        ):
            groups.link(shared, place)
    members = defaultdict(list)
    for place in range(len(pairs)):
        members[groups.of(place)].append(place)
    return list(members.values())


def _letters(sentence: str) -> str:
    """The same for copies that differ in case, spacing or punctuation."""
    return _NOT_LETTERS.sub("", name_key(sentence)) or sentence


def deal(
    groups: list[list[int]],
    labels: Sequence[Hashable],
    shares: Mapping[Part, float],
    seed: int,
    settled: Mapping[int, Part] | None = None,
) -> list[Part]:
    """A part for each place. Groups stay whole, and each label is shared out as nearly as that allows.

    A settled place keeps its part, and draws the rest of its group there.
    """
    parts = dict(settled or {})
    totals = Counter(labels)
    held = Counter((part, labels[place]) for place, part in parts.items())

    def room(part: Part, group: list[int]) -> float:
        return sum(shares[part] - held[part, labels[place]] / totals[labels[place]] for place in group)

    waiting = random.Random(seed).sample(groups, len(groups))
    for group in sorted(waiting, key=lambda group: (not any(place in parts for place in group), -len(group))):
        taken = Counter(parts[place] for place in group if place in parts)
        if taken:
            part = taken.most_common(1)[0][0]
        else:
            # Large groups go where most room is left; single pairs fill all parts at the same pace.
            open_parts = [part for part in shares if shares[part]]
            part = max(open_parts, key=lambda part: room(part, group) / (shares[part] if len(group) == 1 else 1))
        for place in group:
            if place not in parts:
                parts[place] = part
                held[part, labels[place]] += 1
    return [parts[place] for place in range(len(labels))]
