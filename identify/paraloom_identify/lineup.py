"""Which systems a run includes, which it leaves out, and what a reader must know about them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from paraloom_core.errors import ParaloomError
from paraloom_core.languages import Language
from paraloom_identify.background import Text
from paraloom_identify.classifiers import SVM_PAIRS, Svm
from paraloom_identify.resources import UNKNOWN_LANGUAGE, Unavailable
from paraloom_identify.systems import DEFAULT_SYSTEMS, ablations, features_of, system_named

SLOW_SYSTEMS_PAIRS = 20_000


@dataclass(frozen=True)
class Skipped:
    system: str
    reason: str


def lineup(
    names: Sequence[str], language: Language, pairs: int, seed: int, text: Text | None, ablate: bool
) -> tuple[dict[str, Any], list[Skipped]]:
    """A system that was asked for by name must run. One of the default systems may be skipped."""
    wanted = [name.lower() for name in ([names] if isinstance(names, str) else names)] or DEFAULT_SYSTEMS
    if ablate:
        if not (names and any(any(ablations(name)) for name in wanted)):
            raise ParaloomError("Name the SVM whose features to take away, such as: --system svm-rbf-c2w1 --ablate")
        wanted = [each for name in wanted for each in (name, *ablations(name))]
    systems, skipped = {}, []
    for name in dict.fromkeys(wanted):
        system = system_named(name, language, seed, text)
        if not (reason := _hindrance(system, language, None if names else pairs)):
            systems[name] = system
        elif names:
            raise ParaloomError(f"{name} cannot run. {reason}")
        else:
            skipped.append(Skipped(name, reason))
    return systems, skipped


def notes_on(systems: Mapping[str, Any], language: Language, training_pairs: int, text: Text | None) -> list[str]:
    steps = [system for system in systems.values() if features_of(system)]
    notes = []
    if training_pairs > SVM_PAIRS and any(isinstance(system["classifier"], Svm) for system in steps):
        notes.append(f"Each svm, w2v or ng2v classifier was fitted on a sample of {SVM_PAIRS:,} training pairs.")
    if language.code == UNKNOWN_LANGUAGE and any(system["features"].needs_language for system in steps):
        notes.append("No language was given, so the sentences were stemmed or tagged as English.")
    if not any(hasattr(system["features"], "text") for system in steps):
        return [*notes, "None of these systems learns from unlabelled text, so it was not used."] if text else notes
    source = f"{len(text.lines):,} lines of the given text" if text else "the training sentences alone"
    thinned = f", one in {text.every} of its lines" if text and text.every > 1 else ""
    return [*notes, f"Thesaurus and vectors were learnt from {source}{thinned}; the thesis used Wikipedia."]


def _hindrance(system: Any, language: Language, default_run_pairs: int | None) -> str | None:
    if not (features := features_of(system)):
        return None
    if default_run_pairs is not None and features.needs_language and language.code == UNKNOWN_LANGUAGE:
        return "The language is not known. Give it with --language, such as --language en."
    try:
        features.check(language)
    except Unavailable as missing:
        return str(missing)
    if features.is_slow and (default_run_pairs or 0) > SLOW_SYSTEMS_PAIRS:
        return f"Slow on over {SLOW_SYSTEMS_PAIRS:,} pairs. To run one anyway, name it with --system."
    return None
