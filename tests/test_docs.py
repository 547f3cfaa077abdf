"""The docs keep up with the product."""

import re
from pathlib import Path

import click

from paraloom import Project
from paraloom.cli import paraloom

ROOT = Path(__file__).parents[1]


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix}{name} ")
        else:
            yield f"{prefix}{name}", command


def test_every_command_is_documented_with_its_options():
    text = (ROOT / "docs/commands.md").read_text("utf-8")
    for name, command in commands(paraloom):
        usage = re.search(rf"^\| (?:`[^`]*`, )*`({name}\b[^`]*)`", text, re.MULTILINE)
        options = {
            option
            for parameter in command.params
            for option in parameter.opts + parameter.secondary_opts
            if option.startswith("--")
        }
        assert usage and set(re.findall(r"--[\w-]+", usage[1])) == options - {"--json"}, name


def test_every_method_is_documented():
    text = (ROOT / "docs/python.md").read_text("utf-8")
    public = {name for name, value in vars(Project).items() if callable(value) and not name.startswith("_")}
    assert {name for name in public if f"{name}(" not in text} == {"close"}


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
