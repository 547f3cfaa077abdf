"""w2v and ng2v: word2vec over tokens or character trigrams, and the four cosines (Eyecioglu, chapter 6)."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.pipeline import Pipeline

from paraloom_core.text.languages import Language
from paraloom_identify.systems.estimators import Family, Features, Name, Spec, one_of, pipeline
from paraloom_identify.systems.learning import Array
from paraloom_identify.systems.overlaps import ALL_SIZES, SIZES, UNITS, explain_svm, set_sizes, svm_of
from paraloom_identify.text import resources
from paraloom_identify.text.numbered_words import spans, starts_of
from paraloom_identify.text.sentence_pairs import Ints, Keys, Matrix, Pairs, UnlabelledText, learnt_from
from paraloom_identify.text.unit_keys import indexes_in, unit_stream

_ALL_COSINES = "1234"
_USUAL_SIZE = 200  # dimensions
_WINDOW = 5
_WORD_EPOCHS = 5
_CHARACTER_EPOCHS = 1  # a text has five times as many character n-grams as words, and far fewer different ones
_LEAST_NORM = 1e-9  # differences that cancel leave only rounding errors
_PAIRS_AT_ONCE = 500


class VectorCosines(Features):
    """The named cosines and set sizes. Without a text, the vectors come from the training sentences."""

    learns_from_text = True
    learnt: ClassVar = {
        "keys": Array("keys_", "uint64", ("units",)),
        "vectors": Array("vectors_", "float32", ("units", "size")),
    }

    def __init__(
        self,
        language: str | Language = "und",
        unit: str = "w1",
        algorithm: str = "cbow",
        size: int = _USUAL_SIZE,
        cosines: str = _ALL_COSINES,
        sizes: str = ALL_SIZES,
        text: UnlabelledText | None = None,
        seed: int = 0,
    ) -> None:
        self.language, self.unit, self.algorithm, self.size = language, unit, algorithm, size
        self.cosines, self.sizes, self.text, self.seed = cosines, sizes, text, seed

    def check(self, language: Language) -> None:
        resources.word2vec()

    def learn(self, pairs: Pairs) -> None:
        unit = one_of(self.unit, UNITS, "unit")
        skip_gram = one_of(self.algorithm, ("cbow", "sg"), "algorithm") == "sg"
        self.keys_, self.vectors_ = learnt_from(self.text, pairs, _vectors, unit, skip_gram, self.size, self.seed)

    def measure(self, pairs: Pairs) -> Matrix:
        units = pairs.cached(unit_stream, self.unit, "token")
        mean = self.vectors_.sum(axis=0, dtype=np.float64) / max(len(self.vectors_), 1)
        cosines = np.zeros((len(pairs), len(_ALL_COSINES)))
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            rows = pairs.rows[start : start + _PAIRS_AT_ONCE]
            sentences = units.only(np.column_stack([2 * rows, 2 * rows + 1]).ravel())
            keys, indexes = np.unique(sentences.keys, return_inverse=True)
            cosines[start : start + _PAIRS_AT_ONCE] = _cosines(self._vectors_of(keys, mean), indexes, sentences.starts)
        named = cosines[:, [int(number) - 1 for number in self.cosines]]
        return np.hstack([named, set_sizes(pairs, self.unit, self.sizes)])

    def _vectors_of(self, keys: Keys, mean: Matrix) -> Matrix:
        """The vector of each key. A new unit gets the mean, moved by a little noise that its key fixes."""
        size = self.vectors_.shape[1]
        indexes = indexes_in(self.keys_, keys)
        multipliers = np.random.PCG64(0).random_raw(size) | np.uint64(1)
        noise = (keys[:, None] + np.uint64(2**32)) * multipliers / 2.0**63 - 1  # hashes, from -1 to 1
        vectors: Matrix = mean + noise / size
        known = indexes < len(self.keys_)
        vectors[known] = self.vectors_[indexes[known]]
        return vectors


def _cosines(vectors: Matrix, rows: Ints, starts: Ints) -> Matrix:
    """The four cosines of each pair, from the row of `vectors` for each unit and the start of each sentence.

    A sentence is the sum, over adjacent vectors, of their product, sum, difference or absolute difference.
    """
    lengths = np.maximum(np.diff(starts) - 1, 0)
    before = spans(starts[:-1], lengths)
    # The same bigram occurs again and again, so each is combined once.
    bigrams, columns = np.unique(rows[before] * len(vectors) + rows[before + 1], return_inverse=True)
    counts = sparse.csr_matrix((np.ones(len(columns)), columns, starts_of(lengths)), (len(lengths), len(bigrams)))
    left, right = (vectors[side] for side in np.divmod(bigrams, max(len(vectors), 1)))
    cosines = []
    for combine in (np.multiply, np.add, np.subtract, lambda one, other: abs(one - other)):
        sums = counts @ combine(left, right)
        norms = np.linalg.norm(sums, axis=1)
        norms[norms < _LEAST_NORM] = np.inf
        cosines.append((sums[::2] * sums[1::2]).sum(axis=1) / (norms[::2] * norms[1::2]))
    return np.column_stack(cosines)


class _GensimSentences:
    """Sentences with numbers for words, which gensim can read again in each epoch."""

    def __init__(self, numbers: Any, starts: Any) -> None:
        self._sentences = np.split(numbers, starts[1:-1])

    def __iter__(self) -> Iterator[list[int]]:
        return (sentence.tolist() for sentence in self._sentences)


def _vectors(
    sentences: Pairs, indexes: list[int], unit: str, skip_gram: bool, size: int, seed: int
) -> tuple[Keys, Any]:
    """Train word2vec on the sentences at these indexes. Gives the units' keys, in order, and their vectors."""
    text = sentences.cached(unit_stream, unit, "token").only(indexes)
    keys, numbers, frequencies = np.unique(text.keys, return_inverse=True, return_counts=True)
    if len(keys) < 2:
        return keys, np.zeros((len(keys), size), np.float32)
    # More than one worker would give other vectors in every run.
    model = resources.word2vec()(vector_size=size, window=_WINDOW, min_count=1, sg=int(skip_gram), workers=1, seed=seed)
    epochs = _WORD_EPOCHS if unit[0] == "w" else _CHARACTER_EPOCHS
    model.build_vocab_from_freq(dict(enumerate(frequencies.tolist())))
    model.train(_GensimSentences(numbers, text.starts), total_examples=len(indexes), epochs=epochs)
    return keys, model.wv.vectors[np.argsort(model.wv.index_to_key)]


def _build(spec: Spec) -> Pipeline:
    name = spec.name
    features = VectorCosines(
        spec.language,
        unit="w1" if name["kind"] == "w2v" else "c3",
        algorithm=name["algorithm"] or "cbow",
        size=int(name["size"] or _USUAL_SIZE),
        cosines=name["cosines"] or _ALL_COSINES,
        sizes=name["sizes"] if name["cosines"] else ALL_SIZES,
        text=spec.text,
        seed=spec.seed,
    )
    return pipeline(features, svm_of(spec))


def _explain(name: Name) -> str:
    unit = "word" if name["kind"] == "w2v" else "character-trigram"
    algorithm = "skip-gram" if name["algorithm"] == "sg" else "CBOW"
    features = f"cosines of learnt {unit} vectors ({algorithm}, {name['size'] or _USUAL_SIZE} dimensions)"
    if name["cosines"]:
        kept = [f"cosine {number}" for number in name["cosines"]] + [SIZES[size] for size in name["sizes"]]
        features += f", keeping {', '.join(kept)}"
    return explain_svm(name, features)


def _ablate(name: Name) -> list[str]:
    used = name["cosines"] + name["sizes"] if name["cosines"] else _ALL_COSINES + ALL_SIZES
    fewer = [f"{name['base']}-cos{used.replace(feature, '')}{name['minmax'] or ''}" for feature in used]
    return [each for each in fewer if re.fullmatch(name.re, each)]  # one cosine must stay


VECTORS = Family(
    pattern=(
        "(?P<base>(?P<kind>w2v|ng2v)(?:-(?P<algorithm>cbow|sg))?(?:-(?P<size>200|400))?(?:-(?P<kernel>linear|rbf))?)"
        "(?:-cos(?=[1-4])(?P<cosines>1?2?3?4?)(?P<sizes>u?n?l?))?(?P<minmax>-minmax)?"
    ),
    build=_build,
    explain=_explain,
    members=["w2v", "ng2v"],
    ablate=_ablate,
)
