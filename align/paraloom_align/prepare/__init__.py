"""From articles to stored sentences, stories and a stop list."""
