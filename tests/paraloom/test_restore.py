"""Going back to a backup."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from keep_format import FIXTURES, contents_of
from paraloom import ParaloomError, Project
from paraloom_core.settings_file import set_database
from paraloom_core.store.database import FORMAT_VERSIONS
from paraloom_core.store.schema import articles, pairs, sentences
from support.commands import run_in
from support.crowds import all_rows
from support.jobs import finished
from support.owning import form_on
from support.projects import (
    CLOSED,
    SHUT,
    add_articles,
    add_pairs,
    add_ratings,
    configure,
    exported,
    numbered_pairs,
    on_both_stores,
    read_jsonl,
    write_jsonl,
)
from support.raters import Caller, callers, owner_of
from support.stores import quick_stores  # noqa: F401


def scores(project):
    return {(row["id"], row["annotator"]): row["score"] for row in exported(project, "ratings")}


def splits(folder):
    return {row["id"]: row["split"] for row in read_jsonl(folder / "corpus.jsonl")}


@on_both_stores
def test_the_owners_changes_are_undone_and_the_raters_go_on(new_project):
    project = new_project(raters=2)
    add_pairs(project, 3)
    ada, gone, zebulon = callers(project, "ada", "gone", "Zebulon")
    for rater, pair, score in ((ada, "0", 1), (ada, "1", 1), (zebulon, "0", 2)):
        rater.put(pair, score)
    guidelines = (project.folder / "guidelines.md").read_text("utf-8")
    backup = project.backup(project.folder.parent / "elsewhere").folder

    add_articles(project, SHUT)
    add_pairs(project, 6)
    (project.folder / "guidelines.md").write_text("A mistake.", "utf-8")
    configure(project, "rating", raters=5)
    configure(project, "export", leave_out_outlets=["news.example"])
    (late,) = callers(project, "late")
    ada.put("0", 4)
    ada.client.delete("/api/ratings/1")
    late.put("4", 5)
    late.client.put("/api/flags/2", json={"reason": "other", "comment": "Odd."})
    project.change_raters("gone", revoke=True)
    project.erase("Zebulon", with_ratings=True)

    result = project.restore(backup)
    assert scores(project) == {("0", "ada"): 4, ("4", "late"): 5}
    assert (result.ratings, result.later_ratings) == (2, 2)
    assert [flag["comment"] for flag in exported(project, "flags")] == ["Odd."]
    assert project.status().articles == 0
    assert (project.folder / "guidelines.md").read_text("utf-8") == guidelines
    settings = project._workspace.settings
    assert (settings.rating.raters, settings.export.leave_out_outlets) == (2, ["news.example"])
    assert "zebulon" not in all_rows(project)
    answers = [rater.put("2", 3).status_code for rater in (ada, late, gone, zebulon)]
    assert answers == [200, 200, 401, 401]
    add_pairs(project, 8)
    assert project.status().pairs == 8
    with Project(result.saved) as saved:
        assert (saved.status().articles, saved.status().pairs) == (1, 6)


def test_splits_and_release_numbers_outlast_even_the_later_ratings(new_project, tmp_path):
    project = new_project(raters=1)
    add_ratings(project, [[5], [0]] * 3)
    project.export_corpus(tmp_path / "1")
    backup = project.backup().folder
    add_ratings(project, [[5], [0]] * 9)
    project.export_corpus(tmp_path / "2")

    asked = run_in(project, "restore", backup, "--drop-later-ratings", status=1).output
    assert "would be left out: 12" in asked and project.status().ratings == 18
    saved = json.loads(run_in(project, "restore", backup, "--drop-later-ratings", "--yes", "--json").stdout)["saved"]
    assert project.status().ratings == 6

    add_ratings(project, [[0]] * 12, numbered_pairs(18)[:5:-1])
    project.export_corpus(tmp_path / "3")
    assert splits(tmp_path / "3") == splits(tmp_path / "2")
    assert "Version 3 follows version 2" in (tmp_path / "3/README.md").read_text("utf-8")
    project.restore(saved, drop_later_ratings=True)
    assert sum(scores(project).values()) == 45


def test_a_later_pair_keeps_its_sources_and_a_reused_id_keeps_its_scores(new_project):
    project = new_project(raters=1)
    empty = project.backup().folder
    add_ratings(project, [[1]])
    backup = project.backup().folder
    project.restore(empty, drop_later_ratings=True)
    add_ratings(project, [[5]], [{"id": "0", "sentence1": "Other words.", "sentence2": "Other terms."}])
    add_articles(project, {"text": SHUT, "outlet": "a.example"}, {"text": CLOSED, "outlet": "b.example"})
    project.pair()
    project.select(1)
    callers(project, "ada")[0].rate_all(4)

    project.restore(backup)
    rated = {(row["sentence2"], row["score"]) for row in exported(project, "ratings")}
    assert {("Second of pair 0.", 1), ("Other terms.", 5)} < rated and len(rated) == 3
    source = sa.select(articles.c.outlet).join(sentences).join(pairs, pairs.c.sentence1_id == sentences.c.id)
    with project._opened.store.reading() as connection:
        assert connection.scalar(source) in ("a.example", "b.example")


def test_undoing_a_restore_that_renamed_a_pair_counts_its_rating_once(new_project):
    project = new_project(raters=1)
    empty = project.backup().folder
    add_ratings(project, [[1]])
    backup = project.restore(empty, drop_later_ratings=True).saved
    add_ratings(project, [[5]], [{"id": "0", "sentence1": "Other words.", "sentence2": "Other terms."}])

    project.restore(project.restore(backup).saved)
    assert sorted(scores(project).values()) == [1, 5]


def test_later_work_keeps_the_record_of_how_it_was_drawn_and_asked(new_project, tmp_path):
    project = new_project(raters=1)
    backup = project.backup().folder

    def ask(text):
        with (project.folder / "paraloom.toml").open("a", encoding="utf-8") as file:
            file.write(f'\n[questions.tone]\ntext = "{text}"\nchoices = ["Yes", "No"]\n')

    ask("Is the tone alike?")
    project.import_candidates(write_jsonl(tmp_path / "made.jsonl", [{"sentence1": SHUT, "sentence2": CLOSED}]))
    project.select(1, keep_junk=True)
    (ada,) = callers(project, "ada")
    ada.client.put(f"/api/ratings/{ada.next()}", json={"score": 4, "choices": {"tone": ["Yes"]}})

    project.restore(backup)
    project.export_corpus(tmp_path / "release")
    assert "junk filters turned off" in (tmp_path / "release/README.md").read_text("utf-8")
    ask("Does the tone differ?")
    with pytest.raises(ParaloomError, match="tone cannot be changed"):
        exported(project, "ratings")


def test_a_copy_that_took_the_place_of_a_removed_article_is_backed_up(project):
    text = " ".join(f"The council met on day {day} to talk of bridge number {7 * day}." for day in range(30))
    add_articles(project, {"text": text, "outlet": "a"}, {"text": f"{text} More follows.", "outlet": "b"})
    project.remove(1)
    with Project(project.backup().folder) as backup, backup._opened.store.reading() as connection:
        assert connection.scalar(sa.select(articles.c.copy_of).filter_by(id=1)) == 2


def overwrite_table(file, table):
    with closing(sqlite3.connect(file)) as store:
        (page,) = store.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table]).fetchone()
    with file.open("r+b") as stream:
        stream.seek(4096 * (page - 1))
        stream.write(b"\xff" * 4096)


@pytest.mark.parametrize(
    ("damage", "rescued"),
    [
        (lambda file: overwrite_table(file, "ratings"), 3),
        (lambda file: overwrite_table(file, "rating_log"), 3),
        (lambda file: os.truncate(file, 100), 2),
        (lambda file: file.unlink(), 2),
    ],
)
def test_a_damaged_store_gives_up_what_it_can(project, damage, rescued):
    add_pairs(project, 3)
    ada, gone = project.invite("ada", "gone")
    rater = Caller(project.app(), ada.token)
    rater.put("0", 1)
    backup = project.backup().folder
    rater.put("1", 2)
    project.change_raters("gone", revoke=True)
    project.backup(project.folder / "backups/newer")
    rater.put("2", 3)
    project.close()
    damage(project.folder / "paraloom.sqlite")

    result = project.restore(backup)
    assert result.was_damaged and "could be read" in result.notes[0]
    assert sorted(scores(project).values()) == [1, 2, 3][:rescued]
    app = project.app()
    answers = [Caller(app, each.token).put("2", 3).status_code for each in (ada, gone)]
    assert answers == [200, 401]


@pytest.mark.parametrize("version", FORMAT_VERSIONS)
def test_a_backup_of_each_released_format_is_restored_and_only_read(tmp_path, version):
    shutil.unpack_archive(FIXTURES / f"format-{version}.zip", tmp_path / "project")
    backup = shutil.copytree(tmp_path / "project", tmp_path / "backup")
    token = json.loads((backup / "expected.json").read_text("utf-8"))["tokens"][-1]
    untouched = {file: file.read_bytes() for file in backup.glob("*.*")}
    with Project(tmp_path / "project") as project:
        Caller(project.app(), token).rate_all()
        before = contents_of(project)
        result = project.restore(backup)
        assert result.later_ratings and contents_of(project) == before
    assert {file: file.read_bytes() for file in backup.glob("*.*")} == untouched


def test_what_is_no_backup_of_this_project_is_refused(new_project, tmp_path):
    project, other = new_project(), new_project(name="other")
    for each in (project, other):
        add_ratings(each, [[1, 2]])
    damaged = project.backup().folder
    os.truncate(damaged / "paraloom.sqlite", 9000)
    before = all_rows(project)
    refusals = {
        other.backup().folder: "another project",
        FIXTURES / "format-0003.zip": "another project",
        damaged: "damaged",
        tmp_path / "nothing": "not a backup",
        project.folder: "the project itself",
    }
    for backup, reason in refusals.items():
        with pytest.raises(ParaloomError, match=reason):
            project.restore(backup)
    assert all_rows(project) == before and list((project.folder / "backups").iterdir()) == [damaged]


@pytest.mark.usefixtures("jobs_here")
def test_the_button_goes_back_once_and_leaves_the_owner_signed_in(project):
    backup = project.backup().folder
    add_articles(project, SHUT)
    owner = owner_of(project)
    form = form_on(owner.get(f"/owner/backups/restore?name={backup.name}").text, "main form")
    for _ in range(2):
        page = finished(owner, owner.post("/owner/backups/restore", data=form))
    assert "Went back to" in page and project.status().articles == 0
    assert len(list(backup.parent.glob("*-before-restoring"))) == 1


@pytest.mark.parametrize("backend", ["postgresql"])
def test_a_lost_database_is_filled_from_a_downloaded_backup(project, new_database, tmp_path):
    add_ratings(project, [[1, 2]])
    download = shutil.make_archive(tmp_path / "backup", "zip", project.backup().folder)
    project.close()
    set_database(project.folder / "paraloom.toml", empty := new_database())
    run_in(project, "restore", download)
    with Project(project.folder) as restored:
        add_ratings(restored, [[1, 2], [3, 4]])
        assert restored.status().ratings == 4 and restored._opened.settings.database == empty
