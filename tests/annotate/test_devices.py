"""One rater on several tabs and devices, with and without a connection, in Chromium."""

import mimetypes
import re
import time

import pytest
from playwright.sync_api import expect

from paraloom_annotate.assignment.standing import revision_at
from paraloom_core.store.schema import raters
from support.projects import add_gold, add_pairs, configure, exported, write_jsonl
from support.raters import callers
from support.visits import PHONE, assert_accessible, finishes, pause, scores, shows

DAY = 24 * 3600 * 1000
WRONG_CLOCK = "{ window.wrongBy = %d; const now = Date.now; Date.now = () => now() + wrongBy; }"
HEAR = """(earliest) => {
    const key = Object.keys(localStorage).find((each) => each.endsWith("-stamps"));
    localStorage[key] = JSON.stringify({...JSON.parse(localStorage[key]), earliest});
}"""


@pytest.fixture
def visit(open_link):
    open_link.serve_here()
    return open_link


def device(visit, clock_ahead=0, **options):
    context = visit.stack.enter_context(visit.browser.new_context(**options))
    context.add_init_script(WRONG_CLOCK % clock_ahead)
    return context


def sent(page):
    page.wait_for_function("() => !Object.keys(localStorage).some((key) => key.includes(':'))")


@pytest.mark.parametrize(("ahead", "jump"), [(DAY, 0), (0, 90_000), (0, -DAY)])
def test_the_rater_chooses_between_answers_that_crossed_whatever_the_clocks_say(project, visit, ahead, jump):
    add_pairs(project, 3)
    phone, laptop = visit("Ada", device(visit, ahead)), visit("Ada")
    phone.context.set_offline(True)
    phone.evaluate(f"wrongBy += {jump}")
    phone.keyboard.type("012")
    laptop.keyboard.type("452")
    finishes(laptop)
    phone.context.set_offline(False)
    expect(phone.locator("#notice")).to_contain_text("two devices: 4 / 0.")
    assert scores(project) == [4, 5, 2]
    assert [row["score"] for row in exported(project, "history") if row["source"] == "crossed"] == [0, 1]

    pause(phone)
    phone.keyboard.press("0")
    sent(phone)
    phone.close()
    laptop.reload()
    expect(laptop.locator("#notice")).to_contain_text("two devices: 5 / 1.")
    expect(laptop.locator(".chosen b")).to_have_text(["1", "5"])
    pause(laptop)
    laptop.keyboard.press("1")
    finishes(laptop)
    laptop.keyboard.press("Backspace")
    expect(laptop.locator("#notice")).to_contain_text("two devices: 5 / 1.")
    laptop.keyboard.press("s")
    finishes(laptop)
    assert scores(project) == [0, 5, 2]


def test_a_revision_stands_though_the_clock_was_put_back(project, visit):
    add_pairs(project, 1)
    page = visit("Ada", device(visit))
    page.context.set_offline(True)
    page.keyboard.press("1")
    page.evaluate(f"wrongBy -= {DAY}")
    page.keyboard.press("h")
    pause(page)
    page.click(".scored")
    page.keyboard.press("4")
    page.context.set_offline(False)
    finishes(page)
    assert scores(project) == [4]


def test_answers_that_released_pages_left_are_sent_once_and_replace_no_others(project, visit):
    add_pairs(project, 4)
    with project.app().extensions["paraloom"].store.writing() as connection:
        connection.execute(raters.insert().values(id=7, identity="7", name="Ada", simulated=False))  # as migrated
    page = visit("Ada", device(visit, DAY))
    page.evaluate(
        """() => [{}, {}, {version: 5, earliest: -3}].forEach((stamp, id) => {
            const answer = {...stamp, number: Date.now() + id, method: "PUT", route: "ratings", id, body: {score: 1}};
            localStorage.setItem(`${document.body.dataset.cookie}-7:${answer.number}`, JSON.stringify(answer));
        })"""
    )
    page.close()
    (ada,) = callers(project, "Ada")
    ada.put("0", 4)
    ada.put("2?version=5", 1)  # its reply was lost
    ada.put("2", 3)
    page = visit("Ada", page.context)
    sent(page)
    expect(page.locator("#notice")).to_contain_text("two devices")
    assert {row["id"]: row["score"] for row in exported(project, "ratings")} == {"0": 4, "1": 1, "2": 3}
    expect(page.locator("#count")).to_have_text("3 of 4 rated")


@pytest.mark.parametrize("keys", ["2", "23"])
def test_undo_is_promised_only_for_the_pair_on_which_it_acts(project, visit, keys):
    add_pairs(project, 3)
    page = visit("Ada")
    page.keyboard.press("5")
    page.keyboard.press("h")
    pause(page)
    page.click(".scored")
    callers(project, "Ada")[0].put("0", 4)
    page.context.set_offline(True)
    # The device hears from the server, as through another tab, with no word of this pair.
    page.evaluate(HEAR, revision_at(time.time()))
    page.keyboard.type(keys)
    page.context.set_offline(False)
    sent(page)
    expect(page.locator("#notice")).to_contain_text("already given that pair 4" if keys == "2" else re.compile("^$"))
    page.keyboard.press("Backspace")
    sent(page)
    assert scores(project) == ([4] if keys == "2" else [2])


def test_tabs_follow_each_other(project, visit):
    add_pairs(project, 4)
    tabs = [visit("Ada")]
    tabs.append(visit("Ada", tabs[0].context))
    for number in range(3):
        pause(tabs[0])
        tabs[number % 2].keyboard.press(str(number))
        for tab in tabs:
            shows(tab, number + 1)
            expect(tab.locator("#count")).to_have_text(f"{number + 1} of 4 rated")


def test_a_flag_lands_on_its_own_pair_and_can_be_read_changed_and_withdrawn(project, visit):
    configure(project, "rating", raters=1, hold_minutes=0.001)
    add_pairs(project, 2)
    page = visit("Ada")
    page.keyboard.press("f")
    page.check("[value=language]")
    page.fill("textarea", "German")
    callers(project, "Bo")[0].put("0", 3)
    with page.expect_response("**/api/next*"):
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    pause(page)
    page.get_by_role("button", name="Send and move on").click()
    sent(page)
    assert [(row["id"], row["comment"]) for row in exported(project, "flags")] == [("0", "German")]
    page.reload()
    shows(page, 1)
    page.keyboard.press("h")
    page.get_by_role("button", name="Flagged: Wrong language. German").press("Enter")
    page.keyboard.press("f")
    assert (page.input_value("textarea"), page.is_checked("[value=language]")) == ("German", True)
    page.get_by_role("button", name="Withdraw").press("Enter")
    sent(page)
    assert not exported(project, "flags")
    page.keyboard.press("Backspace")
    sent(page)
    assert [row["comment"] for row in exported(project, "flags")] == ["German"]


def test_a_rater_past_their_share_is_told_what_is_left_and_woken_when_needed(project, visit):
    configure(project, "rating", raters=1)
    add_pairs(project, 6)
    (bo,) = callers(project, "Bo")
    bo.next()
    page = visit("Ada")
    for number, count in enumerate(["0 of 3 rated", "1 of 3", "2 of 3", "3 rated, up to 3 more", "up to 2 more"], 1):
        shows(page, number)
        expect(page.locator("#count")).to_contain_text(count)
        page.keyboard.press(str(number))
    expect(page.locator("#look-again")).to_have_text(re.compile(r"may be needed again.*\d:\d\d"))
    assert page.inner_text("#count") == "5 rated" and page.evaluate("progress.value") < 1
    bo.client.put("/api/skips/0")
    shows(page, 0)


def test_25_pairs_offline_with_a_reload_and_the_link_opened_anew(project, visit):
    add_pairs(project, 40)
    ada, bo = project.invite("Ada", "Bo", base_url=visit.url)
    page = visit.open(ada.url)
    page.click("[value=guidelines]")
    shows(page, 0)
    page.evaluate("navigator.serviceWorker.ready.then(Boolean)")
    while not page.evaluate("caches.match(location.href).then(Boolean)"):
        pause(page)
    visit.is_cut_off = True
    page.keyboard.type("01" * 5)
    page.reload()
    shows(page, 10)
    assert "Keep this page open" not in page.inner_text("#notice")
    page.keyboard.type("23" * 5)
    page.goto(bo.url)
    assert not page.locator("#desk").count()
    page.goto(ada.url)
    shows(page, 20)
    page.keyboard.type("45454")
    expect(page.locator("#count")).to_have_text("25 of 40 rated")
    visit.is_cut_off = False
    sent(page)
    assert scores(project) == [0, 1] * 5 + [2, 3] * 5 + [4, 5, 4, 5, 4]


def test_with_no_service_worker_the_page_warns_and_comes_back_from_the_browsers_cache(project, visit):
    add_pairs(project, 5)
    context = device(visit)
    context.add_init_script("delete Navigator.prototype.serviceWorker")  # as on plain HTTP
    page, warnings = visit("Ada", context), []
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    context.set_offline(True)
    page.keyboard.type("12")
    expect(page.locator("#notice")).to_contain_text("Keep this page open")
    page.goto("about:blank")
    page.go_back()
    shows(page, 2)
    assert warnings == ["beforeunload"]


def test_a_long_pair_on_a_small_screen_shows_that_more_follows_and_stays_where_it_is_read(project, visit, tmp_path):
    long = "The committee postponed its final decision again, " * 9
    rows = [{"sentence1": f"{long} {n}.", "sentence2": f"{long} today."} for n in range(2)]
    project.import_pairs(write_jsonl(tmp_path / "p.jsonl", rows))
    page = visit("Ada", **PHONE | {"viewport": {"width": 320, "height": 480}})
    expect(page.get_by_text("Second sentence below")).to_be_in_viewport()
    page.context.set_offline(True)
    page.keyboard.press("3")
    where = "() => [sentence2, undo].map((each) => each.getBoundingClientRect().top)"
    page.locator(".sentences").evaluate("box => box.scrollTop = 120")
    before = page.evaluate(where)
    page.context.set_offline(False)
    sent(page)
    expect(page.locator("#notice")).to_be_empty()
    assert page.evaluate(where) == before
    page.locator(".sentences").evaluate("box => box.scrollTop = box.scrollHeight")
    expect(page.locator(".cue span:visible")).to_have_count(0)
    assert_accessible(page)
    for opener in ("#help", "#flag"):
        page.tap(opener)
        boxes = [each.bounding_box() for each in page.locator(":is(button, .languages a, .choice):visible").all()]
        assert min(min(box["width"], box["height"]) for box in boxes) >= 44
        page.keyboard.press("Escape")


def test_an_open_page_gets_changed_guidelines(project, visit):
    add_pairs(project, 3)
    page = visit("Ada")
    (project.folder / "guidelines.md").write_text("Numbers matter.", "utf-8")
    page.keyboard.press("1")
    expect(page.locator("#notice")).to_contain_text("guidelines have changed")
    page.click("#help")
    expect(page.locator("#guidelines")).to_contain_text("Numbers matter.")
    page.keyboard.press("Escape")
    expect(page.locator("#notice")).to_be_empty()


def test_a_notice_hides_no_sentence_on_a_small_phone_on_its_side(project, visit):
    add_pairs(project, 3)
    context = device(visit, **PHONE | {"viewport": {"width": 480, "height": 320}})
    context.add_init_script("delete Navigator.prototype.serviceWorker")  # which makes the notice longer
    page = visit("Ada", context)
    context.set_offline(True)
    page.keyboard.press("1")
    expect(page.locator("#notice")).to_contain_text("Keep this page open")
    for part in ("#sentence1", "#sentence2", "#notice", "[data-score='5']", "#undo"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_the_page_loads_where_the_system_calls_scripts_plain_text(project, visit, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_, **__: ("text/plain", None))
    add_pairs(project, 1)
    shows(visit("Ada"), 0)


def test_a_page_with_no_pair_goes_to_practice_that_was_added_meanwhile(project, visit):
    page = visit("Ada")
    add_gold(project, "practice", [5])
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator(".who")).to_have_text("Practice: 1 of 1")
