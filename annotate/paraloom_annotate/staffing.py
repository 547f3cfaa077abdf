# ruff: noqa
from paraloom_annotate.raters.staffing import raters_lacking as raters_lacking  # moved
from paraloom_annotate.raters.staffing import has_failed_practice as has_failed_practice  # moved
