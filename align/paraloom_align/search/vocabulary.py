"""Numbering words, several times as fast as a dict would."""

from array import array
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from paraloom_align.search.kernels import Bytes, Ints, Longs, inlined, kernel, mix
from paraloom_core.progress import batched

_SPACE, _LINE_FEED = b" \n"
_TEXTS_AT_ONCE = 200


class Numbered(NamedTuple):
    tokens: Ints  # the number of each word, text after text
    lengths: Longs  # of the texts
    words: list[str]  # those that had no number yet, in order of first use


class Vocabulary:
    """Gives each word a number that it keeps. Two words are taken to be the same if their 64-bit hashes are."""

    def __init__(self) -> None:
        self.size = 0
        self._table = np.zeros((1, 2), np.int64)  # a hash, and its word's number plus 1

    def number(self, texts: Iterable[bytes]) -> Numbered:
        """Number the words of the texts. A text is words in UTF-8, with spaces between."""
        tokens, lengths, words = array("i"), array("q"), list[str]()
        for batch in batched(texts, _TEXTS_AT_ONCE):
            data = np.frombuffer(b"\n".join([*batch, b""]), np.uint8)
            hashes, starts, sizes = _hashed_words(data, len(batch))
            while len(self._table) <= 2 * self.size + len(hashes):
                self._table = _grown(self._table)
            numbers, spellings = _number(data, hashes, starts, self._table, self.size)
            new = spellings.tobytes().decode().split(" ")[:-1]
            tokens.frombytes(numbers.tobytes())
            lengths.frombytes(sizes.tobytes())
            words += new
            self.size += len(new)
        return Numbered(np.frombuffer(tokens, np.int32), np.frombuffer(lengths, np.int64), words)


@kernel
def _hashed_words(data: Bytes, lines: int) -> tuple[Longs, Longs, Longs]:
    """The hash of each word, where it starts, and how many words each line has."""
    hashes, starts = np.empty(len(data), np.int64), np.empty(len(data), np.int64)
    lengths = np.zeros(lines, np.int64)
    start = filled = line = hashed = 0
    for end in range(len(data)):
        if data[end] != _SPACE and data[end] != _LINE_FEED:
            hashed = mix(hashed + 1, data[end])
            continue
        hashes[filled], starts[filled] = hashed, start
        filled += end > start
        lengths[line] += end > start
        line += data[end] == _LINE_FEED
        start, hashed = end + 1, 0
    return hashes[:filled], starts[:filled], lengths


@kernel
def _number(data: Bytes, hashes: Longs, starts: Longs, table: Longs, known: int) -> tuple[Ints, Bytes]:
    """The number of each word, and the text of those that were new to the table."""
    numbers, spellings, size = np.empty(len(hashes), np.int32), np.full(len(data), _SPACE, np.uint8), 0
    for word in range(len(hashes)):
        slot = _slot(table, hashes[word])
        if not table[slot, 1]:
            known += 1
            table[slot, 0], table[slot, 1] = hashes[word], known
            index = starts[word]
            while data[index] != _SPACE and data[index] != _LINE_FEED:
                spellings[size] = data[index]
                size, index = size + 1, index + 1
            size += 1
        numbers[word] = table[slot, 1] - 1
    return numbers, spellings[:size]


@inlined
def _slot(table: Longs, hashed: int) -> int:
    """The row of the hash table that has this hash, or else the free one where it belongs."""
    slot = (hashed >> 32) & (len(table) - 1)
    while table[slot, 1] and table[slot, 0] != hashed:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@kernel
def _grown(table: Longs) -> Longs:
    larger = np.zeros((2 * len(table), 2), np.int64)
    for old in range(len(table)):
        if table[old, 1]:
            slot = _slot(larger, table[old, 0])
            larger[slot, 0], larger[slot, 1] = table[old, 0], table[old, 1]
    return larger
