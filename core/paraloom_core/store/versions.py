# ruff: noqa
# fmt: off
from paraloom_core.store.stored_texts import ALIGNED  # moved
from paraloom_core.store.stored_texts import NOT_JOINED  # moved
from paraloom_core.store.stored_texts import ROUTE  # moved
from paraloom_core.store.stored_texts import has_only_versions  # moved
from paraloom_core.store.stored_texts import part_keys  # moved
from paraloom_core.store.stored_texts import parts_of  # moved
