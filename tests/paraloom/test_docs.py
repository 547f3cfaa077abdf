"""The docs keep up with the product."""

import re
import runpy
import shlex
from pathlib import Path

import click
import requests

from paraloom import Project
from paraloom.cli import paraloom
from paraloom.demo.sites import demo_sites
from support.commands import run, serving
from support.projects import configure

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]


def test_the_reference_is_current():
    generated = runpy.run_path(str(ROOT / "docs/reference/generate.py"))["pages"]()
    stale = [file.name for file, text in generated.items() if file.read_text("utf-8") != text]
    assert not stale, "Run: python docs/reference/generate.py"


def test_links_between_pages_lead_to_their_headings():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            file = page.parent / target if target else page
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE) if anchor else []
            anchors = [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]
            assert file.exists() and anchor in ("", *anchors), (page.name, target, anchor)


def shell_lines(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    return [shlex.split(line, comments=True) for block in blocks for line in block.splitlines()]


def test_every_command_that_a_page_shows_is_one_that_the_program_takes():
    shown = [words[1:] for page in PAGES for words in shell_lines(page) if words[:1] == ["paraloom"]]
    assert len(shown) > 30
    for words in shown:
        command = paraloom
        while isinstance(command, click.Group):
            command, words = command.commands[words[0]], words[1:]
        command.make_context(command.name, words)


def test_the_tutorial_runs_as_written(tmp_path, monkeypatch, stack):
    """On the demo's English sites, with simulated raters."""
    monkeypatch.chdir(tmp_path)
    sites, tokens = iter(stack.enter_context(demo_sites())), []
    for program, *words in shell_lines(ROOT / "docs/tutorial.md"):
        words = [next(sites) if word.startswith("https://") else "en" if word == "tr" else word for word in words]
        if program == "cd":
            monkeypatch.chdir(*words)
            configure(stack.enter_context(Project()), "crawl", delay=0)
        elif words == ["serve"]:
            home = stack.enter_context(serving("serve", "--port", 0)).rstrip("/")
            for token in tokens:
                rate_by_overlap(home, token)
        else:
            tokens += re.findall(r"/r/(\w+)", output := run(*words).stdout)
    assert "Probability" in output
    made = ("agreement.html", "benchmark.html", "benchmark.tex", "release/binary/train.xlsx", "model.paraloom")
    assert all(Path(name).stat().st_size for name in made)


def rate_by_overlap(home, token):
    with requests.Session() as session:
        session.headers["Authorization"] = f"Bearer {token}"
        pair = session.get(f"{home}/api/next").json()["pair"]
        while pair:
            first, second = (set(pair[side].lower().split()) for side in ("sentence1", "sentence2"))
            score = min(round(7 * len(first & second) / len(first | second)), 5)
            pair = session.put(f"{home}/api/ratings/{pair['id']}", json={"score": score}).json()["pair"]
