# ruff: noqa
# fmt: off
from paraloom_crawler.discover.listings import feed_links as feed_links  # moved
from paraloom_crawler.discover.listings import item_article as item_article  # moved
