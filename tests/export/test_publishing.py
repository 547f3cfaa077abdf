"""Replacing a release: under errors, kills and other exports, and beside the user's files."""

import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from paraloom import ParaloomError, Project
from paraloom_export.publishing import drafting
from support.projects import add_ratings, numbered_pairs, read_jsonl


def files(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def splits_in(*tables):
    return {row["id"]: row["split"] for table in tables for row in read_jsonl(table)}


def add_more(project, start, stop):
    add_ratings(project, [[5 * (n % 3 == 0)] for n in range(start, stop)], numbered_pairs(stop)[start:])


def killed_copies(folder, copies, steps=1000):
    script = Path(__file__).with_name("killed_exports.py")
    subprocess.run([sys.executable, script, folder, copies, str(steps)], check=True)
    return sorted(copies.glob("step-*"))


@pytest.fixture
def outdated(tmp_path):
    """A project that has grown since its release, whose card the owner has edited. On SQLite, so it can be copied."""
    with Project.init(tmp_path / "project", "en", raters=1) as project:
        add_more(project, 0, 4)
        project.export_corpus(project.folder / "release", formats=["tupc"])
        add_more(project, 4, 20)
    (project.folder / "release/README.md").write_text("Edited")
    return project.folder


def test_an_export_that_is_killed_at_any_step_loses_nothing_and_moves_no_split(outdated, tmp_path):
    old = files(outdated / "release")
    copies = killed_copies(outdated, tmp_path / "killed")
    new = files(tmp_path / "killed/unkilled/release")
    mixed = []
    for copy in copies:
        release = copy / "release"
        left = {name: data for name, data in files(release).items() if not name.startswith(".draft")}
        assert all(left.get(name) in (old.get(name), new.get(name)) for name in {*old, *new, *left}), copy
        if left not in (old, new):
            mixed.append(shutil.copytree(copy, tmp_path / "mixed" / copy.name))
            assert old.items() <= (left | files(release / ".draft-release/old")).items(), copy
        seen = splits_in(release / "corpus.jsonl", *release.glob("graded/*"))
        with Project(copy) as project:
            add_more(project, 20, 40)
            project.export_corpus(release)
        assert seen.items() <= splits_in(release / "corpus.jsonl").items(), copy
        assert files(release).keys() == new.keys() and not list(release.glob(".*")), copy
        assert (release / "README.md.kept-1").read_text() == "Edited"

    # The next export first puts the last release back, and may be killed while it does.
    for copy in mixed[:-1] + killed_copies(mixed[-1], tmp_path / "again", steps=10):
        with drafting(copy / "release"):
            pass
        assert files(copy / "release") == old, copy


def test_an_export_that_fails_at_any_step_leaves_the_last_one_whole(outdated, monkeypatch):
    before, replace = files(outdated / "release"), Path.replace
    with Project(outdated) as project:
        for step in range(0, 17, 2):
            calls = count()

            def failing(source, target, calls=calls, step=step):
                if next(calls) == step:
                    raise OSError(28, "No space left on device")
                return replace(source, target)

            monkeypatch.setattr(Path, "replace", failing)
            with pytest.raises(ParaloomError, match="No space"):
                project.export_corpus(outdated / "release")
            assert files(outdated / "release") == before


def test_two_exports_at_once_give_a_pair_one_split(outdated, tmp_path):
    """The second starts when the first has dealt its splits, and has more pairs to deal."""
    with ThreadPoolExecutor() as pool, Project(outdated) as other:
        started, second_is_writing = [], threading.Event()

        def second():
            with Project(outdated, progress=lambda *_: second_is_writing.set()) as project:
                project.export_corpus(tmp_path / "b")

        def meanwhile(step, *_):
            if step == "Writing formats":
                add_more(other, 20, 60)
                started.append(pool.submit(second))
                second_is_writing.wait(0.5)

        with Project(outdated, progress=meanwhile) as first:
            first.export_corpus(tmp_path / "a")
        started[0].result()
    assert splits_in(tmp_path / "a/corpus.jsonl").items() < splits_in(tmp_path / "b/corpus.jsonl").items()


def test_a_folder_that_another_project_is_writing_to_is_refused(project, tmp_path):
    add_ratings(project, [[1] * 4])
    with drafting(tmp_path / "r"), ThreadPoolExecutor() as pool, pytest.raises(ParaloomError, match="another export"):
        pool.submit(project.export_corpus, tmp_path / "r").result()


@pytest.mark.parametrize("name", ["README.md", "SHA256SUMS"])
def test_someone_elses_file_is_not_overwritten(project, tmp_path, name):
    add_ratings(project, [[1] * 4])
    (tmp_path / name).write_text("Mine")
    with pytest.raises(ParaloomError, match="of its own"):
        project.export_corpus(tmp_path)
    assert (tmp_path / name).read_text() == "Mine" and project.status().exported_pairs == 0
