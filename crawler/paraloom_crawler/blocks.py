"""A page as the blocks of text that a reader sees."""

from dataclasses import dataclass

from lxml import etree
from lxml.html import HtmlElement

from paraloom_core.text import clean_line

_INLINE = frozenset(
    "a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd mark nobr q rb ruby s samp "
    "small span strike strong sub sup time tt u var wbr".split()
)
_UNSEEN = frozenset(
    "head script style noscript template svg math iframe object embed canvas audio video select textarea "
    "button rt rp".split()
)


@dataclass(slots=True)
class Block:
    element: HtmlElement  # the nearest one around the text that is not inline
    text: str
    linked: int  # characters inside links


def text_blocks(root: HtmlElement) -> list[Block]:
    blocks: list[Block] = []
    parts: list[str] = []
    owners, linked, open_links = [root], 0, 0
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag, starts = element.tag, event == "start"
        if tag in _UNSEEN:
            if starts:
                walk.skip_subtree()
                continue
        elif tag not in _INLINE or element is root:
            if parts:
                if text := clean_line("".join(parts)):
                    blocks.append(Block(owners[-1], text, min(linked, len(text))))
                parts, linked = [], 0
            if starts:
                owners.append(element)
            else:
                owners.pop()
        elif tag == "a" and element.get("href"):
            open_links += 1 if starts else -1
        if part := element.text if starts else element.tail:
            parts.append(part)
            linked += len(part.strip()) if open_links else 0
    return blocks
