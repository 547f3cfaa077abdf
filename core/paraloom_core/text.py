"""Text is stored as published, and folded only to be compared."""

import hashlib
import re
import unicodedata
from functools import lru_cache

from icu4py.breakers import WordBreaker
from icu4py.locale import Locale

from paraloom_core.languages import Language

# Windows punctuation read as Latin-1 lands on the C1 controls: U+0092 is ’ and U+0085 is ….
_C1 = {chr(byte): bytes([byte]).decode("cp1252", "ignore") for byte in range(0x80, 0xA0)}
_CONTROL = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x9f\u200b\ufeff\ufffe\uffff\ud800-\udfff]")
_LINE_BREAK = re.compile("\r\n|[\n\r\u2028\u2029]")
_APOSTROPHES = dict.fromkeys("’‘ʼ`´", "'")
# Soft hyphens, joiners and direction marks. The Persian ZWNJ is part of a word's spelling, so it stays.
_INVISIBLE = "\u00ad\u061c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069"
# ICU would cut 2018'de in two; with the modifier-letter apostrophe it does not.
_SUFFIX_ON_NUMBER = re.compile(r"(?<=\d)['’](?=[^\W\d])")
_ALPHANUMERIC = re.compile(r"[^\W_]")


def clean_line(text: str) -> str:
    """One line with single spaces and no control characters."""
    return " ".join(_without_controls(text).split())


def clean_text(text: str) -> str:
    """Clean each line, and keep at most one empty line between paragraphs."""
    lines = (" ".join(line.split()) for line in _LINE_BREAK.split(_without_controls(text)))
    return re.sub("\n{3,}", "\n\n", "\n".join(lines)).strip()


def _without_controls(text: str) -> str:
    return _CONTROL.sub(lambda control: _C1.get(control[0], ""), text)


def fingerprint(*parts: str) -> int:
    """A 63-bit key for the parts, the same in every run and for NFC and NFD."""
    data = unicodedata.normalize("NFC", "\0".join(parts)).encode()
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest()) >> 1


def name_key(name: str) -> str:
    """Equal for two spellings of a name that differ only in letter case, the Turkish İ included."""
    return unicodedata.normalize("NFKC", name).replace("İ", "i").casefold()


class Tokenizer:
    """Cuts words by Unicode's rules, with dictionaries for scripts that have no spaces."""

    def __init__(self, language: Language) -> None:
        self._locale = Locale(language.code)
        dropped = dict.fromkeys(_INVISIBLE + language.ignore, "")
        self._letters = str.maketrans({**dropped, **_APOSTROPHES, **language.fold})
        self.word = lru_cache(maxsize=1 << 18)(self._word)

    def fold(self, text: str) -> str:
        composed = unicodedata.normalize("NFKC", text).translate(self._letters)
        return unicodedata.normalize("NFC", composed.casefold())

    def tokens(self, text: str) -> list[str]:
        """Words, punctuation and spaces as they are written."""
        return list(WordBreaker(_SUFFIX_ON_NUMBER.sub("ʼ", unicodedata.normalize("NFC", text)), self._locale))

    def words(self, text: str) -> list[str]:
        """The folded tokens that are not punctuation."""
        return list(filter(None, map(self.word, self.tokens(text))))

    def overlap(self, first: str, second: str) -> float:
        """The words that both have, over all their distinct words."""
        one, other = set(self.words(first)), set(self.words(second))
        return len(one & other) / max(len(one | other), 1)

    def _word(self, token: str) -> str:
        folded = "".join(self.fold(token).split())
        return folded if _ALPHANUMERIC.search(folded) else ""
