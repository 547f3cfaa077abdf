"""The writing page, in Chromium."""

import pytest
from playwright.sync_api import expect

from support.projects import CLOSED, SHUT, WORRY
from support.raters import callers
from support.visits import PHONE, assert_accessible, lose_replies, pause


@pytest.fixture
def writer(project, open_link):
    def arrive(*sentences, same=1, changed=0, **device):
        (file := project.folder / "sentences.txt").write_text("\n".join(sentences), "utf-8")
        project.rewrite(file, same=same, changed=changed)
        open_link.serve_here()
        page = open_link("Ada", **device)
        page.click("#write a")
        expect(page.locator("#task")).to_be_visible()
        return page

    return arrive


def send(page, text):
    page.fill("#text", text)
    pause(page)
    page.keyboard.press("Enter")


def sent(page):
    page.wait_for_function("() => !Object.keys(localStorage).some((key) => key.includes(':'))")


def wait_until_kept(page, path, name):
    copy = "(path) => navigator.serviceWorker.ready.then(() => caches.match(path)).then((page) => page?.text() ?? '')"
    for _ in range(300):
        if f"<bdi>{name}<" in page.evaluate(copy, path):
            return
        page.wait_for_timeout(100)
    pytest.fail(f"The browser did not keep {path}.")


def written(project):
    (ada,) = callers(project, "Ada")
    return sorted(filter(None, (task["text"] for task in ada.client.get("/api/rewrites").json["tasks"])))


def test_a_writer_is_refused_kindly_then_mends_and_withdraws(project, writer):
    page = writer(SHUT, same=2, **PHONE)
    (bo,) = callers(project, "Bo")
    (task,) = bo.client.get("/api/rewrites").json["tasks"]
    bo.client.put(f"/api/rewrites/{task['id']}", json={"text": WORRY})
    for text, refusal in ((SHUT.upper() + "!", "same words"), (WORRY.lower(), "already")):
        send(page, text)
        expect(page.locator("#refusal")).to_contain_text(refusal)
        expect(page.locator("#text")).to_have_value(text)
    assert_accessible(page)
    send(page, "<b>Cracks</b> shut it.")
    expect(page.locator("#finished")).to_be_visible()
    page.click("#own")
    expect(page.locator("#own-list")).to_contain_text("<b>Cracks</b> shut it.")
    assert_accessible(page)
    pause(page)
    page.click("#own-list button")
    send(page, CLOSED)
    sent(page)
    assert written(project) == [CLOSED]
    for button in ("#own", "#own-list button", "#withdraw"):
        pause(page)
        page.click(button)
    sent(page)
    assert written(project) == []
    expect(page.locator("#count")).to_have_text("0 written")


def test_rewrites_and_drafts_outlast_a_reload_offline_and_a_second_tab(project, writer, open_link):
    page = writer("One is here.", "Two is here.", "Three is here.")
    wait_until_kept(page, "write", "Ada")
    open_link.is_cut_off = True
    send(page, "The first rewrite.")
    page.fill("#text", "Half of the")
    sentence = page.inner_text("#sentence")
    page.reload()
    other = open_link.open(page.url, page.context)
    for tab in (page, other):
        expect(tab.locator("#text")).to_have_value("Half of the")
        expect(tab.locator("#sentence")).to_have_text(sentence)
        expect(tab.locator("#notice")).to_contain_text("waiting to be sent: 1")
    send(other, "The second rewrite.")
    expect(page.locator("#count")).to_have_text("2 written")
    expect(page.locator("#text")).to_have_value("")
    other.close()
    page.get_by_role("link", name="Rate", exact=True).click()  # the rating page sends them too
    open_link.is_cut_off = False
    sent(page)
    assert written(project) == ["The first rewrite.", "The second rewrite."]


def test_a_lost_reply_and_a_double_tap_make_one_pair(project, writer):
    page = writer(SHUT, WORRY, same=0, changed=1, **PHONE)
    lose_replies(page, "**/api/rewrites/*", times=1)
    pause(page)
    page.click("#copy")
    page.keyboard.type(" Or not.")
    page.dblclick("#send")
    sent(page)
    assert project.status().pairs == 1
    expect(page.locator("#refusal")).to_be_empty()
    page.click("#skip")
    expect(page.locator("#finished")).to_be_visible()
    assert project.status().writing.writers["Ada"].skipped == 1


def test_a_change_that_comes_too_late_is_shown_and_kept(project, writer):
    page = writer(SHUT)
    send(page, CLOSED)
    sent(page)
    page.click("#own")
    page.click("#own-list button")
    assert callers(project, "Bo")[0].next()
    send(page, WORRY)
    expect(page.locator("#refusal")).to_contain_text("gone to a rater")
    expect(page.locator("#text")).to_have_value(WORRY)
    pause(page)
    page.click("#leave")
    page.click("#own")
    expect(page.locator("#own-list")).to_contain_text(f"Kept, not in use: {WORRY}")
    assert written(project) == [CLOSED]


def test_the_page_runs_right_to_left(new_project, open_link):
    open_link.project = project = new_project("ar", name="arabic")
    (file := project.folder / "sentences.txt").write_text("أغلقت شركة Acme الجسر يوم الاثنين.", "utf-8")
    project.rewrite(file)
    open_link.serve_here()
    page = open_link("ليلى", **PHONE)
    assert_accessible(page)
    page.click("#to-writing")
    expect(page.locator("#text")).to_have_css("direction", "rtl")
    send(page, "أَغْلَقَت شركة ACME الجسر، يوم الاثنين")  # only the server knows that vowel signs change nothing
    expect(page.locator("#refusal")).to_contain_text("الكلمات هي نفسها")
    assert_accessible(page)
    assert_accessible(open_link.owner(**PHONE))


def test_the_next_person_at_a_browser_does_not_get_the_kept_page(writer, open_link):
    page = writer(SHUT, same=2)
    wait_until_kept(page, "write", "Ada")
    other = open_link("Bo", page.context)
    wait_until_kept(other, "./", "Bo")
    open_link.is_cut_off = True
    other.click("#to-writing")
    expect(other.get_by_text("Bad gateway")).to_be_visible()
