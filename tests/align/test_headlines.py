"""Pairing only titles, or titles and leads."""

import pytest

from paraloom import ParaloomError
from paraloom_align.filters.sentence_filters import sentence_faults
from support.commands import run_in
from support.projects import CLOSED, SHUT, add_articles, configure, exported, on_both_stores, read_jsonl
from support.raters import callers
from support.sites import Reply, crawl

TITLES = ("Council shuts old harbour bridge over deep cracks", "Deep cracks force council to close old harbour bridge")
BODIES = (
    "Repairs will take the workers at least two long years.",
    "The workers need two long years at least to mend it.",
)
REPORTS = [
    {"title": title, "text": f"Staff report\n\n{lead} {body}", "outlet": outlet}
    for title, lead, body, outlet in zip(TITLES, (SHUT, CLOSED), BODIES, "ab", strict=True)
]
FEED = """<rss version="2.0"><channel><title>News</title>
<item><title>Council shuts bridge &amp; tunnel</title><link>{home}/news/2026/bridge-is-shut</link>
<description>&lt;p&gt;The council shut the &lt;b&gt;old bridge&lt;/b&gt;, and the tunnel.&lt;/p&gt;</description></item>
<item><title>Ferry stays in port for the whole week</title><link>{home}/news/2026/ferry-in-port</link></item>
</channel></rss>"""
ITEMS = {
    "Council shuts bridge & tunnel": "The council shut the old bridge, and the tunnel.",
    "Ferry stays in port for the whole week": "Ferry stays in port for the whole week",
}


def firsts(project):
    return {pair["sentence1"] for pair in exported(project, "candidates")}


@on_both_stores
def test_the_setting_renews_the_candidates_and_the_release_says_what_each_sentence_is(new_project):
    project = new_project(raters=1)
    add_articles(project, *REPORTS)
    configure(project, "pairing", parts="titles")
    ran = run_in(project, "pair")
    assert "not titles" in ran.output
    assert firsts(project) == {TITLES[0]}
    configure(project, "pairing", parts="titles-and-leads")
    done = project.pair()
    assert (done.sentences, done.other_parts, done.too_short, firsts(project)) == (8, 4, 0, {TITLES[0], SHUT})
    batch = project.select(5)
    assert batch.selected == 2
    configure(project, "pairing", parts="all")
    paired = project.pair()
    assert paired.other_parts == 0
    batch = project.select(5)
    assert batch.selected == 1

    callers(project, "ada")[0].rate_all()
    folder = project.export_corpus(project.folder / "release").folder
    parts = {pair["sentence1"]: list(pair.items())[-2:] for pair in read_jsonl(folder / "corpus.jsonl")}
    expected = {TITLES[0]: "title", SHUT: "lead", BODIES[0]: "body"}
    assert parts == {text: [("part1", part), ("part2", part)] for text, part in expected.items()}
    card = (folder / "README.md").read_text("utf-8")
    assert card.count("Only titles and leads were paired.") == 1 and "in titles: 2. In leads: 2. In bodies: 2." in card


def test_a_tables_lead_comes_before_the_first_sentence_and_does_not_make_the_row_a_new_article(project):
    configure(project, "pairing", parts="titles-and-leads")
    rows = [report | {"lead": body} for report, body in zip(REPORTS, BODIES, strict=True)]
    rows[0]["text"] = SHUT
    add_articles(project, *rows)
    project.pair()
    assert firsts(project) == {TITLES[0], BODIES[0]}
    configure(project, "pairing", parts="all")
    added = add_articles(project, *rows)
    assert added.added == 0


def test_the_titles_of_one_wire_story_are_selected(project):
    configure(project, "pairing", parts="titles")
    added = add_articles(project, *(report | {"text": SHUT} for report in REPORTS))
    assert added.copies == 1
    project.pair()
    batch = project.select(1)
    assert batch.selected == 1


def test_articles_without_titles_are_pointed_out(project):
    configure(project, "pairing", parts="titles")
    add_articles(project, {"text": SHUT}, {"text": CLOSED})
    paired = project.pair()
    assert "have no titles" in paired.notes[-1]


@pytest.mark.parametrize("title", ["UN CHIEF: Talks will go on", "bridge stays shut", "The bridge is shut again..."])
def test_a_title_may_look_as_no_body_sentence_does(title):
    assert list(sentence_faults(title, 5, is_title=False)) and not list(sentence_faults(title, 5, is_title=True))
    assert "cut off" in sentence_faults(f"{SHUT[:-1]} and...", 13, is_title=True)


def test_a_table_of_titles_alone_is_paired(project):
    added = add_articles(project, *({"headline": title, "source": title[0]} for title in TITLES))
    assert added.added == 2
    paired = project.pair()
    assert paired.sentences == 2
    assert firsts(project) == {TITLES[0]}


@pytest.mark.parametrize(("column", "body", "advice"), [("metin", SHUT, "--column text="), ("text", "", "set parts")])
def test_a_body_that_is_unknown_or_empty_is_passed_over_only_for_headlines(project, column, body, advice):
    with pytest.raises(ParaloomError, match=advice):
        add_articles(project, {"title": TITLES[0], column: body})
    configure(project, "pairing", parts="titles")
    added = add_articles(project, {"title": TITLES[0], column: body})
    assert added.added == 1


def test_a_saved_feed_gives_its_items(project):
    file = project.folder / "news.xml"
    file.write_text(FEED.format(home="https://news.example"), "utf-8")
    project.import_articles(file)
    assert {article["title"]: article["text"] for article in exported(project, "articles")} == ITEMS
    file.write_text("<corpus/>")
    with pytest.raises(ParaloomError, match="not an RSS or Atom feed"):
        project.import_articles(file)


@pytest.mark.parametrize("parts", ["all", "titles"])
def test_a_crawl_for_headlines_keeps_the_item_whose_page_has_no_article(project, site, parts):
    site.routes["/"] = FEED.format(home=site.url)
    site.routes["/news/2026/bridge-is-shut"] = Reply(status=403)
    site.routes["/news/2026/ferry-in-port"] = "<html><body><video></video></body></html>"
    configure(project, "pairing", parts=parts)
    crawled = crawl(project, site)
    assert crawled.stored == (2 if parts == "titles" else 0)
    if parts == "titles":
        assert {article["title"]: article["text"] for article in exported(project, "articles")} == ITEMS
        crawled = crawl(project, site)
        assert crawled.stored == 0
