# ruff: noqa
# fmt: off
from paraloom_crawler.fetch.downloads import PRODUCT as PRODUCT  # moved
from paraloom_crawler.fetch.downloads import Robots as Robots  # moved
from paraloom_crawler.fetch.downloads import parse_robots as parse_robots  # moved
