"""Compiling kernels, and running them on every core."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from paraloom_core.workers import core_count

F = TypeVar("F", bound=Callable[..., Any])
R = TypeVar("R")

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]

STOP, DONE = range(2)


def kernel(function: F) -> F:
    """Compiled on first use and cached on disk. It runs without the interpreter's lock.

    The cache does not notice a change to a kernel called from another file: delete __pycache__ after one.
    """
    return cast(F, numba.njit(cache=True, nogil=True)(function))


def on_each_core(work: Callable[[int, int, Longs], R], tell: Callable[[int], None] = lambda done: None) -> list[R]:
    """Call `work(part, parts, pulse)` side by side.

    A kernel counts its work in `pulse[DONE]`, of which `tell` hears, and ends when Ctrl-C sets `pulse[STOP]`.
    """
    parts = core_count()
    pulses = np.zeros((parts, 16), np.int64)  # wide rows, so that threads share no cache line
    with ThreadPoolExecutor(parts) as threads:
        try:
            running = [threads.submit(work, part, parts, pulses[part]) for part in range(parts)]
            while wait(running, timeout=0.25).not_done:
                tell(int(pulses[:, DONE].sum()))
            return [finished.result() for finished in running]
        finally:
            pulses[:, STOP] = 1
