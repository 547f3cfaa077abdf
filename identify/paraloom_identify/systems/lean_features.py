"""What `lean` sees of a pair: overlap, the alignment of the words, and the words themselves.

No column depends on which sentence comes first. Saved models depend on the columns and their order.
"""

import math
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import Any, ClassVar

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler, LCSseq, Levenshtein
from scipy import sparse

from paraloom_identify.systems.estimators import Array, Estimator
from paraloom_identify.text.sentence_forms import MOST_WORDS, cased_tokens, in_form, longest_runs
from paraloom_identify.text.sentence_pairs import Ints, Keys, Matrix, Pairs, by_pair, ratio
from paraloom_identify.text.unit_keys import bags, by_known_keys, counted, looked_up, row_sums, unit_stream

_Unit = tuple[str, str]  # a unit, and the form of the sentence that it is taken from

_WEIGHTED: list[_Unit] = [("w1", "word"), ("c1", "word"), ("c3", "word")]  # by inverse document frequency
_LEXICAL: list[_Unit] = [("w1", "token"), ("w2", "token")]  # each has columns of its own
_OUTSIDE_RUN: list[_Unit] = [("w1", "rest"), ("c3", "rest")]  # weighted as in whole sentences
_UNWEIGHTED: list[_Unit] = [("w3", "token"), ("w4", "token"), ("c2", "word"), ("c4", "word"), ("c3", "unshared")]

_RARE_ONE_IN = 500  # stories; a rarer unit is weighted like an unseen one
_IDF_DIVISOR = 10  # sets the size of the weights, whose sums are logged
_TOKEN_WEIGHT = 2
_TOKEN_DAMPING = 0.25  # a token counts for less among many: their number to this power divides its weight
_BIGRAM_WEIGHT = 0.7  # bigrams are many, and each is weak evidence

_LONG_RUN = 3  # unmatched words in a row, from which they count as a phrase
_MATCH_SIMILARITY = 0.85  # Jaro-Winkler similarity from which two words count as forms of one
_PLAIN, _NUMBER, _NAME = range(3)
_ALIGNMENT_COLUMNS = 49

_Sentence = tuple[list[str], list[int]]  # words, and the kind of each


@dataclass(frozen=True)
class _Sets:
    """The units that both sentences have, or only one: sparse, with a row for each pair and a column for each key."""

    keys: Keys
    shared: Any
    only_first: Any
    only_second: Any


class LeanFeatures(Estimator):
    """Dense measures of overlap, and sparse columns for the tokens and token pairs that are shared or differ.

    Document frequency is counted in stories, not in pairs. A name that fills one story then looks as rare as it
    will in a story that was never seen, and gets no column with which to learn that story by heart.
    """

    learnt: ClassVar = {
        "w1_keys": Array("w1_keys_", "uint64", ("w1",)),
        "c1_keys": Array("c1_keys_", "uint64", ("c1",)),
        "c3_keys": Array("c3_keys_", "uint64", ("c3",)),
        "w1_rarity": Array("w1_idf_", "float64", ("w1",)),
        "c1_rarity": Array("c1_idf_", "float64", ("c1",)),
        "c3_rarity": Array("c3_idf_", "float64", ("c3",)),
        "w1_listed": Array("w1_vocabulary_", "uint64", ("w1 vocabulary",)),
        "w2_listed": Array("w2_vocabulary_", "uint64", ("w2 vocabulary",)),
        "rarest": Array("unseen_idf_", "float64"),
    }

    def learn(self, pairs: Pairs, stories: Ints) -> None:
        """Learn each unit's inverse document frequency, and which tokens get columns of their own."""
        distinct, story_of = np.unique(stories, return_inverse=True)
        members = sparse.csr_matrix((np.ones(len(pairs), np.float32), (story_of, np.arange(len(pairs)))))

        def story_counts(unit: _Unit) -> tuple[Keys, Ints]:
            sets = pairs.cached(_sets, unit)
            held = sum(side[pairs.rows] for side in (sets.shared, sets.only_first, sets.only_second))
            return sets.keys, (members @ held).getnnz(axis=0)

        def idf(count: Any) -> Any:
            return np.log((len(distinct) + 1) / count) ** 2 / _IDF_DIVISOR

        fewest = 1 + len(distinct) / _RARE_ONE_IN
        self.unseen_idf_ = float(idf(fewest))
        for unit in _WEIGHTED:
            keys, counts = story_counts(unit)
            setattr(self, f"{unit[0]}_keys_", keys[counts > fewest])
            setattr(self, f"{unit[0]}_idf_", idf(counts[counts > fewest]))
        for unit in _LEXICAL:
            keys, counts = story_counts(unit)
            setattr(self, f"{unit[0]}_vocabulary_", keys[counts > 1])

    def dense(self, pairs: Pairs) -> Matrix:
        """The measures, with a row for each pair."""
        return np.hstack(
            [
                pairs.cached_rows(_alignment_features),
                pairs.cached_rows(_plain_overlaps),
                self._weighted_overlaps(pairs),
                self._weighted_positions(pairs),
            ]
        )

    def _weighted_overlaps(self, pairs: Pairs) -> Matrix:
        blocks = []
        for unit in _WEIGHTED + _OUTSIDE_RUN:
            sets = pairs.cached(_sets, unit)
            overlap = _overlap(sets, self._idf(unit[0], sets.keys))
            blocks.append(overlap[pairs.rows])
        return np.hstack(blocks)

    def _weighted_positions(self, pairs: Pairs) -> Matrix:
        """The weight of the shared words in each stretch of `_shared_by_position`."""
        columns = []
        for keys, shared in pairs.cached(_shared_by_position):
            columns.append(np.log1p(shared[pairs.rows] @ self._idf("w1", keys)))
        return np.column_stack(columns)

    def _idf(self, unit: str, keys: Keys) -> Matrix:
        """The inverse document frequency of each key."""
        return looked_up(getattr(self, f"{unit}_keys_"), getattr(self, f"{unit}_idf_"), keys, self.unseen_idf_)

    def lexical(self, pairs: Pairs) -> tuple[Any, Any]:
        """The columns of the units that the sentences share, and of those in which they differ."""
        shared, differing = [], []
        for unit in _LEXICAL:
            sets = pairs.cached(_sets, unit)
            in_one = sets.only_first[pairs.rows] + sets.only_second[pairs.rows]
            shared.append(self._lexical_block(unit[0], sets.shared[pairs.rows], sets.keys))
            differing.append(self._lexical_block(unit[0], in_one, sets.keys))
        return sparse.hstack(shared, "csr"), sparse.hstack(differing, "csr")

    def _lexical_block(self, unit: str, present: Any, keys: Keys) -> Any:
        """The weighted columns of the unit's vocabulary, from a matrix of which keys each pair has."""
        if unit == "w1":
            weights = _TOKEN_WEIGHT / np.maximum(row_sums(present), 1) ** _TOKEN_DAMPING
        else:
            weights = np.full(present.shape[0], _BIGRAM_WEIGHT)
        block = by_known_keys(present, keys, getattr(self, f"{unit}_vocabulary_"))
        block.data *= np.repeat(weights, np.diff(block.indptr))
        return block


def _sets(pairs: Pairs, unit: _Unit) -> _Sets:
    units = bags(pairs, *unit)
    first, second = units.first.sign(), units.second.sign()
    shared = first.multiply(second)
    return _Sets(units.keys, shared, first - shared, second - shared)


def _shared_by_position(pairs: Pairs) -> list[tuple[Keys, Any]]:
    """The words that both sentences have before, in and after their longest shared run, and in each half.

    A shared word tells more in some positions than in others. Which ones is learnt, since word order varies.
    """
    words = unit_stream(pairs, "w1", "word")
    starts, stops = np.array(pairs.cached(longest_runs), np.int64).reshape(-1, 2).T
    ends = np.diff(words.starts)
    zeros = np.zeros_like(ends)
    stretches = [(zeros, starts), (starts, stops), (stops, ends), (zeros, (ends + 1) // 2), (ends // 2, ends)]
    bags_by_stretch = (counted(words.between(*stretch)) for stretch in stretches)
    return [(units.keys, units.first.multiply(units.second).sign()) for units in bags_by_stretch]


def _plain_overlaps(pairs: Pairs) -> Matrix:
    """The `_overlap` in every unit, unweighted."""
    # The unweighted units are the largest, and are not kept.
    every = (
        _sets(pairs, unit) if unit in _UNWEIGHTED else pairs.cached(_sets, unit)
        for unit in _WEIGHTED + _OUTSIDE_RUN + _LEXICAL + _UNWEIGHTED
    )
    return np.hstack([_overlap(sets, np.ones(len(sets.keys))) for sets in every])


def _overlap(sets: _Sets, weights: Matrix) -> Matrix:
    """How much of each sentence, and of both, is shared; and the amounts that are shared and left over."""
    shared, first, second = (side @ weights for side in (sets.shared, sets.only_first, sets.only_second))
    less, more = np.minimum(first, second), np.maximum(first, second)
    shares = [ratio(shared, shared + left) for left in (less, more, less + more)]
    return np.column_stack([*shares, *np.log1p([shared, less, more])])


def _alignment_features(pairs: Pairs) -> Matrix:
    """How the words of each pair's two sentences line up. Nothing here is learnt."""
    kind_of = cache(_kind)
    sentences = []
    for words, tokens in zip(pairs.cached(in_form, "word"), pairs.cached(cased_tokens), strict=True):
        kinds = [kind_of(token) for token in tokens if pairs.tokenizer.word(token)]
        sentences.append((words[:MOST_WORDS], kinds[:MOST_WORDS]))
    rows = []
    for pair in by_pair(sentences):
        short, long = sorted(pair, key=lambda sentence: (len(sentence[0]), sentence))
        rows.append(_compared(short, long))
    return np.array(rows, np.float64).reshape(-1, _ALIGNMENT_COLUMNS)


def _kind(token: str) -> int:
    """Whether a token is a number, a capitalised name, or plain."""
    if any(character.isdigit() for character in token):
        return _NUMBER
    return _NAME if token[0].isupper() else _PLAIN


def _compared(short: _Sentence, long: _Sentence) -> list[float]:
    """One pair's row of alignment features."""
    first, second = short[0], long[0]
    fewer, more = max(len(first), 1), max(len(second), 1)
    similarities = process.cdist(first, second, scorer=JaroWinkler.similarity, score_cutoff=_MATCH_SIMILARITY)
    one = _unmatched(short, similarities.max(axis=1, initial=0).tolist())
    other = _unmatched(long, similarities.max(axis=0, initial=0).tolist())
    matches = LCSseq.editops(first, second).as_matching_blocks()
    blocks = [match.size for match in matches]
    longest = max(matches, key=attrgetter("size"))
    edits = Levenshtein.opcodes(first, second)
    substitutions = [edit.src_end - edit.src_start for edit in edits if edit.tag == "replace"]
    texts = " ".join(first), " ".join(second)
    letters = sorted(max(len(text), 1) for text in texts)
    common_letters = LCSseq.similarity(*texts)
    return [
        *map(min, one, other),
        *map(max, one, other),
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


def _unmatched(sentence: _Sentence, best: list[float]) -> list[float]:
    """What a sentence says that the other does not, from each word's similarity to its best match there."""
    words, kinds = sentence
    count = max(len(words), 1)
    # The length of each run of unmatched words, and 0 for each run of matched ones.
    runs = [0 if is_matched else len(list(run)) for is_matched, run in groupby(best, bool)] or [0]
    unmatched = [word for word, similarity in zip(words, best, strict=True) if not similarity]
    letters = sum(map(len, unmatched))
    numbers = [similarity == 1 for similarity, kind in zip(best, kinds, strict=True) if kind == _NUMBER]
    names = [similarity > 0 for similarity, kind in zip(best[1:], kinds[1:], strict=True) if kind == _NAME]
    return [
        sum(best) / count,
        letters / max(sum(map(len, words)), 1),
        math.log1p(len(unmatched)),
        math.log1p(max(runs)),
        max(runs) / count,
        math.log1p(sum(run for run in runs if run >= _LONG_RUN)),
        math.log1p(len(runs) - runs.count(0)),
        math.log1p(runs[0]),
        math.log1p(runs[-1]),
        math.log1p(numbers.count(False)),
        math.log1p(numbers.count(True)),
        float(False in numbers),
        math.log1p(names.count(False)),
        math.log1p(names.count(True)),
    ]
