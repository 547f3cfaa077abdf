"""Crawling the listed sites side by side."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from paraloom_core import limits
from paraloom_core.concurrency import Workers, in_threads
from paraloom_core.errors import ParaloomError
from paraloom_core.progress import Progress
from paraloom_core.settings import CrawlSettings
from paraloom_core.workspace import Workspace
from paraloom_crawler import crawl_state
from paraloom_crawler.dates import UNDATED
from paraloom_crawler.discover.filters import filters_of
from paraloom_crawler.discover.site_lists import sites_in_directory, sites_in_file
from paraloom_crawler.extract.pages import ReadingOptions
from paraloom_crawler.fetch.downloads import Fetcher
from paraloom_crawler.site_crawl import Run, SiteCrawl
from paraloom_crawler.site_report import SiteReport
from paraloom_crawler.urls import site_address, site_of

_PAGES_A_SECOND_ON_ONE_CORE = 25
_PAGES_BEFORE_WORKERS = 25


@dataclass(frozen=True)
class CrawlReport:
    stored: int
    sites: list[SiteReport]
    notes: list[str]


def given_sites(
    workspace: Workspace,
    urls: Sequence[str],
    file: Path | None,
    directory: str | None,
    settings: CrawlSettings,
    allow_private: bool = True,
) -> dict[str, bool]:
    """Each start address, with whether it may be on a private network: only the user's own may."""
    typed = [*map(site_address, urls), *(sites_in_file(file, workspace.language.code_page) if file else ())]
    language = workspace.language.tag
    linked = sites_in_directory(site_address(directory), settings, language, allow_private) if directory else {}
    return linked | dict.fromkeys(typed, allow_private)


def crawl(
    workspace: Workspace, given: dict[str, bool], settings: CrawlSettings, any_language: bool, progress: Progress
) -> CrawlReport:
    """Crawl the given addresses, which are remembered, or else all that were given before."""
    options = ReadingOptions(workspace.language.tag, any_language, settings.selectors, workspace.language.calendars)
    filters = filters_of(settings, None if any_language else options.language)
    with workspace.alone("crawl"):
        crawl_state.list_sites(workspace.store, given)
        if not (listed := crawl_state.listed_sites(workspace.store)):
            raise ParaloomError("There is no site to crawl yet. Name one: paraloom crawl https://news.example/")
        starts = defaultdict(list)
        for url in given or listed:
            starts[site_of(url)].append(url)
        too_fast_for_one_core = len(starts) > _PAGES_A_SECOND_ON_ONE_CORE * settings.delay
        with Workers() as workers:
            readers = workers.executor(too_fast_for_one_core, after=_PAGES_BEFORE_WORKERS)
            run = Run(workspace.store, Fetcher(listed, settings), readers, options, filters, settings.max_pages)
            run.only_headlines = workspace.settings.pairing.only_headlines
            crawls = [SiteCrawl(run, site, addresses) for site, addresses in starts.items()]
            with crawl_state.keeping_pauses(workspace.store, run.fetcher):
                in_threads(
                    [site.crawl for site in crawls],
                    lambda _: progress("Articles stored", sum(site.report.stored for site in crawls), None),
                    threads=limits.SITES_AT_ONCE,
                    stop=run.fetcher.close,
                )
    reports = [site.report for site in crawls]
    notes = [] if settings.contact else ["Set contact in paraloom.toml, so that publishers can reach you."]
    if undated := sum(site.doubtful_years for site in crawls):
        notes.append(UNDATED.format(count=undated))
    return CrawlReport(sum(report.stored for report in reports), reports, notes)
