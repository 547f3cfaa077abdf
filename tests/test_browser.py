"""The rating page, in Chromium."""

import pytest
from playwright.sync_api import expect

from helpers import add_pairs, exported, read_jsonl, run_in, serving, write_jsonl
from paraloom.demo.sites import demo_sites

PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def open_link(browser, project, stack):
    url = stack.enter_context(serving("-C", project.folder, "serve", "--port", 0))

    def open_(name, context=None, **device):
        page = (context or stack.enter_context(browser.new_context(**device))).new_page()
        page.goto(project.invite(name, base_url=url)[0].url)
        expect(page.locator("#count")).to_contain_text("rated")
        return page

    return open_


def scores(project):
    return [row["score"] for row in exported(project, "ratings")]


def test_four_raters_rate_crawled_pairs_into_a_release(project, open_link, tmp_path):
    with demo_sites() as urls:
        run_in(project, "crawl", *urls, "--delay", 0)
    run_in(project, "pair")
    run_in(project, "select", "--count", 5)
    plan = {(4, 5, 5, 4): 1, (0, 0, 1, 0): 0, (2, 3, 3, 2): None, (3, 3, 3, 0): 1, (5, 2, 2, 2): 0}
    pages = [open_link("Ada"), open_link("Bo"), open_link("Cem", **PHONE), open_link("Dua")]
    planned = {}
    for done in range(5):
        for rater, page in enumerate(pages):
            shown = (page.inner_text("#sentence1"), page.inner_text("#sentence2"))
            score = planned.setdefault(shown, list(plan)[min(len(planned), 4)])[rater]
            if rater < 2:
                page.keyboard.press(str(score))
            elif rater == 2:
                page.wait_for_timeout(400)  # a quicker tap is taken for the second half of a double tap
                page.tap(f"[data-score='{score}']")
            else:
                page.click(f"[data-score='{score}']")
            expect(page.locator("#count")).to_contain_text(f"{done + 1} ")
    for page in pages:
        expect(page.get_by_text("All done")).to_be_visible()
    run_in(project, "export", "corpus", tmp_path / "release")
    corpus = read_jsonl(tmp_path / "release" / "corpus.jsonl")
    assert {(row["sentence1"], row["sentence2"]): (row["label"], row["score"], row["ratings"]) for row in corpus} == {
        shown: (plan[given], sum(given) / 4, 4) for shown, given in planned.items()
    }
    assert len(corpus) == 5


def test_long_sentences_and_all_buttons_fit_a_phone_and_text_stays_text(project, open_link, tmp_path):
    long = "<img src=x onerror=alert(1)> " + "The committee postponed its final decision again, " * 5
    project.import_pairs(write_jsonl(tmp_path / "p.jsonl", [{"sentence1": long, "sentence2": long + "today."}]))
    page = open_link("<b>Ada</b>", **PHONE)
    for target in [page.locator("#sentence1"), page.locator("#sentence2"), *page.locator("[data-score]").all()]:
        expect(target).to_be_in_viewport(ratio=1)
    assert page.inner_text("#sentence1") == long.strip() and page.inner_text(".who bdi") == "<b>Ada</b>"


def test_a_double_click_rates_one_pair_and_back_revises_it(project, open_link):
    add_pairs(project, 3)
    page = open_link("Ada")
    page.dblclick("[data-score='5']", delay=60)
    expect(page.locator("#sentence1")).to_have_text("First of pair 1.")
    page.keyboard.press("Backspace")
    expect(page.locator("#sentence1")).to_have_text("First of pair 0.")
    page.keyboard.press("4")
    expect(page.locator("#sentence1")).to_have_text("First of pair 1.")
    assert scores(project) == [4] and page.inner_text("#count") == "1 of 3 rated"


def test_a_rating_made_offline_outlives_the_tab(project, open_link):
    add_pairs(project, 2)
    page = open_link("Ada")
    page.context.set_offline(True)
    page.keyboard.press("0")
    expect(page.locator("#notice")).to_contain_text("kept on this device")
    page.close()
    page.context.set_offline(False)
    expect(open_link("Ada", page.context).locator("#sentence1")).to_have_text("First of pair 1.")
    assert scores(project) == [0]


def test_a_tab_left_open_does_not_rate_as_the_next_person(project, open_link):
    add_pairs(project, 1)
    ada = open_link("Ada")
    open_link("Bo", ada.context)
    ada.keyboard.press("2")
    expect(ada.locator("#notice")).to_contain_text("Someone else")
    expect(open_link("Ada", ada.context).get_by_text("All done")).to_be_visible()
    assert project.status().raters == {"Ada": 1, "Bo": 0}


def test_the_guidelines_are_the_projects_own(project, open_link):
    add_pairs(project, 1)
    (project.folder / "guidelines.md").write_text("# Nasıl puanlanır\n<script>x</script>", "utf-8")
    page = open_link("Ada")
    page.click("#help")
    expect(page.get_by_role("heading", name="Nasıl puanlanır")).to_be_visible()
    expect(page.get_by_text("<script>x</script>")).to_be_visible()
