"""Pairs of sentences as the systems see them: their words, forms, n-grams, labels and folds."""
