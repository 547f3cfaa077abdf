"""What Curate's steps use up, and what the dashboard advises once candidates run out."""

import pytest
from playwright.sync_api import expect

from support.owning import text_of
from support.projects import CLOSED, SHUT, WORRY, add_articles, add_pairs, on_both_stores
from support.raters import owner_of
from support.visits import pause

PAINTED = "Volunteers painted the village library green during the summer holidays."
GREEN = "During the summer holidays, the village library got green walls from volunteers."


@pytest.fixture
def paired(project):
    add_articles(project, f"{SHUT} {PAINTED}", f"{CLOSED} {GREEN} {WORRY}")
    project.pair()
    return project


def candidates_of(owner):
    """The ids of each candidate's sentences, by its first sentence."""
    pairs = owner.get("/owner/api/candidates").json["pairs"]
    return {first["text"]: [first["id"], second["id"]] for first, second in pairs}


def keep(owner, ids, *texts):
    return owner.post("/owner/api/keep", json={"ids": ids, "texts": texts})


@pytest.mark.parametrize("mended", [f"{SHUT} {PAINTED}", f"{SHUT[:-1]}, and v{PAINTED[1:-10]}."])
def test_a_joined_neighbour_is_not_queued_again_until_that_is_undone(paired, mended):
    owner = owner_of(paired)
    drawn = candidates_of(owner)
    kept = keep(owner, drawn[SHUT], mended, CLOSED).json
    left = candidates_of(owner)
    partners = owner.get(f"/owner/api/partners/{drawn[PAINTED][1]}").json["sentences"]
    from_an_old_tab = keep(owner, drawn[PAINTED], PAINTED, GREEN)
    selected = paired.select(5, keep_junk=True).selected
    owner.post("/owner/api/undo", json=kept)
    assert (left, partners, from_an_old_tab.status_code, selected) == ({}, [], 409, 0)
    assert candidates_of(owner) == drawn


def test_a_queued_neighbour_cannot_be_joined_and_another_edit_uses_up_none(paired):
    owner = owner_of(paired)
    drawn = candidates_of(owner)
    edited = keep(owner, drawn[PAINTED], f"Last year, or so they say, {PAINTED}", f"{GREEN} {WORRY}")
    joined = keep(owner, drawn[SHUT], f"{SHUT} {PAINTED}", CLOSED)
    alone = keep(owner, drawn[SHUT], SHUT, CLOSED)
    assert [reply.status_code for reply in (edited, joined, alone)] == [200, 409, 200]


@on_both_stores
@pytest.mark.parametrize("draw", [lambda project: project.select(5), lambda project: candidates_of(owner_of(project))])
def test_filling_the_queue_is_advised_only_while_a_candidate_may_be_usable(paired, draw):
    owner = owner_of(paired)
    dropped = [owner.post("/owner/api/drop", json={"ids": ids}).json for ids in candidates_of(owner).values()]
    draw(paired)
    with_none = text_of(owner.get("/owner").text)
    owner.post("/owner/api/undo", json=dropped[0])
    with_one = text_of(owner.get("/owner").text)
    assert "No usable candidate is left" in with_none and "Fill the queue" not in with_none
    assert "Fill the queue" in with_one


def test_texts_that_wait_to_be_paired_are_mentioned_during_the_rating(project):
    add_pairs(project, 1)
    add_articles(project, SHUT, CLOSED)
    before = text_of(owner_of(project).get("/owner").text)
    project.pair()
    after = text_of(owner_of(project).get("/owner").text)
    assert "Texts that wait to be paired: 2. Press “Find pairs” under Pairing." in before
    assert "wait to be paired" not in after


def test_drop_takes_the_pair_on_the_screen_and_a_joined_neighbour_does_not_come_next(paired, open_link):
    page = open_link.owner()
    page.goto(f"{open_link.url}/owner/curate")
    shown = page.locator(".side .sentence")
    expect(page.locator("#candidate")).to_be_visible()
    drawn = shown.all_inner_texts()

    def press(*names):
        for name in names:
            pause(page)
            page.get_by_role("button", name=name).first.click()

    press("Replace (2)", "People worry", "Drop (D)")
    expect(page.locator("#tabs span")).to_have_text("1")
    expect(shown).to_have_text(drawn)
    assert WORRY in owner_of(paired).get("/owner/curate/dropped").text

    press("Mend (3)", "Put ", "Use this text", "Keep (K)")
    expect(page.locator("#empty")).to_be_visible()
    assert paired.status().pairs == 1
