"""Knowing a version again that an earlier Paraloom stored. That cleaned files otherwise, and kept a book in one set."""

from collections import defaultdict
from functools import lru_cache

import regex
import sqlalchemy as sa

from paraloom_core import limits
from paraloom_core.store.schema import IS_ARTICLE, articles

_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{L}\p{M}]+")
_NUMBERING = regex.compile(r" \(\d+\)$")  # of a set whose name was taken


class EarlierVersions:
    """The stored versions that have no list of references, not even an empty one."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self._by_name = defaultdict(list)
        query = sa.select(*articles.c["id", "outlet", "given_story"]).order_by(articles.c.id)
        earlier = query.where(articles.c.is_version, IS_ARTICLE, articles.c.row_references.is_(None))
        for id_, outlet, set_name in connection.execute(earlier):
            self._by_name[outlet.removeprefix(f"{set_name}/")].append((id_, set_name))
        self._stored_phrases = lru_cache(limits.VERSIONS_IN_A_SET)(self._read_phrases)

    def set_of(self, set_name: str, name: str, text: str) -> str | None:
        """The set that has this version: under the same names, and with most of its phrases. None if none has."""
        for id_, stored_name in self._by_name.get(name, ()):
            if f"{set_name} ".startswith(f"{_NUMBERING.sub('', stored_name)} "):  # a book's name may follow
                stored, given = self._stored_phrases(id_), _phrases(text)
                if 2 * len(stored & given) > min(len(stored), len(given)):
                    return str(stored_name)
        return None

    def _read_phrases(self, id_: int) -> set[int]:
        return _phrases(self._connection.execute(sa.select(articles.c.text).where(articles.c.id == id_)).scalar_one())


def _phrases(text: str) -> set[int]:
    """A hash for each run of three words in a paragraph, or for all the words of a shorter one."""
    paragraphs = (tuple(_WORD.findall(paragraph)) for paragraph in text.split("\n\n"))
    return {hash(words[start : start + 3]) for words in paragraphs for start in range(max(len(words) - 2, 1))}
