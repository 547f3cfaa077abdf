"""An action is declared once, and holds for the command, the method and the page alike."""

import ast
import subprocess
import sys
from pathlib import Path

import click
import pytest

from paraloom import ParaloomError
from paraloom.actions import pair
from paraloom.actions.declaring import Option, action
from paraloom.cli import paraloom
from paraloom.cli.action_commands import command_for
from paraloom.web.wording import for_pages
from paraloom_core.remedies import Add, ChooseColumns, LeaveOut, Message, OptionName, Run, Set, SettingName, flag_of
from paraloom_core.settings import Settings
from support.commands import run_in
from support.jobs import finished
from support.owning import form_on, text_of, upload
from support.projects import CLOSED, SHUT, write_jsonl
from support.raters import owner_of

ROOT = Path(__file__).parents[2]
SOURCES = [*ROOT.glob("paraloom/**/*.py"), *ROOT.glob("*/paraloom_*/**/*.py")]


@pytest.fixture
def with_candidate(project):
    project.import_candidates(write_jsonl(project.folder / "made.jsonl", [{"sentence1": SHUT, "sentence2": CLOSED}]))
    return project


@pytest.mark.parametrize(
    ("options", "typed", "form", "refusal"),
    [
        ({"strategy": "random", "balance": 0.5}, "--strategy random --balance 0.5", {"balance": 50}, "goes only with"),
        ({"balance": 1.5}, "--balance 1.5", {"balance": 150}, "must be at most"),
    ],
)
def test_every_front_refuses_the_same_options(with_candidate, options, typed, form, refusal):
    with pytest.raises(ParaloomError, match=f"--balance {refusal}"):
        with_candidate.select(1, **options)
    command = run_in(with_candidate, "select", "--count", 1, *typed.split(), status=2)
    page = owner_of(with_candidate).post("/owner/pair/queue", data={"count": 1, **options, **form})

    assert f"--balance {refusal}" in command.stderr
    assert page.status_code == 409 and f"“Paraphrases to aim at” {refusal}" in text_of(page.text)
    assert with_candidate.status().pairs == 0


def test_a_new_option_reaches_the_command_the_form_and_the_job(with_candidate, monkeypatch, jobs_here):
    heard = []
    options = {"count": pair.select.options["count"], "shout": Option("Say it loudly.", label="Shout")}

    @action("select", lambda done: ["Heard."], options)
    def select(project, count, *, shout=False):
        heard.append((count, shout))

    monkeypatch.setattr(pair, "select", select)
    monkeypatch.setitem(paraloom.commands, "select", command_for(select))
    owner = owner_of(with_candidate)
    run_in(with_candidate, "select", "--count", 2, "--shout")
    page = owner.get("/owner/pair/queue").text
    finished(owner, owner.post("/owner/pair/queue", data=form_on(page, "main form.card", shout="on")))

    assert "Say it loudly." in page and heard == [(2, True), (1, True)]


@pytest.mark.parametrize(
    ("remedy", "typed", "on_a_page"),
    [
        (Run("pair"), "Run: paraloom pair", "Press “Find pairs” under Pairing."),
        (
            Run("pair", rules="wide"),
            "Run: paraloom pair --rules wide",
            "Set “Rules” to “Wide”, and press “Find pairs” under Pairing.",
        ),
        (
            Run("raters", "NAME", include=True),
            "Run: paraloom raters NAME --include",
            "Press “Include again” under Raters.",
        ),
        (Run("move", "URL"), "Run: paraloom move URL", "Run: paraloom move URL."),
        (Run("rewrite", count="N"), "Run: paraloom rewrite --count N", "Fill in “Sentences to add” under Rewriting."),
        (Add(folds=3), "Add: --folds 3", "Set “Folds” to 3."),
        (Add(keep_junk=True), "Add: --keep-junk", "Tick “Keep junk”."),
        (Add(raters_in_columns=True), "Add: --raters-in-columns", "Set “Layout” to “A column for each rater”."),
        (LeaveOut("set"), "Leave out --set.", "Leave “Name of the set” empty."),
        (
            ChooseColumns({"id": ""}),
            "Add: --column id=",
            "Choose “Id” = There is none under “Correct the columns”.",
        ),
        (
            Set("pairing.same_outlet", True),
            "Set same_outlet = true under [pairing] in paraloom.toml.",
            "Tick “Same outlet” in Settings.",
        ),
        (SettingName("rating.pass_mark"), "pass_mark", "“Pass mark”"),
        (OptionName("keep_all"), "--keep-all", "“Keep all”"),
    ],
)
def test_each_front_words_a_remedy_for_itself(remedy, typed, on_a_page):
    error = ParaloomError("It failed. " + Message(remedy))
    assert (str(error), for_pages(error)) == (f"It failed. {typed}", f"It failed. {on_a_page}")


def test_a_page_leaves_the_users_own_text_alone(project, jobs_here):
    _, shown = upload(owner_of(project), {"my min_words test.csv": "Run: paraloom pair;in paraloom.toml\n1;2\n"})
    assert "my min_words test.csv: " in text_of(shown) and "Min words" not in shown and "Find pairs" not in shown


def remedies_in_source():
    for file in SOURCES:
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                first = node.args[0].value if node.args and isinstance(node.args[0], ast.Constant) else None
                yield node.func.id, first, [keyword.arg for keyword in node.keywords if keyword.arg]


def flags_by_command(group, prefix=""):
    for name, command in group.commands.items():
        yield prefix + name, {flag for each in command.params for flag in each.opts + each.secondary_opts}
        if isinstance(command, click.Group):
            yield from flags_by_command(command, f"{name} ")


def test_every_remedy_names_a_command_option_or_setting_that_exists():
    flags = dict(flags_by_command(paraloom))
    any_flag = set().union(*flags.values())
    settings = {
        f"{name}.{key}".rstrip(".")
        for name, info in Settings.model_fields.items()
        for key in ["", *getattr(info.annotation, "model_fields", ())]
    }
    checks = {
        "Run": lambda name, options: name is None or set(map(flag_of, options)) <= flags[name],
        "Add": lambda name, options: set(map(flag_of, options)) <= any_flag,
        **dict.fromkeys(("LeaveOut", "OptionName"), lambda name, options: name is None or flag_of(name) in any_flag),
        **dict.fromkeys(("Set", "SettingName"), lambda name, options: name is None or name in settings),
    }
    remedies = [each for each in remedies_in_source() if each[0] in checks]
    assert len(remedies) > 100
    assert [(kind, name, options) for kind, name, options in remedies if not checks[kind](name, options)] == []


def test_no_front_reaches_the_store_through_a_workspace():
    """import-linter sees only what they import."""
    fronts = [*ROOT.glob("paraloom/cli/*.py"), *ROOT.glob("paraloom/web/**/*.py")]
    trees = {file.name: ast.parse(file.read_text("utf-8")) for file in fronts}
    using = [name for name, tree in trees.items() for node in ast.walk(tree) if getattr(node, "attr", "") == "store"]
    assert len(fronts) > 20 and using == []


def test_the_help_loads_no_heavy_library():
    script = "import sys, paraloom.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "click" in loaded and not {"sqlalchemy", "pydantic", "numpy", "flask"} & set(loaded)
