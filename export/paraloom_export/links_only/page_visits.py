"""Looking for a release's sentences in one page, fetched or archived, and the journal of such visits."""

import threading
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError
from w3lib.encoding import html_to_unicode

from paraloom_core import limits
from paraloom_core.text.normalizing import clean_line, clean_sentence, normalized
from paraloom_crawler.extract.page_reading import ReadingOptions, read_page
from paraloom_crawler.extract.parsing import NestedTooDeeply, parse_html, text_blocks
from paraloom_crawler.ingest.saved_pages import SavedPage
from paraloom_export.links_only.fingerprints import Fingerprint, find_sentences, fingerprint_of

CHANGED, GONE, REFUSED, UNREACHABLE = "changed", "gone", "refused", "unreachable"

_GONE_STATUSES = (404, 410)
_REFUSING_STATUSES = (401, 402, 403, 451)

JOURNAL = ".rebuild.jsonl"

Pauses = dict[str, float]
"""Until when, in Unix time, each site has asked to be left alone."""


@dataclass(frozen=True)
class Visit:
    """What came of one address."""

    url: str  # as the release has it
    outcome: str  # for the sentences that were not found
    detail: str = ""
    found: list[str] = field(default_factory=list)
    moved: bool = False


def visit_of_status(url: str, status: int, detail: str) -> Visit:
    """The visit to an address that answered with an error."""
    if status in _GONE_STATUSES:
        return Visit(url, GONE, detail)
    return Visit(url, REFUSED if status in _REFUSING_STATUSES else UNREACHABLE, detail)


def visit_of_page(
    url: str, page: SavedPage, moved: bool, wanted: Collection[Fingerprint], options: ReadingOptions
) -> Visit:
    """Search a page for the wanted sentences.

    All that it shows is searched, so a new layout does no harm. The article as we would cut it comes second.
    """
    found: dict[Fingerprint, str] = {}

    def search(text: str) -> None:
        for form in dict.fromkeys((text, normalized("NFC", clean_line(text)))):  # the second as an import has it
            if missing := set(wanted) - found.keys():
                found.update(find_sentences(form[: limits.ARTICLE_CHARACTERS], missing))

    kind = "article"
    try:
        search(" ".join(_shown_text(page)))
        if len(found) < len(wanted):
            read = read_page(page.data, page.content_type, page.url, options)
            kind = read.kind
            if read.article:
                search(f"{read.article.title or ''} {read.article.text}")
    except (NestedTooDeeply, ValueError, RecursionError):
        return Visit(url, UNREACHABLE, "unreadable page", list(found.values()), moved)
    if found or kind == "article":
        return Visit(url, CHANGED, f"moved to {page.url}" if moved else "", list(found.values()), moved)
    if kind == "consent page":
        return Visit(url, REFUSED, kind)
    return Visit(url, GONE, f"leads to {page.url}") if moved else Visit(url, CHANGED, f"now: {kind}")


def _shown_text(page: SavedPage) -> Iterator[str]:
    """Yield a page's visible text, and the titles and summaries in its head, which feeds repeat."""
    _, source = html_to_unicode(page.content_type, page.data, url=page.url)
    tree = parse_html(source.encode(errors="replace"))
    if tree is not None:
        yield from (block.text for block in text_blocks(tree))
        yield from map(clean_sentence, tree.xpath("//title/text() | //meta/@content"))


Entry = Visit | Pauses | Literal["finished"]

_ENTRY: TypeAdapter[Entry] = TypeAdapter(Entry)


class Journal:
    """What a rebuild has done so far. A line is added for each page, so it can be stopped at any moment."""

    def __init__(self, folder: Path) -> None:
        self.sentences: dict[Fingerprint, str] = {}
        self.visits: dict[str, Visit] = {}  # the latest, by address
        self.moved: set[str] = set()  # addresses whose sentences were found behind a redirect
        self.pauses: Pauses = {}
        self.tried: set[str] = set()  # since a run last came to its end
        self._file = folder / JOURNAL
        self._turn = threading.Lock()
        self._file.touch()
        with self._file.open("rb") as lines:
            for line in lines:
                with suppress(ValidationError):  # a line that a kill cut off
                    self._apply(_ENTRY.validate_json(line))

    def add(self, entry: Entry) -> None:
        with self._turn, self._file.open("ab") as stream:
            stream.write(b"\n" + _ENTRY.dump_json(entry))
            self._apply(entry)

    def _apply(self, entry: Entry) -> None:
        if isinstance(entry, Visit):
            self.sentences.update((fingerprint_of(text), text) for text in entry.found)
            self.visits[entry.url] = entry
            self.tried.add(entry.url)
            if entry.moved and entry.found:
                self.moved.add(entry.url)
        elif isinstance(entry, dict):
            self.pauses |= entry
        else:
            self.tried.clear()
