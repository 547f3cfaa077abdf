"""What an erasure reaches beyond the person's own rows."""

import os
import shutil
import threading

import pytest
import sqlalchemy as sa

from paraloom import Project
from paraloom.backups import copying
from paraloom.job_records import Jobs
from paraloom.web import job_process, tasks
from paraloom_annotate.review.decisions import case_of, decide
from paraloom_annotate.study.leaving import withdraw
from paraloom_core.store.participants import is_scrub_due
from paraloom_core.store.schema import participant_ids, raters
from support.commands import run_in
from support.crowds import Guest
from support.jobs import until
from support.owning import form_on
from support.projects import add_pairs, add_ratings, numbered_pairs, on_both_stores
from support.raters import callers, owner_of
from support.stores import quick_stores  # noqa: F401


def files_naming(folder, name):
    return [file for file in folder.rglob("*") if file.is_file() and name.encode() in file.read_bytes()]


@on_both_stores
@pytest.mark.usefixtures("jobs_here")
def test_no_copy_that_paraloom_made_keeps_the_name(project, tmp_path, monkeypatch):
    add_ratings(project, [[1, 2, 3, 4]] * 3)
    callers(project, "Zebulon")[0].put("0", 3)
    (project.folder / "paraloom.sqlite-wal.earlier-2026-12-26-110147").write_text("Zebulon", "utf-8")
    backup, damaged = project.backup().folder, project.backup(project.folder / "backups/damaged").folder
    os.truncate(damaged / "paraloom.sqlite", 50)
    jobs = Jobs(project.folder)
    zips = [
        job_process.start(jobs, tasks.pack_backup, {"name": backup.name}),
        job_process.start(jobs, tasks.make_release, {}),
    ]
    assert all(job.files for job in zips)
    (upload := project.folder / ".uploads/1/upload").mkdir(parents=True)
    (upload / "sheet.csv").write_text("Zebulon", "utf-8")
    with monkeypatch.context() as killed:  # the backup ends with its draft in place
        killed.setattr(copying, "move", lambda *paths: None)
        killed.setattr(copying, "delete", lambda path: None)
        killed.setattr(shutil, "rmtree", lambda *path, **options: None)
        project.backup(tmp_path / "disk/copy")
    assert files_naming(tmp_path / "disk", "Zebulon")

    erasure = project.erase("Zebulon")
    assert files_naming(tmp_path, "Zebulon") == [] and not any(job.folder.exists() for job in zips)
    assert str(damaged) in erasure.notes[-1]
    with Project(backup) as earlier:
        assert [rater.name for rater in earlier.raters()][-1] == "erased-1" and earlier.status().ratings == 12


NOTES = {
    "Will Turner was right.": "[erased] was right.",
    "Ask Will, who will know.": "Ask [erased], who will know.",
    "This will do.": "This will do.",
    "Ada Turner disagrees.": "Ada Turner disagrees.",
}


@pytest.fixture
def noted(project):
    rows = numbered_pairs(len(NOTES))
    rows[0]["sentence1"] = "It will rain."
    add_ratings(project, [[1]] * len(NOTES), rows)
    project.invite("Will Turner", "Ada Turner")
    with project._opened.store.writing() as connection:
        for pair, note in enumerate(NOTES, 1):
            decide(connection, pair, "yes", note)
    return project


def notes_of(project):
    with project._opened.store.reading() as connection:
        return [case_of(connection, pair + 1).comment for pair in range(len(NOTES))]


def test_a_first_name_is_blanked_and_a_common_word_or_a_shared_name_is_not(noted):
    shown = run_in(noted, "erase", "Will Turner", status=1).output
    assert all(note in shown for note in NOTES) and notes_of(noted) == list(NOTES)
    noted.erase("Will Turner")
    assert notes_of(noted) == list(NOTES.values())


def test_the_owners_choice_of_notes_holds_in_a_backup_too(noted, tmp_path):
    backup = noted.backup(tmp_path / "elsewhere").folder
    keys = {each.note: each.key for each in noted.erase("Will Turner", dry_run=True).people[0].mentions}
    owner = owner_of(noted)
    form = form_on(owner.post("/owner/rate/study/erasing", data={"name": "Will Turner"}).text, "main form")
    assert sorted(form["blank"]) == sorted(keys[note] for note in list(NOTES)[:2])
    owner.post("/owner/rate/study/erase", data={**form, "blank": [keys["Ada Turner disagrees."]]})
    expected = [*list(NOTES)[:3], "Ada [erased] disagrees."]
    assert notes_of(noted) == expected
    noted.restore(backup)
    assert notes_of(noted) == expected


def test_the_choice_of_a_note_holds_for_each_person_in_it(noted):
    noted.invite("Rain")
    with noted._opened.store.writing() as connection:
        decide(connection, 1, "no", "ask will and rain")
    (mention,) = noted.erase("Rain", dry_run=True).people[0].mentions
    noted.erase("Will Turner", "Rain", blank=[mention.key])
    assert not mention.is_blanked and notes_of(noted)[0] == "ask [erased] and [erased]"


def test_the_date_of_a_withdrawal_stays(project):
    project.invite("Zebulon")
    store = project._opened.store
    with store.writing() as connection:
        withdraw(connection, connection.execute(sa.select(raters)).one(), False, project._opened.settings.rating)
        withdrawn_at = connection.scalar(sa.select(raters.c.stopped_at))
    project.erase("Zebulon")
    with store.reading() as connection:
        assert connection.scalar(sa.select(raters.c.stopped_at)) == withdrawn_at


@pytest.mark.parametrize("backend", ["postgresql"])
def test_raters_go_on_while_an_erasure_waits_for_a_long_read(project):
    add_pairs(project, 2)
    url, app = project.sign_up(limit=5).url, project.app()
    for participant_id in ("5eedbeef", "5eedcafe"):
        Guest(app, url, participant_id).join()
    (ada,) = callers(project, "ada")
    store = project._opened.store
    with store.writing() as connection:
        connection.exec_driver_sql("ANALYZE")
    statistics = sa.text("SELECT count(*) FROM pg_stats WHERE pg_stats::text LIKE '%5eed%'")

    erasing = threading.Thread(target=run_in, args=(project, "erase", "5eedbeef", "5eedcafe", "--yes"))
    with store.reading() as long_read:
        assert long_read.scalar(statistics) and long_read.execute(sa.select(raters).join(participant_ids)).all()
        erasing.start()
        until(lambda: "erased-2" in project.status().raters)
        answers = [ada.put(pair, 3).status_code for pair in "01"]
        assert answers == [200, 200] and erasing.is_alive()
    erasing.join()
    with store.reading() as connection:
        assert connection.scalar(statistics) == 0 and not is_scrub_due(connection)
