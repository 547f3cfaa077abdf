"""What a page says about itself, in meta tags, JSON-LD and microdata.

That includes whether it reserves text-mining rights: by the W3C community's TDM Reservation Protocol, or by `noai`.
"""

import datetime
import html
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from lxml.html import HtmlElement

from paraloom_core.text.normalizing import clean_line, clean_text
from paraloom_crawler.dates import DateReader
from paraloom_crawler.extract.clutter import remove_clutter
from paraloom_crawler.extract.parsing import UNSEEN, NestedTooDeeply, parse_html, text_blocks
from paraloom_crawler.urls import absolute, date_in

_ARTICLE_TYPE = re.compile("Article|BlogPosting|Report")
_DATE_TAGS = [
    *("article:published_time", "og:article:published_time", "datepublished", "article.published"),
    *("pubdate", "publishdate", "publish-date", "publication_date", "parsely-pub-date", "sailthru.date"),
    *("dc.date.issued", "dcterms.issued", "dcterms.created", "dc.date", "date"),
]
_WRITTEN_DATE = re.compile(
    r"(?:\d{4}|(?:令和|平成|民[國国]) ?[\d元]{1,3})[-/.年]\d\d?[-/.月]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    r"|(?<![\d:])(?:\d\d?\.?(?: [^\d\s]{2,}){1,3} \d{4}|[^\d\s]{2,} \d\d?[,،፣] \d{4}|\d{4} [^\d\s]{2,} \d\d?(?![\d:]))"
)
_DATE_FOLDERS = re.compile(r"(?<=/)\d{4}/\d\d/\d\d(?=/)")  # of any calendar
_LONGEST_SECTION, _SHORT_LINE, _SHORTEST_DATE = 100, 80, 8  # characters
_UNSET_YEAR = 1970  # programs write this for a date that they lack
_SITE_NAME = re.compile(r"\s+[-|–—•»]\s+[^-|–—•»]{2,40}$")
_SEPARATORS = " :-|–—•»·~"
_POST_TITLE = re.compile(r"(?:entry|post)-title")  # as blogs mark it, by the hAtom microformat
_MARKUP = re.compile(r"</[a-z]+\d?>|<br ?/?>", re.IGNORECASE)

Fields = Iterable[tuple[str, str]]
"""Names and values, of HTTP headers or of meta tags."""

TDM, NOAI = "tdm-reservation", "noai"

_ROBOTS = ("robots", "x-robots-tag", "paraloom")
_ANY_SIGN = re.compile(f"{TDM}|{NOAI}".encode(), re.IGNORECASE)


class PageFacts:
    """What a page declares: its kind, title, descriptions, section and date.

    Ask for the dates before the tree is pruned for its body; the rest is read at once.
    """

    def __init__(self, tree: HtmlElement, url: str, dates: DateReader) -> None:
        self._tree, self._url, self._dates = tree, url, dates
        self._meta: dict[str, str] = {}
        for tag in tree.iter("meta"):
            for name in filter(None, map(tag.get, ("property", "name", "itemprop"))):
                if content := tag.get("content", "").strip():
                    self._meta.setdefault(name.lower(), content)
        things = list(_linked_data(tree))
        self._types = " ".join(str(thing.get("@type")) for thing in things)
        self._articles = [thing for thing in things if _ARTICLE_TYPE.search(str(thing.get("@type")))]
        self._article = next(iter(self._articles), {})
        self._things = [self._article, *(t for t in things if "Page" in str(t.get("@type")))]
        self.canonical = absolute(tree.xpath("string(.//link[@rel='canonical']/@href)"), url) or url
        self.title = self._title()

    @property
    def says_article(self) -> bool:
        return bool(self._article) or "article:published_time" in self._meta

    @property
    def says_listing(self) -> bool:
        return not self._article and bool(re.search("CollectionPage|SearchResultsPage|ProfilePage", self._types))

    @property
    def says_video(self) -> bool:
        return self._meta.get("og:type", "").startswith("video") or ("VideoObject" in self._types and not self._article)

    def _title(self) -> str | None:
        """The heading that readers see, where the tags vouch for it; they often add the site's name."""
        tagged = [self._linked("headline"), self._meta.get("og:title"), self._tree.findtext(".//title")]
        titles = [clean_line(html.unescape(title)) for title in tagged if title and title.strip()]
        shown = [
            (each, text) for each in self._tree.iter("h1", "h2", "h3") if (text := clean_line(each.text_content()))
        ]
        site_names = {self._meta.get("og:site_name", ""), *(text for each, text in shown if _links_home(each))}
        shown = [(each, text) for each, text in shown if text not in site_names]
        # A blog puts its own name in the first heading, and the post's in a lower one.
        post = _post_title([(each, text) for each, text in shown if each.tag != "h1"], titles)
        site_names |= {title.replace(post, "").strip(_SEPARATORS) for title in titles if post and post in title}
        headings = [text for each, text in shown if each.tag == "h1" and text not in site_names]
        vouched = [heading for heading in headings if any(_vouches_for(title, heading) for title in titles)]
        if vouched:
            return max(vouched, key=len)
        if post:
            return post
        if headings and (not titles or (len(headings) == 1 and 2 * len(headings[0]) > len(titles[0]))):
            return headings[0]
        if not titles:
            return None
        before, colon, after = titles[0].partition(": ")
        return after if colon and before in site_names else _SITE_NAME.sub("", titles[0])

    def declared_body(self) -> list[str]:
        """The paragraphs that the page's JSON-LD gives. None if it has several articles, or is for subscribers only."""
        if any(str(thing.get("isAccessibleForFree")).lower() == "false" for thing in self._things):
            return []
        given = (thing.get("articleBody") for thing in self._articles)
        texts = {"\n".join(map(str, text)) if isinstance(text, list) else str(text) for text in given if text}
        return _paragraphs(html.unescape(texts.pop())) if len(texts) == 1 else []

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
        return clean_line(html.unescape(named))[:_LONGEST_SECTION] if named else None

    def declared_date(self) -> datetime.date | None:
        marked = self._tree.xpath(".//*[@itemprop='datePublished' or @pubdate]")
        spellings = [
            self._linked("datePublished"),
            *map(self._meta.get, _DATE_TAGS),
            *(tag.get("datetime") or tag.get("content") or tag.text_content() for tag in marked[:1]),
        ]
        return self._first_date(spellings)

    def shown_date(self) -> datetime.date | None:
        """The date in the address, a time tag, or a short line near the heading. It is for pages that declare none."""
        heading = "(.//h1)[last()]"
        times = self._tree.xpath(f".//article//time | {heading}/following::time")
        after_heading = self._tree.xpath(f"{heading}/following::text()[normalize-space()][position() < 20]")
        marked = self._tree.xpath(
            "(.//*[contains(@class, 'publish') or contains(@class, 'date')])[position() < 4]//text()"
        )
        spellings: list[str | None] = [date_in(self._url), *_DATE_FOLDERS.findall(self._url)]
        spellings += (tag.get("datetime") or tag.text_content() for tag in islice(filter(_is_shown, times), 1))
        for line in after_heading + marked:
            owner = line.getparent().getparent() if line.is_tail else line.getparent()
            if len(line.strip()) < _SHORT_LINE and (written := _WRITTEN_DATE.search(line)) and _is_shown(owner):
                spellings.append(written[0])
        return self._first_date(spellings)

    def _first_date(self, spellings: list[str | None]) -> datetime.date | None:
        dates = (self._dates.read(clean_line(text)) for text in spellings if text and len(text) >= _SHORTEST_DATE)
        return next((date for date in dates if date and date.year > _UNSET_YEAR), None)

    def _linked(self, key: str) -> str | None:
        """A text that the page's JSON-LD gives under this key."""
        for thing in self._things:
            value = thing.get(key)
            value = value[0] if isinstance(value, list) and value else value
            if isinstance(value, str) and value.strip():
                return value
        return None


def _links_home(heading: HtmlElement) -> bool:
    """Whether a heading is a link to a home page, as a site's name is."""
    links = heading.xpath("ancestor::a/@href | .//a/@href")
    addresses = (urlsplit(absolute(link, "https://site.example/page") or "") for link in links)
    return any(address.path == "/" and not address.query for address in addresses)


def _post_title(headings: list[tuple[HtmlElement, str]], titles: list[str]) -> str | None:
    """The heading that is a whole title, or that is marked as a post's and is at either end of one."""
    marked = [text for heading, text in headings if _POST_TITLE.search(heading.get("class", ""))]
    fitting = [text for text in marked if any(title.startswith(text) or title.endswith(text) for title in titles)]
    return max(fitting + [text for _, text in headings if text in titles], key=len, default=None)


def _paragraphs(text: str) -> list[str]:
    """The paragraphs of a text that may be plain or HTML."""
    if not _MARKUP.search(text):
        return [line for line in clean_text(text).split("\n") if line]
    with suppress(NestedTooDeeply):
        if (tree := parse_html(text.encode(errors="replace"))) is not None:
            remove_clutter(tree, [])
            return [block.text for block in text_blocks(tree) if not block.is_pointer]
    return []


def _vouches_for(title: str, heading: str) -> bool:
    return title.startswith(heading) or (heading in title and 2 * len(heading) > len(title))


def _is_shown(element: HtmlElement | None) -> bool:
    """Whether the element is outside any script, style sheet, template or the like."""
    return element is None or all(each.tag not in UNSEEN for each in (element, *element.iterancestors()))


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


def reservations(tree: HtmlElement, headers: Fields = ()) -> str:
    """The signs that the page gives, with a space between them. By the protocol, a tag overrules a header."""
    tags = [(tag.get("name") or tag.get("http-equiv") or "", tag.get("content", "")) for tag in tree.iter("meta")]
    is_reserved = has_noai = False
    for fields in (list(headers), tags):
        if values := _words_under(fields, TDM) & {"0", "1"}:  # any other value counts as none
            is_reserved = "1" in values
        has_noai |= NOAI in _words_under(fields, *_ROBOTS)
    return " ".join(sign for sign, is_given in ((TDM, is_reserved), (NOAI, has_noai)) if is_given)


def reservations_in_source(source: bytes) -> str:
    """Read the reservations of a page that was stored without a record of them."""
    tree = parse_html(source) if _ANY_SIGN.search(source) else None
    return "" if tree is None else reservations(tree)


def _words_under(fields: Fields, *names: str) -> set[str]:
    values = (value for name, value in fields if name.strip().lower() in names)
    return {word for value in values for word in re.split(r"[\s,;:]+", value.lower())}
