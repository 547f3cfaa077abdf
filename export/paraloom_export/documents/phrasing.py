"""Phrases that the documents share: numbers with their nouns, and the unit in which text is counted.

Only where spaces part words is that unit known to be the word.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import regex

from paraloom_core.reports.parts import Grid, Heading, Part, Report
from paraloom_core.text.languages import Language, language_for

_WORD = re.compile(r"(?<!stop )\b[Ww]ord(?=s?\b)")
_LETTER = regex.compile(r"\p{L}")
_UNSPACED_LETTER = regex.compile(r"(?=\p{L})[\p{Line_Break=SA}\p{Line_Break=ID}\p{Line_Break=CJ}]")
_TIBETAN_LETTER = regex.compile(r"(?=\p{L})\p{Tibetan}")
_SHARE_OF_LETTERS = 0.25  # that makes a script the corpus's own; Latin names take many letters beside it
# Also written with a space after each syllable, though their pairing rules are not scaled: Hmong, Mien, Muong, Tay.
_OTHER_SYLLABIC = {"mww", "hnj", "ium", "mtq", "tyz"}


def some(size: int, noun: str) -> str:
    """A number with its noun: "1 pair", "1,200 pairs"."""
    return f"{size:,} {noun}{'' if size == 1 else 's'}"


def were(size: int, noun: str = "pair", of: int = 0) -> str:
    """Open a sentence with "3 pairs were", or with "The pairs were" if that is all `of` those in the release."""
    if 1 < size == of:
        return f"The {noun}s were"
    return f"{some(size, noun)} {'was' if size == 1 else 'were'}"


def listed(parts: Iterable[str]) -> str:
    """Join parts as "a, b and c"."""
    *first, last = parts
    return f"{', '.join(first)} and {last}" if first else last


def span(first: object, last: object) -> str:
    """Word a range, which may be a single value."""
    return f"{first}" if first == last else f"{first} to {last}"


@dataclass(frozen=True)
class Unit:
    name: str
    definition: str  # a sentence

    def worded(self, text: str) -> str:
        """Our own text about counts, with this unit wherever it says "word". It must quote no one."""
        return _WORD.sub(lambda word: self.name.capitalize() if word[0] == "Word" else self.name, text)

    def in_report(self, report: Report) -> Report:
        return [self._in_part(part) for part in report]

    def _in_part(self, part: Part) -> Part:
        if isinstance(part, Grid):
            rows = [list(map(self.worded, row)) for row in part.rows]
            return replace(part, rows=rows, caption=self.worded(part.caption))
        if isinstance(part, Heading):
            return Heading(self.worded(part.text))
        return self.worded(part) if isinstance(part, str) else part


WORD = Unit("word", "Words are cut at Unicode's word boundaries and compared without case; punctuation is no word.")
_SYLLABLE = Unit("syllable", "The script marks the ends of syllables and not of words, so the counts are of syllables.")
_SEGMENT = Unit(
    "token",
    "The script has no spaces between words, so the counts are of tokens as ICU cuts them, by a dictionary where it "
    "has one. Another segmenter gives other counts.",
)
_TOKEN = Unit("token", "The counts are of tokens, cut at Unicode's word boundaries, and a word may be several.")


def unit_of(language: Language, sentences: Iterable[str]) -> Unit:
    """The unit of a corpus in this language, by its data and by the script of some of its sentences."""
    text = "".join(sentences)
    enough = _SHARE_OF_LETTERS * len(_LETTER.findall(text))
    if len(_UNSPACED_LETTER.findall(text)) > enough:
        return _SEGMENT
    is_syllabic = language_for(language.tag).word_scale > 1 or language.code in _OTHER_SYLLABIC
    if is_syllabic or len(_TIBETAN_LETTER.findall(text)) > enough:
        return _SYLLABLE
    return _TOKEN if language.word_scale > 1 else WORD
