"""People who take turns at one browser, and one person who moves to another, in Chromium."""

import pytest
from playwright.sync_api import expect

from support.projects import add_pairs
from support.visits import PHONE, assert_accessible, cut_off, pause, shows


@pytest.fixture
def visit(project, open_link):
    add_pairs(project, 6)
    open_link.serve_here()
    return open_link


def press(page, name):
    pause(page)
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


def sent(page):
    page.wait_for_function("() => !Object.keys(localStorage).some((key) => key.includes(':'))")


def is_locked(page):
    expect(page.get_by_text("no longer signed in here")).to_be_visible()
    expect(page.get_by_role("button")).to_have_count(0)


def test_a_class_shares_a_computer_and_each_keeps_their_own_work(project, visit):
    url = project.sign_up(limit=5, base_url=visit.url).url
    first = visit.open(url)
    press(first, "Join")
    way_back = first.input_value("#own-link")
    assert_accessible(first)
    press(first, "Start")
    shows(first, 0)
    cut_off(first)
    first.keyboard.type("12")
    first.close()

    second = visit.open(url, first.context)
    second.click(".primary")
    press(second, "Join")
    expect(second.get_by_text("participant-2")).to_be_visible()
    press(second, "Start")
    shows(second, 0)
    second.keyboard.press("5")
    sent(second)
    assert project.status().raters == {"participant-1": 2, "participant-2": 1}
    shows(visit.open(way_back, **PHONE), 2)


def test_an_old_tab_acts_for_nobody_until_its_rater_is_back(project, visit):
    rating = visit("Ada")
    own = visit.open(f"{visit.url}/me", rating.context)
    to_withdrawal = own.get_by_role("link", name="Withdraw").evaluate("link => link.href")
    bo = visit("Bo", rating.context)
    rating.keyboard.press("2")
    is_locked(rating)
    is_locked(own)
    own.reload()
    is_locked(own)
    reply = bo.goto(to_withdrawal)
    assert reply.status == 401

    visit("Ada", rating.context).close()
    expect(rating.locator("#pair")).to_be_visible()
    assert project.status().raters == {"Ada": 0, "Bo": 0}


def test_the_page_kept_for_offline_use_takes_no_scores_from_the_next_person(project, visit):
    page = visit("Ada")
    page.evaluate("navigator.serviceWorker.ready.then(Boolean)")
    while not page.evaluate("caches.match(location.href).then(Boolean)"):
        pause(page)
    page.goto(project.invite("Bo", base_url=visit.url)[0].url)
    visit.is_cut_off = True
    page = visit.open(visit.url, page.context)
    is_locked(page)
    page.keyboard.type("12")
    visit.is_cut_off = False
    sent(page)
    assert project.status().ratings == 0


def test_signing_out_leaves_no_way_in_but_the_link(project, visit):
    page = visit("Ada", **PHONE)
    address = page.url
    press(page, "Ada")
    press(page, "Sign out")
    expect(page.get_by_text("You have signed out")).to_be_visible()
    assert_accessible(page)
    later = visit.open(address, page.context)
    pause(later)
    expect(later.get_by_text("Open the personal link")).to_be_visible()
    shows(visit("Ada", page.context), 0)


@pytest.mark.parametrize("has_joined", [False, True])
def test_open_in_browser_takes_the_rater_along(project, visit, has_joined):
    if has_joined:
        chat = visit.open(project.sign_up(limit=1, base_url=visit.url).url, **PHONE)
        press(chat, "Join")
    else:
        chat = visit.arrive("Ada", **PHONE)
    press(chat, "Start")
    shows(chat, 0)
    chat.keyboard.press("3")
    sent(chat)
    browser = visit.open(chat.url, **PHONE)
    press(browser, "I am")
    shows(browser, 1)
    assert len(project.raters()) == 1


def test_a_computers_address_bar_holds_no_link(project, visit):
    elsewhere = visit.open(visit("Ada").url)
    pause(elsewhere)
    expect(elsewhere.get_by_text("Open the personal link")).to_be_visible()
