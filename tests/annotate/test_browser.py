"""The raters' pages, in Chromium."""

import re

from playwright.sync_api import expect

from paraloom.demo.sites import demo_sites
from support.commands import run_in
from support.projects import (
    CLOSED,
    SHUT,
    add_articles,
    add_gold,
    add_pairs,
    configure,
    exported,
    read_jsonl,
    write_jsonl,
)
from support.visits import PHONE, Visits, assert_accessible, cut_off, finishes, lose_replies, pause, scores, shows

PICTURE = bytes.fromhex("47494638396101000100800000000000ffffff2c00000000010001000002024401003b")


def test_four_raters_rate_crawled_pairs_into_a_release(project, open_link, tmp_path):
    with demo_sites() as urls:
        run_in(project, "crawl", *urls, "--delay", 0)
    run_in(project, "pair")
    run_in(project, "select", "--count", 5)
    plan = {(4, 5, 5, 4): 1, (0, 0, 1, 0): 0, (2, 3, 3, 2): None, (3, 3, 3, 0): 1, (5, 2, 2, 2): 0}
    pages = [open_link("Ada"), open_link("Bo"), open_link("Cem", **PHONE), open_link("Dua")]
    planned = {}
    for done in range(5):
        pause(pages[0])
        for rater, page in enumerate(pages):
            shown = frozenset(page.locator(".sentences p").all_inner_texts())
            score = planned.setdefault(shown, list(plan)[min(len(planned), 4)])[rater]
            if rater < 2:
                page.keyboard.press(str(score))
            elif rater == 2:
                page.tap(f"[data-score='{score}']")
            else:
                page.click(f"[data-score='{score}']")
            expect(page.locator("#count")).to_contain_text(f"{done + 1} ")
    for page in pages:
        expect(page.get_by_text("All done")).to_be_visible()
    run_in(project, "export", "corpus", tmp_path / "release")
    corpus = read_jsonl(tmp_path / "release" / "corpus.jsonl")
    assert {
        frozenset((row["sentence1"], row["sentence2"])): (row["label"], row["score"], row["ratings"]) for row in corpus
    } == {shown: (plan[given], sum(given) / 4, 4) for shown, given in planned.items()}
    assert len(corpus) == 5


def test_long_sentences_and_all_buttons_fit_a_phone_and_text_stays_text(project, open_link, tmp_path):
    long = "<img src=x onerror=alert(1)> " + "The committee postponed its final decision again, " * 5
    project.import_pairs(write_jsonl(tmp_path / "p.jsonl", [{"sentence1": long, "sentence2": long + "today."}]))
    page = open_link("<b>Ada</b>", **PHONE)
    for target in [page.locator("#sentence1"), page.locator("#sentence2"), *page.locator("[data-score]").all()]:
        expect(target).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    assert page.inner_text("#sentence1").startswith(long.strip()) and page.inner_text(".who bdi") == "<b>Ada</b>"


def test_a_double_click_rates_one_pair_and_undo_takes_it_back(project, open_link):
    add_pairs(project, 2)
    page = open_link("Ada")
    page.dblclick("[data-score='5']", delay=60)
    shows(page, 1)
    page.keyboard.press("Backspace")
    shows(page, 0)
    assert page.inner_text("#count") == "0 of 2 rated"
    page.keyboard.type("40")
    finishes(page)
    page.click("#undo")
    page.keyboard.press("1")
    finishes(page)
    assert scores(project) == [4, 1] and page.inner_text("#count") == "2 rated"


def test_the_first_load_is_small_and_a_rating_is_one_request(project, open_link):
    add_pairs(project, 3)
    open_link("Ada")
    context, responses = open_link.stack.enter_context(open_link.browser.new_context()), []
    context.on("response", lambda response: responses.append(response))
    page = open_link("Ada", context)
    assert all(response.url.startswith(open_link.url) for response in responses)
    assert sum(len(response.body()) for response in responses) < 100_000
    assert "/r/" not in page.url
    responses.clear()
    page.keyboard.type("123")
    finishes(page)
    assert [response.request.method for response in responses] == ["PUT"] * 3


def test_ratings_made_offline_wait_visibly_and_outlive_the_tab(project, open_link):
    add_pairs(project, 5)
    page = open_link("Ada")
    page.context.set_offline(True)
    page.keyboard.type("015")
    page.keyboard.press("Backspace")
    page.keyboard.press("2")
    shows(page, 3)
    expect(page.locator("#notice")).to_contain_text("Kept on this device")
    page.close()
    page.context.set_offline(False)
    # The next pair shows while the older answers are still on their way.
    with page.context.expect_event("requestfinished", lambda request: '"score":2' in (request.post_data or "")):
        page = open_link("Ada", page.context)
    shows(page, 3)
    page.context.set_offline(True)
    page.keyboard.type("34")
    expect(page.locator("#notice")).to_contain_text("waiting to be sent: 2")
    expect(page.get_by_text("All done")).to_be_hidden()
    page.context.set_offline(False)
    finishes(page)
    assert scores(project) == [0, 1, 2, 3, 4] and page.inner_text("#count") == "5 rated"


def test_an_old_tab_neither_resends_nor_shows_what_another_has_settled(project, open_link):
    add_pairs(project, 3)
    old = open_link("Ada")
    cut_off(old)
    old.keyboard.press("5")
    expect(old.locator("#notice")).to_contain_text("Kept on this device")
    new = open_link("Ada", old.context)
    new.keyboard.press("h")
    new.get_by_role("button", name="of pair 0.").press("Enter")
    new.keyboard.type("123")
    finishes(new)
    old.unroute("**/api/**")
    finishes(old)
    assert scores(project) == [1, 2, 3]


def test_a_double_tap_in_the_history_changes_no_score(project, open_link):
    add_pairs(project, 10)
    page = open_link("Ada", **PHONE)
    for number in range(9):
        shows(page, number)
        page.keyboard.press("45"[number % 2])
    shows(page, 9)
    x, y = page.locator("[data-score='1']").evaluate("b => [b.offsetLeft + 20, b.offsetTop + 20]")
    page.tap("#history")
    pause(page)
    page.evaluate(
        """([x, y]) => { for (const _ of [1, 2]) document.elementFromPoint(x, y).closest("button")
            .dispatchEvent(new PointerEvent("click", {pointerType: "touch"})); }""",
        [x, y],
    )
    number = int(re.search(r"pair (\d)", page.inner_text("#sentence1"))[1])
    expect(page.locator(".chosen")).to_have_attribute("data-score", "45"[number % 2])


def test_a_doubled_press_counts_once_and_quick_presses_of_other_buttons_all_count(project, open_link):
    add_pairs(project, 9)
    page = open_link("Ada", **PHONE)
    # As on an iPhone, these clicks have no `detail` and no `pointerType`.
    tap = "(all) => all.forEach((each) => document.querySelector(each).click())"
    page.evaluate(tap, [f"[value='{score}']" for score in (5, 5, 4, 5)])
    shows(page, 3)
    page.evaluate(tap, ["#undo", "#undo"])
    shows(page, 2)
    page.keyboard.type("11")
    shows(page, 3)
    pause(page)
    page.keyboard.press("1")
    shows(page, 4)
    for _ in range(2):
        page.keyboard.press("Backspace")
    shows(page, 3)


def test_a_double_tap_on_start_answers_no_practice_pair(project, open_link):
    add_gold(project, "practice", [5, 1])
    page = open_link.arrive("Ada", **PHONE)
    box = page.get_by_role("button", name="Start").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.add_init_script(
        f"""addEventListener("load", () => {{
            const button = document.elementFromPoint({x}, {y}).closest("[data-score]");
            window.isTaken = button.dispatchEvent(new MouseEvent("click", {{cancelable: true}}));
        }})"""
    )
    page.touchscreen.tap(x, y)
    page.wait_for_url(f"{open_link.url}/")
    expect(page.locator(".who")).to_have_text("Practice: 1 of 2")
    pause(page)
    assert page.evaluate("window.isTaken") is False and project.raters()[0].practice.asked == 0


def test_a_reply_that_is_lost_stores_no_second_rating(project, open_link):
    add_pairs(project, 1)
    page = open_link("Ada")
    lose_replies(page, "**/api/ratings/*", times=1)
    page.keyboard.press("0")
    finishes(page)
    assert [row["score"] for row in exported(project, "history")] == [0]


def test_a_rating_whose_reply_was_lost_with_the_tab_is_counted_once(project, open_link):
    add_pairs(project, 2)
    page = open_link("Ada")
    lose_replies(page, "**/api/ratings/*")
    page.keyboard.press("0")
    expect(page.locator("#notice")).to_contain_text("Kept on this device")
    page.unroute_all(behavior="wait")
    page.close()
    page = open_link("Ada", page.context)
    shows(page, 1)
    page.keyboard.press("1")
    finishes(page)
    assert scores(project) == [0, 1] and page.inner_text("#count") == "2 rated"


def test_a_rater_waits_for_a_leased_pair_and_a_late_score_is_kept(project, open_link):
    configure(project, "rating", raters=1, hold_minutes=0.12)
    add_pairs(project, 1)
    bo = open_link.arrive("Bo")
    ada = open_link("Ada")
    bo.click("[value=guidelines]")
    expect(bo.locator("#waiting")).to_be_visible()
    expect(bo.locator("#pair")).to_be_visible()
    for page in (bo, ada):
        page.keyboard.press("3")
        finishes(page)
    expect(ada.locator("#notice")).to_contain_text("kept on record")
    assert [row["counted"] for row in exported(project, "history")] == [True, False]


def test_skip_flag_and_history_by_keyboard_alone(project, open_link):
    add_pairs(project, 4)
    page = open_link("Ada")
    page.keyboard.type("5sf")
    assert_accessible(page)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Tab")
    page.keyboard.type("1 is German")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    shows(page, 3)
    page.keyboard.press("2")
    finishes(page)
    page.reload()
    expect(page.locator("#skipped")).to_be_visible()
    for number, score in [(0, "4"), (1, "0")]:
        page.keyboard.press("h")
        page.get_by_role("button", name=f"of pair {number}.").press("Enter")
        page.keyboard.press(score)
        finishes(page)
    page.keyboard.press("h")
    expect(page.locator(".scored")).to_have_count(4)
    assert_accessible(page)
    assert scores(project) == [4, 0, 2]
    assert [(row["id"], row["reason"], row["comment"]) for row in exported(project, "flags")] == [
        ("2", "language", "1 is German")
    ]


def test_the_surrounding_sentences(project, open_link):
    add_articles(project, f"Bad news. {SHUT}", f"{CLOSED} More later.")
    project.pair()
    project.select(1)
    page = open_link("Ada", **PHONE)
    assert_accessible(page)
    page.tap("#context")
    expect(page.locator("#context-text p")).to_have_count(2)
    assert sorted(map(str.strip, page.locator("#context-text p").all_inner_texts())) == [
        f"Bad news. {SHUT}",
        f"{CLOSED} More later.",
    ]
    assert_accessible(page)


def test_guidelines_warm_up_and_practice_come_first(project, open_link):
    (project.folder / "picture.gif").write_bytes(PICTURE)
    configure(project, "rating", warm_up="picture.gif", pass_mark=1)
    add_pairs(project, 1)
    add_gold(project, "practice", [5, 1])
    for name in ("Bo", "Ada"):
        page = open_link.arrive(name, **PHONE)
        assert_accessible(page)
        page.get_by_role("button", name="Start").tap()
        page.fill("textarea", f"<i>{name}</i> sees a dot.")
        assert page.locator(".card").count() == 0 and page.locator("img").evaluate(
            "image => image.decode().then(() => 1)"
        )
        assert_accessible(page)
        pause(page)
        page.get_by_role("button", name="Send").tap()
    expect(page.locator(".card")).to_have_text(["<i>Ada</i> sees a dot.", "<i>Bo</i> sees a dot."])
    pause(page)
    page.get_by_role("button", name="Continue").tap()
    for miss, verdict in [(0, "That is right"), (2, "Not quite"), (1, "Close enough"), (0, "That is right")]:
        right = int(re.search(r"is (\d)", page.inner_text("#sentence1"))[1])
        assert_accessible(page)
        page.keyboard.press(str(abs(right - miss) if right == 5 else right + miss))
        expect(page.get_by_role("heading")).to_contain_text(verdict)
        assert_accessible(page)
        page.keyboard.press("Enter")
    shows(page, 0)
    assert (project.raters()[1].practice.right, project.status().ratings) == (3, 0)


def test_arabic_that_starts_with_a_latin_name_runs_right_to_left(browser, new_project, stack, tmp_path):
    project = new_project("ar")
    row = {"sentence1": "Apple تطلق هاتفا جديدا.", "sentence2": "Apple أعلنت عن iPhone 15."}
    project.import_pairs(write_jsonl(tmp_path / "p.jsonl", [row]))
    page = Visits(browser, project, stack)("Ada", **PHONE)
    assert page.inner_text("#pair h1").startswith("ما مدى")
    assert_accessible(page)
    page.tap("#help")
    page.get_by_role("link", name="English").tap()
    expect(page.locator("#pair h1")).to_contain_text("How close")
    expect(page.locator("#sentence1")).to_have_css("direction", "rtl")


def test_the_guidelines_are_the_projects_own(project, open_link):
    add_pairs(project, 1)
    (project.folder / "guidelines.md").write_text("# Nasıl puanlanır\n<script>x</script>", "utf-8")
    page = open_link("Ada")
    page.click("#help")
    expect(page.get_by_role("heading", name="Nasıl puanlanır")).to_be_visible()
    expect(page.get_by_text("<script>x</script>")).to_be_visible()
