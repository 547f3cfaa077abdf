"""The cues of a subtitle file, in any format that pysubs2 reads. The content tells the format, or else the name."""

import re
import warnings
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import ParseError

from paraloom_core.errors import file_error, quoted
from paraloom_core.files import extension
from paraloom_core.tables.delimited import lines_of
from paraloom_core.text.normalizing import clean_line
from paraloom_crawler.ingest.removals import Removals

SUBTITLE_FORMATS = {
    ".srt": "srt",
    ".sbv": "srt",
    ".vtt": "vtt",
    ".ass": "ass",
    ".ssa": "ssa",
    ".sub": "microdvd",
    ".mpl": "mpl2",
    ".smi": "sami",
    ".sami": "sami",
    ".ttml": "ttml",
    ".dfxp": "ttml",
}
_CUE_A_LINE = ("microdvd", "mpl2", "tmp", "whisper_jax")
_WITH_HEADER = ("vtt", "json", "ass", "sami", "ttml")
_HEAD_LINES = 40  # in which a file shows its format
_HEAD_CHARACTERS = 10_000
_FRAMES_A_SECOND = 25  # times only tell where the pauses are, so any usual rate will do
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError, ParseError)

_TIME = r"(?:\d+:)?\d\d?:\d\d?[.,:]\d{1,3}"
_TIMES = re.compile(rf"\s*(?:\d+ +)?{_TIME}(?:\s*-+>\s*|,){_TIME}")
_MEANT_AS_TIMES = re.compile(r"\d:\d.{0,20}-->|-->.{0,20}\d:\d")
_WHISPER_ARROW = re.compile(r"^(\[[\d:.]+) --> ", re.MULTILINE)
_HEADER = re.compile(r"\s*(?:[\[<{;]|WEBVTT)")
_FRAME_RATE = re.compile(r"\A\s*\{[01]\}\{\d+\}\d\d(?:[.,]\d+)?\s*\n")
_NEXT_NUMBER = re.compile(r"\n\d+\Z|(?:\A|\n)\n\d+\n+\Z")  # a last line of digits above an empty one is the cue's own
_BEFORE_NOTE = re.compile(r"(?<=[^\n])\n\n|\A\n+(?=NOTE)")


class Cue(NamedTuple):
    start: int  # milliseconds
    end: int
    text: str


def subtitle_format(path: Path, text: str) -> str | None:
    """The name that pysubs2 has for the format, or None if these are no subtitles."""
    from pysubs2.formats import get_format_class

    head = _WHISPER_ARROW.sub(r"\1 -> ", text[:_HEAD_CHARACTERS])
    lines = list(filter(str.strip, head.splitlines()))[:_HEAD_LINES]
    named = SUBTITLE_FORMATS.get(extension(path))
    if any(map(_TIMES.match, lines)):
        return "vtt" if named == "vtt" or lines[0].lstrip().startswith("WEBVTT") else "srt"
    for kind in _CUE_A_LINE:  # one such line may stand in any text
        if 2 * sum(bool(get_format_class(kind).guess_format(line)) for line in lines) > len(lines):
            return kind
    guesses = (get_format_class(kind).guess_format(head) for kind in _WITH_HEADER if _HEADER.match(head))
    return next(filter(None, guesses), named)


def read_cues(path: Path, text: str, kind: str, removals: Removals) -> list[Cue]:
    """Read the cues that a viewer would see, in their order. Their markup stays."""
    lines = list(map(clean_line, lines_of(_respelled(text, kind))))
    try:
        cues = _cut_at_times(path, lines, kind) if kind in ("srt", "vtt") else _parsed(lines, kind, removals)
    except _DAMAGE as error:
        problem = f"these subtitles cannot be read ({quoted(str(error))}). Save them as .srt in a subtitle editor."
        raise file_error(path, None, problem) from None
    if not cues:
        raise file_error(path, None, "it has no subtitle cues. If it is plain text, give it a name that ends in .txt.")
    if kind == "vtt":
        return [cue._replace(text=_without_notes(cue.text, removals)) for cue in cues]
    return cues


def _respelled(text: str, kind: str) -> str:
    """Write what a format allows in the one way that pysubs2 reads."""
    if kind == "whisper_jax":
        return _WHISPER_ARROW.sub(r"\1 -> ", text)
    if kind == "microdvd":  # a slash opens a line in italics
        return re.sub(r"(?<=[}|])/", "", _FRAME_RATE.sub("", text))
    if kind in ("ass", "ssa"):
        return text.replace(r"\n", r"\N")
    if kind == "ttml":
        rate = int(found[1]) if (found := re.search(r'tickRate="([1-9]\d{0,11})"', text)) else 1
        text = re.sub(r'="(\d{1,20})t"', lambda ticks: f'="{int(ticks[1]) / rate:.3f}s"', text)
        return re.sub(r'="(\d+:\d\d:\d\d)(?:[:;]\d+)?"', r'="\1.000"', text).replace(' dur="', ' duration="')
    return text


def _parsed(lines: list[str], kind: str, removals: Removals) -> list[Cue]:
    """The cues as pysubs2 reads them, without comments."""
    from pysubs2 import SSAFile
    from pysubs2.formats import get_format_class

    if kind in _CUE_A_LINE:
        for line in filterfalse(get_format_class(kind).guess_format, lines):
            removals.note("lines that are no cue", line)
    with warnings.catch_warnings(action="ignore"):  # of fonts and margins
        events = SSAFile.from_string("\n".join(lines).strip(), kind, _FRAMES_A_SECOND, keep_html_tags=True).events
    if kind in ("ass", "ssa", "ttml"):  # which may be written in any order
        events.sort(key=lambda event: event.start)
    cues = []
    for event in events:
        if event.is_comment:
            removals.note("comments", _with_breaks(event.text))
        else:
            cues.append(Cue(event.start, event.end, _with_breaks(event.text)))
    return cues


def _cut_at_times(path: Path, lines: list[str], kind: str) -> list[Cue]:
    """The cues of SubRip or WebVTT: each line of times with the lines under it.

    pysubs2 would take any line with two times for a new cue, and a cue's last line of digits for the next one's number.
    """
    from pysubs2.formats.subrip import SubripFormat
    from pysubs2.formats.webvtt import WebVTTFormat

    spelling = WebVTTFormat if kind == "vtt" else SubripFormat
    found: list[tuple[int, int, list[str]]] = []
    under: list[str] = []  # the last line of times
    for number, line in enumerate([*lines, ""], 1):
        if ":" not in line or not (_TIMES.match(line) or _MEANT_AS_TIMES.search(line)):
            under.append(line)
            continue
        times = spelling.TIMESTAMP.findall(line)
        if len(times) != 2:
            example = "00:01:02.500 --> 00:01:04.000" if kind == "vtt" else "00:01:02,500 --> 00:01:04,000"
            raise file_error(path, number, f"{quoted(line)} are no times of a cue. Write them like {example}.")
        if kind == "vtt" and under[-2:-1] == [""]:
            under[-1] = ""  # this cue's name
        start, end = map(spelling.timestamp_to_ms, times)
        under = []
        found.append((start, end, under))
    return [Cue(start, end, _with_breaks(_NEXT_NUMBER.sub("", "\n".join(own)).rstrip())) for start, end, own in found]


def _with_breaks(text: str) -> str:
    """Resolve SubStation's line breaks and hard spaces, which are left in files of other formats too."""
    return text.replace(r"\N", "\n").replace(r"\h", " ")


def _without_notes(text: str, removals: Removals) -> str:
    """Cut a cue of WebVTT at the empty line that ends it. Notes and styles may follow that."""
    shown, *notes = _BEFORE_NOTE.split(text)
    for note in notes:
        removals.note("comments", note)
    return shown
