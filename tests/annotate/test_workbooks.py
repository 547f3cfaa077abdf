"""Rating in a workbook, with no connection."""

import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest

from paraloom import ParaloomError, Project
from support.commands import run_in
from support.projects import add_pairs, add_ratings, configure, exported, on_both_stores
from support.raters import callers


def fill_in(file, scores):
    book = openpyxl.load_workbook(file)
    for row, score in enumerate(scores, 2):
        book["Pairs"].cell(row, 5, score)
    book.save(file)


@on_both_stores
def test_a_workbook_goes_out_and_comes_back_and_no_slot_is_given_twice(new_project, tmp_path):
    project, file = new_project(raters=2), tmp_path / "w.xlsx"
    add_pairs(project, 5)
    run_in(project, "export", "workbook", "Offline", file, "--count", 3)
    first, second = callers(project, "first", "second")
    given = first.rate_all()
    assert given == list("01234")
    given = second.rate_all()
    assert given == list("34")
    fill_in(file, [0, None, 5])
    added = [project.import_ratings(file).ratings_added for _ in range(2)]
    assert added == [2, 0]
    own = [(row["id"], row["score"]) for row in exported(project, "ratings") if row["annotator"] == "Offline"]
    assert (own, project.status().ratings_needed, second.next()) == ([("0", 0), ("2", 5)], 1, None)


def test_it_shows_the_guidelines_and_nobody_elses_score(project, tmp_path):
    add_ratings(project, [[4, 4]], [{"id": "007", "sentence1": "=1+1", "sentence2": "=1+1 "}])
    project.export_workbook("Offline", tmp_path / "w.xlsx")
    guidelines, pairs = openpyxl.load_workbook(tmp_path / "w.xlsx")
    assert guidelines["A1"].value == "How to rate"
    assert [(cell.value, cell.data_type) for cell in pairs[2]] == [
        ("007", "s"),
        ("Offline", "s"),
        *[("=1+1", "s")] * 2,
        (None, "n"),
    ]
    assert [cell.protection.locked for cell in pairs[2]] == [True] * 4 + [False]
    assert pairs.sheet_properties.pageSetUpPr.fitToPage and pairs.page_setup.fitToHeight == 0


def test_pairs_go_to_others_when_the_days_are_over(new_project, tmp_path, monkeypatch):
    project = new_project(raters=1)
    configure(project, "rating", hold_minutes=1)
    add_pairs(project, 2)
    project.export_workbook("Offline", tmp_path / "w.xlsx", days=2)
    (same, other), now = callers(project, "Offline", "other"), time.time()
    assert same.next() == "0"  # looking in on the app must not cut the days short
    for days, expected in ((1.9, None), (2.1, "0")):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 24 * 3600)
        assert other.next() == expected


def test_a_file_that_may_be_filled_in_is_not_overwritten(project, tmp_path):
    add_pairs(project, 2)
    size = project.export_workbook("Offline", tmp_path / "w.xlsx")
    assert size == 2
    with pytest.raises(ParaloomError, match="may have been filled in"):
        project.export_workbook("Offline", tmp_path / "w.xlsx")
    size = project.export_workbook("offline", tmp_path / "again.xlsx")
    assert size == 2


def test_a_workbook_that_went_out_under_a_former_name_comes_back_to_its_rater(project, tmp_path):
    add_pairs(project, 2)
    project.export_workbook("Offline", file := tmp_path / "w.xlsx")
    project.change_raters("Offline", rename="Ada")
    fill_in(file, [0, 5])
    added = [project.import_ratings(file).ratings_added for _ in range(2)]
    assert added == [2, 0]
    assert project.status().raters == {"Ada": 2}
    fill_in(file, [1, 5])
    with pytest.raises(ParaloomError, match="but 0 is stored"):
        project.import_ratings(file)


def test_the_leases_of_a_format_3_project_get_their_kinds(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).parents[1] / "fixtures/format-0003.zip", tmp_path)
    now, day = time.time(), 24 * 3600
    with closing(sqlite3.connect(tmp_path / "paraloom.sqlite")) as store, store:
        pairs = store.execute("SELECT id, name FROM pairs WHERE needed > 0 ORDER BY id LIMIT 4").fetchall()
        (rater,) = store.execute("SELECT id FROM raters WHERE name = 'simulated-4'").fetchone()
        # As that format stored them: a workbook's, an overdue workbook's, a page's and a program's.
        stored = [(2**30, now + 2 * day, False), (2**30, now - 60, False), (0, now, True), (3, now, False)]
        store.execute("DELETE FROM holds")
        store.executemany(
            "INSERT INTO holds (rater_id, pair_id, name, turn, since, offline) VALUES (?, ?, ?, ?, ?, ?)",
            [(rater, *pair, *lease) for pair, lease in zip(pairs, stored, strict=True)],
        )

    def leases():
        with closing(sqlite3.connect(tmp_path / "paraloom.sqlite")) as store:
            return store.execute("SELECT kind, since, due FROM holds ORDER BY pair_id").fetchall()

    with Project(tmp_path) as project:
        workbook, overdue, page, program = leases()
        assert (workbook, overdue) == (("workbook", None, now + 2 * day), ("workbook", None, now - 60))
        assert (page, program) == (("offline", now, None), ("online", now, None))
        (other,) = callers(project, "Other")
        for later, left in ((3600, [workbook, page]), (day, [workbook]), (3 * day, [])):
            monkeypatch.setattr(time, "time", lambda later=later: now + later)
            other.next()  # any request for pairs ends stale leases; this rater has yet to practise, and gets none
            assert leases() == left
