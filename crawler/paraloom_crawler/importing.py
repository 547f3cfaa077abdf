"""Importing articles. Every file is read before anything is stored, so a bad one changes nothing."""

import pickle
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path

from paraloom_core.batches import batched
from paraloom_core.dates import DayOrder
from paraloom_core.errors import ParaloomError, file_error
from paraloom_core.files import extension
from paraloom_core.languages import Language
from paraloom_core.progress import Progress
from paraloom_core.tables.columns import ARTICLE_COLUMNS
from paraloom_core.tables.pair_files import Columns
from paraloom_core.tables.reading import TABLE_EXTENSIONS, read_table
from paraloom_core.tasks import Tasks
from paraloom_core.workspace import Workspace
from paraloom_crawler.archive import Entry, add_articles, entry_for
from paraloom_crawler.article_files import table_articles, text_article
from paraloom_crawler.pages import PAGES_FOR_PROCESSES, ReadingOptions, read_page
from paraloom_crawler.saved_pages import SavedPage, html_page, warc_pages

_TEXT = {".txt", ".text"}
_PAGES = {".html", ".htm", ".xhtml", ".warc"}
_IN_FOLDERS = _TEXT | _PAGES | TABLE_EXTENSIONS
_BATCH = 200
_PAGES_A_TASK = 10


@dataclass
class ArticleImport:
    files: int
    added: int = 0
    copies: int = 0  # of those added
    skipped: Counter[str] = field(default_factory=Counter)
    columns: list[str] = field(default_factory=list)  # what was understood of each table


def import_articles(
    workspace: Workspace,
    paths: Sequence[Path],
    order: DayOrder | None,
    columns: Columns,
    tasks: Tasks,
    progress: Progress,
) -> ArticleImport:
    files, others = _files(paths)
    report = ArticleImport(len(files), skipped=+Counter({"file of another kind": others}))
    not_pages = [path for path in files if extension(path) not in _PAGES]
    written = _written(not_pages, workspace.language, order, columns, report.columns)
    saved = _saved([path for path in files if extension(path) in _PAGES], workspace, tasks)
    with tempfile.TemporaryFile(dir=workspace.folder) as spool:
        sizes = []
        for batch in batched(chain(written, saved), _BATCH):
            entries = [entry for entry in batch if isinstance(entry, Entry)]
            report.skipped.update(reason for reason in batch if isinstance(reason, str))
            pickle.dump(entries, spool)
            sizes.append(len(entries))
            progress("Articles read", sum(sizes), None)
        if not (total := sum(sizes)):
            reasons = ", ".join(f"{reason}: {times}" for reason, times in report.skipped.most_common())
            raise ParaloomError(f"No article was found ({reasons or 'no page'}). Check that these are the right files.")
        spool.seek(0)
        outcomes: Counter[str] = Counter()
        for _ in sizes:
            entries = pickle.load(spool)
            with workspace.store.writing() as connection:
                outcomes.update(add_articles(connection, entries))
            progress("Articles stored", outcomes.total(), total)
    report.added, report.copies = outcomes["new"] + outcomes["copy"], outcomes["copy"]
    report.skipped += Counter({"already stored": outcomes["known"]})
    return report


def _files(paths: Sequence[Path]) -> tuple[list[Path], int]:
    """The files to read, and how many others the folders hold."""
    files, others = [], 0
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        visible = [
            file
            for file in sorted(path.rglob("*"))
            if not any(part.startswith((".", "~$", "__MACOSX")) for part in file.relative_to(path).parts)
            and file.is_file()
        ]
        readable = [file for file in visible if extension(file) in _IN_FOLDERS]
        if not readable:
            raise file_error(path, None, "this folder has no .txt, .html, .warc, .csv or .jsonl files.")
        files += readable
        others += len(visible) - len(readable)
    return files, others


def _written(
    files: list[Path], language: Language, order: DayOrder | None, columns: Columns, understood: list[str]
) -> Iterator[Entry | str]:
    for path in files:
        if extension(path) in _TEXT and not columns:
            articles = iter([text_article(path, language)])
        else:
            table = read_table(path, ARTICLE_COLUMNS, language.code_page, columns)
            understood.append(f"{path.name}: {table.understood()}")
            articles = table_articles(table, language, order)
        for article in articles:
            yield entry_for(article) if article.text else "no text"


def _saved(files: list[Path], workspace: Workspace, tasks: Tasks) -> Iterator[Entry | str]:
    pages = chain.from_iterable(warc_pages(path) if extension(path) == ".warc" else [html_page(path)] for path in files)
    if first := list(islice(pages, PAGES_FOR_PROCESSES)):
        options = ReadingOptions(workspace.language.tag, True, workspace.settings.crawl.selectors)
        batches = batched(chain(first, pages), _PAGES_A_TASK)
        for entries in tasks.map(partial(_read_all, options=options), batches, len(first) == PAGES_FOR_PROCESSES):
            yield from entries


def _read_all(pages: list[SavedPage | str], options: ReadingOptions) -> list[Entry | str]:
    return [_read(page, options) for page in pages]


def _read(saved: SavedPage | str, options: ReadingOptions) -> Entry | str:
    if isinstance(saved, str):
        return saved
    page = read_page(*saved, options)
    return entry_for(page.article, page.canonical) if page.article else page.kind
