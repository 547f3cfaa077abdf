"""Sentences that are not worth a rater's time, told by their form alone and in any language."""

import regex

from paraloom_core.sentences import ends_sentence, is_lower

CUT_OFF = "cut off"
NO_START = "starts in mid-sentence"
NO_END = "no final stop"
OPEN_QUOTE = "part of a quotation"

# Where most sentences are like this, it is how the language or the source writes.
MAY_BE_A_HABIT = (NO_START, NO_END)

_PATTERNS = {
    CUT_OFF: r"(?:\.\.|…)[\p{P} ]*$|^\p{P}*(?:\.\.|…)",
    "broken characters": r"\ufffd|[ÃÄÅØÙÐ][\u0080-\u00bf€‚ƒ„…†‡ˆ‰Š‹ŒŽ˜™š›œžŸ]|â€|\p{L}\?\p{Ll}",
    "link or markup": r"https?:|www\.|\.com\b|\S@|@\w|#\p{L}|</?[a-z]+\b[^>]*>|&\w+;|[{}|►▶→»]{2}|[{}|►▶→©]|//",
    "dateline or credit": (
        r"^(?:\p{Lu}[\p{Lu}.'’]+[ ,/]+){1,4}(?:\p{Lu}[\p{Ll}.]+ )?(?:\(\p{L}[\p{L} ]*\) ?[-–—:]?|[-–—])"
        r"|^[^.]{0,40}\(\p{Lu}\p{L}+\) ?[-–—]"
        r"|\([^()]*\p{L} ?/ ?\p{L}[^()]*\)\.?$"
    ),
    "sentences run together": r"\p{Ll}{2}[.!?]\p{Lu}|\p{Ll}{3}\p{Lu}{3}|\p{Lu}{4}\p{Ll}{3}",
}
_FLAWS = regex.compile("|".join(f"(?P<f{number}>{pattern})" for number, pattern in enumerate(_PATTERNS.values())))
_NAMES = {f"f{number}": name for number, name in enumerate(_PATTERNS)}
_FIRST = regex.compile(r"[\p{Pi}\p{Pf}\p{Ps}\p{Sc}\p{Cf}\"'¿¡ ]*(.?)(.?)")
_NUMBER = regex.compile(r"\d+(?:[.,:/-]\d+)*")
_SEPARATOR = regex.compile(r"[,;:،؛、，]|\s[-–]\s")
_DOUBLE_QUOTE = regex.compile(r"[\"“”„«»「」]|''|’’|‘‘")


def flaw_of(text: str, length: int, is_title: bool) -> str | None:
    if found := _FLAWS.search(text):
        return _NAMES[found.lastgroup]
    numbers = len(_NUMBER.findall(text))
    if numbers >= 4 and 4 * numbers >= length:
        return "mostly figures"
    separators = len(_SEPARATOR.findall(_NUMBER.sub("", text)))
    if separators >= 5 and 3 * separators >= length:
        return "a list"
    if len(_DOUBLE_QUOTE.findall(text)) % 2 or any(text.count(a) != text.count(b) for a, b in ("()", "[]", "（）")):
        return OPEN_QUOTE
    first, second = _FIRST.match(text).groups()
    if not first.isalnum() or (is_lower(first) and not second.isupper()):
        return NO_START
    return None if is_title or ends_sentence(text) else NO_END
