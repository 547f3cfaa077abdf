"""Telling that an article is stored already, or that two are one text, as when outlets print the same wire story.

Keys are stored, so a change to how they are worked out would hide the copies of earlier articles.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paraloom_core.records import Article
from paraloom_core.text.normalizing import ZERO_WIDTH_SPACE, clean_line, fingerprint
from paraloom_crawler.urls import absolute, url_key

_SHINGLE_BYTES = 24
_BANDS, _ROWS = 10, 3
_BINS = _BANDS * _ROWS
_BIN_WIDTH = np.uint64(2**64 // _BINS)
_BIN_STARTS = np.arange(_BINS, dtype=np.uint64) * _BIN_WIDTH
_SHORTEST_BYTES = 300  # in a shorter text, a few changed words make another story
_COPY_SHARE = 0.7
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)
_SHIFT = np.uint64(29)


class KeyedArticle(NamedTuple):
    """An article with its keys, worked out before the store is locked."""

    article: Article
    key: int
    url_key: int | None
    sketch: list[int]
    line_keys: list[int]
    lead_length: int = 0  # of what was put before the text after the keys were worked out


def with_keys(article: Article, canonical: str | None = None) -> KeyedArticle:
    """Work out an article's keys.

    A page is known by its canonical address and title, which survive edits; other articles by their text.
    """
    address_key = _address_key(article)
    key = _key(article, address_key, canonical)
    text = article.text.replace(ZERO_WIDTH_SPACE, "")
    return KeyedArticle(article, key, address_key, sketch(text), article.line_keys())


def article_key(article: Article) -> int:
    """The key of an article that is no page."""
    return _key(article, _address_key(article), None)


def _address_key(article: Article) -> int | None:
    address = absolute(article.url) if article.url else None
    return url_key(address) if address else None


def _key(article: Article, address_key: int | None, canonical: str | None) -> int:
    # A title's line breaks and zero-width spaces make no other article of it.
    title = clean_line(article.title or "")
    text = article.text.replace(ZERO_WIDTH_SPACE, "")
    if canonical:
        return fingerprint(str(url_key(canonical)), title or text)
    return fingerprint(str(address_key or article.url or article.outlet), title, text)


def sketch(text: str) -> list[int]:
    """Keys of which near copies very probably share one (banded MinHash). The first is of the exact text."""
    hashes = _shingles(text)
    keys = [fingerprint("text", text)]
    if len(hashes):
        least = _least_in_bins(hashes).reshape(_BANDS, _ROWS)
        keys += ((least @ _MIXERS) >> np.uint64(1)).tolist()
    return keys


def _least_in_bins(hashes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The least hash in each bin. An empty bin borrows from the next that has one."""
    least = np.full(_BINS + 1, hashes.max())  # the last is for the few hashes beyond the bins
    np.minimum.at(least, (hashes // _BIN_WIDTH).view(np.int64), hashes)
    least.sort()
    return least.take(least.searchsorted(_BIN_STARTS), mode="wrap")


def is_copy(text: str, other: str) -> bool:
    """Whether two texts share most of their shingles."""
    if text == other:
        return True
    first = _without_repeats(_shingles(text))
    second = _without_repeats(_shingles(other))
    both = np.concatenate([first, second])
    both.sort(kind="stable")  # which merges two sorted runs in one pass
    shared = np.count_nonzero(both[1:] == both[:-1])
    return bool(shared > 0 and shared >= _COPY_SHARE * max(len(first), len(second)))


def _without_repeats(hashes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    ordered = np.sort(hashes)
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_first]


def _shingles(text: str) -> NDArray[np.uint64]:
    """Hashes of every run of bytes. Bytes, not words, so that any script will do."""
    data = text.lower().encode().translate(None, b" \n")  # clean text has no other white space
    if len(data) < _SHORTEST_BYTES:
        return np.empty(0, np.uint64)
    eight_bytes = np.ndarray(len(data) - 7, "<u8", data, strides=(1,)).copy()
    hashes = np.zeros(len(data) - _SHINGLE_BYTES + 1, np.uint64)
    for part, mixer in enumerate(_MIXERS):
        hashes ^= eight_bytes[8 * part : 8 * part + len(hashes)]
        hashes *= mixer
        hashes ^= hashes >> _SHIFT
    return hashes
