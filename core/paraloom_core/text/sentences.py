"""Cutting text into sentences, with abbreviations learnt from the project's own text."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import regex

from paraloom_core.text.languages import Language, look_alikes
from paraloom_core.text.normalizing import is_lower

# A German quotation closes with “ or «, which elsewhere open one; after a stop and before a space, they close.
# Direction marks, which are not seen, may stand anywhere among them.
_CLOSERS = r"(?:[\p{Pe}\p{Pf}\p{Bidi_Control}\"'＂]|[\p{Pi}](?=[\s\p{Bidi_Control}]|$))*"
_DIRECTION_MARKS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_FOOTNOTES = r"(?:(?: ?\[\d[\d,– -]{0,9}\]|\[[^\[\]]{1,24}\](?=[ \[]|$)|[⁰¹²³⁴-⁹*†‡]{1,3}(?= |$)){1,9})?"
_STOPS = r"\p{Sentence_Terminal}…།\u037e"  # with the Greek question mark
_COMMAS = "၊᜵᭞꧈․"  # Unicode's terminators that part clauses: Burmese, Philippine, Balinese, Javanese and Armenian
_BEYOND_LATIN = re.compile("[^\0-\u036f\u1e00-\u20ff]")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]")
_TOKEN_BEFORE = regex.compile(r"(?r)[\p{L}\p{M}\p{N}.]{0,30}")
_NEXT_WORD = regex.compile(r"[^\p{L}\p{N}]{0,6}([\p{L}\p{M}\p{N}]*)")
_ACRONYM = regex.compile(r"(?:\p{L}\p{M}*\.|\p{Lu}\p{Ll}\.)+\p{L}\p{M}*")
_SPACED_ACRONYM = regex.compile(r"\p{L}\. \p{L}\.")
_ORDINAL = regex.compile(r"\d{1,3}|[IVX]+|\d\d?\.\d\d?")
_RUN_ON = regex.compile(
    r"(?<=\p{Ll}{2}[\"”»)]?[.!?]+[\"”]?)\p{Lu}(?:\p{Ll}|\p{Lu}{2})"
    r"|(?<=\p{Lo}\p{M}*[\"”»)]?[.!?]+\p{Bidi_Control}*)\p{Lo}"
)
_ABJAD = regex.compile(r"[\p{Arabic}\p{Hebrew}]")  # no sentence ends in a word of one such letter
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_FULL_STOPPED = regex.compile(r"(?<![\p{L}\p{M}\p{N}.'’])(\p{L}[\p{L}\p{M}]{0,4})\.(?=( ?)(.?))")
_BRACKETED = re.compile(r"\([^()]{1,60}\)|（[^（）]{1,60}）|《[^《》]{1,40}》|「[^「」]{1,60}」(?=[ぁ-ゖゝ-ゟ])")
_OPENING_ASIDE = regex.compile(r"(\(\p{Lu}\p{L}{3}[^()]{0,40}\)) (?=\p{Lu})")  # (Applause), or an agency's name
_BETWEEN_DIGITS = regex.compile(r"(?<=\d)[^。！？।॥።။។\s]\d")  # ６．３, 18:30
_OPEN_QUOTE = regex.compile(r"(?r)[\p{L}\p{M}] [\"“«‘'][^\"“”«»‘]{1,300}")
# Where a paragraph ends its sentences with the second mark, the first stands in names and abbreviations.
_YIELDS_TO = {"．": "。", "﹒": "。", ".": "।"}
_VOWELLESS_TITLE = regex.compile(r"[A-Z][b-df-hj-np-tv-xz]{1,3}")  # Dr, Mnr, Bpk
_SPACED_STOPS = ".!?…"
_WIDEST_WRAP = 100
_FULL_LINE = 0.7  # of the widest line
_NO_ROOM_LEFT = 0.85  # of the widest line, with the next word added
_INSIDE_SHARE = 0.6  # of an abbreviation's uses, that must be inside a sentence
_TIMES_AT_START = 3  # for each time that a starter has its capital inside a sentence
_NEAR = 300  # characters


def _stops(never: list[str]) -> str:
    """A character class of the marks that end sentences, less those that `never` do."""
    return rf"[[{_STOPS}]--[{_COMMAS}{regex.escape(''.join(mark for mark in never if len(mark) == 1))}]]"


def _typed_stops(own: list[str], never: list[str]) -> str:
    """A pattern for marks that end sentences, though Unicode does not say so.

    A language's own marks count anywhere, and a script's look-alikes between words of that script.
    """
    kinds = [f"(?:{'|'.join(map(regex.escape, own))})+"] if own else []
    firsts = {mark[0] for mark in own}
    for script, usual in look_alikes().items():
        if marks := [mark for mark in usual if mark not in never]:
            firsts |= {mark[0] for mark in marks}
            before = rf"(?<=\p{{{script}}}{{2}}[\p{{M}}\p{{N}}\p{{Pe}}\p{{Pf}}\"'%.,: -]{{0,12}})"
            after = rf"(?=\P{{L}}{{0,12}}(?:\p{{{script}}}|$))"
            kinds.append(f"{before}(?:{'|'.join(map(regex.escape, marks))}){{1,2}}{after}")
    return f"(?=[{regex.escape(''.join(sorted(firsts)))}])(?:{'|'.join(kinds)})" if kinds else "(?!)"


def _stop_patterns(own: list[str], never: list[str]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """The patterns of a possible sentence end: for any text, and for Latin text.

    Each has three groups: the marks, what closes after them, and a space.
    """
    ellipsis = r"|\.{3,}" if "." in never else ""  # which is another mark
    after = rf"({_CLOSERS}(?: [»།][.…]{{0,3}}(?= |$))?{_FOOTNOTES})( ?)"
    anywhere = regex.compile(rf"(?V1)({_stops(never)}+{ellipsis}|{_typed_stops(own, never)}){after}")
    if own or never:
        return anywhere, anywhere
    # Latin text has no look-alikes, and with the classes spelled out `re` finds its stops far sooner.
    stop = f"[{_in_latin(_stops([]))}]"
    return anywhere, re.compile(f"({stop}{stop}*)" + re.sub(r"\\p\{\w+\}", lambda name: _in_latin(name[0]), after))


@cache
def _in_latin(kind: str) -> str:
    """Spell out the members of a Unicode class that may stand in Latin text."""
    return re.escape("".join(regex.findall(f"(?V1){kind}", "".join(map(chr, range(0x2100))))))


_ENDS_WITH_STOP = regex.compile(rf"(?rV1)(?:{_stops([])}|{_typed_stops([], [])}) ?{_CLOSERS}{_FOOTNOTES}$")


def ends_sentence(text: str) -> bool:
    return text.endswith(".") or bool(_ENDS_WITH_STOP.match(text))


@dataclass(frozen=True)
class SplitterModel:
    """What a sample of text shows about its full stops."""

    abbreviations: frozenset[str] = frozenset()
    starters: frozenset[str] = frozenset()  # words whose capital shows that a sentence begins


def train_splitter(text: str) -> SplitterModel:
    """Learn abbreviations and sentence starters from a sample of text."""
    from nltk.tokenize.punkt import PunktTrainer

    trainer = PunktTrainer()
    trainer.train(text, finalize=False)
    return SplitterModel(_confirmed(trainer.get_params().abbrev_types, text), _starters(text))


def _confirmed(suspects: set[str], text: str) -> frozenset[str]:
    """Keep those of Punkt's abbreviations that are mostly seen inside a sentence.

    Punkt takes any word that always has a full stop for one, verbs of verb-final languages too.
    """
    seen: Counter[str] = Counter()
    inside: Counter[str] = Counter()
    for word, space, following in (match.groups() for match in _FULL_STOPPED.finditer(text)):
        if (key := word.lower()) in suspects:
            seen[key] += 1
            capital_or_short = word[0].isupper() or (not word.islower() and len(word) <= 2)
            inside[key] += bool(following) and (capital_or_short or is_lower(following) or not space)
    return frozenset(word for word, times in seen.items() if times > 1 and inside[word] >= _INSIDE_SHARE * times)


def _starters(text: str) -> frozenset[str]:
    """The words that have a capital at the start of a sentence, and hardly anywhere else."""
    first = Counter(regex.findall(r"(?:^|\p{Ll}{4}[.!?] )(\p{Lu}\p{Ll}*)\b(?!\.)", text, regex.MULTILINE))
    inside = Counter(regex.findall(r"(?<=[\p{Ll},] |\d\. )\p{Lu}\p{Ll}*", text))
    return frozenset(word for word, times in first.items() if times >= 2 and times > _TIMES_AT_START * inside[word])


class Splitter:
    """Cuts text into sentences, by the language's data and what was learnt from the project's text."""

    def __init__(self, language: Language, model: SplitterModel) -> None:
        self._language = language
        self._model = model
        self._listed = {form.rstrip(".") for word in language.abbreviations.split() for form in (word, word.lower())}
        self._abbreviations = self._listed | model.abbreviations
        self._speech_verbs = tuple(language.speech_verbs.split())
        never = language.never_ends.split()
        own = [mark for mark in language.sentence_ends.split() if mark not in never]
        self._own_marks = tuple(own)
        self._any_stop, self._latin_stop = _stop_patterns(own, never)

    def split(self, text: str) -> list[str]:
        """The sentences of a cleaned text. Between them they hold all of it."""
        if self._language.split_by_line:
            return [line for line in text.split("\n") if line]
        stops = self._any_stop if _BEYOND_LATIN.search(text) else self._latin_stop
        sentences = (sentence for paragraph in paragraphs(text) for sentence in self._sentences(paragraph, stops))
        return [part for sentence in sentences for part in _without_aside(sentence)]

    def _sentences(self, paragraph: str, stops: re.Pattern[str]) -> Iterator[str]:
        start = 0
        first_word = _WORD.search(paragraph)
        uses_capitals = not paragraph.islower()
        brackets = _BRACKETED.finditer(paragraph)
        bracket = next(brackets, None)
        for stop in stops.finditer(paragraph):
            if stop.end() == len(paragraph) or not first_word:
                break
            while bracket and bracket.end() <= stop.end():
                bracket = next(brackets, None)
            if bracket and bracket.start() < stop.start():
                continue
            if first_word.start() < stop.start() and self._ends(paragraph, start, stop, uses_capitals):
                yield paragraph[start : stop.end()].strip()
                start = stop.end()
                first_word = _WORD.search(paragraph, start)
        yield paragraph[start:]

    def _ends(self, text: str, start: int, stop: re.Match[str], uses_capitals: bool) -> bool:
        """Whether this stop ends the sentence that began at `start`."""
        if stop[0] == ". " and self._is_between_words(text, start, stop):  # as most are, which need no more checks
            return True
        marks, closers, space = stop.groups()
        closers = closers.strip(_DIRECTION_MARKS)
        following = _NEXT_WORD.match(text, stop.end())[1]
        if not following or text[stop.end()] in ",;:،，、" or (closers and text.startswith(". ", stop.end())):
            return False
        if closers and self._speech_verbs and text.startswith(self._speech_verbs, stop.end()):
            return False
        if not space and (_BETWEEN_DIGITS.match(text, stop.start()) or text[stop.end()] == "/"):
            return False
        if (marks != "." or not following[0].isupper()) and _goes_on_without_capitals(text, start, stop, following):
            return False
        if marks[-1] not in _SPACED_STOPS or marks.endswith(self._own_marks):
            return not (uses_capitals and marks[-1] in ":;\u037e" and is_lower(following[0]))
        if _UNSPACED.match(following):
            return "." not in marks and "…" not in marks
        if uses_capitals and is_lower(following[0]):
            return False
        token = _TOKEN_BEFORE.match(text, start, stop.start())[0].lstrip(".")
        if _SPACED_ACRONYM.match(text, stop.start() - len(token)):
            return False
        if not space and not (len(token) not in (1, 2) and _RUN_ON.match(text, stop.end())):
            return False
        if marks != "." or closers:
            return True
        return self._ends_after(token, following, opens=stop.start() - len(token) == start)

    def _is_between_words(self, text: str, start: int, stop: re.Match[str]) -> bool:
        """Whether an ordinary word in lower case comes before the stop, and a capital letter after it."""
        word = text[max(start, stop.start() - _NEAR) : stop.start()].rpartition(" ")[2]
        is_ordinary = len(word) > 2 and word.isalpha() and word.islower() and word not in self._abbreviations
        return is_ordinary and text[stop.end()].isupper() and text[stop.end()].isalpha()

    def _ends_after(self, token: str, following: str, opens: bool) -> bool:
        """Whether the full stop after this token is more than a part of it."""
        may_be_acronym = token.isupper() and len(token) > 1 and token not in self._listed
        if "." in token and not token.isascii() and token.rpartition(".")[2] in self._listed:  # spelled-out initials
            return following in self._model.starters
        if token.lower() in self._listed and not (may_be_acronym and following.istitle()):
            return token.islower() and following in self._model.starters
        if _ORDINAL.fullmatch(token):
            return not opens and (not self._language.ordinals or following in self._model.starters)
        if len(token) <= 2 and token.isalpha() and following[0].isdigit():  # No. 1, ca. 1600
            return False
        is_initial = len(token) == 1 and (token.isupper() or bool(_ABJAD.match(token)))
        if not self._listed and (token == "Prof" or _VOWELLESS_TITLE.fullmatch(token)):
            return following in self._model.starters
        if is_initial or _ACRONYM.fullmatch(token) or token.lower() in self._model.abbreviations:
            return following in self._model.starters
        return True


def _without_aside(sentence: str) -> tuple[str, ...]:
    """Part an opening aside, such as "(Applause)", from its sentence."""
    aside = sentence.startswith("(") and _OPENING_ASIDE.match(sentence)
    return (aside[1], sentence[aside.end() :]) if aside else (sentence,)


def _goes_on_without_capitals(text: str, start: int, stop: re.Match[str], following: str) -> bool:
    """Whether there is a sign that this mark ends no sentence, for scripts in which the next letter cannot tell."""
    marks, closers, _ = stop.groups()
    if marks in _YIELDS_TO:
        return _YIELDS_TO[marks] in text[max(stop.start() - _NEAR, 0) : stop.end() + _NEAR]
    if marks == "I":  # a danda, or a Roman numeral
        return text[stop.start() - 1] == " " and not text.endswith(marks)
    if marks == "។":  # ។ល។ is "etc."
        return "។ល។" in text[max(stop.start() - 2, 0) : stop.end() + 2]
    # A question or cry that is quoted in mid-sentence still waits for its verb.
    closers = closers.strip(_DIRECTION_MARKS)
    is_quoted = bool(closers) and marks[-1] in "?!؟፧" and following[0].isalpha() and not _UNSPACED.match(following)
    return (
        is_quoted
        and following[0].title() == following[0].lower()
        and bool(_OPEN_QUOTE.match(text, start, stop.start()))
    )


def paragraphs(text: str) -> Iterator[str]:
    """Cut a text into paragraphs. A line is one, unless it was wrapped in the middle of a sentence."""
    lines = text.split("\n")
    width = max(map(len, lines))
    is_hard_wrapped = _is_hard_wrapped(lines, width)
    parts: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if line:
            parts.append(line)
        if line and following:
            next_word = following.partition(" ")[0]
            if is_hard_wrapped and len(line) + len(next_word) >= _NO_ROOM_LEFT * width:
                continue
            if not ends_sentence(line) and (is_lower(following[0]) or line[-1] in ",،，、"):
                continue
        if parts:
            yield " ".join(parts)
            parts = []


def _is_hard_wrapped(lines: list[str], width: int) -> bool:
    """Whether the lines were broken at a fixed width, whatever their sentences."""
    if width > _WIDEST_WRAP or len(lines) == 1:
        return False
    unfinished = sum(len(line) > _FULL_LINE * width and not ends_sentence(line) for line in lines)
    return (
        unfinished >= 2
        and any(map(ends_sentence, lines))
        and any(is_lower(line[:1]) or not line.isascii() for line in lines)
    )
