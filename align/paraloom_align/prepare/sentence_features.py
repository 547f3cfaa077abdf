"""What the rules see of a sentence, and the columns and indexes in which the store keeps that."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, filterfalse
from typing import Any, NamedTuple

from paraloom_core.store.database import Store
from paraloom_core.store.schema import sentences
from paraloom_core.text.normalizing import fingerprint
from paraloom_core.text.words import Tokenizer

_REMEMBERED_CHARACTERS = 5_000_000  # about 500,000 chunks, or 100 MB
_WORDS_A_LOWER_CASE_ONE = 3  # at most, or else the capitals are a style and show no names

# In marked text a space follows each word, and one of these comes before a word that is not in lower case.
_CAPITALISED, _NUMBER, _CASELESS = "\t", "\v", "\f"
_NUMBERS = re.compile(f"{_NUMBER}[^ ]+ ")
_NAMES_AND_NUMBERS = re.compile(f"[{_CAPITALISED}{_NUMBER}][^ ]+ ")

FEATURE_COLUMNS = ("length", "words_key", "frame_key", "shows_names", "words")  # in the order of `sentences`
_KEY_INDEXES = [index for index in sentences.indexes if "article_id" not in index.columns]


class SentenceFeatures(NamedTuple):
    words: list[str]
    template: list[str]  # the words without names and numbers
    shows_names: bool  # false in scripts without capitals, and in ALL CAPS or Title Case

    @property
    def template_key(self) -> int:
        """The fingerprint of the template, which is stored as `frame_key`."""
        return fingerprint(*self.template)

    def column_values(self) -> tuple[int, int, int, bool, str]:
        """A value for each of the FEATURE_COLUMNS."""
        words = " ".join(self.words)
        return len(self.words), fingerprint(words), self.template_key, self.shows_names, words

    def sentence_row(self, article: int, text: str) -> dict[str, Any]:
        """The row of `sentences` for a sentence in an article's body."""
        columns = dict(zip(FEATURE_COLUMNS, self.column_values(), strict=True))
        return {"article_id": article, "is_title": False, **columns, "text": text}


def features_of(text: str, tokenizer: Tokenizer) -> SentenceFeatures:
    return _features(_marked(tokenizer.tokens(text), tokenizer))


class FeatureCache:
    """Gives the features of many sentences. No word spans a space, so each chunk between spaces is tokenized once."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._marked: dict[str, str] = {}
        self._characters = 0

    def features(self, lines: list[str]) -> Iterator[SentenceFeatures]:
        chunked = [line.split(" ") for line in lines]
        self._learn(chain.from_iterable(chunked))
        for chunks in chunked:
            yield _features("".join(map(self._marked.__getitem__, chunks)))

    def _learn(self, chunks: Iterable[str]) -> None:
        """Mark the chunks that have not been seen yet."""
        if self._characters > _REMEMBERED_CHARACTERS:
            self._marked, self._characters = {}, 0
        new = list(dict.fromkeys(filterfalse(self._marked.__contains__, chunks)))
        text = "\n".join(new) + "\n"  # at one go, since starting the tokenizer is slow
        tokens = iter(self._tokenizer.tokens(text))
        for chunk in new:
            up_to_line_break = iter(tokens.__next__, "\n")
            self._marked[chunk] = _marked(up_to_line_break, self._tokenizer)
        self._characters += len(text)


def _marked(tokens: Iterable[str], tokenizer: Tokenizer) -> str:
    """The folded words of the tokens as marked text."""
    parts = []
    for token in tokens:
        if not (word := tokenizer.word(token)):
            continue
        if token[0].islower():
            mark = ""
        elif token[0].isupper():
            mark = _CAPITALISED
        else:
            mark = _NUMBER if word[0].isdecimal() else _CASELESS
        parts.append(f"{mark}{word} ")
    return "".join(parts)


def _features(marked: str) -> SentenceFeatures:
    """Read the features off marked text."""
    words = marked.split()
    capitalised = marked.count(_CAPITALISED)
    lower = len(words) - capitalised - marked.count(_NUMBER) - marked.count(_CASELESS)
    shows_names = capitalised > 0 and _WORDS_A_LOWER_CASE_ONE * lower >= len(words)
    fillers = _NAMES_AND_NUMBERS if shows_names else _NUMBERS
    return SentenceFeatures(words, fillers.sub("", marked).split(), shows_names)


def drop_key_indexes(store: Store) -> None:
    """Drop the indexes on the sentences' keys. After a large import, building them is quicker than keeping them up."""
    with store.writing() as connection:
        for index in _KEY_INDEXES:
            index.drop(connection, checkfirst=True)


def ensure_key_indexes(store: Store) -> None:
    """Build the indexes on the sentences' keys, if they are missing.

    Call this before reading by those keys, as a run may have been killed while the indexes were down.
    """
    for index in _KEY_INDEXES:
        with store.writing() as connection:
            index.create(connection, checkfirst=True)
