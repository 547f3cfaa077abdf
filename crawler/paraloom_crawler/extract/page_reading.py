"""Reading one HTML page: its article and the language of that, or the kind of page that it is instead."""

import datetime
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal
from urllib.parse import urlsplit

from cssselect import SelectorError
from lxml.cssselect import CSSSelector
from lxml.html import HtmlElement

from paraloom_core import limits
from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.records import Article
from paraloom_core.remedies import SettingName
from paraloom_core.settings import Selectors
from paraloom_core.text.languages import Language, usual_code
from paraloom_core.text.normalizing import clean_line, clean_text
from paraloom_crawler.dates import DateReader
from paraloom_crawler.extract.body import Body, find_body
from paraloom_crawler.extract.metadata import Fields, PageFacts, reservations
from paraloom_crawler.extract.parsing import NestedTooDeeply, decoded, is_binary, parse_html, text_blocks
from paraloom_crawler.extract.paywalls import remove_offers, without_offer
from paraloom_crawler.urls import folders, is_on, looks_like_article, site_of

PAGES_FOR_PROCESSES = 200  # fewer are read sooner than workers start
_FAR_MORE = 2

PageKind = Literal[
    "article", "section page", "video page", "consent page", "no article text", "not a web page", "nested too deeply"
]

_CONSENT = re.compile(r"cookie|consent|çerez|einwillig|куки|تعريف الارتباط|कुकी|クッキー|쿠키", re.IGNORECASE)
_SHORTEST_BYTES = 100
_SHORT_NEWS_BYTES = 300
_BLURB_BYTES = 1500
_CAPTION_BYTES = 700
_NOTICE_BYTES = 2500

# The identifier confuses these with one another, or files one under another's name.
_CLOSE_LANGUAGES = [
    {"sr", "hr", "bs", "cnr", "sh"},
    {"id", "ms"},
    {"no", "nb", "nn"},
    {"zh", "yue", "wuu"},
    {"ar", "ary", "arz"},
    {"he", "hbo"},
    {"el", "grc"},
    {"tl", "fil"},
    {"zu", "xh"},
    {"ku", "sdh"},
    {"gn", "gug"},
    {"ki", "kik"},
    {"kok", "gom"},
    {"bik", "bcl"},
    {"ff", "fuv"},
    {"uz", "uzs"},
    {"lv", "ltg"},
]
_SAMPLE_CHARACTERS = 800
_TIMES_LIKELIER = 20


@dataclass(frozen=True)
class ReadingOptions:
    language: str
    any_language: bool = False
    selectors: dict[str, Selectors] = field(default_factory=dict)  # by site
    calendars: Sequence[str] | None = None  # None for the language's usual ones

    def __post_init__(self) -> None:
        for site, selectors in self.selectors.items():
            for _, selector in selectors:
                try:
                    CSSSelector(selector or "*")
                except SelectorError:
                    problem = f"{quoted(selector)} for {site} is not a CSS selector"
                    raise ParaloomError(
                        f"{problem}. Correct it under ", SettingName("crawl.selectors"), " in the settings."
                    ) from None

    def selectors_for(self, url: str | None) -> Selectors:
        """The owner's selectors for the narrowest site that the address is on."""
        sites = {site_of(site if "://" in site else f"//{site}"): site for site in self.selectors}
        fitting = [site for site in sites if url and is_on(url, site)]
        return self.selectors[sites[max(fitting, key=len)]] if fitting else Selectors()


@dataclass(frozen=True)
class Page:
    kind: PageKind
    article: Article | None = None
    canonical: str | None = None
    other_language: str | None = None
    doubtful_year: bool = False  # one of its dates was refused for its year


def saved_page_options(language: Language, selectors: dict[str, Selectors]) -> ReadingOptions:
    """The options for pages that the owner brought or that are stored already, which are kept in any language."""
    return ReadingOptions(language.tag, any_language=True, selectors=selectors, calendars=language.calendars)


def read_page(
    data: bytes,
    content_type: str | None,
    url: str | None,
    options: ReadingOptions,
    listed_date: datetime.date | None = None,
    headers: Fields = (),
) -> Page:
    """Read a page's article, or tell what kind of page it is instead. `listed_date` is its feed's or sitemap's."""
    source = decoded(data, content_type, url).encode(errors="replace")
    if is_binary(source):
        return Page("not a web page")
    try:
        tree = parse_html(source)
    except NestedTooDeeply:
        return Page("nested too deeply")
    if tree is None:
        return Page("no article text")
    dates = DateReader(options.language, options.calendars)
    facts = PageFacts(tree, url or "", dates)
    reserved = reservations(tree, headers)
    url = url or facts.canonical or None
    selectors = options.selectors_for(url)
    title = next(iter(_selected(tree, selectors.title)), None) or facts.title
    date = None
    if not _is_plainly_listing(facts, url or ""):  # which needs no date, and takes long to find one on
        date = _selected_date(tree, selectors.date, dates) or facts.declared_date() or listed_date or facts.shown_date()
    body = _body(source, tree, selectors, title, facts, url)
    text = "\n".join(body.paragraphs)[: limits.ARTICLE_CHARACTERS]
    kind = _kind_of_page(body, facts, url)
    if kind != "article":
        return Page(kind)
    section = facts.section or next(iter(folders(url or "")), None)
    outlet = site_of(url) if url else None
    packed = zlib.compress(source, level=1)
    article = Article(text, title, body.lead, url, outlet, section, date, packed, reserved=reserved)
    foreign = None if options.any_language else other_language(text, options.language)
    return Page(kind, article, facts.canonical or None, foreign, bool(dates.doubtful))


def _remove(tree: HtmlElement, selector: str) -> None:
    for unwanted in CSSSelector(selector)(tree) if selector else ():
        unwanted.clear(keep_tail=True)


def _body(
    source: bytes, tree: HtmlElement, selectors: Selectors, title: str | None, facts: PageFacts, url: str | None
) -> Body:
    """Find the body: by the owner's selectors, or by the layout, with a second opinion if that is doubtful."""
    _remove(tree, selectors.remove)
    if chosen := _selected(tree, selectors.body):
        return Body([paragraph for paragraph in chosen if paragraph != title])
    remove_offers(tree)
    body = _with_declared(find_body(tree, title, facts.descriptions), facts, title)
    if body.doubtful and (facts.says_article or looks_like_article(url or "") or not body.passed_over):
        unpruned = parse_html(source)
        _remove(unpruned, selectors.remove)
        remove_offers(unpruned)
        body = _with_fallback(body, unpruned, title)
    return replace(body, paragraphs=without_offer(body.paragraphs))


def _with_declared(body: Body, facts: PageFacts, title: str | None) -> Body:
    """Take the text in the page's JSON-LD if that is far more, as where a script draws the article."""
    declared = [paragraph for paragraph in facts.declared_body() if paragraph != title]
    shown = [paragraph for paragraph in body.paragraphs if not _CONSENT.search(paragraph)]
    if sum(map(len, declared)) <= _FAR_MORE * sum(map(len, shown)):
        return body
    lead = body.lead if body.lead in facts.descriptions else None  # any other may be a notice
    missing = [lead] if lead and lead.rstrip(". …") not in " ".join(declared) else []
    return Body(missing + declared, lead)


def _with_fallback(body: Body, tree: HtmlElement, title: str | None) -> Body:
    """Take trafilatura's text if it finds far more. It is slower and drops more, but has rules for odd layouts."""
    import trafilatura

    found = trafilatura.extract(tree, favor_precision=True, include_comments=False) or ""
    lead = (body.lead or "").splitlines()
    known = {"", title, *lead, *body.teasers}
    paragraphs = lead + [line for line in clean_text(found).split("\n") if line.removeprefix("- ") not in known]
    if sum(map(len, paragraphs)) > _FAR_MORE * sum(map(len, body.paragraphs)):
        return replace(body, paragraphs=paragraphs)
    return body


def _selected(tree: HtmlElement, selector: str) -> list[str]:
    """The blocks of text that a selector picks."""
    found = CSSSelector(selector)(tree) if selector else []
    outermost = [element for element in found if set(element.iterancestors()).isdisjoint(found)]
    return [block.text for element in outermost for block in text_blocks(element)]


def _selected_date(tree: HtmlElement, selector: str, dates: DateReader) -> datetime.date | None:
    for tag in CSSSelector(selector)(tree)[:1] if selector else ():
        text = tag.get("datetime") or tag.get("content") or clean_line(tag.text_content())
        return dates.read(text)
    return None


def _kind_of_page(body: Body, facts: PageFacts, url: str | None) -> PageKind:
    size = sum(len(paragraph.encode()) for paragraph in body.paragraphs)
    if size < _NOTICE_BYTES and _is_consent_notice(body, facts):
        return "consent page"
    if _is_plainly_listing(facts, url or "") or (not facts.says_article and _reads_as_listing(body, size, url or "")):
        return "section page"
    if size < _CAPTION_BYTES and facts.says_video:
        return "video page"
    return "article" if size >= _SHORTEST_BYTES else "no article text"


def _is_plainly_listing(facts: PageFacts, url: str) -> bool:
    """Whether it is a home page or calls itself a listing, whatever text it has."""
    address = urlsplit(url)
    is_home = address.path == "/" and not address.query
    return not facts.says_article and (facts.says_listing or is_home)


def _reads_as_listing(body: Body, size: int, url: str) -> bool:
    """Whether its text is summaries of other pages, or a blurb above them."""
    if looks_like_article(url) and size >= _SHORT_NEWS_BYTES:
        return False
    return body.all_linked or (size < _BLURB_BYTES and body.passed_over > 2 * size)


def _is_consent_notice(body: Body, facts: PageFacts) -> bool:
    if facts.says_article and _CONSENT.search(facts.title or ""):
        return False  # it is news about cookies
    about_it = [paragraph for paragraph in body.paragraphs if _CONSENT.search(paragraph)]
    return 3 * sum(map(len, about_it)) > sum(map(len, body.paragraphs))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def other_language(text: str, tag: str) -> str | None:
    """The text's language, if that is clearly not the tag's. None too for a tag that the identifier does not know."""
    code = usual_code(tag)
    ours = next((group for group in _CLOSE_LANGUAGES if code in group), {code})
    if ours.isdisjoint(_identifier().labels):
        return None
    ranked = _identifier().rank(text[:_SAMPLE_CHARACTERS])
    best, probability = ranked[0]
    our_probability = sum(share for label, share in ranked if label in ours)
    return str(best) if best != "zxx" and probability > _TIMES_LIKELIER * our_probability else None
