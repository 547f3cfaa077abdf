"""Estimating what raters will say of a candidate, before anyone has rated.

Two logistic regressions: whether a pair is related (a score of 2 or more), and if so, whether it is a paraphrase
(3 or more). One set of weights serves every language. `benchmarks/selection.py weights` fits and checks them.
Candidates from versions have weights of their own, since their place in the text says more than their words do.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq
from scipy.special import expit

from paraloom_align.filters.candidate_pairs import Candidate, PairText, Side
from paraloom_align.filters.word_statistics import WordStatistics

Numbers = NDArray[np.float64]

_FULL_ARTICLE_COSINE = 0.35  # articles that are more alike than this are only nearer to being copies
_LONG_APART = 3  # days

# For each feature, its weight towards "related" and towards "paraphrase".
# The rough weights need only what is stored with a candidate, and choose which ones get the full estimate.
ROUGH_WEIGHTS = {
    "constant": (-3.44, -3.19),
    "word overlap": (1.04, 2.0),
    "n-gram cosine": (7.74, 7.19),
    "one story": (1.3, 0.36),
    "article similarity": (3.69, -0.95),
    "days apart": (-0.53, -0.11),
    "undated": (1.09, -1.26),
}
WEIGHTS = {
    "constant": (-7.45, -4.45),
    "word overlap": (0.12, 1.2),
    "n-gram cosine": (4.88, 2.9),
    "one story": (1.09, 0.25),
    "article similarity": (6.46, 0.41),
    "days apart": (-0.47, -0.1),
    "undated": (1.07, -1.09),
    "lower coverage": (2.66, 1.48),
    "higher coverage": (0.3, 3.45),
    "matched beyond names": (1.13, 0.25),
    "matched stretches": (1.13, 0.13),
    "words in the same order": (2.73, 1.38),
    "copied share": (-2.51, -1.57),
    "a name is missed": (-0.27, 0.43),
    "shared numbers": (1.32, 0.89),
    "numbers conflict": (-0.23, -0.98),
    "titles": (0.43, 0.22),
    "share of names and numbers": (0.36, -1.76),
}
# These give "related" and "paraphrase" each outright. They were set to match the shares in model-labelled candidates
# from Swedish subtitles, and from verses in three languages.
_WEIGHTS_IN_VERSIONS = {
    "a bead": (-1.0, -2.6),
    "root of the bead's probability": (3.4, 3.4),
    "n-gram cosine": (5.0, 5.0),
    "a lookalike": (-3.4, -6.0),
    "its shared detail": (9.0, 5.0),
}

# For coverage.
_CHANCE_TRIGRAMS, _ENOUGH_TRIGRAMS = 0.25, 0.75  # shares of a word's trigrams that make it unmatched, and matched
_MATCHED = 0.5  # the match from which a word counts as being there
_CONTENT_WEIGHT = 0.3  # from which a word is more than grammar, or the rest of a name
_LEAST_WEIGHT = 0.1  # that a share is taken of
_SHORTEST_OPENING = 3  # words


@dataclass(frozen=True, slots=True)
class Estimate:
    """Probabilities, one of each for each candidate. What remains is that of a near miss, a score of 2."""

    paraphrase: Numbers  # a score of 3 or more
    unrelated: Numbers  # 0 or 1


class Coverage(NamedTuple):
    """What the other sentence matches of one sentence's words, each counted by its weight."""

    whole: float  # a share, as are the next two
    opening: float  # the first third, which mostly says who or what the sentence is about
    weaker_half: float
    beyond_names: float  # the matched weight of the words that are no names or numbers
    share_beyond_names: float  # the same, as a share of those words
    stretches: int  # of matched words. Sentences that share only a speaker and a job title have one.
    misses_a_name: bool


def estimate(features: Numbers, weights: dict[str, tuple[float, float]]) -> Estimate:
    """Apply the two regressions to rows of features, which are in the order of the weights."""
    related, paraphrase_if_related = expit(features @ np.array(list(weights.values()))).T
    return Estimate(related * paraphrase_if_related, 1 - related)


def with_alignment(expected: Estimate, candidates: Sequence[Candidate]) -> Estimate:
    """Replace the estimates of the candidates from versions by those that their alignment gives."""
    is_aligned = np.array([candidate.is_from_versions for candidate in candidates], bool)
    features = np.array(list(map(_features_in_versions, candidates))).reshape(-1, len(_WEIGHTS_IN_VERSIONS))
    related, paraphrase = expit(features @ np.array(list(_WEIGHTS_IN_VERSIONS.values()))).T
    return Estimate(
        paraphrase=np.where(is_aligned, paraphrase, expected.paraphrase),
        unrelated=np.where(is_aligned, 1 - related, expected.unrelated),
    )


def _features_in_versions(candidate: Candidate) -> tuple[float, ...]:
    """The features in _WEIGHTS_IN_VERSIONS."""
    if candidate.is_lookalike:
        return 0, 0, candidate.ngram_cosine, 1, candidate.shared_detail
    return 1, math.sqrt(candidate.bead_probability or 0), candidate.ngram_cosine, 0, 0


def stored_features(candidates: Sequence[Candidate]) -> Numbers:
    """The features that need no text: a row for each candidate, in the order of ROUGH_WEIGHTS."""
    return np.column_stack(
        [
            np.ones(len(candidates)),
            [candidate.overlap for candidate in candidates],
            [candidate.ngram_cosine for candidate in candidates],
            [candidate.is_one_story for candidate in candidates],
            np.minimum([candidate.article_cosine for candidate in candidates], _FULL_ARTICLE_COSINE),
            np.minimum([candidate.days_apart or 0 for candidate in candidates], _LONG_APART),
            [candidate.days_apart is None for candidate in candidates],
        ]
    )


def all_features(
    candidates: Sequence[Candidate], texts: Sequence[PairText], covered: Sequence[tuple[Coverage, Coverage]]
) -> Numbers:
    """All the features: a row for each candidate, in the order of WEIGHTS."""
    of_text = [_text_features(text, *both) for text, both in zip(texts, covered, strict=True)]
    return np.column_stack([stored_features(candidates), of_text])


def _text_features(text: PairText, first: Coverage, second: Coverage) -> list[float]:
    """The features in WEIGHTS from "lower coverage" on."""
    numbers1, numbers2 = ({word for word in side.words if word[0].isdigit()} for side in text.sides)
    return [
        min(first.whole, second.whole),
        max(first.whole, second.whole),
        math.log1p(min(first.beyond_names, second.beyond_names)),
        math.log1p(min(first.stretches, second.stretches)),
        LCSseq.similarity(text.shorter, text.longer) / len(text.shorter),
        text.copied_share,
        first.misses_a_name or second.misses_a_name,
        math.log1p(len(numbers1 & numbers2)),
        bool(numbers1 - numbers2 and numbers2 - numbers1),
        sum(side.is_title for side in text.sides),
        max(1 - len(side.template) / len(side.words) for side in text.sides),
    ]


def coverages(text: PairText, statistics: WordStatistics) -> tuple[Coverage, Coverage]:
    """How much of what each sentence says, the other says too."""
    first, second = text.sides
    return _coverage(first, second, statistics), _coverage(second, first, statistics)


def evenness(first: Coverage, second: Coverage) -> float:
    """How far the sentences match throughout, and not in one clause or name alone."""
    return (min(first.opening, second.opening) + min(first.weaker_half, second.weaker_half)) / 2


def _coverage(side: Side, other: Side, statistics: WordStatistics) -> Coverage:
    weights, matches = statistics.weights(side.words), _matches(side.words, other.words)
    matched = [weight * match for weight, match in zip(weights, matches, strict=True)]

    def share(start: int, end: int | None) -> float:
        return sum(matched[start:end]) / max(sum(weights[start:end]), _LEAST_WEIGHT)

    half = len(weights) // 2
    template = set(side.template)
    ordinary = [index for index, word in enumerate(side.words) if word in template]
    beyond_names = sum(matched[index] for index in ordinary)
    runs = groupby(range(len(matches)), lambda index: matches[index] >= _MATCHED)
    matched_runs = (run for is_matched, run in runs if is_matched)
    return Coverage(
        whole=share(0, None),
        opening=share(0, max(len(weights) // 3, _SHORTEST_OPENING)),
        weaker_half=min(share(0, half), share(half, None)),
        beyond_names=beyond_names,
        share_beyond_names=beyond_names / max(sum(weights[index] for index in ordinary), _LEAST_WEIGHT),
        stretches=sum(any(weights[index] > _CONTENT_WEIGHT for index in run) for run in matched_runs),
        misses_a_name=any(
            match < _MATCHED and word not in template and not word[0].isdigit()
            for word, match in zip(side.words, matches, strict=True)
        ),
    )


def _matches(words: Sequence[str], others: Sequence[str]) -> list[float]:
    """How far each word is in the other sentence, from 0 to 1. Another ending or spelling still mostly matches."""
    whole = set(others)
    trigrams = frozenset().union(*map(_trigrams, whole))
    matches = []
    for word in words:
        if word in whole or word[0].isdigit():
            matches.append(float(word in whole))
        else:
            own = _trigrams(word)
            matches.append(_match_of(len(own & trigrams) / len(own)))
    return matches


@cache  # there are few different shares
def _match_of(share: float) -> float:
    beyond_chance = (share - _CHANCE_TRIGRAMS) / (_ENOUGH_TRIGRAMS - _CHANCE_TRIGRAMS)
    return min(max(beyond_chance, 0), 1)


@lru_cache(maxsize=1 << 15)
def _trigrams(word: str) -> frozenset[str]:
    padded = f" {word} "
    return frozenset([padded[start : start + 3] for start in range(len(word))])
