# ruff: noqa
# fmt: off
from paraloom_core.grouping import connected_groups as connected_groups  # moved
from paraloom_core.grouping import distinct as distinct  # moved
