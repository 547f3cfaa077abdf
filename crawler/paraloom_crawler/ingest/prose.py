"""The paragraphs of a plain text or a book. Only what is certainly not the text is left out."""

from itertools import groupby

import regex

from paraloom_core.text.languages import Language
from paraloom_core.text.normalizing import clean_line, clean_text, is_lower
from paraloom_core.text.sentences import ends_sentence
from paraloom_crawler.ingest.dialogue import is_mostly_address, is_sound
from paraloom_crawler.ingest.paragraphs import COMMAS, is_punctuated, paragraphs
from paraloom_crawler.ingest.references import Row, referenced_rows, untabbed
from paraloom_crawler.ingest.removals import Removals, without_markup

_GUTENBERG_START = regex.compile(
    r"^\*{3} ?START OF TH\w+ PROJECT GUTENBERG[^*]*\*{3}(?:\s*(?:Produced|E-?text prepared) by (?:.+\n)+)?", regex.M
)
_GUTENBERG_END = regex.compile(r"^(?:\*{3} ?)?END OF (?:TH\w+ )?PROJECT GUTENBERG", regex.M | regex.I)
_EDITORS_NOTE = regex.compile(
    r"\[(?:Illustration|Footnote|Sidenote|Transcriber|Pg |Page \d)(?:[^][]|\[[^][]{0,20}\]){0,5000}\]"
)
_ITALICS = regex.compile(r"(?<!\w)_(?=[^\s_])((?:[^_\n]|\n(?!\n)){1,2000})(?<=\S)_(?!\w)")
_PAGE_NUMBER = regex.compile(r"(?<=[\p{L}\p{M},;-])\n\n[-–— \[]*\d{1,4}[-–— \]]*\n\n?(?=\p{Ll})")
_VERSE_NUMBER = regex.compile(r"^\[?\d{1,3}(?:[:.]\d{1,3})*[].)]? ", regex.M)
_IN_BRACKETS = regex.compile(r"[-–— ]*(\[[^][]{0,200}\]|【[^【】]{0,200}】|[(（][^()（）\s]{0,20}[)）])")


def from_prose(text: str, language: Language, removals: Removals) -> list[Row]:
    """The verses or paragraphs of a text. Its lines may be wrapped, and an empty one is a break."""
    text = without_markup(_book_itself(clean_text(untabbed(text)), removals), removals)
    text = removals.cut("notes in brackets", _EDITORS_NOTE, text)
    for italics in _ITALICS.finditer(text):
        removals.note("underscores around italics", italics[0])
    text = removals.cut("page numbers", _PAGE_NUMBER, _ITALICS.sub(r"\1", text), "\n")
    found = referenced_rows(text, removals) or [Row(None, text)]
    rows = []
    for are_verses, group in groupby(found, lambda row: bool(row.reference)):
        own = list(group)
        rows += own if are_verses else _paragraphs("\n".join(row.text for row in own), language, removals)
    return rows


def _paragraphs(text: str, language: Language, removals: Removals) -> list[Row]:
    filled = list(filter(None, text.split("\n")))
    # Before a small letter, a number may be the sentence's own: 12 men came.
    numbered = sum(not is_lower(text[number.end() : number.end() + 1]) for number in _VERSE_NUMBER.finditer(text))
    if 2 * numbered > len(filled):
        text = removals.cut("verse numbers", _VERSE_NUMBER, text, "\n")
    kept = list(map(clean_line, text.split("\n")))
    for index, (before, line, after) in enumerate(zip(["", *kept], kept, [*kept[1:], ""], strict=False)):
        if (reason := _why_no_text(line)) and _stands_alone(before, after):
            removals.note(reason, line)
            kept[index] = ""
    return [Row(None, each) for each in paragraphs(kept, language, is_punctuated(filled, language), removals)]


def _book_itself(text: str, removals: Removals) -> str:
    """Cut off what Project Gutenberg puts before and after a book."""
    if "GUTENBERG" not in text:
        return text
    start = found.end() if (found := _GUTENBERG_START.search(text)) else 0
    end = found.start() if (found := _GUTENBERG_END.search(text, start)) else len(text)
    for part in (text[:start], text[end:]):
        removals.note("Gutenberg's notices", part)
    return text[start:end]


def _why_no_text(line: str) -> str | None:
    if (brackets := _IN_BRACKETS.fullmatch(line)) and is_sound(brackets[1]):
        return "notes in brackets"
    return "web addresses" if line.startswith("©") or is_mostly_address(line) else None


def _stands_alone(before: str, after: str) -> bool:
    """Whether a line between these two is no part of their sentences."""
    is_awaited = before.endswith((*COMMAS, ":")) or (is_lower(before[-1:]) and not ends_sentence(before))
    return not is_awaited and not is_lower(after[:1])
