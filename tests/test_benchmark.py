"""The classifiers and their evaluation."""

import json
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import paraloom
from helpers import run, write_jsonl
from paraloom_core.languages import language_for
from paraloom_core.text import Tokenizer
from paraloom_identify.features import MEASURES, Overlaps
from paraloom_identify.threshold import BestThreshold


def corpus(folder, labels, first=None):
    """Paraphrases share seven of eight made-up words, and the others two."""
    chance, rows = random.Random(0), []
    for label in labels:
        words = ["".join(chance.choices("abcdefghijklmnop", k=5)) for _ in range(16)]
        start = 1 if label else 6
        rows.append(
            {"sentence1": first or " ".join(words[:8]), "sentence2": " ".join(words[start : start + 8]), "label": label}
        )
    return write_jsonl(folder / "corpus.jsonl", rows)


def test_features_by_hand():
    overlaps = Overlaps([("a a b c", "A b b d")], Tokenizer(language_for("en")))
    assert overlaps.set_sizes("w1").tolist() == [[4, 2, 3, 3]]
    assert overlaps.set_sizes("w2").tolist() == [[5, 1, 3, 3]]
    assert [overlaps.similarity(measure, "w1").item() for measure in MEASURES] == pytest.approx(
        [2 / 3, 1 / 2, 1 / 3, 2 / 3]
    )


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 1)), min_size=1, max_size=30))
def test_no_threshold_does_better_on_the_training_pairs(rows):
    values, labels = np.array(rows).T
    best = max(np.mean((values >= cut) == labels) for cut in range(11))
    assert BestThreshold().fit(values[:, None], labels).score(values[:, None], labels) == best


def test_every_default_system_learns_an_easy_corpus(tmp_path):
    result = json.loads(run("benchmark", corpus(tmp_path, [1] * 30 + [0] * 20 + [None]), "--json").stdout)
    always, *others = result["results"]
    assert always == {"system": "always-yes", "accuracy": 0.6, "precision": 0.6, "recall": 1, "f1": pytest.approx(0.75)}
    assert len(others) == 14 and all(row["accuracy"] >= 0.9 for row in others)
    assert (result["pairs"], result["debatable"]) == (50, 1)


def test_folds_that_cannot_be_kept_apart_are_reported(tmp_path):
    result = paraloom.benchmark(corpus(tmp_path, [0, 1] * 10, first="Always this."), systems=["dice-c3"])
    assert "could not keep them apart" in result.notes[0]


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ([1] * 20, [], "both kinds"),
        ([1] * 20 + [0] * 3, [], "--folds 3"),
        ([0, 1] * 10, ["--system", "bert"], "no system 'bert'"),
    ],
)
def test_what_cannot_be_benchmarked(tmp_path, labels, options, message):
    assert message in run("benchmark", corpus(tmp_path, labels), *options, status=1).stderr


def test_msrpc_comes_near_the_published_figures(shared):
    published = {
        "always-yes": (66.5, 79.9),
        "dice-w1": (73.2, 81.2),
        "jaccard-gen-c2": (74.1, 82.3),
        "svm-rbf-c2w1": (74.2, 82.7),
    }
    train, test = (shared / f"corpora/msrpc/msr_paraphrase_{part}.txt" for part in ("train", "test"))
    results = paraloom.benchmark(train, test=test, systems=list(published)).results
    assert [(100 * row.accuracy, 100 * row.f1) for row in results] == [
        pytest.approx(figures, abs=1.5) for figures in published.values()
    ]
