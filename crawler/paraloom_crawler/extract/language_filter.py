# ruff: noqa
# fmt: off
from paraloom_crawler.extract.page_reading import other_language as other_language  # moved
