"""paraloom.toml as people edit it."""

import pytest

from paraloom_core.settings import Settings
from paraloom_core.settings_file import read_settings
from support.commands import run_in
from support.projects import configure


def test_the_settings_file_shows_every_default(project):
    file = project.folder / "paraloom.toml"
    assert read_settings(file) == Settings(language="en")
    for section in ("crawl", "pairing", "rating", "export", "text"):
        for name in type(Settings.model_fields[section].default).model_fields:
            assert f"{name} = " in file.read_text("utf-8")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("raters = 4", "ratres = 4", "Did you mean raters under [rating]?"),
        ("delay = 2.0", "min_words = 4", "min_words under [pairing]"),
        ("raters = 4", 'raters = "many"', "rating.raters is not valid"),
        ("raters = 4", "raters = ", "Write each setting"),
        ("[crawl]", "[crawler]", "Did you mean [crawl]?"),
    ],
)
def test_a_bad_setting_is_named_with_its_line(project, old, new, expected):
    file = project.folder / "paraloom.toml"
    lines = file.read_text("utf-8").split("\n")
    file.write_text("\n".join(new if line == old else line for line in lines), "utf-8")
    message = run_in(project, "status", status=1).stderr
    assert expected in message and f"line {lines.index(old) + 1}" in message


def test_settings_as_notepad_saves_them(project):
    configure(project, "rating", raters=2)
    file = project.folder / "paraloom.toml"
    file.write_text(file.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert project.status().raters_per_pair == 2
