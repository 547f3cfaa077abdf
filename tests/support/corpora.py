"""Labelled pairs of made-up words, for the classifiers and their benchmark."""

import random

import numpy as np

from paraloom_core.records import LabelledPair
from paraloom_core.text.languages import language_for
from paraloom_identify.evaluation.fitting import Outputs
from paraloom_identify.evaluation.metrics import results_of
from paraloom_identify.text.dataset import Dataset
from support.projects import write_jsonl

# Between them, these systems cover every family but the encoders.
FAMILIES = [
    *"always-yes jaccard-gen-c2 dice-w1-stem cosine-w1-pos-all thesaurus-max3 boolean-xor".split(),
    *"svm-linear-c2ulw1n-minmax svm-rbf-c2w1 w2v ng2v-sg-linear-cos3un cossim-prep uribe-monotonic".split(),
    *"paradetect lean".split(),
]
# Options for a benchmark whose test is not about the systems.
QUICK = {"systems": ["always-yes", "dice-w1"], "folds": 2}


def made_up(labels, noise=0):
    """Paraphrases share seven of eight made-up words, and the others two; each give or take the noise."""
    rng, pairs = random.Random(0), []
    for label in labels:
        words = ["".join(rng.choices("abcdefghijklmnop", k=5)) for _ in range(24)]
        start = abs((1 if label else 6) + rng.randint(-noise, noise))
        pairs.append((" ".join(words[:8]), " ".join(words[start : start + 8])))
    return pairs, list(labels)


def corpus(folder, labels, noise=0, more=(), name="corpus.jsonl"):
    """A file of made-up pairs with these labels, and then the rows (sentence1, sentence2, label) in `more`."""
    rows = [(*pair, label) for pair, label in zip(*made_up(labels, noise), strict=True)]
    keys = ("sentence1", "sentence2", "label")
    return write_jsonl(folder / name, [dict(zip(keys, row, strict=True)) for row in [*rows, *more]])


def pairs_for(labels, noise=0):
    """Rows of made-up pairs with ids, which look as these labels say and do not hold them."""
    pairs, _ = made_up(labels, noise)
    return [{"id": f"p{n}", "sentence1": first, "sentence2": second} for n, (first, second) in enumerate(pairs)]


def result_of(labels, margins, scores=None):
    """The figures of a system that gives these margins, on unrelated pairs with these labels."""
    scores = [None] * len(labels) if scores is None else scores
    pairs = [LabelledPair(f"a{n}", f"b{n}", label, score=scores[n]) for n, label in enumerate(labels)]
    dataset = Dataset.of([pairs], language_for("en"))
    return results_of({"it": Outputs(margins, margins, margins)}, dataset, np.arange(len(pairs)), {}, 0)[0]
