# ruff: noqa
from paraloom_annotate.assignment.slots import follow_settings as follow_settings  # moved
from paraloom_annotate.assignment.slots import count_surplus_ratings as count_surplus_ratings  # moved
from paraloom_annotate.assignment.slots import end_leases as end_leases  # moved
from paraloom_annotate.assignment.slots import after_ratings as after_ratings  # moved
from paraloom_annotate.assignment.slots import keep_counted as keep_counted  # moved
from paraloom_annotate.assignment.slots import refill as refill  # moved
