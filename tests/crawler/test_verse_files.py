"""Verses and their references, as people save them. The sample texts are model-written."""

import pytest

from paraloom_core.text.languages import Language
from paraloom_crawler.ingest.references import Row
from paraloom_crawler.ingest.removals import Removals
from paraloom_crawler.ingest.version_files import read_version
from paraloom_crawler.ingest.version_parts import in_sets
from paraloom_crawler.ingest.version_tables import read_version_table

VERSES = ["The man rowed across,", "and 12 geese flew by.", "(They slept. Then it was day.)"]
PLACES = [(1, 1), (1, 2), (2, 1)]


def lines_read(tmp_path, text):
    (tmp_path / "a.txt").write_text(text, "utf-8")
    return [row[:2] for row in read_version(tmp_path / "a.txt", Language(tag="en"), Removals())]


def table_read(tmp_path, text, columns=None):
    (tmp_path / "a.csv").write_text(text, "utf-8")
    return read_version_table(tmp_path / "a.csv", columns, Removals())


def written(form):
    return "\n".join(form.format(c=c, v=v, text=text) for (c, v), text in zip(PLACES, VERSES, strict=True))


def expected(reference):
    return [(reference.format(c=c, v=v), text) for (c, v), text in zip(PLACES, VERSES, strict=True)]


@pytest.mark.parametrize(
    ("form", "reference"),
    [
        ("{c}|{v}|{text}", "{c}:{v}"),
        ("{c}:{v} {text}\n", "{c}:{v}"),
        ("[{c}.{v}] {text}", "{c}:{v}"),
        ("00{c}:00{v}\t{text}", "{c}:{v}"),
        ("{c}\t{v}\t{text}", "{c}:{v}"),
        ("{c}:{v}\n{text}", "{c}:{v}"),
        ("Fer. {c},{v} {text}", "Fer {c}:{v}"),
        ("FER.{c}.{v} {text}", "FER {c}:{v}"),
        ("Song of Boats|{c}|{v}|{text}", "Song of Boats {c}:{v}"),
        ("2 Ferries\t{c}\t{v}\t{text}", "2 Ferries {c}:{v}"),
        ("नाव {c}:{v} {text}", "नाव {c}:{v}"),
    ],
)
def test_lines_begin_with_references_in_many_forms(tmp_path, form, reference):
    assert lines_read(tmp_path, written(form)) == expected(reference)


@pytest.mark.parametrize(
    "numbers", [("1 ", "2 ", "1 "), ("(١) ", "(٢) ", "(١) "), ("¹", "²", "¹"), ("१. ", "२. ", "१. ")]
)
def test_bare_numbers_that_start_again_stay_distinct(tmp_path, numbers):
    text = "\n".join(number + verse for number, verse in zip(numbers, VERSES, strict=True))
    assert lines_read(tmp_path, text) == list(zip(["1", "2", "1 (2)"], VERSES, strict=True))


def test_wrapped_and_run_on_verses_are_whole_and_headings_stand_apart(tmp_path):
    text = "The Ferry\n\n1:1 The man rowed with\n12 geese. 1:2 They slept.\n"
    text += "Morning\n1:3 It was day.\nAll rose\n\n# Name: Plain"
    assert lines_read(tmp_path, text) == [
        (None, "The Ferry"),
        ("1:1", "The man rowed with 12 geese."),
        ("1:2", "They slept."),
        (None, "Morning"),
        ("1:3", "It was day. All rose"),
    ]


@pytest.mark.parametrize(
    "text", ["0:05 We left.\n0:19 It rained.\n0:42 We slept.", "1914 was cold.\n1918 was warm.\nSo he said."]
)
def test_times_and_years_are_no_references(tmp_path, text):
    assert {reference for reference, _ in lines_read(tmp_path, text)} == {None}


def test_a_paragraph_may_hold_many_verses(tmp_path):
    rows = lines_read(
        tmp_path, "1 He rowed. 2 Geese flew. 3 They slept.\n4 It was day. 5 All rose. 6 He ate.\n7 He left."
    )
    assert [reference for reference, _ in rows] == list("1234567")
    assert rows[4] == ("5", "All rose.")


def test_a_number_that_opens_a_sentence_stays(tmp_path):
    lines = ["12 men came.", "300 geese flew by.", "1.5 million slept."]
    assert lines_read(tmp_path, "\n".join(lines)) == [(None, line) for line in lines]


def test_usfm_loses_its_notes_headings_and_markers(tmp_path):
    text = r"""\id FER A tale
\h Ferry
\c 1
\s1 The crossing
\p \v 1 The \w man|strong="H1"\w* rowed
\q2 across,\f + \fr 1:1 \ft Or: sailed.\f* \v 2 and \add 12\add* geese flew by.\x - \xt 2:1\x*
\c 2
\v 1 \wj (They slept. Then it was day.)\wj*"""
    assert lines_read(tmp_path, text) == expected("FER {c}:{v}")


@pytest.mark.parametrize(
    ("header", "form", "reference"),
    [
        ("Book;Chapter;Verse;Text\n", "Ferry;{c};{v};{text}", "Ferry {c}:{v}"),
        ("id;sura;aya;translation;footnotes\n", "7{c}{v};{c};{v};{text};A long note on verse {c} {text}", "{c}:{v}"),
        ("Text;Reference\n", "{text};Fer {c}:{v}", "Fer {c}:{v}"),
        ("Stelle;Wortlaut\n", "{c}:{v};{text}", "{c}:{v}"),
        ("Buch;Kapitel;Vers;Wortlaut\n", "Ferry;{c};{v};{text}", "Ferry {c}:{v}"),
        ("", "{c};{v};{text}", "{c}:{v}"),
        ("Old;New\n", "{c}:{v} {text};{c}:{v} {text}", "{c}:{v}"),
        ("Old;New\n", "{text};{c}:{v} {text}", "{c}:{v}"),
    ],
)
def test_a_table_has_its_references_in_columns_of_any_name_or_in_its_text(tmp_path, header, form, reference):
    versions, _ = table_read(tmp_path, header + written(form))
    assert {tuple(row[:2] for row in rows) for rows in versions.values()} == {tuple(expected(reference))}


def test_versions_may_stand_below_one_another(tmp_path):
    versions, _ = table_read(tmp_path, "version,verse,text\nA,1,The man rowed.\nB,1,A man sailed.\nA,2,They all slept.")
    assert versions == {
        "A": [Row("1", "The man rowed."), Row("2", "They all slept.")],
        "B": [Row("1", "A man sailed.")],
    }


def test_rows_without_references_are_counted_even_past_an_empty_cell(tmp_path):
    versions, _ = table_read(
        tmp_path, "Old,New\nThe man rowed across.,\nThey slept till day.,They lay asleep till dawn."
    )
    assert [[row.reference for row in rows] for rows in versions.values()] == [["row 1", "row 2"], ["row 2"]]


TABLE = """book;verse;Old;New;set
Ferry;Fer 1:1;The man rowed across.;A man took the boat over.;\u00e9
Ferry;Fer 1:2;They slept.;;e\u0301
Ferry;Fer 1:3;They woke.;;
Ferry;Fer 2:1;Morning came at last.;At last it was day.;two
"""


def test_a_table_has_a_column_for_each_version(tmp_path):
    versions, understood = table_read(tmp_path, TABLE)
    sets = in_sets("a", list(versions.values()), may_divide=True)
    assert {name: [[row.text for row in rows] for rows in own] for name, own in sets.items()} == {
        "\u00e9": [["The man rowed across.", "They slept.", "They woke."], ["A man took the boat over."]],
        "two": [["Morning came at last."], ["At last it was day."]],
    }
    assert understood == "set, book, verse, version1 (Old), version2 (New)"
    versions, _ = table_read(tmp_path, TABLE, {"set": "book", "version1": "New", "version2": "3"})
    assert list(versions) == ["New", "Old"]
    assert {row.set_name for row in versions["Old"]} == {"Ferry"}


@pytest.mark.parametrize(("other_book", "chapters", "sets"), [("Fer", 10, 10), ("Boat", 10, 10), ("Fer", 9, 1)])
def test_a_text_of_many_chapters_makes_a_set_of_each(other_book, chapters, sets):
    versions = [[Row(f"{book} {c}:1", f"Verse {c}.") for c in range(chapters)] for book in ("Fer", other_book)]
    found = in_sets("tale", versions, may_divide=True)
    assert len(found) == sets
    assert all([row.text for row in first] == [row.text for row in second] for first, second in found.values())
    assert in_sets("tale", versions, may_divide=False) == {"tale": versions}


def test_a_book_that_is_typed_in_several_ways_stays_one(tmp_path):
    books = ["FERRY", "Ferry", "Ferry.", "Ferry"]
    rows = [f"{book},1,{verse},The man rowed {'far ' * verse}across." for verse, book in enumerate(books, 1)]
    versions, _ = table_read(tmp_path, "\n".join(["book,chapter,verse,text", *rows]))
    assert [row.reference for row in versions["text"]] == ["Ferry 1:1", "Ferry 1:2", "Ferry 1:3", "Ferry 1:4"]
