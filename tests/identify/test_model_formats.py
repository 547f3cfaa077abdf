"""The features of each model format stay as they were, so a saved model keeps its answers."""

import json
import shutil
import zipfile

import pytest

from keep_models import FIXTURES, NEED_NLTK, SYSTEMS, UNSAVED, answers_of, features_of, folding_of
from paraloom import predict, train
from paraloom_identify.systems.classifiers import BestThreshold
from paraloom_identify.systems.learning import Array
from paraloom_identify.text.model_formats import FORMATS, newest_format
from support.corpora import corpus

CHANGED = "The features of a model format have changed. Add a format instead: see identify's text/model_formats.py."
DIGITS = [("12 34", "١٢ ٣٤"), ("12 34", "12 34")]


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    """For each format, the folder of its kept models."""
    folders = {number: tmp_path_factory.mktemp("kept") for number in FORMATS}
    for number, folder in folders.items():
        shutil.unpack_archive(FIXTURES / f"models-{number}.zip", folder)
    return folders


def kept_features(number):
    return json.loads((FIXTURES / f"features-{number}.json").read_text("utf-8"))


def kept_answers(folder, name):
    answers = json.loads((folder / "expected.json").read_text("utf-8"))[name]
    return [pytest.approx(answer, abs=1e-5) for answer in answers]


def header_of(model):
    with zipfile.ZipFile(model) as archive:
        return json.loads(archive.read("model.json"))


@pytest.mark.parametrize("number", FORMATS)
def test_a_format_cuts_and_folds_words_as_it_always_did(number):
    assert folding_of(FORMATS[number]) == kept_features(number)["folding"], CHANGED


@pytest.mark.parametrize("number", FORMATS)
@pytest.mark.parametrize("name", SYSTEMS + NEED_NLTK + UNSAVED)
def test_a_format_has_the_features_that_it_always_had(kept, number, name, request):
    if name not in SYSTEMS:
        request.getfixturevalue("nltk_data")
    expected = pytest.approx(kept_features(number)[name], abs=1e-4)
    assert features_of(name, kept[number], FORMATS[number]) == expected, CHANGED


@pytest.mark.parametrize("name", ["thesaurus-sum3", "boolean-xor", "svm-linear-c2", "w2v", "lean"])
def test_a_new_model_has_the_arrays_of_its_format(kept, tmp_path, name):
    new = header_of(train(corpus(tmp_path, [0, 1] * 5), tmp_path / "new", system=name).file)
    old = header_of(kept[new["paraloom_model"]] / f"{name}.paraloom")
    assert list(new) == list(old) and list(new["shapes"]) == list(old["shapes"]), CHANGED


def test_an_attribute_can_be_renamed(kept, monkeypatch):
    monkeypatch.setitem(BestThreshold.learnt, "threshold", Array("cut_", "float64"))
    monkeypatch.setattr(BestThreshold, "decision_function", lambda self, X: X[:, self.column] - self.cut_)
    assert answers_of(kept[1] / "dice-w1.paraloom") == kept_answers(kept[1], "dice-w1")


@pytest.mark.parametrize("name", ["jaccard-gen-c2", "lean"])
def test_new_models_fold_digits_and_those_of_the_first_format_do_not(kept, tmp_path, name):
    old = kept[1] / f"{name}.paraloom"
    new = train(corpus(tmp_path, [0, 1] * 10), tmp_path / "new", system=name).file
    old_margins, new_margins = ({answer.margin for answer in predict(DIGITS, model)} for model in (old, new))
    assert answers_of(old) == kept_answers(kept[1], name)
    assert header_of(new)["paraloom_model"] == newest_format().number
    assert (len(old_margins), len(new_margins)) == (2, 1)


def test_the_checks_notice_the_difference_between_two_formats(kept):
    expected = kept_features(1)
    assert folding_of(FORMATS[2]) != expected["folding"]
    for name in ("svm-rbf-c1234w12", "lean"):
        assert features_of(name, kept[1], FORMATS[2]) != pytest.approx(expected[name], abs=1e-4)
