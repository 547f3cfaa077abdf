"""The exported corpus."""

from collections import Counter, defaultdict

import pytest

from helpers import add_pairs, add_ratings, configure, numbered_pairs, read_jsonl
from paraloom import ParaloomError


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def corpus_of(project, folder):
    project.export_corpus(folder)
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
    twin.export_corpus(tmp_path / "b")
    twin.export_corpus(tmp_path / "b")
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


def test_one_giant_group_is_reported(project, tmp_path):
    add_ratings(project, [[1] * 4] * 20, [pair | {"sentence1": "Always."} for pair in numbered_pairs(20)])
    assert "20 in the largest" in project.export_corpus(tmp_path / "r").notes[0]


def test_the_cut_and_the_number_of_raters_are_settings(project, tmp_path):
    add_pairs(project, 2)
    add_ratings(project, [[3, 3]])
    configure(project, "rating", raters=2)
    configure(project, "export", yes_from=4)
    assert [row["label"] for row in corpus_of(project, tmp_path / "r")] == [0]


def test_someone_elses_readme_is_not_overwritten(project, tmp_path):
    add_ratings(project, [[1] * 4])
    (tmp_path / "README.md").write_text("Mine")
    with pytest.raises(ParaloomError, match="of its own"):
        project.export_corpus(tmp_path)
    assert (tmp_path / "README.md").read_text() == "Mine" and project.status().exported_pairs == 0
