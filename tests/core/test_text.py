"""Words and sentences in any language."""

import textwrap
import unicodedata
from functools import cache
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraloom_core.text import sentences as splitter
from paraloom_core.text.languages import language_for
from paraloom_core.text.normalizing import clean_line, clean_text
from paraloom_core.text.sentences import Splitter, SplitterModel, train_splitter
from paraloom_core.text.words import Tokenizer
from support.projects import add_articles, configure, exported


@cache
def tokenizer(tag):
    return Tokenizer(language_for(tag))


def words(tag, text):
    return tokenizer(tag).words(text)


def split(tag, text, model=None):
    return Splitter(language_for(tag), model or SplitterModel()).split(text)


@pytest.mark.parametrize(
    ("tag", "text", "expected"),
    [
        ("hi", "मंत्री ने हिंदी में कहा।", "मंत्री ने हिंदी में कहा"),
        ("ta", "தமிழ் மொழி அழகானது.", "தமிழ் மொழி அழகானது"),
        ("fa", "او می\u200cخواهد برود.", "او میخواهد برود"),
        ("ar", "قَالَ أحمد: نعـم؟", "قال احمد نعم"),
        ("tr", "IŞIK, İstanbul'da 2018'de %3,5 arttı.", "ışık istanbul'da 2018'de 3,5 arttı"),
        ("de", "Die STRASSE, die Straße.", "die strasse die strasse"),
        ("ru", "Ещё раз — ЕЩЕ!", "еще раз еще"),
        ("zh", "我们喜欢音乐。", "我们 喜欢 音乐"),
        ("ja", "学校で音楽を聞く。", "学校 で 音楽 を 聞く"),
        ("th", "ฉันชอบดนตรี", "ฉัน ชอบ ดนตรี"),
        ("x-mine", "Ọ̀rọ̀ yìí… (dára)", "ọ̀rọ̀ yìí dára"),
    ],
)
def test_words(tag, text, expected):
    assert words(tag, text) == unicodedata.normalize("NFC", expected).split()


def test_spellings_of_one_word_compare_equal():
    spellings = ["İzmir'de", "İzmir’de", "İZMİR'DE", unicodedata.normalize("NFD", "İzmir'de"), "İz\xadmir\x92de"]
    assert {tuple(words("tr", clean_line(spelling))) for spelling in spellings} == {("izmir'de",)}


@given(st.sampled_from(["tr", "ar", "ja", "und"]), st.text())
def test_words_are_the_same_composed_or_not(tag, text):
    composed, decomposed = (clean_line(unicodedata.normalize(form, text)) for form in ("NFC", "NFD"))
    assert words(tag, composed) == words(tag, decomposed)
    assert all(word and not any(map(str.isspace, word)) for word in words(tag, composed))


def test_text_is_stored_as_published(new_project):
    project, decomposed = new_project("tr"), unicodedata.normalize("NFD", "Çağrı")
    add_articles(project, f"  {decomposed} “IŞIK”\xa0dedi\x85 Ankara\x92da\0  ﬁlm.\r\n\r\n\r\nSon\tsatır.")
    project.pair()
    assert exported(project, "articles")[0]["text"] == f"{decomposed} “IŞIK” dedi… Ankara’da ﬁlm.\n\nSon satır."
    assert exported(project, "sentences")[0]["words"] == ["çağrı", "ışık", "dedi"]


@pytest.mark.parametrize(
    ("tag", "marked"),
    [
        ("tr", "Dava 2. Ağır Ceza Mahkemesi'nde görüldü. |Prof. Dr. A. Kaya konuştu."),
        ("tr", 'Bakan, "Köprü açılacak." dedi. |"Ne zaman?" diye sordular. |Oran 3.5 oldu.'),
        ("en", 'Mr. Smith met the U.S. Senate at 5 p.m. on Friday. |He said: "Go!" |It is No. 1; Ann is not.'),
        ("en", "See news.example for more (e.g. Maps. Tables). |Was it true?! |Nobody knew."),
        ("de", "Am 3. Oktober kamen z. B. Gäste aus Bonn. |Er sagte: „Das geht.“ |Dann ging er."),
        ("ru", "В 2018 г. А. С. Иванов жил на ул. Мира. |Он уехал."),
        ("ar", "قال د. أحمد إن الجسر مغلق. |هل سيفتح غدا؟ |لا أحد يعرف."),
        ("hi", "डॉ. शर्मा आज आए। |क्या वे कल जाएंगे? |पता नहीं।"),
        ("zh", "桥关了。|他说：“明天开！”|增长了3.5%。|发生６．３级地震。"),
        ("ja", "彼は「行きます。」と言った。|本当ですか？|はい。"),
        ("am", "ሰላም ነው። |ነገ እንሄዳለን።"),
        ("el", "Πού είναι\u037e |Εδώ είναι."),
        ("ka", "ხიდი დაიკეტა. |ხვალ გაიხსნება."),
    ],
)
def test_sentences(tag, marked):
    assert split(tag, marked.replace("|", "")) == [sentence.strip() for sentence in marked.split("|")]


def test_wrapped_lines_are_joined_but_a_heading_stands_alone():
    sentences = [
        "The council voted on Monday to close the old bridge near the Eastern Harbour Office for a year.",
        "Drivers must take the long road by Lower Mill until the work is done.",
    ]
    assert split("en", f"Bridge shut\n{textwrap.fill(' '.join(sentences), 36)}") == ["Bridge shut", *sentences]


def test_abbreviations_are_learnt_from_the_text():
    text = "\n".join(
        f"Tomo {n} vidis Sro. Pavlo en la granda urbo kaj revenis al sia domo{'n' * n}." for n in range(30)
    )
    sentence = "Hieraŭ Sro. Marko venis."
    assert len(split("eo", sentence)) == 2
    assert split("eo", sentence, train_splitter(text)) == [sentence]


@given(st.sampled_from(["tr", "ja", "th"]), st.text('aB1 .!…"”()\nと。', max_size=60).map(clean_text))
def test_splitting_loses_and_adds_nothing(tag, text):
    sentences = split(tag, text)
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert all(sentence and sentence == sentence.strip() for sentence in sentences)


@pytest.mark.parametrize("unit", [". ", "(.", "。」"])
def test_a_line_of_stops_is_searched_for_a_word_only_once(monkeypatch, unit):
    word = Mock(wraps=splitter._WORD)
    monkeypatch.setattr(splitter, "_WORD", word)
    assert split("en", f"It began. {unit * 1000} The end.")[-1].endswith("The end.")
    assert word.search.call_count <= 3


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0f73\u0f71", "\uff9e\u0301"])
def test_an_endless_run_of_marks_is_broken_up_before_it_is_sorted(marks):
    (word,) = words("en", "a" + marks * 1000)
    assert max(map(len, word.split("\u034f"))) < 100


def test_thai_is_split_by_line_and_says_so(new_project):
    project = new_project("th")
    add_articles(project, "ฉันชอบดนตรี พ.ศ. 2561\nเขาชอบหนังสือ")
    pairing = project.pair()
    assert any("each line" in note for note in pairing.notes)
    assert len(exported(project, "sentences")) == 2


def test_a_project_overrides_its_language(new_project):
    project = new_project("gag")
    add_articles(project, "Sayın Bşk. Işık geldi.")
    project.pair()
    assert [sentence["words"] for sentence in exported(project, "sentences")] == [["sayın", "bşk"], ["işık", "geldi"]]
    configure(project, "text", abbreviations="Bşk.", fold={"I": "ı"})
    project.pair()
    assert [sentence["words"] for sentence in exported(project, "sentences")] == [["sayın", "bşk", "ışık", "geldi"]]


@pytest.mark.parametrize(("tag", "direction"), [("ckb", "rtl"), ("az-Arab", "rtl"), ("ar-Latn", "ltr"), ("qaa", "ltr")])
def test_direction_follows_the_script(tag, direction):
    assert language_for(tag).direction == direction


@pytest.mark.parametrize(("tag", "text"), [("tr", "Işık söndü."), ("ru", "Мост закрыт."), ("ja", "橋を閉じた。")])
def test_a_text_file_in_the_legacy_code_page(new_project, tmp_path, tag, text):
    project = new_project(tag)
    (tmp_path / "a.txt").write_text(text, language_for(tag).code_page)
    project.import_articles(tmp_path / "a.txt")
    assert exported(project, "articles")[0]["text"] == text


@pytest.mark.parametrize("name", ["zh_pud", "ja_gsd", "th_pud"])
def test_words_of_unspaced_scripts_against_gold(shared, name):
    tokenizer, right, total = Tokenizer(language_for(name[:2])), 0, 0
    for line in (shared / f"sentences/{name}.words.tsv").read_text("utf-8").splitlines():
        text, gold = line.replace("\t", ""), line.split("\t")
        found, wanted = set(tokenizer.words(text)), set(filter(None, map(tokenizer.word, gold)))
        right, total = right + 2 * len(found & wanted), total + len(found) + len(wanted)
    assert right / total > 0.7  # the treebanks cut compounds finer than a dictionary does
