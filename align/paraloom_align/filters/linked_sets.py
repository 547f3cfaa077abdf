"""Keeping a negative from linking two sets of versions that a release has put in different splits."""

from collections import defaultdict
from collections.abc import Sequence

import sqlalchemy as sa

from paraloom_core.store.schema import AUDIT, articles, pairs, sentences
from paraloom_core.store.stored_texts import story_of

ACROSS_SPLITS = "links two released splits"

_SET = sa.select(story_of()).join_from(sentences, articles).where(articles.c.is_version)


class LinkedSets:
    """The groups of sets that queued pairs link, each set known by its story, and the splits that they are bound to."""

    def __init__(self, connection: sa.Connection) -> None:
        self._joined_to: dict[int, int] = {}
        self._splits: defaultdict[int, set[str]] = defaultdict(set)  # by the set that stands for its group
        stories = (_SET.where(sentences.c.id == pairs.c[f"sentence{side}_id"]).scalar_subquery() for side in "12")
        audited = sa.case((pairs.c.drawn_by == AUDIT, "train"))
        bound_to = sa.func.coalesce(pairs.c.split, pairs.c.given_split, audited)
        for split, *own in connection.execute(sa.select(bound_to, *stories).distinct()):
            if sets := list(filter(None, own)):
                self.link(sets[0], sets[-1])
                self._splits[self._group(sets[0])].update([split] if split else [])

    def are_apart(self, first: int, second: int) -> bool:
        """Whether a pair of these two sets would bring a set into a further split."""
        one, other = self._splits[self._group(first)], self._splits[self._group(second)]
        return bool(one and other and one != other)

    def link(self, first: int, second: int) -> None:
        one, other = self._group(first), self._group(second)
        if one != other:
            self._joined_to[other] = one
            self._splits[one] |= self._splits[other]

    def _group(self, story: int) -> int:
        while story in self._joined_to:
            story = self._joined_to[story]
        return story


def would_link_splits(connection: sa.Connection, ids: Sequence[int]) -> bool:
    """Whether these two sentences are from sets that must stay apart."""
    stories = set(connection.scalars(_SET.where(sentences.c.id.in_(ids))))
    return len(stories) > 1 and LinkedSets(connection).are_apart(*stories)
