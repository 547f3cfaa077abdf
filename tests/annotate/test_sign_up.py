"""The sign-up link, completion codes, pauses and the table for paying people."""

from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest

from paraloom import ParaloomError
from paraloom_core import limits
from support.commands import run_in
from support.crowds import Guest, hidden_fields, let_time_pass, ratings_per_pair, set_consent, simulate_crowd
from support.projects import add_gold, add_pairs, configure, exported, on_both_stores

WELCOME = "Please read this first"


def crowd(project, *ids, limit=50, cap=None):
    url, app = project.sign_up(limit=limit, cap=cap).url, project.app()
    return [Guest(app, url, each) for each in ids]


def statuses(project):
    return [(each.participant_id, each.status, each.ratings) for each in project.payments()]


def test_looking_takes_no_place_and_joining_twice_takes_one(project):
    set_consent(project)
    (ada,) = crowd(project, "5f3c", limit=1)
    for _ in range(2):
        form = ada.look()
        Guest(ada.client.application, ada.path).look()
    assert "That is fine" in ada.client.get(ada.path + "&declined=1").text
    page = Guest(ada.client.application, ada.path).send(form)
    assert "Allow cookies" in page.text
    set_consent(project, "Another text.")
    form = ada.send(form)
    assert "has changed" in form.text and project.raters() == []

    ticket = {"Cookie": "; ".join(f"{each.key}={each.value}" for each in ada.client._cookies.values())}
    lost = ada.client.application.test_client(use_cookies=False)
    for _ in range(2):
        reply = lost.post(ada.path, data=hidden_fields(form), headers=ticket)
        assert reply.status_code == 303
    assert WELCOME in ada.look().text
    page = ada.send(form)
    assert WELCOME in page.text
    assert [rater.name for rater in project.raters()] == ["participant-1"] and project.sign_up().joined == 1
    assert "Another text." in ada.client.get("/me").text


@on_both_stores
def test_people_who_join_together_never_pass_the_limit(project):
    guests = crowd(project, *map(str, range(12)), limit=5)
    forms = [guest.look() for guest in guests]
    with ThreadPoolExecutor(12) as threads:
        pages = [page.text for page in threads.map(Guest.send, guests, forms)]
    assert sum(WELCOME in page for page in pages) == 5 == len(project.raters())
    assert sum("All places are taken" in page for page in pages) == 7


def test_closing_or_replacing_the_link_leaves_those_who_joined(project):
    result = run_in(project, "signup", status=1)
    assert "--limit" in result.stderr
    ada, bo = crowd(project, "a", "b")
    ada.join()
    form = bo.look()
    result = run_in(project, "signup", "--close")
    assert "Sign-up is closed. Joined: 1 of 50" in result.output
    page = bo.send(form)
    assert "is closed" in page.text
    assert WELCOME in ada.look().text
    project.sign_up(is_open=True, new_link=True)
    page = bo.send(form)
    assert bo.look().status_code == 404 == page.status_code
    assert "has been replaced" in page.text
    assert WELCOME in ada.look().text
    ada.path = ada.path.partition("?")[0]
    assert "I am \u2068participant-1" in ada.look().text
    for terms in ({"limit": 0}, {"cap": -1}, {"limit": 7, "base_url": "lab.example"}):
        with pytest.raises(ParaloomError):
            project.sign_up(**terms)
    assert project.sign_up().limit == 50


def test_the_id_is_no_password_but_the_owner_can_help(project):
    configure(project, "study", contact="lab@uni.example")
    ada, stranger = crowd(project, "5F3C", "5f3c")
    ada.join()
    refused = stranger.join()
    assert refused.status_code == 409 and "ask the organiser" in refused.text and "lab@uni.example" in refused.text
    for attempt in ("/", "/me", "/api/history", "/r/5F3C"):
        assert stranger.client.get(attempt).status_code in (401, 404)
    result = run_in(project, "invite", "5f3c", status=1)
    assert "participant id of 'participant-1'" in result.stderr
    stranger.client.get(f"/r/{project.invite('participant-1')[0].token}")
    assert "5F3C" in stranger.client.get("/me").text


def test_a_class_types_its_ids_and_may_share_a_browser(project):
    configure(project, "study", ask_for_id=True)
    (desk,) = crowd(project, None)
    page = desk.join(id=" ")
    assert "missing or not valid" in page.text
    page = desk.join(id="007")
    assert WELCOME in page.text
    assert "in use by" in desk.look().text
    desk.path += "?other=1"
    page = desk.join(id="007")
    assert "already joined" in page.text
    page = desk.join(id="=1+1")
    assert "participant-2" in page.text
    project.export_payments(file := project.folder / "pay.xlsx")
    cells = [row[1] for row in openpyxl.load_workbook(file).active.iter_rows(min_row=2)]
    assert [(cell.value, cell.data_type) for cell in cells] == [("007", "s"), ("=1+1", "s")]


def test_a_placeholder_is_no_id_and_joining_has_a_rate_limit(project, monkeypatch):
    monkeypatch.setattr(limits, "SIGN_UPS_A_MINUTE", 2)
    ada, bo = crowd(project, "{{%25PROLIFIC_PID%25}}", "b")
    page = ada.join()
    assert "Please type it" in page.text
    page = ada.join(id="a")
    assert WELCOME in page.text
    page = bo.join()
    assert page.status_code == 429
    assert statuses(project) == [("a", "not started", 0)]


def test_the_code_is_shown_only_when_it_is_earned(new_project):
    project = new_project(raters=2)
    add_pairs(project, 4)
    configure(project, "study", completion="https://platform.example/complete?cc=DONE42")
    full, skipper, holder, short, late = crowd(project, "full", "skipper", "holder", "short", "late", cap=3)
    for guest in (full, skipper, holder, short):
        guest.join()
        guest.post("/start")
    full.rate(2)
    pages = [full.look(), full.post("/finish"), full.client.get("/me")]
    assert not any("DONE42" in page.text for page in pages)
    full.rate()
    set_consent(project)  # a new text does not stand between them and their pay
    assert "Finish and get your code" in full.look().text
    shown = full.post("/finish")
    assert '<b id="code" dir="auto">DONE42</b>' in shown.text
    assert "complete?cc=" in full.look().text

    set_consent(project, "")
    for pair in range(4):
        skipper.client.put(f"/api/skips/{pair}")
    shown = skipper.post("/finish")
    assert "Not finished yet" in shown.text
    holder.rate(0)
    reply = short.rate(2)
    assert reply["pair"]
    shown = short.post("/finish")
    assert "Not finished yet" in shown.text
    short.client.put("/api/skips/3")
    shown = short.post("/finish")
    assert "DONE42" in shown.text
    assert statuses(project) == [
        ("full", "completed", 3),
        ("skipper", "not started", 0),
        ("holder", "not started", 0),
        ("short", "ran out of pairs", 2),
    ]
    holder.client.get("/api/next?ahead=2")
    project.import_ratings(_one_more_rating(project))
    assert "No pair needs a new rater" in late.look().text
    let_time_pass(late.client.application, 11)
    shown = late.join()
    assert WELCOME in shown.text
    reply = short.rate()
    assert reply == {"pair": None, "stopped": "completed"}


def _one_more_rating(project):
    (file := project.folder / "more.csv").write_text("id,annotator,score\n3,Owner,3\n")
    return file


def test_failing_the_practice_gives_the_other_code(project):
    add_pairs(project, 1)
    add_gold(project, "practice", [5])
    configure(project, "study", completion="DONE42", screen_out="OUT7")
    (ada,) = crowd(project, "a")
    ada.join()
    ada.post("/start")
    for _ in range(2):
        page = ada.client.get("/")
        assert "OUT7" not in page.text
        ada.client.post("/practice", data=hidden_fields(page) | {"score": 0})
    assert "OUT7" in ada.client.get("/").text
    shown = ada.post("/finish")
    assert "DONE42" not in shown.text
    assert statuses(project) == [("a", "failed practice", 0)]


def test_a_rater_who_fails_checks_is_paused_reversibly_and_loses_nothing(new_project):
    project = new_project(raters=1)
    add_pairs(project, 9)
    add_gold(project, "checks", [5] * 5)
    configure(project, "rating", check_every=1)
    configure(project, "study", pause_below=0.5, pause_after=2)
    (ada,) = crowd(project, "a")
    ada.join()
    reply = ada.rate(score=0, seconds=600)
    assert reply == {"pair": None, "stopped": "paused"}
    assert "is paused" in ada.look().text
    ada.client.put("/api/ratings/7", json={"score": 4, "seconds": 30})  # from a device that was offline
    (paid,) = project.payments()
    assert (paid.status, paid.ratings, paid.checks_right, paid.checks_answered) == ("paused", 2, 0, 2)
    assert paid.active_minutes == 6.5 and project.status().ratings == 1
    result = run_in(project, "payments")
    assert "paused" in result.output

    run_in(project, "raters", "a", "--resume")
    assert project.status().ratings == 2
    reply = ada.rate(score=5)
    assert reply == {"pair": None}
    assert project.status().ratings == 9


def test_every_pair_gets_exactly_its_number_from_a_crowd_that_partly_walks_away(new_project):
    project = new_project(raters=3)
    add_pairs(project, 24)
    set_consent(project)
    configure(project, "study", completion="DONE42")
    workers = simulate_crowd(project, people=12, cap=6, walk_away=0.3, at_once=5, seed=1)
    assert ratings_per_pair(exported(project, "ratings")) == {3: 24}
    assert any(0 < worker.rated == worker.patience for worker in workers)
    paid = {int(each.participant_id, 16): each.ratings for each in project.payments()}
    assert [paid.get(number, 0) for number in range(len(workers))] == [worker.rated for worker in workers]
    assert all(worker.got_code and worker.rated <= 6 for worker in workers if worker.rated and worker.patience is None)
