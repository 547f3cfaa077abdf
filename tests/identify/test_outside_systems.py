"""Files of answers, exported folds, and the user's own estimators."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import paraloom
from paraloom import ParaloomError
from paraloom_core.tables.writing import write_table
from support.commands import run
from support.corpora import QUICK, corpus, made_up
from support.projects import read_jsonl, write_jsonl


def shared_words(pairs):
    return np.array([[len(set(first.split()) & set(second.split()))] for first, second in pairs])


def own_estimator():
    return make_pipeline(FunctionTransformer(shared_words), LogisticRegression())


@pytest.fixture
def graded(tmp_path):
    """Sixty pairs with ids and scores, and a debatable one."""
    pairs, labels = made_up([0, 1, 1] * 20 + [None], noise=4)
    rows = [
        {"id": f"p{n}", "sentence1": first, "sentence2": second, "label": label, "score": 3 * (label or 0) + n % 5 / 2}
        for n, ((first, second), label) in enumerate(zip(pairs, labels, strict=True))
    ]
    return write_jsonl(tmp_path / "graded.jsonl", rows)


def texts(rows):
    return [(row["sentence1"], row["sentence2"]) for row in rows]


def test_a_system_trained_on_the_exported_folds_gets_the_figures_that_it_gets_inside(graded, tmp_path):
    options = ["benchmark", graded, "--folds=3", "--seed=7", "--system=always-yes"]
    exported = run(*options, "--export-folds", tmp_path / "folds.jsonl")
    assert "folds.jsonl" in exported.stdout
    rows, answers = read_jsonl(tmp_path / "folds.jsonl"), []
    for fold in (1, 2, 3):
        train = [row for row in rows if row["fold"] != fold and row["label"] is not None]
        test = [row for row in rows if row["fold"] == fold]
        model = own_estimator().fit(texts(train), [row["label"] for row in train])
        for row, margin in zip(test, model.decision_function(texts(test)), strict=True):
            answers.append({"id": row["id"], "label": int(margin > 0), "score": margin, "fold": fold})
    file = write_jsonl(tmp_path / "My-LLM.jsonl", answers)
    scored = paraloom.benchmark(graded, systems=["always-yes", own_estimator()], predictions=[file], folds=3, seed=7)
    _, inside, outside = scored.results
    assert (inside.system, outside.system, scored.best_baseline) == ("LogisticRegression", "My-LLM", "always-yes")
    assert replace(inside, system="My-LLM") == outside and outside.pearson > 0.3 and outside.p_value is not None
    reported = run(*options, "--predictions", file, "--output", tmp_path / "page.html")
    assert "My-LLM" in reported.stdout
    other_seed = run(*options, "--seed=8", "--predictions", file, status=1)
    assert "--folds and --seed with which the folds were exported" in other_seed.stderr


def test_outside_answers_leave_the_baseline_and_the_other_figures_alone(graded, tmp_path):
    answers = [{"id": row["id"], "label": row["label"]} for row in read_jsonl(graded)]
    before = paraloom.benchmark(graded, **QUICK)
    after = paraloom.benchmark(graded, predictions=write_jsonl(tmp_path / "oracle.jsonl", answers), **QUICK)
    assert [replace(each, p_value=0, holm_p_value=0) for each in after.results[:2]] == [
        replace(each, p_value=0, holm_p_value=0) for each in before.results
    ]
    assert (after.best_baseline, after.signature) == (before.best_baseline, before.signature)
    assert (after.best.system, after.results[2].accuracy, after.results[2].pearson) == ("oracle", 1, None)
    assert "the labels in oracle.jsonl are the corpus's own" in after.notes[-1]


def test_answers_added_to_a_copy_of_the_corpus_are_not_taken_for_its_labels(graded, tmp_path):
    rows = [row | {"prediction": "yes", "probability": 1 - row["score"] / 5} for row in read_jsonl(graded)[:-1]]
    scored = paraloom.benchmark(graded, predictions=[write_jsonl(tmp_path / "copy.jsonl", rows)], **QUICK)
    assert (scored.results[2].accuracy, scored.results[2].pearson) == pytest.approx((2 / 3, -1))
    assert "debatable pairs with no answer: 1" in scored.notes[-1]


def test_pairs_with_no_ids_are_numbered_and_only_the_test_file_needs_answers(tmp_path):
    train, test = corpus(tmp_path, [0, 1] * 5), corpus(tmp_path, [1, 0, 1, 0], name="test.jsonl")
    (file := tmp_path / "hand.csv").write_text(
        "My answers\n\nID;Label\n4;NO\n3.0;0\n2;0,0\n1;True\ntrain-1;1\n", "utf-8"
    )
    options = ["--system=dice-w1", "--predictions", file, "--export-folds", tmp_path / "folds.csv", "--json"]
    scored = json.loads(run("benchmark", train, "--test", test, *options).stdout)
    assert [scored["results"][1][key] for key in ("system", "accuracy", "recall")] == ["hand", 0.75, 0.5]
    assert "not tested were passed over: 1." in scored["notes"][-1]
    with (tmp_path / "folds.csv").open(encoding="utf-8-sig") as lines:
        folds = [(row["id"], row["fold"]) for row in csv.DictReader(lines)]
    assert folds[9:11] == [("train-10", "train"), ("1", "test")]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[2:], "no label for the ids 'p0', 'p1'. "),
        (lambda rows: rows[:5], "'p14' and 45 more"),
        (lambda rows: [rows[0] | {"label": None}, *rows[1:]], "no label for the id 'p0'"),
        (lambda rows: [*rows, rows[0] | {"id": "q7"}], "line 62: the corpus does not have the id 'q7'"),
        (lambda rows: [*rows, rows[0]], "line 62: the id 'p0' is on line 1 too"),
        (lambda rows: [rows[0] | {"id": ""}, *rows[1:]], "line 1: the id is empty"),
        (lambda rows: [rows[0] | {"label": 0.7}, *rows[1:]], "line 1: '0.7' is not a label"),
        (lambda rows: [rows[0] | {"score": None}, *rows[1:]], "line 1: the score is empty"),
        (lambda rows: [rows[0] | {"score": "high"}, *rows[1:]], "line 1: 'high' is not a score"),
        (lambda rows: [{"label": 1}] * 61, "no column is named id"),
    ],
)
def test_answers_that_are_refused(graded, tmp_path, change, message):
    rows = [{"id": f"p{n}", "label": 1, "score": n} for n in range(61)]
    file = write_jsonl(tmp_path / "llm.jsonl", change(rows))
    refused = run("benchmark", graded, "--system=dice-w1", "--predictions", file, status=1)
    assert message in refused.stderr


def test_no_file_is_overwritten_and_no_row_is_taken_over(graded, tmp_path):
    answers = write_jsonl(tmp_path / "lean.jsonl", [{"id": f"p{n}", "label": 1} for n in range(60)])
    before = graded.read_bytes(), answers.read_bytes()
    for file in (graded, answers):
        onto_an_input = run("benchmark", graded, "--predictions", answers, "--export-folds", file, status=1)
        assert "would replace" in onto_an_input.stderr
    same_name = run("benchmark", graded, "--predictions", answers, status=1)
    assert "another system is named 'lean'" in same_name.stderr
    assert (graded.read_bytes(), answers.read_bytes()) == before


@pytest.mark.parametrize("name", ["folds.csv", "folds.jsonl", "folds.xlsx", "folds.parquet"])
def test_folds_replace_only_folds_in_which_nothing_was_answered(graded, tmp_path, name):
    options = {"systems": ["always-yes"], "folds": 2}
    paraloom.benchmark(graded, export_folds=tmp_path / "rows.jsonl", **options)
    rows = read_jsonl(tmp_path / "rows.jsonl")
    for seed in (1, 2):
        paraloom.benchmark(graded, export_folds=tmp_path / name, seed=seed, **options)
    for answer in ({"my model": 1}, {"label": 1}, {"score": 0.3}):
        write_table(tmp_path / name, list(rows[0] | answer), [row | answer for row in rows])
        before = (tmp_path / name).read_bytes()
        with pytest.raises(ParaloomError, match="would replace this file"):
            paraloom.benchmark(graded, export_folds=tmp_path / name, **options)
        assert (tmp_path / name).read_bytes() == before


def test_the_corpus_is_never_scored_as_a_system(graded, tmp_path):
    def scored(rows):
        return paraloom.benchmark(graded, predictions=[write_jsonl(tmp_path / "llm.jsonl", rows)], **QUICK).results[2]

    copy = read_jsonl(graded)
    answered = [row | {"yanıt": 1} for row in copy]
    since_relabelled = [answered[0] | {"label": 1}, *answered[1:]]
    for rows, hint in ((copy, "answers the header"), (answered, "perhaps 'yanıt'"), (since_relabelled, "'yanıt'")):
        with pytest.raises(ParaloomError, match=f"'label' has the corpus's own labels.*{hint}"):
            scored(rows)
    overwritten = scored([row | {"label": 1, "gold": row["label"]} for row in copy])
    assert (overwritten.accuracy, overwritten.pearson) == (pytest.approx(2 / 3), None)


def test_estimators_are_named_by_their_class_or_by_their_key(graded):
    def results(systems, **options):
        return paraloom.benchmark(graded, systems=systems, folds=2, **options).results

    never, given = DummyClassifier(strategy="constant", constant=0), own_estimator()
    twins = results([never, never])
    assert [each.system for each in twins] == ["DummyClassifier", "DummyClassifier-2"]
    (alone,) = results(given, diagnose=True)
    assert alone.accuracy > 0.7 and not hasattr(given[-1], "coef_")
    by_name, as_estimator = results({"lean": "lean", "mine": paraloom.system("lean")})
    assert (
        replace(as_estimator, system="lean", p_value=None, holm_p_value=None) == by_name and as_estimator.p_value == 1
    )


@pytest.mark.parametrize(
    ("system", "message"),
    [
        (LogisticRegression(), r"(?s)LogisticRegression failed: .* a list of \(sentence1, sentence2\)"),
        (LogisticRegression, "is not a system"),
        (7, "7 is not a system"),
    ],
)
def test_what_is_no_usable_estimator(graded, system, message):
    with pytest.raises(ParaloomError, match=message):
        paraloom.benchmark(graded, systems=[system], folds=2)
