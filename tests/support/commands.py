"""The command line, in this process or another."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager

from click.testing import CliRunner

from paraloom.cli import paraloom

COMMAND = [sys.executable, "-m", "paraloom"]
# On Windows, a test can only end another process outright.
CTRL_C, KILL = (signal.SIGTERM, signal.SIGTERM) if sys.platform == "win32" else (signal.SIGINT, signal.SIGKILL)


def run(*arguments, status=0):
    result = CliRunner().invoke(paraloom, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def run_in(project, *arguments, status=0):
    return run("-C", project.folder, *arguments, status=status)


@contextmanager
def serving(*arguments, stop=CTRL_C):
    """Run a command that serves, and give the first address that it prints."""
    with subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield next(found[0] for line in process.stdout if (found := re.search(r"http://\S+", line)))
        finally:
            process.send_signal(stop)
