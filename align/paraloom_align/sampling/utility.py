"""The kinds of pair that a batch is made of, and a candidate's utility: how well it serves as each kind.

The constants here decide what the default sample looks like. Word overlap counts against a paraphrase and for a
miss, so that it does not give the label away. They were set by reading samples and by `benchmarks/selection.py queue`.
One unit of utility is the step from a sure miss to a sure paraphrase, when a paraphrase is wanted.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from paraloom_align.sampling.estimate import ROUGH_WEIGHTS, Estimate, Numbers

_TRAIT_COLUMNS = [list(ROUGH_WEIGHTS).index(name) for name in ("word overlap", "n-gram cosine", "one story")]

# A good paraphrase is likely to be one, matches throughout, and is spelled alike.
_PARAPHRASE_COSINE_WEIGHT = 0.8
_HARD_OVERLAP = 0.25  # the most word overlap that a hard paraphrase may have at no cost
_HARD_OVERLAP_COST = 2.6  # for each unit beyond that
_CLEAR_OVERLAP = 0.4  # the same for a clear paraphrase
_CLEAR_OVERLAP_COST = 1.5

# A good miss looks like a paraphrase, and is related rather than unrelated.
_MISS_OVERLAP_WEIGHT = 5
_MISS_FULL_OVERLAP = 0.35  # more word overlap than this earns nothing further
_MISS_EVENNESS_WEIGHT = 3  # for matching throughout, and not in one clause alone
_MISS_COSINE_WEIGHT = 3.5
_MISS_BEYOND_NAMES_WEIGHT = 1.5  # for sharing more than names and numbers
_MISS_ONE_STORY_BONUS = 0.4
_MISS_DETAIL_WEIGHT = 10  # for a lookalike in versions, which may otherwise share only a turn of phrase

# A near miss is the better the likelier it is to be a paraphrase, but only while that is in doubt.
_DOUBT_ENDS = 0.6  # the probability of a paraphrase
_BELOW_BALANCE = 0.1  # doubt also ends this far below the balance
_BEYOND_DOUBT_COST = 12  # for each unit beyond that
_EASY_OVERLAP = 0.33  # above this word overlap, a near miss that proves a paraphrase is an easy one
_EASY_PARAPHRASE_COST = 8  # for each unit beyond that, times the probability of a paraphrase

# A clear miss must be no paraphrase.
_CLEAR_MISS_PARAPHRASE_COST = 8  # times the probability that it is one

# However good a pair looks, it must move the batch towards its balance. For each unit of probability:
_WRONG_MISS_COST = 30  # of a near miss above the balance, and of a clear miss above half of it
_UNSURE_PARAPHRASE_COST = 3  # of a clear paraphrase below the middle between the balance and 1

# A pair of any kind loses utility as it nears the thresholds of the quality filters.
_ENOUGH_WORDS = 10  # in the shorter sentence
_MISSING_WORD_COST = 0.3  # for each word under that
_HARMLESS_COPYING = 1 / 3  # the share of the shorter sentence that is in passages which the other has too
_COPYING_COST = 1.5  # for each unit beyond that


class Kind(IntEnum):
    HARD_PARAPHRASE = 0  # with few shared words
    CLEAR_PARAPHRASE = 1
    NEAR_MISS = 2  # as like a paraphrase as can be, yet in doubt
    CLEAR_MISS = 3  # for when a batch has far too many paraphrases


@dataclass(frozen=True)
class Traits:
    """What utility goes by, with a number for each candidate. The defaults stand in until the text is read."""

    expected: Estimate
    overlap: Numbers
    ngram_cosine: Numbers
    is_one_story: Numbers
    evenness: Numbers  # how far the sentences match throughout
    share_beyond_names: Numbers | float = 0.0  # that is matched, in the sentence where it is less
    shorter_words: Numbers | float = _ENOUGH_WORDS
    copied_share: Numbers | float = 0.0
    shared_detail: Numbers | float = 0.0


def traits_of(features: Numbers, expected: Estimate, **of_text: Numbers) -> Traits:
    """The traits of candidates with these rows of features."""
    overlap, ngram_cosine, is_one_story = features[:, _TRAIT_COLUMNS].T
    return Traits(expected, overlap, ngram_cosine, is_one_story, **of_text)


def utilities(pair: Traits, balance: float | None) -> Numbers:
    """The utility of each candidate as each kind: a row for each Kind, and a column for each candidate.

    With a balance, a pair also loses utility as far as it would move a batch away from that.
    """
    paraphrase, overlap = pair.expected.paraphrase, pair.overlap
    as_paraphrase = paraphrase + pair.evenness + _PARAPHRASE_COSINE_WEIGHT * pair.ngram_cosine

    looks_alike = (
        _MISS_OVERLAP_WEIGHT * np.minimum(overlap, _MISS_FULL_OVERLAP)
        + _MISS_EVENNESS_WEIGHT * pair.evenness
        + _MISS_COSINE_WEIGHT * pair.ngram_cosine
    )
    is_related = (
        _MISS_BEYOND_NAMES_WEIGHT * pair.share_beyond_names
        + _MISS_ONE_STORY_BONUS * pair.is_one_story
        + _MISS_DETAIL_WEIGHT * pair.shared_detail
        - pair.expected.unrelated
    )
    as_miss = looks_alike + is_related
    doubt_ends = _DOUBT_ENDS if balance is None else min(_DOUBT_ENDS, balance - _BELOW_BALANCE)
    beyond_doubt = _BEYOND_DOUBT_COST * _excess(paraphrase, doubt_ends)
    too_easy = _EASY_PARAPHRASE_COST * paraphrase * _excess(overlap, _EASY_OVERLAP)

    by_kind = {
        Kind.HARD_PARAPHRASE: as_paraphrase - _HARD_OVERLAP_COST * _excess(overlap, _HARD_OVERLAP),
        Kind.CLEAR_PARAPHRASE: as_paraphrase - _CLEAR_OVERLAP_COST * _excess(overlap, _CLEAR_OVERLAP),
        Kind.NEAR_MISS: as_miss + paraphrase - (beyond_doubt + too_easy),
        Kind.CLEAR_MISS: as_miss - _CLEAR_MISS_PARAPHRASE_COST * paraphrase,
    }
    if balance is not None:
        by_kind[Kind.CLEAR_PARAPHRASE] -= _UNSURE_PARAPHRASE_COST * _excess((1 + balance) / 2, paraphrase)
        by_kind[Kind.NEAR_MISS] -= _WRONG_MISS_COST * _excess(paraphrase, balance)
        by_kind[Kind.CLEAR_MISS] -= _WRONG_MISS_COST * _excess(paraphrase, balance / 2)
    too_short = _MISSING_WORD_COST * _excess(_ENOUGH_WORDS, pair.shorter_words)
    too_copied = _COPYING_COST * _excess(pair.copied_share, _HARMLESS_COPYING)
    rows: Numbers = np.array([by_kind[kind] for kind in Kind]) - (too_short + too_copied)
    return rows


def _excess(value: Numbers | float, bound: Numbers | float) -> Numbers:
    """How far the value is above the bound, or 0."""
    excess: Numbers = np.maximum(np.subtract(value, bound), 0)
    return excess
