"""Choices on the pages for files and sites: columns that were missed, and articles in any language."""

import pytest

from paraloom.web.tasks import ALLOW_PRIVATE
from support.jobs import finished
from support.owning import form_on, press, text_of, upload
from support.projects import CLOSED, SHUT, configure, exported
from support.raters import owner_of
from support.sites import page

pytestmark = pytest.mark.usefixtures("jobs_here")

SITES = "/owner/collect/sites"
GERMAN = [
    "Der Stadtrat hat am Montag beschlossen, die alte Brücke wegen tiefer Risse für den Verkehr zu sperren.",
    "Die Anwohner müssen nun einen langen Umweg fahren, bis die Arbeiten im Frühjahr abgeschlossen sind.",
]


def test_an_upload_warns_of_missed_columns_and_a_second_one_corrects_them(project):
    owner = owner_of(project)
    files = {"news.csv": f"text,gazete,tarih\n{SHUT},Post,2024-03-01\n{CLOSED},Post,2024-03-02\n"}

    path, preview = upload(owner, files)
    summary = press(owner, path, preview, "import")
    corrected = press(owner, *upload(owner, files), "import", **{"column-outlet": "gazete", "column-date": "tarih"})

    assert preview.count('role="alert">news.csv: no ') == 2 and '<details class="more" open>' in preview
    assert "Check the columns" in summary and "--column" not in preview + summary
    assert "Corrected: 2." in corrected and "Check the columns" not in corrected
    assert [article["outlet"] for article in exported(project, "articles")] == ["Post", "Post"]


def test_any_language_holds_for_a_site_from_its_preview_until_it_is_forgotten(project, new_site, monkeypatch):
    monkeypatch.setenv(ALLOW_PRIVATE, "1")
    configure(project, "crawl", delay=0)
    owner, site, other = owner_of(project), new_site(), new_site()
    paths = {each: each.publish(1)[0] for each in (site, other)}
    for each, path in paths.items():
        each.routes[path] = page("Brücke", GERMAN)
    address = site.url + paths[site]

    form = {"urls": site.url, "link": address, "action": "preview", "any_language": "1"}
    preview = finished(owner, owner.post(SITES, data=form))
    back = form_on(owner.get(f"{SITES}?previewed=1").text, "form.card")
    finished(owner, owner.post(SITES, data=form_on(preview, ".buttons form")))
    site.routes[site.publish(1, "/neu")[0]] = page(
        "Umweg", [f"Heute heißt es dazu: {line} Mehr folgt." for line in GERMAN]
    )
    project.crawl(other.url)
    finished(owner, owner.post(f"{SITES}/crawl"))  # with no options, like the daily one
    listing = text_of(owner.get(SITES).text)
    remembered = project.preview(address)
    project.sites(forget=[site.url])

    assert "A crawl would keep it" in preview and "any_language" in back
    assert [article["title"] for article in exported(project, "articles")] == ["Brücke", "Umweg"]
    assert listing.count("Its articles are kept in any language") == 1
    assert (remembered.left_out, project.preview(address).left_out) == (None, "other language (de)")
