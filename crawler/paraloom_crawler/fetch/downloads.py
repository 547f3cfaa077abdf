"""Polite downloads: scope, robots.txt (by RFC 9309) and pace apply at every hop."""

import re
import string
import threading
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from urllib.parse import quote, urljoin, urlsplit

import requests
import urllib3
from protego import Protego

from paraloom_core import __version__, limits
from paraloom_core.errors import ParaloomError
from paraloom_core.settings import CrawlSettings
from paraloom_crawler.extract.parsing import UNREADABLE_CODING, is_binary
from paraloom_crawler.fetch.connections import Download, PrivateAddress, guarded, new_session
from paraloom_crawler.urls import absolute, site_of

PRODUCT = "Paraloom"

_AGENT_LINE = re.compile(r"^([ \t]*user[- ]?agent[ \t]*:?[ \t]*)([^\s#]+)[^\r\n]*", re.IGNORECASE | re.MULTILINE)

PRIVATE = "leads to a private address"
OUTSIDE = "outside the listed sites"
DISALLOWED = "disallowed by robots.txt"
_REDIRECTS = {301, 302, 303, 307, 308}
_WORTH_RETRYING = {408, 429, 500, 502, 503, 504}
_SHORTEST_BACK_OFF = 0.25  # seconds
_CHUNK_BYTES = 64 * 1024
_GZIP_START, _GZIP_WINDOW = b"\x1f\x8b", 16 + zlib.MAX_WBITS
_MEDIA = ("image/", "audio/", "video/", "font/", "application/pdf", "application/zip")


@dataclass(frozen=True)
class Robots:
    rules: Protego
    unreachable: str = ""  # why it could not be read, in which case nothing is allowed

    def allows(self, url: str) -> bool:
        return self.rules.can_fetch(url, PRODUCT)

    @property
    def delay(self) -> float:
        return self.rules.crawl_delay(PRODUCT) or 0.0

    @property
    def sitemaps(self) -> list[str]:
        return list(self.rules.sitemaps)


def parse_robots(body: bytes, unreachable: str = "") -> Robots:
    text = body.decode("utf-8-sig", "replace").replace("\r", "\n")
    return Robots(Protego.parse(_AGENT_LINE.sub(_exact_agent, text)), unreachable)


def _exact_agent(line: re.Match[str]) -> str:
    """Rewrite a User-agent line, so that only our whole product token matches.

    Protego would apply a group for "Para" to Paraloom, which the RFC does not allow.
    """
    token = line[2].partition("/")[0].lower()
    return line[1] + (token if token in ("*", PRODUCT.lower()) else "another")


class Skipped(Exception):
    """The address is not ours to fetch."""


class Failed(Exception):
    """The download did not succeed."""

    def __init__(self, reason: str, status: int = 0) -> None:
        super().__init__(reason)
        self.status = status


class GivenUp(Exception):
    """The site is to be left alone for the rest of this run."""


@dataclass(frozen=True)
class Response:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes


@dataclass
class _Site:
    """A site's connection, rules and pace, which all its subdomains share."""

    session: requests.Session
    delay: float
    turn: threading.RLock = field(default_factory=threading.RLock)
    last_request: float = float("-inf")
    not_before: float = 0.0
    failures: int = 0
    given_up: str = ""
    keep_alive: bool = False
    robots: dict[str, Robots] = field(default_factory=dict)  # by origin


class Fetcher:
    """Downloads pages from the listed sites, one at a time for each. Threads may share it.

    `start_urls` says of each whether its host may be on a private network. With `any_site`, a redirect may lead to a
    public site that is not listed.
    """

    def __init__(self, start_urls: Mapping[str, bool], settings: CrawlSettings, any_site: bool = False) -> None:
        contact = quote(settings.contact, safe=string.punctuation + " ")
        purpose = f"language research; +{contact}" if contact else "language research"
        self._agent = f"{PRODUCT}/{__version__} ({purpose})"
        self.stopping = threading.Event()
        self._timeout, self._delay, self._any_site = settings.timeout, settings.delay, any_site
        self._listing = threading.Lock()
        self._private_hosts = {urlsplit(url).hostname for url, may in start_urls.items() if may}
        self._downloads: dict[int, Download] = {}  # by thread
        # Shortest first, so that a listed subdomain shares the pace of its listed parent.
        names = sorted({site_of(url) for url in start_urls}, key=len)
        self._sites = {name: self._new_site(name) for name in names}

    def close(self) -> None:
        """Cut off all downloads, and wake the threads that wait for their turn."""
        self.stopping.set()
        for download in list(self._downloads.values()):
            download.cut()
        for site in self._sites.values():
            site.session.close()

    @contextmanager
    def visiting(self, url: str) -> Iterator[None]:
        """Keep a site's connection open only meanwhile, so that open files do not grow with the number of sites."""
        site = self._site(url)
        site.keep_alive = True
        try:
            yield
        finally:
            with site.turn:
                site.keep_alive = False
                site.session.close()

    def pauses(self) -> dict[str, float]:
        """Until when, in Unix time, each site that was given up has asked to be left alone."""
        offset = time.time() - time.monotonic()
        return {name: site.not_before + offset for name, site in self._sites.items() if site.given_up}

    def keep_pauses(self, pauses: Mapping[str, float]) -> None:
        for name in pauses.keys() & self._sites.keys():
            self._sites[name].not_before = pauses[name] - time.time() + time.monotonic()

    def listed_site(self, url: str) -> str | None:
        """The listed site that the address is on, if any."""
        host = f".{site_of(url)}"
        return next((name for name in self._sites if host.endswith(f".{name}")), None)

    def get_for_user(self, url: str, limit: int) -> Response:
        """Fetch a single page, whose failure ends the command."""
        try:
            return self.get(url, limit)
        except (Skipped, Failed, GivenUp) as reason:
            raise ParaloomError(f"{url} was not fetched: {reason}. Check the address in a browser.") from None

    def get(self, url: str, limit: int, headers: Mapping[str, str] | None = None) -> Response:
        """The page behind any redirects: status 200, or 304 in answer to a conditional request."""
        for _ in range(limits.REDIRECTS + 1):
            robots = self.robots(url)
            if robots.unreachable:
                raise GivenUp(f"robots.txt could not be read ({robots.unreachable})")
            if not robots.allows(url):
                raise Skipped(DISALLOWED)
            response = self._with_retries(url, limit, headers or {})
            if response.status not in _REDIRECTS:
                return response
            url = _target(response)
        raise Failed("too many redirects")

    def robots(self, url: str) -> Robots:
        site = self._site(url)
        address = urljoin(url, "/robots.txt")
        with site.turn:
            if address not in site.robots:
                site.robots[address] = self._read_robots(address, site)
                site.delay = max(site.delay, site.robots[address].delay)
            return site.robots[address]

    def _read_robots(self, url: str, site: _Site) -> Robots:
        """Fetch robots.txt.

        Its rules hold for the site wherever its redirects lead, on any host (RFC 9309, 2.3.1.2).
        """
        first = url
        try:
            for _ in range(limits.REDIRECTS):
                response = self._with_retries(url, limits.ROBOTS_BYTES, {}, site)
                if response.status not in _REDIRECTS:
                    return parse_robots(response.body)
                url = _target(response)
        except Skipped as reason:
            if url == first:
                raise
            return parse_robots(b"", f"it {reason}")
        except Failed as failure:
            absent = 400 <= failure.status < 500 and failure.status not in _WORTH_RETRYING
            return parse_robots(b"", "" if absent else str(failure))
        return parse_robots(b"")  # the RFC takes endless redirects for no robots.txt at all

    def _site(self, url: str) -> _Site:
        if name := self.listed_site(url):
            return self._sites[name]
        name = site_of(url)
        if not self._any_site:
            raise Skipped(f"{OUTSIDE} ({name})")
        with self._listing:
            if name not in self._sites:
                self._sites = self._sites | {name: self._new_site(name)}  # a copy, as other threads are reading it
        return self._sites[name]

    def _new_site(self, name: str) -> _Site:
        return _Site(new_session(self._agent, name), self._delay)

    def _with_retries(
        self, url: str, limit: int, headers: Mapping[str, str], for_robots: _Site | None = None
    ) -> Response:
        """Make one request, and again after a pause if it fails in a way that may pass."""
        site = for_robots or self._site(url)
        with site.turn:
            for attempt in range(limits.RETRIES + 1):
                self._wait(site)
                try:
                    response = self._download(site, url, limit, headers, cut_short=bool(for_robots))
                except (requests.RequestException, urllib3.exceptions.HTTPError, OSError, ValueError) as error:
                    failure = Failed(_reason(error))
                    asked = None
                    if isinstance(error, requests.exceptions.SSLError | ValueError):
                        break
                else:
                    if response.status not in _WORTH_RETRYING:
                        site.failures = 0
                        is_success = 200 <= response.status < 300
                        if response.status in (200, 203, 304, *_REDIRECTS) or (for_robots and is_success):
                            return response
                        raise Failed(f"HTTP {response.status}", response.status)
                    failure = Failed(f"HTTP {response.status}", response.status)
                    asked = _retry_after(response)
                pause = max(site.delay, _SHORTEST_BACK_OFF) * 2**attempt if attempt < limits.RETRIES else 0
                site.not_before = max(site.not_before, time.monotonic() + (pause if asked is None else asked))
            self._count_failure(site, failure)
            raise failure

    def _count_failure(self, site: _Site, failure: Failed) -> None:
        site.failures += 1
        if site.failures >= limits.FAILURES_IN_A_ROW:
            site.given_up = f"{site.failures} pages in a row failed ({failure})"

    def _wait(self, site: _Site) -> None:
        """Wait for the site's turn, or give the site up if that would take too long."""
        now = time.monotonic()
        if site.not_before - now > limits.LONGEST_WAIT_SECONDS:
            site.given_up = f"it asks for a pause of {(site.not_before - now) / 60:,.0f} minutes"
        if site.delay > limits.LONGEST_CRAWL_DELAY:
            site.given_up = f"it asks for {site.delay:,.0f} seconds between requests"
        if site.given_up:
            raise GivenUp(site.given_up)
        if self.stopping.wait(max(site.last_request + site.delay, site.not_before) - now):
            raise GivenUp("interrupted")
        site.last_request = time.monotonic()

    def _download(self, site: _Site, url: str, limit: int, headers: Mapping[str, str], cut_short: bool) -> Response:
        with guarded(self._timeout, urlsplit(url).hostname in self._private_hosts) as download:
            self._downloads[threading.get_ident()] = download
            try:
                with site.session.get(
                    url, headers=headers, stream=True, allow_redirects=False, timeout=self._timeout
                ) as reply:
                    if reply.ok and reply.headers.get("Content-Type", "").lower().startswith(_MEDIA) and not cut_short:
                        raise Skipped("not a web page")
                    body = _body(reply, limit, cut_short) if reply.status_code < 300 else b""
            except PrivateAddress:
                raise Skipped(PRIVATE) from None
            except (requests.RequestException, urllib3.exceptions.HTTPError, OSError) as error:
                if isinstance(error, requests.Timeout):
                    download.overdue = True
                if not download.overdue:
                    raise
            finally:
                if not site.keep_alive:
                    site.session.close()
        # A slow answer is a busy server, so some of the pause always comes after it.
        site.not_before = time.monotonic() + site.delay / 2
        if self.stopping.is_set():
            raise GivenUp("interrupted")
        if download.overdue:
            failure = Failed("too slow")
            self._count_failure(site, failure)
            raise failure
        return Response(url, reply.status_code, reply.headers, body)


def _body(reply: requests.Response, limit: int, cut_short: bool) -> bytes:
    """Read a body, unpacked. Beyond the limit it is refused, or with `cut_short` cut off."""
    body = bytearray()
    for chunk in reply.iter_content(_CHUNK_BYTES):
        body += chunk
        if len(body) > limit:
            break
    # A .gz sitemap comes packed or unpacked, whatever its name and headers say.
    if len(body) <= limit and body.startswith(_GZIP_START):
        try:
            body = bytearray(zlib.decompressobj(wbits=_GZIP_WINDOW).decompress(body, limit + 1))
        except zlib.error:
            raise Failed("broken gzip") from None
    if len(body) > limit and not cut_short:
        raise Failed("too large")
    if "Content-Encoding" in reply.headers and is_binary(bytes(body)):
        raise Failed(UNREADABLE_CODING)
    return bytes(body[:limit])


def _target(redirect: Response) -> str:
    # Headers arrive as Latin-1. Escaping the raw bytes is right whichever encoding the server meant.
    location = quote(
        redirect.headers.get("Location", ""), safe=string.punctuation, encoding="latin-1", errors="replace"
    )
    if location and (url := absolute(location, redirect.url)):
        return url
    raise Failed("broken redirect")


def _retry_after(response: Response) -> float | None:
    """The seconds that the server asks us to wait, if it says."""
    value = response.headers.get("Retry-After", "").strip()
    if value.isdecimal():
        return min(float(value), limits.LONGEST_RETRY_AFTER)
    with suppress(ValueError, OverflowError):
        return min(parsedate_to_datetime(value).timestamp() - time.time(), limits.LONGEST_RETRY_AFTER)
    return None


def _reason(error: Exception) -> str:
    if isinstance(error, requests.exceptions.SSLError):
        return "bad certificate"
    if isinstance(error, requests.ConnectionError):
        return "no connection"
    if isinstance(error, requests.exceptions.ContentDecodingError):
        return UNREADABLE_CODING
    return "broken answer"
