# ruff: noqa
# fmt: off
from paraloom_crawler.discover.listings import feed_links  # moved
from paraloom_crawler.discover.listings import item_article  # moved
