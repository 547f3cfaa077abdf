"""Addresses: which are the same page, which belong to a site, and what they probably lead to."""

import re
from contextlib import suppress
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlencode, urljoin, urlsplit

from paraloom_core import limits
from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.text.normalizing import fingerprint

_REMEMBERED = 8192  # addresses: a crawl asks about each several times, and a site's menus repeat on every page

_TRACKING = re.compile(
    r"utm_\w*|fbclid|gclid|dclid|yclid|msclkid|igshid|mc_[ce]id|ref|ref_src|cmpid|ocid|ncid|xtor|ito|smid|"
    r"at_(medium|campaign)|ns_\w+|_ga|phpsessid|jsessionid",
    re.IGNORECASE,
)
_OTHER_VIEW_QUERY = re.compile(r"(amp|print|printable)=.*|(output(type)?|view|format|mode)=(amp|print)", re.I)
_OTHER_VIEW_PATH = re.compile(r"/(amp|print)(?=/|$)|[._-]amp(?=\.html?$)|\.amp$|/index\.(html?|php)$", re.I)
_FILE = re.compile(
    r"\.(jpe?g|png|gif|webp|avif|svg|ico|css|js|json|pdf|docx?|xlsx?|pptx?|zip|rar|mp[34]|m3u8|avi|mov|apk|exe)$"
)
_NO_ARTICLE = re.compile(
    r"/(tags?|topics?|etiket|authors?|search|arama|login|signin|register|account|subscribe|newsletters?|"
    r"privacy(-policy)?|terms|cookies?|contact(-us)?|about(-us)?|impressum|kunye|iletisim|wp-admin|cdn-cgi|"
    r"videos?|gallery|galleries|galeri|foto-galeri|podcasts?)(/|\.\w+$|$)"
)
_ARTICLE = re.compile(r"\d{4,}|(?:[^\W_]+[-_]){3}")
_DATE_IN_URL = re.compile(r"(?<!\d)(20[0-4]\d|19\d\d)(?:[-/_]?(0[1-9]|1[0-2])(?:[-/_]?([0-3]\d))?)?(?!\d)")
_HOST = re.compile(r"[\w.-]+|[0-9a-f:.]+")


def absolute(address: str, base: str = "") -> str | None:
    """The web address to ask for, without fragment and tracking; None if it is not one."""
    with suppress(ValueError):
        parts = urlsplit(urljoin(base, address.strip()))
        query = "&".join(item for item in parts.query.split("&") if not _TRACKING.fullmatch(item.partition("=")[0]))
        url = parts._replace(netloc=parts.netloc.lower(), path=parts.path or "/", query=query, fragment="").geturl()
        # With a user name or a backslash, two parsers can disagree about which host is meant.
        plain_host = _HOST.fullmatch(parts.hostname or "") and not re.search(r"[@\\]", parts.netloc)
        if parts.scheme in ("http", "https") and plain_host and parts.port != 0 and len(url) <= limits.URL_CHARACTERS:
            return url.encode(errors="ignore").decode()
    return None


def site_address(typed: str) -> str:
    """Read an address as a person types it, perhaps without https://."""
    url = absolute(typed if "://" in typed else f"https://{typed.strip()}")
    if url is None or ("://" not in typed and not re.search(r"[.:]", typed)):
        raise ParaloomError(f"{quoted(typed)} is not a web address. Write it like https://news.example/")
    return url


@lru_cache(maxsize=_REMEMBERED)
def site_of(url: str) -> str:
    """The host without www., and with its port if that is an unusual one."""
    parts = urlsplit(url)
    host = (parts.hostname or "").removeprefix("www.").rstrip(".")
    if "xn--" in host:
        with suppress(UnicodeError):
            host = host.encode().decode("idna")
    return host if parts.port in (None, 80, 443) else f"{host}:{parts.port}"


def host_as_outlet(url: str | None) -> str | None:
    """The outlet that an address suggests, if it is a whole one."""
    address = absolute(url) if url else None
    return site_of(address) if address else None


def is_on(url: str, site: str) -> bool:
    """Whether the address is on the site's host or one of its subdomains."""
    return f".{site_of(url)}".endswith(f".{site}")


@lru_cache(maxsize=_REMEMBERED)
def url_key(url: str) -> int:
    """A key that is the same for the tracking, AMP, mobile and print addresses of one page."""
    parts = urlsplit(url)
    query = sorted(
        item
        for item in parse_qsl(parts.query, True, errors="backslashreplace")
        if not _OTHER_VIEW_QUERY.fullmatch("=".join(item))
    )
    path = _OTHER_VIEW_PATH.sub("", unquote(parts.path, errors="backslashreplace")).rstrip("/")
    return fingerprint(re.sub(r"^(amp|m)\.", "", site_of(url)), path, urlencode(query))


@lru_cache(maxsize=_REMEMBERED)
def is_other_view(url: str) -> bool:
    """Whether it is the address of a page's AMP, print or index form."""
    parts = urlsplit(url)
    return bool(_OTHER_VIEW_PATH.search(parts.path) or any(map(_OTHER_VIEW_QUERY.fullmatch, parts.query.split("&"))))


def leads_to_no_article(url: str) -> bool:
    """Whether it leads to a file, or to a part that sites everywhere name alike: tags, videos, log-in."""
    path = urlsplit(url).path.lower()
    return bool(_FILE.search(path) or _NO_ARTICLE.search(path))


@lru_cache(maxsize=_REMEMBERED)
def looks_like_article(url: str) -> bool:
    """Whether it has a number, a date or a long slug. This only orders the work; the page itself decides."""
    parts = urlsplit(url)
    return bool(_ARTICLE.search(unquote(f"{parts.path}?{parts.query}")))


def folders(url: str) -> list[str]:
    """The parts of the path above the page that could name a section."""
    parts = [unquote(part) for part in urlsplit(url).path.split("/") if part]
    return [part for part in parts[:-1] if len(part) > 2 and not re.search(r"\d|(-.*){3}", part)]


def date_in(url: str) -> str:
    """As much of an ISO date as the address holds."""
    found = _DATE_IN_URL.search(url.split("/", 3)[-1])
    return "-".join(filter(None, found.groups())) if found else ""
