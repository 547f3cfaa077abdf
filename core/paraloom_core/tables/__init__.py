"""Tables in and out: one reader for articles, pairs, ratings and corpora."""
