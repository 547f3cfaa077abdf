"""Pairs made elsewhere, from their file to the release."""

import csv

import pytest
import yaml

from paraloom import ParaloomError, browsing
from paraloom_align.sampling.curator import Curator
from paraloom_core import limits
from paraloom_core.tables.headers import PAIR_COLUMNS
from paraloom_core.tables.reading import read_table
from paraloom_export import columns
from support.commands import run_in
from support.projects import (
    CLOSED,
    SHUT,
    WORRY,
    add_articles,
    configure,
    exported,
    on_both_stores,
    read_jsonl,
    write_jsonl,
)
from support.raters import callers

OWN_COLUMNS = [column.name for column in columns.PAIR_COLUMNS if not column.optional]
BARRED = "Because it is deeply cracked, the town barred traffic from the old bridge."
FERRY = ("The ferry will not sail until the storm has passed.", "No ferry leaves before this storm is over.")
BREAD = ("Bakers raised the price of bread again this winter.", "This winter bread has once more become dearer.")


@pytest.fixture
def project(new_project):
    return new_project(raters=1)


def row(first, second, **columns):
    return {"sentence1": first, "sentence2": second, **columns}


def table(project, *rows):
    return write_jsonl(project.folder / "made.jsonl", rows)


def release(project, **options):
    """Everything is selected and rated first, and every column chosen. Gives the rows by their second sentence."""
    if project.status().candidates:
        project.select(100, strategy="random", keep_junk=True)
    if project.status().ratings_needed:
        callers(project, "ada")[0].rate_all()
    configure(project, "export", imported_columns=list(browsing.imported_columns(project._opened)))
    done = project.export_corpus(project.folder / "release", **options)
    card = (done.folder / "README.md").read_text("utf-8")
    return {pair["sentence2"]: pair for pair in read_jsonl(done.folder / "corpus.jsonl")}, card


@on_both_stores
def test_candidates_are_measured_filtered_and_released_with_what_their_file_said(project):
    file = table(
        project,
        row(SHUT, CLOSED, id="007", method="via-de", url1="https://a.example/1", date1="2026-01-05", score="0.90"),
        row(SHUT, BARRED, id="008", method="via-fi", story="bridge"),
        row(*FERRY, split="Validation"),
        row(WORRY, WORRY, method="via-de"),
        row(BREAD[0], "…"),
    )
    output = run_in(project, "import", "candidates", file).output
    assert "New candidate pairs: 4." in output and "no word: 1" in output and " select --count 4" in output
    again = project.import_candidates(file)
    paired = project.pair()
    assert (again.added, paired.candidates) == (0, 4)
    status = project.status()
    assert (status.articles, status.unpaired_articles, status.sentences, status.candidates) == (0, 0, 0, 4)
    found = exported(project, "candidates")
    assert found[0]["similarity"] == project.explain(SHUT, CLOSED).similarity
    assert 0 < found[2]["closeness"] < found[0]["closeness"] < found[3]["closeness"] == 1
    assert [pair["method"] for pair in found] == ["via-de", "via-fi", None, "via-de"]

    drawn = project.select(10)
    assert drawn.left_out == {"one repeats the other": 1} and drawn.notes[-1] == "For more, import further candidates."
    callers(project, "ada")[0].rate_all()
    rows, card = release(project)
    first, second = rows[CLOSED], rows[BARRED]
    assert list(first) == [*OWN_COLUMNS, *(name for name in first if name in ("method", "given_score", "given_story"))]
    assert (first["id"], first["method"], first["score"], first["given_score"]) == ("007", "via-de", 3, "0.90")
    assert (first["url1"], first["date1"], first["url2"]) == ("https://a.example/1", "2026-01-05", None)
    assert (second["given_story"], second["split"], second["story"]) == ("bridge", first["split"], first["story"])
    assert rows[FERRY[1]]["split"] == "dev"
    assert "4 pairs were made elsewhere" in card and "Pairs with no known story, whose event may also be" in card
    assert "project's articles" not in card and "| Articles" not in card


def test_pairing_and_imported_candidates_leave_each_other_alone(project):
    project.import_candidates(table(project, row(SHUT, BARRED), row(SHUT, WORRY), row(CLOSED, WORRY)))
    imported = exported(project, "candidates")
    add_articles(project, {"text": SHUT, "outlet": "a"}, {"text": CLOSED, "outlet": "b"})
    for options in ({}, {"keep_all": True}, {"rules": "wide"}):
        paired = project.pair(**options)
        assert paired.sentences == 2
        *own, news = exported(project, "candidates")
        assert own == imported and (news["sentence1"], news["sentence2"], news["route"]) == (SHUT, CLOSED, "rules")
    assert len(exported(project, "articles")) == len(exported(project, "sentences")) == project.status().articles == 2


def test_curate_keeps_two_pairs_of_one_sentence_under_their_ids_and_a_mended_one_keeps_its_columns(project):
    project.import_candidates(table(project, row(SHUT, CLOSED, id="a", method="x"), row(SHUT, BARRED, id="b")))
    curator = Curator(project._workspace)
    shown = {second.text: [first.id, second.id] for first, second in curator.batch()}
    mended = curator.keep(shown[CLOSED], [SHUT, "Mended."])
    unchanged = curator.keep(shown[BARRED], [SHUT, BARRED])
    assert (mended, unchanged) == ("a", "b")
    curator.take_back("b")
    rows, _ = release(project)
    assert (rows["Mended."]["method"], rows["Mended."]["mended2"], rows[BARRED]["id"]) == ("x", True, "b")


@on_both_stores
def test_replace_renews_the_candidates_that_are_not_queued(project):
    project.import_candidates(table(project, row(SHUT, WORRY, id="1"), row(SHUT, CLOSED, id="2"), row(*FERRY, a="b")))
    batch = project.select(1, strategy="best")
    assert batch.selected == 1
    done = project.import_candidates(table(project, row(*BREAD, id="1"), row(*FERRY)), replace=True)
    assert (done.added, done.known, done.removed, done.candidates) == (1, 1, 1, 3)
    rows, _ = release(project)
    assert rows.keys() == {CLOSED, BREAD[1], FERRY[1]} and rows[BREAD[1]]["id"] == "1" and "a" not in rows[CLOSED]


@pytest.mark.parametrize("command", ["import_candidates", "import_pairs"])
def test_given_splits_are_kept_and_followed_and_a_later_file_corrects_all_but_a_released_split(project, command):
    add = getattr(project, command)
    rows = [row(SHUT, CLOSED, split="TRAIN"), row(SHUT, BARRED, split="test set"), row(*FERRY, split="val", note="x")]
    add(table(project, *rows, row(FERRY[1], WORRY, split="")))
    assert project.status().exported_pairs == 0
    rows, card = release(project)
    assert [rows[text]["split"] for text in (CLOSED, BARRED, FERRY[1], WORRY)] == ["train", "test", "dev", "dev"]
    assert "yet were given different splits: 1." in card and "gave them: 3 of 4" in card and "Later pairs" not in card

    done = add(table(project, row(*FERRY[::-1], split="train", note="y", url1="second", url2="first")))
    assert "The later value stands" in done.notes[0]
    rows, card = release(project)
    assert [rows[FERRY[1]][name] for name in ("split", "note", "url1", "url2")] == ["dev", "y", "first", "second"]
    assert "another split after they were released: 1." in card


def test_a_pair_follows_the_given_split_of_a_candidate_that_is_not_selected_yet(project):
    project.import_candidates(table(project, row(SHUT, CLOSED), row(SHUT, WORRY, split="dev")))
    project.select(1, strategy="best")
    callers(project, "ada")[0].rate_all()
    released = project.export_corpus(project.folder / "release")
    assert released.splits == {"dev": 1}


def test_further_columns_are_text_in_every_table_and_on_the_card(project):
    cells = {"=name|<b>": "=1+1", "n": "007", "Label": "NA", "given_Label": "x", "Date 1": "last May"}
    project.import_pairs(table(project, row(SHUT, CLOSED, split="train", secret="s", **cells)))
    project.import_pairs(table(project, row(*FERRY, split="train", N="1.50")))
    configure(project, "export", leave_out=["Secret"])
    formats = ["csv", "tsv", "xlsx", "parquet", "jsonl"]
    _, card = release(project, formats=formats)
    names = ["=name|<b>", "n", "given_given_Label", "given_Label", "given_Date 1"]
    for kind in formats:
        read = read_table(project.folder / f"release/graded/train.{kind}", PAIR_COLUMNS)
        assert read.header == [*OWN_COLUMNS, *names]
        further = [[read.cell(each, index) for index in range(len(OWN_COLUMNS), read.width)] for each in read.rows]
        assert further == [list(cells.values()), ["", "1.50", "", "", ""]]
    with (project.folder / "release/graded/train.csv").open(encoding="utf-8-sig") as file:
        assert not any(cell.startswith("=") for line in csv.reader(file) for cell in line)
    _, front, body = card.split("---\n", 2)
    features = yaml.safe_load(front)["dataset_info"][0]["features"]
    assert features[len(OWN_COLUMNS) :] == [{"name": name, "dtype": "string"} for name in names]
    assert body.count("Text that an imported file gave") == 5 and "<b>" not in body


LONG = [
    row(*texts, method=method, split="dev", annotator=name, score=score, age=age, comment="Hm.", mood=name + method)
    for texts, method in ((FERRY, "x"), (BREAD, "y"))
    for name, score, age in (("ada", 4, "31"), ("bo", 5, "62"))
]
WIDE = [
    row(*FERRY, method="x", split="dev", ada=4, bo=5, notes="Hm."),
    row(*BREAD, method="y", split="dev", ada=1, bo=0),
]


@pytest.mark.parametrize("command", ["import_ratings", "import_pairs"])
@pytest.mark.parametrize("ratings", [LONG, WIDE], ids=["long", "wide"])
def test_a_file_of_ratings_passes_on_what_it_says_of_the_pairs_and_nothing_of_the_raters(project, command, ratings):
    imported = getattr(project, command)(table(project, *ratings))
    assert "further columns: method;" in imported.columns[0]
    rows, _ = release(project)
    assert [(pair["method"], pair["split"], len(pair)) for pair in rows.values()] == [
        (method, "dev", len(OWN_COLUMNS) + 1) for method in "xy"
    ]


def test_exported_candidates_come_back_as_pairs_with_their_own_columns_and_none_of_ours(project):
    project.import_candidates(table(project, row(*FERRY, id="f", method="x", split="dev"), row(*BREAD)))
    project.import_pairs(table(project, *exported(project, "candidates")))
    assert all(pair["selected"] for pair in exported(project, "candidates"))
    ferry = release(project)[0][FERRY[1]]
    assert (ferry["id"], ferry["split"], list(ferry)[len(OWN_COLUMNS) :]) == ("f", "dev", ["method"])


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"split": "trian"}, r"line 2: the column .split. has .trian., which is not train, dev or test"),
        ({"note": "x" * (limits.SENTENCE_CHARACTERS + 1)}, r"line 2: the column .note. has a cell of over 10,000"),
        ({"x" * (limits.NAME_CHARACTERS + 1): "y"}, "has a header of over 100"),
        ({f"c{number}": "x" for number in range(limits.FURTHER_COLUMNS + 1)}, "at most 50 can be kept"),
    ],
)
def test_a_column_that_cannot_be_kept_stops_candidates_and_is_left_out_of_pairs(project, cells, message):
    file = table(project, row(*FERRY), row(*BREAD, **cells))
    with pytest.raises(ParaloomError, match=message):
        project.import_candidates(write_jsonl(project.folder / "good.jsonl", [row(SHUT, CLOSED)]), file)
    assert project.status().candidates == 0
    done = project.import_pairs(file)
    assert done.pairs_added == 2 and len(done.notes) == 1 and "further columns" not in done.columns[0]


def test_an_id_belongs_to_one_pair_among_candidates_and_queue(project):
    project.import_candidates(table(project, row(*FERRY, id="a")))
    project.import_pairs(table(project, row(*BREAD, id="b")))
    for add, id_ in ((project.import_candidates, "a"), (project.import_candidates, "b"), (project.import_pairs, "a")):
        with pytest.raises(ParaloomError, match=r"line 2: the id .* belongs to other sentences"):
            add(table(project, row(SHUT, WORRY), row(SHUT, CLOSED, id=id_)))
    imported = project.import_candidates(table(project, row(*BREAD)))
    assert imported.known == 1
    assert (project.status().candidates, project.status().pairs) == (1, 1)
