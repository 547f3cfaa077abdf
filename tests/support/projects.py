"""Filling a project with small made-up texts, and reading them back."""

import json

import pytest
import tomlkit

from support.commands import run_in

SHUT = "The council shut the old bridge on Monday because of deep cracks."
CLOSED = "Deep cracks led the council to close the old bridge on Monday."
WORRY = "People worry that the council will never mend the cracks in the old bridge."


def add_gold(project, kind, scores):
    rows = [
        {
            "sentence1": f"Known {kind} {n} is {score}.",
            "sentence2": f"Its twin is {score}.",
            "score": score,
            "comment": "Why.",
        }
        for n, score in enumerate(scores)
    ]
    return run_in(project, "import", kind, write_jsonl(project.folder / "input.jsonl", rows))


on_both_stores = pytest.mark.parametrize("backend", ["sqlite", "postgresql"])


def configure(project, section, **values):
    file = project.folder / "paraloom.toml"
    document = tomlkit.parse(file.read_text("utf-8"))
    document[section].update(values)
    file.write_text(tomlkit.dumps(document), "utf-8")


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def exported(project, what):
    file = project.folder / f"{what}.jsonl"
    project.export(what, file)
    return read_jsonl(file)


def add_articles(project, *articles):
    """An article is a dict, or just its text."""
    rows = [{"text": article} if isinstance(article, str) else article for article in articles]
    return project.import_articles(write_jsonl(project.folder / "input.jsonl", rows))


def numbered_pairs(count):
    return [
        {"id": str(n), "sentence1": f"First of pair {n}.", "sentence2": f"Second of pair {n}."} for n in range(count)
    ]


def add_pairs(project, count):
    project.import_pairs(write_jsonl(project.folder / "input.jsonl", numbered_pairs(count)))


def add_ratings(project, scores, pairs=None):
    """`scores` has a list for each pair, with a score for each rater."""
    pairs = pairs or numbered_pairs(len(scores))
    rows = [
        pair | {f"r{rater}": score for rater, score in enumerate(given)}
        for pair, given in zip(pairs, scores, strict=True)
    ]
    return project.import_ratings(write_jsonl(project.folder / "input.jsonl", rows))
