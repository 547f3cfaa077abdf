"""A release without its sentences, and rebuilding those from their addresses."""
