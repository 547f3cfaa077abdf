"""A distributional thesaurus, and the six sentence scores that use it (Eyecioglu, section 3.4)."""

from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import normalize

from paraloom_core.text.languages import Language
from paraloom_identify.systems.classifiers import BestThreshold
from paraloom_identify.systems.estimators import Family, Features, Name, Spec, pipeline
from paraloom_identify.systems.learning import Array
from paraloom_identify.text.numbered_words import spans
from paraloom_identify.text.sentence_pairs import Ints, Keys, Matrix, Pairs, UnlabelledText, learnt_from, ratio
from paraloom_identify.text.unit_keys import bags, by_known_keys, row_sums, unit_stream

SCORES = ("sum1", "sum2", "sum3", "max1", "max2", "max3")

_DIVISORS = {"1": "the geometric mean of the lengths", "2": "the product of the lengths", "3": "the union's size"}
_LEAST_FREQUENCY = 5  # the contexts of a rarer word say little about it
_MOST_WORDS = 30_000
_WORDS_AT_ONCE = 256
_COMPARISONS_AT_ONCE = 1_000_000


class ThesaurusScores(Features):
    """A column for each of `SCORES`. Without a text, the thesaurus comes from the training sentences."""

    learns_from_text = True
    learnt: ClassVar = {
        "keys": Array("keys_", "uint64", ("words",)),
        "links": Array("links_", "int32", ("links", 2)),
        "likeness": Array("similarities_", "float32", ("links",)),
    }

    def __init__(
        self, language: str | Language = "und", text: UnlabelledText | None = None, neighbours: int = 100
    ) -> None:
        self.language, self.text, self.neighbours = language, text, neighbours

    def learn(self, pairs: Pairs) -> None:
        self.keys_, self.links_, self.similarities_ = learnt_from(self.text, pairs, _thesaurus, self.neighbours)

    def measure(self, pairs: Pairs) -> Matrix:
        words = pairs.cached(bags, "w1", "word")
        first, second = words.first[pairs.rows].sign(), words.second[pairs.rows].sign()
        both = first.multiply(second)
        known_first, known_second, known_both = (
            by_known_keys(side, words.keys, self.keys_) for side in (first, second, both)
        )
        total, best = self._summed_similarities(known_first, known_second)
        # A word outside the thesaurus is like itself and nothing else.
        unknown = row_sums(both) - row_sums(known_both)
        product = row_sums(first) * row_sums(second)
        divisors = [np.sqrt(product), product, row_sums(first) + row_sums(second) - row_sums(both)]
        return np.column_stack([ratio(score + unknown, divisor) for score in (total, best) for divisor in divisors])

    def _summed_similarities(self, first: sparse.csr_matrix, second: sparse.csr_matrix) -> tuple[Matrix, Matrix]:
        """For each pair, the sum over all word pairs, and over each word's best match (the mean of both ways)."""
        size = len(self.keys_)
        similarity = sparse.csr_matrix((self.similarities_, self.links_.T), (size, size))
        similarity = similarity.maximum(similarity.T) + sparse.identity(size, format="csr")
        total, best = np.zeros((2, first.shape[0]))
        for rows in _batches(first.getnnz(axis=1).astype(np.int64) * second.getnnz(axis=1)):
            one, other = first[rows], second[rows]
            # Each word of the one side is set against each word of the other side of its pair.
            pair_of = [np.repeat(np.arange(len(rows)), np.diff(side.indptr)) for side in (one, other)]
            partners = np.diff(other.indptr)[pair_of[0]]
            left = np.repeat(np.arange(one.nnz), partners)
            right = spans(other.indptr[pair_of[0]], partners)
            scores = np.asarray(similarity[one.indices[left], other.indices[right]]).ravel()
            total[rows] = np.bincount(pair_of[0][left], scores)
            for indexes, pairs in zip((left, right), pair_of, strict=True):
                highest = np.zeros(len(pairs))
                np.maximum.at(highest, indexes, scores)
                best[rows] += np.bincount(pairs, highest) / 2
        return total, best


def _batches(comparisons: Ints) -> list[Ints]:
    """The rows that have any words to compare, in batches of about equal work."""
    rows = np.flatnonzero(comparisons)
    batch_of = comparisons[rows].cumsum() // _COMPARISONS_AT_ONCE
    return np.split(rows, np.flatnonzero(np.diff(batch_of)) + 1) if len(rows) else []


def _thesaurus(sentences: Pairs, indexes: list[int], neighbours: int) -> tuple[Keys, Any, Any]:
    """Each word's nearest others, by the cosine of the counts of the words just before and just after it."""
    text = unit_stream(sentences, "w1", "word").only(indexes)
    keys, words, frequencies = np.unique(text.keys, return_inverse=True, return_counts=True)
    common = np.argsort(-frequencies, kind="stable")[:_MOST_WORDS]
    kept = np.sort(common[frequencies[common] >= _LEAST_FREQUENCY])
    links = [np.zeros((0, 2), np.int32)]
    similarity = [np.zeros(0, np.float32)]
    if len(kept) > 1:
        before = spans(text.starts[:-1], np.maximum(np.diff(text.starts) - 1, 0))
        follows = sparse.csr_matrix(
            (np.ones(len(before), np.float32), (words[before], words[before + 1])), (len(keys), len(keys))
        )
        contexts = normalize(sparse.hstack([follows, follows.T], "csr")[kept])
        columns = contexts.T.tocsr()
        count = min(neighbours, len(kept) - 1)
        for start in range(0, len(kept), _WORDS_AT_ONCE):
            cosines = (contexts[start : start + _WORDS_AT_ONCE] @ columns).toarray()
            np.fill_diagonal(cosines[:, start:], 0)
            # Words that tie for the last place all stay out, so that their order decides nothing.
            cutoff = np.partition(cosines, -count - 1, axis=1)[:, [-count - 1]]
            word, other = np.nonzero(cosines > cutoff)
            links.append(np.column_stack([word + start, other]).astype(np.int32))
            similarity.append(cosines[word, other])
    return keys[kept], np.concatenate(links), np.concatenate(similarity)


def _build(spec: Spec) -> Pipeline:
    column = SCORES.index(spec.name["score"])
    return pipeline(ThesaurusScores(spec.language, spec.text), BestThreshold(column))


def _explain(name: Name) -> str:
    total = "each word's best similarity" if name["score"].startswith("max") else "all word similarities"
    return f"The sum of {total} in a learnt thesaurus, over {_DIVISORS[name['score'][-1]]}, cut at a threshold."


THESAURUS = Family(
    pattern=f"thesaurus-(?P<score>{'|'.join(SCORES)})",
    build=_build,
    explain=_explain,
    members=[f"thesaurus-{score}" for score in SCORES],
)
