"""What the rules see of a sentence, and the columns and indexes in which the store keeps that."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from paraloom_core.store.database import Store
from paraloom_core.store.schema import sentences
from paraloom_core.text.normalizing import bytes_key
from paraloom_core.text.words import Tokenizer

_REMEMBERED_CHUNKS = 800_000  # about 110 MB
_WORDS_A_LOWER_CASE_ONE = 3  # at most, or else the capitals are a style and show no names

# Marked text is folded words in UTF-8. A space follows each, and one of these comes before one not in lower case.
CAPITALISED, _NUMBER, _CASELESS = b"\t", b"\v", b"\f"
_MARKS = CAPITALISED + _NUMBER + _CASELESS
_CAPITALISED_WORD = re.compile(CAPITALISED + b"[^ ]+ ")
_NUMBER_WORD = re.compile(_NUMBER + b"[^ ]+ ")

FEATURE_COLUMNS = ("length", "words_key", "frame_key", "shows_names", "words")  # in the order of `sentences`
_KEY_INDEXES = [index for index in sentences.indexes if "article_id" not in index.columns]


class SentenceFeatures(NamedTuple):
    words: list[str]
    template: list[str]  # the words without names and numbers
    shows_names: bool  # false in scripts without capitals, and in ALL CAPS or Title Case
    marked: bytes

    @property
    def template_key(self) -> int:
        """The fingerprint of the template, which is stored as `frame_key`."""
        return _template_key(" ".join(self.template).encode())

    def sentence_row(self, article: int, text: str) -> dict[str, Any]:
        """The row of `sentences` for a sentence in an article's body."""
        columns = dict(zip(FEATURE_COLUMNS, column_values(self.marked), strict=True))
        return {"article_id": article, "is_title": False, **columns, "text": text}


def features_of(text: str, tokenizer: Tokenizer) -> SentenceFeatures:
    return _features(b"".join([_marked(token, tokenizer) for token in tokenizer.tokens(text)]))


def _features(marked: bytes) -> SentenceFeatures:
    _, words, template, shows_names = _read(marked)
    return SentenceFeatures(words.decode().split(), template.decode().split(), shows_names, marked)


def column_values(marked: bytes) -> tuple[int, int, int, bool, str]:
    """A value for each of the FEATURE_COLUMNS, from a sentence's marked text."""
    length, words, template, shows_names = _read(marked)
    return length, bytes_key(words), _template_key(template), shows_names, words.decode()


def _read(marked: bytes) -> tuple[int, bytes, bytes, bool]:
    """A sentence's length, its words, its template, and whether it shows names."""
    words = marked.translate(None, _MARKS)
    length = words.count(b" ")
    in_lower_case = length - (len(marked) - len(words))
    shows_names = CAPITALISED in marked and _WORDS_A_LOWER_CASE_ONE * in_lower_case >= length
    template = _NUMBER_WORD.sub(b"", marked)
    if shows_names:
        template = _CAPITALISED_WORD.sub(b"", template)
    return length, words.rstrip(), template.translate(None, _MARKS).rstrip(), shows_names


def _template_key(template: bytes) -> int:
    return bytes_key(template.replace(b" ", b"\0"))


def _marked(token: str, tokenizer: Tokenizer) -> bytes:
    """A token as marked text, which is empty for punctuation and spaces."""
    if not (word := tokenizer.word(token)):
        return b""
    if token[0].islower():
        mark = b""
    elif token[0].isupper():
        mark = CAPITALISED
    else:
        mark = _NUMBER if word[0].isdecimal() else _CASELESS
    return mark + word.encode() + b" "


class FeatureCache:
    """Gives the features of many sentences. No word spans a space, so each chunk between spaces is tokenized once."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._known = {b"\n": b"\n"}

    def features(self, lines: Iterable[str]) -> list[SentenceFeatures]:
        return list(map(_features, self.marked(lines)))

    def marked(self, lines: Iterable[str]) -> list[bytes]:
        """The marked text of each line."""
        if len(self._known) > _REMEMBERED_CHUNKS:
            self._known = {b"\n": b"\n"}
        chunks = b"".join([line.encode() + b" \n " for line in lines]).split(b" ")
        marked: list[Any] = list(map(self._known.get, chunks))
        new = [index for index, found in enumerate(marked) if found is None]
        self._learn({chunks[index] for index in new})
        for index in new:
            marked[index] = self._known[chunks[index]]
        return b"".join(marked).split(b"\n")[:-1]

    def _learn(self, chunks: set[bytes]) -> None:
        """Mark new chunks, at one go, since starting the tokenizer is slow."""
        tokens = self._tokenizer.tokens(b"\n".join(chunks).decode())
        marked = b"".join([b"\n" if token == "\n" else _marked(token, self._tokenizer) for token in tokens])
        self._known.update(zip(chunks, marked.split(b"\n"), strict=False))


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
