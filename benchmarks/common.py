"""What the benchmarks share: the data, the scorers that come with it, and timing."""

import importlib.util
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"


def tool(name: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, SHARED / "tools" / f"{name}.py")
    if not (spec and spec.loader and DATA.is_dir()):
        sys.exit(f"The benchmarks need the data and tools in {SHARED}.")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@dataclass
class Run:
    result: Any
    seconds: float
    megabytes: float  # the peak of the largest process


def paraloom(*arguments: object) -> Run:
    """Run a whole command in a process of its own, as a user would."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "paraloom", *map(str, arguments), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(command)}")
    return Run(json.loads(output), time.perf_counter() - began, usage.ru_maxrss / 1024)
