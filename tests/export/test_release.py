"""The exported corpus."""

import csv
import hashlib
from collections import Counter, defaultdict
from functools import partial

import openpyxl
import pytest

import paraloom
from paraloom.actions.classify import labelled_pairs
from support.commands import run_in
from support.projects import CLOSED, SHUT, add_articles, add_pairs, add_ratings, configure, numbered_pairs, read_jsonl
from support.raters import callers, owner_of

FORMATS = ["jsonl", "tsv", "csv", "xlsx", "parquet", "msrpc", "pit", "sts", "tupc"]
AWKWARD = [
    "=1+1",
    "-5 degrees, they said.",
    "@home",
    "'=kept",
    '"Wait, please"',
    '"Open',
    "NA",
    "007",
    "2018-03-25",
    "شارع; 李",
]


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def corpus_of(project, folder, **options):
    project.export_corpus(folder, **options)
    return read_jsonl(folder / "corpus.jsonl")


def test_labels_follow_the_votes(project, tmp_path):
    add_ratings(project, [[4, 5, 5, 4], [3, 3, 2, 2], [5, 2, 2, 2], [0, 0, 0, 0], [3, 3, 3, 0, 0], [5, 5, 5]])
    release = project.export_corpus(tmp_path / "r")
    rows = read_jsonl(tmp_path / "r/corpus.jsonl")
    assert [[row[key] for key in ("score", "label", "votes_yes", "votes_no", "ratings")] for row in rows] == [
        [4.5, 1, 4, 0, 4],
        [2.5, None, 2, 2, 4],
        [2.75, 0, 1, 3, 4],
        [0, 0, 0, 4, 4],
        [1.8, 1, 3, 2, 5],
    ]
    assert (release.unfinished, release.debatable) == (1, 1)
    for task, ids in (("graded", "01234"), ("binary", "0234")):
        assert sorted(row["id"] for file in (tmp_path / "r" / task).iterdir() for row in read_jsonl(file)) == list(ids)


def test_splits_are_stratified_and_the_same_every_time(project, new_project, tmp_path):
    twin = new_project(name="twin")
    for each in (project, twin):
        add_ratings(each, [[5 * (n < 30)] * 4 for n in range(100)])
    shares = Counter((row["label"], row["split"]) for row in corpus_of(project, tmp_path / "a"))
    assert shares == {(1, "train"): 18, (1, "test"): 12, (0, "train"): 42, (0, "test"): 28}
    project.export_corpus(tmp_path / "a", formats=FORMATS)
    twin.export_corpus(tmp_path / "b", formats=FORMATS)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_no_sentence_crosses_a_split_and_pairs_keep_theirs(project, tmp_path):
    pairs = [pair | {"sentence1": f"Shared {int(pair['id']) % 15}."} for pair in numbered_pairs(60)]
    add_ratings(project, [[n % 6] * 4 for n in range(20)], pairs[:20])
    earlier = corpus_of(project, tmp_path / "r")
    add_ratings(project, [[n % 6] * 4 for n in range(40)], pairs[20:])
    later, splits = corpus_of(project, tmp_path / "r"), defaultdict(set)
    for row in later:
        splits[row["sentence1"]].add(row["split"])
    assert later[:20] == earlier
    assert {frozenset(found) for found in splits.values()} == {frozenset(["train"]), frozenset(["test"])}


def test_an_imported_story_stays_in_one_split(project, tmp_path):
    add_ratings(project, [[1] * 4] * 40, [pair | {"story": f"s{n % 4}"} for n, pair in enumerate(numbered_pairs(40))])
    splits = [row["split"] for row in corpus_of(project, tmp_path / "r")]
    assert splits == splits[:4] * 10 and set(splits) == {"train", "test"}


def test_one_giant_group_is_reported(project, tmp_path):
    add_ratings(project, [[1] * 4] * 20, [pair | {"sentence1": "Always."} for pair in numbered_pairs(20)])
    release = project.export_corpus(tmp_path / "r")
    assert "20 in the largest" in release.notes[0] and "paraloom.toml" not in release.notes[0]
    assert "20 in the largest" in (tmp_path / "r/README.md").read_text("utf-8")


def test_the_cut_and_the_number_of_raters_are_settings(project, tmp_path):
    add_pairs(project, 2)
    add_ratings(project, [[3, 3]])
    configure(project, "rating", raters=2)
    configure(project, "export", yes_from=4)
    rows = corpus_of(project, tmp_path / "r")
    assert [row["label"] for row in rows] == [0]


@pytest.mark.parametrize(
    ("majority", "labels"),
    [
        (0.5, [1, 1, 1, None, 0]),
        (0.67, [1, 1, 1, None, 0]),
        (0.75, [1, 1, None, None, None]),
        (1, [1, None, None, None, None]),
    ],
)
def test_the_majority_needed_is_a_setting(new_project, tmp_path, majority, labels):
    project = new_project(raters=3)
    add_ratings(project, [[5, 4, 3], [5, 5, 5, 0], [5, 5, 0], [5, 5, 0, 0], [5, 0, 0]])
    configure(project, "export", majority=majority)
    rows = corpus_of(project, tmp_path / "r")
    assert [row["label"] for row in rows] == labels
    assert owner_of(project).get("/owner/adjudicate").text.count("0 against 5") == 4


def test_flagged_and_unfinished_pairs_are_counted_and_left_out_unless_asked_for(project, tmp_path):
    add_pairs(project, 4)
    add_ratings(project, [[4] * 4, [4] * 4, [4]])
    callers(project, "r0")[0].client.put("/api/flags/1", json={"reason": "broken"})
    release = project.export_corpus(tmp_path / "r")
    assert (release.pairs, release.flagged, release.unfinished) == (1, 1, 2)
    rows = corpus_of(project, tmp_path / "r", include_flagged=True, include_unfinished=True)
    assert [(row["flagged"], row["finished"]) for row in rows] == [(False, True), (True, True), (False, False)]


def test_a_pair_that_is_rated_later_cannot_join_two_splits(project, tmp_path):
    bridges = [
        {"id": f"b{n}", "sentence1": f"First of pair {n}.", "sentence2": f"FIRST of pair {n + 10}!"} for n in range(10)
    ]
    add_ratings(project, [[1] * 4] * 20 + [[1]] * 10, numbered_pairs(20) + bridges)
    splits = [row["split"] for row in corpus_of(project, tmp_path / "r")]
    add_ratings(project, [[1] * 4] * 10, bridges)
    rows = corpus_of(project, tmp_path / "r")
    assert [row["split"] for row in rows] == splits[:10] * 3
    assert set(splits) == {"train", "test"}


@pytest.fixture
def released(project, tmp_path):
    pairs = [
        {"id": f"0{n}", "sentence1": f"{text} {n}" if n >= len(AWKWARD) else text, "sentence2": f"Other, {n}."}
        for n, text in enumerate(AWKWARD * 2)
    ]
    add_ratings(project, [[n % 6, n % 6, n % 4, 3] for n in range(len(pairs))], pairs)
    configure(project, "export", train=0.5, dev=0.2, test=0.3, title='A: "title"', licence="cc-by-4.0")
    run_in(project, "export", "corpus", tmp_path / "r", *(f"--format={name}" for name in FORMATS))
    return tmp_path / "r"


def test_every_format_reads_back(released):
    rows = read_jsonl(released / "corpus.jsonl")
    assert [row["sentence1"] for row in rows[: len(AWKWARD)]] == AWKWARD
    patterns = [f"{task}/*.{kind}" for task in ("graded", "binary") for kind in FORMATS[:5]]
    for pattern in [*patterns, "msrpc/*", "pit/*.data", "sts/*", "tupc/*"]:
        back = {
            (pair.sentence1, pair.sentence2): pair
            for file in released.glob(pattern)
            for pair in labelled_pairs(file, "en")[0]
        }
        expected = [row for row in rows if row["label"] is not None or pattern.startswith(("graded", "pit", "sts"))]
        assert len(back) == len(expected), pattern
        for row in expected:
            pair = back[row["sentence1"], row["sentence2"]]
            assert pattern.startswith("sts") or pair.label == row["label"], pattern
            assert pattern.startswith(("msrpc", "tupc")) or pair.score == row["score"], pattern


def test_the_ratings_are_pseudonymous_and_give_the_same_agreement(project, released):
    assert {row["annotator"] for row in read_jsonl(released / "ratings.jsonl")} == {f"rater-00{n}" for n in "1234"}
    assert "r0" not in (released / "README.md").read_text("utf-8")
    expected = project.agreement()
    for kind in FORMATS[:5]:
        assert paraloom.agreement(released / f"ratings.{kind}").graded == expected.graded
    assert paraloom.agreement(released / "corpus.jsonl").binary["fleiss"].value == expected.binary["fleiss"].value


def test_no_spreadsheet_cell_is_a_formula(released):
    for file in released.rglob("*.xlsx"):
        assert {cell.data_type for row in openpyxl.load_workbook(file).active for cell in row} <= set("snb")
    for file in [*released.rglob("*.csv"), *released.rglob("*.tsv")]:
        lines = csv.reader(file.read_text("utf-8-sig").splitlines(), delimiter="," if file.suffix == ".csv" else "\t")
        assert not [cell for line in lines for cell in line if cell.startswith(tuple("=+-@"))]


@pytest.fixture
def load_dataset(tmp_path, monkeypatch):
    import datasets

    # Variables set before the import would outlast this test.
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    return partial(datasets.load_dataset, cache_dir=str(tmp_path / "cache"))


def test_datasets_opens_every_configuration(released, load_dataset):
    for name in ("graded", "binary"):
        loaded = load_dataset(str(released), name)
        assert {split: list(rows) for split, rows in loaded.items()} == {
            split: read_jsonl(released / name / f"{split}.jsonl") for split in ("train", "dev", "test")
        }
    assert list(load_dataset(str(released), "ratings", split="train")) == read_jsonl(released / "ratings.jsonl")


def test_checksums_cover_every_file_and_formats_no_longer_asked_for_go(project, released):
    (released / "notes.txt").write_text("Mine")
    (released / "README.md").write_text("Edited")
    release = project.export_corpus(released)
    assert "README.md.kept-1" in release.notes[-1]
    files = {path.as_posix(): hashlib.sha256(data).hexdigest() for path, data in contents(released).items()}
    listed = dict(line.split("  ")[::-1] for line in (released / "SHA256SUMS").read_text("utf-8").splitlines())
    assert listed.items() <= files.items() and set(files) - set(listed) == {
        "SHA256SUMS",
        "notes.txt",
        "README.md.kept-1",
    }
    assert (released / "README.md.kept-1").read_text("utf-8") == "Edited" and not (released / "pit").exists()


def test_the_card_and_the_rows_tell_where_the_pairs_came_from(project, tmp_path, load_dataset):
    sources = [("https://a.example/1", "2026-03-01", SHUT), ("https://b.example/2", "2026-03-02", CLOSED)]
    add_articles(project, *({"url": url, "date": date, "text": text} for url, date, text in sources))
    (project.folder / "stopwords.txt").write_text("the\n")
    project.pair()
    project.select(1, strategy="balanced", keep_junk=True)
    add_ratings(project, [[4, 4, 5, 2]], [{"sentence1": SHUT, "sentence2": CLOSED}])
    add_ratings(project, [[0, 1, 1]])
    callers(project, "Ada")[0].rate_all(1)
    row, card = corpus_of(project, tmp_path / "r")[0], (tmp_path / "r/README.md").read_text("utf-8")
    assert [(row[f"url{n}"], row[f"date{n}"], row[f"sentence{n}"]) for n in "12"] == sources
    assert paraloom.agreement(tmp_path / "r/corpus.jsonl").pairs == 2
    assert str(load_dataset(str(tmp_path / "r"), split=row["split"])[0]["date1"]) == "2026-03-01"
    project.export_corpus(tmp_path / "r", formats=FORMATS)
    assert labelled_pairs(tmp_path / f"r/graded/{row['split']}.parquet", "en")[0][0].sentence1 == SHUT
    for fact in (
        *("| a.example | 1 |", "2026-03-01 to 2026-03-02", "the tupc rules", "| Candidate pairs | 1 |"),
        *("| balanced | 1 |", "| all | 1 | 1 | 0 | 2 |", "Fleiss' kappa", "ROC curve", "> # How to rate"),
    ):
        assert fact in card


def test_stories_that_are_joined_move_no_pair_and_new_pairs_follow_their_own(project, tmp_path):
    def of_story(story, *numbers):
        return [numbered_pairs(100)[number] | {"story": story} for number in numbers]

    add_ratings(project, [[1] * 4] * 10, of_story("large", *range(6)) + of_story("small", *range(6, 10)))
    earlier = [row["split"] for row in corpus_of(project, tmp_path / "r")]
    assert earlier == ["train"] * 6 + ["test"] * 4
    bridge = {"id": "bridge", "sentence1": "First of pair 0.", "sentence2": "Other.", "story": "small"}
    add_ratings(project, [[1] * 4] * 3, [bridge, *of_story("small", 10), *of_story("large", 11)])
    rows = corpus_of(project, tmp_path / "r")
    assert [row["split"] for row in rows] == [*earlier, "train", "test", "train"]
    card = (tmp_path / "r/README.md").read_text("utf-8")
    assert "Known stories with pairs in more than one split: 1 of 2" in card and "No known story" not in card
