"""Problems that the user can mend. Each message says what is wrong and what to do."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from paraloom_core.remedies import Message, Piece

RESUME = "What was stored is kept; run it again to go on."

_MAKE_ROOM = "Make room on the disk."
_CHECK_RIGHTS = "Check its permissions and its folder's."
_CLOSE_IT = "Close it in any other program, such as Excel. If none has it open, check its permissions and its folder's."
_SYSTEM_ADVICE = {
    errno.ENOSPC: _MAKE_ROOM,
    errno.EDQUOT: _MAKE_ROOM,
    errno.EFBIG: "Use a disk that takes larger files.",
    errno.EACCES: _CHECK_RIGHTS,
    errno.EPERM: _CHECK_RIGHTS,
    errno.EROFS: "Use a folder that you may write to.",
}


class ParaloomError(Exception):
    """A problem with the input or the project. Its `message` keeps any remedy as data."""

    def __init__(self, *pieces: Piece) -> None:
        self.message = Message(*pieces)
        super().__init__(self.message)


class StoreError(ParaloomError):
    """The disk or the database is at fault, so the same request may succeed later."""


def file_error(path: Path, line: int | None, *problem: Piece) -> ParaloomError:
    place = f"{path}, line {line}" if line else str(path)
    return ParaloomError(f"{place}: ", *problem)


def system_error(path: str | Path | None, verb: str, error: OSError) -> ParaloomError:
    """For a file that the system would not let be read, written or used."""
    subject = f"{path}: it" if path else "A file"
    advice = _SYSTEM_ADVICE.get(error.errno or 0, "")
    if isinstance(error, PermissionError) and path and os.path.isfile(path):  # noqa: PTH113, as Path's may raise
        advice = _CLOSE_IT
    return ParaloomError(f"{subject} cannot be {verb} ({error.strerror or error}). {advice}".rstrip())


def refused_path(error: OSError) -> str | None:
    """The path that an error is about. Of a renaming, that is the target, since the source is a draft."""
    path: str | None = error.filename2 or error.filename
    return path


@contextmanager
def within_memory(path: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise file_error(path, None, "it holds more than fits in this computer's memory. Split it up.") from None


@contextmanager
def system_faults() -> Iterator[None]:
    """A full disk, a lack of rights or a lack of memory can meet any step of any command."""
    try:
        yield
    except BrokenPipeError:
        raise  # whoever reads the output has had enough, which is no fault
    except OSError as error:
        raise ParaloomError(f"{system_error(refused_path(error), 'used', error)} {RESUME}") from None
    except MemoryError:
        raise ParaloomError(f"The computer ran out of memory. Close other programs. {RESUME}") from None


def how_to_install(extra: str) -> str:
    """Say how to add an extra, with either of the tools that Paraloom may have been installed by."""
    return (
        f"In Paraloom's own folder, run: uv sync --inexact --extra {extra} "
        f'(or, if you do not use uv: pip install ".[{extra}]")'
    )


def quoted(value: str, width: int = 50) -> str:
    """Show a user's value in a message: short, and with control characters spelled out."""
    return repr(value if len(value) <= width else value[:width] + "…")
