"""How the words of a pair's two sentences line up, as `lean` measures it. Nothing here is learnt.

Saved models depend on the columns and their order.
"""

import math
from operator import attrgetter

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler, LCSseq, Levenshtein

from paraloom_identify.text.numbered_words import Words
from paraloom_identify.text.sentence_forms import MOST_WORDS, cased_tokens, in_form
from paraloom_identify.text.sentence_pairs import Ints, Mask, Matrix, Pairs, by_pair

_LONG_RUN = 3  # unmatched words in a row, from which they count as a phrase
_MATCH_SIMILARITY = 0.85  # Jaro-Winkler similarity from which two words count as forms of one
_PLAIN, _NUMBER, _NAME = range(3)
_COMPARED_COLUMNS = 21


def alignment_features(pairs: Pairs) -> Matrix:
    """A row for each pair: what each sentence leaves unmatched, the lesser first, and then how the two compare."""
    words, tokens = pairs.cached(in_form, "word"), pairs.cached(cased_tokens)
    kinds = tokens.each(_kind, np.int64)[tokens.each(pairs.tokenizer.word, bool)]
    is_aligned = words.positions < MOST_WORDS
    words = words.kept(is_aligned)
    sentences = words.lists()
    unmatched = _unmatched(words, kinds[is_aligned], _best_matches(sentences))
    one, other = unmatched[::2], unmatched[1::2]
    compared = np.reshape([_compared(*pair) for pair in by_pair(sentences)], (-1, _COMPARED_COLUMNS))
    return np.hstack([np.minimum(one, other), np.maximum(one, other), compared])


def _kind(token: str) -> int:
    """Whether a token is a number, a capitalised name, or plain."""
    if not token.isalpha() and any(map(str.isdigit, token)):
        return _NUMBER
    return _NAME if token[0].isupper() else _PLAIN


def _best_matches(sentences: list[list[str]]) -> Matrix:
    """Each word's similarity to its best match in the other sentence, or 0."""
    best = [np.zeros(0)]
    for first, second in by_pair(sentences):
        table = process.cdist(first, second, scorer=JaroWinkler.similarity, score_cutoff=_MATCH_SIMILARITY)
        best += table.max(axis=1, initial=0), table.max(axis=0, initial=0)
    return np.concatenate(best)


def _unmatched(words: Words, kinds: Ints, best: Matrix) -> Matrix:
    """A row for each sentence: what it says that the other does not, from each word's kind and best match."""
    lengths, sentence_of, letters = np.diff(words.starts), words.sentence_of, words.each(len, np.int64)
    is_first, is_last = words.positions == 0, words.positions == lengths[sentence_of] - 1
    is_unmatched = best == 0
    is_number, is_name = kinds == _NUMBER, (kinds == _NAME) & ~is_first

    def total(values: Ints | Mask | Matrix) -> Matrix:
        return np.bincount(sentence_of, values, len(lengths)).astype(np.float64)

    # Each unmatched word has the length of its run of unmatched words, and any other word has 0.
    starts_run = is_first | (is_unmatched != np.roll(is_unmatched, 1))
    run_of = starts_run.cumsum()
    runs = np.bincount(run_of)[run_of] * is_unmatched
    longest = np.zeros_like(lengths)
    np.maximum.at(longest, sentence_of, runs)
    other_numbers = total(is_number & (best < 1))
    return np.column_stack(
        [
            total(best) / lengths.clip(1),
            total(letters * is_unmatched) / total(letters).clip(1),
            np.log1p(total(is_unmatched)),
            np.log1p(longest),
            longest / lengths.clip(1),
            np.log1p(total(runs >= _LONG_RUN)),
            np.log1p(total(starts_run & is_unmatched)),
            np.log1p(total(runs * is_first)),
            np.log1p(total(runs * is_last)),
            np.log1p(other_numbers),
            np.log1p(total(is_number & (best == 1))),
            other_numbers > 0,
            np.log1p(total(is_name & is_unmatched)),
            np.log1p(total(is_name & ~is_unmatched)),
        ]
    )


def _compared(first: list[str], second: list[str]) -> list[float]:
    """How two sentences compare in length, and in the order of their words and letters."""
    if (len(first), first) > (len(second), second):
        first, second = second, first
    fewer, more = max(len(first), 1), max(len(second), 1)
    matches = LCSseq.editops(first, second).as_matching_blocks()
    blocks = [match.size for match in matches]
    longest = max(matches, key=attrgetter("size"))
    edits = Levenshtein.opcodes(first, second)
    substitutions = [edit.src_end - edit.src_start for edit in edits if edit.tag == "replace"]
    texts = " ".join(first), " ".join(second)
    letters = sorted(max(len(text), 1) for text in texts)
    common_letters = LCSseq.similarity(*texts)
    return [
        # Lengths
        math.log(fewer),
        math.log(more),
        fewer / more,
        math.log1p(more - fewer),
        letters[0] / letters[1],
        # The longest common subsequence of words, and where its longest block lies
        sum(blocks) / fewer,
        sum(blocks) / more,
        max(blocks) / fewer,
        math.log(len(blocks)),
        abs(longest.a / max(fewer - longest.size, 1) - longest.b / max(more - longest.size, 1)),
        float((longest.a == 0) == (longest.b == 0)),
        # Edits of words
        Levenshtein.distance(first, second) / more,
        math.log1p(sum(substitutions)),
        math.log1p(len(substitutions)),
        # The same for letters
        common_letters / letters[0],
        common_letters / letters[1],
        Levenshtein.normalized_distance(*texts),
        LCSseq.normalized_similarity(" ".join(sorted(first)), " ".join(sorted(second))),
        # Equal at the start, at the end, and throughout
        float(first[:1] == second[:1]),
        float(first[-1:] == second[-1:]),
        float(first == second),
    ]
