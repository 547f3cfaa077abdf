"""Which systems a run includes, which it leaves out, and what a reader must know about them."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from paraloom_core.errors import ParaloomError
from paraloom_core.remedies import Add, Message
from paraloom_core.text.languages import Language
from paraloom_identify.evaluation.fitting import OwnEstimator
from paraloom_identify.systems.catalogue import ALL, DEFAULT_SYSTEMS, ablations, all_systems, normal_name, system_named
from paraloom_identify.systems.encoders import ENCODER
from paraloom_identify.systems.estimators import Features, features_of
from paraloom_identify.systems.lean_model import LEAN
from paraloom_identify.text.resources import UNKNOWN_LANGUAGE, Unavailable
from paraloom_identify.text.sentence_pairs import UnlabelledText

LARGE_CORPUS = 20_000  # pairs, above which a run of a whole list saves time
_QUICK_SVM_PAIRS = 4000  # plenty for the sixteen features or fewer that these have

Systems = Sequence[Any] | Mapping[str, Any]
"""Names of Paraloom's systems, and scikit-learn estimators. In a mapping, the keys name the estimators' rows."""


@dataclass(frozen=True)
class Skipped:
    """A system of a list that a run left out."""

    system: str
    reason: str


def choose_systems(
    given: Systems, language: Language, pairs: int, seed: int, text: UnlabelledText | None, ablate: bool
) -> tuple[dict[str, Any], list[Skipped]]:
    """The systems to run, by name, and those that are skipped.

    A system that was named must run. Those of the default list, or of `all`, are skipped if they cannot.
    """
    wanted = _by_name(given)
    listed = [] if wanted else DEFAULT_SYSTEMS
    if ALL in wanted and not wanted[ALL]:
        del wanted[ALL]
        listed = [name for name in all_systems() if name not in wanted]
    if ablate and not any(ablations(name) for name, own in wanted.items() if not own):
        raise ParaloomError("Name the SVM whose features to take away. For example, ", Add(system="svm-rbf-c2w1"))
    systems, skipped = _listed_systems(listed, language, pairs > LARGE_CORPUS, seed, text)
    for name, own in wanted.items():
        if own:
            systems[name] = own
            continue
        joined = [f"{LEAN}+{name}"] if name.startswith(ENCODER) else []
        for each in (name, *joined, *(ablations(name) if ablate else ())):
            systems[each] = runnable_system(each, language, seed, text)
    return systems, skipped


def runnable_system(name: str, language: Language, seed: int, text: UnlabelledText | None) -> Any:
    """The system of this name. It is an error if something that it needs is missing."""
    system = system_named(name, language, seed, text)
    if reason := _what_is_missing(features_of(system), language):
        raise ParaloomError(f"{name} cannot run. ", reason)
    return system


def _by_name(given: Systems) -> dict[str, OwnEstimator | None]:
    """The given systems by the names of their rows. None stands for Paraloom's system of that name."""
    if isinstance(given, str) or hasattr(given, "fit"):
        given = [given]
    entries = given.items() if isinstance(given, Mapping) else [(None, each) for each in given]
    wanted: dict[str, OwnEstimator | None] = {}
    for key, each in entries:
        if isinstance(each, str):
            wanted[normal_name(each)] = None
            continue
        own = OwnEstimator(each)
        name = stem = str(key or own.name)
        numbers = itertools.count(2)
        while name in wanted:
            name = f"{stem}-{next(numbers)}"
        wanted[name] = own
    return wanted


def notes_on(
    systems: Mapping[str, Any], language: Language, training_pairs: int, text: UnlabelledText | None
) -> list[str]:
    """What a reader must know of how these systems were trained: on a sample, as English, or from which text."""
    features = list(filter(None, map(features_of, systems.values())))
    sampled = defaultdict(list)
    for name, system in systems.items():
        most = getattr(_classifier_of(system), "most_pairs", training_pairs)
        if most < training_pairs:
            sampled[most].append(name)
    notes = [
        f"To save time, a sample of {most:,} of the training pairs was used for {', '.join(names)}."
        for most, names in sampled.items()
    ]
    if language.code == UNKNOWN_LANGUAGE and any(each.needs_language for each in features):
        notes.append("No language was given, so the sentences were stemmed or tagged as English.")
    if any(each.learns_from_text for each in features):
        source = f"{len(text.lines):,} lines of the given text" if text else "the training sentences alone"
        thinned = f", one in {text.every} of its lines" if text and text.every > 1 else ""
        notes.append(f"Thesaurus and vectors were learnt from {source}{thinned}; the thesis used Wikipedia.")
    elif text:
        notes.append("None of these systems learns from unlabelled text, so it was not used.")
    return notes


def _listed_systems(
    names: Sequence[str], language: Language, is_large: bool, seed: int, text: UnlabelledText | None
) -> tuple[dict[str, Any], list[Skipped]]:
    """The listed systems that can run, and the skipped ones. On a large corpus, some learn from a sample."""
    systems, skipped = {}, []
    for name in names:
        system = system_named(name, language, seed, text)
        if reason := _reason_to_skip(features_of(system), language, is_large):
            skipped.append(Skipped(name, reason))
            continue
        systems[name] = system
        classifier = _classifier_of(system)
        if is_large and hasattr(classifier, "most_pairs"):
            classifier.most_pairs = LARGE_CORPUS if name == LEAN else _QUICK_SVM_PAIRS
    return systems, skipped


def _reason_to_skip(features: Features | None, language: Language, is_large: bool) -> str | None:
    if features is None:
        return None
    if features.needs_language and language.code == UNKNOWN_LANGUAGE:
        return Message("The language is not known. If it is English, ", Add(language="en"))
    if missing := _what_is_missing(features, language):
        return missing
    if is_large and (features.needs_language or features.learns_from_text):
        return Message(f"Slow on over {LARGE_CORPUS:,} pairs. To run one anyway, ", Add(system="NAME"))
    return None


def _what_is_missing(features: Features | None, language: Language) -> str | None:
    try:
        if features:
            features.check(language)
    except Unavailable as missing:
        return missing.message
    return None


def _classifier_of(system: Any) -> Any:
    return system["classifier"] if features_of(system) else system
