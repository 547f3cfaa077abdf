"""Files as people really save them."""

import datetime
import gzip
import io
import itertools
import json
import struct
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from paraloom import ParaloomError
from paraloom_core.files import expecting, read_bytes
from paraloom_core.policy import RatingPolicy
from paraloom_core.remedies import ChooseColumns, Set
from paraloom_core.tables.pair_files import read_pairs
from paraloom_core.tables.rating_files import read_ratings
from paraloom_core.tables.spreadsheets import read_workbook
from paraloom_core.tables.writing import write_table
from paraloom_core.text.normalizing import clean_line
from paraloom_crawler.dates import DateReader
from paraloom_identify.evaluation.corpus_files import read_corpus

A, B, C = "Işık söndü, şehir karardı.", 'Vali "sakin olun" dedi.', "NA"
EXPECTED = [("007", A, B, {"Ayşe": 3, "Bora": 0}), ("8", C, A, {"Bora": 5})]
QUOTED_B = '"Vali ""sakin olun"" dedi."'
CLEAN = f'id,sentence1,sentence2,Ayşe,Bora\n007,"{A}",{QUOTED_B},3,0\n8,{C},"{A}",,5\n'
RECORDS = [
    {"id": "007", "sentence1": A, "sentence2": B, "Ayşe": 3, "Bora": 0},
    {"ID": 8, "Sentence1": C, "sentence2": A, "Ayşe": None, "Bora": 5.0},
]
SPELLINGS = {
    "clean.csv": CLEAN.encode(),
    "bom.csv": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old-mac.csv": CLEAN.replace("\n", "\r").encode(),
    "utf16.csv": CLEAN.encode("utf-16"),
    "code-page.csv": CLEAN.encode("cp1254"),
    "packed.CSV.gz": gzip.compress(CLEAN.encode()),
    "titled.csv": f"Ratings, March,,,\n\n{CLEAN},,,,\n\n".encode(),
    "semicolons.csv": f"sep=;\nID;Sentence 1;SENTENCE_2;Ayşe;Bora;Mean;Notes\n"
    f"007;{A};{QUOTED_B};3,0;0,0;1,5;hard\n8;{C};{A};NA;5,0;5;\n".encode(),
    "plain.tsv": f"id\tsentence1\tsentence2\tAyşe\tBora\n007\t{A}\t{B}\t3\t0\n8\t{C}\t{A}\t\t5\n".encode(),
    "excel.txt": f'id\tsentence1\tsentence2\tAyşe\tBora\n007\t"{A}"\t{QUOTED_B}\t3\t0\n8\t{C}\t"{A}"\t\t5\n'.encode(),
    "long.csv": f"Rater,Score,id,s1,s2\n"
    f'Ayşe,3,007,"{A}",{QUOTED_B}\nBora,0,007,"{A}",{QUOTED_B}\nbora,5,8,{C},"{A}"\n'.encode(),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)).encode(),
    "list.json": json.dumps(RECORDS, indent=2).encode(),
}


def saved(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def ratings_in(path):
    with expecting(["cp1254"]):
        return [(p.id, p.sentence1, p.sentence2, p.scores) for p in read_ratings(path).pairs]


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_reads_like_the_clean_file(tmp_path, name):
    assert ratings_in(saved(tmp_path, name, SPELLINGS[name])) == EXPECTED


def test_a_workbook_with_a_cover_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Please fill in the second sheet"])
    sheet = book.create_sheet()
    for row in (["Round 1"], [], list(RECORDS[0]), *(list(record.values()) for record in RECORDS)):
        sheet.append(row)
    book.save(tmp_path / "r.xlsx")
    assert ratings_in(tmp_path / "r.xlsx") == EXPECTED
    sheet = book.create_sheet()
    for row in (["sentence1", "sentence2", "Can"], [A, B, 4]):
        sheet.append(row)
    book.save(tmp_path / "r.xlsx")
    with pytest.raises(ParaloomError, match="several sheets"):
        ratings_in(tmp_path / "r.xlsx")


def test_a_stray_quote_in_a_tsv_swallows_no_row(tmp_path):
    rows = [('"Not yet, he said.', "One."), ("Two.", "Three."), ('That is all."', '"Quoted," she said.')]
    file = saved(tmp_path, "p.tsv", "sentence1\tsentence2\n" + "".join(f"{a}\t{b}\n" for a, b in rows))
    assert [(pair.sentence1, pair.sentence2) for pair in read_pairs(file).pairs] == rows


def test_a_file_with_no_header_and_a_mean_column(tmp_path):
    file = saved(tmp_path, "r.txt", f"2.5\t2\t3\t{A}\t{B}\n4.0\t4\t4\t{B}\tBir şey daha.\n")
    assert [scores for *_, scores in ratings_in(file)] == [{"rater1": 2, "rater2": 3}, {"rater1": 4, "rater2": 4}]


@pytest.mark.parametrize("header", ["", "Sıra\tsentence1\tsentence2\trater1\trater2\n"])
@pytest.mark.parametrize("rows", [2, 3, 6, 9])
def test_the_numbers_of_the_rows_are_no_rater(tmp_path, header, rows):
    text = header + "".join(f"{n}\t{A} {n}\t{B}\t2\t3\n" for n in range(1, rows + 1))
    assert [scores for *_, scores in ratings_in(saved(tmp_path, "r.tsv", text))] == [{"rater1": 2, "rater2": 3}] * rows


def test_rising_scores_beside_the_others_are_a_rater(tmp_path):
    text = "".join(f"{n}\t{n}\t{A} {n}\t{B}\n" for n in range(6))
    assert [scores for *_, scores in ratings_in(saved(tmp_path, "r.tsv", text))] == [
        {"rater1": n, "rater2": n} for n in range(6)
    ]


@pytest.mark.parametrize("name", ["Sid", "Line"])
@pytest.mark.parametrize(
    ("cells", "is_rater"), [(["4", "", "2"], True), (["1", "2", "3"], False), (["0002", "0017", "0240"], False)]
)
def test_a_name_that_may_head_numbers_or_a_rater(tmp_path, name, cells, is_rater):
    text = f"s1,s2,Ada,{name}\n" + "".join(f"a {n},b {n},3,{cell}\n" for n, cell in enumerate(cells))
    assert (name in ratings_in(saved(tmp_path, "r.csv", text))[0][3]) == is_rater


@pytest.mark.parametrize(
    ("column", "cells"), [("label", ["1", "0", ""]), ("Quality", ["yes", "no", "-"]), ("score", ["3,0", "2,99", ""])]
)
def test_labels_of_a_corpus(tmp_path, column, cells):
    text = f"sentence1;sentence2;{column}\n" + "".join(f"a {n};b {n};{cell}\n" for n, cell in enumerate(cells))
    assert [pair.label for pair in read_corpus(saved(tmp_path, "c.csv", text), RatingPolicy())[0]] == [
        1,
        0,
        None,
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("r.csv", "s1,s2,rater,score\na,b,x,3\nc,d,x,7\n", "line 3: '7' under 'score' is not a score"),
        ("r.csv", "s1,s2,Ada,Bo\na,b,3,2.5\n", "line 2: '2.5' under 'Bo'"),
        ("r.csv", "s1,s2,Ada\na,b,3\nc,d,four\ne,f,2\n", "line 3: 'four'"),
        ("r.csv", "s1,s2,rater,score\na,b,x,3\nb,a,x,4\n", "line 3: 'x' gave this pair 3"),
        ("r.csv", "s1,s2,rater,score\na,b,,3\n", "line 2: the rater needs a name"),
        ("r.csv", "s1,s2,Ada\na,,3\n", "line 2: sentence2 is empty"),
        ("r.csv", "s1,s2,Ada\na,b,3\nc, then d,e,3\n", "line 3: it has 4 cells"),
        ("r.csv", 's1,s2,Ada\na,b,3\n"c,d,3\ne,f,3\n', "line 3: a cell that opens"),
        ("r.csv", "s1,s2,Ada,ada\na,b,3,4\n", "two columns are named"),
        ("r.csv", "s1,s2,score\na,b,3\n", "no column is named annotator"),
        ("r.csv", "id,s1,s2,Ada\n1,a,b,3\n1,a,c,3\n", "line 3: line 2 has this id"),
        ("r.csv", "", "no rows"),
        ("r.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        ("r.jsonl", '{"s1": "a", "s2": "b", "Ada": 1}\n{"s1": "a",\n', "line 2: this is not valid JSON"),
        ("r.jsonl", '{"s1": ["a"], "s2": "b", "Ada": 1}\n', "line 1: s1 holds a list"),
        ("r.json", "[" * 100_000, "nested too deeply"),
        ("r.jsonl.gz", gzip.compress(b"{}" * 100)[:-9], "not a whole gzip"),
        ("r.xlsx", "not a workbook", "not a whole .xlsx"),
        ("r.parquet", "PAR1 and no more", "not a whole Parquet"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_named_with_its_line(tmp_path, name, content, message):
    with pytest.raises(ParaloomError, match=message) as raised:
        ratings_in(saved(tmp_path, name, content))
    assert name in str(raised.value)


def test_the_size_limit_holds_after_decompression(tmp_path):
    with pytest.raises(ParaloomError, match="over 1 MB"):
        read_bytes(saved(tmp_path, "big.csv.gz", gzip.compress(bytes(3 << 20))), limit=1 << 20)


sentence = st.text("aç ,;|\"'=+-@1", min_size=1, max_size=12).map(clean_line).filter(bool)


@pytest.mark.parametrize("kind", ["csv", "tsv", "jsonl", "json", "jsonl.gz", "xlsx", "parquet"])
@settings(max_examples=25)
@given(rows=st.lists(st.tuples(sentence, sentence), min_size=1, max_size=4))
def test_what_is_written_reads_back(tmp_path, kind, rows):
    columns = ["sentence1", "sentence2"]
    write_table(tmp_path / f"t.{kind}", columns, [dict(zip(columns, row, strict=True)) for row in rows])
    assert [(pair.sentence1, pair.sentence2) for pair in read_pairs(tmp_path / f"t.{kind}").pairs] == rows


def test_a_formula_stays_text_in_spreadsheets(tmp_path):
    for name in ("t.csv", "t.xlsx"):
        write_table(tmp_path / name, ["text"], [{"text": "=1+1"}])
    assert (tmp_path / "t.csv").read_text("utf-8-sig") == "text\n'=1+1\n"
    assert openpyxl.load_workbook(tmp_path / "t.xlsx").active["A2"].data_type == "s"


def test_a_failed_write_keeps_the_earlier_file(tmp_path):
    file = saved(tmp_path, "t.jsonl", "earlier")
    with pytest.raises(KeyError):
        write_table(file, ["text"], [{"text": "fine"}, {}])
    assert list(tmp_path.iterdir()) == [file] and file.read_text("utf-8") == "earlier"


@pytest.mark.parametrize(
    "text",
    [
        *("2018-06-25", "2018-06-25T23:30:00-05:00", "2018/6/25 15:07:41", "20180625", "2018年6月25日"),
        *("25.06.2018", "25/06/18 10:00", "6/25/2018", "43276", "1529920000", "1529920000000"),
        *("Mon, 25 Jun 2018 10:00:00 +0300", "Pzt, 25 Haz 2018 10:00:00 +0300", "25 Haziran 2018", "June 25, 2018"),
    ],
)
def test_date_spellings(text):
    assert DateReader("tr").read(text) == datetime.date(2018, 6, 25)


@pytest.mark.parametrize("text", ["03/04/2018", "yesterday", "25 June", "2018-02-30", "soon"])
def test_a_doubtful_date_is_not_guessed(text):
    assert DateReader("en").read(text) is None


@pytest.mark.parametrize(
    ("name", "rows", "positive", "debatable"),
    [
        ("msrpc/msr_paraphrase_train.txt", 4076, 2753, 0),
        ("msrpc/msr_paraphrase_test.txt", 1725, 1147, 0),
        ("pan/pan-train.labels", 10_000, 5000, 0),
        ("pan/pan-test_s1.txt", 3000, 1500, 0),
        ("pit2015/dev.data", 4727, 1470, 585),
        ("pit2015/test.data", 972, 175, 134),
        ("pit2015/test.label", 972, 175, 134),
        *((f"stsb/{name}", 5749, 2994, 0) for name in ("stsb-en-train.csv", "stsb-zh-train.csv", "stsb_tr_train.tsv")),
        *((f"stsb/{name}", 1500, 629, 0) for name in ("stsb-en-dev.csv", "stsb-zh-dev.csv", "stsb_tr_dev.tsv")),
        *((f"stsb/{name}", 1379, 673, 0) for name in ("stsb-en-test.csv", "stsb-zh-test.csv", "stsb_tr_test.tsv")),
    ],
)
def test_published_corpora_read_whole(shared, name, rows, positive, debatable):
    labels = [pair.label for pair in read_corpus(shared / "corpora" / name, RatingPolicy())[0]]
    assert (len(labels), labels.count(1), labels.count(None)) == (rows, positive, debatable)


def test_line_aligned_files_must_have_one_length(tmp_path):
    for name, text in {"x_s1.txt": "a\x85a\nb\n", "x_s2.txt": "c\nd\n", "x.labels": "1\n"}.items():
        saved(tmp_path, name, text)
    with pytest.raises(ParaloomError, match=r"x\.labels: it has 1 lines, but x_s1\.txt has 2"):
        read_corpus(tmp_path / "x_s2.txt", RatingPolicy())


def test_the_layout_of_tupc(tmp_path):
    file = saved(tmp_path, "tupc.txt", f"Sentence\tSentence\tLabel\n{A}\t{B}\t1\n".encode("iso-8859-9"))
    with expecting(["cp1254"]):
        pairs = read_corpus(file, RatingPolicy())[0]
    assert [(p.sentence1, p.sentence2, p.label) for p in pairs] == [(A, B, 1)]


def test_parquet_with_gaps(tmp_path):
    import pandas as pd

    frame = pd.DataFrame(
        [dict(zip(RECORDS[0], [str(r.get("id", 8)), *list(r.values())[1:]], strict=True)) for r in RECORDS]
    )
    frame.to_parquet(tmp_path / "r.parquet")
    assert ratings_in(tmp_path / "r.parquet") == EXPECTED


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        (
            "Başlık\nNo;Özgün;Öteki;Ayşe;Bora;Zorluk\n",
            {"id": "no", "sentence1": "ÖZGÜN", "sentence2": "Öteki", "raters": "Ayşe,Bora"},
        ),
        ("sentence2;sentence1;x;Ayşe;Bora;Zorluk\n", {"id": "1", "sentence1": "2", "sentence2": "x", "raters": "4,5"}),
    ],
)
def test_other_headers_can_be_mapped(tmp_path, header, columns):
    file = saved(tmp_path, "r.csv", f"{header}007;{A};{QUOTED_B};3;0;1\n8;{C};{A};;5;2\n")
    read = read_ratings(file, columns)
    assert [(p.id, p.sentence1, p.sentence2, p.scores) for p in read.pairs] == EXPECTED
    assert read.understood.endswith("raters: Ayşe, Bora; not used: Zorluk")
    for wrong, message in (
        ({"sentence1": "Yok"}, "no column is named 'Yok'"),
        ({"sentence1": "2", "sentence2": "2"}, "one column twice"),
        ({"colour": "1"}, "cannot set 'colour'"),
    ):
        with pytest.raises(ParaloomError, match=message):
            read_ratings(file, wrong)


def annotation(who, value, **more):
    remark = {"from_name": "why", "type": "textarea", "value": {"text": ["Hard."]}}
    return {"completed_by": who, "lead_time": 4.5, "result": [{"from_name": "sim", "value": value}, remark], **more}


def test_a_label_studio_export(tmp_path):
    first = [
        annotation({"id": 1, "email": "a@x.example"}, {"choices": ["3 - roughly the same"]}, updated_at="2026-02-02"),
        annotation({"id": 1, "email": "a@x.example"}, {"choices": ["1 - same topic"]}, updated_at="2026-01-01"),
        annotation(2, {"number": 0}),
        annotation(3, {"rating": 5}, was_cancelled=True),
    ]
    workers = [
        {"id": 1, "data": {"text1": A, "text2": B, "score": 0.93}, "annotations": first, "predictions": []},
        {"id": 2, "data": {"text1": C, "text2": A}, "annotations": []},
    ]
    expected = [(None, A, B, {"2": 0, "a@x.example": 3}), (None, C, A, {})]
    assert ratings_in(saved(tmp_path, "full.json", json.dumps(workers))) == expected
    first[2]["result"].append({"from_name": "problem", "value": {"choices": ["Cut off"]}})
    assert ratings_in(saved(tmp_path, "two-controls.json", json.dumps(workers))) == expected
    first[0]["result"].append({"from_name": "sure", "value": {"rating": 5}})
    with pytest.raises(ParaloomError, match="--column score="):
        ratings_in(saved(tmp_path, "two-scores.json", json.dumps(workers)))
    brief = [
        {"id": 1, "text1": A, "text2": B, "score": 1, "annotator": 2, "annotation_id": 9, "rating": [{"rating": 4}]}
    ]
    assert ratings_in(saved(tmp_path, "min.json", json.dumps(brief))) == [(None, A, B, {"2": 4})]


@pytest.mark.parametrize("control", ["sim", "similarity", "rating"])
def test_a_choice_in_the_short_export_outranks_the_score_of_its_task(tmp_path, control):
    brief = [
        {"text1": A, "text2": B, "score": 1, "id": 1, control: "4", "annotator": 2, "annotation_id": 9},
        {"text1": C, "text2": A, "score": 1, "id": 2, "annotator": "", "annotation_id": None},
    ]
    assert ratings_in(saved(tmp_path, "min.json", json.dumps(brief))) == [(None, A, B, {"2": 4}), (None, C, A, {})]


def test_a_score_of_the_pair_is_not_taken_for_the_raters(tmp_path):
    text = "s1,s2,annotator,score,answer\na,b,Ada,3,4\na,b,Bo,3,2\n"
    file = saved(tmp_path, "r.csv", text)
    with pytest.raises(ParaloomError, match="'score' is the same for all raters of a pair, and 'answer' is not"):
        ratings_in(file)
    for column, scores in {"answer": {"Ada": 4, "Bo": 2}, "score": {"Ada": 3, "Bo": 3}}.items():
        assert read_ratings(file, {"score": column}).pairs[0].scores == scores
    assert ratings_in(saved(tmp_path, "r.csv", text.replace("Bo,3", "Bo,1")))[0][3] == {"Ada": 3, "Bo": 1}
    assert ratings_in(saved(tmp_path, "r.csv", text.replace(",4", ",40")))[0][3] == {"Ada": 3, "Bo": 3}


def test_line_numbers_beside_an_answer_of_unknown_name(tmp_path):
    file = saved(tmp_path, "r.csv", "s1,s2,line,annotator,answer\na,b,17,Ada,4\na,b,40,Bo,2\n")
    assert ratings_in(file) == [(None, "a", "b", {"Ada": 4, "Bo": 2})]


def workbook_with(path, rows, strings=()):
    """With the XML of its rows, and shared strings, as Excel saves them."""
    openpyxl.Workbook().save(plain := io.BytesIO())
    kind = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/>'
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        parts = {name: source.read(name).decode() for name in source.namelist()}
        parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", f"{kind}</Types>")
        items = "".join(f"<si><t>{text}</t></si>" for text in strings)
        parts["xl/sharedStrings.xml"] = f'<sst xmlns="{SHEET_MAIN_NS}">{items}</sst>'
        parts["xl/worksheets/sheet1.xml"] = (
            f'<worksheet xmlns="{SHEET_MAIN_NS}"><sheetData>{rows}</sheetData></worksheet>'
        )
        for name, text in parts.items():
            target.writestr(name, text)
    return path


@pytest.mark.parametrize(
    ("stored", "text"),
    [
        ("One_x000D_\ntwo_x000b_three", "One\r\ntwo\vthree"),
        ("_x005F_x000D_ and x005F_ stay", "_x000D_ and x005F_ stay"),
        ("_xD83D__xDE00_ _xD83D_ _x12_", "😀 \ufffd _x12_"),
    ],
)
def test_excels_escapes_are_read(tmp_path, stored, text):
    row = f'<row><c t="s"><v>0</v></c><c t="inlineStr"><is><t>{stored}</t></is></c></row>'
    assert read_workbook(workbook_with(tmp_path / "b.xlsx", row, [stored])) == [[(1, [text, text])]]


def test_any_text_comes_back_from_a_workbook(tmp_path):
    pieces = ["_", "x0041", "_x000D_", "_x005F", "\r", "\n", "\x01", "\uffff"]
    texts = ["a" + "".join(parts) for parts in itertools.product(pieces, repeat=3)]
    write_table(tmp_path / "t.xlsx", ["text"], [{"text": text} for text in texts])
    assert [cell for _, (cell,) in read_workbook(tmp_path / "t.xlsx")[0]] == ["text", *texts]


def test_styled_empty_cells_do_not_widen_a_sheet(tmp_path):
    rows = "".join(f'<row r="{n}"><c r="B{n}"><v>{n}</v></c><c r="XFD{n}" s="0"/></row>' for n in (1, 100_000))
    assert read_workbook(workbook_with(tmp_path / "b.xlsx", rows)) == [[(1, ["", "1"]), (100_000, ["", "100000"])]]


def test_a_workbook_gives_its_cells_as_text(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([None, "007", 7, 2.5, datetime.datetime(2018, 6, 25), True, "#N/A"])
    book.active.sheet_state = "hidden"
    book.active = book.create_sheet()
    book.save(tmp_path / "b.xlsx")
    assert read_workbook(tmp_path / "b.xlsx") == [[(1, ["", "007", "7", "2.5", "2018-06-25T00:00:00", "True", "#N/A"])]]


def test_a_formula_gives_the_value_that_was_saved(tmp_path):
    row = '<row><c><f>2+2</f><v>4</v></c><c t="str"><f>A1</f><v>007</v></c></row>'
    assert read_workbook(workbook_with(tmp_path / "b.xlsx", row)) == [[(1, ["4", "007"])]]


def open_document_with(path, rows):
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    sheet = f'<office:spreadsheet><table:table table:name="One">{rows}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(path, "w") as target:
        target.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        target.writestr("META-INF/manifest.xml", "<manifest/>")
        target.writestr(
            "content.xml",
            f"<office:document-content {namespaces}><office:body>{sheet}</office:body></office:document-content>",
        )
    return path


def open_document_row(cells, rows=1, columns=1):
    filled = "".join(
        f'<table:table-cell office:value-type="string" table:number-columns-repeated="{columns}">'
        f"<text:p>{cell}</text:p></table:table-cell>"
        for cell in cells
    )
    margin = '<table:table-cell table:number-columns-repeated="1000"/>'
    return f'<table:table-row table:number-rows-repeated="{rows}">{filled}{margin}</table:table-row>'


def test_an_open_document_sheet_with_its_empty_margins(tmp_path):
    rows = "".join(map(open_document_row, [RECORDS[0], ["007", A, B, 3, 0], [8, C, A, "", 5]]))
    assert ratings_in(open_document_with(tmp_path / "r.ods", rows + open_document_row([], 1_000_000))) == EXPECTED


ONE = "<c><v>1</v></c>"


@pytest.mark.parametrize(
    ("name", "rows", "message"),
    [
        ("b.xlsx", f'<row>{ONE}</row><row><c r="CU900000"><v>1</v></c></row>', "row 900,000 and column 99"),
        ("b.xlsx", f'<row>{ONE * 99}</row><row r="900000">{ONE}</row>', "row 900,000 and column 99"),
        ("b.xlsx", f"<row>{'<c/>' * 16_000}</row>" * 100, "unpacks to 6 MB"),
        ("b.ods", open_document_row(["x"], 900_000, 99), "row 900,000 and column 99"),
    ],
    ids=["a stray cell", "cells with no address", "empty cells", "repeated cells"],
)
def test_a_small_workbook_that_would_fill_the_memory_is_refused(tmp_path, name, rows, message):
    file = (workbook_with if name == "b.xlsx" else open_document_with)(tmp_path / name, rows)
    with pytest.raises(ParaloomError, match=message):
        read_workbook(file)


def test_an_xls_workbook_that_states_a_huge_sheet_is_refused(tmp_path):
    dimensions = struct.pack("<HHIIHHH", 0x200, 14, 0, 65_536, 0, 256, 0)
    with pytest.raises(ParaloomError, match="row 65,536 and column 256"):
        read_workbook(saved(tmp_path, "b.xls", b"\xd0\xcf\x11\xe0" + dimensions))


def test_in_a_project_another_scale_is_a_setting(tmp_path):
    with pytest.raises(ParaloomError) as refusal:
        ratings_in(saved(tmp_path, "r.csv", "s1,s2,Ada,Bo\na,b,3,7\n"))
    remedies = [piece for piece in refusal.value.message.pieces if not isinstance(piece, str)]
    assert remedies == [ChooseColumns({"ignore": "Bo"}), Set("rating.scale")]
