"""What a page says about itself, in meta tags, JSON-LD and microdata."""

import datetime
import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from lxml.html import HtmlElement

from paraloom_core.dates import parse_date
from paraloom_core.text import clean_line
from paraloom_crawler.listings import Link, date_in
from paraloom_crawler.urls import absolute

_ARTICLE_TYPE = re.compile("Article|BlogPosting|Report")
_DATE_TAGS = [
    *("article:published_time", "og:article:published_time", "datepublished", "article.published"),
    *("pubdate", "publishdate", "publish-date", "publication_date", "parsely-pub-date", "sailthru.date"),
    *("dc.date.issued", "dcterms.issued", "dcterms.created", "dc.date", "date"),
]
_SITE_NAME = re.compile(r"\s+[-|–—•»]\s+[^-|–—•»]{2,40}$")


class PageFacts:
    """Read before the tree is pruned for its body."""

    def __init__(self, tree: HtmlElement, url: str, language: str) -> None:
        self._tree, self._url, self._language = tree, url, language
        self._meta: dict[str, str] = {}
        for tag in tree.iter("meta"):
            for name in filter(None, map(tag.get, ("property", "name", "itemprop"))):
                if content := tag.get("content", "").strip():
                    self._meta.setdefault(name.lower(), content)
        things = list(_linked_data(tree))
        self._types = " ".join(str(thing.get("@type")) for thing in things)
        self._article = next((t for t in things if _ARTICLE_TYPE.search(str(t.get("@type")))), {})
        self._things = [self._article, *(t for t in things if "Page" in str(t.get("@type")))]
        base = tree.find(".//base[@href]")
        self._base = (base is not None and absolute(base.get("href"), url)) or url

    @property
    def says_article(self) -> bool:
        return bool(self._article) or "article:published_time" in self._meta

    @property
    def says_listing(self) -> bool:
        return not self._article and bool(re.search("CollectionPage|SearchResultsPage|ProfilePage", self._types))

    @property
    def says_video(self) -> bool:
        return self._meta.get("og:type", "").startswith("video") or ("VideoObject" in self._types and not self._article)

    @cached_property
    def title(self) -> str | None:
        """The heading that readers see, where the tags vouch for it; they often add the site's name."""
        tagged = [self._linked("headline"), self._meta.get("og:title"), self._tree.findtext(".//title")]
        titles = [clean_line(html.unescape(title)) for title in tagged if title and title.strip()]
        headings = [text for h1 in self._tree.iter("h1") if (text := clean_line(h1.text_content()))]
        site = self._meta.get("og:site_name")
        headings = [heading for heading in headings if heading != site]
        vouched = [
            h
            for h in headings
            if any(title.startswith(h) or (h in title and 2 * len(h) > len(title)) for title in titles)
        ]
        if vouched:
            return max(vouched, key=len)
        if headings and (not titles or (len(headings) == 1 and 2 * len(headings[0]) > len(titles[0]))):
            return headings[0]
        return _SITE_NAME.sub("", titles[0]) if titles else None

    @property
    def descriptions(self) -> list[str]:
        found = [
            self._linked("description"),
            *map(self._meta.get, ("og:description", "description", "twitter:description")),
        ]
        return list(dict.fromkeys(clean_line(html.unescape(text)) for text in found if text))

    @property
    def section(self) -> str | None:
        named = self._meta.get("article:section") or self._linked("articleSection")
        return clean_line(html.unescape(named))[:100] if named else None

    @property
    def canonical(self) -> str:
        hrefs = (tag.get("href", "") for tag in self._tree.iter("link") if tag.get("rel") == "canonical")
        return absolute(next(hrefs, ""), self._url) or self._url

    @property
    def feeds(self) -> list[Link]:
        tags = (tag for tag in self._tree.iter("link") if re.search(r"(rss|atom|rdf)\+xml", tag.get("type", "")))
        urls = (absolute(tag.get("href", ""), self._base) for tag in tags)
        return [Link(url, "feed") for url in urls if url and "/comments/" not in url]

    @property
    def links(self) -> list[Link]:
        hrefs = dict.fromkeys(tag.get("href", "") for tag in self._tree.iter("a"))
        return [Link(url) for url in dict.fromkeys(absolute(href, self._base) for href in hrefs) if url]

    def declared_date(self) -> datetime.date | None:
        marked = self._tree.xpath(".//*[@itemprop='datePublished' or @pubdate]")
        spellings = [
            self._linked("datePublished"),
            *map(self._meta.get, _DATE_TAGS),
            *(tag.get("datetime") or tag.get("content") or tag.text_content() for tag in marked[:1]),
        ]
        return self._first_date(spellings)

    def shown_date(self) -> datetime.date | None:
        """For pages that declare none: the address, or the first date after the heading."""
        after = "(.//h1)[last()]/following::*[position() < 60]"
        near = self._tree.xpath(f".//article//time | {after}[self::time or contains(@class, 'date')]")
        tags = [*near[:4], *self._tree.xpath("(.//time)[1]")]
        return self._first_date([date_in(self._url), *(tag.get("datetime") or tag.text_content() for tag in tags)])

    def _first_date(self, spellings: list[str | None]) -> datetime.date | None:
        dates = (parse_date(clean_line(text), self._language) for text in spellings if text and len(text) > 7)
        return next((date for date in dates if date and date.year > 1970), None)

    def _linked(self, key: str) -> str | None:
        for thing in self._things:
            value = thing.get(key)
            value = value[0] if isinstance(value, list) and value else value
            if isinstance(value, str) and value.strip():
                return value
        return None


def _linked_data(tree: HtmlElement) -> Iterator[dict[str, Any]]:
    """The things that the page is, leaving out those it merely lists."""
    for script in tree.iterfind(".//script[@type='application/ld+json']"):
        with suppress(ValueError, RecursionError):
            waiting = [json.loads(script.text or "", strict=False)]
            for thing in waiting:
                if isinstance(thing, list):
                    waiting += thing
                elif isinstance(thing, dict):
                    yield thing
                    waiting += [thing[key] for key in ("@graph", "mainEntity") if key in thing]
