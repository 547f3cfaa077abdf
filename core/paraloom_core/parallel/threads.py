# ruff: noqa
# fmt: off
from paraloom_core.concurrency import core_count  # moved
from paraloom_core.concurrency import in_threads  # moved
