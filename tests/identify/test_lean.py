"""Our own system."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import JaroWinkler
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from paraloom import ParaloomError, system
from paraloom_identify.systems.lean_alignment import _best_matches
from paraloom_identify.systems.lean_learners import Learner, Regression, best_threshold, calibrated_blend
from paraloom_identify.systems.lean_model import DesignMatrix
from paraloom_identify.text.numbered_words import Words
from support.corpora import made_up

sentences = st.text(max_size=30) | st.lists(st.sampled_from("The the Cat cats 7 70 , sat".split())).map(" ".join)


@pytest.fixture(scope="module")
def lean():
    return system("lean").fit(*made_up([0, 1] * 100, noise=4))


@settings(max_examples=25)
@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=8))
def test_the_order_of_the_sentences_makes_no_difference(lean, pairs):
    one_way, other_way = lean.answers(pairs), lean.answers([pair[::-1] for pair in pairs])
    assert np.array_equal(one_way, other_way)
    assert all(0 < probability < 1 and 0 <= score <= 5 for probability, score in zip(*one_way, strict=True))


@settings(max_examples=20)
@given(st.lists(st.lists(st.text("abcр", min_size=1, max_size=9), max_size=12), min_size=2, max_size=2))
def test_no_match_is_lost_by_passing_over_unlike_words(pair):
    expected = [
        max((JaroWinkler.similarity(word, other, score_cutoff=0.85) for other in others), default=0)
        for own, others in (pair, pair[::-1])
        for word in own
    ]
    found = _best_matches(Words.of(pair), np.zeros(len(expected), bool))
    assert found == pytest.approx(expected)


def test_training_depends_on_the_seed_and_not_on_the_order_of_the_sentences(lean):
    pairs, labels = made_up([0, 1] * 100, noise=4)
    turned, other_seed = (
        system("lean").fit([pair[::-1] for pair in pairs], labels),
        system("lean", seed=1).fit(pairs, labels),
    )
    assert np.array_equal(turned.weights_, lean.weights_) and not np.array_equal(other_seed.weights_, lean.weights_)


def test_probabilities_mean_what_they_say(lean, monkeypatch):
    monkeypatch.setattr("paraloom_identify.systems.lean_model.PAIRS_AT_ONCE", 400)
    pairs, labels = made_up([0, 1] * 600, noise=4)
    probabilities, labels = lean.predict_proba(pairs[200:])[:, 1], np.array(labels[200:])
    for part in np.array_split(np.argsort(probabilities), 3):
        assert probabilities[part].mean() == pytest.approx(labels[part].mean(), abs=0.1)
    assert lean.predict(pairs[200:]).tolist() == (probabilities > lean.threshold_).tolist()


@pytest.mark.parametrize("labels", [[0, 1], [0, 1, 1], [0, 0, 1, 1], [1] * 49 + [0], [0] * 48 + [1] * 2])
def test_a_few_pairs_give_a_sound_ranking(labels):
    pairs, _ = made_up([0, 1] * 40)
    probabilities = system("lean").fit(*made_up(labels)).predict_proba(pairs[60:])[:, 1]
    assert probabilities[1::2].min() > probabilities[::2].max()


def test_it_learns_which_words_matter():
    bases = [first for first, _ in made_up([0] * 120)[0]]
    pairs = [(base, f"{base} {'now' if number % 2 else 'not'}") for number, base in enumerate(bases)]
    lean = system("lean").fit(pairs[:100], [0, 1] * 50)
    assert lean.predict(pairs[100:]).tolist() == [0, 1] * 10


def test_graded_labels_give_graded_answers():
    bases = [first.split() for first, _ in made_up([0] * 120)[0]]
    scores = np.arange(120) % 6
    pairs = [(" ".join(base), " ".join(base[: 2 + score])) for base, score in zip(bases, scores, strict=True)]
    lean = system("lean").fit(pairs[:96], scores[:96] >= 3, scores=scores[:96])
    assert lean.predict_score(pairs[96:]) == pytest.approx(scores[96:], abs=0.5)
    with pytest.raises(ParaloomError, match="from 0 to 5"):
        lean.fit(pairs, scores >= 3, scores=2 * scores)


def test_the_solver_finds_the_answer_of_scikit_learn():
    rng = np.random.default_rng(0)
    measures, kernel = rng.normal(size=(2, 300, 4))
    words = sparse.random(300, 20, density=0.2, format="csr", random_state=0)
    labels = (measures[:, 0] + kernel[:, 1] + words @ rng.normal(size=20) + rng.normal(size=300) > 1).astype(float)
    columns, scaled = (
        DesignMatrix(measures, kernel, words[:, :5] / 3, words[:, 5:]),
        np.hstack([0.2 * measures, 2 * kernel, words.toarray()]),
    )
    ours = columns.times(Regression(Learner(0.2, 2, 3, 1), columns, labels).solved(np.arange(200)))
    theirs = LogisticRegression(tol=1e-8).fit(scaled[:200], labels[:200]).decision_function(scaled)
    assert ours == pytest.approx(theirs, abs=0.05)


def test_the_blend_chooses_the_learner_that_knows():
    rng = np.random.default_rng(0)
    outputs = rng.normal(size=(3000, 2))
    shares, bias = calibrated_blend(outputs, (rng.random(3000) < expit(2 * outputs[:, 1] - 1)).astype(int))
    assert [*shares, bias] == pytest.approx([0, 2, -1], abs=0.15)


def test_the_threshold_is_lower_where_paraphrases_are_rare():
    rng = np.random.default_rng(0)
    assert best_threshold(rng.beta(1, 4, 2000)) < 0.4 < best_threshold(rng.beta(2, 1, 2000)) <= 0.5
