"""What messages show."""

import shlex

import pytest

from paraloom_core.remedies import shell_quoted


@pytest.mark.parametrize(
    ("argument", "typed"),
    [
        (r"C:\Users\Ayşe\corpus", r"C:\Users\Ayşe\corpus"),
        ("score=sim", "score=sim"),
        (r"C:\My corpus", r'"C:\My corpus"'),
        (r"R&D\O'Neil", '"R&D\\O\'Neil"'),
        ("\\\\lab\\our share\\", '"\\\\lab\\our share\\\\"'),
        ('Ada "A&B"', '"Ada ""A&B"""'),
        ("", '""'),
    ],
)
def test_a_printed_argument_can_be_typed_on_windows_and_elsewhere(argument, typed):
    assert shell_quoted(argument, windows=True) == typed
    assert shlex.split(shell_quoted(argument, windows=False)) == [argument]
