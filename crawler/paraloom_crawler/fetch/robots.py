# ruff: noqa
# fmt: off
from paraloom_crawler.fetch.downloads import PRODUCT  # moved
from paraloom_crawler.fetch.downloads import Robots  # moved
from paraloom_crawler.fetch.downloads import parse_robots  # moved
