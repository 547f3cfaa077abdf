"""The systems, by name. Each is a scikit-learn estimator whose X is a sequence of (sentence1, sentence2).

To add one, write a subclass of `Features` with a `Family` beside it, and name that in `FAMILIES`.
"""

import re
from typing import Any

from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.text.languages import Language
from paraloom_identify.systems.encoders import ENCODER, ENCODER_ALONE, LEAN_WITH_ENCODER
from paraloom_identify.systems.estimators import Family, Name, Spec
from paraloom_identify.systems.finetuning import FINETUNED, FINETUNED_ENCODER
from paraloom_identify.systems.lean import LEAN_ALONE
from paraloom_identify.systems.overlaps import ALWAYS_YES, BOOLEAN, OVERLAP, SET_SIZES
from paraloom_identify.systems.paradetect import COSSIM, PARADETECT, URIBE
from paraloom_identify.systems.thesaurus import THESAURUS
from paraloom_identify.systems.word_vectors import VECTORS
from paraloom_identify.text.sentence_pairs import UnlabelledText

# In the order of a report's rows.
FAMILIES = [
    ALWAYS_YES,
    OVERLAP,
    THESAURUS,
    BOOLEAN,
    SET_SIZES,
    VECTORS,
    COSSIM,
    URIBE,
    PARADETECT,
    LEAN_ALONE,
    ENCODER_ALONE,
    LEAN_WITH_ENCODER,
    FINETUNED_ENCODER,
]


# One of each kind. They are fixed beforehand, since the best of many variants is partly the luckiest.
DEFAULT_SYSTEMS = [
    "always-yes",
    "dice-w1",
    "thesaurus-sum3",
    "boolean-xor",
    "svm-rbf-c2w1",
    "ng2v",
    "cossim-tok-untagged",
    "uribe-bag",
    "paradetect",
    "lean",
]
ALL = "all"  # stands for `all_systems`


def all_systems() -> list[str]:
    """The names of the papers' variants of every kind, and ours."""
    return [name for family in FAMILIES for name in family.members]


def system_named(name: str, language: str | Language = "und", seed: int = 0, text: UnlabelledText | None = None) -> Any:
    """The unfitted estimator of this name."""
    family, match = _family_of(normal_name(name))
    return family.build(Spec(match, language, seed, text))


def explanation_of(name: str) -> str:
    """What the system of this name is, in a sentence for a report."""
    family, match = _family_of(name)
    return family.explain(match)


def ablations(name: str) -> list[str]:
    """The systems that are this one without one of its features, if it is an SVM that has several."""
    family, match = _family_of(name)
    return family.ablate(match)


def normal_name(name: str) -> str:
    """The name in lower case, but for the part that names an encoder, which may be a folder."""
    kind, colon, encoder = name.partition(":")
    return kind.lower() + colon + encoder


def _family_of(name: str) -> tuple[Family, Name]:
    for family in FAMILIES:
        if match := re.fullmatch(family.pattern, name):
            return family, match
    examples = ", ".join(example for family in FAMILIES for example in family.members[-1:])
    examples += f", {ENCODER}:NAME, {FINETUNED}:NAME"
    raise ParaloomError(f"There is no system {quoted(name)}. The names are like these: {examples}.")
