"""Files, sites and articles in the owner's pages."""

import gzip
import json
import re

import pytest

from paraloom.web.tasks import ALLOW_PRIVATE
from support.jobs import finished
from support.owning import form_on, press, text_of, upload
from support.projects import CLOSED, SHUT, WORRY, add_articles, configure, exported
from support.raters import owner_of
from support.sites import Reply, page, story, warc

pytestmark = pytest.mark.usefixtures("jobs_here")

PAIR = f"sentence1,sentence2\n{SHUT},{CLOSED}\n"
GOLD = f"sentence1,sentence2,score\n{SHUT},{CLOSED},5\n"
CUE = "1\n00:00:01,000 --> 00:00:03,000\n{}\n"
TEXTS = {f"a/{number}.txt": "\n".join(story(number)) for number in range(5)} | {"a/.DS_Store": "", "a/b/photo.jpg": "?"}


@pytest.mark.parametrize(
    ("files", "asked", "kind", "shown", "summary"),
    [
        ({"n.jsonl.gz": gzip.compress(json.dumps({"body": SHUT}).encode())}, "", "articles", SHUT, "New articles: 1,"),
        (TEXTS, "", "articles", story(0)[0][:30], "New articles: 5,"),
        (
            {"p.warc": warc({"http://a.example/1": ("200 OK", page("Bridge"))})},
            "",
            "articles",
            "Bridge",
            "articles: 1,",
        ),
        ({"pilot.tv.srt": CUE.format(SHUT), "pilot.dvd.srt": CUE.format(CLOSED)}, "", "versions", "pilot.tv", ": 2."),
        ({f"sv/{s}/{v}.txt": f"{s} {v} {SHUT}" for s in "xy" for v in "ab"}, "", "versions", "Sets: 2.", "in: 2."),
        ({"p.csv": PAIR}, "", "pairs", CLOSED, "New pairs: 1."),
        ({"p.txt": PAIR.replace(",", "\t")}, "", "pairs", CLOSED, "New pairs: 1."),
        ({"p.csv": PAIR}, "candidates", "candidates", CLOSED, "New candidate pairs: 1."),
        (
            {"r.csv": f"sentence1;sentence2;Ada;Bo\n{SHUT};{CLOSED};4;0\n"},
            "",
            "ratings",
            "Ada: 4, Bo: 0",
            "ratings: 2.",
        ),
        (
            {"Ada.jsonl": json.dumps({"text": "Rate.", "sentence1": SHUT, "sentence2": CLOSED, "label": ["4"]})},
            "",
            "ratings",
            "Ada: 4",
            "ratings: 1.",
        ),
        ({"g.csv": GOLD}, "practice", "practice", "Right score", "Practice pairs: 1."),
        ({"g.csv": GOLD}, "checks", "checks", "Right score", "Check pairs: 1."),
    ],
    ids=lambda value: value if value in ("articles", "versions", "pairs", "ratings") else "",
)
def test_each_kind_is_shown_before_anything_is_stored(project, files, asked, kind, shown, summary):
    owner, before = owner_of(project), project.status()
    path, first_rows = upload(owner, files, kind=asked)
    assert form_on(first_rows, "#choices")["kind"] == [kind] and shown in text_of(first_rows)
    assert project.status() == before
    for _ in range(2):  # the second time, from a tab that was left open
        said = press(owner, path, first_rows, "import")
        assert summary in text_of(said)
    assert not list((project.folder / ".uploads").iterdir())


def test_columns_and_dates_are_corrected_on_the_page(project):
    owner = owner_of(project)
    path, shown = upload(owner, {"Haber.csv": f"Başlık;Metin;date;source\nKöprü;{SHUT};03/04/2018;junk\n"})
    assert "Haber.csv: no column is named text" in text_of(shown) and "--" not in text_of(shown)
    assert 'value="import"' not in shown and str(project.folder) not in shown
    shown = press(owner, path, shown, "read", **{"column-text": "Metin", "column-title": "Başlık"})
    assert "“Order of dates” to “Day first" in text_of(shown)
    shown = press(owner, path, shown, "read", date_order="dmy", **{"column-outlet": " "})
    assert "2018-04-03" in shown
    press(owner, path, shown, "import")
    (article,) = exported(project, "articles")
    assert (article["title"], article["text"], article["date"], article["outlet"]) == (
        "Köprü",
        SHUT,
        "2018-04-03",
        None,
    )


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.jsonl.gz", "a.docx", "a.warc", "a.pdf", "a.zip", "a"])
def test_a_file_that_cannot_be_read_is_named_and_can_be_discarded(project, name):
    owner = owner_of(project)
    path, shown = upload(owner, {name: bytes(range(256)) * 3})
    assert re.search(rf'role="alert">{name}\b', shown), text_of(shown)
    assert "Not imported yet" in owner.get("/owner/collect").text
    said = press(owner, path, shown, "discard")
    assert "were discarded" in said
    assert "Not imported yet" not in owner.get("/owner/collect").text


def test_an_upload_whose_answer_was_lost_is_kept_once(project):
    owner = owner_of(project)
    paths = [upload(owner, {name: PAIR}, once="1")[0] for name in ("a.csv", "a.csv", "b.csv")]
    assert paths[0] == paths[1] != paths[2]


def test_sites_are_previewed_crawled_explained_and_forgotten(project, new_site, monkeypatch):
    monkeypatch.setenv(ALLOW_PRIVATE, "1")
    configure(project, "crawl", delay=0)
    good, shut, owner = new_site(), new_site(), owner_of(project)
    first = good.publish(2)[0]
    shut.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /")
    shown = finished(owner, owner.post("/owner/collect/sites", data={"urls": good.url + first, "action": "preview"}))
    assert "A crawl would keep it" in shown and (project.sites(), project.status().articles) == ([], 0)
    pasted = f"Name, Address\r\nThe Paper, {good.url}\r\n\r\nThe Other, {shut.url}\r\n"
    finished(owner, owner.post("/owner/collect/sites", data={"urls": pasted, "contact": "ada@lab.example"}))
    assert "ada@lab.example" in good.requests[-1].headers["User-Agent"]
    listing = text_of(owner.get("/owner/collect/sites").text)
    assert "Articles: 2" in listing and "robots.txt forbids this crawler" in listing
    for _ in range(2):
        finished(owner, owner.post("/owner/collect/sites/forget", data={"url": f"{shut.url}/"}))
    assert project.sites() == [f"{good.url}/"]
    refused = owner.post("/owner/collect/sites", data={"urls": f"{good.url}\nnot an address"})
    assert refused.status_code == 409 and "line 2" in refused.text and "not an address</textarea>" in refused.text


@pytest.mark.parametrize("backend", ["sqlite", "postgresql"])
def test_articles_are_browsed_searched_removed_and_allowed_again(project):
    add_articles(project, *("\n".join(story(seed)) for seed in range(21)), f"<b>İSTANBUL</b> {WORRY}")
    owner = owner_of(project)

    def listed(query=""):
        return re.findall(r'name="id" value="(\d+)"', owner.get(f"/owner/collect/articles?{query}").text)

    assert listed() + listed("after=20") == [str(number) for number in range(1, 23)]
    assert (listed("words=istanbul"), listed("words=%25"), listed("outlet=%00")) == (["22"], [], listed())
    assert "<b>İST" not in owner.get("/owner/collect/articles/22").text
    asking = owner.post("/owner/collect/articles/remove", data={"all": 1, "words": "istanbul"}).text
    assert "Remove this article?" in asking and project.status().articles == 22
    finished(owner, owner.post("/owner/collect/articles/remove", data=form_on(asking, "main form", sure=1)))
    assert (listed("after=20"), listed("removed=1")) == (["21"], ["22"])
    assert owner.get("/owner/collect/articles/22").status_code == 404
    finished(owner, owner.post("/owner/collect/articles/remove", data={"id": 22, "undo": 1}))
    assert listed("removed=1") == []
    response = owner.post("/owner/collect/articles/remove", data={"all": 1, "sure": 1})
    assert response.status_code == 409


def test_a_preview_keeps_every_pasted_address(project, new_site, monkeypatch):
    monkeypatch.setenv(ALLOW_PRIVATE, "1")
    configure(project, "crawl", delay=0)
    first, second, owner = new_site(), new_site(), owner_of(project)
    form = {"urls": f"{first.url}\n{second.url}", "action": "preview"}
    first.publish(1)
    said = finished(owner, owner.post("/owner/collect/sites", data=form))
    assert "Add and crawl all 2" in said
    assert second.url in owner.get("/owner/collect/sites?previewed=1").text and second.requests == []
