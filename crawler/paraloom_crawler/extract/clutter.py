"""What is plainly not a page's article.

Clutter is told by what sites everywhere call such parts. A teaser is told by its form: a linked headline with a few
lines under it, repeated down a page.
"""

import re
from collections import Counter, defaultdict
from functools import lru_cache

from lxml import etree
from lxml.html import HtmlElement

from paraloom_core.text.normalizing import is_lower
from paraloom_core.text.photo_credits import is_credit
from paraloom_crawler.extract.parsing import UNSEEN, Block

_TAGS = frozenset("nav aside footer figcaption dialog menu label".split())
_ROLES = frozenset("navigation complementary contentinfo dialog alertdialog search menu tooltip".split())
_WORDS = frozenset(
    "ad ads advert advertisement advertising sponsored promo banner outbrain taboola "
    "share sharing social newsletter subscribe subscription signup cta donate "
    "related recommended recommendations popular trending readmore breadcrumb breadcrumbs tags pagination "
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
SURELY_ARTICLE = etree.XPath(".//h1 | .//*[@itemprop='articleBody']")

_TEXTS = etree.XPath("descendant::text()[normalize-space()]")
_TEXTS_AFTER_HEADING = etree.XPath("(.//h1)[last()]/following::text()[normalize-space()]")
_LONGEST_OPENING = 600  # characters of lead and byline, between the heading and the body
_SET_APART = ("p", "span", "em", "i", "small", "cite", "strong", "b", "font")
_VARIANT = re.compile(r"\d+|--.*")  # of a class

_FEWEST_TEASERS = 3
_TEASER_SHARE = 0.7  # of the linked headlines in one series
_MOST_TEASER_BLOCKS, _MOST_TEASER_PARAGRAPHS = 20, 2
_LONGEST_TEASER = 700  # characters that may go with one headline


def remove_clutter(body: HtmlElement, protected: list[HtmlElement]) -> None:
    """Take menus, adverts, captions and the like out of the tree, but nothing that holds a protected element."""
    etree.strip_elements(body, *UNSEEN, with_tail=False)
    holders = {
        ancestor for element in [*SURELY_ARTICLE(body), *protected] for ancestor in (element, *element.iterancestors())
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
    for element in {*_sidebars(body, prose), *filter(_is_credit, body.iter(*_SET_APART))} - holders:
        element.drop_tree()


def _sidebars(body: HtmlElement, prose: int) -> list[HtmlElement]:
    """The elements that are named for a sidebar and are one, and no wrapper or row of a grid that has one."""
    named = [element for element in body.iterdescendants() if element.attrib and "sidebar" in names_of(element)]
    holders = _around_main_text(body) if named else set()
    return [element for element in named if element not in holders and 2 * _prose(element) <= prose]


def _around_main_text(body: HtmlElement) -> set[HtmlElement]:
    """The elements around the paragraphs in the commonest kind of box, of the kinds that begin near the heading."""
    sizes = Counter[str]()
    boxes = defaultdict(set)
    passed = 0
    for text in _TEXTS_AFTER_HEADING(body) or _TEXTS(body):
        size = len(text.strip())
        if size > _SHORTEST_PROSE:
            box = _classed_box(text)
            kind = _VARIANT.sub("", box.get("class", "").strip().partition(" ")[0])
            if kind in sizes or passed <= _LONGEST_OPENING:
                sizes[kind] += size
                boxes[kind].add(box)
        passed += size
    main = [box for kind, _ in sizes.most_common(1) for box in boxes[kind]]
    return {element for box in main for element in (box, *box.iterancestors())}


def _classed_box(text: etree._ElementUnicodeResult) -> HtmlElement:
    """The nearest element around a text that has a class, and is more than one paragraph."""
    box = text.getparent().getparent() if text.is_tail else text.getparent()
    while (box.tag in _SET_APART or not box.get("class")) and box.getparent() is not None:
        box = box.getparent()
    return box


def _is_credit(element: HtmlElement) -> bool:
    """Whether it is a photo credit that no class names, and no sentence runs on from it."""
    return is_credit(element.text_content().strip()) and not is_lower((element.tail or "").lstrip(" ,")[:1])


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
