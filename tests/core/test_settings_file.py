"""paraloom.toml as people edit it."""

import pytest

from paraloom_core.errors import ParaloomError
from paraloom_core.remedies import SettingName
from paraloom_core.settings import Settings
from paraloom_core.settings_file import changed_settings, read_settings
from support.commands import run_in
from support.projects import configure


def test_the_settings_file_shows_every_default(project):
    file = project.folder / "paraloom.toml"
    assert read_settings(file) == Settings(language="en", export={"leave_out_reserved": True})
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


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"rating.raters": 0}, ["rating.raters"]),
        ({"seed": -1}, ["seed"]),
        ({"text.calendars": ["lunar"]}, ["text.calendars"]),
        ({"pairing.min_words": 50}, ["pairing.min_words", "pairing.max_words"]),
        ({"rating.scale_labels": ["No", "Yes"]}, ["rating.scale_labels"]),
    ],
)
def test_a_refused_value_names_its_settings_as_data(project, changes, named):
    with pytest.raises(ParaloomError) as refused:
        changed_settings(project.folder / "paraloom.toml", changes)
    pieces = refused.value.message.pieces
    assert [piece.setting for piece in pieces if isinstance(piece, SettingName)] == named


def test_settings_as_notepad_saves_them(project):
    configure(project, "rating", raters=2)
    file = project.folder / "paraloom.toml"
    file.write_text(file.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert project.status().raters_per_pair == 2
