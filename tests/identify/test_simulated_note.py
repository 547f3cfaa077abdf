"""Figures from a release's files say that its ratings are simulated, as those from the project do."""

import json
import shutil

import pytest

import paraloom
from support.commands import run, run_in
from support.corpora import QUICK, corpus, made_up
from support.projects import write_jsonl

NOTE = "{} of the ratings are simulated: no person gave them."
LABELS = [0, 1] * 15


@pytest.fixture
def release(project, tmp_path):
    """Of each pair's four ratings, three are simulated."""
    pairs, _ = made_up(LABELS)
    for raters, simulated in (("abc", True), ("d", False)):
        rows = [
            {"sentence1": first, "sentence2": second, "annotator": rater, "score": 4 * label}
            for (first, second), label in zip(pairs, LABELS, strict=True)
            for rater in raters
        ]
        project.import_ratings(write_jsonl(tmp_path / f"{raters}.jsonl", rows), simulated=simulated)
    formats = [f"--format={name}" for name in ("csv", "parquet", "msrpc", "pit", "sts", "tupc")]
    run_in(project, "export", "corpus", tmp_path / "release", *formats)
    return tmp_path / "release"


def test_every_file_of_a_release_keeps_the_note(release, tmp_path):
    layouts = ("msrpc/msr_paraphrase_train.txt", "pit/train.data", "pit/train.label", "sts/sts-train.txt")
    for name in ("corpus.jsonl", "ratings.csv", "binary/train.parquet", "graded/train.csv", "tupc/train.txt", *layouts):
        scored = paraloom.benchmark(release / name, **QUICK)
        assert scored.notes[0] == NOTE.format(3 * scored.pairs), name
    trained = paraloom.train(release / "corpus.jsonl", tmp_path / "model", system="dice-w1")
    assert trained.notes[0] == NOTE.format(90)


def test_every_report_keeps_the_note(release, tmp_path):
    documents = [tmp_path / f"report.{kind}" for kind in ("html", "md", "tex")]
    command = ["benchmark", shutil.copy(release / "ratings.jsonl", tmp_path), "--system=dice-w1", "--folds=2"]
    shown = run(*command, *(f"--output={document}" for document in documents)).stdout
    assert all(NOTE.format(90) in text for text in (shown, *(file.read_text("utf-8") for file in documents)))
    scored = json.loads(run(*command, "--json").stdout)
    assert NOTE.format(90) in scored["notes"]


@pytest.mark.parametrize(("cell", "notes"), [(2, [NOTE.format(60)]), (0, []), (None, []), ("by hand", [])])
def test_a_column_counts_the_simulated_ratings_of_each_pair(tmp_path, cell, notes):
    rows = [
        {"sentence1": first, "sentence2": second, "label": label, "simulated": cell}
        for (first, second), label in zip(*made_up(LABELS), strict=True)
    ]
    scored = paraloom.benchmark(write_jsonl(tmp_path / "pairs.jsonl", rows), **QUICK)
    assert [note for note in scored.notes if "are simulated" in note] == notes
    assert ("not used: simulated" in scored.notes[-1]) == (cell == "by hand")


def test_the_ratings_file_of_another_corpus_is_left_alone(tmp_path):
    (tmp_path / "SHA256SUMS").touch()
    write_jsonl(tmp_path / "ratings.jsonl", [{"stars": "many"}])
    scored = paraloom.benchmark(corpus(tmp_path, LABELS), **QUICK)
    assert scored.pairs == 30
