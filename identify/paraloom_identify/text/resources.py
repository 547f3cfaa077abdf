"""What some systems need from outside, and how to get it. Nothing is downloaded here."""

import importlib
import io
import warnings
from collections.abc import Callable
from functools import cache, lru_cache
from threading import Lock
from typing import Any

from paraloom_core.errors import ParaloomError, how_to_install
from paraloom_core.text.languages import Language, language_name

UNKNOWN_LANGUAGE = "und"

_NO_NLTK_DATA = (
    "NLTK's English tagger and WordNet are needed. "
    "In Paraloom's own folder, run: uv run python -m nltk.downloader wordnet averaged_perceptron_tagger_eng "
    "(without “uv run” if you do not use uv). Or set NLTK_DATA to a folder that holds them."
)
_CACHED_WORDS = 1 << 17
# NLTK's reader seeks in files that all threads share.
_WORDNET_LOCK = Lock()


class Unavailable(ParaloomError):
    """A system cannot run here, or not for this language."""


def need_english(language: Language) -> None:
    """Raise `Unavailable` unless the language may be English, and NLTK's tagger and WordNet are installed."""
    if language.code not in ("en", UNKNOWN_LANGUAGE):
        raise Unavailable(f"The tagger and WordNet are for English, not {language_name(language.tag)}.")
    tagger()
    _wordnet()


def stemmer(language: Language) -> Callable[[str], str]:
    """Snowball's stemmer for the language. An unknown language is stemmed as English."""
    import snowballstemmer  # type: ignore[import-untyped]

    names = {"en": "porter", UNKNOWN_LANGUAGE: "porter", "nb": "norwegian", "hr": "serbian", "bs": "serbian"}
    name = names.get(language.code) or language_name(language.code).lower()
    if name not in snowballstemmer.algorithms():
        raise Unavailable(f"Snowball has no stemmer for {language_name(language.tag)}.")
    stem: Callable[[str], str] = snowballstemmer.stemmer(name).stemWord
    return stem


def word2vec() -> Any:
    """gensim's class Word2Vec."""
    try:
        return importlib.import_module("gensim.models").Word2Vec
    except ImportError:
        raise Unavailable("gensim is not installed. " + how_to_install("vectors")) from None


@cache
def tagger() -> Any:
    """NLTK's English part-of-speech tagger."""
    from nltk.tag import PerceptronTagger

    try:
        return PerceptronTagger()
    except (LookupError, OSError, ValueError):
        raise Unavailable(_NO_NLTK_DATA) from None


@cache
def _wordnet() -> Any:
    """NLTK's reader of the English WordNet, without the steps that make it slow to open."""
    import nltk
    from nltk.corpus.reader import WordNetCorpusReader

    class EnglishOnly(WordNetCorpusReader):  # type: ignore[misc]
        def map_wn(self, version: str = "wordnet") -> None:
            """Skip the map that serves other languages, which takes seconds to make."""

        def open(self, file: str) -> Any:
            """Open a file, and read an index whole: NLTK's own stream takes seconds over its lines."""
            stream = super().open(file)
            if not file.startswith("index."):
                return stream
            with stream:
                return io.StringIO(stream.read())

    for folder in ("corpora/wordnet", "corpora/wordnet.zip/wordnet/"):
        try:
            with warnings.catch_warnings(action="ignore"):
                return EnglishOnly(nltk.data.find(folder), None)
        except (LookupError, OSError):
            continue
    raise Unavailable(_NO_NLTK_DATA)


@lru_cache(_CACHED_WORDS)
def lemma(word: str, word_class: str) -> str:
    """WordNet's base form of the word, or the word itself if it has none."""
    with _WORDNET_LOCK:
        return str(_wordnet().morphy(word, word_class) or word)


@lru_cache(_CACHED_WORDS)
def senses(word: str, word_class: str | None) -> frozenset[str]:
    """The names of the word's synsets in one major class, or in all. Synonyms share one."""
    with _WORDNET_LOCK:
        return frozenset(synset.name() for synset in _wordnet().synsets(word, word_class))


@lru_cache(_CACHED_WORDS)
def antonyms(word: str, word_class: str) -> frozenset[str]:
    """The lemmas that WordNet gives as opposites of the word."""
    base = lemma(word, word_class)
    with _WORDNET_LOCK:
        return frozenset(
            other.name().lower() for own in _wordnet().lemmas(base, word_class) for other in own.antonyms()
        )
