# ruff: noqa
# fmt: off
from paraloom_crawler.discover.listings import is_news_sitemap as is_news_sitemap  # moved
from paraloom_crawler.discover.listings import sitemap_links as sitemap_links  # moved
