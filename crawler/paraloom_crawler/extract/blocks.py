# ruff: noqa
# fmt: off
from paraloom_crawler.extract.parsing import Block  # moved
from paraloom_crawler.extract.parsing import HEADINGS  # moved
from paraloom_crawler.extract.parsing import INLINE  # moved
from paraloom_crawler.extract.parsing import UNSEEN  # moved
from paraloom_crawler.extract.parsing import text_blocks  # moved
