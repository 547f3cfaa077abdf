"""Unexpected errors in pages and jobs."""

import platform
from pathlib import Path

from bs4 import BeautifulSoup
from playwright.sync_api import expect

from paraloom import __version__
from paraloom.web import view_helpers
from paraloom_annotate.web import api, rater_pages
from support.jobs import finished
from support.projects import SHUT
from support.raters import Caller, callers, owner_of
from support.visits import PHONE, assert_accessible

SECRETS = (SHUT, "Ada Lovelace", "https://lab.example/r/0123abcd")


def fail(*arguments, **options):
    try:
        {}[SECRETS]
    except KeyError as error:
        raise ZeroDivisionError(*SECRETS) from error


def report_on(page):
    return BeautifulSoup(page, "lxml").select_one(".fault textarea").text


def assert_fit_to_send(report, *secrets):
    assert all(fact in report for fact in (__version__, platform.python_version(), platform.system()))
    assert "in fail\nKeyError\n" in report and report.endswith("in fail\nZeroDivisionError")
    private = (*SECRETS, *secrets, str(Path.home()), "/", "\\")
    assert [each for each in private if each in report] == []


def test_a_rater_gets_an_apology_in_their_language_and_the_owner_gets_the_report(new_project, monkeypatch):
    project = new_project("tr")
    token, app = project.invite("Ada Lovelace")[0].token, project.app()
    monkeypatch.setattr(rater_pages, "page_due", fail)
    reply = app.test_client().get(f"/r/{token}")
    owners_page = Caller(app, project.owner_link().token).client.get("/owner").text
    assert reply.status_code == 500 and "Üzgünüz" in reply.text
    assert_fit_to_send(report_on(reply.text), token)
    assert report_on(owners_page) == report_on(reply.text)


def test_a_program_gets_the_report_as_json(project, monkeypatch):
    (ada,) = callers(project, "Ada")
    monkeypatch.setattr(api, "history_of", fail)
    reply = ada.client.get("/api/history")
    assert reply.status_code == 500 and reply.json["error"].startswith("Sorry")
    assert_fit_to_send(reply.json["report"])


def test_an_error_in_the_frame_of_every_page_is_reported_too(project, monkeypatch):
    monkeypatch.setattr(view_helpers, "flash_message", fail)
    reply = owner_of(project).get("/owner/jobs")
    assert reply.status_code == 500 and "base.html, line" in report_on(reply.text)
    assert_fit_to_send(report_on(reply.text))


def test_a_job_offers_its_report(project, jobs_here, monkeypatch):
    monkeypatch.setattr("paraloom.actions.collect.reextract.work", fail)
    owner = owner_of(project)
    page = finished(owner, owner.post("/owner/collect/sites/reextract"))
    assert "Sorry" in page and SHUT not in page
    assert_fit_to_send(report_on(page))


def test_the_button_copies_the_report(project, open_link, monkeypatch):
    monkeypatch.setattr(rater_pages, "page_due", fail)
    link = project.invite("Ada", base_url=open_link.serve_here())[0].url
    page = open_link.open(link, permissions=["clipboard-read"], **PHONE)
    page.get_by_role("button", name="Copy the report").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert_fit_to_send(page.evaluate("navigator.clipboard.readText()"))
    assert_accessible(page)
