"""From input to results, on the demo and on real data."""

import json
import re

import pytest
import requests

from paraloom import Project
from support.commands import run, run_in, serving
from support.projects import exported, read_jsonl


@pytest.mark.slow
def test_the_demo_is_repeatable_and_leaves_pairs_for_the_visitor(tmp_path):
    for name in "ab":
        run("demo", tmp_path / name, "--no-serve")
    for name in ("agreement.md", "benchmark.md", "release/README.md"):
        assert "simulated" in (tmp_path / "a" / name).read_text("utf-8")
    for name in ("agreement.md", "benchmark.md", "release/corpus.jsonl"):
        # The made-up sites take whichever ports are free, and the release gives their addresses.
        first, second = (re.sub(rb"127\.0\.0\.1:\d+", b"", (tmp_path / demo / name).read_bytes()) for demo in "ab")
        assert first == second
    assert {row["label"] for row in read_jsonl(tmp_path / "a/release/corpus.jsonl")} >= {0, 1}
    card = (tmp_path / "a/release/README.md").read_text("utf-8")
    assert "160 of the ratings are simulated" in card and "made-up news" in card and "publishers" not in card

    with serving("demo", tmp_path / "a") as link, requests.Session() as visitor:
        visitor.get(link).raise_for_status()
        home = link.partition("r/")[0]
        while pair := visitor.get(f"{home}api/next").json()["pair"]:
            visitor.put(f"{home}api/ratings/{pair['id']}", json={"score": 3}).raise_for_status()
    with Project(tmp_path / "a") as project:
        status = project.status()
    assert (status.raters["visitor"], status.ratings_needed, status.sites) == (10, 0, 0)

    with serving("demo", tmp_path / "a") as link, requests.Session() as owner:
        owner.get(link)  # the first link is the owner's, as nothing is left to rate
        owner.get(f"{link.partition('r/')[0]}owner").raise_for_status()
    assert len(read_jsonl(tmp_path / "a/release/corpus.jsonl")) == 50
    assert "200 ratings of 50 pairs" in (tmp_path / "a/agreement.md").read_text("utf-8")
    assert "190 of the ratings" in (tmp_path / "a/benchmark.md").read_text("utf-8")


def test_the_demo_keeps_out_of_a_folder_in_use(project):
    done = run("demo", project.folder, "--no-serve", status=1)
    assert "in use" in done.stderr


@pytest.mark.slow
def test_serbian_ratings_import_agree_export_and_benchmark(shared, new_project, tmp_path):
    project = new_project("sr")
    run_in(project, "import", "ratings", shared / "ratings/STS.news.sr.txt")
    assert round(project.agreement().graded["fleiss"].value, 4) == 0.5275
    project.export_corpus(tmp_path / "release")
    means = [
        float(line.split("\t")[0]) for line in (shared / "ratings/STS.news.sr.txt").read_text("utf-8-sig").splitlines()
    ]
    assert [row["score"] for row in read_jsonl(tmp_path / "release/corpus.jsonl")] == pytest.approx(means)
    results = json.loads(run_in(project, "benchmark", "--json").stdout)["results"]
    always, *others, lean = (row["accuracy"] for row in results)
    assert always < min(others) and always + 0.15 < max(others) < lean


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tr-summaries-2018", "en-2020", "ar-2015"])
def test_real_news_reaches_the_queue(shared, new_project, name):
    project = new_project(name[:2])
    project.import_articles(shared / f"news/{name}.jsonl.gz")
    project.pair()
    assert project.select(100).selected == 100
    used = [row[side] for row in exported(project, "candidates") for side in ("sentence1", "sentence2")]
    assert len(used) == len(set(used))
    assert project.pair().added == 0
