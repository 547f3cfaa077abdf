"""Crawling the listed sites side by side, and previewing what one address would yield."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from paraloom_core import limits
from paraloom_core.concurrency import Workers, in_threads
from paraloom_core.errors import ParaloomError
from paraloom_core.progress import Progress
from paraloom_core.remedies import Message, Run, Set
from paraloom_core.settings import CrawlSettings
from paraloom_core.store.splitter_model import stored_splitter_model
from paraloom_core.store.stored_texts import Boilerplate
from paraloom_core.text.sentences import Splitter
from paraloom_core.workspace import Workspace
from paraloom_crawler import crawl_state
from paraloom_crawler.dates import undated_note
from paraloom_crawler.discover.frontier import Filters, filters_of
from paraloom_crawler.discover.listings import Link, feed_links, kind_of, read_with_links, sitemap_links
from paraloom_crawler.discover.site_lists import sites_in_directory, sites_in_file
from paraloom_crawler.extract.page_reading import ReadingOptions
from paraloom_crawler.fetch.downloads import Fetcher
from paraloom_crawler.site_crawl import CrawlRun, SiteCrawl, SiteReport
from paraloom_crawler.urls import is_on, looks_like_article, site_address, site_of

_PAGES_A_SECOND_ON_ONE_CORE = 25
_PAGES_BEFORE_WORKERS = 25


@dataclass(frozen=True)
class CrawlReport:
    stored: int
    sites: list[SiteReport]
    notes: list[str]


def given_sites(
    urls: Sequence[str],
    file: Path | None,
    directory: str | None,
    settings: CrawlSettings,
    allow_private: bool = True,
) -> dict[str, bool]:
    """Each start address, with whether it may be on a private network: only the user's own may."""
    typed = [*map(site_address, urls), *(sites_in_file(file) if file else ())]
    linked = sites_in_directory(site_address(directory), settings, allow_private) if directory else {}
    return linked | dict.fromkeys(typed, allow_private)


def crawl(
    workspace: Workspace, given: dict[str, bool], settings: CrawlSettings, any_language: bool, progress: Progress
) -> CrawlReport:
    """Crawl the given addresses, or else all that were given before. They are remembered, and so is `any_language`."""
    with workspace.alone("crawl"):
        crawl_state.list_sites(workspace.store, given)
        if not (listed := crawl_state.listed_sites(workspace.store)):
            raise ParaloomError("There is no site to crawl yet. To add one, ", Run("crawl", "https://news.example/"))
        if any_language:
            crawl_state.keep_any_language(workspace.store, given or listed)
        in_any_language = crawl_state.sites_in_any_language(workspace.store)
        starts = defaultdict(list)
        for url in given or listed:
            starts[site_of(url)].append(url)
        too_fast_for_one_core = len(starts) > _PAGES_A_SECOND_ON_ONE_CORE * settings.delay
        with Workers() as workers:
            readers = workers.executor(too_fast_for_one_core, after=_PAGES_BEFORE_WORKERS)
            run = CrawlRun(workspace.store, Fetcher(listed, settings), readers, settings.max_pages)
            run.only_headlines = workspace.settings.pairing.only_headlines
            crawls = [
                SiteCrawl(run, site, addresses, *_reading_rules(workspace, settings, site in in_any_language))
                for site, addresses in starts.items()
            ]
            with crawl_state.keeping_pauses(workspace.store, run.fetcher):
                in_threads(
                    [site.crawl for site in crawls],
                    lambda _: progress("Articles stored", sum(site.report.stored for site in crawls), None),
                    threads=limits.SITES_AT_ONCE,
                    stop=run.fetcher.close,
                )
    reports = [site.report for site in crawls]
    notes: list[str] = [] if settings.contact else [Message("So that publishers can reach you, ", Set("crawl.contact"))]
    if undated := sum(site.doubtful_years for site in crawls):
        notes.append(undated_note(undated))
    return CrawlReport(sum(report.stored for report in reports), reports, notes)


def _reading_rules(workspace: Workspace, settings: CrawlSettings, any_language: bool) -> tuple[ReadingOptions, Filters]:
    """How a site's pages are read, and which of its articles are kept."""
    language = workspace.language
    options = ReadingOptions(language.tag, any_language, settings.selectors, language.calendars)
    return options, filters_of(settings, None if any_language else language.tag)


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


def preview(workspace: Workspace, typed: str, any_language: bool, allow_private: bool) -> Preview:
    """Fetch one address, and tell what a crawl would make of it. Nothing is stored."""
    start = site_address(typed)
    settings = workspace.settings.crawl
    language = workspace.language
    any_language |= any(is_on(start, site) for site in crawl_state.sites_in_any_language(workspace.store))
    options, filters = _reading_rules(workspace, settings, any_language)
    listed = crawl_state.listed_sites(workspace.store)
    with closing(Fetcher(listed | {start: allow_private or listed.get(start, False)}, settings)) as fetcher:
        response = fetcher.get_for_user(start, limits.SITEMAP_BYTES)
    url, body = response.url, response.body
    content_type = response.headers.get("Content-Type", "")
    if (kind := kind_of(body)) != "html":
        links = feed_links(body, url, content_type, language.tag) if kind == "feed" else sitemap_links(body, url)
        return Preview(url, kind, links=[link.url for link in links])
    page, links = read_with_links(body[: limits.PAGE_BYTES], content_type, url, options)
    if not (article := page.article):
        return Preview(url, page.kind, links=[link.url for link in links if _is_promising(link, site_of(url))])
    with workspace.store.reading() as connection:
        text = Boilerplate(connection).remove(article.outlet, article.text)
        sentences = Splitter(language, stored_splitter_model(connection)).split(text)
    left_out = filters.reason_to_leave_out(article, page.other_language)
    return Preview(
        url, page.kind, left_out, article.title, article.date, article.section, article.lead, text, sentences
    )


def _is_promising(link: Link, site: str) -> bool:
    return link.kind == "feed" or (is_on(link.url, site) and looks_like_article(link.url))
