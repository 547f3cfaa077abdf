"""Telling which candidates would waste a rating."""
