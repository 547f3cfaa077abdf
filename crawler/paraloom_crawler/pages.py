"""Reading one HTML page: an article, or a page that is something else."""

import datetime
import re
import zlib
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from cssselect import SelectorError
from lxml import etree
from lxml.cssselect import CSSSelector
from lxml.html import HtmlElement, HTMLParser, document_fromstring
from w3lib.encoding import html_to_unicode

from paraloom_core import limits
from paraloom_core.dates import parse_date
from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.records import Article
from paraloom_core.settings import Selectors
from paraloom_core.text import clean_line
from paraloom_crawler.blocks import text_blocks
from paraloom_crawler.body import Body, find_body
from paraloom_crawler.language_filter import other_language
from paraloom_crawler.listings import Link
from paraloom_crawler.page_facts import PageFacts
from paraloom_crawler.urls import folders, is_on, site_of

Kind = Literal["article", "section page", "video page", "consent page", "no article text"]

_CONSENT = re.compile(r"cookie|consent|çerez|einwillig|куки|تعريف الارتباط|कुकी|クッキー|쿠키", re.IGNORECASE)
_SHORTEST_BYTES = 100
_NOTICE_BYTES = 1500  # a cookie notice or a video's caption is shorter than this


@dataclass(frozen=True)
class ReadingOptions:
    language: str
    any_language: bool = False
    selectors: dict[str, Selectors] = field(default_factory=dict)  # by site

    def __post_init__(self) -> None:
        for site, selectors in self.selectors.items():
            for _, selector in selectors:
                try:
                    CSSSelector(selector or "*")
                except SelectorError:
                    problem = f"{quoted(selector)} for {site} is not a CSS selector"
                    raise ParaloomError(f"{problem}. Correct crawl.selectors in paraloom.toml.") from None

    def selectors_for(self, url: str | None) -> Selectors:
        sites = {site_of(site if "://" in site else f"//{site}"): site for site in self.selectors}
        fitting = [site for site in sites if url and is_on(url, site)]
        return self.selectors[sites[max(fitting, key=len)]] if fitting else Selectors()


@dataclass(frozen=True)
class Page:
    kind: Kind
    article: Article | None = None
    canonical: str | None = None
    other_language: str | None = None
    links: list[Link] = field(default_factory=list)


def read_page(
    data: bytes,
    content_type: str | None,
    url: str | None,
    options: ReadingOptions,
    listed_date: datetime.date | None = None,
    want_links: bool = False,
) -> Page:
    """Links come with any page that is not an article, and with an article if they are wanted."""
    source = html_to_unicode(content_type, data, url=url)[1].encode(errors="replace")
    try:
        tree = document_fromstring(source, HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True))
    except etree.LxmlError:
        return Page("no article text")
    facts = PageFacts(tree, url or "", options.language.partition("-")[0])
    url = url or facts.canonical or None
    selectors = options.selectors_for(url)
    title = next(iter(_selected(tree, selectors.title)), None) or facts.title
    body = _body(tree, selectors, title, facts)
    text = "\n".join(body.paragraphs)[: limits.ARTICLE_CHARACTERS]
    kind = _kind(text, body, facts, url)
    links = [*facts.feeds, *facts.links] if want_links or kind != "article" else []
    if kind != "article":
        return Page(kind, links=links)
    date = _selected_date(tree, selectors.date, options) or facts.declared_date() or listed_date or facts.shown_date()
    section = facts.section or next(iter(folders(url or "")), None)
    article = Article(
        text, title, body.lead, url, site_of(url) if url else None, section, date, zlib.compress(source, 3)
    )
    foreign = None if options.any_language else other_language(text, options.language)
    return Page(kind, article, facts.canonical or None, foreign, links)


def _body(tree: HtmlElement, selectors: Selectors, title: str | None, facts: PageFacts) -> Body:
    for unwanted in CSSSelector(selectors.remove)(tree) if selectors.remove else ():
        unwanted.clear(keep_tail=True)
    if chosen := _selected(tree, selectors.body):
        return Body([paragraph for paragraph in chosen if paragraph != title])
    return find_body(tree, title, facts.descriptions)


def _selected(tree: HtmlElement, selector: str) -> list[str]:
    found = CSSSelector(selector)(tree) if selector else []
    outermost = [element for element in found if set(element.iterancestors()).isdisjoint(found)]
    return [block.text for element in outermost for block in text_blocks(element)]


def _selected_date(tree: HtmlElement, selector: str, options: ReadingOptions) -> datetime.date | None:
    for tag in CSSSelector(selector)(tree)[:1] if selector else ():
        text = tag.get("datetime") or tag.get("content") or clean_line(tag.text_content())
        return parse_date(text, options.language.partition("-")[0])
    return None


def _kind(text: str, body: Body, facts: PageFacts, url: str | None) -> Kind:
    size = len(text.encode())
    if size < _NOTICE_BYTES and facts.says_video:
        return "video page"
    about_consent = sum(len(paragraph) for paragraph in body.paragraphs if _CONSENT.search(paragraph))
    if (
        size < _NOTICE_BYTES
        and 2 * about_consent > len(text)
        and not _CONSENT.search(facts.title or "" if facts.says_article else "")
    ):
        return "consent page"
    is_home = bool(url) and urlsplit(url or "")[2:4] == ("/", "")
    if not facts.says_article and (facts.says_listing or is_home or body.teaser_text > 3 * len(text)):
        return "section page"
    if size < _SHORTEST_BYTES:
        return "section page" if body.teaser_text else "no article text"
    return "article"
