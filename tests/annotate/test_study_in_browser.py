"""A paid participant's whole way, on a phone and behind a proxy's sub-path."""

import re

from playwright.sync_api import expect

from support.crowds import set_consent
from support.projects import add_pairs, configure
from support.servers import nginx
from support.visits import PHONE, assert_accessible, pause, scores, shows


def press(page, name):
    pause(page)
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).click()


def rate(page, number):
    shows(page, number)
    page.click(f'[data-score="{number}"]')


def test_from_the_link_to_the_code_with_answers_offline_while_the_text_changes(project, open_link, stack, tmp_path):
    add_pairs(project, 30)
    configure(project, "study", questionnaire=["age"], completion="https://platform.example/done?cc=DONE42")
    location = f"location /rate/ {{ proxy_pass {open_link.serve_here()}/; proxy_set_header X-Forwarded-Prefix /rate; }}"
    address = stack.enter_context(nginx(tmp_path, location)) + "/rate"
    url = project.sign_up(limit=2, cap=5, base_url=address).url + "?PROLIFIC_PID=5f3c&STUDY_ID=1"
    page = open_link.open(url, ignore_https_errors=True, **PHONE)
    page.get_by_role("button", name="Join").dblclick()
    press(page, "Continue")
    press(page, "Start")
    rate(page, 0)
    expect(page.locator("#count")).to_have_text("1 of 5 rated")

    def rate_offline_while_the_text_becomes(text, *numbers):
        shows(page, numbers[0])
        pause(page)
        open_link.is_cut_off = True
        for number in numbers:
            rate(page, number)
        set_consent(project, text)
        open_link.is_cut_off = False
        expect(page.get_by_text(text)).to_be_visible()

    rate_offline_while_the_text_becomes("The first text.", 1)
    assert scores(project) == [0]  # with no consent at all, it waits on the device
    assert_accessible(page)
    press(page, "I agree")
    rate_offline_while_the_text_becomes("The second text.", 2, 3)
    assert scores(project) == [0, 1, 2, 3]
    press(page, "I agree")
    rate(page, 4)
    press(page, "Finish and get your code")
    expect(page.locator("#code")).to_have_text("DONE42")

    page.goto(url)
    press(page, "Your participation")
    expect(page.locator("#own-link")).to_have_value(re.compile(f"^{re.escape(address)}/r/"))
    press(page, "Withdraw from the study")
    page.get_by_label("Stop using it").check()
    press(page, "Withdraw now")
    expect(page.get_by_text("no longer counts")).to_be_visible()
    page.wait_for_function("() => localStorage.length === 0")
    assert [(each.participant_id, each.status, each.ratings) for each in project.payments()] == [
        ("5f3c", "to erase", 5)
    ]
