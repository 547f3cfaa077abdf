"""Looking for a release's sentences in the user's own copy of a text that has versions."""

from collections.abc import Collection, Sequence
from pathlib import Path

from paraloom_core.errors import file_error
from paraloom_core.progress import Progress
from paraloom_core.tables.pair_files import Columns
from paraloom_core.text.languages import language_for
from paraloom_crawler.ingest.importing import visible_files
from paraloom_crawler.ingest.references import Row
from paraloom_crawler.ingest.removals import Removals
from paraloom_crawler.ingest.version_files import is_version_file, is_version_table, read_version
from paraloom_crawler.ingest.version_tables import read_version_table
from paraloom_export.links_only.fingerprints import Fingerprint, find_in_rows


def search_copies(
    wanted: Collection[Fingerprint], paths: Sequence[Path], language: str, columns: Columns, progress: Progress
) -> list[str]:
    """The wanted sentences that these files and folders have. They are read as `import versions` reads them.

    Only the wording counts, so a copy may name, order and number its versions as it likes.
    """
    files = [file for path in paths for file in _files(path)]
    texts: list[str] = []
    for done, file in enumerate(files):
        progress("Reading the texts", done, len(files))
        texts += [row.text for rows in _versions(file, language, columns) for row in rows]
    return list(find_in_rows(texts, wanted).values())


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if files := [file for file in visible_files(path) if is_version_file(file) or is_version_table(file)]:
        return files
    raise file_error(path, None, "this folder has no .txt or .docx files, no subtitles and no table.")


def _versions(file: Path, language: str, columns: Columns) -> list[list[Row]]:
    if is_version_table(file):
        versions, _ = read_version_table(file, columns, Removals())
        return list(versions.values())
    return [read_version(file, language_for(language), Removals())]
