"""A program written against a release keeps working."""

import pytest

from surface import SAVED, declared_surface, observed_surface

RELEASED = set(SAVED.read_text("utf-8").splitlines())


@pytest.fixture(scope="module")
def surface(tmp_path_factory):
    return declared_surface() | observed_surface(tmp_path_factory.mktemp("surface") / "project")


def test_all_that_was_released_is_still_there_and_asks_for_nothing_more(surface):
    missing = [line for line in sorted(RELEASED - surface) if not line.endswith(" required")]
    assert missing == []
    newly_required = [line for line in surface - RELEASED if line.endswith(" required")]
    assert [line for line in newly_required if _belongs_to_something_released(line)] == []


def _belongs_to_something_released(line):
    if line.startswith("python"):
        return line.partition("(")[0] in RELEASED
    return line.startswith("setting") or line.rsplit(" ", 2)[0] in RELEASED
