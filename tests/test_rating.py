"""Links, assignment and the rating API."""

import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import requests
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import add_pairs, exported, serving, write_jsonl
from paraloom import Project
from paraloom_annotate.assignment import Desk
from paraloom_annotate.links import rater_with
from paraloom_core.workspace import Workspace


def signed_in(project, *names):
    app, clients = project.app(), []
    for invitation in project.invite(*names):
        clients.append(app.test_client())
        assert clients[-1].get(f"/r/{invitation.token}").status_code == 200
    return clients


def put(client, pair, score):
    return client.put(f"/api/ratings/{pair}", json={"score": score})


def test_a_rater_works_through_the_queue(project):
    add_pairs(project, 2)
    (ada,) = signed_in(project, "Ada")
    first = {"pair": {"id": "0", "sentence1": "First of pair 0.", "sentence2": "Second of pair 0."}}
    assert ada.get("/api/next").json == ada.get("/api/next").json == first
    assert put(ada, "0", 0).json["pair"]["id"] == "1"
    assert put(ada, "1", 5).json == ada.get("/api/next").json == {"pair": None}
    assert [row["score"] for row in exported(project, "ratings")] == [0, 5]


def test_a_retry_stores_once_and_a_revision_replaces(project):
    add_pairs(project, 3)
    (ada,) = signed_in(project, "Ada")
    assert {put(ada, "0", score).json["pair"]["id"] for score in (5, 5, 4)} == {"1"}
    assert [row["score"] for row in exported(project, "ratings")] == [4]
    with closing(sqlite3.connect(project.folder / "paraloom.sqlite")) as store:
        assert store.execute("SELECT score FROM rating_log ORDER BY id").fetchall() == [(5,), (4,)]


@pytest.mark.parametrize(
    "body", [{"score": 7}, {"score": -1}, {"score": 2.5}, {"score": "3"}, {"score": True}, {}, [3]]
)
def test_a_bad_score_is_refused(project, body):
    add_pairs(project, 1)
    answer = signed_in(project, "Ada")[0].put("/api/ratings/0", json=body)
    assert answer.status_code == 400 and "0 to 5" in answer.json["error"]
    assert project.status().ratings == 0


def test_ids_may_hold_any_character(project, tmp_path):
    rows = [{"id": id_, "sentence1": id_, "sentence2": "b"} for id_ in ("a/b", "/x//y", "a.b", "ç ?#%")]
    project.import_pairs(write_jsonl(tmp_path / "p.jsonl", rows))
    (ada,) = signed_in(project, "Ada")
    assert [put(ada, requests.utils.quote(row["id"], safe=""), 1).status_code for row in rows] == [200] * 4
    assert put(ada, "absent", 1).status_code == 404


def test_nothing_is_open_without_a_link(project):
    add_pairs(project, 1)
    stranger = project.app().test_client()
    assert stranger.get("/").status_code == stranger.get("/api/next").status_code == 401
    assert put(stranger, "0", 3).status_code == 401
    assert stranger.get("/api/next", headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert stranger.get("/r/wrong").status_code == 404


def test_a_second_invitation_is_the_same_rater_and_tokens_are_not_stored(project):
    add_pairs(project, 1)
    tokens = [project.invite(name)[0].token for name in ("İpek", "ipek")]
    client = project.app().test_client()
    for score, token in enumerate(tokens):
        client.put("/api/ratings/0", json={"score": score}, headers={"Authorization": f"Bearer {token}"})
    assert project.status().raters == {"İpek": 1}
    stored = b"".join(file.read_bytes() for file in project.folder.iterdir())
    assert not any(token.encode() in stored for token in tokens)


def test_a_held_pair_is_awaited_and_a_late_rating_is_not_counted(new_project):
    project = new_project(raters=1)
    add_pairs(project, 1)
    ada, bo = signed_in(project, "Ada", "Bo")
    ada.get("/api/next")
    assert bo.get("/api/next").json == {"pair": None, "waiting": True}
    put(ada, "0", 2)
    assert bo.get("/api/next").json == {"pair": None}
    assert put(bo, "0", 5).status_code == put(bo, "0", 5).status_code == 409
    assert [(row["annotator"], row["score"]) for row in exported(project, "ratings")] == [("Ada", 2)]
    with closing(sqlite3.connect(project.folder / "paraloom.sqlite")) as store:
        assert store.execute("SELECT score FROM ratings WHERE NOT counted").fetchall() == [(5,)]


def desk_of(project, names, clock):
    workspace = Workspace(project.folder)
    raters = [rater_with(workspace.store, invitation.token).id for invitation in project.invite(*names)]
    return Desk(workspace.store, workspace.settings.rating, lambda: clock[0]), raters


def test_a_pair_comes_back_from_a_drop_out_and_a_slow_rating_still_counts(new_project):
    project, clock = new_project(raters=1), [0]
    add_pairs(project, 2)
    desk, (ada, bo, cy) = desk_of(project, ["Ada", "Bo", "Cy"], clock)
    assert [desk.next_for(rater).pair["id"] for rater in (ada, bo)] == ["0", "1"]
    clock[0] += 3600
    assert desk.next_for(cy).pair["id"] == "0"
    assert desk.rate(bo, "1", 3)[0] == "counted"


@settings(max_examples=25)
@given(
    wanted=st.integers(1, 3),
    moves=st.lists(st.tuples(st.integers(0, 3), st.sampled_from(["ask", "rate", "sleep"])), max_size=30),
)
def test_whatever_raters_do_each_pair_ends_with_its_number(tmp_path_factory, wanted, moves):
    with Project.init(tmp_path_factory.mktemp("p"), "en", raters=wanted) as project:
        add_pairs(project, 4)
        clock, shown = [0], {}
        desk, raters = desk_of(project, "abcd", clock)
        for who, move in moves:
            if move == "sleep":
                clock[0] += 400
            elif move == "rate" and shown.get(who):
                shown[who] = desk.rate(raters[who], shown[who]["id"], who)[1].pair
            else:
                shown[who] = desk.next_for(raters[who]).pair
        clock[0] += 3600
        for rater in raters:
            while pair := desk.next_for(rater).pair:
                assert desk.rate(rater, pair["id"], 3)[0] == "counted"
        assert Counter(row["id"] for row in exported(project, "ratings")) == dict.fromkeys("0123", wanted)


def test_raters_who_start_together_waste_nothing(new_project):
    project = new_project(raters=3)
    add_pairs(project, 40)

    def rate_all(invitation):
        statuses = []
        with requests.Session() as session:
            answer = session.get(f"{url}/api/next", headers=(bearer := {"Authorization": f"Bearer {invitation.token}"}))
            while (pair := answer.json()["pair"]) is not None:
                answer = session.put(f"{url}/api/ratings/{pair['id']}", json={"score": 3}, headers=bearer)
                statuses.append(answer.status_code)
        return statuses

    with serving("-C", project.folder, "serve", "--port", 0) as url, ThreadPoolExecutor(10) as threads:
        statuses = [status for some in threads.map(rate_all, project.invite(*"abcdefghij")) for status in some]
    assert statuses == [200] * 120
    assert set(Counter(row["id"] for row in exported(project, "ratings")).values()) == {3}


def test_a_restart_logs_nobody_out(project):
    add_pairs(project, 1)
    session = requests.Session()
    with serving("-C", project.folder, "serve", "--port", 0) as url:
        session.get(project.invite("Ada", base_url=url)[0].url).raise_for_status()
    with serving("-C", project.folder, "serve", "--port", 0) as url:
        assert session.put(f"{url}/api/ratings/0", json={"score": 1}).status_code == 200
