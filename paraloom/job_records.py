"""The records of jobs. Each is a folder of small files, which the app and the job's process share without the store."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Protocol

from filelock import FileLock, Timeout

from paraloom_core.files import delete, patiently, write_text

State = Literal["running", "done", "failed", "stopped", "interrupted"]

JOBS_FOLDER = ".jobs"

_SECONDS_TO_BEGIN = 60
# A thread that tries the lock must not take another thread's try for the job's own hold.
_trying_a_lock = threading.Lock()


@dataclass(frozen=True)
class Job:
    """One run of a task, as it stood when it was first looked at."""

    folder: Path  # named for its id and its task, so that finding one opens no file

    @property
    def id(self) -> int:
        return int(self.folder.name.partition("-")[0])

    @property
    def task(self) -> str:
        return self.folder.name.partition("-")[2]

    @cached_property
    def order(self) -> dict[str, Any]:
        """What was asked for: title, page, options, key, started and is_anonymous."""
        return self._read("order")

    @property
    def may_name_raters(self) -> bool:
        return not self.order.get("is_anonymous")

    @property
    def progress(self) -> dict[str, Any]:
        """step, done and total, once the job has any."""
        return self._read("progress")

    @cached_property
    def outcome(self) -> dict[str, Any]:
        """state, and once the job has ended in good order: ended, and its summary or its problem."""
        if written := self._read("outcome"):
            return written
        if self._is_alive():
            return {"state": "running"}
        return self._read("outcome") or {"state": "interrupted"}

    @property
    def state(self) -> State:
        state: State = self.outcome["state"]
        return state

    @property
    def result(self) -> dict[str, Any]:
        """What its task left for a page to show in a way of its own."""
        return self._read("output/.result")

    @property
    def lock(self) -> FileLock:
        """The job's process holds it. Every system frees it when that process ends, in whatever way."""
        return FileLock(self.folder / "lock")

    @property
    def output(self) -> Path:
        return self.folder / "output"

    def plot(self, index: int) -> Path:
        """The file of that part of its summary."""
        return self.folder / f"plot-{index}.svg"

    @property
    def files(self) -> list[Path]:
        return sorted(filter(Path.is_file, self.output.glob("[!.]*"))) if self.state == "done" else []

    @property
    def is_asked_to_stop(self) -> bool:
        return (self.folder / "stop").exists()

    def stop(self) -> None:
        (self.folder / "stop").touch()

    def mark_begun(self) -> None:
        """From now on, the lock alone says whether the job lives."""
        (self.folder / "begun").touch()

    def delete(self) -> None:
        """Delete its files, the order last: if one is open in another program, the job is still found next time."""
        for file in sorted(self.folder.glob("*"), key=lambda file: file.name == "order.json"):
            delete(file)
        delete(self.folder)

    def write(self, name: Literal["order", "progress", "outcome"], **values: object) -> None:
        write_text(self.folder / f"{name}.json", json.dumps(values))

    def _read(self, name: str) -> dict[str, Any]:
        with suppress(OSError, ValueError):  # a power cut can leave a file empty
            return dict(json.loads(patiently((self.folder / f"{name}.json").read_bytes)))
        return {}

    def _is_alive(self) -> bool:
        if not (self.folder / "begun").exists():
            return bool(time.time() - self.order["started"] < _SECONDS_TO_BEGIN)
        try:
            with _trying_a_lock, self.lock.acquire(blocking=False):
                return False
        except Timeout:
            return True


class Named(Protocol):
    @property
    def name(self) -> str: ...


class Jobs:
    """The jobs of one project."""

    def __init__(self, project_folder: Path) -> None:
        self.folder = project_folder.absolute() / JOBS_FOLDER

    def all(self, *tasks: Named) -> Iterator[Job]:
        """List the jobs of these tasks, or of any, the newest first."""
        names = {task.name for task in tasks}
        found = sorted(map(Job, self.folder.glob("[0-9]*-*")), key=lambda job: -job.id)
        return (job for job in found if (job.task in names or not names) and job.order)

    def get(self, number: int) -> Job | None:
        return next((job for job in map(Job, self.folder.glob(f"{number}-*")) if job.order), None)

    def latest(self, *tasks: Named) -> Job | None:
        return next(self.all(*tasks), None)

    def latest_done(self, *tasks: Named) -> Job | None:
        return next((job for job in self.all(*tasks) if job.state == "done"), None)

    def running(self) -> list[Job]:
        """List those that run. A task has one job at a time, so only its newest can be running."""
        found = sorted(map(Job, self.folder.glob("[0-9]*-*")), key=lambda job: job.id)
        newest = {job.task: job for job in found}
        return [job for job in newest.values() if job.order and job.state == "running"]

    def new(self, task: Named) -> Job:
        """Make the folder of the next job."""
        number = max((Job(folder).id for folder in self.folder.glob("[0-9]*-*")), default=0) + 1
        job = Job(self.folder / f"{number}-{task.name}")
        job.output.mkdir(parents=True)
        return job
