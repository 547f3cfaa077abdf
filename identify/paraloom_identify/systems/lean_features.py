"""What `lean` sees of a pair: overlap, the alignment of the words, and the words themselves.

No column depends on which sentence comes first. Saved models depend on the columns and their order.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from paraloom_identify.systems.lean_alignment import alignment_features
from paraloom_identify.systems.learning import Array, LearnsArrays
from paraloom_identify.text.sentence_forms import longest_runs
from paraloom_identify.text.sentence_pairs import Ints, Keys, Matrix, Pairs, ratio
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


@dataclass(frozen=True)
class _Sets:
    """The units of each sentence, and of both: sparse, with a row for each pair and a column for each key."""

    keys: Keys
    first: Any
    second: Any
    shared: Any

    @property
    def sides(self) -> tuple[Any, Any, Any]:
        return self.first, self.second, self.shared


class LeanFeatures(LearnsArrays):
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
            held = sets.first[pairs.rows] + sets.second[pairs.rows]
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
                pairs.cached_rows(alignment_features),
                pairs.cached_rows(_plain_overlaps),
                self._weighted_overlaps(pairs),
                self._weighted_positions(pairs),
            ]
        )

    def _weighted_overlaps(self, pairs: Pairs) -> Matrix:
        blocks = []
        for unit in _WEIGHTED + _OUTSIDE_RUN:
            sets = pairs.cached(_sets, unit)
            weights = self._idf(unit[0], sets.keys)
            overlap = _overlap(*(side @ weights for side in sets.sides))
            blocks.append(overlap[pairs.rows])
        return np.hstack(blocks)

    def _weighted_positions(self, pairs: Pairs) -> Matrix:
        """The weight of the shared words in each stretch of `_shared_by_position`."""
        keys, stretches = pairs.cached(_shared_by_position)
        weights = self._idf("w1", keys)
        return np.column_stack([np.log1p(shared[pairs.rows] @ weights) for shared in stretches])

    def _idf(self, unit: str, keys: Keys) -> Matrix:
        """The inverse document frequency of each key."""
        return looked_up(getattr(self, f"{unit}_keys_"), getattr(self, f"{unit}_idf_"), keys, self.unseen_idf_)

    def lexical(self, pairs: Pairs) -> tuple[Any, Any]:
        """The columns of the units that the sentences share, and of those in which they differ."""
        shared, differing = [], []
        for unit in _LEXICAL:
            sets = pairs.cached(_sets, unit)
            in_one = sets.first[pairs.rows] != sets.second[pairs.rows]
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
    first, second = units.first, units.second
    first.data[:] = second.data[:] = 1
    return _Sets(units.keys, first, second, first.multiply(second))


def _shared_by_position(pairs: Pairs) -> tuple[Keys, list[Any]]:
    """The words that both sentences have before, in and after their longest shared run, and in each half.

    A shared word tells more in some positions than in others. Which ones is learnt, since word order varies.
    """
    words = unit_stream(pairs, "w1", "word")
    starts, stops = pairs.cached(longest_runs).T
    ends = np.diff(words.starts)
    zeros = np.zeros_like(ends)
    stretches = [(zeros, starts), (starts, stops), (stops, ends), (zeros, (ends + 1) // 2), (ends // 2, ends)]
    bags_by_stretch = (counted(words.between(*stretch)) for stretch in stretches)
    return words.types, [units.first.multiply(units.second).sign() for units in bags_by_stretch]


def _plain_overlaps(pairs: Pairs) -> Matrix:
    """The `_overlap` in every unit, unweighted."""
    # The unweighted units are the largest, and are not kept.
    every = (
        _sets(pairs, unit) if unit in _UNWEIGHTED else pairs.cached(_sets, unit)
        for unit in _WEIGHTED + _OUTSIDE_RUN + _LEXICAL + _UNWEIGHTED
    )
    return np.hstack([_overlap(*(side.getnnz(axis=1) for side in sets.sides)) for sets in every])


def _overlap(first: Matrix, second: Matrix, shared: Matrix) -> Matrix:
    """How much of each sentence, and of both, is shared; and the amounts that are shared and left over."""
    less, more = np.minimum(first, second) - shared, np.maximum(first, second) - shared
    shares = [ratio(shared, shared + left) for left in (less, more, less + more)]
    return np.column_stack([*shares, *np.log1p([shared, less, more])])
