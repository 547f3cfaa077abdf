# ruff: noqa
# fmt: off
from paraloom_crawler.extract.metadata import Fields  # moved
from paraloom_crawler.extract.metadata import NOAI  # moved
from paraloom_crawler.extract.metadata import TDM  # moved
from paraloom_crawler.extract.metadata import reservations  # moved
from paraloom_crawler.extract.metadata import reservations_in_source  # moved
