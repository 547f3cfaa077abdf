"""Knowledge-lean paraphrase classifiers and their evaluation."""
