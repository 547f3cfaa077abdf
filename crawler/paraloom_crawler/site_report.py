# ruff: noqa
# fmt: off
from paraloom_crawler.site_crawl import ALREADY_STORED  # moved
from paraloom_crawler.site_crawl import SiteReport  # moved
