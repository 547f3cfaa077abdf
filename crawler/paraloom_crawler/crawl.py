"""Crawling all listed sites side by side."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass

from paraloom_core import limits
from paraloom_core.errors import ParaloomError
from paraloom_core.progress import Progress
from paraloom_core.settings import CrawlSettings
from paraloom_core.workers import worker_pool
from paraloom_core.workspace import Workspace
from paraloom_crawler import memory
from paraloom_crawler.fetching import Fetcher
from paraloom_crawler.filters import Filters
from paraloom_crawler.pages import ReadingOptions
from paraloom_crawler.site_crawl import Run, SiteCrawl
from paraloom_crawler.site_report import SiteReport
from paraloom_crawler.urls import site_address, site_of

_PAGES_A_SECOND_FOR_PROCESSES = 25


@dataclass(frozen=True)
class CrawlReport:
    stored: int
    sites: list[SiteReport]


def crawl(
    workspace: Workspace, urls: Sequence[str], settings: CrawlSettings, any_language: bool, progress: Progress
) -> CrawlReport:
    """Crawl the given addresses, which are remembered, or else all that were given before."""
    given = list(dict.fromkeys(map(site_address, urls)))
    options = ReadingOptions(workspace.language.tag, any_language, settings.selectors)
    if settings.since and settings.until and settings.since > settings.until:
        raise ParaloomError(f"No day is both since {settings.since} and until {settings.until}. Swap them.")
    filters = Filters(
        tuple(settings.sections), settings.since, settings.until, None if any_language else options.language
    )
    with workspace.alone("crawl"):
        memory.list_sites(workspace.store, given)
        listed = memory.listed_sites(workspace.store)
        if not listed:
            raise ParaloomError("There is no site to crawl yet. Name one: paraloom crawl https://news.example/")
        starts = defaultdict(list)
        for url in given or listed:
            starts[site_of(url)].append(url)
        busy = len(starts) > _PAGES_A_SECOND_FOR_PROCESSES * settings.delay and len(starts) * settings.max_pages > 100
        with worker_pool(busy) as readers, closing(Fetcher(listed, settings)) as fetcher:
            run = Run(workspace.store, fetcher, readers, options, filters, settings.max_pages)
            crawls = [SiteCrawl(run, site, addresses) for site, addresses in starts.items()]
            _side_by_side(crawls, progress)
    reports = [site.report for site in crawls]
    return CrawlReport(sum(report.stored for report in reports), reports)


def _side_by_side(crawls: list[SiteCrawl], progress: Progress) -> None:
    threads = ThreadPoolExecutor(limits.SITES_AT_ONCE)
    try:
        running = {threads.submit(site.crawl) for site in crawls}
        while running:
            done, running = wait(running, timeout=0.25, return_when=FIRST_EXCEPTION)
            for finished in done:
                finished.result()
            progress("Articles stored", sum(site.report.stored for site in crawls), None)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
