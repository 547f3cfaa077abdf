"""Files that are busy, and folders where a file is wanted."""

import zipfile
from pathlib import Path

import pytest

from paraloom import ParaloomError
from paraloom_core import files
from support.commands import run_in
from support.projects import add_ratings


@pytest.mark.parametrize("command", ["import pairs", "import ratings", "export ratings", "agreement --output"])
def test_a_folder_is_called_a_folder(project, command):
    add_ratings(project, [[5, 4], [0, 1]])
    folder = project.folder / ("a.md" if "agreement" in command else "a.xlsx")
    folder.mkdir()
    refused = run_in(project, *command.split(), folder, status=1)
    assert "this is a folder" in " ".join(refused.stderr.split())


def test_a_busy_file_is_waited_for_and_one_that_stays_open_is_named(tmp_path, monkeypatch):
    file, replace, refusals = tmp_path / "notes.txt", Path.replace, iter(range(3))

    def busy_at_first(source, target):
        if next(refusals, None) is not None:
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", busy_at_first)
    monkeypatch.setattr(files, "_PATIENCE_SECONDS", 60)
    files.write_text(file, "first")
    refusals = iter(range(10**6))
    monkeypatch.setattr(files, "_PATIENCE_SECONDS", 0.02)
    with pytest.raises(ParaloomError, match=r"notes\.txt: .* Close it"):
        files.write_text(file, "second")
    assert {each.name: each.read_bytes() for each in tmp_path.iterdir()} == {"notes.txt": b"first"}


def test_a_zip_is_the_same_on_windows(tmp_path, monkeypatch):
    for system in ("linux", "win32"):
        monkeypatch.setattr(zipfile.sys, "platform", system)
        files.write_zip(tmp_path / system, [("paper/report.md", b"text")])
    monkeypatch.undo()
    assert (tmp_path / "linux").read_bytes() == (tmp_path / "win32").read_bytes()
