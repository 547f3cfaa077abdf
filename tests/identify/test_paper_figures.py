"""What a paper quotes: figures for both labels, the row for people, the released split, and a report's opening."""

import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

import paraloom
from paraloom_identify.systems.catalogue import ablations, all_systems, explanation_of
from support.commands import run, run_in
from support.corpora import FAMILIES, QUICK, corpus, pairs_for, result_of
from support.projects import add_ratings, configure, read_jsonl, write_jsonl


def rated(folder, scores, rater="r", noise=0):
    pairs = pairs_for([np.median(given) >= 3 for given in scores], noise)
    rows = [pair | {f"{rater}{n}": s for n, s in enumerate(given)} for pair, given in zip(pairs, scores, strict=True)]
    return write_jsonl(folder / "ratings.jsonl", rows)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1)), max_size=40))
def test_macro_f1_and_mcc_are_those_of_scikit_learn(rows):
    labels, said = np.array([(0, 1), (1, 1), *rows]).T
    result = result_of(labels.tolist(), said - 0.5)
    theirs = metrics.f1_score(labels, said, average="macro"), metrics.matthews_corrcoef(labels, said)
    assert (result.macro_f1, result.mcc) == pytest.approx(theirs)
    assert all(each.low < each.high for each in (result.intervals["macro_f1"], result.intervals["mcc"]))


def test_people_are_each_rating_against_the_others(tmp_path):
    rng = np.random.default_rng(0)
    scores = (rng.integers(0, 6, (80, 1)) + rng.integers(-1, 2, (80, 4))).clip(0, 5)
    people = paraloom.benchmark(rated(tmp_path, scores.tolist()), **QUICK).people
    others = np.concatenate([np.delete(scores, rater, axis=1) for rater in range(4)])
    own, labels = scores.T.ravel(), (others >= 3).sum(axis=1) >= 2
    result = people.result
    assert (people.pairs, result.system, result.p_value) == (80, "people", None)
    assert (result.accuracy, result.f1, result.mcc, result.pearson) == pytest.approx(
        (
            *(figure(labels, own >= 3) for figure in (metrics.accuracy_score, metrics.f1_score)),
            metrics.matthews_corrcoef(labels, own >= 3),
            stats.pearsonr(own, others.mean(axis=1))[0],
        )
    )


def test_two_raters_are_not_flattered_by_leaving_out_the_pairs_that_they_dispute(tmp_path):
    file = rated(tmp_path, [[5, 4], [0, 1], [4, 4], [1, 4]] * 5, "simulated-")
    scored = paraloom.benchmark(file, **QUICK)
    assert (scored.debatable, scored.people.result.accuracy) == (5, 0.75)
    shown = run("benchmark", file, "--system=dice-w1", "--folds=2").stdout
    assert "One simulated rater agrees with the others on 75.0%" in shown and "people" not in shown
    without_ratings = paraloom.benchmark(corpus(tmp_path, [0, 1] * 5), **QUICK)
    assert without_ratings.people is None


def test_with_early_stopping_people_are_measured_on_the_pairs_rated_in_full(new_project):
    project, labels = new_project(raters=3, stop_early=True), [0, 1] * 20
    add_ratings(project, [[5 * label] * 3 for label in labels], pairs_for(labels))
    scored = project.benchmark(**QUICK)
    assert scored.people.pairs == 4


def test_a_project_is_scored_on_its_released_split_as_the_files_of_the_release_are(project, tmp_path):
    labels = [0, 1, 1] * 20
    pairs, scores = pairs_for(labels, 4), [[4 * label, 4 * label, 5 * label, 2] for label in labels]
    configure(project, "export", train=0.6, dev=0.2, test=0.2)
    add_ratings(project, scores[:50], pairs[:50])
    unreleased = run_in(project, "benchmark", "--split=test", status=1)
    assert "paraloom export corpus" in unreleased.stderr
    release = project.export_corpus(tmp_path / "release")
    add_ratings(project, scores[50:], pairs[50:])
    graded = release.folder / "graded"
    answers = [{"id": row["id"], "label": 1} for row in read_jsonl(release.folder / "corpus.jsonl")]
    options = {"systems": ["dice-w1"], "predictions": [write_jsonl(tmp_path / "yes.jsonl", answers)]}
    for split in ("test", "dev"):
        scored = project.benchmark(split=split, **options)
        from_files = paraloom.benchmark(graded / "train.jsonl", test=graded / f"{split}.jsonl", systems=["dice-w1"])
        assert (scored.pairs, scored.folds, scored.split) == (release.splits[split], None, split)
        assert scored.results[0] == from_files.results[0] and "no split, left out: 10." in scored.notes[0]
        from_one_file = paraloom.benchmark(release.folder / "corpus.jsonl", split=split, **options)
        assert from_one_file.results == scored.results
    shown = run_in(project, "benchmark", "--split=test", "--system=dice-w1").stdout
    assert "the split test" in shown


def test_every_name_has_an_explanation_of_its_own():
    names = {
        *all_systems(),
        *FAMILIES,
        *ablations("svm-rbf-c2w1"),
        *ablations("w2v"),
        "encoder",
        "lean+encoder:a/b",
    }
    assert len(set(map(explanation_of, names)) - {""}) == len(names)


def test_a_report_opens_with_its_figures_marks_the_best_and_traces_each_error(tmp_path):
    file = rated(tmp_path, [[0, 1, 2], [5, 3, 4]] * 20, noise=4)
    documents = [tmp_path / f"report.{kind}" for kind in ("html", "md")]
    command = ["benchmark", file, "--folds=2", "--system=always-yes", "--system=lean"]
    shown = run(*command, *(f"--output={each}" for each in documents)).stdout
    scored = json.loads(run(*command, "--output", documents[0], "--json").stdout)
    accuracy = f"{100 * scored['results'][1]['accuracy']:.1f}"
    page, markdown = (document.read_text("utf-8") for document in documents)
    for text in (shown, page, markdown):
        said = f"The most accurate system is lean, which is right on {accuracy}% of the pairs."
        assert text.index("Accuracy of lean") < text.index(said) < text.index("lean (best)") < text.index("own blend")
        assert "always-yes (best)" not in text and "Always saying yes would be right on 50.0%" in text
    mistake = scored["diagnosis"]["mistakes"][0]
    row = read_jsonl(file)[int(mistake["id"][1:])]
    assert (mistake["sentence1"], mistake["ratings"]) == (row["sentence1"], [row["r0"], row["r1"], row["r2"]])
    ratings = " ".join(map(str, sorted(mistake["ratings"])))
    cells = [mistake["id"], row["sentence1"], row["sentence2"], ratings, f"{mistake['score']:.2f}"]
    assert "|".join([*cells, f"{mistake['predicted_score']:.2f}"]) in re.sub("(<[^>]*>)+", "|", page)


def test_a_best_system_that_learnt_nothing_is_not_praised(tmp_path):
    shown = run("benchmark", corpus(tmp_path, [0, 0, 1] * 5), "--folds=2", "--system=always-yes").stdout
    assert "no better than always saying no (66.7%)" in shown and "(best)" not in shown
