"""Uploads wait in a folder of the project until they are imported or discarded.

Paraloom chooses every path. What the browser calls a file or its folder is only boiled down to a label, because the
ending tells the format, and versions take their names from their files.
"""

import hashlib
import re
import secrets
import shutil
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import IO, Self

import regex

from paraloom_core.errors import ParaloomError, system_faults
from paraloom_core.files import delete, move
from paraloom_core.text.normalizing import name_key
from paraloom_core.workspace import UPLOADS_FOLDER

_FILES = "upload"  # a set of versions with no better name takes this one
_LABEL_BYTES = 80
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\w|lpt\w) *(\.|$)", re.IGNORECASE)
_UNSEEN = (".", "~$", "__MACOSX")


@dataclass(frozen=True)
class Upload:
    folder: Path

    @classmethod
    def waiting(cls, project: Path) -> list[Self]:
        """List the uploads, the newest first."""
        return sorted(map(cls, (project / UPLOADS_FOLDER).glob("[!.]*")), key=lambda upload: -upload.received)

    @classmethod
    def named(cls, project: Path, name: str) -> Self:
        for upload in cls.waiting(project):
            if upload.name == name:
                return upload
        raise ParaloomError("These files were imported or discarded already. To use them again, upload them anew.")

    @classmethod
    def receive(cls, project: Path, files: Iterable[tuple[str, IO[bytes]]], key: str) -> Self:
        """Keep these files, whole or not at all. The same files from the same form, named by `key`, are one upload."""
        (project / UPLOADS_FOLDER).mkdir(exist_ok=True)
        digest = hashlib.sha256((key or secrets.token_hex()).encode(errors="replace"))
        with system_faults(), tempfile.TemporaryDirectory(prefix=".", dir=project / UPLOADS_FOLDER) as temporary:
            draft = Path(temporary, "draft")
            for target, given, stream in _placed(draft / _FILES, files):
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open("wb") as stored:
                    shutil.copyfileobj(stream, stored)
                    digest.update(ascii((given, stored.tell())).encode())
            if not draft.exists():
                raise ParaloomError("No file came. Choose one or more files, or a folder that has some.")
            upload = cls(project / UPLOADS_FOLDER / digest.hexdigest()[:16])
            if not upload.folder.exists():
                move(draft, upload.folder)
        return upload

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def received(self) -> float:
        return self.folder.stat().st_mtime

    @property
    def files(self) -> list[Path]:
        """Its files, by the short names that hold within `entered`."""
        top = self.folder / _FILES
        found = (file.relative_to(top) for file in top.rglob("*") if file.is_file())
        return sorted(found, key=lambda file: file.parts)  # Windows would sort paths without regard to case

    @contextmanager
    def entered(self) -> Iterator[None]:
        """Work in its folder, so that messages name a file as the owner knows it. Only for a job's own process."""
        with chdir(self.folder / _FILES):
            yield

    def discard(self) -> None:
        with suppress(OSError):
            delete(self.folder)


def _placed(top: Path, files: Iterable[tuple[str, IO[bytes]]]) -> Iterator[tuple[Path, str, IO[bytes]]]:
    """Give each file a path under `top`. Those that lay side by side still do, and hidden ones are left out."""
    folders: dict[tuple[str, ...], Path] = {(): top}
    taken: dict[tuple[Path, str], Iterator[int]] = {}

    def free(folder: Path, name: str) -> Path:
        label = _label(name)
        while (number := next(taken.setdefault((folder, name_key(label)), count(1)))) > 1:
            label = f"{number} {label}"
        return folder / label

    for given, stream in files:
        *above, name = [part for part in re.split(r"[/\\]", given) if part.strip(".")] or ["."]
        if not any(part.startswith(_UNSEEN) for part in (*above, name)):
            if (place := tuple(above)) not in folders:
                folders[place] = free(top, above[-1])
            yield free(folders[place], name), given, stream


def _label(name: str) -> str:
    """Reduce a name to letters, digits and a few marks, which every system takes. A long one keeps its ending."""
    plain = regex.sub(r"[^\p{L}\p{M}\p{N} ().,+-]", "_", unicodedata.normalize("NFC", name))
    plain = plain.encode()[-_LABEL_BYTES:].decode(errors="ignore").strip(" .") or "file"
    return f"_{plain}" if _WINDOWS_DEVICE.match(plain) else plain
