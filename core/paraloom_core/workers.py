"""Worker processes for work that the interpreter's lock would keep on one core."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, repeat
from typing import Any, TypeVar

import loky

T = TypeVar("T")
R = TypeVar("R")

_MOST_WORKERS = 8


def core_count() -> int:
    return min(int(loky.cpu_count()), _MOST_WORKERS)


@contextmanager
def worker_pool(parallel: bool) -> Iterator[Executor]:
    """Processes when the job repays starting them, else one thread."""
    if not parallel or core_count() == 1:
        with ThreadPoolExecutor(1) as thread:
            yield thread
        return
    # Unlike multiprocessing, loky does not run the user's script again in each worker.
    pool = loky.ProcessPoolExecutor(core_count(), initializer=_follow_parent, initargs=(os.getpid(),))
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


class Warming(Executor):
    """Gives the first few jobs to one executor and the rest to another, so that a small job starts no process."""

    def __init__(self, first: Executor, jobs: int, then: Executor) -> None:
        self._executors = chain(repeat(first, jobs), repeat(then))

    def submit(self, fn: Callable[..., R], /, *args: Any, **kwargs: Any) -> Future[R]:
        return next(self._executors).submit(fn, *args, **kwargs)


def map_in_order(
    pool: Executor, function: Callable[[T], R], items: Iterable[T], ahead: int | None = None
) -> Iterator[R]:
    """Like `Executor.map`, but reads only a little ahead."""
    running: deque[Future[R]] = deque()
    ahead = ahead or 2 * core_count()
    for item in items:
        running.append(pool.submit(function, item))
        if len(running) > ahead:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive one that was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
