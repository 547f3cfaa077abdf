# ruff: noqa
# fmt: off
from paraloom_crawler.discover.frontier import Filters  # moved
from paraloom_crawler.discover.frontier import OTHER_DATE  # moved
from paraloom_crawler.discover.frontier import OTHER_LANGUAGE  # moved
from paraloom_crawler.discover.frontier import OTHER_SECTION  # moved
from paraloom_crawler.discover.frontier import filters_of  # moved
