# ruff: noqa
from paraloom_annotate.review.pair_search import ListedPair as ListedPair  # moved
from paraloom_annotate.review.pair_search import find_pairs as find_pairs  # moved
from paraloom_annotate.review.pair_search import listed_pairs as listed_pairs  # moved
