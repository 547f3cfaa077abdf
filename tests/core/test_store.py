"""The store: its format, its transactions, and a file that is not as it was left."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from itertools import count
from types import SimpleNamespace

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from hypothesis import given, settings
from hypothesis import strategies as st

from paraloom_core.store.backends import StoreError
from paraloom_core.store.database import FORMAT_VERSIONS, MIGRATIONS, Store
from paraloom_core.store.queries import recall, remember
from paraloom_core.store.schema import metadata
from paraloom_core.workspace import Workspace
from support.commands import run, run_in
from support.projects import add_pairs, configure, on_both_stores
from support.raters import callers


@on_both_stores
def test_migrations_build_the_schema(project):
    assert [script.revision for script in ScriptDirectory(str(MIGRATIONS)).walk_revisions()] == FORMAT_VERSIONS[::-1]
    with closing(Workspace(project.folder).store) as store, store.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


@on_both_stores
def test_a_failed_write_stores_nothing_and_a_reader_keeps_its_view(project):
    with closing(Workspace(project.folder).store) as store, store.reading() as reader:
        assert recall(reader, "note") is None
        with store.writing() as connection:
            remember(connection, "note", 1)
        with pytest.raises(KeyboardInterrupt), store.writing() as connection:
            remember(connection, "note", 2)
            raise KeyboardInterrupt
        with store.reading() as later:
            assert (recall(reader, "note"), recall(later, "note")) == (None, 1)


@on_both_stores
def test_a_newer_format_is_refused(project):
    with closing(Workspace(project.folder).store) as store, store.writing() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    refusal = run_in(project, "status", status=1)
    assert "newer Paraloom" in refusal.stderr


def test_a_newer_project_is_refused_untouched(project):
    project.close()
    file = project.folder / "paraloom.sqlite"
    with closing(sqlite3.connect(file)) as store, store:
        store.execute("UPDATE alembic_version SET version_num = '9999'")
    configure(project, "rating", setting_from_the_future=1)
    before = file.read_bytes()
    refusal = run_in(project, "pair", status=1)
    assert "newer Paraloom" in refusal.stderr
    assert file.read_bytes() == before


def test_a_damaged_or_missing_store_is_not_replaced(project):
    project.close()
    file = project.folder / "paraloom.sqlite"
    file.write_text("This is a letter, not a database. " * 20, "utf-8")
    refusal = run_in(project, "status", status=1)
    assert "paraloom.sqlite" in refusal.stderr
    file.unlink()
    refusal = run_in(project, "status", status=1)
    assert "missing" in refusal.stderr
    assert not file.exists()


def note_in(file):
    with closing(Store.open(file)) as store, store.reading() as connection:
        return recall(connection, "note")


def write_note(store, note):
    with store.writing() as connection:
        remember(connection, "note", note)


@pytest.fixture
def file(tmp_path):
    folder = "a #%20 ş" if sys.platform == "win32" else "a ?#%20 ş"
    Store.create(tmp_path / folder / "store")
    return tmp_path / folder / "store"


@pytest.mark.posix
def test_a_write_fails_if_the_file_is_replaced_before_it_ends(file, tmp_path):
    Store.create(tmp_path / "other")
    with closing(Store.open(file)) as store, pytest.raises(StoreError, match="replaced"), store.writing() as connection:
        remember(connection, "note", 1)
        shutil.copyfile(tmp_path / "other", file)
    assert note_in(file) is None


def test_a_log_left_by_a_crash_is_kept_with_its_own_store_only(file, tmp_path):
    older = shutil.copy(file, tmp_path / "older")
    with closing(Store.open(file)) as store:
        write_note(store, 1)
        store.checkpoint()
        write_note(store, 2)
        for name in ("crashed", "restored"):
            shutil.copytree(file.parent, tmp_path / name)
    shutil.copy(older, tmp_path / "restored/store")
    assert (note_in(tmp_path / "crashed/store"), note_in(tmp_path / "restored/store")) == (2, None)
    assert [log.parent.name for log in tmp_path.glob("*/store-wal.earlier-*")] == ["restored"]


@settings(max_examples=40)
@given(steps=st.lists(st.sampled_from(["write", "outside", "read", "release", "checkpoint", "open"]), max_size=15))
def test_checkpoints_and_other_programs_are_not_taken_for_a_replacement(file, steps):
    with closing(Store.open(file)) as store, closing(sqlite3.connect(file, isolation_level=None)) as other:
        with ExitStack() as readers:
            for number, step in enumerate(steps):
                if step == "write":
                    write_note(store, number)
                elif step == "outside":
                    other.executescript("CREATE TABLE mine (x); DROP TABLE mine")
                elif step == "read":
                    readers.enter_context(store.reading())
                elif step == "release":
                    readers.close()
                elif step == "checkpoint":
                    other.execute("PRAGMA wal_checkpoint(PASSIVE)")
                else:
                    note_in(file)
        write_note(store, "last")
    assert note_in(file) == "last" and not list(file.parent.glob("*earlier*"))


def test_a_store_that_is_cut_off_points_to_backups(project):
    project.close()
    file = project.folder / "paraloom.sqlite"
    for size in (9000, 0):
        os.truncate(file, size)
        refusal = run_in(project, "status", status=1)
        assert "backups/" in refusal.stderr


def test_an_old_sqlite_is_named_before_anything_is_changed(project, tmp_path, monkeypatch):
    project.close()
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    refusal = run_in(project, "status", status=1)
    assert "SQLite 3.35 or newer" in refusal.stderr
    refusal = run("init", tmp_path / "new", "--language", "en", status=1)
    assert "SQLite 3.35 or newer" in refusal.stderr
    assert not (tmp_path / "new").exists()


@pytest.mark.posix
def test_a_program_that_never_closes_the_store_spares_a_backup_put_in_its_place(file, tmp_path):
    Store.create(tmp_path / "backup")
    script = """
import pathlib, subprocess, sys
from paraloom_core.store.database import Store
from paraloom_core.store.queries import remember
store = Store.open(pathlib.Path(sys.argv[2]))
with store.writing() as connection:
    remember(connection, "note", 1)
subprocess.run([sys.executable, "-c", "import shutil, sys; shutil.copyfile(*sys.argv[1:])", *sys.argv[1:]], check=True)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "backup", file], check=True)
    assert note_in(file) is None


@on_both_stores
def test_a_long_write_rests_longer_while_raters_are_at_work(new_project, monkeypatch):
    project, rests = new_project(), []
    add_pairs(project, 2)
    (rater,) = callers(project, "a")

    def rest_after_a_slow_write():
        with monkeypatch.context() as patch, closing(Workspace(project.folder).store) as store:
            clock = SimpleNamespace(monotonic=count(step=0.2).__next__, time=time.time, sleep=rests.append)
            patch.setattr("paraloom_core.store.database.time", clock)
            with store.writing() as connection:
                remember(connection, "note", 1)
        return rests.pop()

    when_idle = rest_after_a_slow_write()
    rater.next()
    when_rating = rest_after_a_slow_write()
    assert when_idle < 0.05
    assert when_rating > 0.2
