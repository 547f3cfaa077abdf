"""Scripts as people type them. The sample texts are model-written."""

import pytest

from paraloom_align.filters.sentence_filters import sentence_faults
from paraloom_core.text.languages import TextSettings, _shipped, language_for
from paraloom_core.text.normalizing import clean_sentence
from paraloom_core.text.sentences import Splitter, SplitterModel, ends_sentence
from paraloom_core.text.words import Tokenizer
from support.projects import add_articles, configure, exported


def split(tag, text, **own):
    return Splitter(language_for(tag, TextSettings(**own)), SplitterModel()).split(text)


def words(tag, text, **own):
    return Tokenizer(language_for(tag, TextSettings(**own))).words(clean_sentence(text))


def test_every_shipped_language_loads():
    for tag in _shipped().keys() - {"look-alikes"}:
        assert language_for(tag).model_dump().items() >= _shipped()[tag].items(), tag


@pytest.mark.parametrize(
    ("tags", "marked"),
    [
        ("hy qaa", "Գնացքը մեկնում է ժամը 18:30: ¦Մենք սպասում ենք:"),
        ("hy", "Նա ասաց. «Արի»: ¦Տես https://a.example կայքը: ¦Ուշ է... ¦Գնանք:"),
        ("el qaa", "Πού είναι το τρένο; ¦Ρώτησε «γιατί;» και έφυγε."),
        ("am ti qaa", "ባቡሩ መጣ፡፡¦እኛ፡ሄድን:: ¦ሰዓቱ 3፡30 ነው።"),
        ("am qaa", 'እሱ "ባቡሩ መጣ?" ሲል ጠየቀ። ¦አልመጣም።'),
        ("hi qaa", "रेल आ गई |¦हम चले l ¦चरण I में देर हुई|| ¦सब खुश हैं।"),
        ("hi qaa", "सब आए I ¦हम चले I"),
        ("hi bho", "आज मो. रफ़ी आए। ¦हम चले।"),
        ("bn qaa", "ট্রেন এসেছে৷ ¦আমরা গেলাম|"),
        ("my qaa", "ဆန်၊ ဆီ၊ ဆား ဝယ်သည်။ ¦ပြန်လာသည်။"),
        ("km", "គាត់ទិញអង្ករ ត្រី ។ល។ នៅផ្សារ។ ¦ខ្ញុំទៅផ្ទះ។"),
        ("bo", "ང་འགྲོ། ། ¦ཁོ་ཡོང་།"),
        ("ur", "قیمت ۲۔۵ روپے ہے۔ ¦ہم گئے۔"),
        ("zh", "約翰．史密斯來了。¦增長３．５％。[12]¦他走了。"),
        ("ja", "値は３．５である．¦次に進む．"),
        ("ko", '그는 "언제 와요?" 하고 물었다. ¦아무도 몰랐다.'),
        ("te", "సీఎం కె. చంద్రశేఖర్ వచ్చారు. ¦ఆయన వెళ్లారు."),
        ("en qaa", "It fell.[1][2] ¦It rose.[citation needed] ¦It stood.² ¦It shook. [3] ¦It is 2.5 m.[4] long."),
        ("en", "Athens, or Αθήνα; The Violet City to poets, is old. ¦Home | News: Read on."),
        ("sw qaa", "Dkt. Juma na Prof. Asha walifika. ¦Mvua ilinyesha."),
        ("pl", "Mówił ks. Nowak z ul. Długiej. ¦Było ok. 300 osób."),
        ("ta", "அமைச்சர் கே.என். நேரு வந்தார். ¦மழை பெய்தது."),
        ("fr", "Il cria « Où es-tu ? ». ¦Personne ne répondit."),
        ("vi", "Ông ở TP. Huế. ¦Trời mưa."),
        ("nb", "Den 17. Mai kom ca. 300 gjester. ¦Det regnet."),
    ],
)
def test_sentence_ends(tags, marked):
    expected = [sentence.strip() for sentence in marked.split("¦")]
    for tag in tags.split():
        assert split(tag, marked.replace("¦", "")) == expected, tag
    assert all(map(ends_sentence, expected))


def test_an_aside_between_sentences_belongs_to_neither():
    assert split("en", "We won. (Applause) Now we rest.") == ["We won.", "(Applause)", "Now we rest."]
    assert split("en", "(B) Sleep comes first.") == ["(B) Sleep comes first."]


def test_a_typed_danda_is_no_markup():
    assert not list(sentence_faults("रेल आज सुबह देर से आई |", 6, False))
    assert "link or markup" in sentence_faults("The train was late today |", 5, False)


def test_a_project_has_the_last_word():
    assert split("qaa", "Ata keli ~ Ana ketti ~", sentence_ends="~") == ["Ata keli ~", "Ana ketti ~"]
    assert len(split("el", "Πού είναι; Εδώ.", never_ends=";")) == 1
    assert len(split("my", "ဆန်၊ ဆီ။", sentence_ends="၊")) == 2
    assert words("fa", "راه\u200cها", fold={"\u200c": "\u200c"}) == ["راه\u200cها"]


@pytest.mark.parametrize(
    ("tags", "count", "spellings"),
    [
        ("fa qaa", 2, "کتاب\u200cها می\u200cرسد|كتابها ميرسد"),
        ("ar ur ps ckb en", 2, "ملك علي|ملک علی|مَلِك علـي"),
        ("ur qaa", 1, "کہانی|كهاني"),
        ("qaa", 2, "25 3.5|۲۵ ۳٫۵|٢٥ ٣٫٥|२५ ३.५|๒๕ ๓.๕|၂၅ ၃.၅|２５ ３．５"),
        ("uz qaa", 3, "bogʻ oʻrta sanʼat|bog‘ o‘rta san’at|bog` o`rta san`at|bog' o'rta san´at"),
        ("uk", 1, "п'ять|п’ять|пʼять|п`ять"),
        ("he qaa", 2, "צה״ל ג׳ון|צה\"ל ג'וֹן|צה”ל ג’ון"),
        ("en", 2, "old bridge|old\u200bbridge|o\xadld \u200bbridge"),
        ("th", 3, "ฉันชอบดนตรี|ฉัน\u200bชอบ\u200bดน\u200bตรี"),
        ("ml qaa", 1, "അവൻ|അവന്\u200d"),
        ("hy", 2, "ինչու Երևան|Ինչո՞ւ ԵՐԵՎԱՆ"),
        ("ro", 2, "știință țară|ŞTIINŢĂ ţară"),
        ("el", 1, "γέφυρας|ΓΕΦΥΡΑΣ"),
        ("vi", 2, "hòa thủy|Hoà thuỷ"),
        ("am", 1, "ፀሐይ|ጸሀይ"),
        ("ru", 1, "замок|за\u0301мок"),
    ],
)
def test_spellings_of_the_same_words(tags, count, spellings):
    for tag in tags.split():
        first, *others = (words(tag, spelling) for spelling in spellings.split("|"))
        assert len(first) == count and all(other == first for other in others), tag


def test_letters_that_a_language_tells_apart_stay_apart():
    assert words("ug", "ى") != words("ug", "ي")


def test_titles_and_zero_width_spaces_are_stored_as_typed(new_project):
    project = new_project("en")
    add_articles(project, {"title": "Mill shuts\r\nOwner blames\nthe flood", "text": "The old\u200bmill shut."})
    add_articles(project, {"title": "Mill shuts Owner blames the flood", "text": "The oldmill shut."})
    project.pair()
    found = exported(project, "sentences")
    assert [row["text"] for row in found] == ["Mill shuts", "Owner blames the flood", "The old\u200bmill shut."]
    assert found[2]["words"] == ["the", "old", "mill", "shut"]


def test_word_bounds_are_scaled_for_vietnamese(new_project):
    project = new_project("vi")
    texts = ("Hội đồng thành phố đã họp hôm qua.", "Hội đồng thành phố đã bán một khu đất lớn.")
    explained = project.explain(*texts)
    assert [check.needs for check in explained.verdicts[:3]] == ["8 to 60", "at most 11", "at least 8"]
    assert not explained.passes and "1.5 times" in explained.notes[0]
    configure(project, "text", word_scale=1)
    assert project.explain(*texts).passes


@pytest.mark.parametrize(
    ("line", "setting", "value"),
    [
        ("Ata bugün keli mektep {} ~ Ana ketti bazar erte ~ Bala oynay bagda ~", "sentence_ends", "~"),
        ("Bugün bizge Başqa. Aydın keldi ve {} kün qaldı bu yerde.", "abbreviations", "başqa"),
        ("alma‼ armut‼ erik‼ bazarda {} kün satıldı bu yıl.", "never_ends", "‼"),
        ("ata bugün keli mektep {} " * 30, "split_by_line", True),
    ],
)
def test_pair_warns_of_wrong_splitting_until_the_setting_is_made(new_project, line, setting, value):
    project = new_project("qaa")
    add_articles(project, "\n\n".join(line.replace("{}", str(number)) for number in range(4)))
    (warning,) = (note for note in project.pair().notes if setting in note)
    assert line[:5] in warning
    assert "paraloom pair" in warning
    configure(project, "text", **{setting: value})
    notes = project.pair().notes
    assert "split again: 1." in str(notes)
    assert not any("paraloom pair" in note for note in notes)


def test_new_folding_reaches_the_sentences_that_are_not_split_again(new_project):
    project = new_project("en")
    add_articles(
        project,
        "The council closed the old harbour bridge on Monday after a storm. Its colour was grey.",
        "After heavy winds the old harbour bridge was shut by the council. Nobody was hurt.",
    )
    project.pair()
    project.select(1)
    configure(project, "text", fold={"ou": "o"})
    pairing = project.pair()
    assert "split again: 0." in str(pairing.notes)
    assert ["its", "color", "was", "grey"] in [row["words"] for row in exported(project, "sentences")]
    assert [row["selected"] for row in exported(project, "candidates")] == [True]
