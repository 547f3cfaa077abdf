"""Importing articles. Every file is checked before anything is stored, so a bad one changes nothing."""

import os
import pickle
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO

import sqlalchemy as sa

from paraloom_core.concurrency import Workers
from paraloom_core.errors import ParaloomError, file_error
from paraloom_core.files import extension, read_bytes, read_text
from paraloom_core.progress import Progress, batched
from paraloom_core.records import Article
from paraloom_core.remedies import Message, Set
from paraloom_core.store.backlog import file_in_steps
from paraloom_core.store.queries import recall, remember
from paraloom_core.store.schema import articles
from paraloom_core.tables.pair_files import Columns
from paraloom_core.tables.reading import TABLE_EXTENSIONS
from paraloom_core.text.languages import Language
from paraloom_core.text.normalizing import fingerprint
from paraloom_core.workspace import Workspace
from paraloom_crawler.dates import DayOrder, undated_note
from paraloom_crawler.extract.page_reading import PAGES_FOR_PROCESSES, ReadingOptions, read_page, saved_page_options
from paraloom_crawler.ingest.article_store import REMOVED, add_articles
from paraloom_crawler.ingest.article_tables import missed_columns, read_article_table, story_name, table_articles
from paraloom_crawler.ingest.cleaning import Batch, RawArticle, check_length, clean_pickled
from paraloom_crawler.ingest.correcting import CORRECTED, Corrector, TableClaims, claims_of
from paraloom_crawler.ingest.deduplication import KeyedArticle, with_keys
from paraloom_crawler.ingest.saved_pages import SavedPage, saved_pages

_TEXT = {".txt", ".text"}
_PAGES = {".html", ".htm", ".xhtml", ".warc"}
_FEEDS = {".rss", ".atom", ".xml"}
_IN_FOLDERS = _TEXT | _PAGES | TABLE_EXTENSIONS
_CHARACTERS_A_TASK = 2_500_000
_OVERHEAD_CHARACTERS = 500  # an article takes as long as this much more text would
_TASKS_FOR_PROCESSES = 8  # fewer are cleaned sooner than workers start
_FEWEST_UNFILED, _MOST_UNFILED = 100_000, 1_500_000  # keys; those of sketches are held in memory too
_PAGES_A_TASK, _PAGES_A_WRITE = 10, 50
_BOOKMARK = "pages_imported"
_DONE_BEFORE = "read before the interruption"
_SEEN_BEFORE = ("already stored", REMOVED, _DONE_BEFORE)
_SHARED_STORIES = (
    "Story names in {file} that were in use already: {count:,}. Articles with the same name are one story. "
    "If this file numbers its stories afresh, give them names of their own and import it again."
)


@dataclass
class ArticleImport:
    files: int
    added: int = 0
    copies: int = 0  # of those added
    corrected: int = 0  # that were stored with another outlet, date or the like
    skipped: Counter[str] = field(default_factory=Counter)
    columns: list[str] = field(default_factory=list)  # what was understood of each table
    missed: list[str] = field(default_factory=list)  # warnings of outlet and date columns that were not found
    notes: list[str] = field(default_factory=list)


def import_articles(
    workspace: Workspace,
    paths: Sequence[Path],
    order: DayOrder | None,
    columns: Columns,
    workers: Workers,
    progress: Progress,
) -> ArticleImport:
    """Store the articles in these files and folders: texts, tables, feeds, saved pages and WARC archives."""
    files, unknown = _files(paths)
    report = ArticleImport(len(files))
    if unknown:
        report.skipped["file of another kind"] = unknown
    page_files, other_files = _pages_and_others(files)
    tables: dict[str, TableClaims] = {}
    with workspace.alone("articles", wait=True), tempfile.TemporaryFile(dir=workspace.folder) as spool:
        file_in_steps(workspace.store)  # what an interrupted import has left
        raws = _raw_articles(workspace, other_files, order, columns, report, tables)
        sources = _spool(raws, spool, progress)
        pages = _count_pages(page_files, progress)
        _import_spooled(workspace, spool, sources, tables, workers, report, progress)
    if pages:
        _import_pages(workspace, page_files, pages, workers, report, progress)
    if not (report.added or report.corrected) and report.skipped.keys().isdisjoint(_SEEN_BEFORE):
        reasons = ", ".join(f"{reason}: {times}" for reason, times in report.skipped.most_common())
        advice = Message("Check that these are the right files.")
        if report.skipped["no text"] and not workspace.settings.pairing.only_headlines:
            advice += Message(" For titles alone, first ", Set("pairing.parts", "titles"))
        raise ParaloomError(f"No article was found ({reasons or 'no page'}). ", advice)
    return report


def first_articles(
    workspace: Workspace, paths: Sequence[Path], order: DayOrder | None, columns: Columns, size: int
) -> tuple[list[RawArticle | Article | str], ArticleImport]:
    """Read the first few articles as an import would, or for a page why it has none. Nothing is stored."""
    files, _ = _files(paths)
    report = ArticleImport(len(files))
    page_files, other_files = _pages_and_others(files)
    raws = _raw_articles(workspace, other_files, order, columns, report, {})
    options = saved_page_options(workspace.language, workspace.settings.crawl.selectors)
    read = (_read(page, options)[0] for page in saved_pages(page_files))
    from_pages = (found if isinstance(found, str) else found.article for found in read)
    return list(islice(chain(raws, from_pages), size)), report


def _pages_and_others(files: list[tuple[Path, str]]) -> tuple[list[Path], list[tuple[Path, str]]]:
    pages = [path for path, kind in files if kind in _PAGES]
    return pages, [(path, kind) for path, kind in files if kind not in _PAGES]


def _files(paths: Sequence[Path]) -> tuple[list[tuple[Path, str]], int]:
    """The files to read, each with its extension, and how many others the folders hold."""
    files = []
    others = 0
    for path in paths:
        if not path.is_dir():
            files.append((path, extension(path)))
            continue
        visible = [(file, extension(file)) for file in visible_files(path)]
        readable = [(file, kind) for file, kind in visible if kind in _IN_FOLDERS]
        if not readable:
            raise file_error(path, None, "this folder has no .txt, .html, .warc, .csv or .jsonl files.")
        files += readable
        others += len(visible) - len(readable)
    return files, others


def _name_order(name: str) -> tuple[str, str]:
    """A key that sorts the names of files alike on every system. Windows ignores case, and macOS splits accents off."""
    return unicodedata.normalize("NFC", name), name


def visible_files(folder: Path) -> Iterator[Path]:
    """The files in a folder that are not hidden, at any depth, in the order of their names."""
    try:
        children = sorted(os.scandir(folder), key=lambda child: _name_order(child.name))
    except OSError as error:
        raise file_error(folder, None, f"it cannot be read ({error.strerror}).") from None
    for child in children:
        if child.name.startswith((".", "~$", "__MACOSX")):
            continue
        if child.is_dir(follow_symlinks=False):
            yield from visible_files(folder / child.name)
        elif child.is_file():
            yield folder / child.name


def _raw_articles(
    workspace: Workspace,
    files: list[tuple[Path, str]],
    order: DayOrder | None,
    columns: Columns,
    report: ArticleImport,
    tables: dict[str, TableClaims],
) -> Iterator[RawArticle]:
    """Read the articles of texts, feeds and tables, not yet cleaned. `tables` is filled in, by the files' names."""
    language, only_headlines = workspace.language, workspace.settings.pairing.only_headlines
    with workspace.store.reading() as connection:
        stories = set(connection.scalars(sa.select(articles.c.given_story).distinct()))
    for path, kind in files:
        if kind in _TEXT and not columns:
            yield RawArticle(str(path), None, read_text(path))
            continue
        if kind in _FEEDS:
            yield from _feed_articles(path, language)
            continue
        table = read_article_table(path, columns, only_headlines)
        report.columns.append(f"{path.name}: {table.understood()}")
        report.missed += missed_columns(table)
        rows = list(table_articles(table, language, order, only_headlines, report.notes))
        with workspace.store.reading() as connection:
            tables[str(path)] = claims_of(connection, table, rows)
        named = {story_name(table, row) for row in table.rows} - {None}
        if shared := len(named & stories):
            report.notes.append(_SHARED_STORIES.format(file=path.name, count=shared))
        stories |= named
        yield from rows


def _feed_articles(path: Path, language: Language) -> Iterator[RawArticle]:
    from paraloom_crawler.discover.listings import feed_links, item_article, kind_of

    body = read_bytes(path)
    if kind_of(body) != "feed":
        raise file_error(path, None, "this is not an RSS or Atom feed. Give a feed, a table or saved pages.")
    for number, link in enumerate(feed_links(body, "", "", language.tag, language.calendars), 1):
        item = item_article(link)
        cells = {name: getattr(item, name) or "" for name in ("text", "title", "url", "section")}
        yield RawArticle(str(path), number, **cells, date=item.date)


def _spool(raws: Iterable[RawArticle], spool: IO[bytes], progress: Progress) -> list[list[str]]:
    """Check the articles and set them aside on disk, in tasks. Returns for each task the files of its articles."""
    sources = []
    for task in _tasks(raws):
        for raw in task:
            check_length(raw)
        pickle.dump(pickle.dumps(task), spool)
        sources.append([raw.file for raw in task])
        progress("Articles read", sum(map(len, sources)), None)
    spool.seek(0)
    return sources


def _tasks(raws: Iterable[RawArticle]) -> Iterator[list[RawArticle]]:
    """Cut articles into tasks by the amount of text.

    So long articles take no more memory, and keep raters waiting no longer.
    """
    task: list[RawArticle] = []
    characters = 0
    for raw in raws:
        task.append(raw)
        characters += len(raw.text) + _OVERHEAD_CHARACTERS
        if characters >= _CHARACTERS_A_TASK:
            yield task
            task = []
            characters = 0
    if task:
        yield task


def _import_spooled(
    workspace: Workspace,
    spool: IO[bytes],
    sources: list[list[str]],
    tables: dict[str, TableClaims],
    workers: Workers,
    report: ArticleImport,
    progress: Progress,
) -> None:
    """Clean and store the spooled articles. Workers clean the next while this process stores."""
    tasks = (pickle.load(spool) for _ in sources)
    corrector = Corrector(workspace, tables)
    unfiled: dict[int, int] = {}
    done = waiting = filed = 0
    batches = workers.map(clean_pickled, tasks, len(sources) >= _TASKS_FOR_PROCESSES)
    for batch, files in zip(batches, sources, strict=True):
        progress("Storing articles", done, sum(map(len, sources)))
        with_outcomes = corrector.correct(batch, files)
        with workspace.store.writing() as connection:
            _store(connection, with_outcomes, report, unfiled if len(sources) > 1 else None)
        done += len(batch)
        waiting += sum(len(each.sketch) + len(each.line_keys) for each in batch if isinstance(each, KeyedArticle))
        # To file keys is to rewrite an index, so the larger that has grown, the more keys wait.
        if waiting >= min(max(filed, _FEWEST_UNFILED), _MOST_UNFILED):
            file_in_steps(workspace.store)
            filed += waiting
            waiting = 0
            unfiled.clear()
    file_in_steps(workspace.store)


def _store(
    connection: sa.Connection, batch: Batch, report: ArticleImport, unfiled: dict[int, int] | None = None
) -> None:
    outcomes = add_articles(connection, [keyed for keyed in batch if isinstance(keyed, KeyedArticle)], unfiled)
    report.added += outcomes.count("new") + outcomes.count("copy")
    report.copies += outcomes.count("copy")
    reasons = Counter(reason for reason in batch if isinstance(reason, str))
    report.corrected += reasons.pop(CORRECTED, 0)
    report.skipped.update(reasons)
    report.skipped.update(outcome for outcome in outcomes if outcome not in ("new", "copy"))


def _count_pages(files: list[Path], progress: Progress) -> int:
    """Count the pages. Unpacking is quick beside extracting, so a cut-off archive is found before hours are spent."""
    count = 0
    for count, _ in enumerate(saved_pages(files), 1):
        if count % _PAGES_A_WRITE == 0:
            progress("Pages checked", count, None)
    return count


def _import_pages(
    workspace: Workspace, files: list[Path], total: int, workers: Workers, report: ArticleImport, progress: Progress
) -> None:
    """Extract and store saved pages. A bookmark goes with each batch, so that an interrupted import can go on."""
    options = saved_page_options(workspace.language, workspace.settings.crawl.selectors)
    stamps = ((path.resolve(), path.stat().st_size, path.stat().st_mtime_ns) for path in files)
    job = fingerprint(ascii(options), *map(ascii, stamps))
    with workspace.store.reading() as connection:
        earlier, done = recall(connection, _BOOKMARK) or (job, 0)
    if earlier != job:
        done = 0
    if done:
        report.skipped[_DONE_BEFORE] = done
    waiting = batched(islice(saved_pages(files), done, None), _PAGES_A_TASK)
    progress("Extracting pages", done, total)
    read = workers.map(partial(_read_all, options=options), waiting, total - done >= PAGES_FOR_PROCESSES)
    undated = 0
    for batch in batched(chain.from_iterable(read), _PAGES_A_WRITE):
        done += len(batch)
        undated += sum(doubtful_year for _, doubtful_year in batch)
        with workspace.store.writing() as connection:
            _store(connection, [keyed for keyed, _ in batch], report)
            remember(connection, _BOOKMARK, [job, done] if done < total else [])
        progress("Extracting pages", done, total)
    if undated:
        report.notes.append(undated_note(undated))


def _read_all(pages: list[SavedPage | str], options: ReadingOptions) -> list[tuple[KeyedArticle | str, bool]]:
    return [_read(page, options) for page in pages]


def _read(saved: SavedPage | str, options: ReadingOptions) -> tuple[KeyedArticle | str, bool]:
    """The article or why there is none, and whether a doubtful year left it undated."""
    if isinstance(saved, str):
        return saved, False
    page = read_page(saved.data, saved.content_type, saved.url, options, headers=saved.headers)
    if not page.article:
        return page.kind, False
    return with_keys(page.article, page.canonical), page.doubtful_year and not page.article.date
