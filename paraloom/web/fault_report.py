"""The report on an unexpected error, which a user can send on without reading it.

It is made only of names from the program's code. An exception's message may quote a sentence, a name or a link, and a
file's path holds the user's own name, so both stay out.
"""

import platform
import sqlite3
import traceback
from functools import cache
from importlib import metadata
from pathlib import PurePath
from types import FrameType

from paraloom_core import __version__

_INNERMOST_FRAMES = 40


def fault_report(error: BaseException) -> str:
    """Give the versions, the system, and the traceback of the error and of those that led to it."""
    lines: list[str] = []
    packages: set[str] = set()
    for each in _chain(error):
        frames = list(traceback.walk_tb(each.__traceback__))[-_INNERMOST_FRAMES:]
        packages.update(_module_of(frame).partition(".")[0] for frame, _ in frames)
        lines += ["", "Traceback (most recent call last):"]
        lines += [f"  {_module_of(frame)}, line {line}, in {frame.f_code.co_name}" for frame, line in frames]
        lines.append(f"{type(each).__module__}.{type(each).__qualname__}".removeprefix("builtins."))
    versions = f"Paraloom {__version__}, Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    return "\n".join([", ".join([versions, *_library_versions(frozenset(packages))]), platform.platform(), *lines])


def _chain(error: BaseException) -> list[BaseException]:
    """The errors that led to this one, and then itself."""
    chain = [error]
    while (earlier := chain[0].__cause__ or chain[0].__context__) and earlier not in chain:
        chain.insert(0, earlier)
    return chain


def _module_of(frame: FrameType) -> str:
    """The name of the frame's module, or else of its file. Jinja gives a template's whole path as its module."""
    return PurePath(frame.f_globals.get("__name__") or frame.f_code.co_filename).name


@cache  # it reads every installed library, and an error may come again at each request
def _library_versions(packages: frozenset[str]) -> list[str]:
    installed = metadata.packages_distributions()
    libraries = {name for package in packages for name in installed.get(package, ())} - {"paraloom"}
    return [f"{name} {metadata.version(name)}" for name in sorted(libraries)]
