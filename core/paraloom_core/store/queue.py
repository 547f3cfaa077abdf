# ruff: noqa
# fmt: off
from paraloom_core.store.pair_queue import NOT_DROPPED  # moved
from paraloom_core.store.pair_queue import OPEN_FLAGS  # moved
from paraloom_core.store.pair_queue import known_raters  # moved
from paraloom_core.store.pair_queue import name_for  # moved
from paraloom_core.store.pair_queue import pair_name  # moved
from paraloom_core.store.pair_queue import pair_row  # moved
from paraloom_core.store.pair_queue import queue_pairs  # moved
from paraloom_core.store.pair_queue import rated_pairs  # moved
from paraloom_core.store.pair_queue import rater_ids  # moved
from paraloom_core.store.pair_queue import simulation_notes  # moved
