"""The systems that count overlap, in words and in character n-grams (Eyecioglu, chapters 3 and 4)."""

import re
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.pipeline import Pipeline

from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.text.languages import Language
from paraloom_identify.systems.classifiers import AlwaysYes, BestThreshold, SparseSvm, Svm
from paraloom_identify.systems.estimators import Family, Features, Name, Spec, one_of, pipeline
from paraloom_identify.systems.learning import Array
from paraloom_identify.text.sentence_forms import FORMS, TAGGED_FORMS, check_form
from paraloom_identify.text.sentence_pairs import Matrix, Pairs, ratio
from paraloom_identify.text.unit_keys import bags, by_known_keys, row_sums

# The parts of the systems' names, each with its wording in a report.
UNITS = {
    "w1": "words",
    "w2": "word bigrams",
    "c1": "characters",
    "c2": "character bigrams",
    "c3": "character trigrams",
    "c4": "character 4-grams",
}
SIZES = {"u": "union", "n": "intersection", "l": "lengths"}
_NAMED_MEASURES = {
    "dice": "Dice overlap",
    "jaccard": "Jaccard overlap",
    "jaccard-gen": "Jaccard overlap, counting repeats,",
    "cosine": "Cosine of the counts",
}
_NAMED_FORMS = {
    "stem": " after stemming",
    "lemma": " after lemmatising",
    "pos": " with part-of-speech tags",
    "pos-all": " as lemmas with word classes",
    "pos-major": " as lemmas of content words",
}
_OPERATIONS = {"and": "both sentences have", "or": "either sentence has", "xor": "just one sentence has"}

ALL_SIZES = "".join(SIZES)
_UNIT_MIX = r"(?:(?:c[1-4]{1,4}|w[12]{1,2})u?n?l?){1,6}"

# The columns of `_overlaps`: four set sizes, and then the measures.
_COLUMNS_OF_SIZE = {"u": [0], "n": [1], "l": [2, 3]}
_FIRST_MEASURE = 4
_MEASURES = ("dice", "jaccard", "jaccard-gen", "cosine", "cosine-set")


class Similarity(Features):
    """One column: a measure of overlap from 0 to 1."""

    def __init__(
        self, language: str | Language = "und", overlap: str = "dice", unit: str = "w1", form: str = "token"
    ) -> None:
        self.language, self.overlap, self.unit, self.form = language, overlap, unit, form

    @property
    def needs_language(self) -> bool:
        return self.form in ("stem", *TAGGED_FORMS)

    def check(self, language: Language) -> None:
        check_form(self.form, language)

    def measure(self, pairs: Pairs) -> Matrix:
        unit, form = one_of(self.unit, UNITS, "unit"), one_of(self.form, FORMS, "form")
        column = _FIRST_MEASURE + _MEASURES.index(one_of(self.overlap, _MEASURES, "measure"))
        return pairs.cached_rows(_overlaps, unit, form)[:, [column]]


class SetSizes(Features):
    """For each unit, the sizes of the union, the intersection and each sentence's set, or those that are named."""

    def __init__(self, language: str | Language = "und", units: str = "c2w1") -> None:
        self.language, self.units = language, units

    def measure(self, pairs: Pairs) -> Matrix:
        return np.hstack([set_sizes(pairs, unit, sizes) for unit, sizes in units_in(self.units)])


class BooleanVectors(Features):
    """A sparse column for each token of the training pairs: AND, OR or XOR of its presence in the two sentences."""

    learnt: ClassVar = {"keys": Array("keys_", "uint64", ("words",))}

    def __init__(self, language: str | Language = "und", operation: str = "xor") -> None:
        self.language, self.operation = language, operation

    def learn(self, pairs: Pairs) -> None:
        tokens = pairs.cached(bags, "w1", "token")
        counts = tokens.first[pairs.rows] + tokens.second[pairs.rows]
        self.keys_ = tokens.keys[counts.getnnz(axis=0) > 0]

    def measure(self, pairs: Pairs) -> Any:
        tokens = pairs.cached(bags, "w1", "token")
        present_in = tokens.first[pairs.rows].sign() + tokens.second[pairs.rows].sign()
        operation = one_of(self.operation, _OPERATIONS, "operation")
        if operation == "and":
            is_set = present_in == 2
        elif operation == "xor":
            is_set = present_in == 1
        else:
            is_set = present_in > 0
        # The empty column lets an SVM be fitted even when no sentence has a word.
        return sparse.hstack([by_known_keys(is_set, tokens.keys, self.keys_), np.zeros((len(pairs), 1))], "csr")


def units_in(mix: str) -> list[tuple[str, str]]:
    """The units that a mix names, each with its sizes. `c12w1un` is c1 and c2 with all, and w1 with u and n."""
    if not re.fullmatch(_UNIT_MIX, mix):
        raise ParaloomError(f"{quoted(mix)} is no mix of units. Write it like c2w1, c1234 or c2ulw1n.")
    found = re.findall(r"([cw])(\d+)([unl]*)", mix)
    return [(kind + length, sizes or ALL_SIZES) for kind, lengths, sizes in found for length in lengths]


def set_sizes(pairs: Pairs, unit: str, sizes: str) -> Matrix:
    """The columns of these `SIZES` for one unit."""
    columns = [column for size in sizes for column in _COLUMNS_OF_SIZE[size]]
    return pairs.cached_rows(_overlaps, unit, "token")[:, columns]


def _overlaps(pairs: Pairs, unit: str, form: str) -> Matrix:
    """A row for each pair: the sizes of the union, the intersection and each set, and then `_MEASURES`."""
    units = bags(pairs, unit, form)
    first, second = units.first, units.second
    products = first.multiply(second)
    shared, one, other = (counts.getnnz(axis=1).astype(np.float64) for counts in (products, first, second))
    minima = row_sums(first.minimum(second))
    union = one + other - shared
    return np.column_stack(
        [
            *(union, shared, one, other),
            ratio(2 * shared, one + other),
            ratio(shared, union),
            ratio(minima, row_sums(first) + row_sums(second) - minima),
            ratio(row_sums(products), np.sqrt(row_sums(first.power(2)) * row_sums(second.power(2)))),
            ratio(shared, np.sqrt(one * other)),
        ]
    )


def svm_of(spec: Spec) -> Svm:
    """The SVM that the parts `kernel` and `minmax` of a name ask for."""
    scaler = "minmax" if spec.name["minmax"] else "zscore"
    return Svm(spec.name["kernel"] or "rbf", scaler, seed=spec.seed)


def explain_svm(name: Name, features: str) -> str:
    machine = "Linear support vector machine" if name["kernel"] == "linear" else "Support vector machine (RBF kernel)"
    scaling = ", scaled from 0 to 1" if name["minmax"] else ""
    return f"{machine} on {features}{scaling}."


def _build_overlap(spec: Spec) -> Pipeline:
    features = Similarity(spec.language, spec.name["measure"], spec.name["unit"], spec.name["form"] or "token")
    return pipeline(features, BestThreshold())


def _explain_overlap(name: Name) -> str:
    form = _NAMED_FORMS.get(name["form"], "")
    return f"{_NAMED_MEASURES[name['measure']]} of {UNITS[name['unit']]}{form}, cut at a threshold."


def _explain_set_sizes(name: Name) -> str:
    units = []
    for unit, sizes in units_in(name["units"]):
        kept = " and ".join(SIZES[size] for size in sizes)
        units.append(UNITS[unit] if sizes == ALL_SIZES else f"{UNITS[unit]} ({kept} only)")
    *others, last = units
    listed = f"{', '.join(others)} and {last}" if others else last
    return explain_svm(name, f"the overlap in {listed}")


def _ablate_set_sizes(name: Name) -> list[str]:
    units = units_in(name["units"])
    mixes = []
    for index, (unit, sizes) in enumerate(units):
        for size in sizes:
            left = units.copy()
            left[index] = unit, sizes.replace(size, "")
            mixes.append("".join(each if kept == ALL_SIZES else each + kept for each, kept in left if kept))
    return [f"svm-{name['kernel']}-{mix}{name['minmax'] or ''}" for mix in mixes if mix]


ALWAYS_YES = Family(
    pattern="always-yes",
    build=lambda spec: pipeline(Similarity(spec.language), AlwaysYes()),
    explain=lambda name: "Calls every pair a paraphrase. A useful system must beat it.",
    members=["always-yes"],
)
OVERLAP = Family(
    pattern=(
        f"(?P<measure>{'|'.join(_NAMED_MEASURES)})-(?P<unit>{'|'.join(UNITS)})"
        f"(?:-(?P<form>token|{'|'.join(_NAMED_FORMS)}))?"
    ),
    build=_build_overlap,
    explain=_explain_overlap,
    members=[
        *(f"{measure}-{unit}" for unit in ("w1", "c2") for measure in _NAMED_MEASURES),
        *(f"dice-w1-{form}" for form in _NAMED_FORMS),
    ],
)
BOOLEAN = Family(
    pattern=f"boolean-(?P<operation>{'|'.join(_OPERATIONS)})",
    build=lambda spec: pipeline(BooleanVectors(spec.language, spec.name["operation"]), SparseSvm()),
    explain=lambda name: f"Linear support vector machine on the words that {_OPERATIONS[name['operation']]}.",
    members=[f"boolean-{operation}" for operation in _OPERATIONS],
)
SET_SIZES = Family(
    pattern=f"svm-(?P<kernel>linear|rbf)-(?P<units>{_UNIT_MIX})(?P<minmax>-minmax)?",
    build=lambda spec: pipeline(SetSizes(spec.language, spec.name["units"]), svm_of(spec)),
    explain=_explain_set_sizes,
    members=[f"svm-{kernel}-{units}" for units in ("c2", "c2w1", "c12w12") for kernel in ("linear", "rbf")],
    ablate=_ablate_set_sizes,
)
