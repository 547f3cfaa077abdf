"""Training with silver pairs, and planning how many pairs to rate."""

import numpy as np
import pytest

import paraloom
from paraloom import ParaloomError
from paraloom_identify.evaluation.small_samples import SampleSize, sample_size
from paraloom_identify.systems import lean
from support.corpora import made_up
from support.projects import write_jsonl


@pytest.fixture
def release(tmp_path):
    """Only the silver pairs show that "now" changes no meaning. One of them has a sentence of the test split."""
    bases = [first for first, _ in made_up([0] * 100)[0]]

    def row(number, word):
        return {"sentence1": bases[number], "sentence2": f"{bases[number]} {word}"}

    train = [row(n, "yes" if n % 2 else "not") | {"label": n % 2, "split": "train"} for n in range(20)]
    test = [row(n, "now" if n % 2 else "never") | {"label": n % 2, "split": "test"} for n in range(20, 40)]
    write_jsonl(tmp_path / "corpus.jsonl", train + test)
    (tmp_path / "silver").mkdir()
    write_jsonl(tmp_path / "silver/train.jsonl", [row(n, "now") | {"probability": 0.9} for n in range(39, 100)])
    return tmp_path


def test_each_system_is_scored_without_and_with_silver_on_the_same_rated_pairs(release):
    systems = ["boolean-xor", "dice-w1"]
    both = paraloom.benchmark(release, silver=True, systems=systems)
    plain = paraloom.benchmark(release / "corpus.jsonl", split="test", systems=systems)
    words, dice, words_with_silver, dice_with_silver = both.results
    assert (both.split, both.pairs, both.silver) == ("test", 20, 60)
    assert "share a sentence with a test pair: 1." in " ".join(both.notes) and "|silver:" in both.signature
    assert [words.intervals, dice.intervals] == [result.intervals for result in plain.results]
    assert words_with_silver.system == "boolean-xor+silver" and words_with_silver.recall == 1 > words.recall
    assert (dice_with_silver.intervals, both.silver_p_values["dice-w1"]) == (dice.intervals, 1)


def test_of_the_default_systems_only_lean_is_run_again(release, monkeypatch):
    monkeypatch.setattr("paraloom_identify.evaluation.choosing.DEFAULT_SYSTEMS", ["dice-w1", "lean"])
    scored = paraloom.benchmark(release, silver=True)
    assert [result.system for result in scored.results] == ["dice-w1", "lean", "lean+silver"]


def test_silver_needs_a_release_that_has_some(release):
    trained = paraloom.train(release, release / "model", system="boolean-xor", silver=True)
    (release / "silver/train.jsonl").unlink()
    assert trained.pairs == 40 and "Silver pairs added to training: 61." in " ".join(trained.notes)
    with pytest.raises(ParaloomError, match="no release with silver pairs"):
        paraloom.benchmark(release, silver=True)


def test_lean_is_tuned_on_rated_pairs_whose_stories_it_has_not_seen(monkeypatch):
    pairs, labels = made_up([0, 1] * 12 + [1] * 24)
    stories, is_silver = np.tile(np.arange(24), 2), np.arange(48) >= 24
    trained, tuned_on = [], []
    solved, blend = lean.Regression.solved, lean.calibrated_blend
    monkeypatch.setattr(lean.Regression, "solved", lambda self, rows: trained.append(rows) or solved(self, rows))
    monkeypatch.setattr(lean, "calibrated_blend", lambda out, given: tuned_on.append(given) or blend(out, given))
    scores = np.where(is_silver, np.nan, 4 * np.array(labels))
    fitted = paraloom.system("lean").fit(pairs, labels, scores, stories.tolist(), is_silver)
    with_silver = [rows for rows in trained if is_silver[rows].any()]
    assert tuned_on[0].tolist() == labels[:24] and np.isfinite(fitted.score_weights_).all()
    assert {len(rows) for rows in with_silver} == {36, 48}
    assert all(set(np.bincount(stories[rows])) <= {0, 2} for rows in with_silver)


def test_the_pairs_to_rate_follow_the_formula_or_a_wider_interval():
    assert sample_size(5, (0.4, 0.6), scored=90, rated=225) == SampleSize(5, 385, 963)
    assert sample_size(2.5, (0.75, 0.875), scored=400, rated=400) == SampleSize(2.5, 2500, 2500)
