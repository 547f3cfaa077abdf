"""The classifiers and their evaluation."""

import random

import pytest

import paraloom
from helpers import run, write_jsonl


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
