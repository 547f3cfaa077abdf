# ruff: noqa
# fmt: off
from paraloom_core.store.learnt_text import fresh_splitter_model as fresh_splitter_model  # moved
from paraloom_core.store.learnt_text import stored_splitter_model as stored_splitter_model  # moved
