"""The text of a Word document. It is read as a stream, since its markup can be a hundred times as long."""

import io
import re
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.parsers import expat

from paraloom_core import limits
from paraloom_core.errors import file_error
from paraloom_core.files import check_unpacked, read_bytes
from paraloom_core.tables.delimited import Record
from paraloom_crawler.ingest.removals import Removals

_DAMAGE = (zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, LookupError, RuntimeError, ValueError)
_RELATIONSHIPS = "_rels/.rels"  # the part that says which other part is the document
_STYLES = "word/styles.xml"
_MARGINS = re.compile(r"word/(footnotes|endnotes|comments|header\d*|footer\d*)\.xml")
_ASIDE = {
    "txbxContent": "text boxes",
    "moveFrom": "tracked deletions",
    "del": "tracked deletions",
    "rt": "readings above a word",
}
_HIDDEN = "hidden text"
_CONTENTS_STYLE = re.compile(r"toc \d", re.IGNORECASE)
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OFF = ("0", "false", "off", "none")
_TEXT_ABOVE_TABLE = 5000  # characters, at most, in a document that is a table
_LEAST_LETTERS = 0.4  # in a table's second column of text, as a share of those in its wordiest


class _Paragraph(NamedTuple):
    text: str
    row: int  # counted through all the tables
    column: int  # 0 outside a table


def word_paragraphs(path: Path, removals: Removals) -> Iterator[str]:
    """Read a Word document's body with its tables, as if tracked changes were accepted."""
    return (paragraph.text for paragraph in _paragraphs(path, removals))


def word_table(path: Path, removals: Removals) -> list[Record]:
    """The rows of a document that is mostly a table with two or more columns of text. Any other has none."""
    rows: defaultdict[int, defaultdict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    letters: Counter[int] = Counter()
    outside = []
    for text, row, column in _paragraphs(path, removals):
        letters[column] += sum(map(str.isalpha, text))
        if column:
            rows[row][column].append(text)
        else:
            outside.append(text)
        if not rows and letters[0] > _TEXT_ABOVE_TABLE:
            return []
        if max(letters[column], len(text)) > limits.VERSION_CHARACTERS or len(rows) > limits.VERSION_LINES:
            return []  # as a version, it is refused
    prose = letters.pop(0, 0)
    wordiest, second, *_ = sorted([*letters.values(), 0, 0], reverse=True)
    if len(rows) < 2 or second <= max(prose, _LEAST_LETTERS * wordiest):
        return []
    for text in outside:
        removals.note("text outside the table", text)
    columns = range(1, max(letters) + 1)
    records = [(row, [" ".join(cells[column]).strip() for column in columns]) for row, cells in rows.items()]
    return [(row, cells) for row, cells in records if any(cells)]


def _paragraphs(path: Path, removals: Removals) -> Iterator[_Paragraph]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(read_bytes(path)))
        reader = _Reader(removals)
        if _STYLES in archive.namelist():
            list(reader.read(_chunks(path, archive, _STYLES)))
        yield from reader.read(_chunks(path, archive, _main_part(path, archive)))
        for name in filter(_MARGINS.fullmatch, archive.namelist()):
            for paragraph in _Reader(Removals()).read(_chunks(path, archive, name)):
                removals.note("notes, comments, headers and footers", paragraph.text)
    except _DAMAGE:
        problem = "this is not a whole .docx document, or it has a password. Save it again, without one."
        raise file_error(path, None, problem) from None


def _chunks(path: Path, archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    member = archive.getinfo(name)
    check_unpacked(path, member.file_size, member.compress_size, limits.DOCX_BYTES)
    with archive.open(member) as part:
        while chunk := part.read(limits.MIB):
            yield chunk


def _main_part(path: Path, archive: zipfile.ZipFile) -> str:
    targets = []

    def note(_tag: str, attributes: dict[str, str]) -> None:
        if attributes.get("Type", "").endswith("/officeDocument"):
            targets.append(attributes["Target"].lstrip("/"))

    parser = expat.ParserCreate()
    parser.StartElementHandler = note
    parser.Parse(next(_chunks(path, archive, _RELATIONSHIPS), b""), True)
    return targets[0]


class _Reader:
    """Follows the elements of a document's styles and then of its body, and collects the text of its paragraphs."""

    def __init__(self, removals: Removals) -> None:
        self._removals = removals
        self._finished: list[_Paragraph] = []
        self._text = io.StringIO()
        self._unseen = io.StringIO()  # text of this run that is left out
        self._open = [""]  # the names of the elements that lead here; empty for those that are not Word's own
        self._asides: list[str] = []  # for each of them whose text is left out, the reason
        self._styles: dict[str, str] = {}  # likewise for each style that has one
        self._style = ""  # the one that is being defined
        self._paragraph_reason = self._run_reason = ""
        self._runs_on = False  # whether this paragraph joins the next
        self._row = self._column = 0

    def read(self, chunks: Iterator[bytes]) -> Iterator[_Paragraph]:
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartElementHandler = self._enter
        parser.EndElementHandler = self._leave
        parser.CharacterDataHandler = self._add
        for chunk in chunks:
            parser.Parse(chunk)
            yield from self._finished
            self._finished.clear()
        parser.Parse(b"", True)

    def _enter(self, tag: str, attributes: dict[str, str]) -> None:
        namespace, _, name = tag.rpartition(" ")
        name = name if "wordprocessingml" in namespace else ""
        if attributes or name == "vanish":
            self._note_property(name, {key.rpartition(" ")[2]: value for key, value in attributes.items()})
        if name in _ASIDE:
            self._runs_on |= self._open[-2:] == ["pPr", "rPr"] and not self._asides  # the paragraph's end is deleted
            self._asides.append(_ASIDE[name])
        elif name in _CHARACTERS and self._open[-1] == "r":
            is_page_break = attributes.get(f"{namespace} type") in ("page", "column")
            self._write("\f" if is_page_break else _CHARACTERS[name])
        elif name in ("tr", "tc") and self._open.count("tbl") == 1 and not self._asides:
            self._row += name == "tr"
            self._column = 0 if name == "tr" else self._column + 1
        self._open.append(name)
        if len(self._open) > limits.PAGE_DEPTH:
            raise ValueError("nested too deeply")

    def _note_property(self, name: str, values: dict[str, str]) -> None:
        """Note what hides text, or joins a paragraph to the next."""
        value = values.get("val", "")
        owner = self._open[-2:]
        if name == "style":
            self._style = values.get("styleId", "")
        elif name == "name" and _CONTENTS_STYLE.fullmatch(value):
            self._styles[self._style] = "tables of contents"
        elif name == "vanish" and owner == ["style", "rPr"] and value not in _OFF:
            self._styles[self._style] = _HIDDEN
        elif self._asides:
            return
        elif name == "vanish" and owner == ["r", "rPr"]:
            self._run_reason = "" if value in _OFF else _HIDDEN
        elif name == "rStyle" and owner == ["r", "rPr"]:
            self._run_reason = self._styles.get(value, "")
        elif name == "pStyle" and owner == ["p", "pPr"]:
            self._paragraph_reason = self._styles.get(value, "")
        elif name == "framePr" and owner == ["p", "pPr"]:
            self._runs_on |= values.get("dropCap", "none") not in _OFF

    def _leave(self, _tag: str) -> None:
        name = self._open.pop()
        if name in _ASIDE:
            self._count_unseen()
            self._asides.pop()
        elif self._asides:
            return
        elif name == "r" and self._run_reason:
            self._count_unseen()
            self._run_reason = ""
        elif name == "p":
            self._count_unseen()
            if not self._runs_on:
                text = re.sub(r"(?<=\S)\f+(?=\S)", "\n", self._text.getvalue()).replace("\f", "")
                self._finished.append(_Paragraph(text, self._row, self._column if "tc" in self._open else 0))
                self._text = io.StringIO()
            self._runs_on = False
            self._paragraph_reason = ""

    def _add(self, text: str) -> None:
        if self._open[-1] in ("t", "delText"):
            self._write(text)

    def _write(self, text: str) -> None:
        (self._unseen if self._reason() else self._text).write(text)

    def _reason(self) -> str:
        """Why the text at this place is left out. Empty if it is kept."""
        return self._asides[-1] if self._asides else self._run_reason or self._paragraph_reason

    def _count_unseen(self) -> None:
        self._removals.note(self._reason(), self._unseen.getvalue())
        self._unseen = io.StringIO()
