"""Putting a release's files in place of the last one's, with nothing of the user's lost.

The folder may hold other things, so it cannot be exchanged in one step. Instead each file is replaced in one step,
after the old ones are copied aside and the new ones are listed in a journal. While the journal exists the swap can be
undone: at once after an error, and by the next export after a kill.
"""

import hashlib
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from paraloom_core.errors import file_error, refused_path, system_error
from paraloom_core.files import delete, move, write_text, write_zip
from paraloom_export.formats import file_names

CARD = "README.md"
CHECKSUMS = "SHA256SUMS"
CITATION = "CITATION.bib"
REPORTS = {kind: f"paper/report.{kind}" for kind in ("html", "md", "tex")}
REFERENCES = "paper/references.bib"
MANIFEST = "links.json"  # of a links-only release
MISSING = "missing.tsv"  # of a rebuilt one

_NAMES = sorted({CARD, CHECKSUMS, CITATION, *REPORTS.values(), REFERENCES, MANIFEST, MISSING, *file_names()})
_DRAFT = ".draft-release"


class Draft:
    """A release that is being made, in a hidden folder. Write the files into `new`, then `prepare` and `publish`."""

    def __init__(self, folder: Path) -> None:
        self.new = folder / _DRAFT / "new"
        self._old = folder / _DRAFT / "old"
        self._journal = folder / _DRAFT / "journal"
        self._folder = folder
        self._incoming: dict[str, str] = {}  # the checksum of each file to put in, by its name
        self._outgoing: list[str] = []  # files of the last release that this one lacks

    def prepare(self) -> list[str]:
        """Plan the swap and copy the old files aside. Returns notes on files that the user had edited.

        All that may be refused, or needs room on the disk, happens here.
        """
        _write_checksums(self.new / CHECKSUMS, _checksums(self.new))
        new, present = _checksums(self.new), _checksums(self._folder)
        released = _read_checksums(self._folder / CHECKSUMS)
        if released and released.keys() <= set(_NAMES):
            released[CHECKSUMS] = present[CHECKSUMS]
        # Without the last release's checksums, a file with such a name may be a stale part of it.
        unwanted = [name for name in present if name not in new]
        self._outgoing = [name for name in unwanted if not released or released.get(name) == present[name]]
        self._incoming = {name: checksum for name, checksum in new.items() if present.get(name) != checksum}
        replaced = [name for name in self._incoming if name in present]
        notes = []
        for name in (*replaced, *self._outgoing):
            _copy(self._folder / name, self._old / name)
            if released.get(name) == present[name]:
                continue
            if name in new and "corpus.jsonl" not in present:
                raise file_error(self._folder, None, f"this folder has a {name} of its own. Choose an empty folder.")
            kept = self._keep(name)
            notes.append(f"{name} had been changed since the last export, so that version is kept as {kept}.")
        return notes

    def strays(self) -> list[str]:
        """The visible files that the folder will hold beside the release's own. Call it after `prepare`."""
        names = {*self._incoming, *_visible_files(self._folder)}
        return sorted(names - {*self._outgoing, *_checksums(self.new)})

    def publish(self) -> None:
        """Swap the new files in, with the journal standing until the last step."""
        _write_checksums(self._journal, self._incoming)
        # The user's versions are safe before anything replaces them, and the checksums come last.
        for name in sorted(self._incoming, key=lambda name: (name in _NAMES, name == CHECKSUMS)):
            _move(self.new / name, self._folder / name)
        for name in self._outgoing:
            delete(self._folder / name)
        delete(self._journal)

    def clear(self) -> None:
        """Undo a swap that did not finish, and remove the draft. Safe to interrupt and to repeat."""
        if self._journal.exists():
            self._undo()
        delete(self._folder / _DRAFT)
        for subfolder in {Path(name).parent for name in _NAMES if "/" in name}:
            with suppress(OSError):  # unless it is empty
                (self._folder / subfolder).rmdir()

    def _undo(self) -> None:
        """Take out each file that the journal lists, unless it was edited since, and put the old ones back."""
        for name, checksum in _read_checksums(self._journal).items():
            file = self._folder / name
            if not file.is_file() or _checksum(file) != checksum:
                continue
            if (self._old / name).exists():
                _move(self._old / name, file)
            else:
                delete(file)
        for name in _checksums(self._old):
            if not (self._folder / name).exists():
                _move(self._old / name, self._folder / name)
        delete(self._journal)

    def _keep(self, name: str) -> str:
        """Have the user's copy of a file come in under another name, and return that name."""
        numbered = (f"{name}.kept-{number}" for number in count(1))
        kept = next(each for each in numbered if not (self._folder / each).exists())
        _copy(self._folder / name, self.new / kept)
        self._incoming[kept] = _checksum(self.new / kept)
        return kept


@contextmanager
def drafting(folder: Path) -> Iterator[Draft]:
    """Lock a folder and give a draft in it. An unfinished swap is undone, both before and after."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder):
            draft = Draft(folder)
            draft.clear()
            try:
                yield draft
            finally:
                draft.clear()
    except OSError as error:
        if (refused := refused_path(error)) and isinstance(error, PermissionError):
            raise system_error(refused, "written", error) from None
        raise file_error(folder, None, f"it cannot be written ({error.strerror}). Choose another folder.") from None


def pack(folder: Path, target: Path) -> None:
    """Write a release as one zip file. The same release gives the same bytes."""
    # Names are sorted, since Windows sorts paths without regard to case.
    names = sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
    write_zip(target, ((name, (folder / name).read_bytes()) for name in names))


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Lock the folder against an export from another project. Those from one project take turns."""
    file = folder / f"{_DRAFT}.lock"
    lock = FileLock(file)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise file_error(folder, None, "another export is writing here. Wait for it.") from None
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            file.unlink()


def _visible_files(folder: Path) -> Iterator[str]:
    for child in folder.glob("[!.]*"):
        for file in (child, *child.rglob("*")):
            if file.is_file():
                yield file.relative_to(folder).as_posix()


def is_of_a_release(name: str) -> bool:
    """Whether some export wrote this file, or kept it."""
    return name.partition(".kept-")[0] in _NAMES


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, target)
    target.chmod(target.stat().st_mode | stat.S_IWUSR)  # Windows would never delete a read-only copy


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    move(source, target)


def _checksums(folder: Path) -> dict[str, str]:
    """The checksum of each file in the folder that bears the name of a release's file."""
    return {name: _checksum(folder / name) for name in _NAMES if (folder / name).is_file()}


def _checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _write_checksums(file: Path, checksums: dict[str, str]) -> None:
    """Write checksums as sha256sum reads them."""
    write_text(file, "".join(f"{checksum}  {name}\n" for name, checksum in checksums.items()))


def _read_checksums(file: Path) -> dict[str, str]:
    lines = file.read_text("utf-8", "replace").splitlines() if file.is_file() else []
    return {name: checksum for checksum, _, name in (line.partition("  ") for line in lines)}
