"""Backups: making one, going back to one, and erasing a person from them."""
