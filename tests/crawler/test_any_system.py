"""Imports give the same on every system, and in every time zone."""

import io
import os
import subprocess
import sys
import unicodedata

import pytest

from paraloom.web.upload_storing import Upload
from paraloom_crawler.ingest.importing import visible_files

IN_ORDER = ["B.txt", "Z/a.txt", "_.txt", "a.txt", "f.txt", "é.txt", "ö/a.txt"]
READ_DATES = """
from paraloom_crawler.dates import DateReader
for text in ("30 Aralık 2011", "30 Aralık 2011 00:30 +0900", "30 Aralık 2011 23:30 -0800", "9 Dey 1390"):
    print(DateReader("tr").read(text))
"""


def test_dates_do_not_depend_on_the_machines_zone():
    zone = {"TZ": "XXX+11"}  # behind UTC, and in no list of zones
    run = subprocess.run([sys.executable, "-c", READ_DATES], env=os.environ | zone, capture_output=True, text=True)
    assert run.stdout.split() == ["2011-12-30"] * 4, run.stderr


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_folder_and_an_upload_are_read_in_one_order(tmp_path, form):
    names = [unicodedata.normalize(form, name) for name in reversed(IN_ORDER)]
    folder = tmp_path / "texts"
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()

    found = [file.relative_to(folder).as_posix() for file in visible_files(folder)]
    upload = Upload.receive(tmp_path, [(name, io.BytesIO()) for name in names], "")

    assert [unicodedata.normalize("NFC", name) for name in found] == IN_ORDER
    assert [file.as_posix() for file in upload.files] == IN_ORDER
