# ruff: noqa
# fmt: off
from paraloom_crawler.extract.clutter import teaser_blocks as teaser_blocks  # moved
