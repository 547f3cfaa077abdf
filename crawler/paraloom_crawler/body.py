"""The text of an article."""

from dataclasses import dataclass

import trafilatura
from lxml.html import HtmlElement

from paraloom_core.text import clean_text


@dataclass(frozen=True)
class Body:
    paragraphs: list[str]
    lead: str | None = None
    teaser_text: int = 0  # characters that only point to other pages


def find_body(tree: HtmlElement, title: str | None, descriptions: list[str]) -> Body:
    text = trafilatura.extract(tree, favor_precision=True, include_comments=False) or ""
    return Body([line for line in clean_text(text).split("\n") if line and line != title])
