"""Training with the silver pairs too. Each system gets a second row, so that the two are tested against each other."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from paraloom_core.errors import ParaloomError, file_error
from paraloom_core.grouping import sentence_key
from paraloom_core.progress import Progress
from paraloom_core.records import LabelledPair
from paraloom_core.remedies import Run
from paraloom_core.tables.pair_files import read_pairs
from paraloom_core.text.languages import Language
from paraloom_identify.evaluation.fitting import Outputs, encode_for, held_out_outputs
from paraloom_identify.evaluation.labelled_corpus import Corpus
from paraloom_identify.text.dataset import DEBATABLE, Dataset, Fold

WITH_SILVER = "+silver"  # ends the name of a row

_FILE = Path("silver", "train.jsonl")  # in a release


def released_silver(corpus_file: Path) -> list[LabelledPair]:
    """The silver pairs of the release that holds this file, in its own folder or in one such as graded/."""
    for folder in corpus_file.absolute().parents[:2]:
        if (folder / _FILE).is_file():
            return [LabelledPair(pair.sentence1, pair.sentence2, 1) for pair in read_pairs(folder / _FILE).pairs]
    raise file_error(corpus_file, None, f"this is in no release with silver pairs: there is no {_FILE} beside it.")


def with_silver(corpus: Corpus, silver: Sequence[LabelledPair]) -> Corpus:
    """The corpus with these silver pairs, less any that share a sentence with a test pair."""
    if not silver:
        raise ParaloomError("There are no silver pairs. First ", Run("mine"))
    tested = {sentence_key(text) for pair in corpus.test_pairs or () for text in (pair.sentence1, pair.sentence2)}
    kept = [pair for pair in silver if tested.isdisjoint(map(sentence_key, (pair.sentence1, pair.sentence2)))]
    if not kept:
        raise ParaloomError("Every silver pair shares a sentence with a test pair. Score on the release's own test.")
    note = f"Silver pairs added to training: {len(kept):,}. Only rated pairs set a threshold."
    if dropped := len(silver) - len(kept):
        note += f" Left out, as they share a sentence with a test pair: {dropped:,}."
    return replace(corpus, silver=kept, notes=[note, *corpus.notes])


def dataset_with_silver(corpus: Corpus, language: Language) -> tuple[Dataset, Fold]:
    """The training pairs, any silver pairs and any test pairs, in that order, and the fold that they make."""
    training = [*corpus.pairs, *corpus.silver]
    dataset = Dataset.of([training, *corpus.files[1:]], language, corpus.policy.scale)
    dataset.is_silver[len(corpus.pairs) : len(training)] = True
    train = np.flatnonzero(dataset.labels[: len(training)] != DEBATABLE)
    return dataset, Fold(train, np.arange(len(training), len(dataset.labels)))


def silver_outputs(
    systems: Mapping[str, Any], corpus: Corpus, language: Language, progress: Progress
) -> dict[str, Outputs]:
    """The systems' outputs for the corpus's own pairs after training with its silver ones, by their rows' names."""
    dataset, fold = dataset_with_silver(corpus, language)
    encode_for(systems, dataset, progress)
    outputs = held_out_outputs(systems, dataset, [fold], "Training with silver pairs", progress)
    rated = ~dataset.is_silver
    return {
        name + WITH_SILVER: Outputs(each.margin[rated], each.similarity[rated], each.probability[rated])
        for name, each in outputs.items()
    }
