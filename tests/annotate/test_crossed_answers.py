"""Answers from pages on several devices, of whose clocks nothing is known, and for whom they are sent."""

import re
from itertools import count

import pytest

from support.projects import CLOSED, SHUT, WORRY, add_pairs, exported, on_both_stores
from support.raters import callers


class Page:
    """Sends as outbox.js does."""

    def __init__(self, rater, device, route="next"):
        self.client, self.device, self.route, self.numbers = rater.client, device, route, count(1)
        self.look()

    def look(self):
        reply = self.client.get(f"/api/{self.route}?page=active").json
        self.earliest = reply["time"]
        return reply

    def send(self, path, method="PUT", number=None, **body):
        """The reply comes too late to be heard before the next answer."""
        query = f"device={self.device}&version={number or next(self.numbers)}&earliest={self.earliest}&page=backlog"
        return self.client.open(f"/api/{path}?{query}", method=method, json=body).json["receipt"]["outcome"]

    def choices(self, part="score"):
        return [[each[part] for each in (one["standing"], *one["others"])] for one in self.look()["crossings"]]


@pytest.fixture
def pages(project):
    add_pairs(project, 1)
    (ada,) = callers(project, "Ada")
    return [Page(ada, device) for device in ("laptop", "phone", "tablet")]


def score(project):
    (rating,) = exported(project, "ratings")
    return rating["score"]


@on_both_stores
def test_every_devices_last_word_waits_for_the_choice(project, pages):
    laptop, phone, tablet = pages
    for page, given in ((laptop, 4), (phone, 4), (phone, 2), (tablet, 0), (laptop, 5)):
        page.send("ratings/0", score=given)
    phone.send("ratings/0", number=2, score=2)
    assert (score(project), tablet.choices()) == (5, [[5, 2, 0]])
    assert [row["score"] for row in exported(project, "history") if row["source"] == "crossed"] == [2, 0]
    tablet.send("ratings/0", score=2)
    assert (score(project), phone.choices()) == (2, [])


def test_a_crossed_answer_stands_once_the_other_is_undone(project, pages):
    laptop, phone, _ = pages
    laptop.send("ratings/0", score=4)
    phone.send("ratings/0", score=1)
    laptop.send("answers/0", "DELETE", number=1)
    assert (score(project), phone.choices()) == (1, [])


def test_flags_cross_each_other_but_not_a_score(project, pages):
    laptop, phone, tablet = pages
    laptop.send("flags/0", reason="other", comment="One.")
    outcome = tablet.send("ratings/0", score=3)
    assert outcome == "stored"
    phone.send("flags/0", reason="other", comment="Two.")
    tablet.send("skips/0")
    assert phone.choices("comment") == [["One.", "Two."]]
    phone.send("flags/0", reason="other", comment="One.")
    assert phone.choices("comment") == []


@on_both_stores
def test_a_rewrite_that_crossed_another_is_kept_until_the_writer_chooses(project):
    (file := project.folder / "sentences.txt").write_text(SHUT, "utf-8")
    project.rewrite(file, same=1, changed=0)
    (ada,) = callers(project, "Ada")
    laptop, phone = (Page(ada, device, "rewrites") for device in ("laptop", "phone"))

    def shown():
        (task,) = phone.look()["tasks"]
        return task["text"], task["kept"], task["refusal"]

    for page, text in ((laptop, "A first try."), (phone, WORRY), (laptop, CLOSED)):
        page.send("rewrites/1", text=text)
    laptop.send("rewrites/1", number=1, text="A first try.")
    assert shown() == (CLOSED, WORRY, "crossed")
    phone.send("rewrites/1", text=WORRY)
    assert shown() == (WORRY, CLOSED, None)


def test_a_reply_tells_of_changed_guidelines_only(project):
    (ada,) = callers(project, "Ada")
    keys = []
    for text in ("Be kind.", "Be kind.", "Numbers matter."):
        (project.folder / "guidelines.md").write_text(text, "utf-8")
        keys.append(ada.client.get("/api/next?page=idle").json["guidelines"])
    assert keys[0] == keys[1] != keys[2]
    assert ada.client.get("/api/guidelines").json["key"] == keys[2]


def test_a_delivery_key_sends_its_raters_answers_and_opens_nothing(project):
    add_pairs(project, 2)
    ada, bo = callers(project, "Ada", "Bo")
    identity, key = re.search(r'data-rater="(\w+)" data-delivery-key="(\w+)"', ada.client.get("/").text).groups()
    headers = {"X-Rater": identity, "X-Delivery-Key": key}
    reply = bo.client.put("/api/ratings/0", json={"score": 1}, headers=headers)
    assert reply.json == {"pair": None, "stopped": "signed out"}
    refused = [
        bo.client.get("/api/history", headers=headers),
        bo.client.post("/withdraw", data={"work": "remove"}, headers=headers),
        bo.client.put("/api/ratings/1", json={"score": 1}, headers=headers | {"X-Delivery-Key": "wrong"}),
        bo.client.put("/api/ratings/1", json={"score": 1}, headers=headers | {"X-Delivery-Key": key[::-1]}),
        bo.client.put("/api/ratings/1", json={"score": 1}, headers={"X-Rater": "2"}),  # his row, once another's
    ]
    project.change_raters("Ada", revoke=True)
    refused.append(bo.client.put("/api/ratings/1", json={"score": 1}, headers=headers))
    assert [reply.status_code for reply in refused] == [401] * 6
    assert project.status().raters == {"Ada": 1, "Bo": 0}
