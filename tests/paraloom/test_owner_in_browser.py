"""The owner's pages, in Chromium."""

import json
import re
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from paraloom_core.workspace import Workspace
from support.projects import (
    CLOSED,
    SHUT,
    WORRY,
    add_articles,
    add_ratings,
    configure,
    exported,
    numbered_pairs,
    write_jsonl,
)
from support.raters import callers
from support.servers import nginx
from support.visits import PHONE, assert_accessible, finishes, lose_replies, pause, scores, shows

TIE = [2, 2, 3, 3]
LIBRARY = (
    "Volunteers painted the village library green during the summer holidays.",
    "During the summer holidays, the village library got green walls from volunteers.",
)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def press(within, name):
    """As someone who has read the screen."""
    pause(button(within, name).page)
    button(within, name).click()


def follow(page, name):
    pause(page)
    page.get_by_role("link", name=name).click()
    page.wait_for_load_state()


def tap_twice(control):
    """The second tap comes just after the page has drawn the server's answer to the first."""
    page = control.page
    control.scroll_into_view_if_needed()
    box = control.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.evaluate(
        """([x, y]) => addEventListener("screenchange", () => queueMicrotask(() => {
            const click = new MouseEvent("click", { bubbles: true, cancelable: true, clientX: x, clientY: y });
            document.elementFromPoint(x, y).dispatchEvent(click);
            document.body.dataset.tapped = "twice";
        }), { once: true })""",
        [x, y],
    )
    page.touchscreen.tap(x, y)
    expect(page.locator("body")).to_have_attribute("data-tapped", "twice")
    pause(page)


def flag(rater, pair, comment=""):
    response = rater.client.put(f"/api/flags/{pair}", json={"reason": "broken", "comment": comment})
    assert response.status_code == 200


def downloaded(page):
    with page.expect_download() as download:
        press(page, "Download the release")
    with zipfile.ZipFile(download.value.path()) as archive:
        return {row["id"]: row["label"] for row in map(json.loads, archive.read("corpus.jsonl").splitlines())}


def curating(project, open_link, *articles, **device):
    add_articles(project, *articles)
    project.pair()
    page = open_link.owner(**device)
    follow(page, re.compile("^Pair$"))  # a phone lists only the pages of the present step
    follow(page, "Curate")
    expect(page.locator("#candidate")).to_be_visible()
    return page


@pytest.mark.parametrize("backend", ["postgresql"])
def test_all_works_on_postgresql_behind_https_and_a_sub_path_as_documented(project, open_link, stack, tmp_path):
    project.import_pairs(write_jsonl(tmp_path / "p.jsonl", [numbered_pairs(1)[0] | {"id": "http://a.example/../b#1"}]))
    manual = (Path(__file__).parents[2] / "docs/hosting.md").read_text("utf-8")
    location = re.search(r"location /.*?\}", manual, re.DOTALL)[0].replace("http://127.0.0.1:8000", open_link.serve())
    open_link.url = stack.enter_context(nginx(tmp_path, location)) + "/rate"
    configure(project, "rating", raters=1)
    owner, failed = open_link.owner(ignore_https_errors=True), []
    owner.on("response", lambda response: response.status >= 400 and failed.append(response.url))
    owner.fill("[name=names]", "Ada")
    press(owner, "Make links")
    page = open_link.open(owner.input_value(".link"), ignore_https_errors=True)
    page.get_by_role("button", name="Start").click()
    shows(page, 0)
    page.keyboard.press("4")
    finishes(page)
    assert (page.url.partition("#")[0], scores(project)) == (f"{open_link.url}/", [4])

    add_ratings(project, [[0, 5]] * 21, numbered_pairs(22)[1:])
    follow(owner, "Dashboard")  # the sidebar grows as pages load
    follow(owner, "Adjudicate")
    follow(owner, "More pairs")
    press(owner, "Not a paraphrase")
    follow(owner, "Decided: 1")
    expect(owner.get_by_text("First of pair 21.")).to_be_visible()

    add_articles(project, SHUT, CLOSED)
    project.pair()
    follow(owner, "Dashboard")
    follow(owner, "Curate")
    press(owner, "Drop (D)")
    follow(owner, "Dropped: 1")
    press(owner, "Restore")
    expect(owner.get_by_text("Dropped: 0")).to_be_visible()
    follow(owner, "Candidates")
    press(owner, "Keep (K)")
    expect(owner.locator("#queued")).to_have_text("23")

    follow(owner, "Dashboard")
    owner.get_by_label("Change Ada").click()
    owner.get_by_role("textbox", name="New name").fill("Zoë")
    press(owner, "Save")
    expect(owner.get_by_role("rowheader", name="Zoë")).to_be_visible()
    assert owner.url == f"{open_link.url}/owner#raters"
    labels = downloaded(owner)
    assert (len(labels), labels["21"], failed) == (22, 0, [])
    for visitor in (owner, page):
        assert {(cookie["path"], cookie["secure"]) for cookie in visitor.context.cookies()} == {("/rate", True)}
    assert "/r/" not in (tmp_path / "access.log").read_text("utf-8")


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_the_owner_adjudicates_downloads_and_excludes(project, open_link, device):
    add_ratings(project, [[2, 2, 3, 3], [5, 5, 5, 4]])
    page = open_link.owner(**device)
    page.get_by_role("link", name="waiting for your decision: 1").click()
    assert_accessible(page)
    page.get_by_role("button", name="Not a paraphrase").click()
    expect(page.get_by_text("Decided: 1")).to_be_visible()
    page.get_by_role("link", name="Dashboard").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.suggested_filename == "release.zip"
    page.get_by_label("Change r2").click()
    assert_accessible(page)
    page.get_by_role("button", name="Exclude").click()
    expect(page.get_by_text("2 not counted")).to_be_visible()
    assert project.status().finished_pairs == 0


def test_the_owner_curates_by_key(project, open_link):
    add_articles(project, f"{SHUT} It said so today.", f"{CLOSED} {WORRY}")
    project.pair()
    page = open_link.owner()
    page.get_by_role("link", name="Curate").click()
    expect(page.locator(".side mark", has_text="cracks")).to_have_count(2)
    assert_accessible(page)
    page.keyboard.press("d")
    expect(page.locator("#empty")).to_be_visible()
    page.keyboard.press("u")
    expect(page.locator("#candidate")).to_be_visible()
    page.keyboard.press("2")
    expect(page.locator("#partners")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="People worry").click()
    page.keyboard.press("3")
    assert_accessible(page)
    page.click("#join-after")
    page.get_by_role("button", name="Use this text").click()
    page.keyboard.press("k")
    expect(page.locator("#queued")).to_have_text("1")
    shown = open_link("Ada").locator(".sentences p").all_inner_texts()
    assert sorted(shown) == [WORRY, f"{SHUT} It said so today."]


def test_a_flag_outlives_a_withdrawn_decision_and_the_download_says_what_it_left_out(project, open_link):
    add_ratings(project, [[4, 4, 4, 4]] * 3 + [[4]])
    (ada,) = callers(project, "Ada")
    flag(ada, 1)
    flag(ada, 2)
    page = open_link.owner()
    follow(page, "Adjudicate")
    first, second = page.locator(".case").all()
    press(first, "Drop the pair")
    press(first, "Withdraw my decision")
    expect(first.get_by_text("Flag from Ada")).to_have_class("flag note")
    press(second, "Leave it to the raters")
    follow(page, "Decided: 1")
    expect(page.locator(".case")).to_contain_text("Left to the raters")
    assert_accessible(page)
    dashboard = open_link.open(f"{open_link.url}/owner", page.context)
    expect(dashboard.locator("#release-contents")).to_contain_text("2. Left out: 1 unfinished, 1 flagged")
    page.bring_to_front()
    press(page, "Withdraw my decision")
    expect(page.get_by_text("Waiting: 2")).to_be_visible()
    dashboard.bring_to_front()
    assert list(downloaded(dashboard)) == ["0"]
    expect(dashboard.locator("#release-contents")).to_contain_text("1. Left out: 1 unfinished, 2 flagged")


def test_an_old_tab_erases_no_decision_and_closes_no_flag_that_it_has_not_shown(project, open_link):
    add_ratings(project, [[4, 4, 4, 4]])
    ada, bo = callers(project, "Ada", "Bo")
    flag(ada, 0)
    old = open_link.owner()
    follow(old, "Adjudicate")
    old.fill("[name=comment]", "Typed here.")
    new = open_link.open(old.url, old.context)
    press(new, "Not a paraphrase")
    expect(new.get_by_text("Decided: 1")).to_be_visible()
    flag(bo, 0, "Cut off.")
    old.bring_to_front()
    press(old, "Leave it to the raters")
    expect(old.get_by_role("alert")).to_contain_text("not saved")
    expect(old.locator(".case")).to_contain_text(re.compile("New flag from Bo.*Your decision: Not a", re.DOTALL))
    expect(old.locator("[name=comment]")).to_have_value("Typed here.")
    press(old, "Keep my decision")
    expect(old.get_by_text("Waiting: 0")).to_be_visible()
    assert [row["decision"] for row in exported(project, "flags")] == ["no", "no"]


def test_deciding_moves_nothing_keeps_other_notes_and_skips_no_pair(project, open_link):
    add_ratings(project, [TIE] * 41)
    page = open_link.owner(**PHONE)
    follow(page, "Results")
    follow(page, "Adjudicate")
    cards = page.locator(".case").all()
    cards[9].get_by_role("textbox").fill("Ask Ada.")
    button(cards[8], "Paraphrase").scroll_into_view_if_needed()
    before = cards[9].bounding_box()
    tap_twice(button(cards[8], "Paraphrase"))
    expect(page.get_by_text("Decided: 1")).to_be_visible()
    assert (cards[9].bounding_box(), page.locator(".done").count()) == (before, 1)
    expect(cards[9].get_by_role("textbox")).to_have_value("Ask Ada.")
    follow(page, "More pairs")
    expect(page.locator(".case").first).to_contain_text("First of pair 20.")
    follow(page, "More pairs")
    press(page, "Debatable")
    expect(page.get_by_text("Waiting: 39")).to_be_visible()
    page.reload()
    expect(page.locator(".case")).to_have_count(19)
    follow(page, "Earlier pairs")
    expect(page.locator(".case", has_text="First of pair 9.").get_by_role("textbox")).to_have_value("Ask Ada.")


def test_a_decision_whose_answer_is_lost_can_be_sent_again(project, open_link):
    add_ratings(project, [TIE])
    page = open_link.owner()
    follow(page, "Adjudicate")
    lose_replies(page, "**/adjudicate", times=1)
    press(page, "Paraphrase")
    expect(page.get_by_role("alert")).to_contain_text("No answer came")
    press(page, "Paraphrase")
    press(page, "Withdraw my decision")
    expect(button(page, "Debatable")).to_be_visible()
    expect(page.get_by_text("Decided: 0")).to_be_visible()


def test_a_double_tap_drops_one_candidate_which_can_be_seen_and_restored(project, open_link):
    page = curating(project, open_link, SHUT, CLOSED, *LIBRARY, **PHONE)
    shown = page.locator(".sentence").all_inner_texts()
    pause(page)
    tap_twice(button(page, "Drop (D)"))
    follow(page, "Dropped: 1")
    expect(page.locator(".sentence")).to_have_text(shown)
    assert_accessible(page)
    press(page, "Restore")
    expect(page.get_by_text("Dropped: 0")).to_be_visible()
    assert project.select(2).selected == 2


def test_dropping_a_pair_that_was_queued_meanwhile_leads_to_where_it_can_be_dropped(project, open_link):
    page = curating(project, open_link, SHUT, CLOSED)
    project.select(1)
    press(page, "Drop (D)")
    expect(page.locator("#notice")).to_contain_text("it was not dropped")
    expect(page.locator("#queued")).to_have_text("1")
    follow(page, "Decide on it")
    press(page, "Drop the pair")
    expect(page.get_by_text("Your decision: Dropped")).to_be_visible()
    assert callers(project, "Ada")[0].next() is None


def test_curation_goes_on_by_itself_after_a_pairing_run(project, open_link):
    page = curating(project, open_link, SHUT, CLOSED)
    with closing((workspace := Workspace(project.folder)).store), workspace.alone("pairing"):
        page.reload()
        expect(page.locator("#notice")).to_contain_text("pairing run")
    expect(page.locator("#candidate")).to_be_visible()
    expect(page.locator("#notice")).to_be_empty()


def test_undo_takes_back_the_last_step_whatever_it_was(project, open_link):
    page = curating(project, open_link, f"{SHUT} {LIBRARY[0]}", f"{CLOSED} {LIBRARY[1]} {WORRY}")
    shown, seen = page.locator(".side .sentence"), []

    def step(*buttons):
        seen.append(shown.all_inner_texts())
        for each in buttons:
            pause(page)
            each.click()
        expect(shown).not_to_have_text(seen[-1])

    step(button(page, "Keep (K)"))
    step(button(page, "Replace (2)"), page.get_by_role("button", name="People worry"))
    step(button(page, "Mend (4)"), page.locator("#join-before"), button(page, "Use this text"))
    for earlier in reversed(seen):
        assert project.status().pairs == 1
        press(page, "Undo (U)")
        expect(shown).to_have_text(earlier)
    expect(button(page, "Undo (U)")).to_be_disabled()
    assert project.status().pairs == 0


def test_a_long_name_hides_nothing_on_a_phone_and_can_be_changed(project, open_link):
    project.invite(long := "W" * 100, "Bo")
    project.change_raters("Bo", excluded=True)
    page = open_link.owner(**PHONE)
    edges = page.locator("tbody :is(th, td)").evaluate_all("cells => cells.map(c => c.getBoundingClientRect().right)")
    assert len(edges) == 18 and max(edges) <= PHONE["viewport"]["width"]
    for name, answer in (("bo", "another rater's name"), ("Ada", "Ada")):
        follow(page, re.compile("^Dashboard"))
        page.get_by_label(f"Change {long}").click()
        page.get_by_role("textbox", name="New name").fill(name)
        press(page, "Save")
        expect(page.get_by_text(answer)).to_be_visible()
    page.get_by_label("Invite raters").fill("Bo")
    press(page, "Make links")
    expect(page.get_by_text("This rater is excluded")).to_be_visible()
    assert_accessible(page)
