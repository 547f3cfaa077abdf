"""Pages from saved HTML files and WARC archives."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import urllib3
from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed

from paraloom_core import limits
from paraloom_core.errors import file_error
from paraloom_core.files import extension, open_bytes, read_bytes
from paraloom_crawler.extract.parsing import UNREADABLE_CODING, is_binary
from paraloom_crawler.urls import absolute

_BETWEEN_RECORDS = b"\r\n" * 4  # two by the standard; some writers add more


class SavedPage(NamedTuple):
    data: bytes
    content_type: str | None = None
    url: str | None = None
    headers: Sequence[tuple[str, str]] = ()


def saved_pages(files: Iterable[Path]) -> Iterator[SavedPage | str]:
    """Each page, or the reason why a response in an archive is none."""
    for path in files:
        if extension(path) == ".warc":
            with _refusing_damage(path):  # which may show only as a page is read
                yield from map(archived_page, archived_responses(path))
        else:
            yield SavedPage(read_bytes(path, limits.PAGE_BYTES))


def archived_responses(path: Path) -> Iterator[Any]:
    """The HTTP responses in a WARC file, as warcio's records. Each can be read only until the next is asked for."""
    # warcio could unpack it, but would take a file that is cut off for a shorter one.
    with _refusing_damage(path), open_bytes(path) as stream:
        guard = _HeaderGuard(stream)
        records = ArchiveIterator(guard)
        end = 0
        for record in records:
            guard.allowance = None
            if record.rec_type == "response" and record.http_headers:
                yield record
            while record.raw_stream.read(limits.MIB):
                pass
            if record.length is None or record.raw_stream.limit:
                raise EOFError
            guard.allowance = limits.WARC_HEADER_BYTES
            end = records.get_record_offset() + records.get_record_length()
        if stream.read(1) or stream.tell() > end + len(_BETWEEN_RECORDS):
            raise EOFError


class _HeaderGuard:
    """A stream that can end a search for the end of a record's headers, which warcio would gather without limit."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._stream = stream
        self.tell = stream.tell
        self.allowance: int | None = limits.WARC_HEADER_BYTES  # None within a record's body

    def read(self, size: int = -1) -> bytes:
        data = self._stream.read(size)
        if self.allowance is not None:
            self.allowance -= len(data)
            if self.allowance < 0:
                raise EOFError
        return data


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (ArchiveLoadFailed, EOFError, zlib.error, gzip.BadGzipFile):
        raise file_error(path, None, "this is not a whole WARC file. Copy or download it again.") from None
    except OSError as error:
        raise file_error(path, None, f"it cannot be read ({error.strerror}).") from None


def archived_page(record: Any) -> SavedPage | str:
    """The page in a WARC record, or the reason why it holds none."""
    content_type = record.http_headers.get_header("Content-Type", "text/html")
    if record.http_headers.get_statuscode() != "200" or "html" not in content_type.lower():
        return "not a web page"
    is_chunked = "chunked" in record.http_headers.get_header("Transfer-Encoding", "").lower()
    stream = ChunkedDataReader(record.raw_stream) if is_chunked else record.raw_stream
    data = stream.read(limits.PAGE_BYTES + 1)
    coding = record.http_headers.get_header("Content-Encoding")
    if coding and len(data) <= limits.PAGE_BYTES:
        data = _unpacked(data, coding, limits.PAGE_BYTES)
    if data is None:
        return UNREADABLE_CODING
    if len(data) > limits.PAGE_BYTES:
        return "too large"
    return SavedPage(data, content_type, archived_url(record), record.http_headers.headers)


def _unpacked(body: bytes, coding: str, limit: int) -> bytes | None:
    """Undo gzip, deflate, Brotli or zstd, up to one byte past the limit. None for another coding, or damaged data."""
    response = urllib3.HTTPResponse(io.BytesIO(body), {"Content-Encoding": coding}, preload_content=False)
    try:
        data = response.read(limit + 1)
    except urllib3.exceptions.DecodeError:
        data = body  # some archivers unpack the body, and leave the header as it was
    return None if is_binary(data) else data


def archived_url(record: Any) -> str | None:
    return absolute(record.rec_headers.get_header("WARC-Target-URI", ""))
