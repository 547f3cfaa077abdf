"""Pairing articles that are in different scripts. The sentences are model-written."""

import sqlite3
from contextlib import closing

from paraloom import predict, train
from paraloom_core.text import languages
from paraloom_identify.models.model_file import read_model
from support.projects import exported, write_jsonl

LATIN = "Gradsko veće je u ponedeljak zatvorilo stari most zbog velikih pukotina."
CYRILLIC = "Због великих пукотина градско веће затворило је стари мост још у понедељак ујутру."
WIRE = [
    " ".join(sentence.format(number) for number in range(6))
    for sentence in ("Reka je danas kod sela porasla {} puta.", "Река је данас код села порасла {} пута.")
]


def add(project, folder, *texts):
    rows = [{"outlet": f"outlet{number}", "date": "2026-03-02", "text": text} for number, text in enumerate(texts)]
    project.import_articles(write_jsonl(folder / "articles.jsonl", rows))


def without_transliteration(patch):
    patch.delitem(languages._shipped()["sr"], "transliteration")


def test_a_project_that_was_paired_script_by_script_is_mended(new_project, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        without_transliteration(patch)
        project = new_project("sr")
        add(project, tmp_path, LATIN, CYRILLIC, *WIRE)
        before = project.pair()
    assert before.candidates == 0
    assert any("50% in Cyrillic" in note for note in before.notes)

    after = project.pair()
    assert not any("Cyrillic" in note for note in after.notes)
    assert {LATIN, CYRILLIC} in [{row["sentence1"], row["sentence2"]} for row in exported(project, "candidates")]
    assert (after.stories, after.articles_in_stories) == (2, 4)
    assert [row["copy_of"] for row in exported(project, "articles")] == [None, None, None, 3]


def test_sentences_that_an_earlier_release_left_joined_are_split(new_project, tmp_path):
    project = new_project("he")
    add(project, tmp_path, "הגשר נסגר.\u200f איש לא נפגע.\u200f", "הרכבת איחרה.")
    project.pair()
    with closing(sqlite3.connect(project.folder / "paraloom.sqlite")) as store, store:
        store.execute("DELETE FROM state WHERE name = 'split_at_direction_marks'")
    notes, later_notes = project.pair().notes, project.pair().notes
    assert any("split again: 1." in note for note in notes)
    assert not any("split again" in note for note in later_notes)
    assert len(exported(project, "sentences")) == 3


def test_a_model_keeps_the_folding_that_it_was_trained_with(tmp_path, monkeypatch):
    rows = [
        {"sentence1": f"most {n}", "sentence2": f"most {n}" if n % 2 else "reka", "label": n % 2} for n in range(12)
    ]
    corpus = write_jsonl(tmp_path / "corpus.jsonl", rows)
    with monkeypatch.context() as patch:
        without_transliteration(patch)
        earlier = train(corpus, tmp_path / "earlier", system="dice-w1", language="sr").file
    new = train(corpus, tmp_path / "new", system="dice-w1", language="sr").file
    labels = [predict([("stari most", "стари мост")], model)[0].label for model in (earlier, new)]
    assert labels == [0, 1]
    assert read_model(tmp_path / "earlier").signature != read_model(tmp_path / "new").signature
