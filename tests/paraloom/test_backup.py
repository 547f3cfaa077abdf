"""What a backup holds beside the store."""

import json
import os
import sqlite3
from contextlib import closing

import pytest

from paraloom import ParaloomError, Project
from support.commands import run_in
from support.projects import add_ratings


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name, "utf-8")


def test_every_file_but_other_backups_and_releases(project):
    add_ratings(project, [[1, 2, 3, 4]] * 3)
    own = {"model.paraloom", "notes/ölçüm/a.txt", ".git/HEAD", "uv.lock", "notes/.keep.lock", "paper.draft"}
    make(project.folder, *own, ".venv/pyvenv.cfg", ".pairing.lock", "notes/.a.csv.12.draft", ".backup-x1/project/a")
    project.export_corpus(project.folder / "out/v1")
    run_in(project, "backup")
    project.backup(project.folder / "notes/before")
    (project.folder / "notes/now").mkdir()
    result = json.loads(run_in(project, "backup", project.folder / "notes/now", "--json").stdout)
    copy = project.folder / "notes/now"
    assert files_in(copy) == own | {"paraloom.toml", "paraloom.sqlite", "guidelines.md", "input.jsonl"}
    assert all((copy / name).read_text("utf-8") == name for name in own)
    assert not (copy / "notes/now").exists()
    assert result["left_out"] == {
        ".venv": "a Python environment",
        "backups": "other backups",
        "notes/before": "another backup or project",
        "out/v1": "a release",
    }
    with Project(copy) as restored:
        assert restored.status().ratings == 12


@pytest.mark.posix
def test_a_backup_does_not_depend_on_links(project, tmp_path):
    make(tmp_path, "elsewhere/stop.txt")
    links = {"stopwords.txt": "../elsewhere/stop.txt", "up": "..", "gone": "x", "loop": "loop", "db": "paraloom.sqlite"}
    for name, target in links.items():
        (project.folder / name).symlink_to(target)
    os.mkfifo(project.folder / "pipe")
    said = run_in(project, "backup", tmp_path / "copy").stdout
    (tmp_path / "elsewhere/stop.txt").unlink()
    assert files_in(tmp_path / "copy") == {"paraloom.toml", "paraloom.sqlite", "guidelines.md", "stopwords.txt"}
    assert "up (a link to a folder)" in said and "loop (a broken link)" in said and "pipe (not an ordinary" in said


def test_a_damaged_store_is_not_passed_off_as_a_backup(project, tmp_path):
    add_ratings(project, [[1, 2, 3, 4]] * 3)
    project.backup(tmp_path / "sound")
    project.close()
    file = project.folder / "paraloom.sqlite"
    with closing(sqlite3.connect(file)) as store:
        (size,) = store.execute("PRAGMA page_size").fetchone()
        (page,) = store.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'rating_log'").fetchone()
    with file.open("r+b") as stream:
        stream.seek((page - 1) * size)
        stream.write(b"\xff" * size)

    with pytest.raises(ParaloomError, match="seems to be damaged"):
        project.backup(tmp_path / "damaged")

    assert not (tmp_path / "damaged").exists()
