"""Importing pairs and ratings."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from paraloom import ParaloomError, Project
from support.projects import add_pairs, add_ratings, exported, numbered_pairs, write_jsonl


def test_a_pair_is_queued_once_whichever_sentence_is_first(project, tmp_path):
    file = write_jsonl(
        tmp_path / "p.jsonl", [{"sentence1": "a", "sentence2": "b"}, {"sentence1": "b", "sentence2": "a"}]
    )
    added = [project.import_pairs(file).pairs_added for _ in range(2)]
    assert added == [1, 0]


def test_ratings_find_their_pairs_by_id_or_by_text(project, tmp_path):
    add_pairs(project, 2)
    by_id = write_jsonl(tmp_path / "a.jsonl", [{"id": 1, "annotator": "Ada", "score": 0}])
    turned = {"sentence1": "Second of pair 0.", "sentence2": "First of pair 0.", "ADA": 5}
    files = (by_id, write_jsonl(tmp_path / "b.jsonl", [turned]))
    added = [project.import_ratings(*files).ratings_added for _ in range(2)]
    assert added == [2, 0]
    assert [(r["id"], r["annotator"], r["score"]) for r in exported(project, "ratings")] == [
        ("0", "Ada", 5),
        ("1", "Ada", 0),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"id": "nowhere", "r0": 1}, "no pair has the id"),
        ({"id": "0", "r0": 1}, "--replace"),
        ({"id": "0", "r5": 7}, "not a score"),
    ],
)
def test_a_refused_ratings_file_changes_nothing(project, tmp_path, row, message):
    add_ratings(project, [[3], [4]])
    before = project.status(), exported(project, "ratings")
    with pytest.raises(ParaloomError, match=f"(?s)line 2: .*{message}"):
        project.import_ratings(write_jsonl(tmp_path / "r.jsonl", [{"id": "1", "new": 2}, row]))
    assert (project.status(), exported(project, "ratings")) == before


def test_an_id_cannot_take_other_sentences(project, tmp_path):
    add_pairs(project, 1)
    with pytest.raises(ParaloomError, match="other sentences"):
        project.import_pairs(write_jsonl(tmp_path / "p.jsonl", [numbered_pairs(2)[1] | {"id": "0"}]))


def test_replace_changes_a_score_on_request(project, tmp_path):
    add_ratings(project, [[3]])
    done = project.import_ratings(write_jsonl(tmp_path / "r.jsonl", [{"id": "0", "r0": 1}]), replace=True)
    assert (done.ratings_replaced, [row["score"] for row in exported(project, "ratings")]) == (1, [1])


@pytest.mark.parametrize("kind", ["csv", "tsv", "xlsx", "jsonl"])
def test_exported_ratings_move_to_another_project(project, new_project, tmp_path, kind):
    add_ratings(project, [[0, 5], [3, None]])
    project.export("ratings", tmp_path / f"r.{kind}")
    other = new_project(name="other")
    other.import_ratings(tmp_path / f"r.{kind}")
    assert exported(other, "ratings") == exported(project, "ratings")


@pytest.mark.parametrize("shares_the_lock", [True, pytest.param(False, marks=pytest.mark.posix)])
def test_of_two_imports_at_once_with_one_id_for_other_sentences_one_is_refused(project, tmp_path, shares_the_lock):
    """The second starts when the first has checked its file. On another computer, it would not meet the lock."""
    first = write_jsonl(tmp_path / "a.jsonl", [{"id": "1", "sentence1": "A.", "sentence2": "B.", "Ada": 5}])
    second = write_jsonl(tmp_path / "b.jsonl", [{"id": "1", "sentence1": "C.", "sentence2": "D.", "Bo": 0}])
    started = []

    def meanwhile(*_):
        if not shares_the_lock:
            (project.folder / ".import.lock").unlink()
        started.append(pool.submit(project.import_ratings, second))
        wait(started, timeout=0.5 if shares_the_lock else None)

    def import_both():
        with Project(project.folder, progress=meanwhile) as other:
            other.import_ratings(first)
        started[0].result()

    with ThreadPoolExecutor() as pool, pytest.raises(ParaloomError, match=r"other sentences|someone else"):
        import_both()
    stored = [(row["sentence1"], row["annotator"]) for row in exported(project, "ratings")]
    assert stored == [("A.", "Ada") if shares_the_lock else ("C.", "Bo")]
