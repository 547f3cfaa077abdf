# ruff: noqa
# fmt: off
from paraloom_core.store.stored_texts import Boilerplate as Boilerplate  # moved
from paraloom_core.store.stored_texts import count_lines as count_lines  # moved
