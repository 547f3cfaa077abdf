"""A project on another scale than 0 to 5."""

import random
from dataclasses import replace

import pytest
from openpyxl import load_workbook

from paraloom import ParaloomError, Project
from paraloom_annotate.raters.wording import read_translations, score_label
from paraloom_core.guidelines import shipped_guidelines
from paraloom_core.policy import RatingPolicy
from paraloom_core.risk import closing_scores, held_out_cost
from paraloom_core.scale import NAMED_SCALES, parse_scale
from support.commands import run
from support.projects import add_gold, add_pairs, add_ratings, configure, exported, on_both_stores
from support.raters import callers, owner_of


def policy_on(text, **values):
    scale = parse_scale(text)
    return RatingPolicy(scale=scale, yes_from=scale.usual_yes_from, **values)


def change_scale(project, text):
    configure(project, "rating", scale=text)
    configure(project, "export", yes_from=parse_scale(text).usual_yes_from)


@pytest.mark.parametrize(
    ("text", "ends", "cut"),
    [
        ("sts", (0, 5), 3),
        (" Binary", (0, 1), 1),
        ("ternary", (-1, 1), 1),
        ("four", (1, 4), 3),
        ("0-1", (0, 1), 0.6),
        ("0.0 to 100.0", (0, 100), 60),
        ("-3--1", (-3, -1), -1.8),
        ("−2..+2", (-2, 2), 0.4),
    ],
)
def test_a_scale_is_a_name_or_a_range(text, ends, cut):
    scale = parse_scale(text)
    assert ((scale.lowest, scale.highest), scale.cut(None)) == (ends, cut)
    with pytest.raises(ParaloomError, match="yes_from"):
        scale.cut(scale.lowest)


@pytest.mark.parametrize(
    ("text", "message"),
    [("5", "not a scale"), ("5-1", "not a scale"), ("0.5-1", "whole"), ("0-11", "12 points"), ("100-101", "99")],
)
def test_init_refuses_a_scale_and_leaves_nothing(tmp_path, text, message):
    result = run("init", tmp_path / "p", "--language", "en", "--scale", text, status=1)
    assert message in result.stderr
    assert not (tmp_path / "p").exists()


@pytest.mark.parametrize(
    ("section", "values", "message"),
    [
        ("rating", {"scale": "binary"}, "yes_from = 1"),
        ("rating", {"scale_labels": ["No", "Yes"]}, "needs 6"),
        ("rating", {"tolerance": 5}, "any answer"),
        ("export", {"yes_from": 0}, "above 0"),
    ],
)
def test_settings_that_do_not_fit_the_scale_are_named(project, section, values, message):
    configure(project, section, **values)
    with pytest.raises(ParaloomError, match=f"paraloom.toml, line .*{message}"):
        project.status()


@pytest.mark.parametrize("name", NAMED_SCALES)
def test_each_named_scale_has_labels_and_guidelines_in_each_language(name, tmp_path):
    scale, translations = NAMED_SCALES[name], read_translations(tmp_path)
    assert tuple(score_label(scale, score, translations["en"]) for score in scale.scores) == scale.labels
    for tag, words in translations.items():
        assert len({score_label(scale, score, words) for score in scale.scores}) == len(scale.scores)
        rows = [line for line in shipped_guidelines(tag, scale).splitlines() if line.startswith("| **")]
        assert [int(row.split("**")[1].removeprefix("&lrm;")) for row in rows] == list(reversed(scale.scores))


@pytest.mark.parametrize("text", ["sts", "binary", "ternary", "four", *(f"1-{top}" for top in range(2, 12))])
def test_giving_the_same_score_each_time_never_passes_practice(text):
    policy = policy_on(text)
    scores = policy.scale.scores
    for given in scores:
        assert given in policy.right_scores(given)
        assert sum(given in policy.right_scores(expected) for expected in scores) / len(scores) < 0.7


@on_both_stores
def test_practice_and_checks_on_a_ternary_scale_must_be_exact(new_project):
    project = new_project(scale="ternary")
    add_pairs(project, 1)
    add_gold(project, "practice", [-1])
    (ada,) = callers(project, "Ada")
    ada.client.post("/start")
    for score, verdict in (("0", "Not quite"), ("-1", "That is right")):
        name = ada.client.get("/").text.split('name="name" value="')[1].split('"')[0]
        reply = ada.client.post("/practice", data={"name": name, "score": "2"})
        assert reply.status_code == 400
        ada.client.post("/practice", data={"name": name, "score": score})
        page = ada.client.get(f"/?answered={name}").text
        assert verdict in page and "The organiser gave -1: Different meaning." in page
    practice = project.raters()[0].practice
    assert (practice.right, practice.asked, ada.next()) == (1, 2, "0")


@on_both_stores
def test_zero_and_negative_scores_are_scores(new_project):
    project = new_project(scale="-2 to 2", raters=3)
    configure(project, "export", yes_from=0)
    add_pairs(project, 2)
    ada, bo, cem = callers(project, "Ada", "Bo", "Cem")
    reply = ada.put("0", 3)
    assert "from -2 to 2" in reply.json["error"]
    for rater, scores in ((ada, (0, -2)), (bo, (0, 2)), (cem, (0, -1))):
        rater.rate_all(lambda pair, scores=scores: scores[int(pair["id"])])
    assert [row["score"] for row in exported(project, "ratings")] == [0, 0, 0, -2, 2, -1]
    assert [answer["score"] for answer in ada.client.get("/api/history").json["answers"]] == [-2, 0]
    assert "-2 against 2" in owner_of(project).get("/owner/adjudicate").text


def test_only_a_tie_is_a_dispute_on_a_binary_scale(new_project):
    project = new_project(scale="binary")
    add_ratings(project, [[0, 1, 1, 1], [0, 0, 1, 1]])
    page = owner_of(project).get("/owner/adjudicate").text
    assert "First of pair 1." in page and "First of pair 0." not in page and "against" not in page


@pytest.mark.parametrize("text", ["binary", "ternary", "0-10"])
def test_stopping_by_risk_keeps_near_its_risk_on_simulated_ratings(text):
    policy, rng = policy_on(text, raters=5, stop_early=True, risk=0.02), random.Random(1)
    scale = policy.scale

    def rated():
        truth = rng.betavariate(0.4, 0.4)
        return tuple(sorted(round(scale.at(min(max(rng.gauss(truth, 0.15), 0), 1))) for _ in range(5)))

    sample = [rated() for _ in range(300)]
    fitted = replace(policy, closing_scores=closing_scores(sample, policy))
    assert fitted.closes((scale.lowest,) * 2) and not policy.closes((scale.lowest,) * 2)
    assert not fitted.closes((policy.yes_from - 1, policy.yes_from))
    if len(scale.scores) < 6:  # ten fits are slow on a long one
        assert held_out_cost(sample, policy).labels_changed < 2 * policy.risk


def test_a_workbook_takes_only_the_scale_and_holds_it_in_place(new_project, tmp_path):
    project = new_project(scale="ternary")
    add_pairs(project, 2)
    project.export_workbook("Ada", tmp_path / "ada.xlsx")
    book = load_workbook(tmp_path / "ada.xlsx")
    (allowed,) = book["Pairs"].data_validations.dataValidation
    assert (allowed.formula1, allowed.formula2) == ("-1", "1")
    change_scale(project, "binary")
    with pytest.raises(ParaloomError, match="'Ada' has a workbook"):
        project.status()
    change_scale(project, "ternary")
    book["Pairs"]["E2"], book["Pairs"]["E3"] = -1, 0
    book.save(tmp_path / "ada.xlsx")
    project.import_ratings(tmp_path / "ada.xlsx")
    assert [row["score"] for row in exported(project, "ratings")] == [-1, 0]


def test_the_scale_changes_until_someone_rates_and_shipped_guidelines_follow(new_project):
    project = new_project("tr")
    add_pairs(project, 2)
    (ada,) = callers(project, "Ada")
    old_page = ada.client.get("/api/next?page=active").json["scheme"]
    change_scale(project, "four")
    late = ada.client.put("/api/ratings/0?page=active", json={"score": 4, "scheme": old_page})
    assert (late.status_code, late.json["queue"][0], project.status().ratings) == (409, "0", 0)
    assert [(row["score"], row["source"]) for row in exported(project, "history")] == [(4, "another scale")]
    guidelines = project.folder / "guidelines.md"
    assert guidelines.read_text("utf-8") == shipped_guidelines("tr", NAMED_SCALES["four"])

    guidelines.write_text("Mine.", "utf-8")
    change_scale(project, "1 to 3")
    configure(project, "rating", scale_labels=["No", "Partly", "Yes"])
    reply = ada.put("0", 3)
    assert reply.status_code == 200
    assert guidelines.read_text("utf-8") == "Mine."
    configure(project, "rating", scale_labels=["No", "In part", "Yes"])
    assert ada.client.get("/api/scheme").json["labels"][1] == "In part"

    configure(project, "rating", scale_labels=["Yes", "In part", "No"])
    with pytest.raises(ParaloomError, match="scale_labels in their order"):
        project.status()
    configure(project, "rating", scale_labels=[])
    change_scale(project, "sts")
    with pytest.raises(ParaloomError, match=r'pairs have been rated.*put back scale = "1 to 3".*new project'):
        Project(project.folder).status()
    reply = ada.put("1", 5)
    assert reply.status_code == 400
    reply = ada.put("1", 2)
    assert reply.status_code == 200


def test_a_cut_that_is_left_over_from_another_scale_is_pointed_out(project):
    configure(project, "rating", scale="0-10")
    assert "yes_from = 6" in project.status().notes[0]


def test_gold_items_hold_the_scale_in_place(project):
    add_gold(project, "checks", [1])
    change_scale(project, "binary")
    with pytest.raises(ParaloomError, match="practice or check pairs"):
        project.status()
