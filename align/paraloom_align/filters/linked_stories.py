"""Keeping a new pair from linking two stories that are bound to different splits. A set of versions is a story."""

from collections import defaultdict
from collections.abc import Sequence

import sqlalchemy as sa

from paraloom_core.store.schema import AUDIT, IMPORTED, articles, pairs, sentences, silver_pairs
from paraloom_core.store.stored_texts import story_of

ACROSS_SPLITS = "links two splits"

_STORY = sa.select(story_of()).join_from(sentences, articles).where(articles.c.stage != IMPORTED)


class LinkedStories:
    """The groups of stories that queued pairs link, and the splits that they are bound to. Silver binds to train."""

    def __init__(self, connection: sa.Connection) -> None:
        self._joined_to: dict[int, int] = {}
        self._splits: defaultdict[int, set[str]] = defaultdict(set)  # by the story that stands for its group
        stories = (_STORY.where(sentences.c.id == pairs.c[f"sentence{side}_id"]).scalar_subquery() for side in "12")
        audited = sa.case((pairs.c.drawn_by == AUDIT, "train"))
        bound_to = sa.func.coalesce(pairs.c.split, pairs.c.given_split, audited)
        for split, *own in connection.execute(sa.select(bound_to, *stories).distinct()):
            if known := list(filter(None, own)):
                self.link(known[0], known[-1])
                self._splits[self._group(known[0])].update([split] if split else [])
        mined = sa.union(*map(sa.select, silver_pairs.c["sentence1_id", "sentence2_id"]))
        for story in connection.scalars(_STORY.where(sentences.c.id.in_(mined)).distinct()):
            self._splits[self._group(story)].add("train")

    def are_apart(self, first: int, second: int) -> bool:
        """Whether a pair of these two stories would bring a story into a further split."""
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
    """Whether these two sentences are from stories that must stay apart."""
    stories = set(connection.scalars(_STORY.where(sentences.c.id.in_(ids))))
    return len(stories) > 1 and LinkedStories(connection).are_apart(*stories)
