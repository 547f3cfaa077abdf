"""Knowing a sentence again by its length and hash. No text is split into sentences, so no splitter can disagree."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

DIGITS = 32  # of the SHA-256, in hexadecimal


class Fingerprint(NamedTuple):
    digest: str
    length: int  # in Unicode code points


def fingerprint_of(sentence: str) -> Fingerprint:
    return Fingerprint(hashlib.sha256(sentence.encode()).hexdigest()[:DIGITS], len(sentence))


def find_sentences(text: str, wanted: Collection[Fingerprint]) -> dict[Fingerprint, str]:
    """Find the wanted sentences in a text, by hashing each stretch that has a wanted length and cuts no word."""
    line = _one_line(text)
    edges = [index for index in range(len(line) + 1) if _is_edge(line, index)]
    starts = [index for index in edges if line[index : index + 1] != " "]
    ends = {index for index in edges if line[index - 1 : index] != " "}
    by_length = defaultdict(set)
    for fingerprint in wanted:
        by_length[fingerprint.length].add(fingerprint)
    found = {}
    for length, missing in by_length.items():
        for stretch in (line[start : start + length] for start in starts if start + length in ends):
            if (fingerprint := fingerprint_of(stretch)) in missing:
                found[fingerprint] = stretch
                missing.remove(fingerprint)
                if not missing:
                    break
    return found


def stands_in(sentence: str, text: str) -> bool:
    """Whether `find_sentences` would find the sentence in this text."""
    line = _one_line(text)
    return any(_is_edge(line, start) and _is_edge(line, start + len(sentence)) for start in _places(sentence, line))


def _places(sentence: str, line: str) -> Iterator[int]:
    """Each index at which the sentence begins in the line."""
    start = -1
    while (start := line.find(sentence, start + 1)) >= 0:
        yield start


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _is_edge(line: str, index: int) -> bool:
    """Whether a cut at this index leaves every word whole."""
    return not (0 < index < len(line) and line[index - 1 : index + 1].isalnum())
