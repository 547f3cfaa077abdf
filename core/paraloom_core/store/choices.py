# ruff: noqa
# fmt: off
from paraloom_core.store.pair_queue import Answers as Answers  # moved
from paraloom_core.store.pair_queue import stored_answers as stored_answers  # moved
