# ruff: noqa
# fmt: off
from paraloom_core.concurrency import core_count as core_count  # moved
from paraloom_core.concurrency import in_threads as in_threads  # moved
