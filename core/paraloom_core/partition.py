# ruff: noqa
# fmt: off
from paraloom_core.grouping import Part  # moved
from paraloom_core.grouping import partition as deal  # moved
from paraloom_core.grouping import related_pairs  # moved
