"""A paywall's offer, which stands where the article breaks off.

Sites give the paid text the same names as the offer. So a name is not enough: an offer is also short, and asks the
reader to subscribe.
"""

import re
from collections import defaultdict

from lxml.html import HtmlElement

from paraloom_crawler.extract.clutter import SURELY_ARTICLE, names_of
from paraloom_crawler.extract.parsing import text_blocks

_WALLS = frozenset(
    "paywall regwall wall piano barrier gate locked restricted meter premium offer upsell abo "
    "subscribe subscriber subscribers subscription members membership login register".split()
)
_SUBSCRIBING = re.compile(  # model-written
    r"\b(?:subscri|suscr[ií]|abon[neaou]|abbona|assina[nt]|prenumer|tilaaj|předplat|előfizet|pretplat|berlangganan|"
    r"(?:sign|log) in\b|đăng nhập|подпис[кч]|передплат|συνδρομ)|מנוי|اشتراك|اشتراک|सब्सक्र|订阅|訂閱|会員|구독",
    re.IGNORECASE,
)
_SHORT_OFFER, _LONGEST_OFFER = 400, 1000  # characters
_MOST_PARAGRAPHS = 4


def remove_offers(tree: HtmlElement) -> None:
    """Take the offers that are named as such out of the tree."""
    walls = defaultdict(list)  # by class, since each paid paragraph may be named on its own
    for element in tree.iterdescendants("div", "section", "p", "form"):
        if not _WALLS.isdisjoint(names_of(element)):
            walls[element.tag, element.get("class") or element.get("id")].append(element)
    for alike in walls.values():
        if _is_offer(alike):
            for element in alike:
                element.drop_tree()


def _is_offer(parts: list[HtmlElement]) -> bool:
    """Whether these speak of subscribing and have a button or link for it. In a short text, either will do."""
    blocks = [block for part in parts for block in text_blocks(part)]
    size = sum(map(len, {block.text for block in blocks}))
    if size > _LONGEST_OFFER or any(map(SURELY_ARTICLE, parts)):
        return False
    asks = any(_SUBSCRIBING.search(block.text) for block in blocks)
    has_control = any(block.is_pointer for block in blocks) or any(part.xpath(".//button | .//input") for part in parts)
    return (asks or has_control) if size <= _SHORT_OFFER else (asks and has_control)


def without_offer(paragraphs: list[str]) -> list[str]:
    """Cut off an offer that no markup names: the last few paragraphs, if the text trails off just before them.

    An article that has spoken of subscribers before that is about them, and stays whole.
    """
    for end in range(max(len(paragraphs) - _MOST_PARAGRAPHS, 1), len(paragraphs)):
        trails_off = paragraphs[end - 1].endswith(("…", "...", "…]"))
        is_short = sum(map(len, paragraphs[end:])) <= _LONGEST_OFFER
        if trails_off and is_short and _SUBSCRIBING.search(" ".join(paragraphs[end : end + 2])):
            return paragraphs if any(map(_SUBSCRIBING.search, paragraphs[:end])) else paragraphs[:end]
    return paragraphs
