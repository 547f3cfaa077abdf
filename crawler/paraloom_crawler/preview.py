"""What one address would yield. Nothing is stored."""

import datetime
from contextlib import closing
from dataclasses import dataclass, field

from paraloom_core import limits
from paraloom_core.store.learnt_text import Boilerplate, stored_splitter_model
from paraloom_core.text.sentences import Splitter
from paraloom_core.workspace import Workspace
from paraloom_crawler import crawl_state
from paraloom_crawler.discover.feeds import feed_links
from paraloom_crawler.discover.filters import filters_of
from paraloom_crawler.discover.listings import kind_of
from paraloom_crawler.discover.sitemaps import sitemap_links
from paraloom_crawler.extract.pages import ReadingOptions, read_page
from paraloom_crawler.fetch.downloads import Fetcher
from paraloom_crawler.urls import is_on, looks_like_article, site_address, site_of


@dataclass(frozen=True)
class Preview:
    url: str
    kind: str  # article, feed, sitemap, or the kind of page that is no article
    left_out: str | None = None  # why a crawl would not keep this article
    title: str | None = None
    date: datetime.date | None = None
    section: str | None = None
    lead: str | None = None
    text: str = ""
    sentences: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)  # the feeds, sitemaps and likely articles that it leads to


def preview(workspace: Workspace, typed: str, allow_private: bool = True) -> Preview:
    start = site_address(typed)
    settings = workspace.settings.crawl
    language = workspace.language
    options = ReadingOptions(language.tag, selectors=settings.selectors, calendars=language.calendars)
    listed = crawl_state.listed_sites(workspace.store)
    with closing(Fetcher(listed | {start: allow_private or listed.get(start, False)}, settings)) as fetcher:
        response = fetcher.get_for_user(start, limits.SITEMAP_BYTES)
    url, body = response.url, response.body
    content_type = response.headers.get("Content-Type", "")
    if (kind := kind_of(body)) != "html":
        links = feed_links(body, url, content_type, language.tag) if kind == "feed" else sitemap_links(body, url)
        return Preview(url, kind, links=[link.url for link in links])
    page = read_page(body[: limits.PAGE_BYTES], content_type, url, options)
    if not (article := page.article):
        links = [
            link
            for link in page.links
            if link.kind == "feed" or (is_on(link.url, site_of(url)) and looks_like_article(link.url))
        ]
        return Preview(url, page.kind, links=[link.url for link in links])
    with workspace.store.reading() as connection:
        text = Boilerplate(connection).remove(article.outlet, article.text)
        sentences = Splitter(language, stored_splitter_model(connection)).split(text)
    left_out = filters_of(settings, language.tag).reason_to_leave_out(article, page.other_language)
    return Preview(
        url, page.kind, left_out, article.title, article.date, article.section, article.lead, text, sentences
    )
