# ruff: noqa
# fmt: off
from paraloom_core.store.stored_texts import ALIGNED as ALIGNED  # moved
from paraloom_core.store.stored_texts import NOT_JOINED as NOT_JOINED  # moved
from paraloom_core.store.stored_texts import ROUTE as ROUTE  # moved
from paraloom_core.store.stored_texts import has_only_versions as has_only_versions  # moved
from paraloom_core.store.stored_texts import part_keys as part_keys  # moved
from paraloom_core.store.stored_texts import parts_of as parts_of  # moved
