# ruff: noqa
# fmt: off
from paraloom_crawler.site_crawl import ALREADY_STORED as ALREADY_STORED  # moved
from paraloom_crawler.site_crawl import SiteReport as SiteReport  # moved
