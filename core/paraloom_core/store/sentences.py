# ruff: noqa
# fmt: off
from paraloom_core.store.stored_texts import CONTEXT_SENTENCES as CONTEXT_SENTENCES  # moved
from paraloom_core.store.stored_texts import IN_QUEUE as IN_QUEUE  # moved
from paraloom_core.store.stored_texts import Surroundings as Surroundings  # moved
from paraloom_core.store.stored_texts import count_sentences as count_sentences  # moved
from paraloom_core.store.stored_texts import part_of as part_of  # moved
from paraloom_core.store.stored_texts import split_again as split_again  # moved
from paraloom_core.store.stored_texts import surroundings as surroundings  # moved
