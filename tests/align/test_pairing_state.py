"""The record of past pairing, as each released format stored it."""

import zipfile
from pathlib import Path

import pytest

from paraloom import Project
from paraloom_core.store.pairing_runs import pairing_options, read_pairing_state

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize(
    ("format_", "routes", "is_recorded"),
    [("0001", ["rules"], False), ("0002", ["rules"], False), ("0003", ["rules", "story"], True)],
)
def test_the_last_run_of_every_released_format_is_read(tmp_path, format_, routes, is_recorded):
    with zipfile.ZipFile(FIXTURES / f"format-{format_}.zip") as archive:
        archive.extractall(tmp_path)
    folder = next(tmp_path.rglob("paraloom.toml")).parent
    with Project(folder) as project, project._workspace.store.reading() as connection:
        state = read_pairing_state(connection)
        unchanged, changed = pairing_options(connection, "tupc"), pairing_options(connection, "msrpc")
    run = state.last_run
    assert (run.rules, run.keep_all, run.routes) == ("tupc", False, routes)
    assert (run.settings.min_shared, run.settings.parts, run.settings.search_stories) == (5, "all", is_recorded)
    assert "the" in run.stop_words
    assert state.run_that_found(1, "rules") == (run if is_recorded else None)
    assert state.run_that_found(1, "neighbours") is None
    assert list(state.sources) == (routes if is_recorded else [])
    assert (unchanged, changed) == (("tupc", False), ("msrpc", False))
