# ruff: noqa
# fmt: off
from paraloom_core.store.imported_pairs import GIVEN  # moved
from paraloom_core.store.imported_pairs import Given  # moved
from paraloom_core.store.imported_pairs import REPLACED  # moved
from paraloom_core.store.imported_pairs import disagree  # moved
from paraloom_core.store.imported_pairs import given_splits  # moved
from paraloom_core.store.imported_pairs import given_with  # moved
from paraloom_core.store.imported_pairs import merged  # moved
from paraloom_core.store.imported_pairs import with_given  # moved
