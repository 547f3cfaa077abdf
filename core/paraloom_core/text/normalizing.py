"""Cleaning text for the store, which keeps it as published, and keys to compare it by."""

import hashlib
import re
import unicodedata
from typing import Literal

import regex

# Windows punctuation read as Latin-1 lands on the C1 controls: U+0092 is ’ and U+0085 is ….
_C1 = {chr(byte): bytes([byte]).decode("cp1252", "ignore") for byte in range(0x80, 0xA0)}
# A control character, with the rest of a terminal's colour code. A pattern that opens with a set is twice as quick.
_CONTROL = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x9f\u200b\ufeff\ufffe\uffff\ud800-\udfff](?:(?<=\x1b)\\[[0-9;]*m)?")
_THIRTY_MARKS = regex.compile(r"[\p{M}\uff9e\uff9f]{30}")
_SHORT_TEXT = 500
ZERO_WIDTH_SPACE = "\u200b"
# Scripts without spaces are cut by dictionary, which gives the same words whether or not the writer marked them.
_SPACED_LETTER = r"(?![\p{Line_Break=SA}\p{Line_Break=ID}\p{Line_Break=CJ}])[\p{L}\p{M}\p{N}]"
_PARTS_WORDS = regex.compile(rf"(?<={_SPACED_LETTER})(?<!\p{{ccc=Virama}})\u200b{{1,9}}(?!\p{{M}}){_SPACED_LETTER}")
_LINE_BREAKS = ("\r\n", "\r", "\u2028", "\u2029")


def clean_line(text: str) -> str:
    """One line with single spaces and no control characters."""
    return _single_spaced(_CONTROL.sub(lambda control: _C1.get(control[0], ""), text))


def clean_sentence(text: str) -> str:
    """Like `clean_line`, but a zero-width space stays where nothing else parts two words."""
    return _single_spaced(_CONTROL.sub(_in_prose, text))


def clean_text(text: str) -> str:
    """Clean each line as a sentence, and keep at most one empty line between paragraphs."""
    text = _CONTROL.sub(_in_prose, text)
    for line_break in _LINE_BREAKS:
        text = text.replace(line_break, "\n")
    lines = map(_single_spaced, text.split("\n"))
    return re.sub("\n\n\n+", "\n\n", "\n".join(lines)).strip()


def _single_spaced(line: str) -> str:
    if line.isprintable() and "  " not in line:  # most lines, and they need not be taken apart
        return line.strip()
    return " ".join(line.split())


def _in_prose(control: re.Match[str]) -> str:
    """What to put in place of a control character in running text."""
    if control[0] == ZERO_WIDTH_SPACE and _PARTS_WORDS.match(control.string, control.start()):
        return ZERO_WIDTH_SPACE
    return _C1.get(control[0], "")


def is_lower(letter: str) -> bool:
    """Whether a letter is one that starts no sentence. Georgian letters are lower case in Unicode, yet start them."""
    return letter.islower() and letter.title() != letter


def normalized(form: Literal["NFC", "NFKC"], text: str) -> str:
    """The text in this Unicode form.

    Sorting a run of combining marks takes quadratic time, so an endless run is broken up, as UAX #15 advises.
    """
    if len(text) > _SHORT_TEXT:
        if unicodedata.is_normalized(form, text):
            return text
        text = _THIRTY_MARKS.sub("\\g<0>\u034f", text)
    return unicodedata.normalize(form, text)


def fingerprint(*parts: str) -> int:
    """A 63-bit key for the parts, the same in every run and for NFC and NFD."""
    return bytes_key(normalized("NFC", "\0".join(parts)).encode())


def bytes_key(data: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest()) >> 1


def name_key(name: str) -> str:
    """A key that is equal for two spellings of a name that differ only in letter case, the Turkish İ included."""
    return normalized("NFKC", name).replace("İ", "i").casefold()
