"""Rows and their references: the verses, or other numbered lines, by which versions say what belongs together.

A reference is written in one way, whatever the file has: "Genesis 1:2", "1:2" or "2", with ASCII digits.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from paraloom_core.text.normalizing import clean_line, clean_sentence, is_lower, normalized
from paraloom_core.text.sentences import ends_sentence
from paraloom_crawler.ingest.paragraphs import LETTER
from paraloom_crawler.ingest.removals import Removals

_LINES_A_REFERENCE = 5  # at most, in a text of verses with wrapped lines
_CELLS_A_REFERENCE = 2
_LONGEST_HEADING = 60  # characters

_BOOK = r"(?:\d\.? ?)?\p{L}[\p{L}\p{M}'’-]{0,25}(?: [\p{L}\p{M}'’-]{1,25}){0,3}"
_VERSE = r"\d{1,4}(?:[-–]\d{1,4}|[a-c](?!\p{L}))?"
_OPENING = regex.compile(
    rf"[\[({{（]?(?:(?:(?P<book>{_BOOK})\.?[ _|]?)?(?P<chapter>\d{{1,3}})[:：.,|])?(?P<verse>{_VERSE})"
    r"(?:[\])}）|.:、．]{1,2}(?!\d) ?|\|| [-–—|] | |$|(?=[\p{Lu}\p{Lo}“\"]))"
)
_TABBED = regex.compile(r"^(?:([^\t\n]{1,40})\t)?(\d{1,3})\t(\d{1,4})\t", regex.MULTILINE)
_RAISED_NUMBER = regex.compile(r"^[⁰¹²³⁴-⁹]{1,3}")
_INNER_NUMBER = regex.compile(r"(?<=[^\w\s] )[\[(]?(?:\d{1,3}:)?(\d{1,3})[\])]? ")
_LAST_NUMBER = regex.compile(r"(?r)\d+")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}，、。；：！？]")

# USFM is the markup in which Bible translators work.
_USFM_VERSE = regex.compile(r"\\v \d")
_USFM_ASIDE = regex.compile(
    r"\\(f|fe|ef|x|ex|fig|rq|va|vp|ca)\s.{0,5000}?\\\1\*"  # notes, cross-references and other numberings
    r"|\\(?:ide|usfm|sts|rem|h|toca?|mte?|ms|mr|s|sr|sp|sd|r|d|qa|cl|cp|cd|imt|is|ip|io)\d? (?:(?!\\[cv] )[^\n])*",
    regex.DOTALL,
)
_USFM_PLACE = regex.compile(r"\\(id|c|v)\s+(\S+)")
_USFM_MARKER = regex.compile(r"(?:\|[^\\]{0,500})?\\\+?[\w-]*\*|\\\+?[\w-]+ ?")


class Row(NamedTuple):
    """One paragraph of a version. A heading has no reference, and nor has any paragraph of plain prose."""

    reference: str | None
    text: str
    set_name: str = ""  # if a table gives one


def text_of(rows: Iterable[Row]) -> str:
    """A version's text as it is stored, with an empty line between its rows."""
    return "\n\n".join(row.text for row in rows)


def reference_of(book: str, chapter: str, verse: str) -> str:
    """Write a reference from its parts, any of which may be empty."""
    written = clean_line(f"{book} {':'.join(filter(None, (chapter, verse)))}").replace("–", "-")
    return re.sub(r"\d{1,12}", lambda number: str(int(number[0])), normalized("NFKC", written))


def distinct_rows(rows: Iterable[Row]) -> list[Row]:
    """Join the lines of one verse, drop rows without text, and tell repeated references apart.

    Where the numbering starts again, the references get the number of that round: "7 (2)".
    """
    found: list[Row] = []
    seen: set[str] = set()
    last, rounds = None, 1
    for reference, text, _ in rows:
        if reference and reference == last:
            found[-1] = found[-1]._replace(text=_joined(found[-1].text, text))
            continue
        last = reference
        if reference in seen:
            seen, rounds = set(), rounds + 1
        if reference:
            seen.add(reference)
        found.append(Row(f"{reference} ({rounds})" if reference and rounds > 1 else reference, text))
    return [row for row in found if LETTER.search(row.text)]


def untabbed(text: str) -> str:
    """Write the references that stand in tabbed columns as others are, since cleaning leaves no tabs."""
    return str(_TABBED.sub(r"\1 \2:\3 ", text)) if "\t" in text else text


def referenced_rows(text: str, removals: Removals) -> list[Row]:
    """The rows of a text in USFM, or whose lines begin with references. Empty for any other text."""
    if _USFM_VERSE.search(text):
        return distinct_rows(_usfm_rows(removals.cut("USFM notes and headings", _USFM_ASIDE, text)))
    lines = [_plain_opening(line) for line in text.splitlines()]
    openings = _openings(lines, _LINES_A_REFERENCE)
    if not openings:
        return []
    rows = distinct_rows(_with_inner_verses(list(_rows_of_lines(lines, openings))))
    if 2 * sum(len(row.text) for row in rows if row.reference) < sum(len(row.text) for row in rows):
        return []
    for line, opening in zip(lines, openings, strict=True):
        if opening:
            removals.note("verse numbers", opening[0])
        elif line.startswith("#"):
            removals.note("comments", line)
    return rows


def without_references(cells: Sequence[Row], removals: Removals) -> list[Row]:
    """Take the references out of a column's text, if its cells begin with them. A row that has none gets that one."""
    rows = list(cells)
    for index, opening in enumerate(_openings([_plain_opening(row.text) for row in rows], _CELLS_A_REFERENCE)):
        if opening:
            removals.note("verse numbers", opening[0])
            own = reference_of(opening["book"] or "", opening["chapter"] or "", opening["verse"])
            rows[index] = Row(rows[index].reference or own, opening.string[opening.end() :])
    return rows


def _plain_opening(line: str) -> str:
    """A clean line, with a reference in raised digits written as others are."""
    return clean_sentence(_RAISED_NUMBER.sub(lambda number: normalized("NFKC", number[0]) + " ", line.strip()))


def _openings(lines: Sequence[str], one_in: int) -> list[regex.Match[str] | None]:
    """The reference that each line begins with, in the text's usual form. Empty if too few lines have one.

    Bare numbers must count the lines off, as times and years do not.
    """
    matches = [_OPENING.match(line) for line in lines]
    found = list(filter(None, matches))
    has_books, has_chapters = (2 * sum(bool(each[part]) for each in found) > len(found) for part in ("book", "chapter"))
    openings = [
        each if each and bool(each["book"]) == has_books and (each["chapter"] or not has_chapters) else None
        for each in matches
    ]
    usual, filled = list(filter(None, openings)), sum(map(bool, lines))
    if len(usual) < 2 or one_in * len(usual) < filled:
        return []
    steps = sum(_follows(first, second) for first, second in pairwise(usual))
    is_spelled_out = has_chapters and all(each[0].endswith("|") for each in usual)
    is_selection = has_books and len(usual) == filled
    return openings if is_spelled_out or is_selection or 2 * steps >= len(usual) else []


def _follows(first: regex.Match[str], second: regex.Match[str]) -> bool:
    """Whether a line's number starts again, or counts on from the line before and any further verses in that."""
    last, number = _last_number(first["verse"]), _last_number(second["verse"])
    if number in (1, last + 1, last + 2):
        return True
    inner = {int(each) for each in _INNER_NUMBER.findall(first.string)}
    return number > last and inner.issuperset(range(last + 1, number))


def _last_number(reference: str) -> int:
    number = _LAST_NUMBER.search(reference)
    return int(number[0]) if number else 0


def _rows_of_lines(lines: Sequence[str], openings: Sequence[regex.Match[str] | None]) -> Iterator[Row]:
    """A row for each line. A line that carries a verse on gets its reference, and comments after # are passed over."""
    reference, chapter, before = None, "", ""
    for line, opening, following in zip(lines, openings, [*lines[1:], ""], strict=True):
        if line.startswith("#"):
            reference = None
            continue
        if opening:
            chapter = opening["chapter"] or chapter  # some name it only at its first verse
            reference = reference_of(opening["book"] or "", chapter, opening["verse"])
            line = line[opening.end() :]
        elif not line or (following and _is_heading(line, before)):
            reference = None
        before = line
        yield Row(reference, line)


def _is_heading(line: str, before: str) -> bool:
    """Whether a line under a verse is no part of it: short, with no punctuation, and after a full stop."""
    is_bare = line[-1].isalnum() or bool(regex.match(r"\p{M}", line[-1]))
    is_short = len(line) <= _LONGEST_HEADING
    return is_bare and is_short and not is_lower(line[0]) and (ends_sentence(before) or line[-1].isdigit())


def _with_inner_verses(rows: Sequence[Row]) -> Iterator[Row]:
    """Cut a row where the next verse's number stands inside it, unless a line begins with that number."""
    following = [row.reference for row in rows]
    for index in reversed(range(len(rows) - 1)):
        after = rows[index + 1].reference
        following[index] = after if after and after != rows[index].reference else following[index + 1]
    line_reference = reference = None
    for (own, text, _), next_reference in zip(rows, following, strict=True):
        if own != line_reference:
            line_reference = reference = own
        start = 0
        for inner in _INNER_NUMBER.finditer(text):
            number = int(inner[1])
            successor = _LAST_NUMBER.sub(str(number), reference or "", count=1)
            if reference and number == _last_number(reference) + 1 and successor != next_reference:
                yield Row(reference, text[start : inner.start()].strip())
                reference, start = successor, inner.end()
        yield Row(reference, text[start:])


def _usfm_rows(text: str) -> Iterator[Row]:
    """The verses, without markers and the attributes of words."""
    _, *pieces = _USFM_PLACE.split(text)
    place = {"id": "", "c": "", "v": ""}
    for marker, value, words in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        place[marker] = value
        if marker == "v":
            plain = _USFM_MARKER.sub("", words).replace("~", " ").replace("//", " ")
            yield Row(reference_of(*place.values()), clean_line(plain))


def _joined(first: str, second: str) -> str:
    return first + second if _UNSPACED.match(first[-1:]) else f"{first} {second}".strip()
