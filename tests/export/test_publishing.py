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

# Between them, one file stays, some are replaced, one comes and one goes.
OLD = {"README.md": "Card 1", "CITATION.bib": "Same", "corpus.jsonl": "1", "tupc/train.txt": "1"}
NEW = {"README.md": "Card 2", "CITATION.bib": "Same", "corpus.jsonl": "1 2", "graded/test.jsonl": "2"}
RENAME = Path.replace


def files(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def splits_in(*tables):
    return {row["id"]: row["split"] for table in tables for row in read_jsonl(table)}


def add_more(project, start, stop):
    add_ratings(project, [[5 * (n % 3 == 0)] for n in range(start, stop)], numbered_pairs(stop)[start:])


def write_files(folder, contents):
    for name, text in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def publish(release, contents):
    with drafting(release) as draft:
        write_files(draft.new, contents)
        draft.prepare()
        draft.publish()


def killed_copies(release, copies):
    """Copies of a release in which the swap to NEW was killed, each one step later. The last was not killed."""
    script = Path(__file__).with_name("killed_swaps.py")
    new = write_files(copies / "new", NEW)
    subprocess.run([sys.executable, script, release, new, copies], check=True)
    return sorted(copies.glob("step-*"))


def fail_renames(monkeypatch, steps):
    """Have the disk refuse these renames, counted from now."""
    calls = count()

    def failing(source, target):
        if next(calls) in steps:
            raise OSError(28, "No space left on device")
        return RENAME(source, target)

    monkeypatch.setattr(Path, "replace", failing)


@pytest.fixture
def release(tmp_path):
    """A release of small files, whose card the owner has edited."""
    publish(tmp_path / "release", OLD)
    return write_files(tmp_path / "release", {"README.md": "Edited"})


@pytest.fixture
def outdated(tmp_path):
    """A project that has grown since its release, whose card the owner has edited."""
    with Project.init(tmp_path / "project", "en", raters=1) as project:
        add_more(project, 0, 4)
        project.export_corpus(project.folder / "release", formats=["tupc"])
        add_more(project, 4, 20)
    (project.folder / "release/README.md").write_text("Edited")
    return project.folder


@pytest.mark.posix
def test_a_swap_that_is_killed_at_any_step_loses_nothing(release, tmp_path):
    old = files(release)
    *copies, unkilled = killed_copies(release, tmp_path / "killed")
    new = files(unkilled)
    assert new.keys() == {*NEW, "SHA256SUMS", "README.md.kept-1"}
    mixed = []
    for copy in copies:
        left = {name: data for name, data in files(copy).items() if not name.startswith(".draft")}
        assert all(left.get(name) in (old.get(name), new.get(name)) for name in {*old, *new, *left}), copy
        if left not in (old, new):
            mixed.append(shutil.copytree(copy, tmp_path / "mixed" / copy.name))
            assert old.items() <= (left | files(copy / ".draft-release/old")).items(), copy
        publish(copy, NEW)
        assert files(copy) == new and not list(copy.glob(".*")), copy
        assert (copy / "README.md.kept-1").read_text("utf-8") == "Edited"

    # The next export first puts the last release back, and may be killed while it does.
    for copy in mixed[:-1] + killed_copies(mixed[-1], tmp_path / "again")[:10]:
        with drafting(copy):
            pass
        assert files(copy) == old, copy


def test_a_swap_that_fails_at_any_step_leaves_the_last_release_whole(release, monkeypatch):
    before = files(release)
    renames = 7  # two to write the checksums and the journal, and five to bring files in
    for step in range(renames):
        fail_renames(monkeypatch, [step])
        with pytest.raises(ParaloomError, match="No space"):
            publish(release, NEW)
        assert files(release) == before
    fail_renames(monkeypatch, [renames])
    publish(release, NEW)
    assert (release / "README.md").read_text("utf-8") == NEW["README.md"]


def test_an_export_that_is_cut_off_in_its_swap_moves_no_split_that_was_seen(outdated, monkeypatch):
    release = outdated / "release"

    def failing(source, target):
        """The last step fails, and so does the undoing, which leaves the folder as a kill would."""
        if target == release / "SHA256SUMS" or source.is_relative_to(release / ".draft-release/old"):
            raise OSError(5, "Input/output error")
        return RENAME(source, target)

    with Project(outdated) as project:
        with monkeypatch.context() as patch, pytest.raises(ParaloomError, match="Input/output"):
            patch.setattr(Path, "replace", failing)
            project.export_corpus(release)
        seen = splits_in(release / "corpus.jsonl", *release.glob("graded/*"))
        add_more(project, 20, 40)
        project.export_corpus(release)
    assert len(seen) == 20 and seen.items() <= splits_in(release / "corpus.jsonl").items()
    assert (release / "README.md.kept-1").read_text("utf-8") == "Edited" and not list(release.glob(".*"))


def test_an_export_that_fails_while_it_writes_or_swaps_leaves_the_last_one_whole(outdated, monkeypatch):
    before = files(outdated / "release")
    with Project(outdated) as project:
        for step in (0, 8, 16):
            fail_renames(monkeypatch, [step])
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
    assert (tmp_path / name).read_text("utf-8") == "Mine" and project.status().exported_pairs == 0
