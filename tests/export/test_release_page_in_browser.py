"""The Release page and the dashboard's button, in Chromium."""

import zipfile

import pytest
from playwright.sync_api import expect

from support.projects import add_ratings, numbered_pairs
from support.visits import PHONE


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_the_owner_chooses_a_column_and_an_old_dashboard_follows_a_links_only_release(project, open_link, device):
    columns = {"method": "via-de", "Yorum": "Bence aynı şeyi söylüyor ama emin değilim, Ayşe"}
    add_ratings(project, [[5, 5, 5, 4], [0, 1, 1, 0]], [pair | columns for pair in numbered_pairs(2)])
    dashboard = open_link.owner(**device)
    page = open_link.open(f"{open_link.url}/owner/results/release", dashboard.context)
    page.get_by_label("method").check()
    page.get_by_label("Links only").check()
    page.get_by_role("button", name="Make the release").click()
    expect(page.get_by_role("link", name="release-links-only.zip")).to_be_visible(timeout=90_000)
    page.goto(f"{open_link.url}/owner/results/release")
    expect(page.get_by_label("method")).to_be_checked()
    expect(page.get_by_label("Yorum")).not_to_be_checked()

    with dashboard.expect_download() as download:
        dashboard.get_by_role("button", name="Download").click()
    assert download.value.suggested_filename == "release-links-only.zip"
    with zipfile.ZipFile(download.value.path()) as archive:
        assert b"First of pair" not in archive.read("corpus.jsonl")

    settings = project.folder / "paraloom.toml"
    settings.write_text(settings.read_text("utf-8") + "[[", "utf-8")
    dashboard.get_by_role("button", name="Download").click()
    expect(dashboard.locator("#downloaded")).to_contain_text("No release was made.")
