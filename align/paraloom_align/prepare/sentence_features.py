"""What the rules see of a sentence, and the columns and indexes in which the store keeps that."""

import re
from collections.abc import Iterator
from itertools import starmap
from typing import Any, NamedTuple

from paraloom_core.store.database import Store
from paraloom_core.store.schema import sentences
from paraloom_core.text.normalizing import bytes_key
from paraloom_core.text.words import Tokenizer

_WORDS_A_LOWER_CASE_ONE = 3  # at most, or else the capitals are a style and show no names

# Marked text has a line for each sentence, and in it the folded words in UTF-8. A space follows each word, and one of
# these comes before a word that is not in lower case.
CAPITALISED, _NUMBER, _CASELESS = "\t", "\v", "\f"
_MARKS = (CAPITALISED + _NUMBER + _CASELESS).encode()
_CAPITALISED_WORD = re.compile(f"{CAPITALISED}[^ ]+ ".encode())
_NUMBER_WORD = re.compile(f"{_NUMBER}[^ ]+ ".encode())

FEATURE_COLUMNS = ("length", "words_key", "frame_key", "shows_names", "words")  # in the order of `sentences`
Values = tuple[int, int, int, bool, str]
_KEY_INDEXES = [index for index in sentences.indexes if "article_id" not in index.columns]


class SentenceFeatures(NamedTuple):
    words: list[str]
    template: list[str]  # the words without names and numbers
    shows_names: bool  # false in scripts without capitals, and in ALL CAPS or Title Case

    @property
    def template_key(self) -> int:
        """The fingerprint of the template, which is stored as `frame_key`."""
        return _template_key(" ".join(self.template).encode())

    def sentence_row(self, article: int, text: str) -> dict[str, Any]:
        """The row of `sentences` for a sentence in an article's body."""
        words, template = (" ".join(form).encode() for form in (self.words, self.template))
        values = _column_values(len(self.words), words, template, self.shows_names)
        columns = dict(zip(FEATURE_COLUMNS, values, strict=True))
        return {"article_id": article, "is_title": False, **columns, "text": text}


def features_of(text: str, tokenizer: Tokenizer) -> SentenceFeatures:
    marked = "".join([mark(token, tokenizer.word(token)) for token in tokenizer.tokens(text)])
    return features_in(f"{marked}\n".encode())[0]


def mark(token: str, word: str) -> str:
    """A token as marked text, given its folded word. It is empty for punctuation and spaces."""
    if not word:
        return ""
    if token[0].islower():
        return f"{word} "
    if token[0].isupper():
        return f"{CAPITALISED}{word} "
    return f"{_NUMBER if word[0].isdecimal() else _CASELESS}{word} "


def features_in(marked: bytes) -> list[SentenceFeatures]:
    """The features of each sentence of a marked text."""
    return [
        SentenceFeatures(words.decode().split(), template.decode().split(), shows_names)
        for _, words, template, shows_names in _read(marked)
    ]


def columns_in(marked: bytes) -> list[Values]:
    """The FEATURE_COLUMNS of each sentence of a marked text."""
    return list(starmap(_column_values, _read(marked)))


def _column_values(length: int, words: bytes, template: bytes, shows_names: bool) -> Values:
    return length, bytes_key(words), _template_key(template), shows_names, words.decode()


def _read(marked: bytes) -> Iterator[tuple[int, bytes, bytes, bool]]:
    """Each sentence's length, its words, its template, and whether it shows names."""
    without_numbers = _NUMBER_WORD.sub(b"", marked)
    without_names = _CAPITALISED_WORD.sub(b"", without_numbers)
    forms = (form.translate(None, _MARKS).split(b"\n") for form in (marked, without_numbers, without_names))
    capital = ord(CAPITALISED)
    for line, words, numberless, nameless in zip(marked.split(b"\n")[:-1], *forms, strict=False):
        length = words.count(b" ")
        in_lower_case = length - (len(line) - len(words))
        shows_names = capital in line and _WORDS_A_LOWER_CASE_ONE * in_lower_case >= length
        yield length, words[:-1], (nameless if shows_names else numberless)[:-1], shows_names


def _template_key(template: bytes) -> int:
    return bytes_key(template.replace(b" ", b"\0"))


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
