# ruff: noqa
# fmt: off
from paraloom_core.store.learnt_text import Boilerplate as Boilerplate  # moved
from paraloom_core.store.learnt_text import count_lines as count_lines  # moved
