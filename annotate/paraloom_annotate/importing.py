# ruff: noqa
from paraloom_annotate.pair_import import Named as Named  # moved
from paraloom_annotate.pair_import import PairImport as PairImport  # moved
from paraloom_annotate.pair_import import import_pairs as import_pairs  # moved
