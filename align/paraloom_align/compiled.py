"""Compiling kernels, and running them on every core."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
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


def kernel(function: F) -> F:
    """Compiled on first use and cached on disk. It runs without the interpreter's lock."""
    return cast(F, numba.njit(cache=True, nogil=True)(function))


def on_each_core(work: Callable[[int, int, Flags], R]) -> list[R]:
    """Call `work(part, parts, stop)` side by side. Kernels poll `stop[0]`, so that Ctrl-C is heard."""
    parts, stop = core_count(), np.zeros(1, np.bool_)
    with ThreadPoolExecutor(parts) as threads:
        try:
            return list(threads.map(lambda part: work(part, parts, stop), range(parts)))
        finally:
            stop[0] = True
