"""Agreement figures against published values and other implementations."""

import json
import random

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

import paraloom
from helpers import add_ratings, run, run_in
from paraloom_agreement.measure import measure_agreement


def measured(rows, seed=0):
    return measure_agreement([{f"r{n}": s for n, s in enumerate(row) if s is not None} for row in rows], 3, seed)


@settings(max_examples=20)
@given(st.lists(st.tuples(*[st.integers(0, 5)] * 3), min_size=2, max_size=30))
def test_kappas_equal_those_of_statsmodels_and_scikit_learn(rows):
    scores = np.array(rows)
    assume(len(np.unique(scores[:, :2] >= 3)) == 2)
    result = measured(rows)
    assert result.graded["fleiss"].value == pytest.approx(fleiss_kappa(aggregate_raters(scores)[0]))
    assert result.binary["fleiss"].value == pytest.approx(fleiss_kappa(aggregate_raters(scores >= 3)[0]))
    first, second, two = scores[:, 0], scores[:, 1], result.cohen[0]
    for value, weights in ((two.kappa, None), (two.linear, "linear"), (two.quadratic, "quadratic")):
        assert value == pytest.approx(cohen_kappa_score(first, second, labels=range(6), weights=weights))
    assert two.binary == pytest.approx(cohen_kappa_score(first >= 3, second >= 3))


def test_the_vote_counts_of_tupc_give_its_kappa():
    rows = [
        [5] * yes + [0] * (4 - yes)
        for yes, pairs in {4: 376, 3: 187, 2: 154, 1: 151, 0: 134}.items()
        for _ in range(pairs)
    ]
    assert measured(rows).binary["fleiss"].value == pytest.approx(0.4186, abs=5e-5)


def test_reference_values_with_gaps(shared):
    graded = paraloom.agreement(shared / "ratings/cac.raw4raters.csv").graded
    expected = {"fleiss": 0.76117, "alpha_nominal": 0.743421, "alpha_ordinal": 0.815388, "alpha_interval": 0.849107}
    assert {name: estimate.value for name, estimate in graded.items()} == pytest.approx(expected, abs=1e-5)


def test_reference_values_of_the_serbian_ratings(shared):
    result = json.loads(run("agreement", shared / "ratings/STS.news.sr.txt", "--json").stdout)
    graded, two = result["graded"], result["cohen"][0]
    values = [graded[name]["value"] for name in ("fleiss", "alpha_ordinal", "alpha_interval")]
    assert values == pytest.approx([0.527470, 0.856793, 0.867537], abs=1e-6)
    assert [two["kappa"], two["linear"], two["quadratic"]] == pytest.approx([0.599229, 0.766956, 0.886184], abs=1e-6)
    assert result["binary"]["fleiss"]["value"] == pytest.approx(0.781, abs=5e-4)


def test_intervals_follow_the_seed_and_not_the_order():
    chance = random.Random(1)
    rows = [[min(5, base + chance.randint(0, 1)) for _ in range(3)] for base in chance.choices(range(6), k=60)]
    fleiss = measured(rows).graded["fleiss"]
    assert fleiss.low < fleiss.value < fleiss.high
    assert fleiss == measured(rows[::-1]).graded["fleiss"] != measured(rows, seed=1).graded["fleiss"]


def test_cohen_uses_only_pairs_that_both_rated():
    cohen = measured([[1, 1, None], [4, 4, None], [None, 0, 5]]).cohen
    assert [(two.a, two.b, two.pairs, two.kappa) for two in cohen] == [("r0", "r1", 2, 1), ("r1", "r2", 1, 0)]


def test_one_category_is_undefined_and_says_why(project, tmp_path):
    add_ratings(project, [[4, 4], [4, 4]])
    result = json.loads(run_in(project, "agreement", "--json", "--output", tmp_path / "a.md").stdout)
    assert result["graded"]["fleiss"] == {"value": None, "low": None, "high": None}
    assert result["cohen"][0]["kappa"] is None
    assert "undefined: all scores are the same" in (tmp_path / "a.md").read_text()
