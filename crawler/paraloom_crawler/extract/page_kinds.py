# ruff: noqa
# fmt: off
from paraloom_crawler.extract.page_reading import PageKind as PageKind  # moved
