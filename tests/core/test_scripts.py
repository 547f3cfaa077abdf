"""One language in two scripts, and direction marks. The sentences are model-written."""

import pytest

from paraloom_core.text.languages import language_for
from paraloom_core.text.scripts import mixture_warning
from paraloom_core.text.sentences import Splitter, SplitterModel, ends_sentence
from paraloom_core.text.words import Tokenizer

RLM = "\u200f"
BURMESE, ZAWGYI = "ကျောင်းသားများ မြို့တော်သို့ ရောက်လာသည်။", "ေက်ာင္းသားမ်ား ၿမိဳ႕ေတာ္သို႔ ေရာက္လာသည္။"


@pytest.mark.parametrize(
    ("tag", "one", "other"),
    [
        ("sr", "ЉУДИ из Њујорка једу џем код Ђорђа.", "LJUDI iz Njujorka jedu džem kod Đorđa."),
        ("sr-Latn", "Чачак и Шабац", "Čačak i Šabac"),
        ("uz", "Ўзбекистон ер ва тоғ объектлари", "Oʻzbekiston yer va tog‘ obyektlari"),
        ("uz-Cyrl", "Милиция цирк, маъно, мўъжиза, январь, Исҳоқ", "Militsiya sirk, ma’no, mo'jiza, yanvar, Is'hoq"),
        ("zh", "隨著橋體嚴重損壞，市議會在這裡決定關閉什麼𠮷。", "随着桥体严重损坏，市议会在这里决定关闭什么𠮷。"),
        ("zh-TW", "瞭解藉口", "了解借口"),
        ("zh-HK", "衞生署説這裏的温度", "卫生署说这里的温度"),
    ],
)
def test_both_scripts_give_the_same_words_and_keep_their_tokens(tag, one, other):
    tokenizer = Tokenizer(language_for(tag))
    words = tokenizer.words(one)
    assert words == tokenizer.words(other)
    assert words == list(map(tokenizer.fold, words))
    assert "".join(tokenizer.tokens(one)) == one


def test_other_languages_keep_their_script():
    assert Tokenizer(language_for("ru")).words("Мост") == ["мост"]
    assert Tokenizer(language_for("ja")).words("橋") == ["橋"]


@pytest.mark.parametrize(
    ("texts", "named"),
    [
        (["көпір жабылды"] * 3 + ["köpır jabyldy"], "75% in Cyrillic, 25% in Latin"),
        ([BURMESE, ZAWGYI], "50% in Myanmar, 50% in Zawgyi"),
    ],
)
def test_a_mixture_is_named(texts, named):
    assert named in mixture_warning(texts)


@pytest.mark.parametrize(
    "texts", [["ありがとう", "東京都", "iPhone を発売した"], ["мост"] * 30 + ["bridge"], [BURMESE], ["12"], []]
)
def test_one_way_of_writing_gets_no_warning(texts):
    assert mixture_warning(texts) is None


@pytest.mark.parametrize(
    ("tag", "sentences"),
    [
        ("ar", [f"وصل د.{RLM} سامي متأخرا.{RLM}", f"هل رأيته؟{RLM}", f"قال «لا.{RLM}»{RLM}", "ثم ذهب.\u061c"]),
        ("he", ["\u202bהגשר נסגר.\u202c", f"{RLM}איש לא נפגע."]),
        ("en", ["Dr.\u200e Kaya came.\u200e", "She left."]),
    ],
)
def test_a_direction_mark_hides_no_end_and_makes_none(tag, sentences):
    assert Splitter(language_for(tag), SplitterModel()).split(" ".join(sentences)) == sentences
    assert all(map(ends_sentence, sentences))
