"""Small files that would fill the memory when unpacked."""

import gzip
import io
import struct
import zipfile

import docx
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from paraloom import ParaloomError
from paraloom_core import limits
from paraloom_core.tables.spreadsheets import read_workbook
from paraloom_core.tables.structured import read_parquet
from paraloom_core.tables.xls_strings import shared_characters
from paraloom_crawler.ingest.removals import Removals
from paraloom_crawler.ingest.saved_pages import saved_pages
from paraloom_crawler.ingest.word_files import word_paragraphs

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
SHEET = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LONG = "word " * 100_000
REFUSAL = "unpacks to .* MB or more"


def saved_with(document, path, parts):
    document.save(plain := io.BytesIO())
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        for name, data in ({name: source.read(name) for name in source.namelist()} | parts).items():
            target.writestr(name, data)
    return path


def word_file(path, body):
    document = f'<w:document xmlns:w="{WORD}"><w:body>{body}</w:body></w:document>'
    return saved_with(docx.Document(), path, {"word/document.xml": document})


def test_a_word_file_of_empty_paragraphs_is_refused_and_nothing_is_stored(project, tmp_path):
    (tmp_path / "a.txt").write_text("One.")
    packed = word_file(tmp_path / "b.docx", "<w:p/>" * (limits.HARMLESS_BYTES // 6))

    with pytest.raises(ParaloomError, match=REFUSAL):
        project.import_versions(tmp_path / "a.txt", packed)

    assert project.status().articles == 0


def test_a_long_word_file_is_read_whole_without_its_text_boxes(tmp_path):
    box = "<w:r><w:txbxContent><w:p><w:r><w:t>Aside</w:t></w:r></w:p></w:txbxContent></w:r>"
    tab_stop = "<w:pPr><w:tabs><w:tab/></w:tabs></w:pPr>"
    paragraph = '<w:p>{}<w:r><w:t>Ün {}</w:t><w:br w:type="page"/></w:r>{}<w:r><w:br/><w:t>.</w:t></w:r></w:p>'
    body = "".join(paragraph.format(tab_stop, number, box) for number in range(6000))

    paragraphs = list(word_paragraphs(word_file(tmp_path / "a.docx", body), Removals()))

    assert paragraphs == [f"Ün {number}\n." for number in range(6000)]


def test_a_workbook_that_repeats_a_long_text_is_refused(tmp_path):
    rows = '<row><c t="s"><v>0</v></c></row>' * 200
    parts = {
        "xl/sharedStrings.xml": f'<sst xmlns="{SHEET}"><si><t>{LONG}</t></si></sst>',
        "xl/worksheets/sheet1.xml": f'<worksheet xmlns="{SHEET}"><sheetData>{rows}</sheetData></worksheet>',
    }
    with pytest.raises(ParaloomError, match=REFUSAL):
        read_workbook(saved_with(openpyxl.Workbook(), tmp_path / "a.xlsx", parts))


def test_an_old_workbook_that_repeats_a_long_text_is_refused(tmp_path):
    def record(kind, body):
        return struct.pack("<HH", kind, len(body)) + body

    start = record(0x809, struct.pack("<HH12x", 0x600, 5))
    formatted = struct.pack("<HBH", 2, 8, 1) + b"no" + bytes(4)
    strings = record(0xFC, bytes(8) + formatted + struct.pack("<HB", 12_000, 0) + b"a" * 8000)
    strings += record(0x3C, b"\x01" + ("ş" * 4000).encode("utf-16-le"))
    cells = b"".join(record(0xFD, struct.pack("<HHHI", row, 0, 0, min(row, 1))) for row in range(6001))
    data = b"\xd0\xcf\x11\xe0" + start + strings + cells
    (tmp_path / "a.xls").write_bytes(data)

    assert shared_characters(data) == 2 + 6000 * 12_000
    with pytest.raises(ParaloomError, match=REFUSAL):
        read_workbook(tmp_path / "a.xls")


def test_an_open_document_sheet_that_repeats_a_long_text_is_refused(tmp_path):
    row = f'<table:table-row table:number-rows-repeated="200"><table:table-cell><text:p>{LONG}</text:p>'
    with zipfile.ZipFile(tmp_path / "a.ods", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("content.xml", f"{row}</table:table-cell></table:table-row>")
    with pytest.raises(ParaloomError, match=REFUSAL):
        read_workbook(tmp_path / "a.ods")


@pytest.mark.parametrize("kind", ["text", "list", "rows"])
def test_a_parquet_file_that_repeats_itself_is_refused_before_it_is_unpacked(tmp_path, monkeypatch, kind):
    texts = pa.DictionaryArray.from_arrays([0] * 200, [LONG])
    columns = {"text": texts, "list": pa.ListArray.from_arrays([0, 200], texts), "rows": pa.nulls(3_000_000, pa.int8())}
    pq.write_table(pa.table({"text": columns[kind]}), tmp_path / "a.parquet", store_schema=False)
    monkeypatch.delattr(pq.ParquetFile, "iter_batches")
    with pytest.raises(ParaloomError, match=REFUSAL):
        read_parquet(tmp_path / "a.parquet")


def test_a_warc_record_with_endless_headers_is_refused(tmp_path):
    record = b"WARC/1.0\r\n" + b"X: a\r\n" * (limits.WARC_HEADER_BYTES // 4) + b"Content-Length: 0\r\n\r\n\r\n\r\n"
    (tmp_path / "a.warc.gz").write_bytes(gzip.compress(record))
    with pytest.raises(ParaloomError, match="not a whole WARC"):
        list(saved_pages([tmp_path / "a.warc.gz"]))
