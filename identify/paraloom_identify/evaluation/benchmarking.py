"""Scoring systems on a fixed split, or by cross-validation."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from paraloom_core.errors import ParaloomError, file_error, quoted
from paraloom_core.files import AnyPath
from paraloom_core.progress import Progress, silent
from paraloom_core.remedies import Add, Message
from paraloom_core.text.languages import Language
from paraloom_identify.evaluation.answer_files import AnswerFile, read_answers, system_name, write_folds
from paraloom_identify.evaluation.choosing import Skipped, Systems, choose_systems, notes_on
from paraloom_identify.evaluation.corpus_audit import Audit, audit
from paraloom_identify.evaluation.diagnosis import Diagnosis, OverlapBand, diagnose, overlap_bands
from paraloom_identify.evaluation.fitting import Outputs, OwnEstimator, encode_for, held_out_outputs
from paraloom_identify.evaluation.labelled_corpus import Corpus, selection_notes, signature, without_audit_in_folds
from paraloom_identify.evaluation.metrics import People, Result, compared, p_value_between, people_of, results_of
from paraloom_identify.evaluation.significance import SIGNIFICANT, Differences
from paraloom_identify.evaluation.silver_training import WITH_SILVER, silver_outputs
from paraloom_identify.evaluation.small_samples import SampleSize, sample_size, size_notes, zero_width_notes
from paraloom_identify.systems.catalogue import explanation_of
from paraloom_identify.systems.encoders import encoder_of
from paraloom_identify.systems.estimators import checked_labels, checked_seed
from paraloom_identify.systems.lean_model import LEAN
from paraloom_identify.text.dataset import DEBATABLE, Dataset, Fold, folds_of, tested_in
from paraloom_identify.text.sentence_pairs import Ints, Mask, UnlabelledText

_MARGINS = (5, 3, 2, 1)  # in points, for which a diagnosis says how many pairs to rate

_FEWEST_WHOLE_FOLDS = 3
_LEAK = (
    "So many pairs share a sentence or an article that the folds could not keep them apart. "
    "The figures may be too kind."
)


@dataclass(frozen=True)
class Plan:
    """The options of a benchmark."""

    systems: Systems = ()  # the default ones, if none
    folds: int = 10
    seed: int = 0
    text: UnlabelledText | None = None
    ablate: bool = False
    diagnose: bool = False
    predictions: Sequence[AnyPath] = ()  # files of outside systems' answers
    export_folds: AnyPath | None = None
    margin: float | None = None  # in points either way, for which to say how many pairs to rate


@dataclass(frozen=True)
class Best:
    """The most accurate system, and how it stands to the next."""

    system: str
    runner_up: str | None
    p_value: float | None  # of the difference in accuracy between the two
    holm_p_value: float | None  # the same, corrected for the tests of every two systems
    rivals: list[str]  # the systems over which its lead may be chance
    is_winner: bool  # it has no rival, and beats always giving the commoner label


@dataclass(frozen=True)
class Benchmark:
    """The result of a benchmark. Its fields are the keys of the JSON."""

    pairs: int  # those that were scored
    paraphrases: int
    debatable: int  # left out of training and of the binary figures
    unscored: int  # rows that nobody has judged, left out of everything
    graded: int  # the pairs of the correlations
    folds: int | None  # None for a fixed split
    split: str | None  # that was scored on, if the corpus has its own
    seed: int
    signature: str
    results: list[Result]
    people: People | None  # None without two raters' scores for a pair
    best: Best
    best_baseline: str | None  # which p tests against
    explanations: dict[str, str]  # what each system is
    skipped: list[Skipped]
    audit: Audit
    diagnosis: Diagnosis | None
    notes: list[str]
    bands: list[OverlapBand]  # with every system
    sample_sizes: list[SampleSize]  # for the accuracy of the most accurate system
    silver: int  # pairs that the rows NAME+silver were also trained on
    silver_p_values: dict[str, float]  # of the change in each system's accuracy that they make


def run_benchmark(corpus: Corpus, language: Language, plan: Plan, progress: Progress = silent) -> Benchmark:
    """Train and score the plan's systems on the corpus's own split, or else by cross-validation."""
    corpus = without_audit_in_folds(corpus)
    seed, pairs = checked_seed(plan.seed), corpus.all_pairs
    dataset = Dataset.of(corpus.files, language, corpus.policy.scale)
    systems, skipped = choose_systems(plan.systems, language, len(pairs), seed, plan.text, plan.ablate)
    if corpus.test_pairs is None:
        folds, notes = _cross_validation_folds(dataset, plan.folds, seed)
        fold_count = len(folds)
    else:
        fold_count = None
        folds, notes = [_fixed_split(dataset, len(corpus.pairs))], []
    notes += notes_on(systems, language, max(len(fold.train) for fold in folds), plan.text)
    files = _exchange_files(plan, systems, corpus, folds)  # before anything that takes long
    encoders = encode_for(systems, dataset, progress)
    outputs = held_out_outputs(systems, dataset, folds, "Scoring systems", progress)
    notes += [f"{each.name} got its prompt {each.prompt!r} before each sentence." for each in encoders if each.prompt]
    again: dict[str, Any] = {}  # the systems that are trained with the silver pairs too
    if corpus.silver:
        again = systems if plan.systems else {LEAN: systems[LEAN]}
        outputs |= silver_outputs(again, corpus, language, progress)
    outputs |= {name: file.outputs for name, file in files.items()}

    tested = tested_in(folds)
    labels, stories = dataset.labels[tested], dataset.stories[tested]
    correct = {name: each.yes[tested] == labels for name, each in outputs.items()}
    ranked = sorted(correct, key=lambda name: -correct[name].sum())
    baseline = _best_baseline(ranked, systems)
    differences = compared(correct, stories, seed)
    against_baseline = {name: test for (name, other), test in differences.items() if other == baseline}
    results = results_of(outputs, dataset, tested, against_baseline, seed)
    examined = {name: systems[name] for name in (LEAN, baseline) if name and name in systems}
    notes += size_notes(labels, stories)
    notes += zero_width_notes({each.system: _zero_width(each, outputs[each.system], tested) for each in results})
    is_scored = labels != DEBATABLE
    margins = [plan.margin] if plan.margin else list(_MARGINS if plan.diagnose else ())
    interval = astuple(next(each for each in results if each.system == ranked[0]).intervals["accuracy"])
    rated = len(pairs) + len(corpus.left_out) - corpus.unscored
    return Benchmark(
        pairs=int(is_scored.sum()),
        paraphrases=int((labels == 1).sum()),
        debatable=corpus.debatable,
        unscored=corpus.unscored,
        graded=int(np.isfinite(dataset.scores[tested]).sum()),
        folds=fold_count,
        split=corpus.split,
        seed=seed,
        signature=signature(corpus, language, plan.text, fold_count, seed, encoders),
        results=results,
        people=people_of(corpus, dataset, tested, seed),
        best=_best(ranked, differences, correct, labels, stories, seed),
        best_baseline=baseline,
        explanations={name: _explanation(name, None if name in files else systems) for name in outputs},
        skipped=skipped,
        audit=audit(dataset, folds),
        diagnosis=diagnose(examined, outputs, pairs, dataset, folds, seed, progress) if plan.diagnose else None,
        notes=[
            *corpus.warnings,
            *selection_notes(corpus),
            *notes,
            *corpus.notes,
            *(note for file in files.values() for note in file.notes),
        ],
        bands=overlap_bands(dataset, tested[is_scored], {name: each[is_scored] for name, each in correct.items()}),
        sample_sizes=[sample_size(margin, interval, int(is_scored.sum()), rated) for margin in margins],
        silver=len(corpus.silver),
        silver_p_values={name: differences[name, name + WITH_SILVER].p_value for name in again},
    )


def _exchange_files(
    plan: Plan, systems: Mapping[str, Any], corpus: Corpus, folds: Sequence[Fold]
) -> dict[str, AnswerFile]:
    """Write the folds for outside systems, and read their answers."""
    given = [plan.predictions] if isinstance(plan.predictions, str | PathLike) else plan.predictions
    paths = [Path(each) for each in given]
    if plan.export_folds:
        write_folds(Path(plan.export_folds), corpus.all_pairs, folds)
    files: dict[str, AnswerFile] = {}
    other_ids = {pair.id for pair in corpus.left_out}
    for path in paths:
        name = system_name(path)
        if name.removesuffix(WITH_SILVER if corpus.silver else "") in systems or name in files:
            raise file_error(path, None, f"another system is named {quoted(name)}. Rename the file.")
        files[name] = read_answers(path, corpus.all_pairs, folds, other_ids)
    return files


def _best_baseline(ranked: Sequence[str], systems: Mapping[str, Any]) -> str | None:
    """The most accurate of the published systems, so that adding a neural or an outside one changes no other's test.

    If none of those ran, `lean` stands in, or else the most accurate system that was trained here.
    """
    if list(ranked) == [LEAN]:
        return None

    def standing(name: str) -> tuple[bool, bool]:
        return isinstance(systems[name], OwnEstimator) or bool(encoder_of(systems[name])), name == LEAN

    return min((name for name in ranked if name in systems), key=standing)


def _best(
    ranked: Sequence[str], differences: Differences, correct: Mapping[str, Mask], labels: Ints, stories: Ints, seed: int
) -> Best:
    """Say how the most accurate system stands to the others. `correct` has the pairs that each gets right."""
    first, *others = ranked
    if not others:
        return Best(first, None, None, None, [], False)
    rivals = [name for name in correct if name != first and differences[first, name].holm_p_value >= SIGNIFICANT]
    # Always giving the commoner label is a rival too, though it may have no row. Any system could have come first.
    constant = max(labels == 1, labels == 0, key=np.count_nonzero)
    is_ahead = correct[first].sum() > constant.sum()
    beats_constant = is_ahead and len(ranked) * p_value_between(correct[first], constant, stories, seed) < SIGNIFICANT
    return Best(first, others[0], *differences[first, others[0]], rivals, bool(beats_constant and not rivals))


def _explanation(name: str, systems: Mapping[str, Any] | None) -> str:
    """What a row of the results is. `systems` is None for a file of answers."""
    if systems is None:
        return "An outside system, whose answers were read from the file of this name."
    if name not in systems:
        return "The system of the same name, trained on the silver pairs too."
    if isinstance(systems[name], OwnEstimator):
        return "An outside scikit-learn estimator, trained on the same pairs as the others."
    return explanation_of(name)


def _zero_width(result: Result, outputs: Outputs, tested: Ints) -> list[str]:
    """The figures whose interval is one point. A system that always says yes truly has full recall and no MCC."""
    certain = ("recall", "mcc") if outputs.yes[tested].all() else ()
    return [name for name, each in result.intervals.items() if each.low == each.high and name not in certain]


def _fixed_split(dataset: Dataset, training_pairs: int) -> Fold:
    """The one fold that trains on the first so many pairs, and tests the rest."""
    train = np.flatnonzero(dataset.labels[:training_pairs] != DEBATABLE)
    test = np.arange(training_pairs, len(dataset.labels))
    checked_labels(dataset.labels[train], len(train))
    if (dataset.labels[test] == DEBATABLE).all():
        raise ParaloomError("The test file has no labelled pair. Check its label column.")
    return Fold(train, test)


def _cross_validation_folds(dataset: Dataset, count: int, seed: int) -> tuple[list[Fold], list[str]]:
    """The folds, and any note on them."""
    is_labelled = dataset.labels != DEBATABLE
    labels = checked_labels(dataset.labels[is_labelled], int(is_labelled.sum()))
    no, yes = np.bincount(labels).tolist()
    if count < 2:
        raise ParaloomError("Cross-validation needs at least 2 folds.")
    if (fewest := min(yes, no)) < count:
        advice = Message("Rate more pairs, or ", Add(folds=fewest)) if fewest > 1 else "Rate more pairs of both kinds."
        raise ParaloomError(
            f"Of the labelled pairs, {yes:,} are paraphrases and {no:,} are not: too few for {count} folds. ", advice
        )
    tests, stories_are_whole = folds_of(dataset.labels, dataset.stories, count, seed)
    notes = [] if stories_are_whole else [_LEAK]
    if _FEWEST_WHOLE_FOLDS <= (groups := len(np.unique(dataset.stories))) < count:
        fewer, are_whole = folds_of(dataset.labels, dataset.stories, groups, seed)
        if are_whole:
            tests = fewer
            notes = [f"Shared sentences and stories link the pairs into {groups} groups, so each group is a fold."]
    folds = [Fold(np.flatnonzero(is_labelled & ~test), np.flatnonzero(test)) for test in tests]
    return folds, notes
