"""What is plainly not a page's article.

Clutter is told by what sites everywhere call such parts. A teaser is told by its form: a linked headline with a few
lines under it, repeated down a page.
"""

import re
from collections import defaultdict
from functools import lru_cache

from lxml import etree
from lxml.html import HtmlElement

from paraloom_crawler.extract.parsing import UNSEEN, Block

_TAGS = frozenset("nav aside footer figcaption dialog menu label".split())
_ROLES = frozenset("navigation complementary contentinfo dialog alertdialog search menu tooltip".split())
_WORDS = frozenset(
    "ad ads advert advertisement advertising sponsored promo banner outbrain taboola "
    "share sharing social newsletter subscribe subscription signup cta donate "
    "related recommended recommendations popular trending readmore sidebar breadcrumb breadcrumbs tags pagination "
    "nav navigation menu footer modal popup tooltip rollover cookie cookies consent gdpr cmp onetrust "
    "caption credit credits copyright byline author bio dateline timestamp disclaimer "
    "factbox infobox poll comment comments disqus".split()
)
_NEVER_A_WRAPPER = frozenset("comment comments disqus cookie consent".split())
_PICTURES = frozenset("image img photo picture media gallery video player".split())
_LONGEST_CAPTION = 400
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_STATE = re.compile(r"(?:^|\s)(?:tag|category|author|has|with|no|is)-\S+")
_HIDDEN = re.compile(
    r"display:\s*none|visibility:\s*hidden|(?:^|\s)(?:sr-only|visually-?hidden|screen-reader-text)(?:\s|$)"
)
_SHORTEST_PROSE = 60
_LONG_TEXTS = etree.XPath(f"descendant::text()[string-length() > {_SHORTEST_PROSE}]", smart_strings=False)
_SURELY_ARTICLE = etree.XPath(".//h1 | .//*[@itemprop='articleBody']")

_FEWEST_TEASERS = 3
_TEASER_SHARE = 0.7  # of the linked headlines in one series
_MOST_TEASER_BLOCKS, _MOST_TEASER_PARAGRAPHS = 20, 2
_LONGEST_TEASER = 700  # characters that may go with one headline


def remove_clutter(body: HtmlElement, protected: list[HtmlElement]) -> None:
    """Take menus, adverts, captions and the like out of the tree, but nothing that holds a protected element."""
    etree.strip_elements(body, *UNSEEN, with_tail=False)
    holders = {
        ancestor for element in [*_SURELY_ARTICLE(body), *protected] for ancestor in (element, *element.iterancestors())
    }
    prose = _prose(body)
    walk = etree.iterwalk(body, events=("start",))
    clutter = []
    for _, element in walk:
        if element is body or element in holders or not _is_clutter(element):
            continue
        # A wrapper may be named for what stands beside the article, as in "layout-sidebar".
        if element.tag == "aside" or 2 * _prose(element) <= prose or not _NEVER_A_WRAPPER.isdisjoint(names_of(element)):
            clutter.append(element)
            walk.skip_subtree()
    for element in clutter:
        element.drop_tree()


def names_of(element: HtmlElement) -> frozenset[str]:
    """The words of its class and id: {"article", "lead"} for "articleLead"."""
    get = element.get
    return _words(f"{get('class', '')} {get('id', '')} {get('data-testid', '')} {get('itemprop', '')}")


@lru_cache(maxsize=4096)
def _words(names: str) -> frozenset[str]:
    return frozenset(map(str.lower, _NAME_PART.findall(_STATE.sub("", names))))


def _is_clutter(element: HtmlElement) -> bool:
    if element.tag in _TAGS:
        return True
    if element.tag == "figure":
        return _is_picture(element)
    attributes = element.attrib
    if not attributes or element.tag in ("a", "b", "i", "em", "strong"):
        return False
    if "hidden" in attributes or attributes.get("role") in _ROLES:
        return True
    names = names_of(element)
    return (
        not _WORDS.isdisjoint(names)
        or _is_hidden(attributes.get("class"), attributes.get("style"))
        or (element.tag == "div" and not _PICTURES.isdisjoint(names) and _is_picture(element))
    )


def _is_picture(element: HtmlElement) -> bool:
    return next(element.iter("img", "picture"), None) is not None and _prose(element) < _LONGEST_CAPTION


@lru_cache(maxsize=4096)
def _is_hidden(classes: str | None, style: str | None) -> bool:
    # "hidden md:block" is hidden on phones only.
    always_hidden = "hidden" in (classes or "").split() and ":" not in (classes or "")
    return always_hidden or bool(_HIDDEN.search(f"{classes} {style}"))


def _prose(element: HtmlElement) -> int:
    """The number of characters in the element's longer texts."""
    return sum(len(text) for text in map(str.strip, _LONG_TEXTS(element)) if len(text) > _SHORTEST_PROSE)


def teaser_blocks(blocks: list[Block]) -> set[int]:
    """The indices of the blocks that belong to teasers."""
    inside: defaultdict[object, list[int]] = defaultdict(list)
    for index, block in enumerate(blocks):
        for element in (block.element, *block.element.iterancestors()):
            inside[element].append(index)
    series: defaultdict[object, list[range]] = defaultdict(list)
    headlines = [index for index, block in enumerate(blocks) if block.is_headline_link]
    for index, following in zip(headlines, [*headlines[1:], len(blocks)], strict=False):
        card = blocks[index].element
        while (
            (parent := card.getparent()) is not None
            and _size(blocks, inside[parent]) <= _LONGEST_TEASER
            and sum(blocks[i].is_headline_link for i in inside[parent]) == 1
        ):
            card = parent
        span = range(inside[card][0], inside[card][-1] + 1)
        if len(span) == 1 and card.tag in ("h2", "h3", "h4", "dt") and parent is not None:
            span = range(index, min(following, inside[parent][-1] + 1))  # headlines and lines side by side
        series[parent, card.tag].append(span)
    found: set[int] = set()
    for spans in series.values():
        short = [span for span in spans if _is_short(blocks, span)]
        if len(short) >= _FEWEST_TEASERS and len(short) >= _TEASER_SHARE * len(spans):
            found.update(*short)
    return found


def _is_short(blocks: list[Block], span: range) -> bool:
    if _size(blocks, span) > _LONGEST_TEASER:
        return False
    return sum(blocks[index].prose > 0 for index in span) <= _MOST_TEASER_PARAGRAPHS


def _size(blocks: list[Block], indices: list[int] | range) -> int:
    """The characters in these blocks. Too many blocks for a teaser are not counted out."""
    return (
        _LONGEST_TEASER + 1 if len(indices) > _MOST_TEASER_BLOCKS else sum(len(blocks[index].text) for index in indices)
    )
