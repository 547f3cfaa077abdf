"""Starting a job, and its own process: python -m paraloom.web.job_process FOLDER"""

import _thread
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock

from paraloom.actions.declaring import fewer_collections
from paraloom.job_records import Job, Jobs
from paraloom.web.fault_report import fault_report
from paraloom.web.tasks import TASKS, Task, Work
from paraloom.web.wording import for_pages
from paraloom_core.errors import ParaloomError, system_faults
from paraloom_core.reports.parts import Grid, Heading, Plot, Report
from paraloom_core.reports.rendering import plot_svg

_TICK_SECONDS = 0.25
_SECONDS_TO_STOP = 8
_APOLOGY = "Sorry, something went wrong in Paraloom. What the job had stored is kept."


def start(jobs: Jobs, task: Task, options: Mapping[str, object], key: str = "") -> Job:
    """Start a job. Asking again gives the same one: while it runs, or at any time with the same form's `key`."""
    options = json.loads(json.dumps(options))
    with system_faults():
        jobs.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(jobs.folder / "lock"):
            earlier = list(jobs.all(task))
            for job in earlier:
                is_same_form = key and job.order["key"] == key
                if job.order["options"] == options and (job.state == "running" or is_same_form):
                    return job
            if earlier and earlier[0].state == "running":
                raise ParaloomError(f"“{task.title}” is running already. Wait for it, or stop it.")
            for job in earlier[task.kept - 1 :]:
                with suppress(OSError):
                    job.delete()
            job = jobs.new(task)
            order = {"title": task.title, "page": task.page, "is_anonymous": task.is_anonymous}
            job.write("order", **order, options=options, key=key, started=time.time())
            _launch(job)
            return job


def _launch(job: Job) -> None:
    with (job.folder / "log.txt").open("wb") as log:
        # -P keeps a file in the current folder from being taken for a library.
        command = [sys.executable, "-P", "-m", "paraloom.web.job_process", str(job.folder)]
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    threading.Thread(target=_wait_for, args=(process, job), daemon=True).start()


def _wait_for(process: subprocess.Popen[bytes], job: Job) -> None:
    """Reap the process. If it ends before it has taken its lock, the job shows as interrupted at once."""
    process.wait()
    with suppress(OSError):
        job.mark_begun()


class _Watcher(threading.Thread):
    """Passes progress on, and turns a press of Stop into the Ctrl-C that every stage is made to bear."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job
        self._latest: dict[str, object] = {}
        self.ended = threading.Event()

    def progress(self, step: str, done: int, total: int | None) -> None:
        self._latest = {"step": step, "done": int(done), "total": total and int(total)}

    def run(self) -> None:
        written: dict[str, object] = {}
        while not self._job.is_asked_to_stop:
            if self.ended.wait(_TICK_SECONDS):
                return
            if (latest := self._latest) != written:
                with suppress(ParaloomError):  # Windows refuses while the app reads it; the next tick tries again
                    self._job.write("progress", **latest)
                    written = latest
        _thread.interrupt_main()
        if not self.ended.wait(_SECONDS_TO_STOP):  # compiled code and a waiting socket do not hear Ctrl-C
            self._job.write("outcome", state="stopped", ended=time.time())
            for worker in multiprocessing.active_children():
                worker.terminate()
            os._exit(1)


def run(job: Job) -> None:
    """Do the job, and record how it ended."""
    watcher = _Watcher(job)
    outcome: dict[str, object]
    with job.lock:
        job.mark_begun()
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)  # an app in the background hands down "ignore"
            watcher.start()
            with system_faults(), Work(job.folder.parents[1], job.output, watcher.progress) as work:
                report = TASKS[job.task].run(work, **job.order["options"])
                outcome = {"state": "done", "summary": _stored_summary(report, job)}
        except KeyboardInterrupt:
            outcome = {"state": "stopped"}
        except ParaloomError as error:
            outcome = {"state": "failed", "problem": for_pages(error)}
        except Exception as error:  # noqa: BLE001
            traceback.print_exc()
            outcome = {"state": "failed", "problem": _APOLOGY, "report": fault_report(error)}
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            watcher.ended.set()
        job.write("outcome", **outcome, ended=time.time())


def plain_part(part: str | Heading | Grid) -> dict[str, Any]:
    """Turn a part of a report into plain values, worded for a page."""
    if isinstance(part, str):
        return {"kind": "text", "text": for_pages(part)}
    caption = {"caption": for_pages(part.caption)} if isinstance(part, Grid) else {}
    return {"kind": type(part).__name__.lower(), **asdict(part), **caption}


def _stored_summary(report: Report, job: Job) -> list[dict[str, Any]]:
    """Turn a report into plain values, with each plot in a file."""
    summary = []
    for index, part in enumerate(report):
        if isinstance(part, Plot):
            job.plot(index).write_bytes(plot_svg(part))
            summary.append({"kind": "plot", "index": index, "description": part.description})
        else:
            summary.append(plain_part(part))
    return summary


if __name__ == "__main__":
    with fewer_collections():  # as in a command: also while libraries load and the report is drawn
        run(Job(Path(sys.argv[1])))
