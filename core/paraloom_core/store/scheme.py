# ruff: noqa
# fmt: off
from paraloom_core.store.stored_policy import OTHER_SCALE as OTHER_SCALE  # moved
from paraloom_core.store.stored_policy import check_change as check_change  # moved
from paraloom_core.store.stored_policy import note_questions as note_questions  # moved
from paraloom_core.store.stored_policy import scale_in_force as scale_in_force  # moved
from paraloom_core.store.stored_policy import scale_notes as scale_notes  # moved
