# ruff: noqa
from paraloom_annotate.review.overview import Period as Period  # moved
from paraloom_annotate.review.overview import Pace as Pace  # moved
from paraloom_annotate.review.overview import pace_of as pace_of  # moved
