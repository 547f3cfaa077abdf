# ruff: noqa
# fmt: off
from paraloom_crawler.discover.frontier import Filters as Filters  # moved
from paraloom_crawler.discover.frontier import OTHER_DATE as OTHER_DATE  # moved
from paraloom_crawler.discover.frontier import OTHER_LANGUAGE as OTHER_LANGUAGE  # moved
from paraloom_crawler.discover.frontier import OTHER_SECTION as OTHER_SECTION  # moved
from paraloom_crawler.discover.frontier import filters_of as filters_of  # moved
