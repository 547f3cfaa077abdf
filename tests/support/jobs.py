"""Jobs in tests."""

import re
import signal
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from paraloom.job_records import Job
from paraloom.web import job_process


@pytest.fixture
def jobs_here(monkeypatch):
    """A job runs to its end in this process, as soon as it is started. That spares the seconds of a new Python."""

    def run(command, **options):
        job_process.run(Job(Path(command[-1])))
        return SimpleNamespace(wait=lambda: 0)

    monkeypatch.setattr(job_process, "subprocess", SimpleNamespace(Popen=run, DEVNULL=None))
    monkeypatch.setattr(job_process, "signal", SimpleNamespace(**vars(signal) | {"signal": lambda *handler: None}))


@pytest.fixture
def no_jobs(monkeypatch):
    """For tests that press every button: a job is recorded, and ends as interrupted."""
    ended = SimpleNamespace(wait=lambda: 1)
    subprocess = SimpleNamespace(Popen=lambda *command, **options: ended, DEVNULL=None)
    monkeypatch.setattr(job_process, "subprocess", subprocess)


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


def finished(client, response):
    """The text of the page that a form leads to, once its job has ended."""
    assert response.status_code == 303, response.text
    path = "/" + re.sub(r"^[./]+", "", response.location)
    return until(lambda: 'data-state="running"' not in (page := client.get(path, follow_redirects=True).text) and page)
