# ruff: noqa
# fmt: off
from paraloom_core.store.stored_policy import FINISHED  # moved
from paraloom_core.store.stored_policy import POLICY_COLUMN  # moved
from paraloom_core.store.stored_policy import earlier_policy  # moved
from paraloom_core.store.stored_policy import fitted_on  # moved
from paraloom_core.store.stored_policy import is_sampling  # moved
from paraloom_core.store.stored_policy import is_stored  # moved
from paraloom_core.store.stored_policy import store_closing_scores  # moved
from paraloom_core.store.stored_policy import store_policy  # moved
from paraloom_core.store.stored_policy import stored_policy  # moved
from paraloom_core.store.stored_policy import update_needs  # moved
