"""A listing is a document that leads to articles: a home or section page, an RSS or Atom feed, or a sitemap."""

import datetime
import html
import io
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import feedparser
from bs4 import BeautifulSoup, UnusualUsageWarning
from bs4.builder import LXMLTreeBuilder  # type: ignore[attr-defined]  # it is registered at run time
from lxml import etree

from paraloom_core import limits
from paraloom_core.records import Article
from paraloom_core.text.normalizing import clean_line
from paraloom_crawler.dates import DateReader
from paraloom_crawler.extract.metadata import Fields
from paraloom_crawler.extract.page_reading import Page, ReadingOptions, read_page
from paraloom_crawler.extract.parsing import NestedTooDeeply, decoded, parse_html, text_blocks
from paraloom_crawler.urls import absolute, date_in

# A site may send anything as a page. Beautiful Soup would warn of one that looks like XML or like a file's name.
warnings.filterwarnings("ignore", category=UnusualUsageWarning)

_HEAD_BYTES = 8192  # in which the root element must begin
_FEED_TYPE = re.compile(r"(rss|atom|rdf)\+xml")
_PROLOG = re.compile(r"<\?.*?(\?>|$)|<!--.*?(-->|$)|<![^>]*>", re.DOTALL)
_ROOT = re.compile(r"<(?:[\w.-]+:)?([\w.-]+)")


@dataclass(frozen=True, slots=True)
class Link:
    """An address, with what its listing says of it."""

    url: str
    kind: Literal["page", "feed", "sitemap"] = "page"
    published: datetime.date | None = None
    modified: datetime.date | None = None
    section: str | None = None
    doubtful_year: bool = False  # its date was refused for its year
    title: str = ""  # these two are a feed item's, as HTML
    summary: str = ""


def kind_of(body: bytes) -> Literal["feed", "sitemap", "html"]:
    """Tell a document's kind by its root element, since servers label XML in every way."""
    head = _PROLOG.sub("", body[:_HEAD_BYTES].replace(b"\0", b"").decode("latin-1"))
    root = _ROOT.search(head)
    if root is None:
        return "sitemap" if head.lstrip("ï»¿ \r\n").startswith(("http://", "https://")) else "html"
    if root[1].lower() in ("rss", "feed", "rdf"):
        return "feed"
    return "sitemap" if root[1].lower() in ("urlset", "sitemapindex") else "html"


class _LinksOnly(LXMLTreeBuilder):  # type: ignore[misc]
    """Builds a soup of a page's link tags alone. A SoupStrainer does too, but first copies every tag's attributes."""

    def start(self, tag: Any, attrib: Any, nsmap: Any = None) -> None:
        if tag in ("a", "base", "link"):
            super().start(tag, {name: attrib[name] for name in ("href", "type") if name in attrib})
            super().end(tag)

    def end(self, tag: Any) -> None:
        """Each link tag is closed as soon as it opens."""

    def data(self, data: Any) -> None:
        """Text is left out."""


def page_links(body: bytes, content_type: str | None, url: str) -> list[Link]:
    """The feeds that an HTML page names, and then the pages that it links to, each once."""
    soup = BeautifulSoup(decoded(body, content_type, url), builder=_LinksOnly())
    base_tag = soup.find("base", href=True)
    base = (absolute(str(base_tag["href"]), url) if base_tag else None) or url
    feeds = (absolute(str(tag.get("href", "")), base) for tag in soup.find_all("link", type=_FEED_TYPE))
    hrefs = dict.fromkeys(str(tag["href"]) for tag in soup.find_all("a", href=True))
    pages = dict.fromkeys(absolute(href, base) for href in hrefs)
    return [
        *(Link(feed, "feed") for feed in feeds if feed and "/comments/" not in feed),
        *(Link(page) for page in pages if page),
    ]


def read_with_links(
    body: bytes,
    content_type: str,
    url: str,
    options: ReadingOptions,
    listed_date: datetime.date | None = None,
    headers: Fields = (),
    is_start: bool = False,
) -> tuple[Page, list[Link]]:
    """Read a page, and the links that a crawl may follow from it. An article has them only as a start."""
    page = read_page(body, content_type, url, options, listed_date, headers)
    if page.kind in ("not a web page", "nested too deeply") or (page.article and not is_start):
        return page, []
    return page, page_links(body, content_type, url)


def feed_links(
    body: bytes, url: str, content_type: str, language: str, calendars: Sequence[str] | None = None
) -> list[Link]:
    """The links of a feed's items, newest first."""
    # A stream, because feedparser would try bytes as the name of a local file.
    feed = feedparser.parse(
        io.BytesIO(body),
        response_headers={"content-type": content_type or "application/xml", "content-location": url},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    dates = DateReader(language, calendars)
    links = []
    for entry in feed.entries:
        address = entry.get("feedburner_origlink") or entry.get("link")
        if address and (address := absolute(address, url)):
            # feedparser's own reading of dates is wrong or empty for many feeds.
            written = entry.get("published") or dict(entry).get("updated") or ""
            link = Link(
                address,
                published=dates.read(written),
                section=next((tag.get("term") for tag in entry.get("tags", [])), None),
                doubtful_year=written in dates.doubtful,
                title=_as_html(entry.get("title_detail")),
                summary=_as_html(entry.get("summary_detail")),
            )
            links.append(link)
    return sorted(links, key=lambda link: link.published or datetime.date.min, reverse=True)


def item_article(link: Link) -> Article:
    """What the feed itself tells of an article. With no summary, the title is all its text."""
    title, summary = clean_line(_as_text(link.title)), _as_text(link.summary)
    return Article(summary or title, title or None, url=link.url, section=link.section, date=link.published)


def _as_html(detail: dict[str, str] | None) -> str:
    if not detail:
        return ""
    return html.escape(detail["value"]) if detail["type"] == "text/plain" else detail["value"]


def _as_text(markup: str) -> str:
    try:
        tree = parse_html(f"<div>{markup}</div>".encode(errors="replace"))
    except NestedTooDeeply:
        return ""
    blocks = [] if tree is None else text_blocks(tree)
    return "\n".join(block.text for block in blocks)[: limits.ARTICLE_CHARACTERS]


def sitemap_links(body: bytes, url: str, language: str = "en", calendars: Sequence[str] | None = None) -> list[Link]:
    """The links in a sitemap, an index of sitemaps or a plain list of addresses, newest first."""
    if b"<" not in body[:_HEAD_BYTES]:
        return [Link(address) for line in body.decode("utf-8-sig", "replace").split() if (address := absolute(line))]
    dates = DateReader(language, calendars)
    found = []
    entries = etree.iterparse(
        io.BytesIO(body.lstrip()), tag=("{*}url", "{*}sitemap"), recover=True, resolve_entities=False
    )
    try:
        for _, entry in entries:
            location = (entry.findtext("{*}loc") or entry.text or "").strip()
            if location and (address := absolute(location, url)):
                found.append(_sitemap_entry(address, entry, dates))
            entry.clear()
    except etree.XMLSyntaxError:
        pass  # what stood before the damage is still good
    return [link for _, link in sorted(found, key=lambda item: item[0], reverse=True)]


def _sitemap_entry(url: str, entry: Any, dates: DateReader) -> tuple[tuple[object, ...], Link]:
    """The link, after a key that sorts it from old to new."""
    published = (entry.findtext(".//{*}publication_date") or "").strip()
    modified = (entry.findtext("{*}lastmod") or "").strip()
    is_index = entry.tag.endswith("sitemap")
    days = (dates.read(published), dates.read(modified))
    link = Link(url, "sitemap" if is_index else "page", *days, doubtful_year=published in dates.doubtful)
    stamp = published or modified
    named = date_in(url)
    if not is_index:
        return (stamp or named,), link
    # Indexes often stamp every sitemap with today; the name then tells which is new.
    numbers = [int(digits) for digits in re.findall(r"\d{1,9}", url.rpartition("/")[2])]
    return (is_news_sitemap(url), stamp[: len("2000-01-01")] or named, named, stamp, numbers), link


def is_news_sitemap(url: str) -> bool:
    return "news" in url.rpartition("/")[2].lower() and not date_in(url)
