# ruff: noqa
# fmt: off
from paraloom_core.grouping import Part as Part  # moved
from paraloom_core.grouping import partition as partition  # moved
from paraloom_core.grouping import related_pairs as related_pairs  # moved
deal = partition  # moved
