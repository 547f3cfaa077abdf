"""Finding a site's articles, day after day."""

import datetime
import gzip
import json
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraloom import ParaloomError
from paraloom_crawler.discover.listings import feed_links, kind_of, page_links, sitemap_links
from paraloom_crawler.urls import absolute, is_on, url_key
from support.commands import COMMAND, CTRL_C, KILL, run_in
from support.projects import configure, exported
from support.sites import Reply, crawl, links, page

FEED_TAG = '<link rel="alternate" type="application/rss+xml" href="/feed">'
GERMAN = [
    "Der Stadtrat hat am Montag beschlossen, die alte Brücke wegen tiefer Risse für den Verkehr zu sperren.",
    "Die Anwohner müssen nun einen langen Umweg fahren, bis die Arbeiten im Frühjahr abgeschlossen sind.",
]


def feed(*items):
    entries = "".join(f"<item><link>{link}</link><pubDate>{date}</pubDate></item>" for link, date in items)
    return f'<?xml version="1.0"?><rss version="2.0"><channel>{entries}</channel></rss>'


def sitemap(site, *items, index=False):
    root, tag = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    entries = "".join(f"<{tag}><loc>{site.url}{path}</loc><lastmod>{day}</lastmod></{tag}>" for path, day in items)
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


def dated(title, day):
    return page(title, head=f'<meta property="article:published_time" content="{day}T10:00:00+03:00">')


def stored_paths(project, site):
    return [article["url"].removeprefix(site.url) for article in exported(project, "articles")]


def test_feeds_come_first_then_sitemaps_then_links(project, site):
    in_feed, in_map, at_home, in_section = site.publish(4)
    site.routes |= {
        "/": links("/sport", at_home, "/tag/cats", "/photo.jpg", "mailto:a@b.example", head=FEED_TAG),
        "/sport": links(in_section),
        "/feed": feed((in_feed, "")),
        "/robots.txt": f"Sitemap: {site.url}/map.xml",
        "/map.xml": sitemap(site, (in_map, "2018-06-25"), (in_feed, "2018-06-25")),
    }
    report = crawl(project, site)
    assert report.stored == 4
    assert stored_paths(project, site) == [in_feed, in_map, at_home, in_section]
    assert len(site.paths) == len(set(site.paths)) == 9


def test_a_quick_crawl_of_many_pages_goes_to_worker_processes(project, new_site):
    sites = [new_site() for _ in range(3)]
    urls = [site.url + path for site in sites for path in site.publish(20)]
    project.crawl(*(site.url for site in sites), delay=0, any_language=True)
    assert sorted(article["url"] for article in exported(project, "articles")) == sorted(urls)


def test_a_daily_run_fetches_only_what_is_new(project, site):
    old = site.publish(2)
    crawl(project, site)
    new = site.publish(3)[-1]
    site.requests.clear()
    (report,) = project.crawl(delay=0).sites
    assert (report.found, report.stored, report.skipped) == (3, 1, {"already stored": 2})
    assert new in site.paths
    assert set(old).isdisjoint(site.paths)
    crawled = project.crawl(delay=0)
    assert "Nothing new" in crawled.sites[0].hint


@pytest.mark.parametrize("pack", [gzip.compress, bytes])
def test_an_index_of_thousands_is_read_newest_first(project, site, pack):
    older, newer, _ = site.publish(3)
    days = [datetime.date(2010, 1, 1) + datetime.timedelta(n) for n in range(2000)]
    newest = f"/maps/{days[-1]}.xml.gz"
    site.routes |= {
        "/index.xml": sitemap(site, *((f"/maps/{day}.xml.gz", "2020-01-01") for day in days), index=True),
        newest: pack(sitemap(site, (older, "2018-03-18T08:00"), (newer, "2018-03-18T09:00")).encode()),
    }
    project.crawl(f"{site.url}/index.xml", delay=0, max_pages=2)
    assert site.paths == ["/robots.txt", "/index.xml", newest, newer, older]
    project.crawl(delay=0)
    assert len(site.paths) < 40


def test_an_endless_sitemap_leaves_room_for_the_front_page(project, site):
    *archive, today = site.publish(30)
    site.routes |= {"/": links(today), "/sitemap.xml": sitemap(site, *((path, "") for path in [*archive, today]))}
    report = crawl(project, site, max_pages=8)
    assert (report.found, report.stored) == (30, 8)
    assert today in site.paths


def test_feed_dates_that_feedparser_misreads(new_project, site):
    project, paths = new_project("tr"), site.publish(3)
    site.routes["/feed"] = feed(*zip(paths, ["2016/6/29 15:07:41", "Pzt, 25 Haz 2018", "soon"], strict=True))
    project.crawl(f"{site.url}/feed", delay=0, any_language=True)
    assert [article["date"] for article in exported(project, "articles")] == ["2018-06-25", "2016-06-29", None]


def test_published_feeds_and_sitemaps_give_dated_links(shared):
    for file in [*(shared / "web/feeds").iterdir(), *(shared / "web/sitemaps").glob("*.xml")]:
        body, url = file.read_bytes(), "https://news.example/"
        assert kind_of(body) == file.parent.name[:-1], file.name
        found = feed_links(body, url, "", "en") if kind_of(body) == "feed" else sitemap_links(body, url)
        assert found, file.name
        if b"<pubDate>" in body.partition(b"<item")[2]:
            assert all(link.published for link in found), file.name


@pytest.mark.filterwarnings("ignore::bs4.XMLParsedAsHTMLWarning")
def test_a_page_gives_its_feeds_and_then_each_link_once():
    html = f"""<?xml version="1.0"?><HEAD><base href="/news/">{FEED_TAG}{FEED_TAG.replace("/feed", "/comments/feed")}
        <script>"<a href='/in-a-script'>"</script></HEAD><!-- <a href="/in-a-comment"> -->
        <A HREF=1000>One <a href="1000?utm_source=x#top">again <a name="nowhere"></a>
        {"<div>" * 1000}<a href="/gündem?a=1&amp;b=2">Unclosed"""
    found = page_links(html.encode("cp1254"), "text/html; charset=windows-1254", "https://news.example/")
    assert [(link.kind, link.url.removeprefix("https://news.example")) for link in found] == [
        ("feed", "/feed"),
        ("page", "/news/1000"),
        ("page", "/gündem?a=1&b=2"),
    ]


@given(st.binary())
def test_any_bytes_can_be_searched_for_links(body):
    found = page_links(body + b'<a href="/1">', None, "https://news.example/")
    assert all(link.url.startswith(("http://", "https://")) for link in found)


def test_one_article_under_many_addresses(project, site):
    views = ["/news/1000?utm_source=x#top", "/news/1000/amp", "/news/1000?print=1", "/news/1000", "/story?id=1000"]
    site.routes = dict.fromkeys(views, page("One")) | {"/": links(*views)}
    report = crawl(project, site)
    assert report.stored == 1
    assert [path for path in site.paths if "1000" in path] == ["/news/1000", "/story?id=1000"]


def test_sections_are_recorded_and_narrow_the_crawl(project, site):
    paths = [site.publish(1, folder)[0] for folder in ("/gundem", "/spor")]
    site.routes |= {
        "/12345": page("Tagged", head='<meta property="article:section" content="Gündem">'),
        "/12346": page("Untagged"),
        "/": links(*paths, "/12345", "/12346"),
    }
    report = crawl(project, site, sections=["GÜNDEM"])
    assert report.skipped == {"other section": 2}
    assert "/spor/1000" not in site.paths
    report = crawl(project, site)
    assert report.stored == 2
    assert [article["section"] for article in exported(project, "articles")] == ["gundem", "Gündem", "spor", None]


def test_a_range_of_dates_includes_its_ends(project, site):
    days = {f"/news/{1000 + day}": f"2018-06-{day}" for day in range(10, 14)}
    site.routes = {path: dated(path, day) for path, day in days.items()}
    site.routes |= {"/": links(*days, "/2017/01/02/old", head=FEED_TAG), "/feed": feed(("/news/1010", "2018-06-10"))}
    run_in(project, "crawl", site.url, "--delay", 0, "--since", "2018-06-11", "--until", "2018-06-12")
    assert stored_paths(project, site) == ["/news/1011", "/news/1012"]
    assert {"/news/1010", "/2017/01/02/old"}.isdisjoint(site.paths)


def test_other_languages_are_counted_and_can_be_kept_later(project, site):
    german, _ = site.publish(2)
    site.routes[german] = page("Brücke", GERMAN).replace("<html>", '<html lang="en">')
    report = crawl(project, site)
    assert report.skipped == {"other language (de)": 1}
    report = crawl(project, site, any_language=True)
    assert report.stored == 1


@pytest.mark.parametrize("tag", ["gag", "x-mine", "kk-Latn"])
def test_a_language_that_the_identifier_does_not_know_keeps_everything(new_project, site, tag):
    site.publish(2)
    report = crawl(new_project(tag), site)
    assert report.stored == 2


def test_sites_from_a_file(project, site, new_site, tmp_path):
    other = new_site()
    site.publish(1)
    other.publish(2)
    file = tmp_path / "sites.csv"
    file.write_text(f"My sites\n\nName;Address\nA;{site.url}\n# {other.url}/old\nB;{other.url}/\n", "utf-16")
    result = run_in(project, "crawl", "--sites", file, "--delay", 0, "--json")
    assert json.loads(result.stdout)["stored"] == 3
    file.write_text(f"{site.url}/more\nno address\n", "utf-8")
    refusal = run_in(project, "crawl", "--sites", file, status=1)
    assert "line 2" in refusal.stderr
    left = project.sites(forget=[other.url])
    assert left == [f"{site.url}/"]


def test_sites_from_a_directory_page(project, site, new_site):
    papers = [new_site(), new_site()]
    for paper in papers:
        paper.publish(1)
    site.routes["/all"] = links("/about", *(paper.url for paper in papers), f"{papers[0].url}/sport")
    crawled = project.crawl(directory=f"{site.url}/all", delay=0)
    assert crawled.stored == 2
    assert project.sites() == [f"{paper.url}/" for paper in papers]


@pytest.mark.parametrize(
    ("routes", "hint"),
    [
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "forbids"),
        ({"/": Reply(status=403)}, "refuses"),
        ({"/": '<div id="app"></div><script src="app.js"></script>'}, "JavaScript"),
        ({"/": links("/news/1000"), "/news/1000": page("Empty", [])}, "paraloom preview"),
    ],
)
def test_a_site_that_yields_nothing_gets_a_hint(project, site, routes, hint):
    site.routes = routes
    result = run_in(project, "crawl", site.url, "--delay", 0)
    assert hint in result.stdout


def test_a_site_that_is_refused_as_private_is_called_so(project, site):
    crawled = project.crawl(site.url, delay=0, allow_private=False)
    assert "private network" in crawled.sites[0].hint


@pytest.mark.parametrize("stop", [pytest.param(CTRL_C, marks=pytest.mark.posix), KILL])
def test_an_interrupted_crawl_loses_and_repeats_nothing(project, site, stop):
    paths, reached, release = site.publish(30), threading.Event(), threading.Event()
    story = site.routes[paths[15]]
    site.routes[paths[15]] = lambda _: (reached.set(), release.wait(), story)[-1]
    crawling = [*COMMAND, "-C", project.folder, "crawl", site.url, "--delay", "0", "--any-language"]
    with subprocess.Popen(crawling) as process:
        assert reached.wait(60)
        process.send_signal(stop)
    assert process.returncode in ((1,) if sys.platform == "win32" else (130, -KILL))
    release.set()
    before = stored_paths(project, site)
    site.requests.clear()
    project.crawl(delay=0)
    assert len(before) > 5
    assert set(before).isdisjoint(site.paths)
    assert sorted(stored_paths(project, site)) == paths


def test_preview_shows_a_page_and_stores_nothing(project, site):
    configure(project, "crawl", delay=0)
    site.publish(2)
    site.routes["/de"] = page("Brücke \x1b]0;x", GERMAN)
    shown = run_in(project, "preview", f"{site.url}/de").stdout
    assert "other language (de)" in shown
    assert GERMAN[1] in shown
    assert "\x1b" not in shown
    previewed = project.preview(site.url)
    assert len(previewed.links) == 2
    refusal = run_in(project, "preview", f"{site.url}/none", status=1)
    assert "HTTP 404" in refusal.stderr
    assert (project.status().articles, project.sites()) == (0, [])


@pytest.mark.parametrize("typed", ["news", "ftp://news.example/", "http://", "http://a b/", "http://a:port/"])
def test_a_bad_address_is_refused(project, typed):
    with pytest.raises(ParaloomError, match="not a web address"):
        project.crawl(typed)


def test_a_site_is_its_host_and_subdomains():
    assert all(is_on(f"https://{host}/", "news.example") for host in ["www.news.example", "spor.news.example:443"])
    assert not any(
        is_on(f"https://{host}/", "news.example")
        for host in ["fakenews.example", "news.example.org", "news.example:81"]
    )


@given(st.lists(st.sampled_from([*"/:?#@[]%.\\ &=\0ü\ud800", "http://", "a", "80", "xn--", "amp"])).map("".join))
def test_any_link_is_dropped_or_becomes_a_usable_address(link):
    url = absolute(link, "https://news.example/a/")
    assert url is None or (url.startswith(("http://", "https://")) and url_key(url) >= 0)


XML_PIECES = "<urlset> <url> <loc> </loc> </url> <rss> <item> <link> </link> http://a.example/1 &x; <![CDATA[ \0 ÿ"


@given(st.lists(st.sampled_from(XML_PIECES.split())).map(lambda pieces: "".join(pieces).encode("latin-1")))
def test_a_broken_listing_gives_only_web_addresses(body):
    found = feed_links(body, "http://a.example/", "", "en") + sitemap_links(body, "http://a.example/")
    assert all(link.url.startswith("http://") for link in found)
