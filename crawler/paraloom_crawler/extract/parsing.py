"""From a page's bytes to its tree, however deeply that is nested, and on to the blocks of text that a reader sees."""

import codecs
import html
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring
from w3lib.encoding import html_to_unicode

from paraloom_core import limits
from paraloom_core.text.normalizing import clean_sentence
from paraloom_core.text.sentences import ends_sentence

UNREADABLE_CODING = "unreadable content coding"  # why a body is still binary after unpacking

_BINARY_BYTE = re.compile(rb"[\x01-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_SAMPLE_BYTES = 2000
_BINARY_SHARE = 0.02  # packed data has five times as many, and a page a stray one at most
_PARSER_DEPTH = 255  # there libxml2 stops building the tree, and drops the rest of the page
_PLAIN_DEPTH, _FLATTENED_DEPTH = 150, 200
_RAW_TEXT = frozenset("script style iframe noembed noframes xmp".split())

INLINE = frozenset(
    "a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd mark nobr q rb ruby s samp "
    "small span strike strong sub sup time tt u var wbr".split()
)
UNSEEN = frozenset(
    "head script style noscript template svg math iframe object embed canvas audio video select textarea "
    "button rt rp".split()
)
HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_PROSE_SIZE, _SENTENCE_SIZE = 100, 20  # from which a block is prose: any block, or one that ends as a sentence
_STRAY_CHARACTERS = 4
_SHORTEST_HEADLINE = 20
_LABEL = re.compile(r"[^.!?]{2,30}[:|：>»→]\s*")


class NestedTooDeeply(Exception):
    """The page has more elements inside one another than the limit allows."""


def decoded(data: bytes, content_type: str | None, url: str | None) -> str:
    """A page's text, in the encoding that a browser would take it for."""
    return html_to_unicode(content_type, data, url=url)[1]


def is_binary(data: bytes) -> bool:
    """Whether the data is no text, as when it is still packed."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return False
    sample = data[:_SAMPLE_BYTES]
    return len(_BINARY_BYTE.findall(sample)) > _BINARY_SHARE * len(sample)


def parse_html(source: bytes) -> HtmlElement | None:
    """Parse a page from UTF-8. None if it has no markup or text."""
    try:
        tree = _tree(source)
        if _depth_at_end(tree) >= _PARSER_DEPTH:
            tree = _tree(etree.fromstring(source, etree.HTMLParser(encoding="utf-8", target=_Flattener())))
    except etree.LxmlError:
        return None
    return tree


def _tree(source: bytes) -> HtmlElement:
    return document_fromstring(source, HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True))


def _depth_at_end(tree: HtmlElement) -> int:
    return int(tree.xpath("count((//*)[last()]/ancestor-or-self::*)"))


class _Flattener:
    """Writes the page again with all its text. Deep down, it leaves out a tag that stands inside one of its kind."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._is_kept: list[bool] = []  # for each open element
        self._kept: list[str] = []  # the tags of those that are

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._is_kept) >= limits.PAGE_DEPTH:
            raise NestedTooDeeply
        has_room = len(self._kept) < _FLATTENED_DEPTH or tag in UNSEEN
        keep = has_room and tag not in self._kept[_PLAIN_DEPTH:]
        self._is_kept.append(keep)
        if keep:
            self._kept.append(tag)
            written = "".join(f' {name}="{html.escape(value)}"' for name, value in attributes.items())
            self._parts.append(f"<{tag}{written}>")
        elif tag not in INLINE:
            self._parts.append("<br>")

    def end(self, tag: str) -> None:
        if self._is_kept.pop():
            self._parts.append(f"</{self._kept.pop()}>")
        elif tag not in INLINE:
            self._parts.append("<br>")

    def data(self, text: str) -> None:
        is_raw = self._kept and self._kept[-1] in _RAW_TEXT
        self._parts.append(text if is_raw else html.escape(text))

    def close(self) -> bytes:
        return "".join(self._parts).encode()


@dataclass(slots=True)
class Block:
    """A run of text that stands on lines of its own, such as a paragraph or a heading."""

    element: HtmlElement  # the nearest one around the text that is not inline
    text: str
    linked: int  # characters inside links to other pages
    starts_linked: bool
    prose: int = field(init=False)  # its length if it reads as sentences, else 0

    def __post_init__(self) -> None:
        # Bytes, since a line of Chinese says as much as a much longer one in Latin letters.
        size = min(len(self.text.encode()), 2 * len(self.text))
        reads = size >= _PROSE_SIZE or (size >= _SENTENCE_SIZE and ends_sentence(self.text))
        self.prose = size if reads and not self.is_pointer else 0

    @property
    def is_pointer(self) -> bool:
        """Whether it is a link and no more, or "Read also:" and a link."""
        if 2 * self.linked < len(self.text) or self.text.startswith(("http", "www.")):
            return False
        label = _LABEL.match(self.text)
        unlinked = len(self.text) - self.linked - (label.end() if label else 0)
        return unlinked < _STRAY_CHARACTERS or (not ends_sentence(self.text) and 4 * unlinked < len(self.text))

    @property
    def is_headline_link(self) -> bool:
        is_heading = self.element.tag in ("h2", "h3", "h4", "h5", "dt")
        if not self.starts_linked:
            return False
        return self.is_pointer if is_heading else self.linked >= _SHORTEST_HEADLINE and self.element.tag != "p"


def text_blocks(root: HtmlElement) -> list[Block]:
    """The visible text under an element, as blocks in reading order."""
    blocks: list[Block] = []
    parts: list[str] = []
    owners = [root]  # the elements that are open, but for inline ones
    linked = open_links = 0
    starts_linked = False
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag, starts = element.tag, event == "start"
        if tag in UNSEEN:
            if starts:
                walk.skip_subtree()
                continue
        elif tag not in INLINE or element is root:
            if parts:
                if text := clean_sentence("".join(parts)):
                    blocks.append(Block(owners[-1], text, min(linked, len(text)), starts_linked))
                parts, linked = [], 0
            if starts:
                owners.append(element)
            else:
                owners.pop()
        elif tag == "a" and not element.get("href", "#").startswith("#"):
            open_links += 1 if starts else -1
        if (part := element.text if starts else element.tail) and (parts or not part.isspace()):
            if not parts:
                starts_linked = open_links > 0
            parts.append(part)
            if open_links:
                linked += len(" ".join(part.split()))
    return blocks
