# ruff: noqa
# fmt: off
from paraloom_crawler.crawl import Preview as Preview  # moved
from paraloom_crawler.crawl import preview as preview  # moved
