"""From candidates to the rating queue."""
