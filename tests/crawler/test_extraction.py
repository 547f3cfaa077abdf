"""From a page to its article."""

import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from warcio import StatusAndHeaders, WARCWriter

from paraloom import ParaloomError, Project
from paraloom_core import limits
from paraloom_core.text.photo_credits import has_credit
from paraloom_crawler.discover.listings import page_links
from paraloom_crawler.extract.page_reading import ReadingOptions, read_page
from support.commands import run_in
from support.projects import add_articles, configure, exported
from support.sites import CODINGS, crawl, page, story, warc

URL = "https://news.example/world/12345"
TURKISH = ["Başkan, “Köprü İğneada’da yıl sonuna kadar açılacak” dedi ve çalışmaların hızla sürdüğünü söyledi."] * 2
COOKIES = (
    "We and our partners use cookies to store and read information on your device. You may give your consent "
    "to this by pressing the button, or choose which cookies you allow in the settings at any time."
)
LEAD = "A quarrel about a bridge has divided the small town for most of this year."


def read(html, url=URL, content_type=None):
    data = html.encode() if isinstance(html, str) else html
    return read_page(data, content_type, url, ReadingOptions("en", any_language=True))


def teasers(count):
    card = '<div class="card"><h3><a href="/news/{0}">Another story, number {0}, from the town</a></h3><p>{1}</p></div>'
    return "".join(card.format(1000 + number, story(number)[0]) for number in range(count))


def test_only_the_article_is_kept():
    text = story(1, 6)
    inside = [
        *text[:2],
        '</p><figure><img src="a.jpg"><figcaption>The bridge, seen from the river on Monday.</figcaption></figure><p>',
        'Read also: <a href="/news/2">The ferry will run again from next week</a>',
        "<script>document.write('A sentence that only a program would ever see.')</script>",
        *text[2:],
    ]
    around = {
        "before": f'<div class="cookie-bar"><p>{COOKIES}</p></div>',
        "after": f'<section>{teasers(4)}</section><div id="comments"><p>{" ".join(story(2, 9))}</p></div>',
    }
    article = read(page("Bridge shut", inside, **around)).article
    assert (article.title, article.text.split("\n")) == ("Bridge shut", text)
    assert (article.outlet, article.section, article.url) == ("news.example", "world", URL)


@pytest.mark.parametrize(
    ("shown", "description", "lead"),
    [
        (f"<div><span>{LEAD}</span></div>", LEAD, LEAD),
        (f"<h2>{LEAD}</h2>", LEAD[:50] + "...", LEAD),
        (f'<div class="standfirst">{LEAD}</div>', "", LEAD),
        ("", "The Paper brings you the latest news from the town, every day.", None),
    ],
)
def test_the_lead_is_kept_as_readers_see_it(shown, description, lead):
    html = page("Bridge", story(1), head=f'<meta name="description" content="{description}">')
    article = read(html.replace("</h1>", f"</h1>{shown}<div>").replace("</article>", "</div></article>")).article
    assert article.lead == lead
    assert article.text.split("\n") == [*filter(None, [lead]), *story(1)]


@pytest.mark.parametrize(
    ("head", "url", "shown"),
    [
        ('<meta property="article:published_time" content="2018-06-25T23:30:00-05:00">', URL, "1 July 2018"),
        ('<script type="application/ld+json">{"@type":"NewsArticle","datePublished":"2018-06-25"}</script>', URL, ""),
        ('<script type="application/ld+json">{"broken</script>', "https://news.example/2018/06/25/bridge", ""),
        ("", URL, '<time datetime="2018-06-25 10:00">Monday</time>'),
        ("", URL, "<span>Published 25.06.2018 10:00</span>"),
    ],
)
def test_the_day_of_publication(head, url, shown):
    html = page("Bridge", head=head).replace("</h1>", f"</h1>{shown}")
    assert str(read(html, url).article.date) == "2018-06-25"


@pytest.mark.parametrize(
    ("html", "url", "kind"),
    [
        (f"<h1>World</h1><p>{LEAD}</p>{teasers(9)}", "https://news.example/world", "section page"),
        (f"<h1>Election 2018</h1>{teasers(9)}", "https://news.example/konu/election-2018", "section page"),
        (page("Your privacy", [COOKIES, COOKIES]), URL, "consent page"),
        (page("Clip", story(1, 1), head='<meta property="og:type" content="video.other">'), URL, "video page"),
        (page("Soon", ["Loading."]), URL, "no article text"),
        (b"", URL, "no article text"),
        (page("Brief", story(1, 1), after=f"<aside>{teasers(9)}</aside>"), URL, "article"),
    ],
    ids=range(7),
)
def test_kinds_of_page(html, url, kind):
    assert read(html, url).kind == kind


def paragraphs(texts, attributes=""):
    return "".join(f"<p {attributes}>{text}</p>" for text in texts)


@pytest.mark.parametrize(
    ("head", "name", "post"),
    [
        ("<title>Notes of a Long Walk: Rain</title>", "Notes of a Long Walk", '<h3 class="post-title">Rain</h3>'),
        ('<title>Notes: Rain</title><meta property="og:title" content="Rain">', "Notes", "<h2>Rain</h2>"),
        ("<title>Notes: Rain</title>", '<a href="https://notes.example">Notes</a>', "<b>Rain</b>"),
        ("<title>Rain</title>", "Notes", '<h3 class="entry-title"><a href="/2020/rain.html">Rain</a></h3>'),
        ("<title>Rain | Notes</title>", '<a href="#top">Rain</a>', "<h2>Notes</h2>"),
    ],
)
def test_a_post_does_not_take_the_name_of_its_blog(head, name, post):
    html = f"<head>{head}</head><h1>{name}</h1><div>{post}{paragraphs(story(1))}</div>"
    assert read(html).article.title == "Rain"


def test_the_rows_of_a_grid_with_a_sidebar_are_read_and_the_sidebar_is_not():
    text = story(1, 9)
    row = '<div class="row-sidebar"><div class="text text--{}">{}</div><div class="sidebar"><p>{}</p></div></div>'
    rows = [row.format(start, paragraphs(text[start : start + 3]), f"{LEAD} {LEAD}") for start in (0, 3, 6)]
    html = page("Bridge", []).replace("</h1>", "</h1>" + "".join(rows))
    assert read(html).article.text.split("\n") == text


def linked_data(body, **more):
    thing = {"@type": "NewsArticle", "articleBody": body, **more}
    return f'<script type="application/ld+json">{json.dumps({"@graph": [thing]})}</script>'


@pytest.mark.parametrize("shown", [[], story(1, 1), [COOKIES] * 3])
@pytest.mark.parametrize("join", ["\n\n".join, paragraphs, list, lambda texts: paragraphs(texts).replace("<", "&lt;")])
def test_a_body_that_a_script_draws_is_read_from_json_ld(shown, join):
    html = page("Bridge", shown, head=linked_data(join(story(1, 6))))
    assert read(html).article.text.split("\n") == story(1, 6)


def test_json_ld_is_no_way_round_a_paywall():
    html = page("Bridge", story(1, 2), head=linked_data(" ".join(story(1, 9)), isAccessibleForFree="False"))
    assert read(html).article.text.split("\n") == story(1, 2)


@pytest.mark.parametrize(
    ("last", "offer"),
    [
        (LEAD, '<div class="paywall"><p>Dieser Artikel ist nur für Abonnenten. Lesen Sie jetzt weiter.</p></div>'),
        (LEAD, '<div id="regWall"><p>Soma habari zote kwa shilingi mia kwa wiki.</p><button>Lipa</button></div>'),
        ("The bridge will stay shut unt…", "<h2>Read on</h2><p>Subscribe today, and read all our stories.</p>"),
    ],
)
def test_a_paywall_s_offer_is_left_out(last, offer):
    text = [*story(1, 2), last]
    html = page("Bridge", text).replace("</article>", f"{offer}</article>")
    assert read(html).article.text.split("\n") == text


def test_news_about_subscribers_is_no_offer():
    text = ["The paper has few subscribers.", *story(1, 2), "Here are the figures…", "Subscriptions fell by half."]
    assert read(page("Bridge", text)).article.text.split("\n") == text


def test_paid_text_is_no_offer():
    text = [*story(1, 8), "The town's only newspaper has lost half of its subscribers since then."]
    html = page("Bridge", []).replace("</h1>", "</h1>" + paragraphs(text, 'class="paywall"'))
    assert read(html).article.text.split("\n") == text


@pytest.mark.parametrize(
    "credit",
    ["Ảnh: Lê Văn Tâm", "(Ảnh minh họa)", "Фото: Анна Ким", "تصوير: سامي نور", "Ana Ruiz/AFP", "Irudia: Reuters"],
)
def test_a_photo_credit_is_taken_from_a_page_and_told_in_plain_text(credit):
    first, *rest = story(1)
    html = page("Bridge", [f"<em>{credit}</em>{first}", *rest])
    assert read(html).article.text.split("\n") == story(1)
    assert has_credit(f"{credit} {first}")


@pytest.mark.parametrize(
    "sentence", ["Picture this: a town with no bridge.", "Reuters/Ipsos polls say so.", "Okafor: Reuters was wrong."]
)
def test_what_only_looks_like_a_photo_credit(sentence):
    assert not has_credit(sentence)


def test_published_home_pages_are_no_articles(shared):
    for file in (shared / "web/index_pages").iterdir():
        seen = read(file.read_bytes(), "https://news.example/front")
        links = page_links(file.read_bytes(), None, "https://news.example/")
        assert (seen.kind, len(links) > 20) == ("section page", True), file.name


@pytest.mark.parametrize(
    ("head", "content_type", "encoding"),
    [
        ('<meta charset="windows-1254">', "text/html", "cp1254"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=iso-8859-9">', None, "cp1254"),
        ("", "text/html; charset=ISO-8859-9", "cp1254"),
        ('<meta charset="windows-1254">', "text/html; charset=utf-8", "utf-8"),
        ("", "text/html; charset=ISO-8859-1", "utf-16"),
        ("", "text/html; charset=nonsense", "utf-8"),
    ],
)
def test_charsets(head, content_type, encoding):
    html = page("Köprü", TURKISH, head=head).encode(encoding)
    assert read(html, content_type=content_type).article.text.split("\n") == TURKISH


def test_published_pages_that_declare_no_charset(shared):
    for file in (shared / "web/encodings").glob("*--undeclared.html"):
        true = file.read_bytes().decode(file.name.partition("--")[0], "replace")
        found, expected = read(file.read_bytes()).article, read(true, content_type="text/html; charset=utf-8").article
        assert shingles(found.text if found else "") == shingles(expected.text if expected else ""), file.name


@pytest.mark.slow
def test_the_floor_of_quality_on_published_pages(shared):
    scores = []
    for gold in map(json.loads, (shared / "web/gold.jsonl").read_bytes().splitlines()):
        article = read(gzip.decompress((shared / f"web/pages/{gold['id']}.html.gz").read_bytes()), gold["url"]).article
        found, wanted = shingles(article.text if article else ""), shingles(gold["body"])
        scores.append(2 * len(found & wanted) / (len(found) + len(wanted)))
    assert sum(scores) / len(scores) > 0.96


def shingles(text):
    letters = "".join(filter(str.isalnum, text))
    return {letters[start : start + 12] for start in range(len(letters))}


PIECES = [
    *("<p>", "</p>", "<div>", "</div>", "<h1>", "</h1>", "<h3>", "<article>", "<br>", "<nav>", "<li>", "<table>"),
    *('<a href="/1234">', "</a>", "<!--", "<html>", "<body hidden>", "<time>", '<base href="//[">', "\0", "<svg>"),
    *('<script type="application/ld+json">[[1, {"@graph": 2, "@type": "Article", "headline": [[]]}]]</script>', LEAD),
]


@given(st.lists(st.sampled_from([*PIECES, *story(1)]), max_size=40).map("".join))
def test_any_markup_gives_plain_text_or_no_article(html):
    seen = read(html)
    assert (seen.kind == "article") == bool(seen.article)
    assert not seen.article or (seen.article.text.strip() and "\0" not in seen.article.text)


def test_selectors_mend_a_site_with_no_network(project, site):
    paths = site.publish(2)
    for path in paths:
        extra = f'<div class="real"><b class="day">25 June 2018</b><i>Short {path}</i><p>{story(path)[0]}</p></div>'
        site.routes[path] = page(path, story(path, 6)[1:], after=extra)
    crawl(project, site)
    requests = len(site.requests)
    configure(project, "crawl", selectors={site.name: {"body": ".real p", "title": ".real i", "date": ".day"}})
    first, second = project.reextract(), project.reextract()
    assert (first.changed, second.changed) == (2, 0)
    assert [(a["title"], a["text"], a["date"]) for a in exported(project, "articles")] == [
        (f"Short {path}", story(path)[0], "2018-06-25") for path in paths
    ]
    assert len(site.requests) == requests
    configure(project, "crawl", selectors={site.name: {"body": "p[["}})
    refusal = run_in(project, "reextract", status=1)
    assert "not a CSS selector" in refusal.stderr


def test_reading_again_leaves_a_selected_sentence_alone(project, site):
    site.routes["/news/1000"] = page("Bridge", [LEAD, *story(1)])
    project.crawl(f"{site.url}/news/1000", delay=0)
    add_articles(project, "For most of this year the small town has had a bitter dispute over a bridge.")
    project.pair()
    selection = project.select(1)
    assert selection.selected == 1
    before = exported(project, "sentences")
    configure(project, "crawl", selectors={site.name: {"remove": "h1 + p"}})
    reextraction = project.reextract()
    assert reextraction.in_use == 1
    assert exported(project, "sentences") == before


def test_saved_pages_and_warc_files(project, tmp_path):
    folder = tmp_path / "saved"
    folder.mkdir()
    (folder / "a.HTML").write_text(
        page("Saved", head='<link rel="canonical" href="https://a.example/news/1">'), "utf-8"
    )
    archive = warc({URL: ("200 OK", page("Köprü", TURKISH)), f"{URL}6": ("404 Not Found", page("Gone"))})
    (folder / "b.warc.gz").write_bytes(archive)
    imported = project.import_articles(folder)
    assert imported.skipped == {"not a web page": 1}
    imported = project.import_articles(folder)
    assert imported.added == 0
    assert [(a["title"], a["outlet"]) for a in exported(project, "articles")] == [
        ("Saved", "a.example"),
        ("Köprü", "news.example"),
    ]


@pytest.mark.parametrize("share", [0.2, 0.55, 0.7, 0.9])
@pytest.mark.parametrize(("name", "unpack"), [("cut.warc.gz", bytes), ("cut.warc", gzip.decompress)])
def test_a_cut_off_warc_file_is_refused(project, tmp_path, share, name, unpack):
    archive = unpack(warc({f"{URL}{number}": ("200 OK", page(str(number))) for number in range(2)}))
    (tmp_path / name).write_bytes(archive[: int(share * len(archive))])
    refusal = run_in(project, "import", "articles", tmp_path / name, status=1)
    assert "not a whole WARC" in refusal.stderr
    assert project.status().articles == 0


def test_a_cut_off_archive_keeps_the_sound_files_before_it_out_too(project, tmp_path):
    sound = warc({f"{URL}{number}": ("200 OK", page(str(number))) for number in range(60)})
    files = {"a.jsonl": b'{"text": "A line of news."}', "b.warc.gz": sound, "c.warc.gz": sound[:-50]}
    (tmp_path / "in").mkdir()
    for name, data in files.items():
        (tmp_path / "in" / name).write_bytes(data)
    refusal = run_in(project, "import", "articles", tmp_path / "in", status=1)
    assert "c.warc.gz" in refusal.stderr
    assert project.status().articles == 0


def test_an_interrupted_import_of_pages_goes_on_where_it_stopped(project, tmp_path):
    def archive(name, numbers):
        (tmp_path / name).write_bytes(warc({f"{URL}{number}": ("200 OK", page(str(number))) for number in numbers}))
        return tmp_path / name

    def interrupt(step, done, total):
        if step == "Extracting pages" and done:
            raise KeyboardInterrupt

    def interrupted(name):
        with Project.init(tmp_path / name, "en", progress=interrupt) as stopping, pytest.raises(KeyboardInterrupt):
            stopping.import_articles(*files)
        return Project(tmp_path / name)

    files = [archive("a.warc.gz", range(30)), archive("b.warc.gz", range(30, 70))]
    imported = project.import_articles(*files)
    assert imported.added == 70
    with interrupted("resumed") as resumed:
        rest = resumed.import_articles(*files)
        assert (rest.added, rest.skipped) == (20, {"read before the interruption": 50})
        assert exported(resumed, "articles") == exported(project, "articles")
        imported = resumed.import_articles(*files)
        assert imported.skipped == {"already stored": 70}
    with interrupted("changed") as changed:
        archive("a.warc.gz", range(100, 140))
        imported = changed.import_articles(*files)
        assert imported.skipped == {"already stored": 20}


def test_a_common_crawl_file(shared, project):
    imported = project.import_articles(shared / "web/warc/whirlwind.warc.gz")
    assert imported.added == 1


def import_record(project, body, headers):
    file = project.folder / "one.warc.gz"
    with file.open("wb") as stream:
        writer = WARCWriter(stream)
        http = StatusAndHeaders("200 OK", list(headers.items()), "HTTP/1.1")
        writer.write_record(writer.create_warc_record(URL, "response", io.BytesIO(body), http_headers=http))
    return project.import_articles(file)


@pytest.mark.parametrize(("coding", "pack"), CODINGS.items())
def test_a_packed_warc_record(project, coding, pack):
    html = page("Packed").encode()
    headers = {"Content-Encoding": coding}
    imported = import_record(project, pack(html), headers)
    assert imported.added == 1
    assert exported(project, "articles")[0]["text"].split("\n") == story("Packed")
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(pack(html)), pack(html))
    imported = import_record(project, chunked, headers | {"Transfer-Encoding": "Chunked"})
    assert imported.skipped == {"already stored": 1}
    imported = import_record(project, html, headers)
    assert imported.skipped == {"already stored": 1}
    with pytest.raises(ParaloomError, match="too large"):
        import_record(project, pack(b" " * (limits.PAGE_BYTES + 1)), headers)


@pytest.mark.parametrize(
    ("coding", "reason"), [("dcb", "unreadable content"), ("gzip", "unreadable"), ("", "not a web")]
)
def test_a_warc_record_that_cannot_be_unpacked_is_counted(project, coding, reason):
    with pytest.raises(ParaloomError, match=reason):
        import_record(project, CODINGS["br"](page("Packed", story(1, 30)).encode()), {"Content-Encoding": coding})


@pytest.mark.parametrize("depth", [252, 253, 300, 4000])
@pytest.mark.parametrize("tags", [["div"], ["span"], ["ul", "li"], ["x-a", "x-b", "x-c"]], ids="-".join)
def test_a_deep_widget_cuts_no_paragraph(depth, tags):
    text = story(1, 30)
    nested = (tags * depth)[:depth]
    widget = "<{}><script>a = '<b>';</script></{}>".format("><".join(nested), "></".join(reversed(nested)))
    html = page("Tom &amp; Jo", text).replace(f"<p>{text[6]}", f"{widget}<p>{text[6]}")
    article = read(html).article
    assert (article.title, article.text.split("\n")) == ("Tom & Jo", text)


def test_an_article_that_lies_deep_is_read_up_to_the_limit():
    text = [f"A <b>bold</b> &lt;i&gt;.<br>{paragraph}" for paragraph in story(1)]
    plain = read(page("Deep", text)).article.text
    assert read(page("Deep", text, before="<div>" * 1000)).article.text == plain
    assert read(page("Deep", text, before="<div>" * 100_000)).kind == "nested too deeply"


@pytest.mark.parametrize(
    "unseen",
    [
        '<script>var offer = {expires: "2025-01-31"};</script>',
        "<style>/* 2025-01-31 */</style>",
        '<template><p><time datetime="2025-01-31"></time> 2025-01-31</p></template>',
        '<div class="date"><script>show("31.01.2025")</script></div>',
    ],
)
def test_a_date_that_no_reader_sees_is_not_the_day_of_publication(unseen):
    assert read(page("Bridge", after=unseen)).article.date is None
    assert str(read(page("Bridge", after=f"{unseen} 25.06.2018")).article.date) == "2018-06-25"
