# ruff: noqa
# fmt: off
from paraloom_crawler.extract.page_reading import PAGES_FOR_PROCESSES  # moved
from paraloom_crawler.extract.page_reading import Page  # moved
from paraloom_crawler.extract.page_reading import ReadingOptions  # moved
from paraloom_crawler.extract.page_reading import read_page  # moved
