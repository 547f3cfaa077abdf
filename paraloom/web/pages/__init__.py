"""The owner's pages. Each module has a blueprint, which app.py puts under /owner and its guard."""
