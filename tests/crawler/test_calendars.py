"""Dates of other calendars, and languages under other codes. The sample texts are model-written."""

import datetime

import pytest

from paraloom_core.text.languages import language_name
from paraloom_crawler.dates import DateReader
from paraloom_crawler.discover.listings import feed_links, sitemap_links
from paraloom_crawler.extract.page_reading import ReadingOptions, other_language, read_page

DAY = datetime.date(2024, 1, 27)
SPELLINGS = {
    "fa": "1402/11/07|۱۴۰۲-۱۱-۰۷T۱۱:۳۲:۰۶Z|۷ بهمن ۱۴۰۲|شنبه ۷ بهمن‌ماه ۱۴۰۲ - ۱۱:۳۲|۱۱:۳۲ - ۱۴۰۲/۱۱/۰۷"
    "|14021107|۲۷ ژانویه ۲۰۲۴",
    "fa-AF": "۷ دلو ۱۴۰۲",
    "ps": "۱۴۰۲ د سلواغه ۷|1402/11/7",
    "ar": "15 رجب 1445 هـ|١٤٤٥/٠٧/١٥|15\u200f/7\u200f/1445|27 يناير 2024|27 كانون الثاني 2024",
    "he": 'י״ז בשבט תשפ״ד|17 בשבט 5784|י"ז שבט ה\'תשפ"ד|27 בינואר 2024',
    "th": "27 มกราคม 2567|27 ม.ค. 67|27/01/2567|27/1/67|2567-01-27|วันเสาร์ที่ 27 มกราคม พ.ศ. 2567 เวลา 10.30 น."
    "|๒๗ มกราคม ๒๕๖๗|Sat, 27 Jan 2567 10:00:00 +0700|27 มกราคม 2024|27/01/24",
    "ne": "२०८० माघ १३ गते|१३ माघ २०८०, शनिबार|माघ १३, २०८०|2080-10-13|27/01/2024",
    "am": "ጥር 18 ቀን 2016 ዓ.ም|ጥር 18, 2016|18/05/2016 ዓ.ም|2024-01-27",
    "ja": "令和6年1月27日|令和６年１月２７日（土）|R6.1.27",
    "zh-TW": "民國113年1月27日|中華民國 113 年 1 月 27 日|113/01/27",
    "ko": "2024년 1월 27일",
    "en": "7 Bahman 1402|15 Rajab 1445|17 Shevat 5784",
    "no": "27. januar 2024|lørdag 27. januar 2024 kl. 10:30",
    "sr-Latn": "27. januar 2024.|subota, 27. januar 2024.",
    "sr": "27. јануар 2024.|27. januar 2024.",
    "tg": "27 Январ 2024",
}


@pytest.mark.parametrize("tag", SPELLINGS)
def test_one_day_in_many_calendars(tag):
    texts = SPELLINGS[tag].split("|")
    assert {text: DateReader(tag).read(text) for text in texts} == dict.fromkeys(texts, DAY)


@pytest.mark.parametrize(
    ("tag", "text", "day"),
    [
        ("th", "29 กุมภาพันธ์ 2567", "2024-02-29"),
        ("th", "6 มี.ค. 2566", "2023-03-06"),
        ("fa", "1402/02/31", "2023-05-21"),
        ("fa", "۳۰ اسفند ۱۴۰۳", "2025-03-20"),
        ("ne", "2080/02/32", "2023-06-15"),
        ("ar", "1 ربيع الثاني 1445", "2023-10-16"),
        ("ar", "10 ذي الحجة 1444", "2023-06-28"),
        ("ar", "1 جمادى الأول 1445", "2023-11-15"),
        ("ar", "1 جمادى الثانية 1445", "2023-12-14"),
        ("he", "י״ד באדר ב׳ תשפ״ד", "2024-03-24"),
        ("am", "2015/13/06", "2023-09-11"),
        ("ja", "令和元年5月1日", "2019-05-01"),
        ("tr", "5 Nisan 2018", "2018-04-05"),
        ("en", "1851-09-18", "1851-09-18"),
    ],
)
def test_days_that_need_the_calendars_own_rules(tag, text, day):
    assert str(DateReader(tag).read(text)) == day


@pytest.mark.parametrize(
    ("tag", "text"),
    [("en", "2566-06-06"), ("en", "0001-01-01"), ("hi", "2080/10/13"), ("tr", "6 Haziran 2566"), ("am", "18/05/2016")],
)
def test_an_implausible_or_ambiguous_year_is_told_from_what_is_no_date(tag, text):
    reader = DateReader(tag)
    assert reader.read(text) is None and reader.read("soon") is None
    assert reader.doubtful == {text}


def test_a_project_names_its_calendars():
    assert DateReader("am", ["ethiopic"]).read("18/05/2016") == DAY
    assert DateReader("am", ["gregorian"]).read("18/05/2016") == datetime.date(2016, 5, 18)
    assert DateReader("en", ["gregorian", "buddhist"]).read("2567-01-27") == DAY


def page_with(line):
    body = "<p>The town council voted on Tuesday to rebuild the old footbridge over the river before winter.</p>" * 6
    return f"<html><meta charset=utf-8><body><article><h1>The bridge</h1><div>{line}</div>{body}</article>".encode()


@pytest.mark.parametrize(
    ("tag", "line"),
    [("fa", "انتشار: ۷ بهمن ۱۴۰۲"), ("th", "27 ม.ค. 2567 10:30"), ("ne", "२०८० माघ १३ गते"), ("ja", "令和6年1月27日")],
)
def test_a_page_shows_its_date_in_its_calendar(tag, line):
    assert read_page(page_with(line), None, None, ReadingOptions(tag, True)).article.date == DAY


def test_feeds_and_sitemaps_follow_the_language():
    feed = b"<rss><channel><item><link>/a</link><pubDate>1402-11-07T11:32:06Z</pubDate></item></channel></rss>"
    sitemap = b"<urlset><url><loc>/a</loc><lastmod>1402-11-07</lastmod></url></urlset>"
    assert feed_links(feed, "http://a.example/", "", "fa")[0].published == DAY
    assert sitemap_links(sitemap, "http://a.example/", "fa")[0].modified == DAY
    (link,) = feed_links(feed, "http://a.example/", "", "en")
    assert link.published is None and link.doubtful_year


def test_articles_with_a_doubtful_year_are_undated_and_counted(project, tmp_path):
    table, page = tmp_path / "a.csv", tmp_path / "a.html"
    table.write_text("text,date\nOne thing.,2024-01-27\nAnother thing.,2566-06-06\nA third.,2566-06-06\n", "utf-8")
    page.write_bytes(page_with("1402/11/07"))
    report = project.import_articles(table, page)
    assert report.added == 4
    assert "line 3" in report.notes[0] and "two calendars: 2." in report.notes[0]
    assert "two calendars: 1." in report.notes[1]
    project.export("articles", tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text("utf-8").count('"date": null') == 3


@pytest.mark.parametrize("tag", ["gn", "gug", "ki", "kok", "gom", "bik", "bcl", "ff", "no", "sr-Latn", "fil", "iw"])
def test_the_language_filter_works_under_any_code_of_a_language(tag):
    text = "Der Stadtrat hat am Dienstag beschlossen, die alte Brücke über den Fluss vor dem Winter neu zu bauen. " * 3
    assert other_language(text, tag) == "de"


def test_a_tag_is_named_by_its_own_parts():
    names = [language_name(tag) for tag in ("kk-Latn", "pt-BR", "no", "qaa")]
    assert names == ["Kazakh (Latin)", "Portuguese (Brazil)", "Norwegian", "qaa"]
