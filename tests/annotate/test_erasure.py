"""Erasing a person."""

import sqlite3
from contextlib import closing

import pytest

from paraloom import ParaloomError
from paraloom.job_records import Jobs
from paraloom.web import job_process, tasks
from paraloom_annotate.review.decisions import case_of, decide
from paraloom_core import limits
from paraloom_core.store.schema import descriptions
from support.commands import run_in
from support.crowds import Guest, all_rows, set_consent
from support.projects import SHUT, add_gold, add_pairs, configure, exported, write_jsonl
from support.raters import owner_of

TRACES = ["Zebulon", "Quixote", "5eedbeef", "xylophone", "Volapük"]


@pytest.fixture
def people(new_project):
    """The first has left each of the TRACES wherever a rater can."""
    project = new_project(raters=1)
    add_pairs(project, 14)
    add_gold(project, "checks", [3])
    set_consent(project)
    configure(project, "study", questionnaire=["first_language"])
    configure(project, "rating", check_every=1)
    project.rewrite(write_jsonl(project.folder / "input.jsonl", [{"sentence": SHUT}]))
    url, app = project.sign_up(limit=5).url, project.app()
    zeb, bo = Guest(app, url, "5eedbeef"), Guest(app, url, "b")
    for guest in (zeb, bo):
        guest.join()
    project.change_raters("5eedbeef", rename="Quixote")
    project.change_raters("Quixote", rename="Zebulon")
    zeb.post("/questionnaire", first_language="Volapük")
    zeb.post("/warm-up", text="A xylophone in the warm-up.")
    for pair in (zeb.rate(0)["pair"]["id"], "13", "13"):
        zeb.client.put(f"/api/flags/{pair}", json={"reason": "other", "comment": "A xylophone. " * len(pair)})
    zeb.rate(3)
    first, second = 1, 2
    zeb.client.get("/api/rewrites")
    for text in ("An earlier xylophone.", "A xylophone closed the bridge."):
        zeb.client.put(f"/api/rewrites/{first}", json={"text": text})
    zeb.client.put(f"/api/rewrite-skips/{second}", json={"text": "A draft xylophone"})
    configure(project, "rating", repeat_every=1)
    bo.rate()
    bo.client.put("/api/flags/12", json={"reason": "other", "comment": "Ask zebulon."})
    with project._opened.store.writing() as connection:
        decide(connection, 1, "yes", "Quixote was right.")
    return project, zeb, bo


def in_files(project):
    data = b"".join(file.read_bytes() for file in project.folder.glob("paraloom.sqlite*")).lower()
    return [trace for trace in TRACES if trace.lower().encode() in data]


@pytest.mark.parametrize(("backend", "with_ratings"), [("sqlite", False), ("sqlite", True), ("postgresql", True)])
def test_nothing_of_an_erased_person_is_left(people, with_ratings, backend):
    project, zeb, bo = people
    project.erase("5eedbeef", with_ratings=with_ratings, dry_run=True)
    assert all(trace.lower() in all_rows(project) for trace in TRACES)
    assert backend != "sqlite" or in_files(project) == TRACES
    paid = project.payments()[1]

    said = run_in(project, "erase", "5eedbeef", "--yes", *["--with-ratings"] * with_ratings).output
    assert "Backups that you keep elsewhere, earlier releases" in said and "leave the corpus: 1" in said
    assert ("PostgreSQL" in said) == (backend == "postgresql")
    assert not any(trace.lower() in all_rows(project) for trace in TRACES) and in_files(project) == []
    assert zeb.client.get("/api/next").status_code == 401 and project.payments() == [paid]

    assert project.status().raters["erased-1"] == (0 if with_ratings else 3)
    assert project.status().ratings_needed == (4 if with_ratings else 1)  # they held a fourth
    bo.rate()
    project.export_corpus(release := project.folder / "release", include_flagged=True)
    texts = [file.read_text("utf-8") for file in release.rglob("*.*") if file.suffix in (".md", ".jsonl", ".json")]
    assert "[erased]" not in str(texts) and "rater-002" in str(texts)
    texts += [exported(project, what) for what in ("ratings", "history", "flags")]
    assert not any(trace in str(texts) for trace in TRACES)
    assert project.status().writing.missing == {"same": 1, "changed": 1}


@pytest.mark.parametrize(
    ("name", "note", "left"),
    [
        ("王伟", "请问王伟这一对", "请问[erased]这一对"),
        ("أحمد", "سألت عنها وأحمد وافق", "سألت عنها و[erased] وافق"),
        ("İpek", "ipek'in puanı, İPEK", "[erased]'in puanı, [erased]"),
        ("Ada", "Ada knows Canada", "[erased] knows Canada"),
        ("rater1", "rater1, not rater12", "[erased], not rater12"),
    ],
)
def test_a_name_leaves_the_owners_notes_in_any_script(project, name, note, left):
    add_pairs(project, 1)
    project.invite(name)
    with project._opened.store.writing() as connection:
        decide(connection, 1, "yes", note)
    project.erase(name)
    with project._opened.store.reading() as connection:
        assert case_of(connection, 1).comment == left


def test_erasing_asks_first_and_is_all_or_nothing(project):
    project.invite("Zebulon")
    result = run_in(project, "erase", "Zebulon", status=1)
    assert "To erase" in result.output
    result = run_in(project, "erase", "Zebulon", "Nobody", "--yes", status=1)
    assert "Nobody" in result.stderr
    assert [rater.name for rater in project.raters()] == ["Zebulon"]


def test_an_erasure_that_a_reader_holds_up_says_so_and_can_be_finished(new_project, monkeypatch):
    monkeypatch.setattr(limits, "STORE_WAIT_SECONDS", 0)
    project = new_project()
    project.invite("Zebulon")
    with project._opened.store.writing() as connection:
        connection.execute(descriptions.insert().values(rater_id=1, text="xylophone " * 3000))
    with closing(sqlite3.connect(project.folder / "paraloom.sqlite")) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM raters").fetchall()
        with pytest.raises(ParaloomError, match="another program is reading"):
            project.erase("Zebulon")
    assert "cut short" in project.status().notes[-1]
    run_in(project, "erase")
    assert in_files(project) == [] and project.status().notes == []


@pytest.mark.usefixtures("jobs_here")
def test_the_owners_page_runs_a_study(project):
    add_pairs(project, 2)
    owner, here = owner_of(project), "/owner/rate/study"
    assert "Make the link" in owner.get(here).text
    terms = {"limit": 3, "cap": 2, "completion": "DONE42", "screen_out": "DONE42", "contact": "<me>"}
    refused = owner.post(f"{here}/terms", data=terms)
    assert refused.status_code == 409 and "must differ" in refused.text and "&lt;me&gt;" in refused.text
    owner.post(f"{here}/terms", data=terms | {"screen_out": ""})
    zeb = Guest(project.app(), project.sign_up().url, "<5eedbeef>")
    zeb.join()
    zeb.rate(1)
    owner.post(f"{here}/pause", data={"name": "participant-1", "action": "pause"})
    page = owner.get(f"{here}?q=5EED").text
    assert "Joined: 1 of 3" in page and "&lt;5eedbeef&gt;" in page and "Resume" in page
    assert "participant-1,<5eedbeef>,paused,1,2" in owner.get(f"{here}/payments.csv").text
    assert zeb.client.get(f"{here}/payments.csv").status_code == 403

    table = job_process.start(Jobs(project.folder), tasks.write_table, {"what": "history", "extension": "csv"})
    assert "participant-1" in next(table.output.glob("*.csv")).read_text("utf-8")
    reply = owner.post(f"{here}/erasing", data={"name": "participant-1"})
    assert "Erase for good" in reply.text
    for _ in range(2):
        reply = owner.post(f"{here}/erase", data={"number": 1, "ratings": "keep"})
        assert "untouched" in reply.text
    assert project.status().raters == {"erased-1": 1} and in_files(project) == [] and not table.folder.exists()
