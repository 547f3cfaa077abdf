# ruff: noqa
# fmt: off
from paraloom_core.store.stored_texts import Boilerplate as Boilerplate  # moved
from paraloom_core.store.stored_texts import count_lines as count_lines  # moved
from paraloom_core.store.splitter_model import fresh_splitter_model as fresh_splitter_model  # moved
from paraloom_core.store.splitter_model import stored_splitter_model as stored_splitter_model  # moved
