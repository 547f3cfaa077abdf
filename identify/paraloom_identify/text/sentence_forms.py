"""The forms in which sentences are compared (Eyecioglu, section 3.2)."""

from collections.abc import Callable
from functools import cache

import numpy as np

from paraloom_core.text.languages import Language
from paraloom_core.text.normalizing import normalized
from paraloom_identify.text import resources
from paraloom_identify.text.numbered_words import Words, texts_of
from paraloom_identify.text.sentence_pairs import Ints, Mask, Pairs, by_pair

# The last two are ParaDetect's: tagged words without its stop words, and of those only the major classes.
TAGGED_FORMS = ("lemma", "pos", "pos-all", "pos-major", "stopped", "content")
FORMS = ("raw", "word", "token", "stem", *TAGGED_FORMS)
MOST_WORDS = 300  # that are aligned, which keeps the work on a huge sentence in bounds

Tagged = list[tuple[str, str]]

_MAJOR_CLASSES = {"NN": "n", "VB": "v", "JJ": "a", "RB": "r"}
_STOP_WORDS = frozenset("a an and as at by for from in is it its of on that the to".split())


def cased_tokens(pairs: Pairs) -> Words:
    """The words and punctuation marks of each sentence, with their capitals."""
    # No token reaches over a line's end or back over a space, so each distinct piece between them is cut only once.
    pieces = Words.of([normalized("NFC", text).replace(" ", "\n ").split("\n") for text in pairs.sentences])
    cut = Words.of([pairs.tokenizer.tokens("\n".join([*pieces.types, ""]))])
    line_ends = np.flatnonzero(cut.each(lambda token: token.endswith("\n"), bool)) + 1
    by_piece = Words(cut.types, cut.numbers, np.append(0, line_ends))
    return pieces.expanded(by_piece.kept(~by_piece.each(str.isspace, bool)))


def tagged(pairs: Pairs) -> list[Tagged]:
    """Folded tokens with their Penn Treebank tags."""
    tagger, fold = resources.tagger(), cache(_token_folding(pairs))

    @cache
    def tag(tokens: tuple[str, ...]) -> Tagged:
        return [(fold(token), tag) for token, tag in tagger.tag(list(tokens)) if fold(token)]

    return [tag(tuple(tokens)) for tokens in pairs.cached(cased_tokens).lists()]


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


def in_form(pairs: Pairs, form: str) -> Words:
    """The sentences in this form.

    Every form but `raw` is case-folded. A `token` is a `word` or a punctuation mark. Beyond `FORMS`, `lean` uses
    `rest`, the words outside the longest shared run, and `unshared`, those that the other sentence lacks.
    """
    check_form(form, pairs.language)
    if form == "raw":
        return Words.of([text.split() for text in pairs.sentences])
    if form in ("token", "word"):
        folded = pairs.cached(cased_tokens).changed(_token_folding(pairs) if form == "token" else pairs.tokenizer.word)
        return folded.kept(folded.each(bool, bool))
    if form == "stem":
        return pairs.cached(in_form, "token").changed(resources.stemmer(pairs.language))
    if form in TAGGED_FORMS:
        return Words.of([_tagged_form(sentence, form) for sentence in pairs.cached(tagged)])
    words = pairs.cached(in_form, "word")
    if form == "rest":
        starts, stops = pairs.cached(longest_runs)[words.sentence_of].T
        return words.kept((words.positions < starts) | (words.positions >= stops))
    return words.kept(~is_shared(pairs.cached(ranks_in_pair), words.sentence_of))


def is_shared(ranks: Ints, sentence_of: Ints) -> Mask:
    """For each word, whether the other sentence has it too. The words are given by their `ranks_in_pair`."""
    is_in = np.zeros((2, ranks.max(initial=0) + 1), bool)
    is_in[sentence_of % 2, ranks] = True
    in_both: Mask = (is_in[0] & is_in[1])[ranks]
    return in_both


def ranks_in_pair(pairs: Pairs) -> Ints:
    """A number for each word: the same within a pair, and rising by the pair and then by the alphabet."""
    words = pairs.cached(in_form, "word")
    return np.unique(words.sentence_of // 2 * len(words.types) + words.numbers, return_inverse=True)[1]


def spelled(pairs: Pairs) -> list[str]:
    """Each sentence with one character for each word. The two of a pair compare as their lists of words do."""
    words, ranks = pairs.cached(in_form, "word"), pairs.cached(ranks_in_pair)
    pair_of = words.sentence_of // 2
    lowest = np.full(len(words.starts) // 2, len(ranks))
    np.minimum.at(lowest, pair_of, ranks)
    return texts_of(ranks - lowest[pair_of], words.starts)


def longest_runs(pairs: Pairs) -> Ints:
    """A row for each sentence: where the longest run of words that it shares with the other starts and stops.

    Sentences on one story often share a name or a quotation, which says little about the rest.
    """
    sentences = pairs.cached(spelled)
    # Of two runs of one length, the same must win whichever sentence comes first.
    runs = [_longest_run(*sorted(pair)) for pair in by_pair(sentences)]
    starts = np.array([sentence.find(runs[index // 2]) for index, sentence in enumerate(sentences)], np.int64)
    return np.column_stack([starts, starts + np.fromiter(map(len, runs), np.int64).repeat(2)])


def _longest_run(first: str, second: str) -> str:
    first, second, run = first[:MOST_WORDS], second[:MOST_WORDS], ""
    start = 0
    for stop in range(1, len(first) + 1):  # the stretch is always one word longer than the longest run so far
        if (stretch := first[start:stop]) in second:
            run = stretch
        else:
            start += 1
    return run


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
    return lambda token: pairs.tokenizer.word(token) or pairs.tokenizer.fold(token).strip()
