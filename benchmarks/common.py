"""What the benchmarks share: the data, the scorers that come with it, and timing."""

import importlib.util
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import psutil

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"


def tool(name: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, SHARED / "tools" / f"{name}.py")
    if not (spec and spec.loader and DATA.is_dir()):
        sys.exit(f"The benchmarks need the data and tools in {SHARED}.")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def measure(*parts: Callable[[Path], None]) -> None:
    """Run the parts named on the command line, or all. Each gets the same scratch folder."""
    with tempfile.TemporaryDirectory() as folder:
        for part in parts:
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(Path(folder))
                sys.stdout.flush()


@dataclass
class Run:
    result: Any
    seconds: float
    megabytes: float  # the peak of the process and its workers together
    own_seconds: float  # of CPU, without its workers


def paraloom(*arguments: object) -> Run:
    """Run a whole command in a process of its own, as a user would."""
    began, peak, own = time.perf_counter(), 0, 0.0
    command = [sys.executable, "-m", "paraloom", *map(str, arguments), "--json"]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        while True:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
                own = sum(process.cpu_times()[:2])
            with suppress(subprocess.TimeoutExpired):
                output, _ = process.communicate(timeout=0.25)
                break
    if process.returncode:
        sys.exit(f"This failed: {' '.join(command)}")
    return Run(json.loads(output), time.perf_counter() - began, peak / 2**20, own)
