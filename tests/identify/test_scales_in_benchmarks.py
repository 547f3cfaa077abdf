"""The benchmark and models on any rating scale, and rows that nobody has scored."""

import json

import pytest

import paraloom
from support.commands import run, run_in
from support.corpora import pairs_for
from support.projects import add_ratings, write_jsonl

STS = [0, 5, 1, 4, 2, 3] * 5
ASKED = [(row["sentence1"], row["sentence2"]) for row in pairs_for([1, 0, 1], 3)]


def scored_file(folder, scores, name="scores.jsonl", column="score"):
    pairs = pairs_for([STS[n % len(STS)] >= 3 for n in range(len(scores))], 2)
    return write_jsonl(folder / name, [pair | {column: score} for pair, score in zip(pairs, scores, strict=True)])


def benchmark(*options):
    return json.loads(run("benchmark", *options, "--system=dice-w1", "--folds=2", "--json").stdout)


@pytest.mark.parametrize(("lowest", "highest"), [(0, 1), (-2, 3), (0, 100)])
def test_a_rescaled_corpus_gives_the_same_model_with_its_score_on_that_scale(tmp_path, lowest, highest):
    def rescaled(score):
        return lowest + score * (highest - lowest) / 5

    files = scored_file(tmp_path, STS), scored_file(tmp_path, list(map(rescaled, STS)), "other.jsonl")
    run("train", files[0], "--model", tmp_path / "sts")
    shown = run("train", files[1], "--model", tmp_path / "other", f"--scale={lowest} to {highest}").stdout
    assert f"Scores are from {lowest} to {highest}, and {rescaled(3):g} or more is a yes." in shown
    for usual, other in zip(*(paraloom.predict(ASKED, tmp_path / name) for name in ("sts", "other")), strict=True):
        assert (other.probability, other.score) == pytest.approx((usual.probability, rescaled(usual.score)), abs=1e-3)


def test_the_cut_always_applies(tmp_path):
    sts, ternary = scored_file(tmp_path, STS), scored_file(tmp_path, [-1, 1, 0] * 4, "three.jsonl", "label")
    runs = [benchmark(sts, *cut) for cut in ([], ["--yes-from=4"], ["--yes-from=0.5"])]
    assert [each["paraphrases"] for each in runs] == [15, 10, 25]
    runs = [benchmark(ternary, "--scale=ternary", *cut) for cut in ([], ["--yes-from=0"])]
    assert [each["paraphrases"] for each in runs] == [4, 8] and "|scale:-1..1|" in runs[0]["signature"]
    off_the_scale = run("train", sts, "--yes-from=6", status=1)
    assert "above 0 and at most 5" in off_the_scale.stderr


def test_a_test_file_on_another_scale_is_refused(tmp_path):
    files = scored_file(tmp_path, STS), scored_file(tmp_path, [score / 5 for score in STS], "unit.jsonl")
    refused = run("benchmark", files[0], "--test", files[1], "--yes-from=0.5", status=1)
    assert "one scale" in refused.stderr


def test_a_project_follows_its_own_scale(new_project):
    project, labels = new_project(scale="ternary", raters=3), [0, 1] * 8
    add_ratings(project, [[1, 1, 0] if label else [-1, -1, 0] for label in labels], pairs_for(labels))
    scored = project.benchmark(systems=["lean"], folds=2)
    assert (scored.paraphrases, scored.results[0].accuracy) == (8, 1) and scored.people.result.accuracy == 0.75
    yes, no = paraloom.predict([tuple(row.values())[1:] for row in pairs_for([1, 0])], project.train().file)
    assert -1 <= no.score < 0 < yes.score <= 1
    refused = run_in(project, "benchmark", "--yes-from=0", status=2)
    assert "--yes-from goes with FILE" in refused.stderr


@pytest.mark.parametrize(
    ("judged", "blank", "counts"),
    [
        (lambda score: {"score": score}, {"score": None}, (0, 2)),
        (lambda score: {"label": score}, {"label": "NA"}, (0, 2)),
        (lambda score: {"a": score, "b": score}, {"a": None, "b": None}, (0, 2)),
        (lambda score: {"label": int(score > 2), "score": score}, {"label": None, "score": None}, (0, 2)),
        (lambda score: {"label": int(score > 2), "score": score / 5}, {"label": None, "score": 0.5}, (2, 0)),
        (lambda score: {"score": score}, {"score": "debatable"}, (2, 0)),
        (lambda score: {"label": int(score > 2)}, {"label": None}, (2, 0)),
    ],
)
def test_a_row_without_a_score_is_unscored_and_not_debatable(tmp_path, judged, blank, counts):
    cells = [*map(judged, STS), blank, blank]
    file = write_jsonl(tmp_path / "c.jsonl", [p | c for p, c in zip(pairs_for([0, 1] * 16), cells, strict=True)])
    scored = benchmark(file, "--output", tmp_path / "page.html")
    assert (scored["pairs"], scored["debatable"], scored["unscored"]) == (30, *counts)
    assert scored["diagnosis"]["debatable"] == counts[0]
    shown = run("train", file, "--system=dice-w1", "--model", tmp_path / "model").stdout
    assert f"Debatable pairs left out: {counts[0]}." in shown and ("unscored: 2." in shown) == bool(counts[1])
