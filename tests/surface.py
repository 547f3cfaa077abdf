"""The surface that the user docs show, as lines of text, read off the running product.

At a release, save it: .venv/bin/python tests/surface.py
"""

import inspect
import json
import re
import tempfile
from pathlib import Path

import click
from pydantic import BaseModel

import paraloom
from paraloom.cli import paraloom as command_line
from paraloom.demo.sites import demo_sites
from paraloom_core.settings import Settings
from support.commands import run, run_in
from support.projects import CLOSED, SHUT, add_gold, configure, exported, read_jsonl, write_jsonl
from support.raters import Caller

SAVED = Path(__file__).with_name("fixtures") / "released-surface.txt"

_TABLES = ("articles", "sentences", "candidates", "ratings", "history", "flags")
_FORMATS = ("csv", "msrpc", "pit", "sts", "tupc")
_SYSTEMS = ("lean", "dice-w1", "thesaurus-sum3", "boolean-xor", "svm-rbf-c2w1", "w2v", "uribe-bag", "paradetect")
_KEYED_BY_DATA = (" left_out", " skipped", " failed", " scores", "[] accuracy")  # by a reason, a rater or a system
_MANUAL = "".join(page.read_text("utf-8") for page in (Path(__file__).parents[1] / "docs").rglob("*.md"))
_INSTANCE = ("self", "project")
_RATERS = ("a", "b", "c")


def declared_surface():
    return {*_signatures(), *_options(command_line, "paraloom"), *_settings(Settings, ""), *_estimators()}


def _signatures():
    methods = {f"Project.{name}": getattr(paraloom.Project, name) for name in dir(paraloom.Project) if name[0] != "_"}
    for name, value in ({name: getattr(paraloom, name) for name in paraloom.__all__} | methods).items():
        yield f"python {name}"
        if not callable(value) or value is paraloom.ParaloomError:
            continue
        parameters = [each for each in inspect.signature(value).parameters.values() if each.name not in _INSTANCE]
        for index, parameter in enumerate(parameters):
            how = f"at {index}" if parameter.kind == parameter.POSITIONAL_OR_KEYWORD else parameter.kind.description
            yield f"python {name}({parameter.name}) {how}"
            if parameter.default is not parameter.empty:
                default = "a function" if callable(parameter.default) else repr(parameter.default)
                yield f"python {name}({parameter.name}) default {default}"
            elif parameter.kind != parameter.VAR_POSITIONAL:
                yield f"python {name}({parameter.name}) required"


def _options(command, path):
    yield f"command {path}"
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for parameter in command.params:
        flags = parameter.opts + parameter.secondary_opts
        for name in [f"argument-{arguments.index(parameter)}"] if parameter in arguments else flags:
            takes = "flag" if getattr(parameter, "is_flag", False) else "value"
            yield f"command {path} {name} {takes}{'s' if parameter.multiple or parameter.nargs < 0 else ''}"
            yield from (f"command {path} {name} choice {each}" for each in getattr(parameter.type, "choices", ()))
            if parameter.required:
                yield f"command {path} {name} required"
    for name, inner in getattr(command, "commands", {}).items():
        yield from _options(inner, f"{path} {name}")


def _settings(section, prefix):
    for name, field in section.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from _settings(type(field.default), f"{name}.")
        else:
            yield f"setting {prefix}{name} " + ("required" if field.is_required() else f"default {field.default!r}")


def _estimators():
    parameters = ((name, parameter) for name in _SYSTEMS for parameter in paraloom.system(name).get_params())
    return (f"estimator {name} {parameter}" for name, parameter in parameters if parameter in _MANUAL)


def observed_surface(folder):
    """Routes, JSON keys and columns, from a small project that goes the whole road."""
    lines = set(_keys("json init", json.loads(run("init", folder, "--language", "en", "--raters", 3, "--json").stdout)))
    with paraloom.Project(folder) as project:

        def command(name, *arguments):
            result = json.loads(run_in(project, *name.split(), *arguments, "--json").stdout)
            lines.update(_keys(f"json {name}", result))
            return result

        _collect(project, command)
        lines.update(_rate(project, command))
        _conclude(project, command)
        lines.update(_files(project))
    return lines


def _collect(project, command):
    with demo_sites() as urls:
        command("crawl", *urls, "--delay", 0)
        command("preview", urls[0])
    command("reextract")
    command("import articles", write_jsonl(project.folder / "articles.jsonl", [{"text": SHUT}]))
    command("pair")
    command("explain", SHUT, CLOSED)
    command("select", "--count", 40)
    command("import pairs", write_jsonl(project.folder / "pairs.jsonl", [{"sentence1": SHUT, "sentence2": CLOSED}]))


def _rate(project, command):
    configure(project, "rating", repeat_every=5)
    add_gold(project, "checks", [5])
    command("owner")
    app = project.app()
    raters = [Caller(app, invitation["token"]) for invitation in command("invite", *_RATERS)]
    for rule in app.url_map.iter_rules():
        if _is_documented(path := re.sub("<[^>]*>", "*", rule.rule)):
            yield from (f"route {method} {path}" for method in rule.methods - {"HEAD", "OPTIONS"})
    client, pair = raters[0].client, raters[0].next()
    yield from _keys("api next", client.get("/api/next?ahead=1").json)
    yield from _keys("api context", client.get(f"/api/context/{pair}").json)
    yield from _keys("api flag", client.put(f"/api/flags/{pair}", json={"reason": "other", "comment": "Odd."}).json)
    yield from _keys("api rating", raters[0].put(pair, 0).json)
    yield from _keys("api error", raters[0].put("unknown", 0).json)
    yield from _keys("api history", client.get("/api/history").json)
    for lean, rater in enumerate(raters):
        rater.rate_all(lambda pair, lean=lean: min(len(pair["sentence1"] + pair["sentence2"]) % 6 + lean % 2, 5))
    project.export("ratings", project.folder / "ratings.jsonl")
    command("import ratings", project.folder / "ratings.jsonl")
    command("raters")


def _is_documented(path):
    """The personal link, and the routes of the rating API."""
    return path == "/r/*" or (path.startswith("/api/") and path.removesuffix("*") in _MANUAL)


def _conclude(project, command):
    command("status")
    command("agreement")
    command("export corpus", project.folder / "release", *(f"--format={name}" for name in _FORMATS))
    command("export ratings", project.folder / "ratings.csv")
    command("benchmark", "--system=always-yes", "--system=dice-w1", "--folds=2", "--output", project.folder / "b.html")
    command("train", "--system=dice-w1")
    command("predict", SHUT, CLOSED)
    command("translate", "sw")
    command("backup")


def _files(project):
    release = project.folder / "release"
    yield from (f"release {file.relative_to(release).as_posix()}" for file in release.rglob("*") if file.is_file())
    tables = {what: exported(project, what) for what in _TABLES}
    tables |= {f"release/{name}": read_jsonl(release / f"{name}.jsonl") for name in ("corpus", "ratings")}
    for name, rows in tables.items():
        yield from (f"column {name} {index} {column}" for index, column in enumerate(rows[0]))


def _keys(path, value):
    if isinstance(value, list):
        for item in value:
            yield from _keys(f"{path} []", item)
    elif isinstance(value, dict) and not path.endswith(_KEYED_BY_DATA):
        for key, item in value.items():
            yield f"{path} {key}"
            yield from _keys(f"{path} {key}", item)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        everything = declared_surface() | observed_surface(Path(temporary, "project"))
    SAVED.write_text("".join(f"{line}\n" for line in sorted(everything)), "utf-8")
