"""Agreement on other scales and on further questions, and how the report opens. The ratings are simulated."""

import json
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics import AnnotationTask, jaccard_distance

import paraloom
from paraloom import ParaloomError
from paraloom_agreement import plots
from paraloom_agreement.measure import measure_agreement
from paraloom_agreement.questions import measure_question
from paraloom_agreement.report import agreement_report
from paraloom_core.questions import Question
from paraloom_core.records import Pair
from paraloom_core.reports.parts import Headline
from paraloom_core.reports.rendering import markdown, web_page
from paraloom_core.scale import NAMED_SCALES
from support.commands import run
from support.projects import exported, numbered_pairs, write_jsonl

ROWS = [(0, 0, 1), (2, 2, 2), (1, 2, 1), (0, 1, 0), (2, 1, 2), (1, 1, 1), (0, 0, 2)]


def rated(folder, rows, names="ABC"):
    pairs = zip(numbered_pairs(len(rows)), rows, strict=True)
    return write_jsonl(folder / "r.jsonl", [pair | dict(zip(names, row, strict=False)) for pair, row in pairs])


@pytest.mark.parametrize(("scale", "share"), [("binary", "0%"), ("ternary", "0%"), ("sts", "100%")])
def test_on_a_short_scale_a_rater_agrees_with_themselves_only_exactly(scale, share):
    pairs = [Pair(str(n), "One.", "Two.", {"Ada": n, "Bo": n}) for n in (0, 1)]
    agreement = measure_agreement(pairs, 1, 0, NAMED_SCALES[scale])
    assert f"| {share} of 1 |" in markdown("", agreement_report(agreement))


def test_shifting_or_shrinking_a_scale_changes_no_coefficient(tmp_path):
    results = [
        paraloom.agreement(rated(tmp_path, [list(map(change, row)) for row in ROWS]), **options)
        for change, options in (
            (lambda score: score, {"scale": "0-2", "yes_from": 1}),
            (lambda score: score - 1, {"scale": "ternary", "yes_from": 0}),
            (lambda score: score / 2, {"scale": "0 to 1", "yes_from": 0.5}),
            (lambda score: 10 * score + 10, {"any_scale": True, "yes_from": 15}),
        )
    ]
    figures = [
        [each.graded[name].value for name in ("fleiss", "alpha_ordinal", "alpha_interval", "icc")]
        + [each.binary["fleiss"].value, each.cohen[0].quadratic, each.cohen[0].binary, each.opposed]
        for each in results
    ]
    assert all(each == pytest.approx(figures[0]) for each in figures)
    assert results[1].divisive[0].scores == {"A": -1, "B": -1, "C": 1}
    assert "A score of 0 or more is a yes vote" in markdown("", agreement_report(results[1]))


def test_a_cut_applies_with_any_scale_or_is_refused(tmp_path):
    file = rated(tmp_path, [(1, 2), (7, 6), (3, 2), (5, 5)])
    result = json.loads(run("agreement", file, "--any-scale", "--yes-from", 3, "--json").stdout)
    assert [(each["yes"], each["pairs"]) for each in result["votes"]] == [(2, 2), (1, 1), (0, 1)]
    assert "run from 1 to 7" in run("agreement", file, "--any-scale", "--yes-from", 8, status=1).stderr
    assert "from 1 to 4" in run("agreement", file, "--scale", "four", status=1).stderr
    with pytest.raises(ParaloomError, match="no order"):
        paraloom.agreement(
            rated(tmp_path, [("cat", "cat"), ("cat", "dog"), ("dog", "cat")]), any_scale=True, yes_from=1
        )


def test_a_slider_is_measured_in_hundredths(tmp_path):
    rng = np.random.default_rng(0)
    scores = (rng.random((90, 1)) + rng.normal(0, 0.1, (90, 2))).clip(0, 1).round(4)
    result = paraloom.agreement(rated(tmp_path, scores.tolist()), scale="0-1")
    exact = 1 - np.mean(np.diff(scores) ** 2) / (2 * scores.var(ddof=1))
    assert result.graded["alpha_interval"].value == pytest.approx(exact, abs=0.003)
    assert result.votes[0].pairs == (scores >= 0.6).all(axis=1).sum() and "steps of 0.01" in result.notes[0]


def test_a_project_reads_and_measures_on_its_own_scale(new_project, tmp_path):
    project = new_project(scale="binary")
    with pytest.raises(ParaloomError, match="whole number from 0 to 1"):
        project.import_ratings(rated(tmp_path, ROWS))
    done = project.import_ratings(rated(tmp_path, [("yes", "Yes"), ("no", "Same meaning"), (0, 0)] * 2))
    result = project.agreement()
    assert (done.notes, result.scale, result.binary["raw"].value) == ([], ["0", "1"], pytest.approx(2 / 3))
    assert "ordinal" not in markdown("", agreement_report(result, whole=True)).lower()


@pytest.mark.parametrize("multiple", [False, True])
def test_the_alpha_of_a_question_is_that_of_nltk(multiple):
    rng = random.Random(3)
    answers = [
        {rater: rng.sample("abcd"[: 2 + item % 3], rng.randint(1, 1 + multiple)) for rater in rng.sample("wxyz", 3)}
        for item in range(25)
    ]
    triples = [(who, at, frozenset(chosen)) for at, item in enumerate(answers) for who, chosen in item.items()]
    result = measure_question(Question("q", "Why?", tuple("abcd"), multiple), answers, 0)
    assert result.alpha.value == pytest.approx(AnnotationTask(triples, jaccard_distance).alpha())
    on_first = AnnotationTask([(who, at, "a" in chosen) for who, at, chosen in triples])
    assert result.choices[0].alpha.value == pytest.approx(on_first.alpha())


def test_imported_answers_follow_their_sentences_and_get_a_figure(project, tmp_path):
    with (project.folder / "paraloom.toml").open("a", encoding="utf-8") as settings:
        settings.write("\n[questions.says_more]\n")
    rows = []
    for pair, (first, second) in zip(numbered_pairs(2), [("sentence1", "Sentence2"), ("both", "both")], strict=True):
        turned = pair | {"sentence1": pair["sentence2"], "sentence2": pair["sentence1"]}
        rows += [turned | {"annotator": "Bo", "score": 4, "question_says_more": second}]
        rows += [pair | {"annotator": "Ada", "score": 3, "question_says_more": first}]
    file = write_jsonl(tmp_path / "r.jsonl", rows)
    with paraloom.Project(project.folder) as asking:
        asking.import_pairs(write_jsonl(tmp_path / "p.jsonl", numbered_pairs(1)))
        imports = [asking.import_ratings(file) for _ in range(2)]
        assert [each.ratings_known for each in imports] == [0, 4]
        assert [row["question_says_more"] for row in exported(asking, "ratings")] == ["sentence1"] * 2 + ["both"] * 2
        for result in (asking.agreement(), paraloom.agreement(file)):
            assert [(each.name, each.pairs, each.alpha.value) for each in result.questions] == [("says_more", 2, 1)]
        changed = write_jsonl(tmp_path / "again.jsonl", [rows[1] | {"question_says_more": "neither"}])
        with pytest.raises(ParaloomError, match=r"another answer to says_more.*--replace"):
            asking.import_ratings(changed)
        replacing = asking.import_ratings(changed, replace=True)
        assert replacing.ratings_replaced == 1
        assert asking.agreement().questions[0].raw.value == 0.5


@pytest.fixture(scope="module")
def with_a_weak_rater():
    rng = random.Random(0)
    names = [f"student.of.linguistics.{number}@university.example" for number in (11, 12, 13)]
    pairs = [Pair(f"p{n}", "One.", "Two.", dict.fromkeys(names, n % 6)) for n in range(30)]
    for pair in pairs:
        pair.scores[names[1]] = rng.choice([5 - pair.scores[names[0]], 2])
    return measure_agreement(pairs, 3, 0), names


def test_the_report_opens_with_what_to_quote_and_names_the_weakest(with_a_weak_rater):
    result, names = with_a_weak_rater
    report = agreement_report(result)
    assert isinstance(report[0], Headline) and "not reliable" in report[1]
    assert [row[1] for row in report[0].rows[:2]] == [
        f"{each.value:.2f}" for each in (result.graded["alpha_ordinal"], result.binary["fleiss"])
    ]
    text = markdown("", report)
    assert f"The weakest rater is {names[1]}" in text and "ordinal alpha would be 1.00" in text
    assert f"Gave 0: {names[0]}, {names[2]}. Gave 5: {names[1]}." in text


def test_negative_kappas_are_red(with_a_weak_rater):
    from matplotlib.figure import Figure

    axes = Figure().subplots()
    plots.kappa_map(with_a_weak_rater[0], "quadratic", "Kappa").draw(axes)
    mesh = axes.collections[0]
    (red, _, blue, _), at_zero = mesh.to_rgba(mesh.get_array().min()), mesh.to_rgba(0)
    assert red > blue + 0.2 and min(at_zero) > 0.9


@given(st.lists(st.text("ab", max_size=3).map(lambda end: "x" * 14 + end + "y" * 9 + end[::-1]), unique=True))
def test_long_names_stay_distinct(names):
    short = plots.short_names([*names, *(name + "z" for name in names)])
    assert len(set(short)) == len(short) and all(len(name) < 24 for name in short)


def test_on_a_phone_the_figures_come_first_and_the_first_column_stays(with_a_weak_rater, browser):
    parts = [part for part in agreement_report(with_a_weak_rater[0], whole=True) if not hasattr(part, "draw")]
    with browser.new_context(viewport={"width": 360, "height": 640}) as context:
        page = context.new_page()
        page.set_content(web_page("Agreement", parts))
        figures = page.locator(".headline").bounding_box()
        assert figures["y"] + figures["height"] < 640
        table = page.locator(".table", has_text="Quadratic")
        before = table.locator("td").first.bounding_box()
        assert table.evaluate("table => { table.scrollLeft = 999; return table.scrollLeft }") > 50
        assert table.locator("td").first.bounding_box() == before and before["width"] < 180
