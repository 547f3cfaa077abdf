"""Noticing that a text was wrongly cut into sentences, and which setting would mend it."""

from collections import Counter
from collections.abc import Sequence

import regex

from paraloom_core.remedies import Message, Run, Set, SettingName
from paraloom_core.text.languages import Language
from paraloom_core.text.sentences import ends_sentence

_LAST_MARK = regex.compile(r"(?r)(?![\p{Pe}\p{Pf}\p{Pi}\"',])[\p{P}\p{S}]{1,2}$")
_LAST_CAPITALISED = regex.compile(r"(?r)(?<![\w'’.])\p{Lu}\p{Ll}{1,4}\.$")
_LONG_WORDS, _SHORT_WORDS = 80, 3
_FEWEST = 3  # examples, before anything is said
_SHOWN = 60  # characters on either side of the place
_ENDS_ONE_IN = 3  # a missed mark ends this many of the sentences, and stands inside as many of those
_FRAGMENT_SHARE = 0.4
_ABBREVIATION_ONE_IN = 20  # sentences that end in it
_TIMES_WITH_STOP = 10  # for each time that it stands without one
_SENTENCE_ENDS, _NEVER_ENDS = SettingName("text.sentence_ends"), SettingName("text.never_ends")
_PAIR_AGAIN = Message(" in the settings, and ", Run("pair"))

Sample = Sequence[tuple[str, int]]
"""Sentences in their order, each with its number of words."""


def split_warning(sample: Sample, language: Language) -> str | None:
    """Warn of the first sign that these sentences were wrongly cut. None if there is no such sign."""
    if language.split_by_line or not sample:
        return None
    return _missed_mark(sample, language) or _too_long(sample, language) or _fragments(sample) or _abbreviation(sample)


def _missed_mark(sample: Sample, language: Language) -> str | None:
    """Warn of a mark that ends many paragraphs, and stands inside sentences too."""
    texts = [text for text, _ in sample]
    last = Counter(mark[0] for text in texts if (mark := _LAST_MARK.match(text)))
    for mark, times in last.most_common(2):
        is_barred = mark in language.never_ends.split()
        is_known = mark in language.sentence_ends.split() or (ends_sentence(mark) and not is_barred)
        if is_known or _ENDS_ONE_IN * times < len(texts):
            continue
        unsplit = [text for text in texts if text.endswith(mark) and f"{mark} " in text]
        if sum(text.count(f"{mark} ") for text in unsplit) >= max(_FEWEST, times / _ENDS_ONE_IN):
            example = _around(unsplit[0], unsplit[0].index(f"{mark} "))
            advice = Message("take it out of ", _NEVER_ENDS) if is_barred else Message("add it to ", _SENTENCE_ENDS)
            problem = f'Sentences seem to run on past "{mark}", as in: {example}'
            return Message(problem, "\nIf it ends sentences, ", advice, _PAIR_AGAIN)
    return None


def _too_long(sample: Sample, language: Language) -> str | None:
    """Warn if most words are in sentences of an unlikely length."""
    long = [(text, words) for text, words in sample if words > _LONG_WORDS * language.word_scale]
    if 2 * sum(words for _, words in long) <= sum(words for _, words in sample):
        return None
    text, words = long[0]
    return Message(
        f"Most of the text is in sentences too long to be real, such as this one of {words:,} words: "
        f"{_around(text, _SHOWN)}\nName the marks that end sentences in ",
        _SENTENCE_ENDS,
        ". Or put each sentence on a line, and ",
        Set("text.split_by_line", True),
        " Then ",
        Run("pair"),
    )


def _fragments(sample: Sample) -> str | None:
    """Warn of many short sentences that end in one unusual mark. Those of dialogue end in the common marks."""
    short = [index for index, (text, words) in enumerate(sample[:-1]) if words <= _SHORT_WORDS and ends_sentence(text)]
    for mark, times in Counter(sample[index][0][-1] for index in short).most_common(1):
        if mark not in ".!?…。！？؟।\"'”’»」)" and times >= max(_FEWEST, _FRAGMENT_SHARE * len(sample)):
            example = _cut(sample, next(index for index in short if sample[index][0].endswith(mark)))
            advice = Message("If it is a comma, add it to ", _NEVER_ENDS, _PAIR_AGAIN)
            return Message(f'Many sentences are cut short at "{mark}", as in: {example}\n', advice)
    return None


def _abbreviation(sample: Sample) -> str | None:
    """Warn of a short capitalised word that ends many sentences, and hardly occurs without its full stop."""
    last = Counter(word[0] for text, _ in sample[:-1] if (word := _LAST_CAPITALISED.match(text)) and word[0] != text)
    for word, times in last.most_common(3):
        bare = sum(f"{word[:-1]} " in text for text, _ in sample)
        if times >= max(_FEWEST, len(sample) / _ABBREVIATION_ONE_IN, _TIMES_WITH_STOP * bare):
            example = _cut(sample, next(index for index, (text, _) in enumerate(sample) if text.endswith(word)))
            advice = Message("If that is no end, add it to ", SettingName("text.abbreviations"), _PAIR_AGAIN)
            return Message(f'Many sentences end in "{word}", as in: {example}\n', advice)
    return None


def _around(text: str, index: int) -> str:
    start, stop = max(index - _SHOWN, 0), index + _SHOWN
    return f"{'…' if start else ''}{text[start:stop]}{'…' if stop < len(text) else ''}"


def _cut(sample: Sample, index: int) -> str:
    """Show the place between a sentence and the next."""
    first, second = sample[index][0], sample[index + 1][0]
    return _around(f"{first} ⏎ {second}", len(first))
