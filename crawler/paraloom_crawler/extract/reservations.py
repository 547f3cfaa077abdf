# ruff: noqa
# fmt: off
from paraloom_crawler.extract.metadata import Fields as Fields  # moved
from paraloom_crawler.extract.metadata import NOAI as NOAI  # moved
from paraloom_crawler.extract.metadata import TDM as TDM  # moved
from paraloom_crawler.extract.metadata import reservations as reservations  # moved
from paraloom_crawler.extract.metadata import reservations_in_source as reservations_in_source  # moved
