"""From subtitle cues, or lines of any text, to paragraphs that hold whole sentences and nothing but speech.

Everything is told by its form, so no language needs a list of phrases.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from paraloom_core.text.languages import Language
from paraloom_core.text.normalizing import clean_line, is_lower
from paraloom_core.text.sentences import ends_sentence
from paraloom_crawler.ingest.cleaning import unescaped

_EDGE_CUES = 3  # at the start and at the end, where credits stand
_PAUSE_MS = 3000
_STOPS_A_LINE = 0.3  # a text with fewer does not mark the ends of its sentences
_LONGEST_CREDIT = 100
_ROLE_WORDS = 3  # at most, before the name in a credit
_CAPITAL_ONE_IN = 5  # lines that open with one, in a text that has capitals

_TAG = regex.compile(r"<rt>[^<>]*</rt>|</?[a-zA-Z][^<>\n]{0,200}>|\{\\[^{}\n]{0,200}\}")
_CAPTION = r"\[[^][]{0,200}\]|\([^()]{0,200}\)|（[^（）]{0,200}）|【[^【】]{0,200}】"
_CAPTIONS = regex.compile(rf"(?:{_CAPTION}):?|^[-–— ]*\*[^*]{{1,200}}\*$|[♩-♬]|^#|#$", regex.MULTILINE)
_ONLY_CAPTION = regex.compile(rf"[-–— ]*(?:{_CAPTION})")
_SPEAKER = regex.compile(r"^(?:>>+ ?|[-‐–—] ?)?\p{Lu}{2}[\p{Lu}\d .'#-]{0,25}: ?(?!\d)|^>>+")
_ADDRESS = regex.compile(r"https?://|www\.|\w\.(?:com|org|net)\b|\w@\w+\.\w|©", regex.IGNORECASE)
_COLON = regex.compile(r"\D ?[:：]")
_DASH = regex.compile(r"^(\p{Cf}*)[-‐–—－]+(?!\d) ?")
_NEXT_SPEAKER = regex.compile(r"(?<=[\p{Sentence_Terminal}…][\"”»]?) (?=[-‐–—－] ?[\p{Lu}\p{Lo}¿¡])")
_TRAILS_OFF = regex.compile(r"(?r) ?(?:\.\.\.?|…|[-–—])$")
_TAKES_UP = regex.compile(r"(?:\.\.\.?|…|[-–—]) ?")
_VERSE_NUMBER = regex.compile(r"^\[?\d{1,3}(?:[:.]\d{1,3})*[].)]? ")
_STOP = regex.compile(r"[\p{Sentence_Terminal}།]+")
_LETTER = regex.compile(r"\p{L}")
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_LAST_WORD = regex.compile(r"(?r)(?<![\p{L}\p{M}'’])([\p{L}\p{M}.]{1,12})\.$")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}，、]{2}")


class Cue(NamedTuple):
    start: int  # milliseconds
    end: int
    text: str


def from_cues(cues: Sequence[Cue], language: Language) -> list[str]:
    """The paragraphs of a subtitle track."""
    spoken = [cue._replace(text=text) for cue in cues if (text := _speech(cue.text))]
    is_punctuated = _is_punctuated([cue.text for cue in spoken], language)
    has_lower_case = 2 * sum(cue.text.isupper() for cue in spoken) < len(spoken)
    lines: list[str] = []
    last_end = 0
    for index, cue in enumerate(spoken):
        is_at_edge = min(index, len(spoken) - 1 - index) < _EDGE_CUES
        if _ADDRESS.search(cue.text) or (is_at_edge and _is_credit(cue, spoken[index + 1 : index + 2], is_punctuated)):
            continue
        own = [line for line in cue.text.split("\n") if not (has_lower_case and _is_sign(line))]
        if own[:1] == lines[-1:] and cue.start <= last_end:  # captions that roll up repeat their last line
            del own[:1]
        if cue.start - last_end > _PAUSE_MS and not is_lower(cue.text[0]):
            lines.append("")
        if not is_punctuated and not any(map(_DASH.match, own[1:])):
            own = [_joined(own)] if own else []
        lines += own
        last_end = cue.end
    return _paragraphs(lines, language, is_punctuated)


def from_lines(lines: Sequence[str], language: Language) -> list[str]:
    """The paragraphs of a text. Its lines may be wrapped, and an empty one is a break."""
    kept = [clean_line(_without_markup(line)) for line in lines]
    filled = list(filter(None, kept))
    if 2 * sum(bool(_VERSE_NUMBER.match(line)) for line in filled) > len(filled):
        kept = [part for line in kept for part in _VERSE_NUMBER.sub("\n", line).split("\n")]
    kept = ["" if _is_no_text(line) else line for line in kept]
    return _paragraphs(kept, language, _is_punctuated(filled, language))


def _without_markup(text: str) -> str:
    return unescaped(_TAG.sub("", text))


def _is_no_text(line: str) -> bool:
    return bool(_ONLY_CAPTION.fullmatch(line) or (len(line) <= _LONGEST_CREDIT and _ADDRESS.search(line)))


def _speech(cue: str) -> str:
    """A cue without its markup and captions. A speaker's name becomes a dash, which marks a new turn."""
    lines = map(clean_line, _CAPTIONS.sub("", _without_markup(cue)).split("\n"))
    return "\n".join(line for line in (_SPEAKER.sub("-", line) for line in lines) if any(map(str.isalnum, line)))


def _is_sign(line: str) -> bool:
    """Whether a line tells of a sound or a sign. Those are written in capitals, and are no sentences."""
    return line.isupper() and not ends_sentence(line) and not regex.search(r"\p{Lo}|,$", line)


def _is_credit(cue: Cue, following: Sequence[Cue], is_punctuated: bool) -> bool:
    """Whether a cue is a credit: it has the form "role: name", or is no sentence and leads into none."""
    if ends_sentence(cue.text):
        label, colon, name = cue.text.partition(": ")
        return bool(colon) and name.istitle() and len(name.split()) > 1 and len(label.split()) <= _ROLE_WORDS
    if is_punctuated and cue.text[-1] not in ",،，、-–—":
        runs_on = any(after.start - cue.end < _PAUSE_MS and not _opens(after.text) for after in following)
        if not runs_on:
            return True
    return bool(_COLON.search(cue.text)) and not any(is_lower(after.text[0]) for after in following)


def _opens(line: str) -> bool:
    """Whether it begins with a capital, where not all its letters are."""
    return _DASH.sub("", line).lstrip("¿¡\"'“«")[:1].isupper() and not line.isupper()


def _is_punctuated(lines: Sequence[str], language: Language) -> bool:
    stops = sum(len(_STOP.findall(line)) for line in lines)
    return not language.split_by_line and stops >= _STOPS_A_LINE * len(lines)


def _paragraphs(lines: Sequence[str], language: Language, is_punctuated: bool) -> list[str]:
    turns = [turn for line in lines for turn in _NEXT_SPEAKER.split(line)]
    breaks = _Breaks(turns, language, is_punctuated)
    paragraphs = map(_joined, breaks.groups(turns))
    return [paragraph for paragraph in paragraphs if _LETTER.search(paragraph)]


class _Breaks:
    """Tells a line break inside a sentence from one between two."""

    def __init__(self, lines: Sequence[str], language: Language, is_punctuated: bool) -> None:
        self._is_punctuated = is_punctuated
        self._abbreviations = {word.rstrip(".") for word in language.abbreviations.lower().split()}
        inner = {word for line in lines for word in _WORD.findall(line)[1:]}
        self._common_words = {word for word in inner if word.islower()}  # whose capital shows a new sentence
        self._has_capitals = _CAPITAL_ONE_IN * sum(map(_opens, lines)) >= sum(map(bool, lines))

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
        word = _WORD.search(following)
        first = word[0] if word else ""
        starts_lower = self._has_capitals and is_lower(first[:1])
        if _TRAILS_OFF.search(line):
            return starts_lower or (following.startswith(("..", "…")) and not first[:1].isupper())
        if _DASH.match(following):
            return starts_lower and not ends_sentence(line)
        if ends_sentence(line):
            last = _LAST_WORD.match(line)
            return bool(last and last[1].lower() in self._abbreviations and self._is_no_opening(first))
        if starts_lower or not self._is_punctuated:
            return starts_lower
        is_heading = line.isupper() and not following.isupper()
        return line[-1] in ",،，、" or (not is_heading and self._is_no_opening(first))

    def _is_no_opening(self, word: str) -> bool:
        return not (word[:1].isupper() and word.lower() in self._common_words)


def _joined(lines: Sequence[str]) -> str:
    """Join lines, without a speaker's dash, or the dots or dashes that carry a sentence over to the next cue."""
    parts = [_DASH.sub(r"\1", lines[0])]
    for line in lines[1:]:
        if mark := _TAKES_UP.match(line):
            parts[-1] = _TRAILS_OFF.sub("", parts[-1])
        text = line[mark.end() :] if mark else line
        is_hyphenated = parts[-1][-1:] == "-" and parts[-1][-2:-1].isalpha()
        parts.append(text if is_hyphenated or _UNSPACED.match(parts[-1][-1:] + text[:1]) else f" {text}")
    return "".join(parts).strip()
