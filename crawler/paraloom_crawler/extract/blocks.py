# ruff: noqa
# fmt: off
from paraloom_crawler.extract.parsing import Block as Block  # moved
from paraloom_crawler.extract.parsing import HEADINGS as HEADINGS  # moved
from paraloom_crawler.extract.parsing import INLINE as INLINE  # moved
from paraloom_crawler.extract.parsing import UNSEEN as UNSEEN  # moved
from paraloom_crawler.extract.parsing import text_blocks as text_blocks  # moved
