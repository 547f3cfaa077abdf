"""Starting, opening and checking on a project."""

import json
import socket
import subprocess
import sys

import pytest

from paraloom import ParaloomError, Project
from paraloom_core.remedies import shell_quoted
from support.commands import run, run_in
from support.projects import add_articles, add_pairs, add_ratings, exported, numbered_pairs
from support.raters import callers


@pytest.mark.parametrize(
    ("typed", "tag"),
    [("tr", "tr"), ("PT_br", "pt-BR"), ("sr-latn", "sr-Latn"), ("qaa", "qaa"), ("x-mine", "x-mine"), ("no", "no")],
)
def test_init_takes_any_language_tag(tmp_path, typed, tag):
    run("init", tmp_path / "p", "--language", typed)
    done = run("-C", tmp_path / "p", "status", "--json")
    assert json.loads(done.stdout)["language"] == tag


@pytest.mark.parametrize("options", [["--language", "Turkish language"], ["--language", "tr", "--raters", "0"]])
def test_a_refused_init_leaves_nothing(tmp_path, options):
    run("init", tmp_path / "p", *options, status=1)
    assert not (tmp_path / "p").exists()


def test_a_second_init_changes_nothing(project):
    add_ratings(project, [[1, 2]])
    done = run("init", project.folder, "--language", "de", status=1)
    assert "already" in done.stderr
    assert (project.status().language, project.status().ratings) == ("en", 2)


def test_outside_a_project(tmp_path):
    with pytest.raises(ParaloomError, match="paraloom init"):
        Project(tmp_path)


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("crawl", "paraloom crawl https"),
        ("pair", "import articles"),
        ("select --count 5", "paraloom pair"),
        ("agreement", "two ratings"),
        ("export corpus out", "paraloom status"),
        ("export ratings out.csv", "paraloom serve"),
        ("benchmark", "paraloom status"),
        ("import articles absent.csv", "no such file"),
        ("import pairs absent.csv", "no such file"),
        ("crawl nonsense", "not a web address"),
        ("crawl http://127.0.0.1:1 --delay -1", "delay"),
    ],
)
def test_an_empty_project_gets_advice(project, tmp_path, monkeypatch, command, advice):
    monkeypatch.chdir(tmp_path)
    before = project.status()
    done = run_in(project, *command.split(), status=1)
    assert advice in done.stderr
    assert project.status() == before and not list(tmp_path.glob("out*"))


def test_wrong_usage_exits_with_2(project):
    done = run_in(project, "select", status=2)
    assert "--count" in done.stderr


def test_a_port_in_use(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run_in(project, "serve", "--port", taken.getsockname()[1], status=1)
        assert "in use" in done.stderr


def test_status_leads_the_way(new_project, tmp_path):
    project = new_project(raters=2)
    assert "crawl" in project.status().next
    add_articles(
        project, "The council closed the old bridge on Monday.", "On Monday the old bridge was shut by the council."
    )
    assert project.status().next == "paraloom pair"
    project.pair()
    assert project.status().next == "paraloom select --count 1"
    project.select(1)
    project.invite("Ada")
    assert "invite" in project.status().next and "1 more person" in project.status().why
    project.invite("Bo")
    assert project.status().next == "paraloom serve"
    (pair,) = exported(project, "candidates")
    add_ratings(project, [[4, 5]], [{key: pair[key] for key in ("sentence1", "sentence2")}])
    assert "export corpus" in project.status().next
    project.export_corpus(tmp_path / "release")
    done = run_in(project, "status")
    assert f"Next: paraloom -C {shell_quoted(project.folder)} benchmark" in done.stdout


def test_a_flagged_pair_calls_for_the_owner_and_not_for_more_raters(new_project, tmp_path):
    project = new_project(raters=1)
    add_pairs(project, 2)
    (rater,) = callers(project, "only")
    rater.client.put("/api/flags/0", json={"reason": "broken"})
    rater.rate_all()
    assert "export corpus" in project.status().next
    project.export_corpus(tmp_path / "release")
    assert "until you decide" in project.status().why


def test_imported_ratings_count_towards_the_raters_needed(project):
    add_ratings(project, [[1, 2, 3]], numbered_pairs(1))
    project.invite("r0")
    assert "1 more person" in project.status().why


def test_status_loads_no_heavy_library(project):
    script = f"import paraloom, sys; paraloom.Project({str(project.folder)!r}).status(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "sqlalchemy" in loaded
    assert not {"numba", "sklearn", "trafilatura", "flask", "nltk", "alembic", "statsmodels"} & set(loaded)
