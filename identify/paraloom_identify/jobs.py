"""Running jobs on every core, in threads, so that they share their features."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing import TimeoutError as NotYet
from multiprocessing.pool import ThreadPool
from operator import call
from typing import TypeVar

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from paraloom_core.progress import Progress
from paraloom_core.workers import core_count

T = TypeVar("T")


def side_by_side(jobs: Sequence[Callable[[], T]], step: str, progress: Progress) -> list[T]:
    """Their results, in order. An error or Ctrl-C drops the jobs that have not begun."""
    # One thread of arithmetic for each job gives the same digits on any number of cores.
    # Unlike an executor's threads, those of this pool do not hold up the program's end.
    with threadpool_limits(1), ThreadPool(min(core_count(), len(jobs))) as threads:
        results = threads.imap(call, jobs)
        done: list[T] = []
        while len(done) < len(jobs):
            progress(step, len(done), len(jobs))
            with suppress(NotYet):
                done.append(results.next(timeout=0.25))
        return done
