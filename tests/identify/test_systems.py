"""The published systems, as scikit-learn estimators. The sentences are model-written."""

import math
import pickle
from collections import Counter
from difflib import SequenceMatcher

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from paraloom import ParaloomError, benchmark, predict, system, train
from paraloom_identify.systems import catalogue
from paraloom_identify.systems.catalogue import ablations
from paraloom_identify.systems.classifiers import BestThreshold, Svm
from paraloom_identify.systems.estimators import Family, Features, pipeline
from paraloom_identify.text import sentence_pairs
from paraloom_identify.text.model_formats import FORMATS
from paraloom_identify.text.sentence_forms import cased_tokens, in_form, longest_runs
from paraloom_identify.text.sentence_pairs import as_pairs
from paraloom_identify.text.unit_keys import unit_stream
from support.corpora import FAMILIES, corpus, made_up

words = st.lists(st.sampled_from(["a", "b", "ab", "ba", "çay", "abab"]), max_size=8)


def features(name, *pairs, trained_on=None, **options):
    return system(name, **options)["features"].fit(trained_on or pairs).transform(pairs)


def test_features_by_hand():
    pair = ("a a b c", "A b b d")
    assert features("svm-rbf-w12", pair).tolist() == [[4, 2, 3, 3, 5, 1, 3, 3]]
    assert features("svm-rbf-w1ulw2n", pair).tolist() == [[4, 3, 3, 1]]
    measures = [features(f"{name}-w1", pair).item() for name in ("dice", "jaccard", "jaccard-gen", "cosine")]
    assert measures == pytest.approx([2 / 3, 1 / 2, 1 / 3, 2 / 3])
    assert [features(f"boolean-{name}", pair).sum() for name in ("and", "or", "xor")] == [2, 4, 2]
    assert features("boolean-or", ("a new", "b word"), trained_on=[pair]).sum() == 2


@settings(max_examples=40)
@given(st.lists(st.tuples(words, words), min_size=1, max_size=4), st.sampled_from(["w1", "w2", "c1", "c2", "c4"]))
def test_overlaps_are_those_of_plain_counting(pairs, unit):
    def grams(tokens):
        items, size = tuple(tokens) if unit[0] == "w" else " ".join(tokens), int(unit[1])
        return Counter(items[start : start + size] for start in range(len(items) - size + 1))

    texts = [tuple(map(" ".join, pair)) for pair in pairs]
    counted = [tuple(map(grams, pair)) for pair in pairs]
    assert features(f"svm-rbf-{unit}", *texts).tolist() == [
        [len(a | b), len(a & b), len(a), len(b)] for a, b in counted
    ]
    generalised = [(a & b).total() / ((a | b).total() or 1) for a, b in counted]
    assert features(f"jaccard-gen-{unit}", *texts)[:, 0] == pytest.approx(generalised)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 1)), min_size=1, max_size=30))
def test_no_threshold_does_better_on_the_training_pairs(rows):
    values, labels = np.array(rows).T
    best = max(np.mean((values >= cut) == labels) for cut in range(11))
    fitted = BestThreshold().fit(values[:, None], labels)
    assert np.mean(fitted.predict(values[:, None]) == labels) == best


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(("name", "scaler"), [("zscore", StandardScaler), ("minmax", MinMaxScaler)])
def test_the_svm_is_that_of_scikit_learn(kernel, name, scaler):
    rows = np.random.default_rng(0).normal(size=(700, 3)) * [1, 10, 100]
    labels = (rows[:, 0] * rows[:, 1] + rows[:, 2] / 20 > 0).astype(int)
    theirs = make_pipeline(scaler(), SVC(kernel=kernel)).fit(rows[:100], labels[:100])
    ours = Svm(kernel, name).fit(rows[:100], labels[:100])
    assert ours.decision_function(rows) == pytest.approx(theirs.decision_function(rows), abs=0.01)


def test_a_large_svm_is_fitted_on_a_sample_with_both_labels():
    svm = Svm(most_pairs=20).fit(np.random.default_rng(0).normal(size=(500, 2)), [1] + [0] * 499)
    assert 2 <= len(svm.support_) <= 21


def test_forms(nltk_data):
    def form(name):
        return " ".join(in_form(as_pairs([("The children were happily running.", "")], "en"), name).lists()[0])

    assert form("raw") == "The children were happily running."
    assert form("stem") == "the children were happili run ."
    assert form("lemma") == "the child be happily run ."
    assert form("pos").startswith("the_DT children_") and form("pos").endswith("running_VBG ._.")
    assert form("pos-all") == "the_DT child_n be_v happily_r run_v ._."
    assert form("pos-major") == "child_n be_v happily_r run_v"
    assert form("stopped") == form("pos").removeprefix("the_DT ") == form("content") + " ._."


def test_turkish_is_stemmed():
    assert features("dice-w1-stem", ("KİTAPLAR evlerde", "kitap ev"), language="tr").item() == 1


def test_paradetect_and_its_baselines_by_hand(nltk_data):
    synonyms, opposed = features(
        "paradetect", ("They bought a car", "They purchased an automobile"), ("The day was hot", "The day was not cold")
    )
    assert synonyms == pytest.approx([3 / 4, 3 / 4, 3 / 4, 3 / 4, 1, 14 / 25, 1, 1, 0])
    assert opposed == pytest.approx([3 / 20**0.5, 3 / 20**0.5, 6 / 9, 6 / 9, 1, 12 / 16, 4 / 5, 0, 1])
    turned = ("The dog chased the cat", "The cat chased the dog")
    assert features("uribe-bag", turned)[0] == pytest.approx([1, 1, 1, 1, 0])
    assert features("uribe-monotonic", turned)[0, :2] == pytest.approx([1 / 3, 1 / 3])


def test_thesaurus_scores_by_hand():
    # cat and dog have equal contexts; fox shares one of its two with them.
    text = ["a cat sleeps", "a dog sleeps", "a fox hunts"] * 5
    total, best = 1 + 0.5 + 1, ((1 + 1) + (1 + 0.5 + 1)) / 2
    scores = [score / divisor for score in (total, best) for divisor in (math.sqrt(6), 6, 4)]
    pair = ("cat yesterday", "dog fox yesterday")
    assert features("thesaurus-sum1", pair, pair[::-1], text=text) == pytest.approx(np.array([scores] * 2))
    nearest = system("thesaurus-sum1", text=text)["features"].set_params(neighbours=1)
    assert nearest.fit_transform([("cat", "dog"), ("cat", "fox")])[:, 0] == pytest.approx([1, 0])


@pytest.mark.parametrize("name", ["w2v", "ng2v-sg-400"])
def test_the_four_cosines_are_those_of_the_formulas(name):
    pair = ("the cat sat on the mat", "a dog sat on a rug")
    step = system(name)["features"].fit([pair])
    units = unit_stream(as_pairs([pair], "und"), step.unit, "token")
    vectors = np.split(step.vectors_[np.searchsorted(step.keys_, units.keys)].astype(float), units.starts[1:2])
    expected = []
    for combine in (np.multiply, np.add, np.subtract, lambda a, b: abs(a - b)):
        first, second = (combine(each[:-1], each[1:]).sum(axis=0) for each in vectors)
        expected.append(first @ second / np.linalg.norm(first) / np.linalg.norm(second))
    assert step.vectors_.shape[1] == (200 if name == "w2v" else 400)
    assert step.transform([pair])[0, :4] == pytest.approx(expected, abs=1e-3)
    assert step.transform([pair])[0, 4:].tolist() == features(f"svm-rbf-{step.unit}", pair)[0].tolist()


def test_a_long_text_is_thinned_evenly(monkeypatch):
    monkeypatch.setattr(sentence_pairs, "TEXT_CHARACTERS", 100)
    text = sentence_pairs.UnlabelledText(f"{number:03}\n\n" for number in range(100))
    assert (text.every, text.lines) == (4, [f"{number:03}" for number in range(0, 100, 4)])


def test_ablation_takes_one_feature_away_at_a_time():
    assert list(ablations("svm-rbf-c2w1n")) == [f"svm-rbf-{mix}" for mix in ("c2nlw1n", "c2ulw1n", "c2unw1n", "c2")]
    assert list(ablations("ng2v-linear-cos3un")) == ["ng2v-linear-cos3n", "ng2v-linear-cos3u"]
    assert len(list(ablations("w2v"))) == 7


@pytest.mark.parametrize("name", FAMILIES)
def test_every_family_is_an_estimator_that_survives_odd_sentences(name, nltk_data):
    pairs, labels = made_up([0, 1] * 8)
    odd = [("", ""), ("", "word"), ("?!", "\0\ud800"), (("long" * 6 + " ") * 399, "ab cd " * 200), ("😀", "😀")]
    fitted = clone(system(name, language="en")).fit(pairs + odd, [*labels, 0, 0, 0, 0, 1])
    margins = fitted.decision_function(odd + pairs)
    assert np.isfinite(margins).all() and fitted.classes_.tolist() == [0, 1]
    unpickled = pickle.loads(pickle.dumps(fitted))
    assert unpickled.predict(np.array(pairs)).tolist() == (margins[5:] > 0).tolist()
    fitted_on_nothing = system(name).fit([("", "")] * 4, [0, 1] * 2)
    assert np.isfinite(fitted_on_nothing.decision_function(pairs)).all()


def test_a_new_system_is_one_class_and_one_entry(tmp_path, monkeypatch):
    class SharedWords(Features):
        def measure(self, pairs):
            return np.array([[pairs.tokenizer.overlap(*pair)] for pair in pairs])

    family = Family(
        pattern="shared",
        build=lambda spec: pipeline(SharedWords(spec.language), BestThreshold()),
        explain=lambda name: "Shared words, cut at a threshold.",
        members=["shared"],
    )
    monkeypatch.setattr(catalogue, "FAMILIES", [family])
    file = corpus(tmp_path, [0, 1] * 10)
    scored = benchmark(file, systems=["all"])
    assert [(result.system, result.accuracy) for result in scored.results] == [("shared", 1)]
    assert scored.explanations == {"shared": "Shared words, cut at a threshold."}
    model = train(file, tmp_path / "model", system="shared").file
    answers = predict(made_up([0, 1])[0], model)
    assert [answer.label for answer in answers] == [0, 1]


def test_systems_work_with_the_tools_of_scikit_learn():
    pairs, labels = made_up([0, 1] * 10)
    grid = {"features__units": ["c1l", "w1"], "classifier__kernel": ["linear"]}
    search = GridSearchCV(system("svm-rbf-c2"), grid, cv=2, error_score="raise").fit(pairs, labels)
    assert (search.best_params_["features__units"], search.best_score_) == ("w1", 1)
    own = make_pipeline(system("svm-rbf-w1")["features"], LogisticRegression())
    for estimator in (own, make_pipeline(system("lean"))):
        scores = cross_val_score(estimator, pairs, labels, cv=2, scoring="roc_auc", error_score="raise")
        assert scores.min() == 1


@pytest.mark.parametrize(
    ("pairs", "labels", "message"),
    [
        (["ab", "cd"], [0, 1], "not two texts"),
        ([("a", None), ("a", "b")], [0, 1], "not two texts"),
        ([("a", "b" * 10_001), ("a", "b")], [0, 1], "10,000 characters"),
        ([("a", "b")] * 2, ["no", "yes"], "one label for each"),
        ([("a", "b")] * 2, [1], "one label for each"),
        ([("a", "b")] * 2, [1, 1], "both kinds"),
    ],
)
@pytest.mark.parametrize("name", ["lean", "svm-rbf-c2"])
def test_what_cannot_be_fitted(name, pairs, labels, message):
    with pytest.raises(ParaloomError, match=message):
        system(name).fit(pairs, labels)


@settings(max_examples=30)
@given(
    st.lists(st.text("aB1 .'\n\r\u0301\u200d\u202fกั中国", max_size=12), min_size=2, max_size=2),
    st.sampled_from(list(FORMATS)),
)
def test_sentences_that_are_cut_together_have_the_tokens_that_each_has_alone(pair, number):
    pairs = as_pairs([pair], "und", FORMATS[number])
    alone = [[token for token in pairs.tokenizer.tokens(text) if not token.isspace()] for text in pair]
    together = cased_tokens(pairs).lists()
    assert [list(map(str.strip, tokens)) for tokens in together] == [list(map(str.strip, tokens)) for tokens in alone]


@settings(max_examples=30)
@given(st.lists(st.lists(st.sampled_from("abc"), max_size=9), min_size=2, max_size=2).map(sorted))
def test_the_longest_shared_run_is_the_one_that_difflib_finds(pair):
    run = SequenceMatcher(None, *pair).find_longest_match()
    found = longest_runs(as_pairs([list(map(" ".join, pair))], "und"))
    assert found.tolist() == [[run.a, run.a + run.size], [run.b, run.b + run.size]]
