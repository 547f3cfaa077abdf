"""Consent, the questionnaire and withdrawal."""

import re
import time
from collections import Counter

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraloom import ParaloomError
from paraloom_core.store.participants import consent_notes, merged_totals, questionnaire_report
from support.commands import run_in
from support.crowds import CONSENT, Guest, all_rows, hidden_fields, set_consent
from support.projects import add_gold, add_pairs, add_ratings, configure, exported, read_jsonl


def invited(project, *names):
    links, app = project.invite(*names), project.app()
    guests = [Guest(app, link.url) for link in links]
    for guest in guests:
        guest.look()
    return guests


def agree(guest):
    return guest.post("/consent", **hidden_fields(guest.client.get("/")))


def card_facts(project, function):
    with project._opened.store.reading() as connection:
        return function(connection, {row["annotator"] for row in exported(project, "ratings")})


def now():
    return int(time.time() * 1e6)


def test_no_route_of_the_raters_works_before_consent(project):
    add_pairs(project, 2)
    add_gold(project, "practice", [3])
    set_consent(project, CONSENT + "<script>")
    configure(project, "study", questionnaire=["age"])
    (ada,) = invited(project, "Ada")
    page = ada.look()
    assert "<em>ratings</em>.&lt;script&gt;" in page.text and "Please read this first" not in page.text

    tried = 0
    before, form = all_rows(project), hidden_fields(page) | {"text": "A cat.", "name": "x", "score": "3", "age": "65+"}
    for rule in ada.client.application.url_map.iter_rules():
        is_exempt = rule.rule in ("/", "/worker.js")
        if rule.endpoint.split(".")[0] in ("pages", "api", "writing") and not is_exempt:
            (method,) = rule.methods - {"HEAD", "OPTIONS"}
            path = re.sub("<.*?>", "0", rule.rule)
            body = {"data": form} if method == "POST" else {"json": {"score": 3, "reason": "other", "text": "Hm."}}
            reply = ada.client.open(f"{path}?version=1", method=method, **body)
            assert reply.status_code == (403 if "/api/" in path else 303), path
            tried += 1
    assert "That is fine" in ada.client.get("/?declined=1").text
    assert tried > 15
    shown = ada.post("/questionnaire", age="65+")
    assert "I agree" in shown.text
    assert all_rows(project) == before
    shown = agree(ada)
    assert "About you" in shown.text


def test_the_text_and_the_time_are_recorded_once_and_a_changed_text_is_asked_again(project):
    add_pairs(project, 5)
    set_consent(project)
    ada, _ = invited(project, "Ada", "Bo")
    first = hidden_fields(ada.look())
    for _ in range(2):
        ada.client.post("/consent", data=first)
    ada.rate(1)
    (project.folder / "consent.md").write_text(CONSENT.replace("\n", " \r\n"), "utf-16")
    answer = ada.rate(0)
    assert answer["pair"]

    set_consent(project, "We also publish them.")
    # What was given offline under the earlier text counts, but nothing new is handed out.
    reply = ada.client.put(f"/api/ratings/1?page=backlog&version={now()}", json={"score": 2}).json
    assert (reply["stopped"], reply["receipt"]["outcome"], reply.get("pairs")) == ("consent", "stored", None)
    answer = ada.rate()
    assert answer == {"pair": None, "stopped": "consent"}
    assert project.status().ratings == 2
    page = ada.post("/consent", **first)
    assert "has changed" in page.text
    agree(ada)
    answer = ada.rate(0)
    assert answer["pair"]

    run_in(project, "export", "consents", file := project.folder / "consents.jsonl")
    rows = read_jsonl(file)
    assert [(row["rater"], row["text"]) for row in rows] == [
        ("Ada", CONSENT),
        ("Ada", "We also publish them."),
        ("Bo", None),
    ]
    assert rows[0]["accepted"].startswith(time.strftime("%Y", time.gmtime())) and rows[2]["accepted"] is None


def test_the_card_is_told_only_what_was_recorded(project):
    add_ratings(project, [[3]])
    assert card_facts(project, consent_notes) == ["Paraloom recorded no consent from these raters."]
    early, late, gone = invited(project, "Early", "Late", "Gone")
    late.rate()
    set_consent(project)
    assert "records no consent" in add_ratings(project, [[3]]).notes[-1]
    for guest in (early, late, gone):
        agree(guest)
        guest.rate()
    gone.post("/withdraw", work="remove")
    assert card_facts(project, consent_notes) == [
        "Raters who accepted the project's consent text in the app: 2 of 3.",
        "Of those, with ratings from before they accepted it: 1.",
        "Raters from whom Paraloom recorded no consent: 1.",
        "Further people who withdrew or were erased, and have no rating here: 1.",
    ]


def test_the_questionnaire_is_optional_and_gives_only_totals(new_project):
    project = new_project(raters=12)
    add_pairs(project, 1)
    configure(project, "study", questionnaire=["first_language", "region", "age"], regions=["North", "South"])
    guests = invited(project, *"abcdefghijkl")
    languages = ["Turkish"] * 4 + ["turkish ", "TURKISH", "Kurdish", "Kurdish", "Laz", "Zaza", "Arabic", ""]
    for number, (guest, language) in enumerate(zip(guests, languages, strict=True)):
        assert "About you" in guest.look().text
        answers = {"first_language": language, "region": "North" if number < 4 else "Atlantis", "age": "18–24"}
        page = guest.post("/questionnaire", **answers)
        assert "Please read this first" in page.text
        guest.rate()
    assert card_facts(project, questionnaire_report)[0].rows == [
        ["First language", "Turkish", "6"],
        ["", "other", "5"],
        ["Age", "18–24", "12"],
    ]


@given(st.lists(st.sampled_from("aaaabbbccde"), max_size=40))
def test_no_total_is_of_a_small_group(answers):
    totals = merged_totals(answers)
    assert all(size >= 5 and (answer is None or size == Counter(answers)[answer]) for answer, size in totals)
    assert sum(size for _, size in totals) == (len(answers) if len(answers) >= 5 else 0)


def test_a_rater_withdraws_and_their_slots_reopen(new_project):
    project = new_project(raters=1)
    add_pairs(project, 4)
    ada, bo = invited(project, "Ada", "Bo")
    ada.rate(1)
    offline = now()
    for _ in range(2):
        page = ada.post("/withdraw", work="keep")
        assert "may still be used" in page.text
    reply = ada.client.put(f"/api/ratings/2?version={now()}", json={"score": 1})
    assert reply.status_code == 403
    reply = ada.client.put(f"/api/ratings/3?version={offline}", json={"score": 1})
    assert reply.json["stopped"] == "withdrawn"
    bo.rate()
    assert project.status().raters == {"Ada": 2, "Bo": 2}
    with pytest.raises(ParaloomError, match="left the study"):
        project.export_workbook("Ada", project.folder / "ada.xlsx")

    page = ada.post("/withdraw", work="remove")
    assert "no longer counts" in page.text
    page = ada.post("/withdraw", work="keep")
    assert "no longer counts" in page.text
    result = run_in(project, "status")
    assert "ask to be erased: 1" in result.output
    for option in ("--include", "--resume"):
        result = run_in(project, "raters", "Ada", option, status=1)
        assert "cannot be undone" in result.stderr
    bo.rate()
    assert project.status().raters == {"Ada": 0, "Bo": 4}
    erasure = project.erase("Ada")
    assert erasure.people[0].with_ratings
    assert len(exported(project, "history")) == 4


def test_someone_who_comes_back_is_asked_for_consent_again(project):
    set_consent(project)
    (ada,) = invited(project, "Ada")
    agree(ada)
    assert "We store your" in ada.client.get("/me").text
    ada.post("/withdraw", work="keep")
    project.change_raters("Ada", paused=False)
    assert "I agree" in ada.look().text


def test_a_workbook_shows_the_text_and_records_no_consent(project):
    add_pairs(project, 1)
    set_consent(project)
    project.export_workbook("Ada", file := project.folder / "ada.xlsx")
    book = openpyxl.load_workbook(file)
    assert book.worksheets[0]["A2"].value == "We store your ratings."
    book["Pairs"]["E2"] = 4
    book.save(file)
    report = project.import_ratings(file)
    assert "records no consent" in report.notes[-1]
    assert card_facts(project, consent_notes) == ["Paraloom recorded no consent from these raters."]
