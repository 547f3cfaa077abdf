# ruff: noqa
# fmt: off
from paraloom_core.store.pair_queue import NOT_DROPPED as NOT_DROPPED  # moved
from paraloom_core.store.pair_queue import OPEN_FLAGS as OPEN_FLAGS  # moved
from paraloom_core.store.pair_queue import known_raters as known_raters  # moved
from paraloom_core.store.pair_queue import name_for as name_for  # moved
from paraloom_core.store.pair_queue import pair_name as pair_name  # moved
from paraloom_core.store.pair_queue import pair_row as pair_row  # moved
from paraloom_core.store.pair_queue import queue_pairs as queue_pairs  # moved
from paraloom_core.store.pair_queue import rated_pairs as rated_pairs  # moved
from paraloom_core.store.pair_queue import rater_ids as rater_ids  # moved
from paraloom_core.store.pair_queue import simulation_notes as simulation_notes  # moved
