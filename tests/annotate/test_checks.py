"""Gold items of pairs that the owner drops, and checks that must not stand out."""

import pytest

from support.projects import (
    CLOSED,
    SHUT,
    WORRY,
    add_articles,
    add_gold,
    add_pairs,
    add_ratings,
    configure,
    on_both_stores,
)
from support.raters import callers, owner_of


@pytest.fixture
def project(new_project):
    """Pair 1 of the store is finished, and one more waits."""
    project = new_project(raters=1)
    configure(project, "rating", check_every=1)
    add_ratings(project, [[5]])
    add_pairs(project, 2)
    return project


def use_as(owner, kind):
    reply = owner.post("/owner/rate/pairs", data={"pair": 1, "kind": kind, "score": 5})
    assert reply.status_code == 303


def decide(owner, decision):
    reply = owner.post("/owner/adjudicate", data={"pair": 1, "decision": decision})
    assert reply.status_code == 303


def in_hand(rater):
    pairs = rater.client.get("/api/next?page=active").json["pairs"]
    return [int(pair["sentence1"][-2]) for pair in pairs]


@on_both_stores
def test_a_dropped_pair_is_taken_back_as_a_check(project):
    (ada,), owner = callers(project, "Ada"), owner_of(project)
    use_as(owner, "check")
    before = in_hand(ada)
    decide(owner, "drop")
    after = in_hand(ada)
    add_pairs(project, 3)
    later = in_hand(ada)
    assert (before, after, later) == ([0, 1], [1], [1, 2])
    assert "Not in use" in owner.get("/owner/rate/pairs/check").text


def test_answers_to_a_check_do_not_count_while_its_pair_is_dropped(project):
    (ada,), owner = callers(project, "Ada"), owner_of(project)
    use_as(owner, "check")
    ada.rate_all(score=0)
    asked = []
    for decision in ("drop", "yes"):
        decide(owner, decision)
        asked.append(project.payments()[-1].checks_answered)
    assert asked == [0, 1]


def test_nobody_practises_on_a_dropped_pair(project):
    (ada,), owner = callers(project, "Ada"), owner_of(project)
    use_as(owner, "practice")
    before = in_hand(ada)
    decide(owner, "drop")
    after = in_hand(ada)
    assert (before, after) == ([], [1])


def test_context_does_not_tell_a_check_from_a_file_from_a_pair(new_project):
    project = new_project(name="news")
    configure(project, "rating", check_every=1)
    add_articles(project, SHUT, f"{CLOSED} {WORRY}")
    project.pair()
    project.select(1)

    def contexts(name):
        (rater,) = callers(project, name)
        queue = rater.client.get("/api/next?page=active").json["queue"]
        return [rater.client.get(f"/api/context/{pair}").text for pair in queue]

    (without_checks,) = contexts("Ada")
    add_gold(project, "checks", [5])
    of_check, of_pair = contexts("Bo")
    assert WORRY in without_checks
    assert of_check == of_pair
