"""Raters rewrite sentences, and others rate what they wrote."""

import json
import re
import time

import pytest
from openpyxl import load_workbook

from paraloom import ParaloomError
from support.commands import run_in
from support.projects import (
    CLOSED,
    SHUT,
    WORRY,
    add_articles,
    add_gold,
    configure,
    on_both_stores,
    read_jsonl,
    write_jsonl,
)
from support.raters import callers, owner_of
from support.sites import story


def ask(project, *sentences, same=1, changed=0):
    file = project.folder / "sentences.txt"
    file.write_text("\n".join(sentences), "utf-8")
    return project.rewrite(file, same=same, changed=changed)


def tasks(writer, state="open"):
    return [task for task in writer.client.get("/api/rewrites?all").json["tasks"] if task["state"] == state]


def send(writer, task, text, **query):
    reply = writer.client.put(f"/api/rewrites/{task['id']}", json={"text": text}, query_string=query)
    return reply.json["receipt"]["outcome"]


def withdraw(writer, task):
    return writer.client.delete(f"/api/rewrites/{task['id']}").json["receipt"]["outcome"]


def write_all(writer, mark):
    written = []
    while due := tasks(writer):
        outcome = send(writer, due[0], f"{due[0]['sentence']} {mark} {due[0]['kind']}")
        assert outcome == "stored"
        written.append(due[0])
    return written


def page_of(rater):
    return rater.client.get("/api/next?page=active").json


def later(monkeypatch, minutes):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 60 * minutes)


def test_sentences_from_the_project_are_whole_varied_and_repeatable(new_project):
    junk = "Read more at www.example.org right now.\nand so it went on for days."
    picked = []
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        project = new_project(name=name)
        add_articles(project, *({"text": f"{story(n, 1)[0]}\n{junk}", "date": f"202{n}-01-01"} for n in range(6)))
        with pytest.raises(ParaloomError, match="paraloom pair"):
            project.rewrite(count=1)
        project.pair()
        picked.append(project.rewrite(count=3, seed=seed).examples)
    assert picked[0] == picked[1] != picked[2]
    assert len({n for n in range(6) for sentence in picked[0] if sentence in story(n, 1)[0]}) == 3
    rest = project.rewrite(count=100)
    assert (rest.added, rest.notes) == (15, ["No other usable sentence is left."])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.txt", "\ufeffWell, it rained.\r\n\r\nWELL it rained\r\n…\r\nShe left, too.\r\n"),
        ("s.csv", "Sentence\nWell, it rained.\nShe left, too.\n"),
        ("s.csv", '"Well, it rained."\n"She left, too."\n'),
        ("s.csv", "n;text\n1;Well, it rained.\n2;She left, too.\n"),
        ("s.jsonl", '{"sentence": "Well, it rained."}\n{"sentence": "She left, too."}\n'),
    ],
)
def test_sentences_come_from_lines_or_a_table_once(project, name, text):
    (file := project.folder / name).write_text(text, "utf-8", newline="")
    report = project.rewrite(file)
    assert report.examples == ["Well, it rained.", "She left, too."]
    again = project.rewrite(file, same=3, changed=0)
    assert (again.added, again.known, project.status().writing.missing) == (0, 2, {"same": 6, "changed": 0})


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("Fine.\n" + "long " * 300, [], "line 2"),
        ("\n\n", [], "no sentence"),
        ("Fine.", ["--same", 0, "--changed", 0], "at least one"),
        ("Fine.", ["--stop"], "no file"),
    ],
)
def test_a_bad_request_is_named_and_stores_nothing(project, text, options, message):
    (file := project.folder / "s.txt").write_text(text, "utf-8")
    result = run_in(project, "rewrite", file, *options, status=1)
    assert message in result.stderr
    assert project.status().writing is None


@on_both_stores
def test_copies_are_refused_and_kept(new_project):
    project = new_project("tr")
    ask(project, "Işık İzmir'de kaldı.", same=2, changed=0)
    ada, bo = callers(project, "Ada", "Bo")
    (task,) = tasks(ada)
    for text, outcome in (("?!", "empty"), ("IŞIK izmirde\u200d  KALDI!", "copy"), ("ışıkİzmir’de kaldı", "copy")):
        verdict = send(ada, task, text)
        assert verdict == outcome
    verdict = send(ada, task, "Işık İzmir'de kaldı. 👍🏽❤️")
    assert verdict == "copy"
    verdict = send(ada, task, "Işık İzmir'den ayrılmadı.")
    assert verdict == "stored"
    verdict = send(bo, *tasks(bo), "ışık izmirden ayrılmadı")
    assert verdict == "taken"
    assert [(each["refusal"], each["kept"]) for each in tasks(bo)] == [("taken", "ışık izmirden ayrılmadı")]
    assert project.status().pairs == 1
    verdict = send(bo, task, "Işık şehirde kaldı.")
    assert verdict == "stored"
    result = run_in(project, "payments")
    assert re.search(r"Ratings +Rewrites.*\n.*\n +Ada +\w+ +0 +1 ", result.stdout)
    assert tasks(bo, "written")[0]["kept"] == "ışık izmirden ayrılmadı"


def test_subtitles_are_not_taken_for_a_list_of_sentences(project):
    (file := project.folder / "film.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello there.\n", "utf-8")
    result = run_in(project, "rewrite", file, status=1)
    assert "a sentence on each line" in result.stderr


@on_both_stores
def test_a_rewrite_can_change_until_someone_is_given_it(project):
    ask(project, SHUT)
    ada, bo = callers(project, "Ada", "Bo")
    (task,) = tasks(ada)
    assert bo.next() is None
    outcome = send(ada, task, WORRY)
    assert outcome == "stored"
    outcome = withdraw(ada, task)
    assert outcome == "stored"
    assert project.status().pairs == 0
    assert tasks(ada, "withdrawn")[0]["kept"] == WORRY
    outcome = send(ada, task, CLOSED.lower())
    assert outcome == "stored"
    outcome = send(ada, task, CLOSED)
    assert outcome == "stored"
    pair = bo.client.get("/api/next").json["pair"]
    assert {pair["sentence1"], pair["sentence2"]} == {SHUT, CLOSED}
    project.change_raters("Bo", cap=5)  # which ends the lease, though Bo may be rating offline
    outcome = send(ada, task, CLOSED)
    assert outcome == "stored"
    outcome = withdraw(ada, task)
    assert outcome == "given"
    outcome = send(ada, task, WORRY)
    assert outcome == "given"
    assert [(each["text"], each["kept"]) for each in tasks(ada, "written")] == [(CLOSED, WORRY)]
    reply = bo.put(pair["id"], 5)
    assert reply.status_code == 200


def test_requests_that_come_twice_or_late_lose_no_text(project):
    ask(project, SHUT)
    (ada,) = callers(project, "Ada")
    (task,) = tasks(ada)
    ada.client.put(f"/api/rewrite-skips/{task['id']}", json={"text": "Half a"})
    assert tasks(ada, "skipped")[0]["kept"] == "Half a"
    outcomes = [send(ada, task, CLOSED, version=20) for _ in range(2)]
    assert outcomes == ["stored", "stored"]
    outcomes = [send(ada, task, WORRY, version=version) for version in (10, 20)]
    assert outcomes == ["superseded", "superseded"]
    outcome = send(ada, task, WORRY, version=10**17)
    assert outcome == "early"
    ada.client.put(f"/api/rewrite-skips/{task['id']}", json={})
    assert [(each["text"], each["kept"], each["refusal"]) for each in tasks(ada, "written")] == [(CLOSED, WORRY, None)]
    assert project.status().pairs == 1
    outcome = send(ada, {"id": 99}, CLOSED)
    assert outcome == "unknown"


@on_both_stores
def test_each_task_gets_its_rewrites_from_different_people(project):
    ask(project, *(f"Sentence {n}." for n in range(6)), same=2, changed=1)
    writers = callers(project, "Ada", "Bo", "Cy")
    held = [tasks(writer) for writer in writers]
    assert all(1 < len(own) <= 6 for own in held)
    assert {task["kind"] for task in held[0]} == {"same", "changed"}
    for number, writer in enumerate(writers):
        write_all(writer, number)
    writing = project.status().writing
    assert [tally.written for tally in writing.kinds.values()] == [12, 6] and not any(writing.missing.values())


def test_a_task_passes_on_when_skipped_or_left_and_a_late_rewrite_is_still_taken(project, monkeypatch):
    ask(project, SHUT)
    ada, bo, cy = callers(project, "Ada", "Bo", "Cy")
    (task,) = tasks(ada)
    assert not tasks(bo) and bo.client.get("/api/rewrites").json["waiting"]
    later(monkeypatch, 11)
    assert tasks(bo) and not tasks(ada)
    bo.client.put(f"/api/rewrite-skips/{task['id']}", json={})
    outcome = send(cy, *tasks(cy), CLOSED)
    assert outcome == "stored"
    project.rewrite(stop=True)
    outcome = send(ada, task, WORRY)
    assert outcome == "stored"
    assert project.status().pairs == 2


@on_both_stores
def test_an_author_never_rates_their_own_pair(project):
    configure(project, "rating", repeat_every=1)
    ask(project, *(f"Sentence {n}." for n in range(13)))
    (ada,) = callers(project, "Ada")
    write_all(ada, "by Ada")
    (bo,) = callers(project, "Bo")
    pair = bo.client.get("/api/next").json["pair"]
    given = ada.rate_all()
    assert given == []
    assert page_of(ada)["queue"] == []
    reply = ada.put(pair["id"], 5)
    assert reply.status_code == 404
    with pytest.raises(ParaloomError, match="No pair needs"):
        project.export_workbook("Ada", project.folder / "ada.xlsx")
    project.change_raters("Ada", rename="Ida")
    for row in ({"id": pair["id"], "annotator": "ADA"}, pair | {"id": "mine", "annotator": "Ida"}):
        with pytest.raises(ParaloomError, match=r"line 1: .* wrote this pair"):
            project.import_ratings(write_jsonl(project.folder / "r.jsonl", [row | {"score": 5}]))
    assert project.status().ratings == 0
    project.export_workbook("Bo", project.folder / "bo.xlsx")
    assert load_workbook(project.folder / "bo.xlsx")["Pairs"].max_row == 14
    assert all(task["given"] for task in tasks(ada, "written"))


def test_nothing_that_a_rater_gets_tells_the_kind(new_project):
    seen = []
    for kind in ("same", "changed"):
        project = new_project(name=kind)
        ask(project, SHUT, **{"same": 0, kind: 1})
        ada, bo = callers(project, "Ada", "Bo")
        send(ada, *tasks(ada), CLOSED)
        page = page_of(bo) | {"time": 0}
        paths = (f"context/{page['queue'][0]}", "next")
        seen.append([page, *(bo.client.get(f"/api/{path}").json for path in paths), tasks(bo)])
    assert seen[0] == seen[1]


def test_advice_and_progress_allow_for_the_author(new_project):
    project = new_project(raters=2)
    ask(project, SHUT, WORRY)
    ada, bo = callers(project, "Ada", "Bo")
    assert "at least 1 more person" in project.status().why
    assert page_of(ada)["idle_reason"]["state"] == "write"
    write_all(ada, "by Ada")
    assert "at least 1 more person" in project.status().why
    project.invite("Cy")
    assert project.status().next == "paraloom serve"
    assert [page_of(rater)["workload"]["share"] for rater in (ada, bo)] == [0, 2]
    assert page_of(ada)["idle_reason"]["state"] == "finished"
    ask(project, SHUT, same=5)
    assert "at least 2 more people" in project.status().why
    assert page_of(ada)["idle_reason"]["state"] == "later"


@pytest.mark.parametrize("path", ["/", "/write"])
def test_a_first_load_is_under_100_kb(new_project, path):
    project = new_project("ar")
    ask(project, SHUT)
    client = callers(project, "Ada")[0].client
    client.post("/start")
    page = client.get(path)
    files = re.findall(r"static/[\w.]+", page.text)
    assert "static/rewrites.js" in files
    assert len(page.data) + sum(len(client.get(f"/{file}", buffered=True).data) for file in files) < 100_000


def test_practice_comes_before_writing(project):
    add_gold(project, "practice", [5])
    ask(project, SHUT)
    (ada,) = callers(project, "Ada")
    ada.client.post("/start")
    assert not tasks(ada) and ada.client.get("/write").status_code == 303
    first_outcome = send(ada, {"id": 1}, CLOSED)
    second_outcome = send(ada, {"id": 2}, CLOSED)
    assert first_outcome == second_outcome == "unknown"
    project.change_raters("Ada", admit=True)
    assert tasks(ada) and ada.client.get("/write").status_code == 200
    assert owner_of(project).get("/api/rewrites").status_code == 403


@on_both_stores
def test_excluding_an_author_drops_their_rewrites_until_they_are_included(project):
    ask(project, SHUT, WORRY)
    (ada,) = callers(project, "Ada")
    first, second = tasks(ada)
    send(ada, first, CLOSED)
    project.change_raters("Ada", excluded=True)
    assert not tasks(ada)
    outcome = send(ada, second, "It was on its way.")
    assert outcome == "stored"
    (bo,) = callers(project, "Bo")
    assert bo.next() is None and project.status().writing.missing["same"] == 2
    project.change_raters("Ada", excluded=False)
    given = bo.rate_all()
    assert len(given) == 2
    assert project.status().writing.missing["same"] == 0


def test_the_release_marks_rewrites_and_keeps_them_together(new_project):
    project = new_project(raters=1)
    add_articles(project, *({"text": story(n, 1)[0], "url": f"https://paper.example/{n}"} for n in range(4)))
    project.pair()
    project.rewrite(count=8)
    ask(project, SHUT, WORRY, changed=1)
    ada, bo = callers(project, "Ada", "Bo")
    write_all(ada, "so")
    bo.rate_all(lambda pair: 5 if "same" in json.dumps(pair) else 1)
    project.export_corpus(folder := project.folder / "release")
    rows = read_jsonl(folder / "corpus.jsonl")
    assert {(row["drawn_by"], row["author"], row["url2"]) for row in rows} == {("written", "rater-001", None)}
    assert {(row["rewrite"], row["label"]) for row in rows} == {("same", 1), ("changed", 0)}
    assert len({(row["url1"] or row["sentence1"], row["split"]) for row in rows}) == 6
    assert {row["split"] for row in rows} == {"train", "test"}
    card = (folder / "README.md").read_text("utf-8")
    for line in ("articles: 16 of 40", "whose they are: 4 of 40", "raters wrote: 20 of 40", "are in one split"):
        assert line in card
    assert "Ada" not in card and "imported in pairs" not in card and "found before" not in card
    assert vars(project.status().writing.writers["Ada"]) == {
        "written": 20,
        "finished": 20,
        "as_asked": 20,
        "skipped": 0,
    }
    result = run_in(project, "status")
    assert "Rewrites of 10 sentences" in result.stdout
    assert "Rewrites of 10 sentences" in owner_of(project).get("/owner").text


def test_a_rewrite_follows_the_split_of_one_that_was_released_and_then_dropped(new_project):
    project = new_project(raters=1)
    ask(project, SHUT)
    ada, bo, cy = callers(project, "Ada", "Bo", "Cy")
    for writer, name, train in ((ada, "Ada", 1), (bo, "Bo", 0)):
        configure(project, "export", train=train, test=1 - train)
        write_all(writer, name)
        cy.rate_all()
        assert project.export_corpus(project.folder / name).splits == {"train": 1}
        project.change_raters(name, excluded=True)


def test_a_sentence_that_waits_for_its_rewrites_outlives_its_article(project):
    add_articles(project, SHUT)
    project.pair()
    project.rewrite(count=1, changed=0)
    assert project.remove(1).queued_sentences == 1
    (ada,) = callers(project, "Ada")
    outcome = send(ada, *tasks(ada), CLOSED)
    assert outcome == "stored"
