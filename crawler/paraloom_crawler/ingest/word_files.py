"""The text of a Word document. It is read as a stream, since its markup can be a hundred times as long."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from xml.parsers import expat

from paraloom_core import limits
from paraloom_core.errors import file_error
from paraloom_core.files import check_size, read_bytes
from paraloom_core.packing import check_packing

_DAMAGE = (zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, LookupError, RuntimeError, ValueError)
_RELATIONSHIPS = "_rels/.rels"  # the part that says which other part is the document
_ASIDE = {"txbxContent", "moveFrom", "del", "rt"}  # text boxes, tracked deletions, and readings above a word
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def word_paragraphs(path: Path) -> Iterator[str]:
    """Read a Word document's body with its tables, as if tracked changes were accepted.

    Notes, headers and text boxes stay out.
    """
    try:
        archive = zipfile.ZipFile(io.BytesIO(read_bytes(path)))
        body = _Body()
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartElementHandler = body.enter
        parser.EndElementHandler = body.leave
        parser.CharacterDataHandler = body.add
        for chunk in _chunks(path, archive, _main_part(path, archive)):
            parser.Parse(chunk)
            yield from body.finished
            body.finished.clear()
        parser.Parse(b"", True)
    except _DAMAGE:
        raise file_error(path, None, "this is not a whole .docx document. Save it again.") from None


def _chunks(path: Path, archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    member = archive.getinfo(name)
    check_size(path, member.file_size, limits.DOCX_BYTES)
    check_packing(path, member.file_size, member.compress_size)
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


class _Body:
    """Follows a document's elements, and collects the text of its paragraphs."""

    def __init__(self) -> None:
        self.finished: list[str] = []
        self._paragraph = io.StringIO()
        self._open = [""]  # the names of the elements that lead here; empty for those that are not Word's own
        self._asides = 0  # among them

    def enter(self, tag: str, attributes: dict[str, str]) -> None:
        namespace, _, name = tag.rpartition(" ")
        name = name if "wordprocessingml" in namespace else ""
        if name in _ASIDE:
            self._asides += 1
        elif name in _CHARACTERS and self._open[-1] == "r" and not self._asides:
            is_page_break = attributes.get(f"{namespace} type") in ("page", "column")
            self._paragraph.write("" if is_page_break else _CHARACTERS[name])
        self._open.append(name)
        if len(self._open) > limits.PAGE_DEPTH:
            raise ValueError("nested too deeply")

    def leave(self, _tag: str) -> None:
        name = self._open.pop()
        if name in _ASIDE:
            self._asides -= 1
        elif name == "p" and not self._asides:
            self.finished.append(self._paragraph.getvalue())
            self._paragraph = io.StringIO()

    def add(self, text: str) -> None:
        if self._open[-1] == "t" and not self._asides:
            self._paragraph.write(text)
