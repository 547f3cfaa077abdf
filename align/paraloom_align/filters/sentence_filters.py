"""Sentence filters: junk that is told by one sentence's form alone, in any language."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import regex

from paraloom_core.text.normalizing import is_lower
from paraloom_core.text.photo_credits import has_credit
from paraloom_core.text.sentences import ends_sentence

NO_FINAL_STOP = "no final stop"
MID_SENTENCE = "starts in mid-sentence"

_NEVER = math.inf
_FIRST_TWO = regex.compile(r"[\p{Pi}\p{Pf}\p{Ps}\p{Sc}\p{Cf}\"'¿¡ ]*(.?)(.?)")
_NUMBER = regex.compile(r"\d+(?:[.,:/-]\d+)*")
_FRACTION = regex.compile(r"[.,](\d\d?|\d{4})$")
_YEAR = regex.compile(r"(?:19|20)\d\d")
_BRACKETS = ("()", "[]", "（）")
_SEPARATOR = regex.compile(r"[,;:،؛、，]|\s[-–]\s")
_DOUBLE_QUOTE = regex.compile(r"[\"“”„«»「」]|''|’’|‘‘")

Test = Callable[[str, int], bool]
"""Whether a sentence, given with its number of words, has a fault."""


@dataclass(frozen=True)
class SentenceFilter:
    reason: str  # under which its rejections are counted
    rejects: Test
    shortest_title: float = 0  # in words, to which it applies
    # Dialogue is short, a quotation in a book runs over sentences, and a verse may start in mid-sentence.
    applies_to_versions: bool = False


@dataclass(frozen=True)
class _Density:
    """A threshold for things in a sentence: at least `fewest` of them, and at least one in so many words."""

    fewest: int
    one_in: int

    def is_reached(self, found: int, length: int) -> bool:
        return found >= self.fewest and self.one_in * found >= length


_MANY_NUMBERS = _Density(fewest=4, one_in=4)
_MANY_AMOUNTS = _Density(fewest=3, one_in=10)  # numbers that are no years, if one has a fraction
_MANY_FRACTIONS = _Density(fewest=2, one_in=8)
_MANY_SEPARATORS = _Density(fewest=5, one_in=3)


def _matches(*alternatives: str) -> Test:
    pattern = regex.compile("|".join(alternatives))
    return lambda text, length: bool(pattern.search(text))


def _is_mostly_figures(text: str, length: int) -> bool:
    numbers = _NUMBER.findall(text)
    fractions = sum(bool(_FRACTION.search(number)) for number in numbers)
    amounts = sum(not _YEAR.fullmatch(number) for number in numbers)
    return (
        _MANY_NUMBERS.is_reached(len(numbers), length)
        or _MANY_FRACTIONS.is_reached(fractions, length)
        or (fractions > 0 and _MANY_AMOUNTS.is_reached(amounts, length))
    )


def _is_enumeration(text: str, length: int) -> bool:
    separators = _SEPARATOR.findall(_NUMBER.sub("", text))
    return _MANY_SEPARATORS.is_reached(len(separators), length)


def _is_unclosed(text: str, length: int) -> bool:
    has_lone_quote = len(_DOUBLE_QUOTE.findall(text)) % 2 == 1
    return has_lone_quote or any(text.count(pair[0]) != text.count(pair[1]) for pair in _BRACKETS)


def _starts_in_mid_sentence(text: str, length: int) -> bool:
    first, second = _FIRST_TWO.match(text).groups()
    return not first.isalnum() or (is_lower(first) and not second.isupper())  # but "iPhone" may open a sentence


SENTENCE_FILTERS = (
    SentenceFilter(
        "cut off",
        _matches(r"(?:\.\.|…)[\p{P} ]*$", r"^\p{P}*(?:\.\.|…)", r"[:：] *$"),
        shortest_title=10,  # a shorter one ends in dots for effect
        applies_to_versions=True,
    ),
    SentenceFilter(
        "broken characters",
        _matches(r"\ufffd|[ÃÄÅØÙÐ][\u0080-\u00bf€‚ƒ„…†‡ˆ‰Š‹ŒŽ˜™š›œžŸ]|â€", r"[.!?] \p{P}{2,}$", r"\p{L}\?\p{Ll}"),
        applies_to_versions=True,
    ),
    SentenceFilter(
        "link or markup",
        _matches(
            r"https?:|www\.|\.com\b|\S@|@\w|#\p{L}",
            r"</?[a-z]+\b[^>]*>|&\w+;|[{}►▶→»]{2}|[{}►▶→©]|//",
            r"\|(?![|\p{Pe}\p{Pf}\"']*$)|^[\p{Latin}\P{L}]*\|",  # but a last stroke may be a danda
        ),
        applies_to_versions=True,
    ),
    SentenceFilter(
        "dateline or credit",
        _matches(
            r"^(?:\p{Lu}[\p{Lu}.'’]+[ ,/]+){1,4}(?:\p{Lu}[\p{Ll}.]+ )?(?:\(\p{L}[\p{L} ]*\) ?[-–—:]?|[-–—])",
            r"^\p{Lu}{3,}(?: \p{Lu}{2,})+ ?:",
            r"^[^.]{0,40}\(\p{Lu}\p{L}+\) ?[-–—]",
            r"^(?:\p{Lu}[\p{L}.,]+ ){1,3}\(\p{Lu}{2,}\) ?\p{Lu}\p{Ll}+ (?=\p{Lu})",
            r"^[(（【\[][^)）】\]]{1,30}[)）】\]] ?\p{L}",
            # Without spaces or capitals, a byline in brackets or a colon shows where the dateline ends.
            r"^[\p{Lo}\d-]{2,20}(?:[(（]\p{Lo}{4}|：(?![“「『]))",
            r"\([^()]*\p{L} ?/ ?\p{L}[^()]*\)\.?$",
        ),
        shortest_title=_NEVER,  # as in "UN CHIEF: Talks will go on"
    ),
    SentenceFilter("dateline or credit", lambda text, length: has_credit(text), shortest_title=_NEVER),
    SentenceFilter("section label", _matches(r"^\p{L}+(?: \p{L}+)? / ")),
    SentenceFilter(
        "sentences run together",
        _matches(r"\p{Ll}{2}[.!?]\p{Lu}", r"\p{Ll}{3}\p{Lu}{3}", r"\p{Lu}{4}\p{Ll}{3}", r"\p{Ll}{4}\p{Lu}\p{Ll}{3}"),
        applies_to_versions=True,
    ),
    SentenceFilter("a list", _matches(r"^\(?\d\d? ?[-–)] ", r"^\d\d?\.\p{Lo}", r"^\d\d?-\p{Lu}\p{Ll}")),
    SentenceFilter("end of a quotation", _matches(r"^(?:[^'‘’]|(?<=\w)['’](?=\w))*[.!?]['’](?!['’])")),
    SentenceFilter(
        "a price line", _matches(r"(?<![\d.,])\d{1,3}[.,]\d{4}(?![.,]?\d)", r"\d[.,]\d\d ?[%٪]", r"%\d+[.,]\d\d(?!\d)")
    ),
    # Agencies end a caption with the whole date, and perhaps the place.
    SentenceFilter(
        "photo caption", _matches(r"(?:\b\d\d?,|, \d\d? \p{L}+) (?:19|20)\d\d(?:, [^,]{1,30}(?:, [^,]{1,15})?)?\.$")
    ),
    SentenceFilter("mostly figures", _is_mostly_figures, applies_to_versions=True),
    SentenceFilter("a list", _is_enumeration),
    SentenceFilter("part of a quotation", _is_unclosed),
    SentenceFilter(MID_SENTENCE, _starts_in_mid_sentence, shortest_title=_NEVER),
    SentenceFilter(NO_FINAL_STOP, lambda text, length: not ends_sentence(text), shortest_title=_NEVER),
)


def sentence_faults(text: str, length: int, is_title: bool, is_from_version: bool = False) -> Iterator[str]:
    """The reason of each filter that rejects this sentence of `length` words."""
    for each in SENTENCE_FILTERS:
        is_spared = (is_title and length < each.shortest_title) or (is_from_version and not each.applies_to_versions)
        if not is_spared and each.rejects(text, length):
            yield each.reason
