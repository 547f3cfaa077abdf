"""Cutting text into words, and folding them to be compared."""

import re
from functools import lru_cache
from itertools import accumulate, pairwise

from icu4py.breakers import WordBreaker
from icu4py.locale import Locale

from paraloom_core.text.languages import Language
from paraloom_core.text.normalizing import normalized
from paraloom_core.text.scripts import transliteration

# Models of the newest format depend on these tables: see identify's model formats before changing one.
_INVISIBLE = "\u00ad\u061c\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069"
# Arabic and Hebrew vowel points, the tatweel, and the Armenian marks of intonation, which stand inside words.
_POINTS = "".join(map(chr, [*range(0x64B, 0x653), 0x670, 0x640, *range(0x591, 0x5BE), 0x5C1, 0x5C2, 0x5C7])) + "՛՜՞"
_TWINS = {
    **dict.fromkeys(_INVISIBLE + _POINTS, ""),
    **dict.fromkeys("’‘ʼʻʽʹ`´ꞌꞋ՚׳", "'"),
    **dict(zip("یىکہۃ٫٬״৷", 'ييكهة.,"।', strict=True)),
    # Letters that are also typed as a consonant, a virama and a joiner.
    **dict(zip("ൺൻർൽൾൿৎ", ["ണ്", "ന്", "ര്", "ല്", "ള്", "ക്", "ত্"], strict=True)),
}
_UNCHANGED = {code: code for code in range(0x700)}  # `translate` is slow over a letter that its table lacks
_NATIVE_DIGIT = re.compile(r"[^\D0-9]")
# ICU would cut 2018'de, ko`prik and צה”ל in two; with the modifier-letter apostrophe or the gershayim it does not.
_INNER_MARK = r"['’”{accents}](?=[^\W\d])(?:(?<=\d['’])|(?<=[^\W\d][^'’”])|(?<=[א-ת]”))"
_ALPHANUMERIC = re.compile(r"[^\W_]")


class Tokenizer:
    """Cuts words by Unicode's rules, with dictionaries for scripts that have no spaces."""

    def __init__(self, language: Language, accents: str = "`´′") -> None:
        """Inside a word, the `accents` are taken for apostrophes."""
        self._inner_mark = re.compile(_INNER_MARK.format(accents=accents))
        self._locale = Locale(language.code)
        own = {letter: twin for letter, twin in language.fold.items() if len(letter) == 1}
        # The language has the last word: Persian folds the Arabic ي to its own ی, not the other way round.
        neutral = {letter: own.get(twin, twin) for letter, twin in _TWINS.items() if letter not in own.values()}
        self._letters = _UNCHANGED | str.maketrans({**neutral, **dict.fromkeys(language.ignore, ""), **own})
        self._digraphs = [(letters, twin) for letters, twin in language.fold.items() if len(letters) > 1]
        self._in_one_script = transliteration(language.transliteration) if language.transliteration else None
        self.word = lru_cache(maxsize=1 << 18)(self._word)

    def fold(self, text: str) -> str:
        """The text as it is compared: without case, in one script, with look-alike letters and digits spelled alike."""
        folded = normalized("NFC", normalized("NFKC", text).translate(self._letters).casefold())
        for letters, twin in self._digraphs:
            folded = folded.replace(letters, twin)
        if self._in_one_script:
            folded = self._in_one_script(folded)
        return folded if folded.isalpha() else _NATIVE_DIGIT.sub(lambda digit: str(int(digit[0])), folded)

    def tokens(self, text: str) -> list[str]:
        """Words, punctuation and spaces as they are written."""
        joined = self._inner_mark.sub(lambda mark: "״" if mark[0] == "”" else "ʼ", normalized("NFC", text))
        if self._in_one_script and self._in_one_script.is_before_cutting:
            ends = accumulate(map(len, WordBreaker(self._in_one_script(joined), self._locale)), initial=0)
            return [joined[start:end] for start, end in pairwise(ends)]
        return list(WordBreaker(joined, self._locale))

    def words(self, text: str) -> list[str]:
        """The folded tokens that are not punctuation."""
        return list(filter(None, map(self.word, self.tokens(text))))

    def word_of_each(self, tokens: list[str]) -> list[str]:
        """What `word` gives for each token. They are folded as one text, which is quicker for many that are new."""
        distinct = list(dict.fromkeys(tokens))
        folded = self.fold("\0".join([*distinct, ""])).split("\0")[:-1]  # cleaned text has no such character
        words = dict(zip(distinct, map(_as_word, folded), strict=True))
        return list(map(words.__getitem__, tokens))

    def overlap(self, first: str, second: str) -> float:
        """The Jaccard overlap of two texts: the words that both have, over all their distinct words."""
        one, other = set(self.words(first)), set(self.words(second))
        return len(one & other) / max(len(one | other), 1)

    def _word(self, token: str) -> str:
        """Fold a token. Punctuation and spaces give an empty string."""
        return _as_word(self.fold(token))


def _as_word(folded: str) -> str:
    if folded.isalpha():
        return folded
    # At a word's edge, ICU keeps some apostrophes and cuts off others: togʻ, but tog‘.
    folded = "".join(folded.split()).strip("'")
    return folded if _ALPHANUMERIC.search(folded) else ""
