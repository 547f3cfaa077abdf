"""Completion codes while rewrites are wanted, and completions in the table of payments."""

import pytest

from support.commands import run_in
from support.crowds import Guest
from support.projects import SHUT, add_pairs, configure, read_jsonl


def joined(project, *ids, cap=None):
    configure(project, "study", completion="DONE42")
    url, app = project.sign_up(limit=9, cap=cap).url, project.app()
    guests = [Guest(app, url, each) for each in ids]
    for guest in guests:
        guest.join()
        guest.post("/start")
    return guests


def test_a_task_that_another_holds_keeps_nobody_from_their_code(project, tmp_path):
    add_pairs(project, 1)
    (tmp_path / "sentences.txt").write_text(SHUT, "utf-8")
    project.rewrite(tmp_path / "sentences.txt", same=1, changed=0)
    ada, bo = joined(project, "ada", "bo")
    ada.rate()
    while_free = ada.post("/finish").text
    bo.rate()
    held = bo.client.get("/api/rewrites").json["tasks"]
    idle_reason = ada.client.get("/api/next?page=active").json["idle_reason"]
    while_held, for_its_holder = ada.post("/finish").text, bo.post("/finish").text
    assert (len(held), idle_reason["state"]) == (1, "later")
    assert ["DONE42" in page for page in (while_free, while_held, for_its_holder)] == [False, True, False]


def test_nobody_joins_for_pay_while_others_hold_all_the_tasks(project, tmp_path):
    (tmp_path / "sentences.txt").write_text(SHUT, "utf-8")
    project.rewrite(tmp_path / "sentences.txt", same=1, changed=0)
    (ada,) = joined(project, "ada")
    ada.client.get("/api/rewrites")
    Guest(ada.client.application, project.sign_up().url, "bo").join()
    assert [payment.participant_id for payment in project.payments()] == ["ada"]


@pytest.mark.parametrize(
    ("cap", "work", "completion", "status"),
    [(2, "keep", "completed", "withdrawn"), (5, "remove", "ran out of pairs", "to erase")],
)
def test_a_completion_outlasts_a_withdrawal(project, tmp_path, cap, work, completion, status):
    add_pairs(project, 2)
    ada, bo = joined(project, "ada", "bo", cap=cap)
    ada.rate()
    ada.post("/finish")
    bo.rate(most=1)
    for guest in (ada, bo):
        guest.post("/withdraw", work=work)
    project.export_payments(tmp_path / "payments.jsonl")
    rows = read_jsonl(tmp_path / "payments.jsonl")
    table = run_in(project, "payments").output
    assert [(row["completion"], row["status"]) for row in rows] == [(completion, status), (None, status)]
    assert table.count(", then") == 1
