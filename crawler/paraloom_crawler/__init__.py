"""Finding, fetching and importing articles."""
