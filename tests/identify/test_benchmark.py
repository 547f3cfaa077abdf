"""The evaluation of classifiers, and its reports."""

import json
import re
import sys
from collections import Counter
from dataclasses import replace

import nltk
import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

import paraloom
from paraloom import system
from paraloom_core.progress import silent
from paraloom_core.records import LabelledPair
from paraloom_core.remedies import Add
from paraloom_core.reports.parts import Grid
from paraloom_core.text.languages import language_for
from paraloom_core.text.words import Tokenizer
from paraloom_identify.evaluation import choosing
from paraloom_identify.evaluation.benchmark_report import benchmark_report
from paraloom_identify.evaluation.fitting import Outputs, held_out_outputs
from paraloom_identify.evaluation.metrics import p_value_between, results_of
from paraloom_identify.evaluation.significance import differences_of
from paraloom_identify.systems.catalogue import DEFAULT_SYSTEMS, all_systems
from paraloom_identify.systems.catalogue import FAMILIES as KINDS
from paraloom_identify.text import resources
from paraloom_identify.text.dataset import Dataset, Fold, folds_of
from support.commands import run, run_in
from support.corpora import FAMILIES, QUICK, corpus, made_up
from support.projects import add_articles, add_ratings, numbered_pairs, read_jsonl, write_jsonl
from support.sites import story


def test_every_system_runs_and_learns_an_easy_corpus(tmp_path, nltk_data):
    file = corpus(tmp_path, [1] * 30 + [0] * 20 + [None])
    result = json.loads(run("benchmark", file, "--language", "en", "--folds", 2, "--system=all", "--json").stdout)
    always, *others = result["results"]
    assert [always[key] for key in ("accuracy", "precision", "recall", "f1")] == pytest.approx([0.6, 0.6, 1, 0.75])
    assert [row["system"] for row in result["results"]] == all_systems() and not result["skipped"]
    # No word comes twice, so the Boolean vectors have nothing to learn from.
    assert {row["system"] for row in others if row["accuracy"] < 0.85} == {"boolean-and", "boolean-or", "boolean-xor"}
    assert (result["pairs"], result["debatable"], result["diagnosis"]) == (50, 1, None)


def test_shared_features_give_the_answers_of_the_estimators(nltk_data):
    pairs = [tuple(story(seed, 2)) for seed in range(40)]
    labels = np.array([seed % 3 > 0 for seed in range(40)], int)
    whole = Dataset.of(
        [[LabelledPair(*pair, label) for pair, label in zip(pairs, labels, strict=True)]], language_for("en")
    )
    halves = np.arange(20), np.arange(20, 40)
    systems = {name: system(name, language="en") for name in [*FAMILIES, "thesaurus-sum1", "svm-linear-c2w1"]}
    answers = held_out_outputs(systems, whole, [Fold(*halves), Fold(*halves[::-1])], "", silent)
    for name, estimator in systems.items():
        alone = estimator.fit(pairs[20:], labels[20:]).decision_function(pairs[:20])
        assert answers[name].margin[:20] == pytest.approx(alone, abs=1e-5), name


def test_sentences_are_cut_once_for_all_systems_and_folds(tmp_path, monkeypatch):
    file, cut, tokens = corpus(tmp_path, [0, 1] * 10), Counter(), Tokenizer.tokens
    monkeypatch.setattr(Tokenizer, "tokens", lambda self, text: cut.update([text]) or tokens(self, text))
    paraloom.benchmark(file, systems=["dice-w1", "svm-rbf-c2w1", "thesaurus-sum1", "boolean-or", "lean"], folds=2)
    words = {word for pair in made_up([0, 1] * 10)[0] for text in pair for word in text.split()}
    assert [(set(text.split()), times) for text, times in cut.items()] == [(words, 1)]


def test_figures_are_those_of_the_libraries():
    rng = np.random.default_rng(0)
    scores = rng.integers(0, 6, 400).astype(float)
    pairs = [LabelledPair(f"a{n}", f"b{n}", None if s == 2 else int(s > 2), score=s) for n, s in enumerate(scores)]
    margins = {name: scores - 2.5 + rng.normal(0, spread, 400) for name, spread in (("good", 1.6), ("poor", 2.2))}
    answers = {name: Outputs(margin, margin, margin) for name, margin in margins.items()}
    good, poor = results_of(answers, Dataset.of([pairs], language_for("en")), np.arange(400), {}, 0)
    truth, said, other = (values[scores != 2] for values in (scores > 2, margins["good"] > 0, margins["poor"] > 0))
    theirs = [
        metrics.accuracy_score(truth, said),
        *metrics.precision_recall_fscore_support(truth, said, average="binary")[:3],
    ]
    assert [good.accuracy, good.precision, good.recall, good.f1] == pytest.approx(theirs)
    pearson = stats.pearsonr(scores, margins["good"])
    assert (good.pearson, good.spearman) == pytest.approx((pearson[0], stats.spearmanr(scores, margins["good"])[0]))
    wilson = stats.binomtest(int((truth == said).sum()), len(truth)).proportion_ci(method="wilson")
    for name, interval in (("accuracy", wilson), ("pearson", pearson.confidence_interval())):
        assert (good.intervals[name].low, good.intervals[name].high) == pytest.approx(tuple(interval), abs=0.015)
    mcnemar = stats.binomtest(int(((said != other) & (said == truth)).sum()), int((said != other).sum())).pvalue
    p_value = p_value_between(said == truth, other == truth, np.arange(len(truth)), 0)
    assert p_value == pytest.approx(mcnemar, abs=0.02) and poor.p_value is None


def test_a_gain_that_comes_from_one_story_is_not_significant():
    tests = differences_of(np.array([[0, 30.0, 1]] + [[0, 0, 1]] * 29), ["base", "once", "always"], 0)
    assert [tests["base", name].p_value for name in ("once", "always")] == pytest.approx([1, 1 / 2001])


def answer_file(folder, name, labels, errors):
    """An outside system that is wrong on the first so many pairs."""
    rows = [{"id": number, "label": label ^ (number <= errors)} for number, label in enumerate(labels, 1)]
    return write_jsonl(folder / f"{name}.jsonl", rows)


def test_the_default_list_has_one_system_of_each_kind(tmp_path):
    scored = paraloom.benchmark(corpus(tmp_path, [0, 1] * 10), language="tr", folds=2)
    assert sorted(each.system for each in (*scored.results, *scored.skipped)) == sorted(DEFAULT_SYSTEMS)
    assert {len(set(kind.members) & set(DEFAULT_SYSTEMS)) for kind in KINDS if kind.members} == {1}


def test_p_values_are_corrected_by_holms_steps_for_every_two_systems(tmp_path):
    labels = [0, 1] * 20
    files = [answer_file(tmp_path, f"wrong-{errors}", labels, errors) for errors in (9, 6)]
    scored = paraloom.benchmark(corpus(tmp_path, labels), systems=["dice-w1"], predictions=files, folds=2)
    baseline, lowest, middle = scored.results  # the third test is between the two files
    assert baseline.holm_p_value is None
    assert [lowest.holm_p_value, middle.holm_p_value] == pytest.approx([3 * lowest.p_value, 2 * middle.p_value])
    table = next(part for part in benchmark_report(scored) if isinstance(part, Grid) and "Accuracy" in part.header)
    assert table.header[-1] == "Holm's p" and table.rows[2][-1] == f"{middle.holm_p_value:.3f}"


@pytest.mark.parametrize(
    ("rivals", "verdict"), [(1, r"unlikely to be chance \(p = 0.0\d+\)"), (3, "No system is a clear winner.*Holm")]
)
def test_a_lead_that_is_one_of_many_tests_may_be_chance(tmp_path, rivals, verdict):
    labels = [0, 1] * 20
    files = [answer_file(tmp_path, f"rival-{number}", labels, 6) for number in range(rivals)]
    scored = paraloom.benchmark(corpus(tmp_path, labels), systems=["dice-w1"], predictions=files, folds=2)
    text = str(benchmark_report(scored))
    assert scored.best.p_value == pytest.approx(2 / 2**6, abs=0.01)  # six disagreements, all one way
    assert scored.best.holm_p_value == pytest.approx(rivals * (rivals + 1) / 2 * scored.best.p_value)
    assert re.search(verdict, text)
    assert ("(best)" in text) == ("To quote" in text) == scored.best.is_winner == (rivals == 1)


def test_a_lead_between_two_that_are_not_the_baseline_is_corrected_too(tmp_path):
    labels = [0, 1] * 20
    files = [answer_file(tmp_path, f"wrong-{errors}", labels, errors) for errors in (0, 14)]
    scored = paraloom.benchmark(corpus(tmp_path, labels), systems=["always-yes"], predictions=files, folds=2)
    assert (scored.best.runner_up, scored.best_baseline) == ("wrong-14", "always-yes")
    assert scored.best.holm_p_value == pytest.approx(2 * scored.best.p_value)  # the second smallest of three


def test_a_system_that_does_not_beat_always_saying_no_is_no_winner(tmp_path):
    labels = [0] * 36 + [1] * 4
    file = answer_file(tmp_path, "cautious", labels, 3)
    scored = paraloom.benchmark(corpus(tmp_path, labels), systems=["always-yes"], predictions=[file], folds=2)
    assert (scored.best.system, scored.best.rivals, scored.best.is_winner) == ("cautious", [], False)
    assert "any lead over always saying no may be chance" in benchmark_report(scored)[0]


@pytest.mark.slow
def test_among_equal_systems_a_false_lead_is_rare_and_among_many_a_true_one_is_found():
    rng, names = np.random.default_rng(0), [str(number) for number in range(40)]
    runs = [differences_of((rng.random((80, 8)) < 0.7) * 1.0, names[:8], 0).values() for _ in range(40)]
    assert sum(any(test.p_value < 0.05 for test in tests) for tests in runs) > 10
    assert sum(any(test.holm_p_value < 0.05 for test in tests) for tests in runs) <= 3
    tests = differences_of((rng.random((400, 40)) < [0.95] + [0.7] * 39) * 1.0, names, 0)
    assert max(tests["0", name].holm_p_value for name in names[1:]) < 0.001


def test_a_report_says_when_a_classifier_drew_the_pairs(tmp_path):
    pairs, labels = made_up([0, 1] * 10)
    rows = [
        {"sentence1": first, "sentence2": second, "label": label, "drawn_by": "learned-hard-yes" if label else "random"}
        for (first, second), label in zip(pairs, labels, strict=True)
    ]
    scored = paraloom.benchmark(write_jsonl(tmp_path / "corpus.jsonl", rows), systems=["dice-w1"], folds=2)
    assert "learned drew 10 of the 20 pairs" in scored.notes[0]


def test_folds_keep_stories_together_and_labels_even():
    labels, stories = np.array([1] * 60 + [0] * 30), np.arange(90) // 3
    tests, whole = folds_of(labels, stories, 5, seed=1)
    assert whole and np.sum(tests, axis=0).tolist() == [1] * 90
    assert all(np.bincount(labels[test]).tolist() == [6, 12] for test in tests)
    assert not any(set(stories[test]) & set(stories[~test]) for test in tests)


def test_folds_that_cannot_be_kept_apart_are_reported(tmp_path):
    file = corpus(tmp_path, [], more=[("Always this.", f"Then {n}.", n % 2) for n in range(20)])
    result = paraloom.benchmark(file, systems=["dice-c3"])
    assert "could not keep them apart" in result.notes[0] and result.audit.shared_with_training.pairs == 20


def test_the_signature_follows_data_settings_and_seed(tmp_path):
    file, other = corpus(tmp_path, [0, 1] * 10, 4), corpus(tmp_path, [1, 0] * 10, 4, name="other.jsonl")
    changes = [{}, {"seed": 1}, {"folds": 5}, {"language": "tr"}, {"test": other}, {"text": other}, {"file": other}]
    runs = [paraloom.benchmark(**{"file": file, "systems": ["dice-w1"]} | change) for change in [*changes, {}]]
    assert runs[0] == runs[-1] and len({each.signature for each in runs}) == len(changes)


def test_reports_in_every_format(tmp_path):
    marked = "<script>alert(1)</script> & more"
    flawed = [(marked, marked.upper(), 0), ("Yes it is.", "So it is.", 1), ("so it is", "Yes, it is!", 0)]
    train = corpus(tmp_path, [0, 1] * 40, 4, flawed[1:])
    test = corpus(tmp_path, [1, 0] * 35 + [None] * 3, 4, flawed[:1], "test.jsonl")
    outputs = [tmp_path / f"report.{kind}" for kind in ("html", "md", "tex")]
    options = ["--system", "lean", "--system", "dice-w1", *(f"--output={output}" for output in outputs)]
    result = json.loads(run("benchmark", train, "--test", test, *options, "--json").stdout)
    page, markdown, latex = (output.read_text("utf-8") for output in outputs)
    diagnosis, lean = result["diagnosis"], result["results"][0]
    assert [finding["pairs"] for finding in result["audit"].values()] == [1, 2, 70]
    assert [point["training_pairs"] for point in diagnosis["learning_curve"]] == [10, 20, 41, 82]
    assert diagnosis["learning_curve"][-1]["accuracy"]["lean"] == lean["accuracy"]
    right = sum(band["pairs"] * band["accuracy"]["lean"] for band in diagnosis["bands"])
    assert right == pytest.approx(71 * lean["accuracy"]) and diagnosis["debatable"] == 3
    assert diagnosis["classes"][0]["recall"][1] == lean["recall"] and diagnosis["classes"][0]["debatable_yes"] < 1
    assert marked in [mistake["sentence1"] for mistake in diagnosis["mistakes"]]
    assert "&lt;script&gt;" in page and "<script" not in page and page.count("<figure>") == 2
    assert all(f"{100 * lean['f1']:.1f} (" in text for text in (page, markdown, latex))
    assert "most confident errors" in page and "most confident errors" not in markdown


def test_a_project_can_learn_from_its_articles(project):
    pairs, labels = made_up([0, 1] * 5)
    rows = [{"sentence1": first, "sentence2": second} for first, second in pairs]
    add_ratings(project, [[4 * label, 4 * label, 5 * label, 1 + 3 * label] for label in labels], rows)
    options = ["benchmark", "--folds", 2, "--system", "thesaurus-sum3", "--articles"]
    refused = run_in(project, *options, status=1)
    assert "no text to learn" in refused.stderr
    add_articles(project, "\n".join(story(0)))
    shown = run_in(project, *options).stdout
    assert "learnt from 4 lines" in shown and "Pearson" in shown


def test_ablation_adds_a_row_for_each_feature(tmp_path):
    results = paraloom.benchmark(corpus(tmp_path, [0, 1] * 9), systems=["svm-rbf-w1nl"], folds=3, ablate=True).results
    assert [(row.system[8:], row.accuracy) for row in results] == [("w1nl", 1), ("w1l", 0.5), ("w1n", 1)]


@pytest.mark.parametrize(
    ("language", "pairs", "name", "reason"),
    [
        ("en", 50, "paradetect", "python -m nltk.downloader wordnet"),
        ("en", 50, "w2v", "--extra vectors"),
        ("tr", 50, "dice-w1-lemma", "for English, not Turkish"),
        ("zh", 50, "dice-w1-stem", "no stemmer for Chinese"),
        ("und", 50, "uribe-bag", "--language"),
        ("en", 100_000, "thesaurus-sum1", "add: --system"),
    ],
)
def test_the_default_run_says_what_it_skips_and_why(monkeypatch, language, pairs, name, reason):
    monkeypatch.setattr(nltk.data, "path", [])
    monkeypatch.setattr(resources, "tagger", resources.tagger.__wrapped__)
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    systems, skipped = choosing.choose_systems(["all"], language_for(language), pairs, 0, None, False)
    assert reason in {each.system: each.reason for each in skipped}[name]
    assert {"lean", "svm-rbf-c2w1"} <= set(systems) and len(systems) + len(skipped) == len(all_systems())


def test_only_the_default_run_cuts_corners_on_a_large_corpus(tmp_path, monkeypatch):
    monkeypatch.setattr(choosing, "LARGE_CORPUS", 10)
    file = corpus(tmp_path, [0, 1] * 15)
    default, named = (paraloom.benchmark(file, test=file, systems=names) for names in ([], ["lean"]))
    assert "sample of 10 of the training pairs was used for lean" in default.notes[0]
    assert default.results[-1].accuracy == 1 and "sample" not in " ".join(named.notes)


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ([1] * 20, [], "both kinds"),
        ([1] * 20 + [0], [], "both kinds"),
        ([1] * 20 + [0] * 3, [], "--folds 3"),
        ([0, 1] * 10, ["--system", "bert"], "no system 'bert'"),
        ([0, 1] * 10, ["--system", "w2v-cos"], "no system"),
        ([0, 1] * 10, ["--system", "paradetect", "--language", "tr"], "paradetect cannot run"),
        ([0, 1] * 10, ["--ablate"], "Name the SVM"),
        ([0, 1] * 10, ["--seed", -1], "The seed must be"),
        ([0, 1] * 10, ["--text", "absent.txt"], "no such file"),
    ],
)
def test_what_cannot_be_benchmarked(tmp_path, labels, options, message):
    refused = run("benchmark", corpus(tmp_path, labels), *options, status=1)
    assert message in refused.stderr


def test_remedies_reach_errors_and_reports_as_data(tmp_path):
    file = corpus(tmp_path, [1] * 5 + [0] * 3)
    with pytest.raises(paraloom.ParaloomError) as refusal:
        paraloom.benchmark(file, systems=["dice-w1"])
    assert Add(folds=3) in refusal.value.message.pieces

    _, skipped = choosing.choose_systems([], language_for("und"), 8, 0, None, False)
    report = benchmark_report(replace(paraloom.benchmark(file, **QUICK), skipped=skipped))
    paragraph = next(part for part in report if isinstance(part, str) and "uribe-bag" in part)
    assert Add(language="en") in paragraph.pieces


@pytest.mark.slow
def test_msrpc_comes_near_the_published_figures_and_lean_passes_them(shared):
    published = {
        "always-yes": (66.5, 79.9),
        "dice-w1": (73.2, 81.2),
        "jaccard-gen-c2": (74.1, 82.3),
        "svm-rbf-c2w1": (74.2, 82.7),
    }
    train, test = (shared / f"corpora/msrpc/msr_paraphrase_{part}.txt" for part in ("train", "test"))
    *results, lean = paraloom.benchmark(train, test=test, systems=[*published, "lean"]).results
    assert [(100 * row.accuracy, 100 * row.f1) for row in results] == [
        pytest.approx(figures, abs=1.5) for figures in published.values()
    ]
    assert lean.accuracy >= 0.785 and lean.f1 >= 0.848 and lean.p_value < 0.01


def test_fewer_stories_than_folds_make_a_fold_each(tmp_path):
    rows = [pair | {"label": n % 2, "story": f"set {n // 10}"} for n, pair in enumerate(numbered_pairs(40))]
    file = write_jsonl(tmp_path / "sets.jsonl", rows)
    result = paraloom.benchmark(file, systems=["always-yes"], export_folds=tmp_path / "folds.jsonl")
    folds = [row["fold"] for row in read_jsonl(tmp_path / "folds.jsonl")]
    assert result.folds == 4 and any("each group is a fold" in note for note in result.notes)
    assert len({(row["story"], fold) for row, fold in zip(rows, folds, strict=True)}) == 4
