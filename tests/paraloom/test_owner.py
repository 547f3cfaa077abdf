"""The dashboard, adjudication and curation."""

import html
import io
import json
import re
import shutil
import sqlite3
import sys
import zipfile
from contextlib import closing

import pytest

from keep_format import FIXTURES
from paraloom import Project
from paraloom_align.sampling import curator
from paraloom_core.records import Pair
from support.commands import run_in
from support.projects import (
    CLOSED,
    SHUT,
    WORRY,
    add_articles,
    add_pairs,
    add_ratings,
    configure,
    exported,
    on_both_stores,
)
from support.raters import Caller, callers, owner_of
from support.sites import story

pytestmark = on_both_stores


def cases(owner, query=""):
    return re.findall(r"First of pair (\d+)", owner.get(f"/owner/adjudicate{query}").text)


def decide(owner, pair, decision):
    response = owner.post("/owner/adjudicate", data={"pair": pair + 1, "decision": decision})
    assert response.status_code == 303


def released(owner):
    with zipfile.ZipFile(io.BytesIO(owner.post("/owner/release").data)) as archive:
        rows = map(json.loads, archive.read("corpus.jsonl").splitlines())
    return {row["id"]: (row["label"], row["score"], row["adjudicated"]) for row in rows}


def test_the_dashboard_has_the_figures_of_the_commands(project):
    add_ratings(project, [[5, 4, 4, 4], [1, 0, 0, 0], [4, 3, 3, 3], [3, 2, 2, 2], [3, 2, 2, 2]])
    assert [rater.bias for rater in project.raters()] == [1, -0.33, -0.33, -0.33]
    decide(owner_of(project), 4, "drop")
    figures, page = project.agreement(), owner_of(project).get("/owner").text
    wanted = [figures.binary["fleiss"], figures.graded["fleiss"], figures.graded["alpha_ordinal"]]
    assert re.findall(r"<dd>(-?\d\.\d\d)</dd>", page) == [f"{each.value:.2f}" for each in wanted]
    assert "+1.00" in page


def test_a_decision_stands_beside_the_ratings(project):
    add_ratings(project, [[4, 4, 5, 5], [2, 2, 3, 3], [0, 5, 5, 5], [1, 1, 4, 4]])
    owner, before = owner_of(project), exported(project, "ratings")
    assert cases(owner) == ["1", "2", "3"]
    for pair, decision in [(1, "no"), (1, "yes"), (2, "debatable"), (3, "drop")]:
        decide(owner, pair, decision)
    assert (cases(owner), cases(owner, "?decided")) == ([], ["3", "2", "1"])
    assert released(owner) == {"0": (1, 4.5, False), "1": (1, 2.5, True), "2": (None, 3.75, True)}
    assert exported(project, "ratings") == before
    decide(owner, 3, "")
    assert (cases(owner), released(owner)["3"]) == (["3"], (None, 2.5, False))


def test_a_decision_changes_no_count_after_an_undo_or_with_fewer_raters(new_project):
    project = new_project(raters=2)
    add_pairs(project, 1)
    ada, bo, cy = callers(project, "Ada", "Bo", "Cy")
    for rater, score in [(ada, 5), (bo, 0), (cy, 1)]:
        rater.put("0", score)
    ada.client.delete("/api/ratings/0")
    ada.put("0", 5)
    configure(project, "rating", raters=1)
    decide(owner_of(project), 0, "yes")
    assert [row["score"] for row in exported(project, "ratings")] == [5, 0]


def test_two_flags_set_a_pair_aside_until_the_owner_decides(project):
    add_pairs(project, 2)
    ada, bo, cy = callers(project, "Ada", "Bo", "Cy")
    owner = owner_of(project)
    for rater in (ada, bo):
        rater.client.put(f"/api/flags/{rater.next()}", json={"reason": "broken", "comment": "<b>cut\0 off</b>"})
    cy_rated = cy.rate_all()
    assert (cy_rated, cases(owner)) == (["1"], ["0"])
    assert "&lt;b&gt;cut off" in owner.get("/owner/adjudicate").text
    assert "set aside" in project.status().notes[0]
    decide(owner, 0, "")
    cy_rated = cy.rate_all()
    ada_rated = ada.rate_all()
    assert (cy_rated, ada_rated, cases(owner)) == (["0"], ["1"], [])
    assert [row["reason"] for row in exported(project, "flags")] == ["broken"] * 2


def test_a_dropped_candidate_does_not_come_back(project):
    add_articles(project, SHUT, CLOSED)
    project.pair()
    owner = owner_of(project)
    (pair,) = owner.get("/owner/api/candidates").json["pairs"]
    dropped = owner.post("/owner/api/drop", json={"ids": [side["id"] for side in pair]}).json
    project.pair(rules="wide")
    assert project.select(1).left_out == {"dropped by you": 1}
    owner.post("/owner/api/undo", json=dropped)
    assert project.select(1).selected == 1


def test_a_kept_pair_uses_its_sentences_and_stays_once_a_rater_has_it(project):
    add_articles(project, f"{story(1, 1)[0]} {SHUT}", f"{CLOSED} {WORRY}")
    project.pair()
    owner = owner_of(project)
    ((shut, closed),) = owner.get("/owner/api/candidates").json["pairs"]
    assert [other["text"] for other in owner.get(f"/owner/api/partners/{shut['id']}").json["sentences"]] == [
        CLOSED,
        WORRY,
    ]
    keep = {"ids": [shut["id"], closed["id"]], "texts": [SHUT, "Mended."]}
    kept = owner.post("/owner/api/keep", json=keep).json
    owner.post("/owner/api/undo", json=kept)
    assert project.status().pairs == 0
    first = owner.post("/owner/api/keep", json=keep)
    again = owner.post("/owner/api/keep", json=keep)
    assert first.json == again.json == kept
    response = owner.post("/owner/api/keep", json=keep | {"texts": [SHUT, CLOSED]})
    assert response.status_code == 409
    assert project.select(1).selected == 0
    (ada,) = callers(project, "Ada")
    pair = ada.client.get("/api/next").json["pair"]
    around = dict(
        zip(
            (pair["sentence1"], pair["sentence2"]),
            ada.client.get(f"/api/context/{pair['id']}").json["sides"],
            strict=True,
        )
    )
    assert (around["Mended."], len(around[SHUT]["before"])) == ({"before": [], "after": [WORRY]}, 2)
    response = owner.post("/owner/api/undo", json=kept)
    assert response.status_code == 409
    assert project.status().pairs == 1


def flag(rater, pair, comment=""):
    response = rater.client.put(f"/api/flags/{pair}", json={"reason": "broken", "comment": comment})
    assert response.status_code == 200


def version_of(owner, pair):
    return re.search(r'name="version" value="(\w+)"', owner.get(f"/owner/adjudicate?pair={pair + 1}").text)[1]


def state(project, owner):
    """What a decision can change."""
    status = project.status()
    lists = cases(owner), cases(owner, "?decided")
    return lists, released(owner), exported(project, "flags"), status.ratings_needed, status.notes


def test_withdrawing_restores_each_earlier_state(project):
    add_ratings(project, [[4, 4, 5, 5], [4, 4, 4, 4]])
    add_pairs(project, 3)
    owner, (ada, bo, cy) = owner_of(project), callers(project, "Ada", "Bo", "Cy")
    for rater, pair in [(ada, 1), (ada, 2), (bo, 2)]:
        flag(rater, pair)
    history = []
    for pair, decision in [(1, "drop"), (2, "leave"), (1, "no"), (2, "drop"), (1, "leave"), (1, "yes")]:
        history.append((pair, state(project, owner)))
        decide(owner, pair, decision)
    for pair, earlier in reversed(history):
        decide(owner, pair, "withdraw")
        assert state(project, owner) == earlier
    cy_rated = cy.rate_all()
    assert (cases(owner), list(released(owner)), cy_rated) == (["1", "2"], ["0"], [])


def test_a_form_with_an_empty_decision_withdraws_all_and_reopens_the_flag(project):
    add_ratings(project, [[4, 4, 5, 5], [4, 4, 4, 4]])
    owner = owner_of(project)
    flag(*callers(project, "Ada"), 1)
    for decision in ("no", "drop", ""):
        decide(owner, 1, decision)
    assert (cases(owner), cases(owner, "?decided"), list(released(owner))) == (["1"], [], ["0"])
    decide(owner, 1, "")
    assert (cases(owner), cases(owner, "?decided"), released(owner)["1"]) == ([], ["1"], (1, 4, False))


def test_an_old_view_overrides_no_newer_decision_or_flag(project):
    add_ratings(project, [[4, 4, 5, 5], [4, 4, 4, 4]])
    owner, (ada, bo) = owner_of(project), callers(project, "Ada", "Bo")

    def send(decision, version):
        return owner.post("/owner/adjudicate", data={"pair": 2, "decision": decision, "version": version}).status_code

    flag(ada, 1)
    old = version_of(owner, 1)
    assert [send("no", old), send("no", old)] == [303, 303]  # as after a lost reply
    assert [send(decision, old) for decision in ("leave", "yes", "withdraw", "")] == [409] * 4
    assert released(owner)["1"] == (0, 4, True)
    decided = version_of(owner, 1)
    flag(bo, 1, "Later.")
    assert (send("no", decided), cases(owner), list(released(owner))) == (409, ["1"], ["0"])
    assert (send("no", version_of(owner, 1)), cases(owner)) == (303, [])
    decide(owner, 1, "withdraw")
    page = owner.get("/owner/adjudicate").text
    assert "Closed flag from <bdi>Ada" in page and "New flag from <bdi>Bo" in page
    decide(owner, 1, "withdraw")  # the decision that was sent twice was stored once
    assert cases(owner, "?decided") == []


def test_changing_a_note_makes_no_second_decision_and_an_old_view_cannot_undo_it(project):
    add_ratings(project, [[2, 2, 3, 3]])
    owner = owner_of(project)
    decide(owner, 0, "no")
    form = {"pair": 1, "decision": "no", "version": version_of(owner, 0)}
    statuses = [owner.post("/owner/adjudicate", data=form | {"comment": note}).status_code for note in "AB"]
    assert statuses == [303, 409]
    assert ">A</textarea>" in owner.get("/owner/adjudicate?decided").text
    decide(owner, 0, "withdraw")
    assert (cases(owner), cases(owner, "?decided")) == (["0"], [])


def test_a_start_beyond_the_end_gives_the_last_page(project):
    add_ratings(project, [[2, 2, 3, 3]] * 22)
    assert cases(owner_of(project), "?start=40") == ["20", "21"]


def test_curation_refuses_what_has_changed_since_it_was_drawn(project):
    add_articles(project, SHUT, CLOSED)
    project.pair()
    owner = owner_of(project)
    (pair,) = owner.get("/owner/api/candidates").json["pairs"]
    sent = {f"{key}s": [side[key] for side in pair] for key in ("id", "text", "version")}

    def refusal(step, body):
        answer = owner.post(f"/owner/api/{step}", json=body)
        assert answer.status_code == 409
        return answer.json["error"]

    assert all("no longer stored" in refusal(step, sent | {"versions": ["a", "b"]}) for step in ("keep", "drop"))
    dropped = owner.post("/owner/api/drop", json=sent).json
    assert "not kept" in refusal("keep", sent)
    owner.post("/owner/api/undo", json=dropped)
    assert project.select(1).selected == 1
    assert "not dropped" in refusal("drop", sent)
    response = owner.post("/owner/api/keep", json=sent)
    assert "stays there" in refusal("undo", response.json)
    decide(owner, 0, "drop")
    assert "not kept" in refusal("keep", sent)


def test_a_draw_holds_up_neither_another_draw_nor_select(project, monkeypatch):
    add_articles(project, SHUT, CLOSED)
    project.pair()
    owner, meanwhile, draw = owner_of(project), [], curator.next_candidates

    def interrupted(*arguments):
        monkeypatch.undo()
        meanwhile.append(owner_of(project).get("/owner/api/candidates").status_code)
        meanwhile.append(project.select(1).selected)
        return draw(*arguments)

    monkeypatch.setattr(curator, "next_candidates", interrupted)
    assert (owner.get("/owner/api/candidates").status_code, meanwhile) == (200, [200, 1])


def test_a_renamed_rater_keeps_their_link_ratings_and_pseudonym(project, tmp_path):
    add_ratings(project, [[4, 4, 5, 5]])
    add_pairs(project, 2)
    (rater,) = callers(project, "r0")
    project.export_corpus(tmp_path / "before")
    run_in(project, "raters", "R0", "--rename", "Zoë")
    project.export_corpus(tmp_path / "after")
    assert (tmp_path / "before/ratings.jsonl").read_text("utf-8") == (tmp_path / "after/ratings.jsonl").read_text(
        "utf-8"
    )
    rater_rated = rater.rate_all()
    assert (rater_rated, project.status().raters) == (["1"], {"Zoë": 2, "r1": 1, "r2": 1, "r3": 1})
    for words, cause in [
        (("raters", "r1", "--rename", "ZOË"), "another rater's name"),
        (("raters", "r1", "--rename", "r0"), "a former name of 'Zoë'"),
        (("raters", "r1", "--rename", " "), "will not do"),
        (("raters", "r1", "r2", "--rename", "Bo"), "one rater at a time"),
        (("invite", "r0"), "a former name of 'Zoë'"),
    ]:
        done = run_in(project, *words, status=1)
        assert cause in done.stderr
    for name in ("zoë", "r0", "Zoë"):
        project.change_raters("r0", rename=name)
        assert list(project.status().raters) == [name, "r1", "r2", "r3"]


def test_inviting_a_known_or_excluded_name_says_so(project):
    done = run_in(project, "invite", "Ada", "Bo")
    assert "already" not in done.stdout
    project.change_raters("Ada", excluded=True)
    output = run_in(project, "invite", "ada", "Bo", "Cy").stdout
    assert "'ada' is excluded" in output and "'Bo' is a rater already" in output and "'Cy' is" not in output
    assert [each.excluded for each in project.invite("Ada", "Bo")] == [True, False]


@pytest.mark.parametrize(
    ("public_url", "expected"),
    [
        ("", ["http://127.0.0.1:8123"]),
        ("https://lab.example/rate", ["https://lab.example/rate", "http://127.0.0.1:8123"]),
    ],
)
def test_serve_prints_dashboard_links_that_a_browser_can_open(project, public_url, expected, monkeypatch):
    def serve_everywhere(workspace, host, port, on_ready):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        on_ready("http://0.0.0.0:8123")

    configure(project, "rating", public_url=public_url)
    monkeypatch.setattr("paraloom.web.starting.serve", serve_everywhere)
    output = run_in(project, "serve", "--host", "0.0.0.0").stdout
    addresses, tokens = zip(*re.findall(r"(http\S+)/r/(\w+)", output), strict=True)
    assert list(addresses) == expected and "0.0.0.0" not in output
    assert all(Caller(project.app(), token).client.get("/owner").status_code == 200 for token in tokens)


def test_decisions_and_dropped_pairs_of_format_0002_open_as_they_were_and_can_be_undone(tmp_path, backend, request):
    shutil.unpack_archive(FIXTURES / "format-0002.zip", tmp_path)
    with closing(sqlite3.connect(tmp_path / "paraloom.sqlite")) as store, store:
        store.executescript("DELETE FROM passes; DELETE FROM decisions; UPDATE pairs SET decision = NULL")
        # Pair 1: flagged, dropped, withdrawn. 2: decided and withdrawn. 3: flagged, then decided twice.
        store.executemany("INSERT INTO passes VALUES (?, 1, 'broken', '', 0, 1)", [(1,), (3,)])
        made = [(1, "drop"), (1, None), (2, "no"), (2, None), (3, "no"), (3, "yes")]
        store.executemany("INSERT INTO decisions (pair_id, decision, comment, at) VALUES (?, ?, '', 2)", made)
        store.execute("UPDATE pairs SET decision = 'yes' WHERE id = 3")
        texts = store.execute(
            "SELECT a.text, b.text FROM candidates, sentences a, sentences b "
            "WHERE a.id = sentence1_id AND b.id = sentence2_id AND NOT selected"
        ).fetchone()
        store.executemany("INSERT INTO rejected VALUES (?)", [(Pair(None, *texts).text_key,), (1,)])
    with Project(tmp_path) as project:
        if backend == "postgresql":
            project.move(request.getfixturevalue("new_database")())
        owner = owner_of(project)

        def decided_and_flagged():
            page = owner.get("/owner/adjudicate?decided").text
            shown = re.findall(r'id="pair-(\d+)".*?Your decision: <b>(.*?)<', page, re.DOTALL)
            return shown, owner.get("/owner/adjudicate").text.count("Flag from")

        assert decided_and_flagged() == ([("3", "Paraphrase"), ("1", "Left to the raters")], 0)
        decide(owner, 2, "withdraw")
        decide(owner, 0, "withdraw")
        assert decided_and_flagged() == ([("3", "Not a paraphrase")], 1)
        decide(owner, 2, "withdraw")
        assert decided_and_flagged() == ([], 2)
        page = html.unescape(owner.get("/owner/curate/dropped").text)
        assert all(text in page for text in texts) and page.count("<button>Restore") == 2
