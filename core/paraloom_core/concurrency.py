"""The two ways to work in parallel.

`in_threads` is for jobs that wait on the network, or compute outside the interpreter's lock. `Workers` are for Python
code, and share nothing: they are this computer's processes or a Dask cluster, with the same results.
"""

import gc
import logging
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from importlib.util import find_spec
from itertools import chain, repeat
from multiprocessing import TimeoutError as NotYet
from multiprocessing.pool import ThreadPool
from typing import Any, TypeVar

import loky

from paraloom_core import __version__, limits
from paraloom_core.errors import RESUME, ParaloomError, how_to_install, quoted
from paraloom_core.progress import Progress, silent
from paraloom_core.remedies import OptionName

R = TypeVar("R")

_MOST_CORES = 8
_TICK_SECONDS = 0.25
_POLL_SECONDS = 0.5
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # tasks make many rows, and few cycles

T = TypeVar("T")

_LOST = f"The connection to the Dask scheduler was lost. {RESUME}"


def core_count() -> int:
    return min(int(loky.cpu_count()), _MOST_CORES)


def in_threads(
    jobs: Sequence[Callable[[], R]],
    tick: Callable[[int], None],
    *,
    threads: int | None = None,
    stop: Callable[[], None] | None = None,
) -> list[R]:
    """Run the jobs, and return their results in order. `tick` is told a few times a second how many are done.

    An error or Ctrl-C drops the jobs that have not begun. If `stop` can end the running ones, they are waited for.
    """
    results: dict[int, R] = {}
    # Unlike an executor's threads, those of this pool do not hold up the program's end.
    pool = ThreadPool(min(threads or core_count(), len(jobs)))
    try:
        finished = pool.imap_unordered(lambda index: (index, jobs[index]()), range(len(jobs)))
        while len(results) < len(jobs):
            tick(len(results))
            with suppress(NotYet):
                index, result = finished.next(_TICK_SECONDS)
                results[index] = result
    finally:
        pool.terminate()
        if stop:
            stop()
            pool.join()
    return [results[index] for index in range(len(jobs))]


class Workers(ExitStack):
    """Runs tasks in this computer's processes, or on the cluster of a Dask scheduler.

    A task carries its own data, so workers need no access to the project or to the files. Processes take a second or
    two to start, so callers say whether the job is large enough to use them.
    """

    def __init__(self, scheduler: str | None = None, progress: Progress = silent) -> None:
        super().__init__()
        self._client = self.enter_context(_connect(scheduler, progress)) if scheduler else None

    @property
    def is_cluster(self) -> bool:
        return self._client is not None

    def map(self, function: Callable[[T], R], items: Iterable[T], use_processes: bool) -> Iterator[R]:
        """Apply the function to each item, in order.

        Only a few more items than there are workers are held at a time.
        """
        if self._client or (use_processes and core_count() > 1):
            return self.enter_context(closing(self._map_in_order(function, items)))
        return map(function, items)

    def executor(self, use_processes: bool, after: int) -> Executor:
        """An executor for tasks that come one by one.

        The first few run in a thread, so that a small job starts no process.
        """
        thread = self.enter_context(ThreadPoolExecutor(1))
        if not use_processes or core_count() == 1:
            return thread
        processes, _ = self.enter_context(_process_pool())
        return _ThreadThenProcesses(thread, processes, after)

    def _map_in_order(self, function: Callable[[T], R], items: Iterable[T]) -> Generator[R, None, None]:
        running: deque[Future[R]] = deque()
        with _cluster_executor(self._client) if self._client else _process_pool() as (executor, size):
            for item in items:
                running.append(executor.submit(function, item))
                if len(running) > size + 1:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()


class _ThreadThenProcesses(Executor):
    def __init__(self, thread: Executor, processes: Executor, after: int) -> None:
        self._executors = chain(repeat(thread, after), repeat(processes))

    def submit(self, fn: Callable[..., R], /, *args: Any, **kwargs: Any) -> Future[R]:
        return next(self._executors).submit(fn, *args, **kwargs)


@contextmanager
def _process_pool() -> Iterator[tuple[Executor, int]]:
    # Unlike multiprocessing, loky does not run the user's script again in each worker.
    pool = loky.ProcessPoolExecutor(core_count(), initializer=_start_worker, initargs=(os.getpid(),))
    try:
        yield pool, core_count()
    except BrokenExecutor:
        raise ParaloomError(f"A worker process was ended, perhaps for lack of memory. {RESUME}") from None
    finally:
        pool.shutdown(kill_workers=True)


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive one that was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_POLL_SECONDS)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster_executor(client: Any) -> Iterator[tuple[Executor, int]]:
    """The cluster's executor, with its number of threads. Dask gives the tasks of a worker that dies to another."""
    from distributed import KilledWorker

    threads = max(sum(_ask_scheduler(client.nthreads).values()), 1)
    try:
        yield client.get_executor(pure=False), threads
    except KilledWorker:
        raise ParaloomError(f"One task ended several workers, perhaps for lack of memory. {RESUME}") from None
    except Exception as error:
        if isinstance(error, CancelledError) or client.status != "running":
            raise ParaloomError(_LOST) from None
        raise


@contextmanager
def _connect(address: str, progress: Progress) -> Iterator[Any]:
    """Connect to a Dask scheduler, and check its workers."""
    if not find_spec("distributed"):
        raise ParaloomError(OptionName("scheduler"), " needs Dask. ", how_to_install("cluster"))
    from distributed import Client

    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it would print tracebacks of what is reported here
    progress("Waiting for the cluster", 0, None)
    try:
        client = Client(address, timeout=limits.CLUSTER_WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise ParaloomError(f"No Dask scheduler answers at {quoted(address)}. Write it like tcp://HOST:8786") from None
    with client:
        _check_workers(client, progress)
        yield client


def _ask_scheduler(question: Callable[[], Any]) -> Any:
    """Put a question to the scheduler. A dead one fails in several ways, by whether the client has noticed yet."""
    try:
        return question()
    except (AttributeError, CancelledError, OSError, RuntimeError):  # the first once it has given up
        raise ParaloomError(_LOST) from None


def _check_workers(client: Any, progress: Progress) -> None:
    """Wait for the cluster to have workers, and refuse any that lacks this version of Paraloom."""

    def version() -> str:  # local, so that it reaches a worker that has no Paraloom
        return str(__import__("paraloom_core").__version__)

    began = time.monotonic()
    while not (versions := _ask_scheduler(lambda: client.run(version, on_error="return"))):
        if time.monotonic() - began > limits.CLUSTER_WAIT_SECONDS:
            raise ParaloomError("The Dask cluster has no workers. Start some: dask worker ADDRESS --nthreads 1")
        progress("Waiting for the cluster", 0, None)
        time.sleep(_POLL_SECONDS)
    if other := [worker for worker, found in versions.items() if found != __version__]:
        raise ParaloomError(f"The worker at {other[0]} does not have Paraloom {__version__}. Install that there.")
