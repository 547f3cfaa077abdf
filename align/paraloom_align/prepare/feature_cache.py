"""The features of many sentences. No word spans a space, so each chunk between spaces is tokenized only once."""

from array import array
from collections.abc import Iterable
from itertools import accumulate

import numpy as np

from paraloom_align.prepare.sentence_features import SentenceFeatures, features_in, mark
from paraloom_align.search.kernels import Bytes, Ints, Longs, kernel
from paraloom_align.search.vocabulary import Vocabulary
from paraloom_core.text.words import Tokenizer

_REMEMBERED_CHUNKS = 1_500_000  # about 100 MB
_LINE_FEED = ord("\n")


class FeatureCache:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._forget()

    def features(self, lines: Iterable[str]) -> list[SentenceFeatures]:
        return features_in(self.marked(lines))

    def marked(self, lines: Iterable[str]) -> bytes:
        """The marked text of the lines."""
        if self._chunks.size > _REMEMBERED_CHUNKS:
            self._forget()
        chunks, lengths, new = self._chunks.number(map(str.encode, lines))
        self._learn(new)
        known = np.frombuffer(self._marked, np.uint8), np.frombuffer(self._starts, np.int64)
        return _lines(chunks, lengths, *known).tobytes()

    def _forget(self) -> None:
        self._chunks = Vocabulary()
        self._marked = bytearray()  # the marked text of one chunk after another
        self._starts = array("q", [0])

    def _learn(self, chunks: list[str]) -> None:
        """Mark new chunks, at one go, since starting the tokenizer is slow."""
        tokens = self._tokenizer.tokens("\n".join([*chunks, ""]))
        words = self._tokenizer.word_of_each(tokens)
        parts = [token if token == "\n" else mark(token, word) for token, word in zip(tokens, words, strict=True)]
        marked = "".join(parts).encode().split(b"\n")[:-1]
        self._starts.extend(accumulate(map(len, marked), initial=self._starts.pop()))
        self._marked += b"".join(marked)


@kernel
def _lines(chunks: Ints, lengths: Longs, marked: Bytes, starts: Longs) -> Bytes:
    """Put the marked text of the chunks together, in lines of so many chunks each."""
    size = len(lengths)
    for chunk in chunks:
        size += starts[chunk + 1] - starts[chunk]
    text = np.empty(size, np.uint8)
    read = filled = 0
    for length in lengths:
        for chunk in chunks[read : read + length]:
            for index in range(starts[chunk], starts[chunk + 1]):
                text[filled] = marked[index]
                filled += 1
        text[filled] = _LINE_FEED
        read, filled = read + length, filled + 1
    return text
