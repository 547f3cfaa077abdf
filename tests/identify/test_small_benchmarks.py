"""A benchmark on few pairs or few stories does not look surer than it is."""

import json

import numpy as np
import pytest
from scipy import stats

import paraloom
from support.commands import run
from support.corpora import QUICK, corpus, made_up, result_of
from support.projects import write_jsonl


def warnings_of(done):
    return [note for note in done.notes if note.startswith("Warning")]


def test_eight_right_answers_are_no_certainty_in_any_report(tmp_path):
    documents = [tmp_path / f"report.{kind}" for kind in ("html", "md", "tex")]
    command = ["benchmark", corpus(tmp_path, [0, 1] * 4), "--system=dice-w1", "--folds=2"]
    shown = run(*command, *(f"--output={document}" for document in documents)).stdout
    assert "100.0 (68–100)" in shown and "±" not in shown and "only 8 pairs" in shown
    for text in (document.read_text("utf-8") for document in documents):
        assert "100.0 (67.6" in text and "only 8 pairs" in text
    scored = json.loads(run(*command, "--json").stdout)
    assert "only 8 pairs" in scored["notes"][0]
    *lows, macro_f1, mcc = [interval["low"] for interval in scored["results"][0]["intervals"].values()]
    z_squared = 1.959964**2  # with no error in n, Wilson's interval starts at n / (n + z²)
    assert lows == pytest.approx([8 / (8 + z_squared), 4 / (4 + z_squared), 4 / (4 + z_squared), 0.675592], abs=1e-5)
    assert 0.6 < macro_f1 < 0.7 and 0.25 < mcc < 0.45  # as an accuracy of 0.68 would give


@pytest.mark.parametrize("pairs", [8, 30])
def test_the_interval_holds_the_true_accuracy_19_times_in_20(pairs):
    labels, coverage = np.arange(pairs) % 2, 0
    for errors in range(7):
        margins = np.where(np.arange(pairs) < errors, -1, 1) * (labels - 0.5)
        interval = result_of(labels.tolist(), margins).intervals["accuracy"]
        if interval.low <= 0.95 <= interval.high:
            coverage += stats.binom.pmf(errors, pairs, 0.05)
    assert coverage > 0.93


def test_a_correlation_of_few_pairs_has_at_least_fishers_interval():
    scores, margins = [0, 1, 2, 3, 4, 5], np.array([-2.1, -1.9, -0.2, 0.9, 1.2, 2.6])
    interval = result_of([0, 0, 0, 1, 1, 1], margins, scores).intervals["pearson"]
    assert interval.low == pytest.approx(stats.pearsonr(scores, margins).confidence_interval().low, abs=1e-5)


def test_a_system_with_no_error_in_many_pairs_has_an_interval_too(tmp_path):
    scored = paraloom.benchmark(corpus(tmp_path, [0, 1] * 60), **QUICK)
    always, perfect = scored.results
    assert perfect.accuracy == 1 and perfect.intervals["accuracy"].low == pytest.approx(0.969, abs=1e-3)
    assert always.intervals["recall"].low == 1 and not warnings_of(scored)


def test_an_interval_that_still_has_no_width_is_pointed_out(tmp_path):
    reworded = [(f"Shut {number}.", f"Closed {number + 10}!", 1) for number in range(5)]
    (warning,) = warnings_of(paraloom.benchmark(corpus(tmp_path, [0, 1] * 60, more=reworded), **QUICK))
    assert warning.endswith("not certainty: dice-w1 (precision).")


def test_a_rare_label_is_pointed_out(tmp_path):
    scored = paraloom.benchmark(corpus(tmp_path, [0] * 5 + [1] * 115), **QUICK)
    assert "the label 0 is on only 5 pairs" in warnings_of(scored)[0]


@pytest.mark.parametrize(("stories", "words"), [(4, "treat the pairs as unrelated"), (15, "15 stories"), (40, "")])
def test_few_stories_are_pointed_out(tmp_path, stories, words):
    pairs, labels = made_up([0, 1] * 60)
    rows = [
        {"sentence1": first, "sentence2": second, "label": labels[n], "story": n * stories // 120}
        for n, (first, second) in enumerate(pairs)
    ]
    warnings = warnings_of(
        paraloom.benchmark(write_jsonl(tmp_path / "stories.jsonl", rows), systems=["dice-w1"], folds=2)
    )
    assert [words in warning for warning in warnings] == ([True] if words else [])


def test_it_is_the_test_file_that_counts_and_training_has_its_own_warning(tmp_path):
    many, few = corpus(tmp_path, [0, 1] * 60), corpus(tmp_path, [1, 0] * 3, name="few.jsonl")
    tested_on_few = paraloom.benchmark(many, test=few, **QUICK)
    assert "only 6 pairs" in warnings_of(tested_on_few)[0]
    trained_on_few = paraloom.train(few, tmp_path / "model", system="dice-w1")
    assert "only 6 pairs" in warnings_of(trained_on_few)[0]
    trained_on_many = paraloom.train(many, tmp_path / "model", system="dice-w1")
    assert not warnings_of(trained_on_many)
