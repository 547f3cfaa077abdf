"""Reading files within limits, and writing them whole or not at all."""

import gzip
import os
import re
import shutil
import stat
import sys
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from io import BufferedIOBase, BytesIO
from pathlib import Path
from typing import BinaryIO, TypeVar

from paraloom_core import limits
from paraloom_core.errors import file_error, system_error, within_memory

AnyPath = str | os.PathLike[str]
_Result = TypeVar("_Result")

_PATIENCE_SECONDS = 3 if sys.platform == "win32" else 0
_PAUSE_SECONDS = 0.005
_MADE_ON_UNIX = 3  # a zip entry's code for its system

_UNICODE = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_SURELY_UTF8 = 5  # continuation bytes in their right places; a code page may have a few by chance
# A name or two fits several code pages alike, and then these must not win by a hair: José is not JosÈ.
_RARE, _CLEAR_LEAD = {"mac-roman", "koi8-r", "cp866", "iso8859-5", "iso8859-6"}, 1.4
# The middle of a long run of ASCII, in fours so that UTF-16 and UTF-32 stay in step without it.
_PLAIN_RUN = re.compile(rb"(?<=[\t-~]{4})(?:[\t-~]{4}){4,}(?=[\t-~]{4})")
_expected: ContextVar[Sequence[str]] = ContextVar("code_pages", default=("cp1252",))


def patiently(step: Callable[[], _Result]) -> _Result:
    """Do something to a file, and try again for a few seconds if Windows refuses.

    Windows neither replaces nor deletes a file that is open, nor opens one that is being replaced. A request, a job
    or a virus scanner lets go in a moment. Excel does not, and then the refusal is raised.
    """
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return step()
        time.sleep(_PAUSE_SECONDS)
    return step()


def move(source: Path, target: Path) -> None:
    """Rename a file or a folder in one step, in place of any file of that name."""
    patiently(lambda: source.replace(target))


def delete(path: Path) -> None:
    """Delete a file, or a folder with all that it holds, if it is there."""
    with suppress(FileNotFoundError):
        patiently(lambda: shutil.rmtree(path) if path.is_dir() else path.unlink())


def refuse_folder(path: Path) -> None:
    """Refuse a folder where a file is wanted. Left to itself, Windows would blame the permissions."""
    if path.is_dir():
        raise file_error(path, None, "this is a folder. Name a file in it.")


def extension(path: Path) -> str:
    """The extension that names the format: `.jsonl` for `news.JSONL.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def stem(path: Path) -> str:
    """The name without its endings: `news` for `news.jsonl.gz`."""
    return Path(path.name.removesuffix(".gz")).stem


def open_bytes(path: Path) -> BufferedIOBase:
    """Open a file for reading, unpacked if its name ends in .gz."""
    refuse_folder(path)
    return patiently(lambda: gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb"))


def check_size(path: Path, size: int, limit: int = limits.FILE_BYTES) -> None:
    if size > limit:
        raise file_error(path, None, f"it holds over {limit // limits.MIB} MB. Split it up.")


def check_unpacked(
    path: Path, unpacked: int, packed: int, limit: int = limits.FILE_BYTES, harmless: int = limits.HARMLESS_BYTES
) -> None:
    """Refuse a file that unpacks to over the limit, or to far more than real text does unless that is harmless."""
    check_size(path, unpacked, limit)
    if unpacked > max(limits.PACKING * packed, harmless):
        problem = f"it unpacks to {unpacked // limits.MIB:,} MB or more, nearly all of it empty or repeated."
        raise file_error(path, None, f"{problem} Copy what you need into a new file, or save it as CSV or plain text.")


def read_bytes(path: Path, limit: int = limits.FILE_BYTES) -> bytes:
    """Read a whole file, unpacked if its name ends in .gz. One over the limit is refused."""
    data = BytesIO()
    try:
        with within_memory(path):
            status = path.stat()
            if stat.S_ISREG(status.st_mode):  # measured first, so that a file that is too large takes no memory
                if path.suffix.lower() != ".gz":
                    check_size(path, status.st_size, limit)
                    return patiently(path.read_bytes)
                check_unpacked(path, sum(map(len, _chunks(path, limit))), status.st_size, limit)
            data.writelines(_chunks(path, limit))
            return data.getvalue()
    except FileNotFoundError:
        raise file_error(path, None, "there is no such file. Check the name and the folder.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise file_error(path, None, "this is not a whole gzip file. Copy or download it again.") from None
    except OSError as error:
        raise system_error(path, "read", error) from None


def _chunks(path: Path, limit: int) -> Iterator[bytes]:
    size = 0
    with open_bytes(path) as stream:
        while chunk := stream.read(limits.MIB):
            size += len(chunk)
            check_size(path, size, limit)
            yield chunk


@contextmanager
def expecting(code_pages: Sequence[str]) -> Iterator[None]:
    """Within this, a text file that is not Unicode is in one of these code pages. Every action runs within it."""
    token = _expected.set(code_pages)
    try:
        yield
    finally:
        _expected.reset(token)


def read_text(path: Path, code_pages: Sequence[str] = ()) -> str:
    """Read a whole text file: as Unicode, or else in the code page that fits best, of those given or expected."""
    data = read_bytes(path)
    if b"\0" not in data:  # UTF-16 may pass for UTF-8
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")  # chardet would take longer than all the rest of a small import
    encoding = _encoding_of(data, code_pages or _expected.get())
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        problem = f"this is not a text file, or this line is not in {encoding} like the rest. Save it as UTF-8 text."
        raise file_error(path, line, problem) from None
    if 100 * text.count("\0") > len(text):
        raise file_error(path, None, "this is not a text file. Save it as UTF-8 text.")
    return text


def _encoding_of(data: bytes, code_pages: Sequence[str]) -> str:
    """The encoding that fits best. Bytes that are mostly valid UTF-8 are that, damaged, and no code page."""
    import chardet

    valid = data.decode("utf-8", "ignore")
    valid_bytes = len(valid.encode())
    if valid_bytes - len(valid) >= max(len(data) - valid_bytes, _SURELY_UTF8):
        return "utf-8"
    # chardet weighs only the start of what it is given, which in a table may be all ASCII.
    evidence = _PLAIN_RUN.sub(b"", data)
    choices = [*_UNICODE, *(code_pages if len(code_pages) > 1 else ())]  # it may not know an owner's own
    guesses = chardet.detect_all(
        evidence, ignore_threshold=True, include_encodings=choices, no_match_encoding=None, compat_names=False
    )
    best = max(guesses, key=lambda guess: guess["confidence"] / (_CLEAR_LEAD if guess["encoding"] in _RARE else 1))
    return best["encoding"] or code_pages[0]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write, and put it in place of `path` only once it is complete."""
    try:
        refuse_folder(path)
        draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            move(draft, path)
        finally:
            delete(draft)
    except OSError as error:
        raise system_error(path, "written", error) from None


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, "utf-8", newline="\n")


def write_zip(target: Path | BinaryIO, members: Iterable[tuple[str, bytes]]) -> None:
    """Write named contents as a zip file that tells neither when nor on which system it was made."""
    with zipfile.ZipFile(target, "w") as archive:
        for name, data in members:
            entry = zipfile.ZipInfo(name)
            entry.create_system = _MADE_ON_UNIX
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
