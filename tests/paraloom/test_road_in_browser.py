"""From an empty folder to a release and its baselines, with `paraloom start` as the only command."""

import csv
import json
import re
import zipfile

import requests
from playwright.sync_api import expect

from paraloom.demo.sites import stories
from paraloom.web.navigation import NAVIGATION
from support.commands import serving
from support.visits import PHONE, assert_accessible, pause

JOB = 300_000  # the first pairing compiles its inner loops


class Person:
    def __init__(self, page):
        self.page, self.clicks, self.checked = page, 0, set()

    def press(self, name, role="button"):
        control = self.page.get_by_role("main").get_by_role(role, name=name).first
        control.wait_for(timeout=JOB)
        self.check()
        pause(self.page)
        control.click()
        self.clicks += 1

    def waits_for(self, words):
        expect(self.page.get_by_role("main")).to_contain_text(words, timeout=JOB)
        self.check()

    def check(self):
        """Each page once: it is accessible in light and dark, fits the screen, and names no command."""
        self.page.wait_for_load_state()
        if (self.page.url, self.page.title()) not in self.checked:
            self.checked.add((self.page.url, self.page.title()))
            assert_accessible(self.page)
            assert not re.search(r"paraloom[ .][a-z]|\s--[a-z]", self.page.get_by_role("main").inner_text())


def write_articles(file):
    """The demo's stories, under headers that Paraloom does not know."""
    rows = [
        [title, "\n".join(row[side] for row in story["rows"]), f"paper {story['sites'][side]}"]
        for story in stories()["story"]
        for side, title in enumerate(story["titles"])
    ]
    with file.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([["Rubrik", "text", "outlet"], *rows])
    return file


def rate_the_rest(link):
    """A simulated rater, who gives the score that the stories were written for."""
    home, _, token = link.partition("/r/")
    intended = {frozenset(row[:2]): row[2] for story in stories()["story"] for row in story["rows"]}
    with requests.Session() as session:
        session.headers["Authorization"] = f"Bearer {token}"
        pair = session.get(f"{home}/api/next").json()["pair"]
        while pair:
            score = intended.get(frozenset((pair["sentence1"], pair["sentence2"])), 1)
            pair = session.put(f"{home}/api/ratings/{pair['id']}", json={"score": score}).json()["pair"]


def test_the_whole_road(browser, stack, tmp_path):
    link = stack.enter_context(serving("start", tmp_path / "corpus", "--no-browser", "--port", 0))
    home, context, faults = link.partition("/r/")[0], stack.enter_context(browser.new_context()), []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda line: line.type == "error" and faults.append(line.text))
    context.on("request", lambda request: request.url.startswith(home) or faults.append(request.url))
    page = context.new_page()
    page.goto(link)
    owner = Person(page)

    page.keyboard.type("English")
    page.keyboard.press("Tab")
    page.get_by_label("Raters for each pair").fill("2")
    owner.press("Make the project")
    owner.press("Add texts", "link")
    owner.waits_for("Add files")
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Choose files").click()
        owner.clicks += 1
    chooser.value.set_files(write_articles(tmp_path / "news.csv"))
    owner.press("Import")
    owner.press("Find pairs")
    owner.press("Fill the queue")
    owner.press("Invite raters", "link")
    owner.waits_for("Before you send the links")
    page.keyboard.type("Ada\nBo")
    owner.press("Make links")
    with context.expect_page() as opened:
        owner.press("Open", "link")
    rater = Person(opened.value)
    rater.press("Start")
    with rater.page.expect_response("**/api/ratings/*") as stored:
        rater.press("Same meaning")
    assert stored.value.ok and owner.clicks + rater.clicks <= 12
    rater.page.close()

    invitations = [field.input_value() for field in page.locator(".link").all()]
    for invitation in invitations:
        rate_the_rest(invitation)
    page.get_by_role("link", name="Dashboard").click()
    owner.waits_for("The pilot has enough ratings")
    owner.press("Fill the queue")
    owner.waits_for("Pairs in the queue:")
    for invitation in invitations:
        rate_the_rest(invitation)
    page.get_by_role("link", name="Dashboard").click()
    owner.press("Go to the release", "link")
    owner.press("Make the release")
    with page.expect_download(timeout=JOB) as download:
        owner.press("Download release.zip", "link")
    with zipfile.ZipFile(download.value.path()) as archive:
        rows = list(map(json.loads, archive.read("corpus.jsonl").splitlines()))
    assert len(rows) > 30 and {0, 1} <= {row["label"] for row in rows}
    owner.press("Go to the benchmark", "link")
    page.get_by_label("One of each kind").check()
    page.get_by_text("More options").click()
    page.get_by_label("Folds").fill("2")
    owner.press("Run the benchmark")
    owner.waits_for("The corpus is released, and has its baselines")
    expect(page.get_by_role("cell", name="lean", exact=True).first).to_be_visible()

    page.set_viewport_size(PHONE["viewport"])
    for path in (path for pages in NAVIGATION.values() for path in pages):
        page.goto(f"{home}/{path}")
        page.evaluate("for (const each of document.querySelectorAll('main > details')) each.open = !(each.name = '')")
        owner.check()

    page.goto(f"{home}/owner/collect")
    page.locator("[multiple]").set_input_files(tmp_path / "news.csv")
    page.get_by_text("no date column was found").wait_for(timeout=JOB)  # which opens the choice of columns
    page.get_by_label("Title").select_option("Rubrik")
    expect(page.get_by_role("button", name="Import")).to_have_count(0)
    owner.press("Read again")
    owner.waits_for("title (Rubrik)")
    assert faults == []
