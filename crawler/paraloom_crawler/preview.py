# ruff: noqa
# fmt: off
from paraloom_crawler.crawl import Preview  # moved
from paraloom_crawler.crawl import preview  # moved
