"""Crawling one site: feeds first, then sitemaps, then the links of its pages. Its report says how that went."""

import re
import threading
from collections import Counter, deque
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from urllib.parse import urljoin, urlsplit

from paraloom_core import limits
from paraloom_core.remedies import Add, Message, Run, SettingName
from paraloom_core.store.database import Store
from paraloom_core.store.queries import upsert
from paraloom_core.store.schema import visits
from paraloom_crawler import crawl_state
from paraloom_crawler.discover.frontier import (
    ARTICLE_ROLES,
    OTHER_DATE,
    OTHER_LANGUAGE,
    OTHER_SECTION,
    Filters,
    Frontier,
    Role,
    Task,
)
from paraloom_crawler.discover.listings import (
    Link,
    feed_links,
    is_news_sitemap,
    item_article,
    kind_of,
    read_with_links,
    sitemap_links,
)
from paraloom_crawler.extract.page_reading import Page, ReadingOptions, other_language
from paraloom_crawler.fetch.downloads import DISALLOWED, OUTSIDE, PRIVATE, Failed, Fetcher, GivenUp, Response, Skipped
from paraloom_crawler.ingest.article_store import REMOVED, STORED, add_articles, visit, visit_outcome
from paraloom_crawler.ingest.deduplication import with_keys
from paraloom_crawler.urls import (
    absolute,
    folders,
    is_on,
    is_other_view,
    leads_to_no_article,
    looks_like_article,
    site_of,
    url_key,
)

ALREADY_STORED = "already stored"

_HINTS = {
    ALREADY_STORED: "Nothing new since the last crawl.",
    REMOVED: Message("You removed these articles. To let them back in, ", Run("remove", undo=True)),
    DISALLOWED: "The site's robots.txt forbids this crawler. Ask the publisher for permission or an archive.",
    OUTSIDE: "Its links lead to another host. Add that host's address to the sites.",
    PRIVATE: (
        "It is on this computer or a private network. To crawl it from a page, start Paraloom again with the option "
        "allow-private."
    ),
    OTHER_LANGUAGE: Message("Its articles are in another language. To keep them, ", Add(any_language=True)),
    OTHER_SECTION: "No article is in your sections. Compare the section words with the site's addresses.",
    OTHER_DATE: Message(
        "No article is within your dates. Widen ", SettingName("crawl.since"), " and ", SettingName("crawl.until"), "."
    ),
    "consent page": "It shows a consent page in place of articles. Try its feed, or import saved pages.",
    "HTTP 401": "It asks for a log-in. Ask the publisher for an archive.",
    "HTTP 403": "It refuses this crawler. Ask the publisher for permission or an archive.",
    "HTTP 404": "Its pages were not found. Check the address in a browser.",
}
_NO_LINKS = "No links to articles were found; the site may need JavaScript. Give its feed or sitemap instead."
_UNREAD = Message("To see what one of its articles yields, ", Run("preview", "URL"))
_DOWN = "Check the address in a browser, and try again later."

_READ_AHEAD = 4  # pages being read while the next is fetched
_DEEPEST = 3  # links from the start
_PAYWALLS = (401, 402, 403)


@dataclass
class SiteReport:
    site: str
    found: int = 0  # addresses that might be articles
    stored: int = 0
    copies: int = 0  # of those stored
    skipped: Counter[str] = field(default_factory=Counter)
    failed: Counter[str] = field(default_factory=Counter)
    hint: str | None = None
    any_language: bool = False  # whether its articles are kept in any language


def _hint_for(report: SiteReport) -> str | None:
    """Advise on a site that yielded nothing, by the commonest reason for which there is advice."""
    if report.stored:
        return None
    reasons = [reason.partition(" (")[0] for reason, _ in (report.skipped + report.failed).most_common()]
    if hint := next((_HINTS[reason] for reason in reasons if reason in _HINTS), None):
        return hint
    if report.failed:
        return _DOWN
    return _UNREAD if "no article text" in reasons else _NO_LINKS


@dataclass
class CrawlRun:
    """What the sites of one crawl share."""

    store: Store
    fetcher: Fetcher
    readers: Executor
    max_pages: int
    only_headlines: bool = False  # then a feed's item will do where its page gives no article
    _claimed: set[int] = field(default_factory=set)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def claim(self, key: int) -> bool:
        """Claim a page, so that none is fetched twice in a run. Returns True for the first to ask."""
        with self._lock:
            first = key not in self._claimed
            self._claimed.add(key)
            return first


class SiteCrawl:
    """The crawl of one site. Its thread fetches pages, while the run's readers extract the last few."""

    def __init__(
        self, run: CrawlRun, site: str, start_urls: list[str], options: ReadingOptions, filters: Filters
    ) -> None:
        self.report = SiteReport(site, any_language=options.any_language)
        self.doubtful_years = 0  # stored articles that are undated for that reason
        self._run = run
        self._options = options
        self._filters = filters
        self._frontier = Frontier(run.max_pages)
        self._reading: deque[tuple[Task, Response, Future[tuple[Page, list[Link]]]]] = deque()
        self._found: set[int] = set()
        self._tried = 0
        self._home = start_urls[0]
        for url in start_urls:
            start = Task(Link(url), Role.START, in_section=filters.address_names_section(url))
            self._frontier.add(start, url_key(url))

    def crawl(self) -> None:
        with self._run.fetcher.visiting(self._home):
            self._fetch_all()
        self._finish_reading(0)
        self.report.hint = _hint_for(self.report)

    def _fetch_all(self) -> None:
        while (task := self._next()) and not self._run.fetcher.stopping.is_set():
            try:
                self._fetch(task)
            except Skipped as reason:
                self._frontier.spend(task.role)
                self.report.skipped[str(reason)] += 1
            except GivenUp as reason:
                # Counted once: it stands for every address that is left on that host.
                self.report.failed[str(reason)] = 1
            except Failed as failure:
                if not (failure.status in _PAYWALLS and self._keep_item(task)):
                    self._failed(task, failure)

    def _next(self) -> Task | None:
        """The next task, or None when the crawl is done.

        A page that is still being read may add better links, or use up the budget, so it may be waited for first.
        """
        while True:
            task = self._frontier.peek()
            room = self._run.max_pages - self._tried - len(self._reading)
            if not self._reading:
                return self._frontier.pop() if task and room > 0 else None
            if task and room > 0 and task.role in ARTICLE_ROLES and self._reading[-1][0].role in ARTICLE_ROLES:
                return self._frontier.pop()
            self._finish_reading(len(self._reading) - 1)

    def _fetch(self, task: Task) -> None:
        """Download an address. A page goes to the readers, and the links of a feed or sitemap to the frontier."""
        run, url = self._run, task.link.url
        if task.role in ARTICLE_ROLES:
            if not run.claim(url_key(url)):
                raise Skipped(ALREADY_STORED)
            response = run.fetcher.get(url, limits.PAGE_BYTES)
        else:
            limit = limits.SITEMAP_BYTES if task.role in (Role.START, Role.SITEMAP) else limits.PAGE_BYTES
            response = crawl_state.get_listing(run.store, run.fetcher, url, limit)
        kind = kind_of(response.body)
        content_type = response.headers.get("Content-Type", "")
        if kind == "html" and task.role not in (Role.FEED, Role.SITEMAP):
            if len(response.body) > limits.PAGE_BYTES:
                raise Failed("too large")
            reading = run.readers.submit(
                read_with_links,
                response.body,
                content_type,
                response.url,
                self._options,
                listed_date=task.link.published,
                headers=list(response.headers.items()),
                is_start=task.role == Role.START,
            )
            self._reading.append((task, response, reading))
            self._finish_reading(_READ_AHEAD)
            return
        self._frontier.spend(task.role)
        crawl_state.keep_listing(run.store, url, response)
        dating = (self._options.language, self._options.calendars)
        if kind == "feed":
            self._add(feed_links(response.body, response.url, content_type, *dating), Role.FEED_ENTRY, task)
        elif kind == "sitemap":
            self._add(sitemap_links(response.body, response.url, *dating), Role.SITEMAP_ENTRY, task)

    def _failed(self, task: Task, failure: Failed) -> None:
        self._frontier.spend(task.role)
        if task.role in ARTICLE_ROLES:
            self._tried += 1
            crawl_state.note_visit(self._run.store, task.link.url, str(failure), failed=True)
        was_a_guess = task.role == Role.SITEMAP and task.link.url.endswith("/sitemap.xml")
        if not (was_a_guess and failure.status == HTTPStatus.NOT_FOUND):
            self.report.failed[str(failure)] += 1

    def _finish_reading(self, leave: int) -> None:
        """Deal with the pages that have been read, and wait for others until at most `leave` are left."""
        while self._reading and (len(self._reading) > leave or self._reading[0][2].done()):
            task, response, reading = self._reading.popleft()
            try:
                page, links = reading.result()
            except (ValueError, RecursionError, MemoryError):
                self._failed(task, Failed("unreadable page"))
                continue
            if page.article:
                self._keep(task, page)
            elif not self._keep_item(task):
                self._pass_over(task, response, page)
            if task.role == Role.START and not page.article:
                self._add_sitemaps(task, response.url, links)
            if task.role == Role.START or (not page.article and task.role >= Role.ARTICLE_LINK):
                self._add_page_links(task, links)

    def _keep(self, task: Task, page: Page) -> None:
        """Store an article, unless the filters leave it out."""
        run, article = self._run, page.article
        assert article and article.url
        self._tried += 1
        if task.role not in ARTICLE_ROLES:
            self.report.found += 1
        outlet = run.fetcher.listed_site(article.url)
        article = replace(article, outlet=outlet, section=article.section or task.link.section)
        if reason := self._filters.reason_to_leave_out(article, page.other_language, task.in_section):
            self.report.skipped[reason] += 1
            crawl_state.note_visit(run.store, task.link.url, reason, self._filters.signature)
            return
        keyed = with_keys(article, page.canonical)
        with run.store.writing() as connection:
            (outcome,) = add_articles(connection, [keyed])
            upsert(connection, visits, [visit(url_key(task.link.url), visit_outcome(outcome))])
        if outcome not in ("new", "copy"):
            self.report.skipped[outcome] += 1
            return
        self.report.stored += 1
        if not article.date and (page.doubtful_year or task.link.doubtful_year):
            self.doubtful_years += 1
        if outcome == "copy":
            self.report.copies += 1

    def _keep_item(self, task: Task) -> bool:
        """Keep a feed's item in place of its page, if only headlines are wanted. Returns whether it did."""
        options = self._options
        if not (self._run.only_headlines and (article := item_article(task.link)).title):
            return False
        foreign = None if options.any_language else other_language(article.text, options.language)
        self._keep(task, Page("article", article, article.url, foreign))
        return True

    def _pass_over(self, task: Task, response: Response, page: Page) -> None:
        """Record a page that has no article."""
        store, url = self._run.store, task.link.url
        if task.role not in ARTICLE_ROLES:
            self._frontier.spend(task.role)
            crawl_state.keep_listing(store, url, response)
            if task.role == Role.START and page.kind == "consent page":
                self.report.skipped[page.kind] += 1
            return
        self._tried += 1
        self.report.skipped[page.kind] += 1
        # A linked section has new links tomorrow. A consent or empty page may not be there tomorrow.
        if page.kind != "section page" or task.role != Role.ARTICLE_LINK:
            doubtful = page.kind in ("consent page", "no article text")
            crawl_state.note_visit(store, url, page.kind, self._filters.signature, failed=doubtful)

    def _add_sitemaps(self, task: Task, url: str, links: list[Link]) -> None:
        """Add the sitemaps that robots.txt names. With none there and no feed, try /sitemap.xml."""
        named = [address for line in self._run.fetcher.robots(url).sitemaps if (address := absolute(line, url))]
        if not named and not any(link.kind == "feed" for link in links):
            named = [urljoin(url, "/sitemap.xml")]
        named.sort(key=lambda address: not is_news_sitemap(address))
        folder = re.sub(r"[^/]*\.\w+$", "", urlsplit(task.link.url).path)
        self._add([Link(address, "sitemap") for address in named], Role.SITEMAP_ENTRY, replace(task, folder=folder))

    def _add_page_links(self, task: Task, links: list[Link]) -> None:
        """Add a page's links within the site."""
        if task.depth >= _DEEPEST:
            return
        ours, others = [], []
        for link in links:
            if link.kind == "feed" or is_on(link.url, self.report.site):
                ours.append(link)
            else:
                others.append(link)
        # Where a page links to an article in several views, the plain one is fetched.
        ours.sort(key=lambda link: is_other_view(link.url))
        self._add(ours, Role.ARTICLE_LINK, replace(task, depth=task.depth + 1))
        if task.role == Role.START:
            self._report_other_host(ours, others)

    def _report_other_host(self, ours: list[Link], others: list[Link]) -> None:
        """Count a start page whose articles are mostly on a host that is not listed."""
        elsewhere = [link.url for link in others if looks_like_article(link.url)]
        if len(elsewhere) > sum(looks_like_article(link.url) for link in ours):
            outside = [url for url in elsewhere if not self._run.fetcher.listed_site(url)]
            if outside:
                self.report.skipped[f"{OUTSIDE} ({site_of(outside[0])})"] += 1

    def _add(self, links: list[Link], role: Role, parent: Task) -> None:
        """Put links on the frontier, and count those that are not worth fetching."""
        run = self._run
        closed = self._frontier.closed
        keys = {link.url: url_key(link.url) for link in links}
        settled = crawl_state.settled_pages(run.store, set(keys.values()) - closed, self._filters.signature)
        sections_in_addresses = any(
            self._filters.address_names_section(link.url) and folders(link.url) for link in links
        )
        for link in links:
            key = keys[link.url]
            own_role = _role_of(link, role)
            if key in closed:
                continue
            if own_role == Role.SITEMAP_ENTRY and not urlsplit(link.url).path.startswith(parent.folder):
                continue
            named = self._filters.address_names_section(link.url) or self._filters.names_section(link.section)
            elsewhere = sections_in_addresses and not named and bool(folders(link.url))
            reason = self._reason_to_skip(link, settled.get(key), elsewhere)
            if own_role in ARTICLE_ROLES or reason == ALREADY_STORED:
                if key not in self._found:
                    self._found.add(key)
                    self.report.found += 1
                if reason:
                    self.report.skipped[reason] += 1
            elif reason and reason.startswith(OUTSIDE):
                self.report.skipped[reason] += 1
            if reason:
                closed.add(key)
            else:
                inherits = parent.in_section and own_role != Role.OTHER_LINK and not folders(link.url)
                self._frontier.add(Task(link, own_role, parent.depth, named or inherits, parent.folder), key)

    def _reason_to_skip(self, link: Link, earlier: str | None, in_other_section: bool) -> str | None:
        if not self._run.fetcher.listed_site(link.url):
            return f"{OUTSIDE} ({site_of(link.url)})"
        if self._filters.link_outside_dates(link):
            return OTHER_DATE
        if link.kind != "page":
            return None
        if earlier:
            return ALREADY_STORED if earlier == STORED else earlier
        if leads_to_no_article(link.url):
            return "tag, video or service page"
        return OTHER_SECTION if in_other_section else None


def _role_of(link: Link, role: Role) -> Role:
    if link.kind != "page":
        return Role.FEED if link.kind == "feed" else Role.SITEMAP
    return Role.OTHER_LINK if role == Role.ARTICLE_LINK and not looks_like_article(link.url) else role
