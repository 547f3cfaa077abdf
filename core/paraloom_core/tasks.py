"""Independent tasks, run by this computer's processes or by a Dask cluster. The results are the same."""

import logging
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack, closing, contextmanager
from importlib.util import find_spec
from typing import Any, TypeVar

from paraloom_core import __version__, limits
from paraloom_core.errors import ParaloomError, quoted
from paraloom_core.progress import Progress
from paraloom_core.workers import core_count, map_in_order, worker_pool

T = TypeVar("T")
R = TypeVar("R")

_GO_ON = "What was stored is kept; run the command again to go on."
_LOST = f"The connection to the Dask scheduler was lost. {_GO_ON}"


class Tasks(ExitStack):
    """A task carries its own data, so workers need no access to the project or to the files."""

    def __init__(self, scheduler: str | None, progress: Progress) -> None:
        super().__init__()
        self._client = self.enter_context(_cluster(scheduler, progress)) if scheduler else None

    def map(self, function: Callable[[T], R], items: Iterable[T], worth_processes: bool) -> Iterator[R]:
        """In the order of the items, of which only a few more than there are workers are held at a time."""
        if not (self._client or worth_processes):
            return map(function, items)
        return self.enter_context(closing((self._on_cluster if self._client else self._here)(function, items)))

    @property
    def is_cluster(self) -> bool:
        return self._client is not None

    def _here(self, function: Callable[[T], R], items: Iterable[T]) -> Generator[R, None, None]:
        try:
            with worker_pool(parallel=True) as pool:
                yield from map_in_order(pool, function, items, core_count() + 1)
        except BrokenExecutor:
            raise ParaloomError(f"A worker process was ended, perhaps for lack of memory. {_GO_ON}") from None

    def _on_cluster(self, function: Callable[[T], R], items: Iterable[T]) -> Generator[R, None, None]:
        """Dask gives the tasks of a worker that dies to another."""
        from distributed import KilledWorker

        assert self._client
        ahead = max(sum(_asked(self._client.nthreads).values()), 1) + 1
        try:
            yield from map_in_order(self._client.get_executor(pure=False), function, items, ahead)
        except KilledWorker:
            raise ParaloomError(f"One task ended several workers, perhaps for lack of memory. {_GO_ON}") from None
        except Exception as error:
            if isinstance(error, CancelledError) or self._client.status != "running":
                raise ParaloomError(_LOST) from None
            raise


@contextmanager
def _cluster(address: str, progress: Progress) -> Iterator[Any]:
    if not find_spec("distributed"):
        raise ParaloomError("--scheduler needs Dask. In Paraloom's own folder, run: pip install '.[cluster]'")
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


def _asked(question: Callable[[], Any]) -> Any:
    """A question to a dead scheduler fails in several ways, by whether the client has noticed yet."""
    try:
        return question()
    except (AttributeError, CancelledError, OSError, RuntimeError):  # the first once it has given up
        raise ParaloomError(_LOST) from None


def _check_workers(client: Any, progress: Progress) -> None:
    def version() -> str:  # local, so that it reaches a worker that has no Paraloom
        return str(__import__("paraloom_core").__version__)

    began = time.monotonic()
    while not (versions := _asked(lambda: client.run(version, on_error="return"))):
        if time.monotonic() - began > limits.CLUSTER_WAIT_SECONDS:
            raise ParaloomError("The Dask cluster has no workers. Start some: dask worker ADDRESS --nthreads 1")
        progress("Waiting for the cluster", 0, None)
        time.sleep(0.5)
    if other := [worker for worker, found in versions.items() if found != __version__]:
        raise ParaloomError(f"The worker at {other[0]} does not have Paraloom {__version__}. Install that there.")
