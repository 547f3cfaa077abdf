"""The forms in which sentences are compared (Eyecioglu, section 3.2)."""

from collections.abc import Callable
from difflib import SequenceMatcher
from functools import cache

from paraloom_core.text.languages import Language
from paraloom_identify.text import resources
from paraloom_identify.text.sentence_pairs import Pairs, by_pair

# The last two are ParaDetect's: tagged words without its stop words, and of those only the major classes.
TAGGED_FORMS = ("lemma", "pos", "pos-all", "pos-major", "stopped", "content")
FORMS = ("raw", "word", "token", "stem", *TAGGED_FORMS)
MOST_WORDS = 300  # that are aligned, which keeps the work on a huge sentence in bounds

Tagged = list[tuple[str, str]]
_Span = tuple[int, int]

_MAJOR_CLASSES = {"NN": "n", "VB": "v", "JJ": "a", "RB": "r"}
_STOP_WORDS = frozenset("a an and as at by for from in is it its of on that the to".split())


def cased_tokens(pairs: Pairs) -> list[list[str]]:
    """The words and punctuation marks of each sentence, with their capitals."""
    cut = cache(lambda text: [token for token in pairs.tokenizer.tokens(text) if not token.isspace()])
    return list(map(cut, pairs.sentences))


def tagged(pairs: Pairs) -> list[Tagged]:
    """Folded tokens with their Penn Treebank tags."""
    tagger, fold = resources.tagger(), _token_folding(pairs)

    @cache
    def tag(tokens: tuple[str, ...]) -> Tagged:
        return [(fold(token), tag) for token, tag in tagger.tag(list(tokens)) if fold(token)]

    return [tag(tuple(tokens)) for tokens in pairs.cached(cased_tokens)]


def major_class(tag: str) -> str | None:
    """WordNet's letter for a noun, verb, adjective or adverb."""
    return _MAJOR_CLASSES.get(tag[:2])


def content(sentence: Tagged) -> Tagged:
    """The content words: nouns, verbs, adjectives and adverbs that are not stop words."""
    return [(word, tag) for word, tag in sentence if word not in _STOP_WORDS and major_class(tag)]


def check_form(form: str, language: Language) -> None:
    """Raise `Unavailable` if this form needs a tagger or a stemmer that the language lacks here."""
    if form in TAGGED_FORMS:
        resources.need_english(language)
    elif form == "stem":
        resources.stemmer(language)


def in_form(pairs: Pairs, form: str) -> list[list[str]]:
    """Each sentence as a list of items in this form.

    Every form but `raw` is case-folded. A `token` is a `word` or a punctuation mark. Beyond `FORMS`, `lean` uses
    `rest`, the words outside the longest shared run, and `unshared`, those that the other sentence lacks.
    """
    check_form(form, pairs.language)
    if form == "raw":
        return [text.split() for text in pairs.sentences]
    if form in ("token", "word"):
        fold = _token_folding(pairs) if form == "token" else pairs.tokenizer.word
        return [list(filter(None, map(fold, tokens))) for tokens in pairs.cached(cased_tokens)]
    if form == "rest":
        runs = zip(pairs.cached(in_form, "word"), pairs.cached(longest_runs), strict=True)
        return [words[:start] + words[stop:] for words, (start, stop) in runs]
    if form == "unshared":
        return [words for pair in by_pair(pairs.cached(in_form, "word")) for words in _unshared(*pair)]
    if form == "stem":
        stem = cache(resources.stemmer(pairs.language))
        return [list(map(stem, tokens)) for tokens in pairs.cached(in_form, "token")]
    return [_tagged_form(sentence, form) for sentence in pairs.cached(tagged)]


def longest_runs(pairs: Pairs) -> list[_Span]:
    """For each sentence, where the longest run of words that it shares with the other starts and stops.

    Sentences on one story often share a name or a quotation, which says little about the rest.
    """
    return [span for pair in by_pair(pairs.cached(in_form, "word")) for span in _longest_run(*pair)]


def _longest_run(first: list[str], second: list[str]) -> list[_Span]:
    if first > second:  # of two runs of one length, the same must win whichever sentence comes first
        return _longest_run(second, first)[::-1]
    matcher = SequenceMatcher(None, first[:MOST_WORDS], second[:MOST_WORDS], autojunk=False)
    run = matcher.find_longest_match()
    return [(start, start + run.size) for start in (run.a, run.b)]


def _unshared(first: list[str], second: list[str]) -> list[list[str]]:
    shared = set(first).intersection(second)
    return [[word for word in words if word not in shared] for words in (first, second)]


def _tagged_form(sentence: Tagged, form: str) -> list[str]:
    """A tagged sentence in one of `TAGGED_FORMS`."""
    if form == "pos":
        return [f"{word}_{tag}" for word, tag in sentence]
    if form == "stopped":
        return [f"{word}_{tag}" for word, tag in sentence if word not in _STOP_WORDS]
    if form == "content":
        return [f"{word}_{tag}" for word, tag in content(sentence)]
    lemmas = []
    for word, tag in sentence:
        if word_class := major_class(tag):
            lemmas.append((resources.lemma(word, word_class), word_class))
        elif form != "pos-major":
            lemmas.append((word, tag))
    return [lemma if form == "lemma" else f"{lemma}_{word_class}" for lemma, word_class in lemmas]


def _token_folding(pairs: Pairs) -> Callable[[str], str]:
    """A function that folds a token, be it a word or a punctuation mark."""
    return cache(lambda token: pairs.tokenizer.word(token) or pairs.tokenizer.fold(token).strip())
