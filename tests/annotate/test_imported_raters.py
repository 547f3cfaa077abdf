"""Who the raters of an imported file are."""

import json

import pytest

from paraloom import ParaloomError
from paraloom_core import limits
from support.crowds import all_rows
from support.projects import add_ratings, configure, numbered_pairs, read_jsonl, write_jsonl


def import_sheet(project, size):
    rows = [pair | {"Zebulon": 1, "Ada": 4} for pair in numbered_pairs(size)]
    return project.import_ratings(write_jsonl(project.folder / "sheet.jsonl", rows))


@pytest.mark.parametrize(("with_ratings", "theirs"), [(False, 5), (True, 0)])
def test_an_erased_rater_does_not_return_with_the_grown_sheet(project, with_ratings, theirs):
    import_sheet(project, 3)
    project.erase("zebulon", with_ratings=with_ratings)
    project.erase("erased-1")
    report = import_sheet(project, 5)
    assert project.status().raters == {"erased-1": theirs, "Ada": 5}
    assert "has been erased" in str(report.notes) and "zebulon" not in all_rows(project)


def test_an_erased_raters_further_cells_go_and_do_not_return(project):
    cells = {
        "annotator": "Zebulon",
        "score": 1,
        "PROLIFIC_PID": "5eedbeef",
        "method": "by Zebulon",
        "outlet1": "a.example",
    }
    sheet = write_jsonl(project.folder / "sheet.jsonl", [pair | cells for pair in numbered_pairs(2)])
    project.import_ratings(sheet)
    backup = project.backup(project.folder.parent / "elsewhere").folder
    configure(project, "export", imported_columns=["method"])
    shown = project.erase("Zebulon", dry_run=True)
    assert shown.people[0].columns == ["PROLIFIC_PID", "method"] and "5eedbeef" in all_rows(project)

    project.erase("Zebulon")
    project.restore(backup)
    left = all_rows(project)
    assert "5eedbeef" not in left and "zebulon" not in left and "by [erased]" in left and "a.example" in left
    project.import_ratings(sheet)
    assert "5eedbeef" not in all_rows(project)


def test_the_projects_own_release_adds_nothing_but_another_teams_does(new_project, tmp_path):
    project, other = new_project(raters=3), new_project(name="other", raters=3)
    add_ratings(project, [[1, 2, 0], [4, 5, 4], [5, 3, 3]])
    add_ratings(other, [[1, 1, 0], [5, 5, 4], [4, 3, 3]])
    project.export_corpus(tmp_path / "own")
    other.export_corpus(tmp_path / "theirs")
    project.erase("r0", with_ratings=True)
    by_id = [
        {key: row[key] for key in ("id", "annotator", "score")} for row in read_jsonl(tmp_path / "own/ratings.jsonl")
    ]

    for file in (tmp_path / "own/ratings.jsonl", write_jsonl(tmp_path / "ids.jsonl", by_id)):
        report = project.import_ratings(file)
        assert (report.ratings_added, report.ratings_known) == (0, 6)
    added = [project.import_ratings(tmp_path / "theirs/ratings.jsonl").ratings_added for _ in range(2)]
    assert added == [9, 0]


def test_the_projects_own_release_is_known_when_most_of_its_raters_are_erased(new_project, tmp_path):
    project = new_project(raters=3)
    add_ratings(project, [[1, 2, 0], [4, 5, 4]])
    project.export_corpus(tmp_path / "own")
    project.erase("r0", "r1", with_ratings=True)
    project.import_ratings(tmp_path / "own/ratings.jsonl")
    assert project.status().raters == {"erased-1": 0, "erased-2": 0, "r2": 2}


def test_more_raters_than_a_project_takes_are_refused_before_anything_is_stored(project, monkeypatch):
    monkeypatch.setattr(limits, "RATERS", 4)
    project.invite("a", "b")
    with pytest.raises(ParaloomError, match="over 4 raters"):
        add_ratings(project, [[1, 2, 3]])
    assert (project.status().pairs, len(project.raters())) == (0, 2)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("wide.csv", "sentence1,sentence2" + ",r" * 100_000 + "\nOne.,Two." + ",1" * 100_000),
        ("lists.jsonl", json.dumps({"sentence1": "One.", "sentence2": "Two.", "scores": [1] * 10_001})),
    ],
    ids=["columns", "list"],
)
def test_a_row_with_too_many_ratings_is_refused_by_its_line(project, name, text):
    (file := project.folder / name).write_text(text, "utf-8")
    with pytest.raises(ParaloomError, match=r"line 1.* over \d0,000"):
        project.import_ratings(file)
