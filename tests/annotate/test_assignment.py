"""Who is given which pair, and what becomes of their answers."""

import time
from collections import Counter

import pytest
import requests
from hypothesis import given, settings
from hypothesis import strategies as st

from paraloom_annotate.web import api
from support.commands import run_in
from support.projects import add_gold, add_pairs, add_ratings, configure, exported, on_both_stores, write_jsonl
from support.raters import callers

pytestmark = on_both_stores


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        skipped = 0

        def time(self):
            return time.time() + self.skipped

    monkeypatch.setattr(api, "time", clock := Clock())
    return clock


def counted(project):
    return [(row["id"], row["annotator"], row["score"]) for row in exported(project, "ratings")]


def test_a_rater_works_through_the_queue(project):
    add_pairs(project, 2)
    (ada,) = callers(project, "Ada")
    first = ada.client.get("/api/next").json
    assert first == ada.client.get("/api/next").json
    assert (list(first), sorted(first["pair"].values())) == (["pair"], ["0", "First of pair 0.", "Second of pair 0."])
    reply = ada.put("0", 0)
    assert reply.json["pair"]["id"] == "1"
    reply = ada.put("1", 5)
    assert reply.json == ada.client.get("/api/next").json == {"pair": None}
    assert counted(project) == [("0", "Ada", 0), ("1", "Ada", 5)]


def test_a_retry_stores_once_and_every_revision_is_kept_with_its_time(project, clock):
    add_pairs(project, 3)
    (ada,) = callers(project, "Ada")
    ada.next()
    clock.skipped += 30
    next_ids = {ada.put("0", score).json["pair"]["id"] for score in (5, 5)}
    assert next_ids == {"1"}
    ada.client.put("/api/ratings/0", json={"score": 4, "seconds": 2.5})
    assert counted(project) == [("0", "Ada", 4)]
    assert [(row["score"], int(row["seconds"]) // 30) for row in exported(project, "history")] == [(5, 1), (4, 0)]


def test_a_bad_score_is_refused(project):
    add_pairs(project, 1)
    (ada,) = callers(project, "Ada")
    for body in [{"score": 7}, {"score": -1}, {"score": 2.5}, {"score": "3"}, {"score": True}, {}, [3]]:
        answer = ada.client.put("/api/ratings/0", json=body)
        assert answer.status_code == 400 and "0 to 5" in answer.json["error"]
    assert project.status().ratings == 0


def test_ids_may_hold_any_character(project, tmp_path):
    rows = [{"id": id_, "sentence1": id_, "sentence2": "b"} for id_ in ("a/b", "/x//y", "a.b", "ç ?#%")]
    project.import_pairs(write_jsonl(tmp_path / "p.jsonl", rows))
    (ada,) = callers(project, "Ada")
    statuses = [ada.put(requests.utils.quote(row["id"], safe=""), 1).status_code for row in rows]
    assert statuses == [200] * 4
    reply = ada.put("-?id=%2Fx%2F%2Fy", 1)
    assert reply.status_code == 200
    first_reply = ada.put("absent", 1)
    second_reply = ada.put("a%00", 1)
    assert first_reply.status_code == second_reply.status_code == 404


def test_the_order_of_sentences_differs_by_rater_and_stays_for_each(project):
    add_pairs(project, 40)
    orders = []
    for rater in callers(project, "Ada", "Bo"):
        seen = {}
        rater.rate_all(lambda pair, seen=seen: seen.update({pair["id"]: pair}) or 3)
        assert all(
            seen[each["pair"]["id"]] == each["pair"] for each in rater.client.get("/api/history").json["answers"]
        )
        orders.append([pair["sentence1"].startswith("First") for pair in seen.values()])
    assert orders[0] != orders[1] and 10 < sum(orders[0]) < 30
    assert all(row["sentence1"].startswith("First") for row in exported(project, "ratings"))


def test_started_pairs_are_finished_first(project, tmp_path):
    add_pairs(project, 4)
    ada, bo = callers(project, "Ada", "Bo")
    ada.put(ada.next(), 1)
    project.import_ratings(write_jsonl(tmp_path / "r.jsonl", [{"id": "3", "annotator": "Cy", "score": 2}]))
    rated = bo.rate_all()
    assert rated == ["3", "0", "1", "2"]


def test_a_leased_pair_is_awaited_and_a_late_rating_is_kept_but_not_counted(new_project):
    project = new_project(raters=1)
    add_pairs(project, 1)
    ada, bo = callers(project, "Ada", "Bo")
    ada.next()
    assert bo.client.get("/api/next").json == {"pair": None, "waiting": True}
    ada.put("0", 2)
    assert bo.client.get("/api/next").json == {"pair": None}
    first_reply = bo.put("0", 5)
    second_reply = bo.put("0", 5)
    assert first_reply.status_code == second_reply.status_code == 409
    assert counted(project) == [("0", "Ada", 2)]
    assert [(row["score"], row["counted"]) for row in exported(project, "history")] == [(2, True), (5, False)]
    configure(project, "rating", raters=2)
    project.app()
    assert counted(project) == [("0", "Ada", 2), ("0", "Bo", 5)]


def test_a_pair_comes_back_from_a_drop_out_and_a_slow_rating_still_counts(new_project, clock):
    project = new_project(raters=1)
    add_pairs(project, 2)
    ada, bo, cy = callers(project, "Ada", "Bo", "Cy")
    assert [rater.next() for rater in (ada, bo, cy)] == ["0", "1", None]
    clock.skipped += 3600
    assert cy.next() == "0"
    reply = bo.put("1", 3)
    assert reply.status_code == 200


def test_undo_takes_a_rating_back_and_keeps_its_slot(new_project):
    project = new_project(raters=1)
    add_pairs(project, 2)
    ada, bo = callers(project, "Ada", "Bo")
    ada.put(ada.next(), 5)
    next_ids = [ada.client.delete("/api/ratings/0").json["pair"]["id"] for _ in range(2)]
    assert next_ids == ["0", "0"]
    assert (project.status().ratings, bo.next()) == (0, None)
    rated = ada.rate_all(1)
    assert rated == ["0", "1"]
    assert [row["score"] for row in exported(project, "history")] == [5, None, 1, 1]


def test_a_skipped_pair_goes_to_someone_else_and_status_asks_for_them(new_project):
    project = new_project(raters=1)
    add_pairs(project, 2)
    (ada,) = callers(project, "Ada")
    reply = ada.client.put(f"/api/skips/{ada.next()}")
    assert reply.json["pair"]["id"] == "1"
    rated = ada.rate_all()
    assert rated == ["1"]
    assert [each["score"] for each in ada.client.get("/api/history").json["answers"]] == [3, None]
    assert "1 more person" in project.status().why
    rated = callers(project, "Bo")[0].rate_all()
    assert rated == ["0"]


def test_fixed_panels_split_the_pairs(new_project):
    project = new_project(raters=2)
    configure(project, "rating", panels=2)
    add_pairs(project, 6)
    a, b, c = callers(project, *"abc")
    assert "1 more person" in project.status().why
    reply = a.put("1", 3)
    assert reply.status_code == 409
    (d,) = callers(project, "d")
    rated = [rater.rate_all() for rater in (a, b, c, d)]
    assert rated == [["0", "2", "4"], ["1", "3", "5"]] * 2
    result = run_in(project, "raters", "a", "--panel", 3, status=1)
    assert "no panel 3" in result.stderr


def test_caps(project):
    configure(project, "rating", cap=2)
    add_pairs(project, 6)
    ada, bo = callers(project, "Ada", "Bo")
    run_in(project, "raters", "bo", "--cap", 3)
    assert len(ada.client.get("/api/next?ahead=5").json["ahead"]) == 1
    sizes = [len(rater.rate_all()) for rater in (ada, bo)]
    assert sizes == [2, 3]
    reply = ada.put("5", 1)
    assert reply.status_code == 409
    assert "more people" in project.status().why
    project.change_raters("Ada", cap=0)
    assert ("5", "Ada", 1) in counted(project)


def test_status_counts_on_nobody_beyond_their_cap(new_project):
    project = new_project(raters=1)
    configure(project, "rating", cap=3)
    add_pairs(project, 10)
    project.invite("Ada", "Bo")
    assert "2 more people" in project.status().why


def test_undoing_a_rating_leaves_a_flag_and_an_excluded_rater_leases_nothing(new_project):
    project = new_project(raters=1)
    add_pairs(project, 2)
    ada, bo = callers(project, "Ada", "Bo")
    ada.client.put("/api/flags/0", json={"reason": "other", "comment": "Odd."})
    ada.put("0", 3)
    ada.put("1", 3)
    assert bo.next() is None
    ada.client.delete("/api/ratings/0")
    project.change_raters("Ada", excluded=True)
    ada.client.delete("/api/ratings/1")
    rated = bo.rate_all()
    assert rated == ["0", "1"]
    assert [row["comment"] for row in exported(project, "flags")] == ["Odd."]


def test_a_check_that_went_with_a_closed_tab_comes_again_and_a_flagged_one_does_not(project, clock):
    configure(project, "rating", check_every=1)
    add_pairs(project, 4)
    add_gold(project, "checks", [5, 5])
    (ada,) = callers(project, "Ada")
    check = ada.client.get("/api/next?ahead=4").json["pair"]["id"]
    ada.client.put(f"/api/flags/{check}", json={"reason": "broken"})
    clock.skipped += 3600
    rated = ada.rate_all()
    assert len(rated) == 5
    assert [row["id"] for row in exported(project, "flags")] == [check]


def test_excluding_a_rater_reopens_their_pairs_and_can_be_undone(new_project):
    project = new_project(raters=1)
    add_pairs(project, 3)
    ada, bo = callers(project, "Ada", "Bo")
    ada.rate_all(5)
    before = counted(project)
    assert bo.next() is None
    result = run_in(project, "raters", "Ada", "--exclude")
    assert "3 not counted" in result.stdout
    bo.put(bo.next(), 1)
    assert (counted(project), ada.next()) == ([("0", "Bo", 1)], None)
    run_in(project, "raters", "Ada", "--include")
    assert (counted(project), bo.next()) == (before, None)
    project.change_raters("Ada", excluded=True)
    rated = bo.rate_all()
    assert rated == ["1", "2"]


def test_imported_ratings_beyond_the_set_number_survive_an_exclusion(project):
    add_ratings(project, [[1, 2, 3, 4, 5]])
    before = counted(project)
    for excluded in (True, False):
        project.change_raters("r0", excluded=excluded)
    assert counted(project) == before and len(before) == 5


def test_checks_and_repeats_measure_a_rater_and_stay_out_of_the_corpus(project):
    configure(project, "rating", check_every=10, repeat_every=10)
    add_pairs(project, 40)
    add_gold(project, "checks", [5, 0, 4])
    (ada,) = callers(project, "Ada")
    seen = Counter()

    def score(pair):
        assert set(pair) == {"id", "sentence1", "sentence2"}
        seen[key := min(pair["sentence1"], pair["sentence2"]) + max(pair["sentence1"], pair["sentence2"])] += 1
        return 5 if seen[key] == 1 else 0

    given = ada.rate_all(score)
    (report,) = project.raters()
    assert (report.checks.right, report.checks.asked, report.repeats.right) == (2, 3, 0)
    assert report.repeats.asked == list(seen.values()).count(2) >= 2
    assert len(set(given)) == len(given) == 43 + report.repeats.asked
    assert [score for _, _, score in counted(project)] == [5] * 40


MOVES = ["ask", "ask ahead", "ask as a page", "rate", "rate", "rate", "skip", "undo", "sleep", "exclude", "include"]


@settings(max_examples=8)
@given(wanted=st.integers(1, 3), moves=st.lists(st.tuples(st.integers(0, 3), st.sampled_from(MOVES)), min_size=15))
def test_whatever_raters_do_each_pair_ends_with_its_number(new_project, tmp_path, clock, wanted, moves):
    with new_project(name=f"p{len(list(tmp_path.iterdir()))}", raters=wanted) as project:
        add_pairs(project, 5)
        raters, shown, last = callers(project, *"abcdxyz"), {}, {}
        for who, move in moves:
            client = raters[who].client
            if move == "sleep":
                clock.skipped += 400
            elif move in ("exclude", "include"):
                project.change_raters("abcd"[who], excluded=move == "exclude")
            elif move == "undo" and who in last:
                client.delete(last[who])
            elif move in ("rate", "skip") and shown.get(who):
                last[who] = f"/api/{'ratings' if move == 'rate' else 'skips'}/{shown[who]['id']}"
                shown[who] = client.put(last[who], json={"score": who}).json["pair"]
            elif move == "ask as a page":
                shown[who] = next(iter(client.get("/api/next?page=active").json["pairs"]), None)
            else:
                shown[who] = client.get("/api/next?ahead=" + ("2" if move == "ask ahead" else "0")).json["pair"]
        clock.skipped += 3600
        for rater in raters:
            rater.rate_all()
        assert Counter(id_ for id_, _, _ in counted(project)) == dict.fromkeys("01234", wanted)
