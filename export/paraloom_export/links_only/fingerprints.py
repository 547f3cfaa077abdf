"""Knowing a sentence again by its length and hash. No text is split into sentences, so no splitter can disagree."""

import hashlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import regex

from paraloom_core.text.normalizing import normalized

DIGITS = 32  # of the SHA-256, in hexadecimal

# Where a sentence of a version may begin or end: beside punctuation or a row's end, or at a space in Thai and its kin.
_BREAK = regex.compile(r"[^\w ]|(?<=\p{Line_Break=SA}) | (?=\p{Line_Break=SA})|^|$")
_SPACE_AFTER_UNSPACED_STOP = regex.compile(r"(?<=[。！？」』])\s")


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


def find_in_rows(rows: Sequence[str], wanted: Collection[Fingerprint]) -> dict[Fingerprint, str]:
    """Find the wanted sentences in a version's rows or paragraphs: as a whole row, or else between two breaks.

    A book is too long to try every stretch of words, as a page is tried.
    """
    rows = list(map(_one_line, rows))
    found = {fingerprint: row for row in rows if (fingerprint := fingerprint_of(row)) in wanted}
    if len(found) == len(wanted):
        return found
    text = "\n".join(rows)
    closed_up = _SPACE_AFTER_UNSPACED_STOP.sub("", text)  # as sentences are joined into one side
    for form in dict.fromkeys((text, closed_up, normalized("NFC", text))):
        if lengths := {fingerprint.length for fingerprint in wanted if fingerprint not in found}:
            stretches = _between_breaks(form, lengths)
            found |= {fingerprint: each for each in stretches if (fingerprint := fingerprint_of(each)) in wanted}
    return found


def _between_breaks(text: str, lengths: set[int]) -> Iterator[str]:
    """Each stretch of one of these lengths from a break to a break, on one line."""
    line = text.replace("\n", " ")
    breaks = {index for match in _BREAK.finditer(text) for index in match.span()}
    starts = {index + 1 if line[index : index + 1] == " " else index for index in breaks}
    ends = sorted({index - 1 if line[index - 1 : index] == " " else index for index in breaks})
    longest = max(lengths)
    for start in starts:
        within = ends[bisect_right(ends, start) : bisect_right(ends, start + longest)]
        yield from (line[start:end] for end in within if end - start in lengths)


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
