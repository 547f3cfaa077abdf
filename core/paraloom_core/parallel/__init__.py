# ruff: noqa
# fmt: off
from paraloom_core.concurrency import Workers as Workers  # moved
