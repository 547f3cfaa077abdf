"""Grouping things that are linked, directly or through others."""

from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)


class Groups(Generic[T]):
    def __init__(self) -> None:
        self._parent: dict[T, T] = {}

    def link(self, first: T, second: T) -> None:
        self._parent[self.of(second)] = self.of(first)

    def of(self, item: T) -> T:
        """The one member that stands for the item's group."""
        while (parent := self._parent.get(item, item)) != item:
            self._parent[item] = self._parent.get(parent, parent)
            item = self._parent[item]
        return item
