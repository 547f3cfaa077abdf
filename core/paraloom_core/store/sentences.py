# ruff: noqa
# fmt: off
from paraloom_core.store.stored_texts import CONTEXT_SENTENCES  # moved
from paraloom_core.store.stored_texts import IN_QUEUE  # moved
from paraloom_core.store.stored_texts import Surroundings  # moved
from paraloom_core.store.stored_texts import count_sentences  # moved
from paraloom_core.store.stored_texts import part_of  # moved
from paraloom_core.store.stored_texts import split_again  # moved
from paraloom_core.store.stored_texts import surroundings  # moved
