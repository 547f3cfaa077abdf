"""From articles to a queue of sentence pairs."""
