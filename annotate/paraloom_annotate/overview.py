# ruff: noqa
from paraloom_annotate.review.overview import Overview as Overview  # moved
from paraloom_annotate.review.overview import overview_of as overview_of  # moved
