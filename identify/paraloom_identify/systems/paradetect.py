"""ParaDetect, and its baselines: cosines of sets, and those after Uribe (Ul-Qayyum and Altaf, tables 3 and 4)."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq
from sklearn.pipeline import Pipeline

from paraloom_core.text.languages import Language
from paraloom_identify.systems.classifiers import BestThreshold, Logistic
from paraloom_identify.systems.estimators import Family, Features, Name, Spec, one_of, pipeline
from paraloom_identify.systems.overlaps import Similarity
from paraloom_identify.text import resources
from paraloom_identify.text.sentence_forms import Tagged, content, major_class, tagged
from paraloom_identify.text.sentence_pairs import Matrix, Pairs, by_pair

_NEGATIONS = frozenset("no not never none nobody nothing nowhere neither nor cannot".split())
_PARADETECT_COLUMNS = 9
_URIBE_COLUMNS = 5


class _Cossim(NamedTuple):
    form: str
    wording: str


_COSSIM_VARIANTS = {
    "raw": _Cossim("raw", "words as they are written"),
    "tok": _Cossim("pos", "tagged words"),
    "tok-untagged": _Cossim("token", "words"),
    "tok-swr": _Cossim("stopped", "tagged words without stop words"),
    "prep": _Cossim("content", "tagged content words"),
}


class _English(Features):
    """Features that need the English tagger and WordNet."""

    needs_language = True

    def check(self, language: Language) -> None:
        resources.need_english(language)


class ParaDetectFeatures(_English):
    """Cosine and Dice without and with tags, shared verb, two length ratios, polarity and antonym."""

    def measure(self, pairs: Pairs) -> Matrix:
        self.check(pairs.language)
        return pairs.cached_rows(_paradetect)


class UribeFeatures(_English):
    """Cosine, overlap coefficient, shared verb, polarity and antonym, on aligned content words."""

    def __init__(self, language: str | Language = "und", alignment: str = "bag") -> None:
        self.language, self.alignment = language, alignment

    def measure(self, pairs: Pairs) -> Matrix:
        self.check(pairs.language)
        return pairs.cached_rows(_uribe, one_of(self.alignment, ("monotonic", "bag"), "alignment"))


def _paradetect(pairs: Pairs) -> Matrix:
    rows = []
    for first, second in by_pair(pairs.cached(tagged)):
        untagged, _, _ = _aligned(_without_tags(first), _without_tags(second))
        aligned, rest_of_first, rest_of_second = _aligned(first, second)
        letters = sorted(sum(len(word) for word, _ in sentence) for sentence in (first, second))
        fewer, more = sorted((len(first), len(second)))
        rows.append(
            [
                *(len(matches) / (math.sqrt(fewer * more) or 1) for matches in (untagged, aligned)),
                *(2 * len(matches) / (fewer + more or 1) for matches in (untagged, aligned)),
                _has_verb(aligned),
                letters[0] / (letters[1] or 1),
                fewer / (more or 1),
                _negated(first) == _negated(second),
                _has_antonyms(rest_of_first, rest_of_second, "nvar"),
            ]
        )
    return np.array(rows, np.float64).reshape(-1, _PARADETECT_COLUMNS)


def _uribe(pairs: Pairs, alignment: str) -> Matrix:
    rows = []
    for whole in by_pair(pairs.cached(tagged)):
        first, second = map(content, whole)
        if alignment == "bag":
            aligned = list((Counter(first) & Counter(second)).elements())
        else:
            blocks = LCSseq.editops(first, second).as_matching_blocks()
            aligned = [term for block in blocks for term in first[block.a : block.a + block.size]]
        rows.append(
            [
                len(aligned) / (math.sqrt(len(first) * len(second)) or 1),
                len(aligned) / (min(len(first), len(second)) or 1),
                _has_verb(aligned),
                _negated(whole[0]) == _negated(whole[1]),
                _has_antonyms(first, second, "va"),
            ]
        )
    return np.array(rows, np.float64).reshape(-1, _URIBE_COLUMNS)


def _aligned(first: Tagged, second: Tagged) -> tuple[Tagged, Tagged, Tagged]:
    """The terms that match one to one, as equals or else as synonyms, and those that each sentence has left."""
    one, other = Counter(first), Counter(second)
    aligned = list((one & other).elements())
    unaligned = []
    waiting = [(term, _senses(*term)) for term in (other - one).elements()]
    offered = {sense for _, senses in waiting for sense in senses}
    for term in (one - other).elements():
        own = _senses(*term) & offered
        synonyms = (index for index, (_, senses) in enumerate(waiting) if not own.isdisjoint(senses))
        synonym = next(synonyms, None) if own else None
        if synonym is None:
            unaligned.append(term)
        else:
            aligned.append(term)
            del waiting[synonym]
    return aligned, unaligned, [term for term, _ in waiting]


def _without_tags(sentence: Tagged) -> Tagged:
    return [(word, "") for word, _ in sentence]


def _senses(word: str, tag: str) -> frozenset[str]:
    """The word's senses in its tag's class or, with no tag, in every class. A function word has none."""
    if tag and not major_class(tag):
        return frozenset()
    return resources.senses(word, major_class(tag))


def _has_verb(terms: Tagged) -> bool:
    return any(major_class(tag) == "v" for _, tag in terms)


def _negated(sentence: Tagged) -> bool:
    return any(word in _NEGATIONS or word.endswith("n't") for word, _ in sentence)


def _has_antonyms(first: Tagged, second: Tagged, classes: str) -> bool:
    """Whether the second has an opposite of a word of the first. `classes` are WordNet's letters."""

    def words_of(sentence: Tagged) -> Tagged:
        classed = ((word, major_class(tag)) for word, tag in sentence)
        return [(word, word_class) for word, word_class in classed if word_class and word_class in classes]

    lemmas = {resources.lemma(*term) for term in words_of(second)}
    return any(not lemmas.isdisjoint(resources.antonyms(*term)) for term in words_of(first))


def _cossim_of(name: Name) -> _Cossim:
    """The variant that a name stands for. The paper writes the names without hyphens, so they are optional."""
    variants = {variant.replace("-", ""): cossim for variant, cossim in _COSSIM_VARIANTS.items()}
    return variants[name["variant"].replace("-", "")]


def _build_cossim(spec: Spec) -> Pipeline:
    features = Similarity(spec.language, "cosine-set", "w1", _cossim_of(spec.name).form)
    return pipeline(features, BestThreshold())


def _explain_uribe(name: Name) -> str:
    order = "in order" if name["alignment"] == "monotonic" else "in any order"
    return f"Uribe's logistic regression on content words aligned {order}, with polarity and antonyms."


COSSIM = Family(
    pattern=f"cossim-?(?P<variant>{'|'.join(_COSSIM_VARIANTS).replace('-', '-?')})",
    build=_build_cossim,
    explain=lambda name: f"Cosine of the sets of {_cossim_of(name).wording}, cut at a threshold.",
    members=[f"cossim-{variant}" for variant in _COSSIM_VARIANTS],
)
URIBE = Family(
    pattern="uribe-(?P<alignment>monotonic|bag)",
    build=lambda spec: pipeline(UribeFeatures(spec.language, spec.name["alignment"]), Logistic()),
    explain=_explain_uribe,
    members=["uribe-monotonic", "uribe-bag"],
)
PARADETECT = Family(
    pattern="paradetect",
    build=lambda spec: pipeline(ParaDetectFeatures(spec.language), Logistic()),
    explain=lambda name: (
        "ParaDetect: logistic regression on overlap with WordNet synonyms, lengths, polarity and antonyms."
    ),
    members=["paradetect"],
)
