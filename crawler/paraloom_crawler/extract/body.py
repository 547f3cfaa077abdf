"""The text of an article.

A site's template sets all the paragraphs of an article alike. So the paragraphs are grouped by how they are set, the
group with most prose is the body, and what stands among them as plain text belongs to it too.

The lead is the summary between the heading and the body. The page's description only helps to find it: what is kept is
always the text that readers see, whole.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import islice

from lxml.html import HtmlElement
from rapidfuzz import fuzz

from paraloom_core.text.normalizing import clean_line
from paraloom_crawler.extract.clutter import names_of, remove_clutter, teaser_blocks
from paraloom_crawler.extract.parsing import HEADINGS, Block, text_blocks

_TEXT_MARKUP = frozenset("p ul ol li dl dt dd blockquote pre center table thead tbody tr td th".split()) | HEADINGS
_SURE_SIZE = 500
_SURE_SHARE = 0.4
_SHORTEST_LIST = 4
_PARAGRAPH_SIZE = 80  # from which prose is taken for a paragraph, however it is set
_LIKE_TITLE = 70  # a similarity, out of 100
_BEFORE_HEADING = 0.3  # the weight of prose there
_FREE_DISTANCE, _HALVING_DISTANCE = 400, 1000  # in other prose, between the heading and a paragraph
_CONTACT = re.compile(r"@\w")

_LEAD_NAMES = frozenset(
    "lead lede intro standfirst strapline dek deck subtitle subhead subheadline summary abstract excerpt "
    "description perex chapo spot ingress".split()
)
_SHORTEST_LEAD, _LONGEST_LEAD = 30, 1000
_NEAR = 10  # blocks
_DESCRIPTION_CHARACTERS = 200  # that are compared
_LIKE_DESCRIPTION = 85  # a similarity, out of 100


@dataclass(frozen=True)
class Body:
    paragraphs: list[str]
    lead: str | None = None
    teasers: frozenset[str] = frozenset()  # the texts that only point to other pages
    doubtful: bool = False  # it is short, or much other prose was passed over
    passed_over: int = 0  # the size of the other prose, teasers included
    all_linked: bool = False  # each of several paragraphs has a link or trails off, as summaries do


def find_body(tree: HtmlElement, title: str | None, descriptions: list[str]) -> Body:
    """Find an article's lead and paragraphs. This prunes the tree."""
    remove_clutter(tree, _described_elements(tree, descriptions))
    everything = text_blocks(tree)
    teasing = teaser_blocks(everything)
    blocks = [block for index, block in enumerate(everything) if index not in teasing]
    teasers = frozenset(everything[index].text for index in teasing)
    headline = _headline(blocks, title)
    if not (core := _core(blocks, headline)):
        return Body([], teasers=teasers, doubtful=True, passed_over=sum(map(len, teasers)))
    indices = _without_sign_off(blocks, _with_neighbours(blocks, core, headline)) or core
    lead = list(dict.fromkeys(block.text for block in _find_lead(blocks, headline, indices[0], descriptions)))
    rest = [blocks[index].text for index in indices if index != headline and blocks[index].text not in (title, *lead)]
    taken = sum(blocks[index].prose for index in indices)
    all_prose = sum(block.prose for block in blocks)
    doubtful = taken < max(_SURE_SIZE, _SURE_SHARE * all_prose)
    passed_over = all_prose - taken + sum(map(len, teasers)) - sum(map(len, lead))
    all_linked = len(core) > 2 and all(
        blocks[index].linked or blocks[index].text.endswith(("…", "...")) for index in core
    )
    return Body(lead + rest, "\n".join(lead) or None, teasers, doubtful, passed_over, all_linked)


def _headline(blocks: list[Block], title: str | None) -> int:
    """The index of the article's heading; -1 if it shows none."""
    headings = [index for index, block in enumerate(blocks) if block.element.tag in HEADINGS]
    similar = [index for index in headings if title and fuzz.ratio(blocks[index].text, title) > _LIKE_TITLE]
    first_level = [index for index in headings if blocks[index].element.tag == "h1"]
    both = [index for index in similar if index in first_level]
    return (both or similar or first_level or [-1])[0]


def _layout(element: HtmlElement) -> tuple[object, ...]:
    """How a paragraph is set: in which article, in what kind of box, and under which tags."""
    ancestors = list(element.iterancestors())
    article = next((ancestor for ancestor in ancestors if ancestor.tag == "article"), None)
    box = ancestors[0] if element.tag in _TEXT_MARKUP and ancestors else element
    kind = re.sub(r"\d+", "", box.get("class", "")).split()[:1]
    return article, element.tag, *kind, *(ancestor.tag for ancestor in ancestors)


def _core(blocks: list[Block], headline: int) -> list[int]:
    """The indices of the paragraphs that are set in the weightiest way."""
    groups: defaultdict[object, list[int]] = defaultdict(list)
    weights: defaultdict[object, float] = defaultdict(float)
    passed: Counter[object] = Counter()
    passed_in_all = 0
    for index, block in enumerate(blocks):
        if not block.prose or block.element.tag in HEADINGS:
            continue
        layout = _layout(block.element)
        groups[layout].append(index)
        # The article follows its heading. What comes before, or only after much other prose, is less likely it.
        if index < headline:
            weights[layout] += _BEFORE_HEADING * block.prose
        else:
            distance = max(passed_in_all - passed[layout] - _FREE_DISTANCE, 0)
            weights[layout] += block.prose * _HALVING_DISTANCE / (_HALVING_DISTANCE + distance)
            passed[layout] += block.prose
            passed_in_all += block.prose
    return groups[max(weights, key=weights.__getitem__)] if groups else []


def _box(element: HtmlElement) -> HtmlElement:
    """The nearest element around the text that is layout, and not text markup such as a list."""
    while element.tag in _TEXT_MARKUP and element.getparent() is not None:
        element = element.getparent()
    return element


def _with_neighbours(blocks: list[Block], core: list[int], headline: int) -> list[int]:
    """The indices of the core, and of the headings, lists and quotations that stand with it."""
    elements = [blocks[index].element for index in core]
    boxes = set(map(_box, elements))
    if len(boxes) > 1:  # where each paragraph is a box, their headings and lists stand in the box around them
        boxes |= {element.getparent() for element in elements if element in boxes}
    kinds = {(box.tag, box.get("class")) for box in boxes if box is not None and box.get("class")}
    around_last = set(elements[-1].iterancestors()) - boxes
    scope = next((ancestor for ancestor in elements[0].iterancestors() if ancestor in around_last), None)

    def belongs(index: int) -> bool:
        block = blocks[index]
        inside = core[0] < index < core[-1]
        box = _box(block.element)
        if block.is_pointer:
            return False
        if box in boxes:
            return inside or block.element is not box or block.prose > 0
        if (box.tag, box.get("class")) in kinds and scope in box.iterancestors():
            return True
        if block.element.tag == "p" and not box.attrib and box.getparent() in boxes:
            return True
        quoted = block.element.tag == "blockquote" or next(block.element.iterancestors("blockquote"), None) is not None
        return inside and (
            quoted
            or block.element.tag in HEADINGS
            or (block.element.tag in ("p", "li") and block.prose > _PARAGRAPH_SIZE)
        )

    start = headline + 1 if headline < core[len(core) // 2] else 0
    return list(filter(belongs, range(start, len(blocks))))


def _without_sign_off(blocks: list[Block], indices: list[int]) -> list[int]:
    """Cut off a few loose lines, or the writer's address, after the prose or list in which an article ends."""
    end = len(indices)
    while end and not blocks[indices[end - 1]].prose:
        end -= 1
    if len(indices) - end >= _SHORTEST_LIST:
        return indices
    while end > 2 and _is_sign_off(blocks[indices[end - 1]]):
        end -= 1
    return indices[:end]


def _is_sign_off(block: Block) -> bool:
    element = block.element
    in_italics = (
        len(element)
        and not (element.text or "").strip()
        and element[0].tag in ("em", "i")
        and not (element[-1].tail or "").strip(". ")
    )
    return element.tag == "p" and bool(block.linked and (in_italics or _CONTACT.search(block.text)))


def _described_elements(tree: HtmlElement, descriptions: list[str]) -> list[HtmlElement]:
    """What looks like the lead before any clutter is gone: it may share a box with the byline."""
    after_heading = tree.xpath(f"(.//h1)[1]/following::*[self::p or self::h2][position() <= {_NEAR // 2}]")
    return [element for element in after_heading if _is_described(clean_line(element.text_content()), descriptions)][:1]


def _find_lead(blocks: list[Block], headline: int, body: int, descriptions: list[str]) -> list[Block]:
    """The blocks of the lead, given the indices of the heading and of the body's first block."""
    start = headline + 1 if 0 <= headline < body else max(body - _NEAR, 0)
    between = [
        block
        for block in blocks[start:body]
        if _SHORTEST_LEAD <= len(block.text) <= _LONGEST_LEAD and not block.is_pointer
    ]
    around_body = set(blocks[body].element.iterancestors())
    found = [
        block
        for block in between
        if _is_described(block.text, descriptions)
        or _is_named_lead(block.element, around_body)
        or (headline >= 0 and block.prose and block.element.tag == "p" and block.element.getparent() in around_body)
    ]
    if not found and headline >= 0:
        found = [block for block in between if block.prose > _PARAGRAPH_SIZE][:1]
    return found or ([blocks[body]] if _is_described(blocks[body].text, descriptions) else [])


def _is_described(text: str, descriptions: list[str]) -> bool:
    """Whether one of the page's descriptions repeats this text."""
    return len(text) <= _LONGEST_LEAD and any(
        len(description) >= _SHORTEST_LEAD
        and 2 * len(text) > len(description)
        and fuzz.partial_ratio(description[:_DESCRIPTION_CHARACTERS].rstrip(". …"), text) > _LIKE_DESCRIPTION
        for description in descriptions
    )


def _is_named_lead(element: HtmlElement, around_body: set[HtmlElement]) -> bool:
    own = (element, *islice(element.iterancestors(), 2))
    return any(not _LEAD_NAMES.isdisjoint(names_of(each)) for each in own if each not in around_body)
