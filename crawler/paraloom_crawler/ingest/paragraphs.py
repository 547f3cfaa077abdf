"""Joining the lines of subtitles or of a wrapped text into paragraphs that hold whole sentences."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from paraloom_core.text.languages import Language
from paraloom_core.text.normalizing import is_lower
from paraloom_core.text.sentences import ends_sentence
from paraloom_crawler.ingest.removals import Removals

COMMAS = tuple(",،，、")
NEW_TURN = "⁃"  # a dash that cleaning puts in place of a speaker's name
DASH = regex.compile(r"^(\p{Cf}*)(?:⁃|[-‐–—－]+(?!\d)) ?")  # that opens a speaker's turn
TRAILS_OFF = regex.compile(r"(?r) ?(?:\.\.\.?|…|[-–—])$")
LETTER = regex.compile(r"\p{L}")
WORD = regex.compile(r"[\p{L}\p{M}]+")

_STOPS_A_LINE = 0.3  # a text with fewer does not mark the ends of its sentences
_CAPITAL_ONE_IN = 5  # lines that open with one, in a text that has capitals

_NEXT_SPEAKER = regex.compile(r"(?<=[\p{Sentence_Terminal}…][\"”»]?) (?=[-‐–—－] ?[\p{Lu}\p{Lo}¿¡])")
_TAKES_UP = regex.compile(r"(?:\.\.\.?|…|[-–—]) ?")
_STOP = regex.compile(r"[\p{Sentence_Terminal}།]+")
_LAST_WORD = regex.compile(r"(?r)(?<![\p{L}\p{M}'’])([\p{L}\p{M}.]{1,12})\.$")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}，、]{2}")
_BEFORE_HYPHEN = regex.compile(r"(?r)([\p{L}\p{M}]+)([-‐¬\xad])$")


def is_punctuated(lines: Sequence[str], language: Language) -> bool:
    """Whether a text marks the ends of its sentences."""
    stops = sum(len(_STOP.findall(line)) for line in lines)
    return not language.split_by_line and stops >= _STOPS_A_LINE * len(lines)


def opens(line: str) -> bool:
    """Whether a line begins with a capital, where not all its letters are."""
    return DASH.sub("", line).lstrip("¿¡\"'“«")[:1].isupper() and not line.isupper()


def paragraphs(lines: Sequence[str], language: Language, has_stops: bool, removals: Removals) -> list[str]:
    """Join the lines that run on into one another. An empty line is a break."""
    turns = [turn for line in lines for turn in _NEXT_SPEAKER.split(line)]
    kept = []
    for group in _Breaks(turns, language, has_stops).groups(_whole_words(turns, removals)):
        paragraph = joined(group, removals)
        if LETTER.search(paragraph):
            kept.append(paragraph)
        else:
            removals.note("lines without a letter", paragraph)
    return kept


def _whole_words(lines: Sequence[str], removals: Removals) -> Sequence[str]:
    """Mend the words that are cut at the end of a line.

    The text's other words show whether a hyphen is the word's own. Where they do not, it goes as most in the text do.
    """
    cuts = {}
    for index, (line, following) in enumerate(pairwise(lines)):
        if (left := _BEFORE_HYPHEN.match(line)) and (right := WORD.match(following)) and not right[0].istitle():
            cuts[index] = (left[1].lower(), left[2], right[0].lower())
    if not cuts:
        return lines
    text = regex.sub(r"(?<![\p{L}\p{M}])[\p{L}\p{M}]+[-‐¬\xad]\n[\p{L}\p{M}]+", "", "\n".join(lines).lower())
    words = {*WORD.findall(text), *regex.findall(r"\b\w+-\w+", text, overlapped=True)}
    verdicts = {index: _is_cut(*cut, words) for index, cut in cuts.items()}
    is_usual = sum(each is True for each in verdicts.values()) > sum(each is False for each in verdicts.values())
    mended = [[line] for line in lines]
    for index, verdict in reversed(verdicts.items()):
        if is_usual if verdict is None else verdict:
            removals.note("hyphens that cut a word", "{}{} {}".format(*cuts[index]))
            mended[index] = [lines[index][:-1], *mended[index + 1]]
            mended[index + 1] = []
    return ["".join(parts) for parts in mended if parts]


def _is_cut(left: str, hyphen: str, right: str, words: set[str]) -> bool | None:
    """Whether two parts are one word, judged by a text's words. None if they do not tell."""
    if hyphen not in "-‐":
        return True
    if left == right or f"{left}-{right}" in words:
        return False
    if left + right in words:
        return True
    return False if right in words and (left in words or len(right) > 2) else None


class _Breaks:
    """Tells a line break inside a sentence from one between two."""

    def __init__(self, lines: Sequence[str], language: Language, has_stops: bool) -> None:
        self._has_stops = has_stops
        self._abbreviations = {word.rstrip(".") for word in language.abbreviations.lower().split()}
        inner = {word for line in lines for word in WORD.findall(line)[1:]}
        self._common_words = {word for word in inner if word.islower()}  # whose capital shows a new sentence
        self._has_capitals = _CAPITAL_ONE_IN * sum(map(opens, lines)) >= sum(map(bool, lines))

    def groups(self, lines: Sequence[str]) -> Iterator[list[str]]:
        """Group the lines that run on into one another."""
        group: list[str] = []
        for line, following in pairwise([*lines, ""]):
            if line:
                group.append(line)
            if group and not (following and self._runs_on(line, following)):
                yield group
                group = []

    def _runs_on(self, line: str, following: str) -> bool:
        word = WORD.search(following)
        first = word[0] if word else ""
        starts_lower = self._has_capitals and is_lower(first[:1])
        if is_lower(following[0]) and _BEFORE_HYPHEN.match(line):
            return True
        if TRAILS_OFF.search(line):
            return starts_lower or (following.startswith(("..", "…")) and not first[:1].isupper())
        if DASH.match(following):
            return starts_lower and not following.startswith(NEW_TURN) and not ends_sentence(line)
        if ends_sentence(line):
            last = _LAST_WORD.match(line)
            return bool(last and last[1].lower() in self._abbreviations and self._is_no_opening(first))
        if starts_lower or not self._has_stops:
            return starts_lower
        is_heading = line.isupper() and not following.isupper()
        return line.endswith(COMMAS) or (not is_heading and self._is_no_opening(first))

    def _is_no_opening(self, word: str) -> bool:
        return not (word[:1].isupper() and word.lower() in self._common_words)


def joined(lines: Sequence[str], removals: Removals) -> str:
    """Join lines, without a speaker's dash, or the dots or dashes that carry a sentence over to the next cue."""
    parts = [DASH.sub(r"\1", lines[0])]
    if parts[0] and parts[0] != lines[0] and not lines[0].startswith(NEW_TURN):
        removals.note("speakers' dashes", lines[0])
    for line in lines[1:]:
        mark = _TAKES_UP.match(line)
        is_its_own = line.startswith(("–", "—")) or line[1:2].isdigit()  # a dash in the sentence, or a minus
        if mark and (TRAILS_OFF.search(parts[-1]) or not is_its_own):
            removals.note("dots and dashes that carry a sentence on", line)
            parts[-1] = TRAILS_OFF.sub("", parts[-1])
            line = line[mark.end() :]
        is_hyphenated = _BEFORE_HYPHEN.match(parts[-1])
        parts.append(line if is_hyphenated or _UNSPACED.match(parts[-1][-1:] + line[:1]) else f" {line}")
    return "".join(parts).strip()
