"""Editing the guidelines in two tabs, making a practice pair, and uploading ratings, in Chromium."""

from playwright.sync_api import expect

from support.projects import CLOSED, SHUT, add_ratings
from support.visits import PHONE, assert_accessible, pause


def press(within, name):
    pause(getattr(within, "page", within))
    within.get_by_role("button", name=name).click()


def test_no_typing_is_lost_and_a_rated_pair_becomes_practice(project, open_link):
    add_ratings(project, [[5, 5, 4, 5], [0, 1, 0, 0]])
    url, file = open_link.serve_here(), project.folder / "guidelines.md"
    page = open_link.owner(**PHONE)
    page.goto(f"{url}/owner/rate/guidelines")
    other = open_link.open(page.url, page.context)
    other.fill("[name=text]", "# From the other tab")
    press(other, "Save")
    expect(other.get_by_text("Saved.")).to_be_visible()
    expect(other.locator(".draft")).to_be_hidden()
    other.close()

    page.fill("[name=text]", "# قيّم\n\n<b>Mine</b>")
    expect(page.locator("#preview")).to_have_text("قيّم <b>Mine</b>")
    page.reload()
    expect(page.locator(".draft")).to_be_visible()
    press(page, "Save")
    expect(page.get_by_label("The saved text")).to_have_value("# From the other tab")
    assert_accessible(page)
    press(page, "Save")
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert file.read_text("utf-8") == "# قيّم\n\n<b>Mine</b>\n"

    page.goto(f"{url}/owner/rate/pairs")
    page.get_by_label("Words").fill("PAIR 0.")
    press(page, "Search")
    expect(page.locator(".case")).to_have_count(1)
    page.get_by_text("Use it for practice").click()
    press(page, "Use for practice")
    expect(page.get_by_text("Practice, with the score 5")).to_be_visible()
    expect(page.get_by_role("link", name="Practice: 1")).to_be_visible()
    press(page, "Stop using it")
    expect(page.get_by_role("link", name="Practice: 0")).to_be_visible()


def test_files_of_one_rater_each_are_imported_as_the_refusal_advises(project, open_link, tmp_path, jobs_here):
    files = {tmp_path / "Ada.csv": 5, tmp_path / "Bo.csv": 3}
    for file, score in files.items():
        file.write_text(f"sentence1,sentence2,puan\n{SHUT},{CLOSED},{score}\n", "utf-8")
    url = open_link.serve_here()
    page = open_link.owner(**PHONE)
    page.goto(f"{url}/owner/collect?kind=ratings")
    page.locator("[multiple]").set_input_files(list(files))
    press(page, "Import")
    expect(page.locator(".job .problem")).to_contain_text("tick “A file for each rater”")

    pause(page)
    page.get_by_role("link", name="Change the choices").click()
    page.wait_for_url("**/uploads/*")
    page.get_by_label("A file for each rater").check()
    press(page, "Read again")
    expect(page.get_by_role("cell", name="Ada: 5")).to_be_visible()
    expect(page.get_by_label("A file for each rater")).to_be_checked()
    assert_accessible(page)
    press(page, "Import")
    expect(page.get_by_text("New ratings: 2.")).to_be_visible()
    assert project.status().raters == {"Ada": 1, "Bo": 1}
