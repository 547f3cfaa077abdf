"""Closing a pair as soon as its binary label is settled."""

import random
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraloom import Project
from paraloom_core.policy import RatingPolicy
from support.commands import run
from support.projects import add_pairs, add_ratings, configure, exported, on_both_stores, read_jsonl, write_jsonl
from support.raters import callers

OF_FIVE = {"raters": 5, "stop_early": True}


def let_the_first_pair_stop(project):
    """With the default seed, the very first is one of the tenth that is rated in full."""
    file = project.folder / "paraloom.toml"
    file.write_text(file.read_text("utf-8").replace("seed = 0", "seed = 1"), "utf-8")


def corpus(project):
    project.export_corpus(project.folder / "r")
    return read_jsonl(project.folder / "r/corpus.jsonl")


@given(st.integers(1, 7), st.sampled_from([0.5, 0.6, 0.67, 0.75, 1]), st.lists(st.booleans(), min_size=7, max_size=7))
def test_a_pair_closes_exactly_when_no_further_vote_could_change_its_label(raters, majority, votes):
    policy, slots = RatingPolicy(raters, majority=majority, stop_early=True), 0
    pair = next(pair for pair in range(10) if not policy.in_sample(pair))
    for given_ in range(raters + 1):
        yes, no, to_come = sum(votes[:given_]), given_ - sum(votes[:given_]), raters - given_
        outcomes = product((0, 1), repeat=to_come)
        labels = {policy.label_of_votes(yes + sum(rest), no + to_come - sum(rest)) for rest in outcomes}
        needed = policy.ratings_needed(pair, [5] * yes + [0] * no)
        assert given_ + needed >= slots  # a slot that may be leased is never taken away
        slots = given_ + needed
        assert (needed == 0) == (len(labels) == 1)
        if needed == 0:
            assert labels == {policy.label_of_votes(yes, no)}
            break


@on_both_stores
def test_raters_who_work_at_once_give_no_rating_that_is_not_needed(new_project):
    project, rng = new_project(**OF_FIVE), random.Random(0)
    add_pairs(project, 39)
    scores = [[rng.choice([1, 4] if n % 3 == 0 else [4]) for _ in range(5)] for n in range(39)]
    raters = callers(project, *"abcde")
    while any(shown := [rater.client.get("/api/next?ahead=4").json["pair"] for rater in raters]):
        for number, (rater, pair) in enumerate(zip(raters, shown, strict=True)):
            if pair:
                reply = rater.put(pair["id"], scores[int(pair["id"])][number])
                assert reply.status_code == 200
    rows = corpus(project)
    assert [row["label"] for row in rows] == [int(each.count(4) > 2) for each in scores]
    assert all(row["ratings"] == 5 if row["in_sample"] else max(row["votes_yes"], row["votes_no"]) == 3 for row in rows)
    sampled = sum(row["in_sample"] for row in rows)
    agreement, card = project.agreement(), (project.folder / "r/README.md").read_text("utf-8")
    assert sampled in (3, 4) and (agreement.pairs, agreement.ratings) == (sampled, 5 * sampled)
    assert "seeded tenth" in agreement.notes[0] and "rest on fewer ratings" in card and f"of {sampled} pairs" in card


def test_a_late_rating_is_kept_and_a_change_of_mind_opens_the_pair_again(new_project):
    project = new_project(**OF_FIVE)
    let_the_first_pair_stop(project)
    add_pairs(project, 1)
    a, b, c, late, last = callers(project, *"abcde")
    statuses = [rater.put("0", 4).status_code for rater in (a, b, c)]
    assert statuses == [200] * 3
    assert last.next() is None
    reply = late.put("0", 0)
    assert reply.status_code == 409
    reply = c.put("0", 1)
    assert reply.status_code == 200
    assert project.status().ratings == 4
    rated = last.rate_all(5)
    assert rated == ["0"]
    assert [(row["votes_yes"], row["votes_no"]) for row in corpus(project)] == [(3, 2)]


@pytest.mark.parametrize("undoing", ["undo", "exclude"])
def test_a_rating_that_goes_opens_the_pair_again(new_project, undoing):
    project = new_project(**OF_FIVE)
    let_the_first_pair_stop(project)
    add_pairs(project, 1)
    raters = callers(project, *"abc")
    for rater in raters:
        rater.rate_all(4)
    assert project.status().finished_pairs == 1
    if undoing == "undo":
        raters[0].client.delete("/api/ratings/0")
    else:
        project.change_raters("a", excluded=True)
    assert (project.status().finished_pairs, project.status().ratings_needed) == (0, 1)


def test_it_is_a_setting_that_can_change_midway(tmp_path):
    run("init", tmp_path, "--language", "en", "--stop-early")
    with Project(tmp_path) as project:
        let_the_first_pair_stop(project)
        add_ratings(project, [[4, 4, 4], [4, 4, 1]])
        finished = [project.status().finished_pairs]
        for section, change in (
            ("rating", {"stop_early": False}),
            ("rating", {"stop_early": True}),
            ("export", {"yes_from": 5}),
        ):
            configure(project, section, **change)
            finished.append(project.status().finished_pairs)
    assert finished == [1, 0, 1, 2]


@pytest.mark.parametrize("change", [{"raters": 3}, {"stop_early": True}])
def test_excluding_and_including_loses_no_rating_that_an_earlier_setting_asked_for(new_project, change):
    project = new_project(raters=5)
    add_pairs(project, 3)
    for rater, score in zip(callers(project, *"abcde"), (5, 5, 5, 0, 0), strict=True):
        rater.rate_all(score)
    before = exported(project, "ratings")
    configure(project, "rating", **change)
    for name, excluded in product("ae", (True, False)):
        project.change_raters(name, excluded=excluded)
        assert project.status().ratings == (12 if excluded else 15)
    after = exported(project, "ratings")
    assert [{column: row[column] for column in before[0]} for row in after] == before  # stopping early adds in_sample


@pytest.mark.parametrize("opening", ["import", "setting"])
def test_a_surplus_rating_moves_up_without_the_app_being_started_again(new_project, tmp_path, opening):
    project = new_project(raters=3, stop_early=True)
    let_the_first_pair_stop(project)
    add_pairs(project, 1)
    statuses = [rater.put("0", 5).status_code for rater in callers(project, *"abc")]
    assert statuses == [200, 200, 409]
    if opening == "import":
        project.import_ratings(write_jsonl(tmp_path / "r.jsonl", [{"id": "0", "b": 0}]), replace=True)
    else:
        configure(project, "rating", stop_early=False)
    assert (project.status().ratings, project.status().finished_pairs) == (3, 1)


def test_raters_are_judged_on_all_their_work_and_agreement_waits_for_stopped_pairs(new_project):
    project = new_project(raters=4, stop_early=True)
    add_pairs(project, 60)
    for number, rater in enumerate(callers(project, *"abcd")):
        rater.rate_all(lambda pair, number=number: int(pair["id"]) % 6 if number else 3)
    assert "same score" in project.agreement().by_rater[0].warning
    configure(project, "rating", stop_early=False)
    assert project.agreement().pairs == 6 and "catch up" in project.export_corpus(project.folder / "r").notes[0]
    callers(project, "d")[0].rate_all()
    assert project.agreement().pairs == 60
