"""How the words of a pair's two sentences line up, as `lean` measures it. Nothing here is learnt.

Saved models depend on the columns and their order.
"""

from typing import Any

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler, LCSseq, Levenshtein

from paraloom_identify.text.numbered_words import Words, code_points, starts_of
from paraloom_identify.text.sentence_forms import MOST_WORDS, cased_tokens, in_form, is_shared, ranks_in_pair, spelled
from paraloom_identify.text.sentence_pairs import Ints, Mask, Matrix, Pairs, by_pair

_LONG_RUN = 3  # unmatched words in a row, from which they count as a phrase
_MATCH_SIMILARITY = 0.85  # Jaro-Winkler similarity from which two words count as forms of one
# The shares of two words' letters that match must add up to this, for that similarity. A common start adds a bonus.
_LEAST_SHARES, _LEAST_SHARES_WITH_BONUS = 1.54, 1.24
_PLAIN, _NUMBER, _NAME = range(3)
_COUNTS_OF_EDITS = 8


def alignment_features(pairs: Pairs) -> Matrix:
    """A row for each pair: what each sentence leaves unmatched, the lesser first, and then how the two compare."""
    words, tokens = pairs.cached(in_form, "word"), pairs.cached(cased_tokens)
    kinds = tokens.each(_kind, np.int64)[tokens.each(pairs.tokenizer.word, bool)]
    is_aligned = words.positions < MOST_WORDS
    words = words.kept(is_aligned)
    has_equal = is_shared(pairs.cached(ranks_in_pair)[is_aligned], words.sentence_of)
    unmatched = _unmatched(words, kinds[is_aligned], _best_matches(words, has_equal))
    one, other = unmatched[::2], unmatched[1::2]
    sentences = [sentence[:MOST_WORDS] for sentence in pairs.cached(spelled)]
    return np.column_stack([np.minimum(one, other), np.maximum(one, other), _compared(words, sentences)])


def _kind(token: str) -> int:
    """Whether a token is a number, a capitalised name, or plain."""
    if not token.isalpha() and any(map(str.isdigit, token)):
        return _NUMBER
    return _NAME if token[0].isupper() else _PLAIN


def _best_matches(words: Words, has_equal: Mask) -> Matrix:
    """Each word's similarity to its best match in the other sentence, or 0."""
    types, best, seeking = np.array(words.types, object), has_equal.astype(np.float64), np.flatnonzero(~has_equal)
    other_sentence = words.sentence_of[seeking] ^ 1
    starts, stops = words.starts[other_sentence], words.starts[other_sentence + 1]
    outlines = _Outlines(words.types)
    # All words that have no equal are set against the other sentence's first word, then its second, and so on.
    while (has_more := starts < stops).any():
        seeking, starts, stops = seeking[has_more], starts[has_more], stops[has_more]
        own, other = words.numbers[seeking], words.numbers[starts]
        near = outlines.may_match(own, other)
        similarities = process.cpdist(
            types[own[near]], types[other[near]], scorer=JaroWinkler.similarity, score_cutoff=_MATCH_SIMILARITY
        )
        best[seeking[near]] = np.maximum(best[seeking[near]], similarities)
        starts += 1
    return best


class _Outlines:
    """The length, first letter and set of letters of each word, by which most are seen to be unlike at a glance."""

    def __init__(self, words: list[str]) -> None:
        words = [word or " " for word in words]  # the type that punctuation folds to is empty
        lengths = list(map(len, words))
        starts = starts_of(lengths)[:-1]
        letters = code_points("".join(words))
        self._lengths = np.array(lengths, np.float32)
        self._initials = letters[starts]
        self._sets = np.bitwise_or.reduceat(np.uint32(1) << letters % 32, starts)  # a bit for each letter

    def may_match(self, one: Ints, other: Ints) -> Ints:
        """The indexes at which the two words have enough letters in common to reach `_MATCH_SIMILARITY`."""
        lengths, other_lengths = self._lengths[one], self._lengths[other]
        sets, other_sets = self._sets[one], self._sets[other]
        most_matched = np.minimum(
            lengths - np.bitwise_count(sets & ~other_sets), other_lengths - np.bitwise_count(other_sets & ~sets)
        )
        shares = most_matched / lengths + most_matched / other_lengths
        start_alike = self._initials[one] == self._initials[other]
        return np.flatnonzero((shares > _LEAST_SHARES) | (start_alike & (shares > _LEAST_SHARES_WITH_BONUS)))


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


def _compared(words: Words, sentences: list[str]) -> Matrix:
    """A row for each pair: how the two compare in length, and in the order of their words and letters.

    `sentences` have one character for each word.
    """
    counts = np.reshape([_edits(*pair) for pair in by_pair(sentences)], (-1, _COUNTS_OF_EDITS))
    common, blocks, longest, at_in_shorter, at_in_longer, edits, substituted, substitutions = counts.T
    ends_alike = [(one[:1] == other[:1], one[-1:] == other[-1:], one == other) for one, other in by_pair(sentences)]
    texts = words.texts()
    fewer, more = _sorted_lengths(sentences)
    fewer_letters, more_letters = _sorted_lengths(texts)
    common_letters = _scored(texts, LCSseq.similarity)
    return np.column_stack(
        [
            # Lengths
            np.log(fewer),
            np.log(more),
            fewer / more,
            np.log1p(more - fewer),
            fewer_letters / more_letters,
            # The longest common subsequence of words, and where its longest block lies
            common / fewer,
            common / more,
            longest / fewer,
            np.log(blocks),
            abs(at_in_shorter / (fewer - longest).clip(1) - at_in_longer / (more - longest).clip(1)),
            (at_in_shorter == 0) == (at_in_longer == 0),
            # Edits of words
            edits / more,
            np.log1p(substituted),
            np.log1p(substitutions),
            # The same for letters
            common_letters / fewer_letters,
            common_letters / more_letters,
            _scored(texts, Levenshtein.normalized_distance),
            _scored(words.in_order().texts(), LCSseq.normalized_similarity),
            # Equal at the start, at the end, and throughout
            np.reshape(ends_alike, (-1, 3)),
        ]
    )


def _edits(first: str, second: str) -> tuple[int, ...]:
    """Count the matching blocks and the edits that lead from the shorter sentence to the longer."""
    if (len(first), first) > (len(second), second):
        first, second = second, first
    blocks = LCSseq.editops(first, second).as_matching_blocks()
    sizes = [block.size for block in blocks]
    longest = blocks[sizes.index(max(sizes))]
    edits = Levenshtein.editops(first, second)
    substituted = [edit.src_end - edit.src_start for edit in edits.as_opcodes() if edit.tag == "replace"]
    return sum(sizes), len(sizes), longest.size, longest.a, longest.b, len(edits), sum(substituted), len(substituted)


def _sorted_lengths(sentences: list[str]) -> Ints:
    """The lesser length of each pair, and the greater. An empty sentence counts as 1."""
    lengths = np.fromiter(map(len, sentences), np.int64).clip(1)
    return np.sort(lengths.reshape(-1, 2)).T


def _scored(texts: list[str], scorer: Any) -> Matrix:
    """What one of RapidFuzz's measures gives for each pair."""
    return process.cpdist(texts[::2], texts[1::2], scorer=scorer, dtype=np.float64)
