# ruff: noqa
# fmt: off
from paraloom_crawler.extract.page_reading import PAGES_FOR_PROCESSES as PAGES_FOR_PROCESSES  # moved
from paraloom_crawler.extract.page_reading import Page as Page  # moved
from paraloom_crawler.extract.page_reading import ReadingOptions as ReadingOptions  # moved
from paraloom_crawler.extract.page_reading import read_page as read_page  # moved
