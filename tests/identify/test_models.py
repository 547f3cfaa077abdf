"""Saving a model, and scoring pairs with it."""

import json
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paraloom import ParaloomError, predict, system, train
from paraloom_identify.models import model_file
from support.commands import run, run_in
from support.corpora import FAMILIES, corpus, made_up
from support.projects import add_ratings, read_jsonl, write_jsonl

LABELS = [0, 1] * 10
NEW = made_up([0, 1] * 13)[0][20:]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    train(corpus(folder, LABELS), folder / "lean.paraloom")
    return folder / "lean.paraloom"


def changed(model, folder, header=None, **members):
    with zipfile.ZipFile(model) as old, zipfile.ZipFile(folder / "changed.paraloom", "w") as new:
        for name in old.namelist():
            data = old.read(name)
            if name == "model.json":
                data = json.dumps(json.loads(data) | (header or {}))
            new.writestr(name, members.get(name.rpartition("/")[2], lambda same: same)(data))
    return folder / "changed.paraloom"


@pytest.mark.parametrize("name", FAMILIES)
def test_a_saved_model_answers_as_its_estimator_and_has_the_same_bytes_each_time(tmp_path, name, nltk_data):
    file, text = corpus(tmp_path, LABELS), tmp_path / "text.txt"
    text.write_text("\n".join(first for first, _ in NEW * 5), "utf-8")
    for model in ("one", "two"):
        train(file, tmp_path / model, system=name, language="en", text=text)
    assert (tmp_path / "one").read_bytes() == (tmp_path / "two").read_bytes()
    margins = system(name, language="en", text=text).fit(*made_up(LABELS)).decision_function(NEW)
    answers = predict(NEW, tmp_path / "one")
    assert [answer.margin for answer in answers] == pytest.approx(margins, abs=1e-5)


def test_a_project_trains_and_predicts(project):
    rows = [{"sentence1": first, "sentence2": second} for first, second in made_up(LABELS)[0]]
    add_ratings(project, [[1 + 3 * label] * 4 for label in LABELS], rows)
    untrained = run_in(project, "predict", *NEW[0], status=1)
    assert "paraloom train" in untrained.stderr
    trained = run_in(project, "train")
    assert "Trained lean on 20 pairs, 10 of them" in trained.stdout
    (no,), (yes,) = (json.loads(run_in(project, "predict", *pair, "--json").stdout) for pair in NEW[:2])
    assert (no["label"], yes["label"]) == (0, 1) and no["probability"] < 0.5 < yes["probability"]
    assert (no["score"], yes["score"]) == pytest.approx((1, 4), abs=0.6)


def test_a_file_is_scored_row_by_row(model, tmp_path, monkeypatch):
    monkeypatch.setattr("paraloom_identify.models.predictions.PAIRS_AT_ONCE", 7)
    rows = [{"id": f"{n:03}", "sentence1": first, "sentence2": second} for n, (first, second) in enumerate(NEW * 4)]
    file, output = write_jsonl(tmp_path / "new.jsonl", rows), tmp_path / "answers.jsonl"
    shown = run("predict", file, "--model", model).stdout
    assert "These are the first 20" in shown
    run("predict", file, "--model", model, "--output", output)
    assert [(row["id"], row["label"]) for row in read_jsonl(output)] == [(f"{n:03}", n % 2) for n in range(24)]
    two_files = run("predict", model, file, status=2)
    assert "two files" in two_files.stderr
    onto_its_input = run("predict", file, "--model", model, "--output", file, status=2)
    assert "would replace" in onto_its_input.stderr


def test_a_large_file_gets_the_same_answers_from_processes_that_load_no_scikit_learn(model, tmp_path, monkeypatch):
    file = write_jsonl(tmp_path / "new.jsonl", [{"sentence1": first, "sentence2": second} for first, second in NEW])
    alone = predict(file, model)
    (tmp_path / "sklearn.py").write_text("raise ImportError", "utf-8")
    monkeypatch.syspath_prepend(tmp_path)  # which only new processes go by
    monkeypatch.setattr("paraloom_identify.models.predictions._PARALLEL_FROM_BYTES", 1)
    monkeypatch.setattr("paraloom_identify.models.predictions.PAIRS_AT_ONCE", 2)
    in_processes = predict(file, model)
    assert in_processes == alone


@pytest.mark.parametrize(
    ("given", "status", "message"),
    [
        ([], 2, "two sentences"),
        (["a", " "], 1, "empty sentence"),
        (["a", "b" * 10_001], 1, "10,000"),
        (["no.csv"], 1, "no such"),
    ],
)
def test_what_cannot_be_scored(model, given, status, message):
    refused = run("predict", "--model", model, *given, status=status)
    assert message in refused.stderr


def test_training_that_fails_leaves_everything_as_it_was(tmp_path):
    file = corpus(tmp_path, [1] * 5)
    before = file.read_bytes()
    one_label = run("train", file, "--model", tmp_path / "m", "--system", "dice-w1", status=1)
    assert "both kinds" in one_label.stderr
    onto_the_corpus = run("train", file, "--model", file, status=1)
    assert "is not a model" in onto_the_corpus.stderr
    assert list(tmp_path.iterdir()) == [file] and file.read_bytes() == before


def test_a_pickle_is_refused_unopened(tmp_path):
    class Marker:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    (tmp_path / "model").write_bytes(pickle.dumps(Marker()))
    with pytest.raises(ParaloomError, match="not a whole model"):
        predict(NEW, tmp_path / "model")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"header": {"paraloom_model": 99}}, "Upgrade Paraloom"),
        ({"header": {"system": "os.system"}}, "not a whole model"),
        ({"header": {"system": "w2v"}}, "not a whole model"),
        ({"header": {"shapes": {}}}, "not a whole model"),
        ({"header": {"language": {"tag": "?"}}}, "not a whole model"),
        ({"weights": lambda data: data[8:]}, "not a whole model"),
        ({"weights": lambda data: np.array(np.nan).tobytes() + data[8:]}, "not a whole model"),
        ({"spread": lambda data: bytes(len(data))}, "not a whole model"),
        ({"weights": lambda data: bytes(len(data))}, "no longer answers as it did"),
    ],
)
def test_a_damaged_model_is_refused(model, tmp_path, change, message):
    with pytest.raises(ParaloomError, match=message):
        predict(NEW, changed(model, tmp_path, **change))


def test_a_model_that_unpacks_too_large_is_refused(model, monkeypatch):
    monkeypatch.setattr(model_file, "MODEL_BYTES", model.stat().st_size + 1)
    with pytest.raises(ParaloomError, match="holds more"):
        predict(NEW, model)


@settings(max_examples=40)
@given(index=st.integers(-1500, 600), byte=st.integers(0, 255))
def test_a_changed_byte_is_refused_or_harmless(model, index, byte):
    data, copy = bytearray(model.read_bytes()), model.with_name("copy")
    data[index] = byte
    copy.write_bytes(data)
    try:
        answers = predict(NEW[:2], copy)
    except ParaloomError as error:
        assert str(error).startswith(str(copy))
    else:
        expected = predict(NEW[:2], model)
        assert answers == expected
