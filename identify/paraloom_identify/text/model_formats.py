"""The formats of model files, each with the way in which it cuts and folds words.

A saved model's weights fit the features as they were computed when it was trained. So a format never changes, and
tests/fixtures holds each one to that. A change to the folding or to a system's features needs a new format, with
the old behaviour kept for the old ones. Save its fixtures with tests/keep_models.py.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from icu4py.breakers import WordBreaker

from paraloom_core.text.languages import Language
from paraloom_core.text.normalizing import normalized
from paraloom_core.text.words import Tokenizer

_APOSTROPHES = dict.fromkeys("’‘ʼ`´", "'")
_INVISIBLE = "\u00ad\u061c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069"
_SUFFIX_ON_NUMBER = re.compile(r"(?<=\d)['’](?=[^\W\d])")
_ALPHANUMERIC = re.compile(r"[^\W_]")


class FirstTokenizer(Tokenizer):
    """Cuts and folds words as the models of format 1 were trained on them. This never changes."""

    def __init__(self, language: Language) -> None:
        super().__init__(language)
        dropped = dict.fromkeys(_INVISIBLE + language.ignore, "")
        letters = str.maketrans({**dropped, **_APOSTROPHES, **language.fold})
        self._letters = {**letters}

    def fold(self, text: str) -> str:
        return normalized("NFC", normalized("NFKC", text).translate(self._letters).casefold())

    def tokens(self, text: str) -> list[str]:
        return list(WordBreaker(_SUFFIX_ON_NUMBER.sub("ʼ", normalized("NFC", text)), self._locale))

    def _word(self, token: str) -> str:
        folded = "".join(self.fold(token).split())
        return folded if _ALPHANUMERIC.search(folded) else ""


@dataclass(frozen=True)
class ModelFormat:
    number: int
    tokenizer: Callable[[Language], Tokenizer]  # cuts and folds the words for every system


def _second_tokenizer(language: Language) -> Tokenizer:
    """The tokenizer of format 2.

    MSRPC and PAN type a few apostrophes as accents. English is still cut there, so that their figures hold.
    """
    return Tokenizer(language, accents="") if language.code in ("en", "und") else Tokenizer(language)


FORMATS = {
    1: ModelFormat(1, FirstTokenizer),
    2: ModelFormat(2, _second_tokenizer),  # also folds digits, joiners and look-alike letters
}


def newest_format() -> ModelFormat:
    """The format of new models and of the benchmark."""
    return FORMATS[max(FORMATS)]
