# ruff: noqa
# fmt: off
from paraloom_core.store.stored_policy import FINISHED as FINISHED  # moved
from paraloom_core.store.stored_policy import POLICY_COLUMN as POLICY_COLUMN  # moved
from paraloom_core.store.stored_policy import earlier_policy as earlier_policy  # moved
from paraloom_core.store.stored_policy import fitted_on as fitted_on  # moved
from paraloom_core.store.stored_policy import is_sampling as is_sampling  # moved
from paraloom_core.store.stored_policy import is_stored as is_stored  # moved
from paraloom_core.store.stored_policy import store_closing_scores as store_closing_scores  # moved
from paraloom_core.store.stored_policy import store_policy as store_policy  # moved
from paraloom_core.store.stored_policy import stored_policy as stored_policy  # moved
from paraloom_core.store.stored_policy import update_needs as update_needs  # moved
