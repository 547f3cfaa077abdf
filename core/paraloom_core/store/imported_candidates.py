# ruff: noqa
# fmt: off
from paraloom_core.store.imported_pairs import GIVEN as GIVEN  # moved
from paraloom_core.store.imported_pairs import Given as Given  # moved
from paraloom_core.store.imported_pairs import REPLACED as REPLACED  # moved
from paraloom_core.store.imported_pairs import disagree as disagree  # moved
from paraloom_core.store.imported_pairs import given_splits as given_splits  # moved
from paraloom_core.store.imported_pairs import given_with as given_with  # moved
from paraloom_core.store.imported_pairs import merged as merged  # moved
from paraloom_core.store.imported_pairs import with_given as with_given  # moved
