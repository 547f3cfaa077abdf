"""Reading versions of a text from plain text, subtitles and Word documents."""

from contextlib import suppress
from pathlib import Path

from paraloom_core import limits
from paraloom_core.errors import file_error, within_memory
from paraloom_core.files import extension, read_text
from paraloom_core.tables.reading import TABLE_EXTENSIONS
from paraloom_core.text.languages import Language
from paraloom_crawler.ingest.dialogue import from_cues
from paraloom_crawler.ingest.prose import from_prose
from paraloom_crawler.ingest.references import Row
from paraloom_crawler.ingest.removals import Removals
from paraloom_crawler.ingest.subtitle_files import SUBTITLE_FORMATS, read_cues, subtitle_format
from paraloom_crawler.ingest.word_files import word_paragraphs, word_table

USFM_EXTENSIONS = {".usfm", ".sfm"}
_TEXT_EXTENSIONS = {".txt", ".text", ".docx", *USFM_EXTENSIONS, *SUBTITLE_FORMATS}
_MAYBE_SUBTITLES = {".json", ".xml"}
_HEAD_BYTES = 4000  # in which those show it


def is_version_file(path: Path) -> bool:
    """Whether a file is of a kind that holds text or subtitles."""
    kind = extension(path)
    if kind in _MAYBE_SUBTITLES:
        with suppress(OSError), path.open("rb") as stream:
            return subtitle_format(path, stream.read(_HEAD_BYTES).decode("utf-8-sig", "ignore")) is not None
    has_pictures = kind == ".sub" and path.with_suffix(".idx").exists()  # VobSub
    return kind in _TEXT_EXTENSIONS and not has_pictures


def is_version_table(path: Path) -> bool:
    """Whether a file is a table, or a Word document with a column for each version."""
    if extension(path) == ".docx":
        with within_memory(path):
            return bool(word_table(path, Removals()))
    return extension(path) in TABLE_EXTENSIONS and not is_version_file(path)


def read_version(path: Path, language: Language, removals: Removals) -> list[Row]:
    """Read a version's file as paragraphs. Those that are verses have their references."""
    if not is_version_file(path) and path.exists():
        problem = "a version must be a .txt or .docx file, or subtitles as text, such as .srt. Save it as one of those."
        raise file_error(path, None, problem)
    with within_memory(path):
        text = _word_text(path, removals) if extension(path) == ".docx" else read_text(path)
        check_length(path, len(text), text.count("\n"))
        if kind := subtitle_format(path, text):
            rows = [Row(None, each) for each in from_cues(read_cues(path, text, kind, removals), language, removals)]
        else:
            rows = from_prose(text, language, removals)
    if not rows:
        raise file_error(path, None, "it has no text. Check that it is the right file.")
    return rows


def check_length(path: Path, characters: int, lines: int) -> None:
    """Refuse a version beyond the limits."""
    sizes = ((characters, limits.VERSION_CHARACTERS, "characters"), (lines, limits.VERSION_LINES, "lines"))
    for size, limit, unit in sizes:
        if size > limit:
            raise file_error(path, None, f"a version has over {limit:,} {unit}. Make a set of each part of the text.")


def _word_text(path: Path, removals: Removals) -> str:
    paragraphs = []
    characters = 0
    for paragraph in word_paragraphs(path, removals):
        paragraphs.append(paragraph)
        characters += len(paragraph)
        check_length(path, characters, len(paragraphs))
    return "\n\n".join(paragraphs)
