"""Versions of one text, as people save them. The sample texts are model-written."""

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from paraloom import ParaloomError
from paraloom_core import limits
from paraloom_core.files import expecting
from paraloom_core.store.schema import articles
from paraloom_core.text.languages import Language
from paraloom_crawler.ingest.removals import Removals
from paraloom_crawler.ingest.version_files import read_version
from support.commands import run_in
from support.projects import exported

ENGLISH = Language(tag="en", abbreviations="mr")

SRT = """1
00:00:01,000 --> 00:00:03,000
Subtitles by Some Body

2
00:00:10,000 --> 00:00:12,000
{\\an8}<i>We must leave
before the tide turns.</i>

3
00:00:12,100 --> 00:00:14,000
- [door slams] Who is it?
- MARA: Only me &amp; the dog.

4
00:00:14,100 --> 00:00:15,000
(thunder
rumbles)

5
00:00:15,100 --> 00:00:16,000
I told the boy...

6
00:00:16,100 --> 00:00:17,000
...to wait for Mr.
Holt at 10:30.

7
00:00:17,100 --> 00:00:18,000
Visit www.subs.example today!

8
00:00:18,100 --> 00:00:19,000
DOG BARKING
♪ ♪

9
00:00:19,100 --> 00:00:20,000
Did he? -No.

10
00:00:50,000 --> 00:00:52,000
<font color="#ffff00">Translation: Some Body.</font>
"""
SPOKEN = [
    "We must leave before the tide turns.",
    "Who is it?",
    "Only me & the dog.",
    "I told the boy to wait for Mr. Holt at 10:30.",
    "Did he?",
    "No.",
]
VTT = """WEBVTT - a title

STYLE
::cue { color: red }

opening
00:10.000 --> 00:12.000 align:start position:10%
<v Mara>We must<00:10.500><c> leave</c><00:11.000> before

NOTE this was hard to hear

2nd cue
00:12.000 --> 00:14.000
We must leave before
the tide turns.
"""


def read(tmp_path, name, content, language=ENGLISH):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return [row.text for row in read_version(tmp_path / name, language, Removals())]


def srt(*cues):
    return "".join(f"{n + 1}\n00:00:{n:02},000 --> 00:00:{n:02},900\n{cue}\n\n" for n, cue in enumerate(cues))


@pytest.mark.parametrize("name", ["a.srt", "a.txt"])
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_only_speech_is_left_of_subtitles(tmp_path, name, encoding, line_end):
    assert read(tmp_path, name, SRT.replace("\n", line_end).encode(encoding)) == SPOKEN


def test_webvtt_loses_its_notes_names_and_repeated_lines(tmp_path):
    assert read(tmp_path, "a.vtt", VTT) == SPOKEN[:1]


def test_a_legacy_encoding_is_that_of_the_language(tmp_path):
    track = srt("- Где ты был?", "- Я ждал тебя", "у реки.").encode("cp1251")
    with expecting(["cp1251"]):
        lines = read(tmp_path, "a.srt", track, Language(tag="ru"))
    assert lines == [
        "Где ты был?",
        "Я ждал тебя у реки.",
    ]


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (["字幕：某人", "我们必须\n马上离开", "（雷声）", "-是谁\n-是我"], ["我们必须马上离开", "是谁", "是我"]),
        (["يجب أن نغادر", "قبل الفجر.", "- من هناك؟\n- أنا."], ["يجب أن نغادر قبل الفجر.", "من هناك؟", "أنا."]),
        (["WE MUST LEAVE", "BEFORE DAWN.", "WHO IS IT?"], ["WE MUST LEAVE BEFORE DAWN.", "WHO IS IT?"]),
        (["we must leave", "who is it", "only me"], ["we must leave", "who is it", "only me"]),
    ],
)
def test_cues_become_sentences_in_any_writing(tmp_path, cues, expected):
    assert read(tmp_path, "a.srt", srt(*cues)) == expected


def test_wrapped_lines_are_joined_but_not_headings_or_numbered_verses(tmp_path):
    text = "The Ferry\nThe man rowed across the river with\nMara and the dog. It was\nlate.\n\n12\n\nThey slept."
    whole = "The man rowed across the river with Mara and the dog. It was late."
    assert read(tmp_path, "a.txt", text) == ["The Ferry", whole, "They slept."]
    assert read(tmp_path, "b.txt", "1:1 The man rowed,\n1:2 and they slept.") == ["The man rowed,", "and they slept."]


def test_a_word_file_is_read_with_its_tables_and_with_changes_accepted(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("The man ")
    for change in (
        "<w:del {}><w:r><w:delText>swam.</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>rowed.</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    document.add_table(1, 1).cell(0, 0).text = "They slept."
    document.sections[0].header.paragraphs[0].text = "Draft"
    document.save(tmp_path / "a.docx")
    rows = read_version(tmp_path / "a.docx", ENGLISH, Removals())
    assert [row.text for row in rows] == ["The man rowed.", "They slept."]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.srt", SRT.replace("00:00:12,100", "00:00:1x"), r"a\.srt, line 11: .* Write them like"),
        ("a.srt", "Only words.", "no subtitle cues"),
        ("a.txt", "\n\n", "no text"),
        ("a.docx", "PK not whole", "not a whole .docx"),
        ("a.pdf", "%PDF", "must be a .txt"),
        ("a.txt", "word " * 500, "over 2,000 characters"),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_stored(project, tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(limits, "VERSION_CHARACTERS", 2000)
    files = write(tmp_path, {"good/a.txt": "One.", "good/b.txt": "Two.", "fine.txt": "Three.", name: content})
    with pytest.raises(ParaloomError, match=message):
        project.import_versions(tmp_path / "good", *files[2:])
    assert project.status().articles == 0


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return [folder / name for name in files]


def stored(project):
    return [(row["outlet"], row["story_number"]) for row in exported(project, "articles")]


def test_many_sets_come_as_folders_or_by_name(new_project, tmp_path):
    write(tmp_path / "in", {"x/1.txt": "One.", "x/2.txt": "Two.", "y/1.txt": "Three.", "y/2.txt": "Four."})
    write(tmp_path / "in", {"y/cover.png": "", "z/3.txt": "Five."})
    folders, names = new_project(name="folders"), new_project(name="names")
    output = run_in(folders, "import", "versions", tmp_path / "in").stdout
    assert stored(folders) == [("x/1", 1), ("x/2", 1), ("y/1", 3), ("y/2", 3)]
    assert "file of another kind" in output and "no other version" in output
    names.import_versions(tmp_path / "in/x", tmp_path / "in/y", by_name=True)
    assert stored(names) == [("1/x", 1), ("1/y", 1), ("2/x", 3), ("2/y", 3)]


def test_a_version_that_was_cleaned_otherwise_is_not_doubled(project, tmp_path):
    story = "The witness came at noon, and she told the court {}."
    write(tmp_path / "trial", {"a.txt": story.format("all"), "b.txt": "At noon a witness spoke."})
    project.import_versions(tmp_path / "trial")
    with project._opened.store.writing() as connection:  # as an earlier Paraloom stored them
        connection.execute(articles.update().values(row_references=None))
    write(tmp_path / "trial", {"a.txt": story.format("<nothing at> all"), "c.txt": story.format("everything")})
    imported = project.import_versions(tmp_path / "trial")
    assert stored(project) == [("trial/a", 1), ("trial/b", 1), ("trial/c", 1)]
    assert "paraloom remove --outlet" in imported.notes[0]
    run_in(project, "remove", "--outlet", "trial/a", "--yes")
    afresh = project.import_versions(tmp_path / "trial")
    assert (afresh.added, afresh.notes) == (1, [])


def test_a_set_is_known_by_its_texts_or_by_the_name_given(project, tmp_path):
    texts = {"pilot.dvd.txt": "One.", "pilot.tv.txt": "Two.", "web.txt": "Three.", "fan.txt": "Four."}
    dvd, tv, web, fan = write(tmp_path, texts)
    others = write(tmp_path / "other", {"pilot.dvd.txt": "Five.", "pilot.tv.txt": "Six."})
    with pytest.raises(ParaloomError, match="two or more versions"):
        project.import_versions(dvd)
    project.import_versions(dvd, tv)
    imported = project.import_versions(tv, dvd)
    assert imported.skipped == {"already stored": 2}
    project.import_versions(*others)
    project.import_versions(web, tv)
    project.import_versions(fan, name="pilot")
    assert [story for _, story in stored(project)] == [1, 1, 3, 3, 1, 1]
    assert stored(project)[2][0] == "pilot (2)/pilot.dvd"
    tv.write_text("Two, corrected.", "utf-8")
    imported = project.import_versions(dvd, tv)
    assert "paraloom remove --outlet pilot/pilot.tv" in imported.notes[0]
