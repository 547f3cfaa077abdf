"""Turning a file's bytes into text. The sentences are model-written."""

import pytest

from paraloom import ParaloomError
from paraloom_core.files import read_text
from paraloom_core.text.languages import TextSettings, language_for
from support.projects import exported

POLISH = "Świadek powiedział, że śnieg zasypał drogę do Śląska już w piątek."
PLAIN_ROWS = "17,ann,3,plain words\n" * 3000


def read(folder, data, tag, **settings):
    (folder / "a.txt").write_bytes(data)
    return read_text(folder / "a.txt", language_for(tag, TextSettings(**settings)).code_pages)


@pytest.mark.parametrize("before", ["", PLAIN_ROWS], ids=["alone", "after much ASCII"])
@pytest.mark.parametrize(
    ("tag", "encoding", "text"),
    [
        ("ro", "cp1250", "Primăria a închis podul şi piaţa după furtună."),
        ("sr", "cp1250", "Veće je juče zatvorilo most, kaže Đorđe."),
        ("sr", "cp1251", "Веће је јуче затворило мост."),
        ("mk", "cp1251", "Советот ќе го затвори мостот."),
        ("pl", "iso8859-2", POLISH),
        ("pl", "cp1250", POLISH),
        ("und", "cp1250", POLISH),
        ("ru", "koi8-r", "Совет закрыл старый мост в понедельник."),
        ("en", "cp1252", "1,José,3"),
        ("de", "mac-roman", "Die Brücke über den Fluß ist für längere Zeit gesperrt."),
        ("zh", "cp950", "市議會決定從週一開始關閉舊橋。"),
        ("tr", "cp1254", "1,Işık,3"),
        ("tr", "utf-16", "1,Işık,3"),
        ("tr", "utf-16-le", "1,Işık,3\n2,Ada,4"),
        ("en", "utf-16-be", "1,José,3\n2,Ada,4"),
        ("ja", "utf-16-le", "1,市議会は橋を閉鎖した。,3\r\n2,雨が降った。,4"),
        ("tr", "utf-8", "1,Işık,3\n" + "plain words" * 20 + "\0"),
        ("tr", "utf-8-sig", "1,Işık,3"),
    ],
)
def test_a_file_is_read_in_its_own_encoding(tmp_path, tag, encoding, text, before):
    assert read(tmp_path, (before + text).encode(encoding), tag) == before + text


def test_the_owner_s_code_page_wins_over_all_but_unicode(tmp_path):
    legacy = POLISH.encode("iso8859-2")
    assert read(tmp_path, legacy, "pl", code_page="cp1250") == legacy.decode("cp1250")
    assert read(tmp_path, "سلام".encode("mac-farsi"), "fa", code_page="mac-farsi") == "سلام"
    assert read(tmp_path, POLISH.encode(), "pl", code_page="cp1250") == POLISH


def test_an_import_follows_the_owner_s_code_page(project, tmp_path):
    settings = project.folder / "paraloom.toml"
    settings.write_text(settings.read_text("utf-8").replace('# code_page = "cp1252"', 'code_page = "cp852"'), "utf-8")
    (tmp_path / "a.txt").write_text(POLISH, "cp852")
    project.import_articles(tmp_path / "a.txt")
    assert exported(project, "articles")[0]["text"] == POLISH


def test_a_stray_line_in_utf8_is_refused_and_garbles_nothing(tmp_path):
    with pytest.raises(ParaloomError, match=r"line 2: .*not in utf-8"):
        read(tmp_path, f"{POLISH}\n".encode() + "Wałęsa".encode("cp1250"), "pl")
