# ruff: noqa
# fmt: off
from paraloom_core.store.stored_texts import store_stories as store_stories  # moved
from paraloom_core.store.stored_texts import story_of as story_of  # moved
