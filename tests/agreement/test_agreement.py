"""Agreement figures against published values and other implementations."""

import json
import random
import re
from itertools import permutations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, cohens_kappa, fleiss_kappa

import paraloom
from paraloom.web.wording import for_pages
from paraloom_agreement import coefficients
from paraloom_agreement.measure import measure_agreement
from paraloom_agreement.report import agreement_report, band
from paraloom_core.records import Pair
from paraloom_core.reports.rendering import latex, markdown, web_page
from support.commands import run, run_in
from support.projects import add_pairs, add_ratings, configure, numbered_pairs, write_jsonl
from support.raters import callers

with_gaps = st.lists(st.tuples(*[st.none() | st.integers(0, 5)] * 4), min_size=3, max_size=15)


def measured(rows, seed=0):
    pairs = [Pair(None, "", "", {f"r{n}": s for n, s in enumerate(row) if s is not None}) for row in rows]
    return measure_agreement(pairs, 3, seed)


def without_intervals(rows):
    with patch("paraloom_agreement.estimates.RESAMPLES", 2), patch("paraloom_agreement.cohen._MOST_CELLS_RESAMPLED", 0):
        return measured(rows)


def simulated(pairs, raters, per_pair=None, seed=1):
    rng, rows = random.Random(seed), []
    for _ in range(pairs):
        truth, present = rng.uniform(0, 5), rng.sample(range(raters), per_pair or raters)
        rows.append([min(max(round(rng.gauss(truth, 0.7)), 0), 5) if n in present else None for n in range(raters)])
    return rows


def serbian(shared):
    lines = (shared / "ratings/STS.news.sr.txt").read_text("utf-8-sig").splitlines()
    return [list(map(int, line.split("\t")[1:6])) for line in lines]


@settings(max_examples=20)
@given(st.lists(st.tuples(*[st.integers(0, 5)] * 3), min_size=2, max_size=30))
def test_kappas_equal_those_of_statsmodels_and_scikit_learn(rows):
    scores = np.array(rows)
    assume(len(np.unique(scores[:, :2] >= 3)) == 2)
    result = without_intervals(rows)
    assert result.graded["fleiss"].value == pytest.approx(fleiss_kappa(aggregate_raters(scores)[0]))
    assert result.binary["fleiss"].value == pytest.approx(fleiss_kappa(aggregate_raters(scores >= 3)[0]))
    first, second, two = scores[:, 0], scores[:, 1], result.cohen[0]
    for value, weights in ((two.kappa, None), (two.linear, "linear"), (two.quadratic, "quadratic")):
        assert value == pytest.approx(cohen_kappa_score(first, second, labels=range(6), weights=weights))
    own = coefficients.fleiss(aggregate_raters(scores)[0], np.ones((len(rows), 1)))
    assert own.item() == pytest.approx(result.graded["fleiss"].value, abs=1e-9)
    assert two.binary == pytest.approx(cohen_kappa_score(first >= 3, second >= 3))
    table = np.zeros((6, 6))
    np.add.at(table, (first, second), 1)
    for value, weights in ((two.kappa, None), (two.linear, "linear"), (two.quadratic, "quadratic")):
        assert value == pytest.approx(cohens_kappa(table, wt=weights, return_results=False), abs=1e-9)


@settings(max_examples=25)
@given(with_gaps)
def test_alphas_equal_their_definition(rows):
    units = [unit for row in rows if len(unit := [score for score in row if score is not None]) > 1]
    values = [score for unit in units for score in unit]
    assume(len(set(values)) > 1)
    rank = {v: sum(other < v for other in values) + values.count(v) / 2 for v in values}
    distances = {
        "alpha_nominal": lambda a, b: a != b,
        "alpha_ordinal": lambda a, b: (rank[a] - rank[b]) ** 2,
        "alpha_interval": lambda a, b: (a - b) ** 2,
    }
    graded = without_intervals(rows).graded
    for name, distance in distances.items():
        within = sum(distance(*two) / (len(unit) - 1) for unit in units for two in permutations(unit, 2))
        overall = sum(distance(*two) for two in permutations(values, 2)) / (len(values) - 1)
        assert graded[name].value == pytest.approx(1 - within / overall, abs=1e-9)


@settings(max_examples=25)
@given(with_gaps)
def test_each_rater_is_measured_as_if_alone_or_left_out(rows):
    scores = np.array(rows, np.float64)
    assume((np.isfinite(scores[:, 1:]).sum(axis=1) > 1).any() and np.isfinite(scores[:, 0]).any())
    first, without = without_intervals(rows).by_rater[0], without_intervals([row[1:] for row in rows])
    expected = [without.graded["fleiss"], without.graded["alpha_ordinal"], without.binary["fleiss"]]
    assert list(first.without.values()) == pytest.approx([each.value for each in expected], abs=1e-9)
    met = scores[np.isfinite(scores[:, 0]) & np.isfinite(scores[:, 1:]).any(axis=1)]
    own, rest = met[:, 0], np.nanmean(met[:, 1:], axis=1)
    if len(met) and own.std() > 1e-6 and rest.std() > 1e-6:
        found = [first.bias.value, first.spread.value, first.against_rest.value]
        assert found == pytest.approx([(own - rest).mean(), own.std(), np.corrcoef(own, rest)[0, 1]], abs=1e-6)


def test_the_icc_is_that_of_a_two_way_anova_and_survives_gaps():
    scores = np.array(simulated(600, 6), np.float64)
    (items, raters), centred = scores.shape, scores - scores.mean()
    between_items, between_raters = raters * scores.mean(axis=1).var(ddof=1), items * scores.mean(axis=0).var(ddof=1)
    residuals = centred - centred.mean(axis=0) - centred.mean(axis=1, keepdims=True)
    error = (residuals**2).sum() / (items - 1) / (raters - 1)
    icc = (between_items - error) / (between_items + (raters - 1) * error + raters * (between_raters - error) / items)
    assert without_intervals(scores.astype(int).tolist()).graded["icc"].value == pytest.approx(icc)
    assert without_intervals(simulated(600, 6, per_pair=3)).graded["icc"].value == pytest.approx(icc, abs=0.03)


def test_with_many_raters_cohens_intervals_are_those_of_statsmodels():
    rows = simulated(40, 26)
    two, table = measured(rows).cohen[0], np.zeros((6, 6))
    np.add.at(table, tuple(np.array(rows)[:, :2].T), 1)
    reference = cohens_kappa(table)
    assert two.intervals["kappa"] == pytest.approx([reference.kappa_low, reference.kappa_upp], abs=1e-5)
    weighted = [
        cohen_kappa_score(*np.array(rows)[:, :2].T, labels=range(6), weights=w) for w in ("linear", "quadratic")
    ]
    assert [two.kappa, two.linear, two.quadratic] == pytest.approx([reference.kappa, *weighted])


def test_the_vote_counts_of_tupc_give_its_kappa(tmp_path):
    counts = {4: 376, 3: 187, 2: 154, 1: 151, 0: 134}
    (tmp_path / "votes.csv").write_text(
        "Yes,No,Pairs\n" + "".join(f"{y},{4 - y},{n}\n" for y, n in counts.items()), "utf-8"
    )
    rows = [[5] * yes + [0] * (4 - yes) for yes, pairs in counts.items() for _ in range(pairs)]
    from_counts = paraloom.agreement(tmp_path / "votes.csv")
    for result in (measured(rows), from_counts):
        assert result.binary["fleiss"].value == pytest.approx(0.4186, abs=5e-5)
        assert {row.yes: row.pairs for row in result.votes} == counts
    assert (from_counts.graded, from_counts.cohen) == ({}, [])
    assert "0.4186" in web_page("Votes", agreement_report(from_counts, whole=True))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("diagnoses", {"fleiss": 0.430245}),
        ("cac.raw4raters", {"alpha_nominal": 0.743421, "alpha_ordinal": 0.815388, "alpha_interval": 0.849107}),
        ("cac.raw4raters", {"fleiss": 0.76117, "ac1": 0.77544}),
        ("shrout_fleiss_1979", {"icc": 0.2898, "icc_k": 0.6201}),
        ("cont3x3abstractors", {"kappa": 0.7964094}),
        ("vision", {"kappa": 0.595389, "linear": 0.652380, "quadratic": 0.702334}),
    ],
)
def test_the_classic_examples(shared, name, expected):
    result = json.loads(run("agreement", shared / f"ratings/{name}.csv", "--json").stdout)
    found = result["cohen"][0] | {name: estimate["value"] for name, estimate in result["graded"].items()}
    assert {key: round(found[key], len(str(value)) - 2) for key, value in expected.items()} == expected


def test_reference_values_of_the_serbian_ratings(shared):
    result = json.loads(run("agreement", shared / "ratings/STS.news.sr.txt", "--json").stdout)
    graded, two = result["graded"], result["cohen"][0]
    values = [graded[name]["value"] for name in ("fleiss", "alpha_ordinal", "alpha_interval")]
    assert values == pytest.approx([0.527470, 0.856793, 0.867537], abs=1e-6)
    assert [two["kappa"], two["linear"], two["quadratic"]] == pytest.approx([0.599229, 0.766956, 0.886184], abs=1e-6)
    assert result["binary"]["fleiss"]["value"] == pytest.approx(0.781, abs=5e-4)
    assert graded["against_rest"]["value"] == pytest.approx(0.918, abs=5e-4)


def test_a_random_and_a_constant_rater_are_pointed_out_and_no_real_one(shared):
    rng = random.Random(0)
    rows = [[*row, rng.randint(0, 5), 3] for row in serbian(shared)]
    for some in (rows, rows[:60]):
        *real, clicker, constant = (rater.warning for rater in measured(some).by_rater)
        assert real == [None] * 5 and "at random" in clicker and "same score" in constant


def test_a_rater_who_turns_the_scale_over_is_pointed_out():
    raters = measured([[*row[:3], 5 - row[3]] for row in simulated(80, 4)]).by_rater
    assert [rater.warning for rater in raters] == [None] * 3 + ["seems to use the scale backwards"]


def test_every_interval_holds_its_value_and_follows_the_seed_not_the_order():
    rows = simulated(80, 4, per_pair=3)
    result = measured(rows)
    for estimate in (*result.graded.values(), *result.binary.values(), result.by_rater[0].against_rest):
        assert estimate.low < estimate.value < estimate.high
    assert all(low < getattr(two, kind) <= high for two in result.cohen for kind, (low, high) in two.intervals.items())
    turned, other = measured(rows[::-1]), measured(rows, seed=1)
    assert (result.graded, result.cohen) == (turned.graded, turned.cohen)
    assert result.graded != other.graded and result.cohen != other.cohen


def test_a_missing_rating_is_no_category(tmp_path):
    (tmp_path / "r.csv").write_text("A,B,C\n1,1,\n4,NA,4\n0,0,0\n,-,2\n")
    result = paraloom.agreement(tmp_path / "r.csv")
    assert (result.ratings, result.graded["fleiss"].value, result.graded["raw"].value) == (8, 1, 1)


def test_unused_scores_still_set_the_distances():
    first, second = [0, 1, 5, 5, 0], [1, 0, 5, 5, 1]
    linear = measured(list(zip(first, second, strict=True))).cohen[0].linear
    assert linear == pytest.approx(cohen_kappa_score(first, second, labels=range(6), weights="linear"))
    assert linear != pytest.approx(cohen_kappa_score(first, second, weights="linear"), abs=0.01)


def test_the_report_says_which_figure_to_quote_and_why_the_other_is_low():
    result = measured(simulated(200, 4))
    text = markdown("Agreement", agreement_report(result))
    assert result.graded["alpha_ordinal"].value > 0.75 > 0.4 > result.graded["fleiss"].value
    assert (
        f"quote Krippendorff's ordinal alpha for the graded scores, {result.graded['alpha_ordinal'].value:.2f}" in text
    )
    assert "counts 4 against 5 as fully wrong" in text


def test_bands():
    words = ["poor", "slight", "slight", "fair", "moderate", "substantial", "almost perfect"]
    assert list(map(band, [-0.1, 0, 0.2, 0.21, 0.42, 0.8, 0.81])) == words


def test_panels_are_found_in_a_file_and_measured_apart():
    first, second = simulated(40, 3), simulated(50, 3, seed=2)
    result = measured([*(row + [None] * 3 for row in first), *([None] * 3 + row for row in second)])
    assert [panel.graded["fleiss"] for panel in result.panels] == [
        measured(rows).graded["fleiss"] for rows in (first, second)
    ]
    assert [two.panel for two in result.cohen] == [1, 1, 1, 2, 2, 2]


def test_a_campaign_gives_panels_pace_and_self_agreement(new_project):
    project = new_project(raters=2)
    configure(project, "rating", panels=2, repeat_every=2)
    add_pairs(project, 40)
    for caller in callers(project, *"abcd"):
        caller.rate_all(lambda pair: int(re.search(r"\d+", pair["sentence1"])[0]) % 5)
    result = project.agreement()
    assert [(panel.raters, panel.pairs) for panel in result.panels] == [(["a", "c"], 20), (["b", "d"], 20)]
    assert all(rater.seconds is not None and rater.self_agreement.exact == 1 for rater in result.by_rater)


def test_pairs_given_both_ends_come_first(project):
    add_ratings(project, [[2, 2, 2, 2], [1, 1, 5, 5], [0, 3, 3, 5], [2, 2, 2, 3]])
    result = project.agreement()
    assert (result.opposed, [pair.id for pair in result.divisive]) == (1, ["2", "1", "3"])


def test_a_table_of_counts_with_totals_and_its_columns_in_another_order(tmp_path):
    (tmp_path / "t.csv").write_text("Kind,B,A,Total,\na,5,20,25,\nb,15,10,25,\nTotal,20,30,50,\n")
    assert paraloom.agreement(tmp_path / "t.csv").cohen[0].kappa == pytest.approx(0.4)


@pytest.mark.parametrize(
    "text",
    [
        ",yes,no\nyes,20,5\nno,10,15\n",
        ",1,2\n1,20,5\n2,10,15\n",
        "Score,0,5\n0,20,5\n5,10,15\n",
        "A,B\n" + "yes,no\n" * 5 + "yes,yes\n" * 20 + "no,yes\n" * 10 + "no,no\n" * 15,
        "A,B\n"
        + "paraphrase,other\n" * 5
        + "other,other\n" * 15
        + "other,paraphrase\n" * 10
        + "paraphrase,paraphrase\n" * 20,
        "Sıra,Max,B\n"
        + "".join(f"{n},{two}\n" for n, two in enumerate(["4,4"] * 20 + ["4,1"] * 5 + ["1,4"] * 10 + ["1,1"] * 15, 1)),
        "A,B,Max,Difference\n" + "4,4,4,0\n" * 20 + "4,1,4,3\n" * 5 + "1,4,4,3\n" * 10 + "1,1,1,0\n" * 15,
    ],
    ids=lambda text: text[:18],
)
def test_the_same_fifty_judgements_in_other_shapes(tmp_path, text):
    (tmp_path / "t.csv").write_text(text, "utf-8")
    assert [(two.pairs, two.kappa) for two in paraloom.agreement(tmp_path / "t.csv").cohen] == [
        (50, pytest.approx(0.4))
    ]


def test_ratings_of_only_0_and_1_get_a_warning(project):
    imported = add_ratings(project, [[0, 1], [1, 1], [0, 0]] * 2)
    assert "yes_from = 1" in imported.notes[0]
    assert for_pages(imported.notes[0]).endswith("no and yes, set “Yes from” to 1 in Settings.")
    assert "yes_from = 1" in project.agreement().notes[-1]


def test_a_slip_is_refused_and_another_scale_is_asked_for(tmp_path):
    file = write_jsonl(
        tmp_path / "r.jsonl", [pair | {"A": n + 1, "B": n + 1} for n, pair in enumerate(numbered_pairs(7))]
    )
    assert "line 6: '6'" in run("agreement", file, status=1).stderr
    result = json.loads(run("agreement", file, "--any-scale", "--json").stdout)
    assert (result["scale"], result["binary"], result["graded"]["alpha_interval"]["value"]) == (list("1234567"), {}, 1)


def test_the_page_stands_alone_and_keeps_text_as_text(project, tmp_path, browser):
    name, sentence = "<b>$x_1$ & 李</b>", "<script>document.title = 'run'</script> 100% {sure}"
    rows = [
        pair | {"sentence1": f"{sentence} {pair['id']}", name: row[0], "B": row[1], "C": row[2]}
        for pair, row in zip(numbered_pairs(30), simulated(30, 3), strict=True)
    ]
    project.import_ratings(write_jsonl(tmp_path / "r.jsonl", rows))
    run_in(project, "agreement", "--output", tmp_path / "a.html")
    report = agreement_report(project.agreement(), whole=True)
    assert (tmp_path / "a.html").read_text("utf-8") == web_page("Agreement", report)
    assert r"100\% \{sure\}" in latex("Agreement", report) and r"\$x\_1\$ \& 李" in latex("Agreement", report)
    with browser.new_context(viewport={"width": 360, "height": 640}) as context:
        page, asked = context.new_page(), []
        page.on("request", lambda request: asked.append(request.url))
        page.goto((tmp_path / "a.html").as_uri())
        assert page.title() == "Agreement" and name in page.inner_text("main") and sentence in page.inner_text("main")
        assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") == 4
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert [url for url in asked if not url.startswith("data:")] == [page.url]


def test_cohen_uses_only_pairs_that_both_rated():
    cohen = measured([[1, 1, None], [4, 4, None], [None, 0, 5]]).cohen
    assert [(two.a, two.b, two.pairs, two.kappa) for two in cohen] == [("r0", "r1", 2, 1), ("r1", "r2", 1, 0)]


def test_one_category_is_undefined_and_says_why(project, tmp_path):
    add_ratings(project, [[4, 4], [4, 4]])
    result = json.loads(run_in(project, "agreement", "--json", "--output", tmp_path / "a.md").stdout)
    assert result["graded"]["fleiss"] == {"value": None, "low": None, "high": None}
    assert result["cohen"][0]["kappa"] is None
    assert "undefined: all scores are the same" in (tmp_path / "a.md").read_text("utf-8")


def test_a_file_of_simulated_ratings_says_so(tmp_path):
    file = tmp_path / "ratings.csv"
    file.write_text("id,annotator,score\na,simulated-001,1\na,rater-002,2\nb,simulated-001,4\nb,rater-002,5\n")
    assert "2 of the ratings are simulated" in run("agreement", file).stdout
