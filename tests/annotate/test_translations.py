"""The languages of the raters' pages."""

import re
import tomllib
from importlib import resources

import pytest

from paraloom import ParaloomError
from support.commands import run_in
from support.raters import callers


@pytest.mark.parametrize("tag", ["tr", "ar"])
def test_a_shipped_translation_is_whole(tag):
    def blanks(name):
        text = resources.files("paraloom_annotate").joinpath(f"translations/{name}.toml").read_text("utf-8")
        return {key: set(re.findall(r"\{\w+\}", line)) for key, line in tomllib.loads(text).items()}

    assert blanks(tag) == blanks("en")


def test_the_corpus_language_comes_first_until_the_rater_chooses(new_project):
    (ada,) = callers(new_project("tr"), "Ada")
    assert all(text in ada.client.get("/").text for text in ("Hoş geldiniz", "Nasıl puanlanır"))
    ada.client.get("/?lang=ar")
    assert '<html lang="ar" dir="rtl">' in ada.client.get("/").text


def test_an_owner_adds_a_language_with_one_file(new_project):
    project = new_project("sw")
    run_in(project, "translate", "sw")
    file = project.folder / "translations/sw.toml"
    file.write_text(file.read_text("utf-8").replace('"Start"', '"<Anza>"').replace('"Language"', '""'), "utf-16")
    result = run_in(project, "translate", "sw", status=1)
    assert "already" in result.stderr
    page = callers(project, "Ada")[0].client.get("/").text
    assert "&lt;Anza&gt;" in page and 'aria-label="Language"' in page


@pytest.mark.parametrize(
    ("text", "message"), [('strat = "A"', "strat"), ('count = "{gjort}"', "gjort"), ("start = “A”", "line 1")]
)
def test_a_bad_translation_is_named(project, text, message):
    project.translate("sw").write_text(text, "utf-8")
    with pytest.raises(ParaloomError, match=f"sw.toml.*{message}"):
        project.app()
