"""Pages from saved HTML files and WARC archives."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed

from paraloom_core import limits
from paraloom_core.errors import file_error
from paraloom_core.files import read_bytes
from paraloom_crawler.urls import absolute


class SavedPage(NamedTuple):
    data: bytes
    content_type: str | None = None
    url: str | None = None


def html_page(path: Path) -> SavedPage:
    return SavedPage(read_bytes(path, limits.PAGE_BYTES))


def warc_pages(path: Path) -> Iterator[SavedPage | str]:
    """Each HTML response, or the reason why a response is none."""
    try:
        with path.open("rb") as stream:
            for record in ArchiveIterator(stream):
                if record.rec_type != "response" or not record.http_headers:
                    continue
                content_type = record.http_headers.get_header("Content-Type", "text/html")
                if record.http_headers.get_statuscode() != "200" or "html" not in content_type.lower():
                    yield "not a web page"
                    continue
                data = record.content_stream().read(limits.PAGE_BYTES + 1)
                if len(data) > limits.PAGE_BYTES:
                    yield "too large"
                    continue
                record.raw_stream.read(limits.PAGE_BYTES)
                if record.raw_stream.limit:
                    raise EOFError
                url = absolute(record.rec_headers.get_header("WARC-Target-URI", ""))
                yield SavedPage(data, content_type, url)
    except (ArchiveLoadFailed, EOFError, zlib.error):
        raise file_error(path, None, "this is not a whole WARC file. Copy or download it again.") from None
    except OSError as error:
        raise file_error(path, None, f"it cannot be read ({error.strerror}).") from None
