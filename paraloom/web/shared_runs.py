"""Figures over all ratings, worked out once for all the tabs that ask at the same time."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeVar, cast

from flask import current_app

from paraloom.status import Status, status_of
from paraloom_annotate.web.campaign import campaign

T = TypeVar("T")

# Of a run's time, before the next. SQLite can start its log afresh only when nobody reads, or else it grows on.
_REST = 0.15

_ticks = count()


@dataclass
class _Latest:
    lock: threading.Lock = field(default_factory=threading.Lock)
    began: int = -1
    rested_at: float = 0
    result: Any = None


def shared(work: Callable[[], T]) -> T:
    """Give the result of a run that began after this call, so never a stale one. One run goes at a time."""
    asked = next(_ticks)
    latest = current_app.extensions.setdefault("paraloom.shared", {}).setdefault(work, _Latest())
    with latest.lock:
        if latest.began < asked:
            time.sleep(max(latest.rested_at - time.monotonic(), 0))
            began, start = next(_ticks), time.monotonic()
            latest.result, latest.began = work(), began
            latest.rested_at = start + (1 + _REST) * (time.monotonic() - start)
        return cast(T, latest.result)


def shared_status() -> Status:
    return shared(_status)


def _status() -> Status:
    return status_of(campaign().workspace)
