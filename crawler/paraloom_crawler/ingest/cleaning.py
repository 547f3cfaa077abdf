"""From the text that a file holds to an article. This runs in workers, so it imports little."""

import datetime
import html
import pickle
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from paraloom_core import limits
from paraloom_core.errors import file_error
from paraloom_core.records import Article
from paraloom_core.text.normalizing import clean_line, clean_text, is_lower
from paraloom_crawler.ingest.deduplication import KeyedArticle, with_keys
from paraloom_crawler.urls import host_as_outlet

Batch = list[KeyedArticle | str]
"""Articles, and for what is none, the reason."""

_ENTITY = re.compile(r"&(#\d{1,7}|#x[0-9a-f]{1,6}|[a-z]\w{1,9});", re.IGNORECASE)
_LONGEST_TITLE = 200


class RawArticle(NamedTuple):
    """A row of a table, or with no line, a whole text file."""

    file: str
    line: int | None
    text: str
    title: str = ""
    url: str = ""
    outlet: str | None = None  # None if its file names no outlets, so that the address must tell
    section: str = ""
    date: datetime.date | None = None
    story: str | None = None
    lead: str = ""


def check_length(raw: RawArticle) -> None:
    """Refuse a text that is too long even when cleaned. Cleaning only shortens, so few need it for this."""
    for text in (raw.text, raw.title, raw.lead):
        if len(text) > limits.ARTICLE_CHARACTERS and len(clean_text(unescaped(text))) > limits.ARTICLE_CHARACTERS:
            problem = f"the text is over {limits.ARTICLE_CHARACTERS:,} characters. Split it up."
            raise file_error(Path(raw.file), raw.line, problem)


def clean_articles(raws: list[RawArticle]) -> Batch:
    cleaned = (_from_text_file(raw) if raw.line is None else _from_row(raw) for raw in raws)
    return [_lead_first(with_keys(article)) if article.text else "no text" for article in cleaned]


def clean_pickled(raws: bytes) -> Batch:
    """Clean articles as an import has set them aside, which spares it unpacking them only to send them on."""
    return clean_articles(pickle.loads(raws))


def _lead_first(keyed: KeyedArticle) -> KeyedArticle:
    """Put the lead at the start of a text that lacks it.

    The keys stay, so that the row is the same article when it is read without one.
    """
    article = keyed.article
    if not article.lead or article.lead in article.text:
        return keyed
    if article.lead.endswith(("...", "…", "…]")):  # a teaser, cut from the text
        return keyed._replace(article=replace(article, lead=None))
    lead = f"{article.lead}\n"
    article = replace(article, text=lead + article.text)
    return keyed._replace(article=article, line_keys=article.line_keys(), lead_length=len(lead))


def _from_row(raw: RawArticle) -> Article:
    url = clean_line(raw.url)
    outlet = host_as_outlet(url) if raw.outlet is None else clean_line(raw.outlet)
    return Article(
        text=clean_text(unescaped(raw.text)),
        title=clean_text(unescaped(raw.title)).replace("\n\n", "\n") or None,
        lead=clean_text(unescaped(raw.lead)) or None,
        url=url or None,
        outlet=outlet or None,
        section=clean_line(raw.section) or None,
        date=raw.date,
        given_story=raw.story,
    )


def _from_text_file(raw: RawArticle) -> Article:
    """Make an article of a text file. The first line is the title, if it reads like one and more follows."""
    text = clean_text(unescaped(raw.text))
    first, _, rest = text.partition("\n")
    runs_on = is_lower(rest[:1]) or (first.endswith((".", "。", "।", ",")) and not first.endswith(".."))
    if rest and len(first) <= _LONGEST_TITLE and not runs_on:
        return Article(rest.lstrip("\n"), first)
    return Article(text)


def unescaped(text: str) -> str:
    """Resolve HTML entities. Scraped text often keeps `&apos;` where the page showed an apostrophe."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
