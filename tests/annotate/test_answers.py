"""Answers that come late, twice and out of order."""

import time
from itertools import permutations

import pytest

from paraloom_annotate.assignment.standing import revision_at
from paraloom_annotate.web import api
from support.projects import add_gold, add_pairs, add_ratings, configure, exported, on_both_stores
from support.raters import callers

pytestmark = on_both_stores


def ago(seconds):
    return revision_at(time.time() - seconds)


def standing(rater):
    answers = rater.client.get("/api/history").json["answers"]
    return {each["pair"]["id"]: (each["score"], each["reason"], each["comment"]) for each in answers}


def page_of(rater, mode="active"):
    return rater.client.get(f"/api/next?page={mode}").json


def test_answers_add_up_to_the_same_in_every_order(project):
    first, second, third = ago(30), ago(20), ago(10)
    requests = [
        ("PUT", "ratings", first, {"score": 4}),
        ("PUT", "flags", second, {"reason": "other", "comment": "Odd."}),
        ("PUT", "ratings", third, {"score": 2}),
        ("DELETE", "answers", third, None),
    ]
    add_pairs(project, 24)
    (ada,) = callers(project, "Ada")
    for pair, order in enumerate(permutations(requests)):
        for method, route, version, body in (*order, order[0]):
            ada.client.open(f"/api/{route}/{pair}?version={version}", method=method, json=body)
    assert list(standing(ada).values()) == [(4, "other", "Odd.")] * 24
    assert [row["score"] for row in exported(project, "ratings")] == [4] * 24


def test_an_earlier_answer_loses_and_is_logged_once(project):
    add_pairs(project, 1)
    (ada,) = callers(project, "Ada")
    ada.put("0", 4)
    stale = f"0?version={ago(60)}"
    for _ in range(2):
        answer = ada.put(stale, 1)
        assert (answer.status_code, answer.json["receipt"]["after"]["score"]) == (409, 4)
    assert [(row["score"], row["source"]) for row in exported(project, "history")] == [(4, "app"), (1, "superseded")]
    statuses = [ada.put(f"0?version={version}", 1).status_code for version in (ago(-60), "x", "9" * 19)]
    assert statuses == [422, 400, 400]
    assert standing(ada) == {"0": (4, None, "")}


def test_an_imported_score_beats_an_earlier_answer_and_comes_back_on_undo(project):
    add_ratings(project, [[5]])
    (rater,) = callers(project, "r0")
    reply = rater.put(f"0?version={ago(60)}", 1)
    assert reply.status_code == 409
    version = ago(0)
    reply = rater.put(f"0?version={version}", 2)
    assert reply.status_code == 200
    rater.client.delete(f"/api/answers/0?version={version}")
    assert [row["score"] for row in exported(project, "ratings")] == [5]


def test_flags_from_raters_who_have_not_passed_practice_hold_no_pair_back(project):
    add_ratings(project, [[5, 5, 5, 5]])
    add_gold(project, "practice", [5])
    for rater in callers(project, "Ada", "Bo"):
        rater.client.put("/api/flags/0", json={"reason": "broken"})
    project.export_corpus(project.folder / "release")
    assert "First of pair 0." in (project.folder / "release/corpus.jsonl").read_text("utf-8")
    assert len(exported(project, "flags")) == 2


def test_a_page_leases_its_share_and_gives_back_only_when_in_touch(new_project):
    project = new_project(raters=1)
    add_pairs(project, 24)
    (ada,) = callers(project, "Ada")
    assert len(page_of(ada)["queue"]) == 19
    bo, _ = callers(project, "Bo", "Cy")
    assert page_of(bo)["queue"] == ["19", "20", "21", "22", "23"]
    assert len(page_of(ada, "backlog")["queue"]) == 19
    assert [len(page_of(rater, mode)["queue"]) for rater, mode in ((ada, "idle"), (bo, "active"))] == [8, 8]


def test_a_silent_pages_pairs_go_to_others_last(new_project, monkeypatch):
    project = new_project(raters=1)
    add_pairs(project, 10)
    ada, bo = callers(project, "Ada", "Bo")
    assert page_of(ada)["queue"] == list("01234")
    given = bo.rate_all()
    assert given == list("56789")
    assert page_of(bo)["idle_reason"]["look_in_seconds"] == pytest.approx(600, abs=60)
    add_pairs(project, 20)
    in_an_hour = time.time() + 3600
    monkeypatch.setattr(api, "time", type("Clock", (), {"time": lambda: in_an_hour}))
    page_of(ada, "idle")
    given = bo.rate_all()
    assert given == [str(number) for number in (*range(10, 20), 4, 3, 2, 1, 0)]


def test_a_silent_pages_pairs_are_freed_only_for_someone_who_can_rate_them(new_project, monkeypatch):
    project = new_project(raters=2)
    add_pairs(project, 12)
    ada, bo, cy = callers(project, "Ada", "Bo", "Cy")
    ada.rate_all()
    offline = page_of(bo)["queue"]
    in_an_hour = time.time() + 3600
    monkeypatch.setattr(api, "time", type("Clock", (), {"time": lambda: in_an_hour}))
    assert not page_of(ada)["queue"]
    assert page_of(cy)["queue"] and not set(page_of(cy)["queue"]) & set(offline)


@pytest.mark.parametrize("stricter", [{"cap": 2}, {"panels": 2, "raters": 2}, {"raters": 2}, {"stop_early": True}])
def test_pairs_in_hand_follow_a_stricter_setting(project, stricter):
    add_pairs(project, 6)
    raters = callers(project, "Ada", "Bo", "Cy", "Di")
    assert [len(page_of(rater)["queue"]) for rater in raters] == [6] * 4
    configure(project, "rating", **stricter)
    while any(queues := [page_of(rater)["queue"] for rater in raters]):
        for rater, queue in zip(raters, queues, strict=True):
            for pair in queue[:1]:
                reply = rater.client.put(f"/api/ratings/{pair}?page=active", json={"score": 5})
                assert reply.status_code == 200
    assert "waiting" not in {page_of(rater)["idle_reason"]["state"] for rater in raters}


def test_a_latecomers_share_is_no_more_than_is_left(project):
    add_pairs(project, 400)
    add_ratings(project, [[4] * 4] * 100)
    assert page_of(callers(project, "Ada")[0])["workload"]["share"] == 300


def test_a_rater_may_be_needed_again_while_a_flagged_pair_awaits_the_owner(project):
    configure(project, "rating", raters=1)
    add_pairs(project, 1)
    ada, bo, cy = callers(project, "Ada", "Bo", "Cy")
    for rater in (ada, bo):
        rater.client.put("/api/flags/0", json={"reason": "broken"})
    assert [page_of(rater)["idle_reason"]["state"] for rater in (ada, cy)] == ["finished", "later"]


def test_a_rater_may_be_needed_again_until_the_last_pair_is_closed(new_project):
    project = new_project(raters=3, stop_early=True)
    add_pairs(project, 3)
    ada, bo, cy = callers(project, "Ada", "Bo", "Cy")
    for rater, pairs in ((ada, "012"), (bo, "01"), (cy, "0")):
        for pair in pairs:
            rater.put(pair, 5)
    cy.client.put("/api/skips/2")
    assert page_of(cy)["idle_reason"]["state"] == "later"
    bo.put("2", 5)
    assert page_of(cy)["idle_reason"] == {"state": "finished", "look_in_seconds": None, "skipped": 1}
