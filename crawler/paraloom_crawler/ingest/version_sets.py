"""Importing sets of versions. Every file is read before anything is stored, so a bad one changes nothing."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, takewhile
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from paraloom_core import limits
from paraloom_core.errors import ParaloomError, file_error, quoted
from paraloom_core.files import stem
from paraloom_core.progress import Progress
from paraloom_core.remedies import Add, LeaveOut, Message, OptionName, Run
from paraloom_core.store.queries import rows_with
from paraloom_core.store.schema import IS_ARTICLE, articles
from paraloom_core.tables.pair_files import Columns
from paraloom_core.text.normalizing import clean_line, fingerprint
from paraloom_core.text.words import Tokenizer
from paraloom_core.workspace import Workspace
from paraloom_crawler.ingest.article_store import REMOVED
from paraloom_crawler.ingest.earlier_versions import EarlierVersions
from paraloom_crawler.ingest.importing import visible_files
from paraloom_crawler.ingest.references import Row, text_of
from paraloom_crawler.ingest.removals import Removals
from paraloom_crawler.ingest.version_files import is_version_file, is_version_table, read_version
from paraloom_crawler.ingest.version_groups import same_texts
from paraloom_crawler.ingest.version_parts import in_sets
from paraloom_crawler.ingest.version_tables import read_version_table, too_few_columns

_ALONE = "no other version of its text"
_TWICE = "same text as another version"
_STORED = "already stored"
_STORED_EARLIER = "already stored, but read otherwise"
_ABOUT_THE_FOLDER = re.compile(r"[\W_]*(read[\W_]?me|licen[cs]e|copying)(?![a-z])", re.IGNORECASE)
_FILES_NAMED = 4  # in a note


@dataclass
class VersionImport:
    sets: int = 0  # that gained a version
    added: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    columns: list[str] = field(default_factory=list)  # what was understood of each table
    notes: list[str] = field(default_factory=list)
    left_out: Removals = field(default_factory=Removals)


class _Version(NamedTuple):
    name: str
    rows: list[Row]

    @property
    def text(self) -> str:
        return text_of(self.rows)


class _Set(NamedTuple):
    name: str
    versions: list[_Version]


def import_versions(
    workspace: Workspace, paths: Sequence[Path], name: str | None, by_name: bool, columns: Columns, progress: Progress
) -> VersionImport:
    """Store the sets of versions in these files and folders. `name` is for a single set."""
    name = None if name is None else clean_line(name)
    if name is not None and not 0 < len(name) <= limits.ID_CHARACTERS:
        raise ParaloomError(f"The name of a set needs 1 to {limits.ID_CHARACTERS} characters.")
    report = VersionImport()
    sets = read_sets(workspace, paths, name, by_name, columns, report, progress)
    if name and len(sets) > 1:
        raise ParaloomError(
            f"A name is for one set, but these files make {len(sets):,}. Import them one at a time, or ",
            LeaveOut("set"),
        )
    with workspace.store.writing() as connection:
        earlier = EarlierVersions(connection)
        for each in sets:
            _store(connection, each, name, earlier, report)
    if _STORED_EARLIER in report.skipped:
        report.notes.append(
            Message(
                "Some of these versions stay as an earlier Paraloom read them. If they are other versions, rename "
                "them. To have them read afresh, import them again after you take each one out: ",
                Run("remove", outlet="SET/VERSION"),
            )
        )
    if not report.added and report.skipped.keys().isdisjoint((_STORED, _STORED_EARLIER, REMOVED)):
        if report.notes:
            raise ParaloomError("No set has two or more versions. ", report.notes[0])
        raise ParaloomError(
            "A set needs two or more versions that differ. Give their files together, or put each set in a folder. "
            "For a further version of an earlier set, ",
            Add(set="NAME"),
        )
    return report


def read_sets(
    workspace: Workspace,
    paths: Sequence[Path],
    chosen_name: str | None,
    by_name: bool,
    columns: Columns,
    report: VersionImport,
    progress: Progress,
) -> list[_Set]:
    """Read the files, grouped into sets: by their folders, or with `by_name` by their names. Nothing is stored.

    Files that lie together but tell different texts are parted, unless the user has chosen a name for their set.
    """
    folders = [path for path in paths if path.is_dir()]
    if by_name and len(folders) < max(len(paths), 2):
        raise ParaloomError(OptionName("by_name"), " takes two or more folders, one for each version.")
    found = {folder: _readable_files(folder, report) for folder in folders}
    named = [path for path in paths if path not in found]
    tables = _read_tables([path for files in (named, *found.values()) for path in files], columns, report)
    # A table of one version is grouped as any other file is.
    rows = {path: own for path, versions in tables.items() for own in versions.values() if len(versions) == 1}
    whole_sets = {path: versions for path, versions in tables.items() if path not in rows}
    if not chosen_name and len(rows) == 1 and [*named, *chain(*found.values())] == list(rows):
        raise too_few_columns(next(iter(rows)), found=1)
    found = {folder: [path for path in files if path not in whole_sets] for folder, files in found.items()}
    groups = _by_name(found) if by_name else _by_folder(found)
    if loose := [path for path in named if path not in whole_sets]:
        groups.append((_common_name(loose), loose))
    for done, (_, files) in enumerate(groups):
        progress("Reading sets", done, len(groups))
        rows |= {path: read_version(path, workspace.language, report.left_out) for path in files if path not in rows}
    if not by_name and not chosen_name:
        texts = {path: text_of(own) for path, own in rows.items()}
        groups = list(_parted(groups, texts, Tokenizer(workspace.language), report))
    wholes = [(name, _telling_names(files), [rows[path] for path in files]) for name, files in groups]
    wholes += [(path.stem, list(versions), list(versions.values())) for path, versions in whole_sets.items()]
    return [
        _Set(set_name, [version for version in map(_Version, names, own) if version.rows])
        for name, names, versions in wholes
        for set_name, own in in_sets(name, versions, may_divide=not chosen_name).items()
    ]


def _read_tables(files: Sequence[Path], columns: Columns, report: VersionImport) -> dict[Path, dict[str, list[Row]]]:
    """The versions in each of the files that is a table."""
    tables = {}
    for path in filter(is_version_table, files):
        tables[path], understood = read_version_table(path, columns, report.left_out)
        report.columns.append(f"{path.name}: {understood}")
    return tables


def _parted(
    groups: Sequence[tuple[str, list[Path]]], texts: dict[Path, str], tokenizer: Tokenizer, report: VersionImport
) -> Iterator[tuple[str, list[Path]]]:
    """Part each group into the texts that it holds. A file that is alone then is left out."""
    homes = Counter(text for _, files in groups for text in {texts[path] for path in files})
    strays = {text for text, times in homes.items() if times > 1}
    for name, files in groups:
        indexes = same_texts(files, [texts[path] for path in files], strays, tokenizer)
        if len(indexes) == 1:
            yield name, files
            continue
        parts = [[files[index] for index in each] for each in indexes]
        sets = [part for part in parts if len(part) > 1]
        if len(sets) < len(parts):
            report.skipped[_ALONE] += len(parts) - len(sets)
        apart = [part[0].name for part in sorted(parts, key=len)]
        listed = ", ".join(apart[:_FILES_NAMED]) + (" and others" if apart[_FILES_NAMED:] else "")
        report.notes.append(
            Message(
                f"These seem to be different texts, and are kept apart: {listed}. If they are versions of one, "
                "import their files alone and ",
                Add(set="NAME"),
            )
        )
        keeps_name = len(sets) == 1 and name != _common_name(files)
        yield from ((name if keeps_name else _common_name(part), part) for part in sets)


def _readable_files(folder: Path, report: VersionImport) -> list[Path]:
    files = list(visible_files(folder))
    readable = [path for path in files if is_version_file(path) or is_version_table(path)]
    if not readable:
        raise file_error(folder, None, "this folder has no .txt or .docx files, no subtitles and no table.")
    if others := len(files) - len(readable):
        report.skipped["file of another kind"] += others
    about = [path for path in readable if _ABOUT_THE_FOLDER.match(path.name)]
    if about:
        report.skipped["readme or licence"] += len(about)
    return [path for path in readable if path not in about]


def _by_folder(found: dict[Path, list[Path]]) -> list[tuple[str, list[Path]]]:
    """Group the files that lie side by side."""
    groups: defaultdict[Path, list[Path]] = defaultdict(list)
    for files in found.values():
        for path in files:
            groups[path.parent].append(path)
    return [(folder.resolve().name, files) for folder, files in groups.items()]


def _by_name(found: dict[Path, list[Path]]) -> list[tuple[str, list[Path]]]:
    """Group the files that have the same name within their folders."""
    groups: defaultdict[str, list[Path]] = defaultdict(list)
    for folder, files in found.items():
        for path in files:
            name = path.relative_to(folder).with_name(stem(path)).as_posix()
            groups[clean_line(name)].append(path)
    return list(groups.items())


def _common_name(files: Sequence[Path]) -> str:
    """The words that the files' names begin with, such as "pilot" for pilot.dvd.srt and pilot.tv.srt."""
    pieces = zip(*(re.split(r"([ ._-])", stem(path)) for path in files), strict=False)
    prefix = "".join(same[0] for same in takewhile(lambda each: len(set(each)) == 1, pieces))
    return prefix.rstrip(" ._-") or files[0].resolve().parent.name


def _telling_names(files: Sequence[Path]) -> list[str]:
    """The files' names, or those of the first folders that tell them apart."""
    stems = [stem(path) for path in files]
    folders = zip(*(reversed(path.absolute().parts[:-1]) for path in files), strict=False)
    for names in (stems, *folders):
        if len(set(names)) == len(files):
            return list(names)
    return [path.name for path in files]


def _new_versions(
    connection: sa.Connection, given: _Set, chosen_name: str | None, earlier: EarlierVersions, report: VersionImport
) -> tuple[dict[int, _Version], str | None]:
    """The versions that are not stored, by their keys, and the set of the first that is."""
    versions: dict[int, _Version] = {}
    for version in given.versions:
        if versions.setdefault(fingerprint("version", version.text), version) is not version:
            report.skipped[_TWICE] += 1
    query = sa.select(articles.c.key, articles.c.given_story, articles.c.stage).order_by(articles.c.id)
    known = list(rows_with(connection, query, articles.c.key, versions))
    for row in known:
        report.skipped[REMOVED if row.stage == "removed" else _STORED] += 1
        del versions[row.key]
    home = known[0].given_story if known else None
    for key, version in list(versions.items()):
        set_name = home or chosen_name or clean_line(given.name)
        if found := earlier.set_of(set_name, clean_line(version.name), version.text):
            report.skipped[_STORED_EARLIER] += 1
            del versions[key]
            home = home or found
    return versions, home


def _store(
    connection: sa.Connection, given: _Set, chosen_name: str | None, earlier: EarlierVersions, report: VersionImport
) -> None:
    """Store a set's new versions. Files that come with a stored version join its set, whatever their names."""
    versions, home = _new_versions(connection, given, chosen_name, earlier, report)
    if not versions:
        return
    name = home or chosen_name or _free_set_name(connection, clean_line(given.name))
    if chosen_name not in (None, name):
        raise ParaloomError(
            f"One of these versions is in the set {quoted(name)} already. To join it, ", LeaveOut("set")
        )
    in_set = (articles.c.is_version, articles.c.given_story == name)
    taken = set(connection.scalars(sa.select(articles.c.outlet).where(*in_set, IS_ARTICLE)))
    size = len(taken) + len(versions)
    if size < 2:
        report.skipped[_ALONE] += 1
        return
    if size > limits.VERSIONS_IN_A_SET:
        raise ParaloomError(
            f"The set {quoted(name)} would have {size:,} versions, and the limit is {limits.VERSIONS_IN_A_SET}. "
            "If these files are different texts, put the versions of each in a folder of its own."
        )
    for key, version in versions.items():
        wanted = f"{name}/{clean_line(version.name)}"
        outlet = _free_name(wanted, taken)
        if outlet != wanted:
            report.notes.append(
                Message(
                    f"{wanted} is stored with another text, so this one is {outlet}. To drop the earlier one, ",
                    Run("remove", outlet=wanted),
                )
            )
        taken.add(outlet)
        values = {"key": key, "outlet": outlet, "text": version.text, "given_story": name}
        references = [row.reference for row in version.rows]
        values["row_references"] = references if any(references) else []
        connection.execute(articles.insert().values(**values, stage="new", is_version=True))
    first = connection.scalar(sa.select(sa.func.min(articles.c.id)).where(*in_set))
    connection.execute(articles.update().where(*in_set, articles.c.story.is_(None)).values(story=first))
    report.sets += 1
    report.added += len(versions)


def _free_set_name(connection: sa.Connection, name: str) -> str:
    alike = articles.c.given_story.startswith(name, autoescape=True)
    return _free_name(name, set(connection.scalars(sa.select(articles.c.given_story).where(alike))))


def _free_name(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name} ({number})" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)
