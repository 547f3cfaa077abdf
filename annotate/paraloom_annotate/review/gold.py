# ruff: noqa
from paraloom_annotate.assignment.control_items import GOLD_KINDS as KINDS  # moved
from paraloom_annotate.assignment.control_items import make_gold as make_gold  # moved
from paraloom_annotate.assignment.control_items import remove_gold as remove_gold  # moved
from paraloom_annotate.assignment.control_items import listed_gold as listed_gold  # moved
