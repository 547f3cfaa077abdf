"""Cleaning leaves out only what is certainly not the text, and counts it. The sample texts are model-written."""

import zipfile
from pathlib import Path

import pysubs2
import pytest

from paraloom import ParaloomError
from paraloom_core.text.languages import language_for
from paraloom_core.text.words import Tokenizer
from paraloom_crawler.ingest.dialogue import from_cues
from paraloom_crawler.ingest.prose import from_prose
from paraloom_crawler.ingest.removals import Removals
from paraloom_crawler.ingest.subtitle_files import Cue, read_cues, subtitle_format
from paraloom_crawler.ingest.version_groups import same_texts
from paraloom_crawler.ingest.word_files import word_paragraphs, word_table
from support.commands import run_in
from support.projects import exported

ENGLISH = language_for("en")
AROUND = ["So it was.", "Nobody knew.", "It was late."]


def cleaned(texts, tag="en"):
    removals = Removals()
    cues = [Cue(1000 * index, 1000 * index + 900, text) for index, text in enumerate(texts)]
    return from_cues(cues, language_for(tag), removals), removals.counts


@pytest.mark.parametrize(
    "cues",
    [
        ["The witness named the", "FBI", "as the source."],
        ["We wrote to the\nUN SECURITY COUNCIL", "and waited."],
        ["I bought them", "on Amazon.com last night,", "and they never came."],
        ["Go to www.example.com and sign up for it."],
        ["My brother (the older one) came."],
        ["It was\n(or so he said)\nan accident."],
        ["(I never loved him.)"],
        ["(Go away.)"],
        ["(Sorry.)"],
        ["<I will never forgive you>."],
        ["DANGER AHEAD"],
        ["GET OUT\nOF MY HOUSE!"],
        ["The thing about the\nFBI: they never sleep."],
        ["Remember: Anna has the keys."],
        ["It fell to\n-5 degrees in C#."],
    ],
)
def test_speech_stays_whatever_its_form(cues):
    paragraphs, counts = cleaned([*AROUND, *cues, *AROUND])
    assert paragraphs == [*AROUND, " ".join(cues).replace("\n", " "), *AROUND]
    assert not counts


@pytest.mark.parametrize(
    ("cues", "expected", "counts"),
    [
        (["(sighs) We go.", "I think (sighs) so.", "(sighs)"], ["We go.", "I think so."], {"sounds in brackets": 3}),
        (["(Laughs.)", "(Laughs.) Go.", "(DOOR SLAMS.)", "[Door slams.]"], ["Go."], {"sounds in brackets": 4}),
        (["PHONE RINGS", "McBRIDE: Yes?"], ["Yes?"], {"sounds and signs in capitals": 1, "speakers' names": 1}),
        (["Anna: Here.", "Tom: Where?", "Anna: Ask Tom."], ["Here.", "Where?", "Ask Tom."], {"speakers' names": 3}),
        (["Advertise here\nat www.example.org today"], [], {"web addresses": 1}),
        (
            ["♪ Row me over", "♪ To the sea ♪", "Anna left."],
            ["Row me over", "To the sea", "Anna left."],
            {"music notes": 3},
        ),
        ([r"{\p1}m 0 0 l 9 9{\p0}", "Go.{check}"], ["Go."], {"drawings": 1, "markup": 1, "comments": 1}),
    ],
)
def test_what_is_no_speech_is_left_out_and_counted(cues, expected, counts):
    assert cleaned([*AROUND, *cues, *AROUND]) == ([*AROUND, *expected, *AROUND], counts)


@pytest.mark.parametrize("credit", ["Subtitles by n17", "Subtítulos por n17"])
def test_credits_go_from_the_edges_but_speech_without_a_stop_stays(credit):
    paragraphs, counts = cleaned(["Good morning, Anna Holt", "It was so.", *AROUND, "See you", credit])
    assert " ".join(paragraphs) == " ".join(["Good morning, Anna Holt", "It was so.", *AROUND, "See you"])
    assert counts == {"credits": 1}


@pytest.mark.parametrize(
    ("tag", "cues", "expected"),
    [
        ("he", ["\u202b.שלום לך", "?מה קורה -\n.בסדר -", "...רציתי"], ["שלום לך.", "מה קורה?", "בסדר.", "רציתי..."]),
        ("he", ["שלום לך.", "...ואז הלכתי."], ["שלום לך.", "...ואז הלכתי."]),
        ("ar", ["أين (جون)؟", "(ضحك)", "(ماري) ذهبت."], ["أين (جون)؟", "(ماري) ذهبت."]),
        ("zh", ["船来晚了\nThe boat was late.", "是FBI\nIt is the FBI."], ["船来晚了", "是FBI"]),
        ("en", ["船来晚了\nThe boat was late.", "是FBI\nIt is the FBI."], ["The boat was late.", "It is the FBI."]),
        ("zh", ["船来晚了", "OK", "走吧", "Bye"], ["船来晚了", "OK", "走吧", "Bye"]),
        (
            "en",
            ["We bake. You", "We bake. You\nneed flour", "need flour\nand salt."],
            ["We bake. You need flour and salt."],
        ),
        ("en", ["No!", "No!", "Go."], ["No!", "No!", "Go."]),
    ],
)
def test_the_habits_of_a_track_are_undone(tag, cues, expected):
    assert cleaned(cues, tag)[0] == expected


def read_subtitles(name, text):
    path = Path(name)
    return from_cues(read_cues(path, text, subtitle_format(path, text), Removals()), ENGLISH, Removals())


@pytest.mark.parametrize("kind", ["srt", "vtt", "ass", "ssa", "microdvd", "mpl2", "tmp", "ttml", "json"])
def test_every_format_is_told_by_its_content(kind):
    track = pysubs2.SSAFile()
    for second, text in enumerate([r"{\i1}We left in{\i0}\N1945", "at 10:30.00 or 11:45.50."], 1):
        track.append(pysubs2.SSAEvent(start=1000 * second, end=1000 * second + 900, text=text))
    assert read_subtitles("a.txt", track.to_string(kind, fps=25)) == ["We left in 1945 at 10:30.00 or 11:45.50."]


TTML = '<tt xmlns="http://www.w3.org/ns/ttml"><body><div><p {}>We<br/>left.</p></div></body></tt>'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.smi", "<sami><body><SYNC Start=0><P>We<br>left.<SYNC Start=900><P>&nbsp;</body></sami>"),
        ("a.txt", "[00:00.000 --> 00:02.000]  We\n[00:02.000 --> 00:04.000]  left.\n"),
        ("a.sbv", "0:00:01.000,0:00:03.000\nWe\nleft.\n"),
        ("a.srt", "1\n\n00:00:01,000 --> 00:00:02,000\nWe\n\n\n2\n\n00:00:02,000 --> 00:00:03,000\n\nleft.\n"),
        ("a.sub", "{1}{1}23.976\n{10}{50}{y:i}We|/left.\n"),
        ("a.dfxp", TTML.format('begin="10t" end="20t"')),
        ("a.ttml", TTML.format('begin="00:00:01:12" dur="2s"')),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n\nNOTE odd\n\nname\n00:02.000 --> 00:03.000\nWe left.\n"),
    ],
)
def test_formats_are_read_as_other_programs_write_them(name, text):
    assert read_subtitles(name, text) == ["We left."]


def test_broken_subtitles_are_refused_and_prose_about_them_is_none():
    with pytest.raises(ParaloomError, match=r"a\.ttml: these subtitles cannot be read"):
        read_subtitles("a.ttml", TTML[:60])
    assert subtitle_format(Path("a.txt"), "The V4 Styles came at\n10:30:00: late.\nSo it was.") is None


BOOK = """Title: The Mill
*** START OF THE PROJECT GUTENBERG EBOOK THE MILL ***

<I will never forgive you>

(He never came back.)

He bought it on Amazon.com.

[Illustration: The
wheel.]

The river was _very
wide_. The well-
known man came to the riv-
er and sang a well-known song to

12

the <i>wheel</i>.

www.example.com

*** END OF THE PROJECT GUTENBERG EBOOK THE MILL ***
The licence."""


def test_a_book_loses_only_what_its_printer_added():
    removals = Removals()
    paragraphs = [row.text for row in from_prose(BOOK, ENGLISH, removals)]
    assert paragraphs == [
        "<I will never forgive you>",
        "(He never came back.)",
        "He bought it on Amazon.com.",
        "The river was very wide. The well-known man came to the river and sang a well-known song to the wheel.",
    ]
    assert removals.counts.total() == 9
    assert removals.examples["hyphens that cut a word"] == ["riv- er"]


def word_file(path, body, styles=""):
    word = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("_rels/.rels", '<R><R Type="x/officeDocument" Target="word/document.xml"/></R>')
        archive.writestr("word/document.xml", f"<w:document {word}><w:body>{body}</w:body></w:document>")
        archive.writestr("word/styles.xml", f"<w:styles {word}>{styles}</w:styles>")
        archive.writestr("word/footnotes.xml", f"<w:footnotes {word}>{paragraph(run('A note.'))}</w:footnotes>")
    return path


def paragraph(runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def table(*rows):
    cells = ("".join(f"<w:tc>{paragraph(run(cell))}</w:tc>" for cell in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


def test_a_word_file_is_read_as_its_reader_sees_it(tmp_path):
    styles = '<w:style w:styleId="V1"><w:name w:val="toc 1"/></w:style>'
    styles += '<w:style w:styleId="Memo"><w:rPr><w:vanish/></w:rPr></w:style>'
    body = [
        paragraph(run("The Mill 3"), '<w:pStyle w:val="V1"/>'),
        paragraph(run("T"), '<w:framePr w:dropCap="drop"/>'),
        paragraph(
            run("he ") + run("ask ", "<w:vanish/>") + run("man ", '<w:vanish w:val="0"/>'), "<w:rPr><w:del/></w:rPr>"
        ),
        paragraph(run("why ", '<w:rStyle w:val="Memo"/>') + run("rowed."), "<w:rPr><w:vanish/></w:rPr>"),
    ]
    removals = Removals()
    paragraphs = list(word_paragraphs(word_file(tmp_path / "a.docx", "".join(body), styles), removals))
    assert paragraphs == ["", "The man rowed."]
    assert list(removals.examples.values()) == [["The Mill 3"], ["ask", "why"], ["A note."]]


def test_a_word_file_is_a_table_only_with_two_columns_of_text(tmp_path):
    rows = [["Old", "New"], ["The man rowed across.", "A man took the boat over."]]
    both = word_file(tmp_path / "a.docx", paragraph(run("The Mill")) + table(*rows))
    one = word_file(tmp_path / "b.docx", table(["Tom", "The man rowed across."], ["Anna", "And then they slept."]))
    assert word_table(both, Removals()) == list(enumerate(rows, 1))
    assert word_table(one, Removals()) == []


HARBOUR = [
    "The boat came in late. Nobody was on that pier. We waited for an hour, then rain began and all went home.",
    "The boat came far too late. That pier was empty. We waited a whole hour, then rain fell and all walked home.",
]
MARKET = [
    "She sells apples at market each Friday. Her brother carries heavy baskets from their old cart before dawn.",
    "She offers apples at market every Friday. Her brother brings big baskets from their cart before sunrise.",
]
NOTE = "These files were made for our film club. Please do not pass them around."


@pytest.mark.parametrize(
    ("names", "texts", "expected"),
    [
        ("a b c d", [HARBOUR[0], MARKET[0], HARBOUR[1], MARKET[1]], [[0, 2], [1, 3]]),
        ("a notes b", [HARBOUR[0], NOTE, HARBOUR[1]], [[0, 2], [1]]),
        ("x.S01E01 x.1x02", [HARBOUR[0], MARKET[0]], [[0], [1]]),
        ("ep1.a ep1.b ep2.a ep2.b", ["One.", "Two.", "Three.", "Four."], [[0, 1], [2, 3]]),
        ("dvd.e01 tv.e02", HARBOUR, [[0, 1]]),
        ("a b c", [*HARBOUR, "We all went back, for the boat was an hour late and nobody came."], [[0, 1, 2]]),
        ("a b", [HARBOUR[0], MARKET[0]], [[0, 1]]),  # too short to tell
    ],
)
def test_files_are_parted_only_where_they_are_shown_to_differ(names, texts, expected):
    files = [Path(f"{name}.srt") for name in names.split()]
    assert same_texts(files, texts, (), Tokenizer(ENGLISH)) == expected


def test_a_stray_file_joins_no_sets_and_the_summary_shows_what_is_left_out(project, tmp_path):
    for folder, texts in {"x": ["<i>One.</i>", "Two."], "y": ["Three.", "Four."]}.items():
        (tmp_path / "in" / folder).mkdir(parents=True)
        for name, text in zip(["a", "b", "README", "info"], [*texts, "", NOTE], strict=True):
            (tmp_path / "in" / folder / f"{name}.txt").write_text(text, "utf-8")
    output = run_in(project, "import", "versions", tmp_path / "in").stdout
    assert [row["outlet"] for row in exported(project, "articles")] == ["x/a", "x/b", "y/a", "y/b"]
    assert "2 readme or licence" in output and "info.txt" in output and "<i> · </i>" in output
