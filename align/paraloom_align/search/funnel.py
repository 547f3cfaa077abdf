from paraloom_align.search.pair_report import PairReport as PairReport  # moved
