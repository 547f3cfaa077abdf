"""Telling which text is from a source that the owner leaves out, for the queue and the release alike.

A sentence that was cut from an article is that article's. One that came from a file may be anyone's, so it is known
by its wording: its letters and digits, whatever a spreadsheet did to its case, spacing and punctuation.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate

import sqlalchemy as sa

from paraloom_core.remedies import Message, Set
from paraloom_core.settings import ExportSettings
from paraloom_core.store.queries import rows_with
from paraloom_core.store.schema import IMPORTED, articles, sentences
from paraloom_core.text.normalizing import name_key

RESERVED = "from a page that reserves text-mining rights"
TO_USE_RESERVED = Message(
    "Text from pages that reserve text-mining rights is left out. If you may use it, ",
    Set("export.leave_out_reserved", False),
)

_TELLING = 20  # bytes of wording: 20 Latin letters, or 7 Chinese characters. Less may stand anywhere by chance.
_SHORT_SENTENCE = 3 * _TELLING  # characters, which leaves room for spaces and punctuation
_NO_LETTERS = re.compile(r"[\W_ʼ]+")


def reserved_articles(connection: sa.Connection, settings: ExportSettings) -> list[int]:
    """The articles that are left out because their page reserves text-mining rights."""
    if not settings.leave_out_reserved:
        return []
    return list(connection.scalars(sa.select(articles.c.id).where(articles.c.reserved != "")))


def reserved_sentences(connection: sa.Connection, settings: ExportSettings) -> set[int]:
    """The stored sentences that stay out of the queue: those of such articles, and imported ones that quote them."""
    if not (reserved := reserved_articles(connection, settings)):
        return set()
    own = {id_ for (id_,) in rows_with(connection, sa.select(sentences.c.id), sentences.c.article_id, reserved)}
    from_files = sa.select(sentences.c.id, sentences.c.text).join(articles).where(articles.c.stage == IMPORTED)
    imported = dict(connection.execute(from_files).all())
    quoting = quoted_from(imported.values(), texts_of(connection, reserved))
    return own | {id_ for id_, text in imported.items() if text in quoting}


def texts_of(connection: sa.Connection, article_ids: Collection[int]) -> Iterator[str]:
    """What the store has of these articles. Short sentences come singly too, as do those left of a removed one."""
    for parts in rows_with(connection, sa.select(*articles.c["title", "lead", "text"]), articles.c.id, article_ids):
        yield from filter(None, parts)
    is_needed = (sa.func.length(sentences.c.text) < _SHORT_SENTENCE) | (articles.c.text == "")
    singly = sa.select(sentences.c.text).join(articles).where(is_needed)
    for (text,) in rows_with(connection, singly, articles.c.id, article_ids):
        yield text


def quoted_from(wanted: Iterable[str], texts: Iterable[str]) -> set[str]:
    """Those of the wanted sentences whose wording stands in one of the texts. A short one must be the whole text."""
    by_opening: defaultdict[bytes, list[tuple[bytes, str]]] = defaultdict(list)
    for sentence in set(wanted):
        if wording := b"".join(_words(sentence)):
            by_opening[wording[:_TELLING]].append((wording, sentence))
    if not by_opening:
        return set()
    found: set[str] = set()
    for text in texts:
        words = _words(text)
        whole = b"".join(words)
        last_start = max(len(whole) - _TELLING, 0)
        for start in accumulate(map(len, words), initial=0):
            if start <= last_start and (alike := by_opening.get(whole[start : start + _TELLING])):
                found.update(sentence for wording, sentence in alike if whole.startswith(wording, start))
    return found


def _words(text: str) -> list[bytes]:
    """The runs of letters and digits, without case."""
    return _NO_LETTERS.sub(" ", name_key(text).replace("ı", "i")).encode().split()
