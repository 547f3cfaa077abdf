"""Where a release's sentences are sought: on the web with a crawl's manners, in WARC files, or in the user's texts."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

from paraloom_core import limits
from paraloom_core.concurrency import in_threads
from paraloom_core.errors import file_error
from paraloom_core.files import extension
from paraloom_core.progress import Progress
from paraloom_core.settings import CrawlSettings
from paraloom_core.tables.pair_files import Columns
from paraloom_core.text.languages import language_for
from paraloom_crawler.extract.page_reading import ReadingOptions
from paraloom_crawler.fetch.downloads import Failed, Fetcher, GivenUp, Skipped
from paraloom_crawler.ingest.importing import visible_files
from paraloom_crawler.ingest.references import Row
from paraloom_crawler.ingest.removals import Removals
from paraloom_crawler.ingest.saved_pages import SavedPage, archived_page, archived_responses, archived_url
from paraloom_crawler.ingest.version_files import is_version_file, is_version_table, read_version
from paraloom_crawler.ingest.version_tables import read_version_table
from paraloom_crawler.urls import absolute, url_key
from paraloom_export.links_only.fingerprints import Fingerprint, find_in_rows
from paraloom_export.links_only.page_visits import REFUSED, UNREACHABLE, Journal, Visit, visit_of_page, visit_of_status

Wanted = Mapping[str, Collection[Fingerprint]]
"""The sentences that are still missing, by their address."""

NOT_ARCHIVED = "not in the archives"

_RECORDS_A_TICK = 100
_REDIRECT_STATUSES = range(300, 400)


def fetch_pages(
    wanted: Wanted,
    settings: CrawlSettings,
    allow_private: bool,
    options: ReadingOptions,
    journal: Journal,
    progress: Progress,
) -> None:
    """Fetch the wanted pages, several sites at once, and add each visit to the journal.

    A run that was stopped goes on. After one that came to its end, what is missing is tried again.
    """
    urls = [url for url in wanted if url not in journal.tried]
    if not urls:
        return
    fetcher = Fetcher(dict.fromkeys(urls, allow_private), settings, any_site=True)
    fetcher.keep_pauses(journal.pauses)
    by_site = defaultdict(list)
    for url in urls:
        by_site[fetcher.listed_site(url)].append(url)
    before = len(wanted) - len(urls) - len(journal.tried)

    def fetch_site(own: list[str]) -> None:
        with fetcher.visiting(own[0]):
            for url in own:
                visit = _fetch(fetcher, url, wanted[url], options)
                if fetcher.stopping.is_set() and not visit.found:
                    return
                journal.add(visit)

    try:
        in_threads(
            [partial(fetch_site, own) for own in by_site.values()],
            lambda _: progress("Fetching pages", before + len(journal.tried), len(wanted)),
            threads=limits.SITES_AT_ONCE,
            stop=fetcher.close,
        )
    finally:
        journal.add(fetcher.pauses())


def _fetch(fetcher: Fetcher, url: str, wanted: Collection[Fingerprint], options: ReadingOptions) -> Visit:
    try:
        response = fetcher.get(url, limits.PAGE_BYTES)
    except Skipped as reason:
        return Visit(url, REFUSED, str(reason))
    except GivenUp as reason:
        return Visit(url, UNREACHABLE, str(reason))
    except Failed as failure:
        return visit_of_status(url, failure.status, str(failure))
    page = SavedPage(response.body, response.headers.get("Content-Type"), response.url)
    return visit_of_page(url, page, url_key(response.url) != url_key(url), wanted, options)


def archive_files(paths: Sequence[Path]) -> list[Path]:
    """The WARC files that these paths name, or hold."""
    files = []
    for path in paths:
        if not path.exists():
            raise file_error(path, None, "there is no such file. Check the name and the folder.")
        found = [file for file in visible_files(path) if extension(file) == ".warc"] if path.is_dir() else [path]
        if not found:
            raise file_error(path, None, "this folder has no .warc or .warc.gz files.")
        files += found
    return files


def search_archives(
    wanted: Wanted, files: Sequence[Path], options: ReadingOptions, journal: Journal, progress: Progress
) -> None:
    """Search every capture of the wanted pages, and add each visit to the journal.

    The files are read twice, since a redirect may stand before or after the page that it leads to.
    """
    redirects, total = _redirects(files, progress)
    urls_at = defaultdict(list)
    for url in wanted:
        for key in _chain(url_key(url), redirects):
            urls_at[key].append(url)
    read = set()
    for done, (address, record) in enumerate(_responses(files)):
        if done % _RECORDS_A_TICK == 0:
            progress("Searching the archives", done, total)
        urls = [url for url in urls_at.get(url_key(address), ()) if set(wanted[url]) - journal.sentences.keys()]
        if not urls or _target(address, record):
            continue
        page, status = archived_page(record), _status(record)
        for url in urls:
            if not isinstance(page, str):
                missing = set(wanted[url]) - journal.sentences.keys()
                moved = url_key(address) != url_key(url)
                journal.add(visit_of_page(url, page, moved, missing, options))
                read.add(url)
            elif url not in read and status == HTTPStatus.OK:
                journal.add(Visit(url, UNREACHABLE, page))
            elif url not in read:
                journal.add(visit_of_status(url, status, f"HTTP {status}"))
    for url in wanted:
        if url not in journal.visits:
            journal.add(Visit(url, NOT_ARCHIVED))


def _responses(files: Sequence[Path]) -> Iterator[tuple[str, Any]]:
    """Yield each archived response after its address."""
    for file in files:
        for record in archived_responses(file):
            if url := archived_url(record):
                yield url, record


def _redirects(files: Sequence[Path], progress: Progress) -> tuple[dict[int, int], int]:
    """Where each address leads, by their keys, and the number of responses."""
    redirects, count = {}, 0
    for count, (address, record) in enumerate(_responses(files), 1):
        if count % _RECORDS_A_TICK == 0:
            progress("Pages checked", count, None)
        if (target := _target(address, record)) and url_key(target) != url_key(address):
            redirects[url_key(address)] = url_key(target)
    return redirects, count


def _chain(key: int, redirects: dict[int, int]) -> list[int]:
    """The key of an address, and of each that its redirects pass through."""
    keys = [key]
    while keys[-1] in redirects and len(keys) <= limits.REDIRECTS and redirects[keys[-1]] not in keys:
        keys.append(redirects[keys[-1]])
    return keys


def _status(record: Any) -> int:
    """A response's HTTP status, or 0 if it has none."""
    code = record.http_headers.get_statuscode()
    return int(code) if len(code) == 3 and code.isdecimal() else 0


def _target(address: str, record: Any) -> str | None:
    """The address that a response redirects to, if any."""
    location = record.http_headers.get_header("Location")
    return absolute(location, address) if location and _status(record) in _REDIRECT_STATUSES else None


def search_copies(
    wanted: Collection[Fingerprint], paths: Sequence[Path], language: str, columns: Columns, progress: Progress
) -> list[str]:
    """The wanted sentences that these files and folders have. They are read as `import versions` reads them.

    Only the wording counts, so a copy may name, order and number its versions as it likes.
    """
    files = [file for path in paths for file in _version_files(path)]
    texts: list[str] = []
    for done, file in enumerate(files):
        progress("Reading the texts", done, len(files))
        texts += [row.text for rows in _versions(file, language, columns) for row in rows]
    return list(find_in_rows(texts, wanted).values())


def _version_files(path: Path) -> list[Path]:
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
