"""Lists of sites: from a file, or from a page that links to many newspapers."""

import ipaddress
import re
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

from paraloom_core import limits
from paraloom_core.errors import ParaloomError, file_error, quoted
from paraloom_core.files import extension, read_text
from paraloom_core.settings import CrawlSettings
from paraloom_core.tables.spreadsheets import WORKBOOK_EXTENSIONS, read_workbook
from paraloom_crawler.discover.listings import page_links
from paraloom_crawler.fetch.downloads import Fetcher
from paraloom_crawler.urls import is_on, looks_like_article, site_address, site_of

_ADDRESS = re.compile(
    r"""https?://[^\s"'<>]+|(?<![\w@.-])[\w-]+(?:\.[\w-]+)*\.[^\W\d_]{2,}(?::\d+)?(?:/[^\s"'<>]*)?(?![\w@])""",
    re.IGNORECASE,
)
# Every page links to these, and none is a newspaper.
_PLATFORMS = frozenset(
    "facebook twitter x t instagram youtube youtu linkedin pinterest tiktok whatsapp wa telegram vk reddit "
    "google apple wikipedia wikimedia creativecommons github".split()
)


def sites_in_file(path: Path) -> list[str]:
    """Read the start addresses in a text file or a workbook."""
    if extension(path) in WORKBOOK_EXTENSIONS:
        lines = [(line, "\t".join(cells)) for sheet in read_workbook(path) for line, cells in sheet]
    else:
        lines = list(enumerate(read_text(path).splitlines(), 1))
    return sites_in_lines(path, lines)


def sites_in_lines(path: Path, lines: Iterable[tuple[int, str]]) -> list[str]:
    """Read an address a line, with or without names beside it. A title or header may stand on top."""
    found: list[str] = []
    for line, text in lines:
        text = re.sub(r"(^|\s)#.*", "", text)
        addresses = [address for cell in re.split(r"[,;|]", text) for address in _ADDRESS.findall(cell)]
        if found and not addresses and any(map(str.isalnum, text)):
            raise file_error(path, line, f"{quoted(text)} has no web address. Correct it, or put a # before it.")
        try:
            found += map(site_address, [address for address in addresses if "://" in address] or addresses)
        except ParaloomError as error:
            raise file_error(path, line, error.message) from None
    if not found:
        raise file_error(path, None, "it has no web address. Write one on each line.")
    return found


def sites_in_directory(url: str, settings: CrawlSettings, allow_private: bool = True) -> dict[str, bool]:
    """The other sites that a page links to, each with whether it may be on a private network."""
    with closing(Fetcher({url: allow_private}, settings)) as fetcher:
        response = fetcher.get_for_user(url, limits.PAGE_BYTES)
    links = page_links(response.body, response.headers.get("Content-Type"), response.url)
    found: dict[str, str] = {}
    for link in sorted(links, key=lambda link: len(urlsplit(link.url).path)):
        site = site_of(link.url)
        is_platform = not _PLATFORMS.isdisjoint(site.split(".")[-3:-1])  # as in x.com, or google.co.uk
        if not (is_on(link.url, site_of(url)) or looks_like_article(link.url) or is_platform):
            found.setdefault(site, link.url)
    if not found:
        raise ParaloomError(f"{url} links to no other site. Check it in a browser, or list the sites in a file.")
    # Strangers wrote these links, so only a page on this computer may lead to this computer.
    return {address: _is_loopback(url) and _is_loopback(address) for address in found.values()}


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
